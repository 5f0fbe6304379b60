//! Files in HDF5's oldest layout, as h5py and the FCLIB library write them, have no checksums to catch damage.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

#[test]
fn a_file_damaged_at_any_byte_is_read_or_refused_by_name() {
    for name in ["contiguous.hdf5", "compressed.hdf5"] {
        let seed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds/fclib").join(name);
        let (bytes, mut file) = (std::fs::read(&seed).unwrap(), tempfile::NamedTempFile::new().unwrap());
        assert_eq!(stiction_fclib::read(&seed).unwrap().title.as_deref(), Some("One"));
        file.write_all(&bytes).unwrap();
        let (path, mut refusals) = (file.path().to_owned(), 0);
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
