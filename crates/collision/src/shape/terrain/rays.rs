//! A ray's walk over the cells of a height field.

use super::Heightfield;
use crate::Vector;
use crate::bounds::Bounds;
use crate::shape::probing::Ray;

impl Heightfield {
    /// Between two crossings of a grid line or a diagonal, the ray's height above the surface is linear.
    pub(crate) fn cast_ray(&self, ray: &Ray, range: f64) -> Option<f64> {
        let solid = Bounds { lower: self.bounds.lower.xy().push(f64::NEG_INFINITY), upper: self.bounds.upper };
        let [enter, leave] = ray.through_box(&solid)?;
        let mut from = enter.max(0.0);
        let end = leave.min(range);
        let clearance = |length: f64| {
            let point = ray.origin + ray.direction * length;
            let facet = self.facet_at(&point);
            facet.normal.dot(&(point - facet.corners[0])) / facet.normal.z
        };
        if from > end {
            return None;
        }
        let mut before = clearance(from);
        if before <= 0.0 {
            return Some(from);
        } else if ray.direction.xy() == Vector::zeros().xy() {
            return (ray.direction.z < 0.0).then(|| from - before / ray.direction.z);
        }
        // In cells: x, y and x − y, whose whole values are the three families of lines.
        let families = |vector: nalgebra::Vector2<f64>| {
            let scaled = vector.component_mul(&self.density);
            [scaled.x, scaled.y, scaled.x - scaled.y]
        };
        let starts = families((ray.origin + ray.direction * from).xy() + self.half);
        let rates = families(ray.direction.xy());
        let mut crossings = [0, 1, 2].map(|family| match rates[family] {
            0.0 => f64::INFINITY,
            rate => from + ((starts[family].floor() + f64::from(rate > 0.0)) - starts[family]) / rate,
        });
        for _ in 0..2 * (self.last[0] + self.last[1]) + 8 {
            let family = (0..3).min_by(|&a, &b| crossings[a].total_cmp(&crossings[b]))?;
            let to = crossings[family].min(end);
            let after = clearance(to);
            if after <= 0.0 {
                return Some(from + (to - from) * before / (before - after));
            } else if to >= end {
                break;
            }
            crossings[family] += 1.0 / rates[family].abs();
            (from, before) = (to, after);
        }
        None
    }
}
