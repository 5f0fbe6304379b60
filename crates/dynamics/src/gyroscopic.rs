//! The gyroscopic term of a free body, integrated implicitly.

use nalgebra::{Matrix3, Vector3};

/// The largest turn (rad) per midpoint step for which Newton's method is sure to find the near root.
const LARGEST_TURN: f64 = 0.5;

/// The angular velocity ω⁺ after `duration` seconds without torque, in the axes of `inertia`.
///
/// It solves the midpoint rule I (ω⁺ − ω) + h ωₘ × I ωₘ = 0, with ωₘ = (ω + ω⁺)/2, which keeps both
/// the energy and the length of the angular momentum. Explicit Euler gains energy; implicit loses it.
#[inline]
pub fn torque_free_spin(inertia: &Matrix3<f64>, mut spin: Vector3<f64>, duration: f64) -> Vector3<f64> {
    let momentum = inertia * spin;
    // About a principal axis, which for a sphere is any, the spin is constant.
    if spin.cross(&momentum).norm_squared() <= 1e-28 * spin.norm_squared() * momentum.norm_squared() {
        return spin;
    }
    let parts = (spin.norm() * duration / LARGEST_TURN).ceil().clamp(1.0, 64.0);
    let step = duration / parts;
    for _ in 0..parts as usize {
        let mut change = Vector3::zeros();
        for _ in 0..3 {
            let middle = spin + change * 0.5;
            let momentum = inertia * middle;
            let error = inertia * change + middle.cross(&momentum) * step;
            let slope = inertia + (middle.cross_matrix() * inertia - momentum.cross_matrix()) * (0.5 * step);
            let Some(inverse) = slope.try_inverse() else { break };
            let correction = inverse * error;
            change -= correction;
            if correction.norm_squared() < 1e-20 * spin.norm_squared() {
                break;
            }
        }
        spin += change;
    }
    spin
}
