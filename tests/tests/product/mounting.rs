//! Robots mounted on others, and robots that move several links at once.

use stiction::nalgebra::Vector3;
use stiction::{Builder, CartesianImpedance, JointControl, LinkPose, Method, Robot, Waypoint};
use stiction_tests::*;

/// A 1 kg link on a joint of its own name.
fn part(kind: &str, parent: &str, name: &str, axis: &str, origin: &str) -> String {
    let limit = if kind == "prismatic" { "<limit lower='-2' upper='2' effort='500'/>" } else { "" };
    link(name, 1.0, "0.1 0.02 0", 0.01, "") + &joint(kind, parent, name, axis, &format!("<origin {origin}/>{limit}"))
}

/// Slides along x, y and z, named after `name`.
fn gantry(parent: &str, name: &str) -> String {
    let [x, y, z] = ["x", "y", "z"].map(|axis| format!("{name}_{axis}"));
    part("prismatic", parent, &x, "1 0 0", "")
        + &part("prismatic", &x, &y, "0 1 0", "")
        + &part("prismatic", &y, &z, "0 0 1", "")
}

fn mounted(name: &str, elements: &str, mount: &str) -> Robot {
    let mut robot = Robot::new(name, urdf(elements));
    robot.mount = Some(mount.into());
    robot
}

#[test]
fn a_mounted_robot_moves_like_the_same_robot_in_one_file() {
    let arm = part("continuous", "base", "upper", "0 1 0", "")
        + &part("continuous", "upper", "lower", "0 0 1", "xyz='0.3 0 0'");
    let hand = |parent| {
        part("fixed", parent, "palm", "0 0 1", "") + &part("continuous", "palm", "finger", "0 1 0", "xyz='0.1 0 0'")
    };
    let weld = "<link name='flange'/>".to_owned()
        + &joint("fixed", "lower", "flange", "0 0 1", "<origin xyz='0.2 0 0.1' rpy='0.3 0.2 0.1'/>");
    for floating in [false, true] {
        let mut whole = Robot::new("arm", urdf(&format!("{arm}{weld}{}", hand("flange"))));
        let mut carrier = Robot::new("arm", urdf(&arm));
        let mut rider = mounted("hand", &hand("base"), "arm.lower");
        rider.pose = stiction::pose([0.2, 0.0, 0.1], [0.3, 0.2, 0.1]);
        for robot in [&mut whole, &mut carrier] {
            let mut controller = JointControl::new([("lower", 5.0)], 0.0);
            (controller.target, controller.gravity_compensation) = ([("lower", 1.0)].into(), Some(false));
            (robot.floating, robot.controller) = (floating, Some(controller.into()));
        }
        // The arm's first joint carries the floating base's inertia.
        for robot in [&mut whole, &mut carrier].into_iter().filter(|_| floating) {
            let description = std::sync::Arc::make_mut(&mut robot.description);
            description.links[0].inertial = description.links[1].inertial;
        }
        let mut one = Run::new(&Builder::default().with_robot(whole), Method::Auto);
        let mut two = Run::new(&Builder::default().with_robot(carrier).with_robot(rider), Method::Auto);
        assert_near!(
            (one.advance(1.0).position("arm.finger") - two.advance(1.0).position("hand.finger")).norm(),
            0.0,
            1e-10
        );
        assert_near!(one.joint("arm.finger").0, two.joint("hand.finger").0, 1e-10);
        assert!(two.joint("hand.finger").0.abs() > 1e-3);
    }
}

#[test]
fn each_robot_of_a_tree_has_its_own_gravity_compensation() {
    let carrier = Robot::new("lift", urdf(&gantry("base", "lift"))).with_controller(JointControl::new(100.0, 30.0));
    let mut controller = JointControl::new(1000.0, 50.0);
    controller.gravity_compensation = Some(false);
    let rider = mounted("hand", &gantry("base", "hand"), "lift.lift_z").with_controller(controller);
    let mut run = Run::new(&Builder::default().with_robot(carrier).with_robot(rider), Method::Auto);
    assert_near!(run.advance(8.0).joint("lift.lift_z").0, 0.0, 1e-8);
    assert_near!(run.joint("hand.hand_z").0, -GRAVITY / 1000.0, 1e-8);
}

