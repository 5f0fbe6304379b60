//! Drives, limits, couplings and dry friction.

use stiction::*;
use stiction_tests::*;

/// A level arm with 2 kg at 0.5 m, which gravity turns in the positive direction.
fn arm(joint_elements: &str, more: &str) -> Robot {
    Robot::new(
        "arm",
        urdf(
            &(link("upper", 2.0, "0.5 0 0", 0.0, "")
                + &joint("revolute", "base", "upper", "0 1 0", joint_elements)
                + more),
        ),
    )
}

fn uncompensated(stiffness: f64, damping: f64) -> JointControl {
    let mut controller = JointControl::new(stiffness, damping);
    controller.gravity_compensation = Some(false);
    controller
}

fn with_step(robot: Robot, step: f64) -> Builder {
    let mut builder = Builder::default().with_robot(robot);
    builder.step = step;
    builder
}

#[test]
fn stiff_gains_are_stable_and_sag_by_torque_over_stiffness() {
    let finger = link("finger", 0.02, "0.02 0 0", 1e-6, "")
        + &joint("continuous", "upper", "finger", "0 1 0", "<origin xyz='0.5 0 0'/>");
    for (step, (more, torque)) in [1e-3, 1e-2]
        .into_iter()
        .flat_map(|step| [(step, ("", GRAVITY)), (step, (&finger, GRAVITY * (1.0 + 0.02 * 0.52)))])
    {
        on_every_solver(&with_step(arm("", more).with_controller(uncompensated(20_000.0, 400.0)), step), |run| {
            assert_near!(run.advance(1.0).joint("arm.upper").0, torque / 20_000.0, 1e-9);
            assert_near!(run.simulation.kinetic_energy(), 0.0, 1e-15);
        });
    }
}

#[test]
fn a_drive_gives_no_more_than_its_effort_limit() {
    for step in [1e-3, 1e-2] {
        for controller in [uncompensated(20_000.0, 400.0), JointControl::new(20_000.0, 400.0), JointControl::default()]
        {
            on_every_solver(&with_step(arm("<limit effort='5'/>", "").with_controller(controller), step), |run| {
                let before = run.advance(0.01).joint("arm.upper").1;
                assert_near!((run.advance(0.01).joint("arm.upper").1 - before) / 0.01, (GRAVITY - 5.0) / 0.5, 1e-3);
            });
        }
    }
}

#[test]
fn gravity_compensation_holds_an_arm_with_no_gains() {
    let mut run =
        Run::new(&Builder::default().with_robot(arm("", "").with_controller(JointControl::default())), Method::Auto);
    assert_near!(run.advance(5.0).joint("arm.upper").0, 0.0, 1e-9);
}

#[test]
fn dry_friction_holds_below_its_limit_and_subtracts_above_it() {
    let wheel = |torque: f64| {
        let mut controller = JointControl::default();
        controller.feedforward = torque.into();
        let description = urdf(
            &(link("wheel", 1.0, "0 0 0", 0.1, "")
                + &joint("continuous", "base", "wheel", "0 0 1", "<dynamics friction='1'/>")),
        );
        Builder::default().with_robot(Robot::new("rig", description).with_controller(controller))
    };
    on_every_solver(&wheel(0.9), |run| assert_near!(run.advance(60.0).joint("rig.wheel").0, 0.0, 1e-6));
    on_every_solver(&wheel(1.5), |run| assert_near!(run.advance(1.0).joint("rig.wheel").1, 5.0, 1e-4));
}

#[test]
fn a_falling_arm_stops_dead_at_its_limit() {
    on_every_solver(&Builder::default().with_robot(arm("<limit lower='-1' upper='0.8'/>", "")), |run| {
        assert!((0..240).all(|_| run.advance(STEP).joint("arm.upper").0 < 0.8 + 1e-7));
        assert_near!(run.joint("arm.upper").0, 0.8, 1e-7);
    });
}

#[test]
fn a_limit_holds_against_a_sudden_blow() {
    let mut controller = JointControl::default();
    controller.feedforward = 5e4.into();
    on_every_solver(
        &Builder::default().with_robot(arm("<limit lower='-1' upper='0.3'/>", "").with_controller(controller)),
        |run| {
            assert_near!(run.advance(STEP).joint("arm.upper").0, 0.3, 1e-7);
        },
    );
}

#[test]
fn a_pendulum_has_its_period_and_viscous_damping_its_decay() {
    let mut pendulum = arm("<dynamics damping='0.1'/>", "");
    pendulum.joints = (std::f64::consts::FRAC_PI_2 + 0.01).into();
    let frequency = (GRAVITY / 0.5).sqrt();
    let decay = 0.1 / (2.0 * 0.5);
    let time = 3.0 * std::f64::consts::TAU / (frequency * frequency - decay * decay).sqrt();
    let angle = Run::new(&with_step(pendulum, 1e-3), Method::Auto).advance(time).joint("arm.upper").0;
    assert_near!(angle - std::f64::consts::FRAC_PI_2, 0.01 * (-decay * time).exp(), 1e-5);
}

