//! Cartesian impedance: its gains and target, and how to change them in a running simulation.

use super::PosePath;
use crate::error::{finite, finite_pose, not_negative};
use crate::model::Mount;
use crate::{Error, Force, Model, Motion, Pose, Simulation};

/// A robot's Cartesian impedance controller, in one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CartesianId(pub(crate) usize);

/// A spring and a damper along and about each axis of a target frame, plus a constant wrench. The
/// robot's joints supply their sum F as τ = Jᵀ F, scaled down if that would exceed an effort limit.
/// It acts inside the contact solve, so it is stable at stiff gains.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CartesianDrive {
    /// Along the target's x, y and z in N/m, then about them in N·m/rad.
    pub stiffness: [f64; 6],
    /// Along the target's x, y and z in N·s/m, then about them in N·m·s/rad.
    pub damping: [f64; 6],
    /// Of the controlled point and its link's axes, in the world.
    pub target: Pose,
    /// In world axes.
    pub target_velocity: Motion,
    /// Feed-forward, at the controlled point, in world axes.
    pub wrench: Force,
    /// Whether each step takes the target and its velocity from the robot's waypoints.
    pub follows_waypoints: bool,
}

impl CartesianDrive {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.stiffness.iter().try_for_each(|&gain| not_negative("stiffness", gain))?;
        self.damping.iter().try_for_each(|&gain| not_negative("damping", gain))?;
        finite_pose(&self.target)?;
        finite("target_velocity", &self.target_velocity.to_array()).and(finite("wrench", &self.wrench.to_array()))
    }
}

/// The constant part of a Cartesian controller.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub robot: String,
    /// The controlled frame.
    pub frame: Mount,
    /// The controlled point in its link's frame.
    pub offset: Pose,
    /// The robot's own joints on the way to the frame.
    pub joints: Vec<usize>,
    /// The tree's links after the last of those joints, and before the first.
    pub links: [usize; 2],
    pub path: Option<PosePath>,
}

impl Model {
    /// Finds the Cartesian impedance controller of a robot.
    pub fn cartesian(&self, robot: &str) -> Result<CartesianId, Error> {
        let names = self.tasks.iter().map(|task| task.robot.as_str());
        let found = names.clone().position(|known| known == robot).map(CartesianId);
        found.ok_or_else(|| Error::unknown("robot under Cartesian impedance", robot, names))
    }
}

impl Simulation {
    /// Where the controlled point is, with its link's axes.
    pub fn cartesian_pose(&self, controller: CartesianId) -> Pose {
        self.mount_pose(&self.model.tasks[controller.0].frame)
    }

    /// A Cartesian controller's gains, target and wrench.
    pub fn cartesian_drive(&self, controller: CartesianId) -> CartesianDrive {
        self.state.cartesian_drives[controller.0]
    }

    /// Replaces a Cartesian controller's gains, target and wrench.
    pub fn set_cartesian_drive(&mut self, controller: CartesianId, drive: CartesianDrive) -> Result<(), Error> {
        drive
            .validate()
            .map_err(|error| error.within(format!("robot \"{}\"", self.model.tasks[controller.0].robot)))?;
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
