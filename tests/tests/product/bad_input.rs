//! Bad input gets an error that names the file, the place and the cause; ordinary files load however
//! they were saved.

use stiction::urdf::{Description, Geometry};
use stiction::{
    Body, Builder, ErrorKind, Flexible, Mass, Place, Robot, Sensor, SensorKind, Shape, Simulation, Tetrahedra,
};
use stiction_scenario::{LoadOptions, Scenario, builtin};
use stiction_tests::*;

#[track_caller]
fn assert_mentions(message: &str, words: &[&str]) {
    assert!(words.iter().all(|word| message.contains(word)), "\"{message}\" lacks one of {words:?}");
}

const CUBE: &str = "duration = 1\n[[body]]\nname = 'cube'\nshape = { type = 'box', size = [1, 1, 1] }\n";
const ARM: &str = "duration = 1\n[[robot]]\nname = 'arm'\nurdf = 'panda'\n";

#[test]
fn a_bad_scenario_is_explained() {
    let cube = |more: &str| format!("{CUBE}{more}");
    for (text, words) in [
        (cube("mass = 1\nfrction = 0.5"), &["bad.toml:6", "body.cube", "frction", "did you mean \"friction\""][..]),
        (cube("mass = -2"), &["bad.toml", "cube", "`mass`", "-2"]),
        (cube("mass = nan"), &["bad.toml:5", "body.cube.mass", "NaN"]),
        (cube("mass = 'heavy'"), &["bad.toml:5", "body.cube.mass", "heavy"]),
        (cube("mass = 1\nposition = [1, 2]"), &["bad.toml:6", "position", "[1, 2]"]),
        (cube("mass = 1\nrestitution = 1.5"), &["cube", "restitution", "1.5"]),
        (cube(""), &["bad.toml:2", "cube", "`mass`"]),
        (cube("mass = 1\nmass = 2"), &["bad.toml:6", "mass"]),
        (cube("mass = 1").replace("box", "bx"), &["bad.toml:4", "\"bx\"", "\"box\""]),
        (cube("mass = 1").replace("[1, 1, 1]", "[1, 0, 1]"), &["bad.toml:4", "size", "0"]),
        (cube("mass = 1\n") + &cube("mass = 1")[13..], &["\"cube\" is used twice"]),
        (
            cube("mass = 1\n[[check]]\nname = 'up'\nvalue = 'cub.z'\nmin = 0"),
            &["bad.toml:6", "check.up", "\"cub\"", "\"cube\""],
        ),
        ("step = 0.01".into(), &["bad.toml", "`duration` is missing"]),
        ("duration = 1\nstep = 0".into(), &["step", "positive"]),
        ("format = 2\nnovelty = 1".into(), &["`format` is 2"]),
        ("duration = 1\nsolver.name = 'cannal'".into(), &["bad.toml:2", "cannal", "\"canal\""]),
        (format!("{ARM}joints = {{ panda_joint9 = 1 }}"), &["arm", "panda_joint9", "panda_joint7"]),
        (format!("{ARM}controller = {{ stiffness = -1 }}"), &["arm", "stiffness", "-1"]),
        (
            format!("{ARM}controller = {{}}\nwaypoint = [{{ time = 2 }}, {{ time = 1 }}]"),
            &["waypoint 2", "later than 2"],
        ),
        (ARM.replace("panda", "absent.urdf"), &["bad.toml:4", "robot.arm.urdf", "absent.urdf"]),
    ] {
        assert_mentions(
            &Scenario::from_text(&text, "bad.toml", &LoadOptions::default()).unwrap_err().to_string(),
            words,
        );
    }
}

#[test]
fn a_bad_override_is_explained() {
    for (assignment, words) in [
        ("body.cub.mass=1", &["override body.cub.mass=1", "\"cube\""][..]),
        ("body.cube.mas=1", &["override body.cube.mas=1", "\"mass\""]),
        ("body.cube.mass=heavy", &["override", "heavy"]),
        ("duration", &["PATH=VALUE"]),
    ] {
        assert_mentions(
            &Scenario::load("panda-pick", &LoadOptions::default().set(assignment)).unwrap_err().to_string(),
            words,
        );
    }
}

