//! A checkpoint, from which the command goes on for a few steps and prints its summary, as text or as JSON.
#![no_main]

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

const SCENARIO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz_targets/checkpoint.toml");

fn run(options: &[&str], checkpoint: &Path) {
    let words = ["stiction", "run", SCENARIO, "--no-record"].iter().chain(options);
    stiction_cli::main(words.map(OsString::from).chain([checkpoint.into()]));
}

static GOOD: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("good");
    run(&["--duration", "0.01", "--checkpoint"], &path);
    std::fs::read(path).unwrap()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&stiction_fuzz::stored(input, &GOOD)).unwrap();
    run(if input.len().is_multiple_of(2) { &["--json", "--resume"] } else { &["--resume"] }, file.path());
});
