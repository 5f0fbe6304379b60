//! Moving a shape onto its own origin.
//!
//! Collision bounds a turn's effect by the shape's distance from its origin, and takes that origin's path for nearly
//! straight. CAD draws a part where it lies in its assembly, which may be metres away.

use crate::{Pose, Shape, Vector};
use nalgebra::Vector3;
use std::sync::Arc;

impl Shape {
    /// The same solid about the middle of its box, and where that is in this one's frame. `None` if it is there
    /// already, or is of a kind that always lies about its origin.
    #[doc(hidden)]
    pub fn centred(&self) -> Option<(Self, Vector3<f64>)> {
        let centre = match self {
            Self::Hull(hull) => hull.bounds.center(),
            Self::Field(field) => field.bounds.center(),
            _ => self.hidden_centre(),
        };
        let shape = match self {
            _ if centre == Vector::zeros() => return None,
            Self::Hull(hull) => Self::Hull(Arc::new(hull.moved(&-centre))),
            Self::Field(field) => Self::Field(Arc::new(field.moved(&-centre))),
            Self::Mesh(mesh) => Self::Mesh(Arc::new(mesh.centred())),
            _ => return None,
        };
        Some((shape, centre))
    }

    /// A mesh is prepared about its middle from the start, since its trees are costly and in single precision. This is
    /// where that middle lies in its frame.
    #[inline]
    pub(crate) fn hidden_centre(&self) -> Vector {
        if let Self::Mesh(mesh) = self { mesh.centre } else { Vector::zeros() }
    }

    /// The pose of what has been prepared, for a shape at `pose`.
    #[inline]
    pub(crate) fn prepared_pose(&self, pose: &Pose) -> Pose {
        Pose::from_parts((pose.translation.vector + pose.rotation * self.hidden_centre()).into(), pose.rotation)
    }
}