#[test]
fn an_override_reaches_any_value() {
    let options =
        LoadOptions::default().set("body.cube.density=500").set("body.cube.velocity.2=2").set("gravity=[0, 0, 0]");
    assert_near!(
        Run::from_text(&format!("{CUBE}mass = 1"), &options).simulation.kinetic_energy(),
        0.5 * 500.0 * 4.0,
        1e-9
    );
    let run = Run::from_text(ARM, &LoadOptions::default().set("robot.arm.joints.panda_joint2=0.25"));
    assert_eq!([run.joint("arm.panda_joint2").0, run.joint("arm.panda_joint4").0], [0.25, -0.0698]);
}

#[test]
fn a_bad_robot_is_explained() {
    let (arm, hinge) =
        (link("arm", 1.0, "0 0 0", 1.0, ""), |parent, child| joint("revolute", parent, child, "0 0 1", ""));
    let mimic = |child: &str, leader: &str| {
        link(child, 1.0, "0 0 0", 1.0, "")
            + &joint("revolute", "base", child, "0 0 1", &format!("<mimic joint='{leader}'/>"))
    };
    for (elements, words) in [
        (link("arm", -1.0, "0 0 0", 1.0, ""), &["bad.urdf:2", "link \"arm\"", "<mass>", "-1"][..]),
        (link("arm", 1.0, "1 foo 2 3", 1.0, ""), &["bad.urdf:2", "<origin>", "1 foo 2 3"]),
        (link("arm", f64::NAN, "0 0 0", 1.0, ""), &["<mass>", "NaN"]),
        (arm.clone() + &joint("revolute", "base", "arm", "0 0 0", ""), &["joint \"arm\"", "<axis>"]),
        (arm.clone() + &joint("hinge", "base", "arm", "0 0 1", ""), &["joint \"arm\"", "hinge"]),
        (arm.clone() + &hinge("bass", "arm"), &["joint \"arm\"", "\"bass\""]),
        (arm.clone() + &arm, &["link \"arm\"", "another link"]),
        (arm.clone(), &["link \"arm\"", "one root"]),
        (
            format!("<link name='a'/><link name='b'/>{}{}", hinge("a", "b"), hinge("b", "a")),
            &["cycle", "\"a\"", "\"b\""],
        ),
        (mimic("a", "b") + &mimic("b", "a"), &["cycle", "\"a\"", "\"b\""]),
        (mimic("a", "nobody"), &["joint \"a\"", "nobody"]),
        (
            link("arm", 1.0, "0 0 0", 1.0, "<collision><geometry><mesh filename='gone.stl'/></geometry></collision>")
                + &hinge("base", "arm"),
            &["link \"arm\"", "gone.stl"],
        ),
        ("<link name='a'>".into(), &["bad.urdf:2", "XML"]),
    ] {
        let text = format!("<robot name='r'><link name='base'/>\n{elements}</robot>");
        assert_mentions(
            &Description::from_text(&text, "bad.urdf", &Default::default()).unwrap_err().to_string(),
            words,
        );
    }
}

#[test]
fn files_load_in_any_encoding_and_with_any_line_ending() {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in
        [("robot.urdf", builtin::robot("laikago").unwrap()), ("scene.toml", builtin::scenario("heavy-stack").unwrap())]
    {
        let path = folder.path().join(file);
        let load = |bytes: Vec<u8>| {
            std::fs::write(&path, bytes)
                .map(|()| Scenario::load(&path, &LoadOptions::default()).unwrap().model.initial_state().clone())
        };
        let expected = load(text.into()).unwrap();
        let marked = format!("\u{feff}{text}");
        for bytes in [
            marked.clone().into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.replace('\n', "\r\n").into_bytes(),
            text.chars().map(|letter| u8::try_from(letter).unwrap_or(b'?')).collect(),
        ] {
            assert!(load(bytes).unwrap() == expected, "{file}");
        }
    }
}

