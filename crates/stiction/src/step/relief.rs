//! When correcting positions does harm.
//!
//! A contact's bias pushes its two sides apart by a share of their overlap, and against the curving of their paths. In
//! a wedge such a push can launch a body, or lock against friction so that no finite impulse meets it. The island is then
//! solved again without its pushes, which go into the positions alone.

use super::island_solver::Inputs;
use super::rows::{RECOVERY_SPEED, gap_bias};
use super::turning::{self, COARSE_TURN};
use crate::{Method, Outcome, Vector};
use stiction_solver::{Problem, Report, Solution, Solver};

/// Gaps that contradict each other are widened until each has this much play (m).
const CLEARANCE: f64 = 5e-6;
/// Pushes may add this share to the kinetic energy that an island would have without its constraints.
const ENERGY_SHARE: f64 = 1e-3;
/// And whatever else is lost in the same step, their work may be no more than this share of it.
const WORK_SHARE: f64 = 0.25;
/// A short lever needs a large turn to undo an overlap, and no linear model holds beyond this one (rad).
const MOST_TURN: f64 = 0.1;
/// A push that adds this turn has gone astray.
const WILD_TURN: f64 = 0.7;
/// The overlap (m) that a gentle shove may add.
const MOST_OVERLAP: f64 = 2e-6;
/// Sooner than add more than this (m), an island stops short of its step's motion.
const WORST_OVERLAP: f64 = 3e-4;

#[derive(Default)]
pub(super) struct Relief {
    /// Of each rigid contact, the part of its bias that corrects positions, negated. A gap that may close is a negative push.
    pushes: Vec<Vector>,
    /// The biases before they were relieved.
    biases: Vec<Vector>,
    motion: Vec<f64>,
    /// Whether any gap is deep enough to contradict another.
    is_deep: bool,
    /// The highest speed at which an overlap is being undone.
    recovery: f64,
}

impl Relief {
    /// Looks at the contacts of an island's `problem`, given by their indices. Returns whether relief might be needed.
    pub fn begin(
        &mut self,
        inputs: &Inputs<'_>,
        problem: &Problem,
        rigid: &[(usize, Vector)],
        on_skins: &[(usize, Vector)],
    ) -> bool {
        let (model, contacts) = (inputs.model, || rigid.iter().map(|answer| &inputs.contacts[answer.0]));
        let pushes = contacts().any(|contact| contact.gap < 0.0 || contact.drift != Vector::zeros());
        self.is_deep = (pushes && contacts().any(|contact| contact.gap < -CLEARANCE))
            || on_skins.iter().any(|answer| inputs.skin_contacts[answer.0].gap < -CLEARANCE);
        self.pushes.clear();
        self.recovery = RECOVERY_SPEED;
        if pushes {
            let deepest = contacts().fold(0.0, |deepest, contact| contact.overlap.max(deepest));
            self.recovery = -gap_bias(-deepest, deepest, model.step, RECOVERY_SPEED);
            self.pushes.extend(contacts().zip(problem.contacts()).map(|(contact, row)| {
                let mut bias = row.frame.tr_mul(&contact.drift) * (1.0 / model.step);
                bias.x = if row.compliance[0] > 0.0 {
                    0.0
                } else {
                    gap_bias(contact.gap, contact.overlap, model.step, RECOVERY_SPEED)
                };
                -bias
            }));
        }
        self.is_deep || pushes
    }

    /// Whether the pushes may be why a solve failed, or have given it energy.
    pub fn is_needed(&self, solver: &mut Solver, problem: &Problem, solution: &Solution, report: &Report) -> bool {
        // First-order solvers often miss their tolerance on sound problems; CANAL seldom does.
        match (report.outcome, report.method) {
            (Outcome::Stalled | Outcome::OutOfIterations, Method::Canal) => true,
            (Outcome::Stalled, _) => self.is_deep,
            (Outcome::Converged, _) => {
                let impulses = solution.impulses.as_chunks::<3>().0;
                let work: f64 =
                    self.pushes.iter().zip(impulses).map(|(push, &impulse)| push.dot(&Vector::from(impulse))).sum();
                work > 0.0 && {
                    let [free, solved] = solver.kinetic_energies(problem, &solution.velocities);
                    work.min(solved - free) > ENERGY_SHARE * free || work > WORK_SHARE * free
                }
            }
            _ => false,
        }
    }

    /// Takes the pushes out of `problem`, and widens any gaps that contradict each other.
    pub fn relieve(&mut self, solver: &mut Solver, problem: &mut Problem, step: f64) {
        self.biases.clear();
        self.biases.extend(problem.contacts().iter().map(|contact| contact.bias));
        if self.is_deep {
            solver.repair_gaps(problem, CLEARANCE / step);
        }
        for (index, (bias, push)) in self.biases.iter().zip(&self.pushes).enumerate() {
            let mut relieved = bias + push;
            relieved.x = relieved.x.max(problem.contacts()[index].bias.x);
            problem.set_bias(index, relieved);
        }
    }

    /// The velocity that the positions move by, given the `relieved` problem's. That is the gentlest which undoes the
    /// overlap without friction; or if that is not enough, the one that was `pushed`, if its `residual` is less.
    pub fn motion<'a>(
        &'a mut self,
        inputs: &Inputs<'_>,
        mechanisms: &[usize],
        (solver, problem): (&mut Solver, &mut Problem),
        relieved: &[f64],
        (pushed, residual): (&'a [f64], f64),
    ) -> &'a [f64] {
        self.biases.iter().enumerate().for_each(|(index, &bias)| problem.set_bias(index, bias));
        let (model, separation) = (inputs.model, solver.separation(problem, relieved));
        let share = (MOST_TURN / largest_turn(inputs, mechanisms, separation)).min(1.0);
        self.motion.clear();
        self.motion.extend(relieved.iter().zip(separation).map(|(velocity, more)| velocity + more * share));
        let shortfall = solver.shortfall(problem, &self.motion);
        let is_short = shortfall > (MOST_OVERLAP / model.step + self.recovery).max(residual);
        let turn = |velocities: &[f64]| largest_turn(inputs, mechanisms, velocities);
        if is_short && turn(pushed) < turn(relieved) + WILD_TURN {
            return pushed;
        }
        // What is left comes of the curve of a fast turn, and grows with the square of the motion.
        let overlap = (shortfall - self.recovery) * model.step;
        if overlap > WORST_OVERLAP && turn(relieved) > 2.0 * COARSE_TURN {
            let share = (WORST_OVERLAP / overlap).sqrt();
            self.motion.iter_mut().for_each(|velocity| *velocity *= share);
        }
        &self.motion
    }
}

/// `velocities` are those of `mechanisms`, end to end.
fn largest_turn(inputs: &Inputs<'_>, mechanisms: &[usize], mut velocities: &[f64]) -> f64 {
    mechanisms.iter().fold(0.0, |largest, &index| {
        let (mechanism, own) = (&inputs.model.mechanisms[index], velocities);
        velocities = &velocities[mechanism.dofs.len()..];
        largest.max(turning::largest(mechanism, &inputs.frames.now[index], own, inputs.model.step))
    })
}
