//! Impacts, overlaps, mass ratios and free flight.

use std::sync::Arc;
use stiction::nalgebra::{Matrix3, Vector3};
use stiction::*;
use stiction_tests::*;

fn ball(radius: f64, mass: f64) -> Body {
    Body::new("ball", Shape::Sphere { radius }, Mass::Total(mass))
}

#[test]
fn a_kilogram_carries_a_tonne() {
    let builder =
        Builder::default().with_ground(Ground::default()).with_body(block("light", [0.1; 3], 1.0).at([0.0, 0.0, 0.05]));
    on_every_solver(&builder.with_body(block("heavy", [0.5; 3], 1000.0).at([0.0, 0.0, 0.35])), |run| {
        assert_near!(run.advance(10.0).force("ground").z, -1001.0 * GRAVITY, 0.5);
        assert_near!(run.penetration, 0.0, 10e-6);
    });
}

/// A ball of 10 mm at 10 m/s, and a wall of 1 mm whose top edge is at z = 0.
fn shot(distance: f64, height: f64) -> Builder {
    let bullet = ball(0.005, 0.004).at([-distance, 0.0, height]).moving([10.0, 0.0, 0.0], [0.0; 3]);
    weightless().with_body(slab("wall", [0.001, 0.2, 0.2]).at([0.0, 0.0, -0.1])).with_body(bullet)
}

#[test]
fn a_fast_ball_never_crosses_a_thin_wall() {
    for phase in 0..12 {
        on_every_solver(&shot(0.1 + 0.0035 * f64::from(phase), -0.05), |run| {
            assert_near!(run.advance(0.1).position("ball").x, -0.0055, 1e-5);
            assert_near!(run.penetration, 0.0, 1e-6);
        });
    }
}

#[test]
fn a_fast_ball_that_clears_an_edge_is_not_deflected_and_one_that_clips_it_is() {
    for distance in (0..12).map(|phase| 0.1 + 0.0035 * f64::from(phase)) {
        on_every_solver(&shot(distance, 0.006), |run| {
            assert_eq!(run.advance(0.1).velocity("ball").linear, Vector3::x() * 10.0)
        });
        on_every_solver(&shot(distance, 0.004), |run| assert!(run.advance(0.1).velocity("ball").linear.z > 0.0));
    }
}

#[test]
fn a_struck_ball_does_not_cross_the_wall_behind_it() {
    let mut builder = shot(0.01, -0.05);
    builder.bodies[1].velocity = Motion::ZERO;
    on_every_solver(
        &builder.with_body(block("hammer", [0.05; 3], 0.1).at([-0.1, 0.0, -0.05]).moving([10.0, 0.0, 0.0], [0.0; 3])),
        |run| {
            assert_near!(run.advance(0.1).position("ball").x, -0.0055, 1e-5);
            assert_near!(run.penetration, 0.0, 1e-5);
        },
    );
}

#[test]
fn a_deep_overlap_is_reported_and_undone_without_a_launch() {
    let builder = weightless().with_body(slab("slab", [1.0, 1.0, 0.5]).at([0.0, 0.0, -0.25]));
    on_every_solver(&builder.with_body(block("cube", [0.1; 3], 1.0).at([0.0, 0.0, -0.01])), |run| {
        let first = run.step();
        assert!(first.contacts > 0);
        assert_near!(first.penetration, 0.06, 5e-4);
        assert!(run.advance(3.0).position("cube").z >= 0.05 - 2e-7 && run.velocity("cube").linear.norm() < 0.1);
    });
}

