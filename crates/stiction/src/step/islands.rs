//! Islands: the groups of mechanisms that contacts and connections tie together, each of which is solved alone.

use crate::Model;
use std::ops::Range;
use stiction_collision::{Contact, SkinContact};

#[derive(Clone, Default)]
pub(super) struct Island {
    mechanisms: Range<usize>,
    contacts: Range<usize>,
    /// Whether it has a constraint that has not been solved yet.
    pub pending: bool,
    /// Its degrees of freedom and contact components: a measure of its cost.
    pub size: usize,
}

#[derive(Default)]
pub(super) struct Islands {
    pub list: Vec<Island>,
    /// A forest over the mechanisms, in which each island's first is its root.
    parents: Vec<usize>,
    /// The island of each mechanism that can move.
    numbers: Vec<usize>,
    mechanisms: Vec<usize>,
    contacts: Vec<usize>,
    /// For each contact, a mechanism that it moves, and whether it is new or changed.
    owners: Vec<(usize, bool)>,
}

impl Islands {
    fn root(&mut self, mut mechanism: usize) -> usize {
        while self.parents[mechanism] != mechanism {
            self.parents[mechanism] = self.parents[self.parents[mechanism]];
            mechanism = self.parents[mechanism];
        }
        mechanism
    }

    #[inline]
    fn join(&mut self, [first, second]: [usize; 2]) {
        let (first, second) = (self.root(first), self.root(second));
        self.parents[first.max(second)] = first.min(second);
    }

    /// `pending` marks the mechanisms whose own rows have not been solved yet.
    pub fn update(&mut self, model: &Model, contacts: &[Contact], skin_contacts: &[SkinContact], pending: &[bool]) {
        // What does not yield ties nothing together; such a side counts as the other.
        let sides = |contact: &Contact| {
            let (first, second) = (&model.colliders[contact.colliders()[0]], &model.colliders[contact.colliders()[1]]);
            [
                if first.yields { first } else { second }.mount.mechanism,
                if second.yields { second } else { first }.mount.mechanism,
            ]
        };
        self.parents.clear();
        self.parents.extend(0..model.mechanisms.len());
        let tied = model
            .connections
            .iter()
            .filter(|connection| connection.bodies[1].is_some())
            .map(|connection| connection.frames.map(|frame| frame.mechanism));
        tied.filter(|pair| pair.iter().all(|&mechanism| model.mechanisms[mechanism].yields))
            .for_each(|pair| self.join(pair));
        for [first, second] in
            skin_contacts.iter().map(|contact| model.skin_sides(contact)).filter(|sides| sides[1].yields)
        {
            self.join([first.mount.mechanism, second.mount.mechanism]);
        }
        self.owners.clear();
        for contact in contacts {
            let pair = sides(contact);
            self.join(pair);
            self.owners.push((pair[0], contact.revised));
        }

        // A counting sort, which keeps both lists in their order. The ranges' ends first hold counts.
        self.list.clear();
        self.numbers.resize(model.mechanisms.len(), 0);
        let moving = || model.mechanisms.iter().enumerate().filter(|(_, mechanism)| mechanism.yields);
        for (index, mechanism) in moving() {
            let root = self.root(index);
            if root == index {
                self.numbers[index] = self.list.len();
                self.list.push(Island::default());
            }
            self.numbers[index] = self.numbers[root];
            let island = &mut self.list[self.numbers[index]];
            island.mechanisms.end += 1;
            island.size += mechanism.dofs.len();
            island.pending |= pending[index];
        }
        for &(owner, is_revised) in &self.owners {
            let island = &mut self.list[self.numbers[owner]];
            island.contacts.end += 1;
            island.size += 3;
            island.pending |= is_revised;
        }
        for contact in skin_contacts {
            self.list[self.numbers[model.skin_sides(contact)[0].mount.mechanism]].pending |= contact.revised;
        }
        let (mut mechanism_count, mut contact_count) = (0, 0);
        for Island { mechanisms, contacts, .. } in &mut self.list {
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
        for (index, &(owner, _)) in self.owners.iter().enumerate() {
            let range = &mut self.list[self.numbers[owner]].contacts;
            self.contacts[range.end] = index;
            range.end += 1;
        }
    }

    pub fn mechanisms(&self, island: &Island) -> &[usize] {
        &self.mechanisms[island.mechanisms.clone()]
    }

    pub fn contacts(&self, island: &Island) -> &[usize] {
        &self.contacts[island.contacts.clone()]
    }
}
