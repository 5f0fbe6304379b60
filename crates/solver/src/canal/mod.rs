//! CANAL: cascaded Newton on an augmented Lagrangian (Lee et al., 2025).
//!
//! Each outer iteration fixes the multipliers λ and De Saxcé's slip terms p, solves the convex
//! problem that is left, and updates both. It departs from the paper in five ways: penalties are
//! multiples of each constraint's own mass; p starts from the previous velocity; the penalty grows
//! only while it is what limits progress; (λ, p) is Anderson-accelerated; and a warm start or a slow
//! iteration is polished by semismooth Newton steps.

mod newton;
mod polish;
mod repair;

pub(crate) use newton::Newton;
pub(crate) use polish::{MAX_HALVINGS, overshoots, regularization};
pub(crate) use repair::Repair;

use crate::anderson::Anderson;
use crate::maps::{bound_couples, make_admissible, tangential};
use crate::progress::Progress;
use crate::residual::{Evaluation, residual};
use crate::{Problem, Solution, assign, larger};
use nalgebra::Vector3;
use newton::MAX_PENALTY;
use polish::Polish;

const START_PENALTY: f64 = 1e2;
const ANDERSON_CAUTION: f64 = 1e-2;
/// The penalty grows only after an inner solve of at most this many steps.
const EASY_STEPS: usize = 4;
/// Factorisations allowed for each permitted outer iteration.
const FACTORIZATIONS_PER_ITERATION: usize = 8;
/// One more step with the same factor follows any that ends above this share of the tolerance.
const FINE_SHARE: f64 = 0.05;
/// The least and the most factorisations of one polish. Whoever allows few iterations wants short ones.
const POLISH_STEPS: [usize; 2] = [8, 16];
/// The same for a warm start that meets the tolerance already. It only needs some iteration, and no search for modes.
const TOUCH_UP_STEPS: usize = 1;
/// A polished iterate is taken if it has this share of the best residual, and polishing ends at one that is this many times worse than the last.
const POLISH_GAIN: f64 = 0.9;
const POLISH_LOSS: f64 = 200.0;

#[derive(Default)]
pub(crate) struct Canal {
    newton: Newton,
    anderson: Anderson<5>,
    polish: Polish,
    /// λ, then one p for each contact.
    iterate: Vec<f64>,
    /// The error of each entry of `iterate`, in m/s.
    errors: Vec<f64>,
    candidate: Vec<f64>,
}

/// When to try a polish: whenever an iteration gains less than two digits, but after a failure not
/// for 1, 2, then 4 iterations.
struct PolishSchedule {
    previous: f64,
    pause: usize,
    next_pause: usize,
}

impl PolishSchedule {
    fn is_due(&mut self, best: f64) -> bool {
        let paused = self.pause > 0;
        let previous = std::mem::replace(&mut self.previous, best);
        self.pause -= usize::from(paused);
        !paused && best > 0.01 * previous
    }

    fn note_failure(&mut self) {
        (self.pause, self.next_pause) = (self.next_pause, (2 * self.next_pause).min(4));
    }
}

impl Canal {
    /// Whether to split a large matrix over the current rayon pool.
    pub fn use_threads(&mut self, parallel: bool) {
        self.newton.hessian.parallel = parallel;
    }

