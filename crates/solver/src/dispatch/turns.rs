//! A heap with a core, such as beads in a bottle in a hand. The core keeps the strict tolerance, and is always solved last.
//!
//! The two take turns, which converges quickly if the core is the heavier. If it does not, all is solved together to the granular
//! tolerance, and the core then alone.

use crate::heap::{Heap, MANY_BODIES};
use crate::part::Part;
use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::route::Route;
use crate::{Outcome, Problem, Report, Settings, Solution, Solver, assign};

/// Turns go on while each leaves less than this share of the residual, up to this many.
const TURN_GAIN: f64 = 0.7;
const MAX_TURNS: usize = 8;
/// The share of the granular tolerance that the grains aim for in a turn, and that each joint solve does. The rest is room for the core's last word.
const TURN_SHARE: f64 = 0.9;
const JOINT_SHARES: [f64; 2] = [0.7, 0.2];

#[derive(Default)]
pub(crate) struct Turns {
    solver: Solver,
    core: Part,
    grains: Part,
    best: Vec<f64>,
}

/// What the turns of one solve share.
pub(crate) struct Contest<'a, 'watch> {
    pub problem: &'a Problem,
    pub heap: &'a Heap,
    pub settings: &'a Settings,
    pub progress: &'a mut Progress<'watch>,
    pub evaluation: &'a mut Evaluation,
    pub solution: &'a mut Solution,
}

impl Turns {
    pub fn solve(&mut self, contest: &mut Contest<'_, '_>) -> Report {
        let loose = contest.progress.tolerance;
        self.core.cut(contest.problem, contest.heap, false, contest.solution);
        let mut report = Report { outcome: Outcome::OutOfIterations, ..Report::default() };
        if contest.heap.grains <= MANY_BODIES {
            report = self.take_turns(contest);
        }
        for share in JOINT_SHARES {
            if report.converged() || report.outcome == Outcome::OutOfTime {
                break;
            }
            let route = if contest.problem.bodies.len() > MANY_BODIES { Route::SubAdmm } else { Route::Canal };
            let settings = contest.progress.remaining(contest.settings);
            let joint = self.solver.follow(contest.problem, &settings, (route, share * loose), contest.solution, None);
            contest.progress.take_in(&joint, &contest.solution.impulses);
            if joint.residual > loose {
                return Report { outcome: joint.outcome, ..contest.progress.report(joint.residual) };
            }
            self.core.guess(contest.solution);
            report = self.solve_core(contest);
            if report.residual <= loose {
                break;
            }
        }
        report
    }

    /// Takes back a turn that gained too little.
    fn take_turns(&mut self, contest: &mut Contest<'_, '_>) -> Report {
        self.grains.cut(contest.problem, contest.heap, true, contest.solution);
        let mut report = self.solve_core(contest);
        for turn in 0..MAX_TURNS {
            assign(&mut self.best, &contest.solution.impulses);
            self.grains.ride(contest.problem, &contest.solution.velocities, contest.evaluation);
            let Part { problem, solution, .. } = &mut self.grains;
            let route = if crate::route::suits_sweeps(problem) { Route::Sweeps } else { Route::Canal };
            let settings = contest.progress.remaining(contest.settings);
            let aim = TURN_SHARE * contest.progress.tolerance;
            let own = self.solver.follow(problem, &settings, (route, aim), solution, None);
            self.grains.hand_in(contest.solution);
            contest.progress.take_in(&own, &contest.solution.impulses);
            let earlier = std::mem::replace(&mut report, self.solve_core(contest));
            if report.converged() || contest.progress.is_late() {
                break;
            }
            if (turn > 0 && report.residual > TURN_GAIN * earlier.residual) || !report.residual.is_finite() {
                contest.solution.impulses.copy_from_slice(&self.best);
                contest.evaluation.move_by(contest.problem, &self.best);
                contest.solution.velocities.copy_from_slice(&contest.evaluation.velocities);
                return earlier;
            }
        }
        report
    }

    /// Solves the core under the present granular impulses, and judges the whole.
    fn solve_core(&mut self, contest: &mut Contest<'_, '_>) -> Report {
        let Contest { problem, settings, progress, evaluation, solution, .. } = contest;
        self.core.bear(problem, &solution.impulses, evaluation);
        let settings = progress.remaining(settings);
        let route = Route::exact(&self.core.problem);
        let own = self.solver.follow(
            &self.core.problem,
            &settings,
            (route, settings.tolerance),
            &mut self.core.solution,
            None,
        );
        self.core.hand_in(solution);
        progress.take_in(&own, &solution.impulses);
        let whole = progress.report(evaluation.of(problem, &solution.impulses));
        solution.velocities.copy_from_slice(&evaluation.velocities);
        Report { outcome: if whole.converged() { own.outcome } else { whole.outcome }, ..whole }
    }
}
