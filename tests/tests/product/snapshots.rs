//! States as bytes.

use stiction::{Simulation, State};
use stiction_scenario::{Options, Scenario, builtin};
use stiction_tests::{small_version, with_overrides};

fn load(name: &str, options: &Options) -> Simulation {
    Simulation::new(Scenario::load(name, options).unwrap().model)
}

#[test]
fn every_scenario_goes_on_from_its_bytes_bit_for_bit() {
    for name in builtin::scenarios() {
        let options = with_overrides(small_version(name));
        let (mut first, mut second) = (load(name, &options), load(name, &options));
        (0..200).for_each(|_| _ = first.step().unwrap());
        second.restore(&State::from_bytes(&first.state().to_bytes()).unwrap()).unwrap();
        (0..30).for_each(|_| _ = (first.step().unwrap(), second.step().unwrap()));
        assert!(first.state().to_bytes() == second.state().to_bytes(), "{name}");
    }
}

#[test]
fn damaged_newer_and_foreign_snapshots_are_refused() {
    let mut simulation = load("heavy-stack", &Options::default());
    simulation.step().unwrap();
    let (bytes, message) =
        (simulation.state().to_bytes(), |bytes: &[u8]| State::from_bytes(bytes).unwrap_err().to_string());
    for place in 24..bytes.len() {
        let mut changed = bytes.clone();
        changed[place] ^= 4;
        assert!(message(&changed).contains("damaged") && message(&bytes[..place]).contains("cut short"));
    }
    let mut newer = bytes.clone();
    newer[16] = 9;
    assert!(message(&newer).contains("format 9") && message(b"duration = 1").contains("not a snapshot"));
    for change in ["load=50", "cubes=2", "body.weight.shape.size=[0.3,0.24,0.22]"] {
        let refusal = load("heavy-stack", &Options::default().set(change)).restore(simulation.state()).unwrap_err();
        assert!(refusal.to_string().contains("another model"), "{change}");
    }
    load("heavy-stack", &Options::default().set("solver.name=pgs")).restore(simulation.state()).unwrap();
}
