//! Files in HDF5's oldest layout, as h5py and the FCLIB library write them, have no checksums to catch damage.

use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// A problem that h5py wrote.
fn seed(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds/fclib").join(name)
}

#[test]
fn a_file_damaged_at_any_byte_is_read_or_refused_by_name() {
    for name in ["contiguous.hdf5", "compressed.hdf5"] {
        let seed = seed(name);
        let bytes = std::fs::read(&seed).unwrap();
        let mut file = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(stiction_fclib::read(&seed).unwrap().title.as_deref(), Some("One"));
        file.write_all(&bytes).unwrap();
        let path = file.path().to_owned();
        let mut refusals = 0;
        let mut set = |index: usize, byte: u8| {
            file.seek(SeekFrom::Start(index as u64)).unwrap();
            file.write_all(&[byte]).unwrap();
        };
        // Long runs of zeros are spare room.
        let is_used = |&index: &usize| bytes[index.saturating_sub(16)..=index].iter().any(|&byte| byte != 0);
        for index in (0..bytes.len()).filter(is_used) {
            for byte in [0xff, bytes[index].wrapping_sub(1)] {
                set(index, byte);
                if let Err(error) = stiction_fclib::read(&path) {
                    assert_eq!(error.path, path);
                    refusals += 1;
                }
            }
            set(index, bytes[index]);
        }
        assert!(refusals > 0);
    }
}

#[test]
fn an_index_whose_nodes_repeat_each_other_is_refused() {
    let mut bytes = std::fs::read(seed("contiguous.hdf5")).unwrap();
    // The root group's tree is one leaf. It gets 50 levels above it, each with the next as both of its children.
    let root = bytes.windows(4).position(|mark| mark == b"TREE").unwrap();
    let mut node = bytes[root..root + 64].to_vec();
    for level in 1..=50 {
        let child = bytes.len() as u64;
        bytes.extend(node);
        let fields = [u64::MAX, u64::MAX, 0, child, 0, child, 0].map(u64::to_le_bytes);
        node = [&b"TREE\0"[..], &[level, 2, 0], fields.as_flattened()].concat();
    }
    bytes[root..root + 64].copy_from_slice(&node);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let cause = stiction_fclib::read(&file).unwrap_err().cause;
    assert!(cause.contains("17 passes over the file, but the limit is 16"), "{cause}");
}

#[test]
fn a_chunk_larger_than_its_file_is_refused() {
    let mut bytes = std::fs::read(seed("compressed.hdf5")).unwrap();
    // In a tree of chunks, the first one's size follows a header of 24 bytes.
    let tree = bytes.windows(5).position(|mark| mark == b"TREE\x01").unwrap();
    bytes[tree + 27] = 0xff;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &bytes).unwrap();
    let cause = stiction_fclib::read(&file).unwrap_err().cause;
    assert!(cause.ends_with(&format!("stored bytes, but the file has {}", bytes.len())), "{cause}");
}