#[test]
fn a_runaway_is_named_and_leaves_the_last_good_state() {
    let mut run = Run::from_text(&format!("{CUBE}mass = 1\nforce = [1e8, 0, 0]"), &LoadOptions::default());
    let diverged = std::iter::repeat_with(|| run.simulation.step()).find_map(Result::err).unwrap();
    assert_eq!(
        (diverged.step, &diverged.bodies[..], run.simulation.state().steps()),
        (3, &["cube".to_string()][..], 2)
    );
    assert_near!(run.velocity("cube").linear.x, 2e8 * STEP, 1e-6);
}

#[test]
fn the_builder_has_the_same_limits_as_a_file() {
    let refusal = |builder: Builder| builder.build().unwrap_err().to_string();
    let with = |body: Body| Builder::default().with_body(body);
    assert_mentions(&refusal(with(block("far", [1.0; 3], 1.0).at([2e9, 0.0, 0.0]))), &["far", "`position`", "2e9"]);
    assert_mentions(&refusal(with(block("speck", [1e-12; 3], 1.0))), &["speck", "`size`", "1e-12"]);
    let (mut crowd, mut foam) = (Builder::default(), Builder::default());
    crowd.robots =
        vec![Robot::new("dog", stiction_scenario::load_robot("laikago", &Default::default()).unwrap()); 100_000];
    assert_mentions(&refusal(crowd), &["dog", "bodies and links", "limit is 1000000"]);
    foam.flexibles = vec![Flexible::new("pad", Tetrahedra::cuboid([1.0; 3], [10; 3]).unwrap(), 1e3, 1e6); 401];
    assert_mentions(&refusal(foam), &["pad", "2005000 tetrahedra"]);
    let threads = Simulation::new(Builder::default().build().unwrap()).set_threads(1025);
    assert_mentions(&threads.unwrap_err().to_string(), &["threads", "1024", "1025"]);
    let overrides = with_overrides(&vec!["step=1"; 100_001]);
    assert_mentions(&Scenario::load("incline", &overrides).unwrap_err().to_string(), &["incline", "100001 overrides"]);
}

#[test]
fn the_deepest_toml_fits_a_threads_stack() {
    let keys = format!("{{ {}a = ", "a.".repeat(78));
    let text = format!("gravity = {}1{}", keys.repeat(78), "}".repeat(78));
    assert_mentions(
        &Scenario::from_text(&text, "deep.toml", &LoadOptions::default()).unwrap_err().to_string(),
        &["nested"],
    );
}

#[test]
fn groups_of_groups_do_not_multiply_and_copies_share_their_triangles() {
    let groups: String = (10..70).map(|level| format!("g{} = ['g{level}', 'g{level}']\n", level + 1)).collect();
    let rule = "[[pair]]\nbetween = ['g70', 'ground']\ncollide = false";
    let mut run = Run::from_text(
        &format!("{CUBE}mass = 1\n[ground]\n[groups]\ng10 = ['cube']\n{groups}{rule}"),
        &LoadOptions::default(),
    );
    assert_near!(run.advance(1.0).velocity("cube").linear.z, -GRAVITY, 1e-9);

    let bolts = "[[body]]\nname = 'bolt'\ncount = 2\nfixed = true\nshape = { type = 'bolt', diameter = 1, pitch = 0.1, length = 1 }";
    let model = Run::scene(bolts).simulation.model().clone();
    let [Geometry::Mesh(first), Geometry::Mesh(second)] = [0, 1].map(|index| &model.visuals()[index].geometry) else {
        panic!()
    };
    assert!(std::sync::Arc::ptr_eq(first, second));
}

