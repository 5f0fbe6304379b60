//! A free body about its centre of mass, whose products with A and A⁻¹ have closed forms.

use crate::NotPositiveDefinite;
use nalgebra::{Matrix3, Vector3};
use std::sync::LazyLock;
use stiction_dynamics::{Force, Motion, Topology};

/// For the routes that treat a body as any other tree.
pub(crate) static TOPOLOGY: LazyLock<Topology> = LazyLock::new(|| Topology::new(true));
pub(crate) static AXES: LazyLock<[Motion; 6]> =
    LazyLock::new(|| std::array::from_fn(|dof| Motion::from_slice(nalgebra::Vector6::ith(dof, 1.0).as_slice())));

#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub mass: f64,
    pub inertia: Matrix3<f64>,
    pub inverse_mass: f64,
    pub inverse_inertia: Matrix3<f64>,
}

impl Body {
    #[inline(always)]
    pub fn new(mass: f64, inertia: Matrix3<f64>) -> Result<Self, NotPositiveDefinite> {
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = inertia.data.0;
        let first = yy * zz - yz * yz;
        let second = xz * yz - xy * zz;
        let third = xy * yz - xz * yy;
        let minor = xx * yy - xy * xy;
        let determinant = xx * first + xy * second + xz * third;
        // Sylvester's criterion, which NaN fails too.
        if !(mass > 0.0 && xx > 0.0 && minor > 0.0 && determinant > 0.0) {
            return Err(NotPositiveDefinite::at(if mass > 0.0 { 3 } else { 0 }));
        }
        let mixed = xy * xz - xx * yz;
        let adjugate = Matrix3::new(first, second, third, second, xx * zz - xz * xz, mixed, third, mixed, minor);
        Ok(Self { mass, inertia, inverse_mass: 1.0 / mass, inverse_inertia: adjugate * (1.0 / determinant) })
    }

    /// x ← A⁻¹ x.
    #[inline(always)]
    pub fn solve(&self, x: &mut [f64]) {
        let Force { linear, angular } = Force::from_slice(x);
        x[..6].copy_from_slice(&Motion::new(linear * self.inverse_mass, self.inverse_inertia * angular).to_array());
    }

    /// product ← A x.
    #[inline(always)]
    pub fn multiply(&self, x: &[f64], product: &mut [f64]) {
        let Motion { linear, angular } = Motion::from_slice(x);
        product[..6].copy_from_slice(&Force::new(linear * self.mass, self.inertia * angular).to_array());
    }

    /// trace(J A⁻¹ Jᵀ)/3 at the point r: 1/m + (|r|² trace I⁻¹ − rᵀ I⁻¹ r)/3.
    #[inline(always)]
    pub fn mobility(&self, arm: &Vector3<f64>) -> f64 {
        let inverse = &self.inverse_inertia;
        let turning = arm.norm_squared() * (inverse.m11 + inverse.m22 + inverse.m33) - arm.dot(&(inverse * arm));
        self.inverse_mass + turning * (1.0 / 3.0)
    }
}
