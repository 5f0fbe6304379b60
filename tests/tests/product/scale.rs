//! What large scenes need of the format and of the step.

use stiction::{Simulation, StepReport};
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

const FALLING: &str = r#"
    duration = 1
    step = 0.01
    [[body]]
    name = "ball"
    count = 10
    array = { spacing = [1, 0, 0] }
    shape = { type = "sphere", radius = 0.1 }
    mass = 1
    [[check]]
    name = "measured"
    value = "time"
    min = 0
"#;

fn measure(formula: &str) -> Result<Option<f64>, String> {
    let options = LoadOptions::default().set(format!("check.0.value='{formula}'"));
    let mut scenario = Scenario::from_text(FALLING, "test.toml", &options).map_err(|cause| cause.to_string())?;
    let mut simulation = Simulation::new(scenario.model.clone());
    scenario.checks.observe(&simulation, &StepReport::default());
    for _ in 0..scenario.steps {
        let report = simulation.step().unwrap();
        scenario.checks.observe(&simulation, &report);
    }
    Ok(scenario.checks.results().next().map(|check| check.value))
}

#[test]
fn checks_count_sum_and_look_back() {
    assert_eq!(measure("sum(ball, it.x > 2)"), Ok(Some(3.0)));
    assert_near!(measure("at(0.25, sum(ball, it.vz)) - sum(ball, it.vz)").unwrap().unwrap(), 7.5 * GRAVITY, 1e-9);
    assert_eq!(measure("at(2, ball0.z)"), Ok(None));
    for (formula, words) in [
        ("sum(bell, it.z)", "with a `count`"),
        ("sum(ball)", "as in sum(ball, it.z)"),
        ("sum(ball, sum(ball, it.z))", "cannot hold another"),
        ("at(time, ball0.z)", "a fixed time"),
    ] {
        assert!(measure(formula).unwrap_err().contains(words), "{formula}");
    }
}

#[test]
fn a_fill_keeps_inside_its_funnel() {
    let text = r#"
        duration = 1
        gravity = [0, 0, 0]
        [[body]]
        name = "ball"
        count = 1000
        fill = { radius = 0.6, funnel = { radius = 0, height = 0.6 } }
        shape = { type = "sphere", radius = 0.04 }
        mass = 1
    "#;
    let mut run = Run::from_text(text, &LoadOptions::default());
    assert_eq!(run.step().contacts, 0);
    for place in (0..1000).map(|index| run.position(&format!("ball{index}"))) {
        let distance = place.xy().norm();
        assert!(distance < 0.6 - 0.04 && (place.z - distance) / 2.0_f64.sqrt() > 0.04, "{place}");
    }
    let refusal =
        Scenario::from_text(text, "test.toml", &LoadOptions::default().set("body.ball.fill.funnel.radius=0.7"));
    assert!(refusal.unwrap_err().to_string().contains("`fill.funnel` needs"));
}

#[test]
fn a_wave_stops_after_its_cycles() {
    let mut run = Run::scene(
        "[[body]]\nname = 'table'\nshape = { type = 'sphere', radius = 1 }\n\
         motion = { amplitude = [0, 0, 0.1], frequency = 5, cycles = 1.25 }",
    );
    assert_near!(run.advance(0.4).position("table").z, 0.1, 1e-12);
    assert_near!(run.velocity("table").linear.norm(), 0.0, 1e-9);
}

#[test]
fn a_draining_heap_takes_few_passes_and_ignores_the_thread_count() {
    let model = Scenario::load("silo", &with_overrides(small_version("silo"))).unwrap().model;
    let [one, three] = [1, 3].map(|threads| {
        let mut simulation = Simulation::new(model.clone());
        simulation.set_threads(threads).unwrap();
        let passes: usize = (0..80).map(|_| simulation.step().unwrap().passes).sum();
        assert!(passes < 80 * 6, "{passes}");
        simulation.state().clone()
    });
    assert!(one == three);
}

#[test]
fn the_large_scenarios_checks_can_fail() {
    for (name, change) in [
        ("wrecking-ball", "gravity=[5, 0, -9.81]"),
        ("parallel-link-robot", "closure.rod_pin.stiffness=1e7"),
        ("shaker", "amplitude=0"),
        ("silo", "body.gate.motion={}"),
    ] {
        assert_ne!(run_scenario(name, &[small_version(name), &[change]].concat()).1, [], "{name}");
    }
}
