//! A corotational box of eight nodes, with Wilson's incompatible modes.
//!
//! A trilinear element can only bend by shearing, which makes a thin one far too stiff. Three more shape functions, 1 − ξ²
//! along each axis, let it curve. They belong to no node, and are condensed out, so it is exact in pure bending at any slenderness.

use super::element::{Material, nearest_rotation};
use crate::Vector;
use nalgebra::{Matrix3, SMatrix, SVector};

/// What all cells of one box have in common. Corner i lies on the high side of each axis whose bit it has.
pub(crate) struct Brick {
    half: Vector,
    stiffness: SMatrix<f64, 24, 24>,
    /// The incompatible modes that the corners' displacements bring about.
    modes: SMatrix<f64, 9, 24>,
}

/// A cell's turn, and its corners' displacements in its own axes.
pub(crate) struct Bending {
    pub rotation: Matrix3<f64>,
    displacements: SVector<f64, 24>,
}

fn corner(index: usize) -> Vector {
    Vector::from_fn(|axis, _| if index >> axis & 1 == 0 { -1.0 } else { 1.0 })
}

/// Of the corners' shape functions and then the modes', at a point whose coordinates go from −1 to 1.
fn gradients(half: &Vector, point: &Vector) -> [Vector; 11] {
    std::array::from_fn(|index| {
        let signs = corner(index);
        let factors = corner(index).component_mul(point).add_scalar(1.0);
        let own = match index.checked_sub(8) {
            None => Vector::from_fn(|axis, _| signs[axis] * factors[(axis + 1) % 3] * factors[(axis + 2) % 3] / 8.0),
            Some(axis) => Vector::ith(axis, -2.0 * point[axis]),
        };
        own.component_div(half)
    })
}

impl Brick {
    pub fn new(size: Vector, material: &Material) -> Self {
        let (half, mut whole) = (size * 0.5, SMatrix::<f64, 33, 33>::zeros());
        for gradients in (0..8).map(|index| gradients(&half, &(corner(index) / 3.0_f64.sqrt()))) {
            for (row, column) in (0..121).map(|place| (place / 11, place % 11)) {
                let mut block = whole.fixed_view_mut::<3, 3>(3 * row, 3 * column);
                block += material.stiffness(&gradients[row], &gradients[column]) * half.product();
            }
        }
        let (inner, mixed) =
            (whole.fixed_view::<9, 9>(24, 24).into_owned(), whole.fixed_view::<9, 24>(24, 0).into_owned());
        let modes = inner.cholesky().map_or(SMatrix::zeros(), |factor| -factor.solve(&mixed));
        Self { half, stiffness: (whole.fixed_view::<24, 24>(0, 0) + mixed.tr_mul(&modes)).symmetric_part(), modes }
    }

    pub fn bending(&self, nodes: &[usize; 8], positions: &[[f64; 3]]) -> Bending {
        let arms = nodes.map(|node| Vector::from(positions[node]) - Vector::from(positions[nodes[0]]));
        let slope = |index: usize| arms[index] * corner(index).component_div(&self.half).transpose() / 8.0;
        let rotation = nearest_rotation(&(0..8).map(slope).sum());
        let moved =
            |index: usize| rotation.tr_mul(&arms[index]) - corner(index).add_scalar(1.0).component_mul(&self.half);
        let moved: [Vector; 8] = std::array::from_fn(moved);
        Bending { rotation, displacements: SVector::from_iterator(moved.iter().flatten().copied()) }
    }

    /// What holds each corner so, in the world.
    pub fn forces(&self, bending: &Bending) -> [Vector; 8] {
        let own = self.stiffness * bending.displacements;
        std::array::from_fn(|index| bending.rotation * own.fixed_rows::<3>(3 * index))
    }

    /// The block of K between two corners, in the world.
    pub fn stiffness(&self, rotation: &Matrix3<f64>, row: usize, column: usize) -> Matrix3<f64> {
        rotation * self.stiffness.fixed_view::<3, 3>(3 * row, 3 * column) * rotation.transpose()
    }

    pub fn energy(&self, bending: &Bending) -> f64 {
        0.5 * bending.displacements.dot(&(self.stiffness * bending.displacements))
    }

    /// The strain at each corner.
    pub fn strains(&self, bending: &Bending) -> [Matrix3<f64>; 8] {
        let modes = self.modes * bending.displacements;
        let amounts = || bending.displacements.as_slice().chunks(3).chain(modes.as_slice().chunks(3));
        std::array::from_fn(|index| {
            let terms = amounts().zip(gradients(&self.half, &corner(index)));
            terms
                .map(|(amount, gradient)| Vector::from_column_slice(amount) * gradient.transpose())
                .sum::<Matrix3<f64>>()
                .symmetric_part()
        })
    }
}
