//! A point at which two shapes meet.

use nalgebra::Vector3;

/// A point of a contact manifold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The point on each surface, from its shape's origin, in world axes.
    pub arms: [Vector3<f64>; 2],
    /// From the second shape into the first.
    pub normal: Vector3<f64>,
    /// The distance along the normal; negative in overlap.
    pub gap: f64,
    /// Names the features that meet here, so that the point is recognised at the next step.
    pub key: u64,
}

impl Point {
    #[inline]
    pub(crate) fn swap_sides(&mut self) {
        self.arms.swap(0, 1);
        self.normal = -self.normal;
    }
}

/// The smallest gap; infinite if there is no point.
#[inline]
pub(crate) fn least_gap(points: &[Point]) -> f64 {
    points.iter().fold(f64::INFINITY, |least, point| if point.gap < least { point.gap } else { least })
}

/// The point that has it.
pub(crate) fn deepest(points: &[Point]) -> Option<Point> {
    points.iter().copied().min_by(|a, b| a.gap.total_cmp(&b.gap))
}
