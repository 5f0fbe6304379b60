//! Frictional contact problems in the two standard forms of the FCLIB collection, and every solver on them.

mod blocks;
mod continuation;
mod global;
mod groups;
mod invalid;
mod local;
mod smoothing;
mod step;
mod structured;

pub use global::GlobalProblem;
pub use invalid::InvalidProblem;
pub use local::LocalProblem;
pub use step::{RowSummary, SavedStep, StandardSolution};

use crate::progress::Progress;
use crate::route::Route;
use crate::{Method, Outcome, Report, Settings, Solver, Watch, laboratory};
use continuation::Continuation;

/// A problem in either form.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "both hold their matrices on the heap")]
#[non_exhaustive]
pub enum StandardProblem {
    /// u = W r + q.
    Local(LocalProblem),
    /// M v = H r + f and u = Hᵀv + w.
    Global(GlobalProblem),
}

impl StandardProblem {
    /// The problem itself, or the reduced form of a global one. The error is always measured on this.
    pub fn local(&self) -> &LocalProblem {
        match self {
            Self::Local(local) => local,
            Self::Global(global) => global.reduced(),
        }
    }

    /// The number of contacts.
    pub fn contacts(&self) -> usize {
        self.local().contacts()
    }

    /// `reactions`, with the velocities that they cause.
    ///
    /// # Panics
    /// If there are not three reactions for each contact.
    pub fn solution(&self, reactions: &[f64]) -> StandardSolution {
        let velocities = match self {
            Self::Local(_) => Vec::new(),
            Self::Global(global) => global.velocities(reactions),
        };
        StandardSolution { reactions: reactions.into(), gaps: self.local().gaps(reactions), velocities }
    }
}

impl Solver {
    /// Solves `problem`, starting from `reactions` and leaving the best iterate there. `watch` sees every iteration.
    ///
    /// The tolerance and the report's residual are [the FCLIB error](LocalProblem::error). Without a limit on
    /// iterations, the solver runs until it meets the tolerance, stalls or uses up its budget.
    ///
    /// # Panics
    /// If there are not three reactions for each contact.
    pub fn solve_standard(
        &mut self,
        problem: &StandardProblem,
        settings: &Settings,
        reactions: &mut [f64],
        watch: Option<&mut Watch<'_>>,
    ) -> Report {
        let local = problem.local();
        let mut settings = *settings;
        let mut progress = stopping_rules(&settings);
        if let Some(watch) = watch {
            progress = progress.watched_by(watch);
        }
        let initial = local.error(reactions);
        if initial <= settings.tolerance || progress.limit == 0 {
            return progress.report(initial);
        } else if !initial.is_finite() {
            reactions.fill(0.0);
        }
        let continuation = (settings.method == Method::Auto).then(|| Continuation::new(local, reactions));
        if let Some(None) = continuation {
            // Its factor would not fit in memory.
            settings.method = Method::Pgs;
        }
        if let Some(continuation) = continuation.flatten() {
            continuation.solve(&mut progress, reactions);
        } else {
            let is_solved = matches!(problem, StandardProblem::Local(_))
                && laboratory::solve_local(
                    local.delassus(),
                    local.free_gaps(),
                    local.frictions(),
                    &settings,
                    &mut progress,
                    reactions,
                );
            if !is_solved {
                structured::solve(self, problem, &settings, &mut progress, reactions);
            }
        }
        let report = Report { method: settings.method, ..progress.report(local.error(reactions)) };
        // A solver that could not start has not run out of anything.
        if report.iterations == 0 && !report.converged() {
            Report { outcome: Outcome::Stalled, ..report }
        } else {
            report
        }
    }
}

fn stopping_rules<'a>(settings: &Settings) -> Progress<'a> {
    // The iterations without a fall that make a stall. `Progress` takes them to be half of its limit.
    let patience = match settings.method {
        Method::Auto => 2000,
        method if method.is_second_order() => 100,
        _ => 5000,
    };
    let patient = Settings { max_iterations: Some(2 * patience), ..*settings };
    let mut progress = Progress::new(&patient, Route::Laboratory, settings.tolerance, 0);
    progress.limit = settings.max_iterations.unwrap_or(usize::MAX);
    progress
}
