//! The goals of inverse kinematics, from arrays.

use crate::arrays::{Array, pose_from, written};
use crate::errors::invalid;
use pyo3::prelude::*;
use stiction::nalgebra::Vector3;
use stiction::{BodyId, Goal, Pose};

/// A point in a link's frame.
pub(crate) fn offset_from(object: &Bound<'_, PyAny>) -> PyResult<Vector3<f64>> {
    Ok(Vector3::from_iterator(Array::new("offset", object)?.fitting("offset", &[3])?.row(0, 3)))
}

/// Poses or positions: one for each member, or one for all.
pub(crate) struct Goals {
    array: Array,
    width: usize,
}

impl Goals {
    pub fn new(object: &Bound<'_, PyAny>, members: &[usize]) -> PyResult<Self> {
        let array = Array::new("goal", object)?;
        let Some(&width @ (3 | 7)) = array.shape.last() else {
            let found = written(&array.shape);
            return Err(invalid(format!("`goal` must be x y z, or x y z qx qy qz qw, not of shape {found}")));
        };
        let array = array.fitting("goal", &[members, &[width]].concat())?;
        if width == 7 {
            array.require_poses("goal")?;
        }
        Ok(Self { array, width })
    }

    pub fn get(&self, row: usize, link: BodyId, offset: Vector3<f64>) -> Goal {
        let numbers = Vec::from_iter(self.array.row(row, self.width));
        let mut goal = Goal::new(link, &Pose::identity());
        (goal.offset, goal.position) = (offset, Some(Vector3::from_column_slice(&numbers[..3])));
        goal.rotation = (self.width == 7).then(|| pose_from(&numbers).rotation);
        goal
    }
}
