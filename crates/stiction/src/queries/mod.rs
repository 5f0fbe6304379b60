//! What can be asked of a simulation with no step.

mod collisions;
mod inverse_kinematics;
mod joint_space;
mod measures;
mod momentum;
mod proximity;

pub use collisions::CollisionChecker;
pub use inverse_kinematics::{Goal, InverseKinematics};
pub use joint_space::Dynamics;
pub use proximity::{RayHit, Separation};
