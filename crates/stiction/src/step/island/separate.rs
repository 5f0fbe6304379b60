//! Undoing overlap, and loosening contacts that contradict each other.
//!
//! Pushing an overlap out by a velocity would launch a body from a wedge, or lock it there against friction. So the solve
//! only keeps it from growing, and the positions alone get a *shove*: the least further motion that opens it.
//!
//! What the last step's passes let stand is no overlap in that sense, but unfinished work, like a closure's error. It goes
//! into the next problem as a small bias. So does all that a first-order solver leaves, which never quite ends.

use super::{Island, Worker};
use crate::step::rows::Pass;
use crate::step::tolerances::{
    CLEARANCE, EXCUSED, FINISHING_SPEED, LAUNCH_SHARE, NOISE, RECOVERY, RECOVERY_SPEED, TAKE_UP_SPEED, TOLERATED,
};
use crate::{Outcome, Vector};
use stiction_solver::Report;

#[derive(Default)]
pub(crate) struct Separation {
    /// For each contact of the problem, the speed at which its overlap is to be undone.
    pub pushes: Vec<f64>,
    biases: Vec<Vector>,
}

/// The speed at which an overlap is undone within a solve.
#[inline]
pub(crate) fn push(overlap: f64, length: f64, can_shove: bool) -> f64 {
    let most = if can_shove { TAKE_UP_SPEED } else { RECOVERY_SPEED };
    (overlap / length).min(FINISHING_SPEED).max(RECOVERY * overlap / length).min(most)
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
        let length = pass.interval.length;
        let pushes = &mut worker.separation.pushes;
        pushes.clear();
        let deepest = self.overlaps(pass).fold(0.0, f64::max);
        let can_shove = self.can_shove();
        if deepest == 0.0 || (can_shove && deepest > TOLERATED) {
            return deepest > 0.0;
        }
        let push = |overlap: f64| push(overlap, length, can_shove);
        pushes.extend(self.overlaps(pass).map(push));
        for (index, push) in pushes.iter().enumerate().filter(|(_, push)| **push > 0.0) {
            self.problem.set_bias(index, self.problem.contacts()[index].bias - Vector::x() * *push);
        }
        let most = push(deepest) * length;
        self.finding.correction = self.finding.correction.max(if most > NOISE { most } else { 0.0 });
        false
    }

    /// After the solve: whether a wedge has made a launch of the pushes. If so, they are taken out of the problem.
    pub fn withdraw_pushes(&mut self, pass: &Pass<'_>, worker: &mut Worker) -> bool {
        let Worker { solver, separation: Separation { pushes, .. }, .. } = worker;
        let work: f64 =
            pushes.iter().zip(self.solution.impulses.iter().step_by(3)).map(|(push, impulse)| push * impulse).sum();
        let is_launched = work > 0.0 && self.can_shove() && {
            let free = solver.kinetic_energy(&self.problem, None);
            work > LAUNCH_SHARE * free
                && solver.kinetic_energy(&self.problem, Some(&self.solution.velocities)) - free > LAUNCH_SHARE * free
        };
        if is_launched {
            for (index, push) in pushes.drain(..).enumerate() {
                self.problem.set_bias(index, self.problem.contacts()[index].bias + Vector::x() * push);
            }
            self.start_cold(pass, worker);
        }
        is_launched
    }

    /// A skin's own elements take up a push, and launch nothing.
    fn can_shove(&self) -> bool {
        self.finding.is_exact && self.skin_contacts.is_empty()
    }

    /// A wedge's impulses can be any size, and a warm start would keep them.
    fn start_cold(&mut self, pass: &Pass<'_>, worker: &mut Worker) {
        self.solution.impulses.fill(0.0);
        self.solution.settled = false;
        self.gather_before(pass, worker);
        self.solution.velocities.clone_from(&worker.before);
    }

    /// After the solve.
    pub fn separate(&mut self, pass: &Pass<'_>, worker: &mut Worker) {
        let length = pass.interval.length;
        let Worker { solver, separation: Separation { pushes, .. }, .. } = worker;
        pushes.extend(self.overlaps(pass).map(|overlap| (overlap / length).min(RECOVERY_SPEED)));
        let (shove, opening) = solver.separation(&mut self.problem, &self.solution, pushes);
        // A short lever needs a large turn to undo an overlap, and no linear model holds for that.
        let mut rest = shove;
        let mut fastest = 0.0_f64;
        for &(index, _) in &self.handles {
            let mechanism = &pass.model.mechanisms[index];
            let Some(own) = rest.split_off(..mechanism.dofs.len()) else { return };
            fastest = fastest.max(crate::step::turning::fastest(mechanism, &pass.frames.now[index], own, |_| true));
        }
        let share = (crate::step::tolerances::MOST_TURN / (fastest * length)).min(1.0);
        self.shove.extend(shove.iter().map(|velocity| velocity * share));
        self.finding.correction = self.finding.correction.max(share * opening * length);
    }

    /// First-order solvers often miss their tolerance on sound problems; CANAL seldom does. In a moving heap SubADMM's
    /// residual stays level for long, though nothing is jammed, and easing all of it would take a minute.
    pub fn is_jammed(&self, report: &Report) -> bool {
        match report.outcome {
            Outcome::Stalled => !(self.finding.is_heap && report.method == crate::Method::SubAdmm),
            outcome => outcome == Outcome::OutOfIterations && self.finding.is_exact,
        }
    }

    /// For a solve that failed: takes out of the problem what may have locked it, and returns whether there was any. That
    /// is what curved paths ask for, and any gaps that no motion can keep open.
    pub fn ease(&mut self, pass: &Pass<'_>, worker: &mut Worker) -> bool {
        let length = pass.interval.length;
        let Worker { solver, separation: Separation { pushes, biases }, .. } = &mut *worker;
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
            self.start_cold(pass, worker);
        }
        most > 0.0
    }
}
