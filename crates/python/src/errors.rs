//! Rust's errors and panics as the package's exceptions.

use pyo3::prelude::*;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

pyo3::import_exception!(stiction._errors, Diverged);
pyo3::import_exception!(stiction._errors, InternalError);
pyo3::import_exception!(stiction._errors, InvalidValue);
pyo3::import_exception!(stiction._errors, OutputError);
pyo3::import_exception!(stiction._errors, UnresolvedWarning);

pub(crate) fn invalid(cause: impl Display) -> PyErr {
    InvalidValue::new_err(cause.to_string())
}

pub(crate) fn unwritten(cause: stiction_record::Error) -> PyErr {
    OutputError::new_err(cause.to_string())
}

pub(crate) fn diverged(cause: &stiction::Diverged) -> PyErr {
    Diverged::new_err((cause.to_string(), cause.step, cause.bodies.clone()))
}

/// Warns from the line that called the package's method.
pub(crate) fn warn_unresolved(py: Python<'_>, message: &str) -> PyResult<()> {
    let message = std::ffi::CString::new(message.replace('\0', "\\0"))?;
    PyErr::warn(py, &py.get_type::<UnresolvedWarning>(), &message, 2)
}

/// A Python integer that counts something.
pub(crate) fn count(name: &str, value: i64, least: usize) -> PyResult<usize> {
    let counted = usize::try_from(value).ok().filter(|&counted| counted >= least);
    counted.ok_or_else(|| invalid(format!("`{name}` must be {least} or more, not {value}")))
}

/// PyO3 would raise a panic as a `BaseException`, which `except Exception` misses.
pub(crate) fn guard<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(InternalError::new_err(format!("a fault in stiction: {}", message.unwrap_or("no cause was given"))))
    })
}
