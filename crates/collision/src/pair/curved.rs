//! Pairs that touch while they turn, or slide on a curve: push from the start pose, and meet the end pose.
//!
//! A force along the end's normal would brake whatever runs round a curve, and one that ignored the curve would let
//! it sink. So, as in SHAKE, a contact keeps the lever and the normal of the start, and takes the curve as a bias:
//!
//! ```text
//! bend  = gap_end − gap_start − s n·J u               along the normal
//! stray = d + φ × (a_start + a_end)/2 − s J u         across it
//! ```
//!
//! The last step's values are the guess, and a solve is repeated while they turn out wrong.
//!
//! A faceted shape may roll over several corners in a step. The lever of the corner that leaves would drive it, and that
//! of the corner that arrives would brake it. So it leans between them, each by its share of the step.

use super::convex::tolerance;
use super::{Pair, Pools, Search};
use crate::contact::journal::Entry;
use crate::movement::Relative;
use crate::point::least_gap;
use crate::tolerances::{
    AS_LOW, CONCAVE_REACH, END_REACH, FACET_FLOOR, FACET_SHARE, LEAST_BEND, LEAST_SLIDE, LEAST_TURN, MARGIN, SAME_FACE,
    SAME_SIDE, SLIGHT, TRUSTED_DEPTH,
};
use crate::{Contact, Point, Shape, Vector};
use nalgebra::Rotation3;

/// A pair is solved again for its curve at most this often.
const MAX_ROUNDS: u8 = 6;

/// How a pair's contacts allow for curved motion in this step.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Path {
    /// Not beyond the last step's strays.
    #[default]
    Straight,
    /// As above, with the number of solves that it has asked for.
    Followed(u8),
    /// It was followed, until something happened that the start pose knows nothing of.
    Left,
}

/// One motion of a pair, and how to tell which of its points at the end was which at the start.
struct Curve<'a> {
    search: &'a Search<'a>,
    relative: Relative,
    /// The side whose arms tell points apart, and how its surface turns; a sphere's does not.
    small: usize,
    small_turn: Rotation3<f64>,
    has_facets: bool,
    /// A contact moves no further than this (m) over that side.
    wander: f64,
}

impl<'a> Curve<'a> {
    fn new(search: &'a Search<'a>, travel: f64) -> Self {
        let relative = Relative::new(search.movements);
        let small = search.smaller();
        let shape = search.shapes[small];
        Self {
            small,
            small_turn: if let Shape::Sphere { .. } = shape {
                relative.frame
            } else {
                search.movements[small].rotation()
            },
            has_facets: search.has_facets(),
            wander: 2.0 * (travel + relative.turn.norm() * shape.radius()) + SLIGHT,
            relative,
            search,
        }
    }

    /// Corners within this distance (m) of a contact count as that contact.
    fn span(&self, arms: &[Vector; 2], normal: &Vector) -> f64 {
        if self.has_facets {
            self.search.rolling_span(&self.relative.turn, arms, normal, self.relative.mover)
        } else {
            0.0
        }
    }

    /// For a point of the start: how far any point of the end is from it, squared. It may have stayed with its shape, or rolled on.
    fn distance_from(&self, arms: &[Vector; 2], normal: &Vector, cosine: f64) -> impl Fn(&Point) -> f64 + use<> {
        let arm = &arms[self.small];
        let small = self.small;
        let stayed = self.small_turn * arm;
        let rolled = self.relative.frame * arm;
        let normal = self.relative.frame * normal;
        move |end| match end.normal.dot(&normal) > cosine {
            true => (end.arms[small] - stayed).norm_squared().min((end.arms[small] - rolled).norm_squared()),
            false => f64::INFINITY,
        }
    }

