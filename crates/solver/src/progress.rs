//! The stopping rules that all solvers share, and what they report.

use crate::route::Route;
use crate::{Method, Settings};
use std::ops::ControlFlow;
use std::time::Instant;

/// Follows a solve. It is given the iterations so far and the solver's present impulses, and may end
/// the solve. Its own time does not count against a budget.
pub type Watch<'a> = dyn FnMut(usize, &[f64]) -> ControlFlow<()> + 'a;

/// How a solve ended, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Outcome {
    /// The residual is below the tolerance.
    #[default]
    Converged,
    /// A solver of the laboratory has solved its own law, but that answer misses the exact one: something slides under a
    /// convex solver, or needs rolling or torsional friction.
    Relaxed,
    /// The residual was still falling when the time budget ran out.
    OutOfTime,
    /// The residual was still falling at the iteration limit.
    OutOfIterations,
    /// The residual had stopped falling: the constraints may contradict each other.
    Stalled,
}

impl Outcome {
    /// `converged`, `relaxed`, `out-of-time`, `out-of-iterations` or `stalled`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::Relaxed => "relaxed",
            Self::OutOfTime => "out-of-time",
            Self::OutOfIterations => "out-of-iterations",
            Self::Stalled => "stalled",
        }
    }
}

/// What a solve achieved, and at what cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// Of the returned impulses: for a standard problem [its error](crate::LocalProblem::error), and in a step in m/s.
    pub residual: f64,
    /// The tolerance that was in force.
    pub tolerance: f64,
    /// The kind of method that ran, which under `Auto` depends on the problem.
    pub method: Method,
    /// Iterations; for CANAL, outer ones.
    pub iterations: usize,
    /// Matrix factorisations, beyond those of the mass matrices.
    pub factorizations: usize,
    /// The Newton steps within the outer iterations, without those of a polish.
    pub inner_iterations: usize,
    /// The inner solves of a published augmented Lagrangian method that missed their tolerance.
    pub inner_failures: usize,
}

impl Report {
    /// Whether the residual met the tolerance.
    pub fn converged(&self) -> bool {
        self.outcome == Outcome::Converged
    }
}

/// A residual counts as falling when it is this fraction of the last one that did.
const FALL: f64 = 0.99;

/// Iterations times contacts that a first-order solve may take: a small problem's cost next to nothing.
const SWEEP_WORK: usize = 125_000;
const SUBADMM_WORK: usize = 50_000;

pub(crate) struct Progress<'a> {
    method: Method,
    /// The residual to aim for, and the one that counts as converged.
    pub tolerance: f64,
    acceptable: f64,
    pub iterations: usize,
    pub factorizations: usize,
    pub inner_iterations: usize,
    pub inner_failures: usize,
    pub solved_relaxation: bool,
    pub limit: usize,
    /// Iterations without a fall that make a stall.
    patience: usize,
    deadline: Option<Instant>,
    lowest: f64,
    last_fall: usize,
    out_of_time: bool,
    watch: Option<&'a mut Watch<'a>>,
    /// Whether the watch has ended the solve.
    interrupted: bool,
    /// The iterations of a solver that has handed over to this one.
    earlier: usize,
}

