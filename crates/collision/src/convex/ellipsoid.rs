//! The point of an ellipsoid that is nearest to another.
//!
//! With the half axes a, it is aᵢ² pᵢ/(aᵢ² + t) for the largest t at which that lies on the surface. Newton's method finds t
//! from below without overshooting, on a form of the equation that is nearly linear.

use crate::Vector;

/// A coordinate is kept this share of its axis from zero, where the nearest point of one inside would be ambiguous.
const OFF_PLANE: f64 = 1e-12;
const MAX_STEPS: usize = 60;

/// The outward normal there, and the signed distance.
pub(super) fn nearest(half: &Vector, point: &Vector) -> (Vector, f64) {
    let point = point.zip_map(half, |x, axis| x.abs().max(OFF_PLANE * axis).copysign(x));
    let least = half.min().powi(2);
    let excess = half.map(|axis| axis * axis - least);
    let weights = half.component_mul(&point).abs();
    // t plus the least a², which keeps its digits near the pole.
    let mut shift = (weights - excess).max();
    for _ in 0..MAX_STEPS {
        let denominators = excess.add_scalar(shift);
        let squares = weights.component_div(&denominators).map(|ratio| ratio * ratio);
        let step = squares.sum() * (squares.sum().sqrt() - 1.0) / squares.component_div(&denominators).sum();
        shift += step;
        if step <= 1e-15 * shift {
            break;
        }
    }
    let outward = point.component_div(&excess.add_scalar(shift));
    (outward.normalize(), (shift - least) * outward.norm())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_along_a_normal_is_as_far_as_it_was_put() {
        let half = Vector::new(0.3, 0.1, 0.05);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let normal = Vector::from_fn(|_, _| random.f64() - 0.5).normalize();
            let scaled = half.component_mul(&normal);
            // No deeper than the least radius of curvature, c²/a.
            let distance = random.f64().powi(3) - 0.008;
            let found = nearest(&half, &(half.component_mul(&scaled) / scaled.norm() + normal * distance));
            assert!((found.0 - normal).norm() < 1e-9 && (found.1 - distance).abs() < 1e-12, "{found:?}");
        }
        assert!((nearest(&half, &Vector::zeros()).1 + 0.05).abs() < 1e-9);
    }
}
