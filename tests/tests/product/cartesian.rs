//! Cartesian impedance, Cartesian waypoints, inverse kinematics and mounted robots.

use stiction::nalgebra::Vector3;
use stiction::{Force, Pose};
use stiction_scenario::Options;
use stiction_tests::{Run, assert_near};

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

fn options(overrides: &[&str]) -> Options {
    overrides.iter().fold(Options::default(), |options, assignment| options.set(*assignment))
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
        let (controller, start) = (run.simulation.model().cartesian("arm").unwrap(), run.pose(TOOL));
        let (load, none) = (if axis < 3 { 10.0 } else { 1.0 }, Vector3::zeros());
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
        let (start, corner) = (Vector3::new(0.45, 0.0, 0.3), Vector3::new(0.55, 0.2, 0.1));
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
fn a_robot_mounts_on_a_pruned_one() {
    let second = "[[robot]]\nname = 'second'\nurdf = 'panda'\nmount = 'arm.panda_link3'\nposition = [0, 0, 0.1]\n\
        without = ['panda_link2']\n[robot.controller]\nstiffness = 100\ndamping = 10\n\
        [[robot.waypoint]]\ntime = 0.5\njoints = { panda_joint1 = 1 }\n";
    let mut run = panda(&[CARTESIAN, second], &[]);
    let (model, start) = (run.simulation.model().clone(), run.pose(TOOL));
    assert_eq!(model.dofs(), 10);
    assert_eq!(model.owner_name(model.body("second").unwrap()), "second");
    assert_eq!(model.joint_owner_name(model.joint("second.panda_joint1").unwrap()), "second");
    assert!(model.body("second.panda_hand").is_err());
    assert_near!(largest(deflection(&start, &run.advance(12.0).pose(TOOL))), 0.0, 1e-6);
    assert_near!(run.joint("second.panda_joint1").0, 1.0, 1e-5);
    assert_near!(deflection(&run.pose("arm.panda_link3"), &run.pose("second"))[2], 0.1, 1e-12);
    assert_eq!(run.unconverged, 0);
}
