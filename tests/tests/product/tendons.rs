//! Tendons and actuators.

use stiction::*;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

const MASSES: [f64; 3] = [1.0, 2.0, 0.5];
const COEFFICIENTS: [f64; 3] = [1.0, -2.0, 0.5];
const JOINTS: [&str; 3] = ["r.a", "r.b", "r.c"];

/// Three masses that each slide on a branch of their own.
fn sliders() -> Builder {
    let slider = |(name, mass): (&str, f64)| {
        let limit = "<limit lower='-100' upper='100' effort='1e9' velocity='1e9'/>";
        link(name, mass, "0 0 0", 0.01, "") + &joint("prismatic", "base", name, "0 0 1", limit)
    };
    weightless()
        .with_robot(Robot::new("r", urdf(&["a", "b", "c"].into_iter().zip(MASSES).map(slider).collect::<String>())))
}

fn tendon(change: impl FnOnce(&mut Tendon)) -> Tendon {
    let mut tendon = Tendon::new("t", JOINTS.into_iter().zip(COEFFICIENTS));
    change(&mut tendon);
    tendon
}

fn actuator(on: Actuated, change: impl FnOnce(&mut Actuator)) -> Actuator {
    let mut actuator = Actuator::new("u", on);
    change(&mut actuator);
    actuator
}

fn on_tendon(change: impl FnOnce(&mut Actuator)) -> Actuator {
    actuator(Actuated::Tendon("t".into()), change)
}

/// Σ c²/m.
fn mobility() -> f64 {
    COEFFICIENTS.iter().zip(MASSES).map(|(coefficient, mass)| coefficient * coefficient / mass).sum()
}

fn length(run: &Run) -> f64 {
    run.simulation.tendon_lengths().next().unwrap()
}

fn rate(run: &Run) -> f64 {
    JOINTS.iter().zip(COEFFICIENTS).map(|(name, coefficient)| coefficient * run.joint(name).1).sum()
}

fn force(run: &Run) -> f64 {
    run.simulation.actuator_forces().next().unwrap()
}

#[test]
fn masses_on_a_rigid_tendon_fall_as_lagrange_says() {
    let mut builder = sliders().with_tendon(tendon(|own| own.range = Some([0.0; 2])));
    builder.gravity.z = -GRAVITY;
    let tension = GRAVITY * COEFFICIENTS.iter().sum::<f64>() / mobility();
    on_every_solver(&builder, |run| {
        run.advance(0.5);
        for ((name, coefficient), mass) in JOINTS.iter().zip(COEFFICIENTS).zip(MASSES) {
            assert_near!(run.joint(name).1, 0.5 * (coefficient * tension / mass - GRAVITY), 1e-4);
        }
        assert_near!(length(run), 0.0, 1e-6);
    });
    for &method in Method::PRODUCTION {
        assert_eq!(Run::new(&builder, method).advance(0.5).unconverged, 0, "{}", method.name());
    }
}

#[test]
fn a_tendon_stops_at_either_end_of_its_range() {
    for (control, end) in [(5.0, 0.2), (-5.0, -0.1)] {
        let builder = sliders()
            .with_tendon(tendon(|own| own.range = Some([-0.1, 0.2])))
            .with_actuator(on_tendon(|own| own.control = control));
        on_every_solver(&builder, |run| {
            assert_near!(rate(run.advance(0.05)), 0.05 * control * mobility(), 1e-4);
            assert_near!(length(run.advance(0.5)), end, 1e-6);
        });
    }
}

#[test]
fn a_ball_bounces_off_a_plate_that_either_end_of_a_range_holds_as_off_a_wall() {
    let limit = "<limit lower='-100' upper='100' effort='1e9' velocity='1e9'/>";
    let plate = link("a", 0.1, "0 0 0", 0.01, &collision_box("1 1 0.1", "0 0 0"))
        + &joint("prismatic", "base", "a", "0 0 1", limit);
    for (coefficient, range) in [(1.0, [0.0, 1.0]), (-1.0, [-1.0, 0.0])] {
        let mut ball = Body::new("ball", Shape::Sphere { radius: 0.05 }, Mass::Total(1.0)).at([0.0, 0.0, 0.2]);
        (ball.restitution, ball.velocity.linear.z) = (0.5, -1.0);
        let mut stop = Tendon::new("t", [("r.a", coefficient)]);
        stop.range = Some(range);
        let builder = weightless().with_robot(Robot::new("r", urdf(&plate))).with_body(ball).with_tendon(stop);
        assert_near!(Run::new(&builder, Method::Auto).advance(0.3).velocity("ball").linear.z, 0.5, 1e-4);
    }
}

