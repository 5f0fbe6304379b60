//! Internal to Stiction, with no stable API: use the crate `stiction`.
//!
//! Rigid-body dynamics of kinematic trees.
//!
//! Every spatial quantity is in world axes and is taken about one point per tree, the origin of its
//! root link. No pass then transforms between links, and precision holds far from the world's origin.
//!
//! A floating base has seven positions, `x y z qx qy qz qw`, and six velocities: that of the root
//! link's origin, then the angular velocity, both in world axes. Every other link adds one of each.
//!
//! ```
//! use stiction_dynamics::{self as dynamics, Inertia, Joint, Kinematics, Pose, Tree, Workspace};
//! use nalgebra::{Matrix3, Vector3};
//!
//! // A level pendulum: 2 kg at 0.5 m from a hinge about y.
//! let mut tree = Tree::fixed(Pose::identity(), Inertia::ZERO);
//! let bob = Inertia::new(2.0, Vector3::new(0.5, 0.0, 0.0), Matrix3::zeros());
//! tree.add_link(0, Pose::identity(), Joint::Revolute(Vector3::y_axis()), bob);
//!
//! let (mut kinematics, mut workspace) = (Kinematics::default(), Workspace::default());
//! dynamics::forward_kinematics(&tree, &[0.0], &mut kinematics);
//! let (gravity, mut torque) = (Vector3::new(0.0, 0.0, -9.81), [0.0]);
//! dynamics::inverse_dynamics(&tree, &kinematics, &[0.0], &[0.0], &gravity, &mut workspace, &mut torque);
//! assert!((torque[0] + 9.81).abs() < 1e-12);
//! ```

mod aba;
mod crba;
mod factor;
mod gyroscopic;
mod jacobian;
mod kinematics;
mod rnea;
mod rnea_derivatives;
mod spatial;
mod topology;
mod tree;

pub use aba::{Articulation, articulate, forward_dynamics, solve_articulated};
pub use crba::{composite_matrix, mass_matrix};
pub use factor::{NotPositiveDefinite, factorize, inverse_mass, multiply, multiply_base, solve, solve_base, to_dense};
pub use gyroscopic::{COARSE_TURN, midpoint_parts, torque_free_spin, tumble};
pub use jacobian::{jacobian, joint_forces, link_twists};
pub use kinematics::{Kinematics, forward_kinematics, integrate};
pub use rnea::{bias_forces, gravity_forces, inverse_dynamics, link_motions};
pub use rnea_derivatives::Moving;
pub use spatial::{Force, GeneralInertia, Inertia, Motion, Pose, SpatialInertia};
pub use topology::Topology;
pub use tree::{Joint, Tree};

/// Buffers for the dynamics algorithms, which allocate nothing once it has seen the largest tree.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    twists: Vec<Motion>,
    accelerations: Vec<Motion>,
    wrenches: Vec<Force>,
    composites: Vec<Inertia>,
    articulated: Vec<GeneralInertia>,
    articulations: Vec<Articulation>,
}
