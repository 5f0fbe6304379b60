//! Materials by shape, and bodies and links that weigh and look otherwise than their shapes.

use stiction::nalgebra::{Matrix3, Vector3};
use stiction::*;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

/// A sledge on two runners, one behind the other, whose centre of mass is so low that they carry alike.
const SLEDGE: &str = "[[body]]\nname = 'sledge'\nmass = 1\nposition = [0, 0, 0.01]\nvelocity = [1, 0, 0]\n\
    center_of_mass = [0, 0, -0.01]\nshapes = [\
    { type = 'box', size = [0.02, 0.1, 0.02], position = [0.2, 0, 0], name = 'front', FRONT }, \
    { type = 'box', size = [0.02, 0.1, 0.02], position = [-0.2, 0, 0], friction = 0.25 }]\n";

/// Its deceleration over g.
fn drag(front: &str, more: &str) -> f64 {
    let mut run = Run::scene(&format!("ground = {{ friction = 1 }}\n{}{more}", SLEDGE.replace("FRONT", front)));
    (1.0 - run.advance(0.05).velocity("sledge").linear.x) / (0.05 * GRAVITY)
}

fn refusal(text: &str) -> String {
    Scenario::from_text(&format!("duration = 1\n{text}"), "test.toml", &LoadOptions::default()).unwrap_err().to_string()
}

#[test]
fn each_shape_has_its_own_friction() {
    // Each runner may bear anywhere along its length, so with half the weight to within 2.5%.
    assert_near!(drag("friction = 0.04", ""), 0.5 * (0.2 + 0.5), 0.025 * (0.5 - 0.2));
    assert_near!(drag("restitution = 0", "friction = 0.25"), 0.5, 1e-6);
}

#[test]
fn a_pair_and_a_group_can_name_a_shape() {
    for name in ["sledge:front", "sledge:0", "sl*:fr*", "runners", "all:front"] {
        let rules = format!(
            "[groups]\nrunners = ['sledge:front']\nall = ['sledge']\n[[pair]]\nbetween = ['{name}', 'ground']\nfriction = 0.5"
        );
        assert_near!(drag("friction = 0", &rules), 0.5, 1e-6);
    }
    let later = "[[pair]]\nbetween = ['sledge:0', 'ground']\nfriction = 2\n[[pair]]\nbetween = ['sledge', 'ground']\nfriction = 0.1";
    assert_near!(drag("friction = 0", later), 0.1, 1e-6);
    let cause =
        refusal(&format!("{}[[pair]]\nbetween = ['sledge:frnt', 'sledge']", SLEDGE.replace("FRONT", "friction = 0")));
    assert!(cause.contains("unknown shape \"frnt\"; did you mean \"front\""), "{cause}");
}

#[test]
fn a_shape_bounces_by_its_own_restitution() {
    for (turn, leaving) in [("0", 0.6), ("'pi'", 0.0)] {
        let mut run = Run::scene(&format!(
            "gravity = [0, 0, 0]\nground = {{}}\n[[body]]\nname = 'stick'\nmass = 1\nposition = [0, 0, 0.2]\nrpy = [{turn}, 0, 0]\n\
             velocity = [0, 0, -1]\nshapes = [{{ type = 'sphere', radius = 0.05, position = [0, 0, -0.1], restitution = 0.6 }}, \
             {{ type = 'sphere', radius = 0.05, position = [0, 0, 0.1] }}]"
        ));
        assert_near!(run.advance(0.1).velocity("stick").linear.z, leaving, 1e-6);
    }
}

#[test]
fn compliant_shapes_are_springs_in_series() {
    for (floor, give) in [("", 1e-3), (", stiffness = 500, damping = 50", 3e-3)] {
        let mut run = Run::scene(&format!(
            "[[body]]\nname = 'floor'\nfixed = true\nshape = {{ type = 'box', size = [1, 1, 0.2], position = [0, 0, -0.1]{floor} }}\n\
             [[body]]\nname = 'ball'\nmass = 1\nposition = [0, 0, 0.1]\nshape = {{ type = 'sphere', radius = 0.1, stiffness = 1000, damping = 100 }}"
        ));
        assert_near!(run.advance(3.0).position("ball").z, 0.1 - GRAVITY * give, 1e-6);
    }
}

