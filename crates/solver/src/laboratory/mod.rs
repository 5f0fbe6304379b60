//! The published methods that ours are compared with.
//!
//! Each is a [`Published`], and the rest of the crate knows no more of it.

mod acary;
mod dual;
mod gauge;
mod judge;
mod laws;
mod lee;
mod momentum;
mod penalty;
mod relaxation;
mod saddle;
mod spectral_gradient;
mod spectrum;
mod tasora;

pub use gauge::{Gauge, Measure};

use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::{Method, Problem, Settings, Solution, Sparse};
use dual::Dual;
use judge::Judge;
use lee::Lee;

/// A published method.
trait Published {
    /// Returns the exact law's residual of the impulses that it leaves in `solution`.
    fn solve(
        &self,
        problem: &Problem,
        settings: &Settings,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64;

    /// None if it needs A and J themselves.
    fn on_dual(&self) -> Option<&OnDual> {
        None
    }
}

/// A method that sees only a problem's [`Dual`], w = N λ + q, and so runs on a local FCLIB problem unchanged.
struct OnDual(fn(&Dual<'_>, &Settings, &mut Judge<'_, '_>, &mut [f64]));

impl Published for OnDual {
    fn solve(
        &self,
        problem: &Problem,
        settings: &Settings,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64 {
        let dual = Dual::of_problem(problem);
        let mut judge = Judge::new(&dual, Measure::Residual, settings.method.law(), progress, &solution.impulses);
        self.0(&dual, settings, &mut judge, &mut solution.impulses);
        let moving = judge.finish(&mut solution.impulses);
        let residual = evaluation.of(problem, &solution.impulses);
        if let Some(moving) = moving {
            evaluation.of(problem, &moving);
        }
        solution.velocities.copy_from_slice(&evaluation.velocities);
        residual
    }

    fn on_dual(&self) -> Option<&OnDual> {
        Some(self)
    }
}

/// The published form of a method. Those for simulation have one too, though only Gauss-Seidel's is ever run.
fn published(method: Method) -> &'static dyn Published {
    match method {
        Method::Auto | Method::Canal | Method::CanalPublished => &Lee::Cascade,
        Method::SubAdmm | Method::SubAdmmPublished => &Lee::ByBody,
        Method::AdmmUnsplit => &Lee::Copies { is_split: false },
        Method::AdmmNoBody => &Lee::Copies { is_split: true },
        Method::Dogleg => &Lee::Strict { is_dogleg: true },
        Method::DampedNewton => &Lee::Strict { is_dogleg: false },
        Method::Acary | Method::AcaryConvex => &OnDual(acary::solve),
        Method::Pgs | Method::Sor | Method::SymmetricSor => &OnDual(relaxation::sweep),
        Method::Jacobi => &OnDual(relaxation::jacobi),
        Method::SpectralGradient => &OnDual(spectral_gradient::solve),
        Method::Admm => &OnDual(tasora::admm),
        Method::FastAdmm => &OnDual(tasora::fast_admm),
    }
}

/// Returns the exact law's residual of the impulses that it leaves in `solution`.
pub(crate) fn solve(
    problem: &Problem,
    settings: &Settings,
    progress: &mut Progress,
    evaluation: &mut Evaluation,
    solution: &mut Solution,
) -> f64 {
    if !problem.couples.is_empty() {
        // None of them knows a couple, so the residual of the whole law shows what they leave out.
        let (mut plain, whole) = (problem.clone(), problem.components());
        plain.couples.clear();
        solution.impulses.truncate(plain.components());
        evaluation.of(&plain, &solution.impulses);
        progress.solved_relaxation |= solve(&plain, settings, progress, evaluation, solution) <= progress.tolerance;
        solution.impulses.resize(whole, 0.0);
        return evaluation.of(problem, &solution.impulses);
    }
    published(settings.method).solve(problem, settings, progress, evaluation, solution)
}

/// Solves u = W r + q, and stops on the FCLIB error of the method's own law. Leaves the best reactions in `impulses`.
/// Returns false, and does nothing, if the method needs A and J themselves.
pub(crate) fn solve_local(
    delassus: &Sparse,
    free: &[f64],
    frictions: &[f64],
    settings: &Settings,
    progress: &mut Progress,
    impulses: &mut [f64],
) -> bool {
    let Some(OnDual(iterate)) = published(settings.method).on_dual() else { return false };
    let dual = Dual::of_local(delassus, free, frictions);
    let mut judge = Judge::new(&dual, Measure::Fclib, settings.method.law(), progress, impulses);
    iterate(&dual, settings, &mut judge, impulses);
    judge.finish(impulses);
    true
}

fn norm(x: &[f64]) -> f64 {
    crate::dot(x, x).sqrt()
}

/// The largest size of any term.
fn largest(terms: impl Iterator<Item = f64>) -> f64 {
    terms.fold(0.0, |largest, term| crate::larger(largest, term.abs()))
}

/// target[i] ← term(i).
#[inline(always)]
fn fill(target: &mut [f64], term: impl Fn(usize) -> f64) {
    target.iter_mut().enumerate().for_each(|(index, target)| *target = term(index));
}
