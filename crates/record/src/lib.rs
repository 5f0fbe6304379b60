//! Rerun recordings and CSV files of a simulation.

mod csv;
#[cfg(feature = "rerun")]
mod rerun;

pub use csv::CsvWriter;
#[cfg(feature = "rerun")]
pub use rerun::{Destination, Recorder, RecorderOptions};

/// Something could not be written or sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
