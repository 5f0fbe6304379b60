//! The contacts of a pair with a concave shape and a field.
//!
//! Its candidates are many, and true only for a short way: a wall curves in front of a sliding ball.
//! So the start pose supplies only the points that already touch, and the rest come from walking along
//! the motion, in strides too short to pass through either shape, to the first real overlap.

use super::{Manifold, Pair, Pools, Search};
use crate::contact::inherit_impulses;
use crate::point::least_gap;
use crate::reduce::{KeyFilter, Reduction};
use crate::tolerances::{
    ADDED_OVERLAP, CLOSING, CONCAVE_REACH, CONCAVE_TRAVEL, FINEST, GRAZE, LEAST_SCREW_TRAVEL, LEVEL, LOADED_BONUS,
    MARGIN, ON_AXIS, PILED_TRAVEL, THIN, TRUSTED_DEPTH,
};
use crate::{Contact, NarrowPhase, Point, Shape};

/// The most strides of one walk.
const MAX_STRIDES: f64 = 64.0;
const MAX_HITS: usize = 16;
const BISECTIONS: usize = 10;

impl Search<'_> {
    /// A bound on how far the two surfaces move against each other. Unlike their separate motions, it
    /// is small for parts that are carried together.
    pub(super) fn relative_travel(&self) -> f64 {
        let small = self.smaller();
        let own = self.movements[small];
        let other = self.movements[1 - small];
        let shape = self.shapes[small];
        let arm = own.start.translation.vector - other.start.translation.vector;
        let turn = own.turn - other.turn;
        let shift = own.shift - other.displacement(&arm);
        let curvature =
            (own.bend() - other.bend()).norm() + other.turn.norm() * (other.turn.cross(&arm).norm() + shift.norm());
        if let [Shape::Thread(first), Shape::Thread(second)] = self.shapes {
            // On the axis of its bolt, a nut's screw motion moves no flank.
            let axis = own.start.rotation.matrix().column(2);
            if first.is_nut() != second.is_nut()
                && arm.cross(&other.start.rotation.matrix().column(2)).norm() < ON_AXIS * first.major()
            {
                let screw = axis * (turn.dot(&axis) * first.pitch / std::f64::consts::TAU);
                return (shift - screw).norm().max(LEAST_SCREW_TRAVEL * shift.norm())
                    + turn.cross(&axis).norm() * shape.radius()
                    + curvature;
            }
        }
        let about_origin = shift.norm() + shape.swing(&own.start, &turn) + curvature;
        let Some(meshes) = self.meshes else { return about_origin };
        // A link's mesh can lie far from its origin. Seen from its middle, it swings less.
        let middle = own.start.rotation * meshes[small].bounds.center();
        let radius = meshes[small].bounds.half().norm();
        let shift = shift + turn.cross(&middle);
        let spin = own.turn.norm();
        let bend = own.bend() - other.bend() + own.turn.cross(&own.turn.cross(&middle)) * 0.5;
        let curvature = 2.0 * bend.norm()
            + 0.5 * spin.powi(3) * middle.norm()
            + other.turn.norm() * (other.turn.cross(&(arm + middle)).norm() + shift.norm());
        about_origin.min(shift.norm() + turn.norm() * radius + curvature)
    }

    pub(super) fn revise_concave(
        &self,
        pair: &mut Pair,
        pools: &mut Pools,
        contacts: &mut Vec<Contact>,
        first: usize,
    ) -> bool {
        let travel = self.relative_travel();
        let reach = travel + MARGIN;
        let tolerance = (ADDED_OVERLAP + CONCAVE_TRAVEL * travel).min(2.0 * GRAZE);
        if pair.start.reach < reach {
            pair.start = self.measure(0.0, CONCAVE_REACH * reach, &mut pools.narrow, &mut pools.start_points);
        }
        let Pools { narrow, start_points, end_points, passing_points, reducer, .. } = pools;
        // A kept manifold may reach further than this one would, and that must make no difference.
        let start = &start_points[pair.start.points.clone()];
        let start_gap = least_gap(start);
        (pair.end, pair.depth) = (Manifold::default(), 0.0);
        if start_gap > reach {
            return false;
        }

        let known = contacts.len();
        let overlap = (-start_gap).max(0.0);
        // A pair that is followed would leave its curve in the guessed motion, which is straight.
        let mut must_walk = self.solved || (travel > self.stride() && !pair.is_followed());
        if !self.solved {
            let bonus = self.bonus();
            let is_curved = pair.is_followed() || self.strayed();
            reducer.clear();
            for (index, point) in start.iter().enumerate().filter(|(_, point)| point.gap <= reach) {
                let predicted = point.gap + self.opening(&point.arms, &point.normal);
                let bonus = bonus(point.key);
                // One that is closing may be a ghost, unless the pair moves on a curve.
                let floor = if point.gap < 0.0 { point.gap } else { 0.0 } - if is_curved { MARGIN } else { CLOSING };
                if (point.gap < MARGIN && predicted > floor) || bonus > 0.0 {
                    reducer.offer(
                        index,
                        &point.arms[0],
                        &point.normal,
                        predicted - point.gap.clamp(-LEVEL, LEVEL) - bonus,
                    );
                } else {
                    must_walk |= predicted < MARGIN && !pair.is_followed();
                }
            }
            let listed = if must_walk { reducer.offered() } else { reducer.choose(self.reduction()) };
            contacts.extend(listed.iter().map(|&index| self.contact(pair.id, &start[index as usize], 0.0, overlap)));
        }
        if must_walk {
            let expected = if self.solved { self.expected_depth(&contacts[first..], overlap) } else { overlap };
            if self.solved {
                pair.end = self.measure(1.0, CONCAVE_REACH * reach + GRAZE, narrow, end_points);
                pair.depth = (-least_gap(&end_points[pair.end.points.clone()])).max(0.0);
            }
            let end = self.solved.then(|| &end_points[pair.end.points.clone()]);
            // The tolerance is for all steps together: granted anew in each, it would pile up. Beyond it, a
            // step may add only what further passes could hardly mend.
            let fineness = self.fineness();
            let allowed = (fineness * tolerance.min(GRAZE))
                .max(expected + fineness * (ADDED_OVERLAP + PILED_TRAVEL * travel).min(2.0 * GRAZE));
            let midway = overlap.max(expected) + fineness * GRAZE.max(tolerance);
            let mut walk = Walk { search: self, travel, allowed, midway, end, time: 0.0, gap: start_gap };
            let listed = contacts.len();
            // An overlap on the way may be one that the contacts already undo by the end. Then walk on.
            for _ in 0..MAX_HITS {
                let is_hit = walk.next_hit(narrow, passing_points);
                let time = walk.time;
                let points = end.filter(|_| time == 1.0).unwrap_or(passing_points);
                for point in points
                    .iter()
                    .filter(|point| (is_hit || !self.solved) && point.gap <= (1.0 - time) * travel + MARGIN)
                {
                    let mut contact = self.contact(pair.id, point, time, overlap);
                    // A path that curves enough can seem to lead out while it leads through. Then it must get here later.
                    let is_deep =
                        self.solved && time < 1.0 && -point.gap > overlap.max(expected) + TRUSTED_DEPTH * self.stride();
                    if is_deep && self.predicted(&contact) > point.gap {
                        contact.gap += point.gap / time - self.predicted(&contact);
                    }
                    let twin = contacts[first..listed].iter().find(|old| old.key == point.key);
                    let limit = if self.solved && known > first {
                        twin.map_or(0.0, |old| self.predicted(old).min(0.0)) - ADDED_OVERLAP
                    } else {
                        MARGIN
                    };
                    if self.predicted(&contact) < limit && (self.solved || twin.is_none()) {
                        contact.key ^= twin.map_or(0, |_| ((listed - first) as u64 * 0x0101) << 36);
                        contacts.push(contact);
                    }
                }
                if time == 1.0 || contacts.len() > listed {
                    break;
                }
                walk.midway = walk.midway.max(fineness * MARGIN - walk.gap);
            }
            self.reduce(reducer, contacts, known);
        }
        if known == first {
            inherit_impulses(self.remembered, &mut contacts[first..]);
        }
        contacts.len() > known
    }

    /// The rule by which a concave pair's candidates are thinned out.
    pub(super) fn reduction(&self) -> Reduction {
        Reduction { motion: MARGIN, floor: LEVEL, cap: self.cap }
    }

    /// How much deeper the candidate with some key is taken to be, for having carried load.
    pub(super) fn bonus(&self) -> impl Fn(u64) -> f64 {
        let loaded = KeyFilter::new(self.remembered.iter().filter(|old| old.is_loaded()).map(|old| old.key));
        move |key| if loaded.may_hold(key) && self.was_loaded(key) { LOADED_BONUS } else { 0.0 }
    }

    /// What tolerances on depth are scaled by, so that they stay well within the thinner shape.
    pub(super) fn fineness(&self) -> f64 {
        (self.shapes[0].thickness().min(self.shapes[1].thickness()) / THIN).clamp(FINEST, 1.0)
    }

    /// How far the pair may move between two looks without either shape passing through the other.
    pub(super) fn stride(&self) -> f64 {
        self.shapes[0].thickness() + self.shapes[1].thickness()
    }

    /// Whether a solved motion, which starts at `gap` and has the manifold `end`, is anywhere deeper than `depth`.
    pub(super) fn cuts_deeper(
        &self,
        depth: f64,
        travel: f64,
        gap: f64,
        end: &[Point],
        narrow: &mut NarrowPhase,
        points: &mut Vec<Point>,
    ) -> bool {
        Walk { search: self, travel, allowed: depth, midway: depth, end: Some(end), time: 0.0, gap }
            .next_hit(narrow, points)
    }
}

