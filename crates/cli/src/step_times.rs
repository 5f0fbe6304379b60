//! The spread of a run's step times, in memory that does not grow with the run.

use std::collections::BTreeMap;

/// Times are rounded down to 10 binary places, or by less than 0.1%.
const KEPT_BITS: u32 = !0 << 13;
/// A checkpoint keeps at most this many times.
const SAMPLES: u64 = 1000;

#[derive(Default)]
pub(crate) struct StepTimes {
    /// By the bits of a time in µs, which have the order of the times.
    counts: BTreeMap<u32, u64>,
    steps: u64,
}

impl StepTimes {
    pub fn add(&mut self, microseconds: f64, steps: u64) {
        *self.counts.entry((microseconds as f32).to_bits() & KEPT_BITS).or_default() += steps;
        self.steps += steps;
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How many steps fall into the first `part` of so many equal `parts`.
    fn share(steps: u64, part: u64, parts: u64) -> u64 {
        (u128::from(steps) * u128::from(part)).div_ceil(parts.into()) as u64
    }

    /// The longest time in each of so many equal parts of the sorted steps.
    fn quantiles(&self, parts: u64) -> Vec<f64> {
        let mut times = Vec::new();
        let mut seen = 0;
        for (&bits, count) in &self.counts {
            seen += count;
            while (times.len() as u64) < parts && Self::share(self.steps, times.len() as u64 + 1, parts) <= seen {
                times.push(f32::from_bits(bits).into());
            }
        }
        times
    }

    pub fn percentile_99(&self) -> f64 {
        self.quantiles(100).get(98).copied().unwrap_or(0.0)
    }

    /// Times that each stand for an equal share of the steps.
    pub fn sample(&self) -> Vec<f64> {
        self.quantiles(self.steps.min(SAMPLES))
    }

    pub fn from_sample(sample: &[f64], steps: u64) -> Self {
        let mut times = Self::default();
        let parts = sample.len() as u64;
        for (part, &time) in (1..).zip(sample) {
            times.add(time, Self::share(steps, part, parts) - times.steps);
        }
        times
    }
}

#[cfg(test)]
mod tests {
    use super::StepTimes;

    #[test]
    fn a_million_times_keep_their_percentile_in_bounded_room_and_through_a_checkpoint() {
        let mut times = StepTimes::default();
        // Every hundredth of a microsecond up to 10 ms, shuffled.
        (0..1_000_000_u64).for_each(|step| times.add((step * 7919 % 1_000_000 + 1) as f64 / 100.0, 1));
        let sample = times.sample();
        assert!(times.counts.len() < 20 * 1024 && sample.len() == 1000);
        for times in [StepTimes::from_sample(&sample, 1_000_000), times] {
            assert!(times.steps() == 1_000_000 && (times.percentile_99() / 9900.0 - 1.0).abs() < 1e-3);
        }
    }
}
