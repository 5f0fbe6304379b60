//! What a step knows of one pair of colliders, and what all kinds of pair share.

mod concave;
mod convex;
mod curved;
mod derivative;
mod meshes;
mod resting;

pub(crate) use derivative::{SAME_POINT, TracedPoint};
pub use derivative::{TracedContact, TracedMotions, TracedMovement, Traces, Tracing};

use crate::contact::journal::{Entry, Pen};
use crate::contact::{PairId, inherit_strays};
use crate::divider::Divider;
use crate::movement::Relative;
use crate::point::deepest;
use crate::reduce::{Reducer, Reduction};
use crate::tolerances::{
    BAND, CARRIED_SHARE, CARRIED_TURN, FINEST, GRAZE, LEVEL, LOADED_BONUS, MARGIN, RAMP, SHARPEST_CURVE, SLIGHT,
    TANGLED, WALKED_TURN,
};
use crate::{Contact, Movement, NarrowPhase, Point, Polyhedron, Pose, Shape, Vector, field};
use curved::Path;
use meshes::{MeshPools, Searched};
use nalgebra::Rotation3;
use std::ops::Range;

/// A smaller stray (m) is rounding.
const ROUNDING: f64 = 1e-12;

/// A gap as the solver is to see it. From three times [`LEVEL`] on it counts whole, so that what lands comes to rest in the
/// middle of the band, where a step is smooth. A jump at the band's edge would loosen a grasp.
#[inline(always)]
fn leveled(separation: f64) -> f64 {
    (RAMP * (separation.abs() - LEVEL)).max(0.0).min(separation.abs()).copysign(separation)
}

/// Gives the contacts within [`LEVEL`] of a pair's deepest its gap. A pad that has drifted to the edge of that band would
/// otherwise have some corners in it and some outside.
#[inline(always)]
fn level(contacts: &mut [Contact], pen: Option<Pen<'_>>) {
    let [first, others @ ..] = &*contacts else { return };
    let deepest =
        others.iter().fold(first, |deepest, own| if own.separation < deepest.separation { own } else { deepest });
    let Contact { separation: least, overlap, trace, .. } = *deepest;
    if !(-LEVEL..=0.0).contains(&least) && !others.is_empty() && deepest.is_at_start {
        for contact in contacts.iter_mut().filter(|own| own.separation < least + LEVEL && own.is_at_start) {
            contact.gap += leveled(least) - leveled(contact.separation);
            contact.overlap = overlap;
            contact.note(pen, |_, own| Entry::Leveled { own: own.trace, deepest: trace });
        }
    }
}

/// Appends the manifold of two shapes, which may meet as `meshes`. Returns a distance that they are at least apart, or zero.
#[inline(always)]
fn list_manifold(
    shapes: [&Shape; 2],
    meshes: Option<[&Polyhedron; 2]>,
    poses: [&Pose; 2],
    reach: f64,
    narrow: &mut NarrowPhase,
    pool: &mut Vec<Point>,
) -> f64 {
    match (meshes, shapes) {
        (None, _) => return narrow.list(shapes, poses, reach, pool),
        (Some(meshes), [Shape::Mesh(_) | Shape::Hull(_), Shape::Mesh(_) | Shape::Hull(_)]) => {
            field::collide_meshes(meshes, poses, reach, pool)
        }
        _ => narrow.collide(shapes, poses, reach, pool),
    }
    0.0
}

/// A manifold in a pool of points. If it is empty, the shapes are further apart than `reach`.
#[derive(Clone, Default)]
pub(crate) struct Manifold {
    pub points: Range<usize>,
    pub reach: f64,
}

