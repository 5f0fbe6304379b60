//! A mesh as a field: the nearest point to a given one, and all that are nearest locally.

use super::Polyhedron;
use crate::shape::probing::Sample;
use crate::{Pose, Vector};

/// Where on a triangle its nearest point lies: each edge and vertex goes by its corner's index.
#[derive(Clone, Copy, PartialEq)]
enum Region {
    Face,
    Edge(usize),
    Vertex(usize),
}

impl Polyhedron {
    #[inline]
    fn nearest_on(&self, triangle: usize, point: &Vector) -> (Vector, Region) {
        let corners = self.corners(triangle);
        let normal = self.facets[triangle].normal;
        let mut best = (f64::INFINITY, point - normal * normal.dot(&(point - corners[0])), Region::Face);
        for index in 0..3 {
            let along = corners[(index + 1) % 3] - corners[index];
            let offset = point - corners[index];
            if along.cross(&offset).dot(&normal) <= 0.0 {
                let share = (offset.dot(&along) / along.norm_squared()).clamp(0.0, 1.0);
                let region = if share == 0.0 {
                    Region::Vertex(index)
                } else if share == 1.0 {
                    Region::Vertex((index + 1) % 3)
                } else {
                    Region::Edge(index)
                };
                let squared = (offset - along * share).norm_squared();
                if squared < best.0 {
                    best = (squared, corners[index] + along * share, region);
                }
            }
        }
        (best.1, best.2)
    }

    #[inline]
    pub(super) fn squared_distance(&self, triangle: usize, point: &Vector) -> f64 {
        (self.nearest_on(triangle, point).0 - point).norm_squared()
    }

    /// The signed distance. The sign comes from the pseudo-normal (Bærentzen and Aanæs, 2005).
    pub(crate) fn sample(&self, point: &Vector) -> Sample {
        let triangle = self.nearest_triangle(point);
        let (nearest, region) = self.nearest_on(triangle, point);
        let face = self.facets[triangle].normal;
        let outward = match region {
            Region::Face => return Sample { distance: face.dot(&(point - nearest)), normal: face, branch: 0 },
            Region::Edge(index) => face + self.facets[self.twins[3 * triangle + index] as usize / 3].normal,
            Region::Vertex(index) => self.vertex_normals[self.surface.triangles[triangle][index] as usize],
        };
        let distance = (point - nearest).norm().copysign(outward.dot(&(point - nearest)));
        let normal = if distance.abs() > 1e-9 {
            (point - nearest) / distance
        } else {
            outward.try_normalize(0.0).unwrap_or(face)
        };
        Sample { distance, normal, branch: 0 }
    }

    /// Whether the box of another mesh, which is at `pose` in this one's frame, is surely outside this
    /// one and further from it than `range`.
    pub(crate) fn is_clear_of(&self, node: &crate::shape::mesh::Node, pose: &Pose, range: f64) -> bool {
        let center = pose.rotation * node.center + pose.translation.vector;
        !self.may_reach(node, pose, range)
            && (self.nodes[0].squared_distance(&center) > 0.0 || self.winding(&center) <= 0)
    }

    /// Calls `visit` with each triangle in a node that `near` admits all the way down.
    pub(crate) fn for_each_triangle(
        &self,
        index: usize,
        near: &impl Fn(&crate::shape::mesh::Node) -> bool,
        visit: &mut impl FnMut(usize),
    ) {
        let node = &self.nodes[index];
        if !near(node) {
            return;
        }
        if node.second_child == 0 {
            visit(node.triangle as usize);
        } else {
            self.for_each_triangle(index + 1, near, visit);
            self.for_each_triangle(node.second_child as usize, near, visit);
        }
    }

    /// Calls `visit` with each face, convex edge and corner within `range` that looks straight at an
    /// outside point, and with a key. The flat seams between triangles are not among them.
    pub(crate) fn for_each_facing(&self, point: &Vector, range: f64, mut visit: impl FnMut(Sample, u64)) {
        self.for_each_triangle(0, &|node| node.squared_distance(point) <= range * range, &mut |triangle| {
            let facet = &self.facets[triangle];
            let corners = self.corners(triangle);
            let mut offer = |away: Vector, slot: usize| {
                let distance = away.norm();
                if distance > 1e-12 && distance <= range {
                    visit(Sample { distance, normal: away / distance, branch: 0 }, 8 * triangle as u64 + slot as u64);
                }
            };
            let height = facet.normal.dot(&(point - corners[0]));
            // An edge that counts as flat may still leave a thin wedge between its faces' prisms.
            if height > 0.0
                && crate::shape::mesh::features::covers(
                    &corners,
                    &facet.normal,
                    point,
                    2.0 * crate::shape::mesh::BENT * height,
                )
            {
                offer(facet.normal * height, 0);
            }
            for (slot, edge) in facet.edges.iter().enumerate() {
                let from = self.vertex(edge.ends[0]);
                let along = self.vertex(edge.ends[1]) - self.vertex(edge.ends[0]);
                let share = (point - from).dot(&along) / along.norm_squared();
                let away = point - from - along * share.clamp(0.0, 1.0);
                // Beyond its ends it speaks for a vertex on a ridge that is too straight to be a corner.
                if (-1e-3..=1.001).contains(&share) && edge.wings.iter().all(|wing| wing.dot(&away) < 0.0) {
                    offer(away, 1 + slot);
                }
            }
            for (slot, corner) in facet.corners.iter().enumerate() {
                let away = point - self.vertex(corner.vertex);
                if corner.spokes.iter().all(|spoke| spoke.dot(&away) < 0.0) {
                    offer(away, 4 + slot);
                }
            }
        });
    }
}