#[test]
fn a_bad_material_names_its_line_and_its_key() {
    let body =
        |keys: &str| format!("[[body]]\nname = 'b'\nmass = 1\nshape = {{ type = 'sphere', radius = 1, {keys} }}");
    for (text, words) in [
        (body("rolling_friction = -1"), ":5: body \"b\": shape: `rolling_friction` must be zero or more"),
        (body("damping = 1"), "`damping` needs a `stiffness`"),
        (body("stiffness = 1, restitution = 0.5"), "has no `restitution`"),
        ("[ground]\ntorsional_friction = 1e10".into(), ":3: ground: `torsional_friction` must be from"),
        (
            "[[robot]]\nname = 'r'\nurdf = 'panda'\nmaterials.panda_hnd.friction = 1".into(),
            "did you mean \"panda_hand\"",
        ),
        ("[[robot]]\nname = 'r'\nurdf = 'panda'\ndensity = 0".into(), ":5: robot \"r\": `density` must be positive"),
        (body("name = 's'") + "\ninertia = [1, 1, 0]", ":6: body \"b\": `inertia` must have positive"),
        (body("name = 's'") + "\ninertia = [[1, 0, 0], [0.1, 1, 0], [0, 0, 1]]", "`inertia` must be symmetric"),
        (body("name = 's'") + "\ninertia = [1, 1]", "expected three moments"),
        (body("name = 's'") + "\nvisual = 'absent.obj'", "absent.obj"),
        (body("name = 's'") + "\nvisual = { type = 'box', radius = 1 }", "a box has a `size`"),
    ] {
        assert!(refusal(&text).contains(words), "{}", refusal(&text));
    }
}

/// How fast a cart turns on two wheels and a skid, which its file makes frictionless.
fn turning(keys: &str) -> f64 {
    let ball = |name: &str, radius: f64| {
        format!("<collision name='{name}'><geometry><sphere radius='{radius}'/></geometry></collision>")
    };
    let wheel = |name: &str, y: f64| {
        link(name, 0.2, "0 0 0", 2e-4, &ball("tyre", 0.05)) + &axle("body", name, [0.0, y, 0.0], [0.0, 1.0, 0.0])
    };
    let elements = link("body", 3.0, "-0.07 0 0", 0.03, "")
        + &joint("fixed", "base", "body", "0 0 1", "")
        + &wheel("left", 0.1)
        + &wheel("right", -0.1)
        + &link("skid", 0.05, "0 0 0", 1e-5, &ball("tip", 0.02))
        + &joint("fixed", "body", "skid", "0 0 1", "<origin xyz='-0.15 0 -0.03'/>")
        + "<gazebo reference='skid'><mu1>0</mu1><mu2>0</mu2></gazebo>";
    let text = format!(
        "[ground]\n[[robot]]\nname = 'cart'\nURDF\nbase = 'floating'\nclearance = 0\n\
         controller = {{ type = 'velocity', target = {{ left = -2, right = 2 }} }}\n{keys}"
    );
    Run::with_urdf(&text, &elements).advance(1.0).velocity("cart").angular.z
}

#[test]
fn a_files_friction_holds_unless_the_scenario_gives_one() {
    let rolling = 0.05 * 4.0 / 0.2;
    for keys in ["", "friction = 1\nmaterials.skid.friction = 0", "friction = 1\nmaterials.'*:tip'.friction = 0"] {
        assert_near!(turning(keys), rolling, 1e-3);
    }
    let rule = "[[pair]]\nbetween = ['cart.skid:tip', 'ground']\nfriction = 0.8";
    for keys in ["friction = 0.8", "materials.'s*'.friction = 0.8", rule] {
        assert!(turning(keys) < 0.5 * rolling, "{keys}");
    }
}

#[test]
fn a_body_swings_and_turns_by_its_own_centre_of_mass_and_inertia() {
    // A roly-poly rocks with ω² = m g d / (I + m (r − d)²).
    let mut run = Run::scene(
        "ground = {}\n[[body]]\nname = 'toy'\nmass = 2\nshape = { type = 'sphere', radius = 0.1 }\nposition = [0, 0, 0.1]\n\
         rpy = [0, 0.02, 0]\ncenter_of_mass = [0, 0, -0.04]\ninertia = [0.004, 0.003, 0.005]",
    );
    let period = std::f64::consts::TAU * ((0.003 + 2.0 * 0.06_f64.powi(2)) / (2.0 * GRAVITY * 0.04)).sqrt();
    assert_near!(run.period(5.0, |run| run.velocity("toy").angular.y) / period, 1.0, 1e-3);

    let mut run = Run::scene(
        "gravity = [0, 0, 0]\n[[body]]\nname = 'top'\ndensity = 1\nshape = { type = 'sphere', radius = 0.1 }\n\
         inertia = [2, 3, 4, 0.1, 0.2, 0.3]\ntorque = [1, 0, 0]",
    );
    let inertia = Matrix3::new(2.0, 0.1, 0.2, 0.1, 3.0, 0.3, 0.2, 0.3, 4.0);
    assert_near!((inertia * run.advance(STEP).velocity("top").angular / STEP - Vector3::x()).norm(), 0.0, 1e-4);
}

