//! A cylinder's rim against a corner, a straight edge or another cylinder's side, where GJK converges slowly.
//!
//! Seen along the edge, the edge is a point p and the rim an ellipse, which reaches h(m) = |(a m₁, b m₂)| in the direction m.
//! Their signed distance is the greatest m·p − h(m), and Newton's method on m's angle finds it in a few steps.

use super::core::{Convex, Core};
use super::nearest_point;
use crate::Vector;
use nalgebra::Vector2;

const MAX_STEPS: usize = 10;
/// The most that one step turns the normal, as a tangent.
const LONGEST_STEP: f64 = 0.5;
/// The two nearest points lie on one normal to within this share of the rim's radius.
const PRECISION: f64 = 1e-8;

/// The normal from `round` to `other` and the nearest point of `round`, if they are those of such features. `guess` is
/// about that normal.
pub(super) fn nearest(round: &Convex<'_>, other: &Convex<'_>, guess: &Vector) -> Option<(Vector, Vector)> {
    let Core::Cylinder { radius, height } = round.core else { return None };
    let slope = |edge: &usize| other.axis(*edge).dot(guess).abs();
    let edge = other.edge_axes().min_by(|a, b| slope(a).total_cmp(&slope(b)))?;
    against_edge(round, [radius, height], other, edge, guess).or_else(|| against_corner(round, other, guess))
}

fn against_corner(round: &Convex<'_>, other: &Convex<'_>, guess: &Vector) -> Option<(Vector, Vector)> {
    let Core::Box(_) = other.core else { return None };
    let corner = other.support(&-guess);
    let (point, normal, gap) = nearest_point(round, &corner)?;
    (gap > 0.0 && other.support(&-normal) == corner).then_some((normal, point))
}

fn against_edge(
    round: &Convex<'_>,
    [radius, height]: [f64; 2],
    other: &Convex<'_>,
    edge: usize,
    guess: &Vector,
) -> Option<(Vector, Vector)> {
    let (along, axis) = (other.axis(edge), round.axis(2));
    let major = along.cross(&axis).try_normalize(1e-6)?;
    let minor = along.cross(&major);
    // A point of the edge that faces against a normal, and half of its length. A cylinder's side is its padded axis.
    let facing = |normal: &Vector| match other.core {
        Core::Box(half) => (other.support(&-normal), half[edge]),
        Core::Cylinder { height, .. } | Core::Segment(height) => (other.origin, height),
        Core::Point | Core::Hull(_) | Core::Ellipsoid(_) => (other.origin, 0.0),
    };
    let (start, half) = facing(guess);
    let center = round.origin + axis * height.copysign(axis.dot(guess));
    let flatten = |vector: &Vector| Vector2::new(major.dot(vector), minor.dot(vector));
    let axes = Vector2::new(radius, radius * along.dot(&axis).abs());
    let direction = ellipse_normal(&axes, &flatten(&(start - center)), flatten(guess).try_normalize(0.0)?)?;

    let normal = major * direction.x + minor * direction.y;
    let point = center + (normal - axis * axis.dot(&normal)).try_normalize(1e-6)? * radius;
    let are_same =
        axis.dot(&normal) * axis.dot(guess) > 0.0 && flatten(&(facing(&normal).0 - start)).norm() < PRECISION * radius;
    (are_same && along.dot(&(point - other.origin)).abs() < half).then_some((normal, point))
}

/// The outward normal of an ellipse with these half axes that goes through `point`, starting from `normal`.
fn ellipse_normal(axes: &Vector2<f64>, point: &Vector2<f64>, mut normal: Vector2<f64>) -> Option<Vector2<f64>> {
    for _ in 0..MAX_STEPS {
        let reach = axes.component_mul(&normal).norm();
        let offset = point - axes.component_mul(axes).component_mul(&normal) / reach;
        // The offset's parts along the tangent and the normal, and the latter plus the radius of curvature.
        let slope = normal.perp(&offset);
        let tangent = Vector2::new(-normal.y, normal.x);
        let curvature = normal.dot(&offset) + (axes.x * axes.y).powi(2) / reach.powi(3);
        if slope.abs() < PRECISION * axes.x {
            return (curvature > 0.0).then_some(normal);
        }
        normal = (normal + tangent * (slope / curvature.max(slope.abs() / LONGEST_STEP))).normalize();
    }
    None
}
