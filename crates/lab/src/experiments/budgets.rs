//! The manipulation tasks of Lee et al., with a limit on the solver's time in each step.

use super::{Setup, scenario};
use crate::findings::{Cell, Table};
use crate::{Error, Findings, Status};
use stiction::{Simulation, StepReport};

/// Each task with its published budget in ms.
const TASKS: [(&str, f64); 2] = [("bolt-nut", 0.5), ("dish-piling", 1.0)];
/// The budget, and then this share of it: our solvers are quicker than the paper's, and our contacts fewer.
const SHARES: [f64; 2] = [1.0, 0.1];

fn attempt(task: &str, budget: f64, solver: &str, quick: bool) -> Result<Vec<Cell>, Error> {
    let limits =
        [format!("solver.name={solver}"), format!("solver.budget_ms={budget}"), "solver.max_iterations=1000000".into()];
    let mut scenario = scenario(task, &limits)?;
    let mut simulation = Simulation::new(scenario.model.clone());
    let mut reports = Vec::new();
    let steps = if quick { 10 } else { scenario.steps };
    scenario.checks.observe(&simulation, &StepReport::default());
    while simulation.state().steps() < steps
        && let Ok(report) = simulation.step()
    {
        scenario.checks.observe(&simulation, &report);
        reports.push(report);
    }
    let outcome = match scenario.checks.results().filter(|check| !check.passed).count() {
        _ if simulation.state().steps() < steps => format!("diverged at {:.2} s", simulation.time()),
        0 => "passed".into(),
        failed => format!("{failed} of {} failed", scenario.checks.results().count()),
    };
    let mean = |value: fn(&StepReport) -> f64| crate::statistics::mean(reports.iter().map(value));
    Ok(vec![
        task.into(),
        Cell::number(budget),
        solver.into(),
        Cell::number(mean(|report| report.iterations as f64)),
        Cell::error(mean(|report| report.residual)),
        Cell::number(100.0 * mean(|report| f64::from(!report.converged()))),
        Cell::number(1e6 * reports.iter().fold(0.0, |deepest, report| report.penetration.max(deepest))),
        outcome.into(),
    ])
}

pub(super) fn run(setup: &Setup, status: &mut Status<'_>) -> Result<Findings, Error> {
    let mut rows = Vec::new();
    for (task, budget) in TASKS.into_iter().flat_map(|(task, budget)| SHARES.map(|share| (task, share * budget))) {
        for solver in ["canal", "subadmm", "pgs"] {
            status(&format!("{task}, {solver}, {budget} ms"));
            rows.push(attempt(task, budget, solver, setup.quick)?);
        }
    }
    let columns = [
        ("task", "task"),
        ("budget (ms)", "budget_ms"),
        ("solver", "name"),
        ("mean iterations", "iterations"),
        ("mean residual (m/s)", "residual"),
        ("unconverged (%)", "unconverged"),
        ("deepest (µm)", "penetration_um"),
        ("the task's checks", "outcome"),
    ];
    let table = Table::new("Whole tasks, with no limit on iterations but the time.", &columns, rows);
    Ok(Findings { tables: vec![table], ..Findings::default() })
}
