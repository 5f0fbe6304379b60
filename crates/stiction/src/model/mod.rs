//! The constant part of a simulation.

pub(crate) mod camera;
mod closing;
pub(crate) mod connection;
pub(crate) mod contact_law;
mod delay;
pub(crate) mod flexible;
pub(crate) mod keyframe;
mod loads;
pub(crate) mod masses;
mod means;
pub(crate) mod measurement;
pub(crate) mod plan;
pub(crate) mod pose_path;
pub(crate) mod prescribed;
pub(crate) mod sensor;
mod states;
pub(crate) mod tasks;
pub(crate) mod transmission;

use crate::ids::{BodyId, JointId};
use crate::{Error, Force, Pose, SolverSettings, State, Vector};
use connection::ConnectionData;
use contact_law::{PairLaws, Surface};
use flexible::FlexibleData;
use keyframe::KeyframeData;
use nalgebra::{UnitQuaternion, Vector3};
use plan::Plan;
use prescribed::Prescribed;
use sensor::SensorData;
use std::collections::HashMap;
use std::ops::Range;
use stiction_collision::Scene;
use stiction_dynamics::{Inertia, Tree};
use stiction_urdf::Geometry;
use tasks::{Crew, Task};
use transmission::Transmission;

/// What a [`BodyId`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyKind {
    /// The plane z = 0, named `ground`.
    Ground,
    /// A body that never moves.
    Fixed,
    /// A body that follows a [`PrescribedMotion`](crate::PrescribedMotion), whatever pushes on it.
    Prescribed,
    /// A body that moves freely.
    Free,
    /// An elastic body. Its pose and velocity are the rigid ones that fit its nodes best.
    Flexible,
    /// The root link of a robot with a fixed base. It goes by the robot's name too.
    FixedBase,
    /// The root link of a floating robot. It goes by the robot's name too.
    FloatingBase,
    /// Any other link, named `ROBOT.LINK`. A mounted robot's root link goes by the robot's name too.
    Link,
    /// A [`Site`](crate::Site).
    Site,
}

/// Something to draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Visual {
    /// What carries it.
    pub body: BodyId,
    /// In that body's frame.
    pub pose: Pose,
    /// Its form.
    pub geometry: Geometry,
    /// Red, green, blue and opacity, from 0 to 1, if one was given.
    pub color: Option<[f64; 4]>,
    /// Its texture, whose colours multiply that one.
    pub wrap: Option<stiction_urdf::Wrap>,
    /// Whether it stands for the whole plane z = 0 of its frame.
    pub(crate) is_endless: bool,
}

/// A body, the ground, or a robot with all that is mounted on it: one kinematic tree, and its share of the model's lists.
#[derive(Clone, Debug)]
pub(crate) struct Mechanism {
    pub name: String,
    pub tree: Tree,
    pub positions: Range<usize>,
    pub dofs: Range<usize>,
    pub joints: Range<usize>,
    pub colliders: Range<usize>,
    pub tasks: Range<usize>,
    pub transmissions: Vec<usize>,
    /// The connections whose rows are added with its own.
    pub connections: Vec<usize>,
    /// Every connection that holds it, and by which side.
    pub anchors: Vec<(usize, usize)>,
    /// Whether it is a free body between closures, in a chain that they leave free to bend.
    pub is_link_of_rope: bool,
    /// A robot's share of the state's leads.
    pub leads: Range<usize>,
    /// Itself, or a robot's root link.
    pub body: BodyId,
    /// One that is not stands still, and meets nothing.
    pub is_enabled: bool,
    /// Whether forces can move any of it.
    pub yields: bool,
    /// A flexible body's index. Its `dofs` are its nodes', and its tree stands still at the origin.
    pub flexible: Option<usize>,
}

impl Mechanism {
    #[inline]
    pub fn is_moving_tree(&self) -> bool {
        !self.dofs.is_empty() && self.flexible.is_none() && self.is_enabled
    }
    /// One rigid body in free flight. Its tree's origin is its centre of mass.
    #[inline]
    pub fn is_single(&self) -> bool {
        self.joints.is_empty() && self.is_moving_tree()
    }

    /// One that no closure or spring holds.
    #[inline]
    pub fn is_loose(&self) -> bool {
        self.is_single() && self.anchors.is_empty()
    }
}

/// A place on a link of a mechanism.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mount {
    pub mechanism: usize,
    pub link: usize,
    pub offset: Pose,
}

