//! Runs the cases of a test, and reports all that fail.

use std::fmt::Debug;
use std::ops::{Deref, RangeBounds};
use stiction::{Builder, Simulation, StepReport};
use stiction_tests::Run;

/// A value, or why its case failed.
pub type Verdict<T = ()> = Result<T, String>;

/// Runs every case, and then fails with all that did.
#[track_caller]
pub fn for_all<Case: Copy + Debug>(cases: impl IntoIterator<Item = Case>, test: impl Fn(Case) -> Verdict) {
    let verdicts: Vec<_> = cases.into_iter().map(|case| test(case).map_err(|why| format!("{case:?}: {why}"))).collect();
    let failures: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.clone().err()).collect();
    assert!(failures.is_empty(), "{} of {} cases fail:\n{}", failures.len(), verdicts.len(), failures.join("\n"));
}

/// Each of the first with each of the second.
pub fn each<First: Copy, Second: Copy, const N: usize>(
    first: impl IntoIterator<Item = First>,
    second: [Second; N],
) -> impl Iterator<Item = (First, Second)> {
    first.into_iter().flat_map(move |first| second.map(|second| (first, second)))
}

pub fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

pub fn within(what: &str, value: f64, range: impl RangeBounds<f64> + Debug) -> Verdict {
    require(range.contains(&value), &format!("{what} is {value:.6}, outside {range:.6?}"))
}

/// Whether a value is within a share of the expected one.
pub fn near(what: &str, value: f64, expected: f64, share: f64) -> Verdict {
    within(what, value, expected - share * expected.abs()..=expected + share * expected.abs())
}

/// A run in which a step that diverges or is unresolved fails the case.
pub struct Trial {
    pub run: Run,
    most_substeps: usize,
}

impl Deref for Trial {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.run
    }
}

impl Trial {
    pub fn new(mut builder: Builder, step: f64) -> Self {
        builder.step = step;
        let simulation = Simulation::new(builder.build().unwrap());
        Self { run: Run { simulation, unconverged: 0, penetration: 0.0 }, most_substeps: 1 }
    }

    /// Starts a joint at this rate.
    pub fn with_rate(mut self, joint: &str, rate: f64) -> Self {
        let position = self.joint(joint).0;
        let joint = self.simulation.model().joint(joint).unwrap();
        self.run.simulation.set_joint(joint, position, rate).unwrap();
        self
    }

    pub fn step(&mut self) -> Verdict<StepReport> {
        let report = self.run.simulation.step().map_err(|diverged| diverged.to_string())?;
        self.run.penetration = self.penetration.max(report.penetration);
        self.most_substeps = self.most_substeps.max(report.substeps);
        if report.resolved {
            return Ok(report);
        }
        let names: Vec<_> = report.unresolved_bodies().map(|body| self.simulation.model().body_name(body)).collect();
        Err(format!("{names:?} unresolved at {:.4} s", self.simulation.time()))
    }

    /// Steps on for some seconds, and returns what `measure` gave after each step.
    pub fn record<T>(&mut self, seconds: f64, mut measure: impl FnMut(&Run) -> T) -> Verdict<Vec<T>> {
        let steps = (seconds / self.simulation.model().step()).round() as usize;
        (0..steps).map(|_| self.step().map(|_| measure(&self.run))).collect()
    }

    pub fn advance(&mut self, seconds: f64) -> Verdict {
        self.record(seconds, |_| ()).map(drop)
    }

    /// The least and the most of `measure` over some seconds.
    pub fn extremes(&mut self, seconds: f64, measure: impl FnMut(&Run) -> f64) -> Verdict<[f64; 2]> {
        self.record(seconds, measure).map(extremes)
    }

    pub fn was_divided(&self) -> Verdict {
        require(self.most_substeps > 1, "no step was divided")
    }
}

pub fn extremes(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let none = [f64::INFINITY, f64::NEG_INFINITY];
    values.into_iter().fold(none, |[least, most], value| [least.min(value), most.max(value)])
}

pub fn energy(run: &Run) -> f64 {
    run.simulation.kinetic_energy() + run.simulation.potential_energy()
}

/// The angle that a series of vectors sweeps about z, at under half a turn from each to the next.
pub fn swept(vectors: &[stiction::nalgebra::Vector3<f64>]) -> f64 {
    vectors.windows(2).map(|pair| pair[0].cross(&pair[1]).z.atan2(pair[0].xy().dot(&pair[1].xy()))).sum()
}
