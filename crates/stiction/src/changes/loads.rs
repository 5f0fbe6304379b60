//! Constant forces and torques from outside.

use super::put;
use crate::error::finite;
use crate::{BodyId, BodyKind, Error, Force, Model, Simulation, State, Vector};
use nalgebra::{Point3, Vector3};
use stiction_dynamics::Kinematics;

/// A load that is not at the centre of mass of a tree's floating root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Push {
    pub body: BodyId,
    /// In the body's frame. `None` is its own centre of mass.
    pub point: Option<Vector>,
    pub wrench: Force,
}

impl Push {
    /// About the origin of the body's tree, whose `kinematics` these are.
    pub fn about_origin(&self, model: &Model, kinematics: &Kinematics) -> Force {
        let (mount, point) =
            (&model.bodies[self.body.0].mount, self.point.unwrap_or_else(|| model.inertia_of(self.body).center()));
        let arm = (kinematics.poses()[mount.link] * mount.offset * Point3::from(point)).coords - kinematics.origin();
        Force::at(self.wrench.linear, &arm) + Force::new(Vector::zeros(), self.wrench.angular)
    }

    /// Adds `share` of it to the forces on the model's velocities.
    pub fn add_to(&self, model: &Model, now: &[Kinematics], share: f64, forces: &mut [f64]) {
        let mount = &model.bodies[self.body.0].mount;
        let (mechanism, kinematics) = (&model.mechanisms[mount.mechanism], &now[mount.mechanism]);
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

impl Simulation {
    /// Applies a constant force at the centre of mass, and a torque, both in world axes, to a free body
    /// or a link. They replace any earlier ones.
    pub fn set_load(&mut self, body: BodyId, wrench: Force) -> Result<(), Error> {
        self.apply_load(Push { body, point: None, wrench })
    }

    /// The same, with the force at a point in the body's frame.
    pub fn set_load_at(&mut self, body: BodyId, wrench: Force, point: &Vector3<f64>) -> Result<(), Error> {
        self.apply_load(Push { body, point: Some(*point), wrench })
    }

    fn apply_load(&mut self, push: Push) -> Result<(), Error> {
        finite("force", &push.wrench.linear).and(finite("torque", &push.wrench.angular))?;
        finite("point", push.point.iter().flatten()).and(self.model.check_load(push.body))?;
        let root = self.model.free_mechanism(push.body).ok();
        let is_central = root.is_some() && push.point.is_none();
        root.into_iter().for_each(|root| self.state.loads[root] = if is_central { push.wrench } else { Force::ZERO });
        if is_central || push.wrench == Force::ZERO {
            self.state.pushes.retain(|own| own.body != push.body);
        } else {
            put(&mut self.state.pushes, push, |own| own.body);
        }
        Ok(())
    }

    /// The force and the torque that [`set_load`](Self::set_load) or the builder gave a free body or a link.
    pub fn load(&self, body: BodyId) -> Result<Force, Error> {
        self.model.check_load(body)?;
        let own = self.state.pushes.iter().find(|push| push.body == body).map(|push| push.wrench);
        Ok(own.or_else(|| Some(self.state.loads[self.model.free_mechanism(body).ok()?])).unwrap_or(Force::ZERO))
    }
}
