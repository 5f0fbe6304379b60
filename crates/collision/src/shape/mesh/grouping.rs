//! Where to split features, so that each group fills its lanes and has a small box and a narrow cone.
//!
//! Splitting at the middle makes square patches. On ribs, teeth or slats, those span several, with all the
//! space between them. So every split along every axis is priced (MacDonald and Booth, 1990).

use super::tree::{Leaf, Node};
use crate::lanes::{WIDTH, single};

/// Splits are priced on at most this many leaves.
const SAMPLES: usize = 96;
/// The size of what a box will be tested against, as a share of its parent's; and the radius of that one's cone,
/// which is taken to be wide, since surfaces that are near mostly oppose each other anyway.
const PARTNER_SIZE: f32 = 0.05;
const PARTNER_CONE: f32 = 2.5;

/// The least coordinates and the negated greatest: three of places, then three of normals.
#[derive(Clone, Copy)]
struct Extent([f32; 12]);

impl Extent {
    const EMPTY: Self = Self([f32::MAX; 12]);

    fn of(leaf: &Leaf, node: &Node) -> Self {
        let [a, b, c] = leaf.corners.map(|corner| single(&node.axes.tr_mul(&(corner - node.center))));
        let normal = single(&node.axes.tr_mul(&leaf.normal));
        let mut extent = Self::EMPTY;
        for axis in 0..3 {
            extent.0[axis] = a[axis].min(b[axis]).min(c[axis]);
            extent.0[6 + axis] = -a[axis].max(b[axis]).max(c[axis]);
            (extent.0[3 + axis], extent.0[9 + axis]) = (normal[axis], -normal[axis]);
        }
        extent
    }

    #[inline(always)]
    fn middle(&self, axis: usize) -> f32 {
        0.5 * (self.0[axis] - self.0[6 + axis])
    }

    #[inline(always)]
    fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|index| if other.0[index] < self.0[index] { other.0[index] } else { self.0[index] }))
    }

    /// In proportion to the chance of being near another box, times the groups that would then be tested.
    #[inline(always)]
    fn price(&self, count: usize, size: f32) -> f32 {
        let [x, y, z, u, v, w] = std::array::from_fn(|axis| -self.0[axis] - self.0[6 + axis]);
        let [x, y, z] = [x, y, z].map(|side| side + PARTNER_SIZE * size);
        let cone = PARTNER_CONE + 0.5 * (u * u + v * v + w * w).sqrt();
        (x * y + y * z + z * x) * cone * cone * count.div_ceil(WIDTH) as f32
    }
}

/// Reorders the leaves in `node` into two parts, and returns the size of the first.
pub(super) fn split(leaves: &mut [Leaf], node: &Node) -> usize {
    // Steps of the golden ratio fall in with no pattern of the mesh.
    let total = leaves.len();
    let sampled = leaves.len().min(SAMPLES);
    let sample = |index: usize| {
        if total == sampled { index } else { ((index as f64 * 0.618_033_988_75).fract() * total as f64) as usize }
    };
    let extents: Vec<Extent> = (0..sampled).map(|index| Extent::of(&leaves[sample(index)], node)).collect();
    let size = node.radius as f32;
    let mut order = Vec::with_capacity(sampled);
    let mut least = f32::INFINITY;
    let mut best_axis = 0;
    let mut best_count = total / 2;
    let mut boundary = 0.0;
    for axis in 0..6 {
        order.clear();
        order.extend(extents.iter().map(|extent| extent.middle(axis)).zip(0..sampled));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut prices = [0.0; SAMPLES];
        let mut first = Extent::EMPTY;
        let mut second = Extent::EMPTY;
        for count in 1..sampled {
            first = first.union(&extents[order[count - 1].1]);
            second = second.union(&extents[order[sampled - count].1]);
            prices[count] += first.price(count, size);
            prices[sampled - count] += second.price(count, size);
        }
        for count in sampled.div_ceil(8)..=sampled - sampled.div_ceil(8) {
            if prices[count] < least {
                (least, best_axis, best_count) = (prices[count], axis, count);
                boundary = 0.5 * (order[count - 1].0 + order[count].0);
            }
        }
    }
    let mut keyed: Vec<(f32, usize)> =
        leaves.iter().map(|leaf| Extent::of(leaf, node).middle(best_axis)).zip(0..).collect();
    if total > sampled {
        best_count = keyed.iter().filter(|entry| entry.0 < boundary).count().clamp(total / 8, total - total / 8);
    }
    keyed.select_nth_unstable_by(best_count, |a, b| a.0.total_cmp(&b.0));
    let sorted: Vec<Leaf> = keyed.iter().map(|entry| leaves[entry.1].clone()).collect();
    leaves.clone_from_slice(&sorted);
    best_count
}
