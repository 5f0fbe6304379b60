//! A simulation's place on the timeline, which goes on when the simulation is reset or restored.

use stiction::Simulation;

pub(super) struct Clock {
    /// In seconds.
    pub step: f64,
    /// The steps that the timeline has come to, and the simulation.
    pub ticks: u64,
    steps: u64,
    /// Unknown before the first step.
    restarts: Option<u64>,
    /// Counted from one.
    pub episode: u64,
}

pub(super) fn nanoseconds(seconds: f64) -> i64 {
    (seconds * 1e9).round() as i64
}

impl Clock {
    pub fn new(simulation: &Simulation) -> Self {
        let steps = simulation.state().steps();
        Self { step: simulation.model().step(), ticks: steps, steps, restarts: None, episode: 1 }
    }

    /// Follows a step, and returns whether that was the first of another episode.
    pub fn advance(&mut self, simulation: &Simulation) -> bool {
        let steps = simulation.state().steps();
        let is_new = match self.restarts.replace(simulation.restarts()) {
            Some(earlier) => earlier != simulation.restarts() || steps < self.steps,
            None => (1..=self.steps).contains(&steps),
        };
        self.ticks += if is_new { 1 } else { steps - self.steps };
        self.episode += u64::from(is_new);
        self.steps = steps;
        is_new
    }

    /// Whether the simulation has been neither reset nor restored since the last step.
    pub fn is_current(&self, simulation: &Simulation) -> bool {
        simulation.state().steps() >= self.steps && self.restarts.is_none_or(|known| known == simulation.restarts())
    }

    /// Goes on to the simulation's present, within one episode.
    pub fn catch_up(&mut self, simulation: &Simulation) {
        let steps = simulation.state().steps();
        self.ticks += steps.saturating_sub(self.steps);
        self.steps = steps;
    }

    pub fn seconds(&self) -> f64 {
        self.ticks as f64 * self.step
    }

    pub fn now(&self) -> i64 {
        nanoseconds(self.seconds())
    }
}