#[derive(Clone, Debug)]
pub(crate) struct BodyData {
    pub name: String,
    /// Its robot's name, or else its own.
    pub owner: String,
    pub kind: BodyKind,
    pub mount: Mount,
    /// For a link: the one that it hangs on, and its own inertia in its own frame.
    pub parent: Option<BodyId>,
    pub inertia: Inertia,
    /// Whether it is a link that only stands between two axes.
    pub is_implied: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Collider {
    pub body: BodyId,
    pub mount: Mount,
    /// How far its origin lies from that of the shape as it was given, in its own axes.
    pub centre: Vector,
    pub moves: bool,
    /// Whether forces can move it.
    pub yields: bool,
    /// Colliders that the same pair rules name have the same class.
    pub class: u32,
    /// Its place among the model's surfaces, and among its body's shapes.
    pub surface: u32,
    pub place: u32,
}

/// q = `multiplier` · q_leader + `offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coupling {
    pub leader: usize,
    pub multiplier: f64,
    pub offset: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct JointData {
    pub name: String,
    pub owner: String,
    pub mechanism: usize,
    /// Its places in the state's positions and velocities.
    pub position: usize,
    pub dof: usize,
    pub slides: bool,
    /// Which axis of a ball joint it is.
    pub ball_axis: Option<usize>,
    /// Infinite where there is no limit.
    pub range: [f64; 2],
    pub effort: f64,
    /// Its motor's curve falls from the second of these at rest to nothing at the first. Each may be infinite.
    pub velocity_limit: f64,
    pub stall_effort: f64,
    /// The steps that a command takes to reach it.
    pub delay: usize,
    pub damping: f64,
    pub friction: f64,
    /// A passive spring, and where it is relaxed.
    pub stiffness: f64,
    pub rest: f64,
    pub coupling: Option<Coupling>,
    pub plan: Option<Plan>,
    /// The actuators that act on it, each with its factor.
    pub actuators: Vec<(usize, f64)>,
    /// Whether it is an axis of a floating joint.
    pub is_floating: bool,
}

impl JointData {
    /// How far this joint, number `index`, is from its target. A ball joint's is a part of the shortest turn.
    #[inline]
    pub fn error(&self, index: usize, positions: &[f64], target: impl Fn(usize) -> f64) -> f64 {
        let Some(axis) = self.ball_axis else { return target(index) - positions[self.position] };
        let now = UnitQuaternion::new(Vector::from_column_slice(&positions[self.position - axis..][..3]));
        (now.inverse() * UnitQuaternion::new(Vector::from_fn(|own, _| target(index - axis + own)))).scaled_axis()[axis]
    }
}

/// Bodies, robots and settings. It never changes, so any number of simulations can share it.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) step: f64,
    pub(crate) gravity: Vector,
    pub(crate) theta: f64,
    pub(crate) accuracy: Option<f64>,
    pub(crate) solver: SolverSettings,
    pub(crate) mechanisms: Vec<Mechanism>,
    /// Those that have joints, and are enabled.
    pub(crate) robots: Vec<usize>,
    /// Whether any pair has restitution.
    pub(crate) bounces: bool,
    /// Whether any has rolling or torsional friction.
    pub(crate) has_couples: bool,
    pub(crate) bodies: Vec<BodyData>,
    pub(crate) joints: Vec<JointData>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) crews: Vec<Crew>,
    /// So many `actuators`, and then the tendons.
    pub(crate) transmissions: Vec<Transmission>,
    pub(crate) actuators: usize,
    /// The joints on which several actuators act, or one that acts on others too.
    pub(crate) shared_joints: Vec<usize>,
    /// Links, each with the share of its weight that is carried from outside.
    pub(crate) lifted: Vec<(BodyId, f64)>,
    pub(crate) keyframes: Vec<KeyframeData>,
    /// Whether loops are closed before the first step.
    pub(crate) starts_closed: bool,
    /// Whether any surface follows MuJoCo's rules.
    pub(crate) has_geom_rules: bool,
    /// For each velocity, the inertia that no link has: a rotor's.
    pub(crate) armatures: Vec<f64>,
    pub(crate) prescribed: Vec<Prescribed>,
    pub(crate) flexibles: Vec<FlexibleData>,
    pub(crate) connections: Vec<ConnectionData>,
    pub(crate) sensors: Vec<SensorData>,
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) pair_laws: PairLaws,
    /// By collider, of those that have one.
    pub(crate) shape_names: HashMap<usize, String>,
    pub(crate) colliders: Vec<Collider>,
    pub(crate) scene: Scene,
    pub(crate) visuals: Vec<Visual>,
    pub(crate) cameras: Vec<camera::CameraData>,
    pub(crate) scenery: camera::Scenery,
    pub(crate) body_names: HashMap<String, BodyId>,
    pub(crate) warnings: Vec<String>,
    pub(crate) initial: State,
}

impl Model {
    /// The length of a step, in seconds.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// The bound on a sub-step's estimated error, in rad or m, if one was set.
    pub fn accuracy(&self) -> Option<f64> {
        self.accuracy
    }

    /// In m/s².
    pub fn gravity(&self) -> Vector3<f64> {
        self.gravity
    }

