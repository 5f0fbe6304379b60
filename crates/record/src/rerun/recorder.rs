//! The recording of one simulation, or of several side by side.

use super::clock::nanoseconds;
use super::events::Kind;
use super::member::Member;
use super::outlet::Outlet;
use super::pen::Pen;
use super::stage::Stage;
use super::user::User;
use super::{Destination, RecorderOptions, Sent, TIMELINE, ground, path_of, single, tabs};
use crate::Error;
use re_sdk::external::re_log_encoding::DecoderApp;
use re_sdk::{RecordingStream, Timeline};
use re_sdk_types::archetypes::{Points3D, Transform3D, ViewCoordinates};
use re_sdk_types::datatypes::Rgba32;
use std::time::{Duration, Instant};
use stiction::nalgebra::Vector3;
use stiction::{BodyKind, Simulation, StepReport};

/// Gathered rows are sent at least this often, so that a live viewer keeps up.
const LIVE_INTERVAL: Duration = Duration::from_millis(250);
/// Each sending costs a message for every entity, so a file gets fewer.
const FILE_INTERVAL: Duration = Duration::from_secs(2);
/// They are also sent at so many steps and logged values, or points, which bounds the memory.
const MOST_ROWS: usize = 8192;
const MOST_POINTS: usize = 1_000_000;
/// The file of a scene with more shapes than this has no index.
const MOST_INDEXED_SHAPES: usize = 64;

/// Records shapes, contacts, plots and events, with a layout for the viewer.
///
/// Its timeline never goes back: after a reset or a restore, the next step starts a new episode.
///
/// ```
/// use stiction::{Body, Builder, Mass, Shape, Simulation};
/// use stiction_record::{Destination, Recorder, RecorderOptions};
///
/// let ball = Body::new("ball", Shape::Sphere { radius: 0.1 }, Mass::Total(1.0));
/// let mut simulation = Simulation::new(Builder::default().with_body(ball).build()?);
/// # let folder = tempfile::tempdir()?;
/// # let file = folder.path().join("fall.rrd");
/// let mut recorder = Recorder::new(&Destination::File(file), &simulation, &RecorderOptions::new("fall"))?;
/// for _ in 0..240 {
///     let report = simulation.step()?;
///     recorder.record(&simulation, &report)?;
///     recorder.log_number("kinetic energy", simulation.kinetic_energy())?;
/// }
/// recorder.finish(&simulation)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Recorder {
    members: Vec<Member>,
    user: User,
    pen: Pen,
    stage: Stage,
    options: RecorderOptions,
    interval: Duration,
    last_sent: Instant,
    /// Since then.
    rows: usize,
    outlet: Outlet,
}

impl Recorder {
    /// The most simulations side by side. A viewer could not show more.
    pub const MAX_MEMBERS: usize = 64;

    /// Starts a recording with the simulation's present state.
    pub fn new(destination: &Destination, simulation: &Simulation, options: &RecorderOptions) -> Result<Self, Error> {
        Self::side_by_side(destination, &[("", simulation)], options)
    }

    /// Starts a recording of up to 64 simulations that have the same bodies, such as members of a batch. Each is drawn
    /// beside the last, below `members/NAME`, and goes by its place in this list from then on.
    pub fn side_by_side(
        destination: &Destination,
        simulations: &[(&str, &Simulation)],
        options: &RecorderOptions,
    ) -> Result<Self, Error> {
        let mut recorder = Self::open(destination, simulations, options, false)?;
        for (member, (_, simulation)) in recorder.members.iter_mut().zip(simulations) {
            member.add_state(simulation, &recorder.stage);
        }
        Ok(recorder)
    }

    /// Fails as [`side_by_side`](Self::side_by_side) would for these arguments, and opens nothing.
    #[doc(hidden)]
    pub fn check(simulations: &[(&str, &Simulation)], options: &RecorderOptions) -> Result<(), Error> {
        if options.frame_rate <= 0.0 || options.frame_rate.is_nan() {
            return Err(Error(format!("the frame rate must be positive, not {}", options.frame_rate)));
        } else if !(1..=Self::MAX_MEMBERS).contains(&simulations.len()) {
            let most = Self::MAX_MEMBERS;
            let found = simulations.len();
            return Err(Error(format!("a recording takes 1 to {most} simulations, not {found}")));
        }
        let first = simulations[0].0;
        let model = simulations[0].1.model();
        for (place, (name, simulation)) in simulations.iter().enumerate().skip(1) {
            let own = simulation.model();
            let earlier = &simulations[..place];
            if name.is_empty() || first.is_empty() || earlier.iter().any(|other| other.0 == *name) {
                return Err(Error(format!(
                    "each simulation needs a name of its own, unlike \"{name}\" beside \"{first}\""
                )));
            } else if !own.bodies().map(|body| own.body_name(body)).eq(model.bodies().map(|body| model.body_name(body)))
            {
                return Err(Error(format!(
                    "\"{name}\" and \"{first}\" cannot be side by side, since their bodies differ"
                )));
            }
        }
        if let Some(camera) = model.cameras().next() {
            let trial = simulations[0].1.render_with(camera, &stiction::Camera::lens([1, 1]));
            trial.map_err(|cause| Error(cause.to_string()))?;
        }
        let focus = &options.focus;
        if focus.bodies.iter().chain(focus.pairs.as_flattened()).any(|body| body.index() >= model.bodies().len()) {
            return Err(Error("a body that is to be plotted belongs to another model".into()));
        }
        focus.validate().map_err(|cause| Error(cause.to_string()))
    }

