//! Rules for pairs: friction, compliance and groups.

use stiction_tests::*;

fn cube(name: &str, position: &str) -> String {
    format!(
        "[[body]]\nname = '{name}'\nshape = {{ type = 'box', size = [0.1, 0.1, 0.1] }}\nmass = 2\nposition = [{position}]\n"
    )
}

#[test]
fn a_pair_has_its_own_friction_and_the_later_rule_wins() {
    let rules =
        "[[pair]]\nbetween = ['*', 'ground']\nfriction = 0.4\n[[pair]]\nbetween = ['ground', 'b']\nfriction = 0.1";
    let mut run = Run::scene(&format!(
        "[ground]\n{}velocity = [2, 0, 0]\n{}velocity = [2, 0, 0]\n{rules}",
        cube("a", "0, 0, 0.05"),
        cube("b", "0, 1, 0.05")
    ));
    run.advance(0.25);
    assert_near!(run.velocity("a").linear.x, 2.0 - 0.4 * GRAVITY * 0.25, 1e-5);
    assert_near!(run.velocity("b").linear.x, 2.0 - 0.1 * GRAVITY * 0.25, 1e-5);
}

#[test]
fn a_compliant_pair_sinks_by_load_over_stiffness_whatever_its_shape() {
    for shape in [
        "type = 'sphere', radius = 0.05",
        "type = 'box', size = [0.1, 0.1, 0.1]",
        "type = 'cylinder', radius = 0.08, length = 0.1",
    ] {
        for (floor, name) in [
            ("[ground]", "ground"),
            (
                "[[body]]\nname = 'slab'\nfixed = true\nshape = { type = 'box', size = [1, 1, 1], position = [0, 0, -0.5] }",
                "slab",
            ),
        ] {
            let scene = |damping: f64| {
                Run::scene(&format!(
                    "{floor}\n[[body]]\nname = 'a'\nshape = {{ {shape} }}\nmass = 2\nposition = [0, 0, 0.05]\n[[pair]]\nbetween = ['a', '{name}']\nstiffness = 5000\ndamping = {damping}"
                ))
            };
            let sag = 2.0 * GRAVITY / 5000.0;
            assert_near!(scene(200.0).advance(2.0).position("a").z, 0.05 - sag, 3e-7);
            // ω = 50 rad/s; the implicit step lengthens the period by (ω h)²/3.
            assert_near!(
                scene(0.0).period(0.6, |run| run.position("a").z - 0.05 + sag),
                std::f64::consts::TAU / 50.0,
                3e-3
            );
        }
    }
}

#[test]
fn a_group_passes_through_itself_and_nothing_else() {
    let cubes = cube("low", "0, 0, 0.05") + &cube("ghost", "0, 0, 0.3") + &cube("solid", "0, 0, 0.6");
    let mut run = Run::scene(&format!(
        "[groups]\nmist = ['low', 'gh*']\n[ground]\n{cubes}[[pair]]\nbetween = ['mist', 'mist']\ncollide = false"
    ));
    run.advance(1.5);
    for (name, height) in [("low", 0.05), ("ghost", 0.05), ("solid", 0.15)] {
        assert_near!(run.position(name).z, height, 1e-5);
    }
}

#[test]
fn bad_mechanisms_are_refused_with_their_line() {
    for (table, words) in [
        ("[[pair]]\nbetween = ['a', 'grond']", &["test.toml:8", "grond", "ground"][..]),
        ("[[pair]]\nbetween = ['a', 'a']\nfriction = -1", &["test.toml:10", "friction", "-1"]),
        ("[[spring]]\nname = 's'\nbody = 'a'\nstiffness = -5", &["test.toml:11", "spring \"s\"", "-5"]),
        ("[[closure]]\nname = 'c'\ntype = 'hinge'\nbody = 'a'", &["test.toml:8", "axis"]),
        ("[[closure]]\nname = 'c'\ntype = 'weld'\nbody = 'a'\nto = 'a'", &["test.toml:8", "one rigid part"]),
        ("[[closure]]\nname = 'c'\ntype = 'point'\nbody = 'ground'", &["test.toml:8", "no force"]),
        ("[[sensor]]\nname = 'f'\ntype = 'wrench'\nbody = 'a'", &["test.toml:8", "sensor \"f\"", "link"]),
        ("[[sensor]]\nname = 'f'\ntype = 'ray'\nbody = 'a'\ndirection = [0, 0, 0]", &["test.toml:12", "direction"]),
        ("motion = { amplitude = [0, 0, 1] }", &["test.toml:8", "frequency"]),
    ] {
        let text = format!("duration = 1\n[ground]\n{}{table}", cube("a", "0, 0, 1"));
        let error =
            stiction_scenario::Scenario::from_text(&text, "test.toml", &Default::default()).unwrap_err().to_string();
        assert!(words.iter().all(|word| error.contains(word)), "{error}");
    }
}
