//! The gyroscopic term of a free body, integrated implicitly.

use nalgebra::{Matrix3, UnitQuaternion, Vector3};

/// The largest turn (rad) per midpoint step for which Newton's method is sure to find the near root.
const LARGEST_TURN: f64 = 0.5;
const MAX_PARTS: f64 = 64.0;
/// A smaller turn (rad) is the noise of a body at rest.
const LEAST_TURN: f64 = 1e-8;
/// From this turn (rad) on, turning by the mean spin would tilt the angular momentum noticeably.
pub const COARSE_TURN: f64 = 0.1;

/// The angular velocity ω⁺ after `duration` seconds without torque, in the axes of `inertia`.
///
/// It solves the midpoint rule I (ω⁺ − ω) + h ωₘ × I ωₘ = 0, with ωₘ = (ω + ω⁺)/2, which keeps both
/// the energy and the length of the angular momentum. Explicit Euler gains energy; implicit loses it.
#[inline(always)]
pub fn torque_free_spin(inertia: &Matrix3<f64>, spin: Vector3<f64>, duration: f64) -> Vector3<f64> {
    if is_at_rest(&spin, duration) { spin } else { midpoint_spin(inertia, spin, duration) }
}

#[inline(always)]
fn is_at_rest(spin: &Vector3<f64>, duration: f64) -> bool {
    spin.norm_squared() * duration * duration < LEAST_TURN * LEAST_TURN
}

/// The number of midpoint steps in which a spin is followed for `duration` seconds.
#[inline]
pub fn midpoint_parts(spin: &Vector3<f64>, duration: f64) -> usize {
    (spin.norm() * duration / LARGEST_TURN).ceil().clamp(1.0, MAX_PARTS) as usize
}

fn midpoint_spin(inertia: &Matrix3<f64>, mut spin: Vector3<f64>, duration: f64) -> Vector3<f64> {
    let momentum = inertia * spin;
    // About a principal axis, which for a sphere is any, the spin is constant.
    if spin.cross(&momentum).norm_squared() <= 1e-28 * spin.norm_squared() * momentum.norm_squared() {
        return spin;
    }
    let parts = midpoint_parts(&spin, duration) as f64;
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

/// A body's motion over `duration` seconds without torque, from `spin` and its `inertia` in world axes. Returns the
/// constant spin that leads to its end pose, and its spin there, in world axes again.
#[inline(always)]
pub fn tumble(inertia: &Matrix3<f64>, spin: Vector3<f64>, duration: f64) -> [Vector3<f64>; 2] {
    if is_at_rest(&spin, duration) { [spin; 2] } else { tumble_on(inertia, spin, duration) }
}

fn tumble_on(inertia: &Matrix3<f64>, spin: Vector3<f64>, duration: f64) -> [Vector3<f64>; 2] {
    let mut end = midpoint_spin(inertia, spin, duration);
    let angle = spin.norm() * duration;
    if end == spin {
        return [spin; 2];
    } else if angle < COARSE_TURN {
        let mean = (spin + end) * 0.5;
        return [mean, UnitQuaternion::new(mean * duration) * end];
    }
    let parts = midpoint_parts(&spin, duration) as f64;
    let mut turn = UnitQuaternion::identity();
    end = spin;
    for _ in 0..parts as usize {
        let start = end;
        end = torque_free_spin(inertia, start, duration / parts);
        turn *= UnitQuaternion::new((start + end) * (0.5 * duration / parts));
    }
    // The midpoint rule has kept the momentum's length, so a small turn gives it back its direction.
    turn = UnitQuaternion::rotation_between(&(turn * (inertia * end)), &(inertia * spin)).unwrap_or_default() * turn;
    [turn.scaled_axis() / duration, turn * end]
}
