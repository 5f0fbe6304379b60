//! The skins of flexible bodies: their motion for collision, and their contacts in the solver's form.

use super::{End, Pass, Touch};
use crate::model::Collider;
use crate::step::interval::Interval;
use crate::{Model, State};
use stiction_collision::{Anchor, Patch, SkinContact, SkinMotion};
use stiction_solver::{Contact, Handle, NodalPort};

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

pub(crate) fn motions<'a>(
    model: &Model,
    state: &'a State,
    interval: &Interval<'_>,
    velocities: &'a [f64],
) -> Vec<SkinMotion<'a>> {
    let motion = |flexible: &crate::model::flexible::FlexibleData| SkinMotion {
        positions: flexible.nodes(state),
        velocities: flexible.rates(velocities),
        is_absent: !interval.has(flexible.surface.mount.mechanism),
    };
    model.flexibles.iter().map(motion).collect()
}

fn patches(contact: &SkinContact) -> impl Iterator<Item = Patch> {
    std::iter::once(contact.patch).chain(if let Anchor::Skin(patch) = contact.other { Some(patch) } else { None })
}

/// One port for each node that a body holds, and then for each side that an island's contacts have on this skin.
pub(crate) fn ports(pass: &Pass<'_>, contacts: &[usize], skin: usize) -> Vec<NodalPort> {
    let flexible = &pass.model.flexibles[skin];
    let port = |patch: Patch| {
        let nodes = patch.nodes.into_iter().map(|node| node as usize).zip(patch.weights);
        nodes.filter(|&(node, weight)| weight > 0.0 && !flexible.solid.pinned[node]).collect()
    };
    let touched =
        contacts.iter().flat_map(|&index| patches(&pass.skin_contacts[index])).filter(|patch| patch.skin == skin);
    flexible.held.iter().map(|&node| vec![(node, 1.0)]).chain(touched.map(port)).collect()
}

/// `handles` is by mechanism, and `used` counts each skin's [`ports`] so far.
pub(crate) fn skin_row(pass: &Pass<'_>, handles: &[Handle], used: &mut [usize], contact: &SkinContact) -> Contact {
    let sides = pass.model.skin_sides(contact);
    let mut ends = [End::default(); 2];
    for (side, patch) in patches(contact).enumerate() {
        ends[side].port = handles[sides[side].mount.mechanism].port(used[patch.skin]);
        used[patch.skin] += 1;
    }
    if let Anchor::Collider(collider, arm) = &contact.other {
        ends[1] = End::on(pass, handles, *collider, arm);
    }
    let friction = pass.model.contact_law(pass.state, sides).friction;
    Touch { sides, ends, normal: contact.normal, room: contact.gap + contact.overlap, stray: contact.drift }
        .row(pass, friction)
}
