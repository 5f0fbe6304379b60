//! When a step is worth spreading over threads. No result depends on that, so here the clock may decide.

use crate::pool::Pool;
use crate::{Error, StageTimes};
use std::sync::atomic::{AtomicBool, Ordering};

const MAX_WATCHERS: usize = 7;
const SPINS: u32 = 256;
/// Entering the pool costs some 20 µs. Steps go there once they take the first of these times, in
/// seconds, and leave it below the second.
const ENTER: f64 = 150e-6;
const LEAVE: f64 = 70e-6;
/// A step's weight in the running mean of their times.
const SMOOTHING: f64 = 0.1;

#[derive(Default)]
pub(crate) struct Threads {
    pub pool: Option<Pool>,
    mean_time: f64,
    are_used: bool,
}

struct Done<'a>(&'a AtomicBool);

impl Drop for Done<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Runs `work` while `count` other threads look for its tasks until it is `done`. Left to themselves
/// they would fall asleep in each serial stretch, and waking takes longer than most tasks.
///
/// Tasks are stolen oldest first, so every watcher is taken before any task of `work`, and none can
/// end up on top of one that is unfinished.
fn with_watchers<T: Send>(count: usize, done: &AtomicBool, work: impl FnOnce() -> T + Send) -> T {
    if count == 0 {
        return work();
    }
    let watch = || {
        let mut idle = 0_u32;
        while !done.load(Ordering::Relaxed) {
            idle = if rayon::yield_now() == Some(rayon::Yield::Executed) { 0 } else { idle.wrapping_add(1) };
            // On a crowded machine, the thread that has work may be waiting for this core.
            if idle % SPINS == SPINS - 1 { std::thread::yield_now() } else { std::hint::spin_loop() }
        }
    };
    rayon::join(|| with_watchers(count - 1, done, work), watch).0
}

impl Threads {
    pub fn new(count: usize) -> Result<Self, Error> {
        Ok(Self { pool: Pool::new(count)?, ..Self::default() })
    }

    /// Runs a step, and tells it how many threads it has.
    #[inline]
    pub fn run<T: Send>(&mut self, step: impl FnOnce(usize) -> T + Send) -> T {
        match self.are_used.then(|| Pool::threads(&mut self.pool)).flatten() {
            Some(pool) => {
                let count = pool.current_num_threads();
                let done = &AtomicBool::new(false);
                let step = || {
                    let _even_on_a_panic = Done(done);
                    step(count)
                };
                pool.install(|| with_watchers((count - 1).min(MAX_WATCHERS), done, step))
            }
            None => step(1),
        }
    }

    #[inline]
    pub fn note(&mut self, times: &StageTimes) {
        if self.pool.is_none() {
            return;
        }
        // One step that the system interrupted must not tip the balance.
        self.mean_time += SMOOTHING * (times.total().as_secs_f64().min(4.0 * ENTER) - self.mean_time);
        self.are_used = self.mean_time > if self.are_used { LEAVE } else { ENTER };
    }
}
