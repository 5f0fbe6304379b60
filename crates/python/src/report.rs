//! What a step tells of itself.

use crate::model::Model;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::collections::BTreeMap;

/// The quality and the cost of one step.
#[pyclass(frozen, module = "stiction")]
pub(crate) struct StepReport {
    pub report: stiction::StepReport,
    /// For the bodies' names.
    pub model: Py<Model>,
}

impl StepReport {
    fn name(&self, body: stiction::BodyId) -> &str {
        self.model.get().scenario.model.body_name(body)
    }
}

#[pymethods]
impl StepReport {
    /// Whether every island met its tolerance.
    #[getter]
    fn converged(&self) -> bool {
        self.report.converged()
    }

    /// The worst of any island: `converged`, `relaxed`, `out-of-time`, `out-of-iterations` or `stalled`.
    #[getter]
    fn outcome(&self) -> &str {
        self.report.outcome.name()
    }

    /// The largest violation of any constraint's law, in m/s.
    #[getter]
    fn residual(&self) -> f64 {
        self.report.residual
    }

    /// The loosest tolerance in force for any island.
    #[getter]
    fn tolerance(&self) -> f64 {
        self.report.tolerance
    }

    /// Those of each pass's slowest island, summed.
    #[getter]
    fn iterations(&self) -> usize {
        self.report.iterations
    }

    /// Groups of bodies that were solved on their own.
    #[getter]
    fn islands(&self) -> usize {
        self.report.islands
    }

    /// Contacts in the solve, open ones included.
    #[getter]
    fn contacts(&self) -> usize {
        self.report.contacts
    }

    /// The deepest overlap of any two shapes after the step, in metres.
    #[getter]
    fn penetration(&self) -> f64 {
        self.report.penetration
    }

    /// The names of the two bodies between which that is, or None.
    #[getter]
    fn deepest(&self) -> Option<(&str, &str)> {
        self.report.deepest.map(|bodies| bodies.map(|body| self.name(body)).into())
    }

    /// The most sub-steps that any island took; 1 if none was divided.
    #[getter]
    fn substeps(&self) -> usize {
        self.report.substeps
    }

    /// False if the step was accepted with an error above its bound.
    #[getter]
    fn resolved(&self) -> bool {
        self.report.resolved
    }

    /// The names of the first eight bodies whose motion was not resolved. A robot goes by its root link.
    #[getter]
    fn unresolved_bodies<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.report.unresolved_bodies().map(|body| self.name(body)).collect::<Vec<_>>())
    }

    /// The most overlap that was undone or excused at any contact, in metres. No force accounts for it.
    #[getter]
    fn correction(&self) -> f64 {
        self.report.correction
    }

    /// Seconds of wall time in `dynamics`, `collision`, `solve` and `integrate`.
    #[getter]
    fn times(&self) -> BTreeMap<&str, f64> {
        let stiction::StageTimes { dynamics, collision, solve, integrate, .. } = self.report.times;
        let stages = [("dynamics", dynamics), ("collision", collision), ("solve", solve), ("integrate", integrate)];
        stages.map(|(stage, time)| (stage, time.as_secs_f64())).into()
    }

    fn __repr__(&self) -> String {
        let stiction::StepReport { contacts, iterations, residual, substeps, resolved, .. } = self.report;
        let outcome = self.outcome();
        let verdict = if resolved { "" } else { ", unresolved" };
        let divided = if substeps > 1 { format!(", {substeps} sub-steps") } else { String::new() };
        format!(
            "<stiction.StepReport {outcome}{verdict}: {contacts} contacts, {iterations} iterations, residual \
             {residual:.1e}{divided}>"
        )
    }
}
