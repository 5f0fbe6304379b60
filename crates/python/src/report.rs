//! What a step tells of itself.

use pyo3::prelude::*;
use std::collections::BTreeMap;

/// The quality and the cost of one step.
#[pyclass(frozen, module = "stiction")]
pub(crate) struct StepReport(pub stiction::StepReport);

#[pymethods]
impl StepReport {
    /// Whether every island met its tolerance.
    #[getter]
    fn converged(&self) -> bool {
        self.0.converged()
    }

    /// The worst of any island: `converged`, `relaxed`, `out-of-time`, `out-of-iterations` or `stalled`.
    #[getter]
    fn outcome(&self) -> &str {
        self.0.outcome.name()
    }

    /// The largest violation of any constraint's law, in m/s.
    #[getter]
    fn residual(&self) -> f64 {
        self.0.residual
    }

    /// The loosest tolerance in force for any island.
    #[getter]
    fn tolerance(&self) -> f64 {
        self.0.tolerance
    }

    /// Those of each pass's slowest island, summed.
    #[getter]
    fn iterations(&self) -> usize {
        self.0.iterations
    }

    /// Groups of bodies that were solved on their own.
    #[getter]
    fn islands(&self) -> usize {
        self.0.islands
    }

    /// Contacts in the solve, open ones included.
    #[getter]
    fn contacts(&self) -> usize {
        self.0.contacts
    }

    /// The deepest overlap of any two shapes after the step, in metres.
    #[getter]
    fn penetration(&self) -> f64 {
        self.0.penetration
    }

    /// Seconds of wall time in `dynamics`, `collision`, `solve` and `integrate`.
    #[getter]
    fn times(&self) -> BTreeMap<&str, f64> {
        let stiction::StageTimes { dynamics, collision, solve, integrate, .. } = self.0.times;
        let stages = [("dynamics", dynamics), ("collision", collision), ("solve", solve), ("integrate", integrate)];
        stages.map(|(stage, time)| (stage, time.as_secs_f64())).into()
    }

    fn __repr__(&self) -> String {
        let stiction::StepReport { contacts, iterations, residual, .. } = self.0;
        let outcome = self.outcome();
        format!(
            "<stiction.StepReport {outcome}: {contacts} contacts, {iterations} iterations, residual {residual:.1e}>"
        )
    }
}
