//! Ropes on ball joints and chains on hinges, which hang from the origin or from above the ground.

use super::Tie;
use crate::random::dice::Dice;
use crate::random::scene::{Momenta, Scene};
use stiction::nalgebra::Vector3;
use stiction::{Body, Ground, Mass, Shape};

pub(super) fn fill(scene: &mut Scene, dice: &mut Dice) {
    let size = scene.size();
    let links = dice.0.usize(3..11);
    let mass = 0.05 * scene.scales.mass(dice);
    let is_chain = dice.chance(0.3);
    let tie = if is_chain { Tie::Hinge(Vector3::y()) } else { Tie::Point };

    // It starts straight, anywhere from nearly hanging to level. The ground is within its reach.
    let angle = dice.between(0.02, 1.57);
    let along = Vector3::new(angle.sin(), 0.0, -angle.cos());
    scene.has_floor = angle > 1.0 && dice.chance(0.5);
    let top = Vector3::z() * if scene.has_floor { size * (0.6 * links as f64 + 0.7) } else { 0.0 };
    let knot = |number: usize| top + along * (size * number as f64);
    for link in 0..links {
        scene.add_bar([knot(link), knot(link + 1)], 0.08 * size, mass);
        scene.tie(link, link.checked_sub(1), knot(link), tie);
    }
    if dice.chance(0.7) {
        let radius = 0.4 * size;
        let load = Body::new("load", Shape::Sphere { radius }, Mass::Total(mass * dice.decades(1.0, 1000.0)));
        scene.add_centered(load.at((knot(links) + along * radius).into()));
        scene.tie(links, Some(links - 1), knot(links), tie);
    }

    if !is_chain {
        scene.set_spin(Vector3::z() * (scene.scales.rate() * dice.between(0.0, 0.5)));
    }
    if scene.has_floor {
        scene.builder.ground = Some(Ground::new(dice.friction()));
    } else {
        scene.forbid_collisions();
        scene.keeps_energy = true;
        scene.momenta = if is_chain { Momenta::None } else { Momenta::Vertical };
    }
}
