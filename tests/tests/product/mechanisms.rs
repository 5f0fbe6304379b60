//! Loop closures, springs, armatures and prescribed bodies.

use std::f64::consts::TAU;
use stiction::*;
use stiction_tests::*;

const BOX: &str = "[[body]]\nname = 'box'\nshape = { type = 'box', size = [0.1, 0.1, 0.1] }\nmass = 2\n";

/// Two light cranks that hang 0.4 m apart, the second `length` long, and a 10 kg coupler on the first.
fn four_bar(length: f64, misalignment: f64) -> String {
    link("first", 0.001, "0 0 -0.25", 1e-5, "")
        + &joint("continuous", "base", "first", "0 1 0", "")
        + &link("coupler", 10.0, "0.2 0 0", 0.1, "")
        + &joint("continuous", "first", "coupler", "0 1 0", "<origin xyz='0 0 -0.5'/>")
        + &link("second", 0.001, "0 0 -0.25", 1e-5, "")
        + &joint(
            "continuous",
            "base",
            "second",
            "0 1 0",
            &format!("<origin xyz='0.4 0 {}' rpy='{misalignment} 0 0'/>", length - 0.5),
        )
}

fn gap(run: &Run) -> f64 {
    run.simulation.connection_gap(run.simulation.model().connection("pin").unwrap())
}

#[test]
fn a_parallelogram_swings_as_a_pendulum_of_its_cranks_length() {
    // In a plane, a point has one redundant row and a hinge three. The last is there twice over.
    let pin = |name: &str, kind: &str| {
        format!(
            "[[closure]]\nname = '{name}'\n{kind}\nbody = 'bar.second'\nposition = [0, 0, -0.5]\nto = 'bar.coupler'\n"
        )
    };
    let point = "type = 'point'";
    let hinge = "type = 'hinge'\naxis = [0, 1, 0]";
    for (closures, misalignment) in [
        (pin("pin", point), 0.0),
        (pin("pin", hinge), 0.0),
        (pin("pin", hinge), 3.7e-6),
        (pin("pin", hinge) + &pin("twin", point), 0.0),
    ] {
        for solver in ["auto", "subadmm"] {
            let robot = "[[robot]]\nname = 'bar'\nURDF\nrpy = [0, 0, 0.7]\njoints = { first = 0.05, coupler = -0.05, second = 0.05 }\n";
            let mut run = Run::with_urdf(
                &format!("[solver]\nname = '{solver}'\n{robot}{closures}"),
                &four_bar(0.5, misalignment),
            );
            let mut widest = 0.0_f64;
            let period = run.period(10.0, |run| {
                widest = widest.max(gap(run));
                run.joint("bar.first").0
            });
            assert_near!(period, TAU * (0.5 / GRAVITY).sqrt(), 1e-3);
            assert!(
                widest < 1e-6 && (run.unconverged == 0 || solver != "auto"),
                "{solver}: {widest}, {}",
                run.unconverged
            );
        }
    }
}

#[test]
fn an_uneven_four_bar_stays_closed_and_keeps_its_energy() {
    let text = "gravity = [4, 0, -9]\n[[robot]]\nname = 'bar'\nURDF\n\
        [[closure]]\nname = 'pin'\ntype = 'hinge'\naxis = [0, 1, 0]\nbody = 'bar.second'\nposition = [0, 0, -0.7]\nto = 'bar.coupler'";
    let mut run = Run::with_urdf(text, &four_bar(0.7, 0.0));
    let start = run.simulation.potential_energy();
    let mut fastest = 0.0_f64;
    for _ in 0..2400 {
        run.step();
        fastest = fastest.max(run.simulation.kinetic_energy());
        assert_near!(gap(&run), 0.0, 1e-6);
        assert_near!(run.simulation.kinetic_energy() + run.simulation.potential_energy(), start, 0.2);
    }
    assert!(fastest > 2.0 && run.unconverged == 0);
}

#[test]
fn a_hinge_to_the_world_makes_a_physical_pendulum() {
    let mut run = Run::scene(&format!(
        "{BOX}velocity = [0.03, 0.02, 0]\n[[closure]]\nname = 'pin'\ntype = 'hinge'\nbody = 'box'\nposition = [0, 0, 0.3]\naxis = [0, 1, 0]"
    ));
    let period = run.period(5.0, |run| run.position("box").x);
    assert_near!(period, TAU * ((0.09 + 0.01 / 6.0) / (GRAVITY * 0.3)).sqrt(), 1e-3);
    assert_near!(run.position("box").y, 0.0, 1e-6);
    let pull = run.simulation.connection_wrench(run.simulation.model().connection("pin").unwrap());
    assert_near!(pull.linear.z, 2.0 * GRAVITY, 0.02);
}

#[test]
fn welded_bodies_overlap_in_peace_and_move_as_one() {
    let other = BOX.replace("'box'\nshape", "'other'\nshape");
    let weld = "[[closure]]\nname = 'pin'\ntype = 'weld'\nbody = 'box'\nto = 'other'";
    let mut run =
        Run::scene(&format!("gravity = [0, 0, 0]\n{BOX}velocity = [0, 1, 0]\n{other}position = [0.08, 0, 0]\n{weld}"));
    // About the common centre: L = m v d, and I = 2 (m a²/6 + m d²).
    let spin = -2.0 * 0.04 / (2.0 * (2.0 * 0.01 / 6.0 + 2.0 * 0.04 * 0.04));
    run.advance(2.0);
    assert_near!(run.velocity("other").angular.z, spin, 0.01);
    assert_near!((run.velocity("box").linear + run.velocity("other").linear).y, 1.0, 1e-6);
    assert!(gap(&run) < 1e-6 && run.simulation.contacts().len() == 0);
}

