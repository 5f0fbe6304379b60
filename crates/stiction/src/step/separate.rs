//! Undoing overlap, and loosening contacts that contradict each other.
//!
//! A solve only keeps an overlap from growing. Pushing it out by a velocity would launch a body from a wedge, or lock it
//! there against friction. So the positions alone get a *shove*: the least frictionless motion that opens the overlap.
//!
//! A first-order solver never quite ends, and leaves some overlap everywhere in every step. That is unfinished work, and
//! goes into its next problem as a bias.

use super::island::{Island, Pass, Worker};
use super::rows::{RECOVERY, RECOVERY_SPEED};
use crate::{Outcome, Vector};
use stiction_solver::Report;

/// Overlap within this share of a contact's travel is the step's own tolerance, up to this depth (m), and is left alone.
const TRAVEL_SHARE: f64 = 0.02;
const TOLERATED: f64 = 5e-6;
/// A shove goes this much further (m), into the band that counts as touching, so that it need not be repeated.
const OVERSHOOT: f64 = 5e-8;
/// Gaps that contradict each other are widened until each has this much play (m).
const CLEARANCE: f64 = 5e-6;
/// A jammed contact is excused this much (m) of what its curve asks for.
const EXCUSED: f64 = 5e-5;

#[derive(Default)]
pub(super) struct Separation {
    /// For each contact of the problem, the speed at which its overlap is to be undone.
    pub pushes: Vec<f64>,
    biases: Vec<Vector>,
}

impl Island {
    /// Each of the problem's contacts: its overlap, or zero if it is compliant.
    fn overlaps<'a>(&'a self, pass: &'a Pass<'_>) -> impl Iterator<Item = f64> + 'a {
        let rigid = self.contacts.iter().map(|&index| pass.contacts[index].overlap);
        let all = rigid.chain(self.skin_contacts.iter().map(|&index| pass.skin_contacts[index].overlap));
        all.zip(self.problem.contacts())
            .map(|(overlap, row)| if overlap > 0.0 && row.compliance[0] == 0.0 { overlap } else { 0.0 })
    }

    /// Before the solve. Returns whether a shove must follow it.
    pub fn prepare_separation(&mut self, pass: &Pass<'_>, worker: &mut Worker) -> bool {
        let (length, pushes) = (pass.interval.length, &mut worker.separation.pushes);
        pushes.clear();
        if !self.finding.is_exact || !self.skin_contacts.is_empty() {
            pushes.extend(self.overlaps(pass).map(|overlap| (RECOVERY * overlap / length).min(RECOVERY_SPEED)));
            for (index, push) in pushes.iter().enumerate().filter(|(_, push)| **push > 0.0) {
                self.problem.set_bias(index, self.problem.contacts()[index].bias - Vector::x() * *push);
                self.finding.correction = self.finding.correction.max(push * length);
            }
            return false;
        }
        let matters = |(&index, overlap): (&usize, f64)| {
            let contact = &pass.contacts[index];
            overlap > 0.0 && overlap > (TRAVEL_SHARE * contact.travel(&pass.frames.movements)).min(TOLERATED)
        };
        self.contacts.iter().zip(self.overlaps(pass)).any(matters)
    }

    /// After the solve.
    pub fn separate(&mut self, pass: &Pass<'_>, worker: &mut Worker) {
        let (length, Worker { solver, separation: Separation { pushes, .. }, .. }) = (pass.interval.length, worker);
        let push =
            |overlap: f64| if overlap > 0.0 { ((overlap + OVERSHOOT) / length).min(RECOVERY_SPEED) } else { 0.0 };
        pushes.extend(self.overlaps(pass).map(push));
        let (shove, opening) = solver.separation(&mut self.problem, &self.solution.velocities, pushes);
        // A short lever needs a large turn to undo an overlap, and no linear model holds for that.
        let (mut rest, mut fastest) = (shove, 0.0_f64);
        for &(index, _) in &self.handles {
            let mechanism = &pass.model.mechanisms[index];
            let Some(own) = rest.split_off(..mechanism.dofs.len()) else { return };
            fastest = fastest.max(super::turning::fastest(mechanism, &pass.frames.now[index], own, |_| true));
        }
        let share = (super::turning::MOST_TURN / (fastest * length)).min(1.0);
        self.shove.extend(shove.iter().map(|velocity| velocity * share));
        self.finding.correction = self.finding.correction.max(share * opening * length);
    }

    /// First-order solvers often miss their tolerance on sound problems; CANAL seldom does.
    pub fn is_jammed(&self, report: &Report) -> bool {
        report.outcome == Outcome::Stalled || (report.outcome == Outcome::OutOfIterations && self.finding.is_exact)
    }

    /// For a solve that failed: takes out of the problem what may have locked it, and returns whether there was any. That
    /// is what curved paths ask for, and any gaps that no motion can keep open.
    pub fn ease(&mut self, pass: &Pass<'_>, worker: &mut Worker) -> bool {
        let (length, Worker { solver, separation: Separation { pushes, biases }, .. }) = (pass.interval.length, &mut *worker);
        biases.clear();
        biases.extend(self.problem.contacts().iter().map(|row| row.bias));
        let is_deep = self.overlaps(pass).any(|overlap| overlap > CLEARANCE);
        if !self.finding.is_exact && !is_deep {
            return false;
        }
        for (index, push) in pushes.iter().enumerate() {
            self.problem.set_bias(index, biases[index] + Vector::x() * *push);
        }
        for (place, contact) in self.contacts.iter().map(|&index| &pass.contacts[index]).enumerate() {
            let row = &self.problem.contacts()[place];
            let mut relief = -row.frame.tr_mul(&contact.stray);
            relief.x = if row.compliance[0] > 0.0 { 0.0 } else { (-contact.gap - contact.overlap).clamp(0.0, EXCUSED) };
            self.problem.set_bias(place, row.bias + relief / length);
        }
        if self.problem.contacts().iter().any(|row| row.bias.x < 0.0 && row.compliance[0] == 0.0) {
            solver.repair_gaps(&mut self.problem, CLEARANCE / length);
        }
        let changes = self.problem.contacts().iter().zip(&*biases).map(|(row, bias)| (row.bias - bias).amax() * length);
        let most = changes.fold(0.0, f64::max);
        if most > 0.0 {
            pushes.clear();
            self.finding.correction = self.finding.correction.max(most);
            // A wedge's impulses can be any size, and a warm start would keep them.
            self.solution.impulses.fill(0.0);
            self.solution.settled = false;
            self.gather_before(pass, worker);
            self.solution.velocities.clone_from(&worker.before);
        }
        most > 0.0
    }
}
