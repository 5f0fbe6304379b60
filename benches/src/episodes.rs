//! Episodes of a robot that gets random joint targets, as in learning. It prints one JSON object.

use crate::Outcome;
use stiction::{Simulation, StepReport};
use stiction_scenario::{LoadOptions, Scenario};

const USAGE: &str = "usage: episodes SCENARIO COUNT SWING [--rounds N] [PATH=VALUE...]";
/// A policy at 50 Hz acts at every fourth step of 5 ms.
const STEPS_PER_TARGET: u64 = 4;

/// Each joint's target is within `swing` (rad) of the scenario's. Each step counts with its best time of all rounds.
pub fn run(arguments: &[String]) -> Outcome {
    let [source, count, swing, rest @ ..] = arguments else { return Err(USAGE.into()) };
    let (count, swing): (u64, f64) = (count.parse()?, swing.parse()?);
    let (rounds, assignments) = match rest {
        [flag, rounds, assignments @ ..] if flag == "--rounds" => (rounds.parse()?, assignments),
        _ => (1, rest),
    };
    let options = assignments.iter().fold(LoadOptions::default(), |options, assignment| options.set(assignment));
    let scenario = Scenario::load(source, &options)?;
    let mut simulation = Simulation::new(scenario.model.clone());
    let joints: Vec<_> = scenario.model.joints().map(|joint| (joint, simulation.drive(joint).target)).collect();

    let mut reports: Vec<StepReport> = Vec::new();
    for _ in 0..rounds {
        let mut dice = fastrand::Rng::with_seed(0);
        for index in 0..count * scenario.steps {
            let step = index % scenario.steps;
            if step == 0 {
                simulation.reset();
            }
            for &(joint, middle) in joints.iter().filter(|_| step.is_multiple_of(STEPS_PER_TARGET) && swing > 0.0) {
                simulation.set_target(joint, middle + swing * (2.0 * dice.f64() - 1.0))?;
            }
            let report = simulation.step()?;
            match reports.get_mut(index as usize) {
                None => reports.push(report),
                Some(known) if report.times.total() < known.times.total() => *known = report,
                Some(_) => {}
            }
        }
    }
    reports.sort_by_key(|report| report.times.total());
    let (Some(median), Some(slowest)) = (reports.get(reports.len() / 2), reports.last()) else {
        return Err("there are no steps to time".into());
    };
    let mean = |value: &dyn Fn(&StepReport) -> f64| reports.iter().map(value).sum::<f64>() / reports.len() as f64;
    let micro = |time: std::time::Duration| time.as_secs_f64() * 1e6;
    let summary = serde_json::json!({
        "steps": reports.len(),
        "step_us": mean(&|report| micro(report.times.total())),
        "median_us": micro(median.times.total()),
        "slowest_us": micro(slowest.times.total()),
        "collision_us": mean(&|report| micro(report.times.collision)),
        "solve_us": mean(&|report| micro(report.times.solve)),
        "contacts": mean(&|report| report.contacts as f64),
        "passes": mean(&|report| report.passes as f64),
        "factorizations": mean(&|report| report.factorizations as f64),
        "substeps": mean(&|report| report.substeps as f64),
        "mean_penetration": mean(&|report| report.penetration),
        "max_penetration": reports.iter().fold(0.0, |deepest, report| report.penetration.max(deepest)),
        "unconverged_steps": reports.iter().filter(|report| !report.converged()).count(),
        "unresolved_steps": reports.iter().filter(|report| !report.resolved).count(),
    });
    println!("{summary}");
    Ok(())
}
