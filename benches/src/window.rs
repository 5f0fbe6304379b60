//! Times the steps of a scenario that follow a lead-in, and prints one JSON object.

use crate::{Outcome, mesh};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::BufRead;
use std::time::{Duration, Instant};
use stiction::{Simulation, State};
use stiction_scenario::{LoadOptions, Scenario};

const USAGE: &str = "usage: window SCENARIO [--lead-in STEPS] [--threads N] [--trace FILE] [--serve] \
    [--save FILE | --start FILE] [PATH=VALUE...]";

/// With `--serve` it runs the same window again for each line on its input, which saves repeating the lead-in.
/// The line gives the number of threads. `--trace` gets the positions before the first run and after each of its steps.
/// `--save` gets the state after the lead-in, which `--start` takes in its place, under any solver.
pub fn run(arguments: &[String]) -> Outcome {
    let (source, rest) = arguments.split_first().ok_or(USAGE)?;
    let mut options = LoadOptions::default();
    let mut lead_in = 0;
    let mut threads = 1;
    let mut trace = None;
    let mut serves = false;
    let mut rest = rest.iter();
    let mut saved = None;
    let mut prepared = None;
    while let Some(argument) = rest.next() {
        match argument.as_str() {
            "--lead-in" => lead_in = rest.next().ok_or(USAGE)?.parse()?,
            "--threads" => threads = rest.next().ok_or(USAGE)?.parse()?,
            "--trace" => trace = Some(rest.next().ok_or(USAGE)?),
            "--save" => saved = Some(rest.next().ok_or(USAGE)?),
            "--start" => prepared = Some(rest.next().ok_or(USAGE)?),
            "--serve" => serves = true,
            assignment => options = options.set(assignment),
        }
    }
    let before = mesh::megabytes("VmRSS:");
    let scenario = Scenario::load(source, &options)?;
    let steps = scenario.steps.checked_sub(lead_in).filter(|&steps| steps > 0).ok_or("the lead-in leaves no steps")?;
    let mut simulation = Simulation::new(scenario.model);
    simulation.set_threads(threads)?;
    if let Some(path) = prepared {
        simulation.restore(&State::from_bytes(&std::fs::read(path).map_err(|cause| format!("{path}: {cause}"))?)?)?;
    }
    for _ in simulation.state().steps()..lead_in {
        let _ = simulation.step()?;
    }
    if let Some(path) = saved {
        std::fs::write(path, simulation.state().to_bytes()).map_err(|cause| format!("{path}: {cause}"))?;
    }
    let start = serves.then(|| simulation.state().clone());
    window(&mut simulation, steps, trace, before)?;
    if let Some(start) = start {
        for line in std::io::stdin().lock().lines() {
            simulation.set_threads(line?.trim().parse()?)?;
            simulation.restore(&start)?;
            window(&mut simulation, steps, None, before)?;
        }
    }
    Ok(())
}

/// How long this thread has run, to within a few milliseconds. Only Linux tells it.
fn processor_microseconds() -> Option<f64> {
    let nanoseconds = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(nanoseconds.split_whitespace().next()?.parse::<f64>().ok()? * 1e-3)
}

fn window(simulation: &mut Simulation, steps: u64, trace: Option<&String>, megabytes_before: Option<f64>) -> Outcome {
    let mut time = Duration::ZERO;
    let mut contacts = 0;
    let mut iterations = 0;
    let mut unconverged = 0;
    let mut bytes = Vec::new();
    let mut passes = 0;
    let mut penetration = 0.0;
    let mut record = |simulation: &Simulation| {
        if trace.is_some() {
            bytes.extend(simulation.state().positions().iter().flat_map(|value| value.to_le_bytes()));
        }
    };
    record(simulation);
    let processor_before = processor_microseconds();
    simulation.on_its_threads(|simulation| {
        for _ in 0..steps {
            let start = Instant::now();
            let report = simulation.step()?;
            time += start.elapsed();
            contacts += report.contacts;
            passes += report.passes;
            penetration += report.penetration;
            iterations += report.iterations;
            unconverged += usize::from(!report.converged());
            record(simulation);
        }
        Ok::<_, stiction::Diverged>(())
    })?;
    let processor = processor_microseconds().zip(processor_before).map(|(after, before)| after - before);
    if let Some(path) = trace {
        std::fs::write(path, bytes).map_err(|cause| format!("{path}: {cause}"))?;
    }
    let state = simulation.state();
    let mut hasher = DefaultHasher::new();
    state.positions().iter().chain(state.velocities()).for_each(|value| value.to_bits().hash(&mut hasher));
    let summary = serde_json::json!({
        "step_us": time.as_secs_f64() * 1e6 / steps as f64,
        "processor_us": processor.map(|total| total / steps as f64),
        "contacts": contacts as f64 / steps as f64,
        "iterations": iterations as f64 / steps as f64,
        "passes": passes as f64 / steps as f64,
        "mean_penetration": penetration / steps as f64,
        "unconverged_steps": unconverged,
        "megabytes": mesh::megabytes("VmHWM:").zip(megabytes_before).map(|(peak, before)| peak - before),
        "state_hash": format!("{:016x}", hasher.finish()),
    });
    println!("{summary}");
    Ok(())
}
