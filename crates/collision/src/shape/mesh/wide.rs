//! A tree of oriented boxes with eight children to a branch, in single precision, over groups of features.

use super::grouping;
use super::tree::{self, Cone, Leaf, Node};
use crate::lanes::{self, Chosen, Lane, Lanes, WIDTH, Wide, add, dot, load, load_one, splat, spread, subtract, turn};
use crate::{Pose, Vector};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

/// A bound on the rounding of a length, as a share of the lengths that it comes from.
pub(super) const ROUNDING: f32 = 1e-6;
/// Marks a child that is a group, and not a branch.
const GROUP: u32 = 1 << 31;

/// Up to eight boxes, each with a cone around its features' normals.
#[derive(Clone, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct Branch {
    center: Lanes,
    pub axes: [Lanes; 3],
    pub half: Lanes,
    pub cone_axis: Lanes,
    pub cone_radius: Lane,
    radius: Lane,
    children: [u32; WIDTH],
    /// A bit for each lane in use.
    pub filled: u64,
}

/// Up to eight features of one kind.
#[derive(Clone, Debug)]
pub(super) struct Group<T> {
    /// Their places are counted from `center`, so that they keep their digits in a mesh of any size.
    pub features: T,
    pub center: Vector,
    pub radius: f32,
    pub indices: [u32; WIDTH],
    pub filled: u64,
}

pub(super) enum Child<'a, T> {
    Branch(&'a Branch),
    Group(&'a Group<T>),
}

/// A box is named by its *place*: eight times its branch, plus its lane. The root's is zero.
#[derive(Clone, Debug, Default)]
pub(super) struct WideTree<T> {
    pub branches: Vec<Branch>,
    groups: Vec<Group<T>>,
}

impl<T: Default> WideTree<T> {
    /// `fill` writes the feature of some index into a lane, counting from a centre.
    pub fn new(leaves: &mut [Leaf], fill: impl Fn(&mut T, usize, usize, &Vector)) -> Self {
        let mut tree = Self::default();
        if !leaves.is_empty() {
            tree.add_branch(vec![(tree::fit_many(leaves), leaves)], &fill);
        }
        tree
    }

    fn add_branch(&mut self, parts: Vec<(Node, &mut [Leaf])>, fill: &impl Fn(&mut T, usize, usize, &Vector)) -> u32 {
        let index = self.branches.len();
        let mut branch = Branch { filled: (1 << parts.len()) - 1, ..Branch::default() };
        self.branches.push(Branch::default());
        for (lane, (node, leaves)) in parts.into_iter().enumerate() {
            branch.set_box(lane, &node);
            let cone = Cone::around(leaves.iter().map(|leaf| leaf.cone));
            lanes::set(&mut branch.cone_axis, lane, &cone.axis);
            branch.cone_radius[lane] = cone.radius as f32;
            branch.children[lane] = if leaves.len() > WIDTH {
                self.add_branch(divide(node, leaves), fill)
            } else {
                let mut features = T::default();
                let mut indices = [0; WIDTH];
                for (lane, leaf) in leaves.iter().enumerate() {
                    fill(&mut features, lane, leaf.index as usize, &node.center);
                    indices[lane] = leaf.index;
                }
                let radius = node.radius as f32;
                let filled = (1 << leaves.len()) - 1;
                self.groups.push(Group { features, center: node.center, radius, indices, filled });
                GROUP | (self.groups.len() as u32 - 1)
            };
        }
        self.branches[index] = branch;
        index as u32
    }

    /// What is in the root's box.
    #[inline(always)]
    pub fn root(&self) -> Child<'_, T> {
        self.child(&self.branches[0], 0)
    }

    #[inline(always)]
    pub fn child(&self, branch: &Branch, lane: usize) -> Child<'_, T> {
        let child = branch.children[lane];
        if child & GROUP == 0 {
            Child::Branch(&self.branches[child as usize])
        } else {
            Child::Group(&self.groups[(child & !GROUP) as usize])
        }
    }

    /// The group at a place, with the branch and the lane that hold its box.
    #[inline(always)]
    pub fn group(&self, place: u32) -> (&Group<T>, &Branch, usize) {
        let branch = &self.branches[place as usize / WIDTH];
        let lane = place as usize % WIDTH;
        (&self.groups[(branch.children[lane] & !GROUP) as usize], branch, lane)
    }
}

