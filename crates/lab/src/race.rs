//! Running each solver on each case, with the error after every iteration.

use crate::case::Posed;
use crate::{Case, Status};
use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};
use stiction_solver::{Gauge, Law, Measure, Method, Report, Settings, Solver, Watch};

/// What every solver is held to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rules {
    /// The error, which is the same for all solvers.
    pub measure: Measure,
    /// By default the exact law, whose error a convex solver cannot remove where something slides.
    pub law: Law,
    /// A case is solved once its error is this low; 1e-8 by default.
    pub tolerance: f64,
    /// Solvers go on until this error, if it is lower than the tolerance.
    pub floor: f64,
    /// The limits on iterations, for first-order methods and for Newton's: 1,000 and 50 by default.
    pub max_iterations: [usize; 2],
    /// The limit on one solve's time; 1 s by default.
    pub budget: Duration,
}

impl Default for Rules {
    fn default() -> Self {
        let measure = Measure::Residual;
        let law = Law::Exact;
        let budget = Duration::from_secs(1);
        Self { measure, law, tolerance: 1e-8, floor: f64::INFINITY, max_iterations: [1000, 50], budget }
    }
}

/// A solve is repeated up to this often, while the repeats have taken less than this.
const REPEATS: usize = 3;
const REPEAT_TIME: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub iteration: usize,
    /// In µs from the start, without the time spent on measuring.
    pub time: f64,
    pub error: f64,
}

/// One solver on one case. Its first point is the start.
pub(crate) struct Run {
    pub points: Vec<Point>,
    pub report: Report,
}

impl Run {
    pub fn last(&self) -> Point {
        self.points[self.points.len() - 1]
    }

    /// The first point with this error or less.
    pub fn reaching(&self, error: f64) -> Option<Point> {
        self.points.iter().copied().find(|point| point.error <= error)
    }

    /// The last point up to an iteration.
    pub fn after(&self, iteration: usize) -> Point {
        self.points[self.points.partition_point(|point| point.iteration <= iteration).max(1) - 1]
    }

    /// The last point up to a time in µs.
    pub fn at(&self, time: f64) -> Point {
        self.points[self.points.partition_point(|point| point.time <= time).max(1) - 1]
    }

    /// Gives each iteration the shorter of its times here and in a repeat.
    fn take_quicker(&mut self, repeat: &Self) {
        let mut time = 0.0;
        let mut before = [0.0; 2];
        for (index, point) in self.points.iter_mut().enumerate() {
            let now = [point.time, repeat.points.get(index).map_or(f64::INFINITY, |point| point.time)];
            time += (now[0] - before[0]).min(now[1] - before[1]);
            (point.time, before) = (time, now);
        }
    }

    pub fn lowest(&self) -> f64 {
        self.points.iter().fold(f64::INFINITY, |lowest, point| lowest.min(point.error))
    }
}

/// Every solver's run on every case.
pub struct Race {
    pub(crate) rules: Rules,
    pub(crate) solvers: Vec<Settings>,
    /// Each case's name and contacts.
    pub(crate) cases: Vec<(String, usize)>,
    /// By solver, then by case.
    pub(crate) runs: Vec<Vec<Run>>,
}

fn microseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

impl Case {
    fn gauge(&self, rules: &Rules) -> (Gauge<'_>, Vec<f64>) {
        match &self.posed {
            Posed::Step(problem, start) => (Gauge::new(problem, rules.measure, rules.law), start.impulses.clone()),
            Posed::Standard(problem) => {
                (problem.local().gauge(rules.measure, rules.law), vec![0.0; 3 * problem.contacts()])
            }
        }
    }

