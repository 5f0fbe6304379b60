//! The step at which each check fails.

use super::{Checks, excess};

/// The checks whose failure has been told.
#[derive(Clone, Debug, Default)]
pub struct Failures(Vec<bool>);

/// To four digits.
fn shortened(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

impl Failures {
    /// A sentence for each check that fails at `step`, which `checks` has just observed, and had not failed before.
    pub fn news(&mut self, checks: &Checks, step: u64) -> Vec<String> {
        self.0.resize(checks.list.len(), false);
        let mut news = Vec::new();
        for (check, is_told) in checks.list.iter().zip(&mut self.0) {
            if *is_told || !check.steps.contains(&step) {
                continue;
            }
            let values = || check.subjects.iter().filter_map(|subject| subject.worst);
            let passing = values().filter(|&value| excess(check.bounds, value) <= 0.0).count();
            let share = passing as f64 / check.subjects.len() as f64;
            if share >= check.share.unwrap_or(1.0) {
                continue;
            }
            let Some(worst) = values().max_by(|&a, &b| excess(check.bounds, a).total_cmp(&excess(check.bounds, b)))
            else {
                continue;
            };
            let cause = match (check.share, check.bounds) {
                (Some(needed), _) => format!("a share of {share:.3} passes, and {needed} must"),
                (None, [least, _]) if worst < least => format!("{:?} is below {least:?}", shortened(worst)),
                (None, [_, most]) if worst > most => format!("{:?} is above {most:?}", shortened(worst)),
                _ => "its value is no number".into(),
            };
            *is_told = true;
            news.push(format!("the check \"{}\" fails: {cause}", check.name));
        }
        news
    }
}