    /// The solver and its stopping rules.
    pub fn solver(&self) -> &SolverSettings {
        &self.solver
    }

    /// The number of degrees of freedom.
    pub fn dofs(&self) -> usize {
        self.initial.velocities.len() - 6 * self.prescribed.len()
    }

    /// The state at time zero.
    pub fn initial_state(&self) -> &State {
        &self.initial
    }

    /// What was approximated or left out while building.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// All that there is to draw, apart from the ground and [flexible bodies](Self::tetrahedra).
    pub fn visuals(&self) -> &[Visual] {
        &self.visuals
    }

    /// Finds a body, `ground`, a link as `ROBOT.LINK`, or a robot's root link as `ROBOT`.
    pub fn body(&self, name: &str) -> Result<BodyId, Error> {
        let mechanisms = self.mechanisms.iter().map(|mechanism| mechanism.name.as_str());
        let links = self.bodies.iter().filter(|body| body.name != self.mechanisms[body.mount.mechanism].name);
        self.body_names
            .get(name)
            .copied()
            .ok_or_else(|| Error::unknown("body", name, mechanisms.chain(links.map(|body| body.name.as_str()))))
    }

    /// The ground, the bodies and all links.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyId> + Clone + use<> {
        (0..self.bodies.len()).map(BodyId)
    }

    /// A body's name, or a link's as `ROBOT.LINK`.
    pub fn body_name(&self, body: BodyId) -> &str {
        &self.bodies[body.0].name
    }

    /// The name of a body's shape, by its place among them, if it has one.
    pub fn shape_name(&self, body: BodyId, shape: usize) -> Option<&str> {
        let is_it = |&own: &usize| self.colliders[own].body == body && self.colliders[own].place as usize == shape;
        let collider = self.mechanisms[self.bodies[body.0].mount.mechanism].colliders.clone().find(is_it)?;
        self.shape_names.get(&collider).map(String::as_str)
    }

    /// Whether a body has anything to collide with.
    pub fn has_shapes(&self, body: BodyId) -> bool {
        let colliders = self.mechanisms[self.bodies[body.0].mount.mechanism].colliders.clone();
        self.flexible(body).is_some() || self.colliders[colliders].iter().any(|collider| collider.body == body)
    }

    /// The root of a body's tree: itself, or the root link of the robot that carries it.
    #[doc(hidden)]
    pub fn root_of(&self, body: BodyId) -> BodyId {
        self.mechanisms[self.bodies[body.0].mount.mechanism].body
    }

    /// The name of the robot that a link belongs to; for any other body, its own.
    pub fn body_owner_name(&self, body: BodyId) -> &str {
        &self.bodies[body.0].owner
    }

    /// What sort of thing it is.
    pub fn body_kind(&self, body: BodyId) -> BodyKind {
        self.bodies[body.0].kind
    }

    /// Whether anything can move it.
    #[doc(hidden)]
    pub fn body_moves(&self, body: BodyId) -> bool {
        let mount = &self.bodies[body.0].mount;
        !self.mechanisms[mount.mechanism].tree.topology().chain(mount.link).is_empty() || self.flexible(body).is_some()
    }

    /// Whether forces can move it.
    pub(crate) fn body_yields(&self, body: BodyId) -> bool {
        self.body_moves(body) && self.mechanisms[self.bodies[body.0].mount.mechanism].yields
    }

    /// A body and all that hangs on it, in order.
    pub(crate) fn beyond(&self, body: BodyId) -> Vec<BodyId> {
        let mechanism = self.bodies[body.0].mount.mechanism;
        let mut beyond = vec![body];
        // Parents come before their children.
        let later = self.bodies.iter().enumerate().skip(body.0 + 1);
        for (index, other) in later.take_while(|(_, other)| other.mount.mechanism == mechanism) {
            if other.parent.is_some_and(|parent| beyond.binary_search(&parent).is_ok()) {
                beyond.push(BodyId(index));
            }
        }
        beyond
    }

    /// Finds a moving joint as `ROBOT.JOINT`.
    pub fn joint(&self, name: &str) -> Result<JointId, Error> {
        let names = self.joints.iter().map(|joint| joint.name.as_str());
        names.clone().position(|known| known == name).map(JointId).ok_or_else(|| Error::unknown("joint", name, names))
    }

    /// All moving joints.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = JointId> + Clone + use<> {
        (0..self.joints.len()).map(JointId)
    }

    /// A joint's name, as `ROBOT.JOINT`.
    pub fn joint_name(&self, joint: JointId) -> &str {
        &self.joints[joint.0].name
    }

    /// The name of the robot that a joint belongs to.
    pub fn joint_owner_name(&self, joint: JointId) -> &str {
        &self.joints[joint.0].owner
    }

    /// A joint's lowest and highest position; infinite where there is no limit.
    pub fn joint_range(&self, joint: JointId) -> [f64; 2] {
        self.joints[joint.0].range
    }

    /// The joint that this one mimics, if any.
    pub fn joint_leader(&self, joint: JointId) -> Option<JointId> {
        self.joints[joint.0].coupling.map(|coupling| JointId(coupling.leader))
    }

    /// A joint's index in [`State::positions`].
    pub fn joint_position_index(&self, joint: JointId) -> usize {
        self.joints[joint.0].position
    }

    /// A joint's index in [`State::velocities`].
    pub fn joint_velocity_index(&self, joint: JointId) -> usize {
        self.joints[joint.0].dof
    }

    /// The most force or torque that a joint's motor has; infinite if there is no limit.
    pub fn effort_limit(&self, joint: JointId) -> f64 {
        self.joints[joint.0].effort
    }

    /// The body that a site is on; any other body itself.
    pub(crate) fn carrier(&self, body: BodyId) -> BodyId {
        self.bodies[body.0].parent.filter(|_| self.body_kind(body) == BodyKind::Site).unwrap_or(body)
    }

    /// Finds a body or a link that something can be fixed to.
    pub(crate) fn rigid_body(&self, name: &str) -> Result<BodyId, Error> {
        Some(self.body(name)?)
            .filter(|&body| self.flexible(body).is_none())
            .ok_or_else(|| Error::new(format!("\"{name}\" is flexible, and nothing can be fixed to it")))
    }

    /// The mechanism of a free body or of a floating robot's root link.
    pub(crate) fn free_mechanism(&self, body: BodyId) -> Result<usize, Error> {
        let BodyData { name, kind, mount, .. } = &self.bodies[body.0];
        let free = matches!(kind, BodyKind::Free | BodyKind::FloatingBase);
        free.then_some(mount.mechanism)
            .ok_or_else(|| Error::new(format!("\"{name}\" is neither a free body nor a floating base")))
    }

    /// A model with nothing in it yet.
    pub(crate) fn empty(step: f64, gravity: Vector, theta: f64, solver: SolverSettings, contact_cap: usize) -> Self {
        Self {
            step,
            gravity,
            theta,
            accuracy: None,
            solver,
            mechanisms: Vec::new(),
            robots: Vec::new(),
            bounces: false,
            has_couples: false,
            bodies: Vec::new(),
            joints: Vec::new(),
            tasks: Vec::new(),
            crews: Vec::new(),
            transmissions: Vec::new(),
            actuators: 0,
            shared_joints: Vec::new(),
            lifted: Vec::new(),
            keyframes: Vec::new(),
            starts_closed: false,
            has_geom_rules: false,
            armatures: Vec::new(),
            prescribed: Vec::new(),
            flexibles: Vec::new(),
            connections: Vec::new(),
            sensors: Vec::new(),
            surfaces: Vec::new(),
            pair_laws: PairLaws::default(),
            shape_names: HashMap::new(),
            colliders: Vec::new(),
            scene: Scene::new(contact_cap, gravity.norm() * step * step),
            visuals: Vec::new(),
            cameras: Vec::new(),
            scenery: Default::default(),
            body_names: HashMap::new(),
            warnings: Vec::new(),
            initial: State::empty(),
        }
    }

    /// Registers a tree with zero positions and velocities, and returns its index.
    pub(crate) fn push_mechanism(&mut self, name: &str, tree: Tree) -> usize {
        let state = &mut self.initial;
        let joints = self.joints.len();
        let colliders = self.colliders.len();
        let positions = state.positions.len()..state.positions.len() + tree.positions();
        let dofs = state.velocities.len()..state.velocities.len() + tree.dofs();
        state.positions.resize(positions.end, 0.0);
        state.velocities.resize(dofs.end, 0.0);
        state.loads.push(Force::ZERO);
        state.settled.push(false);
        state.paces.push(Default::default());
        let has_joints = tree.topology().links() > 1;
        let leads = state.leads.len()..state.leads.len() + if has_joints { dofs.len() } else { 0 };
        state.leads.resize(leads.end, 0.0);
        self.robots.extend(has_joints.then_some(self.mechanisms.len()));
        self.armatures.resize(dofs.end, 0.0);
        let joints = joints..joints + tree.topology().links() - 1;
        let colliders = colliders..colliders;
        self.mechanisms.push(Mechanism {
            name: name.into(),
            transmissions: Vec::new(),
            connections: Vec::new(),
            anchors: Vec::new(),
            is_link_of_rope: false,
            leads,
            body: BodyId(self.bodies.len()),
            is_enabled: true,
            yields: !dofs.is_empty(),
            flexible: None,
            tree,
            positions,
            dofs,
            joints,
            colliders,
            tasks: self.tasks.len()..self.tasks.len(),
        });
        self.mechanisms.len() - 1
    }
}
