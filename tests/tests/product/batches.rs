//! Batches, and the masses and friction in which their members differ.

use stiction::nalgebra::Vector3;
use stiction::{Batch, Builder, CommandMode, Ground, Rollout, Simulation, State, Trajectories};
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

fn batch_of(model: impl Into<std::sync::Arc<stiction::Model>>, size: usize, threads: usize) -> Batch {
    let mut batch = Batch::new(model, size).unwrap();
    batch.set_threads(threads).unwrap();
    batch
}

fn puck() -> Builder {
    let puck =
        block("puck", [0.2, 0.2, 0.02], 1.0).with_friction(1.0).at([0.0, 0.0, 0.01]).moving([1.0, 0.0, 0.0], [0.0; 3]);
    Builder::default().with_ground(Ground::new(1.0)).with_body(puck)
}

#[test]
fn each_member_slides_and_weighs_as_its_own_friction_and_mass_say() {
    let mut batch = batch_of(puck().build().unwrap(), 4, 2);
    let puck = batch.model().body("puck").unwrap();
    let friction = |index: usize| 0.2 + 0.1 * index as f64;
    batch.map(|index, member| {
        // A pair has the geometric mean of its two values.
        member.set_friction(puck, friction(index).powi(2)).and(member.set_mass(puck, 2.0 + index as f64)).unwrap();
    });
    batch.step(240);
    for (index, member) in batch.members().iter().enumerate() {
        assert_near!(member.pose(puck).translation.x, 1.0 / (2.0 * friction(index) * GRAVITY), 1.0 / 240.0);
        assert_near!(member.contact_wrench(puck).linear.z, (2.0 + index as f64) * GRAVITY, 1e-4);
    }
    let used = batch.members()[3].state().clone();
    batch.reset(3);
    assert_eq!((batch.members()[3].mass(puck), batch.members()[3].friction(puck)), (1.0, 1.0));
    batch.restore(0, &State::from_bytes(&used.to_bytes()).unwrap()).unwrap();
    batch.step(1);
    assert_near!(batch.members()[0].contact_wrench(puck).linear.z, 5.0 * GRAVITY, 1e-4);
    assert_near!(batch.members()[3].contact_wrench(puck).linear.z, GRAVITY, 1e-4);
}

#[test]
fn a_heavier_link_needs_the_torque_of_its_weight() {
    let mut simulation = Simulation::new(Scenario::load("panda", &LoadOptions::default()).unwrap().model);
    let model = simulation.model().clone();
    let hand = model.body("panda.panda_hand").unwrap();
    let joints = model.joints().collect::<Vec<_>>();
    let mass = simulation.mass(hand);
    let before = simulation.gravity_forces(&joints);
    let energy = simulation.potential_energy();
    simulation.set_mass(hand, mass + 2.0).unwrap();
    // The added torque is that of 2 kg at the hand's centre of mass, which lies within 4 cm of its origin.
    let expected = simulation.jacobian(hand, &Vector3::zeros(), &joints).row(2).transpose() * (2.0 * GRAVITY);
    assert!(
        (simulation.gravity_forces(&joints) - before - &expected).amax() < 0.04 * 2.0 * GRAVITY
            && expected.amax() > 1.0
    );
    assert_near!(
        simulation.potential_energy() - energy,
        2.0 * GRAVITY * simulation.pose(hand).translation.z,
        0.04 * 2.0 * GRAVITY
    );
    for (mass, words) in [(0.0, "must be positive"), (f64::NAN, "not NaN")] {
        assert!(simulation.set_mass(hand, mass).unwrap_err().to_string().contains(words));
    }
    assert!(simulation.set_mass(model.body("ground").unwrap(), 1.0).unwrap_err().to_string().contains("no mass"));
}

#[test]
fn a_rollout_gives_the_bits_of_a_lone_simulation_on_any_number_of_threads() {
    let model = Scenario::load("laikago-drop", &LoadOptions::default().set("robots=2")).unwrap().model;
    let (joints, bodies): (Vec<_>, _) = (model.joints().take(3).collect(), [model.body("dog1").unwrap()]);
    let commands: Vec<f64> = (0..3 * 40 * 3).map(|index| 0.3 * f64::from(index).sin()).collect();
    let mut rollout = Rollout::new(40);
    (rollout.steps_per_tick, rollout.joints, rollout.commands, rollout.bodies) = (4, &joints, &commands, &bodies);
    let mut alone = Simulation::new(model.clone());
    let mut positions = Vec::new();
    for tick in commands[2 * 40 * 3..].chunks(3) {
        joints.iter().zip(tick).for_each(|(&joint, &target)| alone.set_target(joint, target).unwrap());
        (0..4).for_each(|_| _ = alone.step().unwrap());
        positions.extend_from_slice(alone.state().positions());
    }
    for threads in [1, 2, 8] {
        let mut batch = batch_of(model.clone(), 3, threads);
        let mut trajectories = Trajectories::default();
        batch.rollout(&rollout, &mut trajectories).unwrap();
        assert!(batch.members()[2].state() == alone.state() && batch.members()[1].state() != alone.state());
        assert_eq!(trajectories.positions[2 * positions.len()..], positions);
        assert_eq!(trajectories.poses[3 * 40 * 7 - 7..][..3], *alone.pose(bodies[0]).translation.vector.as_slice());
    }
}

