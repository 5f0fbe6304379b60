//! Drives, prescribed motion, and their targets over time.

mod cartesian;
mod delay;
mod drive;
mod plan;
mod pose_path;
mod prescribed;
mod readout;

pub use cartesian::{CartesianDrive, CartesianId};
pub(crate) use cartesian::{Crew, Task};
pub(crate) use delay::Queues;
pub use drive::{Drive, DriveMode};
pub(crate) use plan::{Plan, Spline, Wave};
pub(crate) use pose_path::{PosePath, displacement, turn_between};
pub(crate) use prescribed::Prescribed;

use crate::step::Interval;
use crate::{Error, Model, Simulation, State, StepReport};
use std::time::Instant;
use stiction_dynamics::Kinematics;

impl Simulation {
    /// Lets a control law of your own read the state and command the drives, and then advances by one step. Its time
    /// counts in the report. [`Error::diverged`] tells a step that diverged from the law's own error.
    ///
    /// ```
    /// use stiction::{Error, JointId, Simulation, StepReport, nalgebra::DVector};
    ///
    /// /// Computed torque: each joint settles on zero like a critically damped spring.
    /// fn settle(simulation: &mut Simulation, joints: &[JointId], bandwidth: f64) -> Result<StepReport, Error> {
    ///     simulation.step_with(|simulation| {
    ///         let wanted = DVector::from_iterator(joints.len(), joints.iter().map(|&joint| {
    ///             -bandwidth * (bandwidth * simulation.joint_position(joint) + 2.0 * simulation.joint_velocity(joint))
    ///         }));
    ///         let torques = simulation.mass_matrix(joints) * wanted + simulation.bias_forces(joints);
    ///         joints.iter().zip(&torques).try_for_each(|(&joint, &torque)| simulation.set_torque(joint, torque))
    ///     })
    /// }
    /// ```
    pub fn step_with(&mut self, control: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<StepReport, Error> {
        let start = Instant::now();
        control(self)?;
        let (spent, mut report) = (start.elapsed(), self.step()?);
        report.times.dynamics += spent;
        Ok(report)
    }
}

/// Sets the targets for the end of an interval, and the velocities that lead there.
pub(crate) fn follow_plans(model: &Model, state: &mut State, interval: &Interval<'_>, now: &[Kinematics]) {
    let (time, length) = (interval.start, interval.length);
    let delayed = |share: f64, steps: usize| (time + share * length - steps as f64 * model.step).max(0.0);
    for (joint, drive) in model.joints.iter().zip(&mut state.drives) {
        if let Some(plan) = joint.plan.as_ref().filter(|_| drive.follows_waypoints && interval.has(joint.mechanism)) {
            let (start, end) = (plan.value(delayed(0.0, joint.delay)), plan.value(delayed(1.0, joint.delay)));
            *drive.command_mut() = end;
            if drive.mode.is_positional() {
                drive.target_velocity = (end - start) / length;
            }
        }
    }
    for (index, (task, drive)) in model.tasks.iter().zip(&mut state.cartesian_drives).enumerate() {
        if let Some(path) = task.path.as_ref().filter(|_| drive.follows_waypoints && interval.has(task.frame.mechanism))
        {
            let after = |share: f64| path.pose(delayed(share, model.task_delay(index))) * task.offset;
            drive.target = after(1.0);
            drive.target_velocity = displacement(&after(0.0), &after(1.0)) * (1.0 / length);
        }
    }
    for (body, _) in model.prescribed.iter().zip(&state.on_trajectory).filter(|(_, follows)| **follows) {
        let twist = displacement(&now[body.mechanism].poses()[0], &body.pose(time + length)) * (1.0 / length);
        state.velocities[model.mechanisms[body.mechanism].dofs.clone()].copy_from_slice(&twist.to_array());
    }
}
