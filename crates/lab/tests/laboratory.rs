//! Saved steps, races, and the figures of the experiments that do not depend on the clock.

use serde_json::Value;
use stiction::{Inspection, Simulation};
use stiction_lab::{Case, Experiment, HardestSteps, Race, Rules, Sampling, Setup, save_step};
use stiction_scenario::{LoadOptions, Scenario, solver_named};
use stiction_solver::{Settings, Solver};

/// A simulation that has just taken the step with this number, and has kept its problem.
fn after(name: &str, steps: usize) -> Simulation {
    let mut simulation =
        Simulation::new(Scenario::load(name, &LoadOptions::default().set("solver.tolerance=1e-9")).unwrap().model);
    (1..steps).for_each(|_| _ = simulation.step().unwrap());
    let mut inspection = Inspection::default();
    inspection.problem = true;
    simulation.inspect(inspection);
    assert!(simulation.step().unwrap().converged());
    simulation
}

fn rows(name: &str, setup: &Setup) -> Vec<Vec<Value>> {
    let findings = Experiment::named(name).unwrap().run(setup, &mut |_| {}).unwrap().json();
    findings["tables"].as_array().unwrap().iter().map(|table| table["rows"].as_array().unwrap().clone()).collect()
}

#[test]
fn a_saved_step_read_back_and_solved_gives_the_velocities_of_the_step() {
    let folder = tempfile::tempdir().unwrap();
    // As the robots land, Coulomb's law has several solutions, and only a start from the stored one is sure to find the step's.
    let landing = ("laikago-drop", 120);
    for (name, steps) in [
        ("incline", 60),
        ("dish-stack", 30),
        ("nut-spin", 100),
        landing,
        ("laikago-drop", 200),
        ("panda-pick", 800),
        ("bolt-nut", 1500),
    ] {
        let simulation = after(name, steps);
        let path = folder.path().join(format!("{name}.hdf5"));
        save_step(simulation.problem().unwrap(), name, &path).unwrap();
        let stiction_fclib::File { problem, reactions, .. } = stiction_fclib::read(&path).unwrap();
        let mut settings = Settings::default();
        let mut reactions = reactions.unwrap();
        assert!(problem.local().error(&reactions) < 1e-7, "{name}: the stored solution is none");
        if (name, steps) != landing {
            reactions.fill(0.0);
        }
        settings.tolerance = 1e-10;
        let report = Solver::default().solve_standard(&problem, &settings, &mut reactions, None);
        assert!(report.converged() && problem.contacts() > 0, "{name}: {report:?}");
        // A floating base and a tumbling body get the momentum of their end pose after the solve.
        let step = simulation.problem().unwrap();
        let mut expected = simulation.state().velocities().to_vec();
        if ["laikago-drop", "nut-spin", "bolt-nut"].contains(&name) {
            step.dofs.iter().zip(&step.solution.velocities).for_each(|(&dof, &solved)| expected[dof] = solved);
        }
        let found = problem.solution(&reactions).velocities;
        let error =
            found.iter().zip(&expected).fold(0.0, |worst: f64, (found, expected)| worst.max((found - expected).abs()));
        assert!(found.len() >= expected.len() && error < 1e-5, "{name}: {error}");
    }
}

#[test]
fn the_hardest_steps_are_those_with_the_most_iterations() {
    let mut simulation = after("dish-stack", 1);
    let mut hardest = HardestSteps::new(3);
    let mut iterations = vec![0, 0];
    for number in 2..100 {
        let report = simulation.step().unwrap();
        iterations.push(if report.converged() { report.iterations } else { usize::MAX });
        hardest.offer(number, &report, simulation.problem().unwrap());
    }
    let kept: Vec<_> = hardest.steps().map(|(number, _)| iterations[number as usize]).collect();
    iterations.sort_unstable_by(|first, second| second.cmp(first));
    assert!(kept == iterations[..3] && kept[2] > 1, "{kept:?}");
}

#[test]
fn a_seed_repeats_a_race_and_another_changes_it() {
    let scenario = Scenario::load("heavy-stack", &LoadOptions::default()).unwrap();
    let errors = |seed: u64| {
        let mut sampling = Sampling::default();
        (sampling.times, sampling.wrenches, sampling.seed) = (vec![0.1], 4, seed);
        let race = Race::run(
            &Case::sample(&scenario, &sampling).unwrap(),
            &[solver_named("pgs").unwrap()],
            &Rules::default(),
            &mut |_| {},
        );
        // Under a mass ratio of 1,000, Gauss-Seidel gets nowhere near.
        assert_eq!(race.solved(0), 0);
        race.findings().json()["solvers"][0]["runs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|run| run["error"].as_f64().unwrap())
            .collect::<Vec<_>>()
    };
    assert!(errors(1).len() == 4 && errors(1) == errors(1) && errors(1) != errors(2));
}

#[test]
fn canal_reaches_the_published_residual_in_ten_iterations_on_the_nut_and_the_dishes() {
    for name in ["lee-nut", "lee-dishes"] {
        let canal = &rows(name, &Setup::default())[0][0];
        assert!(canal["name"] == "canal" && canal["after_10"].as_f64().unwrap() <= 1e-8, "{name}: {canal}");
    }
}

#[test]
fn admm_solves_the_resting_stack_in_about_twenty_iterations_and_jacobi_does_not() {
    let resting = &rows("tasora-stacks", &Setup::default())[0];
    let row = |name: &str| resting.iter().find(|row| row["name"] == name).unwrap();
    assert!(row("admm")["iterations"].as_f64().unwrap() <= 20.0 && row("jacobi")["solved"] == 0, "{resting:?}");
}

#[test]
fn every_experiment_runs() {
    let folder = tempfile::tempdir().unwrap();
    save_step(after("dish-stack", 30).problem().unwrap(), "dishes", &folder.path().join("dishes.hdf5")).unwrap();
    for experiment in Experiment::ALL {
        let mut setup = Setup::default();
        setup.quick = true;
        setup.files.extend((experiment.name() == "acary-profiles").then(|| folder.path().into()));
        assert!(rows(experiment.name(), &setup).iter().all(|rows| rows.len() >= 3), "{}", experiment.name());
    }
}
