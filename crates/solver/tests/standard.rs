//! Local and global problems, every solver on them, and a step rewritten as one.

mod stacks;

use nalgebra::{Matrix3, Vector3};
use std::ops::ControlFlow;
use std::time::Duration;
use stiction_solver::{
    Contact, GlobalProblem, Law, LocalProblem, Method, Outcome, Port, Problem, Report, Row, Settings, Side, Solution,
    Solver, Sparse, StandardProblem,
};

fn diagonal(values: &[f64]) -> Sparse {
    Sparse::new(values.len(), values.len(), values.iter().enumerate().map(|(index, &value)| (index, index, value)))
}

fn settings(method: Method, tolerance: f64) -> Settings {
    let mut settings = Settings::new(method);
    settings.tolerance = tolerance;
    settings
}

fn solve(problem: &StandardProblem, settings: &Settings) -> (Vec<f64>, Report) {
    let mut reactions = vec![0.0; 3 * problem.contacts()];
    let report = Solver::default().solve_standard(problem, settings, &mut reactions, None);
    assert_eq!(report.residual, problem.local().error(&reactions));
    assert_eq!(report.converged(), report.residual <= settings.tolerance);
    (reactions, report)
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    let is_close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_close && found.len() == expected.len(), "{context}: {found:?} is not {expected:?}");
}

/// Points of one mass that each meet the floor at a velocity, with a friction coefficient: in both forms.
fn points(mass: f64, velocities: &[f64], frictions: &[f64]) -> [StandardProblem; 2] {
    let size = velocities.len();
    let momentum = velocities.iter().map(|velocity| mass * velocity).collect();
    let local = LocalProblem::new(diagonal(&vec![1.0 / mass; size]), velocities.into(), frictions.into());
    let [masses, directions] = [mass, 1.0].map(|value| diagonal(&vec![value; size]));
    let global = GlobalProblem::new(masses, directions, momentum, vec![0.0; size], frictions.into());
    [StandardProblem::Local(local.unwrap()), StandardProblem::Global(global.unwrap())]
}

#[test]
fn every_solver_finds_the_closed_forms_in_both_forms() {
    // One sticks, one slides, and one leaves.
    for problem in points(2.0, &[-1.0, 0.1, 0.2, -1.0, 3.0, 4.0, 9.0, 1.0, 0.0], &[0.5; 3]) {
        for &method in Method::ALL {
            let (reactions, report) = solve(&problem, &settings(method, 1e-9));
            // The relaxation projects −m q on the cone: rₙ = m (1 + 5 μ)/(1 + μ²).
            let (normal, outcome) =
                if method.law() == Law::Exact { (2.0, Outcome::Converged) } else { (5.6, Outcome::Relaxed) };
            let expected = [2.0, -0.2, -0.4, normal, -0.3 * normal, -0.4 * normal, 0.0, 0.0, 0.0];
            assert_close(&reactions, &expected, 1e-6, method.name());
            assert_eq!((report.outcome, report.method), (outcome, method));
        }
    }
}

#[test]
fn a_frictionless_point_keeps_its_sliding_speed() {
    let [_, problem] = points(3.0, &[-2.0, 1.0, 0.5], &[0.0]);
    for &method in Method::ALL {
        let solution = problem.solution(&solve(&problem, &settings(method, 1e-9)).0);
        assert_close(&solution.velocities, &[0.0, 1.0, 0.5], 1e-7, method.name());
        assert_close(&solution.gaps, &[0.0, 1.0, 0.5], 1e-7, method.name());
    }
}

#[test]
fn the_error_is_relative_to_q_unless_that_is_zero() {
    // û = (−1 + 2.5, 3, 4), and −û projects to the normal part (−1.5 + 2.5)/1.25 on the cone's edge.
    let [sliding, _] = points(1.0, &[-1.0, 3.0, 4.0], &[0.5]);
    assert_close(&[sliding.local().error(&[0.0; 3])], &[0.8 * (1.25_f64 / 26.0).sqrt()], 1e-15, "sliding");
    let [still, _] = points(2.0, &[0.0; 3], &[0.5]);
    assert_eq!(still.local().error(&[3.0, 0.0, 0.0]), 1.5);
    let stuck = LocalProblem::new(Sparse::new(3, 3, []), vec![-2.0, 0.0, 0.0], vec![0.5]).unwrap();
    assert_eq!(stuck.error(&[1e30, 0.0, 0.0]), 1.0);
    assert_eq!(still.local().error(&[f64::NAN, 0.0, 0.0]), f64::INFINITY);
}