#[test]
fn one_that_starts_outside_its_range_comes_in_gently_and_says_so() {
    let mut run = Run::new(&sliders().with_tendon(tendon(|own| own.range = Some([0.05; 2]))), Method::Auto);
    assert!(run.step().correction > 0.0);
    assert!(rate(&run) < 0.11);
    assert_near!(length(run.advance(2.0)), 0.05, 1e-6);
}

#[test]
fn its_spring_swings_at_the_period_of_its_apparent_mass_and_holds_its_energy() {
    let builder = sliders().with_tendon(tendon(|own| (own.stiffness, own.length) = (20.0, Some(0.1))));
    let mut run = Run::new(&builder, Method::Auto);
    assert_near!(run.simulation.potential_energy(), 0.5 * 20.0 * 0.1 * 0.1, 1e-12);
    let period = run.period(5.0, |run| length(run) - 0.1);
    assert_near!(period, std::f64::consts::TAU / (20.0 * mobility()).sqrt(), 1e-3);
    assert_near!(run.simulation.potential_energy() + run.simulation.kinetic_energy(), 0.1, 0.005);
}

#[test]
fn its_friction_holds_a_smaller_force_and_takes_its_own_off_a_larger() {
    for (control, left) in [(0.9, 0.0), (3.0, 2.0)] {
        let builder = sliders()
            .with_tendon(tendon(|own| own.friction = 1.0))
            .with_actuator(on_tendon(|own| own.control = control));
        on_every_solver(&builder, |run| assert_near!(rate(run.advance(0.5)), 0.5 * left * mobility(), 1e-4));
    }
}

#[test]
fn a_servo_of_any_stiffness_settles_where_its_clamped_control_and_its_gear_say() {
    for stiffness in [1e2_f64, 1e8] {
        let servo = on_tendon(|own| {
            (own.gain, own.bias) = ([stiffness, 0.0, 0.0], [0.0, -stiffness, -0.5 * stiffness.sqrt()]);
            (own.gear, own.control_range) = (4.0, Some([-1.0, 1.0]));
        });
        on_every_solver(&sliders().with_tendon(tendon(|_| ())).with_actuator(servo), |run| {
            run.simulation.set_control(&[7.0]).unwrap();
            assert_near!(length(run.advance(2.0)), 0.25, 1e-5);
            assert_eq!(Vec::from_iter(run.simulation.control()), [7.0]);
        });
    }
}

#[test]
fn a_saturated_actuator_gives_the_end_of_its_force_range_times_its_gear() {
    for (range, control, expected) in [([-1.0, 2.0], 50.0, 2.0), ([-1.0, 2.0], -50.0, -1.0), ([1.0, 2.0], -50.0, 1.0)] {
        for bias in [[0.0; 3], [0.0, -1e3, -10.0]] {
            let servo = actuator(Actuated::Joint("r.b".into()), |own| {
                (own.gain, own.bias, own.gear) = ([1e3, 0.0, 0.0], bias, 3.0);
                (own.force_range, own.control) = (Some(range), control);
            });
            on_every_solver(&sliders().with_actuator(servo), |run| {
                assert_near!(run.advance(0.5).joint("r.b").1, 0.5 * 3.0 * expected / MASSES[1], 1e-4);
                assert_near!(force(run), expected, 1e-6);
            });
        }
    }
}

#[test]
fn a_gain_on_the_rate_makes_a_damper_that_the_control_sets() {
    let damper = actuator(Actuated::Joint("r.a".into()), |own| (own.gain, own.control) = ([0.0, 0.0, -10.0], 5.0));
    let mut builder = sliders().with_actuator(damper);
    builder.gravity.z = -GRAVITY;
    on_every_solver(&builder, |run| assert_near!(run.advance(1.0).joint("r.a").1, -MASSES[0] * GRAVITY / 50.0, 1e-5));
}

#[test]
fn a_filter_rises_exponentially_and_a_snapshot_holds_it() {
    let builder =
        sliders().with_tendon(tendon(|own| own.damping = 1.0)).with_actuator(on_tendon(|own| own.time_constant = 0.2));
    let [mut run, mut other] = [(); 2].map(|()| Run::new(&builder, Method::Auto));
    run.simulation.set_control(&[2.0]).unwrap();
    run.advance(0.2).step();
    assert_near!(force(&run), 2.0 * (1.0 - (-1.0_f64).exp()), 1e-9);

    other.simulation.restore(&State::from_bytes(&run.simulation.state().to_bytes()).unwrap()).unwrap();
    assert_eq!(run.advance(0.3).simulation.state(), other.advance(0.3).simulation.state());
}

