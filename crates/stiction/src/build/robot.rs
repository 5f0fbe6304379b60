//! Robots.

use super::controller::apply_waypoints;
use super::{DEFAULT_FRICTION, Surface};
use crate::error::{finite, finite_pose};
use crate::model::{Coupling, JointData, Mount};
use crate::{
    BodyId, BodyKind, Drive, Error, Hull, JointImpedance, Model, Motion, PerJoint, Pose, RobotTree, Shape, Visual,
    Waypoint,
};
use std::collections::HashMap;
use std::sync::Arc;
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};
use stiction_urdf::{Description, Geometry, JointKind, Mesh};

/// A robot, with its state at time zero.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Robot {
    /// Unique among bodies and robots.
    pub name: String,
    /// Its links and joints.
    pub description: Arc<Description>,
    /// Whether its root link is free. It is fixed by default.
    pub floating: bool,
    /// Its root link in the world.
    pub pose: Pose,
    /// A floating root's velocity and angular velocity, in world axes.
    pub velocity: Motion,
    /// Of all its links; 0.8 by default.
    pub friction: f64,
    /// Of all its links; 0 by default.
    pub restitution: f64,
    /// Whether links that share no joint collide with each other. They do not by default.
    pub self_collision: bool,
    /// The joints' positions. By default zero, moved into each joint's range.
    pub joints: PerJoint,
    /// Without one, the joints are limp.
    pub controller: Option<JointImpedance>,
    /// The controller's targets over time.
    pub waypoints: Vec<Waypoint>,
}

/// The shape of each mesh, which robots of one description share.
#[derive(Default)]
pub(super) struct ShapeCache(HashMap<*const Mesh, Shape>);

