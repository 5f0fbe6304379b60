//! A pool of threads that outlives a fork of the process, which copies none of them.

use crate::Error;
use std::sync::Arc;

const MAX_THREADS: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Pool {
    /// `None` only while it is dropped.
    threads: Option<Arc<rayon::ThreadPool>>,
    count: usize,
    process: u32,
}

impl Pool {
    /// `None` for one thread, which is the caller's.
    pub fn new(count: usize) -> Result<Option<Self>, Error> {
        if !(1..=MAX_THREADS).contains(&count) {
            return Err(Error::new(format!("the number of threads must be from 1 to {MAX_THREADS}, not {count}")));
        }
        let threads = (count > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(count).build()).transpose();
        let threads = threads.map_err(|cause| Error::new(format!("cannot start {count} threads: {cause}")))?;
        Ok(threads.map(|threads| Self { threads: Some(Arc::new(threads)), count, process: std::process::id() }))
    }

    /// Its threads, unless they were left behind by a fork.
    pub fn present(&self) -> Option<&rayon::ThreadPool> {
        self.threads.as_deref().filter(|_| self.process == std::process::id())
    }

    /// The threads of `pool`, which start anew in a forked process. If they cannot, the caller's does the work.
    pub fn threads(pool: &mut Option<Self>) -> Option<&Arc<rayon::ThreadPool>> {
        if let Some(inherited) = pool.take_if(|pool| pool.process != std::process::id()) {
            *pool = Self::new(inherited.count).unwrap_or_default();
        }
        pool.as_ref()?.threads.as_ref()
    }
}

/// Ending threads that this process does not have could wait for a lock that one of them held.
impl Drop for Pool {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.threads.take());
        }
    }
}
