//! Triangles, eight to a group, and the searches of their wide tree by a point and by a box.

use super::wide::{Branch, Child, Group, Placement, ROUNDING, WideTree};
use super::{Node, Polyhedron};
use crate::lanes::{self, Chosen, Lane, Lanes, Wide, dot, load, load_one, single, splat};
use crate::{Pose, Vector};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

#[derive(Clone, Debug, Default)]
pub(super) struct Planes {
    pub normal: Lanes,
    level: Lane,
}

impl Planes {
    fn fill(&mut self, lane: usize, normal: &Vector, point: &Vector) {
        lanes::set(&mut self.normal, lane, normal);
        self.level[lane] = normal.dot(point) as f32;
    }

    #[inline(always)]
    pub fn height<S: Simd>(&self, simd: S, point: Wide<S>) -> f32x8<S> {
        dot(load(simd, &self.normal), point) - load_one(simd, &self.level)
    }
}

#[derive(Clone, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct FaceLanes {
    pub face: Planes,
    /// Through each edge, looking inwards.
    pub sides: [Planes; 3],
}

impl FaceLanes {
    pub fn fill(&mut self, lane: usize, mesh: &Polyhedron, triangle: usize, center: &Vector) {
        let corners = mesh.corners(triangle).map(|corner| corner - center);
        let normal = mesh.facets[triangle].normal;
        self.face.fill(lane, &normal, &corners[0]);
        for (index, side) in self.sides.iter_mut().enumerate() {
            side.fill(lane, &normal.cross(&(corners[(index + 1) % 3] - corners[index]).normalize()), &corners[index]);
        }
    }
}

/// Takes the least of `bounds`, unless it is above `limit`.
#[inline(always)]
fn take_least<S: Simd>(simd: S, bounds: &mut f32x8<S>, limit: f32) -> Option<usize> {
    let least = bounds.reduce_min();
    let lane = Chosen(bounds.simd_eq(least).to_bitmask()).next()?;
    *bounds = among(simd, !(1 << lane), *bounds);
    if least < limit { Some(lane) } else { None }
}

/// Infinite in the lanes whose bits are not set.
#[inline(always)]
fn among<S: Simd>(simd: S, bits: u64, values: f32x8<S>) -> f32x8<S> {
    fearless_simd::mask32x8::from_bitmask(simd, bits).select(values, f32x8::splat(simd, f32::INFINITY))
}

/// The search for the triangle nearest to a point.
struct Nearest<'a> {
    mesh: &'a Polyhedron,
    point: &'a Vector,
    /// A bound (m) on the rounding of a distance.
    error: f64,
    /// The best so far, its squared distance, and that again with room for rounding.
    triangle: usize,
    squared: f64,
    limit: f32,
}

impl Nearest<'_> {
    fn search<S: Simd>(&mut self, simd: S, child: Child<'_, FaceLanes>) {
        simd.vectorize(
            #[inline(always)]
            || match child {
                Child::Branch(branch) => {
                    let mut bounds = among(simd, branch.filled, branch.squared_distances(simd, single(self.point)));
                    while let Some(lane) = take_least(simd, &mut bounds, self.limit) {
                        self.search(simd, self.mesh.trees.faces.child(branch, lane));
                    }
                }
                Child::Group(group) => self.measure(simd, group),
            },
        );
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, group: &Group<FaceLanes>) {
        let FaceLanes { face, sides: [a, b, c] } = &group.features;
        let point = splat(simd, single(&(self.point - group.center)));
        let height = face.height(simd, point);
        let aside = a.height(simd, point).min(b.height(simd, point)).min(c.height(simd, point).min(0.0));
        let mut bounds = among(simd, group.filled, height.mul_add(height, aside * aside));
        while let Some(lane) = take_least(simd, &mut bounds, self.limit) {
            let triangle = group.indices[lane] as usize;
            let squared = self.mesh.squared_distance(triangle, self.point);
            if squared < self.squared {
                (self.triangle, self.squared) = (triangle, squared);
                self.limit = (squared.sqrt() + self.error).powi(2) as f32;
            }
        }
    }
}

/// The search for any triangle near a box.
struct Neighbourhood<'a> {
    tree: &'a WideTree<FaceLanes>,
    /// The box, in its first lane and in the tree's frame.
    boxes: Branch,
    center: Vector,
    range: f32,
}

impl Neighbourhood<'_> {
    fn reaches<S: Simd>(&self, simd: S, child: Child<'_, FaceLanes>) -> bool {
        simd.vectorize(
            #[inline(always)]
            || match child {
                Child::Branch(branch) => {
                    let mut widest = f32x8::splat(simd, 0.0);
                    for [above, below] in branch.clearances(simd, &self.boxes, 0, &Placement::IDENTITY) {
                        widest = widest.max(above.max(below));
                    }
                    Chosen(branch.filled & widest.simd_le(self.range).to_bitmask())
                        .any(|lane| self.reaches(simd, self.tree.child(branch, lane)))
                }
                Child::Group(group) => {
                    let faces = &group.features;
                    let center = splat(simd, single(&(self.center - group.center)));
                    let mut widest = faces.face.height(simd, center).abs() - self.reach(simd, &faces.face);
                    for side in &faces.sides {
                        widest = widest.max(-side.height(simd, center) - self.reach(simd, side));
                    }
                    group.filled & widest.simd_le(self.range).to_bitmask() != 0
                }
            },
        )
    }

    /// How far the box reaches along each plane's normal.
    #[inline(always)]
    fn reach<S: Simd>(&self, simd: S, planes: &Planes) -> f32x8<S> {
        let mut reach = f32x8::splat(simd, 0.0);
        for (axis, half) in self.boxes.axes.iter().zip(&self.boxes.half) {
            reach = dot(load(simd, &planes.normal), lanes::spread(simd, axis, 0)).abs().mul_add(half[0], reach);
        }
        reach
    }
}

impl Polyhedron {
    pub(super) fn nearest_triangle(&self, point: &Vector) -> usize {
        let error = f64::from(ROUNDING) * (self.radius + point.abs().sum());
        let mut nearest =
            Nearest { mesh: self, point, error, triangle: 0, squared: f64::INFINITY, limit: f32::INFINITY };
        dispatch!(Level::new(), simd => nearest.search(simd, self.trees.faces.root()));
        nearest.triangle
    }

    /// False only if no triangle is within `range` of the box of another mesh, which is at `pose`.
    pub(super) fn may_reach(&self, node: &Node, pose: &Pose, range: f64) -> bool {
        let center = pose.rotation * node.center + pose.translation.vector;
        let mut boxes = Branch::default();
        boxes.set_box(0, &Node { center, axes: pose.rotation.matrix() * node.axes, ..*node });
        let range = range as f32 + ROUNDING * (self.radius + node.radius + center.abs().sum()) as f32;
        let (tree, neighbourhood) =
            (&self.trees.faces, Neighbourhood { tree: &self.trees.faces, boxes, center, range });
        dispatch!(Level::new(), simd => neighbourhood.reaches(simd, Child::Branch(&tree.branches[0])))
    }
}
