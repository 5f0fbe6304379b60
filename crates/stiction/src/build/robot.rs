//! Robots.

use super::assembly::Member;
use super::link_shapes::ShapeCache;
use super::{DEFAULT_FRICTION, Surface};
use crate::error::{finite, finite_pose};
use crate::model::{Coupling, JointData, Mount};
use crate::{
    BodyId, BodyKind, Controller, Drive, Error, LinkPose, Model, Motion, PerJoint, Pose, Shape, Visual, Waypoint,
};

use std::sync::Arc;
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};
use stiction_urdf::{Description, JointKind};

/// A robot, with its state at time zero.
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
    /// A floating root's velocity and angular velocity, in world axes.
    pub velocity: Motion,
    /// Of all its links; 0.8 by default.
    pub friction: f64,
    /// Of all its links; 0 by default.
    pub restitution: f64,
    /// Whether links that share no joint collide with each other, and with those of the other robots in
    /// its tree. They do not by default.
    pub self_collision: bool,
    /// Whether its collision meshes act as their convex hulls, which is faster. By default they do not.
    pub convex: bool,
    /// The joints' positions. By default zero, moved into each joint's range.
    pub joints: PerJoint,
    /// A link's pose at time zero, reached by inverse kinematics from `joints`.
    pub start: Option<LinkPose>,
    /// Without one, the joints are limp.
    pub controller: Option<Controller>,
    /// The controller's targets over time.
    pub waypoints: Vec<Waypoint>,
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
            self_collision: false,
            convex: false,
            joints: PerJoint::default(),
            start: None,
            controller: None,
            waypoints: Vec::new(),
        }
    }

    /// Sets the controller.
    pub fn with_controller(self, controller: impl Into<Controller>) -> Self {
        Self { controller: Some(controller.into()), ..self }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        finite_pose(&self.pose).and(finite("velocity", &self.velocity.to_array()))?;
        if !self.floating && self.velocity != Motion::ZERO {
            return Err(Error("a fixed base cannot have a `velocity` or an `angular_velocity`".into()));
        } else if self.floating && self.mount.is_some() {
            return Err(Error("a robot with a `mount` cannot have a floating `base`".into()));
        } else if self.controller.is_none() && !self.waypoints.is_empty() {
            return Err(Error("waypoints need a `controller`".into()));
        }
        Surface { friction: self.friction, restitution: self.restitution }.validate()
    }
}

