//! The unresolved steps of a run, and the warning about them that the command and Python share.

use crate::{BodyId, Model, StepReport};
use std::collections::BTreeSet;

/// A message names at most this many bodies.
const LISTED_BODIES: usize = 12;

/// What the reports of many steps said of those that were not resolved.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct UnresolvedSteps {
    /// How many there were.
    pub count: u64,
    /// When the first of them ended, in seconds, and the bodies that it named.
    pub first: Option<(f64, Vec<BodyId>)>,
    /// All that any of them named.
    pub bodies: BTreeSet<BodyId>,
}

impl UnresolvedSteps {
    /// Takes the report of a step that ended at `time`.
    #[inline]
    pub fn add(&mut self, report: &StepReport, time: f64) {
        if !report.resolved {
            self.count += 1;
            self.first.get_or_insert_with(|| (time, report.unresolved_bodies().collect()));
            self.bodies.extend(report.unresolved_bodies());
        }
    }

    /// Takes in those of further steps, or of another simulation of the same model.
    pub fn merge(&mut self, other: &Self) {
        let Some((time, _)) = &other.first else { return };
        if self.first.as_ref().is_none_or(|(own, _)| time < own) {
            self.first.clone_from(&other.first);
        }
        self.count += other.count;
        self.bodies.extend(&other.bodies);
    }

    /// The bodies' names, in quotes.
    pub fn names(&self, model: &Model) -> String {
        let quoted = |&body: &BodyId| format!("\"{}\"", model.body_name(body));
        let list = self.bodies.iter().take(LISTED_BODIES).map(quoted).collect::<Vec<_>>().join(", ");
        match self.bodies.len().saturating_sub(LISTED_BODIES) {
            0 => list,
            more => format!("{list} and {more} more"),
        }
    }

    /// What went wrong and what to do about it, if any step was unresolved.
    pub fn warning(&self, model: &Model) -> Option<String> {
        let (time, _) = self.first.as_ref()?;
        let steps = if self.count == 1 { "1 step".into() } else { format!("{} steps", self.count) };
        let looser = if model.accuracy().is_some() { " or a looser `accuracy`" } else { "" };
        Some(format!(
            "{steps} did not resolve the motion of {}, first at {} s, so the results from then on may be wrong; use a \
             shorter step{looser}",
            self.names(model),
            *time as f32,
        ))
    }
}
