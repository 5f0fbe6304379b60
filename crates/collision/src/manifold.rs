//! The narrow phase: where two shapes touch, or would first.

use crate::convex::{self, Clipper};
use crate::reduce::{Reducer, Reduction};
use crate::{Pose, Shape};
use nalgebra::Vector3;

/// A convex pair keeps at most this many points.
const CONVEX_POINTS: usize = 8;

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

/// The working memory of the narrow phase.
#[derive(Default)]
pub struct NarrowPhase {
    clipper: Clipper,
    reducer: Reducer,
}

impl NarrowPhase {
    /// Appends the manifold of two shapes to `points`; or nothing, if they are further apart than
    /// `reach`. That of two convex shapes covers the features that face each other, whatever their
    /// gaps; any other has every candidate within `reach`, unreduced.
    pub fn collide(&mut self, shapes: [&Shape; 2], poses: [&Pose; 2], reach: f64, points: &mut Vec<Point>) {
        if !shapes[0].is_convex() || !shapes[1].is_convex() {
            return crate::field::collide(shapes, poses, reach, &mut self.clipper, points);
        }
        let first = points.len();
        convex::collide(shapes, poses, reach, &mut self.clipper, points);
        if least_gap(&points[first..]) > reach {
            points.truncate(first);
        } else if points.len() - first > 4 {
            // A tilt of a few milliradians is the motion to prepare for; near twins add nothing to it.
            let span =
                points[first..].iter().map(|point| (point.arms[0] - points[first].arms[0]).norm()).fold(1e-9, f64::max);
            let rule = Reduction { motion: 0.005 * span, floor: 1e-4 * span, cap: CONVEX_POINTS };
            self.reducer.reduce(points, first, rule, |point| (point.arms[0], point.normal, point.gap));
        }
    }
}
