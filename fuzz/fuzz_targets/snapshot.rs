//! A snapshot, which is restored and stepped if it is accepted. An input is either a whole one, or changes to a good
//! one: two bytes for a word's place, and eight for its new value. The checksum is always put right.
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
    let mut bytes = input.to_vec();
    if !input.starts_with(b"stiction") {
        bytes.clone_from(good);
        let words = bytes.as_chunks_mut::<8>().0;
        for [low, high, word @ ..] in input.as_chunks::<10>().0 {
            words[usize::from(u16::from_le_bytes([*low, *high])) % words.len()] = *word;
        }
    }
    if let Some((contents, checksum)) = bytes.split_last_chunk_mut() {
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        *checksum = contents.iter().fold(0xcbf2_9ce4_8422_2325, mix).to_le_bytes();
    }
    let Ok(state) = State::from_bytes(&bytes) else { return };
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
