//! A collider's motion over one step.

use crate::{Pose, Vector};
use nalgebra::{Matrix3, Rotation3, UnitQuaternion, Vector3};

/// Solving a heap again moves its bodies by up to about this many times its leeway.
const DOUBT_PER_LEEWAY: f64 = 4.0;

/// Up to this turn (rad), a collider is taken to turn about one axis throughout the step.
const STRAIGHT_TURN: f64 = 0.02;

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
    /// Whether it starts just where the last search of the last step had it end.
    pub continues: bool,
    /// The overlap (m) that the solve of this motion has left among its neighbours. A convex pair that overlaps by less
    /// is not worth another solve.
    pub leeway: f64,
}

impl Movement {
    /// At rest.
    pub fn still(pose: Pose) -> Self {
        Self {
            start: pose,
            shift: Vector::zeros(),
            turn: Vector::zeros(),
            end: Some(pose),
            changed: false,
            continues: false,
            leeway: 0.0,
        }
    }

    /// How far (m) another solve may move it. Pairs within that become contacts, in case there is one.
    #[inline(always)]
    pub(crate) fn doubt(&self) -> f64 {
        DOUBT_PER_LEEWAY * self.leeway
    }

    /// How far the end lies from where `shift` alone would lead.
    #[inline]
    pub(crate) fn bend(&self) -> Vector {
        self.end
            .as_ref()
            .map_or(Vector::zeros(), |end| end.translation.vector - self.start.translation.vector - self.shift)
    }

    /// For two colliders that were carried together: how far the first's true motion strayed from the
    /// second's, beyond what their velocities say, as a shift of its origin and a turn.
    ///
    /// A link moves on a curve, and what it holds in a straight line. Left alone, that second-order
    /// difference adds up to a creep through every grasp.
    pub(crate) fn drift_against(&self, other: &Self) -> Option<(Vector, Vector)> {
        let (relative, larger) = ((self.turn - other.turn).norm(), self.turn.norm().max(other.turn.norm()));
        if relative > 0.2 * larger + 1e-5 {
            return None;
        }
        let excess = |movement: &Self| {
            Some(
                (movement.end?.rotation / movement.start.rotation).into_inner()
                    - Matrix3::identity()
                    - movement.turn.cross_matrix(),
            )
        };
        let (own, others) = (excess(self)?, excess(other)?);
        let shift =
            self.bend() - other.bend() - others * (self.start.translation.vector - other.start.translation.vector);
        let skew = (own - others) - (own - others).transpose();
        let turn = Vector::new(skew.m32, skew.m13, skew.m21) * 0.5;
        (shift.amax() > 1e-12 || turn.amax() > 1e-12).then_some((shift, turn))
    }

    /// The rotation vector from where `turn` alone would lead to the end, if it is worth following. Joints cause
    /// that, and so does a tumbling body's precession.
    fn twist(&self) -> Option<Vector> {
        let end = self.end.filter(|_| self.turn.norm_squared() > STRAIGHT_TURN * STRAIGHT_TURN)?;
        Some(UnitQuaternion::from(end.rotation / (Rotation3::new(self.turn) * self.start.rotation)).scaled_axis())
    }

    /// The pose after the share `time` of the step.
    #[inline]
    pub(crate) fn at(&self, time: f64) -> Pose {
        match self.end {
            Some(end) if time == 1.0 => end,
            _ if time == 0.0 => self.start,
            _ => {
                let place = self.start.translation.vector + (self.shift + self.bend() * time) * time;
                let turned = Rotation3::new(self.turn * time) * self.start.rotation;
                Pose::from_parts(
                    place.into(),
                    self.twist().map_or(turned, |twist| Rotation3::new(twist * (time * time)) * turned),
                )
            }
        }
    }

    /// The displacement, to first order, of the point at `arm` from the origin.
    #[inline(always)]
    pub(crate) fn displacement(&self, arm: &Vector) -> Vector {
        self.shift + self.turn.cross(arm)
    }
}
