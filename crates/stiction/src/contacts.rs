//! The last step's contacts, as users see them.

use crate::{BodyId, Force, Simulation};
use nalgebra::Vector3;

/// A contact at the limit of friction slips if its sides differ by more than this speed (m/s).
const SLIP_SPEED: f64 = 1e-4;

/// Which branch of the Signorini-Coulomb law holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContactMode {
    /// Near, but carrying no force.
    Open,
    /// Held by friction.
    Stick,
    /// Sliding against friction.
    Slip,
}

/// A point where two bodies touch, or nearly do. All is in world axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The two sides; [`Model::body_name`](crate::Model::body_name) names them.
    pub bodies: [BodyId; 2],
    /// Where.
    pub position: Vector3<f64>,
    /// From the second body into the first.
    pub normal: Vector3<f64>,
    /// The mean force on the first body during the step, in newtons. The second feels its opposite.
    pub force: Vector3<f64>,
    /// Open, sticking or slipping.
    pub mode: ContactMode,
}

impl Simulation {
    /// The contacts of the last step.
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = Contact> {
        self.state.memory.contacts().iter().map(|contact| {
            let colliders = contact.colliders().map(|collider| &self.model.colliders[collider]);
            let place = |side: usize| self.mount_pose(&colliders[side].mount).translation.vector + contact.arms[side];
            let position = place(usize::from(!colliders[0].moves));
            let across = |vector: Vector3<f64>| vector.cross(&contact.normal).norm();
            let limit = self.model.contact_law(colliders).friction * contact.impulse.dot(&contact.normal);
            let slips = || {
                let [first, second] =
                    [0, 1].map(|side| self.mount_velocity(&colliders[side].mount).at(&contact.arms[side]));
                across(contact.impulse) >= 0.999 * limit && across(first - second) > SLIP_SPEED
            };
            let mode = match contact.is_loaded() {
                false => ContactMode::Open,
                true if slips() => ContactMode::Slip,
                true => ContactMode::Stick,
            };
            let (bodies, force) = (colliders.map(|collider| collider.body), contact.impulse / self.model.step);
            Contact { bodies, position, normal: contact.normal, force, mode }
        })
    }

    /// The net force of all contacts on a body during the last step, and their torque about its origin.
    pub fn contact_wrench(&self, body: BodyId) -> Force {
        let (origin, mut wrench) = (self.pose(body).translation.vector, Force::ZERO);
        for contact in self.state.memory.contacts() {
            for ((collider, arm), sign) in contact.colliders().into_iter().zip(&contact.arms).zip([1.0, -1.0]) {
                let collider = &self.model.colliders[collider];
                if collider.body == body {
                    let arm = self.mount_pose(&collider.mount).translation.vector - origin + arm;
                    wrench += Force::at(contact.impulse * (sign / self.model.step), &arm);
                }
            }
        }
        wrench
    }

    /// The net contact force on every body during the last step, in the order of
    /// [`Model::bodies`](crate::Model::bodies).
    pub fn contact_forces(&self) -> Vec<Vector3<f64>> {
        let mut forces = vec![Vector3::zeros(); self.model.bodies.len()];
        for contact in self.state.memory.contacts() {
            for (collider, sign) in contact.colliders().into_iter().zip([1.0, -1.0]) {
                forces[self.model.colliders[collider].body.0] += contact.impulse * (sign / self.model.step);
            }
        }
        forces
    }
}