#[test]
fn a_box_spun_near_its_middle_axis_flips_and_keeps_energy_and_momentum() {
    let mut run = Run::new(
        &weightless().with_body(block("box", [0.1, 0.2, 0.3], 1.0).moving([0.0; 3], [0.2, 20.0, 0.2])),
        Method::Auto,
    );
    let inertia = Matrix3::from_diagonal(&Vector3::new(0.13, 0.10, 0.05)) / 12.0;
    let momentum = |run: &Run| {
        run.pose("box").rotation * inertia * run.pose("box").rotation.inverse() * run.velocity("box").angular
    };
    let first_momentum = momentum(&run);
    let first_energy = run.simulation.kinetic_energy();
    let (mut flips, mut side) = (0, 1.0);
    for _ in 0..60 * 240 {
        run.step();
        assert_near!(run.simulation.kinetic_energy() / first_energy, 1.0, 1e-6);
        assert_near!((momentum(&run) - first_momentum).norm() / first_momentum.norm(), 0.0, 0.01);
        if side * run.pose("box").rotation.matrix().m22 < -0.9 {
            (flips, side) = (flips + 1, -side);
        }
    }
    assert!(flips > 20, "{flips} flips");
}

#[test]
fn a_ball_rebounds_to_restitution_squared_of_its_height_and_comes_to_rest() {
    for theta in [0.0, 0.5] {
        let mut builder =
            Builder::default().with_ground(Ground::default()).with_body(ball(0.05, 1.0).at([0.0, 0.0, 1.05]));
        (builder.bodies[0].restitution, builder.theta) = (0.8, theta);
        on_every_solver(&builder, |run| {
            run.advance(0.5);
            let peak = (0..120).map(|_| run.advance(STEP).position("ball").z - 0.05).fold(0.0, f64::max);
            // It turns round up to a step's travel, 18 mm, above the floor.
            assert_near!(peak, 0.64, 0.02);
            assert_near!(run.advance(10.0).position("ball").z, 0.05, if theta == 0.0 { 1e-6 } else { 1e-3 });
        });
    }
}

#[test]
fn the_midpoint_rule_follows_a_parabola_exactly() {
    let mut builder = Builder::default().with_body(ball(0.05, 1.0).moving([1.0, 0.0, 3.0], [0.0; 3]));
    builder.theta = 0.5;
    assert_near!(Run::new(&builder, Method::Auto).advance(1.0).position("ball").z, 3.0 - 0.5 * GRAVITY, 1e-10);
}

#[test]
fn a_collision_keeps_momentum() {
    let spinner = block("first", [0.1, 0.2, 0.05], 2.0).at([-0.3, 0.03, 0.0]).moving([2.0, 0.0, 0.0], [1.0, 2.0, 3.0]);
    on_every_solver(&weightless().with_body(spinner).with_body(block("second", [0.1; 3], 0.5)), |run| {
        let energy = run.simulation.kinetic_energy();
        let momentum = run.advance(0.5).velocity("first").linear * 2.0 + run.velocity("second").linear * 0.5;
        assert_near!((momentum - Vector3::x() * 4.0).norm(), 0.0, 1e-9);
        assert!(run.velocity("second").linear.x > 0.5 && run.simulation.kinetic_energy() < energy);
    });
}

#[test]
fn a_frictionless_box_and_a_rolling_ball_cross_flush_tiles_undisturbed() {
    let slider = block("mover", [0.1; 3], 1.0).with_friction(0.0).moving([1.0, 0.0, 0.0], [0.0; 3]);
    let roller =
        Body::new("mover", Shape::Sphere { radius: 0.05 }, Mass::Total(1.0)).moving([1.0, 0.0, 0.0], [0.0, 20.0, 0.0]);
    for mover in [slider, roller] {
        let tile = |index: i32| slab(&format!("tile{index}"), [0.2, 0.4, 0.1]).at([0.2 * f64::from(index), 0.0, -0.05]);
        let floor = (0..12).map(tile).fold(Builder::default(), Builder::with_body);
        on_every_solver(&floor.with_body(mover.at([0.0123, 0.0, 0.05])), |run| {
            for _ in 0..480 {
                // A step may err by the solver's tolerance, and undo the last step's error too.
                assert_near!((run.advance(STEP).velocity("mover").linear - Vector3::x()).norm(), 0.0, 2e-6);
            }
        });
    }
}

