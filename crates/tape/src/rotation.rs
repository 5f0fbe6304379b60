//! Rotations and poses on the tape.

use crate::{Triple, Vector};
use nalgebra::{IsometryMatrix3, Matrix3, Rotation3, UnitQuaternion};
use std::ops::Mul;

/// Below this angle (rad), the series of a rotation vector's Jacobian are exact to rounding.
const SMALL_ANGLE: f64 = 1e-3;

/// A rotation R, which changes by a small turn δ in its parent's axes: dR = δ × R.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rotation {
    /// R.
    pub value: Rotation3<f64>,
    /// δ, whose value is zero.
    pub turn: Triple,
}

impl From<Rotation3<f64>> for Rotation {
    #[inline(always)]
    fn from(value: Rotation3<f64>) -> Self {
        Self { value, turn: Triple::default() }
    }
}

/// I + a φ× + b φ×².
fn quadratic(vector: &Vector, [a, b]: [f64; 2]) -> Matrix3<f64> {
    let cross = vector.cross_matrix();
    Matrix3::identity() + cross * a + cross * cross * b
}

impl Rotation {
    /// By a rotation vector φ. δ is the left Jacobian times dφ.
    pub fn by(vector: Triple) -> Self {
        let (angle, square) = (vector.value.norm(), vector.value.norm_squared());
        let factors = match angle < SMALL_ANGLE {
            true => [0.5 - square / 24.0, 1.0 / 6.0 - square / 120.0],
            false => [(1.0 - angle.cos()) / square, (angle - angle.sin()) / (angle * square)],
        };
        let turn = vector.transformed(&quadratic(&vector.value, factors)).at(Vector::zeros());
        Self { value: Rotation3::new(vector.value), turn }
    }

    /// The inverse of [`by`](Self::by): the shortest rotation vector.
    pub fn vector(self) -> Triple {
        let vector = UnitQuaternion::from_rotation_matrix(&self.value).scaled_axis();
        let angle = vector.norm();
        let second = if angle < SMALL_ANGLE { 1.0 / 12.0 } else { (1.0 / angle - 0.5 / (0.5 * angle).tan()) / angle };
        self.turn.transformed(&quadratic(&vector, [-0.5, second])).at(vector)
    }

    /// Rᵀ.
    pub fn inverse(self) -> Self {
        let value = self.value.inverse();
        Self { value, turn: self.turn.transformed(&-value.matrix()) }
    }

    /// R x.
    #[inline]
    pub fn apply(self, vector: impl Into<Triple>) -> Triple {
        let turned = vector.into().transformed(self.value.matrix());
        turned.add_cross(self.turn, turned.value.into())
    }

    /// Rᵀ x.
    pub fn undo(self, vector: Triple) -> Triple {
        vector.add_cross(self.turn, (-vector.value).into()).transformed(&self.value.matrix().transpose())
    }
}

impl Mul for Rotation {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { value: self.value * other.value, turn: self.turn + other.turn.transformed(self.value.matrix()) }
    }
}

/// A pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// Of its origin.
    pub position: Triple,
    /// Of its axes.
    pub rotation: Rotation,
}

impl From<IsometryMatrix3<f64>> for Frame {
    fn from(pose: IsometryMatrix3<f64>) -> Self {
        Self { position: pose.translation.vector.into(), rotation: pose.rotation.into() }
    }
}

impl Frame {
    /// Without its change.
    pub fn value(&self) -> IsometryMatrix3<f64> {
        IsometryMatrix3::from_parts(self.position.value.into(), self.rotation.value)
    }

    /// Where a point of it is.
    pub fn place(&self, point: impl Into<Triple>) -> Triple {
        self.position + self.rotation.apply(point)
    }

    /// Another pose, as this one sees it.
    pub fn sees(&self, other: &Self) -> Self {
        Self {
            position: self.rotation.undo(other.position - self.position),
            rotation: self.rotation.inverse() * other.rotation,
        }
    }
}
