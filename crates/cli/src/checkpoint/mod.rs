//! Saving a run as it goes, and taking it up again.

mod file;

use crate::summary::{Resolution, Summary};
use crate::{Failure, tell};
use file::{Checkpoint, DAMAGED, checksum, draft};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use stiction::Simulation;
use stiction_scenario::Scenario;

#[derive(clap::Args)]
pub(crate) struct CheckpointArguments {
    /// Keep all that --resume needs in this file, as the run goes and at its end
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Seconds of wall time between checkpoints
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds, requires = "checkpoint")]
    checkpoint_every: Duration,
    /// Go on from a checkpoint of the same scenario, bit for bit; only the duration may differ
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected zero or more seconds")
}

pub(crate) struct Checkpoints<'a> {
    arguments: &'a CheckpointArguments,
    identity: BTreeMap<String, String>,
    last: Instant,
}

/// The scenario's values, and a checksum of each robot and mesh file that it names.
fn identity(scenario: &Scenario) -> BTreeMap<String, String> {
    let mut identity = scenario.values.clone();
    identity.remove("duration");
    // The last input is the scenario's own file, whose comments and duration may change.
    for path in scenario.inputs.iter().rev().skip(1) {
        if let Ok(bytes) = std::fs::read(path) {
            let key = format!("the checksum of {}", path.file_name().unwrap_or_default().display());
            identity.entry(key).or_default().push_str(&format!("{:016x}", checksum(&bytes)));
        }
    }
    identity
}

impl<'a> Checkpoints<'a> {
    pub fn new(arguments: &'a CheckpointArguments, scenario: &Scenario) -> Result<Self, Failure> {
        if let Some(path) = arguments.checkpoint.as_ref().filter(|path| path.exists() && !arguments.goes_on_in_place())
        {
            let path = path.display();
            return Err(format!("{path}: it exists already; go on from it with --resume {path}, or remove it").into());
        }
        let is_used = arguments.checkpoint.is_some() || arguments.resume.is_some();
        Ok(Self {
            arguments,
            identity: if is_used { identity(scenario) } else { BTreeMap::new() },
            last: Instant::now(),
        })
    }

    /// If the run is a resumed one, brings the simulation and the checks to where it stopped, and returns its summary.
    pub fn resume(&self, scenario: &mut Scenario, simulation: &mut Simulation) -> Result<Option<Summary>, Failure> {
        let Some(path) = &self.arguments.resume else { return Ok(None) };
        let summary =
            self.restore(path, scenario, simulation).map_err(|cause| format!("{}: {cause}", path.display()))?;
        tell("resumed", &format!("after step {} of {}", simulation.state().steps(), scenario.steps));
        Ok(Some(summary))
    }

    fn restore(&self, path: &Path, scenario: &mut Scenario, simulation: &mut Simulation) -> Result<Summary, Failure> {
        let saved = Checkpoint::read(path)?;
        let (there, here) = (&saved.identity, &self.identity);
        if let Some(key) = there.keys().chain(here.keys()).find(|&key| there.get(key) != here.get(key)) {
            let [there, here] = [there, here].map(|values| values.get(key).map_or("not set", String::as_str));
            return Err(if saved.scenario == scenario.name {
                format!("the checkpoint is of another scenario: {key} is {there} in it, and {here} in this run").into()
            } else {
                format!("the checkpoint is of the scenario \"{}\", not \"{}\"", saved.scenario, scenario.name).into()
            });
        } else if saved.state.steps() > scenario.steps {
            let steps = saved.state.steps();
            let last = scenario.steps;
            return Err(format!(
                "the checkpoint is at step {steps}, and this run ends at {last}; give a longer --duration"
            )
            .into());
        }
        simulation.restore(&saved.state)?;
        scenario.checks.resume(&saved.checks)?;
        let steps = saved.state.steps();
        let resolution = match &saved.resolution {
            Some(numbers) => Resolution::from_numbers(numbers, &scenario.model).ok_or(DAMAGED)?,
            None => Resolution::undivided(steps),
        };
        Ok(Summary::from_numbers(&saved.summary, resolution, steps, &scenario.model).ok_or(DAMAGED)?)
    }

    pub fn is_due(&self) -> bool {
        self.arguments.checkpoint.is_some() && self.last.elapsed() >= self.arguments.checkpoint_every
    }

    pub fn write(&mut self, scenario: &Scenario, simulation: &Simulation, summary: &Summary) -> Result<(), Failure> {
        let Some(path) = &self.arguments.checkpoint else { return Ok(()) };
        let checkpoint = Checkpoint {
            scenario: scenario.name.clone(),
            identity: self.identity.clone(),
            summary: summary.to_numbers(),
            checks: scenario.checks.progress(),
            state: simulation.state().clone(),
            resolution: Some(summary.resolution.to_numbers()),
        };
        let written = checkpoint.write(path);
        // After a failure too, since there may be room by the next time.
        self.last = Instant::now();
        Ok(written.map_err(|cause| format!("{}: cannot write the checkpoint: {cause}", path.display()))?)
    }
}

impl CheckpointArguments {
    fn goes_on_in_place(&self) -> bool {
        let [written, read] = [&self.checkpoint, &self.resume].map(|path| path.as_ref()?.canonicalize().ok());
        written.is_some() && written == read
    }

    pub fn input(&self) -> Option<PathBuf> {
        self.resume.clone().filter(|_| !self.goes_on_in_place())
    }

    pub fn outputs(&self) -> impl Iterator<Item = PathBuf> {
        self.checkpoint.iter().flat_map(|path| [path.clone(), draft(path)])
    }
}
