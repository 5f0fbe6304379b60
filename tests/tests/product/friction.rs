//! Coulomb's law: no creep below the threshold, and the right acceleration above it.

use stiction::nalgebra::{Rotation3, Vector3};
use stiction::*;
use stiction_tests::*;

/// A 45 g capsule between two pads on sliders, each pressed on with `force`.
fn pinch(force: f64) -> Builder {
    let pad = |name: &str, side: f64| {
        link(name, 0.05, "0 0 0", 1e-5, "<collision><geometry><box size='0.01 0.03 0.03'/></geometry></collision>")
            + &joint(
                "prismatic",
                "base",
                name,
                &format!("{} 0 0", -side),
                &format!("<origin xyz='{} 0 0'/>", 0.015 * side),
            )
    };
    let mut controller = JointControl::default();
    controller.feedforward = force.into();
    let mut gripper =
        Robot::new("gripper", urdf(&(pad("left", 1.0) + &pad("right", -1.0)))).with_controller(controller);
    gripper.friction = 0.7;
    let capsule = Body::new("capsule", Shape::Capsule { radius: 0.01, length: 0.3 }, Mass::Total(0.045));
    Builder::default().with_robot(gripper).with_body(capsule.with_friction(0.7))
}

#[test]
fn a_pinched_capsule_does_not_creep_for_a_minute() {
    // It needs m g / 2μ = 0.315 N.
    for force in [12.0, 0.35] {
        on_every_solver(&pinch(force), |run| assert_near!(run.advance(60.0).position("capsule").norm(), 0.0, 1e-6));
    }
}

#[test]
fn a_capsule_that_is_pinched_too_lightly_slides_out() {
    let acceleration = GRAVITY - 2.0 * 0.7 * 0.25 / 0.045;
    on_every_solver(&pinch(0.25), |run| {
        assert_near!(run.advance(0.25).velocity("capsule").linear.z / 0.25, -acceleration, 1e-3)
    });
}

/// A box on a fixed slope that falls towards +x, with μ = 0.5.
fn slope(degrees: f64, mass: f64) -> (Builder, Rotation3<f64>) {
    let tilt = Rotation3::new(Vector3::y() * degrees.to_radians());
    let mut slope = slab("slope", [4.0, 1.0, 0.1]).with_friction(0.5);
    let mut cube = block("box", [0.1; 3], mass).with_friction(0.5);
    (slope.pose, cube.pose) = (tilt * Pose::translation(0.0, 0.0, -0.1), tilt * Pose::identity());
    (Builder::default().with_body(slope).with_body(cube), tilt)
}

#[test]
fn a_box_just_below_the_friction_angle_stays_for_a_minute() {
    on_every_solver(&slope(26.0, 1.0).0, |run| assert_near!(run.advance(60.0).position("box").norm(), 0.0, 1e-6));
}

#[test]
fn a_box_above_the_friction_angle_slides_without_lifting() {
    let (builder, tilt) = slope(30.0, 1.0);
    let angle = 30.0_f64.to_radians();
    on_every_solver(&builder, |run| {
        assert_near!(run.advance(1.0).velocity("box").linear.norm(), GRAVITY * (angle.sin() - 0.5 * angle.cos()), 1e-4);
        assert_near!((tilt.inverse() * run.position("box")).z, 0.0, 1e-6);
    });
}

#[test]
fn a_launched_box_stays_flat_and_stops_where_coulomb_says() {
    let flat = block("box", [0.2, 0.2, 0.05], 1.0).at([0.0, 0.0, 0.025]).moving([1.0, 0.0, 0.0], [0.0; 3]);
    on_every_solver(&Builder::default().with_ground(Ground::new(0.3)).with_body(flat.with_friction(0.3)), |run| {
        while run.velocity("box").linear.x > 1e-5 && run.simulation.time() < 1.0 {
            run.step();
            assert_near!(run.force("box").z, GRAVITY, 1e-3);
            assert_near!(run.position("box").z, 0.025, 1e-6);
        }
        assert_near!(run.simulation.time(), 1.0 / (0.3 * GRAVITY), STEP);
        assert_near!(run.advance(1.0).position("box").x, 1.0 / (2.0 * 0.3 * GRAVITY), 0.004);
    });
}

#[test]
fn reported_forces_are_in_newtons_at_any_step_and_vanish_when_clear() {
    let angle = 15.0_f64.to_radians();
    let weight = 2.0 * GRAVITY;
    for step in [1e-3, STEP, 1e-2] {
        let (mut builder, tilt) = slope(15.0, 2.0);
        builder.step = step;
        on_every_solver(&builder, |run| {
            let force = run.advance(0.5).force("box");
            assert_near!((force - Vector3::z() * weight).norm(), 0.0, 2e-3);
            assert_near!((tilt.inverse() * force).z, weight * angle.cos(), 2e-3);
            assert_near!((tilt.inverse() * force).x, -weight * angle.sin(), 2e-3);
            assert_near!((run.force("slope") + force).norm(), 0.0, 1e-12);
            let cube = run.simulation.model().body("box").unwrap();
            assert_near!(run.simulation.contact_wrench(cube).angular.norm(), 0.0, 2e-4);
            assert!(
                run.simulation
                    .contacts()
                    .all(|contact| contact.mode == ContactMode::Stick && contact.bodies.contains(&cube))
            );

            run.simulation.place(cube, &Pose::translation(0.0, 0.0, 0.5), &Motion::ZERO).unwrap();
            assert_eq!(run.step().contacts, 0);
            assert_eq!(run.force("box"), Vector3::zeros());
        });
    }
}

#[test]
fn a_skidding_ball_rolls_on_at_five_sevenths_of_its_speed() {
    let ball = Body::new("ball", Shape::Sphere { radius: 0.05 }, Mass::Density(1000.0))
        .at([0.0, 0.0, 0.05])
        .moving([1.4, 0.0, 0.0], [0.0; 3]);
    on_every_solver(&Builder::default().with_ground(Ground::default()).with_body(ball), |run| {
        run.step();
        assert!(run.simulation.contacts().map(|contact| contact.mode).eq([ContactMode::Slip]));
        assert_near!(run.advance(2.0).velocity("ball").linear.x, 1.0, 1e-5);
        assert!(run.simulation.contacts().map(|contact| contact.mode).eq([ContactMode::Stick]));
    });
}

#[test]
fn a_cylinder_rolls_down_a_slope_at_two_thirds_of_the_free_rate() {
    let (mut builder, tilt) = slope(10.0, 1.0);
    builder.bodies[1] = Body::new("roller", Shape::Cylinder { radius: 0.05, length: 0.2 }, Mass::Total(1.0));
    builder.bodies[1].pose = tilt * pose([0.0; 3], [std::f64::consts::FRAC_PI_2, 0.0, 0.0]);
    on_every_solver(&builder, |run| {
        assert_near!(
            run.advance(1.0).velocity("roller").linear.norm(),
            GRAVITY * 10.0_f64.to_radians().sin() * 2.0 / 3.0,
            1e-4
        );
        assert_near!(run.penetration, 0.0, 1e-6);
    });
}
