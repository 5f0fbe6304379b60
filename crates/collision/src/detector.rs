//! Collision detection over a step: search along a guessed motion, then check each solved one.

use crate::broad::BroadPhase;
use crate::contact::{Drift, PairId};
use crate::pair::{Manifold, Pair, Pools, Search};
use crate::{Contact, Memory, Movement, Pose, Scene};

/// Finds the contacts of one [`Scene`], step after step. What it keeps between steps saves time and
/// changes no result.
#[derive(Default)]
pub struct Detector {
    broad: BroadPhase,
    pools: Pools,
    overlapping: Vec<PairId>,
    pairs: Vec<Pair>,
    earlier_pairs: Vec<Pair>,
    contacts: Vec<Contact>,
    earlier_contacts: Vec<Contact>,
    /// The poses at which the pairs' end manifolds were measured.
    end_poses: Vec<Option<Pose>>,
}

impl Detector {
    /// Starts a step: finds the contacts that the guessed `movements` need, one for each collider.
    /// `memory` is what [`finish`](Self::finish) left after the last step.
    pub fn begin(&mut self, scene: &Scene, movements: &[Movement], memory: &Memory) {
        // Where a step starts just as the last one ended, so do its manifolds.
        std::mem::swap(&mut self.pools.start_points, &mut self.pools.end_points);
        self.pools.end_points.clear();
        self.pools.meshes.begin(|id| self.pairs.binary_search_by_key(id, |pair| pair.id).is_ok());
        let continues = |collider: u32| {
            self.end_poses.get(collider as usize).and_then(Option::as_ref) == Some(&movements[collider as usize].start)
        };
        for pair in &mut self.pairs {
            let start =
                if continues(pair.id[2]) && continues(pair.id[3]) { pair.end.clone() } else { Manifold::default() };
            *pair = Pair::new(pair.id, start);
        }
        self.search(scene, movements, memory, false);
    }

    /// Checks solved `movements`, which have their end poses, and adds or corrects the contacts that
    /// they violate. Returns whether there were any: the step should then be solved again.
    pub fn check(&mut self, scene: &Scene, movements: &[Movement], memory: &Memory) -> bool {
        self.end_poses.clear();
        self.end_poses.extend(movements.iter().map(|movement| movement.end));
        self.search(scene, movements, memory, true)
    }

    fn search(&mut self, scene: &Scene, movements: &[Movement], memory: &Memory, solved: bool) -> bool {
        let mut remembered = &memory.contacts[..];
        self.broad.find_pairs(scene, movements, &mut self.overlapping);
        std::mem::swap(&mut self.pairs, &mut self.earlier_pairs);
        std::mem::swap(&mut self.contacts, &mut self.earlier_contacts);
        self.pairs.clear();
        self.contacts.clear();
        let (mut overlapping, mut earlier) = (self.overlapping.iter().peekable(), self.earlier_pairs.iter().peekable());
        let mut any_revised = false;
        // Both lists are sorted. A pair with contacts stays even if its boxes have parted.
        while let Some(&id) =
            [overlapping.peek().copied(), earlier.peek().map(|pair| &pair.id)].into_iter().flatten().min()
        {
            let overlaps = overlapping.next_if_eq(&&id).is_some();
            let mut pair =
                earlier.next_if(|pair| pair.id == id).cloned().unwrap_or_else(|| Pair::new(id, Manifold::default()));
            if !overlaps && pair.contacts.is_empty() {
                continue;
            }
            let (first, [own, other]) = (self.contacts.len(), [id[2] as usize, id[3] as usize]);
            self.contacts.extend_from_slice(&self.earlier_contacts[pair.contacts.clone()]);
            let revised = (movements[own].changed || movements[other].changed) && {
                remembered = &remembered[remembered.iter().take_while(|contact| contact.pair < id).count()..];
                let search = Search {
                    shapes: [&scene.shapes[own], &scene.shapes[other]],
                    meshes: scene.as_meshes([own, other]),
                    movements: [&movements[own], &movements[other]],
                    swing: self.broad.swings[own] + self.broad.swings[other],
                    remembered: &remembered[..remembered.iter().take_while(|contact| contact.pair == id).count()],
                    drift: memory
                        .drifts
                        .binary_search_by_key(&id, |drift| drift.pair)
                        .ok()
                        .map(|index| &memory.drifts[index]),
                    solved,
                    cap: scene.contact_cap,
                };
                search.revise(&mut pair, &mut self.pools, &mut self.contacts, first)
            };
            self.contacts[first..].iter_mut().for_each(|contact| contact.revised = revised);
            any_revised |= revised;
            pair.contacts = first..self.contacts.len();
            self.pairs.push(pair);
        }
        any_revised
    }

    /// Ends a step, whose solved impulses have been written into the contacts.
    pub fn finish(&self, scene: &Scene, movements: &[Movement], memory: &mut Memory) {
        memory.contacts.clone_from(&self.contacts);
        memory.drifts.clear();
        for pair in &self.pairs {
            let [own, other] = [pair.id[2] as usize, pair.id[3] as usize];
            if scene.moves(own)
                && scene.moves(other)
                && self.contacts[pair.contacts.clone()].iter().any(Contact::is_loaded)
            {
                memory.drifts.extend(movements[own].drift_against(&movements[other]).map(|(shift, turn)| Drift {
                    pair: pair.id,
                    shift,
                    turn,
                }));
            }
        }
    }

    /// The contacts so far, in an order that depends only on the scene and the motion.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    /// The same, to write solved impulses into.
    pub fn contacts_mut(&mut self) -> &mut [Contact] {
        &mut self.contacts
    }

    /// The deepest overlap at the end of the motion last checked, in metres, and its two colliders.
    pub fn deepest(&self) -> Option<(f64, [usize; 2])> {
        let deepest = self.pairs.iter().filter(|pair| pair.depth > 0.0).max_by(|a, b| a.depth.total_cmp(&b.depth))?;
        Some((deepest.depth, [deepest.id[2] as usize, deepest.id[3] as usize]))
    }
}
