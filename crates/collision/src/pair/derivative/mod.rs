//! Contacts on the tape: each entry of a [`Journal`] is done again, with its derivative.

mod features;
mod motion;
mod points;

pub use motion::TracedMovement;
pub(crate) use points::{SAME_POINT, TracedPoint};

use super::leveled;
use crate::contact::journal::{Entry, Journal, Sighting, Trace};
use crate::tolerances::{GRAZE, LEVEL, MARGIN, RAMP};
use crate::{Contact, Point, Scene, Vector};
use features::trace_features;
use motion::{TracedRelative, sliding};
use points::Differences;
use stiction_tape::{DerivativeFlags, Frame, Inputs, Rotation, Scalar, Triple};

/// Two gaps (m) are one, to rounding.
const SAME_GAP: f64 = 1e-11;
/// A literal derivative is flagged within this share of [`LEVEL`] from the edge of that band, where a step has a kink.
const EDGE: f64 = 0.02;
/// A walk that only halves its strides stops at multiples of this share of a step, however the shapes move.
const HALVED: f64 = 1.0 / 1024.0;

/// Gives the colliders' motions, by the number of the search that went along them.
pub trait TracedMotions {
    /// A collider's pose at the start.
    fn start(&self, search: usize, collider: usize) -> Frame;

    /// All of its movement.
    fn movement(&self, search: usize, collider: usize) -> TracedMovement;
}

/// As a [`Contact`].
#[derive(Clone, Copy, Default)]
pub struct TracedContact {
    /// The point on each side, from its collider's origin.
    pub arms: [Triple; 2],
    /// From the second collider into the first.
    pub normal: Triple,
    /// As the constraint sees it.
    pub gap: Scalar,
    /// Of the first point from the second.
    pub stray: Triple,
    /// Its gap with no allowances, and that of its point when it was measured.
    separation: Scalar,
    measured: Scalar,
}

/// What has been put on the tape of one step's contacts.
pub struct Traces {
    /// The strays of the contacts that the step was handed.
    strays: Inputs,
    /// Whether gaps within [`LEVEL`] keep the step's own slopes, which are zero, or those of their deepest neighbour.
    is_literal: bool,
    contacts: Vec<Option<TracedContact>>,
    times: Vec<(usize, Scalar)>,
    differences: Differences,
}

/// Puts contacts on the tape.
pub struct Tracing<'a> {
    traces: &'a mut Traces,
    scene: &'a Scene,
    motions: &'a dyn TracedMotions,
    entries: std::sync::MutexGuard<'a, Vec<Entry>>,
}

impl Traces {
    /// `strays` has three inputs for each contact that the step was handed.
    pub fn new(strays: Inputs, is_literal: bool) -> Self {
        Self { strays, is_literal, contacts: Vec::new(), times: Vec::new(), differences: Differences::default() }
    }

    /// For the contacts that `journal` has so far.
    pub fn of<'a>(&'a mut self, journal: &'a Journal, scene: &'a Scene, motions: &'a dyn TracedMotions) -> Tracing<'a> {
        let entries = journal.entries();
        self.contacts.resize(entries.len(), None);
        Tracing { traces: self, scene, motions, entries }
    }
}

/// Points that touch become one.
fn joined_arms(point: &TracedPoint) -> [Triple; 2] {
    if point.gap.value >= 2.0 * MARGIN {
        return point.arms;
    }
    let middle = point.normal * (point.gap * 0.5);
    [point.arms[0] - middle, point.arms[1] + middle]
}

