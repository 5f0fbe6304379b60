//! NumPy arrays in and out, through the buffer protocol.
//!
//! The `numpy` crate would turn on features of `num-complex`, and so have faer and Rerun compiled a second time.

use crate::errors::invalid;
use pyo3::buffer::PyBuffer;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyInt, PyTuple};
use stiction::Pose;
use stiction::nalgebra::{Quaternion, UnitQuaternion, Vector3};

/// A quaternion may miss unit length by this much, as one that was typed with two digits does.
const QUATERNION_SLACK: f64 = 0.02;

/// Numbers in row-major order. Python gets it as an `ndarray`, or as a `float64` if it has no axis.
pub(crate) struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
}

/// As Python writes a shape.
pub(crate) fn written(shape: &[usize]) -> String {
    let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

/// An empty list that can take `count` items. `name` says what they are.
pub(crate) fn room_for<T>(name: &str, count: usize) -> PyResult<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(count)
        .map_err(|_| invalid(format!("there is not the memory for the {count} items of `{name}`")))?;
    Ok(list)
}

impl Array {
    pub fn vector(values: Vec<f64>) -> Self {
        Self { shape: vec![values.len()], values }
    }

    /// From anything that NumPy takes for real numbers. `name` is the argument's.
    pub fn new(name: &str, object: &Bound<'_, PyAny>) -> PyResult<Self> {
        static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let py = object.py();
        let refuse = |cause| invalid(format!("`{name}` must be numbers: {cause}"));
        let scalar = |object: &Bound<'_, PyAny>| Ok(Self { shape: Vec::new(), values: vec![object.extract()?] });
        if object.is_instance_of::<PyFloat>() || object.is_instance_of::<PyInt>() {
            return scalar(object).map_err(refuse);
        }
        let array =
            AS_ARRAY.import(py, "numpy", "asarray")?.call1((object, py.get_type::<PyFloat>())).map_err(refuse)?;
        if !array.getattr(intern!(py, "ndim"))?.is_truthy()? {
            return scalar(&array);
        }
        // A field of a packed record is not aligned, but its copy is.
        let buffer = PyBuffer::<f64>::get(&array).or_else(|_| PyBuffer::get(&array.call_method0("copy")?))?;
        // A broadcast array takes no memory of its own, however large it is.
        let mut values = room_for(name, buffer.item_count())?;
        values.resize(buffer.item_count(), 0.0);
        buffer.copy_to_slice(py, &mut values)?;
        Ok(Self { shape: buffer.shape().into(), values })
    }

    /// Fails unless it is finite and has `shape`, or the last axes of that, along the others of which it repeats.
    pub fn fitting(self, name: &str, shape: &[usize]) -> PyResult<Self> {
        let array = self.shaped(name, shape)?;
        array.require(name, "finite", f64::is_finite).map(|()| array)
    }

    /// The same for any numbers.
    pub fn shaped(self, name: &str, shape: &[usize]) -> PyResult<Self> {
        if !shape.ends_with(&self.shape) {
            let expected = written(shape);
            let found = written(&self.shape);
            let repeated = if shape.len() > 1 { " or its last axes" } else { "" };
            return Err(invalid(format!("`{name}` must have the shape {expected}{repeated}, not {found}")));
        }
        Ok(self)
    }

    /// Fails at the first number that is not `valid`; `need` completes "must be".
    pub fn require(&self, name: &str, need: &str, valid: impl Fn(f64) -> bool) -> PyResult<()> {
        let Some(flat) = self.values.iter().position(|&value| !valid(value)) else { return Ok(()) };
        let index = |axis: usize| flat / self.shape[axis + 1..].iter().product::<usize>() % self.shape[axis];
        let indices: Vec<_> = (0..self.shape.len()).map(index).collect();
        let place = if indices.is_empty() { String::new() } else { format!("{indices:?}") };
        Err(invalid(format!("`{name}{place}` must be {need}, not {}", self.values[flat])))
    }

    /// Fails unless each row is a position and a quaternion.
    pub fn require_poses(&self, name: &str) -> PyResult<()> {
        if self.shape.last() != Some(&7) {
            return Err(invalid(format!("`{name}` must be x y z qx qy qz qw, not of shape {}", written(&self.shape))));
        }
        let is_unit = |turn: &[f64]| (turn.iter().map(|x| x * x).sum::<f64>().sqrt() - 1.0).abs() <= QUATERNION_SLACK;
        match self.values.chunks(7).map(|row| &row[3..]).find(|turn| !is_unit(turn)) {
            Some(turn) => Err(invalid(format!("`{name}` must end in a quaternion of length 1, not {turn:?}"))),
            None => Ok(()),
        }
    }

    /// Row number `index`, as if the array were repeated without end.
    pub fn row(&self, index: usize, width: usize) -> impl Iterator<Item = f64> {
        (index * width..(index + 1) * width).map(|flat| self.values[flat % self.values.len()])
    }
}

impl<'py> IntoPyObject<'py> for Array {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        static SCALAR: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if self.shape.is_empty() {
            return SCALAR.import(py, "numpy", "float64")?.call1((self.values[0],));
        }
        let array = EMPTY.import(py, "numpy", "empty")?.call1((PyTuple::new(py, &self.shape)?,))?;
        if !self.values.is_empty() {
            PyBuffer::get(&array)?.copy_from_slice(py, &self.values)?;
        }
        Ok(array)
    }
}

/// From `x y z qx qy qz qw`.
pub(crate) fn pose_from(numbers: &[f64]) -> Pose {
    let turn = UnitQuaternion::from_quaternion(Quaternion::new(numbers[6], numbers[3], numbers[4], numbers[5]));
    Pose::from_parts(Vector3::from_column_slice(&numbers[..3]).into(), turn.to_rotation_matrix())
}
