//! A joint's motor, and how to command it in a running simulation.

use crate::error::{finite, not_negative};
use crate::{Error, JointId, Simulation};

/// What a [`Drive`] is told to do. Waypoints give that quantity over time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DriveMode {
    /// `feedforward` + `stiffness` (`target` − q) + `damping` (`target_velocity` − v).
    #[default]
    Impedance,
    /// `feedforward` + `damping` (`target_velocity` − v). With no damping it holds that velocity
    /// exactly, as far as its effort limit allows.
    Velocity,
    /// `feedforward` alone.
    Torque,
    /// The joint is at `target` after each step, within its range, whatever effort that takes.
    Prescribed,
}

impl DriveMode {
    /// Whether its command is a position.
    #[doc(hidden)]
    pub fn is_positional(self) -> bool {
        matches!(self, Self::Impedance | Self::Prescribed)
    }
}

/// A joint's motor. Its effort, with any gravity compensation, is bounded by the joint's limit. It acts
/// inside the contact solve, so it is stable at any gains.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drive {
    /// Which of the other fields count.
    pub mode: DriveMode,
    /// In N·m/rad or N/m.
    pub stiffness: f64,
    /// In N·m·s/rad or N·s/m.
    pub damping: f64,
    /// In rad or m.
    pub target: f64,
    /// In rad/s or m/s.
    pub target_velocity: f64,
    /// In N·m or N.
    pub feedforward: f64,
    /// Whether it also carries the weight of the links beyond the joint.
    pub gravity_compensation: bool,
    /// Whether each step takes its command from the robot's waypoints.
    pub follows_waypoints: bool,
}

impl Drive {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        not_negative("stiffness", self.stiffness)?;
        not_negative("damping", self.damping)?;
        finite("target", [&self.target, &self.target_velocity])?;
        finite("feedforward", [&self.feedforward])
    }

    /// The stiffness and the damping that count in its mode.
    #[inline]
    pub(crate) fn gains(&self) -> [f64; 2] {
        match self.mode {
            DriveMode::Impedance => [self.stiffness, self.damping],
            DriveMode::Velocity => [0.0, self.damping],
            DriveMode::Torque | DriveMode::Prescribed => [0.0; 2],
        }
    }

    /// Whether it sets the joint's motion, and not a force.
    #[inline]
    pub(crate) fn is_exact(&self) -> bool {
        self.mode == DriveMode::Prescribed || (self.mode == DriveMode::Velocity && self.damping == 0.0)
    }

    /// Whether its effort depends on how the joint moves.
    #[inline]
    #[doc(hidden)]
    pub fn is_active(&self) -> bool {
        self.gains() != [0.0; 2] || self.is_exact()
    }

    /// The quantity that its mode is about.
    #[inline]
    pub(crate) fn command_mut(&mut self) -> &mut f64 {
        match self.mode {
            DriveMode::Impedance | DriveMode::Prescribed => &mut self.target,
            DriveMode::Velocity => &mut self.target_velocity,
            DriveMode::Torque => &mut self.feedforward,
        }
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