impl Member<'_> {
    /// Adds its links at `mounts`, and returns their shapes.
    pub(super) fn add_links(
        &self,
        model: &mut Model,
        mounts: impl Iterator<Item = Mount>,
        shapes: &mut ShapeCache,
    ) -> Result<Vec<(BodyId, Shape, Pose)>, Error> {
        let (robot, mut parts) = (self.robot, Vec::new());
        for (index, (described, mount)) in self.description.links.iter().zip(mounts).enumerate() {
            let kind = if index > 0 || robot.mount.is_some() {
                BodyKind::Link
            } else if robot.floating {
                BodyKind::FloatingBase
            } else {
                BodyKind::FixedBase
            };
            let body = model.push_body(&format!("{}.{}", robot.name, described.name), kind, mount)?;
            model.bodies[body.0].owner.clone_from(&robot.name);
            if index == 0 {
                model.name_body(&robot.name, body)?;
            }
            let drawn = if described.visuals.is_empty() { &described.collisions } else { &described.visuals };
            model.visuals.extend(drawn.iter().map(|part| Visual {
                body,
                pose: part.pose,
                geometry: part.geometry.clone(),
                color: part.color,
            }));
            for part in &described.collisions {
                let warn =
                    |text: String| model.warnings.push(format!("link \"{}\": {text}", model.bodies[body.0].name));
                parts.extend(
                    shapes
                        .shape(&part.geometry, self.robot.convex.then_some(true), warn)
                        .map(|shape| (body, shape, part.pose)),
                );
            }
        }
        Ok(parts)
    }

    pub(super) fn add_joints(&self, model: &mut Model, mechanism: usize) -> Result<(), Error> {
        let (description, first) = (&self.description, model.joints.len());
        let given = self.robot.joints.resolve("joints", description)?;
        let whole = &model.mechanisms[mechanism];
        let remaining = whole.joints.end - first;
        let (positions, dofs) = (whole.positions.end - remaining, whole.dofs.end - remaining);
        let moving_index =
            |joint: usize| description.joints[..joint].iter().filter(|joint| joint.kind != JointKind::Fixed).count();
        let start = |joint: &stiction_urdf::Joint, index: usize| {
            given[index].unwrap_or(joint.range.map_or(0.0, |[lower, upper]| 0.0_f64.clamp(lower, upper)))
        };
        for (index, joint) in description.moving_joints().enumerate() {
            let led = joint.mimic.map(|mimic| {
                mimic.multiplier * start(&description.joints[mimic.leader], moving_index(mimic.leader)) + mimic.offset
            });
            let position = led.unwrap_or(start(joint, index));
            if let Some(stated) = given[index].filter(|stated| (stated - position).abs() > 1e-6) {
                return Err(Error(format!(
                    "`joints.{}` is {stated}, but the joint that it mimics puts it at {position}",
                    joint.name
                )));
            }
            // A follower's range is its leader's: two that disagreed would lock both.
            let range = joint.range.filter(|_| led.is_none()).unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
            let name = format!("{}.{}", self.robot.name, joint.name);
            if position < range[0] || position > range[1] {
                model.warnings.push(format!(
                    "joint \"{name}\" starts at {position}, outside its range of {} to {}",
                    range[0], range[1]
                ));
            }
            model.initial.positions[positions + index] = position;
            model.initial.drives.push(Drive { target: position, ..Drive::default() });
            model.initial.joint_impulses.push(Default::default());
            model.joints.push(JointData {
                name,
                owner: self.robot.name.clone(),
                mechanism,
                position: positions + index,
                dof: dofs + index,
                slides: joint.kind == JointKind::Prismatic,
                range,
                effort: joint.effort.unwrap_or(f64::INFINITY),
                damping: joint.damping,
                friction: joint.friction,
                coupling: joint.mimic.map(|mimic| Coupling {
                    leader: first + moving_index(mimic.leader),
                    multiplier: mimic.multiplier,
                    offset: mimic.offset,
                }),
                gravity_compensation: false,
                waypoints: None,
            });
        }
        Ok(())
    }

    /// Fails if some motion of the robot has no inertia.
    pub(super) fn check_inertia(&self, model: &Model) -> Result<(), Error> {
        let mechanism = model.bodies[self.bodies.start].mount.mechanism;
        let (mechanism, mut kinematics, mut matrix) = (&model.mechanisms[mechanism], Kinematics::default(), Vec::new());
        dynamics::forward_kinematics(
            &mechanism.tree,
            &model.initial.positions[mechanism.positions.clone()],
            &mut kinematics,
        );
        dynamics::mass_matrix(&mechanism.tree, &kinematics, &mut Workspace::default(), &mut matrix);
        let Err(failure) = dynamics::factorize(mechanism.tree.topology(), &mut matrix) else { return Ok(()) };
        let what = match failure.dof.checked_sub(mechanism.tree.topology().base_dofs()) {
            None => "the floating base".into(),
            Some(index) => match self
                .joints
                .clone()
                .zip(self.description.moving_joints())
                .find(|own| own.0 == mechanism.joints.start + index)
            {
                Some((_, joint)) => format!("joint \"{}\"", joint.name),
                // It is another robot's joint, which reports it.
                None => return Ok(()),
            },
        };
        Err(Error(format!("{what} moves nothing with a positive inertia; give its link an <inertial>")))
    }
}