impl<'a> Progress<'a> {
    pub fn new(settings: &Settings, route: Route, tolerance: f64, contacts: usize) -> Self {
        let by_work = |work: usize| (work / contacts.max(1)).clamp(100, 1000);
        // Errors at several contacts add up in a body, and a little more accuracy costs CANAL almost nothing.
        let (default_limit, least_patience, share) = match route {
            Route::Dense | Route::Canal => (50, 15, 0.5),
            Route::Laboratory if settings.method.is_second_order() => (50, 15, 1.0),
            Route::SubAdmm => (by_work(SUBADMM_WORK), 80, 1.0),
            Route::Pgs | Route::Turns | Route::Laboratory => (100, 80, 1.0),
            Route::Sweeps => (by_work(SWEEP_WORK), 1000, 1.0),
        };
        let limit = settings.max_iterations.unwrap_or(default_limit);
        Self {
            method: match route {
                Route::Dense | Route::Canal | Route::Turns => Method::Canal,
                Route::SubAdmm => Method::SubAdmm,
                Route::Sweeps | Route::Pgs => Method::Pgs,
                Route::Laboratory => settings.method,
            },
            tolerance: share * tolerance,
            acceptable: tolerance,
            iterations: 0,
            factorizations: 0,
            inner_iterations: 0,
            inner_failures: 0,
            solved_relaxation: false,
            limit,
            patience: (limit / 2).max(least_patience),
            deadline: settings.budget.and_then(|budget| Instant::now().checked_add(budget)),
            lowest: f64::INFINITY,
            last_fall: 0,
            out_of_time: false,
            watch: None,
            interrupted: false,
            earlier: 0,
        }
    }

    pub fn watched_by(self, watch: &'a mut Watch<'a>) -> Self {
        Self { watch: Some(watch), ..self }
    }

    /// Lets another route go on from here, with its own limit and the time that is left.
    pub fn hand_over(&mut self, settings: &Settings, route: Route) {
        let deadline = self.deadline;
        let watch = self.watch.take();
        let earlier = self.earlier + self.iterations;
        *self = Self { deadline, watch, earlier, ..Self::new(settings, route, self.acceptable, 0) };
    }

    /// The settings for a solve within this one, with the time that is left.
    pub fn remaining(&self, settings: &Settings) -> Settings {
        Settings {
            budget: self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
            ..*settings
        }
    }

    /// Counts such a solve, which has left these impulses.
    pub fn take_in(&mut self, inner: &Report, impulses: &[f64]) {
        self.earlier += inner.iterations;
        self.factorizations += inner.factorizations;
        self.inner_iterations += inner.inner_iterations;
        self.show(impulses);
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.watch.is_some()
    }

    /// Shows the watch, if there is one, the present impulses.
    #[inline]
    pub fn show(&mut self, impulses: &[f64]) {
        self.show_as(self.iterations, impulses);
    }

    /// The same, from within an iteration.
    #[inline]
    pub fn show_as(&mut self, iteration: usize, impulses: &[f64]) {
        let Some(watch) = &mut self.watch else { return };
        let start = self.deadline.map(|_| Instant::now());
        self.interrupted |= watch(self.earlier + iteration, impulses).is_break();
        self.deadline = self.deadline.zip(start).map(|(deadline, start)| deadline + start.elapsed());
    }

    /// Whether the time is used up.
    pub fn is_late(&mut self) -> bool {
        self.out_of_time = self.interrupted || self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        self.out_of_time
    }

    /// Whether the iterations or the time are used up.
    pub fn exhausted(&mut self) -> bool {
        self.is_late() || self.iterations >= self.limit
    }

    /// Notes the latest residual, and tells whether to stop.
    pub fn should_stop(&mut self, residual: f64) -> bool {
        if residual < FALL * self.lowest {
            (self.lowest, self.last_fall) = (residual, self.iterations);
        }
        residual <= self.tolerance || !residual.is_finite() || self.stalled() || self.exhausted()
    }

    fn stalled(&self) -> bool {
        self.iterations - self.last_fall >= self.patience
    }

    pub fn report(&self, residual: f64) -> Report {
        let outcome = if residual <= self.acceptable {
            Outcome::Converged
        } else if self.solved_relaxation {
            Outcome::Relaxed
        } else if self.stalled() || !residual.is_finite() {
            Outcome::Stalled
        } else if self.out_of_time {
            Outcome::OutOfTime
        } else {
            Outcome::OutOfIterations
        };
        Report {
            outcome,
            residual,
            tolerance: self.acceptable,
            method: self.method,
            iterations: self.earlier + self.iterations,
            factorizations: self.factorizations,
            inner_iterations: self.inner_iterations,
            inner_failures: self.inner_failures,
        }
    }
}
