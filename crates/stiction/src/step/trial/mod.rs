//! One try at an interval. It writes no state, so it can be rejected; [`Trial::accept`] alone does.

pub(super) mod defect;

use super::collisions::Collisions;
use super::commands::follow_plans;
use super::coriolis::{Coriolis, Motions};
use super::frames::Frames;
use super::free_motion::FreeMotion;
use super::interval::Interval;
use super::sensing::Sensing;
use super::solve::Solve;
use super::stopwatch::{Stage, Stopwatch};
use super::traced::{Tracer, View};
use crate::state::pace::Past;
use crate::{Model, State, StepReport};
use defect::Verdict;

pub(crate) struct Trial {
    pub frames: Frames,
    pub(super) free: FreeMotion,
    pub(super) collisions: Collisions,
    pub(crate) solve: Solve,
    pub(super) coriolis: Coriolis,
    pub(super) sensing: Sensing,
    /// By island.
    pub(super) verdicts: Vec<Verdict>,
}

/// What all trials of one step share.
pub(super) struct Account<'a> {
    /// Every trial adds its cost, even one that is rejected.
    pub report: StepReport,
    pub watch: &'a mut Stopwatch,
    pub threads: usize,
    pub tracer: Option<&'a mut Tracer>,
}

impl Trial {
    pub(super) fn new(model: &Model) -> Self {
        Self {
            frames: Frames::new(model),
            free: FreeMotion::new(model),
            collisions: Collisions::default(),
            solve: Solve::default(),
            coriolis: Coriolis::new(model),
            sensing: Sensing::default(),
            verdicts: Vec::new(),
        }
    }

    /// Gives drives and prescribed bodies their commands for an interval.
    pub(super) fn command(&mut self, model: &Model, state: &mut State, interval: &Interval<'_>) {
        self.sensing.begin(model, state);
        follow_plans(model, state, interval, &self.frames.now);
    }

    /// The motion that contacts are searched along is only a guess, which misses a struck body or a whipped leg. So each
    /// solved motion is checked at its true end pose, and solved again if it must be.
    pub(super) fn attempt(&mut self, model: &Model, state: &State, interval: &Interval<'_>, account: &mut Account<'_>) {
        let Self { frames, free, collisions, solve, coriolis, .. } = &mut *self;
        let Account { report, watch, threads, tracer } = account;
        macro_rules! trace {
            ($stage:ident) => {
                if let Some(tracer) = tracer {
                    tracer.$stage(View { model, state, interval, frames, free, solve, collisions, coriolis });
                }
            };
        }
        free.update(model, state, interval, &frames.now, *threads);
        solve.begin(model, state, interval, frames, free, *threads);
        coriolis.begin(model);
        trace!(begin);
        watch.lap(Stage::Dynamics);

        collisions.begin(model, state, interval, frames, *threads);
        watch.lap(Stage::Collision);
        while solve.rework.next_pass() {
            solve.pass((model, state, interval), frames, free, collisions.contacts_mut(), report);
            watch.lap(Stage::Solve);

            frames.advance(model, state, interval, free, solve, *threads);
            trace!(pass);
            solve.check_rows(model, state, interval, frames, free);
            coriolis.check_rotors(Motions { model, state, interval, frames }, free, solve);
            trace!(check_rotors);
            watch.lap(Stage::Integrate);

            if model.scene.has_pairs() {
                collisions.check(model, state, interval, frames, solve);
                watch.lap(Stage::Collision);
            }
        }
        collisions.finish(model, state, frames);
        coriolis.finish(Motions { model, state, interval, frames }, free, solve);
        trace!(finish);
        self.judge(model, state, interval);
    }

    /// Makes the motion of the interval's members the state's.
    pub(super) fn accept(&mut self, model: &Model, state: &mut State, interval: &Interval<'_>) {
        let Self { frames, free, collisions, solve, coriolis, sensing, .. } = self;
        solve.accept(model, state, interval, frames, free);
        collisions.accept(model, state, frames);
        frames.accept(model, state, interval, solve);
        coriolis.accept(model, state, interval);
        sensing.finish(model, state, interval, &frames.next, free, &solve.connections);
        for (_, pace) in state.paces.iter_mut().enumerate().filter(|(index, _)| interval.has(*index)) {
            pace.past = Past::Parts(interval.parts);
        }
    }
}
