//! The contacts of one pair of convex shapes, for one motion.
//!
//! A contact is a plane that a point may not cross, and is true only near the pose where it was
//! measured. So a pair that is not yet touching is followed along its motion to see whether and
//! where it hits, and after a solve the real end pose is compared with what the planes predicted.

use crate::contact::{PairId, inherit_impulses};
use crate::manifold::least_gap;
use crate::{Contact, MARGIN, Movement, NarrowPhase, Point, Shape, Vector};
use std::ops::Range;

/// A path that cuts a shape by less than this (m) only grazes it, as on flush tiles.
const GRAZE: f64 = 10e-6;
const MAX_ADVANCES: usize = 24;

/// The overlap (m) that a step may add before it is solved again: a micrometre, and a little of the
/// pair's `travel`, so that a fast tumble is not solved many times for its last hundredth.
pub(crate) fn tolerance(travel: f64) -> f64 {
    (1e-6 + 0.02 * travel).min(MARGIN)
}

/// A manifold in a pool of points. If it is empty, the shapes are further apart than `reach`.
#[derive(Clone, Default)]
pub(crate) struct Manifold {
    pub points: Range<usize>,
    pub reach: f64,
}

/// What is known of a pair during a step.
#[derive(Clone, Default)]
pub(crate) struct Pair {
    pub id: PairId,
    pub start: Manifold,
    pub end: Manifold,
    pub contacts: Range<usize>,
    /// The overlap at the end of the latest motion.
    pub depth: f64,
}

/// Pools that all pairs share.
#[derive(Default)]
pub(crate) struct Pools {
    pub narrow: NarrowPhase,
    pub start_points: Vec<Point>,
    pub end_points: Vec<Point>,
    pub passing_points: Vec<Point>,
}

