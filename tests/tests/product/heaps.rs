//! Many bodies at once: what `auto` does with them, and that it says so.

use stiction::*;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

const DIAMETER: f64 = 0.026;

fn spheres(overrides: &[&str]) -> Run {
    let options = overrides.iter().fold(LoadOptions::default(), |options, assignment| options.set(*assignment));
    let scenario =
        Scenario::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../benches/scenes/spheres.toml"), &options).unwrap();
    Run { simulation: Simulation::new(scenario.model), unconverged: 0, penetration: 0.0 }
}

#[test]
fn a_heap_settles_with_its_weight_carried_and_reports_its_looser_tolerance() {
    // With one sphere a thousand times heavier, it takes another route.
    for (density, extra) in [("2500", 0.0), ("2500 * (1 + 999 * max(0, 1 - abs(i - 150)))", 999.0)] {
        let mut run = spheres(&["count=200", "side=0.2", &format!("body.ball.density='{density}'")]);
        let report = run.advance(2.0).step();
        let weight = (200.0 + extra) * 2500.0 * std::f64::consts::PI / 6.0 * DIAMETER.powi(3) * GRAVITY;
        assert_near!((run.force("ground") + run.force("box")).z, -weight, 0.01 * weight);
        assert!(report.tolerance == 1e-4 && report.converged() == (report.residual <= 1e-4), "{report:?}");

        let centers: Vec<_> = (0..200).map(|index| run.position(&format!("ball{index}"))).collect();
        let distances = (0..200)
            .flat_map(|first| (0..first).map(move |second| (first, second)))
            .map(|(first, second)| (centers[first] - centers[second]).norm());
        let overlap = DIAMETER - distances.fold(f64::INFINITY, f64::min);
        assert!(overlap < 0.002 * DIAMETER && overlap <= report.penetration + 1e-9, "{overlap}, {report:?}");
    }
}

#[test]
fn a_tolerance_that_was_asked_for_holds_in_a_heap_too() {
    let report = spheres(&["count=60", "side=0.12", "solver.tolerance=1e-7"]).advance(0.2).step();
    assert!(report.contacts > 60 && report.tolerance == 1e-7, "{report:?}");
}

#[test]
fn a_standing_wall_is_no_heap() {
    let mut run = Run::scene(
        "[ground]\n[[body]]\nname = 'brick'\ncount = 150\nshape = { type = 'box', size = [0.2, 0.1, 0.1] }\nmass = 2\n\
         position = ['0.202 * (i % 15) + 0.05 * (floor(i / 15) % 2)', 0, '0.05 + 0.1 * floor(i / 15)']",
    );
    let start = run.position("brick149");
    assert!(run.advance(1.0).step().tolerance == 1e-6 && run.unconverged == 0);
    assert_near!((run.position("brick149") - start).norm(), 0.0, 1e-7);
}

#[test]
fn threads_change_no_bit_of_a_heap() {
    for solver in ["auto", "subadmm"] {
        let states = [1, 2, 5].map(|threads| {
            let mut run = spheres(&["count=600", &format!("solver.name={solver}")]);
            run.simulation.set_threads(threads).unwrap();
            assert!(run.advance(0.2).step().contacts > 800);
            run.simulation.state().clone()
        });
        assert!(states[0] == states[1] && states[0] == states[2], "{solver}");
    }
}

#[test]
fn subadmm_with_few_iterations_gains_no_energy() {
    let mut run = spheres(&["solver.name=subadmm", "solver.max_iterations=20"]);
    let energy = |run: &Run| run.simulation.kinetic_energy() + run.simulation.potential_energy();
    let start = energy(&run);
    assert!(energy(run.advance(0.5)) < start && run.penetration < 1e-3);
}
