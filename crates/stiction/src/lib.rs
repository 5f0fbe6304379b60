//! Simulation of robots in contact, under the exact Signorini-Coulomb law.
//!
//! A [`Builder`] makes a constant [`Model`]. A [`Simulation`] steps it, and its [`State`] is an exact
//! snapshot. Units are SI and z is up.
//!
//! ```
//! use stiction::{Body, Builder, Ground, Mass, Shape, Simulation};
//!
//! let cube = Body::new("cube", Shape::Box { size: [0.1; 3].into() }, Mass::Total(2.0)).at([0.0, 0.0, 0.3]);
//! let model = Builder::default().with_ground(Ground::default()).with_body(cube).build()?;
//! let cube = model.body("cube")?;
//!
//! let mut simulation = Simulation::new(model);
//! while simulation.time() < 1.0 {
//!     assert!(simulation.step()?.converged());
//! }
//! assert!((simulation.pose(cube).translation.z - 0.05).abs() < 1e-6);
//! assert!((simulation.contact_wrench(cube).linear.z - 2.0 * 9.81).abs() < 1e-3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod build;
mod connection;
mod contact_law;
mod contacts;
mod control;
mod error;
mod flexible;
mod identity;
mod inverse_kinematics;
mod joint_space;
mod model;
mod overrides;
mod report;
mod robot_tree;
mod sensor;
mod simulation;
mod snapshot;
mod state;
mod step;

pub use batch::{Batch, Command, Rollout, Trajectories};
pub use build::{
    Body, Builder, CartesianImpedance, Connection, Control, Flexible, Ground, JointControl, JointDynamics, LinkPose,
    Mass, PairRule, PerJoint, Region, Robot, Sensor, Trajectory, Waypoint,
};
pub use connection::{ConnectionId, ConnectionKind};
pub use contacts::{Contact, ContactMode};
pub use control::{CartesianDrive, CartesianId, Controller, Drive, DriveMode};
pub use error::{Diverged, Error};
pub use flexible::Tetrahedra;
pub use inverse_kinematics::Goal;
pub use model::{BodyId, BodyKind, JointId, Model, Visual};
pub use report::{StageTimes, StepReport};
pub use robot_tree::RobotTree;
pub use sensor::{Reading, SensorId, SensorKind};
pub use simulation::Simulation;
pub use state::State;
pub use step::{Inspection, StepProblem};

pub use nalgebra;
pub use stiction_collision::{Dish, Field, FieldShape, Hull, Shape, Thread, TriangleMesh};
pub use stiction_dynamics::{self as dynamics, Force, Motion, Pose};
pub use stiction_solver::{self as solver, Method, Outcome, Settings as SolverSettings, TreeSolve};
pub use stiction_urdf as urdf;

type Vector = nalgebra::Vector3<f64>;

/// The pose with a position and URDF's fixed-axis roll, pitch and yaw.
pub fn pose(position: [f64; 3], [roll, pitch, yaw]: [f64; 3]) -> Pose {
    Pose::from_parts(position.into(), nalgebra::Rotation3::from_euler_angles(roll, pitch, yaw))
}
