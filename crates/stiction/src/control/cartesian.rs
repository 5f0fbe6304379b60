//! Cartesian impedance: its gains and target, and how to change them in a running simulation.

use super::PosePath;
use crate::error::{finite, finite_pose, not_negative};
use crate::model::Mount;
use crate::{BodyId, Error, Force, Model, Motion, Pose, Simulation};

/// The Cartesian impedance controller of one link, in one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CartesianId(pub(crate) usize);

/// A spring and a damper along and about each axis of a target frame, plus a constant wrench. The
/// robot's joints supply their sum F as τ = Jᵀ F, scaled down if that would exceed an effort limit.
/// It acts inside the contact solve, so it is stable at stiff gains. For a controller that is
/// [in its base's frame](crate::CartesianImpedance::in_base_frame), that frame stands for the world.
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
    /// The same in the world, if it is given in a frame at `base`.
    pub(crate) fn seen_from(&self, base: &Pose) -> Self {
        let (Self { target_velocity: velocity, wrench, .. }, turn) = (self, base.rotation);
        Self {
            target: base * self.target,
            target_velocity: Motion::new(turn * velocity.linear, turn * velocity.angular),
            wrench: Force::new(turn * wrench.linear, turn * wrench.angular),
            ..*self
        }
    }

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
    /// Its robot's, or its link's if the robot has several.
    pub name: String,
    pub robot: String,
    pub link: BodyId,
    /// The link in whose frame its targets are, if they are not in the world's.
    pub base: Option<BodyId>,
    /// The controlled frame.
    pub frame: Mount,
    /// The controlled point in its link's frame.
    pub offset: Pose,
    /// The robot's own joints on the way to the frame.
    pub joints: Vec<usize>,
    /// The tree's links after the last of those joints, and before the first.
    pub links: [usize; 2],
    /// From its first joint to its point, in metres.
    pub length: f64,
    /// In how many ways its joints can move the frame in a regular pose: in all, its point, and its axes.
    pub ranks: [usize; 3],
    pub path: Option<PosePath>,
}

/// The controllers that share joints, as two hands on one torso do. They have one null space, and saturate together.
#[derive(Clone, Debug)]
pub(crate) struct Crew {
    pub mechanism: usize,
    pub tasks: Vec<usize>,
    pub joints: Vec<usize>,
}

impl Model {
    /// Finds a Cartesian impedance controller by its link, as `ROBOT.LINK`, or the first of a robot by that one's name.
    pub fn cartesian(&self, name: &str) -> Result<CartesianId, Error> {
        let found = self.tasks.iter().position(|task| task.robot == name || self.body_name(task.link) == name);
        let names = self.tasks.iter().map(|task| task.name.as_str());
        found.map(CartesianId).ok_or_else(|| Error::unknown("robot under Cartesian impedance", name, names))
    }

    /// All Cartesian controllers.
    pub fn cartesians(&self) -> impl ExactSizeIterator<Item = CartesianId> + Clone + use<> {
        (0..self.tasks.len()).map(CartesianId)
    }

    /// A Cartesian controller's name: its robot's, or its link's if the robot has several.
    pub fn cartesian_name(&self, controller: CartesianId) -> &str {
        &self.tasks[controller.0].name
    }

    /// The name of the robot whose joints serve a Cartesian controller, and the link that they move.
    #[doc(hidden)]
    pub fn cartesian_parts(&self, controller: CartesianId) -> (&str, BodyId) {
        (&self.tasks[controller.0].robot, self.tasks[controller.0].link)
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
