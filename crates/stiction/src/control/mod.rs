//! Drives, prescribed motion, and their targets over time.

mod cartesian;
mod drive;
mod plan;
mod pose_path;
mod prescribed;

pub(crate) use cartesian::Task;
pub use cartesian::{CartesianDrive, CartesianId};
pub use drive::{Drive, DriveMode};
pub(crate) use plan::{Plan, Spline, Wave};
pub(crate) use pose_path::{PosePath, displacement, turn_between};
pub(crate) use prescribed::Prescribed;

use crate::{Error, Model, Simulation, State, StepReport};
use std::time::Instant;
use stiction_dynamics::Kinematics;

/// A control law of your own. A closure of the same form is one too.
///
/// ```
/// use stiction::{Controller, Error, JointId, Simulation};
///
/// /// Computed torque: each joint settles on its target like a critically damped spring.
/// struct ComputedTorque { joints: Vec<JointId>, target: f64, bandwidth: f64 }
///
/// impl Controller for ComputedTorque {
///     fn control(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
///         let wanted = stiction::nalgebra::DVector::from_iterator(self.joints.len(), self.joints.iter().map(|&joint| {
///             let error = self.target - simulation.joint_position(joint);
///             self.bandwidth * (self.bandwidth * error - 2.0 * simulation.joint_velocity(joint))
///         }));
///         let torques = simulation.mass_matrix(&self.joints) * wanted + simulation.bias_forces(&self.joints);
///         self.joints.iter().zip(&torques).try_for_each(|(&joint, &torque)| simulation.set_torque(joint, torque))
///     }
/// }
/// ```
pub trait Controller {
    /// Reads the state and the sensors, and sets targets, velocities or torques for the coming step.
    fn control(&mut self, simulation: &mut Simulation) -> Result<(), Error>;
}

impl<F: FnMut(&mut Simulation) -> Result<(), Error>> Controller for F {
    fn control(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        self(simulation)
    }
}

impl Simulation {
    /// Lets a controller act, and then advances by one step. Its time counts in the report.
    pub fn step_with(&mut self, controller: &mut (impl Controller + ?Sized)) -> Result<StepReport, Error> {
        let start = Instant::now();
        controller.control(self)?;
        let (spent, mut report) = (start.elapsed(), self.step()?);
        report.times.dynamics += spent;
        Ok(report)
    }
}

/// Sets the targets for the coming step, at the instant for which the solve evaluates the drives.
pub(crate) fn follow_plans(model: &Model, state: &mut State, now: &[Kinematics]) {
    let time = state.steps as f64 * model.step;
    for (joint, drive) in model.joints.iter().zip(&mut state.drives) {
        if let Some(plan) = joint.plan.as_ref().filter(|_| drive.follows_waypoints) {
            let (start, end) = (plan.value(time), plan.value(time + model.step));
            *drive.command_mut() = end - model.theta * (end - start);
            if drive.mode.is_positional() {
                drive.target_velocity = (end - start) / model.step;
            }
        }
    }
    for (task, drive) in model.tasks.iter().zip(&mut state.cartesian_drives) {
        if let Some(path) = task.path.as_ref().filter(|_| drive.follows_waypoints) {
            let after = |share: f64| path.pose(time + share * model.step) * task.offset;
            drive.target = after(1.0 - model.theta);
            drive.target_velocity = displacement(&after(0.0), &after(1.0)) * (1.0 / model.step);
        }
    }
    for (body, _) in model.prescribed.iter().zip(&state.on_trajectory).filter(|(_, follows)| **follows) {
        let twist = displacement(&now[body.mechanism].poses()[0], &body.pose(time + model.step)) * (1.0 / model.step);
        state.velocities[model.mechanisms[body.mechanism].dofs.clone()].copy_from_slice(&twist.to_array());
    }
}
