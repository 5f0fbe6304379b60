//! Rules for an ADMM's penalty ρ: its first value, and its spectral estimate.

use super::dual::{Dual, Form};
use super::spectrum::extremes;
use crate::variant::Penalty;
use crate::{Sparse, dot};

const LANCZOS_STEPS: usize = 40;
/// A curvature is believed if its two changes are correlated by more than this.
const LEAST_CORRELATION: f64 = 0.2;

/// The largest sum of a column's sizes.
fn one_norm(matrix: &Sparse) -> f64 {
    let mut sums = vec![0.0; matrix.columns()];
    matrix.entries().for_each(|(_, column, value)| sums[column] += value.abs());
    super::largest(sums.into_iter())
}

/// In kg (Acary, Kanno and Molina, section 4.1). A local problem counts as one with A = I and ‖J‖₁ = √‖W‖₁.
pub(super) fn initial(dual: &Dual<'_>, rule: Penalty) -> f64 {
    let geometric_mean = |[least, greatest]: [f64; 2]| (least * greatest).sqrt();
    let penalty = match (rule, dual.form) {
        (Penalty::Given(penalty), _) => penalty,
        (Penalty::Ghadimi, _) => {
            1.0 / geometric_mean(extremes(dual.len(), LANCZOS_STEPS, |x, product| dual.multiply(x, product)))
        }
        (Penalty::DiCairano, Form::Structured(problem)) => {
            // Each end converges quickly as the greatest eigenvalue: of A, and of its inverse.
            let inverse = |x: &[f64], product: &mut [f64]| {
                product.copy_from_slice(x);
                problem.solve_mass(product);
            };
            let greatest = extremes(problem.dofs(), 10, |x, product| problem.multiply_mass(x, product))[1];
            geometric_mean([1.0 / extremes(problem.dofs(), 10, inverse)[1], greatest])
        }
        (Penalty::DiCairano, Form::Local(_)) => 1.0,
        (Penalty::Acary, Form::Structured(problem)) => one_norm(&problem.mass_matrix()) / one_norm(&problem.jacobian()),
        (Penalty::Acary, Form::Local(delassus)) => 1.0 / one_norm(delassus).sqrt(),
    };
    if penalty.is_finite() { penalty } else { 1.0 }
}

/// The penalty that fits the curvature of both halves of an ADMM (Xu, Figueiredo and Goldstein, 2017).
#[derive(Default)]
pub(super) struct Spectral {
    earlier: Option<[Vec<f64>; 4]>,
}

impl Spectral {
    /// For the constraint x = z with the multiplier y, `now` is −x, the multiplier ŷ that x alone would give, z and y.
    /// Returns `None` while the changes since the last call do not tell.
    pub fn estimate(&mut self, now: [Vec<f64>; 4]) -> Option<f64> {
        let mut changes = self.earlier.replace(now.clone())?;
        for (change, now) in changes.iter_mut().zip(&now) {
            crate::add_scaled(change, -1.0, now);
        }
        match (curvature(&changes[0], &changes[1]), curvature(&changes[2], &changes[3])) {
            (Some(first), Some(second)) => Some((first * second).sqrt()),
            (first, second) => first.or(second),
        }
    }
}

/// A blend of the steepest-descent and the minimum-gradient estimate of Δmultiplier / Δvariable.
fn curvature(variable: &[f64], multiplier: &[f64]) -> Option<f64> {
    let (mixed, variables, multipliers) =
        (dot(variable, multiplier), dot(variable, variable), dot(multiplier, multiplier));
    let steepest = multipliers / mixed;
    let least = mixed / variables;
    (mixed > LEAST_CORRELATION * (variables * multipliers).sqrt())
        .then_some(if 2.0 * least > steepest { least } else { steepest - 0.5 * least })
        .filter(|estimate| estimate.is_finite())
}
