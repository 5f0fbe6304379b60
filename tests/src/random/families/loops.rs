//! Closed loops: four-bars and longer linkages, of free bodies or of a robot's links, and rings in empty space.

use super::{Links, Tie, radii};
use crate::axle;
use crate::random::dice::Dice;
use crate::random::scene::Scene;
use std::f64::consts::TAU;
use stiction::nalgebra::Vector3;
use stiction::{Connection, ConnectionKind};

pub(super) fn fill(scene: &mut Scene, dice: &mut Dice) {
    // The corners of an uneven polygon in the plane y = 0.
    let count = dice.0.usize(4..7);
    let phase = dice.between(0.0, TAU);
    let mut corner = |number: usize| {
        let angle = phase + TAU * (number as f64 + dice.between(-0.25, 0.25)) / count as f64;
        Vector3::new(angle.cos(), 0.0, angle.sin()) * (scene.size() * dice.between(0.6, 1.4))
    };
    let corners: Vec<_> = (0..count).map(&mut corner).collect();
    scene.keeps_energy = true;
    match dice.0.usize(..4) {
        0 => closed_robot(scene, dice, &corners),
        1 => ring(scene, dice, &corners),
        _ => linkage(scene, dice, &corners),
    }
}

/// Bars from the first corner to the last, each tied to the one before it.
fn add_bars(scene: &mut Scene, dice: &mut Dice, corners: &[Vector3<f64>], tie: Tie) {
    // A weld takes one freedom away, and a four-bar has only one.
    let weld = (corners.len() > 4 && dice.chance(0.5)).then(|| dice.0.usize(1..corners.len() - 1));
    for ends in corners.windows(2) {
        let mass = scene.scales.mass(dice);
        let bar = scene.add_bar([ends[0], ends[1]], 0.08 * scene.size(), mass);
        if bar > 0 {
            scene.tie(bar, Some(bar - 1), ends[0], if weld == Some(bar) { Tie::Weld } else { tie });
        }
    }
    scene.forbid_collisions();
}

/// The world is the last bar. Gravity may have a part across the plane, which the hinges bear.
fn linkage(scene: &mut Scene, dice: &mut Dice, corners: &[Vector3<f64>]) {
    let hinge = Tie::Hinge(Vector3::y());
    let inner = if dice.chance(0.7) { hinge } else { Tie::Point };
    add_bars(scene, dice, corners, inner);
    scene.tie(0, None, corners[0], hinge);
    scene.tie(corners.len() - 2, None, corners[corners.len() - 1], hinge);
    if dice.chance(0.5) {
        let lean = dice.between(0.0, 0.5);
        scene.builder.gravity = Vector3::new(0.0, lean.sin(), -lean.cos()) * scene.builder.gravity.norm();
    }
}

fn ring(scene: &mut Scene, dice: &mut Dice, corners: &[Vector3<f64>]) {
    let tie = if dice.chance(0.5) { Tie::Hinge(Vector3::y()) } else { Tie::Point };
    add_bars(scene, dice, &[corners, &corners[..1]].concat(), tie);
    scene.tie(0, Some(corners.len() - 1), corners[0], tie);
    scene.set_spin(dice.ball() * (2.0 * scene.scales.rate()));
    scene.put_in_space();
}

/// A chain of links whose tip is hinged to the world.
fn closed_robot(scene: &mut Scene, dice: &mut Dice, corners: &[Vector3<f64>]) {
    let mut links = Links::default();
    let mut parent = "base".to_string();
    let mut place = corners[0];
    for (number, ends) in corners.windows(2).enumerate() {
        let name = format!("link{number}");
        let span = ends[1] - ends[0];
        let mass = scene.scales.mass(dice);
        let radii = radii(dice, span.norm());
        links.add(scene, &name, mass, 0.5 * span, radii, &axle(&parent, &name, place.into(), [0.0, 1.0, 0.0]));
        (parent, place) = (name, span);
    }
    scene.builder.robots.push(links.fixed());
    let hinge = ConnectionKind::Hinge { axis: Vector3::y() };
    scene.builder.connections.push(Connection::new("tip", hinge, format!("robot.{parent}"), place.into()));
}
