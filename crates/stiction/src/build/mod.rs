//! Describing a world, and turning the description into a [`Model`].

mod assembly;
mod body;
mod connection;
mod controller;
mod flexible;
mod gains;
mod inertia;
mod joints;
mod limits;
mod link_shapes;
mod pairs;
mod per_joint;
mod robot;
mod self_collision;
mod sensor;
mod shapes;
mod trajectory;
mod twins;
mod waypoints;

pub use body::{Body, Ground, Mass};
pub use connection::Connection;
pub use controller::{CartesianImpedance, Control, JointControl};
pub use flexible::{Flexible, Region};
pub use joints::JointDynamics;
pub(crate) use limits::SCALE;
pub use pairs::PairRule;
pub use per_joint::PerJoint;
pub use robot::Robot;
pub use sensor::Sensor;
pub use trajectory::Trajectory;
pub use waypoints::{LinkPose, Waypoint};

use crate::error::require;
use crate::identity::Identity;
use crate::model::{BodyData, Collider, Mount};
use crate::{BodyId, BodyKind, Error, Model, Pose, Shape, SolverSettings};
use limits::{finite, not_negative};
use nalgebra::Vector3;
use std::collections::HashSet;
use stiction_collision::Mobility;
use stiction_dynamics::{Inertia, Kinematics};

const DEFAULT_FRICTION: f64 = 0.8;

/// The contents and the settings of a world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Builder {
    /// The length of a step; 1/240 s by default.
    pub step: f64,
    /// 9.81 m/s² downwards by default.
    pub gravity: Vector3<f64>,
    /// The old velocity's weight in a step's motion: 0, the default, is semi-implicit Euler, and 0.5
    /// the midpoint rule, which keeps energy better in flight but makes contacts bounce.
    pub theta: f64,
    /// The solver and its stopping rules. A time budget is that of a whole step.
    pub solver: SolverSettings,
    /// The most contacts that one pass keeps of a pair with a concave shape; 24 by default.
    pub contact_cap: usize,
    /// The plane z = 0.
    pub ground: Option<Ground>,
    /// Single rigid bodies.
    pub bodies: Vec<Body>,
    /// Elastic bodies.
    pub flexibles: Vec<Flexible>,
    /// Robots.
    pub robots: Vec<Robot>,
    /// Loop closures and springs.
    pub connections: Vec<Connection>,
    /// Sensors.
    pub sensors: Vec<Sensor>,
    /// Names for sets of bodies, each with its members, for use in `pairs`.
    pub groups: Vec<(String, Vec<String>)>,
    /// How particular bodies meet. Where two rules disagree, the later wins.
    pub pairs: Vec<PairRule>,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            step: 1.0 / 240.0,
            gravity: Vector3::new(0.0, 0.0, -9.81),
            theta: 0.0,
            solver: SolverSettings::default(),
            contact_cap: 24,
            ground: None,
            bodies: Vec::new(),
            flexibles: Vec::new(),
            robots: Vec::new(),
            connections: Vec::new(),
            sensors: Vec::new(),
            groups: Vec::new(),
            pairs: Vec::new(),
        }
    }
}

impl Builder {
    /// Adds the ground.
    pub fn with_ground(mut self, ground: Ground) -> Self {
        self.ground = Some(ground);
        self
    }

    /// Adds a body.
    pub fn with_body(mut self, body: Body) -> Self {
        self.bodies.push(body);
        self
    }

    /// Adds an elastic body.
    pub fn with_flexible(mut self, flexible: Flexible) -> Self {
        self.flexibles.push(flexible);
        self
    }

    /// Adds a robot.
    pub fn with_robot(mut self, robot: Robot) -> Self {
        self.robots.push(robot);
        self
    }

    /// Adds a loop closure or a spring.
    pub fn with_connection(mut self, connection: Connection) -> Self {
        self.connections.push(connection);
        self
    }

    /// Adds a sensor.
    pub fn with_sensor(mut self, sensor: Sensor) -> Self {
        self.sensors.push(sensor);
        self
    }

    /// Adds a rule for some pairs of bodies.
    pub fn with_pair(mut self, rule: PairRule) -> Self {
        self.pairs.push(rule);
        self
    }

    /// Checks every value and makes the model.
    pub fn build(&self) -> Result<Model, Error> {
        self.validate()?;
        let mut model = Model::empty(self.step, self.gravity, self.theta, self.solver, self.contact_cap);
        let mut solids = shapes::Solids::default();
        for body in &self.bodies {
            body.add_to(&mut model, &mut solids).map_err(|error| error.within(format!("body \"{}\"", body.name)))?;
        }
        let mut shapes = link_shapes::ShapeCache::default();
        assembly::add_robots(&self.robots, &mut model, &mut shapes)?;
        shapes.warn_of_stand_ins(&mut model);
        // Last, so that it is the second side of each of its contacts.
        if let Some(ground) = &self.ground {
            ground.add_to(&mut model).map_err(|error| error.within("ground"))?;
        }
        for (index, flexible) in self.flexibles.iter().enumerate() {
            let previous = self.flexibles[..index].last();
            flexible
                .add_to(&mut model, previous)
                .map_err(|error| error.within(format!("flexible \"{}\"", flexible.name)))?;
        }
        let mut names = HashSet::new();
        for connection in &self.connections {
            connection.add_to(&mut model, &mut names).map_err(|error| error.within(connection.label()))?;
        }
        names.clear();
        for sensor in &self.sensors {
            sensor
                .add_to(&mut model, &mut names)
                .map_err(|error| error.within(format!("sensor \"{}\"", sensor.name)))?;
        }
        pairs::add_rules(&self.pairs, &self.groups, &mut model)?;
        self_collision::add_pairs(&self.robots, &mut model)?;
        twins::warn(&mut model);

        model.initial.identity = Identity::of(self);
        Ok(model)
    }