#[test]
fn one_driven_finger_shares_its_force_with_the_one_that_mimics_it() {
    let finger = |name: &str, side: f64, more: &str| {
        link(name, 0.05, "0 0 0", 1e-5, "<collision><geometry><box size='0.01 0.03 0.03'/></geometry></collision>")
            + &joint(
                "prismatic",
                "base",
                name,
                &format!("{} 0 0", -side),
                &format!("<origin xyz='{} 0 0'/>{more}", 0.03 * side),
            )
    };
    let mut controller = JointControl::new(0.0, 20.0);
    controller.feedforward = 20.0.into();
    let gripper =
        Robot::new("hand", urdf(&(finger("right", -1.0, "<mimic joint='left'/>") + &finger("left", 1.0, ""))))
            .with_controller(controller);
    on_every_solver(&weightless().with_robot(gripper).with_body(block("cube", [0.04; 3], 0.1)), |run| {
        assert_near!(run.advance(1.0).force("hand.left").x, 10.0, 1e-3);
        assert_near!(run.force("hand.right").x, -10.0, 1e-3);
        assert_near!(run.joint("hand.left").0, run.joint("hand.right").0, 1e-8);
    });
}

#[test]
fn waypoints_are_passed_smoothly_and_without_overshoot() {
    let mut robot = arm("", "").with_controller(JointControl::new(1e5, 1e3));
    robot.waypoints =
        [(0.5, 0.2), (1.0, 1.0), (1.5, 1.0), (2.0, -0.5)].map(|(time, angle)| Waypoint::new(time, angle)).into();
    let mut run = Run::new(&Builder::default().with_robot(robot), Method::Auto);
    let path: Vec<(f64, f64)> = (0..600).map(|_| run.advance(STEP).joint("arm.upper")).collect();
    for (step, angle) in [(120, 0.2), (240, 1.0), (300, 1.0), (360, 1.0), (480, -0.5), (600, -0.5)] {
        assert_near!(path[step - 1].0, angle, 1e-3);
    }
    // The fastest leg, 1.5 rad in 0.5 s, peaks at 6 · 1.5 / 0.5² = 36 rad/s².
    assert!(path.windows(2).all(|pair| pair[0].0 < 1.001 && (pair[1].1 - pair[0].1).abs() / STEP < 45.0));

    let joint = run.simulation.model().joint("arm.upper").unwrap();
    run.simulation.set_target(joint, 0.3).unwrap();
    assert_near!(run.advance(1.0).joint("arm.upper").0, 0.3, 1e-9);
}

#[test]
fn a_floating_robot_stands_with_its_weight_on_the_ground() {
    let mut dog = Robot::new("dog", stiction_scenario::load_robot("laikago", &Default::default()).unwrap())
        .with_controller(JointControl::new(2000.0, 50.0));
    (dog.floating, dog.pose) = (true, Pose::translation(0.0, 0.0, 0.5));
    let bend = |leg: &str| [(format!("{leg}_thigh_joint"), 0.6), (format!("{leg}_calf_joint"), -1.2)];
    dog.joints = PerJoint::Named(["FR", "FL", "RR", "RL"].into_iter().flat_map(bend).collect());
    on_every_solver(&Builder::default().with_ground(Ground::default()).with_robot(dog), |run| {
        assert_near!(run.advance(3.0).force("ground").z, -25.433 * GRAVITY, 0.05);
        assert_near!(run.position("dog.FL_foot").z, 0.0265, 1e-6);
    });
}

#[test]
fn links_of_one_robot_collide_only_when_asked_to() {
    let ball = "<collision><origin xyz='0.5 0 0'/><geometry><sphere radius='0.05'/></geometry></collision>";
    let elements = link("held", 1.0, "0 0 0", 0.1, ball)
        + &joint("revolute", "base", "held", "0 1 0", "<limit lower='1' upper='1'/>")
        + &link("swung", 1.0, "0.5 0 0", 0.0, ball)
        + &joint("continuous", "base", "swung", "0 1 0", "");
    let final_angle = |self_collision: bool| {
        let mut robot = Robot::new("rig", urdf(&elements));
        robot.self_collision = self_collision;
        Run::new(&Builder::default().with_robot(robot), Method::Auto).advance(0.6).joint("rig.swung").0
    };
    assert_near!(final_angle(true), 1.0 - 2.0 * 0.1_f64.asin(), 1e-6);
    assert!(final_angle(false) > 2.0);
}
