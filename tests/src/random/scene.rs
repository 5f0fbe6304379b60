//! A whole scene from one seed.

use super::dice::Dice;
use super::shapes::solid;
use super::trees::tree;
use crate::{GRAVITY, STEP, slab};
use std::fmt;
use stiction::nalgebra::{Rotation3, Vector3};
use stiction::{Body, Builder, Ground, Mass, Motion, Pose};

/// The walls of a pen are this share of the parts' size thick.
const WALL: f64 = 0.02;

/// What happens in a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Bodies fall on each other in a closed pen with thin walls.
    Pile,
    /// They are thrown about in that pen, at up to 30 times the speed of that fall.
    Shot,
    /// Robots, fixed or floating, and bodies fall to the ground.
    Robots,
    /// Bodies and floating robots meet in empty space.
    Space,
}

/// A body or a link.
#[derive(Clone)]
pub(super) struct Part {
    pub name: String,
    /// Its centre of mass, in its frame.
    pub center: Vector3<f64>,
    /// The radius of a ball about its origin that is all inside it.
    pub core: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Scales {
    /// About a part's diameter, in metres.
    pub size: f64,
    /// How many decades the masses span.
    decades: f64,
}

impl Scales {
    pub fn mass(&self, dice: &mut Dice) -> f64 {
        200.0 * self.size.powi(3) * 10f64.powf(self.decades * dice.between(-0.5, 0.5))
    }

