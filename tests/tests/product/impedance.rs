//! Cartesian impedance at full reach and at singularities, on two arms, and on a floating base.

use stiction::nalgebra::{UnitQuaternion, Vector3};
use stiction::{
    Batch, Builder, CartesianImpedance, ControlledLink, Force, JointParameter, Pose, Robot, Rollout, Simulation,
    Trajectories,
};
use stiction_scenario::load_robot;
use stiction_tests::*;

/// A weak posture against strong dampers creeps downhill for a minute or two.
const LONGEST: f64 = 300.0;

/// The links `PREFIX1` and so on of an arm with a shoulder, an elbow and a wrist, 0.9 m long.
fn arm(parent: &str, prefix: &str, joints: usize, side: f64) -> String {
    let axes = [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [0.0, 1.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
    let places =
        [[0.0, side, 0.1], [0.0, 0.0, 0.1], [0.35, 0.0, 0.0], [0.3, 0.0, 0.0], [0.08, 0.0, 0.0], [0.08, 0.0, 0.0]];
    let name = |index: usize| if index == 0 { parent.into() } else { format!("{prefix}{index}") };
    let one = |index: usize| {
        let mass = [3.0, 4.0, 2.0, 1.0, 1.0, 0.5][index];
        link(&name(index + 1), mass, "0.08 0 0", 0.01 * mass, "")
            + &axle(&name(index), &name(index + 1), places[index], axes[index])
    };
    (0..joints).map(one).collect()
}

/// The shift and the turn to a target, in its axes.
fn error(pose: &Pose, target: &Pose) -> [f64; 6] {
    let relative = target.inv_mul(pose);
    stiction::Motion::new(relative.translation.vector, UnitQuaternion::from(relative.rotation).scaled_axis()).to_array()
}

/// Returns the most energy that the arm ever had, over that which its springs started with; and when it came to rest.
///
/// A motor at its limit softens the springs, so that they hold less than their gains say. With limits, only the kinetic
/// energy counts, which is all the work that the motors have done.
fn settle(joints: usize, seed: u64, has_limits: bool) -> [f64; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
    let (description, tool) = match joints {
        7 => (load_robot("panda", &Default::default()).unwrap(), "panda_hand_tcp".into()),
        _ => (urdf(&arm("base", "l", joints, 0.0)), format!("l{joints}")),
    };
    let (linear, angular) = (10_f64.powf(between(2.3, 3.7)), 10_f64.powf(between(1.0, 2.0)));
    let stiffness: [f64; 6] = std::array::from_fn(|axis| if axis < 3 { linear } else { angular } * between(0.5, 1.0));
    let damping = std::array::from_fn(|axis| (stiffness[axis] * if axis < 3 { 12.0 } else { 0.3 }).sqrt());
    let mut controller = CartesianImpedance::new(tool, stiffness, damping);
    let posture = [0.0, 2.0, 20.0, 200.0][seed as usize % 4];
    (controller.posture.stiffness, controller.posture.damping) = (posture.into(), between(2.0, 10.0).into());
    let mut simulation = Simulation::new(
        Builder::default().with_robot(Robot::new("arm", description).with_controller(controller)).build().unwrap(),
    );
    let model = simulation.model().clone();
    let own = simulation.model().cartesian("arm").unwrap();
    for joint in model.joints().filter(|_| !has_limits) {
        simulation.set_joint_parameter(joint, JointParameter::EffortLimit, f64::INFINITY).unwrap();
    }
    let mut scatter = |simulation: &mut Simulation| {
        for joint in model.joints().take(joints) {
            let [low, high] = model.joint_range(joint).map(|end| end.clamp(-2.5, 2.5));
            simulation.set_joint(joint, between(low, high), 0.0).unwrap();
        }
    };
    scatter(&mut simulation);
    // Every other target is out of reach.
    let mut target = simulation.cartesian_pose(own);
    if seed % 8 < 4 {
        target.translation.vector *= 1.3 / target.translation.vector.norm();
    }
    scatter(&mut simulation);
    simulation.set_cartesian_target(own, &target).unwrap();

    let energy = |simulation: &Simulation| {
        let stretches = error(&simulation.cartesian_pose(own), &target).into_iter().zip(stiffness);
        simulation.kinetic_energy() + 0.5 * stretches.map(|(stretch, gain)| gain * stretch * stretch).sum::<f64>()
    };
    let bends =
        model.joints().take(joints).map(|joint| simulation.joint_position(joint) - simulation.drive(joint).target);
    let start = energy(&simulation) + 0.5 * posture * bends.map(|bend| bend * bend).sum::<f64>();
    let mut most = 0.0_f64;
    let mut moved = 0.0;
    while simulation.time() < (moved + 2.0_f64).min(LONGEST) {
        simulation.step().unwrap();
        most = most.max(if has_limits { simulation.kinetic_energy() } else { energy(&simulation) });
        if simulation.state().velocities().iter().any(|speed| speed.abs() > 0.01) {
            moved = simulation.time();
        }
    }
    [most / start, moved]
}

#[test]
fn with_a_fixed_target_an_arm_gains_no_energy_and_comes_to_rest() {
    let seeds = std::env::var("STICTION_SEEDS").map_or(64, |count| count.parse().unwrap());
    let arms = [(5, false), (6, false), (7, false), (7, true)].into_iter();
    let trials = arms.flat_map(|(joints, has_limits)| {
        (0..seeds).map(move |seed| (joints, has_limits, seed, settle(joints, seed, has_limits)))
    });
    let failures = Vec::from_iter(trials.filter(|(.., [energy, time])| *energy > 1.0 + 1e-3 || *time > LONGEST - 2.0));
    assert!(failures.is_empty(), "{} fail: {failures:.3?}", failures.len());
}

#[test]
fn a_stretched_arm_comes_to_rest() {
    for step in ["step = 0.001", ""] {
        let mut run = Run::scene(&format!(
            "{step}\n[[robot]]\nname = 'arm'\nurdf = 'panda'\njoints = {{ panda_joint2 = -0.4, panda_joint4 = -2.2, panda_joint6 = 1.8 }}
            controller = {{ type = 'cartesian_impedance', link = 'panda_hand_tcp', stiffness = [2000, 2000, 2000, 50, 50, 50], \
            damping = [150, 150, 150, 4, 4, 4], posture_stiffness = 20, posture_damping = 4 }}
            waypoint = [{{ time = 2, position = [0.85, 0, 0.35] }}]"
        ));
        assert!(run.advance(10.0).simulation.state().velocities().iter().all(|speed| speed.abs() < 1e-3));
        assert!(run.position("arm.panda_hand_tcp").x > 0.78);
    }
}

#[test]
fn an_arm_follows_a_path_through_a_singularity_calmly() {
    // The wrist's first and last axes line up halfway, and the arm is stretched there too.
    let mut run = Run::with_urdf(
        "[[robot]]\nname = 'arm'\nURDF\njoints = { l2 = -0.5, l3 = 1, l4 = -0.5 }
        controller = { type = 'cartesian_impedance', link = 'l6', stiffness = [2000, 2000, 2000, 50, 50, 50], \
        damping = [150, 150, 150, 4, 4, 4], posture_stiffness = 20, posture_damping = 2 }
        waypoint = [{ time = 2, position = [0.81, 0, 0.2] }, { time = 4, position = [0.6, 0, 0.2] }]",
        &arm("base", "l", 6, 0.0),
    );
    for _ in 0..1440 {
        run.step();
        assert!(run.simulation.state().velocities().iter().all(|speed| speed.abs() < 3.0));
    }
    assert_near!((run.position("arm.l6") - Vector3::new(0.6, 0.0, 0.2)).norm(), 0.0, 1e-5);
}

fn torso_with_two_arms() -> String {
    link("torso", 10.0, "0 0 0", 0.3, "")
        + &axle("base", "torso", [0.0; 3], [0.0, 0.0, 1.0])
        + &arm("torso", "l", 6, 0.3)
        + &arm("torso", "r", 6, -0.3)
}

#[test]
fn two_hands_on_one_torso_reach_their_own_targets() {
    let mut run = Run::with_urdf(
        "[[robot]]\nname = 'two'\nURDF\njoints = { '*2' = -0.8, '*3' = 1.6, '*4' = -0.8 }
        waypoint = [{ time = 1, link = 'l6', position = [0.6, 0.4, 0.3] }, { time = 1, link = 'r6', position = [0.5, -0.1, 0.1] }]
        [robot.controller]\ntype = 'cartesian_impedance'\nlinks = ['l6', { link = 'r6', stiffness = [4000, 4000, 4000, 50, 50, 50] }]
        stiffness = [2000, 2000, 2000, 50, 50, 50]\ndamping = [200, 200, 200, 4, 4, 4]\nposture_stiffness = 20\nposture_damping = 10",
        &torso_with_two_arms(),
    );
    assert_near!((run.advance(8.0).position("two.l6") - Vector3::new(0.6, 0.4, 0.3)).norm(), 0.0, 1e-5);
    assert_near!((run.position("two.r6") - Vector3::new(0.5, -0.1, 0.1)).norm(), 0.0, 1e-5);
    // Each yields by its own stiffness, and the other stays.
    let model = run.simulation.model().clone();
    run.simulation
        .set_load_at(
            model.body("two.r6").unwrap(),
            Force::new(Vector3::z() * 40.0, Vector3::zeros()),
            &Vector3::zeros(),
        )
        .unwrap();
    assert_near!(run.advance(8.0).position("two.r6").z, 0.1 + 40.0 / 4000.0, 1e-5);
    assert_near!(run.position("two.l6").z, 0.3, 1e-5);
    assert_eq!(Vec::from_iter(model.cartesians().map(|own| model.cartesian_name(own))), ["two.l6", "two.r6"]);
}

#[test]
fn a_floating_robot_reaches_in_either_frame_and_keeps_its_momentum() {
    for in_base_frame in [false, true] {
        let (stiffness, damping) = ([500.0, 500.0, 500.0, 20.0, 20.0, 20.0], [100.0, 100.0, 100.0, 3.0, 3.0, 3.0]);
        let mut controller = CartesianImpedance::new("l6", stiffness, damping);
        controller.others.push(ControlledLink::new("r6", stiffness, damping));
        controller.in_base_frame = in_base_frame;
        let elements = link("hull", 200.0, "0 0 0", 50.0, "") + &joint("fixed", "base", "hull", "0 0 1", "");
        let mut robot = Robot::new("two", urdf(&(elements + &arm("hull", "l", 6, 0.3) + &arm("hull", "r", 6, -0.3))));
        (robot.floating, robot.pose) = (true, stiction::pose([1.0, 2.0, 3.0], [0.3, 0.2, 1.0]));
        robot.joints = [("*2", -0.8), ("*3", 1.6), ("*4", -0.8)].into();
        let mut run = Run::new(&weightless().with_robot(robot.with_controller(controller)), Default::default());
        let model = run.simulation.model().clone();
        let hand = model.cartesian("two.l6").unwrap();
        let base = model.body("two").unwrap();
        let target = run.simulation.cartesian_pose(hand) * stiction::pose([0.05, 0.1, 0.0], [0.0; 3]);
        let centre = run.simulation.center_of_mass(base);
        run.simulation.set_cartesian_target(hand, &target).unwrap();
        run.advance(10.0);
        let reached = if in_base_frame { run.pose("two").inv_mul(&run.pose("two.l6")) } else { run.pose("two.l6") };
        assert!(error(&reached, &target).iter().all(|miss| miss.abs() < 1e-4));
        assert_near!((run.simulation.center_of_mass(base) - centre).norm(), 0.0, 1e-3);
    }
}

#[test]
fn a_rollout_of_cartesian_targets_is_the_same_as_setting_them() {
    let text = "[[robot]]\nname = 'arm'\nURDF\njoints = { l2 = -0.8, l3 = 1.6, l4 = -0.8 }
        controller = { type = 'cartesian_impedance', link = 'l6', stiffness = 200, damping = 20, delay = 0.0125 }";
    let mut alone = Run::with_urdf(text, &arm("base", "l", 6, 0.0)).simulation;
    let hand = [alone.model().cartesian("arm").unwrap()];
    let mut batch = Batch::new(alone.model().clone(), 2).unwrap();
    let start = alone.cartesian_pose(hand[0]);
    let targets =
        Vec::from_iter((0..10).map(|tick| start * stiction::pose([0.0, 0.01 * f64::from(tick), 0.0], [0.0; 3])));
    let mut rollout = Rollout::new(5);
    (rollout.cartesians, rollout.targets, rollout.steps_per_tick) = (&hand, &targets, 4);
    batch.rollout(&rollout, &mut Trajectories::default()).unwrap();
    for target in &targets[5..] {
        alone.set_cartesian_target(hand[0], target).unwrap();
        (0..4).for_each(|_| _ = alone.step().unwrap());
    }
    assert_eq!(batch.members()[1].state(), alone.state());
    assert_ne!(batch.members()[0].state(), alone.state());
}
