//! Testing a circle about z against one part of another shape's field.

use super::probe::{PRECISION, Probe, Ring, Station};
use super::thread::nearest_whole;
use super::{Part, Sample};
use crate::mesh::{Node, covers};
use crate::{Bounds, Vector};
use fearless_simd::{Level, dispatch};
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// Angles at which a circle is sampled.
pub(super) const ANGLES: usize = 16;
/// The finest set of fixed angles on a circle, and how far (m) it may miss the true minimum.
pub(super) const FINE_ANGLES: usize = 1024;
const FINE_ERROR: f64 = 5e-7;

/// The sine and the cosine of each fine angle.
#[inline]
pub(super) fn directions() -> &'static [(f64, f64); FINE_ANGLES] {
    static DIRECTIONS: LazyLock<[(f64, f64); FINE_ANGLES]> =
        LazyLock::new(|| std::array::from_fn(|index| (TAU * index as f64 / FINE_ANGLES as f64).sin_cos()));
    &DIRECTIONS
}

/// The sine and the cosine of an angle that is not negative, from those of the nearest fine one.
#[inline(always)]
fn sin_cos(angle: f64) -> (f64, f64) {
    let index = nearest_whole(angle * (FINE_ANGLES as f64 / TAU));
    let ((sin, cos), rest) = (directions()[index as usize % FINE_ANGLES], angle - index * (TAU / FINE_ANGLES as f64));
    let square = rest * rest;
    let (rest_sin, rest_cos) = (rest * (1.0 - square * (1.0 / 6.0)), 1.0 - square * (0.5 - square * (1.0 / 24.0)));
    (sin * rest_cos + cos * rest_sin, cos * rest_cos - sin * rest_sin)
}

/// In the field's frame.
#[derive(Clone, Copy)]
struct Circle {
    center: Vector,
    radius: f64,
    /// The radii at no angle and at a right angle.
    axes: [Vector; 2],
}

