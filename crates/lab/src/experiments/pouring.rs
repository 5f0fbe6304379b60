//! Figure 11 of Lee et al.: time and residual at a fixed number of iterations, as the particles grow in number.

use super::{Setup, scenario};
use crate::findings::{Cell, Table};
use crate::statistics::{mean, mean_digits};
use crate::{Case, Error, Findings, Race, Rules, Status};
use stiction::Simulation;
use stiction_record::{Axis, Chart, Series};
use stiction_solver::Measure;

const SOLVERS: [(&str, usize); 3] = [("canal", 5), ("subadmm", 100), ("pgs", 100)];
/// Every step with such a number is solved once more, to be timed and measured.
const STRIDE: u64 = 8;
/// In m/s: so low that it seldom ends a solve before its iterations do.
const TOLERANCE: f64 = 1e-9;

struct Outcome {
    dofs: usize,
    milliseconds: f64,
    /// The arithmetic and the geometric mean of Lee's residual.
    errors: [f64; 2],
}

/// Each solver drives its own simulation, and so starts from its own last answer.
fn pour(particles: usize, (name, iterations): (&str, usize), quick: bool) -> Result<Outcome, Error> {
    let solver = [
        format!("solver.name={name}"),
        format!("solver.max_iterations={iterations}"),
        format!("solver.tolerance={TOLERANCE}"),
    ];
    let scenario = scenario("pouring", &[&solver[..], &[format!("particles={particles}")]].concat())?;
    let mut simulation = Simulation::new(scenario.model.clone());
    let mut cases = Vec::new();
    for step in 0..if quick { 3 * STRIDE } else { scenario.steps } {
        if step % STRIDE == 0 {
            cases.extend(Case::of_next_step(&mut simulation, format!("{name}, step {step}"), true)?);
        } else {
            simulation.step().map_err(|cause| Error(format!("{name}: {cause}")))?;
        }
    }
    let rules = Rules { measure: Measure::Lee, floor: 1e-12, max_iterations: [iterations; 2], ..Rules::default() };
    let runs = Race::run(&cases, &[*scenario.model.solver()], &rules, &mut |_| {}).runs.remove(0);
    let errors = || runs.iter().map(|run| run.last().error);
    let milliseconds = mean(runs.iter().map(|run| run.last().time)) / 1e3;
    Ok(Outcome {
        dofs: scenario.model.dofs(),
        milliseconds,
        errors: [mean(errors()), 0.1_f64.powf(mean_digits(errors()))],
    })
}

pub(super) fn run(setup: &Setup, status: &mut Status<'_>) -> Result<Findings, Error> {
    let chart = |name: &str, label: &str| {
        let title = format!("pouring: {label} against degrees of freedom");
        Chart::new(name, title, Axis::linear("degrees of freedom"), Axis::logarithmic(label))
    };
    let mut charts = vec![chart("pouring-time", "mean time (ms)"), chart("pouring-residual", "mean of Lee's residual")];
    let mut rows = Vec::new();
    for solver in SOLVERS {
        let (mut times, mut errors) = (Vec::new(), Vec::new());
        for &particles in if setup.quick { &[9][..] } else { &[9, 18, 27, 36, 45] } {
            status(&format!("{}, {particles} particles", solver.0));
            let Outcome { dofs, milliseconds, errors: [error, geometric] } = pour(particles, solver, setup.quick)?;
            times.push([dofs as f64, milliseconds]);
            errors.push([dofs as f64, error]);
            rows.push(vec![
                solver.0.into(),
                particles.into(),
                dofs.into(),
                Cell::number(milliseconds),
                Cell::error(error),
                Cell::error(geometric),
            ]);
        }
        charts[0].series.push(Series::new(solver.0, times));
        charts[1].series.push(Series::new(solver.0, errors));
    }
    let columns = [
        ("solver", "name"),
        ("particles", "particles"),
        ("dof", "dof"),
        ("mean ms", "time_ms"),
        ("mean residual", "error"),
        ("geometric mean", "geometric_error"),
    ];
    let table = Table::new("Pouring with 5 iterations of CANAL, or 100 of the others. Lee's residual.", &columns, rows);
    Ok(Findings { tables: vec![table], charts, ..Findings::default() })
}
