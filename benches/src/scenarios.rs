//! Whole steps of each scenario under each solver, interleaved so that they share the machine's moods.

use crate::Outcome;
use stiction::{Method, Simulation, StepReport};
use stiction_scenario::{LoadOptions, Scenario, builtin};

/// These take minutes under each solver, so they run only when they are named.
const LARGE: [&str; 5] = ["wrecking-ball", "shaker", "silo", "flexible-bars", "soft-grasp"];
const ROUNDS: usize = 3;

/// Runs a scenario, and keeps each step's fastest showing in `best`. Returns the checks that failed.
fn round(scenario: &Scenario, best: &mut Vec<StepReport>) -> Result<Vec<String>, stiction::Diverged> {
    let mut simulation = Simulation::new(scenario.model.clone());
    let mut checks = scenario.checks.clone();
    checks.observe(&simulation, &StepReport::default());
    for step in 0..scenario.steps as usize {
        let report = simulation.step()?;
        checks.observe(&simulation, &report);
        match best.get_mut(step) {
            None => best.push(report),
            Some(known) if report.times.total() < known.times.total() => *known = report,
            Some(_) => {}
        }
    }
    Ok(checks.results().filter(|check| !check.passed).map(|check| check.name).collect())
}

pub fn run(choices: &[String]) -> Outcome {
    let (overrides, names): (Vec<_>, Vec<_>) =
        choices.iter().map(String::as_str).partition(|choice| choice.contains('='));
    let (mut solvers, mut sources): (Vec<&str>, Vec<&str>) =
        names.into_iter().partition(|name| stiction::SolverSettings::from_name(name).is_ok());
    if solvers.is_empty() {
        solvers = Method::PRODUCTION.iter().map(|method| method.name()).collect();
    }
    if sources.is_empty() {
        builtin::scenarios().filter(|name| !LARGE.contains(name)).for_each(|name| sources.push(name));
    }
    println!("means over all steps; each step's time is its best of {ROUNDS} runs\n");
    println!(
        "| scenario | solver | µs a step | against the first | of it collision | of it solve | contacts | passes | iterations | factorisations | unconverged | sub-steps | most sub-steps | unresolved | deepest, µm | failed checks |"
    );
    println!("|{}", " --- |".repeat(16));
    for source in sources {
        let options = overrides.iter().fold(LoadOptions::default(), |options, assignment| options.set(*assignment));
        let load = |solver: &&str| Scenario::load(source, &options.clone().set(format!("solver.name={solver}")));
        let scenarios = solvers.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let mut runs = vec![(Vec::new(), Vec::new()); solvers.len()];
        for index in (0..solvers.len()).cycle().take(ROUNDS * solvers.len()) {
            runs[index].1 = round(&scenarios[index], &mut runs[index].0)?;
        }
        let mean = |reports: &[StepReport], value: fn(&StepReport) -> f64| {
            reports.iter().map(value).sum::<f64>() / reports.len() as f64
        };
        let time = |reports: &[StepReport]| mean(reports, |report| report.times.total().as_secs_f64() * 1e6);
        for (solver, (reports, failed)) in solvers.iter().zip(&runs) {
            println!(
                "| {source} | {solver} | {:.1} | {:.2}× | {:.1} | {:.1} | {:.0} | {:.2} | {:.1} | {:.1} | {:.1}% | {:.2} | {} | {:.1}% | {:.2} | {} |",
                time(reports),
                time(reports) / time(&runs[0].0),
                mean(reports, |report| report.times.collision.as_secs_f64() * 1e6),
                mean(reports, |report| report.times.solve.as_secs_f64() * 1e6),
                mean(reports, |report| report.contacts as f64),
                mean(reports, |report| report.passes as f64),
                mean(reports, |report| report.iterations as f64),
                mean(reports, |report| report.factorizations as f64),
                mean(reports, |report| if report.converged() { 0.0 } else { 100.0 }),
                mean(reports, |report| report.substeps as f64),
                reports.iter().map(|report| report.substeps).max().unwrap_or(1),
                mean(reports, |report| if report.resolved { 0.0 } else { 100.0 }),
                reports.iter().fold(0.0, |deepest, report| (report.penetration * 1e6).max(deepest)),
                failed.join("; "),
            );
        }
    }
    Ok(())
}
