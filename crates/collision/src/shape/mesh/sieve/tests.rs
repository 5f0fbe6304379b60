use super::Sieve;
use crate::shape::mesh::features::{Facing, Features, Kind, Sweep};
use crate::{Dish, Polyhedron, Pose, Shape, Vector};
use nalgebra::Vector3;
use std::collections::HashSet;

fn random(rng: &mut fastrand::Rng, size: f64) -> Vector {
    Vector::from_fn(|_, _| size * (2.0 * rng.f64() - 1.0))
}

/// A bowl, drawn at some distance from its origin.
fn bowl(offset: Vector) -> Polyhedron {
    let mut surface = Shape::Dish(Dish::new([0.04, 0.0], [0.08, 0.045], 0.002).unwrap()).surface(16).unwrap();
    surface.vertices.iter_mut().for_each(|vertex| *vertex += offset);
    Polyhedron::of_surface(&surface).unwrap()
}

fn all_pairs(meshes: [&Polyhedron; 2]) -> Vec<Features> {
    let indices = |side: usize, count: fn(&crate::shape::mesh::Facet) -> usize| -> Vec<u32> {
        meshes[side]
            .facets
            .iter()
            .zip(0..)
            .flat_map(|(facet, index)| 3 * index..3 * index + count(facet) as u32)
            .collect()
    };
    let faces = |side: usize| Vec::from_iter(0..meshes[side].facets.len() as u32);
    let mut pairs = Vec::new();
    for (kind, moving, fixed) in [
        (Kind::FirstCorner, indices(0, |facet| facet.corners.len()), faces(1)),
        (Kind::SecondCorner, indices(1, |facet| facet.corners.len()), faces(0)),
        (Kind::Edges, indices(0, |facet| facet.edges.len()), indices(1, |facet| facet.edges.len())),
    ] {
        pairs
            .extend(moving.iter().flat_map(|&moving| fixed.iter().map(move |&fixed| Features { kind, moving, fixed })));
    }
    pairs
}

#[test]
fn the_sieve_loses_no_pair_that_faces_and_its_sketches_are_true() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut sieve = Sieve::default();
    let mut sketched = 0;
    for offset in [Vector::zeros(), Vector::new(300.0, -200.0, 50.0)] {
        let meshes = [&bowl(Vector::zeros()), &bowl(offset)];
        let pairs = all_pairs(meshes);
        for _ in 0..20 {
            let start = Pose::new(offset + Vector::z() * 0.006 + random(&mut rng, 1e-4), random(&mut rng, 0.004));
            let turn = random(&mut rng, 0.003);
            let end = start * Pose::new(random(&mut rng, 2e-4), turn);
            let sweep = Sweep::new(meshes, [[start, end], [Pose::identity(); 2]], 2e-4, turn.norm());
            sieve.sift(&sweep, None);
            let passed: HashSet<u64> = sieve.passed.iter().map(|features| features.key()).collect();
            let mut sketches = Vec::new();
            sieve.sift(&sweep, Some(&mut sketches));
            let exact: HashSet<u64> = sieve.passed.iter().map(|features| features.key()).collect();
            for features in &pairs {
                sweep.test(*features, &mut |facing| {
                    // A pair that has sunk is no contact, and may lie far beyond a sliver's tip.
                    assert!(passed.contains(&features.key()) || matches!(facing, Facing::Sunk));
                    match facing {
                        Facing::Ending(point) if !exact.contains(&point.key) => {
                            let index = sketches.iter().position(|sketch| sketch.features.key() == point.key);
                            let sketch = sketches.swap_remove(index.unwrap());
                            assert!((f64::from(sketch.gap) - point.gap).abs() < 1e-6);
                            assert!((Vector3::from(sketch.normal).cast() - point.normal).norm() < 1e-4);
                            assert!((Vector3::from(sketch.arm).cast() - point.arms[0]).norm() < 1e-5);
                            sketched += 1;
                        }
                        Facing::Swept { point, end, .. } if end < -sweep.depth_limit => {
                            assert!(exact.contains(&point.key))
                        }
                        _ => {}
                    }
                });
            }
            assert!(sketches.is_empty());
        }
    }
    assert!(sketched > 200, "{sketched}");
}

#[test]
fn the_tree_finds_the_nearest_of_all_triangles() {
    let mut rng = fastrand::Rng::with_seed(2);
    for offset in [Vector::zeros(), Vector::new(300.0, -200.0, 50.0)] {
        let mesh = bowl(offset);
        for point in (0..500).map(|_| offset + random(&mut rng, 0.1)) {
            let least = (0..mesh.facets.len())
                .map(|triangle| mesh.squared_distance(triangle, &point))
                .fold(f64::INFINITY, f64::min);
            assert_eq!(mesh.squared_distance(mesh.nearest_triangle(&point), &point), least);
        }
    }
}
