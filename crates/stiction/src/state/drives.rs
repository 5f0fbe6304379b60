//! The commands that motors follow, by joint or in Cartesian space.

use crate::error::{finite, finite_pose, not_negative};
use crate::{Error, Force, Motion, Pose};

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
        let Self { target_velocity: velocity, wrench, .. } = self;
        let turn = base.rotation;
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

/// For each joint and each Cartesian controller, a ring of the commands on their way. It is empty if the model has no delay.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Queues {
    pub drives: Vec<Vec<Drive>>,
    pub cartesian_drives: Vec<Vec<CartesianDrive>>,
}

impl Queues {
    pub fn assign(&mut self, other: &Self) {
        self.drives.clone_from(&other.drives);
        self.cartesian_drives.clone_from(&other.cartesian_drives);
    }
}
