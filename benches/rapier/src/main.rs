//! `stiction-rapier JOB [TRACE]` runs a scene in Rapier, and prints the mean time of a step after the lead-in, in µs.
//!
//! `TRACE` gets the positions before the first of those steps and after each, as little-endian doubles.

mod description;
mod world;

use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let job = arguments.next().ok_or("usage: stiction-rapier JOB [TRACE]")?;
    let trace = arguments.next();
    let job: description::Job = serde_json::from_slice(&std::fs::read(job)?)?;
    let mut world = world::World::new(&job)?;
    let mut positions = Vec::new();
    (0..job.scene.lead_in).for_each(|_| world.physics.step());
    let start = Instant::now();
    let steps = job.scene.steps - job.scene.lead_in;
    for _ in 0..steps {
        if trace.is_some() {
            world.read(&mut positions);
        }
        world.physics.step();
    }
    println!("{}", start.elapsed().as_secs_f64() * 1e6 / steps as f64);
    if let Some(path) = trace {
        world.read(&mut positions);
        std::fs::write(path, positions.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>())?;
    }
    Ok(())
}
