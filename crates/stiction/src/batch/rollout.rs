//! Many ticks of every member of a batch, with commands and with what is noted of each.

use crate::memory::has_memory_for;
use crate::{
    Batch, BodyId, CartesianId, Error, JointId, Model, Pose, Simulation, State, StepReport, UnresolvedSteps,
    pose_to_array,
};
use nalgebra::Vector3;
use std::sync::atomic::{AtomicBool, Ordering};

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
    /// As for [`Simulation::set_control`]: a number for each actuator, whatever the `joints` are.
    Control,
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
    /// The Cartesian controllers that are commanded, as by [`Simulation::set_cartesian_target`].
    pub cartesians: &'a [CartesianId],
    /// By member, then by tick, then by controller.
    pub targets: &'a [Pose],
    /// The bodies whose mean contact force over each tick is noted.
    pub forces: &'a [BodyId],
    /// Only what these bodies exert counts there. By default all does.
    pub against: Option<&'a [BodyId]>,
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
            cartesians: &[],
            targets: &[],
            forces: &[],
            against: None,
            stop: None,
        }
    }
}

/// What a rollout noted after each tick: by member, then by tick. Ticks that a member did not complete hold NaN.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Trajectories {
    /// [`State::positions`](crate::State::positions).
    pub positions: Vec<f64>,
    /// [`State::velocities`](crate::State::velocities).
    pub velocities: Vec<f64>,
    /// `x y z qx qy qz qw` of each body that was asked for, with `qw` not negative.
    pub poses: Vec<f64>,
    /// Every sensor's channels, in the order of [`Model::sensors`](crate::Model::sensors).
    pub readings: Vec<f64>,
    /// `fx fy fz` on each body of [`Rollout::forces`], as a mean over the tick.
    pub forces: Vec<f64>,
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

/// One member's share of the positions, velocities, poses, readings and forces of [`Trajectories`].
type Track<'a> = [&'a mut [f64]; 5];

/// What one member's reports add up to.
#[derive(Default)]
pub(crate) struct Tally {
    unconverged: usize,
    unresolved: UnresolvedSteps,
    substeps: usize,
    /// The state before each step, if those are kept.
    states: Option<Vec<State>>,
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
pub(crate) fn advance(member: &mut Simulation, steps: usize, stop: Option<&AtomicBool>, tally: &mut Tally) -> bool {
    for _ in 0..steps {
        if member.failure.is_some() || stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            return false;
        }
        tally.states.iter_mut().for_each(|states| states.push(member.state.clone()));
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
    /// The commands in one tick.
    fn width(&self, model: &Model) -> usize {
        if self.mode == CommandMode::Control { model.actuators } else { self.joints.len() }
    }

    fn apply(&self, member: &mut Simulation, values: &[f64]) -> Result<(), Error> {
        if self.mode == CommandMode::Control {
            return member.set_control(&values[..self.width(member.model())]);
        }
        self.joints.iter().zip(values).try_for_each(|(&joint, &value)| match self.mode {
            CommandMode::Target => member.set_target(joint, value),
            CommandMode::Velocity => member.set_target_velocity(joint, value),
            _ => member.set_torque(joint, value),
        })
    }

    /// Sets the commands of a tick, counted over all members.
    fn command(&self, member: &mut Simulation, tick: usize) -> Result<(), Error> {
        self.apply(member, &self.commands[tick * self.width(member.model())..])?;
        let mut targets = self.cartesians.iter().zip(&self.targets[tick * self.cartesians.len()..]);
        targets.try_for_each(|(&controller, target)| member.set_cartesian_target(controller, target))
    }

    /// Takes a tick's steps, and leaves the mean forces in `means`. Returns whether all were taken.
    fn tick(&self, member: &mut Simulation, tally: &mut Tally, means: &mut [Vector3<f64>]) -> bool {
        if means.is_empty() {
            return advance(member, self.steps_per_tick, self.stop, tally);
        }
        means.fill(Vector3::zeros());
        (0..self.steps_per_tick).all(|_| {
            let is_taken = advance(member, 1, self.stop, tally);
            for (mean, &body) in means.iter_mut().zip(self.forces) {
                let force = self
                    .against
                    .map_or_else(|| member.contact_wrench(body).linear, |others| member.contact_force(&[body], others));
                *mean += force / self.steps_per_tick as f64;
            }
            is_taken
        })
    }

    fn run(
        &self,
        index: usize,
        member: &mut Simulation,
        mut track: Track<'_>,
        keeps: bool,
    ) -> (Tally, Result<(), Error>) {
        let mut tally = Tally { states: keeps.then(Vec::new), ..Tally::default() };
        let mut means = vec![Vector3::zeros(); self.forces.len()];
        let mut outcome = Ok(());
        for tick in index * self.ticks..(index + 1) * self.ticks {
            if member.failure.is_none() {
                outcome = self.command(member, tick);
            }
            if outcome.is_err() || !self.tick(member, &mut tally, &mut means) {
                tally
                    .states
                    .iter_mut()
                    .for_each(|states| states.truncate((tick - index * self.ticks) * self.steps_per_tick));
                break;
            }
            let [positions, velocities, poses, readings, forces] = &mut track;
            append(forces, means.iter().flatten());
            append(positions, member.state().positions());
            append(velocities, member.state().velocities());
            self.bodies.iter().for_each(|&body| append(poses, &pose_to_array(&member.pose(body))));
            member.model().sensors().for_each(|sensor| append(readings, &*member.reading(sensor)));
        }
        track.iter_mut().for_each(|unwritten| unwritten.fill(f64::NAN));
        (tally, outcome.map_err(|error| error.within_item("member", index)))
    }
}

impl Batch {
    /// Goes on from the members' present states, and fills `trajectories`, whose memory is reused. Commands of the wrong
    /// number, or that are not finite, are refused before anything moves.
    pub fn rollout(&mut self, rollout: &Rollout<'_>, trajectories: &mut Trajectories) -> Result<(), Error> {
        self.roll_out(rollout, trajectories, false).map(drop)
    }