    /// Sets `began` just before the solver starts.
    fn solve(
        &self,
        solver: &mut Solver,
        settings: &Settings,
        watch: Option<&mut Watch<'_>>,
        began: &Cell<Instant>,
    ) -> Report {
        match &self.posed {
            Posed::Step(problem, start) => {
                let mut solution = start.clone();
                began.set(Instant::now());
                match watch {
                    Some(watch) => solver.solve_watched(problem, settings, &mut solution, watch),
                    None => solver.solve(problem, settings, &mut solution),
                }
            }
            Posed::Standard(problem) => {
                let mut reactions = vec![0.0; 3 * problem.contacts()];
                began.set(Instant::now());
                solver.solve_standard(problem, settings, &mut reactions, watch)
            }
        }
    }

    /// One watched solve, whose clock stops while the error is measured.
    fn follow(&self, solver: &mut Solver, settings: &Settings, rules: &Rules) -> Run {
        let (mut gauge, start) = self.gauge(rules);
        let began = Cell::new(Instant::now());
        let mut points = vec![Point { iteration: 0, time: 0.0, error: gauge.of(&start) }];
        let mut watch = |iteration: usize, impulses: &[f64]| {
            let time = points[points.len() - 1].time + microseconds(began.get().elapsed());
            let error = gauge.of(impulses);
            points.push(Point { iteration, time, error });
            began.set(Instant::now());
            if error <= rules.tolerance.min(rules.floor) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let report = self.solve(solver, settings, Some(&mut watch), &began);
        Run { points, report }
    }

    fn race(&self, solver: &mut Solver, settings: &Settings, rules: &Rules) -> Run {
        // The rules end the solve, not the solver's own measure.
        let mut settings = *settings;
        (settings.tolerance, settings.granular_tolerance, settings.budget) = (0.0, Some(0.0), Some(rules.budget));
        // On an FCLIB problem, the default solver counts single Newton steps.
        let counts_steps = settings.method == Method::Auto && matches!(self.posed, Posed::Standard(_));
        settings.max_iterations =
            Some(rules.max_iterations[usize::from(settings.method.is_second_order() && !counts_steps)]);
        let mut run = self.follow(solver, &settings, rules);
        let start = Instant::now();
        // Being watched slows a short iteration, so such a method's times are scaled to those of an unwatched solve.
        let count = run.last().iteration;
        let began = Cell::new(start);
        let mut unwatched = f64::INFINITY;
        let is_scaled = matches!(self.posed, Posed::Step(..)) && !settings.method.is_second_order() && count > 0;
        for _ in (0..REPEATS).take_while(|_| start.elapsed() < REPEAT_TIME) {
            run.take_quicker(&self.follow(solver, &settings, rules));
            let mut limited = settings;
            (limited.max_iterations, limited.budget) = (Some(count), None);
            if is_scaled && self.solve(solver, &limited, None, &began).iterations == count {
                unwatched = unwatched.min(microseconds(began.get().elapsed()));
            }
        }
        let scale = (unwatched / run.last().time).min(1.0);
        run.points.iter_mut().for_each(|point| point.time *= scale);
        run
    }
}

impl Race {
    /// Runs on one thread. Of `solvers`, only the method and its options count.
    pub fn run(cases: &[Case], solvers: &[Settings], rules: &Rules, status: &mut Status<'_>) -> Self {
        let mut solver = Solver::default();
        let mut runs = solvers.iter().map(|_| Vec::new()).collect::<Vec<_>>();
        // Case by case, so that a change in the machine's speed hits all solvers alike.
        for (index, case) in cases.iter().enumerate() {
            for (runs, settings) in runs.iter_mut().zip(solvers) {
                status(&format!("case {} of {}, {}", index + 1, cases.len(), settings.name()));
                runs.push(case.race(&mut solver, settings, rules));
            }
        }
        let cases = cases.iter().map(|case| (case.name.clone(), case.contacts())).collect();
        Self { rules: *rules, solvers: solvers.into(), cases, runs }
    }

    /// How many cases the solver with this index brought to the tolerance.
    pub fn solved(&self, solver: usize) -> usize {
        self.runs[solver].iter().filter(|run| run.reaching(self.rules.tolerance).is_some()).count()
    }
}
