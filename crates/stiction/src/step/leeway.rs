//! How exactly a pass has placed each collider.
//!
//! A heap's solve may end with some overlap left. Solving all of it again for a new contact that overlaps by less
//! would mend nothing, and would stir up as many others. But one that has left too much is taken further.

use super::interval::Interval;
use super::islands::{Finding, Islands};
use super::rework::Rework;
use super::tolerances::SINKING;
use crate::Model;
use stiction_collision::{Contact, Movement};
use stiction_solver::HEAP_BODIES;

/// Gives each collider of a heap that missed its tolerance the overlap that its residual has left, and spares its pairs
/// from being followed round their curves. `findings` is by mechanism.
pub(super) fn update(
    model: &Model,
    interval: &Interval<'_>,
    islands: &Islands,
    findings: &[Finding],
    contacts: &[Contact],
    movements: &mut [Movement],
    rework: &mut Rework,
) {
    if model.mechanisms.len() < HEAP_BODIES {
        return;
    }
    for island in islands.list.iter().filter(|island| island.pending) {
        let mechanisms = islands.mechanisms(island);
        let Finding { is_heap, report, .. } = &findings[mechanisms[0]];
        let is_rough = *is_heap && !report.converged();
        let thickness = |collider: usize| model.scene.shapes()[collider].thickness();
        let mut leeway = 0.0_f64;
        let mut is_deep = false;
        for contact in islands.contacts(island).iter().take_while(|_| is_rough).map(|&index| &contacts[index]) {
            // Much of a residual is slip, or is not in the motion that SubADMM integrates.
            let added = contact.added_overlap(movements).min(report.residual * interval.length);
            if added > 0.0 {
                let [first, second] = contact.colliders().map(thickness);
                is_deep |=
                    added > SINKING[0] * first.min(second) && added + contact.overlap > SINKING[1] * first.min(second);
                leeway = leeway.max(added);
            }
        }
        if is_deep {
            rework.refine(mechanisms[0]);
        }
        for collider in mechanisms.iter().flat_map(|&mechanism| model.mechanisms[mechanism].colliders.clone()) {
            movements[collider].leeway = if is_rough { leeway.min(SINKING[0] * thickness(collider)) } else { 0.0 };
            movements[collider].is_rough = is_rough;
        }
    }
}
