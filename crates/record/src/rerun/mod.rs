//! A simulation as a Rerun recording. Rows are gathered and sent as columns, which is many times
//! cheaper than logging each.

mod blueprint;
mod bodies;
mod charts;
mod contacts;
mod drawing;
mod instances;
mod iterations;
mod outlet;
mod plots;
mod resolution;
mod sensors;
mod shapes;
mod skins;

pub use charts::record_charts;

use crate::Error;
use bodies::Bodies;
use contacts::Contacts;
use iterations::Iterations;
use outlet::Outlet;
use plots::Plots;
use re_sdk::EntityPathPart;
use re_sdk::log::TimeColumn;
use resolution::Resolution;
use sensors::Sensors;
use skins::Skins;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use stiction::nalgebra::Vector3;
use stiction::{Camera, Simulation, StepReport};

const APPLICATION: &str = "stiction";
const TIMELINE: &str = "time";
/// Gathered rows are sent at least this often, so that a live viewer keeps up.
const SEND_INTERVAL: Duration = Duration::from_millis(250);

type Sent = Result<(), Box<dyn std::error::Error>>;

/// Where a recording goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Destination {
    /// An `.rrd` file.
    File(PathBuf),
    /// A new viewer, which listens on the loopback interface only.
    Viewer,
    /// A running viewer, at a URL such as `rerun+http://127.0.0.1:9876/proxy`.
    Connect(String),
}

/// How a recording looks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecorderOptions {
    /// The recording's name in the viewer.
    pub name: String,
    /// Poses and contacts per simulated second; 60 by default. Plots have every step.
    pub frame_rate: f64,
    /// By default it takes in all bodies.
    pub camera: Option<Camera>,
    /// Adds a plot of the residual within each step, which [`Recorder::record_iterations`] fills. Off by default.
    #[doc(hidden)]
    pub iterations: bool,
}

impl RecorderOptions {
    /// The defaults, with a name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), frame_rate: 60.0, camera: None, iterations: false }
    }
}

/// Records shapes, contacts and plots, with a layout for the viewer.
pub struct Recorder {
    outlet: Outlet,
    steps_per_frame: u64,
    frame_times: Vec<f64>,
    last_frame: u64,
    last_sent: Instant,
    bodies: Bodies,
    skins: Skins,
    contacts: Contacts,
    plots: Plots,
    resolution: Resolution,
    sensors: Sensors,
    iterations: Option<Iterations>,
}

fn times(seconds: &[f64]) -> [TimeColumn; 1] {
    [TimeColumn::new_duration_secs(TIMELINE, seconds.iter().copied())]
}

fn single(vector: &Vector3<f64>) -> [f32; 3] {
    vector.cast().into()
}

/// Any name as one part of a path. Rerun does not read back its own escapes of a last backslash or an emoji, so such
/// characters are spelled as in a URL.
fn part(name: &str) -> EntityPathPart {
    let spelled = |letter: char| match letter {
        '%' | '\\' | '\u{10000}'.. => letter.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
        _ => letter.to_string(),
    };
    EntityPathPart::new(name.chars().map(spelled).collect::<String>())
}

