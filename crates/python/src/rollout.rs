//! A batch's rollouts, from and to arrays.

use crate::arrays::{Array, written};
use crate::errors::invalid;
use pyo3::prelude::*;
use std::sync::atomic::AtomicBool;
use stiction::{Batch, BodyId, CommandMode, JointId, Rollout, Trajectories, UnresolvedSteps};

/// Positions, velocities, poses and readings, each by member and tick; and each member's unconverged steps, unresolved
/// steps and most sub-steps.
pub(crate) type Tracks = (Array, Array, Array, Array, Vec<usize>, Vec<usize>, Vec<usize>);

/// A [`Rollout`] that owns its lists.
pub(crate) struct Plan {
    pub ticks: usize,
    pub steps_per_tick: usize,
    pub mode: CommandMode,
    pub commands: Vec<f64>,
    pub joints: Vec<JointId>,
    pub bodies: Vec<BodyId>,
}

pub(crate) fn mode_named(mode: &str) -> PyResult<CommandMode> {
    match mode {
        "target" => Ok(CommandMode::Target),
        "velocity" => Ok(CommandMode::Velocity),
        "torque" => Ok(CommandMode::Torque),
        _ => Err(invalid(format!("`mode` must be \"target\", \"velocity\" or \"torque\", not \"{mode}\""))),
    }
}

/// The number of ticks, and every member's commands. `axis` is that of the joints, if there is one.
pub(crate) fn commands_from(object: &Bound<'_, PyAny>, members: usize, axis: &[usize]) -> PyResult<(usize, Vec<f64>)> {
    let array = Array::new("commands", object)?;
    let (ticks, copies) = match array.shape.strip_suffix(axis) {
        Some(&[ticks]) => (ticks, members),
        Some(&[given, ticks]) if given == members => (ticks, 1),
        _ => {
            let (joints, found) =
                (axis.first().map_or(String::new(), |count| format!(", {count}")), written(&array.shape));
            let expected = format!("({members}, ticks{joints}) or (ticks{joints})");
            return Err(invalid(format!("`commands` must have the shape {expected}, not {found}")));
        }
    };
    array.require("commands", "finite", f64::is_finite)?;
    if copies == 1 {
        return Ok((ticks, array.values));
    }
    let mut commands = Vec::new();
    commands.try_reserve_exact(array.values.len().saturating_mul(copies)).map_err(invalid)?;
    (0..copies).for_each(|_| commands.extend_from_slice(&array.values));
    Ok((ticks, commands))
}

impl Plan {
    /// Steps alone.
    pub fn idle(steps: usize) -> Self {
        let (commands, joints, bodies) = Default::default();
        Self { ticks: 1, steps_per_tick: steps, mode: CommandMode::Target, commands, joints, bodies }
    }

    /// Adds each member's unresolved steps to its place in `unresolved`.
    pub fn run(
        &self,
        batch: &mut Batch,
        unresolved: &mut [UnresolvedSteps],
        stop: Option<&AtomicBool>,
    ) -> PyResult<Tracks> {
        let (mut rollout, mut noted) = (Rollout::new(self.ticks), Trajectories::default());
        (rollout.steps_per_tick, rollout.mode, rollout.stop) = (self.steps_per_tick, self.mode, stop);
        (rollout.joints, rollout.commands, rollout.bodies) = (&self.joints, &self.commands, &self.bodies);
        batch.rollout(&rollout, &mut noted).map_err(invalid)?;
        unresolved.iter_mut().zip(&noted.unresolved).for_each(|(earlier, new)| earlier.merge(new));
        let (model, members) = (batch.model(), batch.members().len());
        let channels = model.sensors().map(|sensor| model.sensor_kind(sensor).channels().len()).sum();
        let array = |values, row: &[usize]| Array { shape: [&[members, self.ticks], row].concat(), values };
        Ok((
            array(noted.positions, &[model.initial_state().positions().len()]),
            array(noted.velocities, &[model.initial_state().velocities().len()]),
            array(noted.poses, &[self.bodies.len(), 7]),
            array(noted.readings, &[channels]),
            noted.unconverged_steps,
            noted.unresolved_steps,
            noted.substeps,
        ))
    }
}
