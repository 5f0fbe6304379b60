//! A contact as the solver needs it, and how it inherits its impulse from the last step.

pub(crate) mod journal;
pub(crate) mod skin;

use crate::{Anchor, Movement, SkinContact, Vector};
use journal::{Entry, Pen, Trace};
use nalgebra::Vector3;

/// Two groups, then two colliders. Pairs, and so contacts, are always in this order.
pub(crate) type PairId = [u32; 4];

/// What a step hands on to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    pub(crate) contacts: Vec<Contact>,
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
        self.skin_contacts.clone_from(&other.skin_contacts);
        self.skin_overlap = other.skin_overlap;
    }

    /// Takes from `other` the contacts of the chosen colliders and skins, in place of its own.
    pub fn adopt(&mut self, other: &Self, is_collider: impl Fn(usize) -> bool, is_skin: impl Fn(usize) -> bool) {
        let is_chosen = |contact: &Contact| contact.colliders().into_iter().any(&is_collider);
        replace_sorted(&mut self.contacts, &other.contacts, is_chosen, |contact| contact.pair);
        let is_chosen = |contact: &SkinContact| is_skin(contact.patch.skin);
        replace_sorted(&mut self.skin_contacts, &other.skin_contacts, is_chosen, |contact| contact.key);
        if other.skin_contacts.iter().any(is_chosen) || self.skin_overlap.is_none() {
            self.skin_overlap = other.skin_overlap.map(|overlap| overlap.max(self.skin_overlap.unwrap_or(0.0)));
        }
    }

    /// Adds the chosen contacts of `other`, with their impulses times `weight`. One that is here already, with the same
    /// normal, only gains the impulse; any other would leave its cone that way.
    pub fn accumulate(&mut self, other: &Self, weight: impl Fn(&Contact) -> f64, skin_weight: impl Fn(usize) -> f64) {
        let is_level = |first: &Vector, second: &Vector| (first - second).norm_squared() < 1e-24;
        for contact in other.contacts.iter().filter(|contact| contact.is_loaded()) {
            let from = self.contacts.partition_point(|known| known.pair < contact.pair);
            let count = self.contacts[from..].iter().take_while(|known| known.pair == contact.pair).count();
            let weight = weight(contact);
            let mut contact =
                Contact { impulse: contact.impulse * weight, couple: contact.couple * weight, ..*contact };
            let is_twin = |known: &&mut Contact| known.key == contact.key && is_level(&known.normal, &contact.normal);
            match self.contacts[from..from + count].iter_mut().find(is_twin) {
                Some(twin) => {
                    let share = contact.impulse.dot(&twin.normal) / (contact.impulse + twin.impulse).dot(&twin.normal);
                    contact.arms = [0, 1].map(|side| twin.arms[side].lerp(&contact.arms[side], share.min(1.0)));
                    contact.take_load(twin);
                    *twin = contact;
                }
                None => self.contacts.insert(from + count, contact),
            }
        }
        for contact in other.skin_contacts.iter().filter(|contact| contact.is_loaded()) {
            let impulse = contact.impulse * skin_weight(contact.patch.skin);
            let place = self.skin_contacts.partition_point(|known| known.key <= contact.key);
            self.skin_contacts.insert(place, SkinContact { impulse, ..*contact });
        }
    }

    /// Forgets the contacts whose colliders are chosen. One on a skin has one collider, or none.
    pub fn forget(&mut self, is_chosen: impl Fn(&[usize]) -> bool) {
        self.contacts.retain(|contact| !is_chosen(&contact.colliders()));
        self.skin_contacts.retain(|contact| !matches!(contact.other, Anchor::Collider(own, _) if is_chosen(&[own])));
    }

    /// Forgets every contact.
    pub fn clear(&mut self) {
        self.contacts.clear();
        self.skin_contacts.clear();
        self.skin_overlap = None;
    }

    /// For when each collider's origin has moved over its shape by `shift`, in world axes.
    pub fn move_origins(&mut self, shift: impl Fn(usize) -> Vector3<f64>) {
        for contact in &mut self.contacts {
            contact.arms = [0, 1].map(|side| contact.arms[side] - shift(contact.colliders()[side]));
        }
        for contact in &mut self.skin_contacts {
            if let Anchor::Collider(collider, arm) = &mut contact.other {
                *arm -= shift(*collider);
            }
        }
    }
}

/// Swaps the chosen items of one sorted list for those of another, by a merge from the back.
fn replace_sorted<T: Copy, K: Ord>(
    list: &mut Vec<T>,
    other: &[T],
    is_chosen: impl Fn(&T) -> bool,
    key: impl Fn(&T) -> K,
) {
    list.retain(|item| !is_chosen(item));
    let mut kept = list.len();
    list.extend(other.iter().filter(|item| is_chosen(item)));
    let mut place = list.len();
    for item in other.iter().rev().filter(|item| is_chosen(item)) {
        while kept > 0 && key(&list[kept - 1]) > key(item) {
            (kept, place) = (kept - 1, place - 1);
            list[place] = list[kept];
        }
        place -= 1;
        list[place] = *item;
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
    /// The same for the torque of rolling and torsional friction.
    pub couple: Vector3<f64>,
    /// How far the first point is expected to stray from the second because their paths curve. Its normal part is in
    /// `gap` already; friction has to allow for the rest. In a [`Memory`], it is that of a whole step.
    pub stray: Vector3<f64>,
    /// Whether its arms and its normal are those of the start pose.
    pub(crate) is_at_start: bool,
    /// Whether the latest search changed this pair's contacts.
    pub revised: bool,
    /// Its latest entry in a [`Journal`](crate::Journal), if one is kept.
    pub(crate) trace: Trace,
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

    /// Adds another's impulses to its own.
    #[inline(always)]
    pub(crate) fn take_load(&mut self, other: &Self) {
        self.impulse += other.impulse;
        self.couple += other.couple;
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
            contact.take_load(old);
        }
    }
}

/// Gives each contact the stray of the earlier one with its key, or else of the nearest, times `scale`. With `bends`,
/// the gaps of the start pose take its normal part.
#[inline]
pub(crate) fn inherit_strays(
    earlier: &[Contact],
    contacts: &mut [Contact],
    scale: f64,
    bends: bool,
    pen: Option<Pen<'_>>,
) {
    for contact in contacts {
        let distance = |old: &&Contact| (contact.arms[0] - old.arms[0]).norm_squared();
        let alike = || earlier.iter().filter(|old| contact.normal.dot(&old.normal) > 0.7);
        let nearest = || alike().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let Some(old) = alike().find(|old| old.key == contact.key).or_else(nearest) else { continue };
        contact.stray = old.stray * scale;
        let bends = bends && contact.is_at_start;
        contact.note(pen, |_, own| Entry::Inherited { own: own.trace, earlier: old.trace, scale, bends });
        if bends {
            contact.gap += contact.normal.dot(&contact.stray);
        }
    }
}
