//! A motor's speed limit as rows.
//!
//! Its impulse λ is the drive's, cut off by a line that falls to zero at the limit: λ ≤ τ·stall·(1 − u/limit), and the
//! same backwards. So u falls as λ rises, in straight pieces. Each piece is a compliant row on an interval, and the
//! rows' impulses add up to λ.

use super::DriveLaw;
use crate::model::JointData;

/// A speed counts as beyond its limit from this share on. A solver leaves less.
const OVERSPEED: f64 = 1.0 + 1e-9;

/// The velocity `start` − `compliance` · λ, for λ from zero to `width`. Its own λ starts where the whole is `from`.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub start: f64,
    pub compliance: f64,
    pub from: f64,
    pub width: f64,
}

impl JointData {
    /// The most force or torque that its motor gives in the direction in which it moves at `speed`, by its curve alone.
    #[inline]
    pub(in crate::step) fn effort_at(&self, speed: f64) -> f64 {
        let share = OVERSPEED - speed / self.velocity_limit;
        if share <= 0.0 { 0.0 } else { self.stall_effort * share }
    }

    /// Whether the motor cannot give `impulse` during `kick` at `velocity`.
    #[inline]
    pub(crate) fn is_too_fast(&self, impulse: f64, velocity: f64, kick: f64) -> bool {
        self.velocity_limit.is_finite() && impulse.abs() > kick * self.effort_at(velocity * impulse.signum())
    }
}

/// The pieces for impulses in the direction `sign`, with λ and u counted along it.
pub(super) fn pieces(
    joint: &JointData,
    drive: &DriveLaw,
    [kick, bound]: [f64; 2],
    sign: f64,
) -> impl Iterator<Item = Piece> {
    // Each line is u = [0] − [1] λ.
    let curve = [joint.velocity_limit, joint.velocity_limit / (kick * joint.stall_effort)];
    let (demand, top) = match drive.exact {
        Some([velocity, _]) => ([sign * velocity, 0.0], bound),
        None if drive.resistance > 0.0 => ([sign * drive.impulse / drive.resistance, 1.0 / drive.resistance], bound),
        None => (curve, (sign * drive.impulse).clamp(0.0, bound)),
    };
    let [first, second] = if demand[0] < curve[0] { [demand, curve] } else { [curve, demand] };
    let crossing = if second[1] > first[1] { ((second[0] - first[0]) / (second[1] - first[1])).min(top) } else { top };
    [(first, 0.0, crossing), (second, crossing, top)].into_iter().filter(|&(_, from, to)| to > from).map(
        |([velocity, compliance], from, to)| Piece {
            start: velocity - compliance * from,
            compliance,
            from,
            width: to - from,
        },
    )
}
