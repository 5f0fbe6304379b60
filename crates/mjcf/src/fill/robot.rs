//! Bodies as a robot's links.
//!
//! Each axis of a joint carries a link, at the joint's anchor. Those before a body's last axis are implied, and so is that
//! one if the anchor is not the body's origin. A free joint makes the robot float, unless it has a spring, a damper, an
//! armature or friction: then it is six joints on a fixed root.

use super::Filler;
use crate::Vector;
use crate::spec::{self, JointKind, Target};
use std::collections::HashMap;
use std::ops::Range;
use stiction::nalgebra::{Unit, UnitQuaternion};
use stiction::urdf::{self, Description, Link, Mimic};
use stiction::{Builder, JointDynamics, MjcfTraits, Motion, PerJoint, Pose, Robot};

const AXES: [&str; 6] = ["x", "y", "z", "rx", "ry", "rz"];

/// Those of a joint's axes in a robot.
pub(crate) fn axis_names(joint: &spec::Joint) -> Vec<String> {
    match joint.kind.sizes()[1] {
        1 => vec![joint.name.clone()],
        count => AXES[6 - count..].iter().map(|axis| format!("{}.{axis}", joint.name)).collect(),
    }
}

/// The positions of the six joints that stand for a free one.
pub(super) fn coordinates(pose: &Pose) -> [f64; 6] {
    Motion::new(pose.translation.vector, UnitQuaternion::from_rotation_matrix(&pose.rotation).scaled_axis()).to_array()
}

fn set(values: &mut PerJoint, name: &str, value: f64) {
    if let (PerJoint::Named(entries), true) = (values, value != 0.0) {
        entries.push((name.into(), value));
    }
}

/// A robot while its links are added.
struct Growth {
    description: Description,
    dynamics: JointDynamics,
    start: PerJoint,
    /// Each of the spec's joints, by its last axis among the description's.
    places: HashMap<usize, usize>,
}

impl Growth {
    fn push(&mut self, joint: urdf::Joint, link: Link) -> usize {
        self.description.joints.push(joint);
        self.description.links.push(link);
        self.description.joints.len()
    }
}