#[test]
fn an_unsymmetric_matrix_is_solved_as_it_is() {
    // Both stick, so u = 0 at the reactions chosen here.
    let reactions = [1.0, 0.1, 0.0, 2.0, 0.0, -0.2];
    let entries = (0..6).map(|index| (index, index, 1.0)).chain([(0, 3, 0.32), (3, 0, 0.28), (1, 5, 0.02)]);
    let delassus = Sparse::new(6, 6, entries);
    let mut free = vec![0.0; 6];
    delassus.multiply(&reactions.map(|reaction| -reaction), &mut free);
    let problem = StandardProblem::Local(LocalProblem::new(delassus, free, vec![0.5; 2]).unwrap());
    for &method in Method::ALL {
        assert_close(&solve(&problem, &settings(method, 1e-9)).0, &reactions, 1e-7, method.name());
    }
}

#[test]
fn a_contact_may_act_on_many_bodies_or_on_none() {
    // Contact 0 cannot move. Contact 1 stops the sum of three bodies' speeds, 6, so r (1 + 1/2 + 1/4) = 6.
    let masses: Vec<f64> = [1.0, 2.0, 4.0].into_iter().flat_map(|mass| [mass; 6]).collect();
    let directions = Sparse::new(18, 6, [0, 6, 12].map(|dof| (dof, 3, 1.0)));
    let momentum = masses.iter().map(|mass| -2.0 * mass).collect();
    let global = GlobalProblem::new(diagonal(&masses), directions, momentum, vec![0.0; 6], vec![0.0; 2]).unwrap();
    for problem in [StandardProblem::Local(global.reduced().clone()), StandardProblem::Global(global)] {
        for &method in Method::ALL {
            let reactions = solve(&problem, &settings(method, 1e-9)).0;
            assert_close(&reactions[3..], &[6.0 / 1.75, 0.0, 0.0], 1e-7, method.name());
        }
    }
}

#[test]
fn the_default_solver_needs_no_units() {
    for (mass, speed) in [(1e-6, 1.0), (1e4, 1.0), (1.0, 1e-12), (1.0, 1e9)] {
        let [problem, _] = points(mass, &[-speed, 3.0 * speed, 4.0 * speed], &[0.5]);
        let (reactions, report) = solve(&problem, &settings(Method::Auto, 1e-8 * mass.min(1.0)));
        let scaled: Vec<f64> = reactions.iter().map(|reaction| reaction / (mass * speed)).collect();
        assert!(report.converged());
        assert_close(&scaled, &[1.0, -0.3, -0.4], 1e-6, &format!("{mass} kg at {speed} m/s"));
    }
}

#[test]
fn a_problem_without_a_solution_ends_unconverged() {
    // Two opposed contacts that are both told to open; and one that is told to, but cannot move.
    let directions = Sparse::new(1, 6, [(0, 0, 1.0), (0, 3, -1.0)]);
    let squeezed =
        GlobalProblem::new(diagonal(&[1.0]), directions, vec![0.0], [-1.0, 0.0, 0.0].repeat(2), vec![0.3; 2]);
    let stuck = GlobalProblem::new(diagonal(&[1.0]), Sparse::new(1, 3, []), vec![0.0], vec![-1.0, 0.0, 0.0], vec![0.3]);
    for global in [squeezed.unwrap(), stuck.unwrap()] {
        for problem in [StandardProblem::Local(global.reduced().clone()), StandardProblem::Global(global)] {
            for &method in Method::ALL {
                let (reactions, report) = solve(&problem, &settings(method, 1e-8));
                assert_eq!(report.outcome, Outcome::Stalled, "{}: {reactions:?}", method.name());
                assert!(reactions.iter().all(|reaction| reaction.is_finite()));
            }
        }
    }
}

#[test]
fn limits_are_obeyed_and_a_watch_sees_every_iteration() {
    let global = stacks::stack(0);
    for problem in [StandardProblem::Local(global.reduced().clone()), StandardProblem::Global(global)] {
        for &method in Method::ALL {
            let mut limited = settings(method, 0.0);
            let mut seen = Vec::new();
            limited.max_iterations = Some(3);
            let mut watch = |iteration: usize, _: &[f64]| {
                seen.push(iteration);
                ControlFlow::Continue(())
            };
            let mut reactions = vec![0.0; 3 * problem.contacts()];
            let report = Solver::default().solve_standard(&problem, &limited, &mut reactions, Some(&mut watch));
            seen.dedup();
            assert_eq!(
                (report.outcome, report.iterations, seen),
                (Outcome::OutOfIterations, 3, vec![1, 2, 3]),
                "{method:?}"
            );

            (limited.max_iterations, limited.budget) = (None, Some(Duration::ZERO));
            assert_eq!(solve(&problem, &limited).1.outcome, Outcome::OutOfTime, "{method:?}");
        }
    }
}

