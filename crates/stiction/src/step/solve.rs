//! A pass: solving every island that has something new, on one thread or several.

use super::connections::Connections;
use super::elasticity::Elasticity;
use super::frames::Frames;
use super::free_motion::FreeMotion;
use super::inspection::{Inspection, Inspector};
use super::island_solver::{Inputs, IslandSolver, RowOwner};
use super::islands::Islands;
use super::joints::Joints;
use super::tasks::Tasks;
use crate::state::JointImpulses;
use crate::{Diverged, Model, State, StepReport, Vector};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use stiction_collision::{Contact, SkinContact};
use stiction_solver::Report;

/// A speed (m/s or rad/s) that only a runaway reaches.
const RUNAWAY: f64 = 1e6;

#[derive(Default)]
pub(super) struct Solve {
    pub inspector: Inspector,
    /// The latest solved θ v_old + (1 − θ) v_new; before the first pass, the guess.
    pub velocities: Vec<f64>,
    /// The part of that which only moves the positions, to undo overlap. It is empty if there is none.
    pub shoves: Vec<f64>,
    elasticity: Elasticity,
    pub joints: Joints,
    tasks: Tasks,
    pub connections: Connections,
    /// For each mechanism, whether the latest pass solved it.
    pub solved: Vec<bool>,
    settled: Vec<bool>,
    /// For each mechanism, whether it has rows that no pass has solved.
    pending: Vec<bool>,
    /// For each mechanism, the latest report of its island.
    pub reports: Vec<Report>,
    deadline: Option<Instant>,
    pub islands: Islands,
    workers: Vec<IslandSolver>,
    queue: Vec<usize>,
}

fn check_speeds(model: &Model, state: &State, velocities: &[f64]) -> Result<(), Diverged> {
    let sane = |velocities: &[f64]| velocities.iter().fold(true, |sane, velocity| sane & (velocity.abs() < RUNAWAY));
    if sane(velocities) {
        return Ok(());
    }
    let runaways = model.mechanisms.iter().filter(|mechanism| !sane(&velocities[mechanism.dofs.clone()]));
    Err(Diverged { step: state.steps + 1, bodies: runaways.map(|mechanism| mechanism.name.clone()).collect() })
}

impl Solve {
    pub fn begin(
        &mut self,
        model: &Model,
        state: &State,
        frames: &Frames,
        free: &FreeMotion,
        threads: usize,
    ) -> Result<(), Diverged> {
        self.inspector.begin();
        self.elasticity.begin(model, state, threads > 1);
        self.settled.clone_from(&state.settled);
        self.deadline = model.solver.budget.and_then(|budget| Instant::now().checked_add(budget));
        self.velocities.clone_from(&state.velocities);
        self.shoves.clear();
        self.joints.begin(model, state, &free.feedforward);
        self.tasks.begin(model, state, &frames.now, free, &mut self.joints);
        self.connections.begin(model, state, &frames.now);
        self.pending.clear();
        self.pending.resize(model.mechanisms.len(), true);
        self.solved.resize(model.mechanisms.len(), false);
        self.reports.resize(model.mechanisms.len(), Report::default());
        self.workers.resize_with(threads, IslandSolver::default);
        check_speeds(model, state, &state.velocities)
    }

    /// Returns whether the latest motion crosses a bound that was not in play, opens a loop, or spins a flexible body otherwise than foreseen.
    pub fn check_rows(&mut self, model: &Model, state: &State, frames: &Frames) -> bool {
        let Self { velocities, elasticity, joints, tasks, connections, pending, .. } = self;
        let spun = elasticity.check(model, state, velocities, pending);
        let opened = connections.check(model, [&frames.now, &frames.next], velocities, pending);
        let saturated = tasks.check(model, state, &frames.now, velocities, joints, pending);
        joints.check(model, &frames.positions, velocities, pending) || saturated || opened || spun
    }

    /// Hands the impulses on to the next step.
    pub fn commit(&mut self, model: &Model, state: &mut State, frames: &Frames) {
        state.joint_impulses.copy_from_slice(&self.joints.impulses);
        state.settled.copy_from_slice(&self.settled);
        self.tasks.commit(model, state, &frames.now);
        self.connections.commit(state);
    }

    /// Has the next pass solve a collider's island again.
    pub fn reopen(&mut self, model: &Model, collider: usize) {
        self.pending[model.colliders[collider].mount.mechanism] = true;
    }