fn assorted_shapes() -> Vec<Shape> {
    let corner = |index: i32| {
        Vector3::new(0.05 * f64::from(index).cos(), 0.05 * f64::from(index).sin(), 0.04 * f64::from(index % 3 - 1))
    };
    let hull = Shape::Hull(Arc::new(Hull::new(&(0..40).map(corner).collect::<Vec<_>>()).unwrap()));
    let rods = [Shape::Capsule { radius: 0.03, length: 0.1 }, Shape::Cylinder { radius: 0.04, length: 0.1 }];
    [Shape::Sphere { radius: 0.04 }, Shape::Box { size: [0.06, 0.08, 0.1].into() }, hull]
        .into_iter()
        .chain(rods)
        .collect()
}

/// Twenty bodies of every kind of shape, compounds too, about to fall into a pen.
pub fn pile(seed: u64, mass_scale: f64) -> Builder {
    let mut rng = fastrand::Rng::with_seed(seed);
    let shapes = assorted_shapes();
    let mut builder = Builder::default().with_ground(Ground::default());
    for (index, [x, y]) in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0_f64]].into_iter().enumerate() {
        builder.bodies.push(slab(&format!("wall{index}"), [0.5 - 0.48 * x.abs(), 0.5 - 0.48 * y.abs(), 2.0]).at([
            0.22 * x,
            0.22 * y,
            1.0,
        ]));
    }
    for index in 0..20 {
        let mut parts = vec![(shapes[index % 5].clone(), Pose::identity())];
        parts.extend((index % 7 == 0).then(|| (shapes[0].clone(), Pose::translation(0.04, 0.0, 0.0))));
        let mut body = Body::compound(format!("body{index}"), parts, Mass::Total(mass_scale * (0.1 + rng.f64())));
        let place =
            [0.2 * (index % 2) as f64 - 0.1, 0.2 * (index / 2 % 2) as f64 - 0.1, 0.12 + 0.2 * (index / 4) as f64];
        body.pose = pose(place, [(); 3].map(|()| 6.0 * rng.f64()));
        builder.bodies.push(body);
    }
    builder
}

#[test]
fn a_pile_of_every_shape_settles_with_little_overlap() {
    for seed in 0..4 {
        let mut run = Run::new(&pile(seed, 1.0), Method::Auto);
        let energy = |run: &Run| run.simulation.kinetic_energy() + run.simulation.potential_energy();
        let start = energy(&run);
        assert!((0..720).all(|_| energy(run.advance(STEP)) <= start), "seed {seed} gained energy");
        println!("seed {seed}: {:.0} µm at worst, {} steps unconverged", run.penetration * 1e6, run.unconverged);
        assert!(run.penetration < 5e-4 && run.step().penetration < 2e-5 && run.unconverged < 36, "seed {seed}");
        assert!(run.simulation.kinetic_energy() < 1e-3 * start, "seed {seed}");
    }
}

#[test]
fn scaling_all_masses_changes_no_motion() {
    for &method in Method::PRODUCTION {
        let positions =
            |scale: f64| Run::new(&pile(1, scale), method).advance(0.22).simulation.state().positions().to_vec();
        let expected = positions(1.0);
        for scale in [1e-4, 1e4] {
            positions(scale)
                .into_iter()
                .zip(&expected)
                .for_each(|(actual, &expected)| assert_near!(actual, expected, 1e-6));
        }
    }
}

#[test]
fn a_scene_moves_alike_three_kilometres_away() {
    let near = pile(2, 1.0);
    let mut far = pile(2, 1.0);
    let shift = Vector3::new(3000.0, -2000.0, 0.0);
    far.bodies.iter_mut().for_each(|body| body.pose.translation.vector += shift);
    let (mut near, mut far) = (Run::new(&near, Method::Auto), Run::new(&far, Method::Auto));
    assert_near!(
        (far.advance(0.22).position("body1") - shift - near.advance(0.22).position("body1")).norm(),
        0.0,
        1e-6
    );
}
