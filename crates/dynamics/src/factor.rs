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

/// Runs `$body` with `$length` as a constant if that is one of those listed, so that its loops unroll. Rows are so
/// short that a loop's own cost is otherwise more than its arithmetic.
macro_rules! with_constant {
    ($length:ident in [$($value:literal)*], $body:block) => {
        match $length {
            $($value => {
                let $length: usize = $value;
                $body
            })*
            _ => $body,
        }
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
    if topology.base_dofs() > 0 {
        factorize_joints::<6>(topology, matrix).and_then(|()| factorize_base(matrix))
    } else {
        factorize_joints::<0>(topology, matrix)
    }
}

#[inline(always)]
fn factorize_joints<const BASE: usize>(topology: &Topology, matrix: &mut [f64]) -> Result<(), NotPositiveDefinite> {
    for dof in (BASE..topology.dofs()).rev() {
        let (range, columns) = (topology.row(dof), topology.columns(dof));
        let (above, row) = matrix[..range.end].split_at_mut(range.start);
        let depth = row.len() - 1;
        let inverse = invert_pivot(row[depth], dof)?;
        row[depth] = inverse;
        for index in (BASE..depth).rev() {
            let ratio = row[index] * inverse;
            let start = topology.row(columns[index]).start;
            let joints = index + 1 - BASE;
            with_constant!(joints in [1 2 3 4 5 6 7 8 9 10], {
                subtract(&mut above[start..][..BASE + joints], ratio, &row[..BASE + joints])
            });
            row[index] = ratio;
        }
        if let (Some(corner), Some(row), 6) = (above.first_chunk_mut::<21>(), row.first_chunk_mut::<6>(), BASE) {
            let own = *row;
            *row = own.map(|entry| entry * inverse);
            base_rows_descending!(index, {
                subtract(&mut corner[packed(index, 0)..][..index + 1], own[index] * inverse, &own[..index + 1])
            });
        }
    }
    Ok(())
}

/// target ← target − ratio · source.
#[inline(always)]
fn subtract(target: &mut [f64], ratio: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(entry, source)| *entry -= ratio * source);
}

/// A joint's row of a tree matrix: its entries for the base and for the joints above it, and its diagonal.
struct Row<'a, const BASE: usize> {
    base: &'a [f64],
    joints: &'a [f64],
    columns: &'a [usize],
    diagonal: f64,
}

/// Runs `$body` with the [`Row`] of a degree of freedom.
macro_rules! with_row {
    ($row:ident = $matrix:ident[$topology:ident, $dof:ident], $body:block) => {{
        let start = $topology.row($dof).start;
        let joints = $topology.row($dof).len() - 1 - BASE;
        with_constant!(joints in [0 1 2 3 4 5 6 7 8 9], {
            let entries = &$matrix[start..][..BASE + joints + 1];
            let columns = &$topology.all_columns()[start + BASE..][..joints];
            let $row = Row::<BASE> { base: &entries[..BASE], joints: &entries[BASE..][..joints], columns, diagonal: entries[BASE + joints] };
            $body
        })
    }};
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
        let value = x[dof];
        with_row!(row = factor[topology, dof], {
            subtract(&mut base[..BASE], value, row.base);
            row.joints.iter().zip(row.columns).for_each(|(coefficient, &column)| x[column] -= coefficient * value);
            x[dof] = value * row.diagonal;
        });
    }
    if BASE > 0 {
        x[..6].copy_from_slice(&solve_base(factor, base));
    }
    let base: [f64; BASE] = std::array::from_fn(|dof| x[dof]);
    for dof in BASE..topology.dofs() {
        with_row!(row = factor[topology, dof], {
            let above = row.joints.iter().zip(row.columns);
            x[dof] = above.fold(x[dof] - base_product(row.base, &base), |value, (own, &column)| value - own * x[column]);
        });
    }
}

/// In two sums, which fill a vector register.
#[inline(always)]
fn base_product<const BASE: usize>(row: &[f64], x: &[f64; BASE]) -> f64 {
    if BASE == 0 {
        return 0.0;
    }
    (row[0] * x[0] + row[2] * x[2] + row[4] * x[4]) + (row[1] * x[1] + row[3] * x[3] + row[5] * x[5])
}

/// product ← M x for a tree matrix M.
#[inline]
pub fn multiply(topology: &Topology, matrix: &[f64], x: &[f64], product: &mut [f64]) {
    if topology.base_dofs() > 0 {
        multiply_with::<6, true>(topology, matrix, x, product);
    } else {
        multiply_with::<0, true>(topology, matrix, x, product);
    }
}

/// The same for a floating tree, with the entries of M between two joints taken as zero.
pub fn multiply_base(topology: &Topology, matrix: &[f64], x: &[f64], product: &mut [f64]) {
    multiply_with::<6, false>(topology, matrix, x, product);
}

#[inline(always)]
fn multiply_with<const BASE: usize, const JOINTS: bool>(
    topology: &Topology,
    matrix: &[f64],
    x: &[f64],
    product: &mut [f64],
) {
    let mut base = [0.0; BASE];
    let (corner, x_base): (_, [f64; BASE]) = (&matrix[..packed(BASE, 0)], std::array::from_fn(|dof| x[dof]));
    for (row, entry) in base.iter_mut().enumerate() {
        for (column, value) in x_base.iter().enumerate() {
            *entry += corner[packed(row.max(column), row.min(column))] * value;
        }
    }
    for dof in BASE..topology.dofs() {
        let value = x[dof];
        if !JOINTS {
            let row = &matrix[topology.row(dof).start..][..BASE];
            product[dof] = base_product(row, &x_base);
            subtract(&mut base, -value, row);
            continue;
        }
        with_row!(row = matrix[topology, dof], {
            let mut sum = row.diagonal * value + base_product(row.base, &x_base);
            subtract(&mut base, -value, row.base);
            for (coefficient, &column) in row.joints.iter().zip(row.columns) {
                product[column] += coefficient * value;
                sum += coefficient * x[column];
            }
            product[dof] = sum;
        });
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
    let mut diagonal = SVector::zeros();
    let base = if chain.len() >= 6 { topology.base_dofs() } else { 0 };
    for (index, &dof) in chain.iter().enumerate().skip(base).rev() {
        let row = &factor[topology.row(dof)];
        let column = columns[index];
        diagonal += column.component_mul(&column) * row[index];
        with_constant!(index in [1 2 3 4 5 6 7 8 9 10 11 12], {
            let above = columns[..index].iter_mut().zip(&row[..index]);
            above.for_each(|(ancestor, &coefficient)| *ancestor -= column * coefficient)
        });
    }
    if let (Some(&columns), 6) = (columns.first_chunk::<6>(), base) {
        let mut columns = columns;
        let factor = &factor[..21];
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
