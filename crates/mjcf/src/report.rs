//! What reading has to say, and what it has used up.

use crate::place::Place;
use crate::{Error, ReadOptions};
use indexmap::{IndexMap, IndexSet};
use std::path::PathBuf;
use stiction_input::limits::MJCF_WORK;
use stiction_urdf::Disk;

/// A warning names at most so many of the things that it is about.
const LISTED: usize = 12;

pub(crate) struct Report {
    pub disk: Disk,
    pub files: IndexSet<PathBuf>,
    /// Of all XML files, and of all meshes.
    pub bytes: usize,
    pub triangles: usize,
    /// Whether something that has names or joints of its own was dropped.
    pub is_incomplete: bool,
    pub lines: Vec<String>,
    drops: bool,
    work: usize,
    /// By cause: the first place, and the names.
    folded: IndexMap<String, (Place, IndexSet<String>)>,
}

impl Report {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            disk: options.disk.clone(),
            files: IndexSet::new(),
            bytes: 0,
            triangles: 0,
            is_incomplete: false,
            lines: Vec::new(),
            drops: options.drop_unsupported,
            work: 0,
            folded: IndexMap::new(),
        }
    }

    /// Each cause takes one line, with the names of the elements that share it.
    pub fn warn(&mut self, place: &Place, cause: impl Into<String>) {
        let entry = self.folded.entry(cause.into()).or_insert_with(|| (place.clone(), IndexSet::new()));
        entry.1.extend(place.name.as_deref().map(String::from));
    }

    /// For something that cannot be honoured. If this returns, the caller leaves it out.
    pub fn refuse(&mut self, place: &Place, what: &str) -> Result<(), Error> {
        if !self.drops {
            return Err(place.error(format!(
                "{what} cannot be simulated; `drop_unsupported` (--drop-unsupported) leaves such things out"
            )));
        }
        self.warn(place, format!("{what} cannot be simulated, and is left out"));
        Ok(())
    }

    /// Counts elements, each as often as it is copied or looked at.
    pub fn spend(&mut self, place: &Place, work: usize) -> Result<(), Error> {
        self.work = self.work.saturating_add(work);
        MJCF_WORK.check(self.work).map_err(|excess| place.error(format!("the model {excess}")))
    }

    pub fn warnings(&self) -> Vec<String> {
        let line = |(cause, (place, names)): (&String, &(Place, IndexSet<String>))| {
            Error::new(&place.file, Some(place.line), format!("{cause}{}", list(names.iter()))).to_string()
        };
        self.lines.iter().cloned().chain(self.folded.iter().map(line)).collect()
    }
}

/// The end of a warning: a colon and the first names, or nothing.
pub(crate) fn list<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = names.len().checked_sub(LISTED + 1).map(|rest| format!(" and {} more", rest + 1)).unwrap_or_default();
    let quoted = Vec::from_iter(names.take(LISTED).map(|name| format!("\"{name}\""))).join(", ");
    if quoted.is_empty() { quoted } else { format!(": {quoted}{more}") }
}
