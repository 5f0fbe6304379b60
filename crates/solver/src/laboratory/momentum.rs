//! Nesterov's extrapolation of an ADMM, with the restart of Goldstein et al. (2014).

/// The combined residual must fall to this share of the last.
const FALL: f64 = 0.999;

pub(super) struct Momentum {
    alpha: f64,
    combined: f64,
}

impl Momentum {
    pub const START: Self = Self { alpha: 1.0, combined: f64::INFINITY };

    /// The weight of x⁺ − x in the next guess.
    pub fn advance(&mut self) -> f64 {
        let next = 0.5 * (1.0 + (1.0 + 4.0 * self.alpha * self.alpha).sqrt());
        (std::mem::replace(&mut self.alpha, next) - 1.0) / next
    }

    /// The same; but zero, and a fresh start, unless the `combined` residual has fallen.
    pub fn advance_or_restart(&mut self, combined: f64) -> f64 {
        if combined < FALL * self.combined {
            self.combined = combined;
            return self.advance();
        }
        (self.alpha, self.combined) = (1.0, self.combined / FALL);
        0.0
    }
}

/// An iterate x, and the guess x̂ from which the next one is found.
pub(super) struct Extrapolated {
    latest: Vec<f64>,
    pub guess: Vec<f64>,
}

impl Extrapolated {
    pub fn new(start: &[f64]) -> Self {
        Self { latest: start.into(), guess: start.into() }
    }

    /// x̂ ← x⁺ + weight · (x⁺ − x), and x ← x⁺.
    pub fn push(&mut self, new: &[f64], weight: f64) {
        for ((guess, latest), &new) in self.guess.iter_mut().zip(&mut self.latest).zip(new) {
            (*guess, *latest) = (new + weight * (new - *latest), new);
        }
    }
}
