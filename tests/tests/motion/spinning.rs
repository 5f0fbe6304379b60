//! Tops, gyroscopes, gimbals, reaction wheels and propellers.

use crate::scenes::{ORIGIN, X, Y, Z, hang, motors, robot};
use crate::trial::{Trial, each, extremes, for_all, near, swept, within};
use stiction::nalgebra::Vector3;
use stiction::{Body, Builder, Ground, Mass, Pose, Shape, pose};
use stiction_tests::{GRAVITY, STEP, axle, joint, link_with_moments, weightless};

/// A fast top precesses at m g l / (I ω), and I = m r² / 2.
#[test]
fn a_top_stays_up_and_precesses() {
    let tops = [(1.0, 150.0, 1.0), (1.0, 100.0, 1.0), (1.0, 400.0, 1.0), (1.0, 150.0, 0.0), (0.4, 300.0, 1.0)];
    for_all(each(tops, [STEP, 0.001]), |((scale, spin, friction), step)| {
        let radius = 0.04 * scale;
        let stem = 0.02 * scale;
        let tip = 0.0005 * scale;
        let tilt = 0.2_f64;
        let disc = (Shape::Cylinder { radius, length: 0.005 * scale }, Pose::identity());
        let point = (Shape::Sphere { radius: tip }, pose([0.0, 0.0, -stem], [0.0; 3]));
        let mut top = Body::compound("top", [disc, point], Mass::Total(0.1)).with_friction(friction);
        top.pose = pose([0.0, 0.0, tip + stem * tilt.cos()], [0.0, tilt, 0.0]);
        top.velocity.angular = top.pose.rotation * Vector3::z() * spin;
        let mut trial = Trial::new(Builder::default().with_ground(Ground::new(friction)).with_body(top), step);

        let axes = trial.record(3.0, |run| run.pose("top").rotation * Vector3::z())?;
        let [least, most] = extremes(axes.iter().map(|axis| axis.z.acos()));
        within("its greatest tilt", most, ..=0.27).and(within("its least tilt", least, 0.13..))?;
        near("its spin", trial.velocity("top").angular.norm(), spin, 1.0 / 30.0)?;
        near("its precession", swept(&axes) / 3.0, GRAVITY * stem / (0.5 * radius * radius * spin), 0.1)
    });
}

/// A rotor of 1 kg on an arm along x, which is free to yaw and to pitch.
fn gimbal(arm: f64) -> Builder {
    let ring = |name: &str| link_with_moments(name, 0.01, ORIGIN, [1e-5; 3]);
    let links = ring("yaw") + &ring("pitch") + &link_with_moments("spin", 1.0, [arm, 0.0, 0.0], [0.01, 0.005, 0.005]);
    let joints = axle("base", "yaw", ORIGIN, Z) + &axle("yaw", "pitch", ORIGIN, Y) + &axle("pitch", "spin", ORIGIN, X);
    Builder::default().with_robot(robot(&(links + &joints)))
}

/// It starts 1% off steady precession.
#[test]
fn a_gyroscope_precesses_level() {
    let runs = [(50.0, STEP), (100.0, STEP), (300.0, STEP), (100.0, 0.001), (300.0, 0.001), (50.0, 0.01)];
    for_all(each(runs, [0.0, 0.5]), |((spin, step), theta)| {
        let precession = GRAVITY * 0.1 / (0.01 * spin);
        let mut builder = gimbal(0.1);
        builder.theta = theta;
        let mut trial =
            Trial::new(builder, step).with_rate("robot.spin", spin).with_rate("robot.yaw", 1.01 * precession);
        let [_, pitch] = trial.extremes(5.0, |run| run.joint("robot.pitch").0.abs())?;
        within("its greatest pitch", pitch, ..=0.02)?;
        near("its spin", trial.joint("robot.spin").1, spin, 0.01)?;
        near("its yaw", trial.joint("robot.yaw").0, 5.0 * precession, 0.02)
    });
}

