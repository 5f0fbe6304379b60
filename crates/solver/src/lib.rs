//! Solvers for the Signorini-Coulomb contact problem.
//!
//! A [`Problem`] asks for the velocity v and the impulses λ such that, for every constraint i,
//!
//! ```text
//! A v = b + Jᵀλ,    wᵢ = Jᵢ v + eᵢ + Rᵢ λᵢ,    λᵢ ∈ Kᵢ,    −(wᵢ + pᵢ) ∈ N_K(λᵢ)
//! ```
//!
//! K is a friction cone ([`Contact`]) or an interval ([`Row`]), e a bias, R a compliance, and
//! p = (μ‖w_t‖, 0, 0) De Saxcé's term, which makes the law exact instead of its convex relaxation.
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

mod append;
mod body;
mod canal;
mod constraint;
mod direct;
mod hessian;
mod laboratory;
mod maps;
mod matrix;
mod method;
mod operators;
mod pgs;
mod problem;
mod progress;
mod residual;
mod route;
mod settings;
mod sparse;
mod standard;
mod subadmm;
mod sweeps;
mod variant;

pub use constraint::{Contact, Port, Row, Side};
pub use hessian::{NodalFactor, NodalMatrix, NodalPattern};
pub use laboratory::{Gauge, Measure};
pub use matrix::Sparse;
pub use method::{Law, Method};
pub use problem::{Handle, Problem, Solution, TreeTerms};
pub use progress::{Outcome, Report, Watch};
pub use settings::{Settings, TreeSolve};
pub use sparse::{NodalMass, NodalPort};
pub use standard::{
    GlobalProblem, InvalidProblem, LocalProblem, RowSummary, SavedStep, StandardProblem, StandardSolution,
};
pub use stiction_dynamics::NotPositiveDefinite;
pub use variant::UnknownSolver;

use progress::Progress;
use residual::Evaluation;
use route::Route;

/// A warm start is returned untouched only below this residual (m/s). One that merely meets the
/// tolerance would repeat its error at every step, and so creep; an iteration makes it average out.
/// The first, lower figure holds until it has settled: a correction overshoots by the error that it
/// undid, and if that were let stand, every second step would need another.
const UNTOUCHED_RESIDUAL: [f64; 2] = [2e-11, 1e-9];
/// The fewest contacts worth handing to another thread.
const CONTACTS_PER_TASK: usize = 256;
/// What gravity adds in a usual step (m/s): an impulse over this is the mass that it holds up.
const REFERENCE_SPEED: f64 = 9.81 / 240.0;

/// The working memory of all solvers. It carries nothing from one solve to the next but capacity.
#[derive(Default)]
pub struct Solver {
    evaluation: Evaluation,
    canal: canal::Canal,
    subadmm: subadmm::SubAdmm,
    pgs: pgs::Pgs,
    direct: direct::Direct,
    sweeps: sweeps::Sweeps,
    repair: canal::Repair,
}

impl Solver {
    /// Solves `problem`, starting from what `solution` holds and leaving the answer there.
    ///
    /// # Panics
    /// If `solution` does not have the problem's sizes.
    pub fn solve(&mut self, problem: &Problem, settings: &Settings, solution: &mut Solution) -> Report {
        self.solve_with(problem, settings, solution, None)
    }

    /// The same, with `watch` called after every iteration.
    pub fn solve_watched(
        &mut self,
        problem: &Problem,
        settings: &Settings,
        solution: &mut Solution,
        watch: &mut Watch<'_>,
    ) -> Report {
        self.solve_with(problem, settings, solution, Some(watch))
    }