#[test]
fn a_mounted_robots_wrench_loads_none_of_its_carriers_joints() {
    let carrier = Robot::new("lift", urdf(&gantry("base", "lift"))).with_controller(JointControl::new(100.0, 30.0));
    let mut controller = CartesianImpedance::new("hand_z", [500.0; 6], [50.0; 6]);
    controller.wrench.linear.x = 5.0;
    let rider = mounted("hand", &gantry("base", "hand"), "lift.lift_z").with_controller(controller);
    let mut run = Run::new(&Builder::default().with_robot(carrier).with_robot(rider), Method::Auto);
    assert_near!(run.advance(15.0).joint("lift.lift_x").0, 0.0, 1e-7);
    assert_near!(run.joint("hand.hand_x").0, 5.0 / 500.0, 1e-7);
}

#[test]
fn a_mounted_wrist_spins_about_an_axis_with_no_spring() {
    let wrist = part("continuous", "arm_z", "roll", "1 0 0", "") + &part("continuous", "roll", "pitch", "0 1 0", "");
    let controller = CartesianImpedance::new(
        "hand.spin",
        [1e4, 1e4, 1e4, 500.0, 500.0, 0.0],
        [200.0, 200.0, 200.0, 10.0, 10.0, 0.0],
    );
    let carrier = Robot::new("arm", urdf(&(gantry("base", "arm") + &wrist))).with_controller(controller);
    let mut rider = mounted("hand", &part("continuous", "base", "spin", "0 0 1", "xyz='0 0 0.1'"), "arm.pitch")
        .with_controller(JointControl::new(100.0, 5.0));
    rider.waypoints.push(Waypoint::new(6.0, 15.0));
    let mut run = Run::new(&Builder::default().with_robot(carrier).with_robot(rider), Method::Auto);
    for _ in 0..1680 {
        run.step();
        assert_near!((run.pose("hand.spin").rotation * Vector3::z() - Vector3::z()).norm(), 0.0, 2e-3);
    }
    assert_near!(run.joint("hand.spin").0, 15.0, 1e-4);
}

#[test]
fn two_arms_keep_to_their_own_paths_while_the_waist_follows_its_waypoints() {
    let body = part("prismatic", "base", "waist", "0 0 1", "") + &gantry("waist", "left") + &gantry("waist", "right");
    let mut robot = Robot::new("torso", urdf(&body)).with_controller(JointControl::new(1e7, 1e4));
    let reach =
        |time, link, position| Waypoint::cartesian(time, LinkPose::new(link, &stiction::pose(position, [0.0; 3])));
    robot.waypoints = vec![
        reach(1.0, "left_z", [0.1, 0.2, 0.0]),
        reach(2.0, "left_z", [0.2, 0.4, 0.0]),
        reach(2.0, "right_z", [0.0, -0.3, 0.2]),
        Waypoint::new(2.0, [("waist", 0.5)]),
    ];
    let mut run = Run::new(&Builder::default().with_robot(robot), Method::Auto);
    assert_near!((run.advance(1.0).position("torso.left_z") - Vector3::new(0.1, 0.2, 0.0)).norm(), 0.0, 1e-4);
    // It passes through a waypoint that lies on its line.
    assert_near!(run.velocity("torso.left_z").linear.y, 0.2, 5e-3);
    assert_near!((run.position("torso.right_z") - Vector3::new(0.0, -0.15, 0.1)).norm(), 0.0, 1e-4);
    assert_near!((run.advance(1.5).position("torso.left_z") - Vector3::new(0.2, 0.4, 0.0)).norm(), 0.0, 1e-6);
    assert_near!((run.position("torso.right_z") - Vector3::new(0.0, -0.3, 0.2)).norm(), 0.0, 1e-6);
    assert_near!(run.joint("torso.waist").0, 0.5, 1e-6);
}
