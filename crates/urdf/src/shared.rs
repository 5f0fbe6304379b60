//! What the reader of MJCF files has in common with this one.

pub use crate::error::{excerpt, suggestion};
pub use crate::markup::{Lines, parse};
pub use crate::resolve::locate;
pub use crate::texture::Textures;

use crate::Error;
use crate::warnings::Warnings;
use std::path::Path;

/// A text as strict XML with its lines where they were, and what was ignored of it.
pub fn mend(text: &str, path: &Path) -> Result<(String, Vec<String>), Error> {
    let mut warnings = Warnings::default();
    crate::markup::mend(text, path, &mut warnings).map(|text| (text, warnings.lines()))
}

/// As [`Disk::read_text`](crate::Disk::read_text) would give it.
pub fn decode(bytes: &[u8]) -> String {
    crate::text::decode(bytes)
}
