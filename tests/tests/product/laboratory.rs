//! The published solvers in whole simulations, and what a step keeps for study.

use stiction::solver::Law;
use stiction::{Builder, Ground, Inspection, Method, Outcome, Simulation};
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

fn load(name: &str, solver: &str) -> Simulation {
    Simulation::new(Scenario::load(name, &LoadOptions::default().set(format!("solver.name={solver}"))).unwrap().model)
}

fn everything() -> Inspection {
    let mut inspection = Inspection::default();
    (inspection.problem, inspection.iterations) = (true, true);
    inspection
}

#[test]
fn a_sliding_box_glides_under_the_convex_solvers_and_stays_down_under_the_exact_ones() {
    let (speed, friction) = (1.0, 0.3);
    let tile = block("box", [0.2, 0.2, 0.02], 1.0)
        .with_friction(friction)
        .at([0.0, 0.0, 0.01])
        .moving([speed, 0.0, 0.0], [0.0; 3]);
    let builder = Builder::default().with_ground(Ground::new(friction)).with_body(tile);
    for &method in Method::ALL {
        let mut run = Run::new(&builder, method);
        let mut lift = 0.0_f64;
        let mut relaxed = 0;
        for _ in 0..240 {
            relaxed += usize::from(run.step().outcome == Outcome::Relaxed);
            lift = lift.max(run.position("box").z - 0.01);
        }
        // The relaxation keeps a gap of μ h times the speed of sliding.
        let glide = friction * speed / 240.0;
        match method.law() {
            Law::Convex => assert!(lift > 0.5 * glide && relaxed > 0, "{method:?}: {lift} m, {relaxed} steps"),
            Law::Exact => {
                assert!(lift < 1e-6 && relaxed == 0, "{method:?}: {lift} m");
                assert_near!(run.position("box").x, speed * speed / (2.0 * friction * GRAVITY), speed / 240.0);
            }
            law => panic!("nothing is expected of {law:?}"),
        }
        assert!(run.velocity("box").linear.norm() < 1e-4, "{method:?} has not stopped it");
    }
}

#[test]
fn every_solver_carries_a_falling_robot_with_its_drives_and_limits() {
    for method in Method::ALL {
        let options = LoadOptions::default().set("robots=1").set(format!("solver.name={}", method.name()));
        let mut simulation = Simulation::new(Scenario::load("laikago-drop", &options).unwrap().model);
        let start = simulation.potential_energy();
        let mut deepest = 0.0_f64;
        for _ in 0..360 {
            deepest = deepest.max(simulation.step().unwrap().penetration);
        }
        let energy = simulation.potential_energy() + simulation.kinetic_energy();
        assert!(deepest < 2e-3 && energy < 0.4 * start, "{method:?}: {deepest} m, {energy} J");
    }
}

#[test]
fn inspecting_changes_no_result() {
    for solver in ["auto", "subadmm"] {
        let (mut plain, mut inspected) = (load("laikago-drop", solver), load("laikago-drop", solver));
        inspected.inspect(everything());
        for _ in 0..150 {
            assert_eq!(plain.step().unwrap().iterations, inspected.step().unwrap().iterations);
        }
        assert!(
            plain.state() == inspected.state() && plain.problem().is_none() && plain.iteration_residuals().is_empty()
        );
    }
}

#[test]
fn a_kept_problem_has_the_residual_and_the_velocities_of_its_step() {
    for name in ["laikago-drop", "panda-pick", "dish-stack"] {
        let mut simulation = load(name, "canal");
        simulation.inspect(everything());
        for _ in 0..300 {
            let (report, step) = (simulation.step().unwrap(), simulation.problem().unwrap());
            // Of a divided step, the problem is the last sub-step's and the residual the worst one's.
            let residual = step.problem.residual(&step.solution.impulses);
            assert_near!(
                if report.substeps > 1 { residual.max(report.residual) } else { residual },
                report.residual,
                1e-10
            );
            assert!(report.iterations == 0 || simulation.iteration_residuals().len() >= 2, "{name}");

            let rates = step.solution.velocities.iter().chain(&step.start.velocities);
            let fastest = rates.fold(0.0, |most: f64, rate| most.max(rate.abs()));
            // A v = b + Jᵀλ.
            let [mut momentum, mut pushes] = [(); 2].map(|()| vec![0.0; step.dofs.len()]);
            step.problem.mass_matrix().multiply(&step.solution.velocities, &mut momentum);
            step.problem.jacobian().transposed().multiply(&step.solution.impulses, &mut pushes);
            for (index, free) in step.problem.momentum().into_iter().enumerate() {
                assert_near!(momentum[index], free + pushes[index], 1e-9);
                // After the solve, a free body's spin and a floating base get the momentum of the end pose. That is half a
                // step of centripetal acceleration away, on arms of under a metre.
                let tolerance = 1e-4 + if name == "panda-pick" { 0.0 } else { 0.5 * STEP * fastest.powi(2) };
                assert_near!(
                    step.solution.velocities[index],
                    simulation.state().velocities()[step.dofs[index]],
                    tolerance
                );
            }
        }
    }
}
