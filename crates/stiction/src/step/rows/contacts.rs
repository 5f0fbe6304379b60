//! A contact in the solver's form, whether rigid or on a skin.

use super::{Pass, spring_terms};
use crate::Vector;
use crate::model::Collider;
use stiction_solver::{Contact, Handle, Port};

/// A contact and the others of its pair, which follow each other.
pub(in crate::step) fn siblings(
    contacts: &[stiction_collision::Contact],
    index: usize,
) -> impl Iterator<Item = &stiction_collision::Contact> {
    let is_own = move |other: &&stiction_collision::Contact| other.colliders() == contacts[index].colliders();
    contacts[..index].iter().rev().take_while(is_own).chain(contacts[index..].iter().take_while(is_own))
}

/// The share of a compliant pair's stiffness that each of its contacts has. The pair's force is then
/// the stiffness times its deepest overlap, at however many points it touches.
fn compliant_share(contacts: &[stiction_collision::Contact], index: usize) -> f64 {
    let (count, deepest, sum) = siblings(contacts, index)
        .fold((0.0, 0.0, 0.0), |(count, deepest, sum), own| (count + 1.0, own.overlap.max(deepest), sum + own.overlap));
    if sum > 0.0 { deepest / sum } else { 1.0 / count }
}

/// Where a contact acts on one side. The arm is from that side's reference point.
#[derive(Clone, Copy)]
pub(in crate::step) struct End {
    pub port: Port,
    arm: Vector,
}

impl Default for End {
    fn default() -> Self {
        Self { port: Port::GROUND, arm: Vector::zeros() }
    }
}

impl End {
    /// At a point that is `arm` from a collider's origin. `handles` is by mechanism.
    #[inline(always)]
    pub fn on(pass: &Pass<'_>, handles: &[Handle], index: usize, arm: &Vector) -> Self {
        let Collider { mount, moves, yields, .. } = &pass.model.colliders[index];
        Self {
            port: if *yields { handles[mount.mechanism].port(mount.link) } else { Port::GROUND },
            arm: if *moves { pass.frames.offsets[index] + arm } else { Vector::zeros() },
        }
    }
}

/// What every contact has.
pub(in crate::step) struct Touch<'a> {
    pub sides: [&'a Collider; 2],
    pub ends: [End; 2],
    pub normal: Vector,
    /// How far (m) it may close within the sub-step, and how far its points stray on their curved paths.
    pub room: f64,
    pub stray: Vector,
}

impl Touch<'_> {
    #[inline(always)]
    pub fn row(&self, pass: &Pass<'_>, friction: f64) -> Contact {
        let Pass { model, frames, state, interval, .. } = pass;
        let [first, second] = &self.ends;
        let mut row = Contact::new([first.port, second.port], [first.arm, second.arm], self.normal, friction);
        if self.stray != Vector::zeros() {
            row.bias = row.frame.tr_mul(&self.stray) * (1.0 / interval.length);
        }
        row.bias.x = self.room / interval.length;
        // To the solver, a prescribed body is ground that moves.
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            if self.sides[side].moves && !self.sides[side].yields {
                let velocity =
                    model.link_twist(&frames.now, &state.velocities, &self.sides[side].mount).at(&self.ends[side].arm);
                row.bias += row.frame.tr_mul(&velocity) * sign;
            }
        }
        row
    }
}

/// A rigid one. Its gap may close within the sub-step, and its overlap may not grow. `handles` is by mechanism.
#[inline(always)]
pub(in crate::step) fn contact_row(pass: &Pass<'_>, handles: &[Handle], index: usize) -> Contact {
    let Pass { model, state, interval, contacts, .. } = pass;
    let contact = &pass.contacts[index];
    let [first, second] = contact.colliders();
    let sides = [&model.colliders[first], &model.colliders[second]];
    let ends = [End::on(pass, handles, first, &contact.arms[0]), End::on(pass, handles, second, &contact.arms[1])];
    let touch =
        Touch { sides, ends, normal: contact.normal, room: contact.gap + contact.overlap, stray: contact.stray };
    let law = model.contact_law(state, sides);
    let mut row = touch.row(pass, law.friction);
    if let Some(gains) = law.spring {
        // It may close in the middle of a sub-step, where only an implicit spring can see it. So it counts on no mass.
        let gains = gains.map(|gain| gain * compliant_share(contacts, index));
        let kick = pass.kick(contact);
        let (pull, compliance) =
            spring_terms(gains[0], interval.resistance(gains, kick, || 0.0), kick, -contact.overlap);
        (row.bias.x, row.compliance[0]) = (row.bias.x + pull, compliance);
    }
    row
}
