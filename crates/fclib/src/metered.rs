//! A file's bytes, handed to the HDF5 library only up to a limit. Its indices are trees whose nodes can repeat each other,
//! so a small file could otherwise keep it reading for ever.

use hdf5_pure::{FormatError, Source};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use stiction_input::limits::FCLIB_PASSES;

/// A read counts as at least so many bytes.
const SHORTEST_READ: usize = 64;
/// A file counts as at least so many bytes.
const SHORTEST_FILE: usize = 1 << 18;

/// Clones share the bytes and the count.
#[derive(Clone)]
pub(crate) struct Metered {
    contents: Arc<Vec<u8>>,
    spent: Arc<AtomicUsize>,
}

impl Metered {
    pub fn new(contents: Vec<u8>) -> Self {
        Self { contents: contents.into(), spent: Arc::default() }
    }

    /// Starts the count again, for the next question to the library.
    pub fn restart(&self) {
        self.spent.store(0, Ordering::Relaxed);
    }
}

impl Source for Metered {
    fn len(&self) -> u64 {
        self.contents.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        let spent = self.spent.fetch_add(buffer.len().max(SHORTEST_READ), Ordering::Relaxed);
        FCLIB_PASSES
            .check(spent / self.contents.len().max(SHORTEST_FILE))
            .map_err(|excess| FormatError::Source(format!("its parts repeat each other: reading {excess}")))?;
        let bytes = usize::try_from(offset).ok().and_then(|start| self.contents.get(start..)?.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or_else(|| FormatError::Source("it refers to bytes past its end".into()))?);
        Ok(())
    }
}