    /// What a contact of the start has become.
    fn successor<'p>(&self, contact: &Contact, end: &'p [Point]) -> Option<&'p Point> {
        let distance = self.distance_from(&contact.arms, &contact.normal, SAME_SIDE);
        let is_near = |point: &Point| distance(point) < self.wander * self.wander;
        let own = end.iter().find(|point| point.key == contact.key && is_near(point)).or_else(|| {
            let nearest = end.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            nearest.filter(|point| is_near(point) || (point.key == contact.key && distance(point).is_finite()))
        })?;
        let span = self.span(&contact.arms, &contact.normal);
        let rivals = end.iter().filter(|point| span > 0.0 && point.gap < own.gap && distance(point) < span * span);
        Some(rivals.min_by(|a, b| a.gap.total_cmp(&b.gap)).unwrap_or(own))
    }

    /// Where a point of the end came from, if it was on the same face.
    fn origin<'p>(&self, end: &Point, start: &'p [Point], reach: f64) -> Option<&'p Point> {
        let distances = start
            .iter()
            .filter(|point| point.gap <= reach)
            .map(|point| (self.distance_from(&point.arms, &point.normal, SAME_FACE)(end), point));
        let (distance, nearest) = distances.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let span = self.span(&nearest.arms, &nearest.normal);
        (distance < self.wander * self.wander)
            .then(|| deepest_beside(nearest, start, self.small, span, |point| point.gap))
    }

    /// Sets a contact's gap and stray so that it ends at `end`.
    fn aim(&self, contact: &mut Contact, end: &Point) {
        let mover = self.relative.mover;
        let normal = contact.normal;
        let straight = self.search.sliding(&contact.arms);
        // The end's arm reaches the middle of a small gap, as the start's does.
        let middle = if end.gap < 2.0 * MARGIN { end.normal * (0.5 * end.gap) } else { Vector::zeros() };
        let end_arm = self.relative.frame.inverse_transform_vector(&(end.arms[mover] + middle * [-1.0, 1.0][mover]));
        let slip = self.relative.slip(&((contact.arms[mover] + end_arm) * 0.5));
        let bend = end.gap - contact.separation - normal.dot(&straight);
        contact.gap += bend - normal.dot(&contact.stray);
        contact.stray = (slip - straight) + normal * (bend - normal.dot(&(slip - straight)));
        contact.note(self.search.pen, |pen, own| Entry::Aimed(own.trace, pen.sighting(own.pair, end, 1.0)));
    }
}

/// Goes downhill from `point`, in strides of up to `span`.
fn deepest_beside<'p>(
    mut point: &'p Point,
    points: &'p [Point],
    side: usize,
    span: f64,
    gap: impl Fn(&Point) -> f64,
) -> &'p Point {
    loop {
        let is_beside = |other: &&Point| {
            (other.arms[side] - point.arms[side]).norm_squared() < span * span
                && gap(other) < gap(point) - AS_LOW
                && other.normal.dot(&point.normal) > SAME_SIDE
        };
        match points.iter().filter(is_beside).min_by(|a, b| gap(a).total_cmp(&gap(b))) {
            Some(deeper) => point = deeper,
            None => return point,
        }
    }
}