#[test]
fn a_solution_is_a_warm_start_that_needs_no_iteration() {
    let problem = StandardProblem::Global(stacks::stack(1));
    let settings = settings(Method::Auto, 1e-8);
    let mut reactions = solve(&problem, &settings).0;
    let report = Solver::default().solve_standard(&problem, &settings, &mut reactions, None);
    assert_eq!((report.outcome, report.iterations), (Outcome::Converged, 0));
}

/// The seeds of the stacks that are not solved. The others' law is checked on M, H and f, without W or a projection.
fn unsolved_stacks(seeds: std::ops::Range<u64>) -> Vec<u64> {
    let mut unsolved = Vec::new();
    for seed in seeds {
        let global = stacks::stack(seed);
        let (reactions, report) = solve(&StandardProblem::Global(global.clone()), &settings(Method::Auto, 1e-8));
        if !report.converged() {
            unsolved.push(seed);
            continue;
        }
        let mut velocities = global.momentum().to_vec();
        let mut gaps = vec![0.0; reactions.len()];
        global.directions().entries().for_each(|(dof, column, value)| velocities[dof] += value * reactions[column]);
        global.mass().entries().for_each(|(dof, _, mass)| velocities[dof] /= mass);
        global.directions().entries().for_each(|(dof, column, value)| gaps[column] += value * velocities[dof]);
        let slack = 1e-7 * global.reduced().free_gaps().iter().map(|gap| gap * gap).sum::<f64>().sqrt();
        for ((r, u), friction) in reactions.chunks(3).zip(gaps.chunks(3)).zip(global.frictions()) {
            let (drag, slip) = (r[1].hypot(r[2]), u[1].hypot(u[2]));
            let power = r[0] * (u[0] + friction * slip) + r[1] * u[1] + r[2] * u[2];
            assert!(u[0] >= -slack && drag <= friction * r[0] + slack, "seed {seed}: {r:?}, {u:?}");
            assert!(power.abs() <= slack * (r[0] + u[0].abs() + slip + slack), "seed {seed}: {r:?}, {u:?}");
        }
    }
    unsolved
}

#[test]
fn stacks_of_boxes_are_solved() {
    // Full Newton steps on the plain derivative flip a slip direction for ever in the last two.
    assert_eq!([0..15, 103..104, 212..213].map(unsolved_stacks).concat(), []);
}

