//! Speed limits, torque-speed curves and delays, mostly on one rotor of 0.2 kg·m².

use stiction::nalgebra::Vector3;
use stiction::{Force, JointParameter, State};
use stiction_tests::*;

fn rotor(keys: &str) -> Run {
    let limit = "<limit lower='-300' upper='300' effort='80' velocity='3'/>";
    Run::with_urdf(keys, &(link("j", 1.0, "0 0 0", 0.2, "") + &joint("revolute", "base", "j", "0 0 1", limit)))
}

fn motor(dynamics: &str, controller: &str) -> String {
    format!("robot = [{{ name = 'r', URDF, dynamics = {{ {dynamics} }}, controller = {{ {controller} }} }}]\n")
}

#[test]
fn no_mode_drives_a_joint_past_its_speed_limit() {
    for solver in ["auto", "canal", "subadmm", "pgs"] {
        for (controller, sign) in [
            ("stiffness = 500, damping = 20, target = 20", 1.0),
            ("stiffness = 1e7, target = -20", -1.0),
            ("type = 'torque', target = 50", 1.0),
            ("type = 'velocity', target = -10", -1.0),
            ("type = 'velocity', damping = 30, target = 10", 1.0),
        ] {
            let mut run = rotor(&format!("{}solver.name = '{solver}'", motor("velocity_limit = 'file'", controller)));
            for _ in 0..120 {
                run.step();
                assert!(
                    run.joint("r.j").1.abs() <= 3.0 + 1e-4 && run.effort("r.j").abs() <= 80.0 + 1e-6,
                    "{solver}, {controller}"
                );
            }
            assert_near!(run.joint("r.j").1, 3.0 * sign, 1e-4);
        }
    }
    assert!(rotor(&motor("", "type = 'torque', target = 50")).advance(0.1).joint("r.j").1 > 20.0);
}

#[test]
fn a_limited_joint_still_settles_on_its_target() {
    let mut run = rotor(&motor("velocity_limit = 3", "stiffness = 500, damping = 20, target = 2"));
    assert_near!(run.advance(0.5).joint("r.j").0, 1.5, 0.02);
    assert_near!(run.advance(1.5).joint("r.j").0, 2.0, 1e-6);
}

#[test]
fn a_load_can_turn_a_joint_past_its_speed_limit() {
    let mut run = rotor(&motor("velocity_limit = 3", "type = 'torque', target = 50"));
    let link = run.advance(0.5).simulation.model().body("r.j").unwrap();
    run.simulation.set_load(link, Force::new(Vector3::zeros(), Vector3::z() * 2.0)).unwrap();
    assert_near!(run.advance(0.5).joint("r.j").1, 3.0 + 0.5 * 2.0 / 0.2, 1e-6);
    assert_near!(run.effort("r.j"), 0.0, 1e-6);
}

#[test]
fn a_motor_follows_its_torque_speed_line() {
    for controller in [
        "type = 'torque', target = 80",
        "stiffness = 500, damping = 20, target = 200",
        "type = 'velocity', target = 50",
    ] {
        // I ω̇ = stall (1 − ω/limit), so the time constant is I·limit/stall.
        let mut run = rotor(&motor("velocity_limit = 10, stall_effort = 4", controller));
        assert_near!(run.advance(0.5).joint("r.j").1, 10.0 * (1.0 - (-1.0_f64).exp()), 0.02);
        let link = run.simulation.model().body("r.j").unwrap();
        run.simulation.set_load(link, Force::new(Vector3::zeros(), Vector3::z() * -1.0)).unwrap();
        assert_near!(run.advance(8.0).joint("r.j").1, 7.5, 1e-4);
    }
    // The effort limit cuts the line off.
    let mut run =
        rotor(&motor("velocity_limit = 10, stall_effort = 4, effort_limit = 1", "stiffness = 500, target = 200"));
    assert_near!(run.advance(1.0).joint("r.j").1, 1.0 / 0.2, 1e-6);
}

#[test]
fn a_cartesian_controller_keeps_to_its_motors_speeds() {
    for more in ["", ", stall_effort = 100"] {
        let mut run = Run::scene(&format!(
            "[[robot]]\nname = 'arm'\nurdf = 'panda'\njoints = {{ panda_joint2 = -0.4, panda_joint4 = -2.2, panda_joint6 = 1.8 }}
            dynamics = {{ velocity_limit = 0.5{more} }}
            controller = {{ type = 'cartesian_impedance', link = 'panda_hand_tcp', stiffness = [2000, 2000, 2000, 50, 50, 50], \
            damping = [150, 150, 150, 4, 4, 4], posture_stiffness = 20, posture_damping = 4 }}"
        ));
        let model = run.simulation.model().clone();
        let target = run.pose("arm.panda_hand_tcp") * stiction::pose([0.1, 0.2, -0.1], [0.0; 3]);
        run.simulation.set_cartesian_target(model.cartesian("arm").unwrap(), &target).unwrap();
        for _ in 0..3600 {
            run.step();
            for joint in model.joints() {
                let (speed, effort) = (run.simulation.joint_velocity(joint), run.simulation.joint_effort(joint));
                assert!(speed.abs() < 0.501 || speed * effort <= 1e-6, "{speed} with {effort}");
            }
        }
        assert_near!((run.position("arm.panda_hand_tcp") - target.translation.vector).norm(), 0.0, 1e-4);
    }
}

#[test]
fn a_delayed_command_acts_so_many_steps_later() {
    let [mut prompt, mut late] =
        ["", ", delay = 0.025"].map(|delay| rotor(&motor("", &format!("stiffness = 50, damping = 2{delay}"))));
    let joint = late.simulation.model().joint("r.j").unwrap();
    let play = |run: &mut Run| {
        Vec::from_iter((0..40).map(|step| {
            run.simulation.set_target(joint, f64::from(step + 1).sin()).unwrap();
            run.step();
            // What is on its way is part of the state.
            run.simulation.restore(&State::from_bytes(&run.simulation.state().to_bytes()).unwrap()).unwrap();
            run.joint("r.j").0
        }))
    };
    let (first, second) = (play(&mut prompt), play(&mut late));
    assert_eq!((&second[..6], &second[6..]), (&[0.0; 6][..], &first[..34]));
    assert_eq!(late.simulation.drive(joint).target, 40_f64.sin());

    prompt.simulation.reset();
    prompt.simulation.set_joint_parameter(joint, JointParameter::Delay, 0.025).unwrap();
    assert_eq!(play(&mut prompt), second);
    assert!(rotor(&motor("", "delay = 0.01")).warns(&["delay", "0.008333"]));
}

#[test]
fn waypoints_are_delayed_too() {
    let [mut prompt, mut late] = ["", ", delay = 0.1"].map(|delay| {
        rotor(
            &motor("", &format!("stiffness = 50, damping = 2{delay}"))
                .replace(" }]", ", waypoint = [{ time = 1, joints = 1 }] }]"),
        )
    });
    assert_near!(late.advance(0.6).joint("r.j").0, prompt.advance(0.5).joint("r.j").0, 1e-9);
}
