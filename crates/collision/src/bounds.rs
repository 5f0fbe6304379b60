//! Axis-aligned boxes.

use crate::{Pose, Vector};

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub(crate) lower: Vector,
    pub(crate) upper: Vector,
}

impl Bounds {
    /// It holds nothing.
    pub const EMPTY: Self = Self {
        lower: Vector::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        upper: Vector::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY),
    };

    #[inline(always)]
    pub(crate) fn around(center: Vector, half: Vector) -> Self {
        Self { lower: center - half, upper: center + half }
    }

    pub(crate) fn of_points<'a>(points: impl IntoIterator<Item = &'a Vector>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, &point| bounds.union(&Self { lower: point, upper: point }))
    }

    #[inline(always)]
    pub(crate) fn center(&self) -> Vector {
        (self.lower + self.upper) * 0.5
    }

    #[inline(always)]
    pub(crate) fn half(&self) -> Vector {
        (self.upper - self.lower) * 0.5
    }

    #[inline(always)]
    pub(crate) fn transformed(&self, pose: &Pose) -> Self {
        let center = self.center();
        let half = self.half();
        let rotation = pose.rotation.matrix();
        let mut moved = *self;
        // By entries, since a product of matrices is not inlined here.
        for row in 0..3 {
            let (x, y, z) = (rotation[(row, 0)], rotation[(row, 1)], rotation[(row, 2)]);
            let middle = pose.translation.vector[row] + x * center.x + y * center.y + z * center.z;
            let reach = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
            (moved.lower[row], moved.upper[row]) = (middle - reach, middle + reach);
        }
        moved
    }

    /// The least that holds both.
    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            lower: self.lower.zip_map(&other.lower, |own, other| if other < own { other } else { own }),
            upper: self.upper.zip_map(&other.upper, |own, other| if other > own { other } else { own }),
        }
    }

    pub(crate) fn moved(&self, shift: &Vector) -> Self {
        Self { lower: self.lower + shift, upper: self.upper + shift }
    }

    /// Covers a move by `shift`, and `margin` more on every side.
    #[inline(always)]
    pub(crate) fn swept(&self, shift: &Vector, margin: f64) -> Self {
        let both = self.union(&Self { lower: self.lower + shift, upper: self.upper + shift });
        Self { lower: both.lower.add_scalar(-margin), upper: both.upper.add_scalar(margin) }
    }

    /// Whether the two have a point in common.
    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, axis| {
            all & (self.lower[axis] <= other.upper[axis]) & (other.lower[axis] <= self.upper[axis])
        })
    }

    /// A distance that the two are at least apart.
    #[inline(always)]
    pub fn gap(&self, other: &Self) -> f64 {
        let gaps = (other.lower - self.upper).zip_map(&(self.lower - other.upper), f64::max);
        gaps.map(|gap| gap.max(0.0)).norm()
    }

    #[inline(always)]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, axis| {
            all & (self.lower[axis] <= other.lower[axis]) & (other.upper[axis] <= self.upper[axis])
        })
    }

    /// Whether any of it lies below the plane at `pose`.
    #[inline(always)]
    pub(crate) fn reaches_below(&self, pose: &Pose) -> bool {
        let normal = pose.rotation.matrix().column(2);
        normal.dot(&(self.center() - pose.translation.vector)) <= normal.abs().dot(&self.half())
    }
}
