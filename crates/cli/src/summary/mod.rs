//! The figures of a whole run.

mod json;
mod numbers;
mod resolution;
mod text;

pub(crate) use resolution::Resolution;

use crate::measurements::Measurements;
use crate::step_times::StepTimes;
use std::path::PathBuf;
use std::time::Duration;
use stiction::{BodyId, Diverged, Outcome, StepReport};

#[derive(Clone, Copy, Default)]
struct Tally {
    sum: f64,
    max: f64,
}

impl Tally {
    fn add(&mut self, value: f64) {
        (self.sum, self.max) = (self.sum + value, self.max.max(value));
    }
}

#[derive(Default)]
pub(crate) struct Summary {
    times: StepTimes,
    step: Tally,
    /// Dynamics, collision, solve and integrate, in µs.
    stages: [Tally; 4],
    contacts: Tally,
    iterations: Tally,
    passes: Tally,
    residual: Tally,
    unconverged: u64,
    stalled: u64,
    /// Steps that a convex solver finished, in breach of the exact law.
    relaxed: u64,
    /// Steps in which an island had the granular tolerance.
    loose: u64,
    penetration: f64,
    deepest: Option<[BodyId; 2]>,
    pub resolution: Resolution,
    pub measurements: Measurements,
    pub diverged: Option<Diverged>,
    pub interrupted: bool,
    /// The steps that were saved, and their files.
    pub saved: Vec<(u64, PathBuf)>,
}

impl Summary {
    pub fn add(&mut self, report: &StepReport, elapsed: Duration, tolerance: f64) {
        self.loose += u64::from(report.tolerance > tolerance);
        let times = report.times;
        let micro = |duration: Duration| duration.as_secs_f64() * 1e6;
        self.times.add(micro(elapsed), 1);
        self.step.add(micro(elapsed));
        for (stage, time) in self.stages.iter_mut().zip([times.dynamics, times.collision, times.solve, times.integrate])
        {
            stage.add(micro(time));
        }
        self.contacts.add(report.contacts as f64);
        self.iterations.add(report.iterations as f64);
        self.passes.add(report.passes as f64);
        self.residual.add(report.residual);
        self.unconverged += u64::from(!report.converged());
        self.stalled += u64::from(report.outcome == Outcome::Stalled);
        self.relaxed += u64::from(report.outcome == Outcome::Relaxed);
        if report.penetration > self.penetration {
            (self.penetration, self.deepest) = (report.penetration, report.deepest);
        }
    }

    fn mean(&self, tally: Tally) -> f64 {
        tally.sum / self.times.steps().max(1) as f64
    }

    fn percentile_99(&self) -> f64 {
        self.times.percentile_99().min(self.step.max)
    }
}
