//! faer's sparse Cholesky and LU on the Hessian's blocks: the factorisation for large islands.

use super::block::Block;
use super::pattern::Pattern;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::solvers::Solve;
use faer::sparse::linalg::cholesky::{LltRef, SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky};
use faer::sparse::linalg::solvers::Lu;
use faer::sparse::{SparseColMat, SparseColMatRef, SymbolicSparseColMatRef, Triplet};
use faer::{Conj, MatMut, Par, Side};

/// An analysed pattern and its latest factor. The upper triangle by rows is the lower one by columns.
pub(super) struct SparseFactor {
    column_starts: Vec<usize>,
    rows: Vec<usize>,
    values: Vec<f64>,
    symbolic: SymbolicCholesky<usize>,
    factor: Vec<f64>,
    memory: MemBuffer,
    /// Replaces the Cholesky factor while the matrix is unsymmetric.
    unsymmetric: Option<Lu<usize, f64>>,
    vector: Vec<f64>,
}

/// Calls `visit` with the slot, row and column of each scalar of the upper triangle, row by row.
#[inline(always)]
fn for_each_entry(pattern: &Pattern, mut visit: impl FnMut(usize, usize, usize)) {
    for row in 0..3 * pattern.nodes() {
        for slot in pattern.row(row / 3) {
            let first = 3 * pattern.columns[slot] as usize;
            (first.max(row)..first + 3).for_each(|column| visit(slot, row, column));
        }
    }
}

impl SparseFactor {
    pub fn analyse(pattern: &Pattern) -> Option<Self> {
        let (size, mut column_starts, mut rows) = (3 * pattern.nodes(), Vec::new(), Vec::new());
        for_each_entry(pattern, |_, row, column| {
            if row == column {
                column_starts.push(rows.len());
            }
            rows.push(column);
        });
        column_starts.push(rows.len());
        let structure = SymbolicSparseColMatRef::new_checked(size, size, &column_starts, None, &rows);
        let symbolic =
            factorize_symbolic_cholesky(structure, Side::Lower, SymmetricOrdering::Amd, Default::default()).ok()?;
        let needs = symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default());
        let memory = MemBuffer::try_new(needs.or(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq))).ok()?;
        let (values, factor) = (Vec::with_capacity(rows.len()), vec![0.0; symbolic.len_val()]);
        Some(Self { column_starts, rows, values, symbolic, factor, memory, unsymmetric: None, vector: vec![0.0; size] })
    }

    pub fn factorize(&mut self, pattern: &Pattern, upper: &[Block]) -> bool {
        self.unsymmetric = None;
        self.values.clear();
        for_each_entry(pattern, |slot, row, column| self.values.push(upper[slot].0[row % 3][column % 3]));
        let size = self.vector.len();
        let structure = SymbolicSparseColMatRef::new_checked(size, size, &self.column_starts, None, &self.rows);
        let (matrix, stack) = (SparseColMatRef::new(structure, &self.values), MemStack::new(&mut self.memory));
        let (plain, tuning) = (Default::default(), Default::default());
        self.symbolic
            .factorize_numeric_llt(&mut self.factor, matrix, Side::Lower, plain, Par::Seq, stack, tuning)
            .is_ok()
    }

    pub fn factorize_unsymmetric(&mut self, pattern: &Pattern, upper: &[Block], lower: &[Block]) -> bool {
        let mut triplets = Vec::with_capacity(2 * self.rows.len());
        for_each_entry(pattern, |slot, row, column| {
            triplets.push(Triplet::new(row, column, upper[slot].0[row % 3][column % 3]));
            if row != column {
                triplets.push(Triplet::new(column, row, lower[slot].0[row % 3][column % 3]));
            }
        });
        let matrix = SparseColMat::try_new_from_triplets(self.vector.len(), self.vector.len(), &triplets);
        self.unsymmetric = matrix.ok().and_then(|matrix| matrix.sp_lu().ok());
        self.unsymmetric.is_some()
    }

    pub fn solve(&mut self, x: &mut [[f64; 4]]) {
        let size = self.vector.len();
        for (packed, padded) in self.vector.chunks_exact_mut(3).zip(&*x) {
            packed.copy_from_slice(&padded[..3]);
        }
        let column = MatMut::from_column_major_slice_mut(&mut self.vector, size, 1);
        match &self.unsymmetric {
            Some(factor) => factor.solve_in_place(column),
            None => {
                let (factor, stack) = (LltRef::new(&self.symbolic, &self.factor), MemStack::new(&mut self.memory));
                factor.solve_in_place_with_conj(Conj::No, column, Par::Seq, stack);
            }
        }
        for (packed, padded) in self.vector.chunks_exact(3).zip(x) {
            padded[..3].copy_from_slice(packed);
        }
    }
}
