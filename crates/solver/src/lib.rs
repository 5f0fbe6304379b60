//! Internal to Stiction, with no stable API: use the crate `stiction`.
//!
//! Solvers for the Signorini-Coulomb contact problem.
//!
//! A [`Problem`] asks for the velocity v and the impulses λ such that, for every constraint i,
//!
//! ```text
//! A v = b + Jᵀλ,    wᵢ = Jᵢ v + eᵢ + Rᵢ λᵢ,    λᵢ ∈ Kᵢ,    −(wᵢ + pᵢ) ∈ N_K(λᵢ)
//! ```
//!
//! K is a friction cone ([`Contact`]) or an interval ([`Row`]), e a bias, R a compliance, and
//! p = (μ‖w_t‖, 0, 0) De Saxcé's term, which makes the law exact instead of its convex relaxation. A [`Couple`] adds rolling
//! and torsional friction to some contacts.
//!
//! ```
//! use nalgebra::{Matrix3, Vector3};
//! use stiction_solver::{Contact, Port, Problem, Settings, Solution, Solver};
//!
//! // A 2 kg ball of radius 0.1 m meets the floor at 1 m/s.
//! let mut problem = Problem::default();
//! let inertia = Matrix3::from_diagonal_element(0.008);
//! let ball = problem.add_body(2.0, inertia, [0.0, 0.0, -1.0, 0.0, 0.0, 0.0], [0.0; 6])?;
//! let below = Vector3::new(0.0, 0.0, -0.1);
//! problem.add_contact(Contact::new([ball.port(0), Port::GROUND], [below; 2], Vector3::z(), 0.5));
//!
//! let mut solution = Solution::cold(&problem);
//! let report = Solver::default().solve(&problem, &Settings::default(), &mut solution);
//! assert!(report.converged() && (solution.impulses[0] - 2.0).abs() < 1e-5);
//! # Ok::<(), stiction_solver::NotPositiveDefinite>(())
//! ```

mod anderson;
mod append;
mod blocks;
mod body;
mod canal;
mod constraint;
mod dense;
mod dispatch;
mod heap;
mod hessian;
mod impacts;
mod laboratory;
mod maps;
mod matrix;
mod method;
mod operators;
mod part;
mod pgs;
mod problem;
mod progress;
mod residual;
mod route;
mod settings;
mod standard;
mod subadmm;
mod sweeps;
mod variant;
mod vectors;

pub use blocks::nodal::{NodalFactor, NodalMatrix, NodalPattern};
pub use constraint::{Contact, Port, Row, Side};
pub use dispatch::{Nature, Solver};
pub use heap::HEAP_BODIES;
pub use impacts::{Bouncer, Impacts};
pub use laboratory::{Gauge, Measure};
pub use matrix::Sparse;
pub use method::{Law, Method};
pub use problem::couple::Couple;
pub use problem::sparse::{NodalMass, NodalPort};
pub use problem::{Handle, Problem, Solution, TreeTerms};
pub use progress::{Outcome, Report, Watch};
pub use settings::{Settings, TreeSolve};
pub use standard::{
    GlobalProblem, InvalidProblem, LocalProblem, RowSummary, SavedStep, StandardProblem, StandardSolution,
};
pub use stiction_dynamics::NotPositiveDefinite;
pub use variant::UnknownSolver;

use vectors::{add_scaled, assign, dot, larger, refill};

/// The fewest contacts worth handing to another thread.
const CONTACTS_PER_TASK: usize = 256;
/// What gravity adds in a usual step (m/s): an impulse over this is the mass that it holds up.
const REFERENCE_SPEED: f64 = 9.81 / 240.0;
