//! A step in which some islands take sub-steps, and the others do not.
//!
//! A *round* carries all [groups](super::groups) with one count of sub-steps through the step, on a copy of the state and
//! as if no other could move. A group that fails drops out, and comes back in a later round with a higher count. At the
//! end, groups of different rounds whose paths came near each other are joined, and run again.

use super::groups::Groups;
use super::interval::Interval;
use super::islands::Finding;
use super::trial::{Account, Trial, defect};
use crate::state::JointRow;
use crate::{BodyId, Diverged, Force, Model, State, StepReport};
use std::time::Instant;
use stiction_collision::{Bounds, Trail};

/// What a mechanism's latest round has shown.
#[derive(Clone, Copy, Default)]
struct Note {
    /// The worst of its sub-steps.
    finding: Finding,
    is_unresolved: bool,
    /// The sum of their [`Verdict::loss`](defect::Verdict::loss).
    loss: f64,
    /// Whether it was its island's first in the last sub-step, and its deepest overlap after that.
    is_first: bool,
    deepest: Option<(f64, [BodyId; 2])>,
    /// Whether the trial's frames are those of its result.
    is_posed: bool,
}

pub(super) struct Division {
    groups: Groups,
    /// That of the round under way, and what the finished groups have come to.
    work: State,
    result: State,
    /// These are by mechanism. `kicks` is the sum of a round's.
    members: Vec<bool>,
    notes: Vec<Note>,
    kicks: Vec<f64>,
    /// What holds a whole step's path: of each mechanism, and of each collider.
    paths: Vec<Bounds>,
    trails: Vec<Trail>,
}

impl Division {
    pub fn new(model: &Model) -> Self {
        let count = model.mechanisms.len();
        Self {
            groups: Groups::default(),
            work: State::empty(),
            result: State::empty(),
            members: vec![false; count],
            notes: vec![Note::default(); count],
            kicks: vec![0.0; count],
            paths: vec![Bounds::EMPTY; count],
            trails: vec![Trail::default(); model.colliders.len()],
        }
    }

    /// `state` has its commands for the whole step. With `is_tried`, `trial` holds an attempt of that.
    pub fn run(
        &mut self,
        model: &Model,
        state: &mut State,
        trial: &mut Trial,
        is_tried: bool,
        account: &mut Account<'_>,
    ) -> Result<(), Diverged> {
        self.groups.begin(model, |index| defect::foreseen(model, state, &trial.frames.now, index));
        if !is_tried {
            let whole = Interval::new(model, state.steps, [0, 1], None);
            let solve = &mut trial.solve;
            solve.islands.update(
                model,
                &whole,
                (state.memory.contacts(), state.memory.skin_contacts()),
                &self.members,
                false,
            );
            self.groups.join_islands(model, &solve.islands);
        }
        self.notes.fill(Note { is_posed: true, ..Note::default() });
        self.kicks.fill(0.0);
        self.result.assign(state);
        self.result.means.begin(model);

        let outcome = self.play_rounds(model, state, trial, is_tried, account);
        if outcome.is_ok() {
            self.conclude(model, trial, &mut account.report);
            state.assign(&self.result);
        }
        for (index, note) in
            self.notes.iter().enumerate().filter(|(index, _)| model.mechanisms[*index].is_moving_tree())
        {
            if !note.is_posed || outcome.is_err() {
                trial.frames.refresh(model, state, index);
            }
        }
        outcome.map(|()| trial.sensing.read_unmoved(model, state, &trial.frames.now))
    }

    fn play_rounds(
        &mut self,
        model: &Model,
        state: &State,
        trial: &mut Trial,
        is_tried: bool,
        account: &mut Account<'_>,
    ) -> Result<(), Diverged> {
        let mut parts = if Self::has_bystanders(model) { Some(1) } else { self.next_count(model) };
        let mut round = 0;
        while let Some(count) = parts {
            self.play(model, state, trial, [round, count], is_tried && round == 0, account)?;
            round += 1;
            parts = self.next_count(model).or_else(|| {
                self.join_crossing(model);
                self.next_count(model)
            });
        }
        Ok(())
    }

    /// Whether a step changes anything that no force moves. That takes its result from a first round, which is undivided.
    fn has_bystanders(model: &Model) -> bool {
        !model.prescribed.is_empty()
            || model.sensors.iter().any(|sensor| !model.mechanisms[sensor.frame.mechanism].yields)
    }

    /// The least count of any group that is not finished.
    fn next_count(&mut self, model: &Model) -> Option<u32> {
        let groups = (0..model.mechanisms.len())
            .filter(|&index| model.mechanisms[index].yields)
            .map(|index| *self.groups.of(index));
        groups.filter(|group| group.round.is_none()).map(|group| group.count).min()
    }

