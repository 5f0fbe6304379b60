//! One simulation, and all that watches its steps.

use crate::errors::{diverged, invalid, unwritten};
use pyo3::{IntoPyObject, PyResult};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use stiction::{Simulation, StepReport, UnresolvedSteps};
use stiction_record::{CsvWriter, Destination, Recorder, RecorderOptions, check_outputs};
use stiction_scenario::{Checks, Scenario};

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
}

#[derive(Default)]
struct Watchers {
    /// Since the simulation was reset or restored.
    unresolved: UnresolvedSteps,
    judge: Option<Judge>,
    recorder: Option<Recorder>,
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
        let report = simulation.step().map_err(|cause| diverged(&cause))?;
        self.unresolved.add(&report, simulation.time());
        if let Some(judge) = &mut self.judge {
            judge.checks.observe(simulation, &report);
            judge.figures.add(&report);
        }
        let recorded = self.recorder.iter_mut().try_for_each(|recorder| recorder.record(simulation, &report));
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
        self.watchers.judge = Some(Judge { checks, figures: Figures { substeps: 1, ..Figures::default() } });
        Ok(())
    }

    pub fn finish_judging(&mut self) -> Verdict {
        let Judge { checks, figures } = self.watchers.judge.take().unwrap_or_default();
        let results = checks.results().map(|check| (check.name, check.passed, check.value)).collect();
        (results, checks.unreached().map(Into::into).collect(), figures)
    }

    pub fn start_recording(&mut self, scenario: &Scenario, destination: &Destination, frame_rate: f64) -> PyResult<()> {
        if self.watchers.recorder.is_some() {
            return Err(invalid("this simulation is being recorded already"));
        } else if frame_rate <= 0.0 || frame_rate.is_nan() {
            return Err(invalid(format!("`frame_rate` must be positive, not {frame_rate}")));
        }
        let file = match destination {
            Destination::File(file) => Some(self.watchers.check(scenario, file)?),
            _ => None,
        };
        let mut options = RecorderOptions::new(&scenario.name);
        (options.frame_rate, options.camera) = (frame_rate, scenario.camera);
        self.watchers.recorder = Some(Recorder::new(destination, &self.simulation, &options).map_err(unwritten)?);
        self.watchers.recording_file = file;
        Ok(())
    }

    pub fn finish_recording(&mut self) -> PyResult<()> {
        self.watchers.recording_file = None;
        self.watchers.recorder.take().map_or(Ok(()), |recorder| recorder.finish(&self.simulation)).map_err(unwritten)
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
