//! A simulation's place in a recording.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use stiction::{Simulation, StepReport};
use stiction_record::{Error, Recorder};

/// The recorder, until it is closed.
#[derive(Clone)]
pub(crate) struct Shared(pub Arc<Mutex<Option<Recorder>>>);

impl Shared {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Option<Recorder>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One simulation's place in a recording.
pub(crate) struct Seat {
    pub(crate) shared: Shared,
    pub(crate) place: usize,
}

impl Seat {
    pub fn record(&self, simulation: &Simulation, report: &StepReport) -> Result<(), Error> {
        self.shared.lock().iter_mut().try_for_each(|recorder| recorder.record_member(self.place, simulation, report))
    }

    pub fn warn(&self, text: &str) {
        self.shared.lock().iter_mut().for_each(|recorder| recorder.log_member_warning(self.place, text));
    }
}
