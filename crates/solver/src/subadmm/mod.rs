//! SubADMM: ADMM split by subsystem and by body (Lee et al., 2025).
//!
//! Each moving side of a constraint has a slack velocity z and a weight β. An iteration solves every
//! subsystem alone, then every constraint alone. Unlike in the paper, each side has its own weight,
//! which follows its load: that is what copes with mass ratios.

mod constraints;
mod couples;
mod lanes;
mod subsystems;

use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::{Problem, REFERENCE_SPEED, Settings, Solution, larger};
pub(crate) use constraints::Constraints;
pub(crate) use subsystems::{Subsystems, Task};

/// Iterations between updates of the weights, each with a check of the residual.
const UPDATE_INTERVAL: usize = 10;
/// Over-relaxation halves the iterations, but is unsafe with friction above one.
const RELAXATION: f64 = 1.6;

/// What a side's next weight may depend on.
pub(crate) struct Loading {
    /// The sizes of its constraint's impulse and velocity.
    load: f64,
    speed: f64,
    /// Its inverse mass, times the number of sides that share its link.
    shared_mobility: f64,
    /// Its weight so far, or zero.
    previous: f64,
    /// A row's 1/R. A stiffer weight only holds the iterate back, or drowns the mass in rounding.
    stiffness: f64,
}

/// Load over speed, kept between 10 and 10,000 times the side's share of its link's mass, and within a factor of two of
/// the previous weight.
#[inline(always)]
fn weight_target(Loading { load, speed, shared_mobility, previous, stiffness }: Loading) -> f64 {
    let share = 1.0 / shared_mobility;
    let target = (load / (speed + REFERENCE_SPEED)).max(10.0 * share).min(1e4 * share);
    (if previous > 0.0 { target.max(0.5 * previous).min(2.0 * previous) } else { target }).min(stiffness)
}

#[derive(Default)]
pub(crate) struct SubAdmm {
    constraints: Constraints,
    subsystems: Subsystems,
    momentum: Vec<f64>,
}

impl SubAdmm {
    /// Returns the residual of the impulses that it leaves in `solution`. `initial` and `evaluation` are
    /// the residual and the motion of those that it holds at first.
    pub fn solve(
        &mut self,
        problem: &Problem,
        settings: &Settings,
        initial: f64,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64 {
        let Self { constraints, subsystems, momentum } = self;
        let Settings { tree_solve, parallel, .. } = *settings;
        momentum.resize(problem.dofs(), 0.0);
        problem.multiply_mass(&problem.free, momentum);
        // Warm impulses that are nearly right predict this step's velocity better than the last step's does.
        // A small body's spin can make that change look large, so it counts only up to what gravity would add.
        let changes = solution.velocities.iter().zip(&evaluation.velocities).map(|(old, new)| (new - old).abs());
        if initial < 0.3 * changes.fold(0.0, larger).min(REFERENCE_SPEED) {
            solution.velocities.copy_from_slice(&evaluation.velocities);
        }
        subsystems.start(problem, &solution.velocities);
        constraints.start(problem, &solution.impulses, &solution.velocities, &subsystems.twists);
        let relaxation = if problem.contacts.iter().any(|contact| contact.friction > 1.0) { 1.0 } else { RELAXATION };
        loop {
            let refactor = progress.iterations.is_multiple_of(UPDATE_INTERVAL);
            if refactor {
                constraints.reweigh(problem, parallel, weight_target);
                progress.factorizations += 1;
            }
            if !subsystems.solve(&Task { problem, constraints, momentum, tree_solve, refactor, parallel }) {
                return evaluation.of(problem, &solution.impulses);
            }
            constraints.project(problem, &subsystems.velocities, &subsystems.twists, relaxation, parallel);
            progress.iterations += 1;
            if progress.is_watched() {
                constraints.write_impulses(problem, &mut solution.impulses);
                progress.show(&solution.impulses);
            }
            if progress.iterations.is_multiple_of(UPDATE_INTERVAL) || progress.exhausted() {
                constraints.write_impulses(problem, &mut solution.impulses);
                let residual = evaluation.of(problem, &solution.impulses);
                // Impulses that have not converged would throw light bodies about; the iterate does not.
                let converged = residual <= progress.tolerance;
                solution.velocities.copy_from_slice(if converged {
                    &evaluation.velocities
                } else {
                    &subsystems.velocities
                });
                if progress.should_stop(residual) {
                    return residual;
                }
            }
        }
    }
}
