//! A run that is stopped goes on from its checkpoint as if it had not been.

use serde_json::Value;
use std::path::Path;
use std::process::{Command, Output, Stdio};

/// It has contacts, joints, a sensor, and checks with every kind of memory.
const SCENE: &str = r#"
duration = 1
[ground]
[[body]]
name = "ball"
count = 6
fill = { size = [0.25, 0.25] }
shape = { type = "sphere", radius = 0.05 }
mass = 1
angular_velocity = [1, 0, 3]
[[robot]]
name = "dog"
urdf = "laikago"
base = "floating"
position = [3, 0, 0.6]
controller = { stiffness = 50, damping = 1 }
[[sensor]]
name = "imu"
type = "imu"
body = "ball0"
[[check]]
name = "throughout"
each = "ball"
value = "it.z - start(it.z)"
from = 0.01
max = 1
[[check]]
name = "at the end"
value = "ball0.turns + at(0.02, sum(ball, it.z)) + start(ball1.x)"
min = -100
"#;

fn command(folder: &Path, flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stiction"));
    command.arg("run").args(flags.split(' ')).arg("--json").current_dir(folder);
    if !flags.contains("--rrd") {
        command.arg("--no-record");
    }
    command
}

fn run(folder: &Path, flags: &str) -> Output {
    command(folder, flags).output().unwrap()
}

/// Without its wall times.
#[track_caller]
fn summary(folder: &Path, flags: &str) -> Value {
    let output = run(folder, flags);
    assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
    let mut summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    (summary["step_us"], summary["stage_us"]) = (Value::Null, Value::Null);
    summary
}

fn folder_with_scene() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), SCENE).unwrap();
    folder
}

fn lines(path: &Path) -> Vec<String> {
    std::fs::read_to_string(path).unwrap_or_default().lines().map(String::from).collect()
}

#[test]
fn a_killed_run_goes_on_bit_for_bit_and_keeps_what_it_wrote() {
    let temporary = folder_with_scene();
    let folder = temporary.path();
    let flags = "scene.toml --csv states.csv --checkpoint saved";
    // It cannot finish before it is killed, and spends most of its time writing checkpoints.
    let endless = format!("{flags} --checkpoint-every 0 --duration 1e6");
    let mut child = command(folder, &endless).stdout(Stdio::null()).spawn().unwrap();
    while lines(&folder.join("states.csv")).len() < 30 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().and_then(|()| child.wait()).unwrap();

    let first = lines(&folder.join("states.csv"));
    let duration = format!("--duration {}", first.len() / 240 + 2);
    let resumed = summary(folder, &format!("{flags} --resume saved --threads 2 {duration}"));
    assert_eq!(resumed, summary(folder, &format!("scene.toml --csv whole.csv {duration}")));
    assert_eq!(lines(&folder.join("states.csv")), first);
    let continued = |step: usize| folder.join(format!("states-from-{step}.csv"));
    let step = (1..first.len() - 1).find(|&step| continued(step).exists()).unwrap();
    assert!([&first[..=step], &lines(&continued(step))[1..]].concat() == lines(&folder.join("whole.csv")));
}

#[test]
fn a_finished_run_can_be_made_longer_or_reported_again() {
    let temporary = folder_with_scene();
    let folder = temporary.path();
    let short = summary(folder, "scene.toml --duration 0.5 --checkpoint saved");
    assert_eq!(summary(folder, "scene.toml --duration 0.5 --resume saved"), short);
    assert_eq!(summary(folder, "scene.toml --resume saved"), summary(folder, "scene.toml"));
}

#[cfg(feature = "rerun")]
#[test]
fn a_resumed_run_replaces_no_recording() {
    let temporary = folder_with_scene();
    let folder = temporary.path();
    let read = |name: &str| std::fs::read(temporary.path().join(name)).unwrap();
    summary(folder, "scene.toml --duration 0.5 --checkpoint saved --rrd run.rrd");
    let first = read("run.rrd");
    (0..2).for_each(|_| drop(summary(folder, "scene.toml --resume saved --rrd run.rrd")));
    assert!(read("run.rrd") == first && !read("run-from-120.rrd").is_empty() && !read("run-from-120-2.rrd").is_empty());
}

