//! A first look at two meshes' features, eight pairs at a time and in single precision.
//!
//! It allows for its own rounding, and so drops only pairs that the exact test would. Two conforming surfaces
//! that slide leave thousands, of which the solver needs a few. Those are only *sketched*.

mod corners;
mod edges;
#[cfg(test)]
mod tests;

use super::faces::FaceLanes;
use super::features::{CONE_SLACK, Features, Sweep};
use super::tree::Leaf;
use super::wide::{self, Branch, Group, Nearness, Placement, ROUNDING, WideTree};
use super::{INSET, Polyhedron};
use crate::lanes::{self, Chosen, WIDTH, Wide, add, dot, splat, spread, store, turn};
use crate::tolerances::MARGIN;
use crate::{Pose, Vector};
use corners::CornerLanes;
use edges::EdgeLanes;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

/// A smaller overlap (m) is none.
const LEAST_OVERLAP: f32 = 1e-7;

/// A mesh's features, with a tree for each kind.
#[derive(Clone, Debug, Default)]
pub(super) struct FeatureTrees {
    pub faces: WideTree<FaceLanes>,
    corners: WideTree<CornerLanes>,
    edges: WideTree<EdgeLanes>,
}

impl FeatureTrees {
    pub fn new(mesh: &Polyhedron, faces: &mut [Leaf], corners: &mut [Leaf], edges: &mut [Leaf]) -> Self {
        Self {
            faces: WideTree::new(faces, |lanes: &mut FaceLanes, lane, index, center| {
                lanes.fill(lane, mesh, index, center)
            }),
            corners: WideTree::new(corners, |lanes: &mut CornerLanes, lane, index, center| {
                lanes.fill(lane, mesh, index, center)
            }),
            edges: WideTree::new(edges, |lanes: &mut EdgeLanes, lane, index, center| {
                lanes.fill(lane, mesh, index, center)
            }),
        }
    }
}

/// Two features that surely face each other at the end, and about how. It is in world axes.
#[derive(Clone, Copy)]
pub(crate) struct Sketch {
    pub features: Features,
    /// From the first mesh's origin.
    pub arm: [f32; 3],
    pub normal: [f32; 3],
    pub gap: f32,
}

/// What passed the sieve, and its working memory.
#[derive(Default)]
pub(crate) struct Sieve {
    /// The pairs that need the exact test.
    pub passed: Vec<Features>,
    queue: Vec<[u32; 2]>,
    groups: Vec<[u32; 2]>,
}

impl Sieve {
    /// Passes all pairs that may meet. Given `sketches`, it sketches those that face each other at the end
    /// instead, and of the rest passes only what shows the overlap at the start, or ends too deep.
    pub fn sift(&mut self, sweep: &Sweep<'_>, sketches: Option<&mut Vec<Sketch>>) {
        let Self { passed, queue, groups } = self;
        let [first, second] = sweep.meshes;
        // A turning point strays from its chord by an eighth of its radius times the angle squared.
        let bulge = 0.125 * sweep.turn * sweep.turn * first.radius.min(second.radius);
        let margin = (sweep.depth_limit.max(MARGIN) + 3.0 * INSET + bulge) as f32;
        let size = first.radius + second.radius + sweep.relative[0][1].translation.vector.norm();
        let nearness = Nearness {
            motions: sweep.relative.each_ref().map(|motion| motion.each_ref().map(Placement::new)),
            margin: margin + ROUNDING * size as f32,
            slack: (2.0 * CONE_SLACK + sweep.turn) as f32,
        };
        passed.clear();
        let mut sorter = Sorter { passed, sketches, least: -LEAST_OVERLAP };
        for own in 0..2 {
            let corners = &sweep.meshes[own].trees.corners;
            let faces = &sweep.meshes[1 - own].trees.faces;
            let nearness = Nearness { motions: [nearness.motions[own], nearness.motions[1 - own]], ..nearness };
            wide::near_groups([&corners.branches, &faces.branches], &nearness, queue, groups);
            let view = View::new(sweep, own, &nearness);
            dispatch!(Level::new(), simd => corners::sift(simd, &view, (corners, faces), groups, &mut sorter));
        }
        let trees = [&first.trees.edges, &second.trees.edges];
        let view = View::new(sweep, 0, &nearness);
        wide::near_groups(trees.map(|tree| &tree.branches[..]), &nearness, queue, groups);
        dispatch!(Level::new(), simd => edges::sift(simd, &view, trees, groups, &mut sorter));
    }
}

/// The motion of mesh `own`, as the other sees it.
struct View<'a> {
    own: usize,
    poses: &'a [Pose; 2],
    nearness: &'a Nearness,
    depth_limit: f32,
    /// How far (rad) a normal may lie outside a feature's cone.
    slack: f32,
    /// The other's axes in the world, and the first mesh's origin in the other's frame, at the end.
    world: [[f32; 3]; 3],
    origin: Vector,
}

