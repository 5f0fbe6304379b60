//! One step of the simulation.

mod collisions;
mod connections;
mod conservation;
mod contact_rows;
mod elasticity;
mod frames;
mod free_motion;
mod inspection;
mod island_solver;
mod islands;
mod joints;
mod leeway;
mod relief;
mod rows;
mod sensing;
mod skins;
mod solve;
mod tasks;
mod threads;
mod turning;

pub use inspection::{Inspection, StepProblem};
pub(crate) use threads::{Threads, pool};

use crate::control::follow_plans;
use crate::{Diverged, Model, State, StepReport};
use collisions::Collisions;
use conservation::Conservation;
use frames::Frames;
use free_motion::FreeMotion;
use sensing::Sensing;
use solve::Solve;
use std::time::{Duration, Instant};

/// New contacts have a step solved at most this often.
const MAX_PASSES: usize = 20;

/// Capacity, and caches that change no result.
pub(crate) struct Scratch {
    pub frames: Frames,
    free: FreeMotion,
    collisions: Collisions,
    solve: Solve,
    sensing: Sensing,
    conservation: Conservation,
}

impl Scratch {
    pub fn new(model: &Model) -> Self {
        Self {
            frames: Frames::new(model),
            free: FreeMotion::new(model),
            collisions: Collisions::default(),
            solve: Solve::default(),
            sensing: Sensing::default(),
            conservation: Conservation::default(),
        }
    }

    pub fn inspector(&self) -> &inspection::Inspector {
        &self.solve.inspector
    }

    pub fn inspect(&mut self, wanted: Inspection) {
        self.solve.inspector.wanted = wanted;
    }
}

struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self, stage: &mut Duration) {
        let now = Instant::now();
        *stage += now - std::mem::replace(&mut self.0, now);
    }
}

/// The motion that contacts are searched along is only a guess, which misses a struck body or a
/// whipped leg. So each solved motion is checked at its true end pose, and solved again if it must be.
pub(crate) fn step(
    model: &Model,
    state: &mut State,
    scratch: &mut Scratch,
    threads: usize,
) -> Result<StepReport, Diverged> {
    let Scratch { frames, free, collisions, solve, sensing, conservation } = scratch;
    let (mut report, mut watch) = (StepReport::default(), Stopwatch(Instant::now()));

    sensing.begin(model, state);
    conservation.begin(model, state);
    follow_plans(model, state, &frames.now);
    free.update(model, state, &frames.now);
    solve.begin(model, state, frames, free, threads)?;
    watch.lap(&mut report.times.dynamics);

    collisions.begin(model, state, frames, threads);
    watch.lap(&mut report.times.collision);
    loop {
        solve
            .pass(model, state, frames, free, collisions.contacts_mut(), &mut report)
            .inspect_err(|_| frames.withdraw())?;
        watch.lap(&mut report.times.solve);

        frames.advance(model, state, free, &solve.velocities, &solve.solved, threads);
        watch.lap(&mut report.times.integrate);

        let new_contacts = collisions.check(model, state, frames, solve);
        let new_bounds = solve.check_rows(model, state, frames);
        watch.lap(&mut report.times.collision);
        // Each bound comes into play once and each closure is corrected a few times, so those passes end by themselves.
        if !new_bounds && (!new_contacts || report.passes >= MAX_PASSES) {
            break;
        }
    }

    solve.commit(model, state, frames);
    collisions.commit(model, state, frames, &mut report);
    frames.commit(model, state, free, &solve.velocities, &solve.shoves);
    sensing.finish(model, state, &frames.next, &solve.connections);
    conservation.project(model, state, [&frames.next, &frames.now], free, &solve.joints);
    state.steps += 1;
    watch.lap(&mut report.times.integrate);
    Ok(report)
}
