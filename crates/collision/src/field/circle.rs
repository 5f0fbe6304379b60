//! Testing a circle about z against one part of another shape's field.

use super::Part;
use crate::Vector;
use crate::shape::probing::Sample;
use crate::shape::thread::nearest_whole;
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// Angles at which a circle is sampled.
pub(super) const ANGLES: usize = 16;
/// The finest set of fixed angles on a circle, and how far (m) it may miss the true minimum.
pub(super) const FINE_ANGLES: usize = 1024;

/// The sine and the cosine of each fine angle.
#[inline]
pub(super) fn directions() -> &'static [(f64, f64); FINE_ANGLES] {
    static DIRECTIONS: LazyLock<[(f64, f64); FINE_ANGLES]> =
        LazyLock::new(|| std::array::from_fn(|index| (TAU * index as f64 / FINE_ANGLES as f64).sin_cos()));
    &DIRECTIONS
}

/// The sine and the cosine of an angle that is not negative, from those of the nearest fine one.
#[inline(always)]
pub(super) fn sin_cos(angle: f64) -> (f64, f64) {
    let index = nearest_whole(angle * (FINE_ANGLES as f64 / TAU));
    let (sin, cos) = directions()[index as usize % FINE_ANGLES];
    let rest = angle - index * (TAU / FINE_ANGLES as f64);
    let square = rest * rest;
    let rest_sin = rest * (1.0 - square * (1.0 / 6.0));
    let rest_cos = 1.0 - square * (0.5 - square * (1.0 / 24.0));
    (sin * rest_cos + cos * rest_sin, cos * rest_cos - sin * rest_sin)
}

/// In the field's frame.
#[derive(Clone, Copy)]
pub(super) struct Circle {
    pub(super) center: Vector,
    pub(super) radius: f64,
    /// The radii at no angle and at a right angle.
    pub(super) axes: [Vector; 2],
}

impl Circle {
    /// The position and its derivative by the angle.
    #[inline(always)]
    pub(super) fn at(&self, (sin, cos): (f64, f64)) -> (Vector, Vector) {
        let (center, [x, y]) = (&self.center, &self.axes);
        (
            Vector::new(
                center.x + x.x * cos + y.x * sin,
                center.y + x.y * cos + y.y * sin,
                center.z + x.z * cos + y.z * sin,
            ),
            Vector::new(y.x * cos - x.x * sin, y.y * cos - x.y * sin, y.z * cos - x.z * sin),
        )
    }

    #[inline]
    pub(super) fn distance(&self, point: &Vector) -> f64 {
        let offset = point - self.center;
        let flat = self.axes.iter().map(|axis| axis.dot(&offset).powi(2)).sum::<f64>().sqrt();
        (offset.norm_squared() + self.radius * self.radius - 2.0 * flat).max(0.0).sqrt()
    }

    /// A bound from below on its distance from a part, and one from above on that distance's slope. A part
    /// that is turned about z sees only r and z, which change little round a circle that is nearly coaxial.
    #[inline]
    pub(super) fn bounds(&self, part: &Part<'_>) -> (f64, f64) {
        let Self { center, radius, axes: [x, y] } = *self;
        let squared_rise = x.z * x.z + y.z * y.z;
        match part {
            Part::Plane => (center.z - squared_rise.sqrt(), squared_rise.sqrt()),
            Part::Band(band) => {
                let offset = center.xy().norm();
                let narrowest = (radius * radius - squared_rise).max(0.0).sqrt();
                let inner = (narrowest - offset).max(offset - radius).max(0.0);
                let outer = offset + radius;
                let middle = band.sample(&Vector::new(0.5 * (inner + outer), 0.0, center.z));
                // The distance from a segment is convex in (r, z).
                let nearest = middle.distance
                    - middle.normal.x.abs() * 0.5 * (outer - inner)
                    - middle.normal.z.abs() * squared_rise.sqrt();
                let outward = (offset * radius + 0.5 * squared_rise) / inner;
                (nearest, (outward * outward + squared_rise).sqrt().min(radius))
            }
            _ => (part.sample(&center).distance - radius, radius),
        }
    }

    /// Samples it at the angles that end each sector, and finds the slopes there.
    #[inline(always)]
    pub(super) fn ring(self, key: u64, sample: impl Fn(&Vector) -> Sample) -> (Ring, [f64; ANGLES]) {
        let mut ring = Ring::default();
        let mut slopes = [0.0; ANGLES];
        let mut sines = [0.0; ANGLES];
        let mut cosines = [0.0; ANGLES];
        let directions = directions();
        for lane in 0..ANGLES {
            (sines[lane], cosines[lane]) = directions[(lane + 1) * (FINE_ANGLES / ANGLES) % FINE_ANGLES];
        }
        for lane in 0..ANGLES {
            let (position, tangent) = self.at((sines[lane], cosines[lane]));
            let sample = sample(&position);
            slopes[lane] = sample.normal.x * tangent.x + sample.normal.y * tangent.y + sample.normal.z * tangent.z;
            ring.set(lane, &position, &sample, key | ((lane + 1) * (FINE_ANGLES / ANGLES)) as u64);
        }
        (ring, slopes)
    }
}

/// Samples round a circle or a helix, with a row for each number, so that loops over them vectorise.
#[derive(Default)]
pub(super) struct Ring {
    positions: [[f64; ANGLES]; 3],
    normals: [[f64; ANGLES]; 3],
    pub distances: [f64; ANGLES],
    pub(super) keys: [u64; ANGLES],
}

impl Ring {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, position: &Vector, sample: &Sample, key: u64) {
        let Self { positions, normals, .. } = &mut *self;
        let normal = &sample.normal;
        (positions[0][lane], positions[1][lane], positions[2][lane]) = (position.x, position.y, position.z);
        (normals[0][lane], normals[1][lane], normals[2][lane]) = (normal.x, normal.y, normal.z);
        (self.distances[lane], self.keys[lane]) = (sample.distance, sample.branch << 48 ^ key);
    }

    /// A position and its sample, whose branch has gone into the key.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> (Vector, Sample) {
        let Self { positions, normals, .. } = self;
        let normal = Vector::new(normals[0][lane], normals[1][lane], normals[2][lane]);
        let position = Vector::new(positions[0][lane], positions[1][lane], positions[2][lane]);
        (position, Sample { distance: self.distances[lane], normal, branch: 0 })
    }
}
