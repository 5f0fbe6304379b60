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
    // The second has one sphere that is a thousand times heavier.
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
fn beads_in_a_hung_bowl_are_granular_while_its_closure_stays_exact() {
    let mut run = Run::scene(
        "[[body]]\nname = 'bowl'\nshape = { type = 'dish', a = [0.03, 0], b = [0.03, 0.1], padding = 0.002 }\nmass = 2\nvelocity = [0.1, 0, 0]
        [[body]]\nname = 'bead'\ncount = 60\nfill = { radius = 0.028 }\nposition = [0, 0, 0.002]\nshape = { type = 'sphere', radius = 0.005 }\nmass = 0.005\nfriction = 0.2
        [[closure]]\nname = 'hook'\ntype = 'point'\nbody = 'bowl'\nposition = [0, 0, 0.3]",
    );
    run.advance(0.5);
    let mut inspection = Inspection::default();
    inspection.problem = true;
    run.simulation.inspect(inspection);
    let mut loosest = 0.0_f64;
    for _ in 0..120 {
        let report = run.step();
        let StepProblem { problem, solution, .. } = run.simulation.problem().unwrap();
        assert!(report.converged() && problem.residual(&solution.impulses) <= report.tolerance, "{report:?}");
        loosest = loosest.max(report.residual);
        // The closure's three rows are the last, and the bowl's velocities the first.
        for (row, impulse) in problem.rows().iter().zip(&solution.impulses[3 * problem.contacts().len()..]) {
            let stiction_solver::Side::Wrench(_, wrench) = row.sides[0] else { panic!("{row:?}") };
            let rate = Motion::from_slice(&solution.velocities).dot(&wrench);
            assert_near!(rate + row.bias + row.compliance * impulse, 0.0, 1e-6);
        }
    }
    assert!(loosest > 1e-5, "{loosest}");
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
    for (solver, count) in [("auto", 600), ("subadmm", 600), ("canal", 400)] {
        let states = [1, 2, 5].map(|threads| {
            let mut run = spheres(&[&format!("count={count}"), &format!("solver.name={solver}")]);
            run.simulation.set_threads(threads).unwrap();
            assert!(run.advance(0.2).step().contacts > 4 * count / 3);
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
