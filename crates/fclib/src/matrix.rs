//! FCLIB's three ways to store a sparse matrix.

use crate::Error;
use crate::datasets::Datasets;
use stiction_solver::Sparse;

/// The values of `nz` that are not a count of triplets.
pub(crate) const COMPRESSED_COLUMNS: i64 = -1;
pub(crate) const COMPRESSED_ROWS: i64 = -2;

/// The extent that a matrix must have, and the vector that says so. Nothing is allocated on a declared size's word alone.
pub(crate) struct Extent<'a> {
    pub length: usize,
    pub vector: &'a str,
}

pub(crate) fn read(file: &Datasets<'_>, group: &str, rows: &Extent<'_>, columns: &Extent<'_>) -> Result<Sparse, Error> {
    let name = |dataset: &str| format!("{group}/{dataset}");
    for (dataset, noun, Extent { length, vector }) in [("m", "rows", rows), ("n", "columns", columns)] {
        let declared = file.integer(&name(dataset))?;
        if usize::try_from(declared) != Ok(*length) {
            let cause =
                format!("declares {declared} {noun}, but {vector} has {length} entries: the sizes do not match");
            return file.fault(&name(dataset), cause);
        }
    }
    let rows = rows.length;
    let columns = columns.length;
    let storage = file.integer(&name("nz"))?;
    // Arrays may be longer than their entries: `nzmax` is only a capacity.
    let check_length = |dataset: &str, length: usize, count: usize| match length < count {
        true => file.fault(&name(dataset), format!("has {length} entries, but the matrix declares {count}")),
        false => Ok(()),
    };
    let indices = |dataset: &str, count: usize, end: usize, noun: &str| -> Result<Vec<usize>, Error> {
        let values = file.integers(&name(dataset))?;
        check_length(dataset, values.len(), count)?;
        let checked = |(index, &value): (usize, &i64)| match usize::try_from(value) {
            Ok(value) if value < end => Ok(value),
            _ => file.fault(&name(dataset), format!("has {value} at index {index}, out of range for {end} {noun}")),
        };
        values[..count].iter().enumerate().map(checked).collect()
    };
    let values = file.reals(&name("x"))?;
    let (row_indices, column_indices) = match storage {
        COMPRESSED_ROWS => {
            let lines = expand(file, &name("p"), rows, values.len())?;
            let count = lines.len();
            (lines, indices("i", count, columns, "columns")?)
        }
        COMPRESSED_COLUMNS => {
            let lines = expand(file, &name("p"), columns, values.len())?;
            (indices("i", lines.len(), rows, "rows")?, lines)
        }
        // As in CSparse and in every published file, though FCLIB's documentation has `i` and `p` the other way round.
        count @ 0.. => {
            let count = usize::try_from(count).unwrap_or(usize::MAX);
            check_length("x", values.len(), count)?;
            (indices("i", count, rows, "rows")?, indices("p", count, columns, "columns")?)
        }
        _ => {
            let known = "-2 (compressed rows), -1 (compressed columns) or a count of triplets";
            return file.fault(&name("nz"), format!("is {storage}, but must be {known}"));
        }
    };
    let entries = row_indices.into_iter().zip(column_indices).zip(values);
    Ok(Sparse::new(rows, columns, entries.map(|((row, column), value)| (row, column, value))))
}

/// The line of each entry, from the pointers of a compressed matrix that has `lines` and stores at most `capacity`.
fn expand(file: &Datasets<'_>, name: &str, lines: usize, capacity: usize) -> Result<Vec<usize>, Error> {
    let pointers = file.integers(name)?;
    if pointers.len() <= lines {
        return file.fault(name, format!("has {} entries, but the matrix needs {}", pointers.len(), lines + 1));
    } else if pointers[0] != 0 {
        return file.fault(name, format!("starts at {}, but must start at 0", pointers[0]));
    }
    let mut expanded = Vec::new();
    for (line, &pointer) in pointers[1..=lines].iter().enumerate() {
        match usize::try_from(pointer) {
            Ok(end) if (expanded.len()..=capacity).contains(&end) => expanded.resize(end, line),
            _ => {
                let rule = format!("pointers must not fall, nor pass the {capacity} entries of x");
                return file.fault(name, format!("has {pointer} at index {}, but {rule}", line + 1));
            }
        }
    }
    Ok(expanded)
}

/// Finite-element codes store one triangle of M, with nothing to say so.
pub(crate) fn with_both_triangles(matrix: Sparse) -> Sparse {
    let has =
        |side: fn(&usize, &usize) -> bool| matrix.entries().any(|entry| side(&entry.0, &entry.1) && entry.2 != 0.0);
    if has(usize::lt) == has(usize::gt) {
        return matrix;
    }
    let mirrored = matrix.entries().filter(|entry| entry.0 != entry.1).map(|(row, column, value)| (column, row, value));
    Sparse::new(matrix.rows(), matrix.columns(), matrix.entries().chain(mirrored))
}
