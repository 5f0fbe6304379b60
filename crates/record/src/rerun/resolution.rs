//! Sub-steps, unresolved steps and corrections. Most runs have none, so only their changes are recorded.

use super::Sent;
use super::events::{Events, Kind, Onset};
use super::pen::Pen;
use super::series::{Series, send_all};
use re_sdk_types::archetypes::TextLog;
use re_sdk_types::components::TextLogLevel;
use stiction::{Simulation, StepReport, UnresolvedSteps};

pub(super) const SUBSTEPS: &str = "plots/substeps";
pub(super) const UNRESOLVED: &str = "plots/unresolved_steps";
pub(super) const CORRECTION: &str = "plots/correction";
const LOG: &str = "log/unresolved";
/// The log names bodies in at most this many entries.
const MAX_ENTRIES: usize = 100;

pub(super) struct Resolution {
    series: [Series; 3],
    unresolved: UnresolvedSteps,
    onset: Onset,
    /// The times and texts that wait to be sent.
    entries: Vec<(i64, String)>,
    entries_made: usize,
}

impl Resolution {
    pub fn new() -> Self {
        let series = [
            Series::line(SUBSTEPS, "sub-steps", 0),
            Series::line(UNRESOLVED, "unresolved steps", 0),
            Series::line(CORRECTION, "correction", 1).color_stride(2),
        ];
        let (unresolved, onset, entries) = Default::default();
        Self { series: series.map(Series::changes), unresolved, onset, entries, entries_made: 0 }
    }

    pub fn add(&mut self, time: i64, simulation: &Simulation, report: &StepReport, events: &mut Events) {
        if !report.resolved {
            let text = || {
                let names: Vec<_> = report.unresolved_bodies().map(|body| simulation.model().body_name(body)).collect();
                format!("{}: not resolved", names.join(", "))
            };
            let has_returned = self.onset.is_new(time);
            if report.unresolved_bodies().any(|body| !self.unresolved.bodies.contains(&body)) {
                self.add_entry(time, text);
            } else if has_returned {
                events.add(Kind::Unresolved, time, text);
            }
        }
        self.unresolved.add(report, simulation.time());
        let values = [report.substeps as f64, self.unresolved.count as f64, report.correction * 1e6];
        self.series.iter_mut().zip(values).for_each(|(series, value)| series.add(time, [value]));
    }

    fn add_entry(&mut self, time: i64, text: impl FnOnce() -> String) {
        if self.entries_made < MAX_ENTRIES {
            self.entries_made += 1;
            let ending = if self.entries_made == MAX_ENTRIES { "; further bodies are not logged" } else { "" };
            self.entries.push((time, text() + ending));
        }
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        for (time, text) in self.entries.drain(..) {
            pen.row(LOG, time, &TextLog::new(format!("{}{text}", pen.label)).with_level(TextLogLevel::WARN))?;
        }
        send_all(pen, &mut self.series)
    }
}
