//! A snapshot, which is restored and stepped if it is accepted.
#![no_main]

use std::sync::{Arc, LazyLock};
use stiction::{Model, Simulation, State};
use stiction_scenario::{LoadOptions, Scenario};

const WORLD: &str = include_str!("../../tests/fixtures/format-1/world.toml");

static GOOD: LazyLock<(Arc<Model>, Vec<u8>)> = LazyLock::new(|| {
    let mut options = LoadOptions::default().set("solver.max_iterations=10");
    options.reading.disk = stiction_fuzz::fixtures();
    let model = Scenario::from_text(WORLD, "scene.toml", &options).unwrap().model;
    let mut simulation = Simulation::new(model.clone());
    let cube = model.body("cube").unwrap();
    simulation.set_mass(cube, 3.0).and(simulation.set_friction(cube, 0.2)).unwrap();
    (0..60).for_each(|_| _ = simulation.step().unwrap());
    (model, simulation.state().to_bytes())
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&GOOD), |input: &[u8]| {
    let (model, good) = &*GOOD;
    let Ok(state) = State::from_bytes(&stiction_fuzz::stored(input, good)) else { return };
    assert!(State::from_bytes(&state.to_bytes()).is_ok_and(|again| again == state));
    let mut simulation = Simulation::new(model.clone());
    if simulation.restore(&state).is_ok() {
        simulation.contacts().for_each(drop);
        for _ in 0..2 {
            let Ok(_) = simulation.step() else { break };
            let state = simulation.state();
            assert!(state.positions().iter().chain(state.velocities()).all(|value| value.is_finite()));
        }
        model.bodies().for_each(|body| _ = (simulation.pose(body), simulation.contact_wrench(body)));
        model.sensors().for_each(|sensor| _ = simulation.reading(sensor));
    }
});