impl Recorder {
    /// Starts a recording with the simulation's present state.
    pub fn new(destination: &Destination, simulation: &Simulation, options: &RecorderOptions) -> Result<Self, Error> {
        if options.frame_rate <= 0.0 || options.frame_rate.is_nan() {
            return Err(Error(format!("the frame rate must be positive, not {}", options.frame_rate)));
        }
        let outlet = Outlet::open(destination, &options.name)?;
        let [lower, upper] = simulation.bounds().unwrap_or([Vector3::repeat(-0.5), Vector3::repeat(0.5)]);
        let (middle, size) = ((lower + upper) * 0.5, (upper - lower).norm().max(0.01));
        let [eye, target] = options.camera.map_or([middle + Vector3::new(0.9, -1.1, 0.6) * size, middle], |camera| {
            [camera.eye, camera.target].map(Vector3::from)
        });
        let distance = (eye - target).norm();

        let model = simulation.model();
        let mut recorder = Self {
            outlet,
            steps_per_frame: (1.0 / (options.frame_rate * model.step())).round().max(1.0) as u64,
            frame_times: Vec::new(),
            last_frame: 0,
            last_sent: Instant::now(),
            bodies: Bodies::new(model),
            skins: Skins::new(model),
            contacts: Contacts::new(distance),
            plots: Plots::new(model),
            resolution: Resolution::default(),
            sensors: Sensors::new(model),
            iterations: options.iterations.then(Iterations::default),
        };
        let introduce = |Self { outlet: Outlet { stream, .. }, bodies, skins, contacts, plots, sensors, .. }: &Self| {
            blueprint::send(stream, options, model, [eye, target], plots.has_joints())?;
            if options.iterations {
                Iterations::describe(stream)?;
            }
            Resolution::describe(stream)?;
            sensors.describe(stream, model)?;
            bodies.describe(stream, simulation, middle, 4.0 * size.max(distance))?;
            skins.describe(stream, model)?;
            contacts.describe(stream)?;
            plots.describe(stream, model)
        };
        recorder.outlet.explain(introduce(&recorder))?;
        // A viewer that is not there is better known now. A full disk is told in the same way whenever it comes.
        if !matches!(destination, Destination::File(_)) {
            recorder.outlet.flush()?;
        }
        recorder.add_frame(simulation);
        Ok(recorder)
    }

    /// Call this after every step. It fails if the disk is full, or the viewer has closed or takes nothing for 15 s. A
    /// file stays readable up to there.
    pub fn record(&mut self, simulation: &Simulation, report: &StepReport) -> Result<(), Error> {
        self.plots.add(simulation, report);
        self.resolution.add(simulation, report);
        self.sensors.add_step(simulation);
        if simulation.state().steps().is_multiple_of(self.steps_per_frame) {
            self.add_frame(simulation);
        }
        self.send_if_due()
    }

    /// Records the residual (m/s) after each solver iteration of the step just taken. Call this after
    /// [`record`](Self::record). It does nothing unless [`RecorderOptions::iterations`] is set.
    #[doc(hidden)]
    pub fn record_iterations(&mut self, simulation: &Simulation, residuals: &[f64]) -> Result<(), Error> {
        if let Some(iterations) = &mut self.iterations {
            iterations.add(simulation, residuals);
        }
        self.send_if_due()
    }

    /// Waits until all that has been recorded so far is written.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.send()?;
        self.outlet.flush()
    }

    /// Records the final state, and waits until all is written.
    pub fn finish(mut self, simulation: &Simulation) -> Result<(), Error> {
        if self.last_frame != simulation.state().steps() {
            self.add_frame(simulation);
        }
        self.send()?;
        self.outlet.close()
    }

    fn add_frame(&mut self, simulation: &Simulation) {
        self.last_frame = simulation.state().steps();
        self.frame_times.push(simulation.time());
        self.bodies.add(simulation);
        self.skins.add(simulation);
        self.contacts.add(simulation);
        self.sensors.add_frame(simulation);
    }

    fn send_if_due(&mut self) -> Result<(), Error> {
        if self.last_sent.elapsed() > SEND_INTERVAL { self.send() } else { Ok(()) }
    }

    fn send(&mut self) -> Result<(), Error> {
        // Only one batch is ever under way, so a slow disk or viewer costs time and not memory.
        let earlier = self.outlet.flush();
        let (stream, frames) = (&self.outlet.stream, std::mem::take(&mut self.frame_times));
        let mut sent =
            self.plots.send(stream).and(self.resolution.send(stream)).and(self.sensors.send(stream, &frames));
        if let Some(iterations) = &mut self.iterations {
            sent = sent.and(iterations.send(stream));
        }
        if !frames.is_empty() {
            sent = sent
                .and(self.bodies.send(stream, &frames))
                .and(self.skins.send(stream, &frames))
                .and(self.contacts.send(stream, &frames));
        }
        self.last_sent = Instant::now();
        earlier.and(self.outlet.explain(sent))
    }
}
