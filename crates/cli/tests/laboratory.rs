//! `compare`, `experiment`, and the steps that `run` saves.

use serde_json::Value;
use std::path::Path;
use std::process::{Command, Output};

fn stiction(folder: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_stiction")).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

#[track_caller]
fn json(folder: &Path, arguments: &str) -> Value {
    let output = stiction(folder, arguments);
    assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_saved_step_solves_to_the_velocities_in_the_csv_file_and_can_be_raced() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let run = json(
        folder,
        "run dish-stack --duration 0.2 --save-step 30 --save-hardest 2 --save-to steps --csv s.csv --no-record --json",
    );
    assert_eq!(run["saved_steps"][0]["file"], "steps/dish-stack-step-30.hdf5");
    let solved = json(folder, "solve steps/dish-stack-step-30.hdf5 --json");
    let csv = std::fs::read_to_string(folder.join("s.csv")).unwrap();
    let lines: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    for (body, name) in ["bowl1", "bowl2", "plate", "pot"].into_iter().enumerate() {
        let column = lines[0].iter().position(|heading| *heading == format!("{name}.wx")).unwrap();
        let found = solved["v"][6 * body + 3].as_f64().unwrap();
        let expected = lines[31][column].parse::<f64>().unwrap();
        assert!((found - expected).abs() < 1e-3, "{name}: {found} and {expected}");
    }

    let race = json(folder, "compare steps --solver auto,canal --solver jacobi --budget-ms inf --no-record --json");
    let count = run["saved_steps"].as_array().unwrap().len();
    assert!(race["measure"] == "fclib" && race["cases"].as_array().unwrap().len() == count);
    assert!(
        race["solvers"][0]["solved"] == count
            && race["solvers"][2]["solved"] == 0
            && race["solvers"][2]["law"] == "convex"
    );
}

#[test]
fn compare_races_every_solver_on_a_scenario_and_draws_its_charts() {
    let folder = tempfile::tempdir().unwrap();
    let race = json(folder.path(), "compare incline --states 2 --wrenches 3 --svg figures --no-record --json");
    assert_eq!(race["cases"].as_array().unwrap().len(), 6);
    assert_eq!(
        race["solvers"].as_array().unwrap().len(),
        json(folder.path(), "list --json")["solvers"].as_array().unwrap().len()
    );
    for name in ["residual-time", "residual-iteration", "time-iteration", "profile"] {
        assert!(
            std::fs::read_to_string(folder.path().join(format!("figures/{name}.svg")))
                .unwrap()
                .contains("damped-newton")
        );
    }
}

#[test]
fn bad_requests_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("fall.toml"), "duration = 0.1").unwrap();
    std::fs::create_dir(folder.path().join("empty")).unwrap();
    for (arguments, words) in [
        ("compare incline --solver fadm", "did you mean \"fadmm\""),
        ("compare incline --solver admm:update=he", "must be one of balanced"),
        ("run incline --solver pgs:omega=1", "pgs has no options"),
        ("compare incline --at 99", "the time 99 s is not within"),
        ("compare incline --strength -1", "not -1"),
        ("compare fall.toml", "nothing is in contact"),
        ("compare empty", "holds no .hdf5 file"),
        ("compare lost.hdf5", "lost.hdf5"),
        ("run incline --save-step 0", "numbered 1 to"),
        ("experiment lee-nuts", "did you mean \"lee-nut\""),
        ("experiment acary-profiles", "name the FCLIB files"),
    ] {
        let output = stiction(folder.path(), &format!("{arguments} --no-record"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(words), "{arguments}: {message}");
    }
}
