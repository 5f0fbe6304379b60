//! The pairs whose first group lies in one range. Shards share nothing, so threads can search them at once.

use crate::broad::BroadPhase;
use crate::broad::inner::InnerPairs;
use crate::contact::PairId;
use crate::contact::journal::Pen;
use crate::divider::envelopes;
use crate::pair::{Manifold, Pair, Pools, Search};
use crate::{Contact, Memory, Movement, Scene, Trouble};
use std::ops::Range;

/// What all shards of one search read.
pub(crate) struct Survey<'a> {
    pub scene: &'a Scene,
    pub movements: &'a [Movement],
    pub broad: &'a BroadPhase,
    pub memory: &'a Memory,
    pub stray_scale: f64,
    pub pen: Option<Pen<'a>>,
    /// The contacts of this step's last search, with their solved impulses; none at its first.
    pub earlier: Option<&'a [Contact]>,
}

#[derive(Default)]
pub(crate) struct Shard {
    pub groups: Range<u32>,
    /// Where its contacts start among all shards'.
    pub offset: usize,
    pub contacts: Vec<Contact>,
    pub pairs: Vec<Pair>,
    pub is_revised: bool,
    /// Whether the latest search changed any contact, if only by too little for another solve.
    pub is_changed: bool,
    /// The colliders of the pairs whose contacts the latest search has all withdrawn.
    pub released: Vec<[usize; 2]>,
    /// These two are set when a step is finished.
    pub troubles: Vec<Trouble>,
    pub deepest: Option<(f64, [usize; 2])>,
    earlier_pairs: Vec<Pair>,
    pools: Pools,
    overlapping: Vec<PairId>,
    inner: Vec<InnerPairs>,
    near: Vec<u32>,
}

/// Takes from the front of a sorted list all that is before `id`, and returns what then belongs to it.
#[inline(always)]
fn seek<'a, T>(list: &mut &'a [T], id: &PairId, key: impl Fn(&T) -> &PairId) -> &'a [T] {
    *list = &list[list.iter().take_while(|entry| key(entry) < id).count()..];
    let own;
    (own, *list) = list.split_at(list.iter().take_while(|entry| key(entry) == id).count());
    own
}

impl Shard {
    pub fn new(groups: Range<u32>) -> Self {
        Self { groups, ..Self::default() }
    }

    /// Where a step starts just as the last one ended, so do its manifolds.
    fn begin(&mut self, scene: &Scene, movements: &[Movement]) {
        let continues = |collider: u32| !scene.moves(collider as usize) || movements[collider as usize].continues;
        std::mem::swap(&mut self.pools.start_points, &mut self.pools.end_points);
        self.pools.end_points.clear();
        self.pools.meshes.begin();
        for pair in &mut self.pairs {
            pair.restart(continues(pair.id[2]) && continues(pair.id[3]));
        }
    }

    /// Takes in the overlapping pairs. Within a step none is dropped.
    fn merge_pairs(&mut self, keeps: bool) {
        let mut known = self.pairs.iter().map(|pair| &pair.id);
        if if keeps {
            self.overlapping.iter().all(|id| known.any(|known| known == id))
        } else {
            known.eq(&self.overlapping)
        } {
            return;
        }
        std::mem::swap(&mut self.pairs, &mut self.earlier_pairs);
        let mut earlier = self.earlier_pairs.drain(..).peekable();
        self.pairs.clear();
        for &id in &self.overlapping {
            self.pairs.extend(std::iter::from_fn(|| earlier.next_if(|pair| pair.id < id)).filter(|_| keeps));
            self.pairs
                .push(earlier.next_if(|pair| pair.id == id).unwrap_or_else(|| Pair::new(id, Manifold::default())));
        }
        self.pairs.extend(earlier.filter(|_| keeps));
    }

