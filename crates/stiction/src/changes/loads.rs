//! Constant forces and torques from outside.

use super::put;
use crate::error::finite;
use crate::state::amendments::Push;
use crate::{BodyId, Error, Force, Simulation};
use nalgebra::Vector3;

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
