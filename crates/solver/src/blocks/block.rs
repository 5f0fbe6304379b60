//! 3×3 blocks whose rows are padded to one SIMD vector each.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;
use nalgebra::Matrix3;

/// Three rows of three numbers and a zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(32))]
pub(crate) struct Block(pub [[f64; 4]; 3]);

/// A block in registers.
pub(super) type Rows<S> = [f64x4<S>; 3];

impl Block {
    pub const ZERO: Self = Self([[0.0; 4]; 3]);

    #[inline(always)]
    pub fn from_rows([a, b, c]: [[f64; 3]; 3]) -> Self {
        Self([[a[0], a[1], a[2], 0.0], [b[0], b[1], b[2], 0.0], [c[0], c[1], c[2], 0.0]])
    }

    /// The block whose rows are the columns of `matrix`.
    #[inline(always)]
    pub fn transpose_of(matrix: &Matrix3<f64>) -> Self {
        Self::from_rows(matrix.data.0)
    }

    /// For a weight, which has these two entries unless its contact sticks or is open.
    #[inline(always)]
    pub fn is_diagonal(&self) -> bool {
        self.0[1][0] == 0.0 && self.0[2][0] == 0.0
    }

    #[inline(always)]
    pub fn transposed(&self) -> Self {
        let [a, b, c] = &self.0;
        Self::from_rows([[a[0], b[0], c[0]], [a[1], b[1], c[1]], [a[2], b[2], c[2]]])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Rows<S> {
        let [a, b, c] = &self.0;
        [f64x4::load_array_ref(simd, a), f64x4::load_array_ref(simd, b), f64x4::load_array_ref(simd, c)]
    }

    #[inline(always)]
    pub fn of<S: Simd>([a, b, c]: Rows<S>) -> Self {
        Self([a.to_array(), b.to_array(), c.to_array()])
    }

    /// sum + self · right.
    #[inline(always)]
    pub fn times<S: Simd>(&self, right: &Rows<S>, sum: Rows<S>) -> Rows<S> {
        let [a, b, c] = &self.0;
        [
            combine(right, [a[0], a[1], a[2]], sum[0]),
            combine(right, [b[0], b[1], b[2]], sum[1]),
            combine(right, [c[0], c[1], c[2]], sum[2]),
        ]
    }

    /// sum + selfᵀ · right.
    #[inline(always)]
    pub(crate) fn transpose_times<S: Simd>(&self, right: &Rows<S>, sum: Rows<S>) -> Rows<S> {
        let [a, b, c] = &self.0;
        [
            combine(right, [a[0], b[0], c[0]], sum[0]),
            combine(right, [a[1], b[1], c[1]], sum[1]),
            combine(right, [a[2], b[2], c[2]], sum[2]),
        ]
    }
}

/// sum + Σ weights[k] · rows[k].
#[inline(always)]
pub(super) fn combine<S: Simd>(rows: &Rows<S>, weights: [f64; 3], sum: f64x4<S>) -> f64x4<S> {
    rows[2].mul_add(weights[2], rows[1].mul_add(weights[1], rows[0].mul_add(weights[0], sum)))
}

#[inline(always)]
pub(crate) fn zero<S: Simd>(simd: S) -> Rows<S> {
    [f64x4::splat(simd, 0.0); 3]
}
