//! A bolt in a nut, or a nut on a bolt: one's corners in the other's field, sixteen angles at a time.
//!
//! The angles are fixed in the nut and the teeth are counted there, so that no key changes under the screw motion.

use super::circle::{ANGLES, FINE_ANGLES, Ring, directions};
use super::probe::Probe;
use crate::Vector;
use crate::shape::thread::{ROUNDER, Thread, nearest_whole};
use fearless_simd::{Level, dispatch};
use std::f64::consts::TAU;

/// While the ends of two threads meet, few teeth are engaged, and each needs finer sampling.
const ENTRY_ANGLES: usize = 64;

type Row = [f64; ANGLES];

/// Sixteen axial sections of the thread whose corners are tested.
#[derive(Default)]
struct Sections {
    /// The first one's index among the entry's angles.
    first: usize,
    /// θ in the nut, in turns.
    turns: Row,
    phases: Row,
    /// The radial direction, in the field's frame.
    outward: [Row; 3],
    /// About the θ at which the field sees each, with its sine and cosine.
    seen: [Row; 3],
}

/// The same corner of each section, in the section's r and z.
#[derive(Default)]
struct Corners {
    radii: Row,
    heights: Row,
    /// The height of the middle of its tooth; not a number if there is no corner.
    middles: Row,
}

/// `tooth` is a multiple of one half, give or take the play in the thread. `side` is ±1, or 0 for a rim.
#[inline(always)]
pub(super) fn corner_key(angle: usize, tooth: f64, side: f64) -> u64 {
    let whole = (2.0 * tooth + ROUNDER).to_bits();
    (whole & 0xffff) << 10 | ((side + 1.0) as u64) << 8 | angle as u64
}

