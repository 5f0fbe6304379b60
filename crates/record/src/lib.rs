//! Rerun recordings, CSV files and charts of a simulation.

mod chart;
mod csv;
mod paths;
#[cfg(feature = "rerun")]
mod rerun;
mod whole;

pub use chart::{Axis, Chart, Series};
pub use csv::CsvWriter;
pub use paths::check_outputs;
#[cfg(feature = "rerun")]
pub use rerun::{Destination, Recorder, RecorderOptions, record_charts};

/// Smaller residuals are plotted as this, since log10(0) cannot be drawn.
const LEAST_RESIDUAL: f64 = 1e-16;

/// Something could not be written or sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
