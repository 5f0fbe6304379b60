//! Testing points, segments and triangles of one shape against one part of another's field.

use super::Part;
use super::circle::{ANGLES, Ring};
use crate::shape::probing::Sample;
use crate::{Point, Pose, Vector};

/// A minimum is not looked for, or not further, where it can gain no more than this (m).
pub(super) const PRECISION: f64 = 2e-8;
const MAX_REFINEMENTS: usize = 16;
const FRANK_WOLFE_STEPS: usize = 32;
const MAX_PIECES: f64 = 256.0;

/// A point of a curve, in the field's frame.
#[derive(Clone, Copy)]
pub(super) struct Station {
    pub parameter: f64,
    pub position: Vector,
    pub sample: Sample,
    /// Of the distance, by the parameter.
    pub slope: f64,
}

pub(super) struct Probe<'a> {
    pub part: Part<'a>,
    /// From the curves' frame to the field's.
    pub relative: Pose,
    pub field_pose: &'a Pose,
    /// From the field's origin to the curves', in world axes.
    origin: Vector,
    /// Whether the curves are those of the pair's second shape.
    pub is_second: bool,
    /// The curves' and the field's.
    pub paddings: [f64; 2],
    pub reach: f64,
    /// Tells this direction and this part from the pair's others.
    pub key: u64,
    pub points: &'a mut Vec<Point>,
}

impl<'a> Probe<'a> {
    /// For the curves of side `own` of a pair, and the other's part of some `index`.
    #[inline]
    pub fn new(
        (part, index): (Part<'a>, u64),
        own: usize,
        poses: [&'a Pose; 2],
        paddings: [f64; 2],
        reach: f64,
        points: &'a mut Vec<Point>,
    ) -> Self {
        let field_pose = poses[1 - own];
        let key = (1 + own as u64) << 60 | index << 56;
        let relative = field_pose.inv_mul(poses[own]);
        let origin = poses[own].translation.vector - field_pose.translation.vector;
        Self { part, relative, field_pose, origin, is_second: own == 1, paddings, reach, key, points }
    }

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
        if sample.distance <= self.range() && !self.is_off_an_edge(position, sample) {
            let [own, other] = self.paddings;
            let turn = &self.field_pose.rotation;
            let normal = turn * sample.normal;
            let arm = turn * position;
            let arms = [arm - self.origin - normal * own, arm - normal * (sample.distance - other)];
            let mut point =
                Point { arms, normal, gap: sample.distance - own - other, key: self.key ^ sample.branch << 48 ^ key };
            if self.is_second {
                point = Point { arms: [arms[1], arms[0]], normal: -normal, ..point };
            }
            self.points.push(point);
        }
    }

    /// Beyond an edge a thread's field is too small, so that a padded shape would meet a ghost. The edge itself meets it there.
    #[inline(always)]
    fn is_off_an_edge(&self, position: &Vector, sample: &Sample) -> bool {
        let Part::Thread(thread) = self.part else { return false };
        self.paddings[0] > 0.0
            && sample.distance > 0.0
            && thread.sample(&(position - sample.normal * sample.distance)).distance > 0.02 * thread.pitch
    }

    #[inline(always)]
    pub fn emit_ring(&mut self, ring: &Ring) {
        for lane in 0..ANGLES {
            let (position, sample) = ring.get(lane);
            self.emit(&position, &sample, ring.keys[lane]);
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
    pub fn station(&self, parameter: f64, (position, tangent): (Vector, Vector)) -> Station {
        let sample = self.part.sample(&position);
        Station { parameter, position, sample, slope: sample.normal.dot(&tangent) }
    }

    /// The minimum between two stations, where the distance turns from falling to rising. The curve
    /// has the length `speed` for each unit of its parameter.
    #[inline(always)]
    pub fn minimum(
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
        let length = along.norm();
        let curve = |share: f64| (from + along * share, along);
        if self.part.sample(&curve(0.5).0).distance - 0.5 * length > self.range() {
            return;
        }
        let pieces = (length / self.part.detail()).ceil().clamp(2.0, MAX_PIECES);
        let mut before = self.station(0.0, curve(0.0));
        let mut piece = 0.0;
        loop {
            // Whole pieces that cannot come within range are passed over.
            let clear = ((before.sample.distance - self.range()) * pieces / length).min(pieces) as u64;
            piece += clear.max(1) as f64;
            if piece > pieces || pieces.is_nan() {
                break;
            }
            let after = self.station(piece / pieces, curve(piece / pieces));
            if clear == 0
                && let Some(found) = self.minimum(before, after, length, &curve)
            {
                self.emit(&found.position, &found.sample, key << 12 | piece as u64);
            }
            before = after;
        }
    }

    /// The nearest place inside a triangle, by pairwise Frank-Wolfe steps: each moves weight from the
    /// worst corner to the best, as far as the distance falls. The corners are in the field's frame.
    pub fn triangle(&mut self, corners: [Vector; 3], key: u64) {
        let mut position = corners.iter().sum::<Vector>() / 3.0;
        let mut weights = [1.0 / 3.0; 3];
        let mut sample = self.part.sample(&position);
        if corners.iter().all(|corner| sample.distance - (corner - position).norm() > self.range()) {
            return;
        }
        for _ in 0..FRANK_WOLFE_STEPS {
            let by_height =
                |a: &usize, b: &usize| sample.normal.dot(&corners[*a]).total_cmp(&sample.normal.dot(&corners[*b]));
            let best = (0..3).min_by(by_height).unwrap_or(0);
            let worst = (0..3).filter(|&corner| weights[corner] > 0.0).max_by(by_height).unwrap_or(0);
            let from = position;
            let along = (corners[best] - corners[worst]) * weights[worst];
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
}
