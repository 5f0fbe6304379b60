//! Ray distances against closed forms.

use fastrand::Rng;
use nalgebra::{Rotation3, Vector3};
use std::sync::Arc;
use stiction_collision::*;

const DOWN: [f64; 3] = [0.0, 0.0, -1.0];
const INWARDS: [f64; 3] = [-1.0, 0.0, 0.0];

/// Casts a ray that is given in the shape's frame, with the shape at two poses and three ranges.
#[track_caller]
fn check(shape: &Shape, origin: [f64; 3], direction: [f64; 3], expected: Option<f64>) {
    let askew = Pose::from_parts(Vector3::new(1.0, -2.0, 0.5).into(), Rotation3::new(Vector3::new(0.3, -1.1, 0.7)));
    for pose in [Pose::identity(), askew] {
        let origin = pose.translation.vector + pose.rotation * Vector3::from(origin);
        let cast =
            |range| shape.cast_ray(&pose, &origin, &(pose.rotation * Vector3::from(direction).normalize()), range);
        let Some(expected) = expected else {
            assert_eq!(cast(f64::INFINITY), None);
            continue;
        };
        for found in [cast(f64::INFINITY), cast(expected + 1e-6)] {
            assert!(found.is_some_and(|found| (found - expected).abs() < 1e-9), "{found:?}, not {expected}");
        }
        assert_eq!(cast(expected - 1e-6), None);
    }
}

fn meshed(shape: &Shape) -> Shape {
    let surface = shape.surface(48).unwrap();
    Shape::Mesh(Arc::new(TriangleMesh::new(&surface.vertices, &surface.triangles).unwrap()))
}

#[test]
fn rays_meet_round_shapes_and_the_plane_where_geometry_says() {
    check(&Shape::Plane, [0.0, 0.0, 4.0], [3.0, 0.0, -4.0], Some(5.0));
    check(&Shape::Plane, [0.0, 0.0, 4.0], [1.0, 0.0, 0.1], None);
    check(&Shape::Plane, [0.0, 0.0, -1.0], [0.0, 0.0, 1.0], Some(0.0));
    let (radius, length) = (0.05, 0.2);
    let shapes = [Shape::Sphere { radius }, Shape::Capsule { radius, length }, Shape::Cylinder { radius, length }];
    for (shape, top) in shapes.iter().zip([0.04, 0.14, 0.1]) {
        check(shape, [0.03, 0.0, 1.0], DOWN, Some(1.0 - top));
        check(shape, [1000.0, 0.03, 0.0], INWARDS, Some(1000.0 - 0.04));
        check(shape, [0.0501, 0.0, 1.0], DOWN, None);
        check(shape, [0.0, 0.0, -1.0], DOWN, None);
        check(shape, [0.01, 0.0, 0.01], DOWN, Some(0.0));
    }
}

#[test]
fn a_box_its_hull_and_its_mesh_stop_the_same_rays() {
    let block = Shape::Box { size: Vector3::new(0.2, 0.4, 0.6) };
    let hull = Shape::Hull(Arc::new(Hull::new(&block.surface(3).unwrap().vertices).unwrap()));
    let mut rng = Rng::with_seed(1);
    for shape in [&block, &hull, &meshed(&block)] {
        // Through the seam between two triangles, and at a corner.
        check(shape, [0.0, 0.0, 1.0], DOWN, Some(0.7));
        check(shape, [1.1, 1.2, 1.3], [-1.0; 3], Some(3.0_f64.sqrt()));
        check(shape, [0.0; 3], DOWN, Some(0.0));
        for _ in 0..2000 {
            let [origin, direction] = [(); 2].map(|()| Vector3::from_fn(|_, _| rng.f64() - 0.5));
            let expected = block.cast_ray(&Pose::identity(), &origin, &direction.normalize(), f64::INFINITY);
            check(shape, origin.into(), direction.into(), expected);
        }
    }
}

#[test]
fn a_ray_goes_into_a_bowl() {
    let bowl = Shape::Dish(Dish::new([0.04, 0.0], [0.08, 0.04], 0.001).unwrap());
    for shape in [&bowl, &meshed(&bowl)] {
        check(shape, [0.01, 0.0, 1.0], DOWN, Some(0.999));
        check(shape, [0.0, 0.0, 0.02], [1.0, 0.0, 0.0], Some(0.06 - 0.001 * 2.0_f64.sqrt()));
        check(shape, [0.0, 0.0, 0.05], [1.0, 0.0, 0.0], None);
        check(shape, [0.01, 0.0, 0.0], DOWN, Some(0.0));
    }
    // Skimming the floor by a nanometre, up to the wall.
    check(&bowl, [0.0, 0.0, 0.001 + 1e-9], [1.0, 0.0, 0.0], Some(0.041 + 1e-9 - 0.001 * 2.0_f64.sqrt()));
}

#[test]
fn a_ray_passes_through_a_nut_and_traces_a_bolts_profile() {
    let pitch = 0.0025;
    let depth = 5.0 * 3.0_f64.sqrt() / 16.0 * 0.0025;
    let nut = Shape::Thread(Arc::new(Thread::nut(0.02, pitch, 0.016, 0.0).unwrap()));
    check(&nut, [0.0, 0.0, 1.0], DOWN, None);
    check(&nut, [0.01 - depth - 1e-7, 0.0, 1.0], DOWN, None);
    check(&nut, [0.013, 0.0, 1.0], DOWN, Some(1.0 - 0.016));
    check(&nut, [1.0, 0.0, 0.008], INWARDS, Some(1.0 - 0.015625));
    check(&nut, [0.013, 0.0, 0.008], DOWN, Some(0.0));
    let bolt = Shape::Thread(Arc::new(Thread::bolt(0.02, pitch, 0.04).unwrap()));
    check(&bolt, [0.0, 0.0, 1.0], DOWN, Some(0.96));
    check(&bolt, [0.013, 0.0, 1.0], DOWN, Some(1.0));
    for phase in (0..=50).map(|index| 0.01 * f64::from(index)) {
        let radius = 0.01 - (3.0_f64.sqrt() * pitch * (phase - 1.0 / 16.0)).clamp(0.0, depth);
        check(&bolt, [1.0, 0.0, (4.0 + phase) * pitch], INWARDS, Some(1.0 - radius));
        check(&nut, [0.0, 0.0, (3.0 + phase) * pitch], [1.0, 0.0, 0.0], Some(radius));
    }
}

#[test]
fn a_ray_passes_through_a_users_ring() {
    struct Ring;
    impl Field for Ring {
        fn distance(&self, point: &Vector3<f64>) -> f64 {
            (point.xy().norm() - 0.2).hypot(point.z) - 0.05
        }
        fn bounds(&self) -> [Vector3<f64>; 2] {
            [-1.0, 1.0].map(|side| Vector3::new(0.25, 0.25, 0.05) * side)
        }
    }
    let ring = Shape::Field(Arc::new(FieldShape::new(Ring).unwrap()));
    check(&ring, [0.1, 0.0, 1.0], DOWN, None);
    check(&ring, [0.23, 0.0, 1.0], DOWN, Some(0.96));
    check(&ring, [1.0, 0.0, 0.0], INWARDS, Some(0.75));
    check(&ring, [0.0, 0.0, 0.03], INWARDS, Some(0.16));
    check(&ring, [0.2, 0.0, 0.0], DOWN, Some(0.0));
    assert_eq!(ring.cast_ray(&Pose::identity(), &Vector3::repeat(f64::NAN), &Vector3::x(), 1.0), None);
}