#[test]
fn a_gyroscope_on_a_ball_joint_precesses_level() {
    for_all(each([60.0, 150.0, 400.0], [STEP, 0.001]), |(spin, step)| {
        let (radius, arm) = (0.14, 0.1);
        let precession = GRAVITY * arm / (0.5 * radius * radius * spin);
        let mut disc = Body::new("disc", Shape::Cylinder { radius, length: 0.01 }, Mass::Total(1.0));
        disc.pose = pose([arm, 0.0, 0.0], [0.0, std::f64::consts::FRAC_PI_2, 0.0]);
        let disc = disc.moving([0.0, precession * arm, 0.0], [spin, 0.0, precession]);
        let mut trial = Trial::new(hang(Builder::default(), disc, Vector3::zeros(), None), step);
        let path = trial.record(5.0, |run| run.position("disc"))?;
        within("its greatest pitch", extremes(path.iter().map(|center| center.z.abs() / arm))[1], ..=0.02)?;
        near("its spin", trial.velocity("disc").angular.norm(), spin, 0.01)?;
        near("its yaw", swept(&path), 5.0 * precession, 0.02)
    });
}

/// After a knock it nods at ω = I spin / √(I_yaw I_pitch), by the knock's rate over that, for ever.
#[test]
fn a_balanced_gimbal_nutates_without_growth_or_decay() {
    for_all([(10.0, STEP), (30.0, STEP), (100.0, STEP), (100.0, 0.001), (300.0, 0.001)], |(spin, step)| {
        let nutation = 0.01 * spin / (0.005_02_f64 * 0.005_01).sqrt();
        let mut trial = Trial::new(gimbal(0.0), step).with_rate("robot.spin", spin).with_rate("robot.pitch", 0.5);
        trial.advance(4.0)?;
        let [least, most] = trial.extremes(1.0, |run| run.joint("robot.pitch").0)?;
        near("its nod", 0.5 * (most - least), 0.5 / nutation, 0.1)
    });
}

/// A floating robot of these elements, whose first link is `hull`, in empty space. Its motors hold these rates.
fn craft(elements: &str, spin: [f64; 3], rates: &[(&str, f64)]) -> Builder {
    let mut craft = robot(&(joint("fixed", "base", "hull", "0 0 1", "") + elements)).with_controller(motors(rates));
    craft.floating = true;
    craft.velocity.angular = spin.into();
    weightless().with_robot(craft)
}

#[test]
fn a_craft_with_a_reaction_wheel_keeps_its_wobble() {
    for_all(each([30.0, 100.0, 300.0, 950.0], [STEP, 0.001]), |(spin, step)| {
        let elements = link_with_moments("hull", 5.0, ORIGIN, [0.05; 3])
            + &link_with_moments("wheel", 0.5, ORIGIN, [0.004, 0.002, 0.002])
            + &axle("hull", "wheel", ORIGIN, X);
        let builder = craft(&elements, [0.0, 0.1, 0.0], &[("wheel", spin)]);
        let mut trial = Trial::new(builder, step).with_rate("robot.wheel", spin);
        trial.advance(5.0)?;
        near("its wobble", trial.velocity("robot").angular.norm(), 0.1, 0.05)
    });
}

/// Its propellers turn in opposite pairs. At 754 and 1,508 rad/s they make half a turn and a whole one in a step.
#[test]
fn a_quadrotor_keeps_its_roll() {
    let speeds = [600.0, 100.0, 300.0, 377.0, 740.0, 754.0, 1000.0, 1508.0];
    for_all(each(speeds, [STEP, 0.002]), |(speed, step)| {
        let mut elements = link_with_moments("hull", 1.0, ORIGIN, [0.01, 0.01, 0.02]);
        let corners = [("front", 1.0, 1.0), ("left", -1.0, 1.0), ("back", -1.0, -1.0), ("right", 1.0, -1.0)];
        for (name, x, y) in corners {
            elements += &link_with_moments(name, 0.01, ORIGIN, [1e-6, 5e-5, 5.1e-5]);
            elements += &axle("hull", name, [0.15 * x, 0.15 * y, 0.02], Z);
        }
        let mut trial = Trial::new(craft(&elements, X, &corners.map(|(name, x, y)| (name, speed * x * y))), step);
        trial.advance(3.0)?;
        near("its rate of roll", trial.velocity("robot").angular.x, 1.0, 0.05)
    });
}
