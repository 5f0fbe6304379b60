//! Many simulations of one model, stepped on a pool of threads.

use crate::step::{Workshop, pool};
use crate::{BodyId, Diverged, Error, JointId, Model, Simulation, State, StepReport, UnresolvedSteps, pose_to_array};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// What a [`Rollout`]'s numbers are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CommandMode {
    /// As for [`Simulation::set_target`].
    #[default]
    Target,
    /// As for [`Simulation::set_target_velocity`].
    Velocity,
    /// As for [`Simulation::set_torque`].
    Torque,
}

/// What every member of a [`Batch`] is to do. A *tick* sets the commands, takes some steps, and notes the state.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rollout<'a> {
    /// How many there are.
    pub ticks: usize,
    /// 1 by default.
    pub steps_per_tick: usize,
    /// The joints that are commanded. The others keep their drives and waypoints.
    pub joints: &'a [JointId],
    /// What is commanded.
    pub mode: CommandMode,
    /// By member, then by tick, then by joint.
    pub commands: &'a [f64],
    /// The bodies whose poses are noted.
    pub bodies: &'a [BodyId],
    /// Once another thread sets this, no member takes a further step. Members may then be at different times.
    #[doc(hidden)]
    pub stop: Option<&'a AtomicBool>,
}

impl Rollout<'_> {
    /// Of this many single steps, with no command.
    pub fn new(ticks: usize) -> Self {
        Self {
            ticks,
            steps_per_tick: 1,
            joints: &[],
            mode: CommandMode::Target,
            commands: &[],
            bodies: &[],
            stop: None,
        }
    }
}

/// What a rollout noted after each tick: by member, then by tick. Ticks that a member did not complete hold NaN.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Trajectories {
    /// [`State::positions`].
    pub positions: Vec<f64>,
    /// [`State::velocities`].
    pub velocities: Vec<f64>,
    /// `x y z qx qy qz qw` of each body that was asked for, with `qw` not negative.
    pub poses: Vec<f64>,
    /// Every sensor's channels, in the order of [`Model::sensors`].
    pub readings: Vec<f64>,
    /// One for each member: its steps that missed the solver's tolerance.
    pub unconverged_steps: Vec<usize>,
    /// One for each member: its steps that were not [resolved](StepReport::resolved).
    pub unresolved_steps: Vec<usize>,
    /// One for each member: the most [sub-steps](StepReport::substeps) of any of its steps; 1 if none was divided.
    pub substeps: Vec<usize>,
    /// One for each member: when its unresolved steps began, and the bodies that they named.
    #[doc(hidden)]
    pub unresolved: Vec<UnresolvedSteps>,
}

/// Simulations that share a model, and differ in their states. Each gives the same bits as it would alone.
///
/// A member that diverges keeps its last good state, and takes no more steps until it is reset or restored.
///
/// ```
/// use stiction::{Batch, Body, Builder, Ground, Mass, Shape};
///
/// let puck = Body::new("puck", Shape::Box { size: [0.1, 0.1, 0.02].into() }, Mass::Total(1.0));
/// let puck = puck.at([0.0, 0.0, 0.01]).moving([1.0, 0.0, 0.0], [0.0; 3]);
/// let model = Builder::default().with_ground(Ground::new(1.0)).with_body(puck).build()?;
/// let puck = model.body("puck")?;
///
/// let mut batch = Batch::new(model, 2)?;
/// batch.set_threads(2)?;
/// batch.member_mut(1).set_friction(puck, 0.1)?;
/// batch.step(240);
/// assert!(batch.members()[1].pose(puck).translation.x > 2.0 * batch.members()[0].pose(puck).translation.x);
/// # Ok::<(), stiction::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch {
    model: Arc<Model>,
    members: Vec<Simulation>,
    pool: Option<Arc<rayon::ThreadPool>>,
    workshops: Workshops,
}

/// The solvers' memory, once for each thread. A member borrows it while it works.
#[derive(Default)]
struct Workshops(Vec<Mutex<Workshop>>);

impl Clone for Workshops {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for Workshops {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Workshops").finish_non_exhaustive()
    }
}

impl Workshops {
    /// No lock is held during `work`, in which the thread may take up another member.
    fn lend<T>(&self, member: &mut Simulation, work: impl FnOnce(&mut Simulation) -> T) -> T {
        let place = &self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()];
        let swap = |member: &mut Simulation| {
            member.scratch.swap_workshop(&mut place.lock().unwrap_or_else(PoisonError::into_inner))
        };
        swap(member);
        let output = work(member);
        swap(member);
        output
    }
}

