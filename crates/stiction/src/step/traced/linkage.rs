//! A tree's kinematics on the tape.
//!
//! A change of its positions displaces each link by a small twist ξ = Σ S dq, which carries the link's points and the axes
//! on it along. A shift of a floating base moves the tree's origin, and so nothing that is counted from there.

use super::screw::Screw;
use crate::model::{Mechanism, Mount};
use crate::{Model, Pose, Vector};
use std::cell::OnceCell;
use std::sync::Arc;
use stiction_dynamics::{Inertia, Kinematics, Topology};
use stiction_tape::{Frame, Inputs, Rotation, Scalar, Sum, Triple};

/// One of a tree's velocities, and its factor in a rate.
pub(super) type Term = (usize, Scalar);

/// A body whose mass is an input: its link, its inertia for each kilogram, and the change of its mass.
pub(super) struct Part {
    pub link: usize,
    pub inertia: Inertia,
    pub change: Scalar,
}

/// One mechanism at one pose.
pub(super) struct Linkage {
    pub model: Arc<Model>,
    pub index: usize,
    pub kinematics: Kinematics,
    /// As in [`Variables`](super::Variables), for its own degrees of freedom.
    pub positions: Vec<Scalar>,
    masses: Option<Inputs>,
    /// These are made when first needed: each link's ξ and the axis of its joint; the parts; and M as a tree matrix.
    links: OnceCell<Vec<[Screw; 2]>>,
    parts: OnceCell<Vec<Part>>,
    pub matrix: OnceCell<Vec<f64>>,
}

impl Linkage {
    /// `masses` are by body.
    pub fn new(
        model: &Arc<Model>,
        index: usize,
        kinematics: &Kinematics,
        positions: Vec<Scalar>,
        masses: Option<Inputs>,
    ) -> Self {
        Self {
            model: model.clone(),
            index,
            kinematics: kinematics.clone(),
            positions,
            masses,
            links: OnceCell::new(),
            parts: OnceCell::new(),
            matrix: OnceCell::new(),
        }
    }

    pub fn mechanism(&self) -> &Mechanism {
        &self.model.mechanisms[self.index]
    }

    pub fn topology(&self) -> &Arc<Topology> {
        self.mechanism().tree.topology()
    }

    fn links(&self) -> &[[Screw; 2]] {
        self.links.get_or_init(|| {
            let topology = self.topology();
            let axes = self.kinematics.axes();
            let mut links = Vec::with_capacity(topology.links());
            let turn = if topology.base_dofs() > 0 { Triple::of(&self.positions[3..]) } else { Triple::default() };
            links.push([Screw::torque(turn), Screw::default()]);
            for (link, joint) in (1..).zip(&self.model.joints[self.mechanism().joints.clone()]) {
                // The three links of a ball joint have one pose.
                let dof = topology.dof(link);
                let count = joint.ball_axis.map_or(1, |axis| if axis == 0 { 3 } else { 0 });
                let parent: Screw = links[topology.parent(link)][0];
                let own = (dof..dof + count)
                    .fold(parent, |sum, dof| sum.add_scaled(axes[dof].into(), self.positions[dof].at(0.0)));
                let axis = Screw::from(axes[dof]);
                let carrier = if joint.ball_axis.is_some() { own } else { parent };
                let linear =
                    axis.linear.add_cross(carrier.angular, axis.linear).add_cross(carrier.linear, axis.angular);
                links.push([own, Screw { linear, angular: axis.angular.add_cross(carrier.angular, axis.angular) }]);
            }
            links
        })
    }

