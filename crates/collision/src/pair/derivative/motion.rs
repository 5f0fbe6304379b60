//! [`Movement`] and [`Relative`](crate::movement::Relative) on the tape.

use crate::tolerances::STRAIGHT_TURN;
use crate::{Shape, Vector};
use stiction_tape::{Frame, Rotation, Scalar, Triple};

/// As a [`Movement`](crate::Movement).
#[derive(Clone, Copy, Default)]
pub struct TracedMovement {
    /// Its pose before the step.
    pub start: Frame,
    /// Its origin's velocity times the step's length.
    pub shift: Triple,
    /// Its angular velocity times the step's length.
    pub turn: Triple,
    /// Its pose after the step, if a solve has given one.
    pub end: Option<Frame>,
}

impl TracedMovement {
    fn bend(&self) -> Triple {
        self.end.map_or(Triple::default(), |end| end.position - self.start.position - self.shift)
    }

    pub(super) fn rotation(&self) -> Rotation {
        self.end.map_or_else(|| Rotation::by(self.turn), |end| end.rotation * self.start.rotation.inverse())
    }

    pub(super) fn at(&self, time: Scalar) -> Frame {
        match self.end {
            Some(end) if time.value == 1.0 => end,
            _ if time.value == 0.0 => self.start,
            _ => {
                let position = self.start.position.add_scaled(self.shift.add_scaled(self.bend(), time), time);
                let mut rotation = Rotation::by(self.turn * time) * self.start.rotation;
                if let Some(end) = self.end.filter(|_| self.turn.value.norm() > STRAIGHT_TURN) {
                    let twist = (end.rotation * (Rotation::by(self.turn) * self.start.rotation).inverse()).vector();
                    rotation = Rotation::by(twist * (time * time)) * rotation;
                }
                Frame { position, rotation }
            }
        }
    }

    pub(super) fn displacement(&self, arm: Triple) -> Triple {
        self.shift.add_cross(self.turn, arm)
    }

    /// The broad phase's bound on how far its turning and its bend move its surface. The first is a length of the shape
    /// times the turn, or times its part across a round shape's axis.
    pub(super) fn swing(&self, shape: &Shape) -> Scalar {
        let is_round = matches!(shape, Shape::Capsule { .. } | Shape::Cylinder { .. } | Shape::Dish(_));
        let angle = if is_round { self.turn.cross(self.start.rotation.apply(Vector::z())) } else { self.turn }.norm();
        let swing = shape.swing(&self.start.value(), &self.turn.value);
        angle.map(swing, if swing > 0.0 { swing / angle.value } else { 0.0 })
            + self.bend().dot(self.bend().value.map(|part| 2.0 * part.signum()))
    }
}

/// How far the first point moves from the second, to first order.
pub(super) fn sliding(movements: &[TracedMovement; 2], arms: &[Triple; 2]) -> Triple {
    movements[0].displacement(arms[0]) - movements[1].displacement(arms[1])
}

/// As a [`Relative`](crate::movement::Relative).
pub(super) struct TracedRelative {
    pub mover: usize,
    pub frame: Rotation,
    shift: Triple,
    turn: Triple,
}

impl TracedRelative {
    pub fn new(movements: &[TracedMovement; 2]) -> Self {
        let mover = usize::from(movements[1].turn.value.norm_squared() > movements[0].turn.value.norm_squared());
        let own = &movements[mover];
        let other = &movements[1 - mover];
        let frame = other.rotation();
        let offset = |time: f64| own.at(time.into()).position - other.at(time.into()).position;
        let turn = if (own.turn.value - other.turn.value).norm_squared() < 1.0 {
            (frame.inverse() * own.rotation()).vector()
        } else {
            (own.turn - other.turn).add_cross(other.turn * -0.5, own.turn)
        };
        Self { mover, frame, shift: frame.undo(offset(1.0)) - offset(0.0), turn }
    }

    pub fn slip(&self, arm: Triple) -> Triple {
        self.shift.add_cross(self.turn, arm) * [1.0, -1.0][self.mover]
    }
}
