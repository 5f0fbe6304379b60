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
//! # Ok::<(), stiction::Error>(())
//! ```
//!
//! # What is stable
//!
//! All that this documentation shows, apart from the solvers beyond [`Method::PRODUCTION`]. That includes [`nalgebra`],
//! whose version changes only with a breaking release. Hidden items, and the crates from which types are re-exported
//! here, are internal.

mod batch;
mod builder;
mod changes;
mod derivatives;
mod drawing;
mod error;
mod focus;
mod forest;
mod ids;
mod memory;
mod model;
mod pool;
mod queries;
mod report;
mod robot_tree;
mod simulation;
mod snapshot;
mod state;
mod step;
mod unresolved;
mod vision;

pub use batch::{Batch, CommandMode, Rollout, Trajectories};
pub use builder::{
    Actuated, Actuator, Body, BodyPin, Builder, CartesianImpedance, Connection, ControlledLink, Controller, Flexible,
    Ground, JointControl, JointDynamics, Keyframe, LinkPose, Load, Mass, MotionWaypoint, PairRule, Part, PerJoint,
    PrescribedMotion, Region, Robot, Sensor, Site, Tendon, Waypoint,
};
#[doc(hidden)]
pub use builder::{MjcfTraits, SensorDetails, fits, prepared, weighed, weightless_links};
pub use derivatives::{Cotangents, Gradient, History, Linearization};
pub use error::{Diverged, Error, ErrorKind, Place};
pub use focus::{Focus, Tab};
pub use ids::{BodyId, JointId};
pub use model::camera::CameraId;
#[doc(hidden)]
pub use model::camera::Tracking;
pub use model::connection::{ConnectionId, ConnectionKind};
pub use model::contact_law::Material;
pub use model::flexible::Tetrahedra;
#[doc(hidden)]
pub use model::measurement::Measurement;
pub use model::sensor::{Reading, SensorId, SensorKind};
pub use model::tasks::CartesianId;
pub use model::{BodyKind, Model, Visual};
pub use queries::{CollisionChecker, Dynamics, Goal, InverseKinematics, MujocoDynamics, RayHit, Separation, ShapePair};
pub use report::{StageTimes, StepReport};
#[doc(hidden)]
pub use robot_tree::RobotTree;
pub use simulation::Simulation;
pub use simulation::contacts::{Contact, ContactMode};
#[doc(hidden)]
pub use simulation::{audience::Watcher, worst::WorstConstraint};
pub use state::State;
pub use state::amendments::JointParameter;
pub use state::drives::{CartesianDrive, Drive, DriveMode};
pub use step::traced::Differentiation;
#[doc(hidden)]
pub use step::{Inspection, StepProblem};
#[doc(hidden)]
pub use stiction_render::Smooth;
pub use stiction_render::{Image, Lens, Light};
#[doc(hidden)]
pub use unresolved::UnresolvedSteps;
pub use vision::Camera;
#[doc(hidden)]
pub use vision::triangles_of;

pub use nalgebra;
#[doc(inline)]
pub use stiction_collision::{Dish, Field, FieldShape, Heightfield, Hull, Shape, ShapeError, Thread, TriangleMesh};
#[doc(inline)]
pub use stiction_dynamics::{Force, Motion, Pose};
#[doc(inline)]
pub use stiction_solver::{Method, Outcome, Settings as SolverSettings};
#[doc(inline)]
pub use stiction_tape::DerivativeFlags;

/// Frictional contact problems that are given as matrices, in the two forms of the FCLIB collection. The crate
/// `stiction-fclib` reads and writes their files.
///
/// ```
/// use stiction::SolverSettings;
/// use stiction::solver::{LocalProblem, Solver, Sparse, StandardProblem};
///
/// // A point of 2 kg meets the floor at 1 m/s.
/// let delassus = Sparse::new(3, 3, (0..3).map(|axis| (axis, axis, 0.5)));
/// let problem = StandardProblem::Local(LocalProblem::new(delassus, vec![-1.0, 0.0, 0.0], vec![0.3])?);
/// let mut reactions = [0.0; 3];
/// let report = Solver::default().solve_standard(&problem, &SolverSettings::default(), &mut reactions, None);
/// assert!(report.converged() && (reactions[0] - 2.0).abs() < 1e-5);
/// # Ok::<(), stiction::solver::InvalidProblem>(())
/// ```
pub mod solver {
    #[doc(inline)]
    pub use stiction_solver::{
        GlobalProblem, InvalidProblem, Law, LocalProblem, Report, Solver, Sparse, StandardProblem, StandardSolution,
        UnknownSolver, Watch,
    };
}

/// URDF, xacro and mesh files, as the plain [`Description`](urdf::Description) that a [`Robot`] is made from.
pub mod urdf {
    #[doc(inline)]
    pub use stiction_urdf::{
        Description, Error, Geometry, Inertial, Joint, JointKind, Link, Mesh, Mimic, Part, Pixels, Projection,
        ReadOptions, Surface, Texture, VolumeMesh, Wrap,
    };
}

type Vector = nalgebra::Vector3<f64>;

/// A fuzzer gets smaller limits, so that whatever it still finds slow is something that they miss.
const SCALE: usize = if cfg!(fuzzing) { 1000 } else { 1 };

/// The pose with a position and URDF's fixed-axis roll, pitch and yaw.
pub fn pose(position: [f64; 3], [roll, pitch, yaw]: [f64; 3]) -> Pose {
    Pose::from_parts(position.into(), nalgebra::Rotation3::from_euler_angles(roll, pitch, yaw))
}

/// A pose as `x y z qx qy qz qw`, with `qw` not negative: as in rollouts, sensors' readings and CSV files.
pub fn pose_to_array(pose: &Pose) -> [f64; 7] {
    let place = pose.translation;
    let turn = nalgebra::UnitQuaternion::from_rotation_matrix(&pose.rotation).coords;
    let turn = turn * turn.w.signum();
    [place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]
}
