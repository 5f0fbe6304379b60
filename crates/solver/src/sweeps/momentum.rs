//! Nesterov's momentum, which carries each sweep on along the last one's change.
//!
//! That passes a load down a deep or uneven heap in far fewer sweeps. Friction can make it unstable, so it starts anew
//! whenever the corrections grow, in their sum or at one contact.

use super::batch::Corrections;

/// After n sweeps it is n/(n + 3), up to this.
const MOST: f32 = 0.99;
/// It starts anew when the corrections' energy, or the square of the largest, is this many times its least since it did.
const ENERGY_GROWTH: f32 = 1.05;
const LARGEST_GROWTH: f32 = 4.0;
/// A solve's last sweeps have none, and smooth out what it has stirred up.
const CALM_SWEEPS: usize = 8;

pub(super) struct Momentum {
    streak: f32,
    least: Corrections,
}

impl Default for Momentum {
    fn default() -> Self {
        Self { streak: 0.0, least: Corrections { largest: f32::INFINITY, energy: f32::INFINITY } }
    }
}

impl Momentum {
    /// For the next sweep, if so many are left.
    pub fn share(&self, left: usize) -> f32 {
        if left > CALM_SWEEPS { (self.streak / (self.streak + 3.0)).min(MOST) } else { 0.0 }
    }

    pub fn note(&mut self, latest: Corrections) {
        let Corrections { largest, energy } = self.least;
        *self = if latest.energy > ENERGY_GROWTH * energy || latest.largest > LARGEST_GROWTH * largest {
            Self { streak: 0.0, least: latest }
        } else {
            let least = Corrections { largest: largest.min(latest.largest), energy: energy.min(latest.energy) };
            Self { streak: self.streak + 1.0, least }
        };
    }
}
