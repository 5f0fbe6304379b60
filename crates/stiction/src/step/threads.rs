//! When a step is worth spreading over threads. No result depends on that, so here the clock may decide.

use crate::Error;
use std::time::Duration;

const MAX_THREADS: usize = 1024;
/// Entering the pool costs some 20 µs. Steps go there once they take the first of these times, in
/// seconds, and leave it below the second.
const ENTER: f64 = 150e-6;
const LEAVE: f64 = 70e-6;
/// A step's weight in the running mean of their times.
const SMOOTHING: f64 = 0.1;

#[derive(Default)]
pub(crate) struct Threads {
    pool: Option<rayon::ThreadPool>,
    mean_time: f64,
    are_used: bool,
}

impl Threads {
    pub fn new(count: usize) -> Result<Self, Error> {
        if !(1..=MAX_THREADS).contains(&count) {
            return Err(Error(format!("the number of threads must be from 1 to {MAX_THREADS}, not {count}")));
        }
        let pool = (count > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(count).build()).transpose();
        Ok(Self {
            pool: pool.map_err(|cause| Error(format!("cannot start {count} threads: {cause}")))?,
            ..Self::default()
        })
    }

    /// Runs a step, and tells it how many threads it has.
    #[inline]
    pub fn run<T: Send>(&self, step: impl FnOnce(usize) -> T + Send) -> T {
        match self.pool.as_ref().filter(|_| self.are_used) {
            Some(pool) => pool.install(|| step(pool.current_num_threads())),
            None => step(1),
        }
    }

    #[inline]
    pub fn note(&mut self, time: Duration) {
        // One step that the system interrupted must not tip the balance.
        self.mean_time += SMOOTHING * (time.as_secs_f64().min(4.0 * ENTER) - self.mean_time);
        self.are_used = self.mean_time > if self.are_used { LEAVE } else { ENTER };
    }
}