#[test]
fn a_member_that_diverges_is_reported_and_spoils_no_other() {
    let mut batch = batch_of(puck().build().unwrap(), 3, 2);
    let mut trajectories = Trajectories::default();
    let puck = batch.model().body("puck").unwrap();
    batch.member_mut(1).set_load(puck, stiction::Force::new(Vector3::z() * 1e8, Vector3::zeros())).unwrap();
    batch.rollout(&Rollout::new(10), &mut trajectories).unwrap();
    // It gains 4e5 m/s a step, and 1e6 m/s is too fast.
    assert_eq!(batch.failure(1).map(|failure| (failure.step, &failure.bodies[0][..])), Some((3, "puck")));
    let lost: Vec<bool> = trajectories.velocities.chunks(6).map(|tick| tick[0].is_nan()).collect();
    assert_eq!(lost, (0..30).map(|tick| (12..20).contains(&tick)).collect::<Vec<_>>());
    assert!(batch.failure(0).is_none() && batch.members()[0].state() == batch.members()[2].state());
    batch.reset(1);
    batch.step(10);
    assert!(batch.failure(1).is_none() && batch.members()[1].state().velocities() == &trajectories.velocities[54..60]);
}

#[test]
fn wrong_commands_are_refused_before_anything_moves() {
    let model = Scenario::load("panda", &LoadOptions::default()).unwrap().model;
    let (mut batch, joints): (_, Vec<_>) = (Batch::new(model.clone(), 2).unwrap(), model.joints().take(1).collect());
    for (commands, words) in [
        (&[0.0; 3][..], "2 members × 2 ticks × 1 joints, not 3"),
        (&[0.0, 0.0, 0.0, f64::NAN], "member 1, tick 1, joint \"panda."),
    ] {
        let mut rollout = Rollout::new(2);
        (rollout.joints, rollout.commands, rollout.mode) = (&joints, commands, CommandMode::Torque);
        assert!(batch.rollout(&rollout, &mut Trajectories::default()).unwrap_err().to_string().contains(words));
        assert!(batch.members()[0].state() == model.initial_state());
    }
}

#[test]
fn a_batch_knows_of_steps_and_resets_that_its_members_take_by_themselves() {
    let mut batch = batch_of(puck().build().unwrap(), 2, 2);
    let puck = batch.model().body("puck").unwrap();
    batch.member_mut(1).set_load(puck, stiction::Force::new(Vector3::z() * 1e12, Vector3::zeros())).unwrap();
    let outcomes = batch.map(|_, member| member.step());
    assert_eq!((Ok(batch.report(0)), batch.failure(0)), (outcomes[0].as_ref(), None));
    assert_eq!(batch.failure(1), Some(outcomes[1].as_ref().unwrap_err()));
    batch.member_mut(1).reset();
    batch.step(1);
    assert_eq!((batch.failure(1), batch.members()[1].state().steps()), (None, 1));
}

#[test]
fn a_copy_of_a_batch_goes_on_bit_for_bit() {
    let mut batch = batch_of(puck().build().unwrap(), 2, 1);
    let puck = batch.model().body("puck").unwrap();
    batch.member_mut(1).set_friction(puck, 0.1).unwrap();
    batch.step(10);
    let mut copy = batch.clone();
    copy.set_threads(2).unwrap();
    assert!(copy.members()[1].contacts().eq(batch.members()[1].contacts()));
    batch.step(10);
    copy.step(10);
    assert!((0..2).all(|index| copy.members()[index].state() == batch.members()[index].state()));
}

#[test]
fn a_rollout_never_gives_a_quaternion_with_a_negative_scalar() {
    let model = weightless().with_body(block("top", [0.1; 3], 1.0).moving([0.0; 3], [0.0, 0.0, 7.0])).build().unwrap();
    let bodies = [model.body("top").unwrap()];
    let mut rollout = Rollout::new(240);
    let mut noted = Trajectories::default();
    rollout.bodies = &bodies;
    batch_of(model, 1, 1).rollout(&rollout, &mut noted).unwrap();
    for (tick, pose) in (1..).zip(noted.poses.chunks(7)) {
        assert_near!(pose[6], (3.5 * STEP * f64::from(tick)).cos().abs(), 1e-3);
    }
}
