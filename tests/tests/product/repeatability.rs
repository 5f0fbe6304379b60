//! The same state gives the same bits: after a restore, in a fresh simulation, on any number of threads.

use crate::contact::pile;
use stiction::*;
use stiction_scenario::{Options, Scenario};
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
            &Options::default().set("robots=4").set("side=1").set(format!("solver.name={}", method.name())),
        )
    };
    for &method in Method::ALL {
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
    for &method in Method::ALL {
        let options = Options::default().set(format!("solver.name={}", method.name()));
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
