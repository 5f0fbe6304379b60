//! What happened when, as sentences under `log/`.

use super::Sent;
use super::clock::nanoseconds;
use super::columns::texts;
use super::pen::{Pen, column};
use re_sdk_types::archetypes::TextLog;
use re_sdk_types::components::TextLogLevel;

const EVENTS: &str = "log/events";
/// The log keeps this many of each kind, so that none can bury the others or fill the file.
const MOST_OF_A_KIND: usize = 1000;
/// A trouble that returns within this many seconds is the same one.
const QUIET: f64 = 0.25;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Episode,
    Unconverged,
    Unresolved,
    Slip,
    Limit,
    Warning,
}

#[derive(Default)]
pub(super) struct Events {
    /// The times, levels and texts that wait to be sent.
    entries: Vec<(i64, &'static str, String)>,
    counts: [usize; Kind::Warning as usize + 1],
}

/// Tells the start of a trouble from its going on.
#[derive(Clone, Copy, Default)]
pub(super) struct Onset {
    last_seen: Option<i64>,
}

impl Onset {
    /// Call this whenever the trouble is there.
    pub fn is_new(&mut self, time: i64) -> bool {
        self.last_seen.replace(time).is_none_or(|earlier| time - earlier > nanoseconds(QUIET))
    }
}

impl Events {
    pub fn add(&mut self, kind: Kind, time: i64, text: impl FnOnce() -> String) {
        let count = &mut self.counts[kind as usize];
        if *count < MOST_OF_A_KIND {
            *count += 1;
            let ending = if *count == MOST_OF_A_KIND { "; no more of this kind are logged" } else { "" };
            let level = if matches!(kind, Kind::Episode) { TextLogLevel::INFO } else { TextLogLevel::WARN };
            self.entries.push((time, level, text() + ending));
        }
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        let mut entries = std::mem::take(&mut self.entries);
        entries.sort_by_key(|entry| entry.0);
        let times: Vec<_> = entries.iter().map(|entry| entry.0).collect();
        let levels = texts(entries.iter().map(|entry| entry.1));
        // The viewer's own column of times starts too narrow to read.
        let sentences =
            texts(entries.iter().map(|entry| format!("{:.3} s: {}{}", entry.0 as f64 * 1e-9, pen.label, entry.2)));
        let columns = [(TextLog::descriptor_level(), levels), (TextLog::descriptor_text(), sentences)];
        pen.rows(EVENTS, &times, columns.map(|(descriptor, values)| column(descriptor, values, vec![1; times.len()])))
    }
}

/// A number to three digits, as people write it.
pub(super) fn rounded(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e6 => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}
