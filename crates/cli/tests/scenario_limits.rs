//! A scenario that asks for too much is refused by its file, key and value, within little memory and processor time.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

/// 1 GB of address space, and 30 s on a processor.
const CAPS: &str = "ulimit -v 1000000 && ulimit -t 30 && exec \"$@\"";
const BALL: &str = "[[body]]\nname = 'ball'\nmass = 1\nshape = { type = 'sphere', radius = 0.01 }\n";
const ARM: &str = "[[robot]]\nname = 'arm'\nurdf = 'panda'\n";
const PAD: &str = "[[flexible]]\nname = 'pad'\nsize = [1, 1, 1]\ndensity = 1000\nmodulus = 1e6\n";

/// `robot` is the inside of a file `own.urdf`.
#[track_caller]
fn assert_refused_with(text: &str, robot: &str, flags: &[&str], words: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("big.toml"), format!("duration = 1\n{text}")).unwrap();
    std::fs::write(folder.path().join("own.urdf"), format!("<robot name='own'><link name='l0'/>{robot}</robot>"))
        .unwrap();
    std::fs::write(folder.path().join("own.obj"), include_str!("../../../tests/fixtures/format-1/wedge.obj")).unwrap();
    assert_refused_in(folder.path(), flags, words);
}

#[track_caller]
fn assert_refused_in(folder: &Path, flags: &[&str], words: &[&str]) {
    let mut command = Command::new("sh");
    command.args(["-c", CAPS, "sh", env!("CARGO_BIN_EXE_stiction"), "run", "big.toml", "--no-record"]);
    let output = command.args(flags).current_dir(folder).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{words:?}: {message}");
    assert!(
        words.iter().chain(&["big.toml"]).all(|word| message.contains(word)),
        "\"{message}\" lacks one of {words:?}"
    );
}

#[track_caller]
fn assert_refused(text: &str, words: &[&str]) {
    assert_refused_with(text, "", &[], words);
}

fn many(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

fn shaped(shape: &str) -> String {
    BALL.replace("'sphere', radius = 0.01", shape)
}

#[test]
fn a_huge_or_deeply_nested_file_is_refused() {
    assert_refused(&"#".repeat(64 << 20), &["67108877 bytes", "67108864"]);
    assert_refused(&format!("gravity = {}", "[".repeat(1_000_000)), &[":2", "recursion"]);
    assert_refused(&format!("gravity = {}{}", "[".repeat(40), "]".repeat(40)), &[":2", "nested more than 32"]);
    let keys = format!("{{ {}a = ", "a.".repeat(75));
    assert_refused(&format!("gravity = {}1{}", keys.repeat(75), "}".repeat(75)), &[":2", "nested more than 32"]);
    assert_refused(&format!("[parameters]\n{}", many(10_001, |i| format!("p{i} = 1\n"))), &[":2", "10001 keys"]);
    assert_refused_with(
        "",
        "",
        &["--set", &format!("gravity={}{}", "[".repeat(40), "]".repeat(40))],
        &["override", "nested"],
    );
}

#[test]
fn a_huge_file_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::File::create(folder.path().join("big.toml")).unwrap().set_len(1_000_000_000).unwrap();
    assert_refused_in(folder.path(), &[], &["1000000000 bytes"]);
}

#[test]
fn endless_expressions_and_cycles_of_parameters_are_refused() {
    assert_refused(&format!("step = '{}'", "(".repeat(1000)), &[":2", "step", "nested more than 100"]);
    assert_refused(&format!("step = '{}1'", "1+".repeat(1000)), &[":2", "step", "2000 characters, not 2001"]);
    assert_refused("[parameters]\na = 'b'\nb = 'a'", &[":3", "parameters.a", "\"b\"", "only those before it"]);
    assert_refused("[parameters]\na = '2 * a'", &[":3", "parameters.a", "only those before it"]);
    let check = "count = 5000\n[[check]]\nname = 'all'\neach = 'ball'\nvalue = 'it.z - sum(ball, it.z)'\nmax = 1";
    assert_refused(&format!("{BALL}{check}"), &["check.all", "25005000 terms"]);
    let check =
        format!("count = 30000\n[[check]]\nname = 'all'\nvalue = 'sum(ball, {}it.z)'\nmax = 1", "1+".repeat(899));
    assert_refused(&format!("{BALL}{check}"), &["check.all", "27000000 terms"]);
}

