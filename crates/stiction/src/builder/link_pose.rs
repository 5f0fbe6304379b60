//! A pose that is asked of a link.

use super::limits::{finite, near, positive};
use crate::{Error, Pose};
use nalgebra::{Rotation3, Vector3};

/// A pose for a link, in the world. What is left out keeps its earlier value.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LinkPose {
    /// One of the robot's own links by its plain name, or any link of its tree as `ROBOT.LINK`. By
    /// default that of a Cartesian controller, or else of the waypoint before.
    pub link: Option<String>,
    /// The point that `position` is for, in the link's frame.
    pub offset: Option<Vector3<f64>>,
    /// In metres.
    pub position: Option<Vector3<f64>>,
    /// Of the link's axes.
    pub rotation: Option<Rotation3<f64>>,
    /// How far inverse kinematics may miss it, in m and in rad. By default as [`InverseKinematics::tolerance`](crate::InverseKinematics::tolerance).
    pub tolerance: Option<f64>,
}

impl LinkPose {
    /// A link's own frame at a pose.
    pub fn new(link: impl Into<String>, pose: &Pose) -> Self {
        let position = Some(pose.translation.vector);
        let rotation = Some(pose.rotation);
        Self { link: Some(link.into()), position, rotation, ..Self::default() }
    }

    /// The pose, with what is left out taken from `earlier`.
    pub(super) fn or(&self, earlier: &Pose) -> Result<Pose, Error> {
        near("offset", self.offset.iter().flatten()).and(near("position", self.position.iter().flatten()))?;
        finite("rpy", self.rotation.iter().flat_map(Rotation3::matrix))?;
        positive("tolerance", self.tolerance.unwrap_or(1.0))?;
        let position = self.position.unwrap_or(earlier.translation.vector);
        Ok(Pose::from_parts(position.into(), self.rotation.unwrap_or(earlier.rotation)))
    }
}
