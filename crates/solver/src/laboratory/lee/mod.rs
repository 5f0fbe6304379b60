//! The algorithms of Lee et al. (2025) as published, and their ablations. Where the paper gives no value, the constants
//! here are ours.

mod admm;
mod copies;
mod lagrangian;
mod strict_newton;

use super::Published;
use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::{Problem, Settings, Solution};
use copies::Copies;
use strict_newton::StrictNewton;

pub(super) enum Lee {
    /// CANAL.
    Cascade,
    /// Its outer loop around Newton steps on the exact law.
    Strict { is_dogleg: bool },
    /// SubADMM.
    ByBody,
    /// That ADMM without the split by body; and without the one by subsystem too.
    Copies { is_split: bool },
}

impl Published for Lee {
    /// The velocity is that of the last iterate, unless the impulses meet the tolerance.
    fn solve(
        &self,
        problem: &Problem,
        _: &Settings,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64 {
        match *self {
            Self::Cascade => {
                lagrangian::solve(lagrangian::Cascade::new(problem, solution), problem, progress, evaluation, solution)
            }
            Self::Strict { is_dogleg } => {
                let inner = StrictNewton::new(problem, is_dogleg, &solution.velocities);
                lagrangian::solve(inner, problem, progress, evaluation, solution);
            }
            Self::ByBody => admm::solve(admm::ByBody::new(problem, solution), problem, progress, evaluation, solution),
            Self::Copies { is_split } => {
                admm::solve(Copies::new(problem, is_split, solution), problem, progress, evaluation, solution)
            }
        }
        let residual = evaluation.of(problem, &solution.impulses);
        if residual <= progress.tolerance {
            solution.velocities.copy_from_slice(&evaluation.velocities);
        }
        residual
    }
}
