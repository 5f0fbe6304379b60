//! Where a ray first meets a shape.

use super::probing::Ray;
use crate::bounds::Bounds;
use crate::{Hull, Pose, Shape, Vector};
use nalgebra::Vector3;

/// The shortest stride (m) of a march through a field. It grows while the ray skims a surface.
const LEAST_STRIDE: f64 = 1e-7;
const STRIDE_GROWTH: f64 = 1.02;
/// A march takes this share of the free distance, since a thread's field overstates it by up to 5%.
const CAUTION: f64 = 0.9;
const MAX_STRIDES: usize = 1_000_000;
const BISECTIONS: usize = 40;

/// The distances at which a line enters and leaves a convex solid.
type Span = [f64; 2];

fn common(first: Span, second: Span) -> Option<Span> {
    Some([first[0].max(second[0]), first[1].min(second[1])]).filter(|[enter, leave]| enter <= leave)
}

/// The first distance of a span that lies ahead.
fn entry(span: Option<Span>) -> Option<f64> {
    span.filter(|span| span[1] >= 0.0).map(|span| span[0].max(0.0))
}

fn nearest<const N: usize>(hits: [Option<f64>; N]) -> Option<f64> {
    hits.into_iter().flatten().reduce(f64::min)
}

/// Where lower ≤ start + t · rate ≤ upper.
#[inline]
fn between(start: f64, rate: f64, lower: f64, upper: f64) -> Option<Span> {
    if rate == 0.0 {
        return (lower..=upper).contains(&start).then_some([f64::NEG_INFINITY, f64::INFINITY]);
    }
    let (first, second) = ((lower - start) / rate, (upper - start) / rate);
    Some([first.min(second), first.max(second)])
}

/// Where ‖start + t · rate‖ ≤ radius. Starting from the nearest approach keeps the digits of a far origin.
fn within(start: Vector, rate: Vector, radius: f64) -> Option<Span> {
    let squared = rate.norm_squared();
    if squared == 0.0 {
        return between(start.norm(), 0.0, 0.0, radius);
    }
    let middle = -start.dot(&rate) / squared;
    let room = radius * radius - (start + rate * middle).norm_squared();
    (room >= 0.0).then(|| [-1.0, 1.0].map(|side| middle + side * (room / squared).sqrt()))
}

impl Ray {
    #[inline]
    pub fn through_box(&self, bounds: &Bounds) -> Option<Span> {
        (0..3).try_fold([f64::NEG_INFINITY, f64::INFINITY], |span, axis| {
            common(span, between(self.origin[axis], self.direction[axis], bounds.lower[axis], bounds.upper[axis])?)
        })
    }

    fn through_ball(&self, height: f64, radius: f64) -> Option<Span> {
        within(self.origin - Vector::z() * height, self.direction, radius)
    }

    fn through_rod(&self, radius: f64, length: f64) -> Option<Span> {
        let flat = |vector: Vector| Vector::new(vector.x, vector.y, 0.0);
        common(
            within(flat(self.origin), flat(self.direction), radius)?,
            between(self.origin.z, self.direction.z, -0.5 * length, 0.5 * length)?,
        )
    }

    /// Where the line crosses a triangle, and whether from the front. Two triangles compute the same
    /// volume for the edge that they share, so no line slips between them.
    #[inline]
    pub fn crossing(&self, corners: [Vector; 3]) -> Option<(f64, bool)> {
        let [a, b, c] = corners.map(|corner| corner - self.origin);
        let weights = [b.cross(&c), c.cross(&a), a.cross(&b)].map(|area| area.dot(&self.direction));
        let total: f64 = weights.iter().sum();
        // Along the triangle's own plane the weights are only rounding.
        let is_edge_on = total.abs() <= 1e-14 * a.norm_squared();
        (!is_edge_on && weights.iter().all(|weight| weight * total >= 0.0))
            .then(|| ((a * weights[0] + b * weights[1] + c * weights[2]).dot(&self.direction) / total, total < 0.0))
    }

