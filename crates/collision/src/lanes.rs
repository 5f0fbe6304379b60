//! Vectors in space, several to a SIMD register: one register for each coordinate.
//!
//! A kernel gets its processor's instructions only if all that it calls is inlined into it. So these, and
//! the kernels, use no closures.

use crate::Vector;
use fearless_simd::{f32x8, prelude::*};

/// Single-precision lanes to a register.
pub(crate) const WIDTH: usize = 8;

pub(crate) type Lane = [f32; WIDTH];
pub(crate) type Lanes = [Lane; 3];
pub(crate) type Wide<S> = [f32x8<S>; 3];

#[inline(always)]
pub(crate) fn single(vector: &Vector) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}

#[inline(always)]
pub(crate) fn set(lanes: &mut Lanes, lane: usize, value: &Vector) {
    [lanes[0][lane], lanes[1][lane], lanes[2][lane]] = single(value);
}

/// The same from the first three of some numbers.
#[inline(always)]
pub(crate) fn put(lanes: &mut Lanes, lane: usize, values: &[f32]) {
    [lanes[0][lane], lanes[1][lane], lanes[2][lane]] = [values[0], values[1], values[2]];
}

#[inline(always)]
pub(crate) fn get(lanes: &Lanes, lane: usize) -> [f32; 3] {
    [lanes[0][lane], lanes[1][lane], lanes[2][lane]]
}

#[inline(always)]
pub(crate) fn load_one<S: Simd>(simd: S, lane: &Lane) -> f32x8<S> {
    f32x8::load_array_ref(simd, lane)
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, [x, y, z]: &Lanes) -> Wide<S> {
    [load_one(simd, x), load_one(simd, y), load_one(simd, z)]
}

#[inline(always)]
pub(crate) fn store<S: Simd>([x, y, z]: Wide<S>) -> Lanes {
    [x.to_array(), y.to_array(), z.to_array()]
}

#[inline(always)]
pub(crate) fn splat<S: Simd, T: SimdFloat<S>>(simd: S, [x, y, z]: [T::Element; 3]) -> [T; 3] {
    [T::splat(simd, x), T::splat(simd, y), T::splat(simd, z)]
}

/// One lane's vector in all lanes.
#[inline(always)]
pub(crate) fn spread<S: Simd>(simd: S, lanes: &Lanes, lane: usize) -> Wide<S> {
    splat(simd, get(lanes, lane))
}

#[inline(always)]
pub(crate) fn add<S: Simd, T: SimdFloat<S>>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(crate) fn subtract<S: Simd, T: SimdFloat<S>>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(crate) fn scale<S: Simd, T: SimdFloat<S>>(factor: T, a: [T; 3]) -> [T; 3] {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

/// factor · a + b.
#[inline(always)]
pub(crate) fn scale_add<S: Simd, T: SimdFloat<S>>(factor: T, a: [T; 3], b: [T; 3]) -> [T; 3] {
    [a[0].mul_add(factor, b[0]), a[1].mul_add(factor, b[1]), a[2].mul_add(factor, b[2])]
}

#[inline(always)]
pub(crate) fn dot<S: Simd, T: SimdFloat<S>>(a: [T; 3], b: [T; 3]) -> T {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
pub(crate) fn cross<S: Simd, T: SimdFloat<S>>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    [a[1].mul_sub(b[2], a[2] * b[1]), a[2].mul_sub(b[0], a[0] * b[2]), a[0].mul_sub(b[1], a[1] * b[0])]
}

/// The product of a matrix, given by its columns, and a vector.
#[inline(always)]
pub(crate) fn turn<S: Simd, T: SimdFloat<S>>(simd: S, columns: &[[T::Element; 3]; 3], a: [T; 3]) -> [T; 3] {
    let last = scale(a[2], splat(simd, columns[2]));
    scale_add(a[0], splat(simd, columns[0]), scale_add(a[1], splat(simd, columns[1]), last))
}

/// The lanes whose bits are set, lowest first.
pub(crate) struct Chosen(pub u64);

impl Iterator for Chosen {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let bits = self.0;
        self.0 &= bits.wrapping_sub(1);
        if bits == 0 { None } else { Some(bits.trailing_zeros() as usize % WIDTH) }
    }
}
