//! One number over time.

use std::f64::consts::TAU;

#[derive(Clone, Copy, Debug)]
struct Knot {
    time: f64,
    value: f64,
    slope: f64,
}

/// A monotone cubic through waypoints (Fritsch and Butland, 1984). Its velocity is continuous, it
/// starts and ends at rest, and it never overshoots: between two equal waypoints it stands still.
#[derive(Clone, Debug)]
pub(crate) struct Spline(Vec<Knot>);

impl Spline {
    /// `points` are (time, value), at least one, at increasing times.
    pub fn new(points: &[(f64, f64)]) -> Self {
        let mut knots: Vec<Knot> = points.iter().map(|&(time, value)| Knot { time, value, slope: 0.0 }).collect();
        for (index, [before, here, after]) in points.array_windows().enumerate() {
            let (earlier, later) = (here.0 - before.0, after.0 - here.0);
            let incoming = (here.1 - before.1) / earlier;
            let outgoing = (after.1 - here.1) / later;
            if incoming * outgoing > 0.0 {
                knots[index + 1].slope =
                    3.0 * (earlier + later) / ((earlier + 2.0 * later) / incoming + (2.0 * earlier + later) / outgoing);
            }
        }
        Self(knots)
    }

    pub fn value(&self, time: f64) -> f64 {
        let next = self.0.partition_point(|knot| knot.time <= time);
        let from = &self.0[next.saturating_sub(1)];
        let to = &self.0[next.min(self.0.len() - 1)];
        if from.value == to.value {
            return from.value;
        }
        let (span, rise) = (to.time - from.time, to.value - from.value);
        let share = (time - from.time) / span;
        let bend = (1.0 - share) * (from.slope * span - rise) - share * (to.slope * span - rise);
        from.value + share * (rise + (1.0 - share) * bend)
    }
}

/// A sine that is moved to start from zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wave {
    /// In Hz.
    pub frequency: f64,
    pub phase: f64,
}

impl Wave {
    pub fn value(&self, time: f64) -> f64 {
        (TAU * self.frequency * time + self.phase).sin() - self.phase.sin()
    }
}

/// A joint's target: its waypoints, plus a steady change, plus a wave.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub waypoints: Spline,
    pub rate: f64,
    pub amplitude: f64,
    pub wave: Wave,
}

impl Plan {
    pub fn constant(value: f64) -> Self {
        Self { waypoints: Spline::new(&[(0.0, value)]), rate: 0.0, amplitude: 0.0, wave: Wave::default() }
    }

    pub fn value(&self, time: f64) -> f64 {
        let swing = if self.amplitude == 0.0 { 0.0 } else { self.amplitude * self.wave.value(time) };
        self.waypoints.value(time) + self.rate * time + swing
    }
}
