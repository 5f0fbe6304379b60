//! Random robots: any tree, with limits, dampers, dry friction and drives.

use super::dice::Dice;
use super::scene::{Part, Scales};
use crate::{GRAVITY, joint, link, urdf};
use stiction::nalgebra::Vector3;
use stiction::{DriveMode, JointControl, PerJoint, Robot};

fn words(vector: &Vector3<f64>) -> String {
    format!("{} {} {}", vector.x, vector.y, vector.z)
}

/// A robot, its links, and a distance from its root that it cannot reach beyond.
pub(super) fn tree(dice: &mut Dice, name: &str, scales: &Scales) -> (Robot, Vec<Part>, f64) {
    let size = 0.5 * scales.size;
    let links = dice.0.usize(2..8);
    let masses: Vec<f64> = (0..links).map(|_| scales.mass(dice)).collect();
    let (mut text, mut parts, mut reaches) = (String::new(), Vec::new(), Vec::new());
    let mut control = JointControl::default();
    let mut gains = [const { Vec::new() }; 3];
    let is_driven = dice.chance(0.6);
    let rate = (GRAVITY / scales.size).sqrt();
    for (index, &mass) in masses.iter().enumerate() {
        let own = format!("link{index}");
        let center = dice.ball() * (0.5 * size);
        let geometry = match dice.0.usize(..3) {
            0 => format!("<sphere radius='{}'/>", 0.3 * size),
            1 => format!("<capsule radius='{}' length='{}'/>", 0.2 * size, 0.5 * size),
            _ => format!("<box size='{}'/>", words(&Vector3::from_fn(|_, _| size * dice.between(0.2, 0.55)))),
        };
        let origin = format!("<origin xyz='{}' rpy='{}'/>", words(&center), words(&(dice.ball() * 3.0)));
        let collision = format!("<collision>{origin}<geometry>{geometry}</geometry></collision>");
        text += &link(&own, mass, &words(&center), mass * size * size * dice.between(0.02, 0.06), &collision);
        parts.push(Part::new(format!("{name}.{own}"), center));
        if index == 0 {
            text += &joint("fixed", "base", &own, "0 0 1", "");
            reaches.push(0.0);
            continue;
        }

        let parent = dice.0.usize(index.saturating_sub(2)..index);
        let offset = dice.ball() * size;
        let kind = ["revolute", "revolute", "continuous", "prismatic"][dice.0.usize(..4)];
        let (unit, inertia) = if kind == "prismatic" { (0.25 * size, mass) } else { (1.0, mass * size * size) };
        let force = inertia * unit * rate * rate;
        let range = [-unit * dice.between(0.1, 2.0), unit * dice.between(0.1, 2.0)];
        let mut more = format!("<origin xyz='{}' rpy='{}'/>", words(&offset), words(&(dice.ball() * 3.0)));
        more +=
            &format!("<limit lower='{}' upper='{}' effort='{}'/>", range[0], range[1], force * dice.decades(0.3, 30.0));
        if dice.chance(0.3) {
            let damping = inertia * rate * dice.decades(0.01, 1.0);
            let friction = force * dice.decades(0.01, 1.0);
            more += &format!("<dynamics damping='{damping}' friction='{friction}'/>");
        }
        text += &joint(kind, &format!("link{parent}"), &own, &words(&dice.ball().normalize()), &more);
        reaches.push(reaches[parent] + offset.norm() + if kind == "prismatic" { 2.0 * unit } else { 0.0 });

        let bandwidth = rate * dice.decades(0.3, 100.0);
        let (mode, target) = match dice.0.usize(..6) {
            0 => (DriveMode::Velocity, unit * rate * dice.between(-1.0, 1.0)),
            1 => (DriveMode::Torque, force * dice.between(-0.05, 0.05)),
            _ => (DriveMode::Impedance, dice.between(range[0], range[1])),
        };
        if mode == DriveMode::Impedance {
            gains[0].push((own.clone(), inertia * bandwidth * bandwidth));
            gains[1].push((own.clone(), inertia * bandwidth * dice.between(0.0, 2.0)));
        }
        gains[2].push((own.clone(), target));
        control.modes.push((own, mode));
    }
    [control.stiffness, control.damping, control.target] = gains.map(PerJoint::Named);
    let mut robot = Robot::new(name, urdf(&text));
    (robot.controller, robot.friction) = (is_driven.then(|| control.into()), dice.friction());
    (robot, parts, size + reaches.into_iter().fold(0.0, f64::max))
}
