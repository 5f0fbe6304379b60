//! The long mode of the property tests. Each seed has a scene in which things collide, one in motion, and one with flexible bodies.

use std::process::ExitCode;
use std::time::Duration;
use stiction_tests::random::{Audit, Scene, Survey, audit};

const USAGE: &str = "usage: random_scenes [seed | motion | soft] FIRST END   audits the first two scenes of those seeds, or the one named
       random_scenes [seed | motion | soft] SEED        prints each step of a scene; by default the one that collides";

/// A name for the table, and what makes its scenes.
type Series = (&'static str, fn(u64) -> Scene);
const COLLIDING: Series = ("colliding", Scene::new);
const IN_MOTION: Series = ("in motion", Scene::in_motion);
const SOFT: Series = ("flexible", Scene::soft);

fn trace(scene: &Scene) -> bool {
    println!("{scene}");
    let audit = audit(scene, |simulation, report, audit| {
        let name = |body| simulation.model().body_name(body);
        let deepest = report.deepest.map(|bodies| bodies.map(name).join(" in "));
        let unresolved: Vec<_> = report.unresolved_bodies().map(name).collect();
        let fastest = simulation.state().velocities().iter().fold(0.0, |most: f64, rate| most.max(rate.abs()));
        println!(
            "{:3} {} sub-steps, {}, {:?} at {:.1e}, {} iterations, {} passes, {} contacts, \
             energy {:.4e} ({:.4} gained, {:.4} lost), angular momentum off {:.4}, {:.2} a step, correction {:.1e}, overlap {:.1e} {}",
            audit.steps,
            report.substeps,
            if report.resolved { "resolved".into() } else { format!("UNRESOLVED {}", unresolved.join(" ")) },
            report.outcome,
            report.residual,
            report.iterations,
            report.passes,
            report.contacts,
            simulation.kinetic_energy() + simulation.potential_energy(),
            audit.energy_gain,
            audit.energy_loss,
            audit.momentum_changes[1],
            fastest * scene.builder.step,
            report.correction,
            report.penetration,
            deepest.unwrap_or_default()
        );
    });
    audit.faults.iter().for_each(|(fault, words)| println!("{fault:?} at {words}"));
    audit.faults.is_empty()
}

fn print_scene(scene: &Scene, audit: &Audit, time: Duration) {
    eprintln!(
        "{scene}: {} of {} steps unconverged, up to {} sub-steps, overlap {:.2e} m, energy {:.3} gained and {:.3} lost, {:.2} s{}",
        audit.unconverged,
        audit.steps,
        audit.most_substeps,
        audit.penetration,
        audit.energy_gain,
        audit.energy_loss,
        time.as_secs_f64(),
        if audit.flagged > 0 { format!(", {} steps FLAGGED", audit.flagged) } else { String::new() }
    );
    audit.faults.iter().for_each(|(fault, words)| println!("{scene}: {fault:?} at {words}"));
}

fn survey(series: &[Series], seeds: &[u64]) -> bool {
    let surveys: Vec<_> = series.iter().map(|&(name, make)| (name, Survey::take(seeds, make, print_scene))).collect();
    println!("| | {} |\n|{}", Survey::HEADINGS, " --- |".repeat(Survey::HEADINGS.split('|').count() + 1));
    for (name, [hand_sized, others]) in &surveys {
        println!("| {name}, hand-sized, 1/240 s | {hand_sized} |\n| {name}, any size and step | {others} |");
    }
    surveys.iter().all(|(_, [hand_sized, others])| {
        hand_sized.faults.is_empty() && others.faults.is_empty() && hand_sized.is_rarely_flagged()
    })
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let (series, numbers): (&[Series], _) = match words.first().map(String::as_str) {
        Some("seed") => (&[COLLIDING], &words[1..]),
        Some("motion") => (&[IN_MOTION], &words[1..]),
        Some("soft") => (&[SOFT], &words[1..]),
        _ => (&[COLLIDING, IN_MOTION], &words[..]),
    };
    let is_sound = match numbers.iter().map(|word| word.parse()).collect::<Result<Vec<u64>, _>>().as_deref() {
        Ok(&[seed]) => trace(&series[0].1(seed)),
        Ok(&[first, end]) => survey(series, &(first..end).collect::<Vec<_>>()),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
