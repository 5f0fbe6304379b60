//! A scenario, and after it one override a line. A small one takes two steps.
#![no_main]

use stiction::Simulation;
use stiction_scenario::{LoadOptions, Scenario};

const MAX_DOFS: usize = 250;
const MAX_ITERATIONS: usize = 10;

const EXTREMES: &str = "0 0.5 1 2 7 40 1e-30 1e-12 1e-9 1e-6 1e-3 100 1e3 1e5 9e5 1e6 1e9 1e15 1e30 1e300";

// Changed bytes seldom leave good TOML, so every second change swaps one number for an extreme one.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let is_start = |&at: &usize| data[at].is_ascii_digit() && b" [(=-\"".contains(&data[at - 1]);
    let (starts, seed): (Vec<usize>, _) = ((1..size).filter(is_start).collect(), seed as usize);
    let extremes: Vec<&str> = EXTREMES.split(' ').collect();
    if seed % 2 == 1 && !starts.is_empty() {
        let start = starts[(seed >> 12) % starts.len()];
        let length = data[start..size].iter().take_while(|byte| b"0123456789.e-".contains(byte)).count();
        let extreme = extremes[(seed >> 1) % extremes.len()].as_bytes();
        let changed = [&data[..start], extreme, &data[start + length..size]].concat();
        if changed.len() <= max_size {
            data[..changed.len()].copy_from_slice(&changed);
            return changed.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let (text, overrides) = input.split_once("\n=====\n").unwrap_or((&input, ""));
    let mut options = LoadOptions::default().set(format!("solver.max_iterations={MAX_ITERATIONS}"));
    options.overrides.extend(overrides.lines().map(String::from));
    options.reading.disk = stiction_fuzz::fixtures();
    let mut scenario = match Scenario::from_text(text, "scene.toml", &options) {
        Ok(scenario) => scenario,
        Err(error) => return assert!(error.to_string().starts_with("scene.toml"), "{error}"),
    };
    let model = &scenario.model;
    let mut simulation = Simulation::new(model.clone());
    let is_finite = |state: &stiction::State| state.positions().iter().chain(state.velocities()).all(|x| x.is_finite());
    assert!(is_finite(simulation.state()));
    scenario.checks.observe(&simulation, &Default::default());
    if model.dofs() <= MAX_DOFS && model.solver().max_iterations.is_some_and(|limit| limit <= MAX_ITERATIONS) {
        for _ in 0..2 {
            let Ok(report) = simulation.step() else { break };
            assert!(is_finite(simulation.state()));
            scenario.checks.observe(&simulation, &report);
        }
    }
    scenario.checks.results().for_each(drop);
});
