//! Anderson acceleration of a fixed-point iteration.

use crate::{add_scaled, assign, dot};
use nalgebra::{SMatrix, SVector};

/// The latest value x and error f of the iteration, and their last few differences ΔX and ΔF.
pub(crate) struct Anderson<const MEMORY: usize> {
    value: Vec<f64>,
    error: Vec<f64>,
    squared_error: f64,
    value_changes: [Vec<f64>; MEMORY],
    error_changes: [Vec<f64>; MEMORY],
    /// ΔFᵀΔF.
    products: SMatrix<f64, MEMORY, MEMORY>,
    /// Values seen since the history was cleared.
    seen: usize,
}

impl<const MEMORY: usize> Default for Anderson<MEMORY> {
    fn default() -> Self {
        let history = || std::array::from_fn(|_| Vec::new());
        Self {
            value: Vec::new(),
            error: Vec::new(),
            squared_error: 0.0,
            value_changes: history(),
            error_changes: history(),
            products: SMatrix::zeros(),
            seen: 0,
        }
    }
}

impl<const MEMORY: usize> Anderson<MEMORY> {
    pub fn clear(&mut self) {
        self.seen = 0;
    }

    /// Replaces `value` by x − ΔX γ, where γ minimises ‖f − ΔF γ‖ plus `caution` ‖f‖² ‖γ‖².
    pub fn accelerate(&mut self, value: &mut [f64], error: &[f64], caution: f64) {
        let squared_error = dot(error, error);
        if squared_error > self.squared_error {
            self.clear();
        }
        let count = self.seen.min(MEMORY);
        if count > 0 {
            let newest = (self.seen - 1) % MEMORY;
            assign(&mut self.value_changes[newest], value);
            add_scaled(&mut self.value_changes[newest], -1.0, &self.value);
            assign(&mut self.error_changes[newest], error);
            add_scaled(&mut self.error_changes[newest], -1.0, &self.error);
            for other in 0..count {
                let product = dot(&self.error_changes[newest], &self.error_changes[other]);
                (self.products[(newest, other)], self.products[(other, newest)]) = (product, product);
            }
        }
        assign(&mut self.value, value);
        assign(&mut self.error, error);
        (self.squared_error, self.seen) = (squared_error, self.seen + 1);
        if count == 0 {
            // The first long solve may come hours into a run.
            for (history, length) in [(&mut self.value_changes, value.len()), (&mut self.error_changes, error.len())] {
                history.iter_mut().for_each(|change| change.resize(length, 0.0));
            }
            return;
        }

        let trace: f64 = (0..count).map(|index| self.products[(index, index)]).sum();
        let known =
            |row: usize, column: usize| if row.max(column) < count { self.products[(row, column)] } else { 0.0 };
        let matrix = SMatrix::<f64, MEMORY, MEMORY>::from_fn(known)
            + SMatrix::identity() * (1e-8 * trace + caution * squared_error);
        let target =
            SVector::from_fn(|index, _| if index < count { dot(&self.error_changes[index], error) } else { 0.0 });
        if let Some(factor) = matrix.cholesky() {
            for (weight, change) in factor.solve(&target).iter().zip(&self.value_changes[..count]) {
                add_scaled(value, -weight, change);
            }
        }
    }
}