    fn play(
        &mut self,
        model: &Model,
        state: &State,
        trial: &mut Trial,
        [round, parts]: [u32; 2],
        is_tried: bool,
        account: &mut Account<'_>,
    ) -> Result<(), Diverged> {
        self.call_members(model, state, trial, parts);
        account.tracer.iter_mut().for_each(|tracer| tracer.rewind());
        for part in 0..parts {
            if !is_tried {
                let interval = Interval::new(model, state.steps, [part, parts], Some(&self.members));
                // The whole step's commands are given already, and only then did sensors see the prescribed bodies' old velocities.
                if round > 0 || parts > 1 {
                    trial.command(model, &mut self.work, &interval);
                }
                trial.attempt(model, &self.work, &interval, account);
            }
            let any_left = self.review(model, state, trial, parts)?;
            if !any_left && (round > 0 || !Self::has_bystanders(model)) {
                return Ok(());
            }
            self.trace(model, trial, part + 1 == parts);
            let interval = Interval::new(model, state.steps, [part, parts], Some(&self.members));
            trial.accept(model, &mut self.work, &interval);
            account.tracer.iter_mut().for_each(|tracer| tracer.accept(&self.work, &interval));
            self.add_to_means(model, trial, [part, parts]);
        }
        for index in 0..model.mechanisms.len() {
            if !model.mechanisms[index].yields {
                self.members[index] = round == 0;
            } else if self.members[index] {
                self.groups.of(index).round = Some(round);
            }
            self.notes[index].is_posed |= self.members[index];
        }
        self.result.adopt(model, &self.work, &self.members);
        account.tracer.iter_mut().for_each(|tracer| tracer.adopt(|index| self.members[index]));
        Ok(())
    }

    /// Puts the groups with `parts` sub-steps, and all that no force moves, at the start of the step.
    fn call_members(&mut self, model: &Model, state: &State, trial: &mut Trial, parts: u32) {
        self.work.assign(state);
        self.work.means.begin(model);
        let first = Interval::new(model, state.steps, [0, parts], None);
        for (index, mechanism) in model.mechanisms.iter().enumerate() {
            let group = self.groups.of(index);
            self.members[index] = !mechanism.yields || (group.round.is_none() && group.count == parts);
            if !self.members[index] {
                continue;
            }
            // The frames of one that has had no round are at the start still.
            if self.kicks[index] > 0.0 && mechanism.is_moving_tree() {
                trial.frames.refresh(model, state, index);
            }
            self.kicks[index] = first.kick(model, &state.paces[index]) + f64::from(parts - 1) * first.length;
            (self.notes[index], self.paths[index]) = (Note::default(), Bounds::EMPTY);
            self.trails[mechanism.colliders.clone()].fill(Trail::default());
        }
    }

    /// Takes in the verdicts of a sub-step, and drops the groups that get another count. Returns whether any is left.
    fn review(&mut self, model: &Model, state: &State, trial: &Trial, parts: u32) -> Result<bool, Diverged> {
        let (islands, findings) = (&trial.solve.islands, &trial.solve.findings);
        let is_late = trial.solve.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        self.groups.join_islands(model, islands);
        for (island, verdict) in islands.list.iter().zip(&trial.verdicts) {
            let mechanisms = islands.mechanisms(island);
            let finding = &findings[mechanisms[0]];
            let is_unresolved = verdict.fails()
                && ((is_late && !finding.ran_away) || !self.groups.refine(mechanisms[0], parts, verdict))
                && verdict.is_wrong;
            if is_unresolved && finding.ran_away {
                return Err(Diverged::of(model, state, mechanisms.iter().copied()));
            }
            for &index in mechanisms {
                let note = &mut self.notes[index];
                note.finding.worsen(finding);
                note.loss += verdict.loss;
                note.is_unresolved |= is_unresolved || note.loss > 1.0;
                note.is_first = index == mechanisms[0];
            }
        }
        let mut any_left = false;
        for index in (0..model.mechanisms.len()).filter(|&index| model.mechanisms[index].yields) {
            self.members[index] &= self.groups.of(index).count == parts;
            any_left |= self.members[index];
        }
        Ok(any_left)
    }

    /// Extends the members' paths by a sub-step, and after the last notes their overlaps.
    fn trace(&mut self, model: &Model, trial: &Trial, is_last: bool) {
        if !model.scene.has_pairs() {
            return;
        }
        for (index, mechanism) in
            model.mechanisms.iter().enumerate().filter(|(index, own)| own.yields && self.members[*index])
        {
            for collider in mechanism.colliders.clone().filter(|&collider| model.colliders[collider].yields) {
                let path =
                    self.trails[collider].extend(&model.scene.shapes()[collider], &trial.frames.movements[collider]);
                self.paths[index] = self.paths[index].union(&path);
            }
            if let Some(skin) = mechanism.flexible {
                self.paths[index] = self.paths[index].union(trial.collisions.swept_skin(skin));
            }
        }
        for (depth, sides) in trial.collisions.depths(model).filter(|_| is_last) {
            let deepest = &mut self.notes[sides[usize::from(!sides[0].yields)].mount.mechanism].deepest;
            if deepest.is_none_or(|deepest| depth >= deepest.0) {
                *deepest = Some((depth, sides.map(|side| side.body)));
            }
        }
    }

