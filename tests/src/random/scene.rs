//! A whole scene from one seed.

use super::dice::Dice;
use super::shapes::solid;
use super::trees::tree;
use crate::{GRAVITY, STEP, slab};
use std::fmt;
use stiction::nalgebra::{Rotation3, Vector3};
use stiction::{Body, BodyPin, Builder, Flexible, Ground, Mass, Motion, Pose, Region, Shape, Simulation, Tetrahedra};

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
    /// A rope or a chain of bodies on closures swings, often with a load.
    Rope,
    /// Bars in a closed loop swing, or tumble in empty space.
    Loop,
    /// A gimbal, a reaction wheel or a propeller spins on a robot.
    Rotor,
    /// A ball, a wheel, a coin or a top is on a floor.
    Roller,
    /// A tree with no drives, limits or friction swings, or tumbles in empty space.
    Limp,
    /// Flexible bodies and rigid ones, some pinned together, fall to the ground or meet in empty space.
    Soft,
}

/// Which momenta nothing in a scene can change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Momenta {
    None,
    /// The angular one about the z axis.
    Vertical,
    All,
}

/// A body or a link.
#[derive(Clone)]
pub(super) struct Part {
    pub name: String,
    /// Its centre of mass, in its frame.
    pub center: Vector3<f64>,
    /// The radius of a ball about its origin that is all inside it.
    pub core: f64,
    /// The axis about which it is meant to spin fast, in its frame.
    pub axle: Option<Vector3<f64>>,
}

impl Part {
    /// With no core and no axle.
    pub fn new(name: impl Into<String>, center: Vector3<f64>) -> Self {
        Self { name: name.into(), center, core: 0.0, axle: None }
    }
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

    /// That of a pendulum of the size, in rad/s.
    pub fn rate(&self) -> f64 {
        self.speed() / self.size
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
    /// Whether something solid lies below z = 0.
    pub(super) has_floor: bool,
    /// Whether nothing in it can dissipate energy.
    pub(super) keeps_energy: bool,
    pub(super) momenta: Momenta,
    /// The joints that do not start at rest.
    pub(super) joint_rates: Vec<(String, f64)>,
    /// A ball about each body and each robot.
    balls: Vec<(Vector3<f64>, f64)>,
}

impl Scene {
    /// A scene with its size and step, and no contents yet. Its masses span one of `decades`.
    pub(super) fn empty(seed: u64, kind: Kind, decades: [f64; 3], dice: &mut Dice) -> Self {
        let is_hand_sized = seed.is_multiple_of(2);
        let (size, step) = match is_hand_sized {
            true => (dice.decades(0.03, 0.15), STEP),
            false => (dice.decades(1e-3, 10.0), dice.decades(1.0 / 2000.0, 1.0 / 30.0)),
        };
        let scales = Scales { size, decades: decades[dice.0.usize(..3)] };
        let mut builder = Builder::default();
        builder.step = step;
        Self {
            seed,
            kind,
            is_hand_sized,
            builder,
            steps: (12.0 * size / scales.speed() / step).clamp(60.0, 400.0) as usize,
            scales,
            parts: Vec::new(),
            pen: None,
            has_floor: false,
            keeps_energy: false,
            momenta: Momenta::None,
            joint_rates: Vec::new(),
            balls: Vec::new(),
        }
    }

