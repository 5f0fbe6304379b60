//! Tables II and III of Lee et al.: what the cascade and the two splits are worth.

use super::single_steps::dish_cases;
use super::{Setup, scenario, solvers};
use crate::findings::{Cell, Table};
use crate::statistics::{mean, mean_digits};
use crate::{Case, Error, Findings, Race, Rules, Sampling, Status};
use stiction_solver::Measure;

const OUTER_ITERATIONS: usize = 10;

/// Ten outer iterations on the dishes' cases.
pub(super) fn newton(setup: &Setup, status: &mut Status<'_>) -> Result<Findings, Error> {
    let solvers = solvers(&["canal-published", "dogleg", "damped-newton"])?;
    let rules = Rules { measure: Measure::Lee, floor: 0.0, max_iterations: [0, OUTER_ITERATIONS], ..Rules::default() };
    let race = Race::run(&dish_cases(setup)?, &solvers, &rules, status);
    let rows = race.runs.iter().zip(&solvers).map(|(runs, solver)| {
        let loops: usize = runs.iter().map(|run| run.report.iterations).sum();
        vec![
            solver.name().into(),
            Cell::number(mean(runs.iter().map(|run| run.report.inner_iterations as f64))),
            Cell::number(100.0 * runs.iter().map(|run| run.report.inner_failures as f64).sum::<f64>() / loops as f64),
            Cell::number(mean_digits(runs.iter().map(|run| run.last().error))),
            Cell::number(mean(runs.iter().map(|run| run.last().time))),
        ]
    });
    let columns = [
        ("solver", "name"),
        ("inner iterations", "inner_iterations"),
        ("failed inner solves (%)", "failures"),
        ("−log₁₀ residual", "digits"),
        ("µs", "time_us"),
    ];
    let title = format!("{OUTER_ITERATIONS} outer iterations on {} steps of the dishes. Means.", race.cases.len());
    Ok(Findings { tables: vec![Table::new(title, &columns, rows)], ..Findings::default() })
}

/// 100 iterations on warm-started steps throughout the drop.
pub(super) fn admm(setup: &Setup, status: &mut Status<'_>) -> Result<Findings, Error> {
    let solvers = solvers(&["subadmm-published", "admm-no-body", "admm-unsplit", "subadmm", "admm"])?;
    let rules = Rules { measure: Measure::Lee, floor: 0.0, max_iterations: [100, 0], ..Rules::default() };
    let sampling =
        Sampling { states: if setup.quick { 3 } else { 100 }, strength: 0.0, warm: true, ..Sampling::default() };
    let mut findings = Findings::default();
    for robots in if setup.quick { &[2][..] } else { &[8, 27] } {
        status(&format!("dropping {robots} robots"));
        let cases = Case::sample(&scenario("laikago-drop", &[format!("robots={robots}")])?, &sampling)?;
        let race = Race::run(&cases, &solvers, &rules, status);
        let time = |solver: usize| mean(race.runs[solver].iter().map(|run| run.last().time));
        let rows = solvers.iter().enumerate().map(|(index, solver)| {
            let digits = mean_digits(race.runs[index].iter().map(|run| run.last().error));
            vec![
                solver.name().into(),
                Cell::number(time(index) / 1e3),
                Cell::number(time(index) / time(0)),
                Cell::number(mean(race.runs[index].iter().map(|run| run.report.factorizations as f64))),
                Cell::number(digits),
            ]
        });
        let columns = [
            ("solver", "name"),
            ("ms", "time_ms"),
            ("times the first", "ratio"),
            ("factorisations", "factorizations"),
            ("−log₁₀ residual", "digits"),
        ];
        let contacts = mean(cases.iter().map(|case| case.contacts() as f64));
        let title =
            format!("{robots} robots: 100 iterations on {} steps, with {contacts:.0} contacts. Means.", cases.len());
        findings.tables.push(Table::new(title, &columns, rows));
    }
    Ok(findings)
}