    /// That of a fall by half the size.
    pub fn speed(&self) -> f64 {
        (GRAVITY * self.size).sqrt()
    }
}

/// A random scene, in which nothing overlaps at the start.
#[derive(Clone)]
pub struct Scene {
    /// What made it.
    pub seed: u64,
    /// What happens in it.
    pub kind: Kind,
    /// Whether its parts measure 3 to 15 cm, and its step is 1/240 s.
    pub is_hand_sized: bool,
    /// Its contents.
    pub builder: Builder,
    /// How long it runs.
    pub steps: usize,
    pub(super) scales: Scales,
    pub(super) parts: Vec<Part>,
    /// The half extents of its pen, which is centred on the origin.
    pub(super) pen: Option<Vector3<f64>>,
    /// A ball about each body and each robot.
    balls: Vec<(Vector3<f64>, f64)>,
}

impl Scene {
    /// The scene of a seed.
    pub fn new(seed: u64) -> Self {
        let dice = &mut Dice(fastrand::Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let kind = [Kind::Pile, Kind::Robots, Kind::Pile, Kind::Space, Kind::Shot][seed as usize % 5];
        let is_hand_sized = seed.is_multiple_of(2);
        let (size, step) = match is_hand_sized {
            true => (dice.decades(0.03, 0.15), STEP),
            false => (dice.decades(1e-3, 10.0), dice.decades(1.0 / 2000.0, 1.0 / 30.0)),
        };
        let scales = Scales { size, decades: [1.0, 3.0, 6.0][dice.0.usize(..3)] };
        let (mut builder, steps) = (Builder::default(), (12.0 * size / scales.speed() / step).clamp(60.0, 400.0));
        builder.step = step;
        let (parts, balls) = (Vec::new(), Vec::new());
        let mut scene =
            Self { seed, kind, is_hand_sized, builder, steps: steps as usize, scales, parts, pen: None, balls };
        match kind {
            Kind::Pile | Kind::Shot => {}
            Kind::Robots => scene.builder.ground = Some(Ground::new(dice.friction())),
            Kind::Space => scene.builder.gravity *= 0.0,
        }
        let (robots, bodies) = match kind {
            Kind::Pile => (0, dice.0.usize(3..10)),
            Kind::Shot => (0, dice.0.usize(1..4)),
            Kind::Robots => (dice.0.usize(1..3), dice.0.usize(0..3)),
            Kind::Space => (dice.0.usize(0..2), dice.0.usize(2..6)),
        };
        (0..robots).for_each(|number| scene.add_robot(dice, number));
        (0..bodies).for_each(|number| scene.add_body(dice, number));
        if matches!(kind, Kind::Pile | Kind::Shot) {
            scene.add_pen(dice);
        }
        scene
    }

    /// A free place for a ball, as low or as near the middle as a few tries find, and a velocity.
    fn place(&mut self, dice: &mut Dice, radius: f64) -> (Pose, Motion) {
        let (size, speed, mut spread) = (self.scales.size, self.scales.speed(), 0.0);
        let position = loop {
            spread += 0.02 * size;
            let (point, height) = (dice.ball(), spread * dice.between(0.0, 1.0));
            let point = match self.kind {
                Kind::Space => point * spread,
                _ => Vector3::new(0.5 * size * point.x, 0.5 * size * point.y, radius + height),
            };
            if self.balls.iter().all(|(center, other)| (point - center).norm() > radius + other) {
                break point;
            }
        };
        self.balls.push((position, radius));
        let linear = match self.kind {
            Kind::Shot => dice.ball() * (speed * dice.decades(3.0, 30.0)),
            Kind::Space => (dice.ball() * 0.2 - position / size) * speed,
            _ => dice.ball() * (0.5 * speed),
        };
        let rotation = if dice.chance(0.8) { dice.rotation() } else { Rotation3::identity() };
        (Pose::from_parts(position.into(), rotation), Motion::new(linear, dice.ball() * (speed / size)))
    }

    fn add_body(&mut self, dice: &mut Dice, number: usize) {
        let radius = self.scales.size * dice.between(0.35, 0.7);
        let solid = solid(dice, radius);
        let name = format!("{}{number}", solid.kind);
        self.parts.push(Part { name: name.clone(), center: solid.center(), core: solid.core });
        let mut body = Body::compound(name, solid.parts, Mass::Total(self.scales.mass(dice)));
        ((body.pose, body.velocity), body.friction) = (self.place(dice, radius), dice.friction());
        self.builder.bodies.push(body);
    }

    fn add_robot(&mut self, dice: &mut Dice, number: usize) {
        let (mut robot, parts, reach) = tree(dice, &format!("robot{number}"), &self.scales);
        let (pose, velocity) = self.place(dice, reach);
        (robot.pose, robot.floating) = (pose, self.kind == Kind::Space || dice.chance(0.6));
        if robot.floating {
            robot.velocity = velocity;
        }
        self.parts.extend(parts);
        self.builder.robots.push(robot);
    }

    /// Surrounds the bodies, and moves them so that its middle is the origin.
    fn add_pen(&mut self, dice: &mut Dice) {
        let (size, friction) = (self.scales.size, dice.friction());
        let top = self.balls.iter().fold(0.0, |top: f64, (center, radius)| top.max(center.z + radius));
        let half = Vector3::new(1.25 * size, 1.25 * size, 0.5 * top + 0.1 * size);
        self.builder.bodies.iter_mut().for_each(|body| body.pose.translation.z -= 0.5 * top);
        for (axis, sign) in (0..6).map(|side| (side % 3, if side < 3 { -1.0 } else { 1.0 })) {
            let mut extents = (half * 2.0).add_scalar(2.0 * WALL * size);
            extents[axis] = WALL * size;
            let wall =
                slab(&format!("wall{}{}", if sign < 0.0 { '-' } else { '+' }, ['x', 'y', 'z'][axis]), extents.into());
            let position = Vector3::ith(axis, sign * (half[axis] + 0.5 * WALL * size));
            self.builder.bodies.push(wall.at(position.into()).with_friction(friction));
        }
        self.pen = Some(half);
    }

    /// About a part's diameter, in metres.
    pub fn size(&self) -> f64 {
        self.scales.size
    }

    /// The same contents, after a rigid motion. Since the ground cannot move, a scene that has one may only turn about z and slide.
    pub fn moved(&self, motion: &Pose) -> Builder {
        let mut builder = self.builder.clone();
        builder.gravity = motion.rotation * builder.gravity;
        let bodies = builder.bodies.iter_mut().map(|body| (&mut body.pose, &mut body.velocity));
        for (pose, velocity) in
            bodies.chain(builder.robots.iter_mut().map(|robot| (&mut robot.pose, &mut robot.velocity)))
        {
            *pose = motion * *pose;
            *velocity = Motion::new(motion.rotation * velocity.linear, motion.rotation * velocity.angular);
        }
        builder
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, kind, scales: Scales { size, decades }, .. } = self;
        write!(formatter, "seed {seed} ({kind:?}, {size:.4} m, 1/{:.0} s, {decades} decades)", 1.0 / self.builder.step)
    }
}
