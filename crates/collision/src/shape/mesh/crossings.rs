//! Rays through a mesh: the first surface that one meets, and how many shells hold a point.

use super::{Node, Polyhedron};
use crate::Vector;
use crate::bounds::Bounds;
use crate::shape::probing::Ray;
use std::cell::Cell;

/// A unit direction along which no drawing lines up its edges.
pub(super) const ASKEW: Vector = Vector::new(0.431_276_519_3, 0.577_921_846_1, 0.692_825_377_2);

impl Node {
    /// Whether a ray meets the box within `range`. A flat box is given a nanometre against rounding.
    #[inline]
    fn is_hit(&self, ray: &Ray, range: f64) -> bool {
        let local =
            Ray { origin: self.axes.tr_mul(&(ray.origin - self.center)), direction: self.axes.tr_mul(&ray.direction) };
        let span = local.through_box(&Bounds::around(Vector::zeros(), self.half.add_scalar(1e-9)));
        span.is_some_and(|[enter, leave]| enter <= range && leave >= 0.0)
    }
}

impl Polyhedron {
    /// The winding number: how many more times a ray from `point` leaves the solid than it enters.
    pub(super) fn winding(&self, point: &Vector) -> i32 {
        let ray = Ray { origin: *point, direction: ASKEW };
        let mut count = 0;
        self.for_each_triangle(0, &|node| node.is_hit(&ray, f64::INFINITY), &mut |triangle| {
            if let Some((_, enters)) = ray.crossing(self.corners(triangle)).filter(|crossing| crossing.0 > 0.0) {
                count += if enters { -1 } else { 1 };
            }
        });
        count
    }

    pub(crate) fn cast_ray(&self, ray: &Ray, range: f64) -> Option<f64> {
        let start = ray.through_box(&self.bounds.swept(&Vector::zeros(), 1e-7))?[0].max(0.0);
        if start == 0.0 && self.winding(&ray.origin) > 0 {
            return Some(0.0);
        }
        // From a nearby origin, the crossings keep their digits.
        let ray = Ray { origin: ray.origin + ray.direction * start, ..*ray };
        let nearest = Cell::new(f64::INFINITY);
        self.for_each_triangle(0, &|node| node.is_hit(&ray, nearest.get().min(range - start)), &mut |triangle| {
            if let Some((distance, true)) = ray.crossing(self.corners(triangle)).filter(|crossing| crossing.0 > -1e-12)
            {
                nearest.set(nearest.get().min(distance.max(0.0)));
            }
        });
        Some(start + nearest.get()).filter(|distance| distance.is_finite())
    }
}
