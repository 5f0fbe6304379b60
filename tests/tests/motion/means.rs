//! What a divided step reports of forces is their mean over the whole step.

use crate::scenes::{Y, Z, ball, hang, motors, robot};
use crate::trial::{Trial, Verdict, for_all, near, within};
use stiction::nalgebra::{Rotation3, Vector3};
use stiction::{Builder, Ground, Robot, Sensor, SensorKind};
use stiction_tests::{GRAVITY, STEP, axle, collision_box, joint, link, weightless};

/// A mass whirls at this distance.
const MASS: f64 = 0.01;
const ARM: f64 = 0.02;
/// From 0.4 to 3 rad in a step.
const RATES: [f64; 3] = [100.0, 350.0, 720.0];

/// Compares a force with the mean of m ω² r over a step that ended with the mass at `position`: that points to
/// the middle of the arc, and is shorter by sin(ω h / 2) / (ω h / 2). Each sub-step may act half its 0.1 rad early.
fn is_mean_pull(what: &str, force: Vector3<f64>, position: Vector3<f64>, rate: f64) -> Verdict {
    let half = 0.5 * rate * STEP;
    let middle = Rotation3::new(Vector3::z() * -half) * position;
    near(what, force.xy().norm(), MASS * rate * rate * ARM * half.sin() / half, 0.03)?;
    within(&format!("the angle by which {what} is off"), force.xy().angle(&middle.xy()), ..=0.07)
}

/// A `post` of 20 kg that is a flat box, with an `arm` that a motor holds at `rate`.
fn whirler(axis: [f64; 3], rate: f64) -> Robot {
    let elements = link("post", 20.0, "0 0 0", 0.3, &collision_box("0.4 0.4 0.05", "0 0 0"))
        + &link("arm", MASS, &format!("{ARM} 0 0"), 1e-7, "")
        + &joint("fixed", "base", "post", "0 0 1", "")
        + &axle("post", "arm", [0.0, 0.0, 0.05], axis);
    robot(&elements).with_controller(motors(&[("arm", rate)]))
}

/// Lets a run settle, and then checks each of its next steps.
fn check_steps(mut trial: Trial, check: impl Fn(&Trial) -> Verdict) -> Verdict {
    trial.advance(10.0 * STEP)?;
    for _ in 0..30 {
        trial.step()?;
        check(&trial)?;
    }
    trial.was_divided()
}

fn start(builder: Builder, rate: f64) -> Trial {
    Trial::new(builder, STEP).with_rate("robot.arm", rate)
}

fn direction(trial: &Trial) -> Vector3<f64> {
    trial.pose("robot.arm").rotation * Vector3::x()
}

#[test]
fn a_closure_reports_its_mean_pull() {
    for_all(RATES, |rate| {
        let ball = ball("ball", 0.005, MASS).at([ARM, 0.0, 0.0]).moving([0.0, rate * ARM, 0.0], [0.0, 0.0, rate]);
        check_steps(Trial::new(hang(weightless(), ball, Vector3::zeros(), None), STEP), |trial| {
            let wrench = trial.simulation.connection_wrench(trial.simulation.model().connection("ball").unwrap());
            is_mean_pull("the pull on the pivot", -wrench.linear, trial.position("ball"), rate)
        })
    });
}

#[test]
fn a_wrench_sensor_reads_a_bearings_mean_load() {
    for_all(RATES, |rate| {
        let sensor = Sensor::new("bearing", SensorKind::Wrench, "robot.post");
        check_steps(start(Builder::default().with_robot(whirler(Z, rate)).with_sensor(sensor), rate), |trial| {
            let force = Vector3::from_column_slice(&trial.reading("bearing")[..3]);
            near("the weight", -force.z, (20.0 + MASS) * GRAVITY, 0.001)?;
            is_mean_pull("the load", force, direction(trial), rate)
        })
    });
}

/// In its own axes, which turn with the arm, the acceleration is constant.
#[test]
fn a_whirling_imu_reads_the_centripetal_acceleration() {
    for_all(RATES, |rate| {
        let mut imu = Sensor::new("imu", SensorKind::Imu, "robot.arm");
        imu.pose.translation.x = ARM;
        check_steps(start(Builder::default().with_robot(whirler(Z, rate)).with_sensor(imu), rate), |trial| {
            let reading = trial.reading("imu");
            let inwards = rate * rate * ARM;
            near("the acceleration along the arm", reading[0], -inwards, 0.03)?;
            within("the share of that across it", reading[1].abs() / inwards, ..=0.07)?;
            near("the acceleration upwards", reading[2], GRAVITY, 0.001)?;
            near("the spin", reading[5], rate, 0.001)
        })
    });
}

#[test]
fn a_base_under_a_whirling_arm_rests_with_its_weight() {
    for_all(RATES, |rate| {
        let mut machine = whirler(Z, rate);
        machine.floating = true;
        machine.pose.translation.z = 0.025;
        check_steps(start(Builder::default().with_ground(Ground::default()).with_robot(machine), rate), |trial| {
            let force = trial.force("robot.post");
            near("the ground's push", force.z, (20.0 + MASS) * GRAVITY, 0.01)?;
            is_mean_pull("the friction on the ground", -force, direction(trial), rate)?;
            within("the base's creep", trial.position("robot.post").xy().norm(), ..=1e-4)
        })
    });
}

/// Over a step, the motor's work is the damper's and the rise of the weight: τ ω h = c ω² h + m g Δz.
#[test]
fn a_motor_reports_its_mean_effort() {
    for_all(RATES, |rate| {
        let most = MASS * GRAVITY * ARM;
        let mut machine = whirler(Y, rate);
        machine.dynamics.damping = (2.0 * most / rate).into();
        check_steps(start(Builder::default().with_robot(machine), rate), |trial| {
            let angle = trial.joint("robot.arm").0;
            let turn = rate * STEP;
            let expected = 2.0 - (angle.sin() - (angle - turn).sin()) / turn;
            within("the effort over m g r", trial.effort("robot.arm") / most, expected - 0.07..=expected + 0.07)
        })
    });
}
