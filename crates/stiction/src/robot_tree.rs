//! A robot description as a kinematic tree.

use crate::{Pose, Vector};
use stiction_dynamics::{Inertia, Joint, Tree};
use stiction_urdf::{Description, JointKind, Link};

/// A [`Tree`] for the functions of [`stiction_dynamics`]. Links on fixed joints are merged
/// into their parents, and the joints are in the order of [`Description::moving_joints`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RobotTree {
    /// The tree.
    pub tree: Tree,
    /// For each link of the description, the tree's link that carries it, and its pose there.
    pub links: Vec<(usize, Pose)>,
}

pub(crate) fn inertia(link: &Link) -> Inertia {
    Inertia::new(link.inertial.mass, link.inertial.center, link.inertial.inertia)
}

impl RobotTree {
    /// With the root link fixed at `pose`.
    pub fn fixed(description: &Description, pose: Pose) -> Self {
        Self::grow(description, Tree::fixed(pose, inertia(&description.links[0])))
    }

    /// With a free root link.
    pub fn floating(description: &Description) -> Self {
        Self::grow(description, Tree::floating(inertia(&description.links[0])))
    }

    fn grow(description: &Description, mut tree: Tree) -> Self {
        let links = Self::extend(&mut tree, description, (0, Pose::identity()));
        Self { tree, links }
    }

    /// Adds a robot to `tree`, with its root at `pose` on `link`. Returns the places of its links.
    pub(crate) fn weld(tree: &mut Tree, description: &Description, link: usize, pose: Pose) -> Vec<(usize, Pose)> {
        tree.add_inertia(link, inertia(&description.links[0]).transformed(&pose));
        Self::extend(tree, description, (link, pose))
    }

    fn extend(tree: &mut Tree, description: &Description, root: (usize, Pose)) -> Vec<(usize, Pose)> {
        let mut links = vec![root];
        for (joint, child) in description.joints.iter().zip(&description.links[1..]) {
            let (carrier, offset) = links[joint.parent];
            let origin = offset * joint.origin;
            let motion = match joint.kind {
                JointKind::Revolute => Joint::Revolute(joint.axis),
                JointKind::Prismatic => Joint::Prismatic(joint.axis),
                JointKind::Spherical => Joint::Spherical(joint.axis.iamax()),
                _ => {
                    tree.add_inertia(carrier, inertia(child).transformed(&origin));
                    links.push((carrier, origin));
                    continue;
                }
            };
            links.push((tree.add_link(carrier, origin, motion, inertia(child)), Pose::identity()));
        }
        links
    }
}

/// A free body's tree, whose origin is the centre of mass, and the body's own frame on it.
pub(crate) fn centred_tree(inertia: &Inertia) -> (Tree, Pose) {
    let tree = Tree::floating(Inertia::new(inertia.mass(), Vector::zeros(), inertia.about_center()));
    (tree, Pose::from(-inertia.center()))
}
