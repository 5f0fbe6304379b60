//! A corotational linear tetrahedron: Hooke's law in axes that turn with the element.

use super::tetrahedra::edges;
use crate::Vector;
use nalgebra::Matrix3;

/// Lamé's λ and μ, in Pa.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Material {
    pub lambda: f64,
    pub shear: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub nodes: [usize; 4],
    /// At rest.
    pub volume: f64,
    inverse_edges: Matrix3<f64>,
}

/// An element's deformation gradient as F = R (I + ε).
pub(crate) struct Deformation {
    pub rotation: Matrix3<f64>,
    pub strain: Matrix3<f64>,
}

/// The rotation that is nearest to `matrix`. For an inverted element, it is the one that will turn it back.
pub(crate) fn nearest_rotation(matrix: &Matrix3<f64>) -> Matrix3<f64> {
    let scale = matrix.norm() / 3.0_f64.sqrt();
    let mut rotation = *matrix;
    if matrix.determinant() > 0.05 * scale.powi(3) {
        // Newton's iteration R ← (R + R⁻ᵀ)/2, which doubles the digits each time.
        rotation /= scale;
        for _ in 0..20 {
            let change =
                rotation.try_inverse().map_or(Matrix3::zeros(), |inverse| (inverse.transpose() - rotation) * 0.5);
            rotation += change;
            if change.amax() < 1e-9 {
                return rotation;
            }
        }
    }
    let parts = matrix.try_svd(true, true, 1e-15, 100).and_then(|svd| svd.u.zip(svd.v_t));
    let (mut left, right) = parts.unwrap_or((Matrix3::identity(), Matrix3::identity()));
    if (left * right).determinant() < 0.0 {
        left.column_mut(2).neg_mut();
    }
    left * right
}

impl Material {
    pub fn new(modulus: f64, poisson: f64) -> Self {
        Self {
            lambda: modulus * poisson / ((1.0 + poisson) * (1.0 - 2.0 * poisson)),
            shear: 0.5 * modulus / (1.0 + poisson),
        }
    }

    pub fn stress(&self, strain: &Matrix3<f64>) -> Matrix3<f64> {
        strain * (2.0 * self.shear) + Matrix3::from_diagonal_element(self.lambda * strain.trace())
    }

    /// The block of K between two corners with these gradients, for a unit of volume.
    #[inline]
    pub fn stiffness(&self, first: &Vector, second: &Vector) -> Matrix3<f64> {
        let outer = first * second.transpose();
        outer * self.lambda + (outer.transpose() + Matrix3::from_diagonal_element(outer.trace())) * self.shear
    }
}

impl Element {
    pub fn new(nodes: [u32; 4], rest: &[Vector]) -> Self {
        let nodes = nodes.map(|node| node as usize);
        let edges = edges(&nodes.map(|node| rest[node]));
        Self { nodes, volume: edges.determinant() / 6.0, inverse_edges: edges.try_inverse().unwrap_or_default() }
    }

    /// Of the four shape functions, at rest.
    pub fn gradients(&self) -> [Vector; 4] {
        let [first, second, third] = [0, 1, 2].map(|row| self.inverse_edges.row(row).transpose());
        [-(first + second + third), first, second, third]
    }

    /// F.
    fn gradient(&self, positions: &[[f64; 3]]) -> Matrix3<f64> {
        edges(&self.nodes.map(|node| positions[node].into())) * self.inverse_edges
    }

    pub fn deformation(&self, positions: &[[f64; 3]]) -> Deformation {
        let gradient = self.gradient(positions);
        let rotation = nearest_rotation(&gradient);
        Deformation { rotation, strain: rotation.tr_mul(&gradient).symmetric_part() - Matrix3::identity() }
    }
}
