//! Manifolds against parry's distances and against geometry that is known by construction.

use fastrand::Rng;
use nalgebra::{Point3, Vector3};
use parry3d_f64::shape::SharedShape;
use parry3d_f64::{math, query};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;
use stiction_collision::*;

fn vector(rng: &mut Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0)
}

fn hull(points: &[Vector3<f64>]) -> Shape {
    Shape::Hull(Arc::new(Hull::new(points).unwrap()))
}

fn prism(sides: usize, radius: f64, length: f64) -> Shape {
    let corner = |index: usize| {
        let angle = TAU * (index / 2) as f64 / sides as f64;
        Vector3::new(radius * angle.cos(), radius * angle.sin(), length * ((index % 2) as f64 - 0.5))
    };
    hull(&(0..2 * sides).map(corner).collect::<Vec<_>>())
}

fn random_shape(rng: &mut Rng, kind: usize) -> Shape {
    let (radius, length) = (0.02 + 0.05 * rng.f64(), 0.02 + 0.2 * rng.f64());
    match kind {
        0 => Shape::Sphere { radius },
        1 => Shape::Box { size: vector(rng).abs().add_scalar(0.1) * 0.15 },
        2 => Shape::Capsule { radius, length },
        3 => Shape::Cylinder { radius, length },
        _ => hull(
            &(0..rng.usize(6..200)).map(|_| vector(rng).normalize() * radius + Vector3::x() * 0.01).collect::<Vec<_>>(),
        ),
    }
}

fn to_parry(shape: &Shape, pose: &Pose) -> (math::Pose, SharedShape) {
    let convert = |vector: &Vector3<f64>| math::Vector::new(vector.x, vector.y, vector.z);
    let mut rotation = pose.rotation;
    let place = convert(&pose.translation.vector);
    let shape = match shape {
        Shape::Sphere { radius } => SharedShape::ball(*radius),
        Shape::Box { size } => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Shape::Capsule { radius, length } => SharedShape::capsule_z(length / 2.0, *radius),
        Shape::Cylinder { radius, length } => {
            rotation *= nalgebra::Rotation3::new(Vector3::x() * FRAC_PI_2);
            SharedShape::cylinder(length / 2.0, *radius)
        }
        Shape::Hull(hull) => {
            SharedShape::convex_hull(&hull.vertices().iter().map(convert).collect::<Vec<_>>()).unwrap()
        }
        _ => unreachable!(),
    };
    (math::Pose::new(place, convert(&rotation.scaled_axis())), shape)
}

fn manifold(shapes: [&Shape; 2], poses: [&Pose; 2]) -> Vec<Point> {
    let mut points = Vec::new();
    NarrowPhase::default().collide(shapes, poses, 10.0, &mut points);
    points
}

fn nearest(points: &[Point]) -> Point {
    *points.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)).unwrap()
}

#[test]
fn every_convex_pair_has_the_true_gap_when_apart_touching_and_overlapping() {
    let rng = &mut Rng::with_seed(1);
    for case in 0..2500 {
        let first = random_shape(rng, case % 5);
        let second = random_shape(rng, case / 5 % 5);
        let pose = Pose::new(vector(rng), vector(rng) * 2.0);
        let mut other = Pose::new(pose.translation.vector + vector(rng).normalize() * 0.35, vector(rng) * 2.0);
        let mut found = nearest(&manifold([&first, &second], [&pose, &other]));
        for gap in [0.02, 1e-3, 2e-5] {
            other.translation.vector += found.normal * (found.gap - gap);
            found = nearest(&manifold([&first, &second], [&pose, &other]));
        }
        let ((own_pose, own), (other_pose, other_shape)) = (to_parry(&first, &pose), to_parry(&second, &other));
        let distance = query::distance(&own_pose, &*own, &other_pose, &*other_shape).unwrap();
        // On round shapes, parry's own distance can be some tens of µm high.
        let excess = distance.distance - found.gap;
        let is_round = [case % 5, case / 5 % 5].iter().any(|kind| [2, 3].contains(kind));
        assert!((-3e-7..if is_round { 5e-5 } else { 1e-6 }).contains(&excess), "case {case}: off by {excess}");

        // Closing along the normal changes the gap by just as much; on a cylinder's rim, to GJK's accuracy.
        let far = other;
        let slack = if is_round { 2e-5 } else { 2e-6 };
        for gap in [1e-5, 0.0, -2e-6] {
            other.translation.vector = far.translation.vector + found.normal * (found.gap - gap);
            let points = manifold([&first, &second], [&pose, &other]);
            // Overlapping corners may part sooner in another direction.
            assert!(
                (gap - slack..gap.max(0.0) + slack).contains(&nearest(&points).gap),
                "case {case}: {} against {gap}",
                nearest(&points).gap
            );
            let near = nearest(&points);
            for ((shape_pose, shape), (arm, origin)) in
                [to_parry(&first, &pose), to_parry(&second, &other)].iter().zip(near.arms.iter().zip([pose, other]))
            {
                let point = origin.translation.vector + arm;
                let outside = shape.distance_to_point(shape_pose, math::Vector::new(point.x, point.y, point.z), true);
                assert!(outside < 3e-5, "case {case}: a point lies {outside} m off its shape at the gap {gap}");
            }
        }
    }
}

