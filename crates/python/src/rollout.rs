//! A batch's rollouts, from and to arrays.

use crate::arrays::{Array, pose_from, room_for, written};
use crate::errors::invalid;
use crate::model::{Model, pick};
use pyo3::prelude::*;
use std::sync::atomic::AtomicBool;
use stiction::{Batch, BodyId, CartesianId, CommandMode, JointId, Pose, Rollout, Trajectories, UnresolvedSteps};

/// Positions, velocities, poses, readings and forces, each by member and tick; and each member's unconverged steps, unresolved
/// steps and most sub-steps; and what a gradient needs, if that was kept.
pub(crate) type Tracks = (Array, Array, Array, Array, Array, Vec<usize>, Vec<usize>, Vec<usize>, Option<History>);

/// The bodies whose poses are noted, those whose forces are, and those that exert them.
pub(crate) type Watched = (Vec<usize>, Vec<usize>, Option<Vec<usize>>);

/// A [`Rollout`] that owns its lists.
#[derive(Default)]
pub(crate) struct Plan {
    pub ticks: usize,
    pub steps_per_tick: usize,
    pub is_differentiable: bool,
    mode: CommandMode,
    commands: Vec<f64>,
    joints: Vec<JointId>,
    cartesians: Vec<CartesianId>,
    targets: Vec<Pose>,
    bodies: Vec<BodyId>,
    forces: Vec<BodyId>,
    against: Option<Vec<BodyId>>,
}

fn mode_named(mode: &str) -> PyResult<CommandMode> {
    match mode {
        "target" => Ok(CommandMode::Target),
        "velocity" => Ok(CommandMode::Velocity),
        "torque" => Ok(CommandMode::Torque),
        "control" => Ok(CommandMode::Control),
        _ => Err(invalid(format!(
            "`mode` must be \"target\", \"velocity\", \"torque\", \"control\" or \"cartesian\", not \"{mode}\""
        ))),
    }
}

/// The number of ticks, and every member's commands, each made of a `width` of numbers. `axes` are those of one tick.
fn commands_from<T: Clone>(
    array: &Array,
    members: usize,
    axes: &[usize],
    width: usize,
    make: fn(&[f64]) -> T,
) -> PyResult<(usize, Vec<T>)> {
    let (ticks, copies) = match array.shape.strip_suffix(axes) {
        Some(&[ticks]) => (ticks, members),
        Some(&[given, ticks]) if given == members => (ticks, 1),
        _ => {
            let rest = String::from_iter(axes.iter().map(|count| format!(", {count}")));
            let found = written(&array.shape);
            let expected = format!("({members}, ticks{rest}) or (ticks{rest})");
            return Err(invalid(format!("`commands` must have the shape {expected}, not {found}")));
        }
    };
    array.require("commands", "finite", f64::is_finite)?;
    let count = array.values.len() / width;
    let mut commands = room_for("commands", count.saturating_mul(copies))?;
    commands.extend(array.values.chunks(width).map(make));
    (1..copies).for_each(|_| commands.extend_from_within(..count));
    Ok((ticks, commands))
}

impl Plan {
    /// Steps alone.
    pub fn idle(steps: usize) -> Self {
        Self { ticks: 1, steps_per_tick: steps, ..Self::default() }
    }

    /// Each kind has its indices, their axis, and its commands if there are any.
    pub fn command(
        &mut self,
        model: &Model,
        members: usize,
        (joints, joint_axis, commands, mode): (Vec<usize>, Vec<usize>, Option<Bound<'_, PyAny>>, String),
        (cartesians, axis, targets): (Vec<usize>, Vec<usize>, Option<Bound<'_, PyAny>>),
    ) -> PyResult<()> {
        (self.mode, self.joints, self.cartesians) =
            (mode_named(&mode)?, pick(&model.joint_ids, &joints), pick(&model.cartesian_ids, &cartesians));
        if let Some(commands) = &commands {
            (self.ticks, self.commands) =
                commands_from(&Array::new("commands", commands)?, members, &joint_axis, 1, |one| one[0])?;
        }
        if let Some(targets) = targets {
            let array = Array::new("commands", &targets)?;
            let ticks = self.ticks;
            array.require_poses("commands")?;
            (self.ticks, self.targets) = commands_from(&array, members, &[&axis[..], &[7]].concat(), 7, pose_from)?;
            if commands.is_some() && ticks != self.ticks {
                return Err(invalid(format!("`commands` has {ticks} ticks, but `cartesian` has {}", self.ticks)));
            }
        }
        Ok(())
    }

    pub fn watch(&mut self, model: &Model, (bodies, forces, against): Watched) {
        let ids = |bodies: Vec<usize>| pick(&model.body_ids, &bodies);
        (self.bodies, self.forces, self.against) = (ids(bodies), ids(forces), against.map(ids));
    }

    /// Adds each member's unresolved steps to its place in `unresolved`.
    pub fn run(
        &self,
        batch: &mut Batch,
        unresolved: &mut [UnresolvedSteps],
        stop: Option<&AtomicBool>,
    ) -> PyResult<Tracks> {
        let mut rollout = Rollout::new(self.ticks);
        let mut noted = Trajectories::default();
        (rollout.steps_per_tick, rollout.mode, rollout.stop) = (self.steps_per_tick, self.mode, stop);
        (rollout.joints, rollout.commands, rollout.bodies) = (&self.joints, &self.commands, &self.bodies);
        (rollout.cartesians, rollout.targets) = (&self.cartesians, &self.targets);
        (rollout.forces, rollout.against) = (&self.forces, self.against.as_deref());
        // What is noted is then copied for NumPy, one list at a time.
        let state = batch.model().initial_state();
        let width =
            2 * state.positions().len() + state.velocities().len() + 14 * self.bodies.len() + 6 * self.forces.len();
        room_for::<f64>("the trajectories", width.saturating_mul(self.ticks).saturating_mul(batch.members().len()))
            .map(std::hint::black_box)?;
        let history = match self.is_differentiable {
            true => Some(History(batch.differentiable_rollout(&rollout, &mut noted).map_err(invalid)?)),
            false => batch.rollout(&rollout, &mut noted).map(|()| None).map_err(invalid)?,
        };
        unresolved.iter_mut().zip(&noted.unresolved).for_each(|(earlier, new)| earlier.merge(new));
        let model = batch.model();
        let members = batch.members().len();
        let channels = model.sensors().map(|sensor| model.sensor_kind(sensor).channels().len()).sum();
        let array = |values, row: &[usize]| Array { shape: [&[members, self.ticks], row].concat(), values };
        Ok((
            array(noted.positions, &[model.initial_state().positions().len()]),
            array(noted.velocities, &[model.initial_state().velocities().len()]),
            array(noted.poses, &[self.bodies.len(), 7]),
            array(noted.readings, &[channels]),
            array(noted.forces, &[self.forces.len(), 3]),
            noted.unconverged_steps,
            noted.unresolved_steps,
            noted.substeps,
            history,
        ))
    }
}

/// What a rollout has kept for its gradient.
#[pyclass(frozen, module = "stiction._native")]
pub(crate) struct History(pub stiction::History);