impl Probe<'_> {
    pub(super) fn engaged_thread(&mut self, own: &Thread, other: &Thread) {
        let turn = *self.relative.rotation.matrix();
        let origin = self.relative.translation.vector;
        // The other's θ is about `yaw` + `flip` · our θ; our z of its two ends follows.
        let yaw = turn.m21.atan2(turn.m11);
        let flip = turn.m33.signum();
        let [yaw_sin, yaw_cos] =
            [turn.m21, turn.m11].map(|part| part / (turn.m21 * turn.m21 + turn.m11 * turn.m11).sqrt());
        let ends = [0.0, other.length].map(|end| (end - origin.z) / turn.m33);
        let (lowest, highest) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let margin =
            self.reach + own.major() * 1.25 * (turn.m31 * turn.m31 + turn.m32 * turn.m32).sqrt() / turn.m33.abs();
        let span = [(lowest - margin).max(0.0), (highest + margin).min(own.length)];
        let is_entering = highest.min(own.length) - lowest.max(0.0) < 3.0 * own.pitch;
        let directions = directions();
        for first in 0..if is_entering { ENTRY_ANGLES / ANGLES } else { 1 } {
            let mut sections = Sections { first, ..Sections::default() };
            for lane in 0..ANGLES {
                let index = first + lane * (ENTRY_ANGLES / ANGLES);
                let turns = index as f64 / ENTRY_ANGLES as f64;
                let (sin, cos) = directions[index * (FINE_ANGLES / ENTRY_ANGLES)];
                let in_nut = [TAU * turns, sin, cos];
                let ([angle, sin, cos], seen) = if own.is_nut() {
                    let sin = flip * sin;
                    (in_nut, [yaw + flip * in_nut[0], yaw_sin * cos + yaw_cos * sin, yaw_cos * cos - yaw_sin * sin])
                } else {
                    (
                        [
                            flip * (in_nut[0] - yaw),
                            flip * (sin * yaw_cos - cos * yaw_sin),
                            cos * yaw_cos + sin * yaw_sin,
                        ],
                        in_nut,
                    )
                };
                (sections.turns[lane], sections.phases[lane]) = (turns, own.phase(angle));
                for axis in 0..3 {
                    sections.outward[axis][lane] = turn[(axis, 0)] * cos + turn[(axis, 1)] * sin;
                    sections.seen[axis][lane] = seen[axis];
                }
            }
            dispatch!(Level::new(), _simd => self.sections([own, other], &sections, span));
        }
    }

    /// Tests the corners between two heights.
    #[inline(always)]
    fn sections(&mut self, threads: [&Thread; 2], sections: &Sections, [lowest, highest]: [f64; 2]) {
        let own = threads[0];
        let phases = &sections.phases;
        let (lower, upper) = (lowest / own.pitch, highest / own.pitch);
        let (least, most) = (phases[0].min(phases[ANGLES - 1]), phases[0].max(phases[ANGLES - 1]));
        let (mut corners, mut ring) = (Corners::default(), Ring::default());
        for tooth in nearest_whole(lower - most) as i64..nearest_whole(upper - least) as i64 + 1 {
            for side in [-1.0, 1.0] {
                for (lane, phase) in phases.iter().enumerate() {
                    let pitches = tooth as f64 + phase;
                    let (radius, height, exists) = own.corner(pitches * own.pitch, side);
                    let counts = exists & (pitches >= lower - 0.5) & (pitches <= upper + 0.5);
                    (corners.radii[lane], corners.heights[lane]) = (radius, height);
                    corners.middles[lane] = if counts { pitches * own.pitch } else { f64::NAN };
                }
                self.corners(threads, sections, &corners, side, &mut ring);
            }
        }
        for (radius, height) in own.rims() {
            if (lowest..=highest).contains(&height) {
                corners = Corners { radii: [radius; ANGLES], heights: [height; ANGLES], middles: [height; ANGLES] };
                self.corners(threads, sections, &corners, 0.0, &mut ring);
            }
        }
    }

    #[inline(always)]
    fn corners(
        &mut self,
        [own, other]: [&Thread; 2],
        sections: &Sections,
        corners: &Corners,
        side: f64,
        ring: &mut Ring,
    ) {
        let turn = self.relative.rotation.matrix();
        let origin = self.relative.translation.vector;
        let axis = Vector::new(turn.m13, turn.m23, turn.m33);
        let Sections { outward, seen, .. } = sections;
        // A height of ours, in the nut and in pitches.
        let (base, rise) =
            if own.is_nut() { (0.0, 1.0 / own.pitch) } else { (origin.z / own.pitch, axis.z / own.pitch) };
        for lane in 0..ANGLES {
            let (radius, height, middle) = (corners.radii[lane], corners.heights[lane], corners.middles[lane]);
            let x = origin.x + outward[0][lane] * radius + axis.x * height;
            let y = origin.y + outward[1][lane] * radius + axis.y * height;
            let position = Vector::new(x, y, origin.z + outward[2][lane] * radius + axis.z * height);
            // The rest of θ, from the tangent of its half. The series is good to 10⁻⁸ rad up to 30°.
            let radius = (x * x + y * y).sqrt();
            let sin = seen[1][lane];
            let cos = seen[2][lane];
            let tangent = (y * cos - x * sin) / (radius + x * cos + y * sin);
            let square = tangent * tangent;
            let tail = 1.0 / 7.0 - square * (1.0 / 9.0 - square * (1.0 / 11.0));
            let aside = 2.0 * tangent * (1.0 - square * (1.0 / 3.0 - square * (0.2 - square * tail)));
            let mut sample = other.sample_at(&position, radius, seen[0][lane] + aside);
            sample.distance = if middle.is_nan() { middle } else { sample.distance };
            let index = sections.first + lane * (ENTRY_ANGLES / ANGLES);
            ring.set(
                lane,
                &position,
                &sample,
                corner_key(index, base + rise * middle - sections.turns[lane], side) << 12,
            );
        }
        self.emit_ring(ring);
    }
}
