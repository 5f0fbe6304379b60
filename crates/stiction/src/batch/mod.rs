//! Many simulations of one model, stepped on a pool of threads.

mod rollout;

pub use rollout::{CommandMode, Rollout, Trajectories};

use crate::memory::has_memory_for;
use crate::pool::Pool;
use crate::step::Workshop;
use crate::{Diverged, Error, Model, Simulation, State, StepReport};
use rayon::prelude::*;
use rollout::{Tally, advance};
use std::sync::{Arc, Mutex, PoisonError};

/// About how many numbers a member holds before its first step, for each position, collider and mechanism of its model.
const NUMBERS_PER_ITEM: usize = 64;

/// Simulations that share a model, and differ in their states. Each gives the same bits as it would alone.
///
/// A member that diverges keeps its last good state, and takes no more steps until it is reset or restored.
///
/// ```
/// use stiction::{Batch, Body, Builder, Ground, Mass, Shape};
///
/// let puck = Body::new("puck", Shape::Box { size: [0.1, 0.1, 0.02].into() }, Mass::Total(1.0));
/// let puck = puck.at([0.0, 0.0, 0.01]).moving([1.0, 0.0, 0.0], [0.0; 3]);
/// let model = Builder::default().with_ground(Ground::new(1.0)).with_body(puck).build()?;
/// let puck = model.body("puck")?;
///
/// let mut batch = Batch::new(model, 2)?;
/// batch.set_threads(2)?;
/// batch.member_mut(1).set_friction(puck, 0.1)?;
/// batch.step(240);
/// assert!(batch.members()[1].pose(puck).translation.x > 2.0 * batch.members()[0].pose(puck).translation.x);
/// # Ok::<(), stiction::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch {
    pub(crate) model: Arc<Model>,
    pub(crate) members: Vec<Simulation>,
    pool: Option<Pool>,
    workshops: Workshops,
}

/// The solvers' memory, once for each thread. A member borrows it while it works.
#[derive(Default)]
struct Workshops(Vec<Mutex<Workshop>>);

impl Clone for Workshops {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for Workshops {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Workshops").finish_non_exhaustive()
    }
}

impl Workshops {
    /// No lock is held during `work`, in which the thread may take up another member.
    fn lend<T>(&self, member: &mut Simulation, work: impl FnOnce(&mut Simulation) -> T) -> T {
        let place = &self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()];
        let swap = |member: &mut Simulation| {
            member.scratch.swap_workshop(&mut place.lock().unwrap_or_else(PoisonError::into_inner))
        };
        swap(member);
        let output = work(member);
        swap(member);
        output
    }
}

impl Batch {
    /// `size` simulations at time zero, on one thread.
    pub fn new(model: impl Into<Arc<Model>>, size: usize) -> Result<Self, Error> {
        if size == 0 {
            return Err(Error::new("a batch needs at least one member"));
        }
        let model: Arc<Model> = model.into();
        let numbers = size_of::<Simulation>() / 8
            + NUMBERS_PER_ITEM * (model.initial.positions.len() + model.colliders.len() + model.mechanisms.len());
        if !has_memory_for(numbers.saturating_mul(size)) {
            return Err(Error::new(format!("there is not the memory for {size} members")));
        }
        let members = (0..size).map(|_| Simulation::new(model.clone())).collect();
        Ok(Self { model, members, pool: None, workshops: Workshops::default() })
    }

    /// Spreads the members over this many threads. No result depends on it.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Error> {
        self.pool = Pool::new(threads)?;
        // Each thread allocates some, so that two members' busy memory seldom shares a cache line.
        if let Some(pool) = Pool::threads(&mut self.pool) {
            pool.install(|| self.members.par_iter_mut().for_each(Simulation::reallocate));
        }
        Ok(())
    }

    /// What every member simulates.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// To read their states.
    pub fn members(&self) -> &[Simulation] {
        &self.members
    }

    /// To set a member's state, drives, masses or friction.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn member_mut(&mut self, index: usize) -> &mut Simulation {
        &mut self.members[index]
    }

    /// Why a member has stopped, if it has.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn failure(&self, index: usize) -> Option<&Diverged> {
        self.members[index].failure.as_ref()
    }

    /// Of a member's last step.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn report(&self, index: usize) -> &StepReport {
        &self.members[index].report
    }

    /// Returns a member to time zero, with the model's parameters.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn reset(&mut self, index: usize) {
        self.members[index].reset();
    }

    /// Gives a member a snapshot. Fails if that is of another model.
    ///
    /// # Panics
    /// If there is no such member.
    pub fn restore(&mut self, index: usize, state: &State) -> Result<(), Error> {
        self.members[index].restore(state)
    }

    /// Advances every member that has not diverged.
    pub fn step(&mut self, steps: usize) {
        self.map(|_, member| _ = advance(member, steps, None, &mut Tally::default()));
    }

    /// Runs `work` on every member, on the batch's threads, and returns what it gives.
    ///
    /// This is the way to a controller of your own. `work` may step, reset or restore a member, and so it is given those
    /// that have diverged too.
    pub fn map<T: Send>(&mut self, work: impl Fn(usize, &mut Simulation) -> T + Sync) -> Vec<T> {
        self.for_each(vec![(); self.members.len()], |index, member, ()| work(index, member))
    }

    pub(crate) fn for_each<Input: Send, Output: Send>(
        &mut self,
        inputs: Vec<Input>,
        work: impl Fn(usize, &mut Simulation, Input) -> Output + Sync,
    ) -> Vec<Output> {
        let Self { members, pool, workshops, .. } = self;
        let pool = Pool::threads(pool);
        workshops.0.resize_with(pool.map_or(1, |pool| pool.current_num_threads()), Mutex::default);
        let work = |(index, (member, input))| workshops.lend(member, |member| work(index, member, input));
        match pool {
            // One member at a time, since their steps can differ widely in cost.
            Some(pool) => {
                pool.install(|| members.par_iter_mut().zip(inputs).enumerate().with_max_len(1).map(work).collect())
            }
            None => members.iter_mut().zip(inputs).enumerate().map(work).collect(),
        }
    }
}
