//! Masses and friction coefficients that differ from the model's, as for domain randomisation.
//!
//! They are part of the state. A simulation that has any steps its own copy of the model, so they cost no time.

use crate::error::{not_negative, positive};
use crate::{BodyId, BodyKind, Error, Model, Simulation};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Override {
    pub body: BodyId,
    pub value: f64,
}

/// Keeps the list in the bodies' order, so that the order of the calls changes no bit.
fn put(overrides: &mut Vec<Override>, body: BodyId, value: f64) {
    match overrides.binary_search_by_key(&body, |known| known.body) {
        Ok(index) => overrides[index].value = value,
        Err(index) => overrides.insert(index, Override { body, value }),
    }
}

fn find(overrides: &[Override], body: BodyId) -> Option<f64> {
    overrides.binary_search_by_key(&body, |known| known.body).ok().map(|index| overrides[index].value)
}

impl Model {
    fn mass(&self, body: BodyId) -> f64 {
        let data = &self.bodies[body.0];
        if let Some(flexible) = self.flexible(body) {
            flexible.solid.mass()
        } else if data.kind == BodyKind::Free {
            self.mechanisms[data.mount.mechanism].tree.inertia(0).mass()
        } else {
            data.inertia.mass()
        }
    }

    pub(crate) fn check_mass(&self, Override { body, value }: Override) -> Result<(), Error> {
        let scalable = || match self.mass(body) > 0.0 {
            true if self.flexible(body).is_some() => Err(Error::new("a flexible body's mass cannot be changed")),
            true => Ok(()),
            false => Err(Error::new("it has no mass to scale")),
        };
        positive("mass", value)
            .and_then(|()| scalable())
            .map_err(|error| error.within(format!("\"{}\"", self.body_name(body))))
    }

    /// Gives one mechanism the `original`'s inertias, scaled to `masses`.
    fn weigh(&mut self, original: &Self, index: usize, masses: &[Override]) {
        let mechanism = &mut self.mechanisms[index];
        mechanism.tree.clone_from(&original.mechanisms[index].tree);
        for &Override { body, value } in
            masses.iter().filter(|mass| original.bodies[mass.body.0].mount.mechanism == index)
        {
            let (data, mass) = (&original.bodies[body.0], original.mass(body));
            self.bodies[body.0].inertia = data.inertia * (value / mass);
            // A single rigid body's origin has to stay at its centre of mass, so it is scaled as a whole.
            let whole = original.mechanisms[index].tree.inertia(data.mount.link);
            let part = if mechanism.is_single() {
                whole * (mass / whole.mass())
            } else {
                data.inertia.transformed(&data.mount.offset)
            };
            mechanism.tree.add_inertia(data.mount.link, part * (value / mass - 1.0));
        }
    }

    fn roughen(&mut self, Override { body, value }: Override) {
        let colliders = self.mechanisms[self.bodies[body.0].mount.mechanism].colliders.clone();
        self.colliders[colliders]
            .iter_mut()
            .chain(self.flexibles.iter_mut().map(|flexible| &mut flexible.surface))
            .filter(|collider| collider.body == body)
            .for_each(|collider| collider.friction_root = value.sqrt());
    }
}

impl Simulation {
    /// A body's or a link's own mass in kg; zero for a fixed body.
    pub fn mass(&self, body: BodyId) -> f64 {
        find(&self.state.masses, body).unwrap_or_else(|| self.original.mass(body))
    }

    /// Changes a body's or a link's mass, and its inertia in proportion. Gravity compensation knows of the change.
    pub fn set_mass(&mut self, body: BodyId, mass: f64) -> Result<(), Error> {
        self.original.check_mass(Override { body, value: mass })?;
        put(&mut self.state.masses, body, mass);
        let mechanism = self.model.bodies[body.0].mount.mechanism;
        Arc::make_mut(&mut self.model).weigh(&self.original, mechanism, &self.state.masses);
        self.refresh(mechanism);
        Ok(())
    }

    /// A body's or a link's friction coefficient; zero if it has no shape.
    pub fn friction(&self, body: BodyId) -> f64 {
        let colliders =
            &self.model.colliders[self.model.mechanisms[self.model.bodies[body.0].mount.mechanism].colliders.clone()];
        let own = || {
            colliders
                .iter()
                .chain(self.model.flexible(body).map(|flexible| &flexible.surface))
                .find(|collider| collider.body == body)
                .map_or(0.0, |collider| collider.friction_root.powi(2))
        };
        find(&self.state.frictions, body).unwrap_or_else(own)
    }

    /// Changes the friction coefficient of a body, a link or the ground. A pair rule's own value still wins.
    pub fn set_friction(&mut self, body: BodyId, friction: f64) -> Result<(), Error> {
        not_negative("friction", friction)
            .map_err(|error| error.within(format!("\"{}\"", self.model.body_name(body))))?;
        put(&mut self.state.frictions, body, friction);
        Arc::make_mut(&mut self.model).roughen(Override { body, value: friction });
        Ok(())
    }

    /// Makes the model that is stepped agree with a state that was restored.
    pub(crate) fn apply_overrides(&mut self) {
        self.model = self.original.clone();
        let mut weighed: Vec<_> =
            self.state.masses.iter().map(|mass| self.original.bodies[mass.body.0].mount.mechanism).collect();
        weighed.dedup();
        weighed
            .into_iter()
            .for_each(|mechanism| Arc::make_mut(&mut self.model).weigh(&self.original, mechanism, &self.state.masses));
        self.state.frictions.iter().for_each(|&friction| Arc::make_mut(&mut self.model).roughen(friction));
    }
}
