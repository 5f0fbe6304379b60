//! The same state gives the same bits: after a restore, in a fresh simulation, on any number of threads.

use crate::contact::pile;
use stiction::*;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

fn after(simulation: &mut Simulation, steps: usize) -> State {
    (0..steps).for_each(|_| _ = simulation.step().unwrap());
    simulation.state().clone()
}

#[test]
fn a_snapshot_of_a_collapsing_pile_repeats_bit_for_bit() {
    let dogs = |method: Method| {
        Scenario::load(
            "laikago-drop",
            &LoadOptions::default().set("robots=4").set("side=1").set(format!("solver.name={}", method.name())),
        )
    };
    for &method in Method::PRODUCTION {
        for mut used in [Run::new(&pile(0, 1.0), method).simulation, Simulation::new(dogs(method).unwrap().model)] {
            let snapshot = after(&mut used, 100);
            let expected = after(&mut used, 1000);
            assert_ne!(snapshot.positions(), expected.positions());
            for mut simulation in [Simulation::new(used.model().clone()), used] {
                simulation.restore(&snapshot).unwrap();
                assert!(after(&mut simulation, 1000) == expected, "{method:?}");
            }
        }
    }
}

#[test]
fn a_snapshot_of_another_model_is_refused() {
    let other = Builder::default().with_body(block("box", [0.1; 3], 1.0)).build().unwrap();
    assert!(Run::new(&pile(0, 1.0), Method::Auto).simulation.restore(other.initial_state()).is_err());
}

/// One island that is large enough for SubADMM to split, and for CANAL to take faer's factorisation.
const SPHERES: &str = r#"
duration = 1
[ground]
[[body]]
name = "ball"
count = 600
shape = { type = "sphere", radius = 0.01 }
density = 1000
position = ["0.02 * (i % 15)", "0.02 * (floor(i / 15) % 10)", "0.01 + 0.02 * floor(i / 150)"]
velocity = ["random(-0.01, 0.01)", "random(-0.01, 0.01)", 0]
"#;

#[test]
fn the_number_of_threads_changes_no_bit() {
    for &method in Method::PRODUCTION {
        let options = LoadOptions::default().set(format!("solver.name={}", method.name()));
        let dogs = Scenario::load("laikago-drop", &options.clone().set("robots=18")).unwrap();
        for (model, steps) in [
            (dogs.model, 130),
            (Scenario::from_text(SPHERES, "spheres.toml", &options.set("solver.max_iterations=3")).unwrap().model, 2),
        ] {
            let run = |threads: usize| {
                let mut simulation = Simulation::new(model.clone());
                simulation.set_threads(threads).unwrap();
                after(&mut simulation, steps)
            };
            let expected = run(1);
            assert!([1, 2, 2, 8, 8].into_iter().all(|threads| run(threads) == expected), "{method:?}");
        }
    }
}

/// A crate that rides a shaken table, and a pendulum that a spring pulls into it.
const MECHANISMS: &str = r#"
[[body]]
name = "table"
shape = { type = "box", size = [1, 1, 0.1] }
motion = { amplitude = [0.01, 0, 0.002], frequency = 5 }
[[body]]
name = "crate"
shape = { type = "box", size = [0.1, 0.1, 0.1] }
mass = 1
position = [0, 0, 0.1]
[[body]]
name = "bob"
shape = { type = "sphere", radius = 0.04 }
mass = 1
position = [0.3, 0, 0.22]
[[closure]]
name = "pivot"
type = "hinge"
body = "bob"
position = [-0.3, 0, 0.4]
axis = [0, 1, 0]
[[spring]]
name = "band"
body = "bob"
to = "crate"
stiffness = 20
length = 0.05
[[pair]]
between = ["crate", "table"]
stiffness = 1e4
damping = 20
[[sensor]]
name = "shock"
type = "imu"
body = "crate"
"#;

#[test]
fn a_snapshot_holds_closures_springs_prescribed_motion_and_readings() {
    let mut used = Run::scene(MECHANISMS).simulation;
    let snapshot = after(&mut used, 50);
    let expected = after(&mut used, 500);
    for mut simulation in [Simulation::new(used.model().clone()), used] {
        simulation.restore(&snapshot).unwrap();
        assert!(after(&mut simulation, 500) == expected);
    }
}
