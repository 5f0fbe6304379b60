//! Where rays enter the primitives, in closed form. Each is scaled to a radius or a half size of 1.

use crate::lanes::{Rays, Wide, choose, dot};
use fearless_simd::{f32x8, prelude::*};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Primitive {
    Ball,
    Cube,
    Cylinder,
    /// With half the length of its straight part.
    Capsule(f32),
    /// All below z = 0.
    Plane,
}

/// Where they enter and leave the unit ball. It goes by their nearest point, which is accurate however far they come from.
#[inline(always)]
fn through_ball<S: Simd>(simd: S, origin: &Wide<S>, direction: &Wide<S>) -> [f32x8<S>; 2] {
    let slowness = f32x8::splat(simd, 1.0) / dot(direction, direction);
    let middle = -dot(origin, direction) * slowness;
    let nearest =
        [origin[0] + direction[0] * middle, origin[1] + direction[1] * middle, origin[2] + direction[2] * middle];
    let room = -dot(&nearest, &nearest) + 1.0;
    let half = room.simd_ge(0.0).select((room * slowness).sqrt(), f32x8::splat(simd, f32::NEG_INFINITY));
    [middle - half, middle + half]
}

#[inline(always)]
fn entry<S: Simd>(simd: S, [entry, exit]: [f32x8<S>; 2]) -> f32x8<S> {
    entry.simd_le(exit).select(entry, f32x8::splat(simd, f32::INFINITY))
}

#[inline(always)]
fn enter_cylinder<S: Simd>(rays: &Rays<S>, half_length: f32) -> f32x8<S> {
    let Rays { origin, direction, .. } = rays;
    let zero = f32x8::splat(rays.simd, 0.0);
    let round = through_ball(rays.simd, &[origin[0], origin[1], zero], &[direction[0], direction[1], zero]);
    let ends = rays.slab(2, -half_length, half_length);
    entry(rays.simd, [round[0].max(ends[0]), round[1].min(ends[1])])
}

impl Primitive {
    /// Infinite for a ray that misses, and negative for one that starts within.
    #[inline(always)]
    pub fn enter<S: Simd>(self, rays: &Rays<S>) -> f32x8<S> {
        let Rays { simd, origin: [x, y, z], ref direction, .. } = *rays;
        match self {
            Self::Ball => entry(simd, through_ball(simd, &rays.origin, direction)),
            Self::Cube => entry(simd, rays.through(&[[-1.0; 3], [1.0; 3]])),
            Self::Cylinder => enter_cylinder(rays, 1.0),
            Self::Capsule(half) => enter_cylinder(rays, half)
                .min(entry(simd, through_ball(simd, &[x, y, z - half], direction)))
                .min(entry(simd, through_ball(simd, &[x, y, z + half], direction))),
            Self::Plane => direction[2].simd_lt(0.0).select(-z * rays.reciprocal[2], f32x8::splat(simd, f32::INFINITY)),
        }
    }

    /// At points of its surface, and of any length.
    #[inline(always)]
    pub fn normal<S: Simd>(self, simd: S, &[x, y, z]: &Wide<S>) -> Wide<S> {
        let zero = f32x8::splat(simd, 0.0);
        match self {
            Self::Ball => [x, y, z],
            Self::Cube => {
                let side = choose(x.abs().simd_gt(y.abs()), &[x, zero, zero], &[zero, y, zero]);
                choose(z.abs().simd_gt(x.abs().max(y.abs())), &[zero, zero, z], &side)
            }
            Self::Cylinder => choose((z * z).simd_gt(x * x + y * y), &[zero, zero, z], &[x, y, zero]),
            Self::Capsule(half) => [x, y, z - z.max(-half).min(half)],
            Self::Plane => [zero, zero, zero + 1.0],
        }
    }
}
