//! The test problems of Siconos. `STICTION_DATA` names a folder whose `fclib/index.json` lists them, with reference values.

use serde_json::Value;
use std::path::PathBuf;
use stiction_solver::{LocalProblem, Method, Settings, Solver, StandardProblem};

fn folder() -> PathBuf {
    PathBuf::from(std::env::var_os("STICTION_DATA").expect("STICTION_DATA is not set")).join("fclib")
}

fn problems() -> Vec<(Value, StandardProblem)> {
    let index: Vec<Value> = serde_json::from_slice(&std::fs::read(folder().join("index.json")).unwrap()).unwrap();
    assert_eq!(index.len(), 29);
    let read = |entry: &Value| stiction_fclib::read(folder().join(entry["file"].as_str().unwrap())).unwrap().problem;
    index.iter().map(|entry| (entry.clone(), read(entry))).collect()
}

fn norm(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(|value| value * value).sum::<f64>().sqrt()
}

/// The error's definition, written out again.
fn error(problem: &LocalProblem, reactions: &[f64]) -> f64 {
    let mut gaps = problem.free_gaps().to_vec();
    problem.delassus().entries().for_each(|(row, column, value)| gaps[row] += value * reactions[column]);
    let errors = reactions.chunks(3).zip(gaps.chunks(3)).zip(problem.frictions()).flat_map(|((r, u), &friction)| {
        let x = [r[0] - u[0] - friction * u[1].hypot(u[2]), r[1] - u[1], r[2] - u[2]];
        let length = x[1].hypot(x[2]);
        let edge = [1.0, friction * x[1] / length, friction * x[2] / length];
        let along = ((x[0] + friction * length) / (1.0 + friction * friction)).max(0.0);
        let nearest = if length <= friction * x[0] {
            x
        } else if along > 0.0 {
            edge.map(|part| along * part)
        } else {
            [0.0; 3]
        };
        [0, 1, 2].map(|axis| r[axis] - nearest[axis])
    });
    norm(errors) / norm(problem.free_gaps().iter().copied())
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn the_reader_agrees_with_the_reference_values() {
    for (entry, problem) in problems() {
        let local = problem.local();
        let name = &entry["file"];
        assert_eq!(entry["contacts"], problem.contacts(), "{name}");
        assert_eq!(entry["form"] == "global", matches!(problem, StandardProblem::Global(_)), "{name}");
        let probe =
            |(row, column, value): (usize, usize, f64)| (row as f64 + 1.0).sin() * value * (column as f64).cos();
        for (key, found) in [
            ("q_norm", norm(local.free_gaps().iter().copied())),
            ("w_frobenius", norm(local.delassus().entries().map(|entry| entry.2))),
            ("w_probe", local.delassus().entries().map(probe).sum()),
            ("error_at_zero", local.error(&vec![0.0; 3 * problem.contacts()])),
        ] {
            let expected = entry[key].as_f64().unwrap();
            assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{name}: {key} is {found}, not {expected}");
        }
    }
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn the_default_solver_solves_them_all() {
    let mut settings = Settings::default();
    settings.tolerance = 1e-8;
    for (entry, problem) in problems() {
        let mut reactions = vec![0.0; 3 * problem.contacts()];
        let report = Solver::default().solve_standard(&problem, &settings, &mut reactions, None);
        assert!(report.converged() && error(problem.local(), &reactions) <= 1e-8, "{}: {report:?}", entry["file"]);
    }
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn subadmm_solves_the_tower_of_spheres() {
    let problem = stiction_fclib::read(folder().join("global/Spheres-i099-356-679.hdf5")).unwrap().problem;
    let mut settings = Settings::new(Method::SubAdmm);
    let mut reactions = vec![0.0; 3 * problem.contacts()];
    settings.max_iterations = Some(5000);
    let report = Solver::default().solve_standard(&problem, &settings, &mut reactions, None);
    assert!(error(problem.local(), &reactions) <= 1e-6, "{report:?}");
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn rolling_friction_is_refused() {
    let error = stiction_fclib::read(folder().join("unsupported/Chute-ndof-768-nc-4-3.hdf5")).unwrap_err();
    assert!(error.to_string().contains("/fclib_global_rolling is a problem with rolling friction"), "{error}");
}
