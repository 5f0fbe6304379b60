//! A tree of boxes, which parry builds, and a walk through it by eight rays at once.

use crate::lanes::Rays;
use fearless_simd::{f32x8, prelude::*};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhNodeIndex, TraversalAction};
use std::ops::Range;

/// A ray may leave a box by this share of its distance before it enters, and still meet what the box holds.
const ROUNDING: f32 = 1.0 + 8.0 * f32::EPSILON;

pub(crate) type Bounds = [[f32; 3]; 2];

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    /// A leaf's first item, or else the first of two children.
    first: u32,
    /// A leaf's items.
    count: u16,
    /// The children lie apart mostly along this axis; whether the first lies higher.
    axis: u8,
    is_reversed: bool,
}

#[derive(Default)]
pub(crate) struct Tree(Vec<Node>);

/// A walk that is under way. Walks within walks share one stack.
pub(crate) struct Walk {
    floor: usize,
    /// For each axis, whether the first ray runs down it.
    is_falling: [bool; 3],
}

/// The two nodes below one that is no leaf, or below the root.
fn children(tree: &Bvh, parent: Option<BvhNodeIndex>) -> Vec<(BvhNode, BvhNodeIndex)> {
    let mut found = Vec::with_capacity(2);
    let mut is_parent = parent.is_some();
    tree.traverse_indexed(parent, |node, index| {
        if std::mem::take(&mut is_parent) {
            return TraversalAction::Continue;
        }
        found.push((*node, index));
        TraversalAction::Prune
    });
    found
}

impl Node {
    fn around(bounds: Aabb) -> Self {
        let bounds = [bounds.mins, bounds.maxs].map(|corner| corner.to_array().map(|own| own as f32));
        Self { bounds, first: 0, count: 0, axis: 0, is_reversed: false }
    }
}

impl Tree {
    /// With the order that its items must be put in. A leaf has one item, or two that are `paired`.
    pub fn new(items: impl Iterator<Item = Bounds>, paired: bool) -> (Self, Vec<u32>) {
        let widened = |[lower, upper]: Bounds| Aabb::new(lower.map(f64::from).into(), upper.map(f64::from).into());
        let boxes = Vec::from_iter(items.map(widened));
        if boxes.is_empty() {
            return Default::default();
        }
        let built = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        let mut nodes = vec![Node::around(built.root_aabb())];
        let mut order = Vec::with_capacity(boxes.len());
        let mut pending = vec![(0, children(&built, None))];
        while let Some((index, below)) = pending.pop() {
            if below.len() == 1 || (paired && below.iter().all(|(own, _)| own.is_leaf())) {
                (nodes[index].first, nodes[index].count) = (order.len() as u32, below.len() as u16);
                order.extend(below.iter().filter_map(|(own, _)| own.leaf_data()));
                continue;
            }
            let apart = below[0].0.center() - below[1].0.center();
            let axis = apart.abs().max_position();
            nodes[index] =
                Node { first: nodes.len() as u32, axis: axis as u8, is_reversed: apart[axis] > 0.0, ..nodes[index] };
            for child @ (own, place) in below {
                pending.push((nodes.len(), if own.is_leaf() { vec![child] } else { children(&built, Some(place)) }));
                nodes.push(Node::around(own.aabb()));
            }
        }
        (Self(nodes), order)
    }

    #[inline(always)]
    pub fn start<S: Simd>(&self, rays: &Rays<S>, stack: &mut Vec<u32>) -> Walk {
        let [x, y, z] = &rays.direction;
        let walk = Walk { floor: stack.len(), is_falling: [x[0] < 0.0, y[0] < 0.0, z[0] < 0.0] };
        if !self.0.is_empty() {
            stack.push(0);
        }
        walk
    }

    /// The items of the next leaf that any ray meets before `far`. Nearer leaves tend to come first.
    #[inline(always)]
    pub fn next<S: Simd>(
        &self,
        walk: &Walk,
        rays: &Rays<S>,
        far: f32x8<S>,
        stack: &mut Vec<u32>,
    ) -> Option<Range<usize>> {
        while stack.len() > walk.floor {
            let mut node = &self.0[stack.pop()? as usize];
            loop {
                let [entry, exit] = rays.through(&node.bounds);
                if !entry.max(rays.near).simd_le(exit.min(far) * ROUNDING).any_true() {
                    break;
                } else if node.count > 0 {
                    return Some(node.first as usize..node.first as usize + usize::from(node.count));
                }
                let nearer = u32::from(walk.is_falling[usize::from(node.axis)] != node.is_reversed);
                stack.push(node.first + 1 - nearer);
                node = &self.0[(node.first + nearer) as usize];
            }
        }
        None
    }
}
