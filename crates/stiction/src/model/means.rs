//! The forces that a step reports, apart from the impulses that the next one starts from.
//!
//! Every impulse in a state is a force times the length of a whole step. After an undivided step the warm starts are the
//! reported forces too. A divided one leaves the last sub-step's as warm starts, and its means here.

use crate::state::{JointRow, Means};
use crate::{Force, Model, State};
use stiction_collision::Memory;
use stiction_dynamics::Kinematics;

impl Means {
    #[inline]
    pub fn forget(&mut self) {
        if std::mem::take(&mut self.are_kept) {
            self.contacts.clear();
            self.efforts.clear();
            self.wrenches.clear();
        }
    }

    /// Starts from no force.
    pub fn begin(&mut self, model: &Model) {
        self.forget();
        self.are_kept = true;
        self.efforts.resize(model.joints.len(), 0.0);
        self.wrenches.resize(model.connections.len(), Force::ZERO);
    }

    pub fn assign(&mut self, other: &Self) {
        self.are_kept = other.are_kept;
        self.contacts.assign(&other.contacts);
        self.efforts.clone_from(&other.efforts);
        self.wrenches.clone_from(&other.wrenches);
    }

    /// Whether a step of `model` could have left them.
    pub fn fit(&self, model: &Model) -> bool {
        let sizes = [model.joints.len(), model.connections.len()].map(|size| if self.are_kept { size } else { 0 });
        [self.efforts.len(), self.wrenches.len()] == sizes && self.contacts.fits(&model.scene)
    }
}

impl State {
    /// The last step's contacts.
    pub(crate) fn mean_contacts(&self) -> &Memory {
        if self.means.are_kept { &self.means.contacts } else { &self.memory }
    }

    /// What a joint's motor gave.
    #[inline]
    pub(crate) fn mean_effort(&self, joint: usize) -> f64 {
        self.means.efforts.get(joint).copied().unwrap_or(self.joint_impulses[joint][JointRow::Drive as usize])
    }

    /// What a connection gave its first body, about its point. `now` are this state's kinematics.
    pub(crate) fn mean_wrench(&self, model: &Model, now: &[Kinematics], connection: usize) -> Force {
        self.means.wrenches.get(connection).copied().unwrap_or_else(|| {
            let strain = model.connections[connection].strain(now);
            strain.total(&self.connections[connection].impulses, &strain.point)
        })
    }
}
