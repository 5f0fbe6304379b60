//! The long mode of the property tests: `random_scenes FIRST END` audits the scenes of those seeds, and
//! `random_scenes SEED` prints each step of one.

use std::process::ExitCode;
use stiction_tests::random::{Scene, Survey, audit};

fn trace(scene: &Scene) -> bool {
    println!("{scene}");
    let audit = audit(scene, |simulation, report, audit| {
        let deepest = report.deepest.map(|bodies| bodies.map(|body| simulation.model().body_name(body)).join(" in "));
        let fastest = simulation.state().velocities().iter().fold(0.0, |most: f64, rate| most.max(rate.abs()));
        println!(
            "{:3} {:?} at {:.1e}, {} iterations, {} passes, {} contacts, energy {:.4e} ({:.4} gained), {:.2} a step, overlap {:.1e} {}",
            audit.steps,
            report.outcome,
            report.residual,
            report.iterations,
            report.passes,
            report.contacts,
            simulation.kinetic_energy() + simulation.potential_energy(),
            audit.energy_gain,
            fastest * scene.builder.step,
            report.penetration,
            deepest.unwrap_or_default()
        );
    });
    audit.faults.iter().for_each(|(fault, words)| println!("{fault:?} at {words}"));
    audit.faults.is_empty()
}

fn survey(seeds: std::ops::Range<u64>) -> bool {
    let mut surveys = [Survey::default(), Survey::default()];
    for scene in seeds.map(Scene::new) {
        let start = std::time::Instant::now();
        let audit = audit(&scene, |_, _, _| {});
        eprintln!(
            "{scene}: {} of {} steps unconverged, overlap {:.2e} m, {:.2} s",
            audit.unconverged,
            audit.steps,
            audit.penetration,
            start.elapsed().as_secs_f64()
        );
        audit.faults.iter().for_each(|(fault, words)| println!("{scene}: {fault:?} at {words}"));
        surveys[usize::from(!scene.is_hand_sized)].add(&scene, &audit);
    }
    println!("| | {} |\n|{}", Survey::HEADINGS, " --- |".repeat(10));
    println!("| hand-sized, 1/240 s | {} |\n| any size and step | {} |", surveys[0], surveys[1]);
    surveys.iter().all(|survey| survey.faults.is_empty())
}

fn main() -> ExitCode {
    let is_sound = match std::env::args().skip(1).map(|word| word.parse()).collect::<Result<Vec<u64>, _>>().as_deref() {
        Ok(&[seed]) => trace(&Scene::new(seed)),
        Ok(&[first, end]) => survey(first..end),
        _ => {
            eprintln!("usage: random_scenes FIRST END, or random_scenes SEED");
            return ExitCode::from(2);
        }
    };
    if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