/// One member's share of the positions, velocities, poses and readings of [`Trajectories`].
type Track<'a> = [&'a mut [f64]; 4];

/// What one member's reports add up to.
#[derive(Default)]
struct Tally {
    unconverged: usize,
    unresolved: UnresolvedSteps,
    substeps: usize,
}

impl Tally {
    fn add(&mut self, report: &StepReport, time: f64) {
        self.unconverged += usize::from(!report.converged());
        self.unresolved.add(report, time);
        self.substeps = self.substeps.max(report.substeps);
    }
}

impl Trajectories {
    fn set_tallies(&mut self, tallies: Vec<Tally>) {
        self.unconverged_steps.splice(.., tallies.iter().map(|tally| tally.unconverged));
        self.unresolved_steps.splice(.., tallies.iter().map(|tally| tally.unresolved.count as usize));
        self.substeps.splice(.., tallies.iter().map(|tally| tally.substeps.max(1)));
        self.unresolved.splice(.., tallies.into_iter().map(|tally| tally.unresolved));
    }
}

/// Returns whether all steps were taken.
fn advance(member: &mut Simulation, steps: usize, stop: Option<&AtomicBool>, tally: &mut Tally) -> bool {
    for _ in 0..steps {
        if member.failure.is_some() || stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            return false;
        }
        if let Ok(report) = member.step() {
            tally.add(&report, member.time());
            member.tell_watcher(&report);
        }
    }
    member.failure.is_none()
}

/// Writes `values` at the front of `list`, and moves on past them.
fn append<'a>(list: &mut &mut [f64], values: impl IntoIterator<Item = &'a f64>) {
    values.into_iter().for_each(|&value| list.split_off_first_mut().into_iter().for_each(|place| *place = value));
}

impl Rollout<'_> {
    fn apply(&self, member: &mut Simulation, values: &[f64]) -> Result<(), Error> {
        self.joints.iter().zip(values).try_for_each(|(&joint, &value)| match self.mode {
            CommandMode::Target => member.set_target(joint, value),
            CommandMode::Velocity => member.set_target_velocity(joint, value),
            CommandMode::Torque => member.set_torque(joint, value),
        })
    }

    fn run(&self, index: usize, member: &mut Simulation, mut track: Track<'_>) -> (Tally, Result<(), Error>) {
        let mut tally = Tally::default();
        let mut outcome = Ok(());
        for tick in index * self.ticks..(index + 1) * self.ticks {
            if member.failure.is_none() {
                outcome = self.apply(member, &self.commands[tick * self.joints.len()..]);
            }
            if outcome.is_err() || !advance(member, self.steps_per_tick, self.stop, &mut tally) {
                break;
            }
            let [positions, velocities, poses, readings] = &mut track;
            append(positions, member.state().positions());
            append(velocities, member.state().velocities());
            self.bodies.iter().for_each(|&body| append(poses, &pose_to_array(&member.pose(body))));
            member.model().sensors().for_each(|sensor| append(readings, &*member.reading(sensor)));
        }
        track.iter_mut().for_each(|unwritten| unwritten.fill(f64::NAN));
        (tally, outcome.map_err(|error| error.within(format!("member {index}"))))
    }
}

impl Batch {
    /// `size` simulations at time zero, on one thread.
    pub fn new(model: impl Into<Arc<Model>>, size: usize) -> Result<Self, Error> {
        if size == 0 {
            return Err(Error::new("a batch needs at least one member"));
        }
        let (model, mut members) = (model.into(), Vec::new());
        members
            .try_reserve_exact(size)
            .map_err(|_| Error::new(format!("there is not the memory for {size} members")))?;
        members.resize_with(size, || Simulation::new(model.clone()));
        Ok(Self { model, members, pool: None, workshops: Workshops::default() })
    }

