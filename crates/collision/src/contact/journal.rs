//! What was done to each contact, kept only while a step is differentiated.
//!
//! A contact names its latest entry, and that names the earlier ones. [`Tracing`](super::Tracing) follows them for the few
//! contacts that turn out to matter.

use super::PairId;
use crate::{Contact, Memory, Point, Vector};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The number of an entry, from one. Zero is none.
pub(crate) type Trace = u32;

/// A point of a pair's manifold, after the share `time` of the motion that some search went along.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub colliders: [usize; 2],
    pub search: usize,
    pub time: f64,
    pub point: Point,
}

#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// The contact of this number that the step was handed, and its stray.
    Remembered(usize, Vector),
    Measured(Sighting),
    /// The same for two meshes' features, whose gap has its bend.
    Swept(Sighting),
    /// The same with arms between those of a point and of the one that arrives, for the side that moves.
    Leaned(Sighting, Point, usize),
    /// Conservative advancement went from a nearest point, along a normal, to this time. Last is the deepest of the start.
    Advanced(Sighting, Point, f64, Point),
    /// It was given the gap of its pair's deepest.
    Leveled {
        own: Trace,
        deepest: Trace,
    },
    /// It took the stray of an earlier contact times a scale, and perhaps its bend.
    Inherited {
        own: Trace,
        earlier: Trace,
        scale: f64,
        bends: bool,
    },
    /// It was aimed at a point of the end.
    Aimed(Trace, Sighting),
    /// It lost its stray.
    Unbent(Trace),
    /// Its stray was readied for the next step; that of a pair that `is_carried` is made anew.
    Handed {
        own: Trace,
        colliders: [usize; 2],
        search: usize,
        scale: f64,
        is_carried: bool,
    },
}

/// The entries of one step, with all its trials.
#[derive(Default)]
pub struct Journal {
    entries: Mutex<Vec<Entry>>,
    /// The searches of this step so far.
    pub(crate) searches: usize,
}

impl Journal {
    /// Starts a step that is handed this `memory`.
    pub fn begin(&mut self, memory: &mut Memory) {
        self.entries().clear();
        self.searches = 0;
        for (index, contact) in memory.contacts.iter_mut().enumerate() {
            contact.trace = self.pen().note(Entry::Remembered(index, contact.stray));
        }
    }

    pub(crate) fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn pen(&self) -> Pen<'_> {
        Pen { journal: self, search: self.searches.saturating_sub(1) }
    }
}

/// Writes one search's entries.
#[derive(Clone, Copy)]
pub(crate) struct Pen<'a> {
    journal: &'a Journal,
    pub search: usize,
}

impl Pen<'_> {
    #[cold]
    pub fn note(&self, entry: Entry) -> Trace {
        let mut entries = self.journal.entries();
        entries.push(entry);
        entries.len() as Trace
    }

    pub fn for_search(self, search: usize) -> Self {
        Self { search, ..self }
    }

    pub fn sighting(&self, pair: PairId, point: &Point, time: f64) -> Sighting {
        Sighting { colliders: [pair[2] as usize, pair[3] as usize], search: self.search, time, point: *point }
    }
}

impl Contact {
    /// Gives it a new entry, if there is a journal.
    #[inline(always)]
    pub(crate) fn note(&mut self, pen: Option<Pen<'_>>, entry: impl FnOnce(&Pen<'_>, &Self) -> Entry) {
        if let Some(pen) = pen {
            self.trace = pen.note(entry(&pen, self));
        }
    }
}
