//! Changing the world while it runs.

use stiction::nalgebra::Vector3;
use stiction::{BodyId, Force, JointParameter, Motion, Simulation, State, pose};
use stiction_tests::*;

const SCENE: &str = r#"
[ground]
[[body]]
name = "cube"
shape = { type = "box", size = [0.04, 0.04, 0.04] }
mass = 0.5
position = [0.5, 0.3, 0.12]
[[body]]
name = "jig"
shape = { type = "box", size = [0.1, 0.1, 0.1] }
fixed = true
position = [0.5, 0.3, 0.05]
[[body]]
name = "belt"
shape = { type = "box", size = [0.4, 0.4, 0.1] }
position = [2, 0, 0.05]
motion = { velocity = [0, 0.1, 0] }
[[robot]]
name = "arm"
urdf = "panda"
joints = { panda_joint2 = -0.4, panda_joint4 = -2.2, panda_joint6 = 1.8 }
controller = { bandwidth = 60 }
[[sensor]]
name = "wrist"
type = "wrench"
body = "arm.panda_hand"
"#;

fn scene() -> (Run, [BodyId; 5]) {
    let mut run = Run::scene(SCENE);
    let bodies =
        ["cube", "jig", "belt", "arm", "arm.panda_hand"].map(|name| run.simulation.model().body(name).unwrap());
    run.advance(0.1);
    (run, bodies)
}

/// In the world's axes.
fn wrist_force(run: &Run) -> Vector3<f64> {
    run.pose("arm.panda_hand").rotation * Vector3::from_column_slice(&run.reading("wrist")[..3])
}

#[test]
fn a_load_on_a_link_is_borne_by_the_joints_and_felt_by_the_wrist() {
    let (mut run, [.., hand]) = scene();
    let weight = wrist_force(&run);
    let joints = run.simulation.model().joints_to(hand);
    let wrench = Force::new(Vector3::new(3.0, 20.0, -5.0), Vector3::new(0.0, 1.0, 0.5));
    let point = Vector3::new(0.0, 0.05, 0.1);
    run.simulation.set_load_at(hand, wrench, &point).unwrap();
    let simulation = &run.advance(2.0).simulation;
    let expected = simulation.gravity_forces(&joints)
        - simulation.jacobian(hand, &point, &joints).tr_mul(&stiction::nalgebra::Vector6::from(wrench.to_array()));
    joints
        .iter()
        .zip(&expected)
        .for_each(|(&joint, &effort)| assert_near!(simulation.joint_effort(joint), effort, 1e-5));
    assert_near!((wrist_force(&run) - weight - wrench.linear).norm(), 0.0, 1e-5);
    assert_eq!(run.simulation.load(hand).unwrap(), wrench);
}

#[test]
fn a_force_beside_the_centre_of_mass_also_turns_a_body() {
    let mut run = Run::new(&weightless().with_body(block("cube", [0.3; 3], 2.0)), Default::default());
    let cube = run.simulation.model().body("cube").unwrap();
    run.simulation.set_load_at(cube, Force::new(Vector3::y() * 4.0, Vector3::zeros()), &(Vector3::x() * 0.1)).unwrap();
    run.step();
    assert_near!(run.velocity("cube").linear.y, 4.0 / 2.0 * STEP, 1e-12);
    assert_near!(run.velocity("cube").angular.z, 0.4 / (2.0 * 0.09 / 6.0) * STEP, 1e-9);
}

#[test]
fn a_placed_fixture_carries_there_and_no_longer_where_it_was() {
    let (mut run, [cube, jig, ..]) = scene();
    assert_near!(run.simulation.contact_force(&[cube], &[jig]).z, 0.5 * GRAVITY, 1e-5);
    run.simulation.place(jig, &pose([1.0, 1.0, 0.25], [0.0; 3]), &Motion::ZERO).unwrap();
    assert_eq!(run.force("cube"), Vector3::zeros());
    assert_near!(run.advance(1.0).position("cube").z, 0.02, 1e-6);
    run.simulation.place(cube, &pose([1.0, 1.0, 0.4], [0.0; 3]), &Motion::ZERO).unwrap();
    assert!(run.simulation.contacts().all(|contact| !contact.bodies.contains(&cube)));
    assert_near!(run.advance(1.0).position("cube").z, 0.32, 1e-6);
    assert!(
        run.simulation.place(jig, &pose([0.0; 3], [0.0; 3]), &Motion::new(Vector3::x(), Vector3::zeros())).is_err()
    );
    run.simulation.reset();
    assert_near!(run.advance(0.5).position("cube").z, 0.12, 1e-6);
}

