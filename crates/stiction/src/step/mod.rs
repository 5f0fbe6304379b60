//! One step of the simulation.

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
use conservation::Conservation;
use frames::Frames;
use free_motion::FreeMotion;
use sensing::Sensing;
use skins::Skins;
use solve::Solve;
use std::time::{Duration, Instant};
use stiction_collision::Detector;

/// New contacts have a step solved at most this often.
const MAX_PASSES: usize = 20;

/// Capacity, and caches that change no result.
pub(crate) struct Scratch {
    pub frames: Frames,
    free: FreeMotion,
    detector: Detector,
    skins: Skins,
    solve: Solve,
    sensing: Sensing,
    conservation: Conservation,
}

impl Scratch {
    pub fn new(model: &Model) -> Self {
        Self {
            frames: Frames::new(model),
            free: FreeMotion::new(model),
            detector: Detector::default(),
            skins: Skins::default(),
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
    let Scratch { frames, free, detector, skins, solve, sensing, conservation } = scratch;
    let (mut report, mut watch) = (StepReport::default(), Stopwatch(Instant::now()));

    sensing.begin(model, state);
    conservation.begin(model, state);
    follow_plans(model, state, &frames.now);
    free.update(model, state, &frames.now);
    solve.elasticity.begin(model, state, threads > 1);
    watch.lap(&mut report.times.dynamics);

    solve.begin(model, state, frames, free, threads)?;
    let collides = model.scene.has_pairs();
    if collides {
        frames.guess(model, state, threads);
        detector.begin(&model.scene, &frames.movements, &state.memory, threads);
        skins.begin(model, state, frames);
    }
    watch.lap(&mut report.times.collision);
    loop {
        solve
            .pass(model, state, frames, free, (detector.contacts_mut(), skins.contacts_mut()), &mut report)
            .inspect_err(|_| frames.withdraw())?;
        watch.lap(&mut report.times.solve);

        frames.advance(model, state, free, &solve.velocities, &solve.solved, threads);
        watch.lap(&mut report.times.integrate);

        leeway::update(model, &solve.islands, &solve.reports, detector.contacts_mut(), &mut frames.movements);
        let new_contacts = collides && detector.check(&model.scene, &frames.movements, &state.memory);
        detector.released().for_each(|collider| solve.reopen(model, collider));
        let new_contacts = skins.check(model, state, frames, &solve.velocities) || new_contacts;
        let new_bounds = solve.check_rows(model, state, frames);
        watch.lap(&mut report.times.collision);
        // Each bound comes into play once and each closure is corrected a few times, so those passes end by themselves.
        if !new_bounds && (!new_contacts || report.passes >= MAX_PASSES) {
            break;
        }
    }

    state.joint_impulses.copy_from_slice(&solve.joints.impulses);
    state.settled.copy_from_slice(&solve.settled);
    solve.tasks.commit(model, state, &frames.now);
    if collides {
        detector.finish(&model.scene, &frames.movements, &mut state.memory);
        skins.finish(model, frames, &mut state.memory);
    }
    solve.connections.commit(state);
    frames.commit(model, state, free, &solve.velocities, &solve.shoves);
    sensing.finish(model, state, &frames.next, &solve.connections);
    conservation.project(model, state, [&frames.next, &frames.now], free, &solve.joints);

    state.steps += 1;
    let rigid =
        detector.deepest().map(|(depth, colliders)| (depth, colliders.map(|collider| model.colliders[collider].body)));
    if let Some((depth, bodies)) =
        rigid.into_iter().chain(skins.deepest(model)).max_by(|first, second| first.0.total_cmp(&second.0))
    {
        (report.penetration, report.deepest) = (depth, Some(bodies));
    }
    watch.lap(&mut report.times.integrate);
    Ok(report)
}
