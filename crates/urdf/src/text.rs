//! Text files, in whichever encoding they were saved.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Decodes by the byte-order mark, and turns every kind of line ending into `\n`.
pub(crate) fn decode(bytes: &[u8]) -> String {
    // For a file with no mark. Detectors miss UTF-16 there, and take some Latin-1 for Chinese.
    let unmarked = match bytes {
        [1..=255, 0, 1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => UTF_16BE,
        _ => str::from_utf8(bytes).map_or(WINDOWS_1252, |_| UTF_8),
    };
    let (text, ..) = unmarked.decode(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}