    fn validate(&self) -> Result<(), Error> {
        self.check_limits()?;
        finite("gravity", &self.gravity)?;
        require("theta", self.theta, (0.0..=0.5).contains(&self.theta), "from 0 to 0.5")?;
        not_negative("tolerance", self.solver.tolerance)
            .and(not_negative("granular_tolerance", self.solver.granular_tolerance))
            .map_err(|error| error.within("solver"))
    }
}

/// A body's or a robot's friction and restitution.
#[derive(Clone, Copy)]
struct Surface {
    friction: f64,
    restitution: f64,
}

impl Surface {
    fn validate(self) -> Result<(), Error> {
        not_negative("friction", self.friction)?;
        require("restitution", self.restitution, (0.0..=1.0).contains(&self.restitution), "from 0 to 1")
    }
}

impl Model {
    /// Lends out the start positions, for `work` to move one mechanism in, and puts that one back afterwards. A copy
    /// of them all for each robot would take time in the square of their number.
    fn with_spare_positions<T>(&mut self, mechanism: usize, work: impl FnOnce(&Self, &mut [f64]) -> T) -> T {
        let (mut positions, own) =
            (std::mem::take(&mut self.initial.positions), self.mechanisms[mechanism].positions.clone());
        let start = positions[own.clone()].to_vec();
        let result = work(self, &mut positions);
        positions[own].copy_from_slice(&start);
        self.initial.positions = positions;
        result
    }

    fn name_body(&mut self, name: &str, body: BodyId) -> Result<(), Error> {
        if name.is_empty() {
            return Err(Error("`name` is empty".into()));
        }
        match self.body_names.insert(name.into(), body) {
            Some(_) => Err(Error(format!("the name \"{name}\" is used twice"))),
            None => Ok(()),
        }
    }

    fn push_body(&mut self, name: &str, kind: BodyKind, mount: Mount) -> Result<BodyId, Error> {
        let body = BodyId(self.bodies.len());
        self.bodies.push(BodyData {
            name: name.into(),
            owner: name.into(),
            kind,
            mount,
            parent: None,
            inertia: Inertia::ZERO,
        });
        self.name_body(name, body).map(|()| body)
    }

    /// Gives the latest mechanism its shapes, each placed in a body's frame.
    fn push_colliders(&mut self, mut parts: Vec<(BodyId, Shape, Pose)>, surface: impl Fn(BodyId) -> Surface) {
        // By link, so that the contacts between two links follow each other.
        parts.sort_by_key(|part| self.bodies[part.0.0].mount.link);
        let first = self.colliders.len();
        for &(body, _, pose) in &parts {
            let (mount, Surface { friction, restitution }) = (self.bodies[body.0].mount, surface(body));
            let (mount, moves, yields) =
                (Mount { offset: mount.offset * pose, ..mount }, self.body_moves(body), self.body_yields(body));
            self.colliders.push(Collider {
                body,
                mount,
                moves,
                yields,
                class: 0,
                friction_root: friction.sqrt(),
                restitution,
            });
        }
        let mobility = |collider: &Collider| match (collider.moves, collider.yields) {
            (false, _) => Mobility::Fixed,
            (true, false) => Mobility::Prescribed,
            (true, true) => Mobility::Free,
        };
        let range = self
            .scene
            .add_group(parts.into_iter().map(|part| part.1).zip(self.colliders[first..].iter().map(mobility)));
        self.mechanisms.last_mut().into_iter().for_each(|mechanism| mechanism.colliders = range.clone());
    }

    /// Each of a mechanism's shapes with its collider, and its pose in the world at time zero.
    fn placed_shapes(&self, mechanism: usize) -> impl Iterator<Item = (&Collider, &Shape, Pose)> {
        let (kinematics, colliders) =
            (self.kinematics_at(mechanism, &self.initial.positions), self.mechanisms[mechanism].colliders.clone());
        let shapes = self.colliders[colliders.clone()].iter().zip(&self.scene.shapes()[colliders]);
        shapes.map(move |(collider, shape)| {
            (collider, shape, kinematics.poses()[collider.mount.link] * collider.mount.offset)
        })
    }

    fn kinematics_at(&self, mechanism: usize, positions: &[f64]) -> Kinematics {
        let (mechanism, mut kinematics) = (&self.mechanisms[mechanism], Kinematics::default());
        stiction_dynamics::forward_kinematics(
            &mechanism.tree,
            &positions[mechanism.positions.clone()],
            &mut kinematics,
        );
        kinematics
    }
}

/// The height of a placed shape's lowest point.
fn lowest_point(shape: &Shape, pose: &Pose) -> f64 {
    // The box around a turned hull or mesh is loose.
    match matches!(shape, Shape::Hull(_) | Shape::Mesh(_)).then(|| shape.surface(0)).flatten() {
        Some(surface) => surface
            .vertices
            .iter()
            .map(|vertex| (pose.rotation * vertex).z + pose.translation.z)
            .fold(f64::INFINITY, f64::min),
        None => shape.corners(pose)[0].z,
    }
}
