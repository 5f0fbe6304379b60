//! A summary in a checkpoint.

use super::{Resolution, Summary, Tally};
use crate::measurements::Measurements;
use crate::step_times::StepTimes;
use stiction::Model;

impl Summary {
    /// All that has been added, but for the resolution. Stored checkpoints hold these numbers, so their order is part of
    /// that format.
    pub fn to_numbers(&self) -> Vec<f64> {
        let tallies =
            [self.step, self.contacts, self.iterations, self.passes, self.residual].into_iter().chain(self.stages);
        let sample = self.times.sample();
        let counts = [self.unconverged, self.stalled, self.relaxed, self.loose, sample.len() as u64];
        let mut numbers: Vec<f64> = tallies.flat_map(|tally| [tally.sum, tally.max]).collect();
        numbers.extend(counts.map(|count| count as f64));
        numbers.push(self.penetration);
        numbers.extend(self.deepest.map_or([-1.0; 2], |bodies| bodies.map(|body| body.index() as f64)));
        numbers.extend(sample.into_iter().chain(self.measurements.to_numbers()));
        numbers
    }

    pub fn from_numbers(numbers: &[f64], resolution: Resolution, steps: u64, model: &Model) -> Option<Self> {
        let (tallies, rest) = numbers.split_first_chunk::<18>()?;
        let [step, contacts, iterations, passes, residual, stages @ ..]: [Tally; 9] =
            std::array::from_fn(|index| Tally { sum: tallies[2 * index], max: tallies[2 * index + 1] });
        let (counts, rest) = rest.split_first_chunk()?;
        let [unconverged, stalled, relaxed, loose, samples] = counts.map(|count| count as u64);
        let (&[penetration, first, second], rest) = rest.split_first_chunk()?;
        let (times, measurements) = rest.split_at_checked(usize::try_from(samples).ok()?)?;
        let body = |index: f64| model.bodies().find(|body| body.index() as f64 == index);
        Some(Self {
            times: StepTimes::from_sample(times, steps),
            step,
            stages,
            contacts,
            iterations,
            passes,
            residual,
            unconverged,
            stalled,
            relaxed,
            loose,
            penetration,
            deepest: body(first).zip(body(second)).map(Into::into),
            resolution,
            measurements: Measurements::from_numbers(measurements, model),
            diverged: None,
            interrupted: false,
            saved: Vec::new(),
        })
    }
}
