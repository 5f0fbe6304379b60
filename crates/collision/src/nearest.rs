//! The signed distance of two shapes.

use crate::convex::{self, Convex};
use crate::divider::SIMPLEX_RADIUS;
use crate::point::deepest;
use crate::{Bounds, NarrowPhase, Point, Pose, Shape, Vector, from_parry, to_parry};
use parry3d_f64::query::gjk::{CsoPoint, VoronoiSimplex};

/// A concave pair is searched this share of the smaller shape's radius beyond a bound on its distance, and then twice as
/// far each time: a search costs as much as it finds.
const FIRST_STRIDE: f64 = 0.01;
const MAX_STRIDES: usize = 64;
const MAX_ITERATIONS: usize = 200;
/// A polish that adds more than this (m) has failed.
const MOST_POLISH: f64 = 1e-4;

impl Shape {
    /// A box around all that is solid of it at `pose`.
    #[doc(hidden)]
    #[inline]
    pub fn extent(&self, pose: &Pose) -> Bounds {
        let bounds = self.solid_bounds(&self.prepared_pose(pose));
        // A ray along one of its faces must not miss it by rounding.
        bounds.grown(1e-9)
    }
}

/// What is measured for a shape.
fn measured(shape: &Shape) -> &Shape {
    if let Shape::Thread(thread) = shape { thread.as_mesh().unwrap_or(shape) } else { shape }
}

/// The nearest points of two convex shapes that are apart, by GJK run to the end from the direction `normal`. A step's
/// search stops some micrometres short on a cylinder's rim.
fn polished(shapes: [&Shape; 2], poses: [&Pose; 2], mut normal: Vector) -> Option<Point> {
    let offset = poses[1].translation.vector - poses[0].translation.vector;
    let first = Convex::new(shapes[0], poses[0], Vector::zeros())?;
    let second = Convex::new(shapes[1], poses[1], offset)?;
    let scale = SIMPLEX_RADIUS / first.size().min(second.size());
    let mut simplex = VoronoiSimplex::new();
    let mut best = None;
    for iteration in 0..MAX_ITERATIONS {
        let [own, other] = [first.support(&-normal), second.support(&normal)].map(|point| to_parry(&(point * scale)));
        if iteration == 0 {
            simplex.reset(CsoPoint::new(own, other));
        } else if !simplex.add_point(CsoPoint::new(own, other)) {
            break;
        }
        let nearest = from_parry(simplex.project_origin_and_reduce()) / scale;
        let gap = nearest.norm() - first.padding - second.padding;
        if simplex.dimension() == 3 || best.is_some_and(|best: Point| gap >= best.gap) {
            break;
        }
        normal = nearest.try_normalize(0.0)?;
        let corners = (0..=simplex.dimension())
            .map(|corner| from_parry(simplex.point(corner).orig1) * simplex.proj_coord(corner));
        let own = corners.sum::<Vector>() / scale - normal * first.padding;
        best = Some(Point { arms: [own, own - normal * gap - offset], normal, gap, key: 0 });
    }
    best
}

impl NarrowPhase {
    /// The nearest point of the convex shapes that hold two others, if it is within `reach`. The outer `None` says
    /// that there are no such shapes.
    fn of_envelopes(&mut self, shapes: [&Shape; 2], poses: [&Pose; 2], reach: f64) -> Option<Option<Point>> {
        let [first, second] = shapes.map(|shape| if shape.is_convex() { Some(shape) } else { shape.envelope() });
        let prepared = [0, 1].map(|side| shapes[side].prepared_pose(poses[side]));
        self.points.clear();
        convex::collide([first?, second?], prepared.each_ref(), reach.max(0.0), &mut self.clipper, &mut self.points);
        Some(deepest(&self.points).filter(|point| point.gap < reach))
    }

    /// The deepest of all candidates within `reach`.
    fn of_candidates(&mut self, shapes: [&Shape; 2], poses: [&Pose; 2], reach: f64) -> Option<Point> {
        let mut points = std::mem::take(&mut self.points);
        points.clear();
        self.collide(shapes, poses, reach.max(0.0), &mut points);
        self.points = points;
        deepest(&self.points).filter(|point| point.gap < reach)
    }

    /// Where two shapes are nearest or deepest in each other, if that is nearer than `reach`, which may be infinite.
    pub fn nearest(&mut self, shapes: [&Shape; 2], poses: [&Pose; 2], reach: f64) -> Option<Point> {
        let shapes = shapes.map(measured);
        let least = match self.of_envelopes(shapes, poses, reach.min(f64::MAX.sqrt())) {
            Some(point) if shapes.iter().all(|shape| shape.is_convex()) => {
                let point = point?;
                let has_rim =
                    shapes.iter().any(|shape| matches!(shape, Shape::Cylinder { .. } | Shape::Ellipsoid { .. }));
                let better = (has_rim && point.gap > 0.0).then(|| polished(shapes, poses, point.normal)).flatten();
                return Some(better.filter(|better| better.gap < point.gap + MOST_POLISH).unwrap_or(point))
                    .filter(|point| point.gap < reach);
            }
            Some(point) => point?.gap.max(0.0),
            None => shapes[0].extent(poses[0]).gap(&shapes[1].extent(poses[1])),
        };
        let mut stride = FIRST_STRIDE * shapes[0].radius().min(shapes[1].radius());
        for _ in 0..MAX_STRIDES {
            let found = self.of_candidates(shapes, poses, reach.min(least + stride));
            if found.is_some() || least + stride >= reach {
                return found;
            }
            stride *= 2.0;
        }
        None
    }

    /// Whether their signed distance is below `reach`.
    pub fn are_within(&mut self, shapes: [&Shape; 2], poses: [&Pose; 2], reach: f64) -> bool {
        let shapes = shapes.map(measured);
        match self.of_envelopes(shapes, poses, reach) {
            Some(point) if point.is_none() || shapes.iter().all(|shape| shape.is_convex()) => point.is_some(),
            _ => self.of_candidates(shapes, poses, reach).is_some(),
        }
    }
}
