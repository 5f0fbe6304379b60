//! The recording and the CSV file of a run.

use crate::recording::{RecordingArguments, check_paths};
use crate::{Failure, tell};
use std::path::PathBuf;
use stiction::{Simulation, StepReport};
use stiction_record::CsvWriter;
#[cfg(feature = "rerun")]
use stiction_record::{Destination, Recorder, RecorderOptions};
use stiction_scenario::Scenario;

#[derive(clap::Args)]
pub(crate) struct OutputArguments {
    #[command(flatten)]
    recording: RecordingArguments,
    /// Recorded poses and contacts per simulated second; plots have every step
    #[arg(long, value_name = "RATE", default_value_t = 60.0)]
    fps: f64,
    /// Also record the residual after each of the solver's iterations
    #[arg(long, conflicts_with = "no_record")]
    pub record_iterations: bool,
    /// Write the state at the start and after every step
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

pub(crate) struct Outputs {
    csv: Option<CsvWriter>,
    #[cfg(feature = "rerun")]
    recorder: Option<(Recorder, Destination)>,
}

/// `path`, or if that is taken, the first free one of `NAME-from-STEP.EXTENSION`, `NAME-from-STEP-2.EXTENSION` and so on.
fn unused(path: PathBuf, step: u64) -> PathBuf {
    let (mut free, mut attempts) = (path.clone(), 0);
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
        (options.frame_rate, options.camera) = (self.fps, scenario.camera.map(|camera| [camera.eye, camera.target]));
        options.iterations = self.record_iterations;
        Ok(Some((Recorder::new(&destination, simulation, &options)?, destination)))
    }
}

impl Outputs {
    /// `others` are the run's other files. A resumed run replaces no file.
    pub fn open(
        arguments: &OutputArguments,
        scenario: &Scenario,
        simulation: &Simulation,
        others: impl Iterator<Item = PathBuf>,
        is_resumed: bool,
    ) -> Result<Self, Failure> {
        arguments.recording.check()?;
        let spare = |path: PathBuf| if is_resumed { unused(path, simulation.state().steps()) } else { path };
        let (recording, csv) = (arguments.recording.file(&scenario.name).map(spare), arguments.csv.clone().map(spare));
        check_paths(&scenario.inputs, others.chain(recording.clone()).chain(csv.clone()))?;
        let mut csv = csv.map(|path| CsvWriter::create(&path, &scenario.model)).transpose()?;
        csv.iter_mut().try_for_each(|csv| csv.record(simulation))?;
        Ok(Self {
            csv,
            #[cfg(feature = "rerun")]
            recorder: arguments.recorder(scenario, simulation, recording)?,
        })
    }

    #[cfg_attr(not(feature = "rerun"), expect(unused_variables))]
    pub fn record(&mut self, simulation: &Simulation, report: &StepReport) -> Result<(), Failure> {
        #[cfg(feature = "rerun")]
        if let Some((recorder, _)) = &mut self.recorder {
            recorder.record(simulation, report)?;
            recorder.record_iterations(simulation, simulation.iteration_residuals())?;
        }
        Ok(self.csv.iter_mut().try_for_each(|csv| csv.record(simulation))?)
    }

    /// Writes all that has been recorded so far.
    pub fn flush(&mut self) -> Result<(), Failure> {
        #[cfg(feature = "rerun")]
        if let Some((recorder, _)) = &mut self.recorder {
            recorder.flush()?;
        }
        Ok(self.csv.iter_mut().try_for_each(CsvWriter::flush)?)
    }

    #[cfg_attr(not(feature = "rerun"), expect(unused_variables))]
    pub fn finish(self, simulation: &Simulation) -> Result<(), Failure> {
        let csv = self.csv.map(CsvWriter::finish).transpose();
        #[cfg(feature = "rerun")]
        if let Some((recorder, destination)) = self.recorder {
            recorder.finish(simulation)?;
            crate::recording::announce(&destination);
        }
        Ok(csv.map(|_| ())?)
    }
}
