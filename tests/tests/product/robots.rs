//! Robots as files describe them: empty links, odd inertias, joints with several axes, self-collision.

use stiction::nalgebra::Vector3;
use stiction_tests::*;

const ROBOT: &str = "[[robot]]\nname = 'r'\nURDF\n";

fn empty(name: &str) -> String {
    format!("<link name='{name}'/>")
}

fn with_moments(name: &str, [x, y, z]: [f64; 3]) -> String {
    format!("<link name='{name}'><inertial><mass value='2'/><inertia ixx='{x}' iyy='{y}' izz='{z}'/></inertial></link>")
}

#[test]
fn empty_fixed_links_weigh_nothing() {
    let mut elements = link("body", 3.0, "0 0 0", 0.01, &collision_box("0.2 0.2 0.2", "0 0 0"))
        + &joint("fixed", "base", "body", "0 0 1", "");
    ["a", "b", "c"]
        .iter()
        .for_each(|name| elements += &(empty(name) + &joint("fixed", "body", name, "0 0 1", "<origin xyz='1 0 0'/>")));
    let mut run = Run::with_urdf(&format!("[ground]\n{ROBOT}base = 'floating'\nclearance = 0.001"), &elements);
    assert_near!(run.position("r").z, 0.101, 1e-12);
    assert_near!(run.advance(0.5).force("ground").z, -29.43, 1e-4);
}

#[test]
fn massless_links_in_a_chain_stay_massless_and_a_massless_leaf_is_named() {
    let gantry = empty("x")
        + &joint("prismatic", "base", "x", "1 0 0", "")
        + &empty("y")
        + &joint("prismatic", "x", "y", "0 1 0", "")
        + &link("load", 5.0, "0 0 0", 0.1, "")
        + &joint("fixed", "y", "load", "0 0 1", "");
    let tip = empty("tip") + &joint("continuous", "load", "tip", "0 1 0", "");
    for (elements, has_tip) in [(gantry.clone(), false), (gantry + &tip, true)] {
        let mut run = Run::with_urdf(
            &format!("{ROBOT}controller = {{ type = 'torque', target = {{ x = 10, y = -10 }} }}"),
            &elements,
        );
        assert_near!(run.advance(1.0).joint("r.x").1, 2.0, 1e-9);
        assert_near!(run.joint("r.y").1, -2.0, 1e-9);
        assert!(run.warns(&["r.tip", "no inertia"]) == has_tip && !run.warns(&["r.x"]));
    }
}

#[test]
fn only_an_indefinite_inertia_is_repaired_and_with_notice() {
    let spin = |moments: [f64; 3]| {
        let mut run = Run::with_urdf(
            &format!("{ROBOT}controller = {{ type = 'torque', target = 1 }}"),
            &(with_moments("rotor", moments) + &joint("continuous", "base", "rotor", "0 0 1", "")),
        );
        (run.advance(1.0).joint("r.rotor").1, run.warns(&["r.rotor", "indefinite"]))
    };
    let (odd, odd_repaired) = spin([1.0, 1.0, 2.05]);
    let (negative, repaired) = spin([1.0, 1.5, -2.05]);
    assert_near!(odd, 1.0 / 2.05, 1e-9);
    assert_near!(negative, 1.0 / 0.5, 1e-9);
    assert!(repaired && !odd_repaired);
}

#[test]
fn a_follower_declared_first_keeps_its_own_axis_gear_and_offset() {
    let follower = link("follower", 1.0, "0 0 0", 0.1, "")
        + &joint("continuous", "base", "follower", "1 0 0", "<mimic joint='leader' multiplier='-2' offset='0.1'/>");
    let leader = link("leader", 1.0, "0 0 0", 0.1, "")
        + &joint("revolute", "base", "leader", "0 0 1", "<limit lower='-1' upper='1' effort='50'/>");
    let mut run = Run::with_urdf(
        &format!("{ROBOT}controller = {{ bandwidth = 30, target = {{ leader = 0.3 }} }}"),
        &(follower + &leader),
    );
    assert_near!(
        (run.advance(2.0).pose("r.follower").rotation.scaled_axis() - Vector3::new(-0.5, 0.0, 0.0)).norm(),
        0.0,
        1e-7
    );
}

