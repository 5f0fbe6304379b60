//! Robots.

pub(super) mod cartesian;
pub(super) mod controller;
pub(super) mod density;
mod gains;
pub(super) mod joint_control;
pub(super) mod joints;
pub(super) mod link_shapes;
mod links;
pub(super) mod waypoints;

use super::limits::{finite, finite_pose, near, positive};
use super::material::DEFAULT_FRICTION;
use super::sets::{fits, fits_shape};
use crate::{
    BodyId, Controller, Error, JointDynamics, JointId, LinkPose, Material, Model, Motion, PerJoint, Place, Pose,
    Waypoint,
};
use std::ops::Range;
use std::sync::Arc;
use stiction_urdf::{Description, Joint, JointKind, Link};

/// A robot, with its state at time zero.
///
/// ```
/// use stiction::urdf::{Description, ReadOptions};
/// use stiction::{Builder, JointControl, Robot, Simulation};
///
/// let text = r#"<robot name="pendulum"><link name="base"/>
///   <link name="arm"><inertial><origin xyz="0.5 0 0"/><mass value="1"/>
///     <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial></link>
///   <joint name="hinge" type="continuous"><parent link="base"/><child link="arm"/><axis xyz="0 1 0"/></joint>
/// </robot>"#;
/// let description = Description::from_text(text, "pendulum.urdf", &ReadOptions::default())?;
/// let robot = Robot::new("pendulum", description).with_controller(JointControl::new(100.0, 10.0));
///
/// let mut simulation = Simulation::new(Builder::default().with_robot(robot).build()?);
/// let hinge = simulation.model().joint("pendulum.hinge")?;
/// simulation.set_target(hinge, 0.5)?;
/// while simulation.time() < 2.0 {
///     simulation.step()?;
/// }
/// assert!((simulation.joint_position(hinge) - 0.5).abs() < 1e-3);
/// # Ok::<(), stiction::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Robot {
    /// Unique among bodies and robots.
    pub name: String,
    /// Its links and joints.
    pub description: Arc<Description>,
    /// Links to drop, with all that hangs on them.
    pub without: Vec<String>,
    /// A link of an earlier robot, as `ROBOT.LINK`, to weld its root link to.
    pub mount: Option<String>,
    /// Whether its root link is free. It is fixed by default.
    pub floating: bool,
    /// Its root link in the world, or in the frame of its mount.
    pub pose: Pose,
    /// Moves it up or down from there, until its lowest point is this far above z = 0.
    pub clearance: Option<f64>,
    /// A floating root's velocity and angular velocity, in world axes.
    pub velocity: Motion,
    /// Gives links that have shapes but no inertial their mass, in kg/m³.
    pub density: Option<f64>,
    /// Of all its links. While it has its default of 0.8, a link keeps its file's value. The next three do likewise.
    pub friction: f64,
    /// Of all its links; 0 by default.
    pub restitution: f64,
    /// The largest torque against rolling, over the normal force, in metres; 0 by default. A pair uses the larger of its two values.
    pub rolling_friction: f64,
    /// The same against twisting about the normal.
    pub torsional_friction: f64,
    /// For single links, in place of all those and of the file's. Each is named `LINK` or `LINK:SHAPE`, where a `*`
    /// stands for any text. The later wins.
    pub materials: Vec<(String, Material)>,
    /// Whether links that share no joint collide with each other, and with those of the other robots in
    /// its tree. They do not by default. Links that touch in nearly every pose never do.
    pub self_collision: bool,
    /// Whether its collision meshes act as their convex hulls, or as drawn. By default each collides as drawn,
    /// unless it is as good as convex.
    pub convex: Option<bool>,
    /// The same for single links, by name.
    pub convex_links: Vec<(String, bool)>,
    /// Its joints' armatures, springs and the like.
    pub dynamics: JointDynamics,
    /// The joints' positions. By default zero, moved into each joint's range.
    pub joints: PerJoint,
    /// A link's pose at time zero, reached by inverse kinematics from `joints`.
    pub start: Option<LinkPose>,
    /// Without one, the joints are limp.
    pub controller: Option<Controller>,
    /// The controller's targets over time.
    pub waypoints: Vec<Waypoint>,
    /// The joints' velocities at time zero; zero by default.
    pub joint_velocities: PerJoint,
    /// For a tree of an MJCF file.
    #[doc(hidden)]
    pub mjcf: Option<MjcfTraits>,
}

