//! Rerun recordings and CSV files of a simulation. What this documentation shows is stable.

mod chart;
mod csv;
mod paths;
#[cfg(feature = "rerun")]
mod rerun;
mod whole;

#[doc(hidden)]
pub use chart::{Axis, Chart, Series};
pub use csv::CsvWriter;
#[doc(hidden)]
pub use paths::check_outputs;
#[cfg(feature = "rerun")]
pub use rerun::{Destination, Recorder, RecorderOptions, record_rollout};
#[cfg(feature = "rerun")]
#[doc(hidden)]
pub use rerun::{MAX_STEPS_PER_TICK, record_charts, replay};

/// Smaller residuals are plotted as this, since log10(0) cannot be drawn.
const LEAST_RESIDUAL: f64 = 1e-16;

/// Something could not be written or sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
