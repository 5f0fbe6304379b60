//! Algorithm 1: the augmented Lagrangian's outer loop, with one penalty β for all constraints.

use super::super::laws::Laws;
use super::super::{fill, norm};
use crate::canal::Newton;
use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::{Problem, Solution};

/// β in kg: its start, its growth κ and its bound. It grows unless ‖J v − z‖ has fallen to the share ζ.
const START_PENALTY: f64 = 1e4;
const GROWTH: f64 = 10.0;
const MAX_PENALTY: f64 = 1e8;
const FALL: f64 = 0.5;
/// An inner solve fails if it takes more steps than this to bring ‖J A⁻¹ r‖∞ below this (m/s). Rounding leaves nearly
/// that much at the largest β.
const MAX_STEPS: usize = 200;
const INNER_TOLERANCE: f64 = 1e-8;

/// A solver of the surrogate problem (eq. 11).
pub(super) trait Inner {
    /// Sets the problem: 1/β, the multipliers, and the last δ = z − J v.
    fn pose(&mut self, problem: &Problem, softness: f64, multipliers: &[f64], offsets: &[f64]);
    /// Returns ‖J A⁻¹ r‖∞ after one step, or `None` if it can take none.
    fn step(&mut self, problem: &Problem, progress: &mut Progress) -> Option<f64>;
    fn velocities(&self) -> &[f64];
    fn impulses(&self) -> &[f64];
}

/// CANAL's: De Saxcé's term is fixed at its value for the last z, which leaves a convex problem.
pub(super) struct Cascade {
    newton: Newton,
    laws: Laws,
    biases: Vec<f64>,
    is_first: bool,
}

impl Cascade {
    pub fn new(problem: &Problem, start: &Solution) -> Self {
        let mut newton = Newton::default();
        newton.start(problem, &start.velocities);
        Self { newton, laws: Laws::of_problem(problem), biases: problem.biases(), is_first: true }
    }
}

impl Inner for Cascade {
    fn pose(&mut self, problem: &Problem, softness: f64, multipliers: &[f64], offsets: &[f64]) {
        let (mut gaps, mut slips) = (vec![0.0; offsets.len()], vec![0.0; offsets.len()]);
        fill(&mut gaps, |i| {
            self.newton.rates[i] + offsets[i] + self.biases[i] + self.laws.compliances[i] * multipliers[i]
        });
        self.laws.slips(&gaps, &mut slips);
        self.newton.set_softness(problem, |_, compliance, _| softness + compliance);
        self.newton.aim(problem, multipliers, &slips.into_iter().step_by(3).collect::<Vec<_>>());
        self.is_first = true;
    }

    fn step(&mut self, problem: &Problem, progress: &mut Progress) -> Option<f64> {
        self.newton.step(problem, std::mem::take(&mut self.is_first), progress)
    }

    fn velocities(&self) -> &[f64] {
        &self.newton.velocities
    }

    fn impulses(&self) -> &[f64] {
        &self.newton.impulses
    }
}

/// It stops on the true residual: the paper's test, on ‖J v − z‖, misses the error of De Saxcé's term.
pub(super) fn solve(
    mut inner: impl Inner,
    problem: &Problem,
    progress: &mut Progress,
    evaluation: &mut Evaluation,
    solution: &mut Solution,
) {
    let mut penalty = START_PENALTY;
    let mut offsets = vec![0.0; problem.components()];
    let mut infeasibility = f64::INFINITY;
    loop {
        inner.pose(problem, 1.0 / penalty, &solution.impulses, &offsets);
        let mut is_solved = false;
        for _ in 0..MAX_STEPS {
            let Some(error) = inner.step(problem, progress) else { break };
            is_solved = error < INNER_TOLERANCE;
            if is_solved || progress.is_late() {
                break;
            }
        }
        progress.inner_failures += usize::from(!is_solved);
        progress.iterations += 1;
        fill(&mut offsets, |i| (inner.impulses()[i] - solution.impulses[i]) / penalty);
        solution.impulses.copy_from_slice(inner.impulses());
        solution.velocities.copy_from_slice(inner.velocities());
        progress.show(&solution.impulses);
        if progress.should_stop(evaluation.of(problem, &solution.impulses)) {
            return;
        }
        if FALL * std::mem::replace(&mut infeasibility, norm(&offsets)) < infeasibility {
            penalty = (GROWTH * penalty).min(MAX_PENALTY);
        }
    }
}
