//! The quick mode of the property tests. `tests/examples/random_scenes.rs` is the long one.

use stiction::{Simulation, pose};
use stiction_tests::random::{Kind, Scene, Survey, audit};
use stiction_tests::{GRAVITY, Run, joint, link};

#[test]
fn random_scenes_obey_the_laws_of_physics() {
    let (mut all, mut hand_sized) = (Survey::default(), Survey::default());
    // The further seeds each once showed a kind of fault.
    for scene in (0..120).chain([135, 158, 219, 281, 291, 356, 1016, 1452, 1506, 1836, 1922]).map(Scene::new) {
        let audit = audit(&scene, |_, _, _| {});
        all.add(&scene, &audit);
        if scene.is_hand_sized {
            hand_sized.add(&scene, &audit);
        }
    }
    assert!(all.faults.is_empty(), "{:#?}", all.faults);
    assert!(100 * hand_sized.unconverged < hand_sized.steps && hand_sized.penetration < 2e-3, "{hand_sized}");
}

/// Chaos parts the two in the end, so they are compared just after the first impact.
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
            twins.iter_mut().for_each(|twin| _ = twin.step().unwrap());
            impacts += usize::from(twins[0].contacts().any(|contact| contact.force.norm() > 0.0));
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

#[test]
fn a_limp_double_pendulum_gains_no_energy() {
    let arm = |name: &str, parent: &str, place: &str| {
        link(name, 1.0, "0.3 0 0", 1e-3, "")
            + &joint("continuous", parent, name, "0 1 0", &format!("<origin xyz='{place}'/>"))
    };
    let mut run = Run::with_urdf(
        "[[robot]]\nname = 'pendulum'\nURDF",
        &(arm("upper", "base", "0 0 0") + &arm("lower", "upper", "0.3 0 0")),
    );
    // It starts level, and could fall by 0.3 m and 0.6 m. A first-order step is off by half a step's work of gravity.
    let (most, mut lowest, mut highest) = (0.9 * GRAVITY, 0.0_f64, 0.0_f64);
    for _ in 0..14_400 {
        run.step();
        let energy = (run.simulation.kinetic_energy() + run.simulation.potential_energy()) / most;
        (lowest, highest) = (lowest.min(energy), highest.max(energy));
    }
    // Its whips are coarse steps, which err towards a loss.
    assert!(highest < 0.02 && lowest > -0.2, "in a minute its energy went from {lowest} to {highest}");
}