#[test]
fn a_spring_has_its_period_its_sag_and_its_decay() {
    let spring = |more: &str| {
        Run::scene(&format!(
            "theta = 0.5\n{BOX}[[spring]]\nname = 'pin'\nbody = 'box'\nto_position = [0, 0, 1]\nstiffness = 200\n{more}"
        ))
    };
    let sag = 2.0 * GRAVITY / 200.0;
    let mut run = spring("");
    assert_near!(run.period(5.0, |run| run.position("box").z + sag), TAU / 10.0, 1e-3);
    // A velocity belongs to the middle of its step, and so must the potential energy that it is added to.
    let potential = 0.5 * (run.simulation.potential_energy() + run.advance(STEP).simulation.potential_energy());
    assert_near!(run.simulation.kinetic_energy() + potential, 0.0, 0.5 * (10.0 * STEP).powi(2) * 100.0 * sag * sag);
    // Critical damping: z = −sag (1 − (1 + ω t) exp(−ω t)). A damper is of first order: it acts half a step early.
    assert_near!(
        spring("damping = 40").advance(0.2).position("box").z,
        -sag * (1.0 - 3.0 * (-2.0_f64).exp()),
        0.5 * STEP * 10.0 * sag * (-1.0_f64).exp()
    );
    assert_near!(spring("damping = 40\nlength = 0").advance(3.0).position("box").z, 1.0 - sag, 1e-6);
}

#[test]
fn an_armature_adds_inertia_but_no_weight_and_a_joint_spring_pulls_to_its_rest() {
    let slider = link("slider", 1.0, "0 0 0", 0.1, "") + &joint("prismatic", "base", "slider", "0 0 1", "");
    let with = |dynamics: &str| {
        Run::with_urdf(&format!("theta = 0.5\n[[robot]]\nname = 'r'\nURDF\ndynamics = {{ {dynamics} }}"), &slider)
    };
    assert_near!(with("armature = 3").advance(1.0).joint("r.slider").1, -GRAVITY / 4.0 * (1.0 - 0.5 * STEP), 1e-9);
    let level = 0.2 - GRAVITY / 400.0;
    assert_near!(
        with("armature = 3, stiffness = 400, rest = 0.2").period(5.0, |run| run.joint("r.slider").0 - level),
        TAU / 10.0,
        1e-3
    );
    assert_near!(with("stiffness = 400, rest = 0.2, damping = 40").advance(3.0).joint("r.slider").0, level, 1e-9);
}

fn table(motion: &str) -> Run {
    Run::scene(&format!(
        "[ground]\n[[body]]\nname = 'table'\nshape = {{ type = 'box', size = [4, 4, 0.2] }}\nfriction = 0.5\nmotion = {{ {motion} }}\n{BOX}friction = 0.5\nposition = [0.2, 0, 0.15]"
    ))
}

#[test]
fn a_moving_table_drags_a_box_as_coulomb_says() {
    let mut run = table("velocity = [1, 0, 0]");
    assert_near!(run.advance(0.1).velocity("box").linear.x, 0.5 * GRAVITY * 0.1, 1e-5);
    assert_near!(run.advance(0.9).velocity("box").linear.x, 1.0, 1e-6);
    assert_near!(run.position("table").x, 1.0, 1e-12);
    assert_near!(run.force("table").z, -2.0 * GRAVITY, 1e-3);
    assert!(run.simulation.model().dofs() == 6 && run.penetration < 1e-6);

    let body = run.simulation.model().body("table").unwrap();
    run.simulation.steer(body, &Motion::ZERO).unwrap();
    assert!(run.advance(0.5).velocity("box").linear.norm() < 1e-6 && (run.position("table").x - 1.0).abs() < 1e-12);
}

#[test]
fn a_shaken_table_throws_a_box_only_beyond_one_g() {
    for (peak, leaves) in [(0.9, false), (1.3, true)] {
        let amplitude = peak * GRAVITY / (TAU * 5.0).powi(2);
        let mut run = table(&format!("amplitude = [0, 0, {amplitude}], frequency = 5, phase = '-pi/2'"));
        let highest = (0..480)
            .map(|_| (run.step(), run.position("box").z - run.position("table").z - 0.15).1)
            .fold(0.0, f64::max);
        assert!(
            if leaves { highest > 1e-3 } else { highest < 1e-6 } && run.penetration < 1e-5,
            "{peak}: {highest}, {}",
            run.penetration
        );
    }
}

#[test]
fn a_prescribed_body_reaches_its_waypoints_and_carries_its_load_round() {
    let mut run = table("waypoint = [{ time = 1, position = [0, 0, 0.3] }, { time = 4, rpy = [0, 0, 'pi/2'] }]");
    assert_near!(run.advance(1.0).position("table").z, 0.3, 1e-12);
    assert_near!((run.advance(3.5).position("box") - nalgebra::Vector3::new(0.0, 0.2, 0.45)).norm(), 0.0, 2e-5);
}
