//! The published methods against closed forms, and against each other.

mod scenes;

use fastrand::Rng;
use nalgebra::{Matrix3, Vector3};
use std::ops::ControlFlow;
use stiction_solver::*;

/// Every solver, and every option of each.
fn variants() -> Vec<Settings> {
    let mut names: Vec<String> = Method::ALL.iter().map(|method| method.name().into()).collect();
    names.extend(
        ["psor:omega=0.6", "pssor:omega=0.6", "jacobi:omega=0.1", "fadmm:precondition=off:penalty=0.5"].map(Into::into),
    );
    names.extend(
        ["balanced-printed", "normalized", "spectral", "constant"].map(|update| format!("admm:update={update}")),
    );
    names
        .extend(["admm:precondition=off", "admm:warm=off:interval=2:penalty=1", "acary:slip=external"].map(Into::into));
    for penalty in ["ghadimi", "di-cairano", "acary", "normal"] {
        for update in ["constant", "he", "wohlberg", "spectral"] {
            names.extend(
                ["plain", "restarted"].map(|steps| format!("acary:penalty={penalty}:update={update}:steps={steps}")),
            );
        }
    }
    names.push("acary:update=constant:steps=relaxed".into());
    names.iter().map(|name| thorough(name)).collect()
}

fn thorough(name: &str) -> Settings {
    let mut settings = Settings::from_name(name).unwrap();
    (settings.tolerance, settings.max_iterations) = (1e-9, Some(200_000));
    settings
}

fn solve(problem: &Problem, settings: &Settings) -> (Report, Solution) {
    let mut solution = Solution::cold(problem);
    (Solver::default().solve(problem, settings, &mut solution), solution)
}

/// A flat 2 kg tile on its four corners, whose free velocity is `sliding` along x and 0.1 m/s downwards.
fn tile(sliding: f64, friction: f64) -> Problem {
    let mut problem = Problem::default();
    let inertia = Matrix3::from_diagonal(&Vector3::new(0.01, 0.01, 0.02));
    let tile = problem.add_body(2.0, inertia, [sliding, 0.0, -0.1, 0.0, 0.0, 0.0], [0.0; 6]).unwrap();
    for [x, y] in [[0.1, 0.1], [-0.1, 0.1], [0.1, -0.1], [-0.1, -0.1]] {
        problem.add_contact(Contact::new(
            [tile.port(0), Port::GROUND],
            [Vector3::new(x, y, 0.0); 2],
            Vector3::z(),
            friction,
        ));
    }
    problem
}

#[track_caller]
fn assert_velocities(found: &[f64], expected: &[f64], tolerance: f64, settings: &Settings) {
    let error =
        found.iter().zip(expected).fold(0.0, |worst: f64, (found, expected)| worst.max((found - expected).abs()));
    assert!(error < tolerance, "{}: {found:?} instead of {expected:?}", settings.name());
}

#[test]
fn every_solver_stops_a_tile_that_friction_can_hold() {
    for settings in variants() {
        let (report, solution) = solve(&tile(0.03, 0.5), &settings);
        assert_velocities(&solution.velocities, &[0.0; 6], 1e-7, &settings);
        assert!(report.residual < 1e-8, "{}: {report:?}", settings.name());
    }
}

#[test]
fn a_sliding_tile_lifts_off_under_the_convex_solvers_alone_and_they_say_so() {
    let (speed, friction) = (1.0, 0.5);
    for settings in variants() {
        let (report, solution) = solve(&tile(speed, friction), &settings);
        // Coulomb: the floor takes 0.1 m/s, and friction μ times that. Convex: the nearest velocity with v_z = μ v_x.
        let slowed = speed - friction * 0.1;
        let (along, up, outcome) = match settings.method.law() {
            Law::Exact => (slowed, 0.0, Outcome::Converged),
            Law::Convex => (slowed / 1.25, friction * slowed / 1.25, Outcome::Relaxed),
            law => panic!("nothing is expected of {law:?}"),
        };
        assert_velocities(&solution.velocities, &[along, 0.0, up, 0.0, 0.0, 0.0], 1e-7, &settings);
        assert_eq!(report.outcome, outcome, "{}", settings.name());
        assert_eq!(report.residual, tile(speed, friction).residual(&solution.impulses), "it is always the exact law's");
        assert_eq!(report.residual > 0.1, up > 0.0, "{}: {report:?}", settings.name());
    }
}

