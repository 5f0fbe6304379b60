//! The constant description of a kinematic tree.

use crate::{Inertia, Pose, Topology};
use nalgebra::{Matrix3, Unit, Vector3};
use std::sync::Arc;

/// A joint with one degree of freedom. Its axis is in the link's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Joint {
    /// Turns about the axis, in radians.
    Revolute(Unit<Vector3<f64>>),
    /// Slides along the axis, in metres.
    Prismatic(Unit<Vector3<f64>>),
    /// Axis 0, 1 or 2 of a ball joint, which is three links in a row with one pose. Their positions are
    /// its rotation vector and their velocities its angular velocity in its own axes, so it has no gimbal lock.
    Spherical(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct JointFrame {
    pub joint: Joint,
    pub parent_from_joint: Pose,
    /// The link before the whole joint: the parent, except on a ball joint's later axes.
    pub carrier: usize,
    /// Rodrigues' formula with the placement multiplied in: the rotation from link to parent is
    /// `terms[0] + terms[1] sin q + terms[2] cos q`.
    pub terms: [Matrix3<f64>; 3],
}

/// A link's inertia in the form that is cheapest to rotate.
#[derive(Clone, Debug)]
pub(crate) struct LocalInertia {
    pub mass: f64,
    pub center: Vector3<f64>,
    pub about_center: Matrix3<f64>,
}

impl From<Inertia> for LocalInertia {
    fn from(inertia: Inertia) -> Self {
        Self { mass: inertia.mass(), center: inertia.center(), about_center: inertia.about_center() }
    }
}

/// Links joined by one-axis joints, on a fixed or floating root.
#[derive(Clone, Debug)]
pub struct Tree {
    topology: Arc<Topology>,
    pub(crate) fixed_root: Option<Pose>,
    /// The joint of link `i + 1`.
    pub(crate) joints: Vec<JointFrame>,
    pub(crate) inertias: Vec<LocalInertia>,
}

impl Tree {
    /// A root that is fixed in the world at `pose`.
    pub fn fixed(pose: Pose, inertia: Inertia) -> Self {
        Self::with_root(Some(pose), inertia)
    }

    /// A root that moves freely.
    pub fn floating(inertia: Inertia) -> Self {
        Self::with_root(None, inertia)
    }

    fn with_root(fixed_root: Option<Pose>, inertia: Inertia) -> Self {
        let topology = Arc::new(Topology::new(fixed_root.is_none()));
        Self { topology, fixed_root, joints: Vec::new(), inertias: vec![inertia.into()] }
    }

    /// Adds a link whose frame lies at `parent_from_joint` when its joint is at zero, and returns
    /// its index. `inertia` is in the link's frame.
    ///
    /// # Panics
    /// If `parent` does not exist, or a ball joint's axis does not hang on the one before it.
    pub fn add_link(&mut self, parent: usize, parent_from_joint: Pose, joint: Joint, inertia: Inertia) -> usize {
        let placement = parent_from_joint.rotation.matrix();
        let (axis, carrier) = match joint {
            Joint::Revolute(axis) | Joint::Prismatic(axis) => (axis, parent),
            Joint::Spherical(0) => (Vector3::x_axis(), parent),
            Joint::Spherical(index) => {
                let before = self
                    .joints
                    .last()
                    .filter(|last| last.joint == Joint::Spherical(index - 1) && parent == self.joints.len());
                (Vector3::ith_axis(index), before.expect("a ball joint's axes follow each other").carrier)
            }
        };
        let along = placement * axis.into_inner() * axis.transpose();
        let terms = [along, placement * axis.cross_matrix(), placement - along];
        let link = Arc::make_mut(&mut self.topology).add_link(parent);
        self.joints.push(JointFrame { joint, parent_from_joint, carrier, terms });
        self.inertias.push(inertia.into());
        link
    }

    /// Adds mass to a link, given in the link's frame: this is how a fixed joint is merged.
    pub fn add_inertia(&mut self, link: usize, inertia: Inertia) {
        let mut sum = self.inertia(link);
        sum += inertia;
        self.inertias[link] = sum.into();
    }

    /// Moves a fixed root. A floating one has its place in the positions.
    pub fn shift_root(&mut self, shift: &Vector3<f64>) {
        self.fixed_root.iter_mut().for_each(|root| root.translation.vector += shift);
    }

    /// Puts a fixed root at a pose.
    pub fn place_root(&mut self, pose: Pose) {
        self.fixed_root = self.fixed_root.map(|_| pose);
    }

    /// A link's inertia in its own frame.
    pub fn inertia(&self, link: usize) -> Inertia {
        let local = &self.inertias[link];
        Inertia::new(local.mass, local.center, local.about_center)
    }

    /// The connectivity.
    #[inline(always)]
    pub fn topology(&self) -> &Arc<Topology> {
        &self.topology
    }

    /// The length of a position vector.
    #[inline]
    pub fn positions(&self) -> usize {
        self.dofs() + usize::from(self.fixed_root.is_none())
    }

    /// The length of a velocity vector.
    #[inline]
    pub fn dofs(&self) -> usize {
        self.topology.dofs()
    }
}
