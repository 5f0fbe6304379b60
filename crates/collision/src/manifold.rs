//! The narrow phase: where two shapes touch, or would first.

use crate::convex::{self, Clipper};
use crate::point::{Point, least_gap};
use crate::reduce::{Reducer, Reduction};
use crate::tolerances::BANDS;
use crate::{Pose, Shape};

/// A convex pair keeps at most this many points.
pub(crate) const CONVEX_POINTS: usize = 8;
const BAND_POINTS: usize = 5;
/// A ring is chosen from at most this many points.
const BAND_SAMPLES: usize = 256;

/// The working memory of the narrow phase.
#[derive(Default)]
pub struct NarrowPhase {
    pub(crate) clipper: Clipper,
    /// For queries.
    pub(crate) points: Vec<Point>,
    reducer: Reducer,
}

impl NarrowPhase {
    /// Appends the manifold of two shapes to `points`; or nothing, if they are further apart than
    /// `reach`. That of two convex shapes covers the features that face each other, whatever their
    /// gaps; any other has every candidate within `reach`, unreduced.
    pub fn collide(&mut self, shapes: [&Shape; 2], poses: [&Pose; 2], reach: f64, points: &mut Vec<Point>) {
        let first = points.len();
        let prepared = [0, 1].map(|side| shapes[side].prepared_pose(poses[side]));
        self.list(shapes, prepared.each_ref(), reach, points);
        for side in 0..2 {
            let centre = poses[side].rotation * shapes[side].hidden_centre();
            points[first..].iter_mut().for_each(|point| point.arms[side] += centre);
        }
        if shapes[0].is_convex() && shapes[1].is_convex() && points.len() - first > CONVEX_POINTS {
            self.reduce(points, first, CONVEX_POINTS);
        }
    }

    /// The same, but where a hull touches at many points, they are all left for [`thin`](Self::thin).
    /// Returns a distance that the shapes are at least apart, or zero.
    #[inline]
    pub(crate) fn list(&mut self, shapes: [&Shape; 2], poses: [&Pose; 2], reach: f64, points: &mut Vec<Point>) -> f64 {
        if !shapes[0].is_convex() || !shapes[1].is_convex() {
            crate::field::collide(shapes, poses, reach, &mut self.clipper, points);
            return 0.0;
        }
        let first = points.len();
        let clearance = convex::collide(shapes, poses, reach, &mut self.clipper, points);
        let count = points.len() - first;
        let has_hull = shapes.iter().any(|shape| matches!(shape, Shape::Hull(_)));
        if least_gap(&points[first..]) > reach {
            points.truncate(first);
        } else if count > 4
            && !(has_hull && (count > CONVEX_POINTS || shapes.iter().any(|shape| matches!(shape, Shape::Plane))))
        {
            self.reduce(points, first, CONVEX_POINTS);
        }
        clearance
    }

    /// A few of a convex pair's points, and those that `is_needed` names. If the points that carry a
    /// finely faceted hull could be dropped for others, it would never come to rest.
    #[inline]
    pub(crate) fn thin<'a>(
        &mut self,
        points: &'a [Point],
        is_needed: impl Fn(&Point) -> bool,
        few: &'a mut Vec<Point>,
    ) -> &'a [Point] {
        if points.len() <= CONVEX_POINTS {
            return points;
        }
        few.clear();
        let least = least_gap(points);
        let mut listed = 0;
        for band in BANDS {
            let within = || points.iter().filter(|point| point.gap <= least + band);
            let first = few.len();
            let count = within().count();
            if std::mem::replace(&mut listed, count) != count {
                few.extend(within().step_by(count.div_ceil(BAND_SAMPLES).max(1)));
                few.extend(within().find(|point| count > BAND_SAMPLES && point.gap == least));
                self.reduce(few, first, if band.is_finite() { BAND_POINTS } else { CONVEX_POINTS });
            }
        }
        few.extend(points.iter().filter(|point| is_needed(point)));
        few.sort_unstable_by_key(|point| point.key);
        few.dedup_by_key(|point| point.key);
        few
    }

    fn reduce(&mut self, points: &mut Vec<Point>, first: usize, cap: usize) {
        // A tilt of a few milliradians is the motion to prepare for; near twins add nothing to it.
        let span =
            points[first..].iter().map(|point| (point.arms[0] - points[first].arms[0]).norm()).fold(1e-9, f64::max);
        let rule = Reduction { motion: 0.005 * span, floor: 1e-4 * span, cap };
        self.reducer.reduce(points, first, rule, |point| (point.arms[0], point.normal, point.gap));
    }
}