    /// Leaves the best impulses and their velocity in `solution`, and returns their residual.
    /// `initial` is the residual of the impulses that it holds at first.
    pub fn solve(
        &mut self,
        problem: &Problem,
        initial: f64,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64 {
        self.newton.start(problem, &solution.velocities);
        self.polish.failures = 0;
        let warm = solution.impulses.iter().any(|&impulse| impulse != 0.0);
        if warm {
            // From one step to the next most contacts keep their mode, and then this is all it takes.
            self.polish.start(&self.newton, &solution.impulses);
            if let Some(residual) = self.try_polish(problem, initial, progress, evaluation, solution) {
                if residual <= progress.tolerance {
                    progress.iterations += 1;
                    solution.velocities.copy_from_slice(&evaluation.velocities);
                    return residual;
                }
                self.newton.move_to(problem, &solution.velocities);
            }
        }
        self.iterate(problem, progress, evaluation, solution);
        bound_couples(problem, &mut solution.impulses);
        let residual = evaluation.of(problem, &solution.impulses);
        solution.velocities.copy_from_slice(&evaluation.velocities);
        residual
    }

    /// The outer iteration, which keeps its best impulses in `solution`.
    fn iterate(
        &mut self,
        problem: &Problem,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) {
        let mut penalty = START_PENALTY;
        self.newton.set_penalty(problem, penalty);
        self.restart(problem, &solution.impulses);
        let most_factorizations = progress.limit.max(50).saturating_mul(FACTORIZATIONS_PER_ITERATION);
        let mut schedule = PolishSchedule { previous: f64::INFINITY, pause: 0, next_pause: 1 };
        let (mut best, mut last_infeasibility) = (f64::INFINITY, f64::INFINITY);
        loop {
            let (multipliers, slips) = self.iterate.split_at(problem.components());
            let steps = self.newton.minimize(problem, multipliers, slips, progress);
            progress.iterations += 1;
            let Some(steps) = steps else {
                // Rounding has beaten the Hessian: only a softer one can help.
                penalty *= 0.01;
                self.newton.set_penalty(problem, penalty);
                if penalty < 1.0 || progress.exhausted() {
                    break;
                }
                continue;
            };
            let latest = residual(problem, &self.newton.impulses, &self.newton.caused_rates);
            if latest < best {
                best = latest;
                solution.impulses.copy_from_slice(&self.newton.impulses);
            }
            progress.show(&solution.impulses);
            if best > progress.tolerance && schedule.is_due(best) {
                self.polish.start(&self.newton, &self.newton.impulses);
                match self.try_polish(problem, best, progress, evaluation, solution) {
                    None => {
                        schedule.note_failure();
                        self.polish.failures += 1;
                    }
                    Some(polished) if progress.should_stop(polished) => break,
                    Some(polished) => {
                        best = polished;
                        self.newton.move_to(problem, &solution.velocities);
                        self.restart(problem, &solution.impulses);
                        continue;
                    }
                }
            }
            if progress.should_stop(best) || progress.factorizations >= most_factorizations {
                break;
            }

            let (infeasibility, slip_error) = self.advance(problem);
            // A larger penalty does nothing for p, and it slows Newton's method.
            if infeasibility > larger(0.25 * last_infeasibility, slip_error)
                && steps <= EASY_STEPS
                && penalty < MAX_PENALTY
            {
                penalty = (10.0 * penalty).min(MAX_PENALTY);
                self.newton.set_penalty(problem, penalty);
                self.anderson.clear();
            }
            last_infeasibility = infeasibility;
            self.anderson.accelerate(&mut self.iterate, &self.errors, ANDERSON_CAUTION);
            self.iterate[problem.components()..].iter_mut().for_each(|slip| *slip = larger(0.0, *slip));
        }
    }

    /// Takes λ from `impulses`, and p from Newton's velocity. Starting from p = 0 instead would make
    /// the first iterate that of the convex relaxation, in which sliding bodies lift off.
    fn restart(&mut self, problem: &Problem, impulses: &[f64]) {
        assign(&mut self.iterate, impulses);
        let contacts = problem.contacts.iter().zip(problem.split(&self.newton.rates).0).zip(problem.split(impulses).0);
        self.iterate.extend(contacts.map(|((contact, &rate), &impulse)| {
            contact.friction
                * tangential(&(Vector3::from(rate) + contact.bias + Vector3::from(impulse) * contact.compliance[1]))
        }));
        self.errors.resize(self.iterate.len(), 0.0);
        self.anderson.clear();
    }

    /// (λ, p) ← (λ⁺, p⁺). Returns the largest error of each, in m/s.
    fn advance(&mut self, problem: &Problem) -> (f64, f64) {
        let Newton { softness, impulses, rates, .. } = &self.newton;
        let (multipliers, slips) = self.iterate.split_at_mut(impulses.len());
        let (gaps, slip_errors) = self.errors.split_at_mut(impulses.len());
        let (mut infeasibility, mut slip_error) = (0.0, 0.0);
        for ((gap, multiplier), (softness, &impulse)) in
            gaps.iter_mut().zip(multipliers).zip(softness.iter().zip(impulses))
        {
            (*gap, *multiplier) = (softness * (impulse - *multiplier), impulse);
            infeasibility = larger(infeasibility, gap.abs());
        }
        let [gaps, impulses, rates] = [&*gaps, impulses, rates].map(|components| problem.split(components).0);
        for (index, (contact, (slip, error))) in
            problem.contacts.iter().zip(slips.iter_mut().zip(slip_errors)).enumerate()
        {
            let impulse = Vector3::from(impulses[index]);
            let velocity = Vector3::from(rates[index])
                + contact.bias
                + Vector3::from(gaps[index])
                + impulse * contact.compliance[1];
            let new = contact.friction * tangential(&velocity);
            (*error, *slip) = (if impulse.x > 0.0 { new - *slip } else { 0.0 }, new);
            slip_error = larger(slip_error, error.abs());
        }
        (infeasibility, slip_error)
    }

    /// Takes into `solution` each polished iterate that improves on the residual `best`, and returns the
    /// last one's. If that meets the tolerance, `evaluation` holds its motion.
    fn try_polish(
        &mut self,
        problem: &Problem,
        mut best: f64,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> Option<f64> {
        let steps = if best <= progress.tolerance {
            TOUCH_UP_STEPS
        } else {
            progress.limit.clamp(POLISH_STEPS[0], POLISH_STEPS[1])
        };
        let most = progress.factorizations + steps;
        let mut accepted = None;
        let mut previous = f64::INFINITY;
        while let Some(mut residual) = self.polish.step(
            problem,
            &mut self.newton,
            best,
            (progress.factorizations < most).then_some(&mut progress.factorizations),
        ) {
            // Each step stops a little short, so errors that only just met the tolerance would add up.
            if (FINE_SHARE * progress.tolerance..=progress.tolerance).contains(&residual) {
                residual = self.polish.step(problem, &mut self.newton, best, None).unwrap_or(residual);
            }
            // That is the residual before the impulses are moved into their cones, which only a promising one is worth.
            let is_taken = |residual: f64| residual < POLISH_GAIN * best || residual <= progress.tolerance;
            if is_taken(residual) {
                assign(&mut self.candidate, &self.polish.impulses);
                make_admissible(problem, &mut self.candidate);
                residual = evaluation.of(problem, &self.candidate);
                if is_taken(residual) {
                    (best, accepted) = (residual, Some(residual));
                    solution.impulses.copy_from_slice(&self.candidate);
                    solution.velocities.copy_from_slice(&self.polish.velocities);
                    progress.show_as(progress.iterations.max(1), &solution.impulses);
                }
            }
            if residual <= progress.tolerance || residual > POLISH_LOSS * previous || progress.is_late() {
                break;
            }
            previous = residual;
        }
        accepted
    }
}
