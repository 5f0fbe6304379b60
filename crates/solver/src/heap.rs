//! The one idea of a heap, and of which constraints in it are granular.
//!
//! A *grain* is a free body that no row holds, and that touches no robot and no flexible body. Enough of them, with enough
//! contacts, are a *heap*. All else is the *core*, and a constraint is granular unless it acts on the core alone.

use crate::problem::Kind;
use crate::{Port, Problem, Row, Side, refill};

/// This many grains are a heap if they are no mere chain, and more than the second count always are. Up to that, CANAL's factor is cheap.
pub const HEAP_BODIES: usize = 32;
pub(crate) const MANY_BODIES: usize = 128;
/// In a heap, a grain has at least this many touching pairs.
const HEAP_PAIRS: f64 = 1.3;

#[derive(Default)]
pub(crate) struct Heap {
    /// Zero unless the problem has a heap.
    pub grains: usize,
    /// Round things touch at one point, and flat ones at several.
    pub is_round: bool,
    /// By subsystem. It is empty if all are grains.
    in_core: Vec<bool>,
}

impl Problem {
    /// The subsystem that a row's side acts on.
    pub(crate) fn owner(&self, side: &Side) -> Option<usize> {
        match *side {
            Side::Ground => None,
            Side::Joint(dof, _) => Some(self.dof_owners[dof]),
            Side::Wrench(port, _) => self.port_owner(port),
            Side::Sum(start, end) => self.terms[start..end].first().map(|term| self.dof_owners[term.dof]),
        }
    }

    #[inline(always)]
    pub(crate) fn port_owner(&self, port: Port) -> Option<usize> {
        (port != Port::GROUND).then(|| self.port_owners[port.0])
    }
}

impl Heap {
    #[inline]
    pub fn survey(&mut self, problem: &Problem) {
        self.grains = 0;
        if problem.bodies.len() >= HEAP_BODIES {
            self.count(problem);
        }
    }

    fn count(&mut self, problem: &Problem) {
        self.in_core.clear();
        if !(problem.has_only_bodies() && problem.rows.is_empty()) {
            self.find_core(problem);
        }
        let grains = problem.subsystems.len() - self.in_core.iter().filter(|&&own| own).count();
        let (mut pairs, mut contacts) = (0, 0);
        for own in problem.contacts.chunk_by(|first, second| first.ports == second.ports) {
            if self.is_granular(problem, own[0].ports) {
                pairs += 1;
                contacts += own.len();
            }
        }
        let is_heap = grains > MANY_BODIES || (grains >= HEAP_BODIES && pairs as f64 >= HEAP_PAIRS * grains as f64);
        self.grains = if is_heap { grains } else { 0 };
        self.is_round = contacts < 2 * pairs;
    }

    fn find_core(&mut self, problem: &Problem) {
        let is_body = |index: usize| matches!(problem.subsystems[index].kind, Kind::Body(_));
        refill(&mut self.in_core, problem.subsystems.len(), false);
        for side in problem.rows.iter().flat_map(|row| &row.sides) {
            problem.owner(side).into_iter().for_each(|index| self.in_core[index] = true);
        }
        for owners in problem.contacts.iter().map(|contact| contact.ports.map(|port| problem.port_owner(port))) {
            if !owners.into_iter().flatten().all(is_body) {
                owners.into_iter().flatten().for_each(|index| self.in_core[index] = true);
            }
        }
        // A core of so many bodies would be as slow to solve exactly as the heap.
        let is_crowded =
            (0..self.in_core.len()).filter(|&index| self.in_core[index] && is_body(index)).count() > MANY_BODIES;
        for (index, own) in self.in_core.iter_mut().enumerate() {
            *own = !is_body(index) || (*own && !is_crowded);
        }
    }

    pub fn has_core(&self) -> bool {
        self.in_core.contains(&true)
    }

    #[inline(always)]
    pub fn is_grain(&self, subsystem: usize) -> bool {
        self.in_core.get(subsystem) != Some(&true)
    }

    /// For a contact or a couple between these.
    #[inline(always)]
    pub fn is_granular(&self, problem: &Problem, ports: [Port; 2]) -> bool {
        self.in_core.is_empty()
            || ports.into_iter().filter_map(|port| problem.port_owner(port)).any(|own| self.is_grain(own))
    }

    pub fn is_granular_row(&self, problem: &Problem, row: &Row) -> bool {
        row.sides.iter().filter_map(|side| problem.owner(side)).any(|own| self.is_grain(own))
    }
}
