//! A scenario, and after it one override a line. A small one takes two steps.
#![no_main]

use stiction::Simulation;
use stiction_scenario::{Options, Scenario};

const MAX_DOFS: usize = 250;
const MAX_ITERATIONS: usize = 10;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let (text, overrides) = input.split_once("\n=====\n").unwrap_or((&input, ""));
    let mut options = Options::default().set(format!("solver.max_iterations={MAX_ITERATIONS}"));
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
