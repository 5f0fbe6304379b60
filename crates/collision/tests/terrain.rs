//! Height fields against parry's distances and rays, triangle by triangle.

use fastrand::Rng;
use nalgebra::{Rotation3, UnitQuaternion, Vector3};
use parry3d_f64::math;
use parry3d_f64::query::{self, Ray, RayCast};
use parry3d_f64::shape::{SharedShape, Triangle};
use std::sync::Arc;
use stiction_collision::*;

fn vector(rng: &mut Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0)
}

fn theirs(vector: &Vector3<f64>) -> math::Vector {
    math::Vector::new(vector.x, vector.y, vector.z)
}

/// Up to 45° steep, with the triangles of its top and its walls.
fn hills(rng: &mut Rng) -> (Shape, Vec<Triangle>) {
    let heights = (0..9 * 7).map(|_| 0.06 * rng.f64()).collect();
    let shape = Shape::Heightfield(Arc::new(Heightfield::new([0.64, 0.54], 9, heights).unwrap()));
    let Surface { mut vertices, triangles, .. } = shape.surface(3).unwrap();
    vertices.iter_mut().filter(|vertex| vertex.z < 0.0).for_each(|foot| foot.z = -10.0);
    let corners = triangles.iter().map(|triangle| triangle.map(|index| theirs(&vertices[index as usize])));
    (shape, corners.map(|[a, b, c]| Triangle::new(a, b, c)).collect())
}

fn random_shape(rng: &mut Rng, kind: usize) -> (Shape, SharedShape) {
    let (radius, half) = (0.01 + 0.05 * rng.f64(), 0.01 + 0.08 * rng.f64());
    let corners: Vec<_> =
        (0..40).map(|_| vector(rng).normalize().component_mul(&Vector3::new(radius, radius, half))).collect();
    // Parry's cylinder lies along y.
    let upright = math::Pose::rotation(math::Vector::X * std::f64::consts::FRAC_PI_2);
    match kind {
        0 => (Shape::Sphere { radius }, SharedShape::ball(radius)),
        1 => (Shape::Box { size: Vector3::new(radius, 0.03, half) * 2.0 }, SharedShape::cuboid(radius, 0.03, half)),
        2 => (Shape::Capsule { radius, length: 2.0 * half }, SharedShape::capsule_z(half, radius)),
        3 => (
            Shape::Cylinder { radius, length: 2.0 * half },
            SharedShape::compound(vec![(upright, SharedShape::cylinder(half, radius))]),
        ),
        _ => (
            Shape::Hull(Arc::new(Hull::new(&corners).unwrap())),
            SharedShape::convex_hull(&corners.iter().map(theirs).collect::<Vec<_>>()).unwrap(),
        ),
    }
}

#[test]
fn the_least_gap_is_the_distance_from_the_nearest_triangle() {
    let mut rng = Rng::with_seed(1);
    let mut narrow = NarrowPhase::default();
    let mut compared = 0;
    for case in 0..3000 {
        let (field, triangles) = hills(&mut rng);
        let (shape, oracle) = random_shape(&mut rng, case % 5);
        let turn = Rotation3::new(vector(&mut rng) * 3.0);
        let distance = |place: &Vector3<f64>| {
            let pose = math::Pose::new(theirs(place), theirs(&UnitQuaternion::from(turn).scaled_axis()));
            let each = triangles
                .iter()
                .map(|own| query::distance(&pose, &*oracle, &math::Pose::IDENTITY, own).unwrap().distance);
            each.fold(f64::INFINITY, f64::min)
        };
        // It comes from above, or from the side, until it is within a few millimetres.
        let (mut place, heading) = match case % 4 {
            0 => (Vector3::new(0.6, 0.35 * vector(&mut rng).y, 0.1 * vector(&mut rng).z), -Vector3::x()),
            _ => ((vector(&mut rng).xy() * 0.33).push(0.3), -Vector3::z()),
        };
        for _ in 0..12 {
            place += heading * (distance(&place) - 0.002);
        }
        let expected = distance(&place);
        if expected < 0.003 {
            let mut points = Vec::new();
            narrow.collide(
                [&field, &shape],
                [&Pose::identity(), &Pose::from_parts(place.into(), turn)],
                0.004,
                &mut points,
            );
            let least = points.iter().map(|point| point.gap).fold(f64::INFINITY, f64::min);
            assert!((least - expected).abs() < 2e-5, "case {case}: {least} and not {expected}: {points:?}");
            compared += 1;
        }
    }
    assert!(compared > 2500, "{compared}");
}

#[test]
fn a_ray_ends_at_the_first_triangle_on_its_way() {
    let mut rng = Rng::with_seed(2);
    let mut hits = 0;
    for case in 0..3000 {
        let (field, triangles) = hills(&mut rng);
        let origin = if case % 2 == 0 {
            (vector(&mut rng).xy() * 0.5).push(0.07)
        } else {
            vector(&mut rng).xy().normalize().push(0.03)
        };
        let direction = match case % 10 {
            0 => -Vector3::z(),
            2 => Vector3::new(1.0, 0.0, -0.1).normalize(),
            _ => (vector(&mut rng).component_mul(&Vector3::new(0.4, 0.4, 0.08)) - origin).normalize(),
        };
        let ray = Ray::new(theirs(&origin), theirs(&direction));
        let expected = triangles.iter().filter_map(|own| own.cast_local_ray(&ray, 5.0, true)).reduce(f64::min);
        let found = field.cast_ray(&Pose::identity(), &origin, &direction, 5.0);
        assert!(
            found.zip(expected).map_or(found == expected, |(a, b)| (a - b).abs() < 1e-9),
            "case {case}: {found:?}, {expected:?}"
        );
        hits += usize::from(found.is_some());
    }
    assert!(hits > 1500, "{hits}");
}