    /// Solves, writes the impulses into `contacts`, and brings `report` up to date.
    pub fn pass(
        &mut self,
        model: &Model,
        state: &State,
        frames: &Frames,
        free: &FreeMotion,
        (contacts, skin_contacts): (&mut [Contact], &mut [SkinContact]),
        report: &mut StepReport,
    ) -> Result<(), Diverged> {
        self.islands.update(model, contacts, skin_contacts, &self.pending);
        let (mut workers, mut queue) = (std::mem::take(&mut self.workers), std::mem::take(&mut self.queue));
        workers.iter_mut().for_each(IslandSolver::clear);
        let (mut inputs, islands) = (self.inputs(model, state, frames, free, (contacts, skin_contacts)), &self.islands);
        let start = self.inspector.wanted.problem.then(|| self.inspector.assemble(&inputs).solution.impulses);
        let pending = || islands.list.iter().enumerate().filter(|(_, island)| island.pending);
        inputs.settings.parallel = workers.len() > 1;
        if let [worker] = &mut workers[..] {
            pending().for_each(|(number, _)| worker.solve(&inputs, number));
        } else {
            // The largest first, so that the threads finish together.
            queue.clear();
            queue.extend(pending().map(|(number, _)| number));
            queue.sort_unstable_by_key(|&number| std::cmp::Reverse(islands.list[number].size));
            let next = AtomicUsize::new(0);
            let work = |worker: &mut IslandSolver| {
                while let Some(&number) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                    worker.solve(&inputs, number);
                }
            };
            workers.par_iter_mut().with_max_len(1).for_each(work);
        }
        (self.workers, self.queue) = (workers, queue);
        self.collect(model, contacts, skin_contacts, report);
        if self.inspector.wanted != Inspection::default() {
            let mut inspector = std::mem::take(&mut self.inspector);
            let inputs = self.inputs(model, state, frames, free, (contacts, skin_contacts));
            inspector.note(&inputs, &self.workers);
            inspector.problem = start.map(|start| {
                let mut step = inspector.assemble(&inputs);
                step.start.impulses = start;
                step
            });
            self.inspector = inspector;
        }
        check_speeds(model, state, &self.velocities)
    }

    #[inline(always)]
    fn inputs<'a>(
        &'a self,
        model: &'a Model,
        state: &'a State,
        frames: &'a Frames,
        free: &'a FreeMotion,
        (contacts, skin_contacts): (&'a [Contact], &'a [SkinContact]),
    ) -> Inputs<'a> {
        let Self { islands, velocities, elasticity, joints, tasks, connections, deadline, .. } = self;
        let (settings, deadline, is_watched) = (model.solver, *deadline, self.inspector.wanted.iterations);
        Inputs {
            model,
            state,
            frames,
            free,
            islands,
            elasticity,
            contacts,
            skin_contacts,
            velocities,
            joints,
            tasks,
            connections,
            shoves: &self.shoves,
            settings,
            deadline,
            is_watched,
        }
    }

    /// Each answer has its own place, so it does not matter which thread found it.
    fn collect(
        &mut self,
        model: &Model,
        contacts: &mut [Contact],
        skin_contacts: &mut [SkinContact],
        report: &mut StepReport,
    ) {
        self.pending.fill(false);
        self.solved.fill(false);
        model.prescribed.iter().for_each(|body| self.solved[body.mechanism] = report.passes == 0);
        let (mut iterations, mut factorizations) = (0, 0);
        for answers in self.workers.iter().map(|worker| &worker.answers) {
            let (mut velocities, mut shoves) = (answers.velocities.iter(), answers.shoves.iter());
            for &(number, island_report, settled) in &answers.islands {
                iterations = iterations.max(island_report.iterations);
                factorizations += island_report.factorizations;
                let (island, is_relieved) = (&self.islands.list[number], answers.relieved.contains(&number));
                if is_relieved {
                    self.shoves.resize(self.velocities.len(), 0.0);
                }
                for &index in self.islands.mechanisms(island) {
                    let mechanism = &model.mechanisms[index];
                    (self.solved[index], self.reports[index], self.settled[index]) = (true, island_report, settled);
                    self.velocities[mechanism.dofs.clone()]
                        .iter_mut()
                        .zip(&mut velocities)
                        .for_each(|(own, solved)| *own = *solved);
                    let own = self.shoves.get_mut(mechanism.dofs.clone()).unwrap_or_default();
                    for (shove, velocity) in own.iter_mut().zip(&mut self.velocities[mechanism.dofs.clone()]) {
                        *shove = if is_relieved { shoves.next().copied().unwrap_or(0.0) } else { 0.0 };
                        *velocity += *shove;
                    }
                    self.joints.impulses[mechanism.joints.clone()].fill(JointImpulses::default());
                }
            }
            answers.idle_contacts.iter().for_each(|&contact| contacts[contact].impulse = Vector::zeros());
            answers.contacts.iter().for_each(|&(contact, impulse)| contacts[contact].impulse = impulse);
            answers.skin_contacts.iter().for_each(|&(contact, impulse)| skin_contacts[contact].impulse = impulse);
            answers.idle_skin_contacts.iter().for_each(|&contact| skin_contacts[contact].impulse = Vector::zeros());
            for &(owner, impulse) in answers.rows.iter().chain(&answers.idle_rows) {
                match owner {
                    RowOwner::Joint(joint, kind) => self.joints.impulses[joint][kind as usize] = impulse,
                    RowOwner::Task(task, axis) => self.tasks.impulses[task][axis] = impulse,
                    RowOwner::Connection(connection, row) => {
                        self.connections.states[connection].impulses[row] = impulse
                    }
                }
            }
        }
        report.passes += 1;
        report.iterations += iterations;
        report.factorizations += factorizations;
        (report.islands, report.contacts) = (self.islands.list.len(), contacts.len() + skin_contacts.len());
        report.residual = self.reports.iter().fold(0.0, |worst, island| island.residual.max(worst));
        report.tolerance =
            self.reports.iter().fold(model.solver.tolerance, |loosest, island| island.tolerance.max(loosest));
        report.outcome = self.reports.iter().map(|island| island.outcome).max().unwrap_or_default();
    }
}
