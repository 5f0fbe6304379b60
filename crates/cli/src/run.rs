//! `stiction run`.

use crate::checkpoint::{CheckpointArguments, Checkpoints};
use crate::outputs::{OutputArguments, Outputs};
use crate::reading::ReadArguments;
use crate::saving::{SaveArguments, Saver};
use crate::summary::Summary;
use crate::{DONE, FAILED, Failure, print, tell, warn_all};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;
use std::time::Instant;
use stiction::{Inspection, Simulation, StepReport};
use stiction_scenario::{Options, Scenario};

const EXAMPLES: &str = "Examples:
  stiction run panda-pick --view
  stiction run laikago-drop --set robots=27 --solver subadmm --no-record
  stiction run my_robot.urdf --floating --csv states.csv
  stiction run dish-piling --record-iterations --save-hardest 3
  stiction run silo --checkpoint silo.checkpoint --resume silo.checkpoint";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true, args_override_self = true)]
pub(crate) struct Run {
    /// A .toml file, the name of a built-in scenario, or a .urdf or .xacro file
    scenario: PathBuf,
    /// The solver; `stiction list` names them [default: the scenario's, or auto]
    #[arg(long, value_name = "NAME")]
    solver: Option<String>,
    /// Seconds to simulate
    #[arg(long, value_name = "S")]
    duration: Option<f64>,
    /// The length of a step, in seconds
    #[arg(long, value_name = "S")]
    step: Option<f64>,
    /// Threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Change any scenario value or parameter, as in body.cube.friction=0.1
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// Free the base of a robot file
    #[arg(long)]
    floating: bool,
    #[command(flatten)]
    reading: ReadArguments,
    #[command(flatten)]
    outputs: OutputArguments,
    #[command(flatten)]
    saving: SaveArguments,
    #[command(flatten)]
    checkpoints: CheckpointArguments,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

impl Run {
    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.floating, options.reading, options.overrides) =
            (self.floating, self.reading.options(), self.set.clone());
        options.overrides.extend(self.solver.iter().map(|name| format!("solver.name={name}")));
        options.overrides.extend(self.duration.map(|duration| format!("duration={duration:?}")));
        options.overrides.extend(self.step.map(|step| format!("step={step:?}")));
        options
    }

    pub fn execute(&self) -> Result<u8, Failure> {
        let mut scenario = Scenario::load(&self.scenario, &self.options())?;
        warn_all(&scenario.warnings);
        scenario.choices.iter().for_each(|choice| tell("note", choice));
        let mut simulation = Simulation::new(scenario.model.clone());
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        simulation.set_threads(self.threads.unwrap_or_else(cores)).map_err(|cause| format!("--threads: {cause}"))?;
        let (mut saver, mut inspection) = (Saver::new(&self.saving, &scenario)?, Inspection::default());
        let mut checkpoints = Checkpoints::new(&self.checkpoints, &scenario)?;
        let resumed = checkpoints.resume(&mut scenario, &mut simulation)?;
        let mut outputs =
            Outputs::open(&self.outputs, &scenario, &simulation, self.checkpoints.files(), resumed.is_some())?;
        let mut summary = resumed.unwrap_or_else(|| {
            scenario.checks.observe(&simulation, &StepReport::default());
            Summary::default()
        });
        // A file that cannot be written fails now, and not after the first interval.
        checkpoints.write(&scenario, &simulation, &summary)?;

        // It draws itself only on a terminal.
        let style = ProgressStyle::with_template("{msg} [{wide_bar}] {percent}%, {eta} left")?.progress_chars("=> ");
        let progress = ProgressBar::new(scenario.steps).with_style(style).with_message(scenario.name.clone());
        let done = simulation.state().steps();
        progress.set_position(done);
        progress.reset_eta();
        let run = |simulation: &mut Simulation| {
            for number in done + 1..=scenario.steps {
                (inspection.problem, inspection.iterations) = (saver.wants(number), self.outputs.record_iterations);
                simulation.inspect(inspection);
                let start = Instant::now();
                let report = match simulation.step() {
                    Ok(report) => report,
                    Err(diverged) => return Ok(Some(diverged)),
                };
                summary.add(&report, start.elapsed(), scenario.model.solver().tolerance);
                summary.measurements.add(simulation);
                scenario.checks.observe(simulation, &report);
                outputs
                    .record(simulation, &report)
                    .and(saver.offer(simulation, &report))
                    .map_err(|cause| cause.to_string())?;
                if checkpoints.is_due(number == scenario.steps) {
                    // The outputs go first, so that they never end before the checkpoint.
                    let saved = outputs.flush().and_then(|()| checkpoints.write(&scenario, simulation, &summary));
                    saved.map_err(|cause| cause.to_string())?;
                }
                progress.inc(1);
            }
            Ok::<_, String>(None)
        };
        summary.diverged = simulation.on_its_threads(run)?;
        progress.finish_and_clear();
        let written = outputs.finish(&simulation).and(saver.finish().map(|saved| summary.saved = saved));

        print(&if self.json { summary.json(&scenario).to_string() } else { summary.text(&scenario) })?;
        if let Some(diverged) = &summary.diverged {
            tell("error", &diverged.to_string());
        } else {
            scenario
                .checks
                .unreached()
                .for_each(|name| tell("warning", &format!("the run ended before the check \"{name}\"")));
        }
        written?;
        Ok(if summary.diverged.is_none() && scenario.checks.results().all(|check| check.passed) {
            DONE
        } else {
            FAILED
        })
    }
}
