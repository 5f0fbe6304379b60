//! The ends of a symmetric operator's spectrum, by Lanczos's method.

use super::norm;
use crate::{add_scaled, dot};
use nalgebra::DMatrix;

/// An eigenvalue below this share of the largest counts as zero.
const NEGLIGIBLE: f64 = 1e-9;

/// The least positive and the greatest eigenvalue. They are estimates from within unless `steps` reaches the number of
/// distinct ones. A zero operator gives ones.
pub(super) fn extremes(size: usize, steps: usize, mut multiply: impl FnMut(&[f64], &mut [f64])) -> [f64; 2] {
    // One product first, so that the start has no part in the null space.
    let (irregular, mut next): (Vec<f64>, _) = ((1..=size).map(|i| ((i * i) as f64).sin()).collect(), vec![0.0; size]);
    multiply(&irregular, &mut next);
    let mut basis = Vec::<Vec<f64>>::new();
    let mut diagonal = Vec::<f64>::new();
    let mut couplings = Vec::new();
    while basis.len() < steps.min(size) {
        let length = norm(&next);
        if !length.is_finite() || length <= NEGLIGIBLE * super::largest(diagonal.iter().copied()) {
            break;
        }
        let direction: Vec<f64> = next.iter().map(|value| value / length).collect();
        multiply(&direction, &mut next);
        diagonal.push(dot(&direction, &next));
        couplings.push(length);
        basis.push(direction);
        for earlier in basis.iter().rev().chain(&basis) {
            let overlap = dot(earlier, &next);
            add_scaled(&mut next, -overlap, earlier);
        }
    }
    if basis.is_empty() {
        return [1.0; 2];
    }
    let tridiagonal = DMatrix::from_fn(basis.len(), basis.len(), |row, column| match row.abs_diff(column) {
        0 => diagonal[row],
        1 => couplings[row.max(column)],
        _ => 0.0,
    });
    let values = tridiagonal.symmetric_eigenvalues();
    let greatest = values.amax();
    [
        values.iter().filter(|&&value| value > NEGLIGIBLE * greatest).fold(greatest, |least, &value| least.min(value)),
        greatest,
    ]
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_free_chain_of_springs_has_its_known_frequencies() {
        // Its eigenvalues are 4 sin²(k π / 2n) for k = 0 … n − 1.
        let size = 12;
        let laplacian = |x: &[f64], product: &mut [f64]| {
            super::super::fill(product, |i| 2.0 * x[i] - x[i.saturating_sub(1)] - x[(i + 1).min(size - 1)]);
        };
        let exact = [1.0, 11.0].map(|k| 4.0 * (k * std::f64::consts::PI / 24.0).sin().powi(2));
        let found = super::extremes(size, 60, laplacian);
        assert!((found[0] - exact[0]).abs() < 1e-9 && (found[1] - exact[1]).abs() < 1e-9, "{found:?}");
    }
}
