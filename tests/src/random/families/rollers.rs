//! Balls, wheels and coins that start rolling without slip, and tops.

use crate::GRAVITY;
use crate::random::dice::Dice;
use crate::random::scene::{Momenta, Part, Scene};
use crate::solids::{Floor, hull_wheel, mesh_wheel};
use std::f64::consts::FRAC_PI_2;
use stiction::nalgebra::Vector3;
use stiction::{Body, Mass, Motion, Pose, Shape, pose};

pub(super) fn fill(scene: &mut Scene, dice: &mut Dice) {
    let mass = Mass::Total(scene.scales.mass(dice));
    let body = match dice.0.usize(..5) {
        0 => top(scene, dice, mass),
        1 => coin(scene, dice, mass),
        _ => wheel(scene, dice, mass),
    };

    let duration = scene.steps as f64 * scene.builder.step;
    let speed = body.velocity.linear.norm() + scene.builder.gravity.x * duration + 0.2 * scene.scales.speed();
    let reach = speed * duration + 2.0 * scene.size();
    scene.builder = Floor::ALL[dice.0.usize(..3)].add_to(scene.builder.clone(), reach, body.friction);
    scene.has_floor = true;

    let mut part = Part::new(&body.name, center(&body));
    part.axle = Some(Vector3::z());
    scene.parts.push(part);
    scene.builder.bodies.push(body);
}

/// The centre of mass of shapes that are each centred.
fn center(body: &Body) -> Vector3<f64> {
    let volume = |part: &stiction::Part| part.shape.mass_properties().unwrap().volume;
    let moment: Vector3<f64> = body.parts.iter().map(|part| part.pose.translation.vector * volume(part)).sum();
    moment / body.parts.iter().map(volume).sum::<f64>()
}

/// Stands a round body on its rim, with a lean, and rolls it along x.
fn roll(mut body: Body, [radius, length]: [f64; 2], lean: f64, speed: f64) -> Body {
    let height = radius * lean.cos() + 0.5 * length * lean.sin();
    body.pose = pose([0.0, 0.0, height], [FRAC_PI_2 - lean, 0.0, 0.0]);
    body.velocity = Motion::new(Vector3::x() * speed, Vector3::new(0.0, lean.cos(), -lean.sin()) * (speed / radius));
    body
}

/// On the level or down a slope. Each facet's edge is an impact, so only a smooth one keeps its energy.
fn wheel(scene: &mut Scene, dice: &mut Dice, mass: Mass) -> Body {
    let radius = 0.5 * scene.size();
    let length = radius * dice.between(0.5, 2.5);
    let facets = dice.decades(16.0, 256.0) as usize / 4 * 4;
    let (name, shape) = match dice.0.usize(..6) {
        0 => ("ball", Shape::Sphere { radius }),
        1 => ("cylinder", Shape::Cylinder { radius, length }),
        2 | 3 => ("hull", hull_wheel(radius, length, facets)),
        4 => ("can", mesh_wheel(radius, 0.0, length, facets)),
        _ => ("tube", mesh_wheel(radius, radius * dice.between(0.3, 0.8), length, facets)),
    };
    scene.keeps_energy = matches!(shape, Shape::Sphere { .. } | Shape::Cylinder { .. });
    let slope = dice.between(-0.08, 0.08).max(0.0);
    scene.builder.gravity = Vector3::new(slope.sin(), 0.0, -slope.cos()) * GRAVITY;
    let body = Body::new(name, shape, mass).with_friction(dice.between(0.3, 2.0));
    roll(body, [radius, length], 0.0, scene.scales.speed() * dice.decades(0.03, 3.0))
}

/// Well above the speed √(g r / 3) at which it would fall.
fn coin(scene: &mut Scene, dice: &mut Dice, mass: Mass) -> Body {
    let radius = 0.5 * scene.size();
    let length = radius * dice.between(0.05, 0.2);
    scene.keeps_energy = true;
    let body = Body::new("coin", Shape::Cylinder { radius, length }, mass).with_friction(dice.between(0.8, 2.0));
    let lean = dice.between(0.12, 0.3);
    roll(body, [radius, length], lean, (GRAVITY * radius).sqrt() * dice.between(1.5, 4.0))
}

/// Well above the spin 2 √(g / r) at which it would fall. With friction its round tip slides, and takes energy.
fn top(scene: &mut Scene, dice: &mut Dice, mass: Mass) -> Body {
    let radius = 0.5 * scene.size();
    let stem = 0.5 * radius;
    let tip = 0.02 * radius;
    let tilt = dice.between(0.02, 0.2);
    let disc = (Shape::Cylinder { radius, length: 0.12 * radius }, Pose::identity());
    let mut top =
        Body::compound("top", [disc, (Shape::Sphere { radius: tip }, pose([0.0, 0.0, -stem], [0.0; 3]))], mass);
    top.pose = pose([0.0, 0.0, tip + stem * tilt.cos()], [0.0, tilt, 0.0]);
    top.velocity.angular = top.pose.rotation * Vector3::z() * ((GRAVITY / radius).sqrt() * dice.between(6.0, 14.0));
    scene.keeps_energy = dice.chance(0.5);
    if scene.keeps_energy {
        scene.momenta = Momenta::Vertical;
    }
    top.with_friction(if scene.keeps_energy { 0.0 } else { dice.between(0.3, 2.0) })
}
