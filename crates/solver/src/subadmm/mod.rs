//! SubADMM: ADMM split by subsystem and by body (Lee et al., 2025).
//!
//! Each moving side of a constraint has a slack velocity z and a weight β. An iteration solves every
//! subsystem alone, then every constraint alone. Unlike in the paper, each side has its own weight,
//! which follows its load and its mode: that is what copes with mass ratios.

mod acceleration;
mod constraints;
mod couples;
mod lanes;
mod subsystems;

use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::settings::GRANULAR_TOLERANCE;
use crate::{Problem, REFERENCE_SPEED, Settings, Solution, larger};
use acceleration::Acceleration;
pub(crate) use constraints::Constraints;
pub(crate) use subsystems::{Subsystems, Task};

/// Iterations between two leaps, between two checks of the residual, and between two updates of the weights after the first.
const LEAP_INTERVAL: usize = 5;
const CHECK_INTERVAL: usize = 10;
const WEIGHT_INTERVAL: usize = 20;
/// The least weight of a side that is held and of one that is not, and the greatest, in its share of its link's mass.
const LEAST_HELD: f64 = 10.0;
const LEAST_FREE: f64 = 1.0;
const GREATEST: f64 = 1e4;
/// The greatest in a large heap that moves. Its loads would ask for weights that hold each body where it is, and the
/// iteration could then move the bed as a whole only slowly.
const GREATEST_IN_FLOW: f64 = 30.0;
/// No weight changes by a larger factor at once.
const WEIGHT_CHANGE: f64 = 4.0;
/// From this iteration on, a solve that is within the granular tolerance goes on only while each such stretch gains this factor.
/// Any solve that gains it may go on, whatever its size: what is left of a standing wall's error would cost every later step more.
const USUAL_ITERATIONS: usize = 100;
const STRETCH: usize = 50;
const STRETCH_GAIN: f64 = 4.0;
/// Over-relaxation halves the iterations, but is unsafe with friction above one.
const RELAXATION: f64 = 1.6;

/// What a side's next weight may depend on.
pub(crate) struct Loading {
    /// The sizes of its constraint's impulse and velocity.
    load: f64,
    speed: f64,
    /// Whether it is a contact that is closed, or a row that is within its bounds.
    is_held: bool,
    /// Its inverse mass, times the number of sides that share its link.
    shared_mobility: f64,
    /// Its weight so far, or zero.
    previous: f64,
    /// A row's 1/R. A stiffer weight only holds the iterate back, or drowns the mass in rounding.
    stiffness: f64,
}

/// Load over speed, which is the curvature of the law.
#[inline(always)]
fn weight_target(
    Loading { load, speed, is_held, shared_mobility, previous, stiffness }: Loading,
    greatest: f64,
) -> f64 {
    let share = 1.0 / shared_mobility;
    let least = if is_held { LEAST_HELD } else { LEAST_FREE };
    let target = (load / (speed + REFERENCE_SPEED)).max(least * share).min(greatest * share);
    let steady = target.max(previous / WEIGHT_CHANGE).min(WEIGHT_CHANGE * previous);
    (if previous > 0.0 { steady } else { target }).min(stiffness)
}

#[derive(Default)]
pub(crate) struct SubAdmm {
    /// Whether the next problem is a large heap in motion.
    pub flows: bool,
    constraints: Constraints,
    subsystems: Subsystems,
    momentum: Vec<f64>,
    acceleration: Acceleration,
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
        let greatest = if self.flows { GREATEST_IN_FLOW } else { GREATEST };
        let Self { constraints, subsystems, momentum, acceleration, .. } = self;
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
        acceleration.start(constraints);
        let mut earlier = initial;
        loop {
            let refactor = progress.iterations.is_multiple_of(WEIGHT_INTERVAL) || progress.iterations == CHECK_INTERVAL;
            if progress.iterations > 0 && progress.iterations.is_multiple_of(LEAP_INTERVAL) {
                acceleration.leap(problem, constraints);
            }
            if refactor {
                constraints.reweigh(problem, parallel, |loading| weight_target(loading, greatest));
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
            if progress.iterations.is_multiple_of(CHECK_INTERVAL) || progress.exhausted() {
                constraints.write_impulses(problem, &mut solution.impulses);
                let residual = evaluation.of(problem, &solution.impulses);
                // Impulses that have not converged would throw light bodies about; the iterate does not.
                let converged = residual <= progress.tolerance;
                solution.velocities.copy_from_slice(if converged {
                    &evaluation.velocities
                } else {
                    &subsystems.velocities
                });
                let ends_stretch = settings.max_iterations.is_none() && progress.iterations.is_multiple_of(STRETCH);
                let is_slow = ends_stretch && STRETCH_GAIN * residual > std::mem::replace(&mut earlier, residual);
                if ends_stretch && !is_slow {
                    progress.limit = progress.limit.max(progress.iterations + STRETCH);
                }
                let is_enough = progress.iterations >= USUAL_ITERATIONS && residual <= GRANULAR_TOLERANCE;
                if progress.should_stop(residual) || (is_slow && is_enough) {
                    return residual;
                }
            }
        }
    }
}
