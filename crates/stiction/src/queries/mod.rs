//! What can be asked of a simulation with no step.

mod collisions;
mod inverse_kinematics;
mod joint_space;
mod measures;
mod momentum;
mod mujoco;
mod proximity;
mod shape_pairs;

pub use collisions::CollisionChecker;
pub use inverse_kinematics::{Goal, InverseKinematics};
pub use joint_space::Dynamics;
pub use mujoco::MujocoDynamics;
pub use proximity::{RayHit, Separation};
pub use shape_pairs::ShapePair;
