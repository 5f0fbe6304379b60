//! Twists and wrenches on the tape.

use crate::{Force, Motion};
use stiction_tape::{Scalar, Sum, Triple};

/// A twist or a wrench, about its tree's origin.
#[derive(Clone, Copy, Default)]
pub(super) struct Screw {
    pub linear: Triple,
    pub angular: Triple,
}

impl From<Motion> for Screw {
    fn from(motion: Motion) -> Self {
        Self { linear: motion.linear.into(), angular: motion.angular.into() }
    }
}

impl From<Force> for Screw {
    fn from(force: Force) -> Self {
        Self { linear: force.linear.into(), angular: force.angular.into() }
    }
}

impl Screw {
    /// From the first six numbers.
    pub fn of(parts: &[Scalar]) -> Self {
        Self { linear: Triple::of(parts), angular: Triple::of(&parts[3..]) }
    }

    pub fn parts(self) -> [Scalar; 6] {
        let halves = [self.linear.parts(), self.angular.parts()];
        std::array::from_fn(|index| halves[index / 3][index % 3])
    }

    /// The wrench of a `force` at `arm`, and of a `torque`.
    pub fn wrench(force: Triple, arm: Triple, torque: Triple) -> Self {
        Self { linear: force, angular: torque.add_cross(arm, force) }
    }

    pub fn torque(angular: Triple) -> Self {
        Self { linear: Triple::default(), angular }
    }

    /// A twist's velocity at `arm`.
    pub fn at(self, arm: Triple) -> Triple {
        self.linear.add_cross(self.angular, arm)
    }

    pub fn dot(self, other: Self) -> Scalar {
        let mut sum = Sum::default();
        sum.add_dot(self.linear, other.linear);
        sum.add_dot(self.angular, other.angular);
        sum.total()
    }

    pub fn add_scaled(self, other: Self, factor: impl Into<Scalar>) -> Self {
        let factor = factor.into();
        Self {
            linear: self.linear.add_scaled(other.linear, factor),
            angular: self.angular.add_scaled(other.angular, factor),
        }
    }

    pub fn scaled(self, factor: impl Into<Scalar>) -> Self {
        Self::default().add_scaled(self, factor)
    }
}
