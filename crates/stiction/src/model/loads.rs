//! Where loads from outside act, and on what they may.

use crate::state::amendments::Push;
use crate::{BodyId, BodyKind, Error, Force, Model, State, Vector};
use nalgebra::Point3;
use stiction_dynamics::Kinematics;

impl Push {
    /// About the origin of the body's tree, whose `kinematics` these are.
    pub fn about_origin(&self, model: &Model, kinematics: &Kinematics) -> Force {
        let mount = &model.bodies[self.body.0].mount;
        let point = self.point.unwrap_or_else(|| model.inertia_of(self.body).center());
        let arm = (kinematics.poses()[mount.link] * mount.offset * Point3::from(point)).coords - kinematics.origin();
        Force::at(self.wrench.linear, &arm) + Force::new(Vector::zeros(), self.wrench.angular)
    }

    /// Adds `share` of it to the forces on the model's velocities.
    pub fn add_to(&self, model: &Model, now: &[Kinematics], share: f64, forces: &mut [f64]) {
        let mount = &model.bodies[self.body.0].mount;
        let mechanism = &model.mechanisms[mount.mechanism];
        let kinematics = &now[mount.mechanism];
        let wrench = self.about_origin(model, kinematics) * share;
        for &dof in mechanism.tree.topology().chain(mount.link) {
            forces[mechanism.dofs.start + dof] += kinematics.axes()[dof].dot(&wrench);
        }
    }
}

impl Model {
    /// What carries the weight of links from outside.
    pub(crate) fn lifts(&self, state: &State) -> impl Iterator<Item = Push> {
        self.lifted.iter().map(|&(body, share)| {
            let weight = self.gravity * self.own_inertia(state, body).mass();
            Push { body, point: None, wrench: Force::new(weight * -share, Vector::zeros()) }
        })
    }

    pub(crate) fn check_load(&self, body: BodyId) -> Result<(), Error> {
        match self.body_kind(body) {
            BodyKind::Free | BodyKind::FloatingBase | BodyKind::FixedBase | BodyKind::Link | BodyKind::Site => Ok(()),
            _ => Err(Error::new(format!("\"{}\" is neither a free body nor a robot's link", self.body_name(body)))),
        }
    }
}