#[test]
#[ignore = "takes two minutes"]
fn nearly_all_of_many_stacks_are_solved() {
    let unsolved = unsolved_stacks(0..300);
    println!("unsolved seeds: {unsolved:?}");
    assert!(unsolved.len() <= 300 / 20, "fewer than 95% are solved");
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    let local = |delassus: Sparse, free: &[f64], frictions: &[f64]| {
        LocalProblem::new(delassus, free.into(), frictions.into()).unwrap_err().to_string()
    };
    let global = |mass: &[(usize, usize, f64)], rows: usize| {
        let mass = Sparse::new(2, 2, mass.iter().copied());
        let directions = Sparse::new(rows, 3, [(0, 0, 1.0)]);
        GlobalProblem::new(mass, directions, vec![0.0; 2], vec![0.0; 3], vec![0.5]).unwrap_err().to_string()
    };
    let unit = || diagonal(&[1.0; 3]);
    for (message, expected) in [
        (local(Sparse::new(3, 6, []), &[0.0; 3], &[0.5]), "W is 3 by 6"),
        (local(diagonal(&[1.0; 4]), &[0.0; 4], &[0.5]), "W has 4 columns"),
        (local(unit(), &[0.0; 2], &[0.5]), "q has 2 entries, but W has 3 rows"),
        (local(unit(), &[0.0; 3], &[0.5; 2]), "mu has 2 entries"),
        (local(unit(), &[0.0; 3], &[-0.5]), "mu has -0.5 at index 0"),
        (local(unit(), &[0.0, f64::NAN, 0.0], &[0.5]), "q has NaN at index 1"),
        (local(unit(), &[1e200, 0.0, 0.0], &[0.5]), "q has 1e200 at index 0, which is too large"),
        (local(diagonal(&[1.0, 1.0, f64::INFINITY]), &[0.0; 3], &[0.5]), "W has inf at row 2, column 2"),
        (global(&[(0, 0, 1.0), (1, 1, 1.0)], 3), "H has 3 rows, but M has 2"),
        (global(&[(0, 0, 1.0)], 2), "M is not positive definite: velocity 1"),
        (global(&[(0, 0, 1.0), (1, 1, 1.0), (0, 1, 2.0), (1, 0, 2.0)], 2), "M is not positive definite"),
        (global(&[(0, 0, 1.0), (1, 1, 1.0), (0, 1, 0.2), (1, 0, 0.1)], 2), "M is not symmetric"),
        (global(&[(0, 0, 1e-300), (1, 1, 1.0)], 2), "M is too nearly singular"),
    ] {
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_saved_step_has_the_velocities_of_every_kind_of_row() {
    const FREE: f64 = f64::INFINITY;
    // Each acts on a mass of 2 at the speed −1: (lower, upper, bias, compliance, the speed after).
    let rows = [
        (-FREE, FREE, 0.5, 0.5, -0.75),
        (-FREE, FREE, 0.25, 0.0, -0.25),
        (-FREE, FREE, 2.0, 0.0, -2.0),
        (0.0, FREE, 0.0, 0.0, 0.0),
        (3.0, FREE, 0.0, 0.0, 0.5),
        (0.25, FREE, 0.0, 0.5, -0.5),
        (-FREE, 0.0, 3.0, 0.0, -3.0),
        (-FREE, 0.5, 3.0, 0.5, -2.0),
        (-1.0, 1.0, 0.0, 0.0, -0.5),
        (-1.0, 1.0, 4.0, 0.5, -1.5),
        (-5.0, 5.0, 0.0, 0.0, 0.0),
        (-5.0, 5.0, 0.0, 1.5, -0.75),
    ];
    let mut problem = Problem::default();
    let mut body = |velocity| problem.add_body(2.0, Matrix3::identity() * 2.0, velocity, [0.0; 6]).unwrap();
    let [first, second, rigid, soft] =
        [[-1.0; 6], [-1.0; 6], [3.0, 0.0, -1.0, 0.0, 0.0, 0.0], [0.1, 0.0, -1.0, 0.0, 0.0, 0.0]].map(&mut body);
    for (body, compliance) in [(rigid, [0.0; 2]), (soft, [0.5, 1.5])] {
        let mut contact = Contact::new([body.port(0), Port::GROUND], [Vector3::zeros(); 2], Vector3::z(), 0.5);
        contact.compliance = compliance;
        problem.add_contact(contact).unwrap();
    }
    for (index, &(lower, upper, bias, compliance, _)) in rows.iter().enumerate() {
        let side = Side::Joint([first, second][index / 6].dof(index % 6), 1.0);
        problem.add_row(Row::new([side, Side::Ground], bias).between(lower, upper).compliant(compliance)).unwrap();
    }
    let contacts = [2.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.075, 0.0, -0.5, 0.0, 0.0, 0.0];
    let mut expected: Vec<f64> = rows.iter().map(|row| row.4).chain(contacts).collect();
    let mut solution = Solution::cold(&problem);
    assert!(Solver::default().solve(&problem, &settings(Method::Canal, 1e-11), &mut solution).converged());

    let order: Vec<usize> = (0..24).map(|dof| (dof + 5) % 24).collect();
    expected.rotate_right(5);
    let saved = GlobalProblem::from_step(&problem, &solution, &order).unwrap();
    let summary = saved.summary;
    assert_eq!([summary.folded, summary.bilateral, summary.one_sided], [2, 3, 5]);
    assert_eq!([summary.extra_dofs, summary.frozen_at_bound, summary.frozen_inside], [5, 2, 2]);
    assert!(summary.to_string().contains("5 one-sided rows became"), "{summary}");
    assert!(saved.problem.reduced().error(&saved.solution.reactions) < 1e-10);

    let standard = StandardProblem::Global(saved.problem);
    let caused = standard.solution(&saved.solution.reactions);
    assert_close(&saved.solution.velocities, &caused.velocities, 1e-9, "v");
    assert_close(&saved.solution.gaps, &caused.gaps, 1e-9, "u");
    for &method in Method::PRODUCTION {
        let velocities = standard.solution(&solve(&standard, &settings(method, 1e-10)).0).velocities;
        assert_close(&velocities[..24], &expected, 1e-8, method.name());
    }
}

#[test]
fn a_step_in_free_flight_is_saved_without_remark() {
    let mut problem = Problem::default();
    problem.add_body(2.0, Matrix3::identity(), [1.0; 6], [0.0, 0.0, -1.0, 0.0, 0.0, 0.0]).unwrap();
    let saved = GlobalProblem::from_step(&problem, &Solution::cold(&problem), &[0, 1, 2, 3, 4, 5]).unwrap();
    assert_eq!(saved.summary.to_string(), "");
    let standard = StandardProblem::Global(saved.problem);
    assert!(solve(&standard, &Settings::default()).1.converged());
    assert_close(&standard.solution(&[]).velocities, &[1.0, 1.0, 0.5, 1.0, 1.0, 1.0], 1e-15, "v");
}