#[test]
fn a_fixed_robot_and_a_prescribed_body_can_be_placed() {
    let (mut run, [cube, _, belt, arm, hand]) = scene();
    let reach = run.pose("arm.panda_hand");
    let there = pose([-1.0, 0.0, 0.2], [0.0, 0.3, 1.0]);
    run.simulation.set_mass(hand, 2.0).unwrap();
    run.simulation.place(arm, &there, &Motion::ZERO).unwrap();
    run.simulation
        .place(belt, &pose([0.0, 3.0, 0.05], [0.0; 3]), &Motion::new(Vector3::x() * 0.2, Vector3::zeros()))
        .unwrap();
    run.simulation.place(cube, &pose([0.0, 3.0, 0.12], [0.0; 3]), &Motion::ZERO).unwrap();
    assert_near!((run.advance(1.0).position("arm.panda_hand") - (there * reach).translation.vector).norm(), 0.0, 1e-6);
    assert_near!(run.position("belt").x, 0.2, 1e-9);
    assert_near!(run.velocity("cube").linear.x, 0.2, 1e-6);
    assert!(run.simulation.place(hand, &there, &Motion::ZERO).is_err());
}

#[test]
fn nothing_touches_or_sees_a_disabled_body() {
    let (mut run, [cube, jig, belt, arm, _]) = scene();
    let joint = run.simulation.model().joint("arm.panda_joint2").unwrap();
    [jig, belt, arm].into_iter().for_each(|body| run.simulation.set_enabled(body, false).unwrap());
    run.simulation.set_target(joint, 0.3).unwrap();
    let stopped = ["belt", "arm.panda_hand"].map(|name| run.pose(name));
    assert_near!(run.advance(1.0).position("cube").z, 0.02, 1e-6);
    assert_eq!(["belt", "arm.panda_hand"].map(|name| run.pose(name)), stopped);
    let hit = run.simulation.raycast(&[Vector3::new(0.5, 0.3, 1.0)], &[-Vector3::z()], &[]).unwrap()[0].unwrap();
    assert!(hit.body == cube && run.simulation.distance(&[cube], &[jig]).is_none());

    run.simulation.set_enabled(cube, false).unwrap();
    run.simulation.place(cube, &pose([0.5, 0.3, 0.5], [0.0; 3]), &Motion::ZERO).unwrap();
    assert_eq!(run.advance(0.5).position("cube").z, 0.5);
    [cube, jig, arm].into_iter().for_each(|body| run.simulation.set_enabled(body, true).unwrap());
    assert_near!(run.advance(2.0).position("cube").z, 0.12, 1e-6);
    assert_near!(run.joint("arm.panda_joint2").0, 0.3, 1e-5);
}

#[test]
fn an_attached_body_is_carried_with_its_weight_and_falls_when_detached() {
    let (mut run, [cube, .., hand]) = scene();
    let weight = wrist_force(&run);
    let joint = run.simulation.model().joint("arm.panda_joint1").unwrap();
    // It overlaps the hand, which must not push it out.
    let grip = pose([0.0, 0.0, 0.05], [0.1, 0.2, 0.3]);
    run.simulation.place(cube, &(run.pose("arm.panda_hand") * grip), &Motion::ZERO).unwrap();
    run.simulation.attach(cube, hand).unwrap();
    run.simulation.set_joint(run.simulation.model().joint("arm.panda_finger_joint1").unwrap(), 0.04, 0.0).unwrap();
    run.simulation.set_target(run.simulation.model().joint("arm.panda_finger_joint1").unwrap(), 0.04).unwrap();
    run.simulation.set_target(joint, -1.0).unwrap();
    let slip = |run: &Run| (run.position("cube") - (run.pose("arm.panda_hand") * grip).translation.vector).norm();
    assert_near!(slip(run.advance(3.0)), 0.0, 1e-6);
    assert_near!((wrist_force(&run) - weight).z, -0.5 * GRAVITY, 1e-4);
    run.simulation.set_joint(joint, -2.0, 0.0).unwrap();
    assert_near!(slip(&run), 0.0, 1e-9);
    assert!(run.simulation.set_enabled(cube, false).is_err() && run.simulation.attach(cube, cube).is_err());
    run.simulation.detach(cube);
    assert!(run.advance(2.0).position("cube").z < 0.04);
}

#[test]
fn a_joints_parameters_act_as_if_the_model_had_them() {
    let keys = "dynamics = { armature = 0.3, damping = 2, friction = 0.5, effort_limit = 20, velocity_limit = 1, stall_effort = 60 }\ncontroller";
    let [mut changed, mut built] = [SCENE.into(), SCENE.replace("controller", keys)]
        .map(|text: String| Run::scene(&text.replace("bandwidth = 60", "stiffness = 300, target = 0.02")));
    use JointParameter::*;
    for joint in built.simulation.model().joints() {
        for parameter in [Armature, Damping, Friction, EffortLimit, VelocityLimit, StallEffort] {
            changed
                .simulation
                .set_joint_parameter(joint, parameter, built.simulation.joint_parameter(joint, parameter))
                .unwrap();
        }
        assert!(changed.simulation.set_joint_parameter(joint, Damping, f64::NAN).is_err());
    }
    changed.advance(0.2).simulation.reset_keeping_parameters();
    assert_eq!(changed.advance(1.0).simulation.state().positions(), built.advance(1.0).simulation.state().positions());
}