#[test]
fn too_many_copies_are_refused_before_they_are_made() {
    assert_refused(
        &format!("{BALL}count = 1e12"),
        &[":2", "body.ball", "`count` of 1000000000000", "limit is 1000000"],
    );
    assert_refused(&format!("{BALL}count = 1e30"), &[":6", "body.ball.count", "1e30"]);
    assert_refused(&format!("{BALL}count = 6e5\n{BALL}count = 6e5"), &[":7", "1200000 bodies"]);
    assert_refused(&format!("{ARM}count = 5e5"), &["robot.arm", "`count` of 500000", "bodies and links"]);
    assert_refused("[[sensor]]\nname = 'eye'\ncount = 1e19", &["sensor.eye", "`count`", "values in the scenario"]);
    let points = shaped(&format!("'hull', points = [{}]", "[0, 0, 0],".repeat(1000)));
    assert_refused(&format!("{points}count = 1e5"), &["body.ball", "`count` of 100000", "values in the scenario"]);
    assert_refused(&format!("{}count = 1e5", BALL.replace("ball", &"b".repeat(10_000))), &["values in the scenario"]);
    let waypoints = many(100, |i| format!("{{ time = {}, link = 'panda_hand' }},", 100 * (i + 1)));
    assert_refused(
        &format!("{ARM}count = 100\ncontroller = {{}}\nwaypoint = [{waypoints}]"),
        &[":2", "arm", "points on the joints' paths"],
    );
}

#[test]
fn a_fill_or_an_array_that_cannot_be_made_is_refused() {
    for (layout, words) in [
        ("fill = { size = [0.01, 1] }", &["`fill` is too narrow"][..]),
        ("fill = { radius = 0.001, funnel = { radius = 0, height = 100 } }", &["`fill` is too narrow"]),
        ("fill = { size = [1e300, 1e300] }", &["`fill.size` is 1e300", "10000 bodies"]),
        ("fill = { radius = 1e6 }", &["`fill.radius` is 1e6"]),
        ("fill = { radius = 1, funnel = { radius = 0, height = 1e9 } }", &["`fill.funnel.height` is 1e9"]),
        ("array = { columns = [1e19, 1e19], spacing = [1, 1, 1] }", &["`position`", "-5e18"]),
    ] {
        assert_refused(&format!("{BALL}count = 10\n{layout}"), &[&[":2", "ball"], words].concat());
    }
}

#[test]
fn absurd_geometry_is_refused() {
    for (shape, words) in [
        ("'bolt', diameter = 0.048, pitch = 1e-12, length = 0.1", ["`pitch`", "1e-12"]),
        ("'bolt', diameter = 0.048, pitch = 0.005, length = 1e9", ["`length`", "1e9"]),
        ("'nut', diameter = 0.048, pitch = 0.005, height = 1000, clearance = 0", ["2000 turns in 1000 m", "0.005"]),
        ("'dish', a = [1e200, 0], b = [1e200, 1], padding = 0.1", ["`a`", "1e200"]),
        ("'dish', a = [1e-3, 1e5], b = [1, 1e5], padding = 1e-4", ["`a`", "100000"]),
        ("'dish', a = [1, 0], b = [1, 1], padding = 1e-300", ["`padding`", "1e-300"]),
        ("'sphere', radius = 1e100", ["`radius`", "1e100"]),
        ("'box', size = [1, 1e-200, 1]", ["`size`", "1e-200"]),
        ("'hull', points = [[0, 0, 0], [1e200, 0, 0], [0, 1, 0], [0, 0, 1]]", ["points", "1e200"]),
        ("'mesh', file = 'own.obj', scale = 1e-19", ["own.obj", "e-20"]),
        ("'mesh', file = 'own.obj', scale = 1e8", ["own.obj", "1e7"]),
    ] {
        assert_refused(&shaped(shape), &[&[":5", "body.ball.shape"][..], &words].concat());
    }
    let bolts = shaped("'bolt', diameter = '1 + i', pitch = 0.5, length = 1000");
    assert_refused(&format!("{bolts}count = 100"), &["ball25", "52000 turns"]);
    let dishes = shaped("'dish', a = [1, 0], b = [1, '1 + i'], padding = 0.1");
    assert_refused(&format!("{dishes}count = 20000"), &["ball10000", "10001 different dishes"]);
}

