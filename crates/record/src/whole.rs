//! A file that stays readable when its disk fills up.

use std::fs::File;
use std::io::{Error, Result, Write};
use std::path::Path;

/// All that is written between two flushes reaches the file whole or not at all. After a failure it takes no more, since
/// that would leave a gap.
pub(crate) struct WholeFile {
    file: File,
    /// In bytes, up to the last flush.
    length: u64,
    pending: Vec<u8>,
    failure: Option<String>,
}

impl WholeFile {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { file: File::create(path)?, length: 0, pending: Vec::new(), failure: None })
    }

    /// How many bytes await a flush.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.pending.write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        if self.failure.is_none() {
            match self.file.write_all(&self.pending) {
                Ok(()) => self.length += self.pending.len() as u64,
                Err(cause) => {
                    // A pipe or a device cannot be cut back.
                    self.file.set_len(self.length).ok();
                    self.failure = Some(cause.to_string());
                }
            }
        }
        self.pending.clear();
        self.failure.clone().map_or(Ok(()), |cause| Err(Error::other(cause)))
    }
}

impl Drop for WholeFile {
    fn drop(&mut self) {
        self.flush().ok();
    }
}
