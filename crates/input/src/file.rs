//! A file's bytes, however large or endless the file is.

use crate::limits::FILE_BYTES;
use std::io::{Error, Read, Result};
use std::path::Path;

/// As [`std::fs::read`], but refuses a file over [`FILE_BYTES`], a device, and a named pipe, which might never answer.
/// The pipes that a shell hands over, as `/dev/stdin` or by `<(command)`, are read.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() && !path.starts_with("/dev/fd") && path != "/dev/stdin" {
        return Err(Error::other("it is not a file, but a folder, a device or a named pipe"));
    }
    let check = |size| FILE_BYTES.check(size).map_err(|excess| Error::other(format!("it {excess}")));
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    check(size)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size)?;
    let mut file = std::fs::File::open(path)?;
    file.by_ref().take(FILE_BYTES.most as u64).read_to_end(&mut bytes)?;
    check(bytes.len() + file.read(&mut [0])?)?;
    Ok(bytes)
}