impl Robot {
    /// Fixed at the origin, with no controller.
    pub fn new(name: impl Into<String>, description: impl Into<Arc<Description>>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            floating: false,
            pose: Pose::identity(),
            velocity: Motion::ZERO,
            friction: DEFAULT_FRICTION,
            restitution: 0.0,
            self_collision: false,
            joints: PerJoint::default(),
            controller: None,
            waypoints: Vec::new(),
        }
    }

    /// Sets the controller.
    pub fn with_controller(self, controller: JointImpedance) -> Self {
        Self { controller: Some(controller), ..self }
    }

    pub(super) fn add_to(&self, model: &mut Model, shapes: &mut ShapeCache) -> Result<(), Error> {
        finite_pose(&self.pose).and(finite("velocity", &self.velocity.to_array()))?;
        if !self.floating && self.velocity != Motion::ZERO {
            return Err(Error("a fixed base cannot have a `velocity` or an `angular_velocity`".into()));
        }
        let RobotTree { mut tree, links } = if self.floating {
            RobotTree::floating(&self.description)
        } else {
            RobotTree::fixed(&self.description, self.pose)
        };
        let mut root = Pose::identity();
        if self.floating && tree.topology().links() == 1 {
            (tree, root) = super::body::centred_tree(&tree.inertia(0));
        }
        let topology = tree.topology().clone();
        let mechanism = model.push_mechanism(&self.name, tree);
        if self.floating {
            model.initial.place(&model.mechanisms[mechanism], &root, &self.pose, &self.velocity);
        }

        let mut parts = Vec::new();
        for (index, (described, (link, offset))) in self.description.links.iter().zip(links).enumerate() {
            let kind = if index > 0 {
                BodyKind::Link
            } else if self.floating {
                BodyKind::FloatingBase
            } else {
                BodyKind::FixedBase
            };
            let body = model.push_body(
                &format!("{}.{}", self.name, described.name),
                kind,
                Mount { mechanism, link, offset: root * offset },
            )?;
            if index == 0 {
                model.name_body(&self.name, body)?;
            }
            let drawn = if described.visuals.is_empty() { &described.collisions } else { &described.visuals };
            model.visuals.extend(drawn.iter().map(|part| Visual {
                body,
                pose: part.pose,
                geometry: part.geometry.clone(),
                color: part.color,
            }));
            for part in &described.collisions {
                parts.extend(shapes.shape(&part.geometry, body, model).map(|shape| (body, shape, part.pose)));
            }
        }
        let meet =
            |a: usize, b: usize| self.self_collision && a != b && topology.parent(a) != b && topology.parent(b) != a;
        model.push_colliders(parts, Surface { friction: self.friction, restitution: self.restitution }, meet)?;

        self.add_joints(model, mechanism)?;
        self.check_inertia(model, mechanism)?;
        let Some(controller) = &self.controller else {
            return if self.waypoints.is_empty() { Ok(()) } else { Err(Error("waypoints need a `controller`".into())) };
        };
        model.mechanisms[mechanism].gravity_compensation = controller.gravity_compensation.unwrap_or(!self.floating);
        controller.apply(model, &self.description).map_err(|error| error.within("controller"))?;
        apply_waypoints(&self.waypoints, model, &self.description)
    }

    fn add_joints(&self, model: &mut Model, mechanism: usize) -> Result<(), Error> {
        let (description, first) = (&self.description, model.joints.len());
        let given = self.joints.resolve("joints", description)?;
        let (positions, dofs) = (
            model.mechanisms[mechanism].positions.end - given.len(),
            model.mechanisms[mechanism].dofs.end - given.len(),
        );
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
            let name = format!("{}.{}", self.name, joint.name);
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
                waypoints: None,
            });
        }
        Ok(())
    }

    /// Fails if some motion of the robot has no inertia.
    fn check_inertia(&self, model: &Model, mechanism: usize) -> Result<(), Error> {
        let (mechanism, mut kinematics, mut matrix) = (&model.mechanisms[mechanism], Kinematics::default(), Vec::new());
        dynamics::forward_kinematics(
            &mechanism.tree,
            &model.initial.positions[mechanism.positions.clone()],
            &mut kinematics,
        );
        dynamics::mass_matrix(&mechanism.tree, &kinematics, &mut Workspace::default(), &mut matrix);
        dynamics::factorize(mechanism.tree.topology(), &mut matrix).map_err(|failure| {
            let joint = failure
                .dof
                .checked_sub(mechanism.tree.topology().base_dofs())
                .and_then(|joint| self.description.moving_joints().nth(joint));
            let what = joint.map_or("the floating base".into(), |joint| format!("joint \"{}\"", joint.name));
            Error(format!("{what} moves nothing with a positive inertia; give its link an <inertial>"))
        })
    }
}

impl ShapeCache {
    /// `None`, with a warning, for a geometry with no volume.
    fn shape(&mut self, geometry: &Geometry, body: BodyId, model: &mut Model) -> Option<Shape> {
        let mut warn = |text: String| model.warnings.push(format!("link \"{}\": {text}", model.bodies[body.0].name));
        let shape = match *geometry {
            Geometry::Sphere(radius) => Ok(Shape::Sphere { radius }),
            Geometry::Box(size) => Ok(Shape::Box { size }),
            Geometry::Capsule(radius, length) => Ok(Shape::Capsule { radius, length }),
            Geometry::Cylinder(radius, length) => Ok(Shape::Cylinder { radius, length }),
            Geometry::Mesh(ref mesh) if self.0.contains_key(&Arc::as_ptr(mesh)) => {
                return self.0.get(&Arc::as_ptr(mesh)).cloned();
            }
            Geometry::Mesh(ref mesh) => Hull::new(&mesh.vertices).map(|hull| {
                warn("its mesh collides as its convex hull".into());
                self.0.entry(Arc::as_ptr(mesh)).or_insert(Shape::Hull(Arc::new(hull))).clone()
            }),
            _ => return None,
        };
        shape
            .and_then(|shape| shape.validate().map(|()| shape))
            .map_err(|cause| warn(format!("a <collision> is left out: {cause}")))
            .ok()
    }
}