#[test]
fn one_tendon_closes_two_fingers_on_a_block_that_is_off_centre_with_equal_forces() {
    let finger = |name: &str, side: f64| {
        let more =
            format!("<origin xyz='{} 0 0'/><limit lower='0' upper='0.1' effort='1e9' velocity='1e9'/>", 0.06 * side);
        link(name, 0.1, "0 0 0", 1e-4, &collision_box("0.01 0.02 0.02", "0 0 0"))
            + &joint("prismatic", "base", name, &format!("{} 0 0", -side), &more)
    };
    let builder = weightless()
        .with_robot(Robot::new("hand", urdf(&(finger("left", -1.0) + &finger("right", 1.0)))))
        .with_body(slab("block", [0.04; 3]).at([0.015, 0.0, 0.0]))
        .with_tendon(Tendon::new("t", [("hand.left", 0.5), ("hand.right", 0.5)]))
        .with_actuator(on_tendon(|own| {
            (own.gain, own.bias, own.control) = ([400.0, 0.0, 0.0], [0.0, -400.0, -20.0], 0.06)
        }));
    on_every_solver(&builder, |run| {
        run.advance(1.0);
        assert_near!(run.joint("hand.left").0, 0.05, 1e-5);
        assert_near!(run.joint("hand.right").0, 0.02, 1e-5);
        let squeeze = 0.5 * 400.0 * (0.06 - 0.035);
        assert_near!(run.force("hand.left").x, -squeeze, 1e-2);
        assert_near!(run.force("hand.right").x, squeeze, 1e-2);
    });
}

#[test]
fn a_wheel_that_is_fast_enough_to_divide_the_step_gets_all_of_its_motors_impulse() {
    let arm = link("arm", 1.0, "0.1 0 0", 0.01, "") + &axle("base", "arm", [0.0; 3], [0.0, 0.0, 1.0]);
    let motor = actuator(Actuated::Joint("r.arm".into()), |own| own.control = 10.0);
    let mut builder = weightless().with_robot(Robot::new("r", urdf(&arm))).with_actuator(motor);
    builder.accuracy = Some(1e-4);
    let mut run = Run::new(&builder, Method::Auto);
    assert!(run.advance(0.5).step().substeps > 1);
    let angle = run.joint("r.arm").0;
    let time = run.simulation.time();
    assert_near!(angle / (0.5 * 10.0 / 0.02 * time * time), 1.0, 0.01);
}

#[test]
fn a_bad_tendon_or_actuator_is_explained_at_its_line() {
    let robots = "duration = 1\n[[robot]]\nname = 'arm'\nurdf = 'panda'\n[[robot]]\nname = 'other'\nurdf = 'panda'\n";
    let (tendon, actuator) = ("[[tendon]]\nname = 't'\n", "[[actuator]]\nname = 'u'\n");
    for (keys, words) in [
        (format!("{tendon}joints = {{}}"), "`joints` is empty"),
        (format!("{tendon}joints = {{ 'arm.panda_joint1' = 0 }}"), "not 0"),
        (format!("{tendon}joints = {{ 'arm.panda_jiont1' = 1 }}"), "did you mean \"arm.panda_joint1\""),
        (format!("{tendon}joints = {{ 'arm.panda_joint1' = 1, 'other.panda_joint1' = 1 }}"), "one robot"),
        (format!("{tendon}joints = {{ 'arm.panda_joint1' = 1 }}\nrange = [1, 0]"), "from 1 to 0"),
        (format!("{actuator}tendon = 't'"), "unknown tendon"),
        (format!("{actuator}joint = 'arm.panda_joint1'\ngear = 0"), "`gear`"),
        (format!("{actuator}joint = 'arm.panda_joint1'\ntime_constant = -1"), "`time_constant`"),
    ] {
        let text = format!("{robots}{keys}");
        let message = Scenario::from_text(&text, "bad.toml", &LoadOptions::default()).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("bad.toml:{}:", text.lines().count())) && message.contains(words),
            "{message}"
        );
    }
    let mut run =
        Run::new(&sliders().with_actuator(self::actuator(Actuated::Joint("r.a".into()), |_| ())), Method::Auto);
    assert!(run.simulation.set_control(&[]).unwrap_err().to_string().contains("1 numbers"));
    assert!(run.simulation.set_control(&[f64::NAN]).unwrap_err().to_string().contains("actuator \"u\""));
}