#[test]
fn coupled_fingers_share_one_motors_force() {
    let finger = |name: &str, side: f64, more: &str| {
        link(name, 0.05, "0 0 0", 1e-5, &collision_box("0.01 0.03 0.03", "0 0 0"))
            + &joint(
                "prismatic",
                "base",
                name,
                &format!("{} 0 0", -side),
                &format!("<origin xyz='{} 0 0'/>{more}", 0.03 * side),
            )
    };
    let cube = "[[body]]\nname = 'cube'\nshape = { type = 'box', size = [0.04, 0.04, 0.04] }\nmass = 0.1\n";
    let text = format!("gravity = [0, 0, 0]\n{cube}{ROBOT}controller = {{ type = 'torque', target = 20 }}");
    let mut run = Run::with_urdf(&text, &(finger("left", 1.0, "") + &finger("right", -1.0, "<mimic joint='left'/>")));
    assert_near!(run.advance(0.5).force("r.left").x, 10.0, 1e-3);
    assert_near!(run.force("r.right").x, -10.0, 1e-3);
    assert_near!(run.joint("r.left").0, run.joint("r.right").0, 1e-8);
}

#[test]
fn a_tool_on_a_fixed_joint_keeps_its_name_and_its_weight() {
    let elements = link("pedestal", 5.0, "0 0 0", 0.1, "")
        + &joint("fixed", "base", "pedestal", "0 0 1", "<origin xyz='0 0 0.3'/>")
        + &link("arm", 1.0, "0.25 0 0", 0.01, "")
        + &joint("continuous", "pedestal", "arm", "0 1 0", "")
        + &link("tool", 0.5, "0 0 0", 0.001, "")
        + &joint("fixed", "arm", "tool", "0 0 1", "<origin xyz='0.5 0 0'/>");
    let controller = "controller = { type = 'cartesian_impedance', link = 'tool', stiffness = [900, 900, 900, 0, 0, 0], damping = [60, 60, 60, 0, 0, 0] }";
    let mut run = Run::with_urdf(
        &format!("{ROBOT}{controller}\n[[robot.waypoint]]\ntime = 1\nposition = [0.4, 0, 0.6]"),
        &elements,
    );
    assert_eq!(
        [run.position("r.pedestal"), run.position("r.tool")],
        [Vector3::new(0.0, 0.0, 0.3), Vector3::new(0.5, 0.0, 0.3)]
    );
    assert_near!((run.advance(3.0).position("r.tool") - Vector3::new(0.4, 0.0, 0.6)).norm(), 0.0, 1e-5);
    assert_near!(run.effort("r.arm"), -GRAVITY * (0.2 + 0.5 * 0.4), 1e-3);
}

#[test]
fn links_that_always_overlap_are_excluded_by_name_and_the_rest_collide() {
    let ball = "<collision><geometry><sphere radius='0.06'/></geometry></collision>";
    let elements = link("foot", 1.0, "0 0 0", 0.01, &collision_box("2 2 0.1", "0 0 -0.35"))
        + &joint("fixed", "base", "foot", "0 0 1", "")
        + &link("one", 1.0, "0 0 0", 0.01, ball)
        + &joint("continuous", "foot", "one", "0 0 1", "")
        + &link("two", 1.0, "0 0 0", 0.01, ball)
        + &joint("continuous", "one", "two", "1 0 0", "<origin xyz='0 0 0.01'/>")
        + &link("three", 1.0, "0 0 0", 0.01, ball)
        + &joint("continuous", "two", "three", "0 1 0", "<origin xyz='0 0 -0.01'/>")
        + &link("hand", 1.0, "0 0 0", 0.01, ball)
        + &joint("fixed", "three", "hand", "0 0 1", "<origin xyz='0.48 0 0'/>");
    let fold = "[[robot.waypoint]]\ntime = 1\n[[robot.waypoint]]\ntime = 2\njoints = { three = 1 }";
    let mut run =
        Run::with_urdf(&format!("{ROBOT}self_collision = true\ncontroller = {{ bandwidth = 20 }}\n{fold}"), &elements);
    assert!(run.warns(&["always touch", "\"r.one\" and \"r.three\""]) && !run.warns(&["r.hand"]));
    assert_near!(run.advance(1.0).simulation.kinetic_energy(), 0.0, 1e-20);
    // The hand's ball stops on the foot, 0.24 m down.
    assert_near!(run.advance(2.0).joint("r.three").0, 0.5_f64.asin(), 1e-5);
}

