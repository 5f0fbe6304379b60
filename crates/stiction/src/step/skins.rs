//! The contacts of flexible bodies: finding them, and putting them in the solver's form.

use super::frames::Frames;
use super::island_solver::Inputs;
use super::rows::{RECOVERY_SPEED, gap_bias};
use crate::model::Collider;
use crate::{BodyId, Model, State, Vector};
use stiction_collision::{Anchor, Memory, Patch, SkinContact, SkinDetector, SkinMotion};
use stiction_solver::{Contact, Handle, NodalPort, Port};

impl Model {
    /// What lies on each side of a skin's contact.
    pub(crate) fn skin_sides(&self, contact: &SkinContact) -> [&Collider; 2] {
        let other = match contact.other {
            Anchor::Skin(patch) => &self.flexibles[patch.skin].surface,
            Anchor::Collider(collider, _) => &self.colliders[collider],
        };
        [&self.flexibles[contact.patch.skin].surface, other]
    }
}

/// Does nothing in a model with no flexible body.
#[derive(Default)]
pub(super) struct Skins(SkinDetector);

fn motions<'a>(model: &Model, state: &'a State, velocities: &'a [f64]) -> Vec<SkinMotion<'a>> {
    model
        .flexibles
        .iter()
        .map(|flexible| SkinMotion { positions: flexible.nodes(state), velocities: flexible.rates(velocities) })
        .collect()
}

impl Skins {
    pub fn begin(&mut self, model: &Model, state: &State, frames: &Frames) {
        if !model.flexibles.is_empty() {
            self.0.begin(
                &model.scene,
                &frames.movements,
                &motions(model, state, &state.velocities),
                model.step,
                &state.memory,
            );
        }
    }

    /// Returns whether the solved `velocities` need other contacts.
    pub fn check(&mut self, model: &Model, state: &State, frames: &Frames, velocities: &[f64]) -> bool {
        !model.flexibles.is_empty()
            && self.0.check(
                &model.scene,
                &frames.movements,
                &motions(model, state, velocities),
                model.step,
                &state.memory,
            )
    }

    pub fn finish(&mut self, model: &Model, frames: &Frames, memory: &mut Memory) {
        if !model.flexibles.is_empty() {
            self.0.finish(&frames.movements, memory);
        }
    }

    pub fn contacts_mut(&mut self) -> &mut [SkinContact] {
        self.0.contacts_mut()
    }

    pub fn deepest(&self, model: &Model) -> Option<(f64, [BodyId; 2])> {
        self.0.deepest().map(|(depth, contact)| (depth, model.skin_sides(&contact).map(|side| side.body)))
    }
}

fn patches(contact: &SkinContact) -> impl Iterator<Item = Patch> {
    std::iter::once(contact.patch).chain(if let Anchor::Skin(patch) = contact.other { Some(patch) } else { None })
}

/// One port for each side that a contact has on this skin, in the contacts' order.
pub(super) fn ports(inputs: &Inputs<'_>, skin: usize) -> Vec<NodalPort> {
    let solid = &inputs.model.flexibles[skin].solid;
    let port = |patch: Patch| {
        let (mut port, nodes) =
            (NodalPort::default(), patch.nodes.into_iter().map(|node| node as usize).zip(patch.weights));
        port.nodes = nodes.filter(|&(node, weight)| weight > 0.0 && !solid.pinned[node]).collect();
        port.mobility = port.nodes.iter().map(|&(node, weight)| weight * solid.mobility(node)).sum();
        port
    };
    inputs.skin_contacts.iter().flat_map(patches).filter(|patch| patch.skin == skin).map(port).collect()
}

/// `handles` is by mechanism, and `used` counts each skin's [`ports`] so far.
pub(super) fn skin_row(inputs: &Inputs<'_>, handles: &[Handle], used: &mut [usize], contact: &SkinContact) -> Contact {
    let (Inputs { model, frames, state, .. }, sides) = (inputs, inputs.model.skin_sides(contact));
    let (mut ports, mut arms) = ([Port::GROUND; 2], [Vector::zeros(); 2]);
    for (side, patch) in patches(contact).enumerate() {
        ports[side] = handles[sides[side].mount.mechanism].port(used[patch.skin]);
        used[patch.skin] += 1;
    }
    let mut drift = contact.drift * (1.0 / model.step);
    if let Anchor::Collider(collider, arm) = contact.other
        && sides[1].moves
    {
        arms[1] = frames.offsets[collider] + arm;
        if sides[1].yields {
            ports[1] = handles[sides[1].mount.mechanism].port(sides[1].mount.link);
        } else {
            drift -= model.link_twist(&frames.now, &state.velocities, &sides[1].mount).at(&arms[1]);
        }
    }
    let mut row = Contact::new(ports, arms, contact.normal, model.contact_law(sides).friction);
    row.bias = row.frame.tr_mul(&drift);
    // The gap has the normal part of the contact's own drift already.
    row.bias.x += gap_bias(contact.gap, contact.overlap, model.step, RECOVERY_SPEED)
        - contact.normal.dot(&contact.drift) / model.step;
    row
}
