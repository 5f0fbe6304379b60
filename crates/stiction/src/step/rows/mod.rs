//! Contacts, limits, couplings, friction, drives, tendons and connections in the solver's one form: a set of allowed
//! impulses, a bias e and a compliance R, with w = J u + e + R λ.

mod connections;
mod contacts;
mod joints;
mod pull;
pub(super) mod skins;
mod tasks;
mod transmissions;

pub(super) use connections::{Connections, sides};
pub(super) use contacts::{End, Touch, contact_row, siblings};
pub(super) use joints::Joints;
pub(super) use pull::LEAST_SINE;
pub(super) use tasks::Tasks;
pub(super) use tasks::null_space::DEPENDENT;
pub(super) use tasks::singularity::{DAMPING_SHARE, NEAR_LIMIT, SINGULAR_VALUES, rank, regularity};
pub(super) use transmissions::{Transmissions, force_range, recovery_speed};

use super::Inspection;
use super::elasticity::Elasticity;
use super::frames::Frames;
use super::free_motion::FreeMotion;
use super::interval::Interval;
use super::islands::{Extent, Islands};
use super::tolerances::{FINISHING_SHARE, NOISE, RECOVERY};
use crate::model::transmission::TransmissionRow;
use crate::state::JointRow;
use crate::{Model, SolverSettings, State};
use std::time::Instant;
use stiction_collision::{Contact, SkinContact};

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

/// What all islands of a pass read. Its contacts, velocities and rows hold the guess to start from.
pub(crate) struct Pass<'a> {
    pub model: &'a Model,
    pub state: &'a State,
    pub interval: &'a Interval<'a>,
    pub frames: &'a Frames,
    pub free: &'a FreeMotion,
    pub islands: &'a Islands,
    pub elasticity: &'a Elasticity,
    pub contacts: &'a [Contact],
    pub skin_contacts: &'a [SkinContact],
    pub velocities: &'a [f64],
    pub joints: &'a Joints,
    pub tasks: &'a Tasks,
    pub transmissions: &'a Transmissions,
    pub connections: &'a Connections,
    pub settings: SolverSettings,
    pub deadline: Option<Instant>,
    pub inspection: Inspection,
    /// Counted from one.
    pub trial: u64,
}

/// Whose impulse a row's is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RowOwner {
    Joint(usize, JointRow),
    /// The speed limit of a joint that serves a Cartesian controller.
    Limiter(usize),
    /// A Cartesian controller, and one of its six axes.
    Task(usize, usize),
    /// A tendon or an actuator.
    Transmission(usize, TransmissionRow),
    /// A closure or a spring, and one of its rows.
    Connection(usize, usize),
}

impl Pass<'_> {
    /// τ for a contact.
    #[inline(always)]
    pub fn kick(&self, contact: &Contact) -> f64 {
        self.free.kicks[self.model.moved_by(contact.colliders())[0]]
    }

    pub(super) fn skin_kick(&self, contact: &SkinContact) -> f64 {
        self.free.kicks[self.model.skin_sides(contact)[0].mount.mechanism]
    }

    /// Whether every kick of an island is a whole step, so that its impulses are as a state holds them.
    pub(super) fn has_whole_kicks(&self, island: &Extent) -> bool {
        self.islands.mechanisms(island).iter().all(|&index| self.free.kicks[index] == self.model.step)
    }
}