    pub(super) fn open(
        destination: &Destination,
        simulations: &[(&str, &Simulation)],
        options: &RecorderOptions,
        is_replay: bool,
    ) -> Result<Self, Error> {
        Self::check(simulations, options)?;
        let outlet = Outlet::open(destination, &options.name)?;
        if simulations.len() * simulations[0].1.model().visuals().len() > MOST_INDEXED_SHAPES {
            outlet.forgo_index();
        }
        let store = outlet.stream.store_info().ok_or(Error("the recording has no store".into()))?.store_id;
        let pen = Pen::new(&outlet.stream, store, Timeline::new_duration(TIMELINE));
        let member = |(place, &(name, simulation)): (usize, &(&str, &Simulation))| {
            let mut pen = pen.clone();
            if !name.is_empty() {
                (pen.root, pen.label, pen.place) = (path_of(&["members", name]), format!("{name}: "), place);
            }
            Member::new(pen, simulation, options, is_replay)
        };
        let is_file = matches!(destination, Destination::File(_));
        let mut recorder = Self {
            members: simulations.iter().enumerate().map(member).collect(),
            user: User::default(),
            stage: Stage::new(simulations[0].1, options, simulations.len()),
            options: options.clone(),
            interval: if is_file { FILE_INTERVAL } else { LIVE_INTERVAL },
            last_sent: Instant::now(),
            rows: 0,
            pen,
            outlet,
        };
        let mut warnings = Vec::new();
        recorder.outlet.explain(recorder.introduce(simulations, &mut warnings))?;
        warnings
            .iter()
            .filter(|own| !simulations[0].1.model().warnings().contains(own))
            .for_each(|own| recorder.log_warning(own));
        // A viewer that is not there is better known now. A full disk is told in the same way whenever it comes.
        if !is_file {
            recorder.outlet.flush()?;
        }
        Ok(recorder)
    }

    /// Sends the layout, and all that never changes.
    fn introduce(&self, simulations: &[(&str, &Simulation)], warnings: &mut Vec<String>) -> Sent {
        let Self { pen, stage, members, .. } = self;
        let [lower, upper] = self.stage.bounds;
        self.send_layout()?;
        for path in ["/", "world"] {
            pen.constant(path, &ViewCoordinates::RIGHT_HAND_Z_UP())?;
        }
        let model = &members[0].model;
        let middle = (lower + upper) * 0.5;
        if model.bodies().any(|body| model.body_kind(body) == BodyKind::Ground) {
            ground::log(pen, middle, 4.0 * (upper - lower).norm().max(stage.wide_distance()))?;
        }
        for (place, (member, (name, _))) in members.iter().zip(simulations).enumerate() {
            if !name.is_empty() {
                let above = Vector3::new(middle.x, middle.y, upper.z + 0.1 * stage.wide_distance());
                let label = Points3D::new([single(&above)]).with_labels([*name]).with_show_labels(true);
                member.pen.constant("world/name", &label.with_radii([0.0]).with_colors([Rgba32::WHITE]))?;
                member.pen.constant("/", &Transform3D::from_translation(single(&stage.offset(place))))?;
            }
            member.describe(stage, warnings)?;
        }
        Ok(())
    }

    fn send_layout(&self) -> Sent {
        tabs::send(&self.outlet.stream, &self.members, &self.stage, &self.options, &self.user.views)
    }

    /// Call this after every step. It fails if the disk is full, or the viewer has closed or takes nothing for 15 s. A
    /// file stays readable up to there.
    pub fn record(&mut self, simulation: &Simulation, report: &StepReport) -> Result<(), Error> {
        self.record_member(0, simulation, report)
    }

    /// The same for one of the simulations that are [side by side](Self::side_by_side).
    pub fn record_member(&mut self, place: usize, simulation: &Simulation, report: &StepReport) -> Result<(), Error> {
        member(&mut self.members, place, simulation)?.add_step(simulation, report, &self.stage);
        self.count_row()
    }

    pub(super) fn record_replayed(&mut self, place: usize, simulation: &Simulation) -> Result<(), Error> {
        self.members[place].add_replayed(simulation, &self.stage);
        self.count_row()
    }

