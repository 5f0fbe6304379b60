//! Islands: the groups of mechanisms that contacts and connections tie together, each of which is solved alone.

use super::interval::Interval;
use crate::Model;
use crate::forest::Forest;
use rayon::prelude::*;
use std::ops::Range;
use stiction_collision::{Bounds, Contact, Movement, SkinContact, Trail};
use stiction_solver::Report;

/// The fewest contacts worth handing to another thread.
pub(super) const CONTACTS_PER_TASK: usize = 256;

/// Where an island's members are listed.
#[derive(Clone, Default)]
pub(crate) struct Extent {
    mechanisms: Range<usize>,
    /// Its rigid contacts, and those on skins.
    contacts: [Range<usize>; 2],
    /// Whether it has a constraint that has not been solved yet.
    pub pending: bool,
    /// Its degrees of freedom and contact components: a measure of its cost.
    pub size: usize,
    /// Whether it has any contact, rigid or on a skin.
    pub touches: bool,
    /// A heap is never divided: some body of it would always ask for that, and all would pay.
    pub is_heap: bool,
}

#[derive(Default)]
pub(crate) struct Islands {
    pub list: Vec<Extent>,
    forest: Forest,
    /// The island of each mechanism that can move.
    pub numbers: Vec<usize>,
    mechanisms: Vec<usize>,
    contacts: [Vec<usize>; 2],
    /// For each pair, rigid or with a skin: a mechanism that it moves, the number of its contacts, and whether any is new or changed.
    owners: [Vec<(usize, usize, bool)>; 2],
    /// For each contact of a large step: the mechanisms that it moves, and whether it is new or changed.
    links: Vec<([usize; 2], bool)>,
}

impl Model {
    /// The mechanisms of two colliders. What does not yield ties nothing together; such a side counts as the other.
    #[inline(always)]
    pub(super) fn moved_by(&self, colliders: [usize; 2]) -> [usize; 2] {
        let (first, second) = (&self.colliders[colliders[0]], &self.colliders[colliders[1]]);
        [
            if first.yields { first } else { second }.mount.mechanism,
            if second.yields { second } else { first }.mount.mechanism,
        ]
    }
}

impl Islands {
    /// `pending` marks the mechanisms whose own rows have not been solved yet.
    pub fn update(
        &mut self,
        model: &Model,
        interval: &Interval<'_>,
        (contacts, skin_contacts): (&[Contact], &[SkinContact]),
        pending: &[bool],
        parallel: bool,
    ) {
        self.forest.reset(model.mechanisms.len());
        let tied = model
            .connections
            .iter()
            .filter(|connection| connection.bodies[1].is_some())
            .map(|connection| connection.frames.map(|frame| frame.mechanism));
        tied.filter(|pair| pair.iter().all(|&mechanism| model.mechanisms[mechanism].yields))
            .for_each(|pair| _ = self.forest.join(pair));
        self.owners.iter_mut().for_each(Vec::clear);
        if parallel && contacts.len() >= 2 * CONTACTS_PER_TASK {
            // Reading the contacts and their colliders is most of the work. Here each counts as a pair.
            let read = |own: &Contact| (model.moved_by(own.colliders()), own.revised);
            contacts.par_iter().with_min_len(CONTACTS_PER_TASK).map(read).collect_into_vec(&mut self.links);
            self.owners[0].extend(self.links.iter().map(|&(pair, is_revised)| (pair[0], 1, is_revised)));
            self.links.iter().for_each(|&(pair, _)| _ = self.forest.join(pair));
        } else {
            for own in contacts.chunk_by(|a, b| a.colliders() == b.colliders()) {
                let pair = model.moved_by(own[0].colliders());
                self.forest.join(pair);
                self.owners[0].push((pair[0], own.len(), own.iter().any(|contact| contact.revised)));
            }
        }
        for contact in skin_contacts {
            let [first, second] = model.skin_sides(contact);
            self.forest.join([first, if second.yields { second } else { first }].map(|side| side.mount.mechanism));
            self.owners[1].push((first.mount.mechanism, 1, contact.revised));
        }

        // A counting sort, which keeps both lists in their order. The ranges' ends first hold counts.
        self.list.clear();
        self.numbers.resize(model.mechanisms.len(), 0);
        let moving = || {
            model.mechanisms.iter().enumerate().filter(|(index, mechanism)| mechanism.yields && interval.has(*index))
        };
        for (index, mechanism) in moving() {
            let root = self.forest.root(index);
            if root == index {
                self.numbers[index] = self.list.len();
                self.list.push(Extent::default());
            }
            self.numbers[index] = self.numbers[root];
            let island = &mut self.list[self.numbers[index]];
            island.mechanisms.end += 1;
            island.size += mechanism.dofs.len();
            island.pending |= pending[index];
        }
        let mut total = 0;
        for Extent { mechanisms, .. } in &mut self.list {
            (total, *mechanisms) = (total + mechanisms.end, total..total);
        }
        self.mechanisms.resize(total, 0);
        for (index, _) in moving() {
            let range = &mut self.list[self.numbers[index]].mechanisms;
            self.mechanisms[range.end] = index;
            range.end += 1;
        }
        self.sort_contacts(0);
        if !skin_contacts.is_empty() {
            self.sort_contacts(1);
        }
    }