/// The same for two groups, each counted from its centre.
struct Meeting {
    motion: [Placement; 2],
    /// A bound (m) on the rounding of a length.
    error: f32,
    /// From the first mesh's origin to the fixed group's centre.
    arm: [f32; 3],
}

impl<'a> View<'a> {
    fn new(sweep: &'a Sweep<'_>, own: usize, nearness: &'a Nearness) -> Self {
        Self {
            own,
            poses: &sweep.relative[own],
            nearness,
            depth_limit: sweep.depth_limit as f32,
            slack: (CONE_SLACK + sweep.turn) as f32,
            world: Placement::new(&sweep.poses[1 - own][1]).columns,
            origin: if own == 0 { sweep.relative[0][1].translation.vector } else { Vector::zeros() },
        }
    }

    #[inline(always)]
    fn meeting<A, B>(&self, moving: &Group<A>, fixed: &Group<B>) -> Meeting {
        let mut motion = self.nearness.motions[0];
        let mut size = moving.radius + fixed.radius;
        for (placement, pose) in motion.iter_mut().zip(self.poses) {
            let [x, y, z] = lanes::single(&(pose.rotation * moving.center + pose.translation.vector - fixed.center));
            (placement.shift, size) = ([x, y, z], size + 0.5 * (x.abs() + y.abs() + z.abs()));
        }
        Meeting { motion, error: ROUNDING * size + 2e-9, arm: lanes::single(&(fixed.center - self.origin)) }
    }

    /// The lanes whose `points`, counted from the centre of a box, do not all lie beyond one of its sides.
    #[inline(always)]
    fn reach_box<S: Simd, const N: usize>(&self, simd: S, points: [Wide<S>; N], branch: &Branch, lane: usize) -> u64 {
        let mut widest = f32x8::splat(simd, 0.0);
        for (axis, half) in branch.axes.iter().zip(&branch.half) {
            let axis = spread(simd, axis, lane);
            let first = dot(axis, points[0]);
            let (mut least, mut most) = (first, first);
            for &point in &points[1..] {
                let along = dot(axis, point);
                (least, most) = (least.min(along), most.max(along));
            }
            widest = widest.max(least.max(-most) - half[lane]);
        }
        widest.simd_le(self.nearness.margin).to_bitmask()
    }
}

/// One feature against a group, with a bit for each of its lanes.
struct Row<S: Simd> {
    /// Those that may face each other on the way, and of them, those that may end beyond the depth limit.
    swept: u64,
    deep: u64,
    /// At the start and at the end: those that may face each other then, those that surely do, and the gaps.
    facing: [u64; 2],
    sure: [u64; 2],
    gaps: [f32x8<S>; 2],
    /// The moving feature's point and the fixed one's normal, at the end.
    position: Wide<S>,
    normal: Wide<S>,
}

struct Sorter<'a> {
    passed: &'a mut Vec<Features>,
    sketches: Option<&'a mut Vec<Sketch>>,
    /// The least gap at the start, so far.
    least: f32,
}

impl Sorter<'_> {
    /// `features` names the row's pairs, once one of `indices` is written into it.
    #[inline(always)]
    fn sort<S: Simd>(
        &mut self,
        row: &Row<S>,
        view: &View<'_>,
        meeting: &Meeting,
        features: Features,
        indices: &[u32; WIDTH],
    ) {
        let mut passed = row.swept | row.facing[1];
        if let Some(sketches) = &mut self.sketches {
            let lower = row.facing[0] & row.gaps[0].simd_lt(self.least).to_bitmask();
            for lane in Chosen(lower & row.sure[0]) {
                self.least = self.least.min(row.gaps[0][lane]);
            }
            passed = lower | row.deep | (row.facing[1] & !row.sure[1]);
            let sketched = row.sure[1] & !passed;
            let simd = row.normal[0].simd;
            if sketched != 0 {
                let sign = f32x8::splat(simd, if view.own == 0 { 1.0 } else { -1.0 });
                let arms = store(turn(simd, &view.world, add(row.position, splat(simd, meeting.arm))));
                let normals = store(lanes::scale(sign, turn(simd, &view.world, row.normal)));
                for lane in Chosen(sketched) {
                    sketches.push(Sketch {
                        features: Features { fixed: indices[lane], ..features },
                        arm: lanes::get(&arms, lane),
                        normal: lanes::get(&normals, lane),
                        gap: row.gaps[1][lane],
                    });
                }
            }
        }
        for lane in Chosen(passed) {
            self.passed.push(Features { fixed: indices[lane], ..features });
        }
    }
}