/// Halves the largest part until there are eight, or until each would fill one group or one branch.
fn divide(node: Node, leaves: &mut [Leaf]) -> Vec<(Node, &mut [Leaf])> {
    let enough = if leaves.len() > WIDTH * WIDTH { WIDTH * WIDTH } else { WIDTH };
    let mut parts = vec![(node, leaves)];
    while let Some(largest) = (0..parts.len())
        .max_by_key(|&part| parts[part].1.len())
        .filter(|&part| parts.len() < WIDTH && parts[part].1.len() > enough)
    {
        let (node, leaves) = parts.remove(largest);
        let count = grouping::split(leaves, &node);
        let (first, second) = leaves.split_at_mut(count);
        parts.splice(largest..largest, [first, second].map(|half| (tree::fit_many(half), half)));
    }
    parts
}

/// A rigid placement in single precision.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub columns: [[f32; 3]; 3],
    pub shift: [f32; 3],
}

impl Placement {
    pub const IDENTITY: Self = Self { columns: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], shift: [0.0; 3] };

    pub fn new(pose: &Pose) -> Self {
        Self { columns: pose.rotation.matrix().cast::<f32>().into(), shift: lanes::single(&pose.translation.vector) }
    }

    #[inline(always)]
    pub fn turn<S: Simd>(&self, simd: S, direction: Wide<S>) -> Wide<S> {
        turn(simd, &self.columns, direction)
    }

    #[inline(always)]
    pub fn place<S: Simd>(&self, simd: S, point: Wide<S>) -> Wide<S> {
        add(self.turn(simd, point), splat(simd, self.shift))
    }
}

/// What makes two boxes near.
#[derive(Clone, Copy)]
pub(super) struct Nearness {
    /// Each tree's placement in the other's frame, at the start and at the end.
    pub motions: [[Placement; 2]; 2],
    /// Between the boxes, in m.
    pub margin: f32,
    /// Between the cones, in rad.
    pub slack: f32,
}

impl Branch {
    #[inline]
    pub fn set_box(&mut self, lane: usize, node: &Node) {
        lanes::set(&mut self.center, lane, &node.center);
        (0..3).for_each(|axis| lanes::set(&mut self.axes[axis], lane, &node.axes.column(axis).into()));
        lanes::set(&mut self.half, lane, &node.half);
        self.radius[lane] = node.radius as f32;
    }

    #[inline(always)]
    pub fn squared_distances<S: Simd>(&self, simd: S, point: [f32; 3]) -> f32x8<S> {
        let offset = subtract(splat(simd, point), load(simd, &self.center));
        let mut sum = f32x8::splat(simd, 0.0);
        for (axis, half) in self.axes.iter().zip(&self.half) {
            let beyond = (dot(load(simd, axis), offset).abs() - load_one(simd, half)).max(0.0);
            sum = beyond.mul_add(beyond, sum);
        }
        sum
    }

