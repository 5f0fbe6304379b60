//! Eight contacts side by side, in single precision.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use nalgebra::Vector3;

pub(super) const WIDTH: usize = 8;

pub(super) type Lane = [f32; WIDTH];

pub(super) type Vector<S> = [f32x8<S>; 3];

#[inline(always)]
pub(super) fn set(lanes: &mut [Lane; 3], lane: usize, value: &Vector3<f64>) {
    (lanes[0][lane], lanes[1][lane], lanes[2][lane]) = (value.x as f32, value.y as f32, value.z as f32);
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, [x, y, z]: &[Lane; 3]) -> Vector<S> {
    [f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y), f32x8::load_array_ref(simd, z)]
}

#[inline(always)]
pub(super) fn store<S: Simd>([x, y, z]: Vector<S>) -> [Lane; 3] {
    [x.to_array(), y.to_array(), z.to_array()]
}

/// factor · a + b.
#[inline(always)]
pub(super) fn scale_add<S: Simd>(factor: f32x8<S>, a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[0].mul_add(factor, b[0]), a[1].mul_add(factor, b[1]), a[2].mul_add(factor, b[2])]
}

#[inline(always)]
pub(super) fn subtract<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(super) fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
pub(super) fn cross<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[1].mul_sub(b[2], a[2] * b[1]), a[2].mul_sub(b[0], a[0] * b[2]), a[0].mul_sub(b[1], a[1] * b[0])]
}

/// Three perfect shuffles transpose an 8×8 matrix.
#[inline(always)]
pub(super) fn transpose<S: Simd>(mut rows: [f32x8<S>; WIDTH]) -> [f32x8<S>; WIDTH] {
    for _ in 0..3 {
        let ((a, b), (c, d)) = (rows[0].interleave(rows[4]), rows[1].interleave(rows[5]));
        let ((e, f), (g, h)) = (rows[2].interleave(rows[6]), rows[3].interleave(rows[7]));
        rows = [a, b, c, d, e, f, g, h];
    }
    rows
}