    /// The same sort for one kind of contact.
    #[inline(always)]
    fn sort_contacts(&mut self, kind: usize) {
        if let ([island], owners @ [_, ..]) = (&mut self.list[..], &self.owners[kind][..]) {
            // One island has them all, in their order.
            let total = owners.iter().map(|own| own.1).sum();
            island.contacts[kind] = 0..total;
            island.size += 3 * total;
            island.pending |= owners.iter().any(|own| own.2);
            island.touches = true;
            self.contacts[kind].clear();
            return self.contacts[kind].extend(0..total);
        }
        for &(owner, count, is_revised) in &self.owners[kind] {
            let island = &mut self.list[self.numbers[owner]];
            island.contacts[kind].end += count;
            island.size += 3 * count;
            (island.pending, island.touches) = (island.pending | is_revised, true);
        }
        let mut total = 0;
        for range in self.list.iter_mut().map(|island| &mut island.contacts[kind]) {
            (total, *range) = (total + range.end, total..total);
        }
        self.contacts[kind].resize(total, 0);
        let mut index = 0;
        for &(owner, count, _) in &self.owners[kind] {
            let range = &mut self.list[self.numbers[owner]].contacts[kind];
            self.contacts[kind][range.end..][..count].iter_mut().zip(index..).for_each(|(place, own)| *place = own);
            (range.end, index) = (range.end + count, index + count);
        }
    }

    /// Marks what the solves found to be heaps. Loose bodies that move within a heap's bounds are part of it, though they
    /// may not touch it at this moment. `findings` is by mechanism.
    #[inline]
    pub fn mark_heaps(&mut self, model: &Model, findings: &[Finding], movements: &[Movement]) {
        for island in &mut self.list {
            island.is_heap = findings[self.mechanisms[island.mechanisms.start]].is_heap;
        }
        if self.list.iter().all(|island| island.is_heap == self.list[0].is_heap) {
            return;
        }
        let is_loose = |index: &&usize| model.mechanisms[**index].is_loose();
        let bounds = |mechanisms: &[usize]| {
            let colliders = mechanisms.iter().filter(is_loose).flat_map(|&own| model.mechanisms[own].colliders.clone());
            let path = |own: usize| Trail::default().extend(&model.scene.shapes()[own], &movements[own]);
            colliders.fold(Bounds::EMPTY, |all, own| all.union(&path(own)))
        };
        let heaps = self.list.iter().filter(|island| island.is_heap);
        let heaps = heaps.fold(Bounds::EMPTY, |all, island| all.union(&bounds(self.mechanisms(island))));
        for island in self.list.iter_mut().filter(|island| !island.is_heap) {
            let own = &self.mechanisms[island.mechanisms.clone()];
            island.is_heap = own.iter().all(|index| is_loose(&index)) && heaps.overlaps(&bounds(own));
        }
    }

    pub fn mechanisms(&self, island: &Extent) -> &[usize] {
        &self.mechanisms[island.mechanisms.clone()]
    }

    pub fn contacts(&self, island: &Extent) -> &[usize] {
        &self.contacts[0][island.contacts[0].clone()]
    }

    pub fn skin_contacts(&self, island: &Extent) -> &[usize] {
        &self.contacts[1][island.contacts[1].clone()]
    }
}

/// How the latest solve of an island went.
#[derive(Clone, Copy, Default)]
pub(crate) struct Finding {
    pub report: Report,
    /// The most that it moved anything without a force, in m or rad.
    pub correction: f64,
    /// The energy (J) that its contacts gave, less what they took.
    pub gain: f64,
    /// Whether its solver ends at the answer, and not only near it.
    pub is_exact: bool,
    pub is_heap: bool,
    /// Whether any contact carries a load, and whether one with friction does.
    pub is_supported: bool,
    pub is_gripped: bool,
    pub is_settled: bool,
    /// Whether its contacts contradicted each other, and were loosened.
    pub is_eased: bool,
    /// Whether its impacts ran out of rounds.
    pub is_cut_short: bool,
    /// Whether its speeds are absurd, or no numbers.
    pub ran_away: bool,
}

impl Finding {
    /// Becomes the worse of two, in all that a step reports.
    pub fn worsen(&mut self, other: &Self) {
        self.report.outcome = self.report.outcome.max(other.report.outcome);
        self.report.residual = self.report.residual.max(other.report.residual);
        self.report.tolerance = self.report.tolerance.max(other.report.tolerance);
        self.correction = self.correction.max(other.correction);
    }
}
