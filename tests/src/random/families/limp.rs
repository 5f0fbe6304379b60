//! Trees with no drives, limits, friction or shapes: they keep their energy.

use super::{Links, radii};
use crate::axle;
use crate::random::dice::Dice;
use crate::random::scene::{Momenta, Scene};
use stiction::nalgebra::Vector3;

pub(super) fn fill(scene: &mut Scene, dice: &mut Dice) {
    let size = scene.size();
    let rate = scene.scales.rate();
    let mut links = Links::default();
    let is_floating = dice.chance(0.35);
    if is_floating {
        let mass = scene.scales.mass(dice);
        links.add_hull(scene, dice, mass);
    } else if dice.chance(0.6) {
        scene.momenta = Momenta::Vertical;
    }

    for number in 0..dice.0.usize(2..6) {
        let name = format!("link{number}");
        let parent = match number {
            0 => (if is_floating { "hull" } else { "base" }).to_string(),
            _ => format!("link{}", dice.0.usize(number.saturating_sub(2)..number)),
        };
        // A tree on an upright axle keeps its angular momentum about it.
        let (place, axis) = match number == 0 && scene.momenta == Momenta::Vertical {
            true => (Vector3::zeros(), Vector3::z()),
            false => (dice.ball() * size, dice.ball().normalize()),
        };
        let mass = scene.scales.mass(dice);
        let center = dice.ball() * size;
        let radii = radii(dice, size);
        links.add(scene, &name, mass, center, radii, &axle(&parent, &name, place.into(), axis.into()));
        scene.joint_rates.push((format!("robot.{name}"), rate * dice.between(-0.7, 0.7)));
    }

    let robot = if is_floating { links.floating(scene, dice, rate) } else { links.fixed() };
    scene.builder.robots.push(robot);
    scene.keeps_energy = true;
}
