//! One step of the simulation: a trial of everything at once, and sub-steps for the islands that it cannot follow.

mod advance;
mod apparent;
mod collisions;
mod commands;
mod coriolis;
mod couples;
mod division;
mod elasticity;
mod frames;
mod free_motion;
mod groups;
mod inspection;
mod interval;
pub(crate) mod island;
mod islands;
mod leeway;
mod rework;
pub(crate) mod rows;
mod sensing;
mod shelf;
mod solve;
mod stopwatch;
mod threads;
mod tolerances;
pub(crate) mod traced;
mod trial;
mod turning;

pub use inspection::StepProblem;
pub(crate) use interval::Interval;
pub(crate) use threads::Threads;
pub(crate) use traced::{CARTESIAN_INPUTS, JointInput, Tracer, Variables};

use crate::{Diverged, Model, State, StepReport};
use division::Division;
use island::are_sane;
use islands::Finding;
use std::time::Instant;
use stopwatch::{Stage, Stopwatch};
use trial::{Account, Trial};

/// Capacity, and caches that change no result.
pub(crate) struct Scratch {
    pub trial: Trial,
    /// Made when a step is first divided.
    division: Option<Box<Division>>,
    watch: Stopwatch,
}

/// The part of a [`Scratch`] that is mere capacity, which simulations of one model can take turns with.
#[derive(Default)]
pub(crate) struct Workshop {
    bench: solve::Bench,
    division: Option<Box<Division>>,
}

impl Scratch {
    pub fn swap_workshop(&mut self, workshop: &mut Workshop) {
        std::mem::swap(&mut self.trial.solve.bench, &mut workshop.bench);
        std::mem::swap(&mut self.division, &mut workshop.division);
    }

    pub fn new(model: &Model) -> Self {
        Self { trial: Trial::new(model), division: None, watch: Stopwatch::new() }
    }

    /// Readies it for another run.
    pub fn rewind(&mut self) {
        self.trial.solve.bench.shelf.rewind();
    }

    /// Call this when a fixed shape has moved, or other pairs can meet.
    pub fn forget_pairs(&mut self) {
        self.trial.collisions = Default::default();
    }

    /// Has the step after `state` note what it does to each contact, for a [`Tracer`].
    pub fn begin_journal(&mut self, state: &mut State) {
        self.trial.collisions.begin_journal(state);
    }

    pub fn inspector(&self) -> &inspection::Inspector {
        &self.trial.solve.inspector
    }

    pub fn inspect(&mut self, wanted: Inspection) {
        self.trial.solve.inspector.wanted = wanted;
    }
}

impl StepReport {
    /// Counts a solve that was accepted.
    #[inline]
    fn take_in(&mut self, finding: &Finding) {
        self.outcome = self.outcome.max(finding.report.outcome);
        self.residual = self.residual.max(finding.report.residual);
        self.tolerance = self.tolerance.max(finding.report.tolerance);
        self.correction = self.correction.max(finding.correction);
    }
}

impl Diverged {
    fn of(model: &Model, state: &State, mechanisms: impl Iterator<Item = usize>) -> Self {
        Self { step: state.steps + 1, bodies: mechanisms.map(|index| model.mechanisms[index].name.clone()).collect() }
    }
}

/// With the commands that are due. A `tracer` follows it, and changes nothing.
pub(crate) fn step(
    model: &Model,
    state: &mut State,
    scratch: &mut Scratch,
    threads: usize,
    tracer: Option<&mut Tracer>,
) -> Result<StepReport, Diverged> {
    if state.queues.drives.is_empty() {
        return advance(model, state, scratch, threads, tracer);
    }
    let step = state.steps;
    state.exchange_commands(step);
    let outcome = advance(model, state, scratch, threads, tracer);
    if outcome.is_ok() {
        state.recall_commands(step)
    } else {
        state.exchange_commands(step)
    }
    outcome
}

fn advance(
    model: &Model,
    state: &mut State,
    scratch: &mut Scratch,
    threads: usize,
    tracer: Option<&mut Tracer>,
) -> Result<StepReport, Diverged> {
    let Scratch { trial, division, watch, .. } = scratch;
    watch.start();
    let mut account = Account { report: StepReport::default(), watch, threads, tracer };
    account.report.tolerance = model.solver.tolerance;
    trial.solve.deadline = model.solver.budget.and_then(|budget| Instant::now().checked_add(budget));
    trial.solve.inspector.begin(state);

    let whole = Interval::new(model, state.steps, [0, 1], None);
    trial.command(model, state, &whole);
    if !are_sane(&state.velocities) {
        let is_wild = |index: &usize| !are_sane(&state.velocities[model.mechanisms[*index].dofs.clone()]);
        return Err(Diverged::of(model, state, (0..model.mechanisms.len()).filter(is_wild)));
    }
    let is_tried =
        (0..model.mechanisms.len()).all(|index| trial::defect::foreseen(model, state, &trial.frames.now, index) <= 1.0);
    if is_tried {
        trial.attempt(model, state, &whole, &mut account);
    }
    if is_tried && !trial.verdicts.iter().any(trial::defect::Verdict::fails) {
        accept_whole(model, state, trial, &whole, &mut account.report);
        if let Some(tracer) = &mut account.tracer {
            tracer.accept(state, &whole);
            tracer.adopt(|_| true);
        }
    } else {
        division.get_or_insert_with(|| Box::new(Division::new(model))).run(
            model,
            state,
            trial,
            is_tried,
            &mut account,
        )?;
    }
    state.steps += 1;
    account.watch.lap(Stage::Integrate);
    account.report.times = account.watch.times();
    Ok(account.report)
}

fn accept_whole(model: &Model, state: &mut State, trial: &mut Trial, whole: &Interval<'_>, report: &mut StepReport) {
    let solve = &mut trial.solve;
    let firsts = solve.islands.list.iter().map(|island| solve.islands.mechanisms(island)[0]);
    firsts.clone().for_each(|first| report.take_in(&solve.findings[first]));
    solve.inspector.assemble(model, &solve.bench.shelf, firsts);
    report.islands = solve.islands.list.len();
    trial.collisions.report_deepest(model, report);
    state.means.forget();
    trial.accept(model, state, whole);
    report.contacts = state.memory.contacts().len() + state.memory.skin_contacts().len();
}

/// What [`Simulation::inspect`](crate::Simulation::inspect) has each step keep. Either slows the step, and changes no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspection {
    /// For [`Simulation::problem`](crate::Simulation::problem).
    pub problem: bool,
    /// For [`Simulation::iteration_residuals`](crate::Simulation::iteration_residuals).
    pub iterations: bool,
}