impl Filler<'_> {
    fn implied(&mut self, name: &str) -> Link {
        let mut link = Link::new(self.taken.take(name, "_"));
        (link.implied, link.has_inertial) = (true, true);
        link
    }

    fn link(&mut self, body: usize, builder: &mut Builder) -> Link {
        let own = &self.spec.bodies[body];
        let mut link = Link::new(&own.name);
        link.has_inertial = true;
        link.inertial.mass = own.inertia.mass();
        link.inertial.center = own.inertia.center();
        link.inertial.inertia = own.inertia.about_center();
        own.geoms.iter().for_each(|&geom| self.add_geom(geom, &mut link, builder));
        link
    }

    /// The most that a joint's motor gives. Under a controller, that is what its actuators could.
    fn effort(&self, joint: usize) -> Option<f64> {
        let size = |[lower, upper]: [f64; 2]| lower.abs().max(upper.abs());
        let own =
            self.spec.joints[joint].passive.effort.map(size).filter(|_| self.spec.joints[joint].kind.sizes() == [1, 1]);
        let actuators = self.spec.actuators.iter().filter(|own| own.target == Target::Joint(joint)).map(|own| {
            let by_control = own
                .law
                .control_range
                .filter(|_| own.law.bias == [0.0; 3])
                .map(|range| size(range) * own.law.gain[0].abs());
            own.law.force_range.map(size).into_iter().chain(by_control).fold(f64::INFINITY, f64::min)
                * own.law.gear.abs()
        });
        let driven = self.controlled.contains(&self.spec.joints[joint].body).then(|| actuators.sum::<f64>());
        own.into_iter().chain(driven.filter(|&sum| sum > 0.0 && sum.is_finite())).reduce(f64::min)
    }

    /// Adds a joint's axes, each with an implied link, and returns the last of those.
    fn add_axes(&mut self, index: usize, mut parent: usize, origin: Pose, growth: &mut Growth) -> usize {
        let own = &self.spec.joints[index];
        let options = &self.spec.options;
        let names = axis_names(own);
        let passive = own.passive;
        let unless = |flag: &str, value: f64| if options.has(flag) { value } else { 0.0 };
        let written = coordinates(&(self.options.pose * self.spec.bodies[own.body].pose));
        for (axis, name) in (6 - names.len()..).zip(&names) {
            let (kind, direction) = match own.kind {
                JointKind::Hinge => (urdf::JointKind::Revolute, own.axis),
                JointKind::Slide => (urdf::JointKind::Prismatic, own.axis),
                _ if axis < 3 => (urdf::JointKind::Prismatic, Vector::ith(axis, 1.0)),
                _ => (urdf::JointKind::Spherical, Vector::ith(axis - 3, 1.0)),
            };
            let mut joint = urdf::Joint::new(name, kind, parent);
            joint.origin = if *name == names[0] { origin } else { Pose::identity() };
            joint.axis = Unit::new_normalize(direction);
            joint.range = passive.range.filter(|_| names.len() == 1 && options.has("limit"));
            joint.effort_limit = self.effort(index);
            joint.damping = unless("damper", passive.damping);
            joint.friction = unless("frictionloss", passive.friction);
            joint.floating = own.kind == JointKind::Free;
            set(&mut growth.dynamics.armature, name, passive.armature);
            set(&mut growth.dynamics.stiffness, name, unless("spring", passive.stiffness));
            set(&mut growth.dynamics.rest, name, if joint.floating { written[axis] } else { own.rest });
            set(&mut growth.start, name, if joint.floating { written[axis] } else { own.reference });
            if !self.has_shapes {
                joint.range = None;
            }
            parent = growth.push(joint, self.implied(name));
        }
        growth.places.insert(index, parent - 1);
        parent
    }

    /// `origin` is where it is written in its parent link. Returns its own link.
    fn add_body(
        &mut self,
        body: usize,
        mut parent: usize,
        mut origin: Pose,
        growth: &mut Growth,
        builder: &mut Builder,
    ) -> usize {
        let own = &self.spec.bodies[body];
        for &index in &own.joints {
            let joint = &self.spec.joints[index];
            let motion = joint.axis * -joint.reference;
            let back =
                if joint.kind == JointKind::Slide { Pose::from(motion) } else { Pose::new(Vector::zeros(), motion) };
            parent = self.add_axes(index, parent, origin * Pose::from(joint.anchor) * back, growth);
            origin = Pose::from(-joint.anchor);
        }
        let link = self.link(body, builder);
        if !own.joints.is_empty() && origin == Pose::identity() {
            growth.description.links[parent] = link;
            return parent;
        }
        let mut weld = urdf::Joint::new(format!("{} weld", own.name), urdf::JointKind::Fixed, parent);
        weld.origin = origin;
        growth.push(weld, link)
    }

    /// Under a controller, a joint that an equality ties to another follows that one, and has no motor.
    fn add_mimics(&mut self, growth: &mut Growth) {
        for (index, tendon) in self.spec.tendons.iter().enumerate().filter(|(_, tendon)| tendon.is_coupling) {
            let mut terms = [tendon.joints[0], tendon.joints[1]];
            let is_driven = |joint: usize| self.spec.actuators.iter().any(|own| own.target == Target::Joint(joint));
            // The one that an actuator drives leads; or else the earlier.
            terms.sort_by_key(|term| (!is_driven(term.0), term.0));
            let [Some(&leader), Some(&follower)] = terms.map(|term| growth.places.get(&term.0)) else { continue };
            let joints = &mut growth.description.joints;
            let is_taken = joints.iter().any(|joint| joint.mimic.is_some_and(|mimic| mimic.leader == follower));
            if !is_taken && joints[leader].mimic.is_none() && joints[follower].mimic.is_none() {
                let length = tendon.passive.range.map_or(0.0, |range| range[0]);
                joints[follower].mimic = Some(Mimic::new(leader, -terms[0].1 / terms[1].1, length / terms[1].1));
                self.mimics[index] = true;
            }
        }
    }

    /// It has no name yet. Planes and height fields go to the builder, as bodies.
    pub(super) fn robot(&mut self, bodies: Range<usize>, builder: &mut Builder) -> Robot {
        let spec = self.spec;
        let first = &spec.bodies[bodies.start];
        let is_alone = bodies.start == 0 || spec.bodies[bodies.end - 1].top == bodies.start;
        let free = |body: usize| {
            spec.bodies[body].joints.first().map(|&joint| &spec.joints[joint]).filter(|own| own.kind == JointKind::Free)
        };
        let floats = is_alone
            && free(bodies.start).is_some_and(|spec::Joint { passive, response, .. }| {
                response.is_none()
                    && [passive.stiffness, passive.damping, passive.armature, passive.friction] == [0.0; 4]
            });
        let is_root = floats || (is_alone && first.joints.is_empty());
        let pose = if is_alone && (floats || free(bodies.start).is_none()) {
            self.options.pose * first.pose
        } else {
            Pose::identity()
        };
        let root =
            if is_root { self.link(bodies.start, builder) } else { self.implied(&format!("{}_base", first.name)) };
        let mut growth = Growth {
            description: Description::new(&first.name, root),
            dynamics: Default::default(),
            start: Default::default(),
            places: HashMap::new(),
        };
        let mut links = HashMap::from([(bodies.start, 0)]);
        for body in bodies.clone().skip(usize::from(is_root)) {
            let own = &spec.bodies[body];
            let (parent, origin) = match free(body) {
                Some(_) => (0, pose.inverse()),
                None if own.parent == 0 => (0, pose.inv_mul(&(self.options.pose * own.pose))),
                None => (links[&own.parent], own.pose),
            };
            links.insert(body, self.add_body(body, parent, origin, &mut growth, builder));
        }
        if self.controlled == bodies {
            self.add_mimics(&mut growth);
        }
        self.floats[bodies.start] = floats;

        let mut traits = MjcfTraits::default();
        traits.prefix.clone_from(&self.options.prefix);
        traits.parents_collide = !spec.options.has("filterparent");
        let lifted = spec.bodies[bodies]
            .iter()
            .filter(|body| body.gravcomp != 0.0 && (spec.options.has("spring") || spec.options.has("damper")));
        traits.lifted = lifted.map(|body| (body.name.clone(), body.gravcomp)).collect();
        let mut robot = Robot::new("", growth.description);
        (robot.floating, robot.pose) = (floats, pose);
        (robot.dynamics, robot.joints) = (growth.dynamics, growth.start);
        robot.self_collision = true;
        robot.convex = (!self.options.as_drawn).then_some(true);
        robot.mjcf = Some(traits);
        robot
    }
}