    fn through_hull(&self, hull: &Hull) -> Option<Span> {
        // From a nearby origin, the volumes keep their digits.
        let start = self.through_box(&hull.bounds.swept(&Vector::zeros(), LEAST_STRIDE))?[0];
        let near = Self { origin: self.origin + self.direction * start, ..*self };
        let corners = hull.triangles().iter().map(|triangle| triangle.map(|index| hull.vertices()[index as usize]));
        let crossings = corners.filter_map(|corners| near.crossing(corners)).map(|crossing| [start + crossing.0; 2]);
        crossings.reduce(|span, next| [span[0].min(next[0]), span[1].max(next[1])])
    }

    /// Sphere tracing to the first change of sign, and then bisection. A ray that skims a surface takes
    /// strides of up to a hundredth of `detail`, the size of the solid's finest part.
    fn march(&self, bounds: &Bounds, range: f64, detail: f64, distance: impl Fn(&Vector) -> f64) -> Option<f64> {
        let [mut after, end] = common(self.through_box(&bounds.swept(&Vector::zeros(), LEAST_STRIDE))?, [0.0, range])?;
        let at = |length: f64| distance(&(self.origin + self.direction * length));
        let (mut before, mut least) = (after, LEAST_STRIDE);
        for _ in 0..MAX_STRIDES {
            let free = CAUTION * at(after);
            if free <= 0.0 {
                for _ in 0..BISECTIONS {
                    let middle = 0.5 * (before + after);
                    *(if at(middle) > 0.0 { &mut before } else { &mut after }) = middle;
                }
                return Some(after);
            }
            if after >= end || free.is_nan() {
                break;
            }
            (before, after) = (after, end.min(after + free.max(least)));
            least = if free < 0.01 * detail { (least * STRIDE_GROWTH).min(0.01 * detail) } else { LEAST_STRIDE };
        }
        None
    }

    fn cast(&self, shape: &Shape, range: f64) -> Option<f64> {
        match *shape {
            Shape::Plane => entry(between(self.origin.z, self.direction.z, f64::NEG_INFINITY, 0.0)),
            Shape::Sphere { radius } => entry(self.through_ball(0.0, radius)),
            Shape::Box { size } => entry(self.through_box(&Bounds::around(Vector::zeros(), size * 0.5))),
            Shape::Ellipsoid { size } => {
                entry(within(self.origin.component_div(&size), self.direction.component_div(&size), 0.5))
            }
            Shape::Cylinder { radius, length } => entry(self.through_rod(radius, length)),
            Shape::Capsule { radius, length } => {
                let [lower, upper] = [-0.5, 0.5].map(|end| self.through_ball(end * length, radius));
                nearest([lower, upper, self.through_rod(radius, length)].map(entry))
            }
            Shape::Hull(ref hull) => entry(self.through_hull(hull)),
            Shape::Mesh(ref mesh) => mesh.polyhedron().cast_ray(self, range),
            Shape::Heightfield(ref field) => field.cast_ray(self, range),
            Shape::Dish(ref dish) => {
                let [base, wall] = dish.bands();
                let distance =
                    |point: &Vector| base.sample(point).distance.min(wall.sample(point).distance) - dish.padding;
                self.march(&dish.bounds(&Pose::identity()), range, dish.padding, distance)
            }
            Shape::Thread(ref thread) => {
                let head = if thread.is_nut() { None } else { self.cast(&thread.prism, range) };
                let distance = |point: &Vector| thread.sample(point).distance;
                nearest([head, self.march(&thread.bounds(), range, shape.thickness(), distance)])
            }
            Shape::Field(ref field) => self.march(&field.bounds, range, field.cell, |point| field.distance(point)),
        }
    }
}

impl Shape {
    /// The distance from `origin`, along the unit `direction`, to the first surface of the shape at `pose`;
    /// zero from inside it. `None` if there is none within `range`, which may be infinite.
    #[doc(hidden)]
    pub fn cast_ray(&self, pose: &Pose, origin: &Vector3<f64>, direction: &Vector3<f64>, range: f64) -> Option<f64> {
        let ray = Ray {
            origin: pose.rotation.inverse_transform_vector(&(origin - pose.translation.vector)) - self.hidden_centre(),
            direction: pose.rotation.inverse_transform_vector(direction),
        };
        let is_sound = ray.origin.iter().chain(&ray.direction).all(|x| x.is_finite()) && *direction != Vector::zeros();
        is_sound.then(|| ray.cast(self, range))?.filter(|&distance| distance <= range && distance.is_finite())
    }
}
