//! A pass: solving every island that has something new, on one thread or several.

use super::elasticity::Elasticity;
use super::frames::Frames;
use super::free_motion::FreeMotion;
use super::inspection::Inspector;
use super::interval::Interval;
use super::island::{Island, Worker, are_sane};
use super::islands::{Extent, Finding, Islands};
use super::rework::Rework;
use super::rows::{Connections, Joints, Pass, RowOwner, Tasks, Transmissions};
use super::shelf::Shelf;
use crate::state::JointImpulses;
use crate::{Method, Model, State, StepReport, Vector};
use rayon::prelude::*;
use std::sync::Mutex;
use std::time::Instant;
use stiction_collision::{Contact, SkinContact};
use stiction_solver::{Handle, Problem};

#[derive(Default)]
pub(crate) struct Solve {
    pub inspector: Inspector,
    /// When the time budget of the whole step ends.
    pub deadline: Option<Instant>,
    /// The latest solved u; before the first pass, the guess.
    pub velocities: Vec<f64>,
    /// What the positions move by as well, to undo overlap. It is empty if there is none.
    pub shoves: Vec<f64>,
    elasticity: Elasticity,
    pub joints: Joints,
    pub tasks: Tasks,
    pub transmissions: Transmissions,
    pub connections: Connections,
    pub rework: Rework,
    /// For each mechanism: whether the latest pass solved it, and how its island's latest solve went.
    pub solved: Vec<bool>,
    pub findings: Vec<Finding>,
    /// For each robot, its island's first mechanism and its place in that one's problem.
    blocks: Vec<(usize, Handle)>,
    pub islands: Islands,
    pub bench: Bench,
}

/// What islands are solved in. No trial reads what another has left there.
#[derive(Default)]
pub(crate) struct Bench {
    pub shelf: Shelf,
    workers: Vec<Worker>,
    #[expect(clippy::vec_box, reason = "they move to and from the shelf")]
    queue: Vec<Box<Island>>,
    trials: u64,
}

impl Solve {
    pub fn begin(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        frames: &Frames,
        free: &mut FreeMotion,
        threads: usize,
    ) {
        self.elasticity.begin(model, state, interval, free, threads > 1);
        self.velocities.clone_from(&state.velocities);
        self.shoves.clear();
        self.bench.trials += 1;
        self.joints.begin(model, state, interval, &frames.now, free);
        self.tasks.begin(model, state, interval, &frames.now, free, &mut self.joints);
        self.transmissions.begin(model, state, interval, &frames.now, free);
        self.connections.begin(model, state, interval, &frames.now, free);
        self.rework.begin(model.mechanisms.len());
        self.solved.resize(model.mechanisms.len(), false);
        self.findings.resize(model.mechanisms.len(), Finding::default());
        self.blocks.resize(model.mechanisms.len(), Default::default());
        self.bench.workers.resize_with(threads, Worker::default);
    }

    /// A robot's block of A.
    pub fn block(&self, mechanism: usize) -> (&Problem, Handle) {
        let (first, handle) = self.blocks[mechanism];
        (&self.bench.shelf.get(first).expect("a robot has been solved").problem, handle)
    }

    /// Asks for another pass where the latest motion crosses a bound that was not in play, opens a loop, or spins a
    /// flexible body otherwise than foreseen.
    pub fn check_rows(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        frames: &Frames,
        free: &mut FreeMotion,
    ) {
        let Self { velocities, shoves, elasticity, joints, tasks, transmissions, connections, rework, solved, .. } =
            self;
        elasticity.check(model, state, interval, velocities, rework);
        connections.check(model, interval, frames, [velocities, shoves], solved, rework);
        tasks.check((model, interval), &frames.now, free, velocities, joints, rework);
        transmissions.check(model, interval, velocities, free, rework);
        joints.check(model, interval, &frames.positions, (velocities, &free.kicks), rework);
    }

