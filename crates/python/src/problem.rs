//! Contact problems in FCLIB's two forms.

use crate::arrays::Array;
use crate::errors::{count, guard, invalid};
use crate::interrupt::interruptible;
use pyo3::prelude::*;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::time::Duration;
use stiction::solver::{GlobalProblem, LocalProblem, Solver, Sparse, StandardProblem};

type Object<'py> = Bound<'py, PyAny>;
/// The numbers of rows and columns, then each entry's row, column and value.
type Entries = (usize, usize, Vec<usize>, Vec<usize>, Vec<f64>);

#[pyclass(frozen, module = "stiction._native")]
pub(crate) struct Problem(StandardProblem);

fn sparse((height, width, rows, columns, values): Entries) -> PyResult<Sparse> {
    let entries = rows.into_iter().zip(columns).zip(values).map(|((row, column), value)| (row, column, value));
    guard(|| Ok(Sparse::new(height, width, entries)))
}

fn vector(name: &str, object: &Object<'_>, length: usize) -> PyResult<Vec<f64>> {
    Ok(Array::new(name, object)?.fitting(name, &[length])?.row(0, length).collect())
}

fn contacts(name: &str, columns: usize) -> PyResult<usize> {
    let refusal = || invalid(format!("`{name}` must have three columns for each contact, not {columns}"));
    columns.is_multiple_of(3).then_some(columns / 3).ok_or_else(refusal)
}

fn budget(milliseconds: f64) -> PyResult<Duration> {
    let refusal = || invalid(format!("`budget_ms` must be positive, not {milliseconds}"));
    (milliseconds > 0.0)
        .then(|| Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or(Duration::MAX))
        .ok_or_else(refusal)
}

#[pyfunction]
pub(crate) fn local_problem(delassus: Entries, free_gaps: &Object<'_>, frictions: &Object<'_>) -> PyResult<Problem> {
    let frictions = vector("mu", frictions, contacts("W", delassus.1)?)?;
    let free_gaps = vector("q", free_gaps, delassus.1)?;
    let delassus = sparse(delassus)?;
    guard(|| Ok(Problem(StandardProblem::Local(LocalProblem::new(delassus, free_gaps, frictions).map_err(invalid)?))))
}

#[pyfunction]
pub(crate) fn global_problem(
    mass: Entries,
    directions: Entries,
    momentum: &Object<'_>,
    biases: &Object<'_>,
    frictions: &Object<'_>,
) -> PyResult<Problem> {
    let py = frictions.py();
    let frictions = vector("mu", frictions, contacts("H", directions.1)?)?;
    let momentum = vector("f", momentum, mass.0)?;
    let biases = vector("w", biases, directions.1)?;
    let make = || GlobalProblem::new(sparse(mass)?, sparse(directions)?, momentum, biases, frictions).map_err(invalid);
    Ok(Problem(StandardProblem::Global(py.detach(|| guard(make))?)))
}

#[pymethods]
impl Problem {
    /// Returns r, u and v, the outcome, the iterations and the error.
    fn solve(
        &self,
        solver: &str,
        tolerance: f64,
        max_iterations: Option<i64>,
        budget_ms: Option<f64>,
        start: &Object<'_>,
    ) -> PyResult<(Array, Array, Array, &'static str, usize, f64)> {
        if !(tolerance.is_finite() && tolerance >= 0.0) {
            return Err(invalid(format!("`tolerance` must be zero or more, not {tolerance}")));
        }
        let mut settings = stiction_scenario::solver_named(solver).map_err(invalid)?;
        settings.tolerance = tolerance;
        settings.max_iterations = max_iterations.map(|limit| count("max_iterations", limit, 0)).transpose()?;
        settings.budget = budget_ms.map(budget).transpose()?;
        let mut reactions = vector("start", start, 3 * self.0.contacts())?;
        interruptible(start.py(), |stop| {
            let mut watch = |_, _: &[f64]| {
                if stop.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let report = Solver::default().solve_standard(&self.0, &settings, &mut reactions, Some(&mut watch));
            let solution = self.0.solution(&reactions);
            let [r, u, v] = [solution.reactions, solution.gaps, solution.velocities].map(Array::vector);
            Ok((r, u, v, report.outcome.name(), report.iterations, report.residual))
        })
    }
}