    /// Spreads the members over this many threads. No result depends on it.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Error> {
        self.pool = pool(threads)?.map(Arc::new);
        // Each thread allocates some, so that two members' busy memory seldom shares a cache line.
        if let Some(pool) = &self.pool {
            pool.install(|| self.members.par_iter_mut().for_each(Simulation::reallocate));
        }
        Ok(())
    }

    /// What every member simulates.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// To read their states.
    pub fn members(&self) -> &[Simulation] {
        &self.members
    }

    /// To set a member's state, drives, masses or friction.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn member_mut(&mut self, index: usize) -> &mut Simulation {
        &mut self.members[index]
    }

    /// Why a member has stopped, if it has.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn failure(&self, index: usize) -> Option<&Diverged> {
        self.members[index].failure.as_ref()
    }

    /// Of a member's last step.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn report(&self, index: usize) -> &StepReport {
        &self.members[index].report
    }

    /// Returns a member to time zero, with the model's masses and friction.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn reset(&mut self, index: usize) {
        self.members[index].reset();
    }

    /// Gives a member a snapshot. Fails if that is of another model.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn restore(&mut self, index: usize, state: &State) -> Result<(), Error> {
        self.members[index].restore(state)
    }

    /// Advances every member that has not diverged.
    pub fn step(&mut self, steps: usize) {
        self.map(|_, member| _ = advance(member, steps, None, &mut Tally::default()));
    }

    /// Runs `work` on every member, on the batch's threads, and returns what it gives.
    ///
    /// This is the way to a controller of your own. `work` may step, reset or restore a member, and so it is given those
    /// that have diverged too.
    pub fn map<T: Send>(&mut self, work: impl Fn(usize, &mut Simulation) -> T + Sync) -> Vec<T> {
        self.for_each(vec![(); self.members.len()], |index, member, ()| work(index, member))
    }

    /// Goes on from the members' present states, and fills `trajectories`, whose memory is reused. Commands of the wrong
    /// number, or that are not finite, are refused before anything moves.
    pub fn rollout(&mut self, rollout: &Rollout<'_>, trajectories: &mut Trajectories) -> Result<(), Error> {
        let (members, ticks, joints) = (self.members.len(), rollout.ticks, rollout.joints.len());
        if members.checked_mul(ticks).and_then(|count| count.checked_mul(joints)) != Some(rollout.commands.len()) {
            let found = rollout.commands.len();
            return Err(Error::new(format!(
                "expected commands for {members} members × {ticks} ticks × {joints} joints, not {found}"
            )));
        }
        if let Some(place) = rollout.commands.iter().position(|value| !value.is_finite()) {
            let (member, tick, joint) =
                (place / joints / ticks, place / joints % ticks, self.model.joint_name(rollout.joints[place % joints]));
            return Err(Error::new(format!(
                "member {member}, tick {tick}, joint \"{joint}\": a command must be finite, not {}",
                rollout.commands[place]
            )));
        }
        // A joint can refuse a kind of command, and then none of the others may have changed.
        if rollout.mode == CommandMode::Velocity && ticks > 0 {
            for (index, member) in self.members.iter_mut().enumerate() {
                let drives = member.state.drives.clone();
                let outcome = rollout.apply(member, rollout.commands);
                member.state.drives = drives;
                outcome.map_err(|error| error.within(format!("member {index}")))?;
            }
        }
        let (state, model) = (self.model.initial_state(), &self.model);
        let channels = model.sensors().map(|sensor| model.sensor_kind(sensor).channels().len()).sum();
        let widths = [state.positions().len(), state.velocities().len(), 7 * rollout.bodies.len(), channels];
        let Trajectories { positions, velocities, poses, readings, .. } = trajectories;
        let mut lists = [positions, velocities, poses, readings];
        for (list, width) in lists.iter_mut().zip(widths) {
            let length = members.saturating_mul(ticks).saturating_mul(width);
            if list.len() != length {
                let too_large =
                    |_| Error::new(format!("there is not the memory to note {ticks} ticks of {members} members"));
                Vec::<f64>::new().try_reserve_exact(length).map_err(too_large)?;
                // Zeroed pages are first touched by the thread that fills them.
                **list = vec![0.0; length];
            }
        }
        let mut lists = lists.map(|list| &mut list[..]);
        let tracks = (0..members)
            .map(|_| std::array::from_fn(|list| lists[list].split_off_mut(..ticks * widths[list]).unwrap_or_default()));
        let ends = self.for_each(tracks.collect(), |index, member, track| rollout.run(index, member, track));
        let (tallies, outcomes): (Vec<_>, Vec<_>) = ends.into_iter().unzip();
        trajectories.set_tallies(tallies);
        outcomes.into_iter().collect()
    }

    fn for_each<Input: Send, Output: Send>(
        &mut self,
        inputs: Vec<Input>,
        work: impl Fn(usize, &mut Simulation, Input) -> Output + Sync,
    ) -> Vec<Output> {
        let Self { members, pool, workshops, .. } = self;
        workshops.0.resize_with(pool.as_ref().map_or(1, |pool| pool.current_num_threads()), Mutex::default);
        let work = |(index, (member, input))| workshops.lend(member, |member| work(index, member, input));
        match pool {
            // One member at a time, since their steps can differ widely in cost.
            Some(pool) => {
                pool.install(|| members.par_iter_mut().zip(inputs).enumerate().with_max_len(1).map(work).collect())
            }
            None => members.iter_mut().zip(inputs).enumerate().map(work).collect(),
        }
    }
}
