//! Testing points, segments and circles of one shape against one part of another's field.

use super::{Part, Sample};
use crate::{Point, Pose, Vector};
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// Angles at which a circle is sampled.
pub(super) const ANGLES: usize = 16;
/// A minimum is not looked for, or not further, where it can gain no more than this (m).
const PRECISION: f64 = 2e-8;
const MAX_REFINEMENTS: usize = 16;
/// The finest set of fixed angles on a circle, and how far (m) it may miss the true minimum.
const FINE_ANGLES: usize = 1024;
const FINE_ERROR: f64 = 5e-7;
const FRANK_WOLFE_STEPS: usize = 32;
const MAX_PIECES: f64 = 256.0;

static DIRECTIONS: LazyLock<[(f64, f64); ANGLES]> =
    LazyLock::new(|| std::array::from_fn(|index| (TAU * index as f64 / ANGLES as f64).sin_cos()));

/// A point of a curve, in the field's frame.
#[derive(Clone, Copy)]
struct Station {
    parameter: f64,
    position: Vector,
    sample: Sample,
    /// Of the distance, by the parameter.
    slope: f64,
}

pub(super) struct Probe<'a> {
    pub part: Part<'a>,
    /// From the curves' frame to the field's.
    pub relative: Pose,
    pub field_pose: &'a Pose,
    /// The curves' and the field's.
    pub paddings: [f64; 2],
    pub reach: f64,
    /// Tells this direction and this part from the pair's others.
    pub key: u64,
    pub points: &'a mut Vec<Point>,
}

