//! A robot's controller.

use super::Member;
use super::joint_control::JointControl;
use crate::{CartesianImpedance, Error, Model};

/// What drives a robot's joints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a robot has one, and only while it is described")]
pub enum Controller {
    /// A drive at each joint.
    Joint(JointControl),
    /// Springs and dampers at a link.
    Cartesian(CartesianImpedance),
}

impl From<JointControl> for Controller {
    fn from(controller: JointControl) -> Self {
        Self::Joint(controller)
    }
}

impl From<CartesianImpedance> for Controller {
    fn from(controller: CartesianImpedance) -> Self {
        Self::Cartesian(controller)
    }
}

impl Controller {
    /// `fixed` says whether the root of the robot's tree is.
    pub(crate) fn apply(&self, member: &Member<'_>, model: &mut Model, fixed: bool) -> Result<(), Error> {
        match self {
            Self::Joint(controller) => controller.apply(member, model, fixed, ["stiffness", "damping"]),
            Self::Cartesian(controller) => controller.apply(member, model, fixed),
        }
    }
}
