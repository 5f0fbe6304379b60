//! Describing a world, and turning the description into a [`Model`].

mod assembly;
mod body;
mod connection;
mod flexible;
mod identity;
mod inertia;
mod keyframe;
mod limbs;
mod limits;
mod link_pose;
mod material;
mod memory;
mod motion;
mod pairs;
mod parts;
mod per_joint;
mod prepared;
mod robot;
mod ropes;
mod self_collision;
mod sensor;
mod sets;
mod shapes;
mod site;
mod size;
mod terrain;
mod transmission;
mod twins;

pub use body::{Body, Ground, Mass, Part};
pub use connection::Connection;
pub use flexible::pins::BodyPin;
pub use flexible::{Flexible, Load, Region};
pub use keyframe::Keyframe;
pub use link_pose::LinkPose;
pub use motion::{MotionWaypoint, PrescribedMotion};
pub use pairs::PairRule;
pub use per_joint::PerJoint;
pub use prepared::prepared;
pub use robot::cartesian::{CartesianImpedance, ControlledLink};
pub use robot::controller::Controller;
pub use robot::density::{weighed, weightless_links};
pub use robot::joint_control::JointControl;
pub use robot::joints::JointDynamics;
pub use robot::waypoints::Waypoint;
pub use robot::{MjcfTraits, Robot};
pub use sensor::{Sensor, SensorDetails};
pub use sets::fits;
pub use site::Site;
pub use transmission::{Actuated, Actuator, Tendon};

use crate::error::require;
use crate::state::identity::Identity;
use crate::{Error, Model, SolverSettings};
use limits::{finite, not_negative};
use material::Surfaces;
use nalgebra::Vector3;
use std::collections::HashSet;

