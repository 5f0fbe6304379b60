//! A checkpoint, from which the command goes on for a step and prints its summary, as text or as JSON.
#![no_main]

use std::ffi::OsString;
use std::io::Write;

const WORLD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/format-2/world.toml");
const GOOD: &[u8] = include_bytes!("../../tests/fixtures/format-2/world.checkpoint");

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&stiction_fuzz::stored(input, GOOD)).unwrap();
    let words = ["stiction", "run", WORLD, "--no-record", "--duration", "1.004", "--resume"];
    let json = input.len().is_multiple_of(2).then_some("--json".into());
    stiction_cli::main(words.into_iter().map(OsString::from).chain([file.path().into()]).chain(json));
});