    /// For each of the six face axes of box `lane` of `single` and of these boxes: how far the first lies
    /// above the others, and how far below.
    #[inline(always)]
    pub fn clearances<S: Simd>(&self, simd: S, single: &Self, lane: usize, pose: &Placement) -> [[f32x8<S>; 2]; 6] {
        let offset = subtract(pose.place(simd, spread(simd, &single.center, lane)), load(simd, &self.center));
        let half = spread(simd, &single.half, lane);
        let own_half = load(simd, &self.half);
        let mut reach = [half[0], half[1], half[2], own_half[0], own_half[1], own_half[2]];
        let mut distance = [half[0]; 6];
        for row in 0..3 {
            let axis = pose.turn(simd, spread(simd, &single.axes[row], lane));
            (distance[row], distance[3 + row]) = (dot(axis, offset), dot(load(simd, &self.axes[row]), offset));
            for column in 0..3 {
                let cosine = dot(axis, load(simd, &self.axes[column])).abs();
                reach[row] = cosine.mul_add(own_half[column], reach[row]);
                reach[3 + column] = cosine.mul_add(half[row], reach[3 + column]);
            }
        }
        let mut clearances = [[half[0]; 2]; 6];
        for axis in 0..6 {
            clearances[axis] = [distance[axis] - reach[axis], -distance[axis] - reach[axis]];
        }
        clearances
    }

    /// The boxes whose cones can oppose that of box `lane` of `single`, and which no axis keeps apart from it.
    #[inline(always)]
    fn near<S: Simd>(&self, simd: S, single: &Self, lane: usize, side: usize, nearness: &Nearness) -> u64 {
        let motion = &nearness.motions[side];
        let sum = add(motion[0].turn(simd, spread(simd, &single.cone_axis, lane)), load(simd, &self.cone_axis));
        let width = load_one(simd, &self.cone_radius) + (single.cone_radius[lane] + nearness.slack);
        let opposed = dot(sum, sum).simd_le(width * width).to_bitmask() & self.filled;
        if opposed == 0 {
            return 0;
        }
        let (start, end) =
            (self.clearances(simd, single, lane, &motion[0]), self.clearances(simd, single, lane, &motion[1]));
        let mut widest = f32x8::splat(simd, 0.0);
        for axis in 0..6 {
            widest = widest.max(start[axis][0].min(end[axis][0]).max(start[axis][1].min(end[axis][1])));
        }
        opposed & widest.simd_le(nearness.margin).to_bitmask()
    }
}

#[inline(always)]
fn descend<S: Simd>(
    simd: S,
    trees: [&[Branch]; 2],
    nearness: &Nearness,
    queue: &mut Vec<[u32; 2]>,
    pairs: &mut Vec<[u32; 2]>,
) {
    // Breadth first, so that no test waits for the one before it.
    let mut next = 0;
    while let Some(&places) = queue.get(next) {
        next += 1;
        let branches = [&trees[0][places[0] as usize / WIDTH], &trees[1][places[1] as usize / WIDTH]];
        let lanes = [places[0] as usize % WIDTH, places[1] as usize % WIDTH];
        let children = [branches[0].children[lanes[0]], branches[1].children[lanes[1]]];
        if children[0] & children[1] & GROUP != 0 {
            pairs.push(places);
            continue;
        }
        // The larger box is opened, and the other is tested against its children.
        let is_larger = branches[0].radius[lanes[0]] >= branches[1].radius[lanes[1]];
        let kept = usize::from(children[0] & GROUP == 0 && (children[1] & GROUP != 0 || is_larger));
        let opened = children[1 - kept];
        let near = trees[1 - kept][opened as usize].near(simd, branches[kept], lanes[kept], kept, nearness);
        for lane in Chosen(near) {
            let child = opened * WIDTH as u32 + lane as u32;
            queue.push(if kept == 0 { [places[0], child] } else { [child, places[1]] });
        }
    }
}

/// Lists in `pairs` the places of all groups that are near, in an order that depends on the trees alone.
pub(super) fn near_groups(
    trees: [&[Branch]; 2],
    nearness: &Nearness,
    queue: &mut Vec<[u32; 2]>,
    pairs: &mut Vec<[u32; 2]>,
) {
    pairs.clear();
    if !trees[0].is_empty() && !trees[1].is_empty() {
        queue.clear();
        queue.push([0, 0]);
        dispatch!(Level::new(), simd => descend(simd, trees, nearness, queue, pairs));
    }
}
