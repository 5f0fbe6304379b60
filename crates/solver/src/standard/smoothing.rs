//! The strict map onto a friction cone, with its corners rounded.

use crate::maps::tangential;
use nalgebra::{Matrix3, Vector3};

/// T_ε(x) and its slope, for a `rounding` ε > 0. As ε falls it becomes the strict map, which has
/// λₙ = max(xₙ, 0) and ‖λ_t‖ = min(‖x_t‖, μ λₙ) = ½(|‖x_t‖ + μ λₙ| − |‖x_t‖ − μ λₙ|). Each |a| there is
/// replaced by √(a² + 4ε²), as Chen, Harker, Kanzow and Smale do for complementarity problems.
///
/// The slope is the derivative if `impulse` is T_ε(x). Otherwise its friction takes the place of T_ε's in one factor, as
/// in Chan, Golub and Mulet's primal-dual Newton method. That keeps a step from flipping a slip direction back and forth.
pub(super) fn rounded(
    x: &Vector3<f64>,
    impulse: &Vector3<f64>,
    friction: f64,
    rounding: f64,
) -> (Vector3<f64>, Matrix3<f64>) {
    let magnitude = |value: f64, rounding: f64| (value * value + 4.0 * rounding * rounding).sqrt();
    let size = magnitude(x.x, rounding);
    // Two forms of ½(xₙ + size), neither of which cancels.
    let normal = if x.x > 0.0 { 0.5 * (x.x + size) } else { 2.0 * rounding * rounding / (size - x.x) };
    let mut slope = Matrix3::zeros();
    slope.m11 = normal / size;

    let length = tangential(x);
    let bound = friction * normal;
    let [sum, difference] = [length + bound, length - bound].map(|value| magnitude(value, friction * rounding));
    if sum == 0.0 || difference == 0.0 {
        return (Vector3::x() * normal, slope);
    }
    let shrink = 2.0 * bound / (sum + difference);
    let outer = 0.5 * (length + bound) / sum;
    let inner = 0.5 * (length - bound) / difference;
    let direction = if length > 0.0 { Vector3::new(0.0, x.y, x.z) / length } else { Vector3::zeros() };
    let along = Vector3::x() * ((outer + inner) * friction * slope.m11) + direction * (outer - inner - shrink);
    let reach = tangential(impulse).max(shrink * length);
    let drag = if reach > 0.0 { Vector3::new(0.0, impulse.y, impulse.z) / reach } else { direction };
    slope += drag * along.transpose() + Matrix3::from_diagonal(&Vector3::new(0.0, shrink, shrink));
    (Vector3::new(normal, shrink * x.y, shrink * x.z), slope)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rounded_map_has_its_slope_and_tends_to_the_strict_one() {
        let mut rng = fastrand::Rng::with_seed(5);
        for case in 0..300 {
            let friction = [0.0, 0.4, 2.0][case % 3];
            let [x, step] = [(); 2].map(|()| Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0));
            let at = |offset: f64| rounded(&(x + step * offset), &x, friction, 0.05).0;
            let slope = rounded(&x, &at(0.0), friction, 0.05).1;
            assert!((slope * step - (at(1e-6) - at(-1e-6)) / 2e-6).norm() < 1e-7);
            assert!((rounded(&x, &x, friction, 1e-12).0 - crate::maps::strict(&x, friction)).norm() < 1e-11);
        }
    }
}
