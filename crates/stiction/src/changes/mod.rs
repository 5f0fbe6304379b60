//! Changes to the world of a running simulation.
//!
//! They are part of the state. A simulation that has any steps a copy of its model with those changes made, so the step
//! knows nothing of them, and one that has none shares the model.

mod aims;
mod attachments;
mod keyframes;
mod loads;
mod overrides;
mod parameters;
mod placing;

use crate::state::amendments::{Amendments, JointSetting};
use crate::{Error, Model, Simulation};
use std::sync::Arc;

/// Puts an item into a sorted list, in place of any with its key, and returns its place.
pub(crate) fn put<T, Key: Ord>(list: &mut Vec<T>, item: T, key: impl Fn(&T) -> Key) -> usize {
    let place = list.binary_search_by_key(&key(&item), &key);
    match place {
        Ok(place) => list[place] = item,
        Err(place) => list.insert(place, item),
    }
    place.unwrap_or_else(|place| place)
}

fn is_strictly_sorted<T, Key: Ord>(list: &[T], key: impl Fn(&T) -> Key) -> bool {
    list.is_sorted_by(|first, second| key(first) < key(second))
}

impl Amendments {
    /// `base` with these changes. Fails for any that no call could have made.
    pub fn apply(&self, base: &Arc<Model>) -> Result<Arc<Model>, Error> {
        if *self == Self::default() {
            return Ok(base.clone());
        }
        let Self { joints, centers, placements, disabled, attachments, aims } = self;
        let mut bodies = (centers.iter().map(|own| own.body).chain(placements.iter().map(|own| own.body)))
            .chain(disabled.iter().copied())
            .chain(attachments.iter().flat_map(|own| [own.body, own.to]));
        let is_sound = bodies.all(|body| body.0 < base.bodies.len())
            && joints.iter().all(|own| own.joint < base.joints.len())
            && aims.iter().all(|own| own.connection < base.connections.len())
            && is_strictly_sorted(aims, |own| own.connection)
            && is_strictly_sorted(joints, JointSetting::key)
            && is_strictly_sorted(centers, |own| own.body)
            && is_strictly_sorted(placements, |own| own.body)
            && is_strictly_sorted(disabled, |&body| body)
            && is_strictly_sorted(attachments, |own| own.body);
        if !is_sound {
            return Err(Error::new("the state is damaged: no run of this model has such changes"));
        }
        let mut model = Model::clone(base);
        joints.iter().try_for_each(|setting| setting.apply(&mut model))?;
        centers.iter().try_for_each(|center| center.apply(&mut model))?;
        placements.iter().try_for_each(|placement| placement.apply(&mut model))?;
        aims.iter().try_for_each(|aim| aim.apply(&mut model))?;
        disabled.iter().try_for_each(|&body| model.enable(base, body, false))?;
        attachments.iter().try_for_each(|attachment| attachment.apply(&mut model))?;
        Ok(Arc::new(model))
    }
}

impl Simulation {
    /// Makes the model anew with a change that cannot be made in place. If that fails, nothing has changed.
    fn amend(&mut self, change: impl FnOnce(&mut Amendments)) -> Result<(), Error> {
        let mut amendments = self.state.amendments.clone();
        change(&mut amendments);
        self.model = amendments.apply(&self.base)?;
        self.state.amendments = amendments;
        Ok(())
    }

    /// Returns to time zero, but keeps what makes this world differ from the model's: masses, centres of mass, friction,
    /// the joints' parameters, the places of fixtures, the poses and gains of closures, and what is disabled. Attachments and loads end.
    pub fn reset_keeping_parameters(&mut self) {
        if !self.state.amendments.attachments.is_empty() {
            self.amend(|amendments| amendments.attachments.clear()).expect("the rest was accepted before");
        }
        let mut state = self.model.initial.clone();
        (state.masses, state.frictions) = (self.state.masses.clone(), self.state.frictions.clone());
        state.amendments = self.state.amendments.clone();
        state.looks = self.state.looks.clone();
        for &body in &self.state.amendments.disabled {
            state.halt(&self.model, self.model.bodies[body.0].mount.mechanism);
        }
        self.assume(&state, self.model.clone());
    }
}