/// Whether the points surround the vertical through the origin.
fn surround_origin(points: &[Point]) -> bool {
    let ahead = |step: u32, point: &Point| {
        point.arms[0].x * (f64::from(step) * TAU / 64.0).cos() + point.arms[0].y * (f64::from(step) * TAU / 64.0).sin()
    };
    (0..64).all(|step| points.iter().any(|point| point.gap < 1e-9 && ahead(step, point) > 1e-3))
}

#[test]
fn a_flat_base_at_exactly_no_gap_is_supported_all_round() {
    let rng = &mut Rng::with_seed(2);
    let shapes = [
        Shape::Box { size: Vector3::repeat(0.1) },
        Shape::Cylinder { radius: 0.05, length: 0.1 },
        prism(32, 0.05, 0.1),
        prism(3, 0.05, 0.1),
    ];
    let wide =
        [Shape::Box { size: Vector3::new(1.0, 1.0, 0.1) }, Shape::Cylinder { radius: 0.5, length: 0.1 }, Shape::Plane];
    for (top, bottom) in shapes.iter().flat_map(|top| shapes.iter().chain(&wide).map(move |bottom| (top, bottom))) {
        for case in 0..40 {
            let (shift, yaw) = if case == 0 { (Vector3::zeros(), 0.0) } else { (vector(rng) * 0.005, PI * rng.f64()) };
            let upper = Pose::new(Vector3::new(shift.x, shift.y, 0.05), Vector3::z() * yaw);
            let lower = Pose::translation(0.0, 0.0, if matches!(bottom, Shape::Plane) { 0.0 } else { -0.05 });
            let points = manifold([top, bottom], [&upper, &lower]);
            assert!(points.len() <= 8 && surround_origin(&points), "{top:?} on {bottom:?}: {points:?}");
            assert!(points.iter().all(|point| (point.normal - Vector3::z()).norm() < 1e-9 && point.gap.abs() < 1e-9));
        }
    }
}

#[test]
fn equal_cubes_touch_at_their_four_corners() {
    let cube = Shape::Box { size: Vector3::repeat(0.1) };
    assert_eq!(manifold([&cube, &cube], [&Pose::translation(0.0, 0.0, 0.1), &Pose::identity()]).len(), 4);
}

#[test]
fn rods_that_lie_side_by_side_touch_at_both_ends_of_their_overlap() {
    let rods = [Shape::Capsule { radius: 0.01, length: 0.2 }, Shape::Cylinder { radius: 0.01, length: 0.2 }];
    for (first, second) in rods.iter().flat_map(|first| rods.iter().map(move |second| (first, second))) {
        let points = manifold([first, second], [&Pose::identity(), &Pose::translation(0.02, 0.0, 0.05)]);
        let heights: Vec<f64> = points.iter().map(|point| point.arms[0].z).collect();
        assert!(
            heights.len() == 2 && (heights[0] + 0.05).abs() < 1e-9 && (heights[1] - 0.1).abs() < 1e-9,
            "{heights:?}"
        );
    }
}

#[test]
fn a_small_box_is_supported_right_up_to_the_rim_of_a_table() {
    let cube = Shape::Box { size: Vector3::repeat(0.01) };
    let table = Shape::Cylinder { radius: 0.5, length: 0.1 };
    let place = nalgebra::Rotation3::new(Vector3::z() * (PI / 8.0)) * Point3::new(0.495, 0.0, 0.055);
    assert!(surround_origin(&manifold(
        [&cube, &table],
        [&Pose::new(place.coords, Vector3::zeros()), &Pose::identity()]
    )));
}

#[test]
fn mass_properties_agree_with_those_of_a_fine_hull() {
    let ball = |index: usize| {
        let height = 1.0 - (2 * index + 1) as f64 / 4000.0;
        let angle = index as f64 * PI * (3.0 - 5.0_f64.sqrt());
        Vector3::new((1.0 - height * height).sqrt() * angle.cos(), (1.0 - height * height).sqrt() * angle.sin(), height)
    };
    let capsule: Vec<_> =
        (0..4000).map(ball).map(|point| point * 0.1 + Vector3::z() * 0.15_f64.copysign(point.z)).collect();
    let corners: Vec<_> = (0..8)
        .map(|index| Vector3::from_fn(|axis, _| (f64::from(index >> axis & 1) - 0.5) * (axis + 1) as f64))
        .collect();
    for (shape, copy) in [
        (Shape::Sphere { radius: 1.0 }, hull(&(0..4000).map(ball).collect::<Vec<_>>())),
        (Shape::Capsule { radius: 0.1, length: 0.3 }, hull(&capsule)),
        (Shape::Cylinder { radius: 0.1, length: 0.3 }, prism(256, 0.1, 0.3)),
        (Shape::Box { size: Vector3::new(1.0, 2.0, 3.0) }, hull(&corners)),
    ] {
        let (exact, summed) = (shape.mass_properties().unwrap(), copy.mass_properties().unwrap());
        assert!((summed.volume / exact.volume - 1.0).abs() < 5e-3, "{shape:?}");
        assert!((summed.inertia - exact.inertia).norm() < 1e-2 * exact.inertia.norm(), "{shape:?}");
    }
}

#[test]
fn points_that_enclose_no_volume_are_refused() {
    let square = [Vector3::zeros(), Vector3::x(), Vector3::y(), Vector3::x() + Vector3::y()];
    for points in [&square[..], &square[..2], &[], &[Vector3::zeros(); 5], &[Vector3::repeat(f64::NAN); 5]] {
        assert!(Hull::new(points).is_err());
    }
}