#[test]
fn foreign_damaged_and_newer_checkpoints_are_refused_by_name() {
    let temporary = folder_with_scene();
    let folder = temporary.path();
    summary(folder, "scene.toml --duration 0.1 --checkpoint saved");
    let bytes = std::fs::read(folder.join("saved")).unwrap();
    let changed = |place: usize| [&bytes[..place], &[bytes[place] ^ 8], &bytes[place + 1..]].concat();
    for (name, contents) in [("flipped", changed(300)), ("newer", changed(20)), ("short", bytes[..25].to_vec())] {
        std::fs::write(folder.join(name), contents).unwrap();
    }
    for (flags, words) in [
        ("incline --resume saved", "saved: the checkpoint is of the scenario \"scene\""),
        ("scene.toml --resume saved --set body.ball.mass=2", "body.0.mass is 1 in it, and 2 in this run"),
        ("scene.toml --resume saved --solver pgs", "solver.name is not set in it"),
        ("scene.toml --resume saved --duration 0.05", "saved: the checkpoint is at step 24"),
        ("scene.toml --resume flipped", "flipped: the checkpoint is damaged"),
        ("scene.toml --resume short", "short: the checkpoint is damaged or cut short"),
        ("scene.toml --resume newer", "newer: the checkpoint has format 10"),
        ("scene.toml --resume scene.toml", "scene.toml: this is not a Stiction checkpoint"),
        ("scene.toml --resume absent", "absent: cannot read"),
        ("scene.toml --checkpoint saved", "saved: it exists already"),
        ("scene.toml --checkpoint both --csv both", "both: this run already"),
        ("scene.toml --checkpoint absent/saved", "absent/saved: cannot write"),
        ("scene.toml --checkpoint new --checkpoint-every -1", "zero or more seconds"),
    ] {
        let output = run(folder, flags);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(words), "{flags}: {message}");
    }
    assert!(std::fs::read(folder.join("saved")).unwrap() == bytes);
}

#[test]
fn a_checkpoint_of_format_1_goes_on_with_all_that_its_checks_had_seen() {
    let fixtures = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/format-1"));
    let output = run(fixtures, "world.toml --resume world.checkpoint");
    assert!(String::from_utf8_lossy(&output.stderr).contains("after step 240 of 480"));
    let summary = summary(fixtures, "world.toml --resume world.checkpoint");
    assert_eq!([&summary["steps"], &summary["unresolved_steps"]], [480, 0]);
    // Its own steps count as undivided.
    assert!(summary["substeps"]["mean"].as_f64().unwrap() >= 1.0);
    // The belt's place at 0.5 s, and the lamp's at the start, are known only from the checkpoint.
    let values = [0, 1].map(|index| summary["checks"][index]["value"].as_f64().unwrap());
    assert!((values[0] - 0.1 * 1.5).abs() < 1e-9 && values[1] == 0.0, "{values:?}");
}

#[test]
fn a_checkpoint_of_format_2_goes_on_with_its_sub_steps() {
    let fixtures = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/format-2"));
    let summary = summary(fixtures, "world.toml --resume world.checkpoint");
    assert_eq!([&summary["steps"], &summary["unresolved_steps"]], [480, 0]);
    // The sling turns by 0.21 rad in every step, those before the checkpoint too.
    assert!(summary["substeps"]["mean"].as_f64().unwrap() >= 3.0);
    let values = [0, 1].map(|index| summary["checks"][index]["value"].as_f64().unwrap());
    assert!((values[0] - 0.1 * 1.5).abs() < 1e-9 && values[1] == 0.0, "{values:?}");
}
