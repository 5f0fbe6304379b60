//! A collider's motion over one step.

use crate::tolerances::{DOUBT_PER_LEEWAY, STRAIGHT_TURN};
use crate::{Pose, Vector};
use nalgebra::{Rotation3, UnitQuaternion, Vector3};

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
    /// Whether that solve was a large heap's, and ended too far from its tolerance for the curve of a path to matter.
    pub is_rough: bool,
    /// Whether it takes no part in this step, and meets nothing.
    pub is_absent: bool,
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
            is_rough: false,
            is_absent: false,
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

    /// From the start to the end.
    #[inline]
    pub(crate) fn rotation(&self) -> Rotation3<f64> {
        self.at(1.0).rotation / self.start.rotation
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

/// The true motion of one of two colliders, the mover, as seen from the other, which turns less.
pub(crate) struct Relative {
    pub mover: usize,
    /// The other's rotation.
    pub frame: Rotation3<f64>,
    /// The shift d of the mover's origin and its rotation vector φ, in the axes that the other starts with.
    shift: Vector,
    pub turn: Vector,
}

impl Relative {
    #[inline]
    pub fn mover(movements: [&Movement; 2]) -> usize {
        usize::from(movements[1].turn.norm_squared() > movements[0].turn.norm_squared())
    }

    pub fn new(movements: [&Movement; 2]) -> Self {
        let mover = Self::mover(movements);
        let own = movements[mover];
        let other = movements[1 - mover];
        let frame = other.rotation();
        let difference = own.turn - other.turn;
        let offset = |time: f64| own.at(time).translation.vector - other.at(time).translation.vector;
        let turn = if difference.norm_squared() < 1.0 {
            let rotation = frame.matrix().tr_mul(own.rotation().matrix());
            let skew = rotation - rotation.transpose();
            let sine = Vector::new(skew.m32, skew.m13, skew.m21) * 0.5;
            let size = sine.norm().min(1.0);
            sine * if size < 1e-4 { 1.0 } else { size.asin() / size }
        } else {
            // A rotation forgets whole turns. These are the first terms of the Baker-Campbell-Hausdorff series.
            difference - other.turn.cross(&difference) * 0.5
        };
        Self { mover, frame, shift: frame.inverse_transform_vector(&offset(1.0)) - offset(0.0), turn }
    }

    /// How far the first collider slips over the second, where they touch at `arm` from the mover's origin.
    #[inline]
    pub fn slip(&self, arm: &Vector) -> Vector {
        (self.shift + self.turn.cross(arm)) * [1.0, -1.0][self.mover]
    }
}
