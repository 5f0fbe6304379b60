//! Ctrl-C during long work.

use pyo3::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// How long work goes on before Python's signal handlers get their turn.
pub(crate) const INTERVAL: Duration = Duration::from_millis(50);

/// Runs `work` on another thread, without the GIL. If a signal handler raises, the flag asks it to stop.
pub(crate) fn interruptible<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&AtomicBool) -> PyResult<T> + Send,
) -> PyResult<T> {
    let stop = &AtomicBool::new(false);
    let (sender, receiver) = channel();
    py.detach(move || {
        std::thread::scope(|scope| {
            std::thread::Builder::new()
                .spawn_scoped(scope, move || sender.send(crate::errors::guard(|| work(stop))))?;
            loop {
                match receiver.recv_timeout(INTERVAL) {
                    Ok(outcome) => return outcome,
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
                    }
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the thread sends before it ends"),
                }
            }
        })
    })
}
