//! Tendons and actuators. Each acts along a length l = Σ c q of one robot's joints, with a force that is affine in l and its rate.

use crate::error::require;
use crate::{Error, Model, Simulation};

/// No control is larger, so that no product with a gain overflows.
pub(crate) const MAX_CONTROL: f64 = 1e30;

/// The rows that a transmission can have.
#[derive(Clone, Copy)]
pub(crate) enum TransmissionRow {
    Force,
    Lower,
    Upper,
    Friction,
}

/// Its force is (gain · x) a + bias · x with x = (1, l, l̇), where a is the control, or a filter's output.
#[derive(Clone, Debug)]
pub(crate) struct Transmission {
    pub name: String,
    pub mechanism: usize,
    /// Each joint, and its c.
    pub terms: Vec<(usize, f64)>,
    pub gain: [f64; 3],
    pub bias: [f64; 3],
    /// The filter's, in seconds; zero for none.
    pub time_constant: f64,
    /// Of the control, of the force and of l. Each is infinite where there is no limit.
    pub control_range: [f64; 2],
    pub force_range: [f64; 2],
    pub range: [f64; 2],
    pub friction: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TransmissionState {
    pub control: f64,
    pub activation: f64,
    /// The last sub-step's force, and each row's times the length of a step.
    pub force: f64,
    pub impulses: [f64; 4],
}

impl TransmissionState {
    pub fn is_sound(&self) -> bool {
        [self.control, self.activation].iter().chain(&self.impulses).all(|value| value.abs() <= MAX_CONTROL)
    }
}

impl Transmission {
    pub fn length(&self, model: &Model, positions: &[f64]) -> f64 {
        self.terms.iter().map(|&(joint, coefficient)| coefficient * positions[model.joints[joint].position]).sum()
    }

    pub fn rate(&self, model: &Model, velocities: &[f64]) -> f64 {
        self.terms.iter().map(|&(joint, coefficient)| coefficient * velocities[model.joints[joint].dof]).sum()
    }

    /// The control, within its range.
    pub fn input(&self, state: &TransmissionState) -> f64 {
        state.control.clamp(self.control_range[0], self.control_range[1])
    }

    /// The energy (J) of a tendon's spring, whose bias is (k l₀, −k, −c).
    pub fn energy(&self, length: f64) -> f64 {
        let [constant, slope, _] = self.bias;
        if slope < 0.0 { -0.5 * (constant + slope * length).powi(2) / slope } else { 0.0 }
    }
}

impl Model {
    pub(crate) fn tendons(&self) -> &[Transmission] {
        &self.transmissions[self.actuators..]
    }

    /// In the order of the [control](Simulation::set_control).
    pub fn actuator_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.transmissions[..self.actuators].iter().map(|own| own.name.as_str())
    }

    /// In the order of their [lengths](Simulation::tendon_lengths).
    pub fn tendon_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.tendons().iter().map(|own| own.name.as_str())
    }
}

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
        self.model.tendons().iter().map(|tendon| tendon.length(&self.model, &self.state.positions))
    }
}

pub(crate) fn check_control(value: f64) -> Result<(), Error> {
    require("control", value, value.abs() <= MAX_CONTROL, "a number within ±1e30")
}
