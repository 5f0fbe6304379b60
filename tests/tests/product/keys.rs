//! No key of a scenario is ignored in silence, and an override reaches the one that it names.

use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

const BALL: &str = "[[body]]\nname = 'ball'\nshape = { type = 'sphere', radius = 0.1 }\nmass = 1\n";
const ARM: &str = "[[robot]]\nname = 'arm'\nurdf = 'panda'\n";
const BAR: &str = "[[flexible]]\nname = 'bar'\nsize = [1, 1, 1]\ncells = [1, 1, 1]\ndensity = 1\nmodulus = 1e6\n";

fn load(text: &str, overrides: &[&str]) -> Result<Scenario, String> {
    Scenario::from_text(&format!("duration = 1\n{text}"), "test.toml", &with_overrides(overrides))
        .map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(text: &str, overrides: &[&str], words: &[&str]) {
    let message = load(text, overrides).unwrap_err();
    assert!(words.iter().all(|word| message.contains(word)), "\"{message}\" lacks one of {words:?}");
}

#[test]
fn a_group_may_hold_those_before_it_whatever_their_names() {
    let rest =
        format!("[ground]\n{BALL}position = [0, 0, 0.1]\n[[pair]]\nbetween = ['all', 'ground']\ncollide = false");
    let mut run = Run::scene(&format!("[groups]\ntoys = ['ball']\nall = ['toys']\n{rest}"));
    assert_near!(run.advance(0.5).velocity("ball").linear.z, -0.5 * GRAVITY, 1e-9);
    assert_refused(&format!("[groups]\nall = ['toys']\ntoys = ['ball']\n{rest}"), &[], &["groups: all", "\"toys\""]);
}

#[test]
fn a_load_on_a_body_that_is_not_free_gets_a_warning() {
    for keys in ["fixed = true\nforce = [1, 0, 0]", "motion.velocity = [1, 0, 0]\ntorque = [1, 0, 0]"] {
        assert!(Run::scene(&format!("{BALL}{keys}")).warns(&["ball", "`force`", "do nothing"]));
    }
    for keys in ["fixed = true\nforce = [0, 0, 0]", "force = [1, 0, 0]"] {
        assert_eq!(load(&format!("{BALL}{keys}"), &[]).unwrap().warnings, [""; 0]);
    }
}

#[test]
fn a_gain_that_no_mode_uses_gets_a_warning() {
    for (keys, gain, is_idle) in [
        ("type = 'torque'", "stiffness", true),
        ("type = 'torque'", "damping", true),
        ("type = 'velocity'", "bandwidth", true),
        ("type = 'velocity'", "damping", false),
        ("type = 'torque', modes = { panda_joint1 = 'impedance' }", "stiffness", false),
    ] {
        let run = Run::scene(&format!("{ARM}controller = {{ {keys}, {gain} = 10 }}"));
        assert_eq!(run.warns(&["arm", &format!("`{gain}`")]), is_idle, "{keys}, {gain}");
    }
}

#[test]
fn an_item_without_copies_has_its_keys_checked() {
    assert_refused("[[spring]]\nname = 's'\ncount = 0", &[], &["test.toml:4", "spring.s", "unknown key \"count\""]);
    assert_refused(&format!("{BALL}count = 0\nmotion.frequncy = 1"), &[], &["body.ball.motion", "\"frequency\""]);
    let empty = format!("{BALL}count = 0\nfriction = '1 / 0'\n{ARM}count = 0\njoints.panda_joint1 = 1");
    assert_eq!(load(&empty, &[]).unwrap().model.dofs(), 0);
}

#[test]
fn a_parameter_that_expressions_would_not_see_is_refused() {
    for name in ["pi", "i"] {
        assert_refused(&format!("[parameters]\n{name} = 3"), &[], &["test.toml:3", &format!("parameters.{name}")]);
    }
}

#[test]
fn only_a_flexible_body_has_the_measures_of_deformation() {
    for measure in ["volume_ratio", "strain", "bottom"] {
        let check = |body| format!("{BALL}{BAR}[[check]]\nname = 'c'\nvalue = '{body}.{measure}'\nmin = 0");
        assert_refused(&check("ball"), &[], &["check.c", measure, "\"ball\" is rigid"]);
        load(&check("bar"), &[]).unwrap();
    }
}

#[test]
fn an_override_of_one_coordinate_leaves_the_others_at_their_defaults() {
    let mut run = Run::from_text(&format!("duration = 1\n{BALL}"), &with_overrides(&["gravity.0=2"]));
    let velocity = run.advance(1.0).velocity("ball").linear;
    assert_near!(velocity.x, 2.0, 1e-9);
    assert_near!(velocity.z, -GRAVITY, 1e-9);

    // From the origin to (0, 0, 2), a spring of no length balances the weight at z = 2 − m g / k.
    let spring = "[[spring]]\nname = 's'\nbody = 'ball'\nstiffness = 400\ndamping = 40\nlength = 0";
    let mut run =
        Run::from_text(&format!("duration = 1\n{BALL}{spring}"), &with_overrides(&["spring.s.to_position.2=2"]));
    assert_near!(run.advance(2.0).position("ball").z, 2.0 - GRAVITY / 400.0, 1e-5);

    let waypoint = format!("{BALL}motion.waypoint = [{{ time = 1 }}]");
    assert_refused(&waypoint, &["body.ball.motion.waypoint.0.position.2=1"], &["`position`", "no default"]);
    assert_refused(BAR, &["flexible.bar.pin.0.x=[0, 1]"], &["unknown pin \"0\"; there is none"]);
}

#[test]
fn an_override_removes_a_rival_key_only_of_a_body() {
    let copies = format!("{BALL}count = 2\narray.spacing = [1, 0, 0]");
    assert!(!load(&copies, &["body.ball.fill.radius=1"]).unwrap().values.contains_key("body.0.array.spacing"));
    let scenario = load(&format!("[groups]\ndensity = ['ball']\n{BALL}"), &["groups.mass=['ball']"]).unwrap();
    assert!(scenario.values.contains_key("groups.density") && scenario.values.contains_key("groups.mass"));
}

#[test]
fn the_library_names_no_flag_of_the_command() {
    let (mut floating, mut with_argument) = (LoadOptions::default(), LoadOptions::default());
    (floating.floating, with_argument.reading.arguments) = (true, vec![("mass".into(), "1".into())]);
    let refusals = [floating, with_argument, with_overrides(&["body.absent.mass=1"])]
        .map(|options| Scenario::load("incline", &options).unwrap_err().to_string());
    for message in refusals.iter().chain(&Scenario::load("panda", &LoadOptions::default()).unwrap().choices) {
        assert!(!message.contains("--"), "{message}");
    }
}
