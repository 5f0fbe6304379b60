//! Wrench sensors, IMUs and rays.

use stiction_tests::*;

fn assert_reads(run: &Run, sensor: &str, expected: &[f64], tolerance: f64) {
    let reading = run.reading(sensor);
    assert!(
        reading.iter().zip(expected).all(|(value, expected)| (value - expected).abs() <= tolerance),
        "{:?}, not {expected:?}",
        &*reading
    );
}

/// A 3 kg carriage, and fixed to it a 0.5 kg tool whose middle is 0.2 m out.
fn tool(kind: &str) -> String {
    link("carriage", 3.0, "0 0 0", 0.1, "")
        + &joint(kind, "base", "carriage", "0 0 1", "")
        + &link("tool", 0.5, "0.2 0 0", 0.01, &collision_box("0.02 0.02 0.02", "0.2 0 0"))
        + &joint("fixed", "carriage", "tool", "0 0 1", "<origin xyz='0.1 0 0'/>")
}

const SENSORS: &str = "[[sensor]]\nname = 'wrist'\ntype = 'wrench'\nbody = 'r.tool'\n[[sensor]]\nname = 'imu'\ntype = 'imu'\nbody = 'r.tool'\n";

#[test]
fn a_wrist_feels_its_tools_weight_inertia_and_contact() {
    let scene = |more: &str, kind: &str| {
        Run::with_urdf(&format!("{SENSORS}[[robot]]\nname = 'r'\nURDF\nposition = [0, 0, 0.01]\n{more}"), &tool(kind))
    };
    let weight = 0.5 * GRAVITY;
    assert_reads(
        scene("controller = { stiffness = 100 }", "prismatic").advance(0.1),
        "wrist",
        &[0.0, 0.0, -weight, 0.0, 0.2 * weight, 0.0],
        1e-9,
    );
    assert_reads(scene("", "prismatic").advance(0.1), "wrist", &[0.0; 6], 1e-9);
    // Resting on its tool, the wrist carries the carriage.
    assert_reads(scene("[ground]", "prismatic").advance(0.5), "wrist", &[0.0, 0.0, 3.0 * GRAVITY], 1e-4);
    // Whirled at 5 rad/s, it is pulled outwards by m ω² r.
    let mut run = scene("controller = { type = 'velocity', target = 5 }", "continuous");
    assert_reads(run.advance(1.0), "wrist", &[0.5 * 25.0 * 0.3, 0.0, -weight, 0.0, 0.2 * weight, 0.0], 1e-4);
    assert_reads(&run, "imu", &[-25.0 * 0.1, 0.0, GRAVITY, 0.0, 0.0, 5.0], 1e-4);
    // A spring on the tool loads it too.
    let spring = "controller = { type = 'prescribed' }\n[[spring]]\nname = 's'\nbody = 'r.tool'\nto_position = [0.1, 1, 0.01]\nstiffness = 7\nlength = 0";
    assert_reads(scene(spring, "prismatic").advance(0.1), "wrist", &[0.0, 7.0, -weight], 1e-4);
}

#[test]
fn an_imu_reads_nothing_in_free_fall_and_gravity_at_rest_in_its_own_axes() {
    let mut run = Run::scene(
        "[ground]\n[[body]]\nname = 'a'\nshape = { type = 'box', size = [0.1, 0.1, 0.1] }\nmass = 1\nposition = [0, 0, 0.5]\n\
         [[sensor]]\nname = 'imu'\ntype = 'imu'\nbody = 'a'\nrpy = ['pi/2', 0, 0]",
    );
    assert_reads(run.advance(0.1), "imu", &[0.0; 6], 1e-9);
    let half = 0.5_f64.sqrt();
    assert_reads(run.advance(1.0), "imu", &[0.0, GRAVITY, 0.0, 0.0, 0.0, 0.0, half, 0.0, 0.0, half], 1e-4);
}

#[test]
fn a_ray_measures_to_the_nearest_other_body() {
    let ray = |name: &str, direction: &str| {
        format!("[[sensor]]\nname = '{name}'\ntype = 'ray'\nbody = 'eye'\ndirection = [{direction}]\nrange = 5\n")
    };
    let mut run = Run::scene(&format!(
        "gravity = [0, 0, 0]\n[ground]\n[[body]]\nname = 'eye'\nshape = {{ type = 'sphere', radius = 0.1 }}\nmass = 1\nposition = [0, 0, 2]\nvelocity = [0, 0, -1]\n\
         [[body]]\nname = 'ball'\nshape = {{ type = 'sphere', radius = 0.25 }}\nfixed = true\nposition = [0, 0, 0.5]\n{}{}{}",
        ray("down", "0, 0, -3"),
        ray("aslant", "1, 0, -1"),
        ray("up", "0, 0, 1"),
    ));
    assert_reads(&run, "down", &[1.25], 1e-12);
    run.advance(0.5);
    for (name, distance) in [("down", 0.75), ("aslant", 1.5 * 2.0_f64.sqrt()), ("up", 5.0)] {
        assert_reads(&run, name, &[distance], 1e-9);
    }
}
