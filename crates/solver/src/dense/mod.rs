//! A small problem in the space of its impulses, where it needs none of the set-up of a Hessian.
//!
//! A few Gauss-Seidel sweeps on W = J A⁻¹ Jᵀ find most constraints' modes, and semismooth Newton steps on those that act
//! end at the answer.

mod couples;
mod delassus;
mod iterate;
mod rows;

use crate::canal::{MAX_HALVINGS, overshoots};
use crate::maps::make_admissible;
use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::{Problem, Solution};
use delassus::Delassus;
use fearless_simd::{Level, Simd, dispatch};
use iterate::{Iterate, sweep_steps};
use rows::System;

/// Above this residual (m/s) the modes are in doubt, and so many sweeps come first.
const DOUBTFUL_RESIDUAL: f64 = 1e-3;
const SWEEPS: usize = 5;
const MAX_STEPS: usize = 20;
/// The regularisation is this times the root of the residual in m/s, within these bounds.
const REGULARIZATION_SLOPE: f64 = 0.04;
const REGULARIZATION: [f64; 2] = [1e-6, 0.025];
/// Each step stops a little short, so one more follows any that ends above this share of the tolerance.
const FINE_SHARE: f64 = 0.1;

#[derive(Default)]
pub(crate) struct Dense {
    delassus: Delassus,
    /// The equations of a Newton step, once there has been one.
    system: Option<System>,
}

impl Dense {
    /// Returns the residual of the best impulses, which it leaves in `solution`; and if that meets the tolerance, their
    /// motion too. Those that it starts from are settled if their residual is within `untouched`.
    pub fn solve(
        &mut self,
        problem: &Problem,
        untouched: f64,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64 {
        macro_rules! with_width {
            ($width:literal) => {
                dispatch!(Level::new(), simd => self.solve_with::<_, $width>(simd, problem, untouched, progress, solution))
            };
        }
        match problem.components() {
            0..=8 => with_width!(8),
            9..=16 => with_width!(16),
            17..=24 => with_width!(24),
            25..=32 => with_width!(32),
            _ => with_width!(48),
        }
        let residual = evaluation.of(problem, &solution.impulses);
        solution.settled &= residual <= progress.tolerance;
        if residual <= progress.tolerance {
            solution.velocities.copy_from_slice(&evaluation.velocities);
            if !solution.settled {
                progress.iterations += 1;
                progress.show(&solution.impulses);
            }
        }
        residual
    }

    #[inline(always)]
    fn solve_with<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        problem: &Problem,
        untouched: f64,
        progress: &mut Progress,
        solution: &mut Solution,
    ) {
        let free_rates = self.delassus.assemble::<S, N>(simd, problem);
        make_admissible(problem, &mut solution.impulses);
        let iterate = Iterate::new(simd, self.delassus.rows(), free_rates, &solution.impulses);
        let initial = iterate.residual(problem);
        solution.settled = initial <= untouched;
        if !solution.settled {
            let (best, impulses) = self.improve(problem, iterate, initial, progress);
            if best < initial || best <= progress.tolerance {
                solution.impulses.copy_from_slice(&impulses[..problem.components()]);
                make_admissible(problem, &mut solution.impulses);
            }
        }
    }

    /// From an iterate with the residual `initial`, to the least residual and its impulses.
    #[inline(always)]
    fn improve<S: Simd, const N: usize>(
        &mut self,
        problem: &Problem,
        mut iterate: Iterate<S, N>,
        initial: f64,
        progress: &mut Progress,
    ) -> (f64, [f64; N]) {
        let (delassus, system) = (self.delassus.rows(), self.system.get_or_insert_default());
        let is_doubtful = initial > DOUBTFUL_RESIDUAL;
        let mut latest = initial;
        if is_doubtful && !problem.contacts.is_empty() {
            let steps = sweep_steps(problem, delassus);
            for _ in 0..SWEEPS {
                iterate.sweep(problem, delassus, &steps);
            }
            latest = iterate.residual(problem);
        }
        let mut best = (latest, iterate.impulses);
        for step in 0..MAX_STEPS {
            let share = (REGULARIZATION_SLOPE * latest.sqrt()).clamp(REGULARIZATION[0], REGULARIZATION[1]);
            progress.factorizations += 1;
            let (start, before) = (iterate, latest);
            if iterate.newton(problem, delassus, share, system).is_none() {
                break;
            }
            latest = iterate.residual(problem);
            // The first step, from a guess, has far to go.
            for _ in 0..MAX_HALVINGS {
                if step == 0 || !overshoots(latest, before) {
                    break;
                }
                iterate.go_halfway_to(&start);
                latest = iterate.residual(problem);
            }
            if latest < best.0 {
                best = (latest, iterate.impulses);
            }
            let aim = progress.tolerance * if step > 1 || is_doubtful { 1.0 } else { FINE_SHARE };
            if latest <= aim || !latest.is_finite() || progress.is_late() {
                break;
            }
        }
        best
    }
}