#[test]
fn a_moved_centre_of_mass_tips_a_box_and_loads_a_joint() {
    let (mut run, [cube, .., hand]) = scene();
    let joints = run.simulation.model().joints_to(hand);
    let before = run.pose("cube");
    let loads = run.simulation.gravity_forces(&joints);
    let old = run.simulation.local_center_of_mass(hand);
    let new = old + Vector3::new(0.1, 0.0, 0.05);
    run.simulation.set_center_of_mass(hand, &new).unwrap();
    let lift = |point| {
        run.simulation.jacobian(hand, point, &joints).row(2).transpose() * (run.simulation.mass(hand) * GRAVITY)
    };
    assert_near!((run.simulation.gravity_forces(&joints) - loads - lift(&new) + lift(&old)).norm(), 0.0, 1e-10);

    run.simulation.set_center_of_mass(cube, &Vector3::new(0.015, 0.0, 0.0)).unwrap();
    assert_near!((run.advance(0.5).position("cube") - before.translation.vector).norm(), 0.0, 1e-6);
    assert_near!(run.simulation.contact_wrench(cube).angular.y, -0.015 * 0.5 * GRAVITY, 1e-5);
    run.simulation.set_center_of_mass(cube, &Vector3::new(0.025, 0.0, 0.0)).unwrap();
    run.simulation.reset_keeping_parameters();
    assert_near!((run.position("cube") - before.translation.vector).norm(), 0.0, 1e-6);
    assert!(run.advance(1.0).pose("cube").rotation.angle() > 1.0);
}

#[test]
fn every_change_is_in_the_state_and_leaves_the_model_alone() {
    let (mut run, [cube, jig, belt, _, hand]) = scene();
    let model = run.simulation.model().clone();
    let simulation = &mut run.simulation;
    simulation.place(jig, &pose([0.5, 0.28, 0.05], [0.0; 3]), &Motion::ZERO).unwrap();
    simulation.set_enabled(belt, false).unwrap();
    simulation.set_center_of_mass(cube, &Vector3::new(0.01, 0.0, 0.0)).unwrap();
    simulation.attach(cube, hand).unwrap();
    simulation.set_load(hand, Force::new(Vector3::z() * 5.0, Vector3::zeros())).unwrap();
    simulation.set_joint_parameter(model.joints().next().unwrap(), JointParameter::EffortLimit, f64::INFINITY).unwrap();
    let saved = run.advance(0.1).simulation.state().to_bytes();
    let mut copy = run.simulation.clone();
    let mut other = Simulation::new(model.clone());
    other.step().unwrap();
    other.restore(&State::from_bytes(&saved).unwrap()).unwrap();
    (0..120).for_each(|_| _ = (copy.step(), other.step()));
    assert!(run.advance(0.5).simulation.state() == other.state() && other.state() == copy.state());
    other.reset();
    (0..24).for_each(|_| _ = other.step());
    assert_eq!(other.state(), scene().0.simulation.state());
}

#[test]
fn set_state_undoes_reading_it() {
    let ((mut run, _), (mut other, _)) = (scene(), scene());
    run.simulation.set_target(run.simulation.model().joint("arm.panda_joint1").unwrap(), 1.0).unwrap();
    let state = run.advance(0.1).simulation.state().clone();
    other.simulation.set_state(state.positions(), state.velocities()).unwrap();
    assert_eq!(
        (other.simulation.state().positions(), other.simulation.state().velocities()),
        (state.positions(), state.velocities())
    );
    assert_eq!(other.pose("arm.panda_hand"), run.pose("arm.panda_hand"));
    assert!(other.simulation.set_state(&state.positions()[1..], state.velocities()).is_err());
    let message =
        other.simulation.set_state(&vec![0.0; state.positions().len()], state.velocities()).unwrap_err().to_string();
    assert!(message.contains("quaternion of \"cube\""), "{message}");
}

/// No trace of an earlier world may stay in the working memory.
#[test]
fn after_any_changes_a_restored_copy_goes_on_bit_for_bit() {
    let (mut run, bodies) = scene();
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..400 {
        let [body, other] = [0; 2].map(|_| bodies[random.usize(..5)]);
        let simulation = &mut run.simulation;
        let before = simulation.state().clone();
        let outcome = match random.u32(..12) {
            0..3 => simulation.place(body, &pose([0; 3].map(|_| 0.2 + random.f64()), [0.0; 3]), &Motion::ZERO),
            3..7 => simulation.set_enabled(body, random.bool()),
            7 => simulation.attach(body, other),
            8 => simulation.set_center_of_mass(body, &(Vector3::x() * 0.01 * random.f64())),
            9 => {
                simulation.reset_keeping_parameters();
                Ok(())
            }
            _ => {
                simulation.detach(body);
                Ok(())
            }
        };
        assert!(outcome.is_ok() || *simulation.state() == before);
        let mut copy = Simulation::new(simulation.model().clone());
        copy.restore(simulation.state()).unwrap();
        (0..3).for_each(|_| _ = (copy.step().unwrap(), simulation.step().unwrap()));
        assert!(copy.state() == simulation.state());
    }
}
