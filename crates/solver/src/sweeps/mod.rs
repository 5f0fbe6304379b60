//! Projected Gauss-Seidel for heaps of free bodies, eight contacts to a SIMD vector.
//!
//! It works in single precision on the *change* of each velocity from that of the warm start, so its
//! rounding is far below a granular tolerance. The answer's velocities and residual are in double.

mod batch;
mod lanes;
mod momentum;
mod schedule;

use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::{CONTACTS_PER_TASK, Problem, Solution, refill};
use batch::couples::CoupleBatch;
use batch::{Batch, BodyState, Corrections};
use lanes::WIDTH;
use momentum::Momentum;
use rayon::prelude::*;
use schedule::{Schedule, Slab, UNUSED};

/// A sweep that corrects no velocity by more than this share of the tolerance may have met it.
const PROMISING: f64 = 0.8;

#[derive(Default)]
pub(crate) struct Sweeps {
    schedule: Schedule,
    bodies: Vec<BodyState>,
    batches: Vec<Batch>,
    /// One for each batch, or none.
    couples: Vec<CoupleBatch>,
    /// Each contact's couple.
    owners: Vec<u32>,
}

impl Sweeps {
    /// Orders the contacts, and puts the bodies at rest.
    pub fn plan(&mut self, problem: &Problem) {
        self.schedule.update(problem);
        refill(&mut self.bodies, self.schedule.places, BodyState::default());
        for (body, &place) in problem.bodies.iter().zip(&self.schedule.body_places) {
            self.bodies[place as usize] = BodyState::at_rest(body);
        }
    }

    /// After [`plan`](Self::plan): returns the residual. `evaluation` must hold the motion of the starting impulses.
    pub fn solve(
        &mut self,
        problem: &Problem,
        parallel: bool,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64 {
        self.batches.resize(self.schedule.lanes.len(), Batch::default());
        let schedule = &self.schedule;
        let rates = problem.split(&evaluation.rates).0;
        let impulses = problem.split(&solution.impulses).0;
        let load = |(batch, lanes): (&mut Batch, _)| batch.load(problem, lanes, rates, impulses);
        if parallel {
            self.batches.par_iter_mut().zip(&schedule.lanes).with_min_len(CONTACTS_PER_TASK / WIDTH).for_each(load);
        } else {
            self.batches.iter_mut().zip(&schedule.lanes).for_each(load);
        }
        self.load_couples(problem, [&evaluation.rates, &solution.impulses]);

        let mut promising = PROMISING * progress.tolerance;
        let mut momentum = Momentum::default();
        loop {
            let slabs = &self.schedule.slabs;
            let share = momentum.share(progress.limit.saturating_sub(progress.iterations));
            let mut phase = |first: usize| {
                sweep_alternate(
                    &slabs[first.min(slabs.len())..],
                    (0, &mut self.bodies),
                    (0, &mut self.batches, &mut self.couples),
                    Phase { parallel, momentum: share, is_first: first == 0 },
                )
            };
            let corrections = phase(0).join(phase(1));
            let change = f64::from(corrections.largest.sqrt());
            momentum.note(corrections);
            progress.iterations += 1;
            let is_due = change < promising || !change.is_finite() || progress.exhausted();
            if is_due || progress.is_watched() {
                let impulses = problem.split_mut(&mut solution.impulses).0;
                let store = |(index, impulse): (usize, &mut [f64; 3])| {
                    let place = self.schedule.contact_lanes[index] as usize;
                    *impulse = self.batches[place / WIDTH].impulse(place % WIDTH, &problem.contacts[index]);
                };
                if parallel {
                    impulses.par_iter_mut().enumerate().with_min_len(CONTACTS_PER_TASK).for_each(store);
                } else {
                    impulses.iter_mut().enumerate().for_each(store);
                }
                self.store_couples(problem, &mut solution.impulses);
                progress.show(&solution.impulses);
            }
            if is_due {
                let residual = evaluation.of(problem, &solution.impulses);
                if progress.should_stop(residual) {
                    solution.velocities.copy_from_slice(&evaluation.velocities);
                    return residual;
                }
                promising = change * (PROMISING * progress.tolerance / residual);
            }
        }
    }

    fn load_couples(&mut self, problem: &Problem, rates_and_impulses: [&[f64]; 2]) {
        if problem.couples.is_empty() {
            return self.couples.clear();
        }
        refill(&mut self.owners, problem.contacts.len(), UNUSED);
        for (index, couple) in problem.couples.iter().enumerate() {
            self.owners[couple.contacts.clone()].fill(index as u32);
        }
        self.couples.resize(self.batches.len(), CoupleBatch::default());
        for (batch, lanes) in self.couples.iter_mut().zip(&self.schedule.lanes) {
            batch.load(problem, lanes, &self.owners, rates_and_impulses);
        }
    }

    /// After the contacts' impulses.
    fn store_couples(&self, problem: &Problem, impulses: &mut [f64]) {
        let (contact_impulses, couple_impulses) = problem.split_couples(impulses);
        for (couple, impulse) in problem.couples.iter().zip(couple_impulses) {
            let places = self.schedule.contact_lanes[couple.contacts.clone()].iter().map(|&place| place as usize);
            let torque = places.map(|place| self.couples[place / WIDTH].torque(place % WIDTH)).sum();
            *impulse = couple.clip(&couple.impulse(&torque).into(), couple.load(contact_impulses)).into();
        }
    }
}

#[derive(Clone, Copy)]
struct Phase {
    parallel: bool,
    momentum: f32,
    /// The first of a sweep's two phases has every body in one of its slabs.
    is_first: bool,
}

/// Sweeps every second slab, no two of which share a body.
/// Each slice comes with the index of its first entry.
fn sweep_alternate(
    slabs: &[Slab],
    bodies: (usize, &mut [BodyState]),
    batches: (usize, &mut [Batch], &mut [CoupleBatch]),
    phase: Phase,
) -> Corrections {
    match slabs {
        [] => Corrections::default(),
        [slab] | [slab, _] => {
            let own = slab.batches.start - batches.0..slab.batches.end - batches.0;
            let couples = batches.2.get_mut(own.clone()).unwrap_or_default();
            let bodies = &mut bodies.1[slab.first_place - bodies.0..];
            if phase.is_first {
                bodies.iter_mut().for_each(|body| body.coast(phase.momentum));
            }
            batch::sweep(&mut batches.1[own], couples, bodies, phase.momentum)
        }
        _ => {
            let (near, far) = slabs.split_at(slabs.len().div_ceil(4) * 2);
            let body = far[0].first_place;
            let batch = far[0].batches.start;
            let ((near_bodies, far_bodies), (near_batches, far_batches)) =
                (bodies.1.split_at_mut(body - bodies.0), batches.1.split_at_mut(batch - batches.0));
            let (near_couples, far_couples) = batches.2.split_at_mut_checked(batch - batches.0).unwrap_or_default();
            let mut first =
                || sweep_alternate(near, (bodies.0, near_bodies), (batches.0, near_batches, near_couples), phase);
            let mut second = || sweep_alternate(far, (body, far_bodies), (batch, far_batches, far_couples), phase);
            let (first, second) = if phase.parallel { rayon::join(first, second) } else { (first(), second()) };
            first.join(second)
        }
    }
}
