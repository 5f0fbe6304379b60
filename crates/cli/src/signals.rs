//! Ctrl-C and its kin. Nothing here touches a signal until a command asks for it.

use crate::{Failure, tell};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

/// Signals this close together are one request: `timeout` sends its signal to the process, and again to its group.
const ECHO: Duration = Duration::from_millis(100);

/// While this lives, a first SIGINT or SIGTERM is only noted. A second one ends the process at once.
pub(crate) struct Interruption {
    /// 128 and the signal's number, as shells give it; zero until one comes.
    status: Arc<AtomicUsize>,
    is_fatal: Arc<AtomicBool>,
}

impl Interruption {
    pub fn watch() -> Result<Self, Failure> {
        let this = Self { status: Arc::default(), is_fatal: Arc::default() };
        let (status, is_fatal) = (this.status.clone(), this.is_fatal.clone());
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 128 + signal, is_fatal.clone())?;
            flag::register_usize(signal, status.clone(), 128 + signal as usize)?;
        }
        std::thread::Builder::new().name("signals".into()).spawn(move || {
            while !is_fatal.load(SeqCst) {
                let was_asked = status.load(SeqCst) != 0;
                std::thread::sleep(ECHO);
                if was_asked && !is_fatal.swap(true, SeqCst) {
                    tell("note", "finishing the outputs; Ctrl-C again exits at once");
                }
            }
        })?;
        Ok(this)
    }

    /// The exit status, if a signal has come.
    pub fn status(&self) -> Option<u8> {
        u8::try_from(self.status.load(SeqCst)).ok().filter(|&status| status != 0)
    }
}

impl Drop for Interruption {
    /// A handler cannot be taken back, so from here on it does what the signal would have done.
    fn drop(&mut self) {
        self.is_fatal.store(true, SeqCst);
    }
}

/// Makes a write beyond `ulimit -f` fail as on a full disk, instead of killing the process.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).ok();
}
