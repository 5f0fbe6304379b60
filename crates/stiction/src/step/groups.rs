//! Groups: the mechanisms that must be divided alike, because they meet or may meet during a step.
//!
//! Islands change from pass to pass, so they cannot own a clock. A group only ever grows within a step, and its count of
//! sub-steps only rises, so the search for them ends.

use super::islands::Islands;
use super::trial::defect::Verdict;
use crate::Model;
use crate::forest::Forest;
use crate::state::pace::MOST_PARTS;

/// The most sub-steps without an `accuracy`.
const USUAL_PARTS: u32 = 64;
/// A wild trial says little, so one failure multiplies the count by no more than this.
const MOST_GROWTH: f64 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Group {
    /// The sub-steps to try next, and the most that it may have.
    pub count: u32,
    most: u32,
    /// The round that carried it to the end of the step, if one has.
    pub round: Option<u32>,
    /// Whether an instability has raised its count.
    pub is_unstable: bool,
}

#[derive(Default)]
pub(super) struct Groups {
    forest: Forest,
    /// By mechanism; only those of the roots are valid.
    list: Vec<Group>,
}

impl Groups {
    /// Makes each mechanism a group, with the count that `need` gives it.
    pub fn begin(&mut self, model: &Model, need: impl Fn(usize) -> f64) {
        let most = if model.accuracy.is_some() { MOST_PARTS } else { USUAL_PARTS };
        self.forest.reset(model.mechanisms.len());
        self.list.clear();
        let count = |index: usize| (need(index).ceil() as u32).clamp(1, most);
        self.list.extend((0..model.mechanisms.len()).map(|index| Group {
            count: count(index),
            most,
            round: None,
            is_unstable: false,
        }));
    }

    #[inline]
    pub fn of(&mut self, mechanism: usize) -> &mut Group {
        let root = self.forest.root(mechanism);
        &mut self.list[root]
    }

    /// The union starts again, with the larger count.
    #[inline]
    pub fn join(&mut self, mechanisms: [usize; 2]) {
        let [root, other] = self.forest.join(mechanisms);
        if root != other {
            let (first, second) = (self.list[root], self.list[other]);
            let most = first.most.min(second.most);
            let is_unstable = first.is_unstable || second.is_unstable;
            self.list[root] = Group { count: first.count.max(second.count).min(most), most, round: None, is_unstable };
        }
    }

    /// Joins the members of each island. Unless the user has asked for an accuracy, that of a heap is not divided.
    pub fn join_islands(&mut self, model: &Model, islands: &Islands) {
        for island in &islands.list {
            let mechanisms = islands.mechanisms(island);
            mechanisms[1..].iter().for_each(|&other| self.join([mechanisms[0], other]));
            if island.is_heap && model.accuracy.is_none() {
                let group = self.of(mechanisms[0]);
                (group.count, group.most) = (1, 1);
            }
        }
    }

    /// Gives the group of an island that failed with `parts` sub-steps more of them. Returns false if it may have no more.
    pub fn refine(&mut self, mechanism: usize, parts: u32, verdict: &Verdict) -> bool {
        let group = self.of(mechanism);
        let wanted = (f64::from(parts) * verdict.excess.min(MOST_GROWTH)).ceil() as u32;
        group.count = group.count.max(wanted).max(parts + 1 + parts / 4).min(group.most);
        group.is_unstable |= verdict.is_unstable;
        group.count != parts
    }
}
