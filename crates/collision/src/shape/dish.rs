//! Bowls, plates, pots and bottles (Lee et al., 2025, appendix B).

use super::probing::Sample;
use super::surface::arc;
use super::{LENGTHS, positive};
use crate::bounds::Bounds;
use crate::{ShapeError, Vector};
use nalgebra::Vector2;
use std::f64::consts::PI;

/// The padding of a steeper base would end in a long spike on the axis.
const MAX_SLOPE: f64 = 1000.0;

/// The two segments origin–a–b of the (r, z) plane, turned about z and grown by a padding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dish {
    pub(crate) corners: [Vector2<f64>; 2],
    pub(crate) padding: f64,
}

/// One segment turned about z: a disc, a cone or a tube.
#[derive(Clone, Copy)]
pub(crate) struct Band {
    pub from: Vector2<f64>,
    pub along: Vector2<f64>,
    inverse_squared_length: f64,
    /// The r and z of its upper side's normal.
    normal: (f64, f64),
}

impl Band {
    /// The distance from the band, which has no inside. It is spelled out, so that a loop over it vectorises.
    #[inline(always)]
    pub fn sample(self, point: &Vector) -> Sample {
        let radius = (point.x * point.x + point.y * point.y).sqrt();
        let along = &self.along;
        let outward = radius - self.from.x;
        let upward = point.z - self.from.y;
        let share = ((outward * along.x + upward * along.y) * self.inverse_squared_length).clamp(0.0, 1.0);
        let (outward, upward) = (outward - along.x * share, upward - along.y * share);
        let distance = (outward * outward + upward * upward).sqrt();
        let (inverse, radial) = (1.0 / distance, 1.0 / radius);
        let (is_off_band, is_off_axis) = (distance > 1e-12, radius > 1e-12);
        let outward = if is_off_band { outward * inverse } else { self.normal.0 };
        let upward = if is_off_band { upward * inverse } else { self.normal.1 };
        let cos = if is_off_axis { point.x * radial } else { 1.0 };
        let sin = if is_off_axis { point.y * radial } else { 0.0 };
        Sample { distance, normal: Vector::new(outward * cos, outward * sin, upward), branch: 0 }
    }
}

impl Dish {
    /// `a` and `b` are [r, z]. The wall is twice `padding` thick.
    pub fn new(a: [f64; 2], b: [f64; 2], padding: f64) -> Result<Self, ShapeError> {
        positive("padding", padding)?;
        for (name, [r, z]) in [("a", a), ("b", b)] {
            if !(r > padding && r.is_finite() && z.is_finite()) {
                return Err(ShapeError(format!(
                    "`{name}` must be finite and further from the axis than the padding, {padding}, not [{r}, {z}]"
                )));
            } else if r.max(z.abs()) > LENGTHS[1] {
                return Err(ShapeError(format!("`{name}` must be within {:e} m, not [{r:e}, {z:e}]", LENGTHS[1])));
            } else if z.abs() > MAX_SLOPE * r && name == "a" {
                return Err(ShapeError(format!(
                    "`a` must be at most {MAX_SLOPE} times as high as wide, not [{r}, {z}]"
                )));
            }
        }
        let dish = Self { corners: [a.into(), b.into()], padding };
        let [first, second] = dish.bands().map(|band| band.along);
        if second != Vector2::zeros() && first.normalize().dot(&second.normalize()) < -0.95 {
            return Err(ShapeError(format!("from `a`, {a:?}, to `b`, {b:?}, the wall folds back onto the base")));
        }
        Ok(dish)
    }

    #[inline]
    pub(crate) fn bands(&self) -> [Band; 2] {
        let [a, b] = self.corners;
        let band = |from, along: Vector2<f64>| {
            let inverse_squared_length = 1.0 / along.norm_squared().max(1e-30);
            let unit = along * inverse_squared_length.sqrt();
            Band { from, along, inverse_squared_length, normal: (-unit.y, unit.x) }
        };
        [band(Vector2::zeros(), a), band(a, b - a)]
    }

    /// The greatest distance from the origin.
    #[inline]
    pub(crate) fn radius(&self) -> f64 {
        self.corners[0].norm_squared().max(self.corners[1].norm_squared()).sqrt() + self.padding
    }

    #[inline]
    pub(crate) fn bounds(&self, pose: &crate::Pose) -> Bounds {
        let origin = pose.translation.vector;
        let axis = pose.rotation.matrix().column(2).into_owned();
        let spread = axis.map(|cos| (1.0 - cos * cos).max(0.0).sqrt());
        let circle = |corner: &Vector2<f64>| {
            Bounds::around(origin + axis * corner.y, (spread * corner.x).add_scalar(self.padding))
        };
        circle(&Vector2::zeros()).union(&circle(&self.corners[0])).union(&circle(&self.corners[1]))
    }

    /// The section's boundary, from the axis underneath, round the rim, to the axis on top.
    pub(crate) fn outline(&self, facets: usize) -> Vec<Vector2<f64>> {
        let ([a, b], padding) = (self.corners, self.padding);
        let base = a.y.atan2(a.x);
        let bend = if a == b { 0.0 } else { a.perp(&(b - a)).atan2(a.dot(&(b - a))) };
        // At the bend, one side is rounded and the other is a crease.
        let side = |sign: f64| {
            let start = base + sign * 0.5 * PI;
            let crease = a + Vector2::new((start + 0.5 * bend).cos(), (start + 0.5 * bend).sin())
                * (padding / (0.5 * bend).cos());
            let join =
                if sign * bend < 0.0 { arc(a, padding, [start, start + bend], facets).collect() } else { vec![crease] };
            std::iter::once(Vector2::new(0.0, sign * padding / base.cos())).chain(join).collect::<Vec<_>>()
        };
        let rim = arc(b, padding, [base + bend - 0.5 * PI, base + bend + 0.5 * PI], facets);
        side(-1.0).into_iter().chain(rim).chain(side(1.0).into_iter().rev()).collect()
    }
}
