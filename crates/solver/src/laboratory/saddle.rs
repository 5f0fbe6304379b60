//! Solves (N + Θ) γ = y for a diagonal Θ, through the sparse saddle-point system
//!
//! ```text
//! ┌ A     Jᵀ    ┐ ┌  v ┐   ┌ 0 ┐
//! └ J  −(R + Θ) ┘ └ −γ ┘ = └ y ┘
//! ```
//!
//! A local problem has no v, and its W stands in the place of R.

use super::dual::{Dual, Form};
use crate::{Sparse, add_scaled};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::solvers::Solve;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, LdltRef, SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::linalg::solvers::{Lu, SymbolicLu};
use faer::{Conj, MatMut, Par, Side};

/// Up to this size the simplicial factor is as quick to make as the supernodal one, and several times quicker to use.
const SIMPLICIAL_SIZE: usize = 2000;
/// The LDLᵀ does not pivot, so with a Θ + R below this share of its row's inverse mass, solutions are refined.
const REFINE_BELOW: f64 = 1e-6;
/// A smaller share of W's largest entry is rounding, not asymmetry.
const ASYMMETRY: f64 = 1e-12;

enum Factor {
    Symmetric { symbolic: Box<SymbolicCholesky<usize>>, values: Vec<f64>, memory: MemBuffer },
    Unsymmetric { symbolic: SymbolicLu<usize>, factor: Option<Box<Lu<usize, f64>>> },
}

pub(super) struct Saddle<'a> {
    dual: &'a Dual<'a>,
    /// With Θ = 0, transposed, so that its rows are faer's columns.
    matrix: Sparse,
    factor: Factor,
    shifts: Vec<f64>,
    is_refined: bool,
    vector: Vec<f64>,
    remainder: Vec<f64>,
    target: Vec<f64>,
}

/// The system, or its lower triangle if that tells all.
fn entries(dual: &Dual<'_>) -> (Vec<(usize, usize, f64)>, usize, bool) {
    let (mut entries, dofs, is_symmetric): (Vec<_>, _, _) = match dual.form {
        Form::Structured(problem) => {
            let (mass, jacobian, dofs) = (problem.mass_matrix(), problem.jacobian(), problem.dofs());
            let coupling = jacobian.entries().map(|(row, column, value)| (dofs + row, column, value));
            (mass.entries().filter(|entry| entry.1 <= entry.0).chain(coupling).collect(), dofs, true)
        }
        Form::Local(delassus) => {
            let bound = ASYMMETRY * super::largest(delassus.entries().map(|entry| entry.2));
            let is_symmetric =
                delassus.entries().all(|(row, column, value)| (value - delassus.at(column, row)).abs() <= bound);
            let kept = delassus.entries().filter(|entry| !is_symmetric || entry.0 <= entry.1);
            (kept.map(|(row, column, value)| (column, row, -value)).collect(), 0, is_symmetric)
        }
    };
    entries.extend((dofs..).zip(&dual.laws.compliances).map(|(row, compliance)| (row, row, -compliance)));
    (entries, dofs + dual.len(), is_symmetric)
}

impl<'a> Saddle<'a> {
    /// Analyses the pattern. `None` if there is not the memory for a factor.
    pub fn new(dual: &'a Dual<'a>) -> Option<Self> {
        let (entries, size, is_symmetric) = entries(dual);
        let matrix = Sparse::new(size, size, entries);
        let pattern = matrix.transposed_view(matrix.values()).symbolic();
        let factor = if is_symmetric {
            let supernodal_flop_ratio_threshold =
                if size <= SIMPLICIAL_SIZE { SupernodalThreshold::FORCE_SIMPLICIAL } else { SupernodalThreshold::AUTO };
            let parameters = CholeskySymbolicParams { supernodal_flop_ratio_threshold, ..Default::default() };
            let symbolic =
                factorize_symbolic_cholesky(pattern, Side::Upper, SymmetricOrdering::Amd, parameters).ok()?;
            let needs = symbolic.factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default());
            let memory = MemBuffer::try_new(needs.or(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq))).ok()?;
            Factor::Symmetric { values: vec![0.0; symbolic.len_val()], symbolic: symbolic.into(), memory }
        } else {
            Factor::Unsymmetric { symbolic: SymbolicLu::try_new(pattern).ok()?, factor: None }
        };
        let (shifts, remainder, target) = (dual.zeros(), dual.zeros(), dual.zeros());
        Some(Self { dual, matrix, factor, shifts, is_refined: false, vector: vec![0.0; size], remainder, target })
    }

    /// Factorises with `shifts` as Θ. `None` if that breaks down.
    pub fn factorize(&mut self, shifts: &[f64], count: &mut usize) -> Option<()> {
        *count += 1;
        let laws = &self.dual.laws;
        let mut entries = self.matrix.values().to_vec();
        for (row, shift) in (self.vector.len() - shifts.len()..).zip(shifts) {
            entries[self.matrix.position(row, row)?] -= shift;
        }
        self.shifts.copy_from_slice(shifts);
        self.is_refined =
            (0..shifts.len()).any(|i| shifts[i] + laws.compliances[i] < REFINE_BELOW * laws.mobilities[i]);
        let matrix = self.matrix.transposed_view(&entries);
        match &mut self.factor {
            Factor::Symmetric { symbolic, values, memory } => {
                let plain = Default::default();
                let stack = MemStack::new(memory);
                symbolic
                    .factorize_numeric_ldlt(values, matrix, Side::Upper, plain, Par::Seq, stack, Default::default())
                    .ok()?;
            }
            Factor::Unsymmetric { symbolic, factor } => {
                *factor = Some(Lu::try_new_with_symbolic(symbolic.clone(), matrix).ok()?.into());
            }
        }
        Some(())
    }

    /// x ← (N + Θ)⁻¹ x.
    pub fn solve(&mut self, x: &mut [f64]) {
        if !self.is_refined {
            return substitute(&mut self.factor, &mut self.vector, x);
        }
        self.target.copy_from_slice(x);
        substitute(&mut self.factor, &mut self.vector, x);
        self.dual.multiply(x, &mut self.remainder);
        for (index, remainder) in self.remainder.iter_mut().enumerate() {
            *remainder = self.target[index] - *remainder - self.shifts[index] * x[index];
        }
        substitute(&mut self.factor, &mut self.vector, &mut self.remainder);
        add_scaled(x, 1.0, &self.remainder);
    }
}

fn substitute(factor: &mut Factor, vector: &mut [f64], x: &mut [f64]) {
    let size = vector.len();
    let dofs = vector.len() - x.len();
    vector[..dofs].fill(0.0);
    vector[dofs..].copy_from_slice(x);
    let column = MatMut::from_column_major_slice_mut(vector, size, 1);
    match factor {
        Factor::Symmetric { symbolic, values, memory } => {
            LdltRef::new(symbolic, values).solve_in_place_with_conj(Conj::No, column, Par::Seq, MemStack::new(memory));
        }
        Factor::Unsymmetric { factor: Some(factor), .. } => factor.solve_in_place(column),
        Factor::Unsymmetric { factor: None, .. } => {}
    }
    x.iter_mut().zip(&vector[dofs..]).for_each(|(x, solved)| *x = -solved);
}
