//! Where a collider has been during the sub-steps of one step.

use crate::tolerances::MARGIN;
use crate::{Bounds, Movement, Pose, Shape, Vector};

/// A bound on that. It does not depend on the world's axes, so neither does which islands are divided together.
#[derive(Clone, Copy, Default)]
pub struct Trail {
    start: Option<Pose>,
    /// How far (m) its origin has moved, and how much further its surface may have.
    shift: f64,
    swing: f64,
}

impl Trail {
    /// Adds a sub-step, and returns a box that holds the whole trail.
    pub fn extend(&mut self, shape: &Shape, movement: &Movement) -> Bounds {
        let start = *self.start.get_or_insert(movement.start);
        self.shift += movement.shift.norm() + movement.bend().norm();
        self.swing += shape.radius() * movement.turn.norm();
        Bounds::around(start.translation.vector, Vector::repeat(shape.radius() + self.shift + MARGIN))
    }

    /// False if the spheres or the boxes around two shapes start further apart than the shapes have moved.
    pub fn may_meet(trails: [&Self; 2], shapes: [&Shape; 2]) -> bool {
        let [Some(first), Some(second)] = trails.map(|trail| trail.start) else { return false };
        let shift = trails[0].shift + trails[1].shift + 2.0 * MARGIN;
        let travel = shift + trails[0].swing + trails[1].swing;
        let boxes_meet = |own: usize, pose: Pose| {
            shapes[own]
                .bounds(&Pose::identity())
                .swept(&Vector::zeros(), travel)
                .overlaps(&shapes[1 - own].bounds(&pose))
        };
        (first.translation.vector - second.translation.vector).norm() <= shapes[0].radius() + shapes[1].radius() + shift
            && boxes_meet(0, first.inv_mul(&second))
            && boxes_meet(1, second.inv_mul(&first))
    }
}
