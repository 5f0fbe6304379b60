//! Masses and friction coefficients as a state has them, where they differ from the model's.

use super::contact_law::Surface;
use crate::error::positive;
use crate::state::amendments::Override;
use crate::{BodyId, BodyKind, Error, Model, State};
use stiction_dynamics::{Inertia, Tree};

pub(crate) fn find(overrides: &[Override], body: BodyId) -> Option<f64> {
    overrides.binary_search_by_key(&body, |known| known.body).ok().map(|index| overrides[index].value)
}

impl Model {
    pub(crate) fn mass(&self, body: BodyId) -> f64 {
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
        positive("mass", value).and_then(|()| scalable()).map_err(|error| error.within_body(self.body_name(body)))
    }

    /// A body's inertia in its own frame, with its mass in `state`.
    pub(crate) fn own_inertia(&self, state: &State, body: BodyId) -> Inertia {
        let inertia = self.bodies[body.0].inertia;
        find(&state.masses, body).map_or(inertia, |mass| inertia * (mass / self.mass(body)))
    }

    /// Makes `tree`, which is a copy of a mechanism's, weigh as `masses` say.
    fn weigh(&self, index: usize, masses: &[Override], tree: &mut Tree) {
        let mechanism = &self.mechanisms[index];
        for &Override { body, value } in masses.iter().filter(|mass| self.bodies[mass.body.0].mount.mechanism == index)
        {
            let data = &self.bodies[body.0];
            let mass = self.mass(body);
            // A single rigid body's origin has to stay at its centre of mass, so it is scaled as a whole.
            let whole = mechanism.tree.inertia(data.mount.link);
            let part = if mechanism.is_single() {
                whole * (mass / whole.mass())
            } else {
                data.inertia.transformed(&data.mount.offset)
            };
            tree.add_inertia(data.mount.link, part * (value / mass - 1.0));
        }
    }
}

impl State {
    /// The root of a surface's friction coefficient, unless its body has been given another.
    #[inline(always)]
    pub(crate) fn friction_root(&self, body: BodyId, surface: &Surface) -> f64 {
        if self.frictions.is_empty() {
            surface.friction_root
        } else {
            find(&self.frictions, body).map_or(surface.friction_root, f64::sqrt)
        }
    }
}

/// The trees of the mechanisms whose masses differ from the model's, in their order.
#[derive(Default)]
pub(crate) struct Reweighed(Vec<(usize, Tree)>);

impl Reweighed {
    #[inline(always)]
    pub fn tree<'a>(&'a self, model: &'a Model, mechanism: usize) -> &'a Tree {
        let own = self.0.binary_search_by_key(&mechanism, |own| own.0);
        own.map_or(&model.mechanisms[mechanism].tree, |place| &self.0[place].1)
    }

    pub(crate) fn update(&mut self, model: &Model, mechanism: usize, masses: &[Override]) {
        let mut tree = model.mechanisms[mechanism].tree.clone();
        model.weigh(mechanism, masses, &mut tree);
        match self.0.binary_search_by_key(&mechanism, |own| own.0) {
            Ok(place) => self.0[place].1 = tree,
            Err(place) => self.0.insert(place, (mechanism, tree)),
        }
    }

    pub fn rebuild(&mut self, model: &Model, masses: &[Override]) {
        self.0.clear();
        let mechanism = |mass: &Override| model.bodies[mass.body.0].mount.mechanism;
        masses
            .chunk_by(|a, b| mechanism(a) == mechanism(b))
            .for_each(|own| self.update(model, mechanism(&own[0]), masses));
    }
}