/// How a tree of an MJCF file differs from other robots. Its links are drawn by their visuals alone.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MjcfTraits {
    /// What goes before the names of its links and joints, in place of `ROBOT.`.
    pub prefix: String,
    /// Whether a link collides with its parent too. It does anyway if that cannot move.
    pub parents_collide: bool,
    /// Links, each with the share of its weight that is carried from outside.
    pub lifted: Vec<(String, f64)>,
}

impl Robot {
    /// Fixed at the origin, with no controller.
    pub fn new(name: impl Into<String>, description: impl Into<Arc<Description>>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            without: Vec::new(),
            mount: None,
            floating: false,
            pose: Pose::identity(),
            velocity: Motion::ZERO,
            friction: DEFAULT_FRICTION,
            restitution: 0.0,
            rolling_friction: 0.0,
            torsional_friction: 0.0,
            materials: Vec::new(),
            density: None,
            self_collision: false,
            convex: None,
            convex_links: Vec::new(),
            dynamics: JointDynamics::default(),
            clearance: None,
            joints: PerJoint::default(),
            start: None,
            controller: None,
            waypoints: Vec::new(),
            joint_velocities: PerJoint::default(),
            mjcf: None,
        }
    }

    /// That of one of its links or joints in a model.
    pub(super) fn full_name(&self, own: &str) -> String {
        self.mjcf.as_ref().map_or_else(|| format!("{}.{own}", self.name), |traits| format!("{}{own}", traits.prefix))
    }

    /// Sets the controller.
    pub fn with_controller(self, controller: impl Into<Controller>) -> Self {
        Self { controller: Some(controller.into()), ..self }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        finite_pose(&self.pose).and(finite("velocity", &self.velocity.to_array()))?;
        if !self.floating && self.velocity != Motion::ZERO {
            return Err(Error::new("a fixed base cannot have a `velocity` or an `angular_velocity`").about("velocity"));
        } else if self.floating && self.mount.is_some() {
            return Err(Error::new("a robot with a `mount` cannot have a floating `base`").about("base"));
        } else if self.clearance.is_some() && self.mount.is_some() {
            return Err(Error::new("a robot with a `mount` cannot have a `clearance`").about("clearance"));
        } else if self.controller.is_none() && !self.waypoints.is_empty() {
            return Err(Error::new("waypoints need a `controller`").about("waypoint"));
        }
        check_tree(&self.description)?;
        let links = || self.description.links.iter().map(|link| link.name.as_str());
        if let Some((name, _)) = self.convex_links.iter().find(|(name, _)| !links().any(|known| fits(name, known))) {
            return Err(Error::unknown("link", name, links()).within("convex"));
        }
        near("clearance", &self.clearance)?;
        for link in &self.description.links {
            let mut parts = link.collisions.iter().chain(&link.visuals);
            (finite("mass", [&link.inertial.mass]).and(finite("inertia", &link.inertial.inertia)))
                .and(near("origin", &link.inertial.center))
                .and(parts.try_for_each(|part| near("origin", &part.pose.translation.vector)))
                .map_err(|error| error.within_named("link", &link.name))?;
        }
        for joint in &self.description.joints {
            (near("origin", &joint.origin.translation.vector)
                .and(finite("dynamics", [&joint.damping, &joint.friction])))
            .and(finite("mimic", joint.mimic.iter().flat_map(|mimic| [&mimic.multiplier, &mimic.offset])))
            .map_err(|error| error.within_named("joint", &joint.name))?;
        }
        positive("density", self.density.unwrap_or(1.0))?;
        self.own_material().validate("shape")?;
        self.materials.iter().try_for_each(|(pattern, material)| {
            let is_named = |link: &Link| {
                fits(pattern, &link.name) || (0..link.collisions.len()).any(|place| names_shape(pattern, link, place))
            };
            if !self.description.links.iter().any(is_named) {
                return Err(Error::unknown("link or shape", pattern, links()).within("materials"));
            }
            material.validate("shape").map(drop).map_err(|error| {
                if pattern == "*" {
                    error
                } else {
                    error.within_as(format!("\"{pattern}\""), Place::key(pattern)).within("materials")
                }
            })
        })
    }

    fn own_material(&self) -> Material {
        Material::of(self.friction, self.restitution, self.rolling_friction, self.torsional_friction)
    }

    /// That of a link's shape.
    fn material(&self, link: &Link, place: usize) -> Result<Material, Error> {
        let usual = self.own_material().or(Material::from(link.collisions[place].surface).validate("shape")?);
        let rules = self.materials.iter().filter(|rule| fits(&rule.0, &link.name) || names_shape(&rule.0, link, place));
        Ok(rules.fold(usual, |material, rule| rule.1.or(material)))
    }

    /// The user's choice for a link's meshes, if there is one.
    pub(super) fn convex_choice(&self, link: &str) -> Option<bool> {
        self.convex_links.iter().rfind(|choice| fits(&choice.0, link)).map(|choice| choice.1).or(self.convex)
    }
}