impl Manifold {
    /// Moves the pool's last manifold into the room of an outdated one, if it fits, so that passes do not grow the pool.
    #[inline]
    fn move_into(&mut self, room: Range<usize>, pool: &mut Vec<Point>) {
        if (1..=room.len()).contains(&self.points.len()) {
            pool.copy_within(self.points.clone(), room.start);
            pool.truncate(self.points.start);
            self.points = room.start..room.start + self.points.len();
        }
    }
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
    /// Whether its contacts are the last step's, carried on without a measurement.
    pub is_resting: bool,
    searched: Option<Searched>,
    /// Whether two meshes meet by their fields in this step, since they start deep in each other.
    by_fields: bool,
    /// Whether they are known to start clear of each other, and whether the latest motion leaves them so.
    are_clear: [bool; 2],
    divider: Divider,
    path: Path,
    /// How far (rad) the normal of a loaded contact turns along a concave shape, or two swept meshes turn.
    pub turn: f64,
    /// Σ |λ · error| of the strays that its passes gave up on.
    pub unmet: f64,
}

impl Pair {
    /// With nothing known but, perhaps, its manifold at the start.
    pub fn new(id: PairId, start: Manifold) -> Self {
        Self { id, start, ..Self::default() }
    }

    /// For a new step, which may start just where the last one ended.
    #[inline]
    pub fn restart(&mut self, continues: bool) {
        let end = std::mem::take(&mut self.end);
        self.start = if continues { end } else { Manifold::default() };
        self.are_clear = [continues && self.are_clear[1], false];
        (self.contacts, self.depth, self.is_resting, self.by_fields) = (0..0, 0.0, false, false);
        (self.searched, self.path, self.turn, self.unmet) = (None, Path::Straight, 0.0, 0.0);
    }

    /// Whether a check changes its contacts even when it asks for no solve.
    #[inline(always)]
    pub fn is_followed(&self) -> bool {
        self.path != Path::Straight
    }

    /// At the end of a step: leaves in each contact the stray to expect in the next, times `scale`.
    #[inline]
    pub fn hand_on_strays(
        &self,
        contacts: &mut [Contact],
        movements: [&Movement; 2],
        scale: f64,
        pen: Option<Pen<'_>>,
    ) {
        let note = |contact: &mut Contact, is_carried: bool| {
            contact.note(pen, |pen, own| Entry::Handed {
                own: own.trace,
                colliders: own.colliders(),
                search: pen.search,
                scale,
                is_carried,
            })
        };
        let [first, second] = movements.map(|movement| movement.turn);
        // A link moves on a curve, and what it holds in a straight line. Left alone, that would be a creep through every grasp.
        let is_carried = || {
            let moves = |movement: &Movement| movement.shift != Vector::zeros() || movement.turn != Vector::zeros();
            movements.into_iter().all(moves)
                && (first - second).norm() <= CARRIED_SHARE * first.norm().max(second.norm()) + CARRIED_TURN
                && contacts.iter().any(Contact::is_loaded)
        };
        if let Path::Followed(_) = self.path {
            let frame = movements[1 - Relative::mover(movements)].rotation();
            for contact in contacts {
                contact.stray = frame * contact.stray * scale;
                note(contact, false);
            }
        } else if !self.is_resting && is_carried() {
            let relative = Relative::new(movements);
            for contact in contacts {
                let [first, second] = [0, 1].map(|side| movements[side].displacement(&contact.arms[side]));
                let stray = relative.slip(&contact.arms[relative.mover]) - (first - second);
                contact.stray = if stray.amax() > ROUNDING { relative.frame * stray * scale } else { Vector::zeros() };
                note(contact, true);
            }
        } else {
            contacts.iter_mut().for_each(|contact| (contact.stray, contact.trace) = (Vector::zeros(), 0));
        }
    }

    /// Whether a pair is known to be too far apart for `travel` to matter. What is left of that
    /// distance is known in the next step.
    #[inline(always)]
    pub fn stays_apart(&mut self, travel: f64, doubt: f64) -> bool {
        let is_apart = self.start.points.is_empty() && self.start.reach >= travel + 2.0 * MARGIN + doubt;
        self.are_clear[1] = is_apart;
        if is_apart {
            (self.end, self.depth) = (Manifold { points: 0..0, reach: self.start.reach - travel }, 0.0);
        } else {
            self.end.reach = 0.0;
        }
        is_apart
    }

