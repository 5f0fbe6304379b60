//! A free body's [gyroscopic motion](stiction_dynamics::tumble) on the tape.

use crate::Vector;
use nalgebra::Matrix3;
use stiction_dynamics::{self as dynamics, COARSE_TURN, midpoint_parts};
use stiction_tape::{Rotation, Triple};

/// An inertia in world axes, which turns with its body.
#[derive(Clone, Copy)]
pub(super) struct Gyroscope {
    pub inertia: Matrix3<f64>,
    pub turn: Triple,
}

/// The least rotation from one direction to another, which is near it.
fn rotation_between(from: Triple, to: Triple) -> Rotation {
    let (from, to) = (from.normalize(), to.normalize());
    Rotation::by(super::pull::turn_between(from, to))
}

impl Gyroscope {
    /// One that is the same about every axis has no gyroscopic motion at any spin.
    fn is_isotropic(&self) -> bool {
        (self.inertia - Matrix3::from_diagonal_element(self.inertia.m11)).amax() < 1e-14 * self.inertia.m11
    }

    fn momentum(&self, spin: Triple) -> Triple {
        let own = spin.add_cross(self.turn, (-spin.value).into()).transformed(&self.inertia);
        own.add_cross(self.turn, own.value.into())
    }

    /// Each midpoint step changes as its equation I (ω⁺ − ω) + h ωₘ × I ωₘ = 0 demands.
    pub fn torque_free_spin(&self, mut spin: Triple, duration: f64) -> Triple {
        let parts = if self.is_isotropic() { 0 } else { midpoint_parts(&spin.value, duration) };
        for _ in 0..parts {
            let step = duration / parts as f64;
            let end = dynamics::torque_free_spin(&self.inertia, spin.value, step);
            let middle = (spin + end) * 0.5;
            let momentum = self.momentum(middle);
            let error = self.momentum(-spin + end).add_cross(middle * step, momentum);
            let slope = self.inertia
                + (middle.value.cross_matrix() * self.inertia - momentum.value.cross_matrix()) * (0.5 * step);
            spin = error.transformed(&-slope.try_inverse().unwrap_or_default()).at(end);
        }
        spin
    }

    /// The constant spin that leads to the end pose, and the spin there.
    pub fn tumble(&self, spin: Triple, duration: f64) -> [Triple; 2] {
        if self.is_isotropic() {
            return [spin; 2];
        } else if spin.value.norm() * duration < COARSE_TURN {
            let end = self.torque_free_spin(spin, duration);
            let mean = (spin + end) * 0.5;
            return [mean, Rotation::by(mean * duration).apply(end)];
        }
        let parts = midpoint_parts(&spin.value, duration);
        let mut end = spin;
        let mut turn = Rotation::default();
        let step = duration / parts as f64;
        for _ in 0..parts {
            let start = end;
            end = self.torque_free_spin(start, step);
            turn = turn * Rotation::by((start + end) * (0.5 * step));
        }
        turn = rotation_between(turn.apply(self.momentum(end)), self.momentum(spin)) * turn;
        // A rotation vector forgets whole turns, which a spin about a principal axis keeps.
        let mean: Vector = dynamics::tumble(&self.inertia, spin.value, duration)[0];
        [(turn.vector() * duration.recip()).at(mean), turn.apply(end)]
    }
}
