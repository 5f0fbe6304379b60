//! `stiction run`.

use crate::checkpoint::{CheckpointArguments, Checkpoints};
use crate::losses::Losses;
use crate::outputs::{OutputArguments, Outputs};
use crate::reading::{ReadArguments, load};
use crate::saving::{SaveArguments, Saver};
use crate::signals::Interruption;
use crate::summary::Summary;
use crate::{DONE, FAILED, Failure, print, tell, warn_all};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;
use std::time::Instant;
use stiction::{Inspection, Simulation, StepReport};
use stiction_scenario::LoadOptions;

/// In metres.
const DEEP_OVERLAP: f64 = 1e-3;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, args_override_self = true)]
pub(crate) struct Run {
    /// A .toml file, the name of a built-in scenario, a .urdf or .xacro file, or an MJCF .xml file
    scenario: PathBuf,
    /// The solver; `stiction list` names them [default: the scenario's, or auto]
    #[arg(long, value_name = "NAME")]
    solver: Option<String>,
    /// Seconds to simulate
    #[arg(long, value_name = "S", value_parser = seconds)]
    duration: Option<f64>,
    /// The length of a step, in seconds
    #[arg(long, value_name = "S", value_parser = seconds)]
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
    /// The keyframe of an MJCF file to start from
    #[arg(long, value_name = "NAME")]
    keyframe: Option<String>,
    /// Let an MJCF file's meshes collide as they are drawn, and not as their hulls
    #[arg(long)]
    as_drawn: bool,
    /// Leave out what an MJCF file has that cannot be simulated
    #[arg(long)]
    drop_unsupported: bool,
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

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds: &f64| seconds.is_finite()).ok_or("expected a finite number of seconds")
}

impl Run {
    fn options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        (options.floating, options.reading, options.overrides) =
            (self.floating, self.reading.options(), self.set.clone());
        options
            .overrides
            .extend(self.keyframe.iter().map(|name| format!("robot.0.keyframe={}", serde_json::json!(name))));
        options.overrides.extend(self.as_drawn.then(|| "robot.0.convex=false".into()));
        options.overrides.extend(self.drop_unsupported.then(|| "robot.0.drop_unsupported=true".into()));
        options.overrides.extend(self.solver.iter().map(|name| format!("solver.name={name}")));
        options.overrides.extend(self.duration.map(|duration| format!("duration={duration:?}")));
        // In quotes, it is not taken for a parameter of that name.
        options.overrides.extend(self.step.map(|step| format!("\"step\"={step:?}")));
        options
    }

    pub fn execute(&self) -> Result<u8, Failure> {
        let (mut scenario, mut inputs) = load(&self.scenario, self.options())?;
        inputs.extend(self.checkpoints.input());
        warn_all(&scenario.warnings);
        scenario.choices.iter().for_each(|choice| tell("note", choice));
        let mut simulation = Simulation::new(scenario.model.clone());
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        simulation.set_threads(self.threads.unwrap_or_else(cores)).map_err(|cause| format!("--threads: {cause}"))?;
        let mut saver = Saver::new(&self.saving, &scenario)?;
        let mut inspection = Inspection::default();
        let mut checkpoints = Checkpoints::new(&self.checkpoints, &scenario)?;
        let resumed = checkpoints.resume(&mut scenario, &mut simulation)?;
        // No file was touched so far, so Ctrl-C could simply end the loading.
        let interruption = Interruption::watch()?;
        let mut losses = Losses::default();
        let others = self.checkpoints.outputs().chain(saver.files());
        let mut outputs = Outputs::open(&self.outputs, &scenario, &simulation, inputs, others, resumed.is_some())?;
        let mut summary = resumed.unwrap_or_else(|| {
            scenario.checks.observe(&simulation, &StepReport::default());
            Summary::default()
        });
        outputs.record(&simulation, None, &mut losses);
        outputs.log_failures(&scenario.checks, simulation.state().steps());
        losses.note(checkpoints.write(&scenario, &simulation, &summary));

        // It draws itself only on a terminal.
        let style = ProgressStyle::with_template("{msg} [{wide_bar}] {percent}%, {eta} left")?.progress_chars("=> ");
        let progress = ProgressBar::new(scenario.steps).with_style(style).with_message(scenario.name.clone());
        let done = simulation.state().steps();
        progress.set_position(done);
        progress.reset_eta();
        let run = |simulation: &mut Simulation| {
            for number in (done + 1..=scenario.steps).take_while(|_| interruption.status().is_none()) {
                (inspection.problem, inspection.iterations) = (saver.wants(number), self.outputs.record_iterations);
                simulation.inspect(inspection);
                let start = Instant::now();
                let report = simulation.step()?;
                summary.add(&report, start.elapsed(), scenario.model.solver().tolerance);
                summary.resolution.add(&report, simulation.time());
                summary.measurements.add(simulation);
                scenario.checks.observe(simulation, &report);
                outputs.record(simulation, Some(&report), &mut losses);
                outputs.log_failures(&scenario.checks, number);
                if number == 1 || number == scenario.steps {
                    warn_of_overlap(simulation, &report, if number == 1 { "start" } else { "end" }, &mut outputs);
                }
                losses.note(saver.offer(simulation, &report));
                if checkpoints.is_due() {
                    // The outputs go first, so that they never end before the checkpoint.
                    outputs.flush(&mut losses);
                    losses.note(checkpoints.write(&scenario, simulation, &summary));
                }
                progress.inc(1);
            }
            Ok(())
        };
        summary.diverged = simulation.on_its_threads(run).err();
        progress.finish_and_clear();
        summary.diverged.iter().for_each(|diverged| outputs.log_warning(&diverged.to_string()));
        outputs.finish(&simulation, &mut losses);
        losses.note(checkpoints.write(&scenario, &simulation, &summary));
        summary.saved = saver.finish(&outputs.files, &mut losses);

        let steps = simulation.state().steps();
        if steps < scenario.steps {
            scenario.checks.cut_short(steps);
            summary.interrupted = summary.diverged.is_none();
        }
        let result = if self.json { summary.json(&scenario, &losses).to_string() } else { summary.text(&scenario) };
        losses.note(print(&result));
        if let Some(warning) = summary.resolution.unresolved.warning(&scenario.model) {
            tell("warning", &warning);
        }
        let status = if let Some(diverged) = &summary.diverged {
            tell("error", &diverged.to_string());
            FAILED
        } else if let Some(status) = interruption.status().filter(|_| summary.interrupted) {
            tell("interrupted", &format!("after step {steps} of {}", scenario.steps));
            status
        } else {
            let warn = |name| tell("warning", &format!("the run ended before the check \"{name}\""));
            scenario.checks.unreached().for_each(warn);
            if scenario.checks.results().all(|check| check.passed) { DONE } else { FAILED }
        };
        Ok(losses.status().unwrap_or(status))
    }
}

/// Names two bodies that are deep in each other. Those that start so are pushed apart, unless they are tangled or crushed.
fn warn_of_overlap(simulation: &Simulation, report: &StepReport, when: &str, outputs: &mut Outputs) {
    if let Some(bodies) = report.deepest.filter(|_| report.penetration > DEEP_OVERLAP) {
        let [first, second] = bodies.map(|body| simulation.model().body_name(body));
        let mut text =
            format!("\"{first}\" and \"{second}\" {when} {:.1} mm deep in each other", 1e3 * report.penetration);
        if let Some(name) = simulation.model().keyframe_names().next().filter(|_| when == "start") {
            text += &format!("; a keyframe such as \"{name}\" may start them apart");
        }
        tell("warning", &text);
        outputs.log_warning(&text);
    }
}