/// The contents and the settings of a world.
///
/// ```
/// use stiction::{Body, Builder, Connection, ConnectionKind, Mass, Shape};
///
/// let bob = Body::new("bob", Shape::Sphere { radius: 0.05 }, Mass::Density(7800.0)).at([0.5, 0.0, 1.0]);
/// let pivot = Connection::new("pivot", ConnectionKind::Point, "bob", [-0.5, 0.0, 0.0]);
/// let mut builder = Builder::default().with_body(bob).with_connection(pivot);
/// builder.step = 0.001;
/// assert_eq!(builder.build()?.dofs(), 6);
///
/// builder.bodies[0].friction = -1.0;
/// assert!(builder.build().is_err());
/// # Ok::<(), stiction::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Builder {
    /// The length of a step; 1/240 s by default.
    pub step: f64,
    /// 9.81 m/s² downwards by default.
    pub gravity: Vector3<f64>,
    /// How much of a step the velocities at time zero have still before them. At 0, the default, a step is semi-implicit
    /// Euler; at 0.5 the first step's forces act for half its length, which makes the positions of a free fall exact.
    pub theta: f64,
    /// A bound on each sub-step's estimated error, in rad or m. Islands are divided until they meet it. The default needs none.
    pub accuracy: Option<f64>,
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
    /// Lengths that couple joints.
    pub tendons: Vec<Tendon>,
    /// In the order of the [control](crate::Simulation::set_control).
    pub actuators: Vec<Actuator>,
    /// Sensors.
    pub sensors: Vec<Sensor>,
    /// Names for sets of bodies and shapes, each with its members, for use in `pairs`.
    pub groups: Vec<(String, Vec<String>)>,
    /// How particular bodies meet. Where two rules disagree, the later wins.
    pub pairs: Vec<PairRule>,
    /// Named frames on bodies and links.
    pub sites: Vec<Site>,
    /// Named states to start from.
    pub keyframes: Vec<Keyframe>,
    /// Whether closures and rigid tendons that start open are closed before the first step, and not gently in the first ones.
    #[doc(hidden)]
    pub starts_closed: bool,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            step: 1.0 / 240.0,
            gravity: Vector3::new(0.0, 0.0, -9.81),
            theta: 0.0,
            accuracy: None,
            solver: SolverSettings::default(),
            contact_cap: 24,
            ground: None,
            bodies: Vec::new(),
            flexibles: Vec::new(),
            robots: Vec::new(),
            connections: Vec::new(),
            tendons: Vec::new(),
            actuators: Vec::new(),
            sensors: Vec::new(),
            groups: Vec::new(),
            pairs: Vec::new(),
            sites: Vec::new(),
            keyframes: Vec::new(),
            starts_closed: false,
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

    /// Adds a tendon.
    pub fn with_tendon(mut self, tendon: Tendon) -> Self {
        self.tendons.push(tendon);
        self
    }

    /// Adds an actuator.
    pub fn with_actuator(mut self, actuator: Actuator) -> Self {
        self.actuators.push(actuator);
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
        model.accuracy = self.accuracy;
        model.starts_closed = self.starts_closed;
        let mut sites = site::Sites::new(&self.sites);
        let mut solids = shapes::Solids::default();
        let mut surfaces = Surfaces::default();
        for body in &self.bodies {
            body.add_to(self.as_terrain(body), &mut model, &mut solids, &mut surfaces)
                .map_err(|error| error.within_named("body", &body.name))?;
            sites.add(&mut model)?;
        }
        let mut shapes = robot::link_shapes::ShapeCache::default();
        assembly::add_robots(&self.robots, &mut model, &mut shapes, &mut surfaces, &mut sites)?;
        shapes.warn_of_repairs(&mut model.warnings);
        // Last, so that it is the second side of each of its contacts.
        if let Some(ground) = &self.ground {
            ground.add_to(&mut model, &mut surfaces).map_err(|error| error.within("ground"))?;
            sites.add(&mut model)?;
        }
        for (index, flexible) in self.flexibles.iter().enumerate() {
            let previous = self.flexibles[..index].last();
            flexible
                .add_to(&mut model, previous, &mut surfaces)
                .map_err(|error| error.within_named("flexible", &flexible.name))?;
        }
        memory::check_factors(self, &model)?;
        sites.finish(&model)?;
        let mut names = HashSet::new();
        for connection in &self.connections {
            connection
                .add_to(&mut model, &mut names)
                .map_err(|error| error.within_named(connection.key(), &connection.name))?;
        }
        ropes::mark_links(&mut model);
        transmission::add(&self.tendons, &self.actuators, &mut model)?;
        connection::close_at_start(&mut model);
        keyframe::add(&self.keyframes, &mut model)?;
        names.clear();
        for sensor in &self.sensors {
            sensor.add_to(&mut model, &mut names).map_err(|error| error.within_named("sensor", &sensor.name))?;
        }
        pairs::add_rules(&self.pairs, &self.groups, &mut model)?;
        self_collision::add_pairs(&self.robots, &mut model)?;
        model.check_textures()?;
        twins::warn(&mut model);
        limbs::mark(&mut model);
        model.scene.prepare();
        material::mark_laws(&mut model);

        let mut initial = std::mem::replace(&mut model.initial, crate::State::empty());
        initial.identity = Identity::of(self);
        initial.fit_queues(&model);
        model.initial = initial;
        Ok(model)
    }

    fn validate(&self) -> Result<(), Error> {
        self.check_limits()?;
        memory::check_bodies(self)?;
        finite("gravity", &self.gravity)?;
        require("theta", self.theta, (0.0..=0.5).contains(&self.theta), "from 0 to 0.5")?;
        self.accuracy
            .map_or(Ok(()), |bound| require("accuracy", bound, (1e-12..=1.0).contains(&bound), "from 1e-12 to 1"))?;
        not_negative("tolerance", self.solver.tolerance)
            .and(not_negative("granular_tolerance", self.solver.granular_tolerance_or_default()))
            .map_err(|error| error.within("solver"))
    }
}
