//! The checks on a standard problem's parts, and what they report.

use crate::Sparse;
use std::fmt;

/// Why some matrices and vectors are not a contact problem.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvalidProblem {
    /// FCLIB's name for the part at fault: `W`, `q`, `M`, `H`, `f`, `w` or `mu`.
    pub part: &'static str,
    /// What is wrong with it.
    pub cause: String,
}

impl fmt::Display for InvalidProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.part, self.cause)
    }
}

impl std::error::Error for InvalidProblem {}

/// The squares of numbers up to this can be summed without overflow.
const LARGEST: f64 = 1e150;

pub(super) fn invalid<T>(part: &'static str, cause: String) -> Result<T, InvalidProblem> {
    Err(InvalidProblem { part, cause })
}

fn is_usable(value: f64) -> bool {
    value.abs() <= LARGEST
}

fn unusable(part: &'static str, value: f64, place: String) -> Result<(), InvalidProblem> {
    let fault = if value.is_finite() { "too large to compute with" } else { "not a finite number" };
    invalid(part, format!("has {value:e} at {place}, which is {fault}"))
}

/// `reason` says where the expected length comes from.
pub(super) fn check_vector(
    part: &'static str,
    values: &[f64],
    length: usize,
    reason: &str,
) -> Result<(), InvalidProblem> {
    if values.len() != length {
        return invalid(part, format!("has {} entries, but {reason}", values.len()));
    }
    let fault = values.iter().position(|&value| !is_usable(value));
    fault.map_or(Ok(()), |index| unusable(part, values[index], format!("index {index}")))
}

pub(super) fn check_entries(part: &'static str, matrix: &Sparse) -> Result<(), InvalidProblem> {
    let fault = matrix.entries().find(|entry| !is_usable(entry.2));
    fault.map_or(Ok(()), |(row, column, value)| unusable(part, value, format!("row {row}, column {column}")))
}

pub(super) fn check_square(part: &'static str, matrix: &Sparse) -> Result<(), InvalidProblem> {
    if matrix.rows() != matrix.columns() {
        return invalid(part, format!("is {} by {}, but must be square", matrix.rows(), matrix.columns()));
    }
    check_entries(part, matrix)
}

/// `matrix` is the part whose columns, `components` of them, belong to the contacts.
pub(super) fn check_frictions(
    frictions: &[f64],
    matrix: &'static str,
    components: usize,
) -> Result<(), InvalidProblem> {
    if !components.is_multiple_of(3) {
        return invalid(matrix, format!("has {components} columns, but needs three for each contact"));
    }
    let contacts = components / 3;
    check_vector("mu", frictions, contacts, &format!("the {components} columns of {matrix} make {contacts} contacts"))?;
    match frictions.iter().position(|&friction| friction < 0.0) {
        Some(index) => {
            invalid("mu", format!("has {} at index {index}, but friction cannot be negative", frictions[index]))
        }
        None => Ok(()),
    }
}
