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

/// A report names at most this many unresolved bodies.
const NAMED_BODIES: usize = 8;

/// The quality and the cost of one step.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// The most sub-steps that any island took; 1 if none was divided.
    pub substeps: usize,
    /// False if the step was accepted with an error above its bound. [`unresolved_bodies`](Self::unresolved_bodies) says whose.
    pub resolved: bool,
    /// The most overlap that was undone, or excused as a contradiction, at any contact in the step, in metres. No force
    /// accounts for it.
    pub correction: f64,
    /// Indices of bodies, and then `u32::MAX`.
    unresolved: [u32; NAMED_BODIES],
}

/// That of no step: converged, resolved and undivided.
impl Default for StepReport {
    fn default() -> Self {
        Self {
            outcome: Outcome::default(),
            residual: 0.0,
            tolerance: 0.0,
            iterations: 0,
            factorizations: 0,
            passes: 0,
            islands: 0,
            contacts: 0,
            penetration: 0.0,
            deepest: None,
            times: StageTimes::default(),
            substeps: 1,
            resolved: true,
            correction: 0.0,
            unresolved: [u32::MAX; NAMED_BODIES],
        }
    }
}

impl StepReport {
    /// Whether every island met the tolerance that was in force for it.
    pub fn converged(&self) -> bool {
        self.outcome == Outcome::Converged
    }

    /// The bodies, and the root links of the robots, whose motion the step did not resolve: the first eight, in the model's order.
    pub fn unresolved_bodies(&self) -> impl Iterator<Item = BodyId> + Clone + use<> {
        self.unresolved.into_iter().take_while(|&index| index != u32::MAX).map(|index| BodyId(index as usize))
    }

    /// Marks the step as unresolved because of `body`.
    pub(crate) fn flag(&mut self, body: BodyId) {
        let index = body.0 as u32;
        let last = NAMED_BODIES - 1;
        self.resolved = false;
        if index < self.unresolved[last] && !self.unresolved.contains(&index) {
            self.unresolved[last] = index;
            self.unresolved.sort_unstable();
        }
    }
}
