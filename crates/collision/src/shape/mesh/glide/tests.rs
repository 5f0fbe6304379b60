use super::Glide;
use crate::shape::mesh::features::{Facing, Sweep};
use crate::shape::mesh::{Sieve, Sketch};
use crate::{Polyhedron, Pose, Shape, Thread, Vector};
use nalgebra::Vector3;
use std::f64::consts::TAU;
use std::sync::Arc;

const PITCH: f64 = 0.0025;
const DEPTH_LIMIT: f64 = 1e-4;

/// An M20 nut and its bolt.
fn threads(facets: [usize; 2]) -> [Polyhedron; 2] {
    let parts = [Thread::nut(0.02, PITCH, 0.012, 4e-5).unwrap(), Thread::bolt(0.02, PITCH, 0.03).unwrap()];
    let surface = |side: usize| Shape::Thread(Arc::new(parts[side].clone())).surface(facets[side]).unwrap();
    [0, 1].map(|side| Polyhedron::of_surface(&surface(side)).unwrap())
}

/// Some turns up the bolt, and off its helix by `offset`.
fn screwed(turns: f64, offset: Pose) -> Pose {
    Pose::new(Vector::z() * turns * PITCH, Vector::z() * turns * TAU) * offset
}

fn sweep(meshes: [&Polyhedron; 2], poses: [Pose; 2]) -> Sweep<'_> {
    Sweep::new(meshes, poses.map(|pose| [pose; 2]), DEPTH_LIMIT, 0.0)
}

#[test]
fn walking_finds_the_least_gap_that_the_trees_do_and_its_sketches_are_true() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut sieve = Sieve::default();
    let mut glide = Glide::default();
    let (mut sketched, mut confirmed) = (0, 0);
    for facets in [[96, 96], [130, 71], [64, 150]] {
        let [nut, bolt] = threads(facets);
        for round in 0..12 {
            let mut random = |size: f64| Vector::from_fn(|_, _| size * (2.0 * rng.f64() - 1.0));
            let offset = Pose::new(random(4e-5), random(2e-3));
            let world = Pose::new(random(10.0), random(2.0));
            let poses = [world * screwed(3.0 + 8.0 * rng.f64(), offset), world];
            let sweep =
                if round % 2 == 0 { sweep([&nut, &bolt], poses) } else { sweep([&bolt, &nut], [poses[1], poses[0]]) };
            let ending = |features| {
                let mut found = None;
                sweep.test(features, &mut |facing| {
                    if let Facing::Ending(point) = facing {
                        found = Some(point)
                    }
                });
                found
            };
            sieve.sift(&sweep, None);
            let least = sieve
                .passed
                .iter()
                .copied()
                .filter_map(ending)
                .fold(f64::INFINITY, |least, point| least.min(point.gap));
            let mut sketches: Vec<Sketch> = Vec::new();
            assert!(glide.sketch(&sweep, &mut sketches).is_ok());
            let found = sketches.iter().fold(f32::INFINITY, |least, sketch| least.min(sketch.gap));
            assert!((f64::from(found) - least).abs() < 1e-6, "{facets:?}, round {round}: {found} for {least}");
            for (sketch, point) in sketches.iter().filter_map(|sketch| Some((sketch, ending(sketch.features)?))) {
                assert!((f64::from(sketch.gap) - point.gap).abs() < 1e-7);
                assert!((Vector3::from(sketch.normal).cast() - point.normal).norm() < 1e-3);
                // Where edges cross at a small angle, single precision does not tell where along them.
                let offset = Vector3::from(sketch.arm).cast() - point.arms[0];
                assert!(offset.norm() < 2e-4 && offset.dot(&point.normal).abs() < 1e-7 + point.gap.abs(), "{offset}");
                confirmed += 1;
            }
            sketched += sketches.len();
        }
    }
    assert!(confirmed > 1000 && 100 * confirmed > 99 * sketched, "{confirmed} of {sketched}");
}

#[test]
fn a_walk_gives_up_on_what_is_deep() {
    let [nut, bolt] = threads([96, 96]);
    for shift in [Vector::z() * 0.2 * PITCH, Vector::z() * 0.5 * PITCH, Vector::x() * 0.001, Vector::x() * 0.008] {
        let sweep = sweep([&nut, &bolt], [screwed(4.0, Pose::new(shift, Vector::zeros())), Pose::identity()]);
        assert!(Glide::default().sketch(&sweep, &mut Vec::new()).is_err(), "{shift}");
    }
}
