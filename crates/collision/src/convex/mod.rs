//! Manifolds of convex shapes: closed forms against planes and spheres, else a normal and clipping.

mod clip;
mod core;
mod ellipsoid;
mod feature;
mod patch;
mod rim;
mod separation;
mod terrain;

pub(crate) use self::core::{Convex, Core};
pub(crate) use clip::Clipper;

use crate::shape::probing::Sample;
use crate::{Point, Pose, Shape, Vector};
use separation::{FACE_PREFERENCE, Separation};

/// The key of a pair's nearest point, where no corner lies on it.
const NEAREST: u64 = u64::MAX;
/// Up to this overlap (m), an axis that a clipped point confirms is taken for the best.
const SHALLOW: f64 = 20e-6;

/// Appends a manifold. It may leave it out if the shapes are further apart than `reach`.
/// Returns a lower bound on their distance.
#[inline]
pub(crate) fn collide(
    shapes: [&Shape; 2],
    poses: [&Pose; 2],
    reach: f64,
    clipper: &mut Clipper,
    points: &mut Vec<Point>,
) -> f64 {
    // The second shape of each routine is the plane, or else the sphere.
    let swapped = matches!(
        shapes,
        [Shape::Plane, _]
            | [
                Shape::Sphere { .. },
                Shape::Box { .. } | Shape::Capsule { .. } | Shape::Cylinder { .. } | Shape::Ellipsoid { .. }
            ]
    );
    let own = usize::from(swapped);
    let other = usize::from(!swapped);
    let start = points.len();
    let offset = poses[other].translation.vector - poses[own].translation.vector;
    let Some(first) = Convex::new(shapes[own], poses[own], Vector::zeros()) else { return 0.0 };
    let clearance = match Convex::new(shapes[other], poses[other], offset) {
        None => {
            let up = poses[other].rotation.matrix().column(2).into();
            against_plane(&first, (&offset, up), first.extent(&-up), reach, clipper, points)
        }
        Some(second) => match (second.core, nearest_point(&first, &offset)) {
            (Core::Point, Some((point, normal, gap))) => {
                points.push(padded(&first, &second, point, &normal, gap, 0));
                gap - first.padding - second.padding
            }
            _ => {
                let padding = first.padding + second.padding;
                general(&first, &second, reach + padding, clipper, points) - padding
            }
        },
    };
    if swapped {
        points[start..].iter_mut().for_each(Point::swap_sides);
    }
    clearance
}

/// From a point on the first core, the direction to the second core, and the gap between the cores.
#[inline(always)]
fn padded(first: &Convex<'_>, second: &Convex<'_>, point: Vector, normal: &Vector, gap: f64, key: u64) -> Point {
    let arms = [point + normal * first.padding, point + normal * (gap - second.padding) - second.origin];
    Point { arms, normal: -normal, gap: gap - first.padding - second.padding, key }
}

/// `extent` is the core's, against `up`.
#[inline]
pub(crate) fn against_plane(
    shape: &Convex<'_>,
    (origin, up): (&Vector, Vector),
    extent: f64,
    reach: f64,
    clipper: &mut Clipper,
    points: &mut Vec<Point>,
) -> f64 {
    let level = up.dot(origin) + shape.padding;
    let lowest = -extent - level;
    if lowest > reach {
        return lowest;
    }
    let point = |core: Vector, key: u64| {
        let gap = up.dot(&core) - level;
        let surface = core - up * shape.padding;
        Point { arms: [surface, surface - up * gap - origin], normal: up, gap, key }
    };
    if let Core::Hull(hull) = shape.core {
        // The lowest vertices need not share a face.
        let low = hull.cap(shape.rotation.tr_mul(&-up), extent);
        points.extend(low.map(|index| point(shape.place(hull.vertices()[index as usize]), index.into())));
    } else {
        let feature = &mut clipper.features[0];
        shape.feature(&-up, feature);
        points.extend(feature.corners.iter().map(|corner| point(corner.position, corner.key)));
    }
    lowest
}