#[test]
fn overrides_follow_a_renamed_item() {
    let options =
        with_overrides(&["body.cube.mass=1", "body.cube.name=a.die", "body.a.die.velocity.0=2", "body.0.mass=3"]);
    assert_near!(Run::from_text(CUBE, &options).simulation.kinetic_energy(), 6.0, 1e-12);
    let refusal = Scenario::from_text(CUBE, "bad.toml", &options.set("body.cube.mass=2")).unwrap_err();
    assert_mentions(&refusal.to_string(), &["unknown body \"cube\"", "a.die"]);
}

#[test]
fn a_link_is_not_a_copy_to_sum_over() {
    let text = format!("{ARM}[[check]]\nname = 'up'\neach = 'arm.panda_link'\nvalue = 'it.z'\nmin = 0");
    assert_mentions(
        &Scenario::from_text(&text, "bad.toml", &LoadOptions::default()).unwrap_err().to_string(),
        &["not a copy"],
    );
}

#[test]
fn an_error_of_the_builder_has_a_kind_and_a_path() {
    let ball = |name: &str| Body::new(name, Shape::Sphere { radius: 0.1 }, Mass::Total(1.0));
    let (key, named) = (|key: &str| Place::Key(key.into()), |kind, name: &str| Place::Named(kind, name.into()));
    let world = || Builder::default().with_body(ball("a: \"`b`\""));
    let mut capped = world();
    capped.contact_cap = usize::MAX;
    for (builder, kind, path) in [
        (
            world().with_body(ball("c").with_friction(-1.0)),
            ErrorKind::Invalid,
            vec![named("body", "c"), key("friction")],
        ),
        (world().with_body(ball("a: \"`b`\"")), ErrorKind::Duplicate, vec![named("body", "a: \"`b`\""), key("name")]),
        (
            world().with_sensor(Sensor::new("imu", SensorKind::Imu, "nobody")),
            ErrorKind::Unknown,
            vec![named("sensor", "imu")],
        ),
        (capped, ErrorKind::Limit, vec![key("contact_cap")]),
    ] {
        let error = builder.build().unwrap_err();
        assert_eq!((error.kind(), error.path()), (kind, &path[..]), "{error}");
        assert_eq!(error, stiction::Error::new(&error));
    }
}

#[test]
fn an_error_of_the_builder_is_traced_to_its_own_line_whatever_the_names_hold() {
    let ball = "shape = { type = 'sphere', radius = 1 }\nmass = 1";
    let part = "[[body.shapes]]\ntype = 'sphere'\nradius = 1";
    for text in [
        format!("[[body]]\nname = 'a'\n{ball}\n[[body]]\nname = 'a: \"`mass`\"'\n{ball}\nfriction = -1 # here"),
        format!("[[body]]\nname = 'a'\nmass = 1\n{part}\nfriction = 1\n{part}\nfriction = -1 # here"),
        format!("[[body]]\nname = 'a'\ncount = 3\n{ball}\nfriction = '1 - i' # here"),
        format!("[[body]]\nname = 'a'\n{ball}\n[groups]\ngood = ['a']\nbad = ['b'] # here"),
        format!("{}controller = {{}}\n[[robot.waypoint]]\ntime = 2\n[[robot.waypoint]]\ntime = 1 # here", &ARM[13..]),
        format!("{}[robot.joints]\npanda_joint1 = 0\npanda_joint9 = 0 # here", &ARM[13..]),
        format!("{}[robot.materials.panda_hand]\nrestitution = 0\nfriction = -1 # here", &ARM[13..]),
    ] {
        let text = format!("duration = 1\n{text}");
        let line = 1 + text.lines().position(|line| line.ends_with("# here")).unwrap();
        let message = Scenario::from_text(&text, "bad.toml", &LoadOptions::default()).unwrap_err().to_string();
        assert!(message.starts_with(&format!("bad.toml:{line}:")), "{message}\n{text}");
    }
}