    /// Hands the impulses on to the next step.
    pub fn accept(
        &self,
        model: &Model,
        state: &mut State,
        interval: &Interval<'_>,
        frames: &Frames,
        free: &FreeMotion,
    ) {
        for index in (0..model.mechanisms.len()).filter(|&index| interval.has(index) && model.mechanisms[index].yields)
        {
            state.settled[index] = self.findings[index].is_settled;
        }
        self.joints.accept(model, state, interval, free);
        self.tasks.accept(model, state, interval, &frames.now, free);
        self.transmissions.accept(model, state, interval, free);
        self.connections.accept(model, state, interval, free);
    }

    /// Solves, writes the impulses into `contacts`, and adds the cost to `report`.
    pub fn pass(
        &mut self,
        (model, state, interval): (&Model, &State, &Interval<'_>),
        frames: &Frames,
        free: &FreeMotion,
        (contacts, skin_contacts): (&mut [Contact], &mut [SkinContact]),
        report: &mut StepReport,
    ) {
        self.islands.update(
            model,
            interval,
            (contacts, skin_contacts),
            &self.rework.pending,
            self.bench.workers.len() > 1,
        );
        self.rework.pending.fill(false);
        self.solved.fill(false);
        model.prescribed.iter().for_each(|body| self.solved[body.mechanism] = self.rework.passes() == 1);
        let islands = std::mem::take(&mut self.islands);
        let mut queue = std::mem::take(&mut self.bench.queue);
        for (number, extent) in islands.list.iter().enumerate().filter(|(_, extent)| extent.pending) {
            let mechanisms = islands.mechanisms(extent);
            if !extent.touches && self.fly(model, frames, free, mechanisms) {
                self.bench.shelf.clear(mechanisms);
            } else {
                queue.push(self.bench.shelf.take(mechanisms, extent.size, number));
            }
        }

        let Self {
            bench: Bench { workers, trials, .. },
            velocities,
            elasticity,
            joints,
            tasks,
            transmissions,
            connections,
            ..
        } = self;
        let mut settings = model.solver;
        settings.parallel = workers.len() > 1;
        let pass = Pass {
            model,
            state,
            interval,
            frames,
            free,
            islands: &islands,
            elasticity,
            contacts,
            skin_contacts,
            velocities,
            joints,
            tasks,
            transmissions,
            connections,
            settings,
            deadline: self.deadline,
            inspection: self.inspector.wanted,
            trial: *trials,
        };
        if let [worker] = &mut workers[..] {
            queue.iter_mut().for_each(|island| island.solve(&pass, worker));
        } else {
            // The largest first, so that the threads finish together.
            queue.sort_unstable_by_key(|island| std::cmp::Reverse(islands.list[island.number].size));
            let waiting = Mutex::new(queue.iter_mut());
            let next = || waiting.lock().ok()?.next();
            workers.par_iter_mut().with_max_len(1).for_each(|worker| {
                std::iter::from_fn(next).for_each(|island| island.solve(&pass, worker));
            });
        }

        self.inspector.note(&queue);
        report.passes += 1;
        report.iterations += queue.iter().map(|island| island.finding.report.iterations).max().unwrap_or(0);
        for island in queue.drain(..) {
            let extent = &islands.list[island.number];
            report.factorizations += island.finding.report.factorizations;
            self.spread(model, &island, (&islands, extent), contacts, skin_contacts);
            self.bench.shelf.put(islands.mechanisms(extent)[0], extent.size, island);
        }
        (self.islands, self.bench.queue) = (islands, queue);
    }

    /// If an island is one body that nothing holds or twists, it needs no problem. Returns whether it was.
    #[inline]
    fn fly(&mut self, model: &Model, frames: &Frames, free: &FreeMotion, mechanisms: &[usize]) -> bool {
        let &[index] = mechanisms else { return false };
        let mechanism = &model.mechanisms[index];
        let dofs = model.mechanisms[index].dofs.clone();
        let is_free = mechanism.is_loose()
            && free.impulses[dofs.clone()][3..] == [0.0; 3]
            && free.diagonal[dofs.clone()] == [0.0; 6]
            && !self.inspector.wanted.problem;
        if !is_free {
            return false;
        }
        let inverse_mass = 1.0 / frames.now[index].inertias()[0].mass();
        dofs.clone().for_each(|dof| self.velocities[dof] = free.impulses[dof] * inverse_mass + free.velocities[dof]);
        self.shoves.get_mut(dofs.clone()).unwrap_or_default().fill(0.0);
        let mut finding = Finding { is_exact: true, is_settled: true, ..Finding::default() };
        (finding.report.tolerance, finding.report.method) = (model.solver.tolerance, Method::Canal);
        (self.solved[index], self.findings[index]) = (true, finding);
        are_sane(&self.velocities[dofs])
    }

    /// Each answer has its own place, so it does not matter which thread found it. An island that ran away stands still,
    /// so that the others can finish.
    fn spread(
        &mut self,
        model: &Model,
        island: &Island,
        (islands, extent): (&Islands, &Extent),
        contacts: &mut [Contact],
        skin_contacts: &mut [SkinContact],
    ) {
        let mechanisms = islands.mechanisms(extent);
        let is_sound = !island.finding.ran_away;
        if !island.shove.is_empty() {
            self.shoves.resize(self.velocities.len(), 0.0);
        }
        let mut velocities = if is_sound { &island.solution.velocities[..] } else { &[] };
        let mut shove = &island.shove[..];
        for &index in mechanisms {
            let mechanism = &model.mechanisms[index];
            let dofs = || model.mechanisms[index].dofs.clone();
            (self.solved[index], self.findings[index]) = (true, island.finding);
            let fill = |own: &mut [f64], from: &mut &[f64]| match from.split_off(..own.len()) {
                Some(values) => own.copy_from_slice(values),
                None => own.fill(0.0),
            };
            fill(&mut self.velocities[dofs()], &mut velocities);
            self.shoves.get_mut(dofs()).into_iter().for_each(|own| fill(own, &mut shove));
            self.joints.impulses[mechanism.joints.clone()].fill(JointImpulses::default());
            self.joints.limiters[mechanism.joints.clone()].fill(0.0);
            mechanism.transmissions.iter().for_each(|&own| self.transmissions.impulses[own] = [0.0; 4]);
        }
        if !model.robots.is_empty() {
            island.handles.iter().for_each(|&(index, handle)| self.blocks[index] = (mechanisms[0], handle));
        }

        if island.contacts.len() < islands.contacts(extent).len() || !is_sound {
            for &index in islands.contacts(extent) {
                (contacts[index].impulse, contacts[index].couple) = Default::default();
            }
        }
        islands.skin_contacts(extent).iter().for_each(|&index| skin_contacts[index].impulse = Vector::zeros());
        if !is_sound {
            return;
        }
        let (rigid, on_skins) = island.impulses.split_at(island.contacts.len());
        island.contacts.iter().zip(rigid).for_each(|(&index, &impulse)| contacts[index].impulse = impulse);
        island.contacts.iter().zip(&island.couples).for_each(|(&index, &couple)| contacts[index].couple = couple);
        island.skin_contacts.iter().zip(on_skins).for_each(|(&index, &impulse)| skin_contacts[index].impulse = impulse);
        let solved =
            island.rows.iter().copied().zip(island.solution.impulses[3 * island.impulses.len()..].iter().copied());
        for (owner, impulse) in solved.chain(island.idle_rows.iter().copied()) {
            match owner {
                RowOwner::Joint(joint, kind) => self.joints.impulses[joint][kind as usize] += impulse,
                RowOwner::Limiter(joint) => self.joints.limiters[joint] += impulse,
                RowOwner::Task(task, axis) => self.tasks.impulses[task][axis] = impulse,
                RowOwner::Transmission(own, row) => self.transmissions.impulses[own][row as usize] = impulse,
                RowOwner::Connection(connection, row) => self.connections.states[connection].impulses[row] = impulse,
            }
        }
    }
}
