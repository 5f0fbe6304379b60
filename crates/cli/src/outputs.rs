//! The recording and the CSV file of a run.

use crate::Failure;
use crate::recording::{RecordingArguments, check_paths};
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

impl OutputArguments {
    #[cfg(feature = "rerun")]
    fn recorder(
        &self,
        scenario: &Scenario,
        simulation: &Simulation,
    ) -> Result<Option<(Recorder, Destination)>, Failure> {
        let Some(destination) = self.recording.destination(&scenario.name) else { return Ok(None) };
        let mut options = RecorderOptions::new(&scenario.name);
        (options.frame_rate, options.camera) = (self.fps, scenario.camera.map(|camera| [camera.eye, camera.target]));
        options.iterations = self.record_iterations;
        Ok(Some((Recorder::new(&destination, simulation, &options)?, destination)))
    }
}

impl Outputs {
    pub fn open(arguments: &OutputArguments, scenario: &Scenario, simulation: &Simulation) -> Result<Self, Failure> {
        arguments.recording.check()?;
        check_paths(
            &scenario.inputs,
            arguments.recording.file(&scenario.name).into_iter().chain(arguments.csv.clone()),
        )?;
        let mut csv = arguments.csv.as_ref().map(|path| CsvWriter::create(path, &scenario.model)).transpose()?;
        csv.iter_mut().try_for_each(|csv| csv.record(simulation))?;
        Ok(Self {
            csv,
            #[cfg(feature = "rerun")]
            recorder: arguments.recorder(scenario, simulation)?,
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