impl Circle {
    /// The position and its derivative by the angle.
    #[inline(always)]
    fn at(&self, (sin, cos): (f64, f64)) -> (Vector, Vector) {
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
    fn distance(&self, point: &Vector) -> f64 {
        let offset = point - self.center;
        let flat = self.axes.iter().map(|axis| axis.dot(&offset).powi(2)).sum::<f64>().sqrt();
        (offset.norm_squared() + self.radius * self.radius - 2.0 * flat).max(0.0).sqrt()
    }

    /// A bound from below on its distance from a part, and one from above on that distance's slope. A part
    /// that is turned about z sees only r and z, which change little round a circle that is nearly coaxial.
    #[inline]
    fn bounds(&self, part: &Part<'_>) -> (f64, f64) {
        let Self { center, radius, axes: [x, y] } = *self;
        let squared_rise = x.z * x.z + y.z * y.z;
        match part {
            Part::Plane => (center.z - squared_rise.sqrt(), squared_rise.sqrt()),
            Part::Band(band) => {
                let (offset, narrowest) = (center.xy().norm(), (radius * radius - squared_rise).max(0.0).sqrt());
                let (inner, outer) = ((narrowest - offset).max(offset - radius).max(0.0), offset + radius);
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
    fn ring(self, key: u64, sample: impl Fn(&Vector) -> Sample) -> (Ring, [f64; ANGLES]) {
        let (mut ring, mut slopes) = (Ring::default(), [0.0; ANGLES]);
        let (mut sines, mut cosines, directions) = ([0.0; ANGLES], [0.0; ANGLES], directions());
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

impl Probe<'_> {
    /// Keeps evenly spaced points, which a flat ring rests on, and the nearest places.
    pub fn circle(&mut self, radius: f64, height: f64, key: u64) {
        let (turn, key) = (self.relative.rotation.matrix(), key << 12);
        let axes = [turn.column(0) * radius, turn.column(1) * radius];
        let circle = Circle { center: self.relative.translation.vector + turn.column(2) * height, radius, axes };
        let (nearest, speed) = circle.bounds(&self.part);
        if nearest > self.range() + 1e-9 {
            return;
        }
        let (ring, slopes) = match self.part {
            Part::Band(band) => {
                dispatch!(Level::new(), _simd => circle.ring(key, #[inline(always)] move |point| band.sample(point)))
            }
            part => circle.ring(key, |point| part.sample(point)),
        };
        self.emit_ring(&ring);
        if matches!(self.part, Part::Mesh(_) | Part::Terrain(_)) {
            return self.circle_on_facets(&circle, key);
        }
        for sector in
            (1..=ANGLES).filter(|sector| slopes[(sector + ANGLES - 2) % ANGLES] < 0.0 && slopes[sector - 1] >= 0.0)
        {
            let [before, after] = [sector - 1, sector].map(|index| {
                let lane = (index + ANGLES - 1) % ANGLES;
                let (position, sample) = ring.get(lane);
                Station { parameter: TAU / ANGLES as f64 * index as f64, position, sample, slope: slopes[lane] }
            });
            if let Some(found) = self.minimum(before, after, speed, &|angle| circle.at(sin_cos(angle))) {
                self.emit_around(&found, key, sector, &circle);
            }
        }
    }

    /// The distance from a faceted surface has too many minima to search for. But each is the circle's lowest point along
    /// one facet's normal, unless it is on an edge, which finds the circle's shape by itself.
    fn circle_on_facets(&mut self, circle: &Circle, key: u64) {
        let (part, range) = (self.part, self.range());
        let visit = &mut |corners: [Vector; 3], normal: Vector| {
            let [cos, sin] = circle.axes.map(|axis| -axis.dot(&normal));
            let drop = (cos * cos + sin * sin).sqrt();
            if drop > PRECISION && normal.dot(&(circle.center - corners[0])) - drop <= range {
                let position = circle.at((sin / drop, cos / drop)).0;
                if covers(&corners, &normal, &position, FINE_ERROR) {
                    let (parameter, sample) = (sin.atan2(cos).rem_euclid(TAU), part.sample(&position));
                    let sector = (parameter * (ANGLES as f64 / TAU)) as usize + 1;
                    // The far side of a wall has a lowest point too.
                    if sample.normal.dot(&normal) > 0.0 {
                        self.emit_around(&Station { parameter, position, sample, slope: 0.0 }, key, sector, circle);
                    }
                }
            }
        };
        match part {
            Part::Mesh(mesh) => {
                let near = |node: &Node| circle.distance(&node.center) <= node.radius + range;
                mesh.for_each_triangle(0, &near, &mut |triangle| {
                    visit(mesh.corners(triangle), mesh.facets[triangle].normal)
                });
            }
            Part::Terrain(field) => {
                let half = circle.axes[0].zip_map(&circle.axes[1], f64::hypot).add_scalar(range);
                field.for_each_triangle(&Bounds::around(circle.center, half), visit);
            }
            _ => {}
        }
    }

    /// Keeps a circle's minimum, in the sector that ends at the angle of index `sector`.
    ///
    /// Where two surfaces nearly conform, the minimum races round the rim for the least tilt. Taken a
    /// step late, it would make them chatter. So a shallow minimum is replaced by the fixed angles on
    /// either side of it, at three scales, on which a swing of any size comes to a stop.
    fn emit_around(&mut self, minimum: &Station, key: u64, sector: usize, circle: &Circle) {
        if minimum.sample.distance > self.range() {
            return;
        }
        let (mut least, directions) = (f64::INFINITY, directions());
        for spacing in [1, 4, 16] {
            let below = (minimum.parameter / TAU * (FINE_ANGLES / spacing) as f64) as usize * spacing;
            for index in [below, below + spacing] {
                let position = circle.at(directions[index % FINE_ANGLES]).0;
                let sample = self.part.sample(&position);
                least = least.min(sample.distance);
                // The next scale has the multiples of four.
                if index % (4 * spacing) != 0 && sample.distance < minimum.sample.distance + 20.0 * FINE_ERROR {
                    self.emit(&position, &sample, key | index as u64);
                }
            }
        }
        if least > minimum.sample.distance + FINE_ERROR {
            self.emit(&minimum.position, &minimum.sample, key | (2 * FINE_ANGLES + sector) as u64);
        }
    }
}
