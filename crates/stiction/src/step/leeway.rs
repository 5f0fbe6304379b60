//! How exactly a pass has placed each collider.
//!
//! A heap's solve may end with some overlap left. Solving all of it again for a new contact that overlaps by less
//! would mend nothing, and would stir up as many others.

use super::interval::Interval;
use super::island::Finding;
use super::islands::Islands;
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
) {
    if model.mechanisms.len() < HEAP_BODIES {
        return;
    }
    for island in islands.list.iter().filter(|island| island.pending) {
        let mechanisms = islands.mechanisms(island);
        let Finding { is_heap, report, .. } = &findings[mechanisms[0]];
        let is_rough = *is_heap && !report.converged();
        // Much of a residual is slip, or is not in the motion that SubADMM integrates.
        let added = islands.contacts(island).iter().map(|&index| contacts[index].added_overlap(movements));
        let leeway = if is_rough { added.fold(0.0, f64::max).min(report.residual * interval.length) } else { 0.0 };
        for &mechanism in mechanisms {
            for own in &mut movements[model.mechanisms[mechanism].colliders.clone()] {
                own.leeway = leeway;
                own.is_rough = is_rough;
            }
        }
    }
}
