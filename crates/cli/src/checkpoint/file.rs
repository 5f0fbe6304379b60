//! A checkpoint's bytes: a heading, a version, sections that each start with their length, and a checksum of all that.
//!
//! Numbers are little-endian and of 64 bits. What users have stored must open in every later release, so any change to
//! the sections needs a new version, and this one's reader stays: `tests/fixtures` holds a checkpoint of each.

use crate::Failure;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use stiction::State;

const HEADING: &[u8] = b"stiction checkpoint\n";
const VERSION: u64 = 2;
pub(super) const DAMAGED: &str = "the checkpoint is damaged or cut short";

/// All that a run needs to go on.
pub(super) struct Checkpoint {
    pub scenario: String,
    /// What tells that scenario from any other.
    pub identity: BTreeMap<String, String>,
    pub summary: Vec<f64>,
    pub checks: Vec<f64>,
    pub state: State,
    /// Format 1 lacks this section.
    pub resolution: Option<Vec<f64>>,
}

pub(super) fn checksum(bytes: &[u8]) -> u64 {
    stiction_input::stable_hash(bytes.iter().copied())
}

/// Where a checkpoint is written before it takes its name.
pub(super) fn draft(path: &Path) -> PathBuf {
    path.with_added_extension("partial")
}

/// Stops at the heading if that is wrong, since some other file may be endless.
fn read_if_headed(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    (&mut file).take(HEADING.len() as u64).read_to_end(&mut bytes)?;
    if bytes == HEADING {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn take_word(bytes: &mut &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?))
}

/// The sections that follow the version, if the checksum holds.
fn sections(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let (contents, _) = bytes.split_last_chunk().filter(|(contents, sum)| checksum(contents).to_le_bytes() == **sum)?;
    let mut rest = contents.get(HEADING.len() + 8..)?;
    let mut sections = Vec::new();
    while let Some(length) = take_word(&mut rest) {
        sections.push(rest.split_off(..usize::try_from(length).ok()?)?);
    }
    Some(sections)
}

impl Checkpoint {
    fn to_bytes(&self) -> serde_json::Result<Vec<u8>> {
        let numbers = |numbers: &[f64]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let name = self.scenario.clone().into_bytes();
        let identity = serde_json::to_vec(&self.identity)?;
        let mut bytes = [HEADING, &VERSION.to_le_bytes()].concat();
        let sections = [name, identity, numbers(&self.summary), numbers(&self.checks), self.state.to_bytes()];
        for section in sections.into_iter().chain(self.resolution.as_deref().map(numbers)) {
            bytes.extend((section.len() as u64).to_le_bytes());
            bytes.extend(section);
        }
        bytes.extend(checksum(&bytes).to_le_bytes());
        Ok(bytes)
    }

    pub fn read(path: &Path) -> Result<Self, Failure> {
        let bytes = read_if_headed(path).map_err(|cause| format!("cannot read the checkpoint: {cause}"))?;
        let mut rest = bytes.strip_prefix(HEADING).ok_or("this is not a Stiction checkpoint")?;
        let version = take_word(&mut rest).ok_or(DAMAGED)?;
        if version > VERSION {
            return Err(
                format!("the checkpoint has format {version}, but this release reads only up to {VERSION}").into()
            );
        }
        let mut sections = sections(&bytes).ok_or(DAMAGED)?;
        let resolution = if version >= 2 { sections.pop() } else { None };
        let [scenario, identity, summary, checks, state] = sections.try_into().map_err(|_| DAMAGED)?;
        let numbers = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|&word| f64::from_le_bytes(word)).collect();
        Ok(Self {
            scenario: String::from_utf8_lossy(scenario).into(),
            identity: serde_json::from_slice(identity).map_err(|_| DAMAGED)?,
            summary: numbers(summary),
            checks: numbers(checks),
            state: State::from_bytes(state)?,
            resolution: resolution.map(numbers),
        })
    }

    /// Whenever the process or the machine stops, `path` holds either the last checkpoint or this one, whole.
    pub fn write(&self, path: &Path) -> std::io::Result<()> {
        let bytes = self.to_bytes()?;
        let draft = draft(path);
        let written = File::create(&draft).and_then(|mut file| file.write_all(&bytes).and_then(|()| file.sync_all()));
        written.and_then(|()| std::fs::rename(&draft, path)).inspect_err(|_| drop(std::fs::remove_file(&draft)))
    }
}
