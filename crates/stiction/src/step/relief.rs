//! When undoing overlap does harm.
//!
//! A contact's bias pushes its two sides apart by a share of their overlap. In a wedge that push can launch a body, or
//! lock against friction so that no finite impulse meets it. The island is then solved again without its pushes, and
//! the overlap is undone in the positions alone, without friction.

use super::island_solver::Inputs;
use super::rows::{RECOVERY_SPEED, gap_bias};
use crate::{Method, Outcome, Vector};
use stiction_solver::{Problem, Report, Solution, Solver};

/// Gaps that contradict each other are widened until each has this much play (m).
const CLEARANCE: f64 = 5e-6;
/// Pushes may add this share to the kinetic energy that an island would have without its constraints.
const ENERGY_SHARE: f64 = 1e-3;

#[derive(Default)]
pub(super) struct Relief {
    /// Of each rigid contact, the part of its normal bias that is more than closing its gap, negated.
    pushes: Vec<f64>,
    /// The normal biases before they were relieved.
    biases: Vec<f64>,
    /// Whether any gap is deep enough to contradict another.
    is_deep: bool,
}

impl Relief {
    /// Looks at an island's contacts, given by their indices. Returns whether relief might be needed.
    pub fn begin(&mut self, inputs: &Inputs<'_>, rigid: &[(usize, Vector)], on_skins: &[(usize, Vector)]) -> bool {
        let gaps = rigid.iter().map(|answer| inputs.contacts[answer.0].gap);
        let least = gaps.fold(0.0, |least, gap| if gap < least { gap } else { least });
        self.is_deep =
            least < -CLEARANCE || on_skins.iter().any(|answer| inputs.skin_contacts[answer.0].gap < -CLEARANCE);
        self.pushes.clear();
        if least < 0.0 {
            let model = inputs.model;
            self.pushes.extend(rigid.iter().map(|answer| &inputs.contacts[answer.0]).map(|contact| {
                let sides = contact.colliders().map(|collider| &model.colliders[collider]);
                let is_compliant = model.pair_law(sides).is_some_and(|law| law.stiffness.is_some());
                if is_compliant { 0.0 } else { -gap_bias(contact.gap, contact.overlap, model.step, RECOVERY_SPEED) }
            }));
        }
        self.is_deep || least < 0.0
    }

    /// Whether the pushes may be why a solve failed, or have given it energy.
    pub fn is_needed(&self, solver: &mut Solver, problem: &Problem, solution: &Solution, report: &Report) -> bool {
        // First-order solvers often miss their tolerance on sound problems; CANAL seldom does.
        match (report.outcome, report.method) {
            (Outcome::Stalled | Outcome::OutOfIterations, Method::Canal) => true,
            (Outcome::Stalled, _) => self.is_deep,
            (Outcome::Converged, _) => {
                let work: f64 = self
                    .pushes
                    .iter()
                    .zip(solution.impulses.iter().step_by(3))
                    .map(|(push, impulse)| push * impulse)
                    .sum();
                work > 0.0 && {
                    let [free, solved] = solver.kinetic_energies(problem, &solution.velocities);
                    work.min(solved - free) > ENERGY_SHARE * free
                }
            }
            _ => false,
        }
    }

    /// Takes the pushes out of `problem`, and widens any gaps that contradict each other.
    pub fn relieve(&mut self, solver: &mut Solver, problem: &mut Problem, step: f64) {
        self.biases.clear();
        self.biases.extend(problem.contacts().iter().map(|contact| contact.bias.x));
        if self.is_deep {
            solver.repair_gaps(problem, CLEARANCE / step);
        }
        for (index, (bias, push)) in self.biases.iter().zip(&self.pushes).enumerate() {
            problem.set_normal_bias(index, problem.contacts()[index].bias.x.max(bias + push));
        }
    }

    /// The velocity that the positions need, beyond the `velocities` of the relieved problem.
    pub fn shove<'a>(&self, solver: &'a mut Solver, problem: &mut Problem, velocities: &[f64]) -> &'a [f64] {
        self.biases.iter().enumerate().for_each(|(index, &bias)| problem.set_normal_bias(index, bias));
        solver.separation(problem, velocities)
    }
}
