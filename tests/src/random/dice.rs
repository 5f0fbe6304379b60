//! Random numbers, directions and rotations.

use stiction::nalgebra::{Quaternion, Rotation3, UnitQuaternion, Vector3};

pub(super) struct Dice(pub fastrand::Rng);

impl Dice {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// Each decade is as likely as any other.
    pub fn decades(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.0.f64() < share
    }

    /// A point of the unit ball.
    pub fn ball(&mut self) -> Vector3<f64> {
        loop {
            let point = Vector3::from_fn(|_, _| self.between(-1.0, 1.0));
            if (0.01..1.0).contains(&point.norm_squared()) {
                return point;
            }
        }
    }

    pub fn rotation(&mut self) -> Rotation3<f64> {
        UnitQuaternion::new_normalize(Quaternion::from_parts(self.between(-1.0, 1.0), self.ball())).into()
    }

    /// From 0 to 2, with both ends well represented.
    pub fn friction(&mut self) -> f64 {
        self.between(-0.2, 2.2).clamp(0.0, 2.0)
    }
}
