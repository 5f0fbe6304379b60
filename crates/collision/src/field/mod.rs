//! Manifolds of pairs with a concave shape: the curves of each are tested against the signed distance
//! field of the other. Both directions are needed, since each shape bounds one side of a strip of contact.

mod circle;
mod curves;
mod engaged;
mod probe;
mod rims;

use crate::convex::{self, Clipper, Convex};
use crate::shape::custom::FieldShape;
use crate::shape::dish::Band;
use crate::shape::probing::Sample;
use crate::shape::thread::Thread;
use crate::{Heightfield, Point, Polyhedron, Pose, Shape, Vector};
use probe::Probe;

/// A piece of a shape whose field is queried on its own. With only the nearest of a dish's two bands,
/// whatever crosses the crease between them would sink in.
#[derive(Clone, Copy)]
enum Part<'a> {
    Plane,
    Convex(Convex<'a>),
    Band(Band),
    Thread(&'a Thread),
    Mesh(&'a Polyhedron),
    Custom(&'a FieldShape),
    Terrain(&'a Heightfield),
}

impl Part<'_> {
    #[inline(always)]
    fn sample(&self, point: &Vector) -> Sample {
        match self {
            Self::Plane => Sample { distance: point.z, normal: Vector::z(), branch: 0 },
            Self::Band(band) => band.sample(point),
            Self::Convex(shape) => convex::sample(shape, point),
            Self::Thread(thread) => thread.sample(point),
            Self::Mesh(mesh) => mesh.sample(point),
            Self::Custom(field) => field.sample(point),
            Self::Terrain(field) => field.sample(point),
        }
    }

    /// A length of straight line along which the distance has at most one minimum.
    fn detail(&self) -> f64 {
        match self {
            Self::Plane | Self::Convex(_) => f64::INFINITY,
            Self::Band(band) => 0.3 * (band.from.x + band.along.x),
            Self::Thread(thread) => 0.25 * thread.pitch,
            Self::Mesh(mesh) => 0.25 * mesh.radius,
            Self::Custom(field) => 4.0 * field.cell,
            Self::Terrain(field) => field.detail(),
        }
    }
}

/// Appends every candidate within `reach`.
pub(crate) fn collide(
    shapes: [&Shape; 2],
    poses: [&Pose; 2],
    reach: f64,
    clipper: &mut Clipper,
    points: &mut Vec<Point>,
) {
    let start = points.len();
    if collide_on_terrain(shapes, poses, reach, clipper, points) {
        return;
    }
    let is_complete = collide_prisms(shapes, poses, reach, clipper, points);
    let kept = (start..points.len()).fold(start, |kept, index| {
        points[kept] = points[index];
        kept + usize::from(points[index].gap <= reach)
    });
    points.truncate(kept);
    if is_complete {
        return;
    }
    let identity = Pose::identity();
    for (own, other) in [(0, 1), (1, 0)] {
        let paddings = [shapes[own].padding(), shapes[other].padding()];
        let mut test = |part: Part<'_>, index: u64| {
            let mut probe = Probe::new((part, index), own, poses, paddings, reach, points);
            match shapes[own] {
                Shape::Heightfield(field) => probe.terrain(field, shapes[other]),
                shape => probe.shape(shape),
            }
        };
        match shapes[other] {
            // A sphere's one point against the other's field says it all, if that field is exact.
            Shape::Sphere { .. } if !matches!(shapes[own], Shape::Thread(_)) => {}
            _ if matches!(shapes[own], Shape::Plane) && !matches!(shapes[other], Shape::Field(_)) => {}
            Shape::Plane => test(Part::Plane, 0),
            Shape::Mesh(mesh) => test(Part::Mesh(mesh.polyhedron()), 0),
            Shape::Field(field) => test(Part::Custom(field), 0),
            Shape::Heightfield(field) => test(Part::Terrain(field), 0),
            Shape::Dish(dish) => {
                dish.bands().into_iter().zip(0..).for_each(|(band, index)| test(Part::Band(band), index))
            }
            Shape::Thread(thread) => {
                test(Part::Thread(thread), 0);
                // A bolt's head has met convex shapes and other threads as a prism already.
                let is_left = !thread.is_nut() && !shapes[own].is_convex() && !matches!(shapes[own], Shape::Thread(_));
                Convex::new(&thread.prism, &identity, Vector::zeros())
                    .filter(|_| is_left)
                    .into_iter()
                    .for_each(|head| test(Part::Convex(head), 1));
            }
            shape => {
                Convex::new(shape, &identity, Vector::zeros()).into_iter().for_each(|core| test(Part::Convex(core), 0))
            }
        }
    }
}

/// Returns whether one shape is a height field, and the manifold of the other's envelope is the pair's. A mesh's is, as
/// long as only its hull's vertices touch.
#[inline]
fn collide_on_terrain(
    shapes: [&Shape; 2],
    poses: [&Pose; 2],
    reach: f64,
    clipper: &mut Clipper,
    points: &mut Vec<Point>,
) -> bool {
    let (own, field) = match shapes {
        [_, Shape::Heightfield(field)] => (0, field),
        [Shape::Heightfield(field), _] => (1, field),
        _ => return false,
    };
    let start = points.len();
    if let Some(level) = field.level_over(shapes[own], &poses[1 - own].inv_mul(poses[own])) {
        // Deep down the facets' normals disagree, and their depths jump from cell to cell. Up is the way out.
        let lift = poses[1 - own].rotation * Vector::z() * level;
        let mut plane = *poses[1 - own];
        let mut shapes = shapes;
        let mut poses = poses;
        plane.translation.vector += lift;
        (shapes[1 - own], poses[1 - own]) = (&Shape::Plane, &plane);
        if shapes[own].is_convex() {
            convex::collide(shapes, poses, reach, clipper, points);
        } else {
            collide(shapes, poses, reach, clipper, points);
        }
        points[start..].iter_mut().for_each(|point| point.arms[1 - own] += lift);
        return true;
    }
    let Some(envelope) = shapes[own].envelope() else { return false };
    field.collide_convex(envelope, [poses[own], poses[1 - own]], reach, clipper, points);
    if !shapes[own].is_convex() && !points[start..].iter().all(Heightfield::is_on_face) {
        points.truncate(start);
        return false;
    }
    points[start..].iter_mut().filter(|_| own == 1).for_each(Point::swap_sides);
    true
}

/// Appends every candidate of two meshes within `reach`.
pub(crate) fn collide_meshes(meshes: [&Polyhedron; 2], poses: [&Pose; 2], reach: f64, points: &mut Vec<Point>) {
    for (own, other) in [(0, 1), (1, 0)] {
        Probe::new((Part::Mesh(meshes[other]), 0), own, poses, [0.0; 2], reach, points).mesh(meshes[own]);
    }
}

/// The hexagonal parts of threads meet convex shapes, and each other, as convex shapes do. Returns
/// whether that is the whole manifold: it is when a nut is touched nowhere near its hole.
fn collide_prisms(
    shapes: [&Shape; 2],
    poses: [&Pose; 2],
    reach: f64,
    clipper: &mut Clipper,
    points: &mut Vec<Point>,
) -> bool {
    let threads = shapes.map(|shape| if let Shape::Thread(thread) = shape { Some(&**thread) } else { None });
    let prisms = [0, 1].map(|side| threads[side].map_or(shapes[side], |thread| &thread.prism));
    let start = points.len();
    if !prisms.iter().all(|shape| shape.is_convex()) {
        return false;
    }
    convex::collide(prisms, poses, reach, clipper, points);
    let is_over_hole = |point: &Point, side: usize| {
        let local = poses[side].rotation.inverse_transform_vector(&point.arms[side]);
        threads[side].is_some_and(|thread| thread.is_nut() && local.xy().norm() < thread.major())
    };
    let nearest = crate::point::least_gap(&points[start..]);
    // Something that has gone into the hole overlaps the prism, wherever its points are said to be.
    let has_nut = threads.iter().flatten().any(|thread| thread.is_nut());
    let may_be_inside = has_nut
        && threads.iter().flatten().all(|thread| thread.is_nut())
        && nearest < -0.25 * threads.iter().flatten().map(|thread| thread.pitch).sum::<f64>();
    if points[start..].iter().any(|point| is_over_hole(point, 0) || is_over_hole(point, 1))
        || (may_be_inside && !shapes.iter().any(|shape| matches!(shape, Shape::Plane)))
    {
        points.truncate(start);
        return false;
    }
    threads.iter().flatten().all(|thread| thread.is_nut())
}
