//! Contacts, limits, couplings, friction, drives, tendons and connections in the solver's one form: a set of allowed
//! impulses, a bias e and a compliance R, with w = J u + e + R λ.

mod connections;
mod contacts;
mod joints;
mod motor;
mod null_space;
mod pull;
mod singularity;
mod tasks;
mod transmissions;

pub(super) use connections::{Connections, sides};
pub(super) use contacts::{End, Touch, contact_row, siblings};
pub(super) use joints::Joints;
pub(super) use null_space::DEPENDENT;
pub(super) use pull::LEAST_SINE;
pub(super) use singularity::{DAMPING_SHARE, NEAR_LIMIT, SINGULAR_VALUES, rank, regularity};
pub(super) use tasks::Tasks;
pub(super) use transmissions::{Transmissions, force_range, recovery_speed};

/// The share of an error in position that one sub-step undoes through a bias.
pub(super) const RECOVERY: f64 = 0.2;
/// The highest speed of any recovery, in m/s and in rad/s, so that it launches nothing.
pub(super) const RECOVERY_SPEED: f64 = 0.05;
pub(super) const RECOVERY_SPIN: f64 = 0.5;
/// The last of an excess over a limit goes at once, at up to this share of that speed. A step is then smooth across the limit.
const FINISHING_SHARE: f64 = 0.02;
/// An effort limit is in play if the last effort was over this share of it, or the law exceeds it at the present velocity.
const EFFORT_SHARE: f64 = 0.7;
/// A smaller error in position (m or rad) is the solver's own, and undoing it is not reported.
pub(super) const NOISE: f64 = 1e-7;

/// The bias and the compliance of the force −k φ − D w over the kick τ, for a spring k that is stretched by φ.
#[inline]
fn spring_terms(stiffness: f64, resistance: f64, kick: f64, stretch: f64) -> (f64, f64) {
    (stiffness * stretch / resistance, 1.0 / (kick * resistance))
}

/// How much of an `excess` over a limit one sub-step undoes, which is never more than `most`.
#[inline]
pub(super) fn recovery(excess: f64, most: f64) -> f64 {
    excess.min(FINISHING_SHARE * most).max(RECOVERY * excess).min(most)
}

/// The room before a limit as its row is to see it. As with a contact's gap, the solver's own error counts as none, so a
/// limit contradicts nothing else that holds its joint.
#[inline]
pub(super) fn room(clearance: f64) -> f64 {
    if clearance.abs() > NOISE { clearance } else { 0.0 }
}
