//! Sub-steps, unresolved steps and corrections. Most runs have none, so only their changes are recorded.

use super::plots::color;
use super::{Sent, times};
use re_sdk::RecordingStream;
use re_sdk_types::archetypes::{Scalars, SeriesLines, TextLog};
use re_sdk_types::components::TextLogLevel;
use stiction::{Simulation, StepReport, UnresolvedSteps};

pub(super) const SUBSTEPS: &str = "/plots/substeps";
pub(super) const UNRESOLVED: &str = "/plots/unresolved_steps";
pub(super) const CORRECTION: &str = "/plots/correction";
pub(super) const LOG: &str = "/log/unresolved";
/// Each series' path and its colour's number.
const SERIES: [(&str, usize); 3] = [(SUBSTEPS, 2), (UNRESOLVED, 3), (CORRECTION, 1)];
/// The log names bodies in at most this many entries.
const MAX_ENTRIES: usize = 100;

/// A series that keeps only the two ends of each level stretch.
#[derive(Default)]
struct Levels {
    times: Vec<f64>,
    values: Vec<f64>,
}

impl Levels {
    fn add(&mut self, time: f64, value: f64) {
        match self.times.last_mut() {
            Some(end) if self.values.ends_with(&[value; 2]) => *end = time,
            _ => {
                self.times.push(time);
                self.values.push(value);
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Resolution {
    series: [Levels; SERIES.len()],
    unresolved: UnresolvedSteps,
    /// The times and texts that wait to be sent.
    entries: Vec<(f64, String)>,
    entries_made: usize,
}

impl Resolution {
    pub fn describe(stream: &RecordingStream) -> Sent {
        for (path, number) in SERIES {
            let name = path.rsplit('/').next().unwrap_or(path);
            stream.log_static(path, &SeriesLines::new().with_colors([color(number, 1.0)]).with_names([name]))?;
        }
        Ok(())
    }

    pub fn add(&mut self, simulation: &Simulation, report: &StepReport) {
        let time = simulation.time();
        if report.unresolved_bodies().any(|body| !self.unresolved.bodies.contains(&body)) {
            self.add_entry(simulation, report);
        }
        self.unresolved.add(report, time);
        let values = [report.substeps as f64, self.unresolved.count as f64, report.correction * 1e6];
        self.series.iter_mut().zip(values).for_each(|(levels, value)| levels.add(time, value));
    }

    fn add_entry(&mut self, simulation: &Simulation, report: &StepReport) {
        if self.entries_made == MAX_ENTRIES {
            return;
        }
        self.entries_made += 1;
        let names: Vec<_> = report.unresolved_bodies().map(|body| simulation.model().body_name(body)).collect();
        let ending = if self.entries_made == MAX_ENTRIES { "; further bodies are not logged" } else { "" };
        self.entries.push((simulation.time(), format!("{}: not resolved{ending}", names.join(", "))));
    }

    pub fn send(&mut self, stream: &RecordingStream) -> Sent {
        for (levels, (path, _)) in std::mem::take(&mut self.series).into_iter().zip(SERIES) {
            if !levels.times.is_empty() {
                stream.send_columns(
                    path,
                    times(&levels.times),
                    Scalars::new(levels.values).columns_of_unit_batches()?,
                )?;
            }
        }
        for (time, text) in self.entries.drain(..) {
            let entry = TextLog::new(text).with_level(TextLogLevel::WARN);
            stream.send_columns(LOG, times(&[time]), entry.columns_of_unit_batches()?)?;
        }
        Ok(())
    }
}
