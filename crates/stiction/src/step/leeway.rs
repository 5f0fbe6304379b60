//! How exactly a pass has placed each collider.
//!
//! A large heap's solve ends with some overlap left. Solving all of it again for a new contact that overlaps by less
//! would mend nothing, and would stir up as many others.

use super::islands::Islands;
use crate::Model;
use stiction_collision::{Contact, Movement};
use stiction_solver::Report;

/// An island of up to this many robots and bodies gets none: its passes are cheap, and can converge.
const FEW_MECHANISMS: usize = 128;

/// Gives each collider of a large heap of round things that missed its tolerance the deepest overlap that the solve
/// added. `reports` is by mechanism.
pub(super) fn update(
    model: &Model,
    islands: &Islands,
    reports: &[Report],
    contacts: &[Contact],
    movements: &mut [Movement],
) {
    if model.mechanisms.len() <= FEW_MECHANISMS {
        return;
    }
    for island in islands.list.iter().filter(|island| island.pending) {
        let mechanisms = islands.mechanisms(island);
        let (report, mut leeway) = (&reports[mechanisms[0]], 0.0);
        let own = islands.contacts(island);
        // Round things touch at one point. Flat ones find few new contacts, and gain accuracy from each pass.
        let is_round =
            || own.len() < 2 * own.chunk_by(|&a, &b| contacts[a].colliders() == contacts[b].colliders()).count();
        if mechanisms.len() > FEW_MECHANISMS && !report.converged() && is_round() {
            let added = own.iter().map(|&index| contacts[index].added_overlap(movements));
            // A compliant contact sinks by right, which the residual knows.
            leeway = added.fold(0.0, f64::max).min(report.residual * model.step);
        }
        for &mechanism in mechanisms {
            movements[model.mechanisms[mechanism].colliders.clone()].iter_mut().for_each(|own| own.leeway = leeway);
        }
    }
}
