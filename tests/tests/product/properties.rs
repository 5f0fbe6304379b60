//! The quick mode of the property tests. `tests/examples/random_scenes.rs` is the long one.

use stiction::{Simulation, pose};
use stiction_tests::random::{Kind, Scene, Survey};
use stiction_tests::{GRAVITY, Run, axle, link};

fn assert_lawful(seeds: &[u64], make: fn(u64) -> Scene) {
    let [hand_sized, others] = Survey::take(seeds, make, |_, _, _| {});
    let faults = [&hand_sized.faults[..], &others.faults].concat();
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(100 * hand_sized.unconverged < hand_sized.steps && hand_sized.penetration < 2e-3, "{hand_sized}");
    assert!(hand_sized.is_rarely_flagged(), "{:#?}", hand_sized.flagged);
}

#[test]
fn random_scenes_obey_the_laws_of_physics() {
    // The further seeds each once showed a kind of fault.
    let seeds: Vec<_> = (0..120).chain([135, 158, 219, 281, 291, 356, 961, 1016, 1452, 1506, 1836, 1922]).collect();
    assert_lawful(&seeds, Scene::new);
}

#[test]
fn random_scenes_in_motion_obey_the_laws_of_physics() {
    assert_lawful(&(0..120).collect::<Vec<_>>(), Scene::in_motion);
}

#[test]
fn random_scenes_with_flexible_bodies_obey_the_laws_of_physics() {
    assert_lawful(&(0..40).collect::<Vec<_>>(), Scene::soft);
}

/// Chaos parts the two in the end, so they are compared three steps or sub-steps after the first impact.
#[test]
fn a_scene_moves_the_same_after_it_is_turned_and_carried_away() {
    let mut differences = Vec::new();
    for scene in (0..200).map(Scene::new).filter(|scene| scene.is_hand_sized) {
        let motion = match scene.kind {
            Kind::Robots => pose([2400.0, -1800.0, 0.0], [0.0, 0.0, 2.0]),
            _ => pose([2000.0, -1000.0, 2000.0], [0.4, -1.1, 2.0]),
        };
        let mut twins =
            [scene.builder.clone(), scene.moved(&motion)].map(|builder| Simulation::new(builder.build().unwrap()));
        let mut impacts = 0;
        while impacts < 3 && twins[0].state().steps() < 60 {
            let [report, _] = twins.each_mut().map(|twin| twin.step().unwrap());
            impacts += report.substeps * usize::from(twins[0].contacts().any(|contact| contact.force.norm() > 0.0));
        }
        let model = twins[0].model();
        let difference = model.bodies().filter(|&body| model.body_moves(body)).fold(0.0, |most: f64, body| {
            let error = (motion * twins[0].pose(body)).inv_mul(&twins[1].pose(body));
            let turn = (error.rotation.matrix() - stiction::nalgebra::Matrix3::identity()).norm();
            most.max(error.translation.vector.norm() / scene.size()).max(turn)
        });
        differences.push((difference, scene.seed));
    }
    differences.sort_by(|first, second| second.0.total_cmp(&first.0));
    assert!(differences[0].0 < 1e-3, "{:?}", &differences[..10]);
}

/// A pendulum of equal arms starts level, and keeps its energy for a minute to 4% of what its fall could give.
fn assert_keeps_its_energy(arms: usize) {
    let arm = |number: usize| {
        let name = format!("arm{number}");
        let (parent, place) = if number == 1 { ("base".into(), 0.0) } else { (format!("arm{}", number - 1), 0.3) };
        link(&name, 1.0, "0.3 0 0", 1e-3, "") + &axle(&parent, &name, [place, 0.0, 0.0], [0.0, 1.0, 0.0])
    };
    let mut run = Run::with_urdf("[[robot]]\nname = 'pendulum'\nURDF", &(1..=arms).map(arm).collect::<String>());
    let most: f64 = (1..=arms).map(|number| 0.3 * number as f64 * GRAVITY).sum();
    // The velocities are half a step older than the positions, so the sum ripples by half a step's work of gravity.
    let (mut lowest, mut highest) = (0.0_f64, 0.0_f64);
    for _ in 0..14_400 {
        assert!(run.step().resolved, "unresolved at {} s", run.simulation.time());
        let energy = (run.simulation.kinetic_energy() + run.simulation.potential_energy()) / most;
        (lowest, highest) = (lowest.min(energy), highest.max(energy));
    }
    assert!(highest < 0.04 && lowest > -0.04, "in a minute its energy went from {lowest} to {highest}");
}

#[test]
fn a_limp_double_pendulum_keeps_its_energy() {
    assert_keeps_its_energy(2);
}

#[test]
fn a_limp_triple_pendulum_keeps_its_energy() {
    assert_keeps_its_energy(3);
}
