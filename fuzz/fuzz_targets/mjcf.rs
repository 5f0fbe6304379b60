//! An MJCF file, with a file to include and a mesh. What loads must also take a step.
#![no_main]

use stiction::Simulation;
use stiction_mjcf::{Mjcf, Options, ReadOptions};

const FILES: [&str; 3] = ["scene.xml", "part.xml", "shape.obj"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut reading = ReadOptions::default();
    reading.disk = stiction_fuzz::disk(input, &FILES);
    reading.drop_unsupported = input.len().is_multiple_of(2);
    match Mjcf::from_file(FILES[0], &reading).and_then(|file| file.model(&Options::default())) {
        Ok(model) if model.bodies().len() < 30 => {
            let mut simulation = Simulation::new(model);
            let (positions, velocities) = simulation.mujoco_state();
            assert!(positions.iter().chain(&velocities).all(|value| value.is_finite()));
            // A divergence is an honest answer.
            let _ = simulation.step();
        }
        Ok(_) => {}
        Err(error) => assert!(FILES.iter().any(|file| error.to_string().starts_with(file)), "{error}"),
    }
});
