//! Whether outputs can be written without harm, found out before any is replaced.

use crate::Error;
use same_file::Handle;
use std::fs::OpenOptions;
use std::path::{Path, PathBuf};

/// Empty files that stand where outputs will be. Only the file system knows which spellings and links lead to one file.
struct Placeholders(Vec<PathBuf>);

impl Drop for Placeholders {
    fn drop(&mut self) {
        self.0.iter().for_each(|path| drop(std::fs::remove_file(path)));
    }
}

/// Of an ordinary file only: a device holds nothing to lose, and opening a pipe would wait.
fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

/// Fails if an output cannot be opened, or is by any name one of the files to keep, another output, or the file that standard
/// output or standard error goes to. It changes no file.
pub fn check_outputs(kept: &[PathBuf], outputs: &[PathBuf]) -> Result<(), Error> {
    let mut taken: Vec<&PathBuf> = kept.iter().filter(|path| path.is_file()).collect();
    let mut placeholders = Placeholders(Vec::new());
    let streams = [Handle::stdout().ok(), Handle::stderr().ok()];
    for path in outputs.iter().filter(|path| !path.exists() || path.is_file() || path.is_dir()) {
        let is_new = !path.exists();
        let shown = path.display();
        let opened = OpenOptions::new().write(true).create(true).truncate(false).open(path);
        if is_new && opened.is_ok() {
            placeholders.0.extend(path.canonicalize());
        }
        if let own @ Some(_) = identity(path) {
            if let Some(other) = taken.iter().find(|other| identity(other) == own) {
                let alias = if other.as_os_str() == path { String::new() } else { format!(", as {}", other.display()) };
                return Err(Error(format!("{shown}: this run already reads or writes that file{alias}")));
            } else if streams.contains(&own) {
                return Err(Error(format!("{shown}: this run already prints to that file")));
            }
        }
        opened.map_err(|cause| Error(format!("{shown}: cannot write the file: {cause}")))?;
        taken.push(path);
    }
    Ok(())
}
