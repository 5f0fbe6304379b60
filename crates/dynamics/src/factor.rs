//! Tree matrices: products, and the LᵀDL factorisation that adds no entries (Featherstone, 2005).
//!
//! A factor overwrites its matrix: L takes the places of the off-diagonal entries, 1/D the diagonal.

use crate::Topology;
use nalgebra::{DMatrix, SVector};

/// A matrix had no positive pivot: some motion of the tree has no inertia.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("degree of freedom {dof} has no positive inertia")]
#[non_exhaustive]
pub struct NotPositiveDefinite {
    /// The degree of freedom at which the factorisation stopped.
    pub dof: usize,
}

impl NotPositiveDefinite {
    /// The failure at one degree of freedom.
    pub fn at(dof: usize) -> Self {
        Self { dof }
    }
}

#[inline(always)]
pub(crate) fn invert_pivot(pivot: f64, dof: usize) -> Result<f64, NotPositiveDefinite> {
    if pivot > 0.0 { Ok(1.0 / pivot) } else { Err(NotPositiveDefinite { dof }) }
}

/// Index into the packed lower triangle of a floating base.
#[inline(always)]
const fn packed(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

/// Runs `$body` for the constants 5, 4, … 0, so that loops bounded by `$row` unroll.
macro_rules! base_rows_descending {
    ($row:ident, $body:block) => {
        base_rows_descending!(@each $row, $body, 5 4 3 2 1 0)
    };
    (@each $row:ident, $body:block, $($value:literal)*) => {
        $({ let $row: usize = $value; $body })*
    };
}

#[inline(always)]
pub(crate) fn factorize_base(matrix: &mut [f64]) -> Result<(), NotPositiveDefinite> {
    let matrix = &mut matrix[..21];
    base_rows_descending!(row, {
        let inverse = invert_pivot(matrix[packed(row, row)], row)?;
        matrix[packed(row, row)] = inverse;
        for ancestor in (0..row).rev() {
            let ratio = matrix[packed(row, ancestor)] * inverse;
            for column in 0..ancestor + 1 {
                matrix[packed(ancestor, column)] -= ratio * matrix[packed(row, column)];
            }
            matrix[packed(row, ancestor)] = ratio;
        }
    });
    Ok(())
}

/// M⁻¹ x for a floating root alone, given the factor of M.
#[inline(always)]
pub fn solve_base(factor: &[f64], mut x: [f64; 6]) -> [f64; 6] {
    let factor = &factor[..21];
    base_rows_descending!(row, {
        for column in 0..row {
            x[column] -= factor[packed(row, column)] * x[row];
        }
    });
    base_rows_descending!(from_end, {
        let row = 5 - from_end;
        x[row] *= factor[packed(row, row)];
        for column in 0..row {
            x[row] -= factor[packed(row, column)] * x[column];
        }
    });
    x
}

/// Factorises a tree matrix in place.
pub fn factorize(topology: &Topology, matrix: &mut [f64]) -> Result<(), NotPositiveDefinite> {
    for dof in (topology.base_dofs()..topology.dofs()).rev() {
        let (range, columns) = (topology.row(dof), topology.columns(dof));
        let (above, row) = matrix[..range.end].split_at_mut(range.start);
        let depth = row.len() - 1;
        let inverse = invert_pivot(row[depth], dof)?;
        row[depth] = inverse;
        for index in (0..depth).rev() {
            let ratio = row[index] * inverse;
            for (entry, source) in above[topology.row(columns[index])].iter_mut().zip(&*row) {
                *entry -= ratio * source;
            }
            row[index] = ratio;
        }
    }
    if topology.base_dofs() > 0 { factorize_base(matrix) } else { Ok(()) }
}

/// x ← M⁻¹ x, given the factor of M.
#[inline]
pub fn solve(topology: &Topology, factor: &[f64], x: &mut [f64]) {
    if topology.base_dofs() > 0 { solve_with::<6>(topology, factor, x) } else { solve_with::<0>(topology, factor, x) }
}

/// The base's entries, which every row touches, stay in registers.
#[inline(always)]
fn solve_with<const BASE: usize>(topology: &Topology, factor: &[f64], x: &mut [f64]) {
    let mut base = [0.0; 6];
    base[..BASE].copy_from_slice(&x[..BASE]);
    for dof in (BASE..topology.dofs()).rev() {
        let (row, columns, value) = (&factor[topology.row(dof)], topology.columns(dof), x[dof]);
        for (entry, coefficient) in base.iter_mut().zip(&row[..BASE]) {
            *entry -= coefficient * value;
        }
        for (coefficient, &column) in row[BASE..row.len() - 1].iter().zip(&columns[BASE..]) {
            x[column] -= coefficient * value;
        }
    }
    if BASE > 0 {
        base = solve_base(factor, base);
        x[..6].copy_from_slice(&base);
    }
    for dof in BASE..topology.dofs() {
        let (row, columns) = (&factor[topology.row(dof)], topology.columns(dof));
        let mut value = x[dof] * row[row.len() - 1];
        for (entry, coefficient) in base.iter().zip(&row[..BASE]) {
            value -= coefficient * entry;
        }
        for (coefficient, &column) in row[BASE..row.len() - 1].iter().zip(&columns[BASE..]) {
            value -= coefficient * x[column];
        }
        x[dof] = value;
    }
}

/// product ← M x for a tree matrix M.
#[inline]
pub fn multiply(topology: &Topology, matrix: &[f64], x: &[f64], product: &mut [f64]) {
    if topology.base_dofs() > 0 {
        multiply_with::<6>(topology, matrix, x, product);
    } else {
        multiply_with::<0>(topology, matrix, x, product);
    }
}

#[inline(always)]
fn multiply_with<const BASE: usize>(topology: &Topology, matrix: &[f64], x: &[f64], product: &mut [f64]) {
    let mut base = [0.0; BASE];
    let (corner, x_base) = (&matrix[..packed(BASE, 0)], &x[..BASE]);
    for (row, entry) in base.iter_mut().enumerate() {
        for (column, value) in x_base.iter().enumerate() {
            *entry += corner[packed(row.max(column), row.min(column))] * value;
        }
    }
    for dof in BASE..topology.dofs() {
        let (row, columns, value) = (&matrix[topology.row(dof)], topology.columns(dof), x[dof]);
        let mut sum = row[row.len() - 1] * value;
        for ((entry, coefficient), other) in base.iter_mut().zip(&row[..BASE]).zip(x_base) {
            *entry += coefficient * value;
            sum += coefficient * other;
        }
        for (coefficient, &column) in row[BASE..row.len() - 1].iter().zip(&columns[BASE..]) {
            product[column] += coefficient * value;
            sum += coefficient * x[column];
        }
        product[dof] = sum;
    }
    product[..BASE].copy_from_slice(&base);
}

/// The diagonal of J M⁻¹ Jᵀ for `N` rows that touch only the degrees of freedom in `chain`
/// (from [`Topology::chain`]). `columns` holds J's column for each of them, and is overwritten.
#[inline]
pub fn inverse_mass<const N: usize>(
    topology: &Topology,
    factor: &[f64],
    chain: &[usize],
    columns: &mut [SVector<f64, N>],
) -> SVector<f64, N> {
    let (mut diagonal, base) = (SVector::zeros(), if chain.len() >= 6 { topology.base_dofs() } else { 0 });
    for (index, &dof) in chain.iter().enumerate().skip(base).rev() {
        let (row, column) = (&factor[topology.row(dof)], columns[index]);
        diagonal += column.component_mul(&column) * row[index];
        for (ancestor, &coefficient) in columns[..index].iter_mut().zip(row) {
            *ancestor -= column * coefficient;
        }
    }
    if let (Some(&columns), 6) = (columns.first_chunk::<6>(), base) {
        let (mut columns, factor) = (columns, &factor[..21]);
        base_rows_descending!(row, {
            diagonal += columns[row].component_mul(&columns[row]) * factor[packed(row, row)];
            for column in 0..row {
                columns[column] -= columns[row] * factor[packed(row, column)];
            }
        });
    }
    diagonal
}

/// A tree matrix as a full symmetric one.
pub fn to_dense(topology: &Topology, matrix: &[f64]) -> DMatrix<f64> {
    let mut dense = DMatrix::zeros(topology.dofs(), topology.dofs());
    for dof in 0..topology.dofs() {
        for (&entry, &column) in matrix[topology.row(dof)].iter().zip(topology.columns(dof)) {
            dense[(dof, column)] = entry;
            dense[(column, dof)] = entry;
        }
    }
    dense
}