    /// Each sub-step's forces count by its kick.
    fn add_to_means(&mut self, model: &Model, trial: &Trial, [part, parts]: [u32; 2]) {
        let State { means, memory, joint_impulses, connections, readings, .. } = &mut self.work;
        let weight =
            |mechanism: usize| if parts == 1 { 1.0 } else { trial.free.kicks[mechanism] / self.kicks[mechanism] };
        if parts == 1 {
            means.contacts.assign(memory);
        } else {
            let skin_weight = |skin: usize| weight(model.flexibles[skin].surface.mount.mechanism);
            means.contacts.accumulate(memory, |contact| weight(model.moved_by(contact.colliders())[0]), skin_weight);
        }
        for (index, mechanism) in model.mechanisms.iter().enumerate().filter(|(index, _)| self.members[*index]) {
            for joint in mechanism.joints.clone() {
                means.efforts[joint] += weight(index) * joint_impulses[joint][JointRow::Drive as usize];
            }
            for &own in &mechanism.connections {
                let strain = if parts == 1 {
                    model.connections[own].strain(&trial.frames.now)
                } else {
                    trial.solve.connections.strains[own]
                };
                means.wrenches[own] += strain.total(&connections[own].impulses, &strain.point) * weight(index);
            }
        }
        // A sensor's mean so far waits in the result, which gets it in the end anyway.
        for (index, sensor) in model.sensors.iter().enumerate().filter(|_| parts > 1) {
            let mechanism = sensor.frame.mechanism;
            if self.members[mechanism] && model.mechanisms[mechanism].yields {
                let earlier = if part == 0 { Force::ZERO } else { Force::from_slice(&self.result.readings[index]) };
                readings[index] = (earlier + Force::from_slice(&readings[index]) * weight(mechanism)).to_array();
                self.result.readings[index] = readings[index];
            }
        }
    }

    /// Joins the groups of different rounds whose shapes may have met.
    fn join_crossing(&mut self, model: &Model) {
        let yielding = || (0..model.mechanisms.len()).filter(|&index| model.mechanisms[index].yields);
        let Self { groups, paths, trails, .. } = self;
        let cross = |first: usize, second: usize| {
            let [own, other] = [first, second].map(|index| &model.mechanisms[index]);
            let meet = |a: usize, b: usize| {
                Trail::may_meet([a, b].map(|own| &trails[own]), [a, b].map(|own| &model.scene.shapes()[own]))
                    && model.scene.can_meet(a, b)
            };
            own.flexible.is_some()
                || other.flexible.is_some()
                || own.colliders.clone().any(|a| other.colliders.clone().any(|b| meet(a, b)))
        };
        // Two of the first round have seen each other.
        for first in yielding() {
            if groups.of(first).round == Some(0) {
                continue;
            }
            for second in yielding().filter(|&second| second != first && paths[first].overlaps(&paths[second])) {
                let rounds = [first, second].map(|index| groups.of(index).round);
                if (rounds[0] != rounds[1] || rounds[0].is_none()) && cross(first, second) {
                    groups.join([first, second]);
                }
            }
        }
    }

    fn conclude(&mut self, model: &Model, trial: &mut Trial, report: &mut StepReport) {
        let mut deepest: Option<(f64, [BodyId; 2])> = None;
        for (index, mechanism) in model.mechanisms.iter().enumerate().filter(|(_, mechanism)| mechanism.yields) {
            let note = &self.notes[index];
            let group = self.groups.of(index);
            report.take_in(&note.finding);
            report.substeps = report.substeps.max(group.count as usize);
            report.islands += usize::from(note.is_first);
            deepest = deepest.into_iter().chain(note.deepest).max_by(|a, b| a.0.total_cmp(&b.0));
            if note.is_unresolved {
                report.flag(mechanism.body);
            }
            self.result.paces[index].grow_older((group.is_unstable && group.count > 1).then_some(group.count));
        }
        (report.penetration, report.deepest) = deepest.map_or((0.0, None), |(depth, bodies)| (depth, Some(bodies)));
        report.contacts = self.result.memory.contacts().len() + self.result.memory.skin_contacts().len();
        let firsts = (0..model.mechanisms.len()).filter(|&index| self.notes[index].is_first);
        trial.solve.inspector.assemble(model, &trial.solve.bench.shelf, firsts);
    }
}
