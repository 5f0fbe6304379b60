//! What a running simulation has changed of its world. The module `changes` makes and applies these.

use crate::{BodyId, Force, Pose, Vector};

/// What differs from the model. Each list is sorted, so that the order of the calls changes no bit.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Amendments {
    pub joints: Vec<JointSetting>,
    pub centers: Vec<Center>,
    pub placements: Vec<Placement>,
    /// Bodies, and robots by their root links.
    pub disabled: Vec<BodyId>,
    pub attachments: Vec<Attachment>,
    pub aims: Vec<Aim>,
}

/// A connection's first body in the frame of its second, and its [gains](Simulation::connection_gains).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aim {
    pub connection: usize,
    pub pose: Pose,
    pub gains: [f64; 6],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Attachment {
    pub body: BodyId,
    pub to: BodyId,
    /// The first in the frame of the second.
    pub pose: Pose,
}

/// A property of a joint that may differ from the model's. The units are those of [`JointDynamics`](crate::JointDynamics).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum JointParameter {
    /// The inertia of its rotor.
    Armature,
    /// Viscous.
    Damping,
    /// Dry.
    Friction,
    /// It may be infinite.
    EffortLimit,
    /// It may be infinite, unless the motor has a stall effort.
    VelocityLimit,
    /// It may be infinite. A finite one needs a velocity limit.
    StallEffort,
    /// In seconds, rounded to whole steps. A change drops the commands that are on their way, and the latest acts at once.
    Delay,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JointSetting {
    pub joint: usize,
    pub parameter: JointParameter,
    /// `None` is infinite.
    pub value: Option<f64>,
}

/// A body's centre of mass, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Center {
    pub body: BodyId,
    pub point: [f64; 3],
}

/// Where a fixed body or a fixed robot's root link is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub body: BodyId,
    pub pose: Pose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Override {
    pub body: BodyId,
    pub value: f64,
}

/// A load that is not at the centre of mass of a tree's floating root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Push {
    pub body: BodyId,
    /// In the body's frame. `None` is its own centre of mass.
    pub point: Option<Vector>,
    pub wrench: Force,
}