impl Search<'_> {
    /// A rim meets a field at fixed angles, which are corners too.
    fn has_facets(&self) -> bool {
        let has_rims = || {
            !self.is_convex()
                && !self.shapes.iter().any(|shape| {
                    matches!(shape, Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Ellipsoid { .. })
                })
        };
        self.can_roll
            && (self.shapes.iter().any(|shape| matches!(shape, Shape::Hull(_) | Shape::Mesh(_))) || has_rims())
    }

    /// How far (m) from a contact a corner lends it its depth. One that arrives within the step would bear the whole step's
    /// weight on its own lever, and so brake. That goes for all that are rolled over, and for the next one too, unless
    /// its impact outweighs the weight, or the shape is too slow to get over it and has to come to rest there.
    fn rolling_span(&self, turn: &Vector, arms: &[Vector; 2], normal: &Vector, mover: usize) -> f64 {
        let arm = arms[mover].norm();
        let rolled = turn.cross(normal).norm() * arm;
        let gentle = if self.fall * rolled > 0.0 {
            (arm * self.fall / rolled).min(rolled * (6.0 * arm / self.fall).sqrt())
        } else {
            0.0
        };
        gentle.max(2.0 * rolled).min(0.5 * arm.min(arms[self.smaller()].norm()))
    }

    /// Whether this motion curves enough for the pair to be followed.
    #[inline]
    pub(super) fn curves(&self) -> bool {
        let turns = |side: usize| match self.shapes[side] {
            Shape::Sphere { .. } => self.movements[side].bend().norm_squared() > LEAST_BEND * LEAST_BEND,
            _ => self.movements[side].turn.norm_squared() > LEAST_TURN * LEAST_TURN,
        };
        let slides = || self.relative_shift().norm() > LEAST_SLIDE * self.shapes[self.smaller()].radius();
        match self.shapes {
            // A screw's flanks are everywhere at once, and its motion along them leaves them as they are.
            [Shape::Thread(_), _] | [_, Shape::Thread(_)] => false,
            _ if self.meshes.is_some() => !self.solved && self.can_roll && self.rolls(),
            _ => turns(0) || turns(1) || (!self.is_convex() && slides()),
        }
    }

    /// Whether it carried load in the last step, and rolls further than it slips wherever it did. Two meshes that
    /// slide or are carried together meet better feature by feature.
    fn rolls(&self) -> bool {
        let turn = self.movements[0].turn - self.movements[1].turn;
        let small = self.smaller();
        let rolls = |contact: &Contact| {
            let angle = turn.cross(&contact.normal).norm();
            angle > LEAST_TURN && 2.0 * self.sliding(&contact.arms).norm() < angle * contact.arms[small].norm()
        };
        let mut loaded = self.remembered.iter().filter(|contact| contact.is_loaded()).peekable();
        loaded.peek().is_some() && loaded.all(rolls)
    }

    /// Where a faceted shape touches on average during the step, if its corners are so close that one follows another.
    /// There the gap changes at its true rate, so the force does no work. Second is the corner that arrives.
    fn mean_arms(
        &self,
        deepest: &Point,
        start: &[Point],
        turn: &Vector,
        mover: usize,
        span: f64,
    ) -> Option<([Vector; 2], Point)> {
        let swept = turn.cross(&deepest.arms[mover]) * [1.0, -1.0][mover];
        let swept = swept - deepest.normal * deepest.normal.dot(&swept);
        // As far as its successor may be.
        let span = span + swept.norm();
        let is_next = |other: &Point| {
            let offset = other.arms[mover] - deepest.arms[mover];
            offset.norm_squared() < span * span && offset.dot(&swept).abs() > 0.5 * offset.norm() * swept.norm()
        };
        if !start.iter().any(is_next) {
            return None;
        }
        let ending = |point: &Point| point.gap + point.normal.dot(&self.sliding(&point.arms));
        let arriving = deepest_beside(deepest, start, mover, span, ending);
        let after = ending(deepest) - ending(arriving);
        let before = (arriving.gap - deepest.gap).max(0.0);
        let share = if after > 0.0 { after / (after + before) } else { 0.0 };
        Some(([0, 1].map(|side| deepest.arms[side].lerp(&arriving.arms[side], share) + swept * 0.5), *arriving))
    }

    /// Before the first solve: moves each contact of a faceted pair that rolls to the deepest corners beside it.
    pub(super) fn lean(&self, pair: &Pair, start: &[Point], contacts: &mut Vec<Contact>, first: usize) {
        if !self.has_facets() || !self.remembered.iter().any(Contact::is_loaded) {
            return;
        }
        let turn = self.movements[0].turn - self.movements[1].turn;
        let mover = Relative::mover(self.movements);
        let small = self.smaller();
        let overlap = (-least_gap(start)).max(0.0);
        let mut kept = first;
        for index in first..contacts.len() {
            let mut contact = contacts[index];
            if let Some(own) = start.iter().find(|point| contact.is_at_start && point.key == contact.key) {
                let span = self.rolling_span(&turn, &own.arms, &own.normal, mover);
                let deepest = deepest_beside(own, start, small, span, |point| point.gap);
                let has_corners = matches!(self.shapes[mover], Shape::Hull(_) | Shape::Mesh(_));
                let leaning = has_corners.then(|| self.mean_arms(deepest, start, &turn, mover, span)).flatten();
                let point = Point { arms: leaning.map_or(deepest.arms, |own| own.0), ..*deepest };
                contact = Contact {
                    impulse: contact.impulse,
                    couple: contact.couple,
                    ..self.contact(pair.id, &point, 0.0, overlap)
                };
                if let Some((_, arriving)) = leaning {
                    contact
                        .note(self.pen, |pen, _| Entry::Leaned(pen.sighting(pair.id, deepest, 0.0), arriving, mover));
                }
            }
            let is_twin = |other: &&mut Contact| other.key == contact.key && other.arms == contact.arms;
            match contacts[first..kept].iter_mut().find(is_twin) {
                Some(twin) => twin.take_load(&contact),
                None => (contacts[kept], kept) = (contact, kept + 1),
            }
        }
        contacts.truncate(kept);
    }

    /// Aims the contacts of a solved motion at its end pose, and returns whether it must be solved again. If that does
    /// not account for all overlap, the pair's path is [`Path::Left`].
    pub(super) fn follow(&self, pair: &mut Pair, pools: &mut Pools, contacts: &mut Vec<Contact>, first: usize) -> bool {
        let Path::Followed(rounds) = std::mem::replace(&mut pair.path, Path::Left) else { return false };
        let travel = if self.is_convex() { self.relative_shift().norm() + self.swing } else { self.relative_travel() };
        let reach = travel + 2.0 * MARGIN + self.doubt;
        let Pools { narrow, start_points, end_points, passing_points, few_points, reducer, .. } = pools;
        if pair.start.reach < reach && (pair.start.points.is_empty() || !self.is_convex()) {
            pair.start = self.measure(0.0, CONCAVE_REACH * reach, narrow, start_points);
        }
        let outdated = std::mem::take(&mut pair.end).points;
        pair.end =
            self.measure(1.0, if self.is_convex() { END_REACH } else { CONCAVE_REACH } * reach, narrow, end_points);
        pair.end.move_into(outdated, end_points);
        let (start, end) = (&start_points[pair.start.points.clone()], &end_points[pair.end.points.clone()]);
        let start_gap = least_gap(start).min(reach);
        let curve = Curve::new(self, travel);
        let overlap = (-start_gap).max(0.0);
        let expected = self.expected_depth(&contacts[first..], overlap);
        pair.depth = (-least_gap(end)).max(0.0);
        pair.turn = self.path_turn(&contacts[first..], end, travel);
        if self.is_tangled(overlap) {
            return false;
        } else if !self.is_convex() || self.may_turn_through() {
            let trusted = overlap.max(expected) + TRUSTED_DEPTH * self.stride();
            if self.cuts_deeper(trusted, travel, start_gap, end, narrow, passing_points) {
                return false;
            }
        }

        let leeway = self.movements[0].leeway.max(self.movements[1].leeway);
        let mut tolerance = self.fineness() * tolerance(travel);
        if curve.has_facets {
            let loaded = contacts[first..].iter().filter(|contact| contact.is_loaded());
            let motion =
                loaded.map(|contact| self.sliding(&contact.arms).norm() + contact.stray.norm()).reduce(f64::max);
            tolerance = motion.map_or(tolerance, |motion| tolerance.min(FACET_FLOOR + FACET_SHARE * motion));
        }
        tolerance = tolerance.max(leeway);
        let (mut is_off, mut unmet) = (false, 0.0);
        few_points.clear();
        few_points.extend(end.iter().filter(|point| point.gap < MARGIN));
        for contact in contacts[first..].iter_mut().filter(|contact| contact.is_at_start) {
            let Some(successor) = curve.successor(contact, end) else {
                contact.gap -= contact.normal.dot(&std::mem::take(&mut contact.stray));
                contact.note(self.pen, |_, own| Entry::Unbent(own.trace));
                continue;
            };
            let guess = *contact;
            let shortfall = (self.predicted(contact) + contact.overlap).min(0.0);
            curve.aim(contact, successor);
            let error = contact.stray - guess.stray;
            if self.can_roll && contact.is_loaded() && error.norm_squared() > tolerance * tolerance {
                (is_off, unmet) = (true, unmet + error.dot(&contact.impulse).abs());
            }
            is_off |= self.predicted(contact) + contact.overlap < shortfall - tolerance;
            let distance = curve.distance_from(&contact.arms, &contact.normal, SAME_SIDE);
            let span = curve.span(&contact.arms, &contact.normal);
            few_points.retain(|point| point != successor && distance(point) >= span * span);
        }
        if rounds >= MAX_ROUNDS && is_off {
            pair.unmet = unmet;
            return false;
        }

        // What is left of the end's points has no contact yet.
        if least_gap(few_points) < -expected - tolerance {
            reducer.reduce(few_points, 0, self.reduction(), |point| (point.arms[0], point.normal, point.gap));
            let known = contacts.len();
            for point in few_points.iter() {
                let is_new = |origin: &&Point| contacts[first..].iter().all(|contact| contact.key != origin.key);
                if let Some(origin) = curve.origin(point, start, reach).filter(is_new) {
                    let mut contact = self.contact(pair.id, origin, 0.0, overlap);
                    curve.aim(&mut contact, point);
                    contacts.push(contact);
                }
            }
            let mends = |contact: &Contact| self.predicted(contact) + contact.overlap < -0.5 * tolerance;
            if !contacts[known..].iter().any(mends) {
                contacts.truncate(known);
                return is_off;
            }
            is_off = true;
        }
        pair.path = Path::Followed(rounds + u8::from(is_off));
        is_off
    }

    /// The most that a loaded contact's normal turns (rad), as far as that comes of the motion. A corner turns it at
    /// once, so it counts for no more than a path round the smaller shape would.
    fn path_turn(&self, contacts: &[Contact], end: &[Point], travel: f64) -> f64 {
        let turn = |contact: &Contact| {
            let own = end.iter().filter(|point| point.gap < MARGIN || point.key == contact.key);
            let nearest = own.min_by(|a, b| b.normal.dot(&contact.normal).total_cmp(&a.normal.dot(&contact.normal)));
            // Only a wall that curves towards the path can brake it.
            let change = nearest.map_or(Vector::zeros(), |point| point.normal - contact.normal);
            if change.dot(&self.relative_shift()) < 0.0 { change.norm() } else { 0.0 }
        };
        match self.is_convex() {
            true => 0.0,
            false => (contacts.iter().filter(|contact| contact.is_loaded() && contact.is_at_start).map(turn))
                .fold(0.0, f64::max)
                .min(travel / self.shapes[self.smaller()].radius()),
        }
    }
}