    /// Records the residual (m/s) after each solver iteration of the step just taken. Call this after
    /// [`record`](Self::record). It does nothing unless [`RecorderOptions::iterations`] is set.
    #[doc(hidden)]
    pub fn record_iterations(&mut self, simulation: &Simulation, residuals: &[f64]) -> Result<(), Error> {
        let Member { physics, clock, .. } = member(&mut self.members, 0, simulation)?;
        if let Some(iterations) = physics.as_mut().and_then(|physics| physics.iterations.as_mut()) {
            iterations.add(clock, residuals);
            // A step's own rows take about as much memory as 32 of these.
            self.rows += residuals.len() / 32;
        }
        Ok(())
    }

    /// The end of the latest step on the timeline `time`, in seconds.
    pub fn time(&self) -> f64 {
        self.members.iter().map(|member| member.clock.seconds()).fold(0.0, f64::max)
    }

    /// Plots a number at the present [time](Self::time), as `user/NAME`. Names that agree up to their first slash share a plot.
    /// It fails for a name that is empty or past the limits. An output that fails is told by a later step, or at the end.
    pub fn log_number(&mut self, name: &str, value: f64) -> Result<(), Error> {
        self.user.add_number(nanoseconds(self.time()), name, value).map(|()| _ = self.count_row())
    }

    /// Shows points of the world from the present [time](Self::time) on, as `user/NAME`, in place of that name's earlier ones.
    pub fn log_points(&mut self, name: &str, points: &[Vector3<f64>]) -> Result<(), Error> {
        self.user.add_points(nanoseconds(self.time()), name, points).map(|()| _ = self.count_row())
    }

    /// Adds a warning to the events, at the present [time](Self::time).
    pub fn log_warning(&mut self, text: &str) {
        self.log_member_warning(0, text);
    }

    /// The same for one of the simulations that are side by side.
    #[doc(hidden)]
    pub fn log_member_warning(&mut self, place: usize, text: &str) {
        if let Some(Member { events, clock, .. }) = self.members.get_mut(place) {
            events.add(Kind::Warning, clock.now(), || text.into());
        }
    }

    /// A stream of Rerun's SDK, version 0.36.3, whose data lands in this recording. Each call sets the calling thread's
    /// `time` to the present. What is logged below `world/` or `user/` shows in the scene.
    pub fn rerun(&mut self) -> Result<&RecordingStream, Error> {
        self.user.stream(self.time())
    }

    /// Takes in the bytes of an `.rrd` file.
    #[doc(hidden)]
    pub fn merge(&mut self, bytes: &[u8]) -> Result<(), Error> {
        for message in DecoderApp::decode_lazy(bytes) {
            let message = message.map_err(|cause| Error(format!("cannot read what Rerun's SDK logged: {cause}")))?;
            self.user.adopt(&self.pen, message);
        }
        Ok(())
    }

    /// Waits until all that has been recorded so far is written.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.send()?;
        self.outlet.flush()
    }

    /// Records the final state, and waits until all is written.
    pub fn finish(mut self, simulation: &Simulation) -> Result<(), Error> {
        self.finish_member(0, simulation).and(self.close())
    }

    /// Records the final state of one of the simulations that are side by side. [`close`](Self::close) follows.
    pub fn finish_member(&mut self, place: usize, simulation: &Simulation) -> Result<(), Error> {
        member(&mut self.members, place, simulation).map(|member| member.add_state(simulation, &self.stage))
    }

    /// Waits until all is written, and ends the recording.
    pub fn close(mut self) -> Result<(), Error> {
        self.members.iter_mut().for_each(Member::conclude);
        self.send()?;
        self.outlet.close()
    }

    fn count_row(&mut self) -> Result<(), Error> {
        self.rows += 1;
        let is_full = self.rows >= MOST_ROWS || self.user.points >= MOST_POINTS;
        if is_full || self.last_sent.elapsed() > self.interval { self.send() } else { Ok(()) }
    }

    fn send(&mut self) -> Result<(), Error> {
        // Only one batch is ever under way, so a slow disk or viewer costs time and not memory.
        let earlier = self.outlet.flush();
        let mut sent = self.user.send(&self.pen);
        for member in &mut self.members {
            sent = sent.and(member.send());
        }
        if std::mem::take(&mut self.user.views.are_new) && !self.user.has_layout {
            sent = sent.and(self.send_layout());
        }
        (self.last_sent, self.rows) = (Instant::now(), 0);
        earlier.and(self.outlet.explain(sent))
    }
}

fn member<'a>(members: &'a mut [Member], place: usize, simulation: &Simulation) -> Result<&'a mut Member, Error> {
    let count = members.len();
    let member = members.get_mut(place).ok_or_else(|| Error(format!("there is no place {place} among {count}")))?;
    let sizes = |model: &stiction::Model| {
        [
            model.bodies().len(),
            model.joints().len(),
            model.sensors().len(),
            model.cartesians().len(),
            model.visuals().len(),
        ]
    };
    if sizes(&member.model) != sizes(simulation.model()) {
        return Err(Error("the simulation is not of the model that is being recorded".into()));
    }
    Ok(member)
}
