//! The contacts of one pair of convex shapes, for one motion.
//!
//! A contact is a plane that a point may not cross, and is true only near the pose where it was
//! measured. So a pair that is not yet touching is followed along its motion to see whether and
//! where it hits, and after a solve the real end pose is compared with what the planes predicted.

use super::{Pair, Pools, Search};
use crate::contact::journal::Entry;
use crate::contact::{PairId, inherit_impulses};
use crate::manifold::CONVEX_POINTS;
use crate::point::{deepest, least_gap};
use crate::tolerances::{
    ADDED_OVERLAP, AS_LOW, CLOSING, CONVEX_REACH, CONVEX_TRAVEL, DRIFTED, GRAZE, LEAST_ADVANCE, LOADED_REACH, MARGIN,
};
use crate::{Contact, NarrowPhase, Point, Shape};

const MAX_ADVANCES: usize = 24;

/// The overlap (m) that a step may add before it is solved again: a micrometre, and a little of the
/// pair's `travel`, so that a fast tumble is not solved many times for its last hundredth.
pub(super) fn tolerance(travel: f64) -> f64 {
    (ADDED_OVERLAP + CONVEX_TRAVEL * travel).min(MARGIN)
}

impl Search<'_> {
    pub(super) fn revise_convex(
        &self,
        pair: &mut Pair,
        pools: &mut Pools,
        contacts: &mut Vec<Contact>,
        first: usize,
    ) -> bool {
        let travel = self.relative_shift().norm() + self.swing;
        let reach = travel + 2.0 * MARGIN + self.doubt;
        let margin = MARGIN + self.doubt;
        let leeway = self.movements[0].leeway.max(self.movements[1].leeway);
        let tolerance = tolerance(travel).max(leeway);
        if pair.start.points.is_empty() && pair.start.reach < reach {
            pair.start = self.measure(0.0, CONVEX_REACH * reach, &mut pools.narrow, &mut pools.start_points);
        }
        let outdated = std::mem::take(&mut pair.end).points;
        pair.depth = 0.0;
        let Pools { narrow, start_points, end_points, passing_points, few_points, .. } = pools;
        let start = &start_points[pair.start.points.clone()];
        let start_gap = least_gap(start);
        if start_gap > travel + margin {
            pair.end.reach = if start.is_empty() { pair.start.reach } else { start_gap } - travel;
            return false;
        }

        let overlap = (-start_gap).max(0.0);
        let closing = |point: &Point| point.gap + self.opening(&point.arms, &point.normal) < -overlap - AS_LOW;
        let plain = self.remembered.iter().any(Contact::is_loaded)
            || self.shapes.iter().any(|shape| matches!(shape, Shape::Plane));
        let (mut points, mut time) = (start, 0.0);
        if contacts.len() > first {
            // Contacts measured further along the path are not mixed with the start's.
            points = if plain || start_gap < MARGIN { start } else { &[] };
        } else if !plain && (start_gap >= MARGIN || start.iter().any(closing)) {
            let Some(reached) = self.advance(pair.id, start, narrow, passing_points) else { return false };
            (points, time) = (if reached > 0.0 { passing_points } else { start }, reached);
        }
        let known = contacts.len();
        // Of a faceted hull's many points, one that is left out must not sink at all. Pushed out again in
        // the next step, it would keep the hull rocking.
        let is_faceted = points.len() > CONVEX_POINTS;
        let ending = |point: &Point| point.gap + (1.0 - time) * self.opening(&point.arms, &point.normal);
        let worst = if is_faceted { points.iter().map(ending).fold(f64::INFINITY, f64::min) } else { 0.0 };
        let is_needed =
            |point: &Point| ending(point) == worst || (point.gap < LOADED_REACH && self.was_loaded(point.key));
        let excused = if is_faceted { (CLOSING + CONVEX_TRAVEL * travel).min(tolerance) } else { tolerance };
        for point in narrow.thin(points, is_needed, few_points) {
            let contact = self.contact(pair.id, point, time, overlap);

            let is_near = point.gap.min(self.predicted(&contact)) < margin
                || (point.gap < LOADED_REACH && self.was_loaded(point.key));
            if is_near && !contacts[first..known].iter().any(|old| old.key == point.key) {
                contacts.push(contact);
            }
        }
        let mut changed =
            !self.solved || contacts[known..].iter().any(|new| self.predicted(new) < -new.overlap - excused);
        // A heap keeps its near misses, so that one more pass serves them all.
        if !changed && self.doubt == 0.0 {
            contacts.truncate(known);
        }
        if self.solved {
            pair.end = self.measure(1.0, 2.0 * reach, narrow, end_points);
            pair.end.move_into(outdated, end_points);
            let end = &end_points[pair.end.points.clone()];
            pair.depth = (-least_gap(end)).max(0.0);
            if !changed && pair.depth > self.expected_depth(&contacts[first..], overlap) + tolerance {
                let end = narrow.thin(end, |_| false, few_points);
                self.measure_again(pair.id, end, overlap, contacts, first);
                changed = true;
            }
        }
        if known == first {
            inherit_impulses(self.remembered, &mut contacts[first..]);
        }
        changed && contacts.len() > first
    }

    /// Brings in the points of the end pose. One that has only drifted replaces its old contact. But a
    /// point that has jumped, or is wrong a second time, is added: replacing it could see-saw for ever.
    fn measure_again(&self, pair: PairId, end: &[Point], overlap: f64, contacts: &mut Vec<Contact>, first: usize) {
        let travel = self.relative_shift().norm() + self.swing;
        for point in end.iter().filter(|point| point.gap < MARGIN) {
            let mut contact = Contact { measured_at_end: true, ..self.contact(pair, point, 1.0, overlap) };
            let count = contacts.len() - first;
            let drifted = |old: &Contact| {
                old.normal.dot(&point.normal) > DRIFTED
                    && (0..2).any(|side| (old.arms[side] - point.arms[side]).norm() < travel)
            };
            match contacts[first..].iter_mut().find(|old| old.key == point.key) {
                Some(old) if !old.measured_at_end && drifted(old) => {
                    *old = Contact { impulse: old.impulse, couple: old.couple, ..contact }
                }
                Some(old) if point.gap >= self.predicted(old).min(0.0) - tolerance(travel) => {}
                twin => {
                    contact.key ^= twin.map_or(0, |_| (count as u64) << 48);
                    contacts.push(contact);
                }
            }
        }
    }

    /// Conservative advancement: the share of the step at which the shapes really hit, or 1 if they
    /// only come near, with the manifold there in `points`. `None` if they end well apart.
    fn advance(&self, pair: PairId, start: &[Point], narrow: &mut NarrowPhase, points: &mut Vec<Point>) -> Option<f64> {
        let shift = self.relative_shift();
        let target = least_gap(start).min(0.0) - GRAZE;
        let mut time = 0.0;
        let mut gap = least_gap(start);
        let mut normal = start[0].normal;
        let margin = MARGIN + self.doubt;
        for _ in 0..MAX_ADVANCES {
            let approach = -normal.dot(&shift);
            let speed = approach + self.swing;
            if gap - (1.0 - time) * speed > margin {
                return None;
            }
            let room = gap - target;
            // Beside a turning shape the bound allows only tiny advances, however safe the motion is.
            if room < 0.5 * GRAZE || (room < LEAST_ADVANCE * speed && self.swing > approach) {
                break;
            }
            let before = time;
            time = if room < (1.0 - time) * speed { time + room / speed } else { 1.0 };
            let latest = if before == 0.0 { start } else { &points[..] };
            if let Some(pen) = self.pen
                && let Some((nearest, deepest)) = deepest(latest).zip(deepest(start))
            {
                pen.note(Entry::Advanced(pen.sighting(pair, &nearest, before), latest[0], time, deepest));
            }

            points.clear();
            self.measure(time, (1.0 - time) * (shift.norm() + self.swing) + margin, narrow, points);
            (gap, normal) = (least_gap(points), points.first()?.normal);
            if time == 1.0 {
                break;
            }
        }
        Some(time)
    }
}
