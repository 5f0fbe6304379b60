//! What the targets share: one input as several files on a disk in memory, or as changes to a stored file.

use std::sync::Arc;
use stiction_urdf::{Disk, Record};

/// The line between two files of an input.
const SEPARATOR: &[u8] = b"\n=====\n";

/// A disk on which each of `names` holds the next part of `input`, and nothing else exists. The first may give the
/// others as addresses.
pub fn disk(input: &[u8], names: &[&str]) -> Disk {
    let mut record = Record::default();
    let mut rest = input;
    for &name in names {
        let end = rest.windows(SEPARATOR.len()).position(|window| window == SEPARATOR).unwrap_or(rest.len());
        record.contents.insert(name.into(), rest[..end].into());
        rest = rest.get(end + SEPARATOR.len()..).unwrap_or_default();
        for question in ["file", "exists", "identity"] {
            record.answers.insert((question.into(), name.into()), vec![name.into()]);
        }
        record.answers.insert((format!("address {name}"), names[0].into()), vec![name.into()]);
    }
    Disk::replaying(Arc::new(record))
}

/// A disk with the robot and the meshes that the stored scenarios name.
pub fn fixtures() -> Disk {
    let files: [&[u8]; 3] = [
        include_bytes!("../../tests/fixtures/format-1/arm.xacro"),
        include_bytes!("../../tests/fixtures/format-1/wedge.obj"),
        include_bytes!("../../tests/fixtures/format-1/wedge.msh"),
    ];
    disk(&files.join(SEPARATOR), &["arm.xacro", "wedge.obj", "wedge.msh"])
}

/// A snapshot or a checkpoint. The input is either a whole one, or changes to a `good` one: two bytes for a word's
/// place, and eight for its new value. The checksum is always put right.
pub fn stored(input: &[u8], good: &[u8]) -> Vec<u8> {
    let mut bytes = input.to_vec();
    if !input.starts_with(b"stiction") {
        bytes = good.to_vec();
        // A checkpoint starts with text, so its numbers line up from the end.
        let words = bytes.as_rchunks_mut::<8>().1;
        for [low, high, word @ ..] in input.as_chunks::<10>().0 {
            words[usize::from(u16::from_le_bytes([*low, *high])) % words.len()] = *word;
        }
    }
    if let Some((contents, checksum)) = bytes.split_last_chunk_mut() {
        *checksum = stiction_input::stable_hash(contents.iter().copied()).to_le_bytes();
    }
    bytes
}
