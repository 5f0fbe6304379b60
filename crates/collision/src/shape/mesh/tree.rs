//! A binary tree of oriented boxes over a mesh's triangles, for rays and for listing those near a point or a field.

use crate::bounds::Bounds;
use crate::{Pose, Vector};
use nalgebra::Matrix3;

/// Unit vectors that lie within `radius` of the unit vector `axis`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    pub axis: Vector,
    pub radius: f64,
}

impl Cone {
    /// A cone that holds the given ones, and the arcs between them.
    pub fn around(cones: impl Iterator<Item = Self> + Clone) -> Self {
        let axis = cones.clone().map(|cone| cone.axis).sum::<Vector>().try_normalize(1e-9).unwrap_or(Vector::z());
        let radius = cones.map(|cone| (cone.axis - axis).norm() + cone.radius).fold(0.0, f64::max);
        // Beyond a hemisphere, an arc between two members can leave the cone.
        Self { axis, radius: if radius < 1.4 { radius } else { 2.0 } }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub center: Vector,
    /// Its columns are the box's axes.
    pub axes: Matrix3<f64>,
    pub half: Vector,
    pub radius: f64,
    /// The first child follows its parent. A leaf has none, and zero here.
    pub second_child: u32,
    pub triangle: u32,
}

/// A triangle; or an edge or a corner, with its ends repeated.
#[derive(Clone)]
pub(super) struct Leaf {
    pub index: u32,
    pub corners: [Vector; 3],
    pub normal: Vector,
    pub cone: Cone,
}

impl Node {
    /// Where the box lies in `other`'s axes, and its own axes there, when its mesh is at `pose` in the other's.
    #[inline(always)]
    fn seen_from(&self, pose: &Pose, other: &Self) -> (Vector, Matrix3<f64>) {
        let offset = pose.rotation * self.center + pose.translation.vector - other.center;
        (other.axes.tr_mul(&offset), other.axes.tr_mul(&(pose.rotation.matrix() * self.axes)))
    }

    /// Whether one of the six face axes keeps the boxes more than `margin` apart.
    #[inline(always)]
    pub fn is_apart(&self, pose: &Pose, other: &Self, margin: f64) -> bool {
        let (offset, turn) = self.seen_from(pose, other);
        let spread = turn.abs();
        (offset.abs() - other.half - spread * self.half).max() > margin
            || (turn.tr_mul(&offset).abs() - self.half - spread.tr_mul(&other.half)).max() > margin
    }