struct Walk<'a> {
    search: &'a Search<'a>,
    travel: f64,
    /// The overlap that is no news at the end of the step, and on the way there.
    allowed: f64,
    midway: f64,
    /// The manifold at the end, if it is known.
    end: Option<&'a [Point]>,
    /// The share of the step that has been walked, and the least gap there.
    time: f64,
    gap: f64,
}

impl Walk<'_> {
    /// Leaves the manifold at `time` in `points`, unless it is the known one, and returns its least gap.
    fn look(&self, time: f64, narrow: &mut NarrowPhase, points: &mut Vec<Point>) -> f64 {
        if let Some(end) = self.end.filter(|_| time == 1.0) {
            return least_gap(end);
        }
        points.clear();
        self.search.measure(time, (1.0 - time) * self.travel + MARGIN, narrow, points);
        least_gap(points)
    }

    /// Goes on to where new overlap appears, and returns true; or else to the end.
    fn next_hit(&mut self, narrow: &mut NarrowPhase, points: &mut Vec<Point>) -> bool {
        let shapes = self.search.shapes;
        let stride = self.search.stride().max(self.travel / MAX_STRIDES);
        // Deeper than this, the nearest surface may be another than the one that was crossed.
        let trusted =
            self.midway + (0.5 * (shapes[0].padding() + shapes[1].padding())).max(self.search.fineness() * MARGIN);
        while self.time < 1.0 {
            let mut before = self.time;
            self.time = (self.time + (self.gap.max(0.0) + stride) / self.travel).min(1.0);
            self.gap = self.look(self.time, narrow, points);
            if -self.gap <= if self.time < 1.0 { self.midway } else { self.allowed } {
                continue;
            }
            let mut after = self.time;
            for _ in 0..BISECTIONS {
                if -self.gap > trusted {
                    after = self.time;
                } else if -self.gap > self.midway || self.time == after {
                    break;
                } else {
                    before = self.time;
                }
                self.time = 0.5 * (before + after);
                self.gap = self.look(self.time, narrow, points);
            }
            return true;
        }
        false
    }
}
