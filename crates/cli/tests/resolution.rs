//! A run tells of its sub-steps, its unresolved steps and its corrections.

mod rotors;

use rotors::CALM;
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use stiction::{Batch, Rollout, Trajectories};
use stiction_scenario::{LoadOptions, Scenario};

/// What it prints on stdout and on stderr.
#[track_caller]
fn run(folder: &Path, flags: &str, status: i32) -> [String; 2] {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stiction"));
    command.args(["run", "rotors.toml", "--no-record"]).args(flags.split_whitespace()).current_dir(folder);
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

/// Without its wall times.
#[track_caller]
fn summary(folder: &Path, flags: &str) -> Value {
    let mut summary: Value = serde_json::from_str(&run(folder, &format!("--json {flags}"), 0)[0]).unwrap();
    (summary["step_us"], summary["stage_us"]) = (Value::Null, Value::Null);
    summary
}

fn add_to_scene(folder: &Path, before: &str, after: &str) {
    let file = folder.join("rotors.toml");
    std::fs::write(&file, format!("{before}{}{after}", std::fs::read_to_string(&file).unwrap())).unwrap();
}

#[test]
fn a_calm_run_is_undivided_and_resolved() {
    let folder = rotors::folder();
    let summary = summary(folder.path(), CALM);
    assert_eq!(summary["substeps"], json!({ "mean": 1.0, "max": 1 }));
    assert_eq!([&summary["unresolved_steps"], &summary["corrected_steps"]], [0, 0]);
    assert_eq!((summary.get("first_unresolved"), &summary["max_correction"]), (Some(&Value::Null), &json!(0.0)));
    let [text, warnings] = run(folder.path(), CALM, 0);
    assert!(text.contains("every step resolved") && !text.contains("correction"), "{text}");
    assert!(!warnings.contains("resolve"), "{warnings}");
}

#[test]
fn a_run_that_is_too_fast_names_the_bodies_and_the_first_time() {
    let folder = rotors::folder();
    let summary = summary(folder.path(), "");
    let time = summary["first_unresolved"]["time"].as_f64().unwrap();
    assert!((0.25..0.4).contains(&time), "{summary}");
    assert_eq!(summary["first_unresolved"]["bodies"], json!(["early.base"]));
    assert_eq!(summary["unresolved_steps"], 241 - (time * 240.0).round() as u64);
    assert!(summary["substeps"]["max"] == 64 && summary["substeps"]["mean"].as_f64().unwrap() < 60.0, "{summary}");

    let [text, warnings] = run(folder.path(), "", 0);
    let names = "\"late.base\", \"early.base\"";
    let first = format!("first at {} s", time as f32);
    assert!(text.ends_with(&format!("UNRESOLVED   {names}, {first}\n")) && text.contains("NOT resolved"), "{text}");
    assert!(warnings.contains(&format!("{names}, {first}")), "{warnings}");
    assert_eq!(warnings.matches("use a shorter step").count(), 1);
}

#[test]
fn the_shorter_step_that_the_warning_asks_for_ends_it() {
    let summary = summary(rotors::folder().path(), "--step 0.001");
    assert!(summary["unresolved_steps"] == 0 && summary["substeps"]["max"].as_u64().unwrap() > 40, "{summary}");
}

#[test]
fn overlap_that_is_undone_is_reported() {
    let folder = rotors::folder();
    let summary = summary(folder.path(), "--set rate=1");
    assert!((1e-6..0.0101).contains(&summary["max_correction"].as_f64().unwrap()), "{summary}");
    assert!((1..240).contains(&summary["corrected_steps"].as_u64().unwrap()), "{summary}");
    assert!(run(folder.path(), "--set rate=1", 0)[0].contains("  correction   max "));
}

#[test]
fn accuracy_divides_steps_and_is_refused_beyond_its_limits() {
    let folder = rotors::folder();
    let summary = summary(folder.path(), &format!("{CALM} --set accuracy=1e-6 --duration 0.1"));
    assert!(summary["substeps"]["max"].as_u64().unwrap() > 1, "{summary}");
    for value in ["0", "1e-13", "2", "-1", "nan", "true"] {
        let [_, error] = run(folder.path(), &format!("--set accuracy={value}"), 2);
        assert!(error.contains("rotors.toml") && error.contains(&format!("accuracy={value}")), "{error}");
    }
    add_to_scene(folder.path(), "\n\naccuracy = 2\n", "");
    let [_, error] = run(folder.path(), "", 2);
    assert!(error.contains("rotors.toml:3") && error.contains("`accuracy` must be from 1e-12 to 1, not 2"), "{error}");
}

#[test]
fn a_check_can_make_unresolved_steps_fail_a_run() {
    let folder = rotors::folder();
    for (quantity, most) in [("unresolved", 0), ("substeps", 1), ("correction", 0)] {
        let check = format!("[[check]]\nname = '{quantity}'\nvalue = '{quantity}'\nfrom = 0\nmax = {most}\n");
        add_to_scene(folder.path(), "", &check);
    }
    assert_eq!(run(folder.path(), CALM, 0)[0].matches("passed").count(), 3);
    assert_eq!(run(folder.path(), "", 1)[0].matches("FAILED").count(), 3);
}

#[test]
fn the_figures_and_the_warning_survive_a_checkpoint() {
    let temporary = rotors::folder();
    let folder = temporary.path();
    let whole = summary(folder, "");
    let [_, warnings] = run(folder, "", 0);
    // Before any step is unresolved, between the two rotors' first, and with no step left.
    for duration in ["0.1", "0.5", "1"] {
        run(folder, &format!("--duration {duration} --checkpoint {duration}.checkpoint"), 0);
        let resume = format!("--resume {duration}.checkpoint");
        assert_eq!(summary(folder, &resume), whole);
        assert_eq!(run(folder, &resume, 0)[1].lines().last(), warnings.lines().last());
    }
    let [_, error] = run(folder, "--resume 0.1.checkpoint --set accuracy=0.5", 2);
    assert!(error.contains("accuracy is not set in it, and 0.5 in this run"), "{error}");
}

#[test]
fn a_rollout_counts_for_each_member_and_starts_afresh() {
    let scenario = Scenario::load(rotors::folder().path().join("rotors.toml"), &LoadOptions::default()).unwrap();
    let joints = ["late.hinge", "early.hinge"].map(|name| scenario.model.joint(name).unwrap());
    let mut batch = Batch::new(scenario.model, 3).unwrap();
    let mut trajectories = Trajectories::default();
    let mut rollout = Rollout::new(1);
    (rollout.steps_per_tick, rollout.joints, rollout.mode) = (10, &joints, stiction::CommandMode::Velocity);
    rollout.commands = &[0.0, 1.0, 0.0, 200.0, 0.0, 5000.0];
    batch.rollout(&rollout, &mut trajectories).unwrap();
    assert!(matches!(trajectories.unresolved_steps[..], [0, 0, 9..=10]), "{:?}", trajectories.unresolved_steps);
    assert!(matches!(trajectories.substeps[..], [1, 8..=16, 64]), "{:?}", trajectories.substeps);

    batch.rollout(&Rollout::new(0), &mut trajectories).unwrap();
    assert_eq!([trajectories.unresolved_steps, trajectories.substeps], [[0; 3], [1; 3]]);
}
