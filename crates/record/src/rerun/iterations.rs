//! The residual after each solver iteration, spread over its step.

use super::Sent;
use super::clock::{Clock, nanoseconds};
use super::pen::Pen;
use super::series::Series;
use crate::LEAST_RESIDUAL;

pub(super) const PATH: &str = "plots/iteration_residual";

pub(super) struct Iterations(Series);

impl Iterations {
    pub fn new() -> Self {
        Self(Series::line(PATH, "residual", 0))
    }

    /// The last iteration falls on the end of the step, where the step's own residual is plotted.
    pub fn add(&mut self, clock: &Clock, residuals: &[f64]) {
        let interval = clock.step / residuals.len() as f64;
        for (later, residual) in (0..residuals.len()).rev().zip(residuals) {
            // Unlike `max`, this does not show a NaN as convergence.
            let logarithm = residual.clamp(LEAST_RESIDUAL, f64::INFINITY).log10();
            self.0.add(nanoseconds(clock.seconds() - later as f64 * interval), [logarithm]);
        }
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        self.0.send(pen)
    }
}