    pub fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| {
            let model = &self.model;
            let mechanism = self.mechanism();
            let Some(masses) = self.masses else { return Vec::new() };
            let bodies = model
                .bodies()
                .skip(mechanism.body.0)
                .take_while(|body| model.bodies[body.0].mount.mechanism == self.index);
            let part = |body: crate::BodyId| {
                let data = &model.bodies[body.0];
                let mut pose = self.kinematics.poses()[data.mount.link] * data.mount.offset;
                pose.translation.vector -= self.kinematics.origin();
                // A single rigid body is scaled as a whole.
                let inertia =
                    if mechanism.is_single() { self.kinematics.inertias()[0] } else { data.inertia.transformed(&pose) };
                Part {
                    link: data.mount.link,
                    inertia: inertia * inertia.mass().recip(),
                    change: masses.scalar(body.0, 0.0),
                }
            };
            bodies.filter(|&body| model.mass(body) > 0.0).map(part).collect()
        })
    }

    pub fn origin(&self) -> Triple {
        let is_floating = self.topology().base_dofs() > 0;
        if is_floating { Triple::of(&self.positions) } else { Triple::default() }.at(self.kinematics.origin())
    }

    /// A point of a link that is now at `arm` from the origin.
    pub fn arm(&self, link: usize, arm: Vector) -> Triple {
        self.links()[link][0].at(arm.into()).at(arm)
    }

    /// A frame on a link, with its position from the origin.
    pub fn local_frame(&self, link: usize, offset: &Pose) -> Frame {
        let pose = self.kinematics.poses()[link] * offset;
        let position = self.arm(link, pose.translation.vector - self.kinematics.origin());
        Frame { position, rotation: Rotation { value: pose.rotation, turn: self.links()[link][0].angular } }
    }

    /// A mount's frame in the world.
    pub fn frame(&self, mount: &Mount) -> Frame {
        let frame = self.local_frame(mount.link, &mount.offset);
        let place = (self.kinematics.poses()[mount.link] * mount.offset).translation.vector;
        Frame { position: (self.origin() + frame.position).at(place), ..frame }
    }

    /// The mass of its first links, and their centre of mass from the origin.
    pub fn center(&self, links: usize) -> (Scalar, Triple) {
        let (mut mass, mut moment) = (Scalar::default(), Triple::default());
        for (link, inertia) in self.kinematics.inertias()[..links].iter().enumerate() {
            mass += inertia.mass();
            moment = moment.add_scaled(self.arm(link, inertia.center()), inertia.mass());
        }
        for part in self.parts().iter().filter(|part| part.link < links) {
            mass += part.change;
            moment = moment.add_scaled(part.inertia.center().into(), part.change);
        }
        (mass, if mass.value > 0.0 { moment * mass.recip() } else { moment })
    }

    /// The axis of a joint's degree of freedom.
    pub fn axis(&self, dof: usize) -> Screw {
        self.links()[dof + 1 - self.topology().base_dofs()][1]
    }

    /// The degrees of freedom of the joints that move a link.
    fn joints_of(&self, link: usize) -> impl Iterator<Item = usize> {
        self.topology().chain(link).iter().copied().skip(self.topology().base_dofs())
    }

    /// A link's twist, for the tree's own velocities.
    pub fn twist(&self, link: usize, velocity: impl Fn(usize) -> Scalar) -> Screw {
        let base = if self.topology().base_dofs() > 0 {
            Screw::of(&std::array::from_fn::<_, 6, _>(&velocity))
        } else {
            Screw::default()
        };
        self.joints_of(link).fold(base, |twist, dof| twist.add_scaled(self.axis(dof), velocity(dof)))
    }

    /// The terms of a wrench's power on a link.
    pub fn terms(&self, link: usize, wrench: Screw) -> impl Iterator<Item = Term> {
        let base = wrench.parts().into_iter().take(self.topology().base_dofs()).enumerate();
        base.chain(self.joints_of(link).map(move |dof| (dof, self.axis(dof).dot(wrench))))
    }

    /// Adds a wrench on a link to the tree's own forces.
    pub fn apply(&self, link: usize, wrench: Screw, forces: &mut [Sum]) {
        forces[..self.topology().base_dofs()]
            .iter_mut()
            .zip(wrench.parts())
            .for_each(|(force, part)| force.add(part, 1.0));
        for dof in self.joints_of(link) {
            let axis = self.axis(dof);
            forces[dof].add_dot(axis.linear, wrench.linear);
            forces[dof].add_dot(axis.angular, wrench.angular);
        }
    }
}