#[test]
fn a_visual_is_drawn_in_place_of_the_shapes_and_touches_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("flag.obj"), "v 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3\n").unwrap();
    for (visual, count) in [
        ("'flag.obj'", 1),
        ("{ type = 'mesh', file = 'flag.obj' }", 1),
        ("[{ file = 'flag.obj', scale = 2 }, { type = 'sphere', radius = 1 }]", 2),
    ] {
        let text = format!(
            "duration = 1\nground = {{}}\n[[body]]\nname = 'b'\nmass = 1\nshape = {{ type = 'sphere', radius = 0.1 }}\n\
             position = [0, 0, 0.1]\nvisual = {visual}"
        );
        let model = Scenario::from_text(&text, folder.path().join("test.toml"), &LoadOptions::default()).unwrap().model;
        assert!(matches!(&model.visuals()[0].geometry, urdf::Geometry::Mesh(mesh) if mesh.triangles.len() == 1));
        assert_eq!(model.visuals().len(), count);
        let mut run = Run { simulation: Simulation::new(model), unconverged: 0, penetration: 0.0 };
        assert_near!(run.advance(0.1).position("b").z, 0.1, 1e-9);
    }
}

fn flap(inertial: &str) -> String {
    format!("<link name='flap'>{inertial}{}</link>", collision_box("0.02 0.3 0.2", "0 0 -0.1"))
        + &joint("continuous", "base", "flap", "0 1 0", "")
}

#[test]
fn a_density_gives_bare_links_the_mass_and_inertia_of_their_shapes() {
    for (keys, inertial, density) in [
        ("density = 500", "", 500.0),
        ("density = 1", "<inertial><density value='700'/></inertial>", 700.0),
        ("", "<inertial><density value='700'/></inertial>", 700.0),
    ] {
        let mut run = Run::with_urdf(
            &format!("[[robot]]\nname = 'r'\nURDF\njoints = {{ flap = 0.02 }}\n{keys}"),
            &flap(inertial),
        );
        assert_eq!(run.simulation.model().warnings(), [""; 0]);
        assert_near!(
            run.simulation.mass(run.simulation.model().body("r.flap").unwrap()),
            density * 0.02 * 0.3 * 0.2,
            1e-12
        );
        let gyration = (0.02_f64.powi(2) + 0.2_f64.powi(2)) / 12.0 + 0.01;
        assert_near!(
            run.period(5.0, |run| run.joint("r.flap").0),
            std::f64::consts::TAU * (gyration / (0.1 * GRAVITY)).sqrt(),
            1e-3
        );
    }
}

#[test]
fn a_file_with_no_inertials_is_told_of_the_key_and_gets_a_density_when_run_alone() {
    assert!(Run::with_urdf("[[robot]]\nname = 'r'\nURDF", &flap("")).warns(&["r.flap", "`density`"]));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flap.urdf");
    std::fs::write(&path, format!("<robot name='r'><link name='base'/>{}</robot>", flap(""))).unwrap();
    for (options, mass) in [(LoadOptions::default(), 1.2), (LoadOptions::default().set("robot.r.density=500"), 0.6)] {
        let scenario = Scenario::load(&path, &options).unwrap();
        assert_eq!(
            scenario.warnings.iter().any(|text| text.contains("robot.r.density=")),
            options.overrides.is_empty()
        );
        let flap = scenario.model.body("r.flap").unwrap();
        assert_near!(Simulation::new(scenario.model).mass(flap), mass, 1e-12);
    }
}

#[test]
fn a_mesh_that_is_listed_but_absent_can_be_left_out() {
    let absent = "<collision><geometry><mesh filename='absent.obj'/></geometry></collision>";
    let elements = link("part", 1.0, "0 0 0", 0.01, &(collision_box("0.1 0.1 0.1", "0 0 0") + absent))
        + &joint("prismatic", "base", "part", "0 0 1", "<origin xyz='0 0 0.1'/>");
    let mut run = Run::with_urdf("[ground]\n[[robot]]\nname = 'r'\nURDF\nskip_missing_meshes = true", &elements);
    assert_near!(run.advance(0.5).position("r.part").z, 0.05, 1e-6);
}

#[test]
fn a_followers_own_range_holds() {
    for (multiplier, offset, stop) in [(1.0, 0.0, 0.2), (-2.0, 0.1, 0.2), (0.1, 0.0, 1.0)] {
        let limit = |bounds: &str| format!("<limit {bounds} effort='9' velocity='1'/>");
        let elements = link("leader", 1.0, "0.2 0 0", 0.01, "")
            + &joint("revolute", "base", "leader", "0 1 0", &limit("lower='-1' upper='1'"))
            + &link("follower", 1.0, "0 0 0", 0.01, "")
            + &joint(
                "revolute",
                "base",
                "follower",
                "0 1 0",
                &format!(
                    "{}<mimic joint='leader' multiplier='{multiplier}' offset='{offset}'/>",
                    limit("lower='-0.3' upper='0.2'")
                ),
            );
        let mut run = Run::with_urdf("[[robot]]\nname = 'r'\nURDF", &elements);
        assert_near!(run.advance(1.0).joint("r.leader").0, stop, 1e-6);
        assert_near!(run.joint("r.follower").0, multiplier * stop + offset, 1e-6);
    }
}
