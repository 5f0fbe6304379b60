//! Mesh against mesh: the vertex-face and edge-edge pairs that meet during a step.
//!
//! A pair's normal is the face's, or the cross product of the edges, and must lie in each feature's
//! cone of outward normals. That makes thin walls safe: the far side of a wall never opposes the
//! surface that approaches it.

use super::tree::for_each_pair;
use super::{Corner, Edge, INSET, Node, TriangleMesh};
use crate::{MARGIN, Point, Pose, Vector};

/// How far (rad) a normal may lie outside a feature's cone, besides the turn during the step.
const CONE_SLACK: f64 = 0.1;
/// Edges that cross at a smaller sine have no reliable normal; their ends meet faces instead.
const PARALLEL: f64 = 1e-4;

/// Two features that face each other.
pub(crate) enum Facing {
    /// At some time on the way. It is measured at the start, and `end` is the gap that the same material
    /// points have at the end. Only if they face each other `at_once` is a negative gap a real overlap.
    Swept { point: Point, end: f64, at_once: bool },
    /// At the end.
    Ending(Point),
}

/// Two meshes and their motion.
pub(crate) struct Sweep<'a> {
    pub meshes: [&'a TriangleMesh; 2],
    /// Each mesh's pose in the world, at the start and at the end.
    poses: [[Pose; 2]; 2],
    /// Each mesh's pose in the other's frame, at the start and at the end.
    pub relative: [[Pose; 2]; 2],
    /// A feature deeper than this (m) behind another is taken to lie beside it or beyond it.
    pub depth_limit: f64,
    /// The relative turn, in rad.
    pub turn: f64,
}

/// Whether `point` lies over a triangle, or within `slack` of that.
#[inline(always)]
pub(super) fn covers(corners: &[Vector; 3], normal: &Vector, point: &Vector, slack: f64) -> bool {
    (0..3).all(|index| {
        let along = corners[(index + 1) % 3] - corners[index];
        let inside = along.cross(&(point - corners[index])).dot(normal);
        inside >= 0.0 || inside * inside <= slack * slack * along.norm_squared()
    })
}

#[inline(always)]
fn place(pose: &Pose, point: &Vector) -> Vector {
    pose.rotation * point + pose.translation.vector
}

/// The shares of the step at which two features must face each other to count: when their gap
/// closes, or when it is a little past that. Without the second, a corner that slides into a crease
/// misses both its faces.
#[inline(always)]
fn telling_times(start: f64, end: f64) -> [f64; 2] {
    let when = |level: f64| {
        if start <= level {
            0.0
        } else if end < level {
            (start - level) / (start - end)
        } else {
            f64::from(start >= MARGIN)
        }
    };
    [when(0.0), when(-3.0 * INSET)]
}

/// Where the segment `from` + s `along` crosses `other_from` + u `other_along`, seen along `normal`:
/// s, and whether that lies on both.
#[inline(always)]
fn crossing([from, to]: [Vector; 2], [other_from, other_to]: [Vector; 2], normal: &Vector) -> (f64, bool) {
    let (along, other_along, offset) = (to - from, other_to - other_from, other_from - from);
    let inverse = 1.0 / along.cross(&other_along).dot(normal);
    let (own, other) = (offset.cross(&other_along).dot(normal) * inverse, offset.cross(&along).dot(normal) * inverse);
    (if own > 0.0 { own.min(1.0) } else { 0.0 }, (0.0..=1.0).contains(&own) && (0.0..=1.0).contains(&other))
}