#[test]
fn every_solver_handles_couplings_springs_limits_and_dry_friction() {
    // Five unit masses, each moving along x at 1 m/s but the second, which rests.
    let mut problem = Problem::default();
    let dofs = [1.0, 0.0, 1.0, 1.0, 1.0].map(|speed| {
        problem.add_body(1.0, Matrix3::identity(), [speed, 0.0, 0.0, 0.0, 0.0, 0.0], [0.0; 6]).unwrap().dof(0)
    });
    let alone = |body: usize, sign: f64| [Side::Joint(dofs[body], sign), Side::Ground];
    let coupling = Row::new([Side::Joint(dofs[0], 1.0), Side::Joint(dofs[1], -1.0)], 0.0);
    for row in [
        coupling,
        coupling,
        Row::new(alone(2, 1.0), 0.0).compliant(3.0),
        Row::new(alone(3, -1.0), 0.2).between(0.0, f64::INFINITY),
        Row::new(alone(4, 1.0), 0.0).between(-0.1, 0.1),
    ] {
        problem.add_row(row).unwrap();
    }
    for settings in variants() {
        let (report, solution) = solve(&problem, &settings);
        assert_velocities(&dofs.map(|dof| solution.velocities[dof]), &[0.5, 0.5, 0.75, 0.2, 0.9], 1e-7, &settings);
        assert!(report.converged(), "{}: {report:?}", settings.name());
    }
}

#[test]
fn the_convex_solvers_agree_on_a_shaken_heap() {
    for seed in 0..3 {
        let problem = scenes::spheres(&mut Rng::with_seed(seed), 8).problem();
        let reference = solve(&problem, &thorough("psor")).1;
        for method in Method::ALL.iter().filter(|method| method.law() == Law::Convex) {
            let settings = thorough(method.name());
            let (report, solution) = solve(&problem, &settings);
            assert_eq!(report.outcome, Outcome::Relaxed, "{}: {report:?}", settings.name());
            // The spheres are small, so 1e-9 m/s at their surface is much more in rad/s.
            assert_velocities(&solution.velocities, &reference.velocities, 1e-4, &settings);
        }
    }
}

#[test]
fn splitting_by_body_changes_no_iterate_where_each_subsystem_is_one_body() {
    let problem = scenes::dishes(&mut Rng::with_seed(1), 0.4, 1.0).problem();
    let [by_body, by_subsystem] = ["subadmm-published", "admm-no-body"].map(|name| {
        let mut settings = thorough(name);
        settings.max_iterations = Some(35);
        solve(&problem, &settings).1
    });
    assert!(by_body.impulses.iter().any(|&impulse| impulse > 1e-3));
    assert_velocities(&by_body.impulses, &by_subsystem.impulses, 1e-9, &thorough("admm-no-body"));
}

#[test]
fn a_watch_sees_every_iteration_changes_no_result_and_can_end_the_solve() {
    let problem = scenes::dishes(&mut Rng::with_seed(2), 0.4, 1.0).problem();
    for &method in Method::ALL {
        let settings = Settings::new(method);
        let mut solution = Solution::cold(&problem);
        let mut seen = Vec::new();
        let report = Solver::default().solve_watched(&problem, &settings, &mut solution, &mut |iteration, _| {
            seen.push(iteration);
            ControlFlow::Continue(())
        });
        seen.dedup();
        assert_eq!(seen, (1..=report.iterations).collect::<Vec<_>>(), "{method:?}");
        assert_eq!((report, solution), solve(&problem, &settings), "{method:?}");

        let mut solution = Solution::cold(&problem);
        let report =
            Solver::default().solve_watched(&problem, &settings, &mut solution, &mut |_, _| ControlFlow::Break(()));
        assert_eq!(report.iterations, 1, "{method:?}");
    }
}

#[test]
fn the_measures_follow_their_definitions() {
    // With no impulse, each corner sinks at 0.1 m/s and slides at 1 m/s.
    let problem = tile(1.0, 0.5);
    let zeros = [0.0; 12];
    let error = |measure: Measure, law: Law| Gauge::new(&problem, measure, law).of(&zeros);
    let strict = 0.1_f64.hypot(0.05);
    assert!((error(Measure::Residual, Law::Exact) - strict).abs() < 1e-12);
    assert!((error(Measure::Lee, Law::Exact) - 2.0 * strict / 4.0).abs() < 1e-12);
    // The projection of (n, 1) has the length (n + μ)/√(1 + μ²), and De Saxcé's term takes μ from n.
    for (law, normal) in [(Law::Convex, 0.1), (Law::Exact, -0.4)] {
        assert!((error(Measure::Fclib, law) - (normal + 0.5) / (1.25_f64 * 1.01).sqrt()).abs() < 1e-12);
    }
}

#[test]
fn options_read_back_and_wrong_ones_are_named() {
    for settings in variants() {
        assert_eq!(thorough(&settings.name()), settings);
    }
    for (name, words) in [
        ("kanal", "unknown solver \"kanal\""),
        ("canal:omega=1", "has no options"),
        ("admm:steps=plain", "no option \"steps\"; it has penalty, update"),
        ("admm:update=he", "one of balanced, "),
        ("acary:penalty=-1", "a positive number, or one of di-cairano"),
        ("psor:omega", "must be a positive number, not \"\""),
    ] {
        let message = Settings::from_name(name).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
