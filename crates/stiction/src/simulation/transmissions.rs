//! Commanding and reading tendons and actuators.

use crate::error::require;
use crate::model::transmission::{Term, rate};
use crate::state::MAX_CONTROL;
use crate::{Error, Simulation};

impl Simulation {
    /// Gives each actuator its control, which holds until the next call. One beyond its range acts as that range's end.
    pub fn set_control(&mut self, values: &[f64]) -> Result<(), Error> {
        let count = self.model.actuators;
        if values.len() != count {
            let cause = format!("`values` must be {count} numbers, one for each actuator, not {}", values.len());
            return Err(Error::new(cause).about("values"));
        }
        for (&value, name) in values.iter().zip(self.model.actuator_names()) {
            check_control(value).map_err(|error| error.within_named("actuator", name))?;
        }
        self.state.transmissions.iter_mut().zip(values).for_each(|(state, &value)| state.control = value);
        Ok(())
    }

    /// Each actuator's, as it was set.
    pub fn control(&self) -> impl ExactSizeIterator<Item = f64> {
        self.state.transmissions[..self.model.actuators].iter().map(|state| state.control)
    }

    /// Each actuator's in the last sub-step, before its gear.
    pub fn actuator_forces(&self) -> impl ExactSizeIterator<Item = f64> {
        self.state.transmissions[..self.model.actuators].iter().map(|state| state.force)
    }

    /// Each tendon's Σ c q.
    pub fn tendon_lengths(&self) -> impl ExactSizeIterator<Item = f64> {
        let mut terms = Vec::new();
        (self.model.actuators..self.model.transmissions.len()).map(move |index| self.measure(index, &mut terms)[0])
    }

    /// A transmission's length and its rate. `terms` become those of the rate.
    pub(crate) fn measure(&self, index: usize, terms: &mut Vec<Term>) -> [f64; 2] {
        terms.clear();
        let length =
            self.model.transmissions[index].route.measure(&self.model, &self.state.positions, self.kinematics(), terms);
        [length, rate(terms, &self.state.velocities)]
    }
}

pub(crate) fn check_control(value: f64) -> Result<(), Error> {
    require("control", value, value.abs() <= MAX_CONTROL, "a number within ±1e30")
}
