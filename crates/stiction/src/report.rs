//! What a step tells of itself.

use crate::{BodyId, Outcome};
use std::time::Duration;

/// Wall time by stage, summed over a step's passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageTimes {
    /// Controllers, and the forces of the free motion.
    pub dynamics: Duration,
    /// The broad and the narrow phase.
    pub collision: Duration,
    /// Islands, mass matrices and the solver.
    pub solve: Duration,
    /// New positions and their kinematics.
    pub integrate: Duration,
}

impl StageTimes {
    /// The whole step.
    pub fn total(&self) -> Duration {
        self.dynamics + self.collision + self.solve + self.integrate
    }
}

/// The quality and the cost of one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepReport {
    /// The worst outcome of any island.
    pub outcome: Outcome,
    /// The largest violation of any constraint's law, in m/s (rad/s at a joint).
    pub residual: f64,
    /// The loosest tolerance in force for any island: the solver's own, or its granular one.
    pub tolerance: f64,
    /// The iterations of each pass's slowest island, summed.
    pub iterations: usize,
    /// The solver's matrix factorisations, over all islands and passes.
    pub factorizations: usize,
    /// How often the step was solved: once, and again whenever its motion met something new.
    pub passes: usize,
    /// Groups of bodies that were solved on their own.
    pub islands: usize,
    /// Contacts in the solve, open ones included.
    pub contacts: usize,
    /// The deepest overlap of any two shapes after the step, in metres.
    pub penetration: f64,
    /// Between which bodies that is.
    pub deepest: Option<[BodyId; 2]>,
    /// Where the time went.
    pub times: StageTimes,
}

impl StepReport {
    /// Whether every island met the tolerance that was in force for it.
    pub fn converged(&self) -> bool {
        self.outcome == Outcome::Converged
    }
}
