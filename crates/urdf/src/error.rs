//! Errors that name a file and a place in it.

use std::path::Path;

/// A file could not be read, or holds something that makes no sense.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(path: &Path, line: Option<usize>, cause: impl AsRef<str>) -> Self {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        Self(format!("{}{line}: {}", path.display(), cause.as_ref()))
    }
}