    fn solve_with(
        &mut self,
        problem: &Problem,
        settings: &Settings,
        solution: &mut Solution,
        watch: Option<&mut Watch<'_>>,
    ) -> Report {
        assert_eq!(solution.velocities.len(), problem.dofs(), "wrong number of velocities");
        assert_eq!(solution.impulses.len(), problem.components(), "wrong number of impulses");
        let (route, tolerance) = match settings.method {
            Method::Auto => Route::choose(problem, settings, solution),
            Method::Canal => (Route::Canal, settings.tolerance),
            Method::SubAdmm => (Route::SubAdmm, settings.tolerance),
            Method::Pgs => (Route::Pgs, settings.tolerance),
            _ => (Route::Laboratory, settings.tolerance),
        };
        let mut progress = Progress::new(settings, route, tolerance, problem.contacts.len());
        if let Some(watch) = watch {
            progress = progress.watched_by(watch);
        }
        let (progress, evaluation) = (&mut progress, &mut self.evaluation);
        evaluation.parallel = settings.parallel && problem.contacts.len() >= 2 * CONTACTS_PER_TASK;
        let splits = evaluation.parallel && route == Route::Sweeps;
        let mut start = || {
            maps::make_admissible(problem, &mut solution.impulses);
            evaluation.of(problem, &solution.impulses)
        };
        let initial = if splits { rayon::join(|| self.sweeps.plan(problem), start).1 } else { start() };
        solution.settled = initial <= tolerance.min(UNTOUCHED_RESIDUAL[usize::from(solution.settled)]);
        if solution.settled {
            solution.velocities.copy_from_slice(&evaluation.velocities);
            return progress.report(initial);
        }
        let direct = (route == Route::Direct).then(|| self.direct.solve(problem, progress, evaluation, solution));
        let residual = direct.flatten().unwrap_or_else(|| match route {
            Route::Direct | Route::Canal => self.canal.solve(problem, initial, progress, evaluation, solution),
            Route::Sweeps => {
                if !splits {
                    self.sweeps.plan(problem);
                }
                self.sweeps.solve(problem, splits, progress, evaluation, solution)
            }
            Route::SubAdmm => self.subadmm.solve(problem, settings, initial, progress, evaluation, solution),
            Route::Pgs => self.pgs.solve(problem, progress, evaluation, solution),
            Route::Laboratory => laboratory::solve(problem, settings, progress, evaluation, solution),
        });
        let report = progress.report(residual);
        if route != Route::Sweeps
            || report.outcome < Outcome::OutOfIterations
            || problem.bodies.len() > route::MANY_BODIES
        {
            return report;
        }
        // The sweeps have found most contacts' modes, and Newton's method can afford the rest.
        progress.hand_over(settings, Route::Canal);
        let residual = self.canal.solve(problem, residual, progress, evaluation, solution);
        progress.report(residual)
    }

    /// Makes a problem feasible whose contacts contradict each other, as those of a cross-threaded nut
    /// do. Without that, its impulses grow at every iteration and friction locks the part.
    ///
    /// Each normal bias is raised just enough for some one motion to leave every contact `clearance`
    /// (m/s) to spare. Returns false, and changes nothing, if there was no contradiction.
    pub fn repair_gaps(&mut self, problem: &mut Problem, clearance: f64) -> bool {
        self.repair.widen(problem, clearance)
    }

    /// About the least velocity that must be added to `velocities` for no contact to end below its normal bias, if
    /// there were no friction. `problem` is left as it was.
    pub fn separation(&mut self, problem: &mut Problem, velocities: &[f64]) -> &[f64] {
        self.repair.separation(problem, velocities)
    }

    /// ½ vᵀA v without any constraint, and at `velocities`.
    pub fn kinetic_energies(&mut self, problem: &Problem, velocities: &[f64]) -> [f64; 2] {
        let momentum = &mut self.evaluation.velocities;
        momentum.resize(problem.dofs(), 0.0);
        [&problem.free, velocities].map(|velocities| {
            problem.multiply_mass(velocities, momentum);
            0.5 * dot(velocities, momentum)
        })
    }
}

/// Makes `buffer` hold `length` copies of `value`, in the memory it already has.
#[inline]
fn refill<T: Clone>(buffer: &mut Vec<T>, length: usize, value: T) {
    buffer.clear();
    buffer.resize(length, value);
}

/// Makes `buffer` a copy of `source`, in the memory it already has.
#[inline]
fn assign<T: Copy>(buffer: &mut Vec<T>, source: &[T]) {
    buffer.clear();
    buffer.extend_from_slice(source);
}

/// Four running sums, so that the additions do not wait for each other.
#[inline]
fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let rest: f64 = left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

/// target ← target + factor · source.
#[inline]
fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// The larger number, in one instruction: `f64::max` spends more on NaN.
#[inline(always)]
fn larger(known: f64, candidate: f64) -> f64 {
    if candidate > known { candidate } else { known }
}