#[test]
fn too_many_cells_are_refused() {
    assert_refused(&format!("{PAD}cells = [1e19, 1e19, 2]"), &["flexible.pad", "`cells`", "100000 cells"]);
    assert_refused(&format!("{PAD}cells = [10, 10, 10]\ncount = 1e5"), &["flexible.pad", "2005000 tetrahedra"]);
    assert_refused(&format!("{PAD}pin = [{}]", "{},".repeat(1001)), &["pad", "`pin`", "1001"]);
}

#[test]
fn a_model_within_the_limits_that_would_not_fit_in_memory_is_refused_with_its_need() {
    assert_refused(&format!("{PAD}cells = [46, 46, 46]"), &["\"pad\"", "103823 nodes", "GB of memory"]);
    let balls = format!("{BALL}count = 200000\narray = {{ columns = [100, 100], spacing = [1, 1, 1] }}");
    assert_refused(&balls, &["200000 bodies", "1.6 GB of memory"]);
}

#[test]
fn numbers_that_would_overflow_are_refused() {
    for (text, words) in [
        (BALL.replace("mass = 1", "mass = 1e300"), [":4", "`mass`", "1e300"]),
        (BALL.replace("mass = 1", "density = 1e-300"), [":4", "`density`", "1e-300"]),
        (format!("{BALL}position = [0, 1e12, 0]"), [":6", "`position`", "1e12"]),
        (format!("{BALL}friction = 1e200"), [":6", "`friction`", "1e200"]),
        (format!("{ARM}joints = {{ panda_joint1 = 1e20 }}"), ["arm", "`joints.panda_joint1`", "1e20"]),
        ("gravity = [0, 0, -1e300]".into(), [":2", "`gravity`", "-1e300"]),
        ("step = 1e-300".into(), [":2", "`step`", "1e-300"]),
        ("step = 1e6".into(), [":2", "`step`", "1e6"]),
        ("contact_cap = 1e9".into(), [":2", "`contact_cap`", "1000000000"]),
        ("solver.max_iterations = 1e18".into(), [":2", "`max_iterations`", "1000000000000000000"]),
    ] {
        assert_refused(&text, &words);
    }
    assert_refused_with("", "", &["--set", "duration=1e15"], &["override duration=1e15", "1e12 steps", "2.4e17"]);
}

#[test]
fn a_robot_that_is_too_large_to_simulate_is_refused() {
    let own = ARM.replace("panda", "own.urdf");
    let link = |index: usize, inside: &str| {
        let child = index + 1;
        let joint = "type='continuous'><axis xyz='0 0 1'/>";
        format!(
            "<link name='l{child}'>{inside}</link><joint name='j{child}' {joint}<parent link='l{index}'/><child link='l{child}'/></joint>"
        )
    };
    let mounted = format!("{own}{}mount = 'arm.l600'", own.replace("arm", "hand"));
    assert_refused_with(&mounted, &many(600, |index| link(index, "")), &[], &[":5", "hand", "1200 degrees of freedom"]);
    assert_refused_with(&own, &many(1000, |index| link(index, "")), &[], &["arm", "move no inertia, too many"]);
    let spheres = link(0, &"<collision><geometry><sphere radius='1'/></geometry></collision>".repeat(5001));
    assert_refused_with(&format!("{own}self_collision = true"), &spheres, &[], &[":5", "arm", "5001 shapes"]);
    assert_refused_with(&format!("{own}count = 1000"), &spheres, &[], &["arm799", "4000800 shapes"]);
    let heavy = link(0, "<inertial><mass value='1e200'/><inertia ixx='1' iyy='1' izz='1'/></inertial>");
    assert_refused_with(&own, &heavy, &[], &["\"l1\"", "mass", "1e200"]);
}

#[test]
fn pairs_and_groups_cannot_multiply_without_end() {
    let own = many(4000, |index| format!("[[pair]]\nbetween = ['ball{index}', 'ball0']\n"));
    assert_refused(
        &format!("{BALL}count = 4000\n{own}[[pair]]\nbetween = ['*', '*']"),
        &["pair 4000", "limit is 10000000"],
    );
    let named = format!("[groups]\nall = ['*']\nmore = [{}]", "'all',".repeat(20_000));
    assert_refused(&format!("{BALL}count = 4000\n{named}"), &["groups: more", "limit is 50000000"]);
}
