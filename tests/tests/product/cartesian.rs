//! Cartesian impedance, Cartesian waypoints and inverse kinematics, on a Panda.

use stiction::nalgebra::Vector3;
use stiction::{Force, Goal, Method, Pose, RobotTree};
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};
use stiction_scenario::{LoadOptions, Scenario, load_robot};
use stiction_tests::{GRAVITY, Run, STEP, assert_near};

/// A Panda whose tool points down at (0.45, 0, 0.3).
const PANDA: &str = r#"
duration = 1
[[robot]]
name = "arm"
urdf = "panda"
joints = { panda_joint2 = -0.4, panda_joint4 = -2.2, panda_joint6 = 1.8, panda_joint7 = 0.785 }
start = { link = "panda_hand_tcp", position = [0.45, 0, 0.3], rpy = ["pi", 0, 0] }
"#;
const JOINT: &str = "[robot.controller]\nstiffness = 20000\ndamping = 400\n";
const CARTESIAN: &str = r#"
[robot.controller]
type = "cartesian_impedance"
link = "panda_hand_tcp"
stiffness = [1000, 2000, 4000, 30, 60, 90]
damping = [150, 200, 300, 3, 4, 5]
posture_stiffness = 20
posture_damping = 4
"#;
const TOOL: &str = "arm.panda_hand_tcp";

fn options(overrides: &[&str]) -> LoadOptions {
    overrides.iter().fold(LoadOptions::default(), |options, assignment| options.set(*assignment))
}

fn panda(more: &[&str], overrides: &[&str]) -> Run {
    Run::from_text(&format!("{PANDA}{}", more.concat()), &options(overrides))
}

/// The shift and the turn from one pose to another, in the axes of the first.
fn deflection(from: &Pose, to: &Pose) -> [f64; 6] {
    let relative = from.inverse() * to;
    let turn = stiction::nalgebra::UnitQuaternion::from_rotation_matrix(&relative.rotation).scaled_axis();
    stiction::Motion::new(relative.translation.vector, turn).to_array()
}

