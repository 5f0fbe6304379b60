//! Masses and friction coefficients that differ from the model's, as for domain randomisation.
//!
//! They are part of the state, and need no copy of the model. A simulation keeps a tree of its own for each mechanism that it has reweighed.

use super::put;
use crate::error::not_negative;
use crate::model::masses::find;
use crate::state::amendments::Override;
use crate::{BodyId, Error, Simulation};

impl Simulation {
    /// A body's or a link's own mass in kg; zero for a fixed body.
    pub fn mass(&self, body: BodyId) -> f64 {
        find(&self.state.masses, body).unwrap_or_else(|| self.model.mass(body))
    }

    /// Changes a body's or a link's mass, and its inertia in proportion. Gravity compensation knows of the change.
    pub fn set_mass(&mut self, body: BodyId, mass: f64) -> Result<(), Error> {
        self.model.check_mass(Override { body, value: mass })?;
        put(&mut self.state.masses, Override { body, value: mass }, |own| own.body);
        let mechanism = self.model.bodies[body.0].mount.mechanism;
        self.scratch.trial.frames.reweighed.update(&self.model, mechanism, &self.state.masses);
        self.refresh(mechanism);
        Ok(())
    }

    /// A body's or a link's friction coefficient: that of its first shape, or zero if it has none.
    pub fn friction(&self, body: BodyId) -> f64 {
        let colliders =
            &self.model.colliders[self.model.mechanisms[self.model.bodies[body.0].mount.mechanism].colliders.clone()];
        let own = || {
            colliders
                .iter()
                .chain(self.model.flexible(body).map(|flexible| &flexible.surface))
                .find(|collider| collider.body == body)
                .map_or(0.0, |collider| self.model.surface(collider).friction_root.powi(2))
        };
        find(&self.state.frictions, body).unwrap_or_else(own)
    }

    /// Changes the friction coefficient of all shapes of a body, a link or the ground. A pair rule's own value still wins.
    pub fn set_friction(&mut self, body: BodyId, friction: f64) -> Result<(), Error> {
        not_negative("friction", friction).map_err(|error| error.within_body(self.model.body_name(body)))?;
        put(&mut self.state.frictions, Override { body, value: friction }, |own| own.body);
        Ok(())
    }
}
