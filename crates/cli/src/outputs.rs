//! The recording, the CSV file and the pictures of a run.

use crate::losses::Losses;
use crate::pictures::{PictureArguments, Pictures};
use crate::recording::RecordingArguments;
use crate::{Failure, tell};
use std::path::PathBuf;
use stiction::{Simulation, StepReport};
use stiction_record::{CsvWriter, check_outputs};
#[cfg(feature = "rerun")]
use stiction_record::{Destination, Recorder, RecorderOptions};
use stiction_scenario::{Checks, Scenario};

#[derive(clap::Args)]
pub(crate) struct OutputArguments {
    #[command(flatten)]
    recording: RecordingArguments,
    /// Recorded poses and contacts, or --frames, per simulated second; plots have every step
    #[arg(long, value_name = "RATE", default_value_t = 60.0)]
    frame_rate: f64,
    /// Also record the residual after each of the solver's iterations
    #[arg(long, conflicts_with = "no_record")]
    pub record_iterations: bool,
    /// Write the state at the start and after every step
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    pictures: PictureArguments,
}

pub(crate) struct Outputs {
    /// All that the run reads or writes.
    pub files: Vec<PathBuf>,
    csv: Option<CsvWriter>,
    pictures: Option<Pictures>,
    #[cfg(feature = "rerun")]
    recorder: Option<(Recorder, Destination)>,
    #[cfg(feature = "rerun")]
    failures: stiction_scenario::Failures,
}

/// `path`, or if that is taken, the first free one of `NAME-from-STEP.EXTENSION`, `NAME-from-STEP-2.EXTENSION` and so on.
fn unused(path: PathBuf, step: u64) -> PathBuf {
    let mut free = path.clone();
    let mut attempts = 0;
    while free.is_file() {
        attempts += 1;
        let mut name = path.file_stem().unwrap_or_default().to_os_string();
        name.push(if attempts == 1 { format!("-from-{step}") } else { format!("-from-{step}-{attempts}") });
        free = path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default());
    }
    if attempts > 0 {
        tell("note", &format!("{} is kept, and the rest goes to {}", path.display(), free.display()));
    }
    free
}

impl OutputArguments {
    #[cfg(feature = "rerun")]
    fn recorder(
        &self,
        scenario: &Scenario,
        simulation: &Simulation,
        file: Option<PathBuf>,
    ) -> Result<Option<(Recorder, Destination)>, Failure> {
        let destination = file.map(Destination::File).or_else(|| self.recording.destination(&scenario.name));
        let Some(destination) = destination else { return Ok(None) };
        let mut options = RecorderOptions::new(&scenario.name);
        (options.frame_rate, options.camera) = (self.frame_rate, scenario.camera);
        (options.iterations, options.focus) = (self.record_iterations, scenario.focus.clone());
        let mut recorder = Recorder::new(&destination, simulation, &options)?;
        scenario.warnings.iter().for_each(|warning| recorder.log_warning(warning));
        Ok(Some((recorder, destination)))
    }
}

impl Outputs {
    /// `others` are the run's other outputs. No file is replaced unless all can be, nor by a resumed run.
    pub fn open(
        arguments: &OutputArguments,
        scenario: &Scenario,
        simulation: &Simulation,
        inputs: Vec<PathBuf>,
        others: impl Iterator<Item = PathBuf>,
        is_resumed: bool,
    ) -> Result<Self, Failure> {
        arguments.recording.check()?;
        let spare = |path: PathBuf| if is_resumed { unused(path, simulation.state().steps()) } else { path };
        let recording = arguments.recording.file(&scenario.name).map(spare);
        let csv = arguments.csv.clone().map(spare);
        let outputs: Vec<_> =
            others.chain(recording.clone()).chain(csv.clone()).chain(arguments.pictures.picture.clone()).collect();
        check_outputs(&inputs, &outputs)?;
        Ok(Self {
            pictures: Pictures::new(&arguments.pictures, (scenario, simulation), arguments.frame_rate, is_resumed)?,
            files: [inputs, outputs].concat(),
            // This goes first, since it can still refuse a frame rate or miss its viewer.
            #[cfg(feature = "rerun")]
            recorder: arguments.recorder(scenario, simulation, recording)?,
            #[cfg(feature = "rerun")]
            failures: Default::default(),
            csv: csv.map(|path| CsvWriter::create(&path, &scenario.model)).transpose()?,
        })
    }

    /// Call this at the start, with no report, and after every step.
    #[cfg_attr(not(feature = "rerun"), expect(unused_variables))]
    pub fn record(&mut self, simulation: &Simulation, report: Option<&StepReport>, losses: &mut Losses) {
        #[cfg(feature = "rerun")]
        if let Some(report) = report {
            losses.attempt(&mut self.recorder, |(recorder, _)| {
                recorder.record(simulation, report)?;
                recorder.record_iterations(simulation, simulation.iteration_residuals())
            });
        }
        losses.attempt(&mut self.csv, |csv| csv.record(simulation));
        losses.attempt(&mut self.pictures, |pictures| pictures.record(simulation));
    }

    /// Adds a warning to the recording's events.
    #[cfg_attr(not(feature = "rerun"), expect(unused_variables))]
    pub fn log_warning(&mut self, text: &str) {
        #[cfg(feature = "rerun")]
        self.recorder.iter_mut().for_each(|(recorder, _)| recorder.log_warning(text));
    }

    /// Does so for each check that has just failed.
    #[cfg_attr(not(feature = "rerun"), expect(unused_variables))]
    pub fn log_failures(&mut self, checks: &Checks, step: u64) {
        #[cfg(feature = "rerun")]
        if let Some((recorder, _)) = &mut self.recorder {
            self.failures.news(checks, step).iter().for_each(|failure| recorder.log_warning(failure));
        }
    }

    /// Writes all that has been recorded so far.
    pub fn flush(&mut self, losses: &mut Losses) {
        losses.attempt(&mut self.csv, CsvWriter::flush);
        #[cfg(feature = "rerun")]
        losses.attempt(&mut self.recorder, |(recorder, _)| recorder.flush());
    }

    pub fn finish(&mut self, simulation: &Simulation, losses: &mut Losses) {
        losses.note(self.pictures.take().map_or(Ok(()), |pictures| pictures.finish(simulation)));
        losses.note(self.csv.take().map_or(Ok(()), CsvWriter::finish));
        #[cfg(feature = "rerun")]
        if let Some((recorder, destination)) = self.recorder.take() {
            losses.note(recorder.finish(simulation).map(|()| crate::recording::announce(&destination)));
        }
    }
}