impl Probe<'_> {
    /// The distance between the cores at which the surfaces are at the end of the reach.
    #[inline(always)]
    pub fn range(&self) -> f64 {
        self.reach + self.paddings[0] + self.paddings[1]
    }

    #[inline(always)]
    pub fn place(&self, local: &Vector) -> Vector {
        self.relative.rotation * local + self.relative.translation.vector
    }

    /// Keeps a sample that is within reach. `position` is in the field's frame, and `key` has 48 bits.
    #[inline(always)]
    pub fn emit(&mut self, position: &Vector, sample: &Sample, key: u64) {
        if sample.distance <= self.range() {
            let ([own, other], turn) = (self.paddings, self.field_pose.rotation);
            let (normal, arm) = (turn * sample.normal, turn * position);
            let arms = [
                arm - turn * self.relative.translation.vector - normal * own,
                arm - normal * (sample.distance - other),
            ];
            self.points.push(Point {
                arms,
                normal,
                gap: sample.distance - own - other,
                key: self.key ^ sample.branch << 48 ^ key,
            });
        }
    }

    #[inline]
    pub fn point(&mut self, local: &Vector, key: u64) {
        let position = self.place(local);
        let sample = self.part.sample(&position);
        match self.part {
            // A ball in a crease touches both its faces.
            Part::Mesh(mesh) if self.paddings[0] > 0.0 && sample.distance > 0.0 && sample.distance <= self.range() => {
                let known = self.points.len();
                mesh.for_each_facing(&position, self.range(), |facing, feature| {
                    self.emit(&position, &facing, key << 40 | feature)
                });
                if !self.points[known..].iter().any(|point| point.gap + self.paddings[0] < sample.distance + 1e-7) {
                    self.emit(&position, &sample, key << 40 | 7);
                }
            }
            _ => self.emit(&position, &sample, key << 12),
        }
    }

    #[inline(always)]
    fn station(&self, parameter: f64, (position, tangent): (Vector, Vector)) -> Station {
        let sample = self.part.sample(&position);
        Station { parameter, position, sample, slope: sample.normal.dot(&tangent) }
    }

    /// The minimum between two stations, where the distance turns from falling to rising. The curve
    /// has the length `speed` for each unit of its parameter.
    #[inline(always)]
    fn minimum(
        &self,
        mut before: Station,
        mut after: Station,
        speed: f64,
        curve: &impl Fn(f64) -> (Vector, Vector),
    ) -> Option<Station> {
        let width = after.parameter - before.parameter;
        let in_range = before.sample.distance + after.sample.distance - speed * width <= 2.0 * self.range();
        if !(before.slope < 0.0 && after.slope >= 0.0 && in_range) {
            return None;
        }
        let mut best = None;
        for round in 0..MAX_REFINEMENTS {
            let width = after.parameter - before.parameter;
            if width * after.slope.min(-before.slope) < PRECISION
                && (round > 0 || width * after.slope.max(-before.slope) < PRECISION)
            {
                break;
            }
            // The secant is fast on a smooth dip; bisection makes sure of a sharp one.
            let share = if round % 3 == 2 { 0.5 } else { before.slope / (before.slope - after.slope) };
            let parameter = before.parameter + share * width;
            let middle = self.station(parameter, curve(parameter));
            *(if middle.slope < 0.0 { &mut before } else { &mut after }) = middle;
            best = Some(middle);
        }
        best
    }

    /// The nearest places along a segment, apart from its ends.
    pub fn segment(&mut self, from: &Vector, to: &Vector, key: u64) {
        let (from, along) = (self.place(from), self.relative.rotation * (to - from));
        let (length, curve) = (along.norm(), |share: f64| (from + along * share, along));
        if self.part.sample(&curve(0.5).0).distance - 0.5 * length > self.range() {
            return;
        }
        let pieces = (length / self.part.detail()).ceil().clamp(2.0, MAX_PIECES);
        let mut before = self.station(0.0, curve(0.0));
        for piece in 1..=pieces as u64 {
            let after = self.station(piece as f64 / pieces, curve(piece as f64 / pieces));
            if let Some(found) = self.minimum(before, after, length, &curve) {
                self.emit(&found.position, &found.sample, key << 12 | piece);
            }
            before = after;
        }
    }

    /// The nearest place inside a triangle, by pairwise Frank-Wolfe steps: each moves weight from the
    /// worst corner to the best, as far as the distance falls. The corners are in the field's frame.
    pub fn triangle(&mut self, corners: [Vector; 3], key: u64) {
        let mut position = corners.iter().sum::<Vector>() / 3.0;
        let (mut weights, mut sample) = ([1.0 / 3.0; 3], self.part.sample(&position));
        if corners.iter().all(|corner| sample.distance - (corner - position).norm() > self.range()) {
            return;
        }
        for _ in 0..FRANK_WOLFE_STEPS {
            let by_height =
                |a: &usize, b: &usize| sample.normal.dot(&corners[*a]).total_cmp(&sample.normal.dot(&corners[*b]));
            let (best, worst) = (
                (0..3).min_by(by_height).unwrap_or(0),
                (0..3).filter(|&corner| weights[corner] > 0.0).max_by(by_height).unwrap_or(0),
            );
            let (from, along) = (position, (corners[best] - corners[worst]) * weights[worst]);
            let curve = |share: f64| (from + along * share, along);
            let start = Station { parameter: 0.0, position, sample, slope: sample.normal.dot(&along) };
            if start.slope > -PRECISION {
                break;
            }
            let end = self.station(1.0, curve(1.0));
            let Some(found) =
                (if end.slope < 0.0 { Some(end) } else { self.minimum(start, end, f64::INFINITY, &curve) })
            else {
                break;
            };
            let moved = weights[worst] * found.parameter;
            (weights[best], weights[worst]) = (weights[best] + moved, weights[worst] - moved);
            (position, sample) = (found.position, found.sample);
        }
        self.emit(&position, &sample, 1 << 47 | key);
    }

    /// A circle about z: evenly spaced points, which a flat ring rests on, and the nearest places.
    pub fn circle(&mut self, radius: f64, height: f64, key: u64) {
        let (center, axes) = (self.place(&(Vector::z() * height)), self.relative.rotation.matrix() * radius);
        if self.part.sample(&center).distance - radius > self.range() {
            return;
        }
        let at = |(sin, cos): (f64, f64)| {
            (center + axes.column(0) * cos + axes.column(1) * sin, axes.column(1) * cos - axes.column(0) * sin)
        };
        let (step, directions) = (TAU / ANGLES as f64, &*DIRECTIONS);
        let first = self.station(0.0, at(directions[0]));
        let mut before = first;
        for index in 1..=ANGLES {
            let angle = step * index as f64;
            let after = directions
                .get(index)
                .map_or(Station { parameter: angle, ..first }, |&direction| self.station(angle, at(direction)));
            self.emit(&after.position, &after.sample, key << 12 | (index * FINE_ANGLES / ANGLES) as u64);
            if let Some(found) = self.minimum(before, after, radius, &|angle| at(angle.sin_cos())) {
                self.emit_around(&found, key << 12, index, &|angle| at(angle.sin_cos()).0);
            }
            before = after;
        }
    }

    /// Keeps a circle's minimum, in the sector that ends at the angle of index `sector`.
    ///
    /// Where two surfaces nearly conform, the minimum races round the rim for the least tilt. Taken a
    /// step late, it would make them chatter. So a shallow minimum is replaced by the fixed angles on
    /// either side of it, at three scales, on which a swing of any size comes to a stop.
    fn emit_around(&mut self, minimum: &Station, key: u64, sector: usize, circle: &impl Fn(f64) -> Vector) {
        if minimum.sample.distance > self.range() {
            return;
        }
        let mut least = f64::INFINITY;
        for spacing in [1, 4, 16] {
            let below = (minimum.parameter / TAU * (FINE_ANGLES / spacing) as f64) as usize * spacing;
            for index in [below, below + spacing] {
                let position = circle(TAU * index as f64 / FINE_ANGLES as f64);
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
