//! The laws, one to a file. A law that compares with earlier steps starts afresh from a flagged one.

mod cones;
mod energy;
mod momentum;
mod reference;
mod residual;
mod tunnelling;

pub(super) use cones::check_cones;
pub(super) use energy::Energy;
pub(super) use momentum::Momentum;
pub(super) use reference::Reference;
pub(super) use residual::check_residual;
pub(super) use tunnelling::Tunnelling;

use super::scene::{Part, Scene};
use stiction::{BodyId, Simulation, StepReport};

/// A scene just after a step, or at its start.
pub(super) struct Step<'a> {
    pub scene: &'a Scene,
    pub simulation: &'a Simulation,
    pub report: &'a StepReport,
    pub parts: &'a [(BodyId, &'a Part)],
}

impl Step<'_> {
    /// The least and the most time (s) by which an island's velocities trail its positions: half its last sub-step.
    /// The report counts only the sub-steps of the island that took the most.
    fn lags(&self) -> [f64; 2] {
        let half = 0.5 * self.scene.builder.step;
        let least = half / self.report.substeps as f64;
        [least, if self.scene.is_in_motion() { least } else { half }]
    }
}
