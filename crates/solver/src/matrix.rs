//! A general sparse matrix, and a problem's A, b and J written out.

use crate::Problem;
use crate::problem::Kind;
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};

/// A sparse matrix in compressed rows, each sorted by column.
#[derive(Clone, Debug, PartialEq)]
pub struct Sparse {
    columns: usize,
    starts: Vec<usize>,
    indices: Vec<usize>,
    values: Vec<f64>,
}

impl Sparse {
    /// From (row, column, value) in any order. Repeated entries add up.
    ///
    /// # Panics
    /// If an index is out of range.
    pub fn new(rows: usize, columns: usize, entries: impl IntoIterator<Item = (usize, usize, f64)>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        assert!(entries.iter().all(|entry| entry.0 < rows && entry.1 < columns), "an index is out of range");
        entries.sort_by_key(|entry| (entry.0, entry.1));
        let mut starts = vec![0; rows + 1];
        let mut indices = Vec::new();
        let mut values = Vec::new();
        for repeats in entries.chunk_by(|first, second| (first.0, first.1) == (second.0, second.1)) {
            starts[repeats[0].0 + 1] += 1;
            indices.push(repeats[0].1);
            values.push(repeats.iter().map(|entry| entry.2).sum());
        }
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        Self { columns, starts, indices, values }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row's columns and values.
    #[inline]
    pub fn row(&self, row: usize) -> (&[usize], &[f64]) {
        let range = self.starts[row]..self.starts[row + 1];
        (&self.indices[range.clone()], &self.values[range])
    }

    /// Every stored (row, column, value), row by row.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone + '_ {
        (0..self.rows()).flat_map(|row| {
            let (columns, values) = self.row(row);
            columns.iter().zip(values).map(move |(&column, &value)| (row, column, value))
        })
    }

    /// product ← this matrix times x.
    pub fn multiply(&self, x: &[f64], product: &mut [f64]) {
        product.iter_mut().enumerate().for_each(|(row, product)| *product = self.row_product(row, x));
    }

    #[inline]
    pub(crate) fn row_product(&self, row: usize, x: &[f64]) -> f64 {
        let (columns, values) = self.row(row);
        columns.iter().zip(values).map(|(&column, value)| value * x[column]).sum()
    }

    /// Where an entry lies among [`values`](Self::values), if it is stored.
    pub(crate) fn position(&self, row: usize, column: usize) -> Option<usize> {
        self.row(row).0.binary_search(&column).ok().map(|offset| self.starts[row] + offset)
    }

    pub(crate) fn at(&self, row: usize, column: usize) -> f64 {
        self.position(row, column).map_or(0.0, |position| self.values[position])
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    /// The transpose of the matrix with this pattern and those `values`, for faer.
    pub(crate) fn transposed_view<'a>(&'a self, values: &'a [f64]) -> SparseColMatRef<'a, usize, f64> {
        let pattern =
            SymbolicSparseColMatRef::new_checked(self.columns, self.rows(), &self.starts, None, &self.indices);
        SparseColMatRef::new(pattern, values)
    }

    /// Its transpose.
    pub fn transposed(&self) -> Self {
        Self::new(self.columns, self.rows(), self.entries().map(|(row, column, value)| (column, row, value)))
    }
}

impl Problem {
    /// A, with both of its triangles.
    pub fn mass_matrix(&self) -> Sparse {
        let mut entries = Vec::new();
        for subsystem in &self.subsystems {
            let first = subsystem.dofs.start;
            let mut add = |row: usize, column: usize, value: f64| {
                if value != 0.0 {
                    entries.push((first + row, first + column, value));
                    entries.extend((row != column).then_some((first + column, first + row, value)));
                }
            };
            match &subsystem.kind {
                Kind::Body(index) => {
                    let body = &self.bodies[*index];
                    for axis in 0..3 {
                        add(axis, axis, body.mass);
                        (0..=axis).for_each(|other| add(3 + axis, 3 + other, body.inertia[(axis, other)]));
                    }
                }
                Kind::Tree(topology) => {
                    let matrix = &self.matrices[subsystem.entries.clone()];
                    for dof in 0..topology.dofs() {
                        let row = topology.columns(dof).iter().zip(&matrix[topology.row(dof)]);
                        row.for_each(|(&column, &value)| add(dof, column, value));
                    }
                }
                Kind::Sparse(block) => block.mass.matrix.for_each_entry(add),
            }
        }
        Sparse::new(self.dofs(), self.dofs(), entries)
    }

    /// J, with a row for each impulse.
    pub fn jacobian(&self) -> Sparse {
        let mut entries = Vec::new();
        for (index, contact) in self.contacts.iter().enumerate() {
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                self.for_each_axis(contact.ports[side], |dof, axis| {
                    let column = contact.frame.tr_mul(&axis.at(&contact.arms[side])) * sign;
                    entries.extend((0..3).map(|component| (3 * index + component, dof, column[component])));
                });
            }
        }
        for (index, row) in (3 * self.contacts.len()..).zip(&self.rows) {
            for side in &row.sides {
                self.for_each_coefficient(side, |dof, value| entries.push((index, dof, value)));
            }
        }
        for (couple, first) in self.couples.iter().zip((self.first_couple()..).step_by(3)) {
            self.for_each_couple_column(couple, |dof, column| {
                entries.extend((0..3).map(|axis| (first + axis, dof, column[axis])));
            });
        }
        Sparse::new(self.components(), self.dofs(), entries.into_iter().filter(|entry| entry.2 != 0.0))
    }

    /// e, for each impulse.
    pub(crate) fn biases(&self) -> Vec<f64> {
        let contacts = self.contacts.iter().flat_map(|contact| <[f64; 3]>::from(contact.bias));
        let couples = self.couples.iter().flat_map(|couple| <[f64; 3]>::from(couple.bias));
        contacts.chain(self.rows.iter().map(|row| row.bias)).chain(couples).collect()
    }

    /// b.
    pub fn momentum(&self) -> Vec<f64> {
        let mut momentum = vec![0.0; self.dofs()];
        self.multiply_mass(&self.free, &mut momentum);
        momentum
    }
}