/// Whether `pattern` is a `LINK:SHAPE` that fits a link's shape.
fn names_shape(pattern: &str, link: &Link, place: usize) -> bool {
    let mut splits = pattern.match_indices(':').map(|(colon, _)| (&pattern[..colon], &pattern[colon + 1..]));
    splits.any(|(owner, shape)| {
        fits(owner, &link.name) && fits_shape(shape, place, link.collisions[place].name.as_deref())
    })
}

/// What a file's reader makes sure of, and an edit of its description can undo.
fn check_tree(Description { links, joints, .. }: &Description) -> Result<(), Error> {
    if links.len() != joints.len() + 1 {
        let (links, joints) = (links.len(), joints.len());
        return Err(Error::new(format!("it must have one link more than joints, not {links} and {joints}")));
    }
    let can_lead = |leader: &Joint| leader.kind != JointKind::Fixed && leader.mimic.is_none();
    let is_ball = |first: usize| {
        (0..3).all(|axis| {
            joints.get(first + axis).is_some_and(|joint| {
                joint.kind == JointKind::Spherical
                    && joint.axis.iamax() == axis
                    && (axis == 0 || joint.parent == first + axis)
            })
        })
    };
    for (index, joint) in joints.iter().enumerate() {
        let (key, cause) = if joint.parent > index {
            ("parent", "its `parent` must come before its own link")
        } else if joint.mimic.is_some_and(|mimic| !joints.get(mimic.leader).is_some_and(can_lead)) {
            ("mimic", "its `leader` must be a moving joint that mimics none")
        } else if !joint.range.is_none_or(|[lower, upper]| lower <= upper) {
            ("range", "its `range` must go from the least position to the greatest")
        } else if joint.kind == JointKind::Spherical && !index.checked_sub(joint.axis.iamax()).is_some_and(is_ball) {
            ("axis", "a spherical joint must be one of three in a row, about x, y and z")
        } else {
            continue;
        };
        return Err(Error::new(cause).about(key).within_named("joint", &joint.name));
    }
    Ok(())
}

/// A robot in its place.
pub(crate) struct Member<'a> {
    pub robot: &'a Robot,
    /// Less the links that the robot goes without.
    pub description: Arc<Description>,
    /// The member that it is mounted on, and the link there.
    pub(super) carrier: Option<(usize, usize)>,
    /// Its root link in that link's frame.
    pub(super) seat: Pose,
    /// Its share of the model's lists.
    pub bodies: Range<usize>,
    pub joints: Range<usize>,
}

impl Member<'_> {
    pub fn blame(&self, error: Error) -> Error {
        error.within_named("robot", &self.robot.name)
    }

    /// One of its own links by its plain name, or any link of its tree as `ROBOT.LINK`.
    pub fn link(&self, model: &Model, name: &str) -> Result<BodyId, Error> {
        if let Some(index) = self.description.links.iter().position(|link| link.name == name) {
            return Ok(BodyId(self.bodies.start + index));
        }
        let mechanism = |body: usize| model.bodies[body].mount.mechanism;
        let in_tree = |body: &BodyId| mechanism(body.0) == mechanism(self.bodies.start);
        let found = model.body_names.get(name).or_else(|| model.body_names.get(&self.robot.full_name(name)));
        found.copied().filter(in_tree).ok_or_else(|| {
            let others = model.bodies().filter(|body| in_tree(body) && !self.bodies.contains(&body.0));
            let own = self.description.links.iter().map(|link| link.name.as_str());
            Error::unknown("link", name, own.chain(others.map(|body| model.body_name(body))))
        })
    }

    /// Its own joints among those that move a link.
    pub fn joints_to(&self, model: &Model, link: BodyId) -> Result<Vec<JointId>, Error> {
        let mut joints = model.joints_to(link);
        joints.retain(|joint| self.joints.contains(&joint.0));
        if joints.is_empty() {
            return Err(Error::new(format!("no joint of this robot moves link \"{}\"", model.body_name(link))));
        }
        Ok(joints)
    }
}
