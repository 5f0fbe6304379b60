//! The light, and what it does to a surface. As in OpenGL's fixed pipeline, colours are multiplied as they are stored.

use crate::lanes::{Wide, add, dot, splat, unit};
use crate::surfaces::Surfaces;
use crate::{Point, Pose};
use fearless_simd::prelude::*;
use nalgebra::Vector3;

/// A distant lamp, and an even light from all around. Colours are red, green and blue, with 1 for full.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// In which the lamp shines, in the world.
    pub direction: [f64; 3],
    /// The lamp's.
    pub color: [f64; 3],
    /// The light from all around, which also reaches the shadows.
    pub ambient: [f64; 3],
    /// What a pixel shows where there is nothing.
    pub background: [f64; 3],
    /// Whether the lamp casts shadows.
    pub shadows: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            direction: [-0.3, 0.45, -1.0],
            color: [0.5; 3],
            ambient: [0.62; 3],
            background: [0.55, 0.61, 0.69],
            shadows: true,
        }
    }
}

/// The same in the camera's frame.
pub(crate) struct Lighting {
    pub to_lamp: Point,
    up: Point,
    lamp: Point,
    ambient: Point,
    pub background: Point,
    pub shadows: bool,
}

impl Light {
    /// Fails unless the direction has a length, and each channel is from 0 to 100.
    pub fn validate(&self) -> Result<(), String> {
        if !Vector3::from(self.direction).norm().is_normal() {
            return Err(format!("`direction` must be finite and not zero, not {:?}", self.direction));
        }
        let colors = [("color", self.color), ("ambient", self.ambient), ("background", self.background)];
        match colors.iter().find(|(_, color)| !color.iter().all(|channel| (0.0..=100.0).contains(channel))) {
            Some((key, color)) => Err(format!("`{key}` must be from 0 to 100, not {color:?}")),
            None => Ok(()),
        }
    }
}

impl Lighting {
    pub fn new(light: &Light, camera: &Pose) -> Self {
        let seen = |direction: Vector3<f64>| camera.inverse_transform_vector(&direction.normalize()).cast();
        let [lamp, ambient, background] =
            [light.color, light.ambient, light.background].map(|own| Vector3::from(own).cast());
        let to_lamp = seen(-Vector3::from(light.direction));
        Self { to_lamp, up: seen(Vector3::z()), lamp, ambient, background, shadows: light.shadows }
    }

    /// The colours in the shadow, and what the lamp adds to those.
    #[inline(always)]
    pub fn shade<S: Simd>(&self, simd: S, surfaces: &Surfaces<S>, to_eye: &Wide<S>) -> [Wide<S>; 2] {
        let Surfaces { normal, color, gloss, .. } = surfaces;
        let to_lamp = splat(simd, &self.to_lamp);
        // What faces the sky or the camera gets more of the light from all around, so that shapes show in the shadow too.
        let openness = dot(normal, &splat(simd, &self.up)) * 0.15 + dot(normal, to_eye).abs() * 0.3 + 0.6;
        let cosine = dot(normal, &to_lamp).max(0.0);
        // Blinn's highlight, with a power of 32.
        let mut shine = dot(normal, &unit(&add(&to_lamp, to_eye))).max(0.5);
        for _ in 0..5 {
            shine *= shine;
        }
        let [mut dark, mut lit] = [*color; 2];
        for channel in 0..3 {
            dark[channel] *= openness * self.ambient[channel];
            lit[channel] = (color[channel] + shine * *gloss) * cosine * self.lamp[channel];
        }
        [dark, lit]
    }
}
