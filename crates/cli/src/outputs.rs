//! The recording and the CSV file of a run.

use crate::Failure;
use std::path::{Path, PathBuf};
use stiction::{Simulation, StepReport};
use stiction_record::CsvWriter;
#[cfg(feature = "rerun")]
use stiction_record::{Destination, Recorder, RecorderOptions};
use stiction_scenario::Scenario;

#[derive(clap::Args)]
pub(crate) struct OutputArguments {
    /// Record to this file [default: NAME.rrd]
    #[arg(long, value_name = "FILE", group = "recording")]
    rrd: Option<PathBuf>,
    /// Start a Rerun viewer and stream to it
    #[arg(long, group = "recording")]
    view: bool,
    /// Stream to a running viewer, such as rerun+http://127.0.0.1:9876/proxy
    #[arg(long, value_name = "URL", group = "recording")]
    connect: Option<String>,
    /// Make no recording
    #[arg(long, group = "recording")]
    no_record: bool,
    /// Recorded poses and contacts per simulated second; plots have every step
    #[arg(long, value_name = "RATE", default_value_t = 60.0)]
    fps: f64,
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
    fn file(&self, scenario: &Scenario) -> Option<PathBuf> {
        let elsewhere = self.view || self.connect.is_some() || self.no_record;
        (!elsewhere).then(|| self.rrd.clone().unwrap_or_else(|| format!("{}.rrd", scenario.name).into()))
    }

    /// Fails if an output is an input, or the other output.
    fn check_paths(&self, scenario: &Scenario) -> Result<(), Failure> {
        let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut taken: Vec<_> =
            scenario.inputs.iter().filter(|input| input.is_file()).map(|input| identity(input)).collect();
        for path in self.file(scenario).iter().chain(&self.csv) {
            if taken.contains(&identity(path)) {
                return Err(format!("{}: this run already reads or writes that file", path.display()).into());
            }
            taken.push(identity(path));
        }
        Ok(())
    }

    #[cfg(feature = "rerun")]
    fn recorder(
        &self,
        scenario: &Scenario,
        simulation: &Simulation,
    ) -> Result<Option<(Recorder, Destination)>, Failure> {
        let live = self.connect.clone().map(Destination::Connect).or(self.view.then_some(Destination::Viewer));
        let Some(destination) = live.or(self.file(scenario).map(Destination::File)) else { return Ok(None) };
        let mut options = RecorderOptions::new(&scenario.name);
        (options.frame_rate, options.camera) = (self.fps, scenario.camera.map(|camera| [camera.eye, camera.target]));
        Ok(Some((Recorder::new(&destination, simulation, &options)?, destination)))
    }
}

impl Outputs {
    pub fn open(arguments: &OutputArguments, scenario: &Scenario, simulation: &Simulation) -> Result<Self, Failure> {
        if cfg!(not(feature = "rerun")) && !arguments.no_record {
            return Err("this build has no `rerun` feature, so it needs --no-record".into());
        }
        arguments.check_paths(scenario)?;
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
        self.recorder.iter_mut().try_for_each(|(recorder, _)| recorder.record(simulation, report))?;
        Ok(self.csv.iter_mut().try_for_each(|csv| csv.record(simulation))?)
    }

    #[cfg_attr(not(feature = "rerun"), expect(unused_variables))]
    pub fn finish(self, simulation: &Simulation) -> Result<(), Failure> {
        let csv = self.csv.map(CsvWriter::finish).transpose();
        #[cfg(feature = "rerun")]
        if let Some((recorder, destination)) = self.recorder {
            recorder.finish(simulation)?;
            if let Destination::File(path) = destination {
                crate::tell("recorded", &format!("open it with `rerun {}`", path.display()));
            }
        }
        Ok(csv.map(|_| ())?)
    }
}
