//! The skins of flexible bodies: their motion for collision, and their contacts in the solver's form.

use super::interval::Interval;
use super::island::Pass;
use crate::model::Collider;
use crate::{Model, State, Vector};
use stiction_collision::{Anchor, Patch, SkinContact, SkinMotion};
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

pub(super) fn motions<'a>(
    model: &Model,
    state: &'a State,
    interval: &Interval<'_>,
    velocities: &'a [f64],
) -> Vec<SkinMotion<'a>> {
    let motion = |flexible: &crate::flexible::FlexibleData| SkinMotion {
        positions: flexible.nodes(state),
        velocities: flexible.rates(velocities),
        is_absent: !interval.has(flexible.surface.mount.mechanism),
    };
    model.flexibles.iter().map(motion).collect()
}

fn patches(contact: &SkinContact) -> impl Iterator<Item = Patch> {
    std::iter::once(contact.patch).chain(if let Anchor::Skin(patch) = contact.other { Some(patch) } else { None })
}

/// One port for each side that a contact has on this skin, in the contacts' order.
pub(super) fn ports(pass: &Pass<'_>, skin: usize) -> Vec<NodalPort> {
    let solid = &pass.model.flexibles[skin].solid;
    let port = |patch: Patch| {
        let (mut port, nodes) =
            (NodalPort::default(), patch.nodes.into_iter().map(|node| node as usize).zip(patch.weights));
        port.nodes = nodes.filter(|&(node, weight)| weight > 0.0 && !solid.pinned[node]).collect();
        port.mobility = port.nodes.iter().map(|&(node, weight)| weight * solid.mobility(node)).sum();
        port
    };
    pass.skin_contacts.iter().flat_map(patches).filter(|patch| patch.skin == skin).map(port).collect()
}

/// `handles` is by mechanism, and `used` counts each skin's [`ports`] so far.
pub(super) fn skin_row(pass: &Pass<'_>, handles: &[Handle], used: &mut [usize], contact: &SkinContact) -> Contact {
    let (Pass { model, frames, state, .. }, sides) = (pass, pass.model.skin_sides(contact));
    let (mut ports, mut arms) = ([Port::GROUND; 2], [Vector::zeros(); 2]);
    for (side, patch) in patches(contact).enumerate() {
        ports[side] = handles[sides[side].mount.mechanism].port(used[patch.skin]);
        used[patch.skin] += 1;
    }
    let mut drift = contact.drift * (1.0 / pass.interval.length);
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
    let mut row = Contact::new(ports, arms, contact.normal, model.contact_law(pass.state, sides).friction);
    row.bias = row.frame.tr_mul(&drift);
    // The gap has the normal part of the contact's own drift already.
    row.bias.x += (contact.gap + contact.overlap - contact.normal.dot(&contact.drift)) / pass.interval.length;
    row
}
