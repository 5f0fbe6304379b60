//! What a step knows of one pair of colliders, and what all kinds of pair share.

mod concave;
mod convex;
mod meshes;
mod resting;

use crate::contact::{Drift, PairId};
use crate::reduce::{Reducer, Reduction};
use crate::{Contact, MARGIN, Movement, NarrowPhase, Point, Shape, TriangleMesh, Vector, field};
use meshes::{MeshPools, Searched};
use nalgebra::Rotation3;
use std::ops::Range;

/// A path that cuts a shape by less than this (m) only grazes it, as on flush tiles.
const GRAZE: f64 = 10e-6;
/// Gaps within this (m) count as zero. Otherwise nanometres of solver error would decide which corner
/// of a flat pad takes the whole load, and a grasp would lose its hold against twisting.
const LEVEL: f64 = 1e-7;
/// The first band in which two meshes' fields are searched, as a share of the smaller one's radius.
const BAND: f64 = 0.01;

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
    /// Whether two meshes meet by their fields in this step: they start deep in each other, or tumble.
    by_fields: bool,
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
        (self.contacts, self.depth, self.is_resting, self.by_fields) = (0..0, 0.0, false, false);
        self.searched = None;
    }

    /// Whether a convex pair is known to be too far apart for `travel` to matter. What is left of that
    /// distance is known in the next step.
    #[inline(always)]
    pub fn stays_apart(&mut self, travel: f64, doubt: f64) -> bool {
        let is_apart = self.start.points.is_empty() && self.start.reach >= travel + 2.0 * MARGIN + doubt;
        if is_apart {
            (self.end, self.depth) = (Manifold { points: 0..0, reach: self.start.reach - travel }, 0.0);
        }
        is_apart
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
    pub meshes: Option<[&'a TriangleMesh; 2]>,
    pub movements: [&'a Movement; 2],
    /// How far turning and bent paths can bring the two together.
    pub swing: f64,
    /// How much nearer another solve may bring them.
    pub doubt: f64,
    /// The pair's contacts in the last step.
    pub remembered: &'a [Contact],
    /// Whether the motion is a solve's answer, and not only a guess.
    pub solved: bool,
    /// The pair's drift in the last step, which is the best guess for this one's.
    pub drift: Option<&'a Drift>,
    /// The most contacts that one search of a concave pair may add.
    pub cap: usize,
}

impl Search<'_> {
    #[inline(always)]
    fn relative_shift(&self) -> Vector {
        self.movements[0].shift - self.movements[1].shift
    }

    /// The change of gap over the whole step, to first order.
    #[inline(always)]
    fn opening(&self, arms: &[Vector; 2], normal: &Vector) -> f64 {
        normal.dot(&(self.movements[0].displacement(&arms[0]) - self.movements[1].displacement(&arms[1])))
    }

    #[inline(always)]
    fn predicted(&self, contact: &Contact) -> f64 {
        contact.gap + self.opening(&contact.arms, &contact.normal)
    }

    /// Brings the pair's contacts, `contacts[first..]`, up to date. Returns whether they changed.
    #[inline]
    pub fn revise(&self, pair: &mut Pair, pools: &mut Pools, contacts: &mut Vec<Contact>, first: usize) -> bool {
        let changed = if let Some(meshes) = self.meshes {
            self.revise_meshes(meshes, pair, pools, contacts, first)
        } else if self.shapes[0].is_convex() && self.shapes[1].is_convex() && !self.may_turn_through() {
            self.revise_convex(pair, pools, contacts, first)
        } else if let Some(shapes) = self.hull_and_plane() {
            Search { shapes, ..*self }.revise_convex(pair, pools, contacts, first)
        } else {
            self.revise_concave(pair, pools, contacts, first)
        };
        if let Some(drift) = self.drift {
            for contact in &mut contacts[first..] {
                contact.drift = drift.shift + drift.turn.cross(&contact.arms[0]);
                if std::mem::take(&mut contact.is_straight) {
                    contact.gap += contact.normal.dot(&contact.drift);
                }
            }
        }
        changed
    }

    /// Whether the curve of a corner's path could take one convex shape halfway through the other, where their
    /// manifold would show the wrong side. Such a pair is walked along its path, as a concave one is.
    #[inline(always)]
    fn may_turn_through(&self) -> bool {
        let turn = self.movements[0].turn.norm_squared().max(self.movements[1].turn.norm_squared());
        turn > 0.01 && self.swing * turn.sqrt() > self.shapes[0].thickness() + self.shapes[1].thickness()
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
        let (from, first, second) = (pool.len(), self.movements[0].at(time), self.movements[1].at(time));
        let Some(meshes) = self.meshes else {
            let clearance = narrow.list(self.shapes, [&first, &second], reach, pool);
            return Manifold { points: from..pool.len(), reach: reach.max(clearance) };
        };
        // A fast mesh has all its features within reach. Only the nearest band that holds any is listed.
        let mut band = BAND * meshes[0].bounds.half().norm().min(meshes[1].bounds.half().norm());
        loop {
            if self.shapes.iter().all(|shape| matches!(shape, Shape::Mesh(_) | Shape::Hull(_))) {
                field::collide_meshes(meshes, [&first, &second], band.min(reach), pool);
            } else {
                narrow.collide(self.shapes, [&first, &second], band.min(reach), pool);
            }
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
            let bonus = |contact: &Contact| if self.was_loaded(contact.key) { 0.2 * MARGIN } else { 0.0 };
            let describe =
                |contact: &Contact| (contact.arms[0], contact.normal, self.predicted(contact) - bonus(contact));
            reducer.reduce(contacts, first, Reduction { motion: MARGIN, floor: 1e-7, cap: self.cap }, describe);
        }
    }

    /// The contact of a point that was measured after the share `time` of the step.
    #[inline]
    fn contact(&self, pair: PairId, point: &Point, time: f64, overlap: f64) -> Contact {
        // Points that touch become one, so that equal and opposite impulses make no couple.
        let middle = if point.gap < 2.0 * MARGIN { point.normal * (0.5 * point.gap) } else { Vector::zeros() };
        let (mut arms, mut normal, mut gap) =
            ([point.arms[0] - middle, point.arms[1] + middle], point.normal, point.gap);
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
        let separation = gap;
        gap -= gap.clamp(-LEVEL, LEVEL);
        let overlap = (-point.gap - LEVEL).max(0.0).min(overlap);
        Contact {
            pair,
            key: point.key,
            arms,
            normal,
            gap,
            separation,
            room: 0.0,
            overlap,
            impulse: Vector::zeros(),
            revised: true,
            measured_at_end: false,
            drift: Vector::zeros(),
            is_straight: time == 0.0,
        }
    }
}
