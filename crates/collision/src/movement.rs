//! A collider's motion over one step.

use crate::{Pose, Vector};
use nalgebra::{Rotation3, Vector3};

/// How a collider moves during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// Its pose before the step.
    pub start: Pose,
    /// Its origin's velocity times the step's length.
    pub shift: Vector3<f64>,
    /// Its angular velocity times the step's length.
    pub turn: Vector3<f64>,
    /// Its pose after the step, once a solve has given one. Joints bend the path to it.
    pub end: Option<Pose>,
    /// Whether any of this differs from the last search of this step.
    pub changed: bool,
}

impl Movement {
    /// At rest.
    pub fn still(pose: Pose) -> Self {
        Self { start: pose, shift: Vector::zeros(), turn: Vector::zeros(), end: Some(pose), changed: false }
    }

    /// How far the end lies from where `shift` alone would lead.
    #[inline]
    pub(crate) fn bend(&self) -> Vector {
        self.end
            .as_ref()
            .map_or(Vector::zeros(), |end| end.translation.vector - self.start.translation.vector - self.shift)
    }

    /// The pose after the share `time` of the step.
    #[inline]
    pub(crate) fn at(&self, time: f64) -> Pose {
        match self.end {
            Some(end) if time == 1.0 => end,
            _ if time == 0.0 => self.start,
            _ => {
                let place = self.start.translation.vector + (self.shift + self.bend() * time) * time;
                Pose::from_parts(place.into(), Rotation3::new(self.turn * time) * self.start.rotation)
            }
        }
    }

    /// The displacement, to first order, of the point at `arm` from the origin.
    #[inline(always)]
    pub(crate) fn displacement(&self, arm: &Vector) -> Vector {
        self.shift + self.turn.cross(arm)
    }
}