/// One pair's view of one search.
pub(crate) struct Search<'a> {
    pub shapes: [&'a Shape; 2],
    pub movements: [&'a Movement; 2],
    /// How far turning and bent paths can bring the two together.
    pub swing: f64,
    /// The pair's contacts in the last step.
    pub remembered: &'a [Contact],
    /// Whether the motion is a solve's answer, and not only a guess.
    pub solved: bool,
}

impl Search<'_> {
    #[inline(always)]
    fn relative_shift(&self) -> Vector {
        self.movements[0].shift - self.movements[1].shift
    }

    /// The change of gap over the whole step, to first order.
    #[inline(always)]
    pub fn opening(&self, arms: &[Vector; 2], normal: &Vector) -> f64 {
        normal.dot(&(self.movements[0].displacement(&arms[0]) - self.movements[1].displacement(&arms[1])))
    }

    #[inline(always)]
    fn predicted(&self, contact: &Contact) -> f64 {
        contact.gap + self.opening(&contact.arms, &contact.normal)
    }

    /// Brings the pair's contacts, `contacts[first..]`, up to date. Returns whether they changed.
    pub fn revise(&self, pair: &mut Pair, pools: &mut Pools, contacts: &mut Vec<Contact>, first: usize) -> bool {
        let travel = self.relative_shift().norm() + self.swing;
        let (reach, tolerance) = (travel + 2.0 * MARGIN, tolerance(travel));
        if pair.start.points.is_empty() && pair.start.reach < reach {
            let from = pools.start_points.len();
            pools.narrow.collide(
                self.shapes,
                self.movements.map(|movement| &movement.start),
                1.5 * reach,
                &mut pools.start_points,
            );
            pair.start = Manifold { points: from..pools.start_points.len(), reach: 1.5 * reach };
        }
        (pair.end, pair.depth) = (Manifold::default(), 0.0);
        let Pools { narrow, start_points, end_points, passing_points } = pools;
        let start = &start_points[pair.start.points.clone()];
        let start_gap = least_gap(start);
        if start_gap > travel + MARGIN {
            return false;
        }

        let overlap = (-start_gap).max(0.0);
        let closing = |point: &Point| point.gap + self.opening(&point.arms, &point.normal) < -overlap - 1e-9;
        let plain = self.remembered.iter().any(Contact::is_loaded)
            || self.shapes.iter().any(|shape| matches!(shape, Shape::Plane));
        let (mut points, mut time) = (start, 0.0);
        if contacts.len() > first {
            // Contacts measured further along the path are not mixed with the start's.
            points = if plain || start_gap < MARGIN { start } else { &[] };
        } else if !plain && (start_gap >= MARGIN || start.iter().any(closing)) {
            let Some(reached) = self.advance(start, narrow, passing_points) else { return false };
            (points, time) = (if reached > 0.0 { passing_points } else { start }, reached);
        }
        let known = contacts.len();
        for point in points {
            let contact = self.contact(pair.id, point, time, overlap);
            let remembered = || self.remembered.iter().any(|old| old.key == point.key && old.is_loaded());
            let is_near =
                point.gap.min(self.predicted(&contact)) < MARGIN || (point.gap < 10.0 * MARGIN && remembered());
            if is_near && !contacts[first..known].iter().any(|old| old.key == point.key) {
                contacts.push(contact);
            }
        }
        let mut changed =
            !self.solved || contacts[known..].iter().any(|new| self.predicted(new) < -new.overlap - tolerance);
        if !changed {
            contacts.truncate(known);
        }
        if self.solved {
            let (from, [first_end, second_end]) = (end_points.len(), self.movements.map(|movement| movement.at(1.0)));
            narrow.collide(self.shapes, [&first_end, &second_end], 2.0 * reach, end_points);
            pair.end = Manifold { points: from..end_points.len(), reach: 2.0 * reach };
            pair.depth = (-least_gap(&end_points[from..])).max(0.0);
            let expected = match &contacts[first..] {
                [] => overlap,
                contacts => contacts.iter().fold(0.0, |depth, contact| (-self.predicted(contact)).max(depth)),
            };
            if !changed && pair.depth > expected + tolerance {
                self.measure_again(pair.id, &end_points[from..], overlap, contacts, first);
                changed = true;
            }
        }
        if known == first {
            inherit_impulses(self.remembered, &mut contacts[first..]);
        }
        changed && contacts.len() > first
    }

    /// The contact of a point that was measured after the share `time` of the step.
    #[inline]
    pub fn contact(&self, pair: PairId, point: &Point, time: f64, overlap: f64) -> Contact {
        // Points that touch become one, so that equal and opposite impulses make no couple.
        let middle = if point.gap < 2.0 * MARGIN { point.normal * (0.5 * point.gap) } else { Vector::zeros() };
        let arms = [point.arms[0] - middle, point.arms[1] + middle];
        let gap = if time > 0.0 { point.gap - time * self.opening(&arms, &point.normal) } else { point.gap };
        let overlap = (-point.gap).max(0.0).min(overlap);
        Contact {
            pair,
            key: point.key,
            arms,
            normal: point.normal,
            gap,
            overlap,
            impulse: Vector::zeros(),
            revised: true,
            measured_at_end: false,
        }
    }

    /// Brings in the points of the end pose. One that has only drifted replaces its old contact. But a
    /// point that has jumped, or is wrong a second time, is added: replacing it could see-saw for ever.
    fn measure_again(&self, pair: PairId, end: &[Point], overlap: f64, contacts: &mut Vec<Contact>, first: usize) {
        let travel = self.relative_shift().norm() + self.swing;
        for point in end.iter().filter(|point| point.gap < MARGIN) {
            let (mut contact, count) =
                (Contact { measured_at_end: true, ..self.contact(pair, point, 1.0, overlap) }, contacts.len() - first);
            let drifted = |old: &Contact| {
                old.normal.dot(&point.normal) > 0.9
                    && (0..2).any(|side| (old.arms[side] - point.arms[side]).norm() < travel)
            };
            match contacts[first..].iter_mut().find(|old| old.key == point.key) {
                Some(old) if !old.measured_at_end && drifted(old) => *old = Contact { impulse: old.impulse, ..contact },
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
    fn advance(&self, start: &[Point], narrow: &mut NarrowPhase, points: &mut Vec<Point>) -> Option<f64> {
        let (shift, target) = (self.relative_shift(), least_gap(start).min(0.0) - GRAZE);
        let (mut time, mut gap, mut normal) = (0.0, least_gap(start), start[0].normal);
        for _ in 0..MAX_ADVANCES {
            let approach = -normal.dot(&shift);
            let speed = approach + self.swing;
            if gap - (1.0 - time) * speed > MARGIN {
                return None;
            }
            let room = gap - target;
            // Beside a turning shape the bound allows only tiny advances, however safe the motion is.
            if room < 0.5 * GRAZE || (room < 0.01 * speed && self.swing > approach) {
                break;
            }
            time = if room < (1.0 - time) * speed { time + room / speed } else { 1.0 };
            let [first, second] = self.movements.map(|movement| movement.at(time));
            points.clear();
            narrow.collide(self.shapes, [&first, &second], (1.0 - time) * (shift.norm() + self.swing) + MARGIN, points);
            (gap, normal) = (least_gap(points), points.first()?.normal);
            if time == 1.0 {
                break;
            }
        }
        Some(time)
    }
}
