//! A contact in the solver's form.

use super::island_solver::Inputs;
use super::rows::{compliant_share, compliant_terms, contact_bias};
use crate::Vector;
use stiction_solver::{Contact, Handle, Port};

/// `handles` is by mechanism.
#[inline(always)]
pub(super) fn contact_row(inputs: &Inputs<'_>, handles: &[Handle], index: usize) -> Contact {
    let (Inputs { model, frames, state, contacts, .. }, contact) = (inputs, &inputs.contacts[index]);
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
    let velocity =
        |side: usize| model.link_twist(&frames.now, &state.velocities, &colliders[side].mount).at(&arms[side]);
    let law = model.contact_law(colliders);
    let mut row = Contact::new(ports, arms, contact.normal, law.friction);
    if contact.drift != Vector::zeros() {
        row.bias = row.frame.tr_mul(&contact.drift) * (1.0 / model.step);
    }
    (row.bias.x, row.compliance[0]) = match law.spring {
        Some(gains) => {
            // A pair's contacts follow each other.
            let is_own = |other: &&stiction_collision::Contact| other.colliders() == numbers;
            let (before, after) = (
                contacts[..index].iter().rev().take_while(is_own).count(),
                contacts[index..].iter().take_while(is_own).count(),
            );
            let share = compliant_share(&contacts[index - before..index + after]);
            compliant_terms(model, contact, gains.map(|gain| share * gain))
        }
        None => {
            (contact_bias(model, contact, law.restitution, || contact.normal.dot(&(velocity(0) - velocity(1)))), 0.0)
        }
    };
    // To the solver, a prescribed body is ground that moves.
    for (side, sign) in [(0, 1.0), (1, -1.0)] {
        if colliders[side].moves && !colliders[side].yields {
            row.bias += row.frame.tr_mul(&velocity(side)) * sign;
        }
    }
    row
}
