//! The pieces that several tests' scenes share.

use stiction::nalgebra::{Rotation3, Vector3};
use stiction::{
    Body, Builder, Connection, ConnectionKind, DriveMode, JointControl, Mass, PerJoint, Pose, Robot, Shape,
};
use stiction_tests::{slab, urdf};

pub const X: [f64; 3] = [1.0, 0.0, 0.0];
pub const Y: [f64; 3] = [0.0, 1.0, 0.0];
pub const Z: [f64; 3] = [0.0, 0.0, 1.0];
pub const ORIGIN: [f64; 3] = [0.0; 3];

pub fn ball(name: &str, radius: f64, mass: f64) -> Body {
    Body::new(name, Shape::Sphere { radius }, Mass::Total(mass))
}

/// The same body with no friction, and this restitution.
pub fn bouncing(mut body: Body, restitution: f64) -> Body {
    body.restitution = restitution;
    body.with_friction(0.0)
}

/// A fixed robot named `robot`, of these links and joints.
pub fn robot(elements: &str) -> Robot {
    Robot::new("robot", urdf(elements))
}

/// Holds these joints at their rates, and leaves the others limp.
pub fn motors(rates: &[(&str, f64)]) -> JointControl {
    let mut control = JointControl::default();
    control.mode = DriveMode::Torque;
    control.modes = rates.iter().map(|&(name, _)| (name.into(), DriveMode::Velocity)).collect();
    control.target = PerJoint::Named(rates.iter().map(|&(name, rate)| (name.into(), rate)).collect());
    control
}

/// Adds a body, and a ball joint of the same name at `pivot` in the world: to the body `to`, or else to the world.
pub fn hang(builder: Builder, body: Body, pivot: Vector3<f64>, to: Option<String>) -> Builder {
    let position = body.pose.inverse_transform_point(&pivot.into());
    let mut closure = Connection::new(&body.name, ConnectionKind::Point, &body.name, position.into());
    closure.to = to;
    builder.with_body(body).with_connection(closure)
}

/// Adds six frictionless walls about a box that is centred on the origin.
pub fn pen(mut builder: Builder, size: [f64; 3]) -> Builder {
    const THICKNESS: f64 = 0.1;
    for (axis, sign) in (0..6).map(|side| (side % 3, if side < 3 { -1.0 } else { 1.0 })) {
        let mut extents = size.map(|length| length + 2.0 * THICKNESS);
        extents[axis] = THICKNESS;
        let position = Vector3::ith(axis, sign * 0.5 * (size[axis] + THICKNESS));
        builder.bodies.push(slab(&format!("wall{axis}{sign}"), extents).at(position.into()).with_friction(0.0));
    }
    builder
}

/// A straight rope of capsules of 5 g on ball joints.
#[derive(Clone, Copy)]
pub struct Rope {
    pub name: &'static str,
    pub links: usize,
    /// Of one link.
    pub length: f64,
    pub radius: f64,
    /// Where it is tied to the world.
    pub top: Vector3<f64>,
    /// From the vertical, towards x.
    pub angle: f64,
}

impl Rope {
    pub const LINK_MASS: f64 = 0.005;
    pub const LOAD_RADIUS: f64 = 0.03;

    /// Of short links, and level.
    pub fn level(links: usize) -> Self {
        let angle = std::f64::consts::FRAC_PI_2;
        Self { name: "link", links, length: 0.03, radius: 0.004, top: Vector3::zeros(), angle }
    }

    /// Half a metre of five links.
    pub fn cable(angle: f64) -> Self {
        Self { length: 0.1, radius: 0.002, angle, ..Self::level(5) }
    }

    fn point(&self, distance: f64) -> Vector3<f64> {
        self.top + Vector3::new(self.angle.sin(), 0.0, -self.angle.cos()) * distance
    }

    fn link_before(&self, link: usize) -> Option<String> {
        link.checked_sub(1).map(|before| format!("{}{before}", self.name))
    }

    pub fn add_to(&self, mut builder: Builder) -> Builder {
        for link in 0..self.links {
            let shape = Shape::Capsule { radius: self.radius, length: self.length };
            let mut body = Body::new(format!("{}{link}", self.name), shape, Mass::Total(Self::LINK_MASS));
            let start = self.length * link as f64;
            let rotation = Rotation3::new(Vector3::y() * -self.angle);
            body.pose = Pose::from_parts(self.point(start + 0.5 * self.length).into(), rotation);
            builder = hang(builder, body, self.point(start), self.link_before(link));
        }
        builder
    }

    /// The rope alone, with a ball named `load` at its end that moves along x.
    pub fn with_load(&self, mass: f64, speed: f64) -> Builder {
        let end = self.length * self.links as f64;
        let load = ball("load", Self::LOAD_RADIUS, mass).at(self.point(end + Self::LOAD_RADIUS).into());
        let load = load.moving([speed, 0.0, 0.0], [0.0; 3]);
        hang(self.add_to(Builder::default()), load, self.point(end), self.link_before(self.links))
    }
}
