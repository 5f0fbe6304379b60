//! Errors that name a file and a place in it.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

/// In bytes. Comparing two names takes the product of their lengths.
const LONGEST_SUGGESTED: usize = 100;
/// The bytes that a message keeps of each end of a long text.
const QUOTED: usize = 500;

/// A file could not be read, or holds something that makes no sense.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    #[doc(hidden)]
    pub fn new(path: &Path, line: Option<usize>, cause: impl AsRef<str>) -> Self {
        Place::new(path, line).error(cause)
    }
}

/// A file, and a line of it where that is known.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    file: PathBuf,
    line: Option<usize>,
}

impl Place {
    pub fn new(file: &Path, line: Option<usize>) -> Self {
        Self { file: file.into(), line }
    }

    pub fn error(&self, cause: impl AsRef<str>) -> Error {
        Error(format!("{self}: {}", cause.as_ref()))
    }

    pub fn file(&self) -> &Path {
        &self.file
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))
    }
}

/// A question to append to a message, if one of the known names is a slip of the hand away.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let distance = |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let is_comparable = |other: &&str| name.len().max(other.len()) <= LONGEST_SUGGESTED;
    let nearest =
        known.into_iter().filter(is_comparable).map(|other| (distance(other), other)).min_by_key(|entry| entry.0);
    let near =
        nearest.filter(|&(distance, other)| other != name && distance <= name.len().max(other.len()).div_ceil(4));
    near.map(|(_, other)| format!("; did you mean \"{other}\"?")).unwrap_or_default()
}

/// A text for a message, without its middle if it is long.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    if text.len() <= 2 * QUOTED {
        return text.into();
    }
    let [head, tail] = [QUOTED, text.len() - QUOTED].map(|index| text.floor_char_boundary(index));
    format!("{} … {}", &text[..head], &text[tail..]).into()
}
