//! The stretch of time that a trial covers, and the law of springs and dampers over it.
//!
//! The scheme is a leapfrog. A velocity is the mean over a sub-step of length s, and positions advance by s u. Forces
//! act between the middles of two sub-steps, for the *kick* τ = (s⁻ + s)/2, so dividing a step changes no fall.

use super::tolerances::{EXPLICIT_STIFFNESS, LEAST_IMPLICIT};
use crate::Model;
use crate::state::pace::{Pace, Past};

/// A whole step, or one of its equal sub-steps.
#[derive(Clone, Copy)]
pub(crate) struct Interval<'a> {
    /// Its start, its length s, and the time from its start to the end of the step, in seconds.
    pub start: f64,
    pub length: f64,
    pub left: f64,
    /// The number of sub-steps.
    pub parts: u32,
    /// By mechanism, whether it takes part; `None` for all. Whatever no force can move always does.
    members: Option<&'a [bool]>,
}

impl<'a> Interval<'a> {
    /// Sub-step `part` of the step that follows `steps` others.
    pub fn new(model: &Model, steps: u64, [part, parts]: [u32; 2], members: Option<&'a [bool]>) -> Self {
        let length = model.step / f64::from(parts);
        let done = f64::from(part) * length;
        Self { start: steps as f64 * model.step + done, length, left: model.step - done, parts, members }
    }

    #[inline(always)]
    pub fn has(&self, mechanism: usize) -> bool {
        self.members.is_none_or(|members| members[mechanism])
    }

    pub fn has_all(&self) -> bool {
        self.members.is_none()
    }

    /// s over the length of a whole step.
    pub fn share(&self) -> f64 {
        1.0 / f64::from(self.parts)
    }

    /// s⁻. At time zero, θ says how much of a sub-step the given velocities have behind them.
    #[inline(always)]
    pub fn last_length(&self, model: &Model, pace: &Pace) -> f64 {
        match pace.past {
            Past::Parts(parts) if parts != self.parts => model.step / f64::from(parts),
            Past::Nothing if model.accuracy.is_some() => 0.0,
            Past::Nothing => (1.0 - 2.0 * model.theta) * self.length,
            _ => self.length,
        }
    }

    /// τ.
    #[inline(always)]
    pub fn kick(&self, model: &Model, pace: &Pace) -> f64 {
        0.5 * (self.last_length(model, pace) + self.length)
    }

    /// The time that a drive's target lies ahead of this interval's start: it is that for the end of a step, unless
    /// waypoints have set it for this sub-step.
    #[inline]
    pub fn lead(&self, follows_waypoints: bool) -> f64 {
        if follows_waypoints { self.length } else { self.left }
    }

    /// Whether a spring and a damper need [`resistance`](Self::resistance) to know what they move.
    #[inline(always)]
    pub fn is_underdamped(&self, [stiffness, damping]: [f64; 2]) -> bool {
        damping < self.length * stiffness
    }

    /// D in the force k (q* − q) + D (v* − u) of a spring k and a damper c that move the mass μ. An explicit spring keeps
    /// its energy, and D = s k is the implicit one. So D = max(c, s k − 0.1 μ/τ) is the least that is safely stable.
    #[inline(always)]
    pub fn resistance(&self, [stiffness, damping]: [f64; 2], kick: f64, mass: impl FnOnce() -> f64) -> f64 {
        if !self.is_underdamped([stiffness, damping]) {
            return damping;
        }
        let implicit = self.length * stiffness;
        damping.max(implicit - EXPLICIT_STIFFNESS * mass() / kick).max(LEAST_IMPLICIT * implicit)
    }
}
