//! Sends a problem down its route, and keeps every solver's memory.

mod turns;

use crate::heap::{Heap, MANY_BODIES};
use crate::part::Part;
use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::route::{Route, stands};
use crate::{
    CONTACTS_PER_TASK, Outcome, Problem, Report, Settings, Solution, Watch, canal, dense, dot, laboratory, maps, pgs,
    subadmm, sweeps,
};
use turns::{Contest, Turns};

/// A warm start is returned untouched only below this residual (m/s). One that merely meets the
/// tolerance would repeat its error at every step, and so creep; an iteration makes it average out.
/// The first, lower figure holds until it has settled: a correction overshoots by the error that it
/// undid, and if that were let stand, every second step would need another.
const UNTOUCHED_RESIDUAL: [f64; 2] = [2e-11, 2e-10];

/// The working memory of all solvers. It carries nothing from one solve to the next but capacity.
#[derive(Default)]
pub struct Solver {
    evaluation: Evaluation,
    canal: canal::Canal,
    subadmm: subadmm::SubAdmm,
    pgs: pgs::Pgs,
    dense: dense::Dense,
    sweeps: sweeps::Sweeps,
    repair: canal::Repair,
    heap: Heap,
    turns: Option<Box<Turns>>,
    condensed: Option<Box<Part>>,
}

/// What a problem is to the solvers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nature {
    /// Whether it goes to Newton's method, which ends at the answer, and not to one that only comes near.
    pub is_exact: bool,
    /// Whether it has a heap of free bodies, whichever solver it goes to.
    pub is_heap: bool,
}

impl Solver {
    /// Solves `problem`, starting from what `solution` holds and leaving the answer there.
    ///
    /// # Panics
    /// If `solution` does not have the problem's sizes.
    #[doc(hidden)]
    pub fn solve(&mut self, problem: &Problem, settings: &Settings, solution: &mut Solution) -> Report {
        self.solve_with(problem, settings, solution, None)
    }

    /// The same, with `watch` called after every iteration.
    #[doc(hidden)]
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
        if problem.condenses() && crate::Method::PRODUCTION.contains(&settings.method) {
            let mut part = self.condensed.take().unwrap_or_default();
            part.condense(problem, solution);
            let mut report = self.solve_with(&part.problem, settings, &mut part.solution, watch);
            part.expand(problem, solution);
            self.condensed = Some(part);
            // In a stiff body the two differ by rounding.
            report.residual = self.evaluation.of(problem, &solution.impulses);
            report.outcome = if report.residual <= report.tolerance {
                report.outcome
            } else {
                report.outcome.max(Outcome::OutOfIterations)
            };
            return report;
        }
        self.heap.survey(problem);
        self.canal.use_threads(settings.parallel);
        self.follow(problem, settings, Route::of(problem, &self.heap, settings, solution), solution, watch)
    }

    /// Solves by a route, to a tolerance.
    pub(crate) fn follow(
        &mut self,
        problem: &Problem,
        settings: &Settings,
        (route, tolerance): (Route, f64),
        solution: &mut Solution,
        watch: Option<&mut Watch<'_>>,
    ) -> Report {
        let mut progress = Progress::new(settings, route, tolerance, problem.contacts.len());
        if let Some(watch) = watch {
            progress = progress.watched_by(watch);
        }
        let progress = &mut progress;
        let evaluation = &mut self.evaluation;
        evaluation.parallel = settings.parallel && problem.contacts.len() >= 2 * CONTACTS_PER_TASK;
        let splits = evaluation.parallel && route == Route::Sweeps;
        let mut start = || {
            maps::make_admissible(problem, &mut solution.impulses);
            evaluation.of(problem, &solution.impulses)
        };
        let untouched = tolerance.min(settings.tolerance).min(UNTOUCHED_RESIDUAL[usize::from(solution.settled)]);
        // The dense route judges its own start, which is quicker unless that is likely to be all that it needs.
        let is_judged = route != Route::Dense || solution.settled || problem.components() == 0;
        let initial = match (is_judged, splits) {
            (false, _) => f64::INFINITY,
            (true, true) => rayon::join(|| self.sweeps.plan(problem), start).1,
            (true, false) => start(),
        };
        solution.settled = initial <= untouched;
        if solution.settled {
            solution.velocities.copy_from_slice(&evaluation.velocities);
            return progress.report(initial);
        }
        let residual = match route {
            Route::Dense => match self.dense.solve(problem, untouched, progress, evaluation, solution) {
                residual if residual <= progress.tolerance => residual,
                residual => self.canal.solve(problem, residual, progress, evaluation, solution),
            },
            Route::Canal => self.canal.solve(problem, initial, progress, evaluation, solution),
            Route::Sweeps => {
                if !splits {
                    self.sweeps.plan(problem);
                }
                self.sweeps.solve(problem, splits, progress, evaluation, solution)
            }
            Route::Turns => {
                let contest = &mut Contest { problem, heap: &self.heap, settings, progress, evaluation, solution };
                return self.turns.get_or_insert_default().solve(contest);
            }
            Route::SubAdmm => {
                self.subadmm.flows = problem.bodies.len() > MANY_BODIES && !stands(solution);
                self.subadmm.solve(problem, settings, initial, progress, evaluation, solution)
            }
            Route::Pgs => self.pgs.solve(problem, progress, evaluation, solution),
            Route::Laboratory => laboratory::solve(problem, settings, progress, evaluation, solution),
        };
        let report = progress.report(residual);
        if route != Route::Sweeps || report.outcome < Outcome::OutOfIterations || problem.bodies.len() > MANY_BODIES {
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
    #[doc(hidden)]
    pub fn repair_gaps(&mut self, problem: &mut Problem, clearance: f64) -> bool {
        self.repair.widen(problem, clearance)
    }

    /// About the least velocity that must be added to a `solution` for each contact to end `pushes` (m/s) above its normal
    /// bias; and the most that it opens any of those. It is empty if none is needed. `problem` is left as it was.
    #[doc(hidden)]
    pub fn separation(&mut self, problem: &mut Problem, solution: &Solution, pushes: &[f64]) -> (&[f64], f64) {
        self.repair.separation(problem, solution, pushes)
    }

    /// What `problem` is, with this guess.
    #[doc(hidden)]
    #[inline]
    pub fn nature(&mut self, problem: &Problem, settings: &Settings, solution: &Solution) -> Nature {
        self.heap.survey(problem);
        let route = Route::of(problem, &self.heap, settings, solution).0;
        Nature { is_exact: matches!(route, Route::Dense | Route::Canal), is_heap: self.heap.grains > 0 }
    }

    /// ½ vᵀA v at `velocities`, or at those without any constraint.
    #[doc(hidden)]
    pub fn kinetic_energy(&mut self, problem: &Problem, velocities: Option<&[f64]>) -> f64 {
        let velocities = velocities.unwrap_or(&problem.free);
        let momentum = &mut self.evaluation.velocities;
        momentum.resize(problem.dofs(), 0.0);
        problem.multiply_mass(velocities, momentum);
        0.5 * dot(velocities, momentum)
    }

    /// J v.
    #[doc(hidden)]
    pub fn rates(&mut self, problem: &Problem, velocities: &[f64]) -> &[f64] {
        let Evaluation { rates, ports, .. } = &mut self.evaluation;
        rates.resize(problem.components(), 0.0);
        problem.apply_jacobian(velocities, ports, rates);
        rates
    }
}
