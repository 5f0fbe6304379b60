//! Eight rays, with a SIMD register for each coordinate.
//!
//! A kernel gets its processor's instructions only if all that it calls is inlined into it, so kernels use no closures. They
//! fuse no multiplication with an addition, since not every processor can.

use crate::Point;
use fearless_simd::{f32x8, mask32x8, prelude::*};
use nalgebra::Matrix3;

pub(crate) const WIDTH: usize = 8;
/// A direction's components are at least this large, so that their reciprocals are finite.
const LEAST: f32 = 1e-15;

pub(crate) type Wide<S> = [f32x8<S>; 3];

#[derive(Clone, Copy)]
pub(crate) struct Rays<S: Simd> {
    pub simd: S,
    pub origin: Wide<S>,
    pub direction: Wide<S>,
    pub reciprocal: Wide<S>,
    /// Where along each ray it starts, in lengths of its direction.
    pub near: f32x8<S>,
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, point: &Point) -> Wide<S> {
    [f32x8::splat(simd, point.x), f32x8::splat(simd, point.y), f32x8::splat(simd, point.z)]
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, [x, y, z]: &[[f32; WIDTH]; 3]) -> Wide<S> {
    [f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y), f32x8::load_array_ref(simd, z)]
}

#[inline(always)]
pub(crate) fn add<S: Simd>(a: &Wide<S>, b: &Wide<S>) -> Wide<S> {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(crate) fn sub<S: Simd>(a: &Wide<S>, b: &Wide<S>) -> Wide<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(a: &Wide<S>, b: &Wide<S>) -> f32x8<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(crate) fn cross<S: Simd>(a: &Wide<S>, b: &Wide<S>) -> Wide<S> {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
pub(crate) fn times<S: Simd>(matrix: &Matrix3<f32>, [x, y, z]: &Wide<S>) -> Wide<S> {
    let mut product = [*x; 3];
    for (row, sum) in product.iter_mut().enumerate() {
        *sum = *x * matrix[(row, 0)] + *y * matrix[(row, 1)] + *z * matrix[(row, 2)];
    }
    product
}

#[inline(always)]
pub(crate) fn scaled<S: Simd>([x, y, z]: &Wide<S>, factor: f32x8<S>) -> Wide<S> {
    [*x * factor, *y * factor, *z * factor]
}

#[inline(always)]
pub(crate) fn unit<S: Simd>(vector: &Wide<S>) -> Wide<S> {
    scaled(vector, dot(vector, vector).max(f32::MIN_POSITIVE).sqrt().recip())
}

#[inline(always)]
pub(crate) fn choose<S: Simd>(is_first: mask32x8<S>, a: &Wide<S>, b: &Wide<S>) -> Wide<S> {
    [is_first.select(a[0], b[0]), is_first.select(a[1], b[1]), is_first.select(a[2], b[2])]
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn new(simd: S, origin: Wide<S>, mut direction: Wide<S>, near: f32x8<S>) -> Self {
        let mut reciprocal = direction;
        for axis in 0..3 {
            direction[axis] = direction[axis].abs().max(LEAST).copysign(direction[axis]);
            reciprocal[axis] = f32x8::splat(simd, 1.0) / direction[axis];
        }
        Self { simd, origin, direction, reciprocal, near }
    }

    /// In another frame, with the same distances.
    #[inline(always)]
    pub fn transformed(&self, matrix: &Matrix3<f32>, shift: &Point) -> Self {
        let origin = add(&times(matrix, &self.origin), &splat(self.simd, shift));
        Self::new(self.simd, origin, times(matrix, &self.direction), self.near)
    }

    /// Where they enter and leave the space between two planes across an axis.
    #[inline(always)]
    pub fn slab(&self, axis: usize, lower: f32, upper: f32) -> [f32x8<S>; 2] {
        let first = (f32x8::splat(self.simd, lower) - self.origin[axis]) * self.reciprocal[axis];
        let second = (f32x8::splat(self.simd, upper) - self.origin[axis]) * self.reciprocal[axis];
        [first.min(second), first.max(second)]
    }

    /// The same for a box. A ray that misses it leaves before it enters.
    #[inline(always)]
    pub fn through(&self, [lower, upper]: &[[f32; 3]; 2]) -> [f32x8<S>; 2] {
        let x = self.slab(0, lower[0], upper[0]);
        let y = self.slab(1, lower[1], upper[1]);
        let z = self.slab(2, lower[2], upper[2]);
        [x[0].max(y[0]).max(z[0]), x[1].min(y[1]).min(z[1])]
    }
}
