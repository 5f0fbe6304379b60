//! Gimbals, reaction wheels and propellers, coasting or held at their speed by motors.

use super::{Links, radii};
use crate::axle;
use crate::random::dice::Dice;
use crate::random::scene::{Momenta, Scene};
use stiction::nalgebra::Vector3;
use stiction::{DriveMode, JointControl, PerJoint};

/// Radii of gyration about the axle and across it, as shares of the radius.
const DISC: [f64; 3] = [0.7, 0.5, 0.5];
const PROPELLER: [f64; 3] = [0.58, 0.08, 0.578];

struct Rotor<'a> {
    parent: &'a str,
    place: Vector3<f64>,
    /// Which of the parent's axes it turns about.
    axis: usize,
    mass: f64,
    shape: [f64; 3],
    rate: f64,
}

pub(super) fn fill(scene: &mut Scene, dice: &mut Dice) {
    let mut links = Links::default();
    let mass = scene.scales.mass(dice);
    let layout = dice.0.usize(..4);
    let rotors = match layout {
        0 | 1 => gimbal(scene, dice, &mut links, mass),
        2 => reaction_wheels(scene, dice, &mut links, mass),
        _ => propellers(scene, dice, &mut links, mass),
    };

    let mut targets = Vec::new();
    for (number, rotor) in rotors.into_iter().enumerate() {
        let name = format!("rotor{number}");
        let axis = Vector3::ith(rotor.axis, 1.0);
        let radii = [0, 1, 2].map(|about| 0.5 * scene.size() * rotor.shape[(about + 3 - rotor.axis) % 3]);
        let joint = axle(rotor.parent, &name, rotor.place.into(), axis.into());
        links.add(scene, &name, rotor.mass, Vector3::zeros(), radii, &joint);
        scene.parts.last_mut().unwrap().axle = Some(axis);
        scene.joint_rates.push((format!("robot.{name}"), rotor.rate));
        targets.push((name, rotor.rate));
    }

    let mut robot = if layout < 2 { links.fixed() } else { links.floating(scene, dice, 0.3 * scene.scales.rate()) };
    scene.keeps_energy = dice.chance(0.5);
    if !scene.keeps_energy {
        let mut control = JointControl::default();
        control.mode = DriveMode::Torque;
        control.modes = targets.iter().map(|(name, _)| (name.clone(), DriveMode::Velocity)).collect();
        control.target = PerJoint::Named(targets);
        control.gravity_compensation = Some(false);
        robot.controller = Some(control.into());
    }
    scene.builder.robots.push(robot);
}

/// A rotor on an arm that is free to yaw and to pitch.
fn gimbal(scene: &mut Scene, dice: &mut Dice, links: &mut Links, mass: f64) -> Vec<Rotor<'static>> {
    let size = scene.size();
    let rate = scene.scales.rate();
    for (parent, name, axis) in [("base", "yaw", [0.0, 0.0, 1.0]), ("yaw", "pitch", [0.0, 1.0, 0.0])] {
        let own = mass * dice.decades(0.03, 1.0);
        let radii = radii(dice, size);
        links.add(scene, name, own, Vector3::zeros(), radii, &axle(parent, name, [0.0; 3], axis));
        scene.joint_rates.push((format!("robot.{name}"), rate * dice.between(-0.3, 0.3)));
    }
    scene.momenta = Momenta::Vertical;
    let place = Vector3::x() * (size * dice.between(0.0, 1.0));
    let shape = if dice.chance(0.75) { DISC } else { PROPELLER };
    vec![Rotor { parent: "pitch", place, axis: 0, mass, shape, rate: rate * dice.decades(3.0, 20.0) }]
}

fn reaction_wheels(scene: &mut Scene, dice: &mut Dice, links: &mut Links, mass: f64) -> Vec<Rotor<'static>> {
    links.add_hull(scene, dice, mass);
    let count = dice.0.usize(1..4);
    let wheel = |axis| Rotor {
        parent: "hull",
        place: dice.ball() * (0.3 * scene.size()),
        axis,
        mass: mass * dice.decades(0.01, 0.2),
        shape: DISC,
        rate: scene.scales.rate() * dice.decades(3.0, 40.0),
    };
    (0..count).map(wheel).collect()
}

/// Four, which turn in opposite pairs.
fn propellers(scene: &mut Scene, dice: &mut Dice, links: &mut Links, mass: f64) -> Vec<Rotor<'static>> {
    links.add_hull(scene, dice, mass);
    let mass = mass * dice.decades(0.003, 0.03);
    let rate = scene.scales.rate() * dice.decades(5.0, 60.0);
    let propeller = |[x, y]: [f64; 2]| Rotor {
        parent: "hull",
        place: Vector3::new(x, y, 0.1) * (0.6 * scene.size()),
        axis: 2,
        mass,
        shape: PROPELLER,
        rate: rate * x * y * dice.between(0.95, 1.05),
    };
    [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(propeller).into()
}
