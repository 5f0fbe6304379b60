//! What the command tells about itself: its examples, its list, its hints and its schema.

use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const SCENE: &str = "duration = 1\n[parameters]\nstep = 0.1\n[ground]\n[[body]]\nname = 'cube'\nmass = 1\n\
    shape = { type = 'box', size = ['step', 'step', 'step'] }\nposition = [0, 0, 0.05]";

/// A pendulum on a base, whose motor is far too weak to hold it level.
fn robot(mass: &str) -> String {
    let inertial = format!(
        "<inertial><origin xyz='1 0 0'/><mass value='{mass}'/><inertia ixx='1' iyy='1' izz='1'/></inertial>\
         <collision><geometry><box size='3 1 1'/></geometry></collision>"
    );
    format!(
        "<robot name='r' xmlns:xacro='http://www.ros.org/wiki/xacro'><link name='base'>{inertial}</link>\
         <link name='arm'>{inertial}</link><joint name='hinge' type='continuous'><parent link='base'/>\
         <child link='arm'/><origin xyz='0 0 2'/><axis xyz='0 1 0'/><limit effort='1'/></joint></robot>"
    )
}

/// With the files that the examples name.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("my_scene.toml", SCENE.into()), ("my_robot.urdf", robot("1")), ("my_robot.xacro", robot("$(arg mass)"))]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    std::fs::create_dir(folder.path().join("src")).unwrap();
    run(&folder, "run my_scene.toml --no-record --save-step 1 --save-to problems", 0);
    std::fs::copy(folder.path().join("problems/my_scene-step-1.hdf5"), folder.path().join("problem.hdf5")).unwrap();
    folder
}

/// Its standard output and its standard error.
#[track_caller]
fn run(folder: &TempDir, arguments: &str, status: i32) -> [String; 2] {
    let words = shlex::Shlex::new(arguments).take_while(|word| word != ">");
    let output = Command::new(env!("CARGO_BIN_EXE_stiction")).args(words).current_dir(folder).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn the_examples_run_unless_they_need_a_viewer_or_a_whole_experiment() {
    for command in ["", "run", "list", "inspect", "compare", "experiment", "solve", "schema"] {
        let folder = folder();
        let [help, _] = run(&folder, &format!("{command} --help"), 0);
        let examples = help.lines().filter_map(|line| line.strip_prefix("  stiction "));
        let quick: Vec<_> = examples.filter(|line| !line.contains("--view") && !line.contains("lee-dishes")).collect();
        assert!(!quick.is_empty(), "{help}");
        for example in quick {
            assert_ne!(run(&folder, example, 0)[0], "", "{example}");
        }
    }
}

#[test]
fn the_committed_schema_is_the_one_that_the_command_prints() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/scenario.schema.json");
    let [printed, _] = run(&folder(), "schema", 0);
    let committed = std::fs::read_to_string(file).unwrap();
    assert!(printed.lines().eq(committed.lines()), "it is stale: run `stiction schema > docs/scenario.schema.json`");
}

#[test]
fn the_list_sets_every_name_apart_from_its_summary() {
    let folder = folder();
    let [text, json] = ["list", "list --json"].map(|arguments| run(&folder, arguments, 0)[0].clone());
    let names: serde_json::Value = serde_json::from_str(&json).unwrap();
    for entry in names.as_object().unwrap().values().flat_map(|list| list.as_array().unwrap()) {
        let name = entry.get("name").unwrap_or(entry).as_str().unwrap();
        assert!(text.contains(&format!("\n  {name}  ")), "{name}");
    }
}

#[test]
fn a_message_names_the_flag_that_answers_it() {
    let folder = folder();
    for (arguments, status, words) in [
        ("inspect my_robot.xacro", 2, &["\"mass\"", "--arg"][..]),
        ("run my_scene.toml --floating", 2, &["robot.NAME.base=floating", "--set"]),
        ("run my_scene.toml --arg mass=1", 2, &["robot.NAME.arguments.mass", "--set"]),
        ("run my_robot.urdf --duration 0 --no-record", 0, &["--floating", "dynamics.effort_limit.hinge=1 ", "--set"]),
        ("run my_scene.toml --duration nan", 2, &["--duration", "finite"]),
        ("run my_scene.toml --step inf", 2, &["--step", "finite"]),
        ("run my_scene.toml --save-to problems", 2, &["--save-step", "--save-hardest"]),
    ] {
        let [_, message] = run(&folder, arguments, status);
        assert!(words.iter().all(|word| message.contains(word)), "\"{message}\" lacks one of {words:?}");
    }
}

#[test]
fn the_step_flag_is_not_taken_for_a_parameter_of_that_name() {
    let [summary, _] = run(&folder(), "run my_scene.toml --step 0.01 --no-record --json", 0);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&summary).unwrap()["steps"], 100);
}
