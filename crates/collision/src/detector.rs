//! Collision detection over a step: search along a guessed motion, then check each solved one.

use crate::broad::BroadPhase;
use crate::shard::{Shard, Survey};
use crate::{Contact, Journal, Memory, Movement, Scene, Trouble};
use rayon::prelude::*;

/// Each thread gets this many shards, so that one with little to do can take over another's.
const SHARDS_PER_THREAD: usize = 6;

/// Finds the contacts of one [`Scene`], step after step. What it keeps between steps saves time and
/// changes no result, and nor does the number of threads.
#[derive(Default)]
pub struct Detector {
    broad: BroadPhase,
    threads: usize,
    shards: Vec<Shard>,
    contacts: Vec<Contact>,
    stray_scale: f64,
    /// Kept only for a step that is differentiated.
    pub journal: Option<Journal>,
}

impl Detector {
    /// Starts a step: finds the contacts that the guessed `movements` need, one for each collider.
    /// `memory` is what the last step [stored](Self::store), and `share` this one's length over a whole step's. With
    /// more than one of `threads`, the step's searches use the current rayon pool.
    pub fn begin(&mut self, scene: &Scene, movements: &[Movement], memory: &Memory, share: f64, threads: usize) {
        self.stray_scale = share * share;
        if threads != self.threads {
            self.divide(scene, threads);
        }

        self.search(scene, movements, memory, false);
    }

    /// Checks solved `movements`, which have their end poses, and adds or corrects the contacts that
    /// they violate. Returns whether there were any: the step should then be solved again.
    pub fn check(&mut self, scene: &Scene, movements: &[Movement], memory: &Memory) -> bool {
        self.search(scene, movements, memory, true);
        self.shards.iter().any(|shard| shard.is_revised)
    }

    /// The colliders of the pairs whose contacts the latest check has all withdrawn. No contact is left to say so.
    pub fn released(&self) -> impl Iterator<Item = usize> {
        self.shards.iter().flat_map(|shard| shard.released.as_flattened()).copied()
    }

    fn divide(&mut self, scene: &Scene, threads: usize) {
        let groups = scene.groups.len();
        let count = if threads > 1 { (SHARDS_PER_THREAD * threads).min(groups).max(1) } else { 1 };
        let first = |shard: usize| (shard * groups / count) as u32;
        self.shards = (0..count).map(|shard| Shard::new(first(shard)..first(shard + 1))).collect();
        self.threads = threads;
    }

    fn search(&mut self, scene: &Scene, movements: &[Movement], memory: &Memory, solved: bool) {
        let Self { broad, shards, contacts, stray_scale, journal, .. } = self;
        journal.iter_mut().for_each(|journal| journal.searches += 1);
        broad.update(scene, movements, solved, shards.len() > 1);
        let survey = Survey {
            scene,
            movements,
            broad,
            memory,
            stray_scale: *stray_scale,
            pen: journal.as_ref().map(Journal::pen),
            earlier: solved.then_some(contacts),
        };
        if let [only] = &mut shards[..] {
            only.search(&survey);
            return std::mem::swap(contacts, &mut only.contacts);
        }
        shards.par_iter_mut().with_max_len(1).for_each(|shard| shard.search(&survey));
        // A check that changed nothing leaves the list as it is, with no need to gather it again.
        let keeps_its_place =
            |shard: &Shard, next: usize| !shard.is_changed && shard.offset + shard.contacts.len() == next;
        let ends = shards.iter().skip(1).map(|shard| shard.offset).chain([contacts.len()]);
        if solved && shards.iter().zip(ends).all(|(shard, end)| keeps_its_place(shard, end)) {
            return for_each_shard(shards, contacts, &|_, own| {
                own.iter_mut().for_each(|contact| contact.revised = false)
            });
        }
        let count = shards.iter_mut().fold(0, |offset, shard| {
            shard.offset = offset;
            offset + shard.contacts.len()
        });
        contacts.truncate(count);
        if let Some(&any) = shards.iter().find_map(|shard| shard.contacts.first()) {
            contacts.resize(count, any);
        }
        for_each_shard(shards, contacts, &|shard, own| own.copy_from_slice(&shard.contacts));
    }

    /// Ends a step, whose solved impulses have been written into the contacts.
    pub fn finish(&mut self, scene: &Scene, movements: &[Movement], memory: &Memory) {
        let survey = Survey {
            scene,
            movements,
            broad: &self.broad,
            memory,
            stray_scale: self.stray_scale,
            pen: self.journal.as_ref().map(Journal::pen),
            earlier: None,
        };
        for_each_shard(&mut self.shards, &mut self.contacts, &|shard, contacts| shard.finish(&survey, contacts));
    }

    /// Hands the contacts of a finished step on to the next.
    pub fn store(&mut self, memory: &mut Memory) {
        std::mem::swap(&mut memory.contacts, &mut self.contacts);
        // Several lists take turns here. Once one has grown, the others follow at once, and not whenever their turn comes.
        self.contacts.clear();
        self.contacts.reserve_exact(memory.contacts.capacity());
    }

    /// Each pair that overlaps at the end of the step last finished, and by how much.
    pub fn depths(&self) -> impl Iterator<Item = (f64, [usize; 2])> {
        let pairs = self.shards.iter().flat_map(|shard| &shard.pairs).filter(|pair| pair.depth > 0.0);
        pairs.map(|pair| (pair.depth, [pair.id[2] as usize, pair.id[3] as usize]))
    }

    /// What the step last finished could not follow, in the order of the pairs.
    pub fn troubles(&self) -> impl Iterator<Item = &Trouble> {
        self.shards.iter().flat_map(|shard| &shard.troubles)
    }

    /// As [`contacts_mut`](Self::contacts_mut).
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    /// The contacts so far, in an order that depends only on the scene and the motion. The caller
    /// writes the solved impulses into them.
    pub fn contacts_mut(&mut self) -> &mut [Contact] {
        &mut self.contacts
    }

    /// The deepest overlap at the end of the step last finished, in metres, and its two colliders.
    pub fn deepest(&self) -> Option<(f64, [usize; 2])> {
        self.shards.iter().filter_map(|shard| shard.deepest).max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// Calls `work` with each shard and its own contacts.
fn for_each_shard(shards: &mut [Shard], contacts: &mut [Contact], work: &(impl Fn(&mut Shard, &mut [Contact]) + Sync)) {
    if let [only] = shards {
        return work(only, contacts);
    }
    let (first, second) = shards.split_at_mut(shards.len() / 2);
    let contacts = contacts.split_at_mut(second[0].offset - first[0].offset);
    rayon::join(|| for_each_shard(first, contacts.0, work), || for_each_shard(second, contacts.1, work));
}
