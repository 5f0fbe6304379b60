//! Islands: the groups of mechanisms that contacts and connections tie together, each of which is solved alone.

use super::interval::Interval;
use super::island::Finding;
use crate::Model;
use crate::forest::Forest;
use std::ops::Range;
use stiction_collision::{Bounds, Contact, Movement, SkinContact, Trail};

/// Where an island's members are listed.
#[derive(Clone, Default)]
pub(super) struct Extent {
    mechanisms: Range<usize>,
    contacts: Range<usize>,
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
pub(super) struct Islands {
    pub list: Vec<Extent>,
    forest: Forest,
    /// The island of each mechanism that can move.
    pub numbers: Vec<usize>,
    mechanisms: Vec<usize>,
    contacts: Vec<usize>,
    /// For each pair: a mechanism that it moves, the number of its contacts, and whether any is new or changed.
    owners: Vec<(usize, usize, bool)>,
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
    ) {
        self.forest.reset(model.mechanisms.len());
        let tied = model
            .connections
            .iter()
            .filter(|connection| connection.bodies[1].is_some())
            .map(|connection| connection.frames.map(|frame| frame.mechanism));
        tied.filter(|pair| pair.iter().all(|&mechanism| model.mechanisms[mechanism].yields))
            .for_each(|pair| _ = self.forest.join(pair));
        for [first, second] in
            skin_contacts.iter().map(|contact| model.skin_sides(contact)).filter(|sides| sides[1].yields)
        {
            self.forest.join([first.mount.mechanism, second.mount.mechanism]);
        }
        self.owners.clear();
        for own in contacts.chunk_by(|a, b| a.colliders() == b.colliders()) {
            let pair = model.moved_by(own[0].colliders());
            self.forest.join(pair);
            self.owners.push((pair[0], own.len(), own.iter().any(|contact| contact.revised)));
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
        for &(owner, count, is_revised) in &self.owners {
            let island = &mut self.list[self.numbers[owner]];
            island.contacts.end += count;
            island.size += 3 * count;
            (island.pending, island.touches) = (island.pending | is_revised, true);
        }
        for contact in skin_contacts {
            let island = &mut self.list[self.numbers[model.skin_sides(contact)[0].mount.mechanism]];
            (island.pending, island.touches) = (island.pending | contact.revised, true);
        }
        let (mut mechanism_count, mut contact_count) = (0, 0);
        for Extent { mechanisms, contacts, .. } in &mut self.list {
            (mechanism_count, *mechanisms) = (mechanism_count + mechanisms.end, mechanism_count..mechanism_count);
            (contact_count, *contacts) = (contact_count + contacts.end, contact_count..contact_count);
        }
        self.mechanisms.resize(mechanism_count, 0);
        self.contacts.resize(contact_count, 0);
        for (index, _) in moving() {
            let range = &mut self.list[self.numbers[index]].mechanisms;
            self.mechanisms[range.end] = index;
            range.end += 1;
        }
        let mut index = 0;
        for &(owner, count, _) in &self.owners {
            let range = &mut self.list[self.numbers[owner]].contacts;
            self.contacts[range.end..][..count].iter_mut().zip(index..).for_each(|(place, own)| *place = own);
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
        &self.contacts[island.contacts.clone()]
    }
}
