//! How exactly a pass has placed each collider.
//!
//! A large heap's solve ends with some overlap left. Solving all of it again for a new contact that overlaps by less
//! would mend nothing, and would stir up as many others.

use super::interval::Interval;
use super::island::Finding;
use super::islands::{Islands, MANY_BODIES};
use crate::Model;
use stiction_collision::{Contact, Movement};

/// Gives each collider of a large heap of round things that missed its tolerance the deepest overlap that the solve
/// added. `findings` is by mechanism. A smaller island gets none: its passes are cheap, and can converge.
/// A large heap of flat things is only marked as rough, so that its pairs are not followed round their curves.
pub(super) fn update(
    model: &Model,
    interval: &Interval<'_>,
    islands: &Islands,
    findings: &[Finding],
    contacts: &[Contact],
    movements: &mut [Movement],
) {
    if model.mechanisms.len() <= MANY_BODIES {
        return;
    }
    for island in islands.list.iter().filter(|island| island.pending) {
        let mechanisms = islands.mechanisms(island);
        let (report, mut leeway) = (&findings[mechanisms[0]].report, 0.0);
        let own = islands.contacts(island);
        // Round things touch at one point. Flat ones find few new contacts, and gain accuracy from each pass.
        let is_round = || own.len() < 2 * islands.pairs(island, contacts);
        let is_left = mechanisms.len() > MANY_BODIES && !report.converged();
        let is_rough = is_left && !is_round();
        if is_left && !is_rough {
            let added = own.iter().map(|&index| contacts[index].added_overlap(movements));
            // A compliant contact sinks by right, which the residual knows.
            leeway = added.fold(0.0, f64::max).min(report.residual * interval.length);
        }
        for &mechanism in mechanisms {
            movements[model.mechanisms[mechanism].colliders.clone()]
                .iter_mut()
                .for_each(|own| (own.leeway, own.is_rough) = (leeway, is_rough));
        }
    }
}
