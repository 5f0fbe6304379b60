//! A contact as the solver needs it, and how it inherits its impulse from the last step.

use crate::{Movement, SkinContact, Vector};
use nalgebra::Vector3;

/// Two groups, then two colliders. Pairs, and so contacts, are always in this order.
pub(crate) type PairId = [u32; 4];

/// What a step's curved paths added to the motion of a pair that was carried together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Drift {
    pub pair: PairId,
    /// At the first collider's origin.
    pub shift: Vector,
    pub turn: Vector,
}

/// What a step hands on to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    pub(crate) contacts: Vec<Contact>,
    pub(crate) drifts: Vec<Drift>,
    pub(crate) skin_contacts: Vec<SkinContact>,
    /// The deepest overlap of a skin after the last step, if there was one.
    pub(crate) skin_overlap: Option<f64>,
}

impl Memory {
    /// The step's contacts, with their impulses.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    /// Those of the skins.
    pub fn skin_contacts(&self) -> &[SkinContact] {
        &self.skin_contacts
    }

    /// Call this when a collider has been moved from outside: every pair is then measured afresh.
    pub fn disturb(&mut self) {
        self.contacts.iter_mut().for_each(|contact| contact.room = 0.0);
        self.skin_overlap = None;
    }

    /// Becomes a copy of `other`, and keeps the room that it has grown.
    pub fn assign(&mut self, other: &Self) {
        self.contacts.clone_from(&other.contacts);
        self.drifts.clone_from(&other.drifts);
        self.skin_contacts.clone_from(&other.skin_contacts);
        self.skin_overlap = other.skin_overlap;
    }
}

/// The constraint `gap` + h n·(v₀ − v₁) ≥ 0 on the velocities of two points during a step of length h.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    pub(crate) pair: PairId,
    pub(crate) key: u64,
    /// Whether it was measured at the end of a motion, and so holds only for that one.
    pub(crate) measured_at_end: bool,
    /// The point on each side, from its collider's origin, in world axes.
    pub arms: [Vector3<f64>; 2],
    /// From the second collider into the first.
    pub normal: Vector3<f64>,
    /// The gap before the step, as the constraint sees it. If it was measured later along the motion,
    /// it has been carried back linearly.
    pub gap: f64,
    /// `gap` as it was measured, without its allowances. In a [`Memory`], it is that after the step.
    pub(crate) separation: f64,
    /// In a [`Memory`], how much further its pair may move before it must be measured again.
    pub(crate) room: f64,
    /// How much real overlap there was before the step. It should be undone gently.
    pub overlap: f64,
    /// On the first collider, in world axes: a guess until the caller writes the solved one here.
    pub impulse: Vector3<f64>,
    /// How far the first point is expected to stray from the second because their paths curve. Its
    /// normal part is in `gap` already; friction has to allow for the rest.
    pub drift: Vector3<f64>,
    /// Whether `gap` has yet to allow for the curving of the paths.
    pub(crate) is_straight: bool,
    /// Whether the latest search changed this pair's contacts.
    pub revised: bool,
}

impl Contact {
    /// How much deeper (m) the colliders' `movements` drive it than it was, to first order.
    #[inline]
    pub fn added_overlap(&self, movements: &[Movement]) -> f64 {
        let [first, second] = [0, 1].map(|side| movements[self.colliders()[side]].displacement(&self.arms[side]));
        -(self.gap + self.overlap + self.normal.dot(&(first - second)))
    }

    /// The two colliders.
    #[inline]
    pub fn colliders(&self) -> [usize; 2] {
        [self.pair[2] as usize, self.pair[3] as usize]
    }

    /// Whether it carries a force.
    #[inline]
    pub(crate) fn is_loaded(&self) -> bool {
        self.impulse != Vector::zeros()
    }
}

/// Hands each earlier impulse of a pair to the contact with its key, or else to the nearest one.
#[inline]
pub(crate) fn inherit_impulses(earlier: &[Contact], contacts: &mut [Contact]) {
    for old in earlier.iter().filter(|old| old.is_loaded()) {
        let distance = |contact: &Contact| (contact.arms[0] - old.arms[0]).norm_squared();
        let nearest = || (0..contacts.len()).min_by(|&a, &b| distance(&contacts[a]).total_cmp(&distance(&contacts[b])));
        let heir = contacts.iter().position(|contact| contact.key == old.key).or_else(nearest);
        if let Some(contact) =
            heir.map(|index| &mut contacts[index]).filter(|contact| contact.normal.dot(&old.normal) > 0.7)
        {
            contact.impulse += old.impulse;
        }
    }
}
