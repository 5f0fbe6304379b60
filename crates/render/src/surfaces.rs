//! What the surfaces are like where eight rays meet them.

use crate::hits::Hits;
use crate::lanes::{Rays, WIDTH, Wide, add, choose, dot, scaled, splat, times, unit};
use crate::mesh::Spots;
use crate::object::{Form, Instance};
use crate::trace::NOTHING;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use stiction_urdf::Projection;

/// The strength of a highlight. A plane has none.
const GLOSS: f32 = 0.2;
/// A ray to the light starts above its surface by this share of its depth, which is well beyond rounding.
const LIFT: f32 = 1e-4;

/// In the camera's frame. A ray that meets nothing has no opacity.
#[derive(Clone, Copy)]
pub(crate) struct Surfaces<S: Simd> {
    pub normal: Wide<S>,
    pub color: Wide<S>,
    pub opacity: f32x8<S>,
    pub gloss: f32x8<S>,
    /// Of a ray to the lamp.
    pub start: Wide<S>,
}

/// The places in a texture of points of a shape, and the pictures to a metre there.
#[inline(always)]
fn project<S: Simd>(simd: S, projection: &Projection, [x, y, z]: Wide<S>) -> ([f32x8<S>; 2], f32x8<S>) {
    if let Projection::Flat { scale } = *projection {
        return ([x * scale[0] + 0.5, y * -scale[1] + 0.5], f32x8::splat(simd, (scale[0] * scale[1]).abs().sqrt()));
    }
    let [mut right, mut down, mut density] = [[0.0; WIDTH]; 3];
    for lane in 0..WIDTH {
        let point = [x[lane], y[lane], z[lane]];
        ([right[lane], down[lane]], density[lane]) = projection.place(point, point);
    }
    ([f32x8::load_array(simd, right), f32x8::load_array(simd, down)], f32x8::load_array(simd, density))
}

impl<S: Simd> Surfaces<S> {
    /// As if all the rays had met this instance. `spread` is a ray's width at a depth of 1.
    #[inline(always)]
    fn of(instance: &Instance<'_>, rays: &Rays<S>, hits: &Hits<S>, to_eye: &Wide<S>, spread: f32) -> Self {
        let simd = rays.simd;
        let object = instance.object;
        let outward = instance.matrix.transpose();
        let mut start = scaled(&rays.direction, hits.distance);
        let zero = f32x8::splat(simd, 0.0);
        let own = add(&times(&instance.matrix, &start), &splat(simd, &instance.shift));
        let (mut facing, mut normal, mut place) = match &object.form {
            Form::Primitive(primitive) => {
                let normal = unit(&times(&outward, &primitive.normal(simd, &own)));
                (normal, normal, ([zero; 2], zero))
            }
            Form::Mesh(faces) => {
                let Spots { facing, normal, bulge, place } = faces.spots(simd, hits.faces, &own);
                let size = object.scale.x as f32;
                let facing = unit(&times(&outward, &facing));
                let is_outside = dot(&facing, to_eye).simd_gt(0.0);
                start = add(&start, &scaled(&times(&outward, &bulge), is_outside.select(zero + size * size, zero)));
                (facing, unit(&times(&outward, &normal)), (place.0, place.1 * size.recip()))
            }
        };
        if instance.has_backs {
            let side = (zero + 1.0).copysign(dot(&facing, to_eye));
            (facing, normal) = (scaled(&facing, side), scaled(&normal, side));
        }

        let mut color = splat(simd, &instance.color);
        if let Some((texels, projection)) = &object.skin {
            if *projection != Projection::Own {
                let scale = object.scale.cast::<f32>();
                let middle = splat(simd, &object.middle.cast());
                place =
                    project(simd, projection, add(&[own[0] * scale.x, own[1] * scale.y, own[2] * scale.z], &middle));
            }
            // The side of a square as large as the ray's footprint.
            let width = hits.distance * spread / dot(&facing, to_eye).max(1e-6).sqrt();
            let texel = texels.color(simd, place.0, width * place.1);
            color = [color[0] * texel[0], color[1] * texel[1], color[2] * texel[2]];
        }
        let gloss = zero + if instance.is_endless() { 0.0 } else { GLOSS };
        Self {
            normal,
            color,
            opacity: zero + instance.opacity,
            gloss,
            start: add(&start, &scaled(&facing, hits.distance * LIFT)),
        }
    }

    /// Takes one instance at a time, of which neighbouring rays mostly meet one or two.
    #[inline(always)]
    pub fn new(instances: &[Instance<'_>], rays: &Rays<S>, hits: &Hits<S>, to_eye: &Wide<S>, spread: f32) -> Self {
        let zero = f32x8::splat(rays.simd, 0.0);
        let mut all = Self { normal: [zero; 3], color: [zero; 3], opacity: zero, gloss: zero, start: [zero; 3] };
        let mut lanes = hits.instances.simd_ne(NOTHING).to_bitmask();
        while lanes != 0 {
            let index = hits.instances[lanes.trailing_zeros() as usize];
            let is_own = hits.instances.simd_eq(index);
            let hits = Hits { faces: is_own.select(hits.faces, u32x8::splat(rays.simd, 0)), ..*hits };
            let own = Self::of(&instances[index as usize], rays, &hits, to_eye, spread);
            all = Self {
                normal: choose(is_own, &own.normal, &all.normal),
                color: choose(is_own, &own.color, &all.color),
                opacity: is_own.select(own.opacity, all.opacity),
                gloss: is_own.select(own.gloss, all.gloss),
                start: choose(is_own, &own.start, &all.start),
            };
            lanes &= !is_own.to_bitmask();
        }
        all
    }
}