fn largest(values: [f64; 6]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

#[test]
fn each_axis_of_the_target_frame_yields_by_force_over_stiffness() {
    for (axis, stiffness) in [1000.0, 2000.0, 4000.0, 30.0, 60.0, 90.0].into_iter().enumerate() {
        let mut run = panda(&[CARTESIAN], &["robot.arm.start.rpy=[2.8, 0.2, 0.5]"]);
        let controller = run.simulation.model().cartesian("arm").unwrap();
        let start = run.pose(TOOL);
        let load = if axis < 3 { 10.0 } else { 1.0 };
        let none = Vector3::zeros();
        let vector = start.rotation * Vector3::ith(axis % 3, load);
        let wrench = if axis < 3 { Force::new(vector, none) } else { Force::new(none, vector) };
        run.simulation.set_cartesian_wrench(controller, wrench).unwrap();
        for (other, moved) in deflection(&start, &run.advance(6.0).pose(TOOL)).into_iter().enumerate() {
            assert_near!(moved, if other == axis { load / stiffness } else { 0.0 }, 1e-6);
        }
        assert_eq!(run.unconverged, 0);
    }
}

#[test]
fn waypoints_lead_along_straight_lines_under_either_controller() {
    let waypoints = "[[robot.waypoint]]\ntime = 2\nlink = 'panda_hand_tcp'\nposition = [0.55, 0.2, 0.1]\nrpy = ['pi', 0, 0.6]\n\
        [[robot.waypoint]]\ntime = 2.5\njoints = { panda_finger_joint1 = 0.03 }\n\
        [[robot.waypoint]]\ntime = 4\nposition = [0.55, -0.1, 0.1]\n";
    let stiff = ["robot.arm.controller.stiffness=1e5", "robot.arm.controller.posture_stiffness=200"];
    for mut run in [panda(&[JOINT, waypoints], &[]), panda(&[CARTESIAN, waypoints], &stiff)] {
        let start = Vector3::new(0.45, 0.0, 0.3);
        let corner = Vector3::new(0.55, 0.2, 0.1);
        for _ in 0..480 {
            run.step();
            assert_near!((run.position(TOOL) - start).cross(&(corner - start).normalize()).norm(), 0.0, 1e-4);
        }
        assert_near!((run.advance(0.5).position(TOOL) - corner).norm(), 0.0, 1e-5);
        let end = stiction::pose([0.55, -0.1, 0.1], [std::f64::consts::PI, 0.0, 0.6]);
        assert_near!(largest(deflection(&end, &run.advance(2.0).pose(TOOL))), 0.0, 1e-5);
        assert_near!(run.joint("arm.panda_finger_joint2").0, 0.03, 1e-4);
    }
}

#[test]
fn a_robot_mounted_halfway_does_not_disturb_the_task() {
    let second = "[[robot]]\nname = 'second'\nurdf = 'panda'\nmount = 'arm.panda_link3'\nposition = [0, 0, 0.1]\n\
        without = ['panda_link2']\n[robot.controller]\nstiffness = 100\ndamping = 10\n\
        [[robot.waypoint]]\ntime = 0.5\njoints = { panda_joint1 = 1 }\n";
    let mut run = panda(&[CARTESIAN, second], &[]);
    let model = run.simulation.model().clone();
    let start = run.pose(TOOL);
    assert_eq!(model.dofs(), 10);
    assert_eq!(model.body_owner_name(model.body("second").unwrap()), "second");
    assert_eq!(model.joint_owner_name(model.joint("second.panda_joint1").unwrap()), "second");
    assert!(model.body("second.panda_hand").is_err());
    assert_near!(largest(deflection(&start, &run.advance(12.0).pose(TOOL))), 0.0, 1e-6);
    assert_near!(run.joint("second.panda_joint1").0, 1.0, 1e-5);
    assert_near!(deflection(&run.pose("arm.panda_link3"), &run.pose("second"))[2], 0.1, 1e-12);
    assert_eq!(run.unconverged, 0);
}

#[test]
fn a_feed_forward_wrench_presses_on_the_ground_with_its_force() {
    for method in [Method::Auto, Method::Canal, Method::SubAdmm] {
        let solver = format!("solver.name={}", method.name());
        let overrides = [
            &solver,
            "ground.friction=0",
            "robot.arm.start.position.2=0.02",
            "robot.arm.controller.stiffness.2=0",
            "robot.arm.controller.wrench=[0, 0, -25, 0, 0, 0]",
        ];
        let mut run = panda(&[CARTESIAN], &overrides);
        run.advance(4.0);
        assert_near!(run.force("ground").z, -25.0, 1e-3);
        assert!(run.unconverged < 30, "{}", run.unconverged);
    }
}

#[test]
fn stiff_gains_settle_with_no_damper() {
    for gain in ["1e5", "1e8"] {
        let stiffness = format!("robot.arm.controller.stiffness={gain}");
        let mut run = panda(&[CARTESIAN], &[&stiffness, "robot.arm.controller.damping=0"]);
        let controller = run.simulation.model().cartesian("arm").unwrap();
        let target = run.pose(TOOL) * stiction::pose([0.002, -0.001, 0.001], [0.0, 0.01, 0.0]);
        run.simulation.set_cartesian_target(controller, &target).unwrap();
        assert_near!(largest(deflection(&target, &run.advance(6.0).pose(TOOL))), 0.0, 1e-7);
        assert_near!(run.simulation.kinetic_energy(), 0.0, 1e-9);
        assert_eq!(run.unconverged, 0);
    }
}

#[test]
fn the_posture_moves_the_elbow_but_not_the_hand() {
    let mut run = panda(&[CARTESIAN], &["robot.arm.controller.target.panda_joint1=1"]);
    let hand = run.pose(TOOL);
    let elbow = run.position("arm.panda_link4");
    // While the elbow swings, its inertial forces do act on the hand.
    for _ in 0..2400 {
        run.step();
        assert_near!((run.position(TOOL) - hand.translation.vector).norm(), 0.0, 3e-3);
    }
    assert!((run.position("arm.panda_link4") - elbow).norm() > 0.03);
    assert_near!(largest(deflection(&hand, &run.pose(TOOL))), 0.0, 1e-6);
}

/// The torques come from the motion, by inverse dynamics, and not from the controller's own account.
#[test]
fn effort_limits_hold_while_a_far_target_saturates_them() {
    let description = load_robot("panda", &Default::default()).unwrap();
    let tree = RobotTree::fixed(&description, Pose::identity()).tree;
    let mut kinematics = Kinematics::default();
    let mut workspace = Workspace::default();
    let mut torques = [0.0; 9];
    for posture in ["posture_damping=4", "posture_damping=0"] {
        let posture = format!("robot.arm.controller.{posture}");
        let gains = "robot.arm.controller.damping=[1e4, 1e4, 1e4, 100, 100, 100]";
        let stiffness = "robot.arm.controller.stiffness=[1e5, 1e5, 1e5, 1e3, 1e3, 1e3]";
        let mut run = panda(&[CARTESIAN], &[stiffness, gains, &posture, "robot.arm.controller.posture_stiffness=0"]);
        let model = run.simulation.model().clone();
        let target = run.pose(TOOL) * stiction::pose([0.1, 0.15, -0.1], [0.0, 0.0, 0.3]);
        run.simulation.set_cartesian_target(model.cartesian("arm").unwrap(), &target).unwrap();
        let mut highest = 0.0_f64;
        for _ in 0..if posture.ends_with('0') { 60 } else { 720 } {
            let before = run.simulation.state().clone();
            run.step();
            let old = before.velocities();
            let new = run.simulation.state().velocities();
            let rates: Vec<f64> = old.iter().zip(new).map(|(old, new)| (new - old) / STEP).collect();
            dynamics::forward_kinematics(&tree, before.positions(), &mut kinematics);
            let gravity = Vector3::new(0.0, 0.0, -GRAVITY);
            dynamics::inverse_dynamics(&tree, &kinematics, old, &rates, &gravity, &mut workspace, &mut torques);
            for (index, (described, joint)) in description.moving_joints().zip(model.joints()).enumerate().take(7) {
                let torque = torques[index] + described.damping * new[index];
                assert_near!(run.simulation.joint_effort(joint), torque, 1e-6);
                highest = highest.max(torque.abs() / described.effort_limit.unwrap());
            }
        }
        assert_near!(highest, 1.0, 1e-7);
        assert!(posture.ends_with('0') || largest(deflection(&target, &run.pose(TOOL))) < 1e-5);
    }
}

#[test]
fn a_snapshot_holds_the_cartesian_controller() {
    let mut run = panda(&[CARTESIAN], &["robot.arm.controller.wrench=[5, 0, 0, 0, 0, 1]"]);
    let snapshot = run.advance(0.1).simulation.state().clone();
    let expected = run.advance(0.2).simulation.state().clone();
    let controller = run.simulation.model().cartesian("arm").unwrap();
    run.simulation.set_cartesian_gains(controller, [1.0; 6], [1.0; 6]).unwrap();
    assert!(run.simulation.set_cartesian_gains(controller, [-1.0; 6], [1.0; 6]).is_err());
    run.advance(0.1).simulation.restore(&snapshot).unwrap();
    assert_eq!(run.advance(0.2).simulation.state(), &expected);
}

#[test]
fn inverse_kinematics_finds_the_poses_that_joints_give() {
    let mut run = panda(&[], &[]);
    let model = run.simulation.model().clone();
    // This finger mimics the other.
    let link = model.body("arm.panda_rightfinger").unwrap();
    let joints = model.joints_to(link);
    let seed = model.initial_state().positions();
    let ranges: Vec<_> =
        load_robot("panda", &Default::default()).unwrap().moving_joints().map(|joint| joint.range.unwrap()).collect();
    let mut pose_at = |values: &[f64]| {
        joints.iter().zip(values).for_each(|(&joint, &value)| run.simulation.set_joint(joint, value, 0.0).unwrap());
        run.simulation.pose(link)
    };
    for trial in 0..20 {
        let value = |index: usize| seed[index] + 0.8 * ((trial * 8 + index) as f64).powi(2).sin();
        let pose = pose_at(&Vec::from_iter((0..8).map(|index| value(index).clamp(ranges[index][0], ranges[index][1]))));
        let found = model.inverse_kinematics(&[Goal::new(link, &pose)], &joints, seed).unwrap();
        assert_near!(largest(deflection(&pose, &pose_at(&found))), 0.0, 1e-6);
        assert!(found.iter().zip(&ranges).all(|(value, range)| (range[0]..=range[1]).contains(value)));
    }
    let far = Goal::new(link, &stiction::pose([3.0, 0.0, 0.3], [0.0; 3]));
    assert!(model.inverse_kinematics(&[far], &joints, seed).unwrap_err().to_string().contains("m and"));
    assert!(model.inverse_kinematics(&[far], &joints, &[]).is_err());
}

#[test]
fn bad_control_is_explained() {
    let waypoint = |keys: &str| format!("[[robot.waypoint]]\ntime = 1\n{keys}\n");
    let tool = "link = 'panda_hand_tcp'\n";
    let hand = |keys: &str| format!("[[robot]]\nname = 'hand'\nurdf = 'panda'\n{keys}");
    let cartesian = |keys: &str| format!("[robot.controller]\ntype = 'cartesian_impedance'\n{keys}");
    for (text, words) in [
        ("without = ['panda_hnd']".into(), &["arm", "without", "\"panda_hnd\"", "\"panda_hand\""][..]),
        ("without = ['panda_link0']".into(), &["without", "root"]),
        ("without = ['panda_leftfinger']".into(), &["panda_finger_joint2", "mimics"]),
        ("without = ['panda_hand']".into(), &["start", "panda_hand_tcp"]),
        ("mount = 'arm.panda_link8'".into(), &["mount", "earlier robot"]),
        (hand("mount = 'arm.panda_lnk8'"), &["hand", "mount", "\"arm.panda_link8\""]),
        (hand("mount = 'arm.panda_link8'\nbase = 'floating'"), &["hand", "floating"]),
        (hand("start = { link = 'panda_hand', position = [2, 0, 0] }"), &["hand", "start", "remain"]),
        (hand("start = { link = 'arm.panda_hand' }"), &["hand", "unknown link", "arm.panda_hand"]),
        (cartesian(""), &["bad.toml:8", "controller", "`link` is missing"]),
        (cartesian("link = 'panda_link0'"), &["controller", "no joint", "panda_link0"]),
        (cartesian("link = 'panda_rightfinger'"), &["controller", "mimics"]),
        (cartesian(&format!("{tool}stiffness = [1, 2, 3]")), &["bad.toml:11", "stiffness", "list of 6"]),
        (cartesian(&format!("{tool}damping = -3")), &["damping", "-3"]),
        (cartesian(&format!("{tool}posture_damping = -3")), &["posture_damping", "-3"]),
        (format!("{JOINT}wrench = [0, 0, 0, 0, 0, 0]"), &["bad.toml:11", "wrench"]),
        (JOINT.to_owned() + &waypoint("position = [0.4, 0, 0.3]"), &["waypoint 1", "`link` is missing"]),
        (JOINT.to_owned() + &waypoint(&format!("{tool}position = [2, 0, 0]")), &["waypoint 1", "remain"]),
        (JOINT.to_owned() + &waypoint(tool) + &waypoint(tool), &["waypoint 2", "`time`"]),
        (CARTESIAN.to_owned() + &waypoint("link = 'panda_link4'"), &["waypoint 1", "controller's", "panda_link4"]),
    ] {
        let loaded = Scenario::from_text(&format!("{PANDA}{text}"), "bad.toml", &LoadOptions::default());
        let message = loaded.err().unwrap_or_else(|| panic!("accepted: {text}")).to_string();
        assert!(words.iter().all(|word| message.contains(word)), "\"{message}\" lacks one of {words:?}");
    }
}
