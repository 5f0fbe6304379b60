//! The range of one axis, rounded outwards, and its ticks.

/// Values are cut to this size, so that their differences and the ticks beyond them stay finite.
const LARGEST: f64 = 1e300;
/// The most intervals between labels on a linear axis, and on a logarithmic one.
const INTERVALS: f64 = 7.0;
const DECADE_INTERVALS: f64 = 10.0;
/// A value this share of an interval beyond a tick counts as on it.
const ROUNDING: f64 = 1e-6;

pub(crate) struct Tick {
    /// From 0 at the low end of the axis to 1 at the high end.
    pub share: f64,
    /// Such as `0.25` or `1e-8`. A minor tick has none.
    pub label: Option<String>,
}

pub(super) struct Scale {
    logarithmic: bool,
    /// The ends, as log10 on a logarithmic axis.
    ends: [f64; 2],
    pub ticks: Vec<Tick>,
}

impl Scale {
    /// A scale that holds all finite values, or on a logarithmic axis all finite and positive ones.
    pub fn new(logarithmic: bool, values: impl Iterator<Item = f64>) -> Self {
        let range = values
            .filter(|&value| value.is_finite() && (!logarithmic || value > 0.0))
            .map(|value| [coordinate(logarithmic, value); 2])
            .reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
            .unwrap_or([0.0, 1.0]);
        if logarithmic { Self::decades(range) } else { Self::linear(range) }
    }

    /// Where a value lies, from 0 to 1. One beyond an end lies on that end.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = self.ends;
        ((coordinate(self.logarithmic, value) - low) / (high - low)).clamp(0.0, 1.0)
    }

    fn linear([mut low, mut high]: [f64; 2]) -> Self {
        let size = low.abs().max(high.abs());
        if size < 1.0 / LARGEST {
            [low, high] = [0.0, 1.0];
        } else if high - low < 1e-9 * size {
            [low, high] = [low - 0.1 * size, high + 0.1 * size];
        }
        let wanted = (high - low) / INTERVALS;
        let exponent = wanted.log10().floor() as i32;
        let decade = 10.0_f64.powf(exponent.into());
        let factor = [1, 2, 5].into_iter().find(|&factor| factor as f64 * decade >= wanted).unwrap_or(10_i64);
        let interval = factor as f64 * decade;
        let [first, last] = [(low / interval + ROUNDING).floor() as i64, (high / interval - ROUNDING).ceil() as i64];
        let plain = exponent >= -5 && size < 1e6;
        let tick = |count: i64| Tick {
            share: (count - first) as f64 / (last - first) as f64,
            label: Some(label(count * factor, exponent, plain)),
        };
        let ends = [first, last].map(|count| count as f64 * interval);
        Self { logarithmic: false, ends, ticks: (first..=last).map(tick).collect() }
    }

    fn decades([low, high]: [f64; 2]) -> Self {
        let multiples = |digits: &'static [i32]| {
            (low.floor() as i32 - 1..=high.ceil() as i32 + 1).flat_map(move |exponent| {
                digits.iter().map(move |&digit| (digit, exponent, f64::from(exponent) + f64::from(digit).log10()))
            })
        };
        // The axis ends at 1, 2 or 5 times a power of ten, or at a whole decade if it spans many.
        let round = || multiples(if high - low > 6.0 { &[1] } else { &[1, 2, 5] }).map(|(.., place)| place);
        let margin = if high - low > 2.0 * ROUNDING { -ROUNDING } else { 0.1 };
        let first = round().rfind(|&place| place <= low - margin).unwrap_or(low - 1.0);
        let last = round().find(|&place| place >= high + margin).unwrap_or(high + 1.0);

        let span = last - first;
        let stride = [1, 2, 4, 5, 10, 20, 50].into_iter().find(|&stride| f64::from(stride) * DECADE_INTERVALS >= span);
        let stride = stride.unwrap_or(100);
        let plain = first >= -3.0 && last < 6.0;
        let ticks = multiples(if span > 6.0 { &[1] } else { &[1, 2, 3, 4, 5, 6, 7, 8, 9] })
            .filter(|(.., place)| (first..=last).contains(place))
            .filter_map(|(digit, exponent, place)| {
                let major = if digit == 1 { exponent % stride == 0 } else { span < 2.1 && matches!(digit, 2 | 5) };
                let label = major.then(|| label(digit.into(), exponent, plain));
                (major || stride <= 5).then_some(Tick { share: (place - first) / span, label })
            });
        Self { logarithmic: true, ends: [first, last], ticks: ticks.collect() }
    }
}

fn coordinate(logarithmic: bool, value: f64) -> f64 {
    if logarithmic { value.clamp(1.0 / LARGEST, LARGEST).log10() } else { value.clamp(-LARGEST, LARGEST) }
}

/// The shortest text of digits × 10^exponent. Parsing rounds once, where a product would show 0.30000000000000004.
fn label(digits: i64, exponent: i32, plain: bool) -> String {
    let value: f64 = format!("{digits}e{exponent}").parse().unwrap_or_default();
    if plain || digits == 0 { value.to_string() } else { format!("{value:e}") }
}
