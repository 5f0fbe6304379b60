//! A contact in the solver's form.

use super::spring_terms;
use crate::Vector;
use crate::step::island::Pass;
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

/// Its gap may close within the sub-step, and its overlap may not grow. `handles` is by mechanism.
#[inline(always)]
pub(in crate::step) fn contact_row(pass: &Pass<'_>, handles: &[Handle], index: usize) -> Contact {
    let (Pass { model, frames, state, interval, contacts, .. }, contact) = (pass, &pass.contacts[index]);
    let numbers = contact.colliders();
    let colliders = [&model.colliders[numbers[0]], &model.colliders[numbers[1]]];
    let (mut ports, mut arms) = ([Port::GROUND; 2], [Vector::zeros(); 2]);
    for side in 0..2 {
        let (collider, mount) = (colliders[side], &colliders[side].mount);
        if collider.moves {
            arms[side] = frames.offsets[numbers[side]] + contact.arms[side];
        }
        if collider.yields {
            ports[side] = handles[mount.mechanism].port(mount.link);
        }
    }
    let law = model.contact_law(state, colliders);
    let mut row = Contact::new(ports, arms, contact.normal, law.friction);
    if contact.stray != Vector::zeros() {
        row.bias = row.frame.tr_mul(&contact.stray) * (1.0 / interval.length);
    }
    row.bias.x = (contact.gap + contact.overlap) / interval.length;
    if let Some(gains) = law.spring {
        // It may close in the middle of a sub-step, where only an implicit spring can see it. So it counts on no mass.
        let (gains, kick) = (gains.map(|gain| gain * compliant_share(contacts, index)), pass.kick(contact));
        let (pull, compliance) =
            spring_terms(gains[0], interval.resistance(gains, kick, || 0.0), kick, -contact.overlap);
        (row.bias.x, row.compliance[0]) = (row.bias.x + pull, compliance);
    }
    // To the solver, a prescribed body is ground that moves.
    for (side, sign) in [(0, 1.0), (1, -1.0)] {
        if colliders[side].moves && !colliders[side].yields {
            let velocity = model.link_twist(&frames.now, &state.velocities, &colliders[side].mount).at(&arms[side]);
            row.bias += row.frame.tr_mul(&velocity) * sign;
        }
    }
    row
}
