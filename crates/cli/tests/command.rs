//! The command's contract: its flags, its exit status, and the shape of what it prints and writes.

use serde_json::Value;
use std::path::Path;
use std::process::{Command, Output};

const SLOPE: &str = r#"
duration = 0.5
[ground]
[[body]]
name = "slope"
shape = { type = "box", size = [2, 1, 0.1] }
fixed = true
friction = 0.5
position = [0, 0, 1]
rpy = [0, "radians(15)", 0]
[[body]]
name = "box"
shape = { type = "box", size = [0.1, 0.1, 0.1] }
mass = 2
friction = 0.5
position = ["0.1 * sin(radians(15))", 0, "1 + 0.1 * cos(radians(15))"]
rpy = [0, "radians(15)", 0]
[[robot]]
name = "dog"
urdf = "laikago"
base = "floating"
position = [3, 0, 0.6]
"#;

fn stiction(folder: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_stiction"))
        .args(arguments.split(' '))
        .current_dir(folder)
        .env("PATH", folder)
        .output()
        .unwrap()
}

#[track_caller]
fn json(output: &Output, status: i32) -> Value {
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn folder_with_slope() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("slope.toml"), SLOPE).unwrap();
    folder
}

#[test]
fn a_built_in_scenario_runs_from_any_folder_and_reports_every_figure() {
    let folder = tempfile::tempdir().unwrap();
    let summary = json(
        &stiction(folder.path(), "run peg-in-hole --json --no-record --solver canal --step 0.004 --duration 0.401"),
        0,
    );
    assert_eq!((&summary["scenario"], &summary["solver"]), (&"peg-in-hole".into(), &"canal".into()));
    assert_eq!([&summary["steps"], &summary["dof"], &summary["unconverged_steps"]], [100, 6, 0]);
    assert_eq!(summary["time"], 100.0 * 0.004);
    for (table, keys) in [
        ("step_us", "mean p99 max"),
        ("stage_us", "dynamics collision solve integrate"),
        ("contacts", "mean max"),
        ("iterations", "mean max"),
        ("residual", "mean max"),
    ] {
        assert!(keys.split(' ').all(|key| summary[table][key].as_f64().unwrap() > 0.0), "{table}");
    }
    assert!(summary["max_penetration"].as_f64().unwrap() < 1e-5 && summary["checks"].as_array().unwrap().len() == 3);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_failed_check_and_a_divergence_exit_with_one_and_still_print_the_summary() {
    let folder = folder_with_slope();
    let failed = json(&stiction(folder.path(), "run incline --json --no-record --set body.sticker.friction=0"), 1);
    assert_eq!(failed["checks"][0]["passed"], false);

    let output =
        stiction(folder.path(), "run slope.toml --json --no-record --csv out.csv --set body.box.force=[0,0,1e8]");
    assert_eq!(json(&output, 1)["steps"], 4);
    assert!(String::from_utf8_lossy(&output.stderr).contains("step 5: the speed of box "));
    assert_eq!(std::fs::read_to_string(folder.path().join("out.csv")).unwrap().lines().count(), 6);
}

#[test]
fn bad_input_exits_with_two_and_prints_nothing_on_stdout() {
    let folder = folder_with_slope();
    for (arguments, word) in [
        ("run panda-pik", "panda-pick"),
        ("run absent.toml", "absent.toml"),
        ("run incline --solver newton", "newton"),
        ("run incline --duration -1", "-1"),
        ("run incline --step 0", "step"),
        ("run incline --threads 0", "--threads"),
        ("run incline --rrd a.rrd --no-record", "--no-record"),
        ("run incline --no-record --csv absent/out.csv", "absent/out.csv"),
        ("run slope.toml --no-record --csv slope.toml", "already reads"),
        ("inspect panda --joint elbow=1", "elbow"),
    ] {
        let output = stiction(folder.path(), arguments);
        assert!(output.status.code() == Some(2) && output.stdout.is_empty(), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(word), "{arguments}: {output:?}");
    }
    assert_eq!(std::fs::read_to_string(folder.path().join("slope.toml")).unwrap(), SLOPE);
}

#[test]
fn the_csv_file_has_the_state_and_the_forces_of_every_step() {
    let folder = folder_with_slope();
    json(&stiction(folder.path(), "run slope.toml --json --no-record --csv out.csv"), 0);
    let text = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
    let header: Vec<&str> = text.lines().next().unwrap().split(',').collect();
    let rows: Vec<Vec<f64>> =
        text.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
    assert!(
        header.len() == 1 + 3 + 16 + 13 + 3 * 12
            && rows.len() == 121
            && rows.iter().all(|row| row.len() == header.len())
    );
    let cell = |row: usize, name: &str| rows[row][header.iter().position(|column| *column == name).unwrap()];
    assert_eq!(
        [cell(7, "time"), cell(0, "dog.x"), cell(0, "dog.qw"), cell(0, "dog.FR_hip_joint.q")],
        [7.0 * (1.0 / 240.0), 3.0, 1.0, 0.0]
    );
    assert!((cell(120, "box.fz") - 19.62).abs() < 1e-3 && (cell(120, "slope.fz") + 19.62).abs() < 1e-3);
    assert!(
        (cell(120, "box.qy") - 7.5_f64.to_radians().sin()).abs() < 1e-6
            && (cell(10, "dog.vz") + 9.81 / 24.0).abs() < 1e-9
    );
}

#[cfg(feature = "rerun")]
#[test]
fn recording_changes_no_number_and_a_missing_viewer_is_explained() {
    let folder = folder_with_slope();
    json(&stiction(folder.path(), "run slope.toml --json --no-record --csv plain.csv"), 0);
    json(&stiction(folder.path(), "run slope.toml --json --csv recorded.csv"), 0);
    let [plain, recorded, recording] =
        ["plain.csv", "recorded.csv", "slope.rrd"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    assert!(plain == recorded && !recording.is_empty());

    let output = stiction(folder.path(), "run slope.toml --view");
    assert!(
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("pip install rerun-sdk"),
        "{output:?}"
    );
}

#[test]
fn a_robot_file_is_inspected_and_holds_its_pose() {
    let folder = tempfile::tempdir().unwrap();
    let arm = "<robot name='arm'><link name='base'/><link name='rod'><inertial><origin xyz='0.5 0 0'/><mass value='2'/>\
        <inertia ixx='0.1' iyy='0.1' izz='0.1'/></inertial><collision><geometry><sphere radius='0.3'/></geometry></collision></link>\
        <joint name='hinge' type='continuous'><parent link='base'/><child link='rod'/><axis xyz='0 1 0'/></joint></robot>";
    std::fs::write(folder.path().join("arm.urdf"), arm).unwrap();
    let facts = json(&stiction(folder.path(), "inspect arm.urdf --json --joint hinge=1"), 0);
    assert_eq!(
        (&facts["name"], &facts["joints"][0], &facts["total_mass"], &facts["collision_shapes"]),
        (&"arm".into(), &"hinge".into(), &2.0.into(), &1.into())
    );
    assert!((facts["mass_matrix"][0][0].as_f64().unwrap() - 0.6).abs() < 1e-12);
    assert!((facts["gravity_torques"][0].as_f64().unwrap() + 9.81 * 1.0_f64.cos()).abs() < 1e-12);
    assert!(facts["warnings"][0].as_str().unwrap().contains("effort"));

    assert_eq!(
        json(&stiction(folder.path(), "run arm.urdf --json --no-record --csv out.csv"), 0)["contacts"]["max"],
        0
    );
    let text = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
    assert!(text.starts_with("time,arm.hinge.q,arm.hinge.v,arm.hinge.effort\n"));
    assert!(text.lines().last().unwrap().split(',').nth(1).unwrap().parse::<f64>().unwrap().abs() < 1e-9);
}

#[test]
fn the_list_names_solvers_with_their_law_and_scenarios() {
    let list = json(&stiction(tempfile::tempdir().unwrap().path(), "list --json"), 0);
    assert!(list["solvers"].as_array().unwrap().contains(&serde_json::json!({ "name": "canal", "law": "exact" })));
    assert!(list["scenarios"].as_array().unwrap().contains(&"bolt-nut".into()));
}

#[test]
fn bodies_that_start_or_end_deep_in_each_other_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "duration = 2\n[ground]\n[[body]]\nname = 'ball'\nshape = { type = 'sphere', radius = 0.05 }\nmass = 1";
    std::fs::write(folder.path().join("sunk.toml"), scene).unwrap();
    let warnings = |more: &str| {
        String::from_utf8(stiction(folder.path(), &format!("run sunk.toml --no-record{more}")).stderr).unwrap()
    };
    // It rises at 0.05 m/s.
    assert_eq!(warnings(""), "warning: \"ball\" and \"ground\" start 49.8 mm deep in each other\n");
    assert!(warnings(" --duration 0.5").contains("\"ball\" and \"ground\" end 25.0 mm deep"));
}
