//! What goes wrong with a file.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The dataset or group at fault, unless it is the whole file.
    pub dataset: Option<String>,
    /// What is wrong with it.
    pub cause: String,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.dataset {
            Some(dataset) => write!(formatter, "{}: {dataset} {}", self.path.display(), self.cause),
            None => write!(formatter, "{}: {}", self.path.display(), self.cause),
        }
    }
}

impl std::error::Error for Error {}

impl Error {
    pub(crate) fn of_file(path: &Path, cause: impl Into<String>) -> Self {
        Self { path: path.into(), dataset: None, cause: cause.into() }
    }

    /// `cause` goes on from the dataset's name, as in "is missing".
    pub(crate) fn of_dataset(path: &Path, dataset: &str, cause: impl Into<String>) -> Self {
        Self { dataset: Some(dataset.into()), ..Self::of_file(path, cause) }
    }
}

/// Calls the HDF5 library, and turns its errors and its panics into text.
pub(crate) fn guarded<T, E: fmt::Display>(call: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    stiction_input::guarded("HDF5", call)?.map_err(|cause| cause.to_string())
}
