//! Commanding drives and prescribed bodies, and running a user's controller.

use crate::error::finite;
use crate::model::tasks::CartesianId;
use crate::state::drives::{CartesianDrive, Drive, DriveMode};
use crate::{BodyId, Error, Force, JointId, Motion, Pose, Simulation, StepReport};
use std::time::Instant;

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
        let spent = start.elapsed();
        let mut report = self.step()?;
        report.times.dynamics += spent;
        Ok(report)
    }
}

impl Simulation {
    /// The force or torque that a joint's motor gave in the last step, under any controller. That of actuators is included.
    pub fn joint_effort(&self, joint: JointId) -> f64 {
        self.state.mean_effort(joint.0) / self.model.step + self.state.actuator_effort(&self.model, joint.0)
    }

    /// A joint's mode, gains and target.
    pub fn drive(&self, joint: JointId) -> Drive {
        self.state.drives[joint.0]
    }

    /// Replaces a joint's mode, gains and target.
    pub fn set_drive(&mut self, joint: JointId, drive: Drive) -> Result<(), Error> {
        let serves_task = || self.model.tasks.iter().any(|task| task.joints.contains(&joint.0));
        let checked = match drive.is_exact() && serves_task() {
            true => Err(Error::new("it serves a Cartesian controller, so its motion cannot be set too")),
            false => drive.validate(),
        };
        checked.map_err(|error| error.within_named("joint", self.model.joint_name(joint)))?;
        self.state.drives[joint.0] = drive;
        Ok(())
    }

    /// Aims a joint at a position, at rest. Unless it is prescribed, it is under impedance from now on.
    /// It leaves its waypoints.
    ///
    /// Its gains stay, so a joint that has none, as in a robot without a controller, does not move. So does its gravity
    /// compensation, which [`set_torque`](Self::set_torque) ends. [`set_drive`](Self::set_drive) sets both.
    pub fn set_target(&mut self, joint: JointId, target: f64) -> Result<(), Error> {
        let mut drive = Drive { target, target_velocity: 0.0, follows_waypoints: false, ..self.drive(joint) };
        if drive.mode == DriveMode::Torque {
            drive.feedforward = 0.0;
        }
        if drive.mode != DriveMode::Prescribed {
            drive.mode = DriveMode::Impedance;
        }
        self.set_drive(joint, drive)
    }

    /// Puts a joint in [`DriveMode::Velocity`], with the damping that it has. It leaves its waypoints, and its
    /// `feedforward` becomes zero.
    pub fn set_target_velocity(&mut self, joint: JointId, target_velocity: f64) -> Result<(), Error> {
        let mode = DriveMode::Velocity;
        self.set_drive(
            joint,
            Drive { mode, target_velocity, feedforward: 0.0, follows_waypoints: false, ..self.drive(joint) },
        )
    }

    /// Has a joint's motor give this force or torque and no other, up to its effort limit. It leaves its
    /// waypoints, and its gravity compensation ends.
    pub fn set_torque(&mut self, joint: JointId, feedforward: f64) -> Result<(), Error> {
        let mode = DriveMode::Torque;
        self.set_drive(
            joint,
            Drive { mode, feedforward, gravity_compensation: false, follows_waypoints: false, ..self.drive(joint) },
        )
    }
}

impl Simulation {
    /// The frame that a Cartesian controller's poses are in: the world's, or its base's.
    pub fn cartesian_frame(&self, controller: CartesianId) -> Pose {
        self.model.tasks[controller.0].base.map_or(Pose::identity(), |base| self.pose(base))
    }

    /// Where the controlled point is, with its link's axes, in the [frame](Self::cartesian_frame) of its target.
    pub fn cartesian_pose(&self, controller: CartesianId) -> Pose {
        self.cartesian_frame(controller).inv_mul(&self.mount_pose(&self.model.tasks[controller.0].frame))
    }

    /// A Cartesian controller's gains, target and wrench.
    pub fn cartesian_drive(&self, controller: CartesianId) -> CartesianDrive {
        self.state.cartesian_drives[controller.0]
    }

    /// Replaces a Cartesian controller's gains, target and wrench.
    pub fn set_cartesian_drive(&mut self, controller: CartesianId, drive: CartesianDrive) -> Result<(), Error> {
        drive.validate().map_err(|error| error.within_named("robot", &self.model.tasks[controller.0].robot))?;
        self.state.cartesian_drives[controller.0] = drive;
        Ok(())
    }

    /// Aims a Cartesian controller at a pose, at rest. It leaves its waypoints.
    pub fn set_cartesian_target(&mut self, controller: CartesianId, target: &Pose) -> Result<(), Error> {
        let mut drive = self.cartesian_drive(controller);
        (drive.target, drive.target_velocity, drive.follows_waypoints) = (*target, Motion::ZERO, false);
        self.set_cartesian_drive(controller, drive)
    }

    /// Sets a Cartesian controller's gains, as described at [`CartesianDrive`].
    pub fn set_cartesian_gains(
        &mut self,
        controller: CartesianId,
        stiffness: [f64; 6],
        damping: [f64; 6],
    ) -> Result<(), Error> {
        self.set_cartesian_drive(controller, CartesianDrive { stiffness, damping, ..self.cartesian_drive(controller) })
    }

    /// Sets a Cartesian controller's feed-forward wrench, in world axes.
    pub fn set_cartesian_wrench(&mut self, controller: CartesianId, wrench: Force) -> Result<(), Error> {
        self.set_cartesian_drive(controller, CartesianDrive { wrench, ..self.cartesian_drive(controller) })
    }
}

impl Simulation {
    /// Takes a prescribed body off its trajectory, and has it keep this velocity, in world axes.
    pub fn steer(&mut self, body: BodyId, velocity: &Motion) -> Result<(), Error> {
        finite("velocity", &velocity.to_array())?;
        let mechanism = self.model.bodies[body.0].mount.mechanism;
        let index = self.model.prescribed.iter().position(|known| known.mechanism == mechanism);
        let index =
            index.ok_or_else(|| Error::new(format!("\"{}\" has no prescribed motion", self.model.body_name(body))))?;
        self.state.on_trajectory[index] = false;
        self.state.velocities[self.model.mechanisms[mechanism].dofs.clone()].copy_from_slice(&velocity.to_array());
        Ok(())
    }
}