/// The point of a core's surface nearest to `target`, the outward normal there, and the signed
/// distance. `None` for a hull, which has no closed form.
#[inline(always)]
fn nearest_point(shape: &Convex<'_>, target: &Vector) -> Option<(Vector, Vector, f64)> {
    let offset = target - shape.origin;
    if let Core::Point = shape.core {
        let distance = offset.norm();
        return Some((shape.origin, if distance > 0.0 { offset / distance } else { Vector::z() }, distance));
    }
    let local = shape.rotation.tr_mul(&offset);
    let outside = |nearest: Vector| {
        let distance = (local - nearest).norm();
        (distance > 1e-12).then(|| ((local - nearest) / distance, distance))
    };
    let (normal, distance) = match shape.core {
        Core::Segment(height) => outside(Vector::z() * local.z.clamp(-height, height)).unwrap_or((Vector::x(), 0.0)),
        Core::Box(half) => outside(local.zip_map(&half, |x, limit| x.max(-limit).min(limit))).unwrap_or_else(|| {
            let (axis, depth) = (local.abs() - half).argmax();
            (Vector::ith(axis, local[axis].signum()), depth)
        }),
        Core::Cylinder { radius, height } => {
            let from_axis = local.xy().norm();
            let flat = Vector::new(local.x, local.y, 0.0);
            let radial = if from_axis > 0.0 { flat / from_axis } else { Vector::x() };
            outside(radial * from_axis.min(radius) + Vector::z() * local.z.clamp(-height, height)).unwrap_or_else(
                || {
                    let side = from_axis - radius;
                    let cap = local.z.abs() - height;
                    if side > cap { (radial, side) } else { (Vector::z() * local.z.signum(), cap) }
                },
            )
        }
        Core::Ellipsoid(half) => ellipsoid::nearest(&half, &local),
        Core::Point | Core::Hull(_) => return None,
    };
    let normal = shape.rotation * normal;
    Some((target - normal * distance, normal, distance))
}

/// A core's signed distance field.
#[inline]
pub(crate) fn sample(shape: &Convex<'_>, target: &Vector) -> Sample {
    let (normal, distance) =
        nearest_point(shape, target).map(|(_, normal, distance)| (normal, distance)).unwrap_or_else(|| {
            let point = Convex { core: Core::Point, padding: shape.size(), origin: *target, ..*shape };
            let best = Separation::on_usual_axes(shape, &point, f64::INFINITY).refined(shape, &point, f64::INFINITY).0;
            (best.normal, best.gap)
        });
    Sample { distance, normal, branch: 0 }
}

/// `reach` is between the cores, and so is the lower bound on their distance that it returns.
fn general(first: &Convex<'_>, second: &Convex<'_>, reach: f64, clipper: &mut Clipper, points: &mut Vec<Point>) -> f64 {
    let start = points.len();
    // Appends the overlap of the facing features, and tells whether a point of it attains the gap.
    let mut clip = |separation: &Separation, points: &mut Vec<Point>| {
        first.feature(&separation.normal, &mut clipper.features[0]);
        second.feature(&-separation.normal, &mut clipper.features[1]);
        let mut attained = false;
        let mut keep = |point, gap: f64, key| {
            attained |= gap < separation.gap + 2.0 * FACE_PREFERENCE;
            points.push(padded(first, second, point, &separation.normal, gap.max(separation.gap), key));
        };
        if clipper.clip_patch([first, second], separation, &mut keep) {
            // A vertex has come once for each of its facets.
            points[start..].sort_unstable_by_key(|point| point.key);
            let kept = (start..points.len()).fold(start, |kept, index| {
                points[kept] = points[index];
                kept + usize::from(kept == start || points[kept - 1].key != points[kept].key)
            });
            points.truncate(kept);
        } else {
            clipper.clip(&separation.normal, keep);
        }
        attained
    };
    let usual = Separation::on_usual_axes(first, second, reach);
    let complete = matches!((first.core, second.core), (Core::Box(_), Core::Box(_)));
    if usual.gap > reach || ((complete || usual.gap > -SHALLOW) && clip(&usual, points)) {
        return usual.gap;
    }
    points.truncate(start);
    let (best, nearest) = usual.refined(first, second, reach);
    if best.gap <= reach && !clip(&best, points) {
        points.push(padded(first, second, nearest, &best.normal, best.gap, NEAREST));
    }
    best.gap
}