    /// If it `keeps` them, returns each member's states before the steps of the ticks that it completed.
    pub(crate) fn roll_out(
        &mut self,
        rollout: &Rollout<'_>,
        trajectories: &mut Trajectories,
        keeps: bool,
    ) -> Result<Vec<Vec<State>>, Error> {
        let members = self.members.len();
        let ticks = rollout.ticks;
        let joints = rollout.width(&self.model);
        let kind = if rollout.mode == CommandMode::Control { "actuator" } else { "joint" };
        if members.checked_mul(ticks).and_then(|count| count.checked_mul(joints)) != Some(rollout.commands.len()) {
            let found = rollout.commands.len();
            return Err(Error::new(format!(
                "expected commands for {members} members × {ticks} ticks × {joints} {kind}s, not {found}"
            )));
        }
        if let Some(place) = rollout.commands.iter().position(|value| !value.is_finite()) {
            let member = place / joints / ticks;
            let tick = place / joints % ticks;
            let joint = match rollout.mode {
                CommandMode::Control => &self.model.transmissions[place % joints].name,
                _ => self.model.joint_name(rollout.joints[place % joints]),
            };
            return Err(Error::new(format!(
                "member {member}, tick {tick}, {kind} \"{joint}\": a command must be finite, not {}",
                rollout.commands[place]
            )));
        }
        let controllers = rollout.cartesians.len();
        if members.checked_mul(ticks).and_then(|count| count.checked_mul(controllers)) != Some(rollout.targets.len()) {
            let found = rollout.targets.len();
            return Err(Error::new(format!(
                "expected targets for {members} members × {ticks} ticks × {controllers} controllers, not {found}"
            )));
        }
        rollout.targets.iter().try_for_each(crate::error::finite_pose).map_err(|error| error.within("targets"))?;
        // A joint can refuse a kind of command, and then none of the others may have changed.
        if rollout.mode == CommandMode::Velocity && ticks > 0 {
            for (index, member) in self.members.iter_mut().enumerate() {
                let drives = member.state.drives.clone();
                let outcome = rollout.apply(member, rollout.commands);
                member.state.drives = drives;
                outcome.map_err(|error| error.within_item("member", index))?;
            }
        }
        let state = self.model.initial_state();
        let model = &self.model;
        let channels = model.sensors().map(|sensor| model.sensor_kind(sensor).channels().len()).sum();
        let widths = [
            state.positions().len(),
            state.velocities().len(),
            7 * rollout.bodies.len(),
            channels,
            3 * rollout.forces.len(),
        ];
        let Trajectories { positions, velocities, poses, readings, forces, .. } = trajectories;
        let mut lists = [positions, velocities, poses, readings, forces];
        let lengths = widths.map(|width| members.saturating_mul(ticks).saturating_mul(width));
        let lacking = lists.iter().zip(lengths).filter(|(list, length)| list.len() != *length);
        if !has_memory_for(lacking.fold(0, |sum, (_, length)| length.saturating_add(sum))) {
            return Err(Error::new(format!("there is not the memory to note {ticks} ticks of {members} members")));
        }
        // Zeroed pages are first touched by the thread that fills them.
        lists
            .iter_mut()
            .zip(lengths)
            .filter(|(list, length)| list.len() != *length)
            .for_each(|(list, length)| **list = vec![0.0; length]);
        let mut lists = lists.map(|list| &mut list[..]);
        let tracks = (0..members)
            .map(|_| std::array::from_fn(|list| lists[list].split_off_mut(..ticks * widths[list]).unwrap_or_default()));
        let ends = self.for_each(tracks.collect(), |index, member, track| rollout.run(index, member, track, keeps));
        let (mut tallies, outcomes): (Vec<_>, Vec<_>) = ends.into_iter().unzip();
        let states = tallies.iter_mut().filter_map(|tally| tally.states.take()).collect();
        trajectories.set_tallies(tallies);
        outcomes.into_iter().collect::<Result<(), _>>().map(|()| states)
    }
}
