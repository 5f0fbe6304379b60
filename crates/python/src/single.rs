//! One simulation, and all that watches its steps.

use crate::errors::{diverged, invalid, unwritten};
use crate::seat::Seat;
use pyo3::{IntoPyObject, PyResult};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use stiction::{Simulation, StepReport, UnresolvedSteps};
use stiction_record::{CsvWriter, check_outputs};
use stiction_scenario::{Checks, Failures, Scenario};

/// Each check's name, whether it passed and its value; the checks whose time never came; and the figures.
pub(crate) type Verdict = (Vec<(String, bool, f64)>, Vec<String>, Figures);

/// What a run's reports add up to, by the names of `Run`'s fields.
#[derive(Default, IntoPyObject)]
pub(crate) struct Figures {
    unconverged_steps: usize,
    unresolved_steps: usize,
    substeps: usize,
    max_penetration: f64,
    max_correction: f64,
}

impl Figures {
    fn add(&mut self, report: &StepReport) {
        self.unconverged_steps += usize::from(!report.converged());
        self.unresolved_steps += usize::from(!report.resolved);
        self.substeps = self.substeps.max(report.substeps);
        self.max_penetration = self.max_penetration.max(report.penetration);
        self.max_correction = self.max_correction.max(report.correction);
    }
}

#[derive(Default)]
struct Judge {
    checks: Checks,
    figures: Figures,
    failures: Failures,
}

#[derive(Default)]
struct Watchers {
    /// Since the simulation was reset or restored.
    unresolved: UnresolvedSteps,
    judge: Option<Judge>,
    seat: Option<Seat>,
    csv: Option<CsvWriter>,
    /// Where those two write.
    recording_file: Option<PathBuf>,
    csv_file: Option<PathBuf>,
}

impl Watchers {
    /// Fails if `file` is one of the scenario's, or is being written.
    fn check(&self, scenario: &Scenario, file: &Path) -> PyResult<PathBuf> {
        let kept: Vec<_> = scenario.inputs.iter().chain(&self.recording_file).chain(&self.csv_file).cloned().collect();
        check_outputs(&kept, &[file.into()]).map_err(unwritten)?;
        Ok(std::path::absolute(file)?)
    }

    fn step(&mut self, simulation: &mut Simulation) -> PyResult<StepReport> {
        let report = simulation.step().map_err(|cause| {
            self.seat.iter().for_each(|seat| seat.warn(&cause.to_string()));
            diverged(&cause)
        })?;
        self.unresolved.add(&report, simulation.time());
        let recorded = self.seat.iter().try_for_each(|seat| seat.record(simulation, &report));
        if let Some(Judge { checks, figures, failures }) = &mut self.judge {
            checks.observe(simulation, &report);
            figures.add(&report);
            if let Some(seat) = &self.seat {
                failures.news(checks, simulation.state().steps()).iter().for_each(|failure| seat.warn(failure));
            }
        }
        recorded.and(self.csv.iter_mut().try_for_each(|csv| csv.record(simulation))).map_err(unwritten)?;
        Ok(report)
    }
}

pub(crate) struct Single {
    pub simulation: Simulation,
    watchers: Watchers,
}

impl Single {
    pub fn new(scenario: &Scenario, threads: usize) -> PyResult<Self> {
        let mut simulation = Simulation::new(scenario.model.clone());
        simulation.set_threads(threads).map_err(invalid)?;
        Ok(Self { simulation, watchers: Watchers::default() })
    }

    /// Takes at least one step, and counts `remaining` down until that is zero or the time is up.
    pub fn advance(&mut self, remaining: &mut usize, time: Duration) -> PyResult<StepReport> {
        let Self { simulation, watchers } = self;
        if *remaining == 1 {
            *remaining = 0;
            return watchers.step(simulation);
        }
        let start = Instant::now();
        simulation.on_its_threads(|simulation| {
            loop {
                let report = watchers.step(simulation)?;
                *remaining -= 1;
                if *remaining == 0 || start.elapsed() > time {
                    return Ok(report);
                }
            }
        })
    }

    pub fn unresolved(&mut self) -> &mut UnresolvedSteps {
        &mut self.watchers.unresolved
    }

    pub fn is_judged(&self) -> bool {
        self.watchers.judge.is_some()
    }

    pub fn start_judging(&mut self, scenario: &Scenario) -> PyResult<()> {
        if self.simulation.state().steps() > 0 || self.watchers.judge.is_some() {
            return Err(invalid("a run starts at time zero, and this simulation has begun; call `reset` first"));
        }
        let mut checks = scenario.checks.clone();
        checks.observe(&self.simulation, &StepReport::default());
        self.watchers.judge =
            Some(Judge { checks, figures: Figures { substeps: 1, ..Figures::default() }, ..Judge::default() });
        Ok(())
    }

    pub fn finish_judging(&mut self) -> Verdict {
        let Judge { checks, figures, .. } = self.watchers.judge.take().unwrap_or_default();
        let results = checks.results().map(|check| (check.name, check.passed, check.value)).collect();
        (results, checks.unreached().map(Into::into).collect(), figures)
    }

    /// Fails if it is being recorded, or if `file` is one that it reads or writes.
    pub fn check_recording(&self, scenario: &Scenario, file: Option<&Path>) -> PyResult<()> {
        if self.watchers.seat.is_some() {
            return Err(invalid("this simulation is being recorded already"));
        }
        file.map_or(Ok(()), |file| self.watchers.check(scenario, file).map(drop))
    }

    /// Starts its part in a recording, or ends it.
    pub fn set_seat(&mut self, seat: Option<Seat>, file: Option<PathBuf>) {
        (self.watchers.seat, self.watchers.recording_file) = (seat, file);
    }

    pub fn start_csv(&mut self, scenario: &Scenario, file: &Path) -> PyResult<()> {
        if self.watchers.csv.is_some() {
            return Err(invalid("this simulation is writing a CSV file already"));
        }
        let checked = self.watchers.check(scenario, file)?;
        let mut csv = CsvWriter::create(file, self.simulation.model()).map_err(unwritten)?;
        csv.record(&self.simulation).map_err(unwritten)?;
        (self.watchers.csv, self.watchers.csv_file) = (Some(csv), Some(checked));
        Ok(())
    }

    pub fn finish_csv(&mut self) -> PyResult<()> {
        self.watchers.csv_file = None;
        self.watchers.csv.take().map_or(Ok(()), CsvWriter::finish).map_err(unwritten)
    }
}
