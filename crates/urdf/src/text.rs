//! Text files, in whichever encoding they were saved.

use crate::{Disk, Error};
use std::path::Path;

/// Reads UTF-8 or UTF-16, with or without a byte-order mark, and takes anything else for Latin-1.
/// Every kind of line ending becomes `\n`.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    Disk::default().read_text(path)
}

pub(crate) fn decode(bytes: &[u8], path: &Path) -> Result<String, Error> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (units, rest) = bytes.as_chunks();
        let text = String::from_utf16(&units.iter().copied().map(unit).collect::<Vec<_>>()).ok();
        text.filter(|_| rest.is_empty())
            .ok_or_else(|| Error::new(path, None, "the file starts as UTF-16 text, but is not"))
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => utf16(u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), String::from),
    };
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() })
}
