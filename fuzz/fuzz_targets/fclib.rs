//! An FCLIB file: either its bytes, or a listing of datasets that is first written as well-formed HDF5.
//!
//! Bytes mostly exercise the HDF5 library, and listings our layer above it. Each line of a listing is a dataset:
//! `PATH STORAGE VALUE…`.
#![no_main]

use hdf5_pure::{DatasetBuilder, FileBuilder, GroupBuilder};
use std::collections::BTreeMap;

/// Each dataset's words, by its path.
type Listing<'a> = BTreeMap<Vec<&'a str>, Vec<&'a str>>;

fn store(dataset: &mut DatasetBuilder, storage: &str, words: &[&str]) {
    let values: Vec<f64> = words.iter().map(|word| word.parse().unwrap_or(1.0)).collect();
    let count = values.len() as u64;
    match storage {
        "f32" => dataset.with_f32_data(&values.iter().map(|&value| value as f32).collect::<Vec<_>>()),
        "i32" => dataset.with_i32_data(&values.iter().map(|&value| value as i32).collect::<Vec<_>>()),
        "i64" => dataset.with_i64_data(&values.iter().map(|&value| value as i64).collect::<Vec<_>>()),
        "u8" => dataset.with_u8_data(&values.iter().map(|&value| value as u8).collect::<Vec<_>>()),
        "gzip" if count > 0 => dataset.with_f64_data(&values).with_chunks(&[count]).with_shuffle().with_deflate(1),
        "rows" if count.is_multiple_of(2) => dataset.with_f64_data(&values).with_shape(&[count / 2, 2]),
        "text" => {
            let text = words.concat().replace('\0', "");
            dataset.with_strings_sized(&[&text], text.len() as u32 + 1).unwrap()
        }
        _ => dataset.with_f64_data(&values),
    };
}

/// The names in the group at `path`.
fn members<'a>(listing: &Listing<'a>, path: &[&'a str]) -> Vec<&'a str> {
    let mut names: Vec<_> = listing.keys().filter_map(|key| key.strip_prefix(path)?.first().copied()).collect();
    names.dedup();
    names
}

fn fill<'a>(group: &mut GroupBuilder, listing: &Listing<'a>, path: &[&'a str]) {
    for name in members(listing, path) {
        let path = [path, &[name]].concat();
        if let Some([storage, words @ ..]) = listing.get(&path).map(Vec::as_slice) {
            store(group.create_dataset(name), storage, words);
        } else {
            let mut inner = group.create_group(name);
            fill(&mut inner, listing, &path);
            group.add_group(inner.finish());
        }
    }
}

fn encode(text: &str) -> Option<Vec<u8>> {
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    let listing: Listing =
        lines.map(|(path, words)| (path.split('/').take(4).collect(), words.split(' ').collect())).collect();
    let mut file = FileBuilder::new();
    for name in members(&listing, &[]) {
        let mut group = file.create_group(name);
        fill(&mut group, &listing, &[name]);
        file.add_group(group.finish());
    }
    file.finish().ok()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(bytes) = str::from_utf8(input).map_or_else(|_| Some(input.into()), encode) else { return };
    let scratch = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&scratch, bytes).unwrap();
    match stiction_fclib::read(&scratch) {
        Ok(file) => {
            let gaps = file.problem.local().gaps(&vec![1.0; 3 * file.problem.contacts()]);
            assert!(gaps.iter().all(|gap| gap.is_finite()));
        }
        Err(error) => assert_eq!(error.path, scratch.path()),
    }
});
