//! The algorithms of Lee et al. (2025) as published, and their ablations. Where the paper gives no value, the constants
//! here are ours.

mod admm;
mod copies;
mod lagrangian;
mod strict_newton;

use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::{Method, Problem, Solution};
use copies::Copies;
use strict_newton::StrictNewton;

/// Leaves the last impulses in `solution`, with the velocity of the last iterate, and returns their residual.
pub(super) fn solve(
    problem: &Problem,
    method: Method,
    progress: &mut Progress,
    evaluation: &mut Evaluation,
    solution: &mut Solution,
) -> f64 {
    match method {
        Method::SubAdmmPublished => {
            admm::solve(admm::ByBody::new(problem, solution), problem, progress, evaluation, solution)
        }
        Method::AdmmNoBody | Method::AdmmUnsplit => {
            let copies = Copies::new(problem, method == Method::AdmmNoBody, solution);
            admm::solve(copies, problem, progress, evaluation, solution);
        }
        Method::Dogleg | Method::DampedNewton => {
            let inner = StrictNewton::new(problem, method == Method::Dogleg, &solution.velocities);
            lagrangian::solve(inner, problem, progress, evaluation, solution);
        }
        _ => lagrangian::solve(lagrangian::Cascade::new(problem, solution), problem, progress, evaluation, solution),
    }
    let residual = evaluation.of(problem, &solution.impulses);
    if residual <= progress.tolerance {
        solution.velocities.copy_from_slice(&evaluation.velocities);
    }
    residual
}
