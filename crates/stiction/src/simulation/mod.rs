//! A model in motion: stepping, reading and changing its state.

pub(crate) mod audience;
pub(crate) mod contacts;
mod control;
mod measurements;
mod readout;
mod sensors;
mod soundness;
pub(crate) mod transmissions;
pub(crate) mod worst;

use crate::model::Mount;
use crate::pool::Pool;
use crate::step::{self, Inspection, Scratch, StepProblem, Threads};
use crate::{BodyId, Diverged, Error, JointId, Model, Motion, Pose, State, StepReport};
use std::fmt;
use std::sync::{Arc, Mutex};
use stiction_dynamics::Kinematics;

/// A [`Model`], its present [`State`], and working memory. Once that memory has seen the busiest
/// step, stepping allocates nothing, unless there is a flexible body or a very large island. Ids from another model give wrong answers or a panic.
///
/// ```
/// use stiction::{Body, Builder, Mass, Shape, Simulation};
///
/// let ball = Body::new("ball", Shape::Sphere { radius: 0.1 }, Mass::Total(1.0));
/// let mut simulation = Simulation::new(Builder::default().with_body(ball).build()?);
/// let (ball, start) = (simulation.model().body("ball")?, simulation.state().clone());
/// for _ in 0..240 {
///     simulation.step()?;
/// }
/// assert!((simulation.velocity(ball).linear.z + 9.81).abs() < 1e-9);
///
/// simulation.restore(&start)?;
/// assert_eq!(simulation.time(), 0.0);
/// # Ok::<(), stiction::Error>(())
/// ```
pub struct Simulation {
    /// As it was built, and with the state's amendments.
    pub(crate) base: Arc<Model>,
    pub(crate) model: Arc<Model>,
    pub(crate) state: State,
    pub(crate) scratch: Scratch,
    pub(crate) threads: Threads,
    audience: audience::Audience,
    pub(crate) understudy: Understudy,
    /// Of the last step since the state was reset or restored. Here, so that a batch sees what is done to its members.
    pub(crate) report: StepReport,
    pub(crate) failure: Option<Diverged>,
}

/// The copy goes on bit for bit, and is on one thread.
impl Clone for Simulation {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.base.clone());
        copy.assume(&self.state, self.model.clone());
        Self { report: self.report, failure: self.failure.clone(), ..copy }
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Simulation").field("time", &self.time()).finish_non_exhaustive()
    }
}

impl Simulation {
    /// At time zero, on one thread.
    pub fn new(model: impl Into<Arc<Model>>) -> Self {
        let model = model.into();
        Self {
            state: model.initial.clone(),
            scratch: Scratch::new(&model),
            threads: Threads::default(),
            audience: Default::default(),
            understudy: Default::default(),
            report: StepReport::default(),
            failure: None,
            base: model.clone(),
            model,
        }
    }