    /// The scene of a seed in which things collide.
    pub fn new(seed: u64) -> Self {
        let dice = &mut Dice(fastrand::Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let kind = [Kind::Pile, Kind::Robots, Kind::Pile, Kind::Space, Kind::Shot][seed as usize % 5];
        let mut scene = Self::empty(seed, kind, [1.0, 3.0, 6.0], dice);
        match kind {
            Kind::Robots => (scene.builder.ground, scene.has_floor) = (Some(Ground::new(dice.friction())), true),
            Kind::Space => scene.put_in_space(),
            _ => {}
        }
        let (robots, bodies) = match kind {
            Kind::Pile => (0, dice.0.usize(3..10)),
            Kind::Shot => (0, dice.0.usize(1..4)),
            Kind::Robots => (dice.0.usize(1..3), dice.0.usize(0..3)),
            _ => (dice.0.usize(0..2), dice.0.usize(2..6)),
        };
        (0..robots).for_each(|number| scene.add_robot(dice, number));
        (0..bodies).for_each(|number| scene.add_body(dice, number));
        if matches!(kind, Kind::Pile | Kind::Shot) {
            scene.add_pen(dice);
        }
        scene
    }

    /// The scene of a seed that has flexible bodies.
    pub fn soft(seed: u64) -> Self {
        let dice = &mut Dice(fastrand::Rng::with_seed((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let mut scene = Self::empty(seed, if seed % 3 == 2 { Kind::Space } else { Kind::Soft }, [0.5, 1.0, 2.0], dice);
        if std::mem::replace(&mut scene.kind, Kind::Soft) == Kind::Space {
            scene.put_in_space();
        } else {
            (scene.builder.ground, scene.has_floor) = (Some(Ground::new(dice.friction())), true);
        }
        (0..dice.0.usize(1..3)).for_each(|number| scene.add_flexible(dice, number));
        (0..dice.0.usize(0..3)).for_each(|number| scene.add_body(dice, number));
        scene
    }

    /// A box of cells or of plain tetrahedra, which its own weight strains by up to 1%. It may carry a ball at one end.
    fn add_flexible(&mut self, dice: &mut Dice, number: usize) {
        let size = Vector3::new(1.0, dice.between(0.3, 0.8), dice.between(0.2, 0.8)) * self.scales.size;
        let mut mesh =
            Tetrahedra::cuboid(size.into(), [dice.0.usize(3..6), dice.0.usize(1..4), dice.0.usize(1..3)]).unwrap();
        if dice.chance(0.3) {
            mesh = Tetrahedra::new(mesh.nodes(), mesh.elements()).unwrap();
        }
        let density = self.scales.mass(dice) / size.product();
        let modulus = density * GRAVITY * size.x * dice.decades(1e2, 1e6);
        let mut body = Flexible::new(format!("flexible{number}"), mesh, density, modulus);
        ((body.pose, body.velocity), body.friction) = (self.place(dice, 0.9 * size.x), dice.friction());
        self.parts.push(Part::new(&body.name, Vector3::zeros()));
        if dice.chance(0.3) {
            let name = format!("knob{number}");
            let arm = Vector3::x() * (0.7 * size.x);
            let mut knob =
                Body::new(&name, Shape::Sphere { radius: 0.2 * size.x }, Mass::Total(self.scales.mass(dice)));
            knob.pose = body.pose * Pose::from(arm);
            knob.velocity = Motion::new(body.velocity.at(&(body.pose.rotation * arm)), body.velocity.angular);
            body.body_pins.push(BodyPin::new(Region::new([0.5 * size.x, -size.y, -size.z], size.into()), &name));
            self.parts.push(Part::new(name, Vector3::zeros()));
            self.builder.bodies.push(knob);
        }
        self.builder.flexibles.push(body);
    }

    pub(super) fn put_in_space(&mut self) {
        self.builder.gravity *= 0.0;
        self.momenta = Momenta::All;
    }

    /// A free place for a ball, as low or as near the middle as a few tries find, and a velocity.
    fn place(&mut self, dice: &mut Dice, radius: f64) -> (Pose, Motion) {
        let size = self.scales.size;
        let speed = self.scales.speed();
        let mut spread = 0.0;
        let position = loop {
            spread += 0.02 * size;
            let point = dice.ball();
            let height = spread * dice.between(0.0, 1.0);
            let point = match self.kind {
                _ if self.momenta == Momenta::All => point * spread,
                _ => Vector3::new(0.5 * size * point.x, 0.5 * size * point.y, radius + height),
            };
            if self.balls.iter().all(|(center, other)| (point - center).norm() > radius + other) {
                break point;
            }
        };
        self.balls.push((position, radius));
        let linear = match self.kind {
            Kind::Shot => dice.ball() * (speed * dice.decades(3.0, 30.0)),
            _ if self.momenta == Momenta::All => (dice.ball() * 0.2 - position / size) * speed,
            _ => dice.ball() * (0.5 * speed),
        };
        let rotation = if dice.chance(0.8) { dice.rotation() } else { Rotation3::identity() };
        (Pose::from_parts(position.into(), rotation), Motion::new(linear, dice.ball() * (speed / size)))
    }

    fn add_body(&mut self, dice: &mut Dice, number: usize) {
        let radius = self.scales.size * dice.between(0.35, 0.7);
        let solid = solid(dice, radius);
        let name = format!("{}{number}", solid.kind);
        self.parts.push(Part { core: solid.core, ..Part::new(&name, solid.center()) });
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
        let size = self.scales.size;
        let friction = dice.friction();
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

    /// Whether it is [in motion](Self::in_motion). All that moves is then one island.
    pub fn is_in_motion(&self) -> bool {
        !matches!(self.kind, Kind::Pile | Kind::Shot | Kind::Robots | Kind::Space | Kind::Soft)
    }

    /// The scene at time zero, with its step divided by `division`.
    pub fn start(&self, division: usize) -> Simulation {
        let mut builder = self.builder.clone();
        builder.step /= division as f64;
        let mut simulation = Simulation::new(builder.build().unwrap_or_else(|error| panic!("{self}: {error}")));
        for (name, rate) in &self.joint_rates {
            let joint = simulation.model().joint(name).unwrap();
            simulation.set_joint(joint, simulation.joint_position(joint), *rate).unwrap();
        }
        simulation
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
        let series = if *kind == Kind::Soft {
            "soft"
        } else if self.is_in_motion() {
            "motion"
        } else {
            "seed"
        };
        write!(
            formatter,
            "{series} {seed} ({kind:?}, {size:.4} m, 1/{:.0} s, {decades} decades)",
            1.0 / self.builder.step
        )
    }
}