    #[inline(always)]
    pub fn squared_distance(&self, point: &Vector) -> f64 {
        let offset = point - self.center;
        let excess = |axis: usize| {
            let beyond = self.axes.column(axis).dot(&offset).abs() - self.half[axis];
            if beyond > 0.0 { beyond * beyond } else { 0.0 }
        };
        excess(0) + excess(1) + excess(2)
    }
}

fn fit_along(leaves: &[Leaf], axes: Matrix3<f64>) -> Node {
    let origin = leaves[0].corners[0];
    let bounds = leaves.iter().flat_map(|leaf| &leaf.corners).fold(Bounds::EMPTY, |bounds, corner| {
        bounds.union(&Bounds::around(axes.tr_mul(&(corner - origin)), Vector::zeros()))
    });
    let center = origin + axes * bounds.center();
    let half = bounds.half();
    Node { center, axes, half, radius: half.norm(), second_child: 0, triangle: leaves[0].index }
}

fn fit_triangle(leaf: &Leaf) -> Node {
    let [a, b, c] = leaf.corners;
    let longest = [b - a, c - b, a - c]
        .into_iter()
        .max_by(|x, y| x.norm_squared().total_cmp(&y.norm_squared()))
        .unwrap_or_default()
        .normalize();
    let across = leaf
        .normal
        .cross(&longest)
        .try_normalize(1e-9)
        .unwrap_or_else(|| longest.cross(&Vector::ith(longest.iamin(), 1.0)).normalize());
    fit_along(std::slice::from_ref(leaf), Matrix3::from_columns(&[longest, across, longest.cross(&across)]))
}

/// The box along the principal axes of the leaves' corners.
pub(super) fn fit_many(leaves: &[Leaf]) -> Node {
    let corners = || leaves.iter().flat_map(|leaf| leaf.corners);
    let mean = corners().sum::<Vector>() / (3 * leaves.len()) as f64;
    let scatter = corners().map(|corner| (corner - mean) * (corner - mean).transpose()).sum::<Matrix3<f64>>();
    fit_along(leaves, scatter.symmetric_eigen().eigenvectors)
}

/// Reorders the leaves in `node` into two parts, and returns the size of the first. It splits by place; or
/// by normal, where the two sides of a wall or of a tooth lie close together.
fn split(leaves: &mut [Leaf], node: &Node) -> usize {
    let total = leaves.len();
    let weight = 0.5 * node.half.max();
    let vectors = |leaf: &Leaf| {
        let [a, b, c] = &leaf.corners;
        [(a + b + c) * (1.0 / 3.0) - node.center, leaf.normal * weight]
    };
    let (mut sums, mut squares) = ([Vector::zeros(); 2], [Vector::zeros(); 2]);
    for leaf in leaves.iter() {
        for (kind, vector) in vectors(leaf).iter().enumerate() {
            let local = node.axes.tr_mul(vector);
            sums[kind] += local;
            squares[kind] += local.component_mul(&local);
        }
    }
    let spreads = [0, 1].map(|kind| (squares[kind] - sums[kind].component_mul(&sums[kind]) / total as f64).argmax());
    let kind = usize::from(spreads[1].1 > spreads[0].1);
    let axis = node.axes.column(spreads[kind].0).into_owned();
    let mean = sums[kind][spreads[kind].0] / total as f64;
    let coordinate = |leaf: &Leaf| axis.dot(&vectors(leaf)[kind]);
    // At the mean, but never so unevenly that the tree grows deep.
    let mut below = 0;
    for index in 0..total {
        if coordinate(&leaves[index]) < mean {
            leaves.swap(below, index);
            below += 1;
        }
    }
    let count = below.clamp(total.div_ceil(8), total - total.div_ceil(8));
    if count != below {
        leaves.select_nth_unstable_by(count, |a, b| coordinate(a).total_cmp(&coordinate(b)));
    }
    count
}

/// Appends the tree over `leaves`, which are triangles.
pub(super) fn build(leaves: &mut [Leaf], nodes: &mut Vec<Node>) {
    if let [leaf] = leaves {
        return nodes.push(fit_triangle(leaf));
    }
    let index = nodes.len();
    nodes.push(fit_many(leaves));
    let count = split(leaves, &nodes[index]);
    let (first, second) = leaves.split_at_mut(count);
    build(first, nodes);
    nodes[index].second_child = nodes.len() as u32;
    build(second, nodes);
}

/// Calls `visit` with each pair of leaves that `near` admits all the way down, in an order that
/// depends on the trees alone. It stops once `visit` returns false, and then returns false.
pub(super) fn for_each_pair(
    trees: [&[Node]; 2],
    [first, second]: [usize; 2],
    near: &impl Fn(&Node, &Node) -> bool,
    visit: &mut impl FnMut([usize; 2]) -> bool,
) -> bool {
    let (own, other) = (&trees[0][first], &trees[1][second]);
    let mut descend = |pair: [usize; 2]| for_each_pair(trees, pair, near, visit);
    match (own.second_child as usize, other.second_child as usize) {
        _ if !near(own, other) => true,
        (0, 0) => visit([first, second]),
        (child, rival) if child > 0 && (rival == 0 || own.radius >= other.radius) => {
            descend([first + 1, second]) && descend([child, second])
        }
        (_, child) => descend([first, second + 1]) && descend([first, child]),
    }
}
