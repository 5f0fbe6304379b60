//! How finely a run's steps were divided, where that was not enough, and what was corrected.

use super::Tally;
use stiction::{BodyId, Model, StepReport, UnresolvedSteps};

#[derive(Default)]
pub(crate) struct Resolution {
    pub(super) substeps: Tally,
    pub unresolved: UnresolvedSteps,
    /// The largest of any step, in metres.
    pub(super) correction: f64,
    /// Steps with any correction.
    pub(super) corrected: u64,
}

impl Resolution {
    /// `time` is that of the step's end.
    pub fn add(&mut self, report: &StepReport, time: f64) {
        self.substeps.add(report.substeps as f64);
        self.unresolved.add(report, time);
        self.correction = self.correction.max(report.correction);
        self.corrected += u64::from(report.correction > 0.0);
    }

    /// That of steps which were taken whole, by a release that neither divided nor judged them.
    pub fn undivided(steps: u64) -> Self {
        Self { substeps: Tally { sum: steps as f64, max: steps.min(1) as f64 }, ..Self::default() }
    }

    /// Stored checkpoints hold these numbers, so their order is part of that format.
    pub fn to_numbers(&self) -> Vec<f64> {
        let UnresolvedSteps { count, first, bodies, .. } = &self.unresolved;
        let (first_time, first_bodies) = first.clone().unwrap_or_default();
        let mut numbers = vec![self.substeps.sum, self.substeps.max, self.correction, self.corrected as f64];
        numbers.extend([*count as f64, first_time, first_bodies.len() as f64]);
        numbers.extend(first_bodies.iter().chain(bodies).map(|body| body.index() as f64));
        numbers
    }

    pub fn from_numbers(numbers: &[f64], model: &Model) -> Option<Self> {
        let (&[sum, max, correction, corrected], rest) = numbers.split_first_chunk()?;
        let (&[count, first_time, first_length], indices) = rest.split_first_chunk()?;
        let known: Vec<BodyId> = model.bodies().collect();
        let named = indices.iter().map(|&index| known.get(index as usize).copied()).collect::<Option<Vec<_>>>()?;
        let (first_bodies, bodies) = named.split_at_checked(first_length as usize)?;

        let mut unresolved = UnresolvedSteps::default();
        unresolved.count = count as u64;
        unresolved.first = (count > 0.0).then(|| (first_time, first_bodies.into()));
        unresolved.bodies.extend(bodies);
        Some(Self { substeps: Tally { sum, max }, unresolved, correction, corrected: corrected as u64 })
    }
}