    pub fn search(&mut self, survey: &Survey<'_>) {
        let Survey { scene, movements, broad, memory, stray_scale, pen, earlier } = *survey;
        if earlier.is_none() {
            self.begin(scene, movements);
        }
        broad.find_pairs(
            scene,
            movements,
            (&self.groups, earlier.is_some()),
            (&mut self.inner, &mut self.near),
            &mut self.overlapping,
        );
        self.merge_pairs(earlier.is_some());
        self.contacts.clear();
        (self.is_revised, self.is_changed) = (false, false);
        self.released.clear();
        let mut remembered =
            &memory.contacts[memory.contacts.partition_point(|contact| contact.pair[0] < self.groups.start)..];
        for pair in &mut self.pairs {
            let first = self.contacts.len();
            let [own, other] = [pair.id[2] as usize, pair.id[3] as usize];
            let moves = [&movements[own], &movements[other]];
            let travel = broad.travel(movements, &pair.id);
            let known = earlier
                .filter(|_| !pair.contacts.is_empty())
                .map_or(&[][..], |all| &all[self.offset..][pair.contacts.clone()]);
            self.contacts.extend(known.iter().map(|contact| Contact { revised: false, ..*contact }));
            let is_done = !(moves[0].changed || moves[1].changed) || pair.keeps_resting(known, moves, travel);
            if !is_done {
                let remembered = seek(&mut remembered, &pair.id, |contact| &contact.pair);
                let shapes = [&scene.shapes[own], &scene.shapes[other]];
                let solved = earlier.is_some();
                let doubt = moves[0].doubt() + moves[1].doubt();
                // A robot's own pairs have had their dividers already.
                let is_new = remembered.is_empty() && pair.id[0] != pair.id[1];
                let is_apart = known.is_empty()
                    && (pair.stays_apart(travel, doubt)
                        || (is_new && envelopes(shapes).is_some_and(|outer| pair.is_divided(outer, moves, travel))));
                let is_revised = !is_apart
                    && ((!solved && pair.rest(remembered, travel, &mut self.contacts, pen)) || {
                        let meshes = scene.as_meshes([own, other]);
                        let swing = broad.swings[own] + broad.swings[other];
                        let search = Search {
                            shapes,
                            meshes,
                            are_fine_parts: meshes.is_some() && scene.are_fine_parts([pair.id[0], pair.id[1]]),
                            movements: moves,
                            swing,
                            doubt,
                            remembered,
                            stray_scale,
                            fall: scene.fall * stray_scale,
                            solved,
                            can_roll: scene.can_roll[own] || scene.can_roll[other],
                            cap: scene.contact_cap,
                            pen,
                        };
                        search.revise(pair, &mut self.pools, &mut self.contacts, first)
                    });
                self.contacts[first..].iter_mut().for_each(|contact| contact.revised = is_revised);
                self.is_revised |= is_revised;
                self.is_changed |= is_revised || pair.is_followed();
                if is_revised && self.contacts.len() == first {
                    self.released.push([own, other]);
                }
            }
            pair.contacts = first..self.contacts.len();
        }
    }

    /// Readies its share of the solved contacts for the next step, and lists its pairs' troubles.
    pub fn finish(&mut self, survey: &Survey<'_>, contacts: &mut [Contact]) {
        let Survey { scene, movements, broad, stray_scale, pen, .. } = *survey;
        self.troubles.clear();
        self.deepest = None;
        for pair in &self.pairs {
            let colliders = [pair.id[2] as usize, pair.id[3] as usize];
            let contacts = &mut contacts[pair.contacts.clone()];
            if pair.depth > 0.0 && self.deepest.is_none_or(|deepest| pair.depth >= deepest.0) {
                self.deepest = Some((pair.depth, colliders));
            }
            self.troubles.extend(Trouble::of(pair, scene, contacts));
            if !contacts.is_empty() {
                let moves = colliders.map(|collider| &movements[collider]);
                pair.hand_on(contacts, moves, broad.travel(movements, &pair.id));
                pair.hand_on_strays(contacts, moves, 1.0 / stray_scale, pen);
            }
        }
    }
}