    /// Spreads large steps over this many threads. No result depends on it.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Error> {
        Threads::new(threads).map(|threads| self.threads = threads)
    }

    /// Runs `work`, which may take many steps, on one of this simulation's threads. That saves handing each
    /// large step to them and waking them for it, which costs tens of microseconds.
    pub fn on_its_threads<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        match Pool::threads(&mut self.threads.pool).cloned() {
            Some(pool) => pool.install(|| work(self)),
            None => work(self),
        }
    }

    /// Advances by one step.
    pub fn step(&mut self) -> Result<StepReport, Diverged> {
        let outcome =
            self.threads.run(|threads| step::step(&self.model, &mut self.state, &mut self.scratch, threads, None));
        self.failure = outcome.as_ref().err().cloned();
        self.report = outcome?;
        self.threads.note(&self.report.times);
        Ok(self.report)
    }

    /// Moves into memory that the calling thread allocates.
    pub(crate) fn reallocate(&mut self) {
        *self = Self { threads: std::mem::take(&mut self.threads), ..self.clone() };
    }

    /// Has the coming steps keep their contact problem, or the residual of each iteration.
    #[doc(hidden)]
    pub fn inspect(&mut self, inspection: Inspection) {
        self.scratch.inspect(inspection);
    }

    /// The last step's contact problem, if it was [asked for](Self::inspect).
    #[doc(hidden)]
    pub fn problem(&self) -> Option<&StepProblem> {
        self.scratch.inspector().problem.as_ref()
    }

    /// The last step's residual in m/s, before and after each iteration of each pass's slowest island, if that was
    /// [asked for](Self::inspect).
    #[doc(hidden)]
    pub fn iteration_residuals(&self) -> &[f64] {
        &self.scratch.inspector().residuals
    }

    /// What is being simulated, as it was built.
    #[expect(clippy::misnamed_getters, reason = "the amended copy is the step's own")]
    pub fn model(&self) -> &Arc<Model> {
        &self.base
    }

    /// The present state; clone it for a snapshot.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Returns to a snapshot. Fails if that is of another model: one with other bodies, robots, connections or sensors.
    ///
    /// The step's length, gravity and the solver may differ. A snapshot counts steps, so with another length its
    /// [`time`](Self::time) is another, and so is its place among the waypoints.
    pub fn restore(&mut self, state: &State) -> Result<(), Error> {
        state.check_identity(&self.base)?;
        let state = state.upgraded(&self.base);
        let model = if state.amendments == self.state.amendments {
            self.model.clone()
        } else {
            state.amendments.apply(&self.base)?
        };
        state.check(&model).map(|()| self.assume(&state, model))
    }

    /// Returns to time zero, with the model's drives and parameters.
    pub fn reset(&mut self) {
        self.assume(self.base.clone().initial_state(), self.base.clone());
    }

    /// `model` has the amendments of `state`.
    pub(crate) fn assume(&mut self, state: &State, model: Arc<Model>) {
        (self.report, self.failure, self.model) = (StepReport::default(), None, model);
        let is_amended = self.state.amendments != state.amendments;
        if is_amended || self.state.masses != state.masses {
            self.scratch.trial.frames.reweighed.rebuild(&self.model, &state.masses);
        }
        if is_amended {
            self.scratch.forget_pairs();
        }
        self.state.assign(state);
        self.state.fit_queues(&self.model);
        self.scratch.rewind();
        self.audience.restarts += 1;
        (0..self.model.mechanisms.len()).for_each(|mechanism| self.refresh(mechanism));
    }

    /// Catches up with a mechanism's positions or masses, after they were set from outside.
    pub(crate) fn refresh(&mut self, mechanism: usize) {
        self.scratch.trial.frames.refresh(&self.model, &self.state, mechanism);
    }

    /// In seconds: the number of steps times their length.
    pub fn time(&self) -> f64 {
        self.state.steps as f64 * self.model.step
    }

    /// A body's frame in the world.
    pub fn pose(&self, body: BodyId) -> Pose {
        match self.model.flexible(body) {
            Some(flexible) => flexible.pose(&self.state),
            None => self.mount_pose(&self.model.bodies[body.0].mount),
        }
    }

    /// The velocity of a body's origin, and its angular velocity, in world axes.
    pub fn velocity(&self, body: BodyId) -> Motion {
        match self.model.flexible(body) {
            Some(flexible) => flexible.velocity(&self.state),
            None => self.mount_velocity(&self.model.bodies[body.0].mount),
        }
    }

    /// In rad or m.
    pub fn joint_position(&self, joint: JointId) -> f64 {
        self.state.positions[self.model.joints[joint.0].position]
    }

    /// In rad/s or m/s.
    pub fn joint_velocity(&self, joint: JointId) -> f64 {
        self.state.velocities[self.model.joints[joint.0].dof]
    }

    pub(crate) fn mount_pose(&self, mount: &Mount) -> Pose {
        self.scratch.trial.frames.now[mount.mechanism].poses()[mount.link] * mount.offset
    }

    pub(crate) fn mount_velocity(&self, mount: &Mount) -> Motion {
        let twist = self.model.link_twist(self.kinematics(), &self.state.velocities, mount);
        let arm = self.mount_pose(mount).translation.vector - self.scratch.trial.frames.now[mount.mechanism].origin();
        Motion::new(twist.at(&arm), twist.angular)
    }

    pub(crate) fn kinematics(&self) -> &[Kinematics] {
        &self.scratch.trial.frames.now
    }
}

/// The copy on which a simulation's steps are differentiated. It is made when first needed.
#[derive(Default)]
pub(crate) struct Understudy(pub(crate) Mutex<Option<Box<Simulation>>>);