impl Tracing<'_> {
    /// A contact as it now is.
    pub fn contact(&mut self, contact: &Contact) -> TracedContact {
        let own = self.replay(contact.trace);
        let is_same =
            (own.gap.value - contact.gap).abs() < SAME_GAP && (own.stray.value - contact.stray).amax() < SAME_GAP;
        TracedContact { gap: own.gap.at(contact.gap).flagged(DerivativeFlags::NOT_COVERED.when(!is_same)), ..own }
    }

    /// The stray that a contact hands on to the next step.
    pub fn stray(&mut self, contact: &Contact) -> Triple {
        self.replay(contact.trace).stray
    }

    /// A contact's overlap: its own, or that of its pair's deepest point at the start.
    pub fn overlap(&mut self, contact: &Contact) -> Scalar {
        if contact.overlap == 0.0 {
            return Scalar::default();
        }
        let own = self.replay(contact.trace).measured;
        let difference = (contact.overlap + leveled(own.value)).abs();
        if difference < SAME_GAP || (difference < LEVEL && !self.traces.is_literal) {
            return (-self.leveled(own)).at(contact.overlap);
        }
        let explains = |entry: &Entry| match entry {
            Entry::Measured(seen) | Entry::Swept(seen) if seen.colliders == contact.colliders() && seen.time == 0.0 => {
                [seen.point.gap, leveled(seen.point.gap)].contains(&-contact.overlap)
            }
            _ => false,
        };
        match self.entries.iter().rposition(explains) {
            Some(index) => {
                let deepest = self.replay(index as Trace + 1).measured;
                -if deepest.value == -contact.overlap { deepest } else { self.leveled(deepest) }
            }
            None => Scalar::from(contact.overlap).flagged(DerivativeFlags::NOT_COVERED),
        }
    }

    fn movements(&self, search: usize, colliders: [usize; 2]) -> [TracedMovement; 2] {
        colliders.map(|collider| self.motions.movement(search, collider))
    }

    fn leveled(&self, separation: Scalar) -> Scalar {
        let value = leveled(separation.value);
        if !self.traces.is_literal {
            return if value == 0.0 { separation.at(value).lenient() } else { separation.at(value) };
        }
        let own = if value == 0.0 {
            value.into()
        } else {
            separation.map(value, if value == separation.value { 1.0 } else { RAMP })
        };
        own.flagged(DerivativeFlags::MODE_CHANGE.when((separation.value.abs() - LEVEL).abs() < EDGE * LEVEL))
    }

    /// The share of the step at which something was seen, which moves with the shapes if advancement found it.
    fn time(&mut self, seen: &Sighting) -> Scalar {
        if seen.time % HALVED == 0.0 {
            return seen.time.into();
        }
        let leads_here = |entry: &Entry| matches!(entry, Entry::Advanced(from, _, time, _) if (from.colliders, from.search, *time) == (seen.colliders, seen.search, seen.time));
        let index = self.entries.iter().rposition(leads_here).unwrap_or(usize::MAX);
        if let Some(known) = self.traces.times.iter().find(|known| known.0 == index) {
            return known.1;
        }
        let Some(&Entry::Advanced(from, facing, _, deepest)) = self.entries.get(index) else {
            return Scalar::from(seen.time).flagged(DerivativeFlags::NOT_COVERED);
        };
        let [first, second] = self.movements(seen.search, seen.colliders);
        let swing =
            first.swing(&self.scene.shapes[seen.colliders[0]]) + second.swing(&self.scene.shapes[seen.colliders[1]]);
        let speed = swing - self.point(&Sighting { point: facing, ..from }).normal.dot(first.shift - second.shift);
        let target = self.point(&Sighting { point: deepest, time: 0.0, ..from }).gap.min(0.0) - GRAZE;
        let time = self.time(&from) + (self.point(&from).gap - target) / speed;
        let time = time.at(seen.time).flagged(DerivativeFlags::NOT_COVERED.when((time.value - seen.time).abs() > 1e-6));
        self.traces.times.push((index, time));
        time
    }

    fn point(&mut self, seen: &Sighting) -> TracedPoint {
        let frames = if seen.time == 0.0 {
            seen.colliders.map(|collider| self.motions.start(seen.search, collider))
        } else {
            let time = self.time(seen);
            self.movements(seen.search, seen.colliders).map(|movement| movement.at(time))
        };
        let meshes = self.scene.as_meshes(seen.colliders);
        match meshes.and_then(|meshes| trace_features(meshes, &[frames], &seen.point)) {
            Some((point, _)) => TracedPoint { gap: point.gap.at(seen.point.gap), ..point },
            None => self.traces.differences.trace(self.scene, seen, &frames, self.traces.is_literal),
        }
    }

    /// As [`Search::contact`](super::Search::contact).
    fn contact_of(&mut self, seen: &Sighting, point: &TracedPoint) -> TracedContact {
        let mut arms = joined_arms(point);
        let mut normal = point.normal;
        let mut gap = point.gap;
        if seen.time > 0.0 {
            let time = self.time(seen);
            let movements = self.movements(seen.search, seen.colliders);
            let [first, second] = movements.map(|movement| movement.turn);
            let common = if first.value.norm_squared() < second.value.norm_squared() { first } else { second };
            let back = Rotation::by(common * -time);
            (arms, normal) = (arms.map(|arm| back.apply(arm)), back.apply(normal));
            gap -= time * normal.dot(sliding(&movements, &arms));
        }
        TracedContact {
            arms,
            normal,
            gap: self.leveled(gap),
            separation: gap,
            measured: point.gap,
            stray: Triple::default(),
        }
    }

    fn swept(&mut self, seen: &Sighting) -> TracedContact {
        let movements = self.movements(seen.search, seen.colliders);
        let poses = [0.0, 1.0].map(|time| movements.map(|movement| movement.at(time.into())));
        let meshes = self.scene.as_meshes(seen.colliders);
        let (point, end) = meshes.and_then(|meshes| trace_features(meshes, &poses, &seen.point)).unwrap_or_default();
        let own = self.contact_of(seen, &point);
        TracedContact { gap: own.gap + (end - point.gap) - own.normal.dot(sliding(&movements, &own.arms)), ..own }
    }

    /// As [`Search::mean_arms`](super::Search::mean_arms).
    fn leaned(&mut self, seen: &Sighting, arriving: Point, mover: usize) -> TracedContact {
        let movements = self.movements(seen.search, seen.colliders);
        let deepest = self.point(seen);
        let arriving = self.point(&Sighting { point: arriving, ..*seen });
        let swept = (movements[0].turn - movements[1].turn).cross(deepest.arms[mover]) * [0.5, -0.5][mover];
        let swept = swept.add_scaled(deepest.normal, -deepest.normal.dot(swept));
        let ending = |point: &TracedPoint| point.gap + point.normal.dot(sliding(&movements, &point.arms));
        let after = ending(&deepest) - ending(&arriving);
        let before = (arriving.gap - deepest.gap).max(0.0);
        let share = if after.value > 0.0 { after / (after + before) } else { Scalar::default() };
        let arms = [0, 1].map(|side| deepest.arms[side].lerp(arriving.arms[side], share) + swept);
        self.contact_of(seen, &TracedPoint { arms, ..deepest })
    }

    /// As `Curve::aim`.
    fn aimed(&mut self, own: TracedContact, seen: &Sighting) -> TracedContact {
        let movements = self.movements(seen.search, seen.colliders);
        let end = self.point(seen);
        let relative = TracedRelative::new(&movements);
        let straight = sliding(&movements, &own.arms);
        let end_arm = relative.frame.undo(joined_arms(&end)[relative.mover]);
        let beyond = relative.slip((own.arms[relative.mover] + end_arm) * 0.5) - straight;
        let bend = end.gap - own.separation - own.normal.dot(straight);
        TracedContact {
            gap: own.gap + bend - own.normal.dot(own.stray),
            stray: beyond.add_scaled(own.normal, bend - own.normal.dot(beyond)),
            ..own
        }
    }

    fn replay(&mut self, trace: Trace) -> TracedContact {
        let Some(index) = (trace as usize).checked_sub(1) else { return TracedContact::default() };
        if let Some(known) = self.traces.contacts[index] {
            return known;
        }
        let contact = match self.entries[index] {
            Entry::Remembered(number, stray) => {
                TracedContact { stray: self.traces.strays.triple(3 * number, stray), ..Default::default() }
            }
            Entry::Measured(seen) | Entry::Advanced(seen, ..) => {
                let point = self.point(&seen);
                self.contact_of(&seen, &point)
            }
            Entry::Swept(seen) => self.swept(&seen),
            Entry::Leaned(seen, arriving, mover) => self.leaned(&seen, arriving, mover),
            Entry::Aimed(own, seen) => {
                let own = self.replay(own);
                self.aimed(own, &seen)
            }
            Entry::Leveled { own, deepest } => {
                let is_deepest = own == deepest;
                let own = self.replay(own);
                let deepest = self.replay(deepest);
                let gap = own.gap + self.leveled(deepest.separation) - self.leveled(own.separation);
                let is_tied = !is_deepest && (own.separation.value - deepest.separation.value).abs() < 100.0 * SAME_GAP;
                let gap = if self.traces.is_literal {
                    gap.flagged(DerivativeFlags::MODE_CHANGE.when(is_tied && !gap.is_constant()))
                } else {
                    gap + (own.gap - gap).at(0.0).lenient()
                };
                TracedContact { gap, ..own }
            }
            Entry::Inherited { own, earlier, scale, bends } => {
                let own = self.replay(own);
                let stray = self.replay(earlier).stray * scale;
                TracedContact { gap: if bends { own.gap + own.normal.dot(stray) } else { own.gap }, stray, ..own }
            }
            Entry::Unbent(own) => {
                let own = self.replay(own);
                TracedContact { gap: own.gap - own.normal.dot(own.stray), stray: Vector::zeros().into(), ..own }
            }
            Entry::Handed { own, colliders, search, scale, is_carried } => {
                let own = self.replay(own);
                let movements = self.movements(search, colliders);
                let relative = TracedRelative::new(&movements);
                let stray = if is_carried {
                    relative.slip(own.arms[relative.mover]) - sliding(&movements, &own.arms)
                } else {
                    own.stray
                };
                TracedContact { stray: relative.frame.apply(stray) * scale, ..own }
            }
        };
        self.traces.contacts[index] = Some(contact);
        contact
    }
}
