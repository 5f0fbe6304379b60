//! States as bytes.

use stiction::{Simulation, State};
use stiction_scenario::{LoadOptions, Scenario, builtin};
use stiction_tests::{small_version, with_overrides};

fn load(name: &str, options: &LoadOptions) -> Simulation {
    Simulation::new(Scenario::load(name, options).unwrap().model)
}

#[test]
fn every_scenario_goes_on_from_its_bytes_bit_for_bit() {
    for name in builtin::scenarios() {
        let options = with_overrides(small_version(name));
        let (mut first, mut second) = (load(name, &options), load(name, &options));
        (0..200).for_each(|_| _ = first.step().unwrap());
        second.restore(&State::from_bytes(&first.state().to_bytes()).unwrap()).unwrap();
        (0..30).for_each(|_| _ = (first.step().unwrap(), second.step().unwrap()));
        assert!(first.state().to_bytes() == second.state().to_bytes(), "{name}");
    }
}

#[test]
fn damaged_newer_and_foreign_snapshots_are_refused() {
    let mut simulation = load("heavy-stack", &LoadOptions::default());
    simulation.step().unwrap();
    let (bytes, message) =
        (simulation.state().to_bytes(), |bytes: &[u8]| State::from_bytes(bytes).unwrap_err().to_string());
    for place in 24..bytes.len() {
        let mut changed = bytes.clone();
        changed[place] ^= 4;
        assert!(message(&changed).contains("damaged") && message(&bytes[..place]).contains("cut short"));
    }
    let mut newer = bytes.clone();
    newer[16] = 9;
    assert!(message(&newer).contains("format 9") && message(b"duration = 1").contains("not a snapshot"));
    for change in ["load=50", "cubes=2", "body.weight.shape.size=[0.3,0.24,0.22]"] {
        let refusal = load("heavy-stack", &LoadOptions::default().set(change)).restore(simulation.state()).unwrap_err();
        assert!(refusal.to_string().contains("another model"), "{change}");
    }
    load("heavy-stack", &LoadOptions::default().set("solver.name=pgs")).restore(simulation.state()).unwrap();
}

/// `bytes` with another word at a place, and the checksum to match.
fn forged(bytes: &[u8], place: usize, word: u64) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[8 * place..][..8].copy_from_slice(&word.to_le_bytes());
    let (contents, checksum) = bytes.split_last_chunk_mut().unwrap();
    let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    *checksum = contents.iter().fold(0xcbf2_9ce4_8422_2325, mix).to_le_bytes();
    bytes
}

#[test]
fn a_section_that_is_not_known_is_skipped_if_it_is_a_cache_and_else_refused() {
    let mut simulation = load("heavy-stack", &LoadOptions::default());
    simulation.step().unwrap();
    let mut longer = simulation.state().to_bytes();
    let place = longer.len() / 8 - 1;
    // A tag, a length, two words, and the checksum.
    longer.extend([2_u64, 7, 7, 0].into_iter().flat_map(u64::to_le_bytes));
    let with_tag = |tag: &[u8; 8]| State::from_bytes(&forged(&longer, place, u64::from_le_bytes(*tag)));
    simulation.clone().restore(&with_tag(b"novelty ").unwrap()).unwrap();
    assert!(with_tag(b"novelty ").unwrap().to_bytes() == simulation.state().to_bytes());
    assert!(with_tag(b"NOVELTY ").is_err() && with_tag(b"PHYSICS ").is_err());
}

#[test]
fn a_snapshot_with_any_one_wild_word_is_refused_or_can_be_stepped() {
    ["format-1", "format-2"].into_iter().for_each(survives_wild_words);
}

fn survives_wild_words(format: &str) {
    let options = LoadOptions::default().set("solver.max_iterations=10");
    let path = |name: &str| format!("{}/fixtures/{format}/{name}", env!("CARGO_MANIFEST_DIR"));
    let mut simulation = load(&path("world.toml"), &options);
    let bytes = std::fs::read(path("world.snapshot")).unwrap();
    let mut outcomes = [0; 2];
    for word in [0, 1, 1 << 40, u64::MAX].into_iter().chain([9e5, -1e17, 1e99, f64::MAX].map(f64::to_bits)) {
        for place in 3..bytes.len() / 8 - 1 {
            let restored = State::from_bytes(&forged(&bytes, place, word)).and_then(|state| simulation.restore(&state));
            outcomes[usize::from(restored.is_ok())] += 1;
            if restored.is_ok() && simulation.step().is_ok() {
                let state = simulation.state();
                assert!(
                    state.positions().iter().chain(state.velocities()).all(|x| x.is_finite()),
                    "{word:x} at {place}"
                );
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}
