//! A warmed-up step allocates nothing.

use crate::ALLOCATIONS;
use stiction::{Method, Simulation};
use stiction_scenario::{LoadOptions, Scenario};

#[test]
fn a_warmed_up_step_allocates_nothing() {
    for name in ["panda-pick", "laikago-drop", "incline", "heavy-stack"] {
        for method in Method::PRODUCTION {
            let scenario =
                Scenario::load(name, &LoadOptions::default().set(format!("solver.name={}", method.name()))).unwrap();
            let mut simulation = Simulation::new(scenario.model.clone());
            let mut run = || {
                simulation.restore(scenario.model.initial_state()).unwrap();
                let before = ALLOCATIONS.get();
                (0..scenario.steps).for_each(|_| _ = simulation.step().unwrap());
                ALLOCATIONS.get() - before
            };
            assert!(run() > 0, "the counter sees nothing");
            // Some buffers take turns, so a run may find the other of a pair still small.
            run();
            assert_eq!(run(), 0, "{name} with {}", method.name());
        }
    }
}

#[test]
fn cartesian_impedance_allocates_nothing_even_when_it_saturates() {
    let text = "duration = 1\n[[robot]]\nname = 'arm'\nurdf = 'panda'\njoints = { panda_joint4 = -2, panda_joint6 = 2 }\n\
        controller = { type = 'cartesian_impedance', link = 'panda_hand', stiffness = 1e5, posture_damping = 2 }\n\
        waypoint = [{ time = 0.1, position = [0.4, 0.2, 0.4] }]";
    let model = Scenario::from_text(text, "test.toml", &LoadOptions::default()).unwrap().model;
    let mut simulation = Simulation::new(model.clone());
    let counts = [(); 3].map(|()| {
        simulation.restore(model.initial_state()).unwrap();
        let before = ALLOCATIONS.get();
        (0..240).for_each(|_| _ = simulation.step().unwrap());
        ALLOCATIONS.get() - before
    });
    assert_eq!(counts[2], 0);
}