#[test]
fn a_ball_joint_swings_through_any_pose_and_keeps_its_momentum_about_the_vertical() {
    let elements = link("bob", 2.0, "0 0 -0.5", 0.02, "") + &joint("spherical", "base", "bob", "0 0 1", "");
    // A conical pendulum 60° out turns at √(m g l / (m l² cos θ)), since its own inertia is alike about all axes.
    let tilt = std::f64::consts::FRAC_PI_3;
    let rate = (GRAVITY / 0.25_f64).sqrt();
    let mut run = Run::with_urdf(&format!("step = 0.0005\n{ROBOT}"), &elements);
    for (axis, position, velocity) in
        [("rx", 0.0, -rate * tilt.sin()), ("ry", tilt, 0.0), ("rz", 0.0, rate * tilt.cos())]
    {
        run.simulation
            .set_joint(run.simulation.model().joint(&format!("r.bob.{axis}")).unwrap(), position, velocity)
            .unwrap();
    }
    let height = |run: &Run| (run.pose("r.bob").rotation * Vector3::z()).z;
    let period = run.period(4.0, |run| {
        assert_near!(height(run), 0.5, 0.01);
        (run.pose("r.bob").rotation * Vector3::z()).y
    });
    assert_near!(period, std::f64::consts::TAU / rate, 0.005);

    // Its drive takes it the short way to a pose at which three hinges would be locked.
    let target = "target = { 'bob.rx' = 0.4, 'bob.ry' = 'pi/2', 'bob.rz' = -2 }";
    let mut run =
        Run::with_urdf(&format!("{ROBOT}controller = {{ stiffness = 200, damping = 20, {target} }}"), &elements);
    assert_near!(
        (run.advance(3.0).pose("r.bob").rotation.scaled_axis() - Vector3::new(0.4, std::f64::consts::FRAC_PI_2, -2.0))
            .norm(),
        0.0,
        1e-6
    );
}

#[test]
fn a_floating_joint_falls_freely_under_any_controller_and_a_planar_one_keeps_its_plane() {
    let body = link("body", 3.0, "0 0 0", 0.02, &collision_box("0.2 0.2 0.2", "0 0 0"));
    for base in ["fixed", "floating"] {
        let text = format!(
            "[ground]\n{ROBOT}base = '{base}'\nrpy = [0.3, 0, 0]\nclearance = 0.5\ncontroller = {{ bandwidth = 100 }}"
        );
        let mut run = Run::with_urdf(&text, &(body.clone() + &joint("floating", "base", "body", "0 0 1", "")));
        assert_near!(run.advance(0.2).velocity("r.body").linear.z, -0.2 * GRAVITY, 1e-6);
        assert_near!(run.advance(2.0).position("r.body").z, 0.1, 1e-5);
    }
    let mut run = Run::with_urdf(
        &format!("gravity = [1, 2, -9]\n{ROBOT}"),
        &(body + &joint("planar", "base", "body", "0 0 1", "")),
    );
    assert_near!((run.advance(1.0).velocity("r.body").linear - Vector3::new(1.0, 2.0, 0.0)).norm(), 0.0, 1e-9);
}