    /// Whether a plane keeps the convex shapes around its own apart.
    #[inline]
    pub fn is_divided(&mut self, envelopes: [&Shape; 2], movements: [&Movement; 2], travel: f64) -> bool {
        let Some(clearance) = self.divider.clearance(envelopes, movements) else { return false };
        (self.end, self.depth) = (Manifold { points: 0..0, reach: (clearance - travel).max(0.0) }, 0.0);
        self.start.reach = self.start.reach.max(if self.start.points.is_empty() { clearance } else { 0.0 });
        self.are_clear = [true; 2];
        true
    }
}

/// Pools that all pairs share.
#[derive(Default)]
pub(crate) struct Pools {
    pub narrow: NarrowPhase,
    pub start_points: Vec<Point>,
    pub end_points: Vec<Point>,
    passing_points: Vec<Point>,
    few_points: Vec<Point>,
    passing_contacts: Vec<Contact>,
    reducer: Reducer,
    pub meshes: MeshPools,
}

/// One pair's view of one search.
pub(crate) struct Search<'a> {
    pub shapes: [&'a Shape; 2],
    /// Both shapes as meshes, if they are to meet as such.
    pub meshes: Option<[&'a Polyhedron; 2]>,
    /// Whether those are ready to glide.
    pub are_fine_parts: bool,
    pub movements: [&'a Movement; 2],
    /// How far turning and bent paths can bring the two together.
    pub swing: f64,
    /// How much nearer another solve may bring them.
    pub doubt: f64,
    /// The pair's contacts in the last step.
    pub remembered: &'a [Contact],
    /// Whether the motion is a solve's answer, and not only a guess.
    pub solved: bool,
    /// Whether either shape may roll on and on, so that the least error of each step would add up.
    pub can_roll: bool,
    /// What the remembered strays are scaled by: the square of this step's share of a whole one.
    pub stray_scale: f64,
    /// g s², in metres.
    pub fall: f64,
    /// The most contacts that one search of a concave pair may add.
    pub cap: usize,
    pub pen: Option<Pen<'a>>,
}

impl Search<'_> {
    #[inline(always)]
    fn relative_shift(&self) -> Vector {
        self.movements[0].shift - self.movements[1].shift
    }

    /// How far the first point moves from the second over the whole step, to first order.
    #[inline(always)]
    fn sliding(&self, arms: &[Vector; 2]) -> Vector {
        self.movements[0].displacement(&arms[0]) - self.movements[1].displacement(&arms[1])
    }

    /// The change of gap, likewise.
    #[inline(always)]
    fn opening(&self, arms: &[Vector; 2], normal: &Vector) -> f64 {
        normal.dot(&self.sliding(arms))
    }

    #[inline(always)]
    fn is_convex(&self) -> bool {
        self.shapes[0].is_convex() && self.shapes[1].is_convex()
    }

    /// The side with the smaller shape.
    #[inline]
    fn smaller(&self) -> usize {
        usize::from(self.shapes[1].radius() < self.shapes[0].radius())
    }

    /// Whether its paths curved in the last step.
    #[inline]
    fn strayed(&self) -> bool {
        self.remembered.iter().any(|old| old.stray != Vector::zeros())
    }

    #[inline(always)]
    fn predicted(&self, contact: &Contact) -> f64 {
        contact.gap + self.opening(&contact.arms, &contact.normal)
    }

    /// Brings the pair's contacts, `contacts[first..]`, up to date. Returns whether they changed.
    #[inline]
    pub fn revise(&self, pair: &mut Pair, pools: &mut Pools, contacts: &mut Vec<Contact>, first: usize) -> bool {
        if let Some(shapes) = self.hull_and_plane() {
            return Search { shapes, ..*self }.revise(pair, pools, contacts, first);
        }
        let touches = || match self.solved {
            true => contacts[first..].iter().any(|old| old.is_at_start && old.is_loaded() && old.separation < MARGIN),
            false => self.remembered.iter().any(Contact::is_loaded),
        };
        if self.movements.iter().any(|movement| movement.is_rough) && self.is_convex() {
            pair.path = if pair.path == Path::Straight { Path::Straight } else { Path::Left };
        } else if pair.path == Path::Straight && self.curves() && touches() {
            pair.path = Path::Followed(0);
        }
        let is_off = self.solved && matches!(pair.path, Path::Followed(_)) && {
            let is_off = self.follow(pair, pools, contacts, first);
            if pair.path != Path::Left {
                self.tell_overlap(&mut contacts[first..]);
                return is_off;
            }
            is_off
        };
        let by_features = self.meshes.filter(|_| pair.path == Path::Straight);
        let changed = if let Some(meshes) = by_features {
            self.revise_meshes(meshes, pair, pools, contacts, first)
        } else if self.is_convex() && !self.may_turn_through() {
            self.revise_convex(pair, pools, contacts, first)
        } else {
            self.revise_concave(pair, pools, contacts, first)
        };
        if !self.solved && pair.is_followed() {
            self.lean(pair, &pools.start_points[pair.start.points.clone()], contacts, first);
        }
        if !self.solved {
            level(&mut contacts[first..], self.pen);
        }
        if !self.solved && self.strayed() {
            // Features are swept along their true paths, so their gaps have their bends.
            inherit_strays(
                self.remembered,
                &mut contacts[first..],
                self.stray_scale,
                by_features.is_none() || pair.by_fields,
                self.pen,
            );
        }
        if self.pen.is_some() && contacts.len() > first {
            // It bounds the others' overlaps, though it may be no contact.
            let start = &pools.start_points[pair.start.points.clone()];
            deepest(start).into_iter().for_each(|point| _ = self.contact(pair.id, &point, 0.0, 0.0));
        }
        self.tell_overlap(&mut contacts[first..]);
        changed || is_off
    }

    /// A concave pair's manifold can jump from pose to pose. Depth that its motion cannot account for was there already,
    /// so it is overlap to be undone gently, and no curve that a velocity must meet.
    #[inline]
    fn tell_overlap(&self, contacts: &mut [Contact]) {
        // What is let pass becomes a velocity, so it shrinks with the sub-step.
        let is_slight = |contact: &Contact| contact.gap + contact.overlap > -SLIGHT * self.stray_scale;
        if self.is_convex() || contacts.iter().all(is_slight) {
            return;
        }
        let is_tangled = contacts.iter().any(|contact| self.is_tangled(contact.overlap));
        let travel = if is_tangled { 0.0 } else { self.relative_travel() };
        let curve = travel * (travel / SHARPEST_CURVE.min(self.shapes[self.smaller()].radius())).min(1.0);
        // Two that are carried round a curve together have a bend, though they hardly move against each other.
        let bulge = |side: usize| {
            let movement = self.movements[side];
            let turn = self.movements[side].turn.norm();
            movement.bend().norm() + turn * (movement.shift.norm() + turn * self.shapes[self.smaller()].radius())
        };
        // Beyond that, a little of a bend may be a jump, and the rest is a crease. A jump happens only once.
        let may_jump = self.solved && self.remembered.iter().all(|old| old.overlap < SLIGHT);
        let carried = bulge(0) + bulge(1);
        let jump = if may_jump { GRAZE } else { 0.0 };
        for contact in contacts {
            let bend = travel.min(-contact.normal.dot(&contact.stray));
            contact.overlap = contact.overlap.max(-contact.gap - curve.max(bend.min(carried)).max(bend - jump));
        }
    }

    /// Whether a concave pair starts so deep that its manifold tells nothing of its curve.
    #[inline]
    fn is_tangled(&self, overlap: f64) -> bool {
        overlap > TANGLED * FINEST && !self.is_convex() && overlap > TANGLED * self.fineness()
    }

    /// Whether the curve of a corner's path could take one convex shape halfway through the other, where their
    /// manifold would show the wrong side. Such a pair is walked along its path, as a concave one is.
    #[inline(always)]
    fn may_turn_through(&self) -> bool {
        let turn = self.movements[0].turn.norm_squared().max(self.movements[1].turn.norm_squared());
        turn > WALKED_TURN * WALKED_TURN
            && self.swing * turn.sqrt() > self.shapes[0].thickness() + self.shapes[1].thickness()
    }

    /// A plane can touch a mesh only where it touches its hull.
    fn hull_and_plane(&self) -> Option<[&Shape; 2]> {
        match self.shapes {
            [Shape::Mesh(mesh), plane @ Shape::Plane] => Some([mesh.hull()?, plane]),
            [plane @ Shape::Plane, Shape::Mesh(mesh)] => Some([plane, mesh.hull()?]),
            _ => None,
        }
    }

    /// Appends the manifold after the share `time` of the step to a pool.
    #[inline]
    fn measure(&self, time: f64, reach: f64, narrow: &mut NarrowPhase, pool: &mut Vec<Point>) -> Manifold {
        let from = pool.len();
        let first = self.movements[0].at(time);
        let second = self.movements[1].at(time);
        let Some(meshes) = self.meshes else {
            let clearance = list_manifold(self.shapes, None, [&first, &second], reach, narrow, pool);
            return Manifold { points: from..pool.len(), reach: reach.max(clearance) };
        };
        // A fast mesh has all its features within reach. Only the nearest band that holds any is listed.
        let mut band = BAND * meshes[0].bounds.half().norm().min(meshes[1].bounds.half().norm());
        loop {
            list_manifold(self.shapes, self.meshes, [&first, &second], band.min(reach), narrow, pool);
            if pool.len() > from || band >= reach || !reach.is_finite() {
                break;
            }
            band *= 2.0;
        }
        Manifold { points: from..pool.len(), reach }
    }

    fn was_loaded(&self, key: u64) -> bool {
        self.remembered.iter().any(|old| old.key == key && old.is_loaded())
    }

    /// The overlap that the solver knew it was leaving. Solving again would not mend that.
    fn expected_depth(&self, contacts: &[Contact], overlap: f64) -> f64 {
        if contacts.is_empty() {
            overlap
        } else {
            contacts.iter().fold(0.0, |depth, contact| (-self.predicted(contact)).max(depth))
        }
    }

    /// Thins out `contacts[first..]`. One that carried load is favoured, so that the set stays steady.
    fn reduce(&self, reducer: &mut Reducer, contacts: &mut Vec<Contact>, first: usize) {
        if contacts.len() > first + 1 {
            let bonus = |contact: &Contact| if self.was_loaded(contact.key) { LOADED_BONUS } else { 0.0 };
            let describe =
                |contact: &Contact| (contact.arms[0], contact.normal, self.predicted(contact) - bonus(contact));
            reducer.reduce(contacts, first, Reduction { motion: MARGIN, floor: LEVEL, cap: self.cap }, describe);
        }
    }

    /// The contact of a point that was measured after the share `time` of the step.
    #[inline]
    fn contact(&self, pair: PairId, point: &Point, time: f64, overlap: f64) -> Contact {
        // Points that touch become one, so that equal and opposite impulses make no couple.
        let middle = if point.gap < 2.0 * MARGIN { point.normal * (0.5 * point.gap) } else { Vector::zeros() };
        let mut arms = [point.arms[0] - middle, point.arms[1] + middle];
        let mut normal = point.normal;
        let mut gap = point.gap;
        if time > 0.0 {
            // The solver's twists are those of the start. So undo the turn that the two have in common,
            // which is the slower one's, and carry the gap back along the rest of the motion.
            let [first, second] = self.movements.map(|movement| movement.turn);
            let common = if first.norm_squared() < second.norm_squared() { first } else { second };
            if common != Vector::zeros() {
                let back = Rotation3::new(common * -time);
                (arms, normal) = (arms.map(|arm| back * arm), back * normal);
            }
            gap -= time * self.opening(&arms, &normal);
        }
        let overlap = (-leveled(point.gap)).max(0.0).min(overlap);
        Contact {
            pair,
            key: point.key,
            arms,
            normal,
            gap: leveled(gap),
            separation: gap,
            room: 0.0,
            overlap,
            impulse: Vector::zeros(),
            couple: Vector::zeros(),
            revised: true,
            measured_at_end: false,
            stray: Vector::zeros(),
            is_at_start: time == 0.0,
            trace: self.pen.map_or(0, |pen| pen.note(Entry::Measured(pen.sighting(pair, point, time)))),
        }
    }
}
