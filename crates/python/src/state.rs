//! A snapshot.

use crate::arrays::Array;
use crate::errors::{guard, invalid};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// Everything that affects the next step, with targets, gains, masses and frictions. It never changes.
#[pyclass(frozen, eq, module = "stiction")]
#[derive(PartialEq)]
pub(crate) struct State(pub stiction::State);

#[pymethods]
impl State {
    /// The number of steps taken.
    #[getter]
    fn steps(&self) -> u64 {
        self.0.steps()
    }

    /// Bodies, then robots: `x y z qx qy qz qw` of a free centre of mass or a floating root, and joints.
    #[getter]
    fn positions(&self) -> Array {
        Array::vector(self.0.positions().into())
    }

    /// In the same order; `vx vy vz wx wy wz` in world axes for whatever is free.
    #[getter]
    fn velocities(&self) -> Array {
        Array::vector(self.0.velocities().into())
    }

    /// An exact record, with a version and a checksum.
    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Reads what `to_bytes` wrote.
    #[staticmethod]
    fn from_bytes(data: &[u8]) -> PyResult<Self> {
        guard(|| stiction::State::from_bytes(data).map(Self).map_err(invalid))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>().getattr("from_bytes")?, (self.0.to_bytes(),)).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        format!("<stiction.State after {} steps>", self.0.steps())
    }
}
