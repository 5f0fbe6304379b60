//! The residual after each solver iteration, spread over its step.

use super::plots::color;
use super::{Sent, times};
use crate::LEAST_RESIDUAL;
use re_sdk::RecordingStream;
use re_sdk_types::archetypes::{Scalars, SeriesLines};
use stiction::Simulation;

pub(super) const PATH: &str = "plots/iteration_residual";

#[derive(Default)]
pub(super) struct Iterations {
    times: Vec<f64>,
    logarithms: Vec<f64>,
}

impl Iterations {
    pub fn describe(stream: &RecordingStream) -> Sent {
        Ok(stream.log_static(PATH, &SeriesLines::new().with_colors([color(0, 1.0)]).with_names(["residual"]))?)
    }

    /// The last iteration falls on the end of the step, where the step's own residual is plotted.
    pub fn add(&mut self, simulation: &Simulation, residuals: &[f64]) {
        let interval = simulation.model().step() / residuals.len() as f64;
        self.times.extend((0..residuals.len()).rev().map(|later| simulation.time() - later as f64 * interval));
        // Unlike `max`, this does not show a NaN as convergence.
        self.logarithms.extend(residuals.iter().map(|residual| residual.clamp(LEAST_RESIDUAL, f64::INFINITY).log10()));
    }

    pub fn send(&mut self, stream: &RecordingStream) -> Sent {
        let Self { times: seconds, logarithms } = std::mem::take(self);
        if seconds.is_empty() {
            return Ok(());
        }
        Ok(stream.send_columns(PATH, times(&seconds), Scalars::new(logarithms).columns_of_unit_batches()?)?)
    }
}