impl<'a> Sweep<'a> {
    pub fn new(meshes: [&'a TriangleMesh; 2], poses: [[Pose; 2]; 2], depth_limit: f64, turn: f64) -> Self {
        let relative = [0, 1].map(|own| [0, 1].map(|time| poses[1 - own][time].inv_mul(&poses[own][time])));
        Self { meshes, poses, relative, depth_limit, turn }
    }

    /// Calls `visit` with each pair of leaves whose features might meet, or would with `more` room (m)
    /// and `wider` cones (rad).
    pub fn for_each_leaf_pair(&self, more: f64, wider: f64, mut visit: impl FnMut([usize; 2])) {
        // A turning point strays from its chord by an eighth of its radius times the angle squared.
        let bulge = 0.125 * self.turn * self.turn * self.meshes[0].radius.min(self.meshes[1].radius);
        let (margin, poses) = (self.depth_limit.max(MARGIN) + 3.0 * INSET + bulge + more, &self.relative[0]);
        let near =
            |own: &Node, other: &Node| self.can_oppose(own, other, wider) && !own.stays_apart(poses, other, margin);
        for_each_pair(self.meshes.map(|mesh| &mesh.nodes[..]), [0, 0], &near, &mut |pair| {
            visit(pair);
            true
        });
    }

    #[inline(always)]
    fn can_oppose(&self, own: &Node, other: &Node, wider: f64) -> bool {
        own.cone.can_oppose(self.relative[0][0].rotation.matrix(), &other.cone, 2.0 * CONE_SLACK + self.turn + wider)
    }

    /// Whether the meshes start deeper in each other than features can tell.
    pub fn starts_tangled(&self) -> bool {
        let (start, limit) = ([self.relative[0][0]], self.depth_limit);
        let pierces = |own: usize, triangles: [usize; 2]| {
            let (face, normal) = (
                self.meshes[1 - own].corners(triangles[1 - own]),
                self.meshes[1 - own].facets[triangles[1 - own]].normal,
            );
            let corners = self.meshes[own].surface.triangles[triangles[own]]
                .map(|vertex| place(&self.relative[own][0], &self.meshes[own].inset_vertex(vertex)));
            (0..3).any(|index| {
                let ends = [corners[index], corners[(index + 1) % 3]];
                let [from, to] = ends.map(|end| normal.dot(&(end - face[0])));
                let point = ends[0].lerp(&ends[1], from / (from - to));
                // It is deep if a point just under the face is well inside the other mesh.
                let under = point + (ends[1] - ends[0]).normalize() * (3.0 * limit).copysign(from);
                from * to < 0.0
                    && covers(&face, &normal, &point, 0.0)
                    && self.meshes[1 - own].sample(&under).distance < -limit
                    && from.min(to) < -3.0 * limit
            })
        };
        let nodes = self.meshes.map(|mesh| &mesh.nodes[..]);
        let mut is_clear = |pair: [usize; 2]| {
            (0..2).all(|own| !pierces(own, [0, 1].map(|side| nodes[side][pair[side]].triangle as usize)))
        };
        let is_swallowed = |own: usize| {
            self.meshes[1 - own].sample(&place(&self.relative[own][0], &self.meshes[own].vertex(0))).distance < -limit
        };
        is_swallowed(0)
            || is_swallowed(1)
            || !for_each_pair(nodes, [0, 0], &|own, other| !own.stays_apart(&start, other, 0.0), &mut is_clear)
    }

    /// Calls `visit` with the features of two leaves that face each other.
    #[inline]
    pub fn test(&self, leaves: [usize; 2], visit: &mut impl FnMut(Facing)) {
        let nodes = [0, 1].map(|side| &self.meshes[side].nodes[leaves[side]]);
        if !self.can_oppose(nodes[0], nodes[1], 0.0) {
            return;
        }
        let triangles = nodes.map(|node| node.triangle as usize);
        let facets = [0, 1].map(|side| &self.meshes[side].facets[triangles[side]]);
        for own in 0..2 {
            facets[own].corners.iter().for_each(|corner| self.corner_and_face(own, corner, triangles[1 - own], visit));
        }
        for (slot, edge) in facets[0].edges.iter().enumerate() {
            for (other_slot, other) in facets[1].edges.iter().enumerate() {
                self.edges(
                    [edge, other],
                    3 << 60 | ((3 * triangles[0] + slot) as u64) << 30 | (3 * triangles[1] + other_slot) as u64,
                    visit,
                );
            }
        }
    }

    /// The world's view of a `position` on mesh `own`, `gap` above the other along `normal`; both
    /// are in the other's frame.
    #[inline]
    fn point(&self, own: usize, time: usize, position: &Vector, normal: &Vector, gap: f64, key: u64) -> Point {
        let turn = self.poses[1 - own][time].rotation;
        let arms = [turn * (position - self.relative[own][time].translation.vector), turn * (position - normal * gap)];
        let mut point = Point { arms, normal: turn * normal, gap, key };
        if own == 1 {
            point.swap_sides();
        }
        point
    }

    #[inline]
    fn corner_and_face(&self, own: usize, corner: &Corner, triangle: usize, visit: &mut impl FnMut(Facing)) {
        let (mesh, other, motion) = (self.meshes[own], self.meshes[1 - own], &self.relative[own]);
        let (face, normal) = (other.corners(triangle), other.facets[triangle].normal);
        let path = motion.each_ref().map(|pose| place(pose, &mesh.vertex(corner.vertex)));
        let [start, end] = path.map(|position| normal.dot(&(position - face[0])));
        if start.min(end) >= MARGIN || start.max(end) < -self.depth_limit {
            return;
        }
        let inward = motion[0].rotation.inverse_transform_vector(&normal);
        if corner.spokes.iter().any(|spoke| spoke.dot(&inward) < -CONE_SLACK - self.turn) {
            return;
        }
        let inset = motion.each_ref().map(|pose| place(pose, &mesh.inset_vertex(corner.vertex)));
        let faces = |time: f64| covers(&face, &normal, &inset[0].lerp(&inset[1], time), 1e-9);
        let key = (1 + own as u64) << 60 | u64::from(corner.vertex) << 30 | triangle as u64;
        let is_swept = start >= -self.depth_limit && telling_times(start, end).into_iter().any(faces);
        if is_swept {
            visit(Facing::Swept {
                point: self.point(own, 0, &path[0], &normal, start, key),
                end,
                at_once: start < 0.0 && faces(0.0),
            });
        }
        if end < MARGIN && (is_swept || end >= -self.depth_limit) && faces(1.0) {
            visit(Facing::Ending(self.point(own, 1, &path[1], &normal, end, key)));
        }
    }

    #[inline]
    fn edges(&self, [edge, other]: [&Edge; 2], key: u64, visit: &mut impl FnMut(Facing)) {
        let (mesh, motion) = (self.meshes[0], &self.relative[0]);
        let (fixed, slack) = (other.ends.map(|end| self.meshes[1].vertex(end)), CONE_SLACK + self.turn);
        let direction = mesh.vertex(edge.ends[1]) - mesh.vertex(edge.ends[0]);
        let normal_at = |time: usize| {
            let (along, other_along) = (motion[time].rotation * direction, fixed[1] - fixed[0]);
            let across = along.cross(&other_along);
            let wings = other.wings.map(|wing| wing.dot(&across));
            let squared = across.norm_squared();
            if squared < PARALLEL * PARALLEL * along.norm_squared() * other_along.norm_squared() {
                return None;
            }
            let own_wings = edge.wings.map(|wing| (motion[time].rotation * wing).dot(&across));
            // Out of the other mesh and into this one.
            let scale = (other.outward - motion[time].rotation * edge.outward).dot(&across).signum() / squared.sqrt();
            (wings.iter().all(|wing| wing * scale <= slack) && own_wings.iter().all(|wing| wing * scale >= -slack))
                .then(|| across * scale)
        };
        let normals = [normal_at(0), normal_at(1)];
        if normals == [None; 2] {
            return;
        }
        let path = motion.each_ref().map(|pose| edge.ends.map(|end| place(pose, &mesh.vertex(end))));
        let inset = motion.each_ref().map(|pose| edge.ends.map(|end| place(pose, &mesh.inset_vertex(end))));
        let fixed_inset = other.ends.map(|end| self.meshes[1].inset_vertex(end));
        let cross = |time: f64, normal: &Vector| {
            crossing([0, 1].map(|end| inset[0][end].lerp(&inset[1][end], time)), fixed_inset, normal)
        };
        let at = |time: usize, share: f64| path[time][0].lerp(&path[time][1], share);

        let mut is_swept = false;
        if let Some(normal) = normals[0] {
            let gap = |time: usize, share: f64| normal.dot(&(at(time, share) - fixed[0]));
            let (start, end) = (gap(0, 0.0), gap(1, cross(1.0, &normal).0));
            let mut crossings = telling_times(start, end).into_iter().map(|time| cross(time, &normal));
            if let Some((share, _)) = (start >= -self.depth_limit && start.min(end) < MARGIN)
                .then(|| crossings.find(|crossing| crossing.1))
                .flatten()
            {
                is_swept = true;
                let (point, at_once) =
                    (self.point(0, 0, &at(0, share), &normal, start, key), start < 0.0 && cross(0.0, &normal).1);
                visit(Facing::Swept { point, end: gap(1, share), at_once });
            }
        }
        if let Some(normal) = normals[1] {
            let ((share, crosses), gap) = (cross(1.0, &normal), normal.dot(&(path[1][0] - fixed[0])));
            if crosses && gap < MARGIN && (is_swept || gap >= -self.depth_limit) {
                visit(Facing::Ending(self.point(0, 1, &at(1, share), &normal, gap, key)));
            }
        }
    }
}
