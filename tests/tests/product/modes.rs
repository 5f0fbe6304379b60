//! Torque, velocity and prescribed joints, and controllers of one's own.

use stiction::*;
use stiction_tests::*;

/// A wheel of 0.1 kg·m² with a motor of 2 N·m.
fn wheel(controller: &str) -> Run {
    let elements =
        link("wheel", 1.0, "0 0 0", 0.1, "") + &joint("continuous", "base", "wheel", "0 0 1", "<limit effort='2'/>");
    Run::with_urdf(&format!("[[robot]]\nname = 'r'\nURDF\n[robot.controller]\n{controller}"), &elements)
}

#[test]
fn a_torque_accelerates_its_joint_up_to_the_effort_limit() {
    assert_near!(wheel("type = 'torque'\ntarget = 1.5").advance(1.0).joint("r.wheel").1, 15.0, 1e-9);
    assert_near!(wheel("type = 'torque'\ntarget = -7").advance(1.0).joint("r.wheel").1, -20.0, 1e-9);
    // A smooth rise has half its end for a mean.
    let mut run = wheel("type = 'torque'\n[[robot.waypoint]]\ntime = 1\njoints = { wheel = 1 }");
    assert_near!(run.advance(1.0).joint("r.wheel").1, 5.0, 0.03);
    assert_near!(run.effort("r.wheel"), 1.0, 1e-12);
}

#[test]
fn a_velocity_drive_uses_its_whole_effort_and_then_holds_its_speed() {
    for controller in
        ["type = 'velocity'\ntarget = 4", "stiffness = 50\ndamping = 0.1\nmodes = { wheel = 'velocity' }\ntarget = 4"]
    {
        let mut run = wheel(controller);
        assert_near!(run.advance(0.1).joint("r.wheel").1, 2.0, 1e-6);
        assert_near!(run.effort("r.wheel"), 2.0, 1e-9);
        assert_near!(run.advance(0.5).joint("r.wheel").1, 4.0, 1e-6);
    }
    // With a gain it is a first-order lag, of 0.1/0.25 s.
    assert_near!(
        wheel("type = 'velocity'\ntarget = 4\ndamping = 0.25").advance(0.4).joint("r.wheel").1,
        4.0 * (1.0 - (-1.0_f64).exp()),
        0.01
    );
}

#[test]
fn a_prescribed_joint_keeps_to_its_plan_and_reports_the_effort() {
    let mut run = wheel("type = 'prescribed'\nrate = 1\namplitude = 0.5\nfrequency = 2");
    let turn = 2.0 * std::f64::consts::TAU;
    run.step();
    for _ in 0..240 {
        let before = run.simulation.time();
        run.step();
        assert_near!(run.joint("r.wheel").0, before + STEP + 0.5 * (turn * (before + STEP)).sin(), 1e-8);
        assert_near!(run.effort("r.wheel"), -0.1 * 0.5 * turn * turn * (turn * before).sin(), 5e-3);
    }
}

#[test]
fn an_unbounded_drive_stops_at_its_joints_range() {
    let elements = link("arm", 1.0, "0 0 0", 0.1, "")
        + &joint("revolute", "base", "arm", "0 0 1", "<limit lower='-1' upper='1'/>");
    for controller in ["type = 'velocity', target = 3", "type = 'prescribed', rate = 3"] {
        let mut run =
            Run::with_urdf(&format!("[[robot]]\nname = 'r'\nURDF\ncontroller = {{ {controller} }}"), &elements);
        assert_near!(run.advance(1.0).joint("r.arm").0, 1.0, 1e-8);
        assert_eq!(run.unconverged, 0);
    }
}

#[test]
fn gains_from_inertia_give_a_critically_damped_joint() {
    let mut run = wheel("bandwidth = 4\ntarget = 0.5");
    assert_near!(run.advance(0.5).joint("r.wheel").0, 0.5 * (1.0 - 3.0 * (-2.0_f64).exp()), 2e-3);
}

#[test]
fn a_computed_torque_controller_gives_every_joint_the_acceleration_it_asks_for() {
    let mut arm = Robot::new("arm", stiction_scenario::load_robot("panda", &Default::default()).unwrap());
    (arm.without, arm.joints) = (vec!["panda_hand".into()], [("panda_joint4", -2.0), ("panda_joint6", 2.0)].into());
    (arm.dynamics.armature, arm.dynamics.damping, arm.dynamics.friction) = (0.1.into(), 0.0.into(), 0.0.into());
    let mut simulation = Simulation::new(Builder::default().with_robot(arm).build().unwrap());
    let joints: Vec<JointId> = simulation.model().joints().collect();
    let wanted = nalgebra::DVector::from_fn(7, |joint, _| 0.3 * joint as f64 - 1.0);
    let controller = |simulation: &mut Simulation| {
        let torques = simulation.mass_matrix(&joints) * &wanted + simulation.bias_forces(&joints);
        joints.iter().zip(&torques).try_for_each(|(&joint, &torque)| simulation.set_torque(joint, torque))
    };
    (0..240).for_each(|_| assert!(simulation.step_with(controller).unwrap().converged()));
    let velocities = nalgebra::DVector::from_fn(7, |joint, _| simulation.joint_velocity(joints[joint]));
    assert_near!((&velocities - &wanted).norm(), 0.0, 1e-9);

    let link = simulation.model().body("arm.panda_link7").unwrap();
    let twist = simulation.jacobian(link, &Default::default(), &joints) * velocities;
    assert_near!((twist - nalgebra::Vector6::from(simulation.velocity(link).to_array())).norm(), 0.0, 1e-12);
    let failure = simulation.step_with(|simulation| simulation.set_torque(joints[0], f64::NAN));
    assert!(failure.unwrap_err().to_string().contains("panda_joint1"));
}
