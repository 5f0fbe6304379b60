//! Scenes in which one thing rolls, spins or swings.

mod limp;
mod loops;
mod rollers;
mod ropes;
mod rotors;

use super::dice::Dice;
use super::scene::{Kind, Part, Scene};
use crate::{GRAVITY, joint, link_with_moments, urdf};
use stiction::nalgebra::{Rotation3, Vector3};
use stiction::{Body, Connection, ConnectionKind, Mass, Motion, PairRule, Pose, Robot, Shape};

impl Scene {
    /// The scene of a seed in which one thing rolls, spins or swings.
    pub fn in_motion(seed: u64) -> Self {
        let dice = &mut Dice(fastrand::Rng::with_seed(!seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let kind = [Kind::Rope, Kind::Loop, Kind::Rotor, Kind::Roller, Kind::Limp][seed as usize % 5];
        let mut scene = Self::empty(seed, kind, [1.0, 2.0, 3.0], dice);
        match kind {
            Kind::Rope => ropes::fill(&mut scene, dice),
            Kind::Loop => loops::fill(&mut scene, dice),
            Kind::Rotor => rotors::fill(&mut scene, dice),
            Kind::Roller => rollers::fill(&mut scene, dice),
            _ => limp::fill(&mut scene, dice),
        }
        scene.stiffen_closures();
        scene
    }

    /// Keeps the closures' stretch under a millionth of a part, however heavy the scene: its energy is not counted.
    fn stiffen_closures(&mut self) {
        if self.builder.connections.is_empty() {
            return;
        }
        let simulation = self.start(1);
        let masses = self.parts.iter().map(|part| simulation.mass(simulation.model().body(&part.name).unwrap()));
        // A closure's stiffness in turning is that of a lever of 0.1 m.
        let needed = 1e6 * masses.sum::<f64>() * GRAVITY / self.size() * (self.size() / 0.1).max(1.0).powi(2);
        self.builder.connections.iter_mut().for_each(|closure| closure.stiffness = (needed > 1e9).then_some(needed));
    }

    /// Lets the bodies pass through each other, so that no impact takes energy.
    fn forbid_collisions(&mut self) {
        let mut rule = PairRule::new("*", "*");
        rule.collide = Some(false);
        self.builder.pairs.push(rule);
    }

    /// Adds a body whose origin is its centre of mass.
    fn add_centered(&mut self, body: Body) {
        self.parts.push(Part::new(&body.name, Vector3::zeros()));
        self.builder.bodies.push(body);
    }

    /// Adds a capsule between two points, and returns its place among the bodies.
    fn add_bar(&mut self, [from, to]: [Vector3<f64>; 2], radius: f64, mass: f64) -> usize {
        let index = self.builder.bodies.len();
        let shape = Shape::Capsule { radius, length: (to - from).norm() - 2.0 * radius };
        let mut bar = Body::new(format!("bar{index}"), shape, Mass::Total(mass));
        let rotation = Rotation3::rotation_between(&Vector3::z(), &(to - from)).unwrap();
        bar.pose = Pose::from_parts(from.lerp(&to, 0.5).into(), rotation);
        self.add_centered(bar);
        index
    }

    /// Ties a body to another, or to the world, at a point in the world.
    fn tie(&mut self, body: usize, to: Option<usize>, point: Vector3<f64>, tie: Tie) {
        let Body { name, pose, .. } = &self.builder.bodies[body];
        let kind = match tie {
            Tie::Point => ConnectionKind::Point,
            Tie::Hinge(axis) => ConnectionKind::Hinge { axis: pose.inverse_transform_vector(&axis) },
            Tie::Weld => ConnectionKind::Weld,
        };
        let position = pose.inverse_transform_point(&point.into());
        let mut closure =
            Connection::new(format!("tie{}", self.builder.connections.len()), kind, name, position.into());
        closure.to = to.map(|other| self.builder.bodies[other].name.clone());
        self.builder.connections.push(closure);
    }

    /// Turns all the bodies as one, about the origin.
    fn set_spin(&mut self, spin: Vector3<f64>) {
        for body in &mut self.builder.bodies {
            body.velocity = Motion::new(spin.cross(&body.pose.translation.vector), spin);
        }
    }
}

/// A kind of closure, with a hinge's axis in the world.
#[derive(Clone, Copy)]
enum Tie {
    Point,
    Hinge(Vector3<f64>),
    Weld,
}

/// The URDF of a scene's one robot, which has no shapes.
#[derive(Default)]
struct Links(String);

impl Links {
    /// Adds a link whose moments are its mass times the squares of `radii`, and the joint that it hangs on.
    fn add(&mut self, scene: &mut Scene, name: &str, mass: f64, center: Vector3<f64>, radii: [f64; 3], joint: &str) {
        self.0 += &link_with_moments(name, mass, center.into(), radii.map(|radius| mass * radius * radius));
        self.0 += joint;
        scene.parts.push(Part::new(format!("robot.{name}"), center));
    }

    /// Adds the link `hull` as the root of a robot that will float.
    fn add_hull(&mut self, scene: &mut Scene, dice: &mut Dice, mass: f64) {
        let radii = radii(dice, scene.size());
        self.add(scene, "hull", mass, Vector3::zeros(), radii, &joint("fixed", "base", "hull", "0 0 1", ""));
    }

    fn fixed(&self) -> Robot {
        Robot::new("robot", urdf(&self.0))
    }

    /// The robot, tumbling in empty space at up to `rate`.
    fn floating(&self, scene: &mut Scene, dice: &mut Dice, rate: f64) -> Robot {
        scene.put_in_space();
        let mut robot = self.fixed();
        robot.floating = true;
        robot.pose.rotation = dice.rotation();
        robot.velocity = Motion::new(dice.ball() * (0.1 * rate * scene.size()), dice.ball() * rate);
        robot
    }
}

/// The radii of gyration of a box of about this size.
fn radii(dice: &mut Dice, size: f64) -> [f64; 3] {
    let [x, y, z] = [(); 3].map(|()| size * dice.between(0.2, 1.0));
    [y.hypot(z), x.hypot(z), x.hypot(y)].map(|diagonal| diagonal / 12f64.sqrt())
}
