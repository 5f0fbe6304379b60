//! The published methods that ours are compared with.
//!
//! Lee's ablations work on a [`Problem`] itself. All others see only its [`Dual`], w = N λ + q, and so run on a
//! local FCLIB problem unchanged.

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
    if settings.method.needs_velocities() {
        return lee::solve(problem, settings.method, progress, evaluation, solution);
    }
    let dual = Dual::of_problem(problem);
    let mut judge = Judge::new(&dual, Measure::Residual, settings.method.law(), progress, &solution.impulses);
    iterate(&dual, settings, &mut judge, &mut solution.impulses);
    let moving = judge.finish(&mut solution.impulses);
    let residual = evaluation.of(problem, &solution.impulses);
    if let Some(moving) = moving {
        evaluation.of(problem, &moving);
    }
    solution.velocities.copy_from_slice(&evaluation.velocities);
    residual
}

/// Solves u = W r + q with a method that does not [need velocities](Method::needs_velocities), and stops on the FCLIB
/// error of the method's own law. Leaves the best reactions in `impulses`.
pub(crate) fn solve_local(
    delassus: &Sparse,
    free: &[f64],
    frictions: &[f64],
    settings: &Settings,
    progress: &mut Progress,
    impulses: &mut [f64],
) {
    let dual = Dual::of_local(delassus, free, frictions);
    let mut judge = Judge::new(&dual, Measure::Fclib, settings.method.law(), progress, impulses);
    iterate(&dual, settings, &mut judge, impulses);
    judge.finish(impulses);
}

fn iterate(dual: &Dual<'_>, settings: &Settings, judge: &mut Judge<'_, '_>, impulses: &mut [f64]) {
    let variant = &settings.variant;
    match settings.method {
        Method::Jacobi => relaxation::jacobi(dual, variant, judge, impulses),
        Method::SpectralGradient => spectral_gradient::solve(dual, judge, impulses),
        Method::Admm => tasora::admm(dual, variant, judge, impulses),
        Method::FastAdmm => tasora::fast_admm(dual, variant, judge, impulses),
        Method::Acary | Method::AcaryConvex => acary::solve(dual, settings.method.law(), variant, judge, impulses),
        method => relaxation::sweep(dual, method, variant, judge, impulses),
    }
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
