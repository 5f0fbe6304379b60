//! Targets, errors, wrenches, limits and poses.

use crate::{Recording, assert_near, built_in, step, written};
use stiction::nalgebra::{UnitQuaternion, Vector3};

/// The hand presses on a table with a constant 10 N and no spring along z, and a spring of its own pulls it along y.
const PRESSING: &str = "duration = 2
recording = { bodies = ['arm.panda_hand'] }
sensor = [{ name = 'wrist', type = 'wrench', body = 'arm.panda_hand' }]
body = [{ name = 'table', fixed = true, shape = { type = 'box', size = [0.3, 0.3, 0.1] }, position = [0.55, 0, 0.13], friction = 2 }]
[[robot]]
name = 'arm'
urdf = 'panda'
joints = { panda_joint2 = 0.1454, panda_joint4 = -2.2418, panda_joint6 = 2.3872, panda_joint7 = 0.785 }
waypoint = [{ time = 0.6 }, { time = 0.8, position = [0.5385, 0.002, 0.2] }]
[robot.controller]
type = 'cartesian_impedance'
link = 'panda_hand_tcp'
stiffness = [2000, 2000, 0, 50, 50, 50]
damping = [150, 150, DAMPING, 4, 4, 4]
wrench = [0, 0, -10, 0, 0, 0]
posture_stiffness = 20
posture_damping = 4";

#[test]
fn a_cartesian_controller_has_its_frames_its_error_and_the_wrench_of_its_law() {
    for damping in ["150", "0"] {
        let (recording, simulation) = Recording::run(&written(&PRESSING.replace("DAMPING", damping)), 480);
        let controller = simulation.model().cartesian("arm").unwrap();
        let point = simulation.cartesian_pose(controller);
        let target = simulation.cartesian_drive(controller).target;
        for (frame, pose) in [("point", point), ("target", target)] {
            let path = recording.vectors(&format!("world/controllers/arm/{frame}"), "Transform3D:translation");
            assert_near(path[120][0], pose.translation.vector.as_slice());
        }
        let shift = target.translation.vector - point.translation.vector;
        let turn = (UnitQuaternion::from(target.rotation) / UnitQuaternion::from(point.rotation)).scaled_axis();
        assert_near(recording.last("controllers/position_error/arm"), shift.as_slice());
        assert_near(recording.last("controllers/rotation_error/arm"), turn.as_slice());
        let [force, torque] =
            ["force", "torque"].map(|part| Vector3::from_vec(recording.last(&format!("controllers/{part}/arm"))));
        assert!(
            force.y > 1.0 && (force - Vector3::new(2000.0 * shift.x, 2000.0 * shift.y, -10.0)).norm() < 0.02,
            "{force}"
        );
        assert!((torque - 50.0 * turn).norm() < 0.005, "{torque}");
    }
}

#[test]
fn a_posture_is_no_target_and_each_plot_has_one_unit() {
    let (recording, simulation) = Recording::run(&written(&PRESSING.replace("DAMPING", "150")), 60);
    let model = simulation.model();
    assert_eq!(recording.children("motors/arm/angle/target"), [""; 0]);
    let positions: Vec<_> = model.joints().map(|joint| simulation.joint_position(joint)).collect();
    assert_eq!(recording.last("joints/first/arm/target")[..7], positions[..7]);
    assert_eq!(
        [recording.last("motors/arm/angle/position"), recording.last("motors/arm/travel/position")],
        [&positions[..7], &positions[7..]]
    );
    let efforts: Vec<_> = model.joints().map(|joint| simulation.joint_effort(joint)).collect();
    assert_eq!(
        [recording.last("motors/arm/torque/effort"), recording.last("motors/arm/force/effort")],
        [&efforts[..7], &efforts[7..]]
    );
    assert_eq!(recording.last("motors/arm/torque/limit"), [87.0, -87.0, 12.0, -12.0]);
    let reading = simulation.reading(model.sensor("wrist").unwrap());
    assert_eq!([recording.last("sensors/force/wrist"), recording.last("sensors/torque/wrist")].concat(), *reading);

    let hand = simulation.pose(model.body("arm.panda_hand").unwrap());
    assert_eq!(recording.last("poses/position/arm.panda_hand"), hand.translation.vector.as_slice());
    assert_eq!(recording.last("poses/rotation/arm.panda_hand"), <[f64; 3]>::from(hand.rotation.euler_angles()));
}

#[test]
fn a_target_ends_when_it_is_given_up_and_a_motor_at_its_limit_is_one_event() {
    let (recording, simulation) = Recording::with(&built_in("panda", &[]), |recorder, simulation| {
        let joint = simulation.model().joints().next().unwrap();
        simulation.set_target(joint, 0.001).unwrap();
        step(recorder, simulation, 24);
        simulation.set_torque(joint, 1000.0).unwrap();
        step(recorder, simulation, 12);
    });
    let targets = recording.scalars("motors/panda/angle/target/panda_joint1").concat();
    assert!(targets[..2] == [0.001; 2] && targets.len() == 3 && targets[2].is_nan(), "{targets:?}");
    let events = recording.events("the motor of \"panda.panda_joint1\" is at its limit of 87.0 N·m");
    assert_near(events.iter().map(|event| event.0), &[25.0 * simulation.model().step()]);
}
