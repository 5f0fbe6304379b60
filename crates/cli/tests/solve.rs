//! `stiction solve`: its exit status and what it prints.

use serde_json::Value;
use std::process::Command;
use stiction::solver::{GlobalProblem, Sparse, StandardProblem};

/// Runs it where `point.hdf5` holds a point of 2 kg that meets the floor at (−1, 3, 4) m/s, with μ = 0.5.
fn solve(arguments: &str) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let [mass, directions] = [2.0, 1.0].map(|value| Sparse::new(3, 3, (0..3).map(|axis| (axis, axis, value))));
    let point = GlobalProblem::new(mass, directions, vec![-2.0, 6.0, 8.0], vec![0.0; 3], vec![0.5]).unwrap();
    stiction_fclib::write(folder.path().join("point.hdf5"), &StandardProblem::Global(point), "Landing", "", None)
        .unwrap();
    std::fs::write(folder.path().join("text.hdf5"), "duration = 1").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_stiction"));
    let output = command.arg("solve").args(arguments.split(' ')).current_dir(folder.path()).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn it_prints_coulombs_answer() {
    let (status, output, errors) = solve("point.hdf5 --json");
    let summary: Value = serde_json::from_str(&output).unwrap();
    assert_eq!((status, errors.as_str()), (Some(0), ""));
    assert!(summary["solver"] == "auto" && summary["converged"] == true && summary["contacts"] == 1);
    assert!(
        summary["error"].as_f64().unwrap() <= 1e-8 && summary["iterations"].is_u64() && summary["time_us"].is_number()
    );
    for (key, expected) in [("r", [2.0, -0.6, -0.8]), ("u", [0.0, 2.7, 3.6]), ("v", [0.0, 2.7, 3.6])] {
        assert!((0..3).all(|axis| (summary[key][axis].as_f64().unwrap() - expected[axis]).abs() < 1e-6), "{summary}");
    }
    let (status, text, _) = solve("point.hdf5 --solver pgs --budget-ms inf");
    assert!(status == Some(0) && text.contains("Landing") && text.contains("converged"), "{text}");
}

#[test]
fn a_missed_tolerance_is_status_1_with_the_summary() {
    for (flags, outcome) in
        [("--solver psor", "relaxed"), ("--max-iterations 1", "out-of-iterations"), ("--budget-ms 1e-9", "out-of-time")]
    {
        let (status, output, _) = solve(&format!("point.hdf5 --json {flags}"));
        let summary: Value = serde_json::from_str(&output).unwrap();
        assert!(status == Some(1) && summary["converged"] == false && summary["outcome"] == outcome, "{summary}");
    }
}

#[test]
fn bad_input_is_status_2_and_is_quoted() {
    for (arguments, expected) in [
        ("absent.hdf5", "absent.hdf5"),
        ("text.hdf5 --json", "text.hdf5: this is not an HDF5 file"),
        ("point.hdf5 --solver magic", "\"magic\""),
        ("point.hdf5 --tolerance -1", "'-1'"),
        ("point.hdf5 --tolerance nan", "'nan'"),
        ("point.hdf5 --budget-ms 0", "'0'"),
    ] {
        let (status, output, errors) = solve(arguments);
        assert!(status == Some(2) && output.is_empty() && errors.contains(expected), "{arguments}: {errors}");
    }
}
