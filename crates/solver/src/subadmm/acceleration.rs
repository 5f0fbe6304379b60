//! Anderson acceleration of SubADMM's slacks and impulses.
//!
//! What is slow in a split is a motion of many bodies together, or a load that passes through a light one. A few plain
//! iterations leave only such modes, and there are few of them, so a short history finds them.

use super::Constraints;
use crate::Problem;
use crate::anderson::Anderson;

const MEMORY: usize = 8;
const CAUTION: f64 = 1e-4;

#[derive(Default)]
pub(super) struct Acceleration {
    anderson: Anderson<MEMORY>,
    /// Where the latest iterations started, and how far they went, scaled so that a square is an energy.
    unknowns: Vec<f64>,
    errors: Vec<f64>,
}

impl Acceleration {
    pub fn start(&mut self, constraints: &mut Constraints) {
        self.anderson.clear();
        self.unknowns.clear();
        constraints.for_each_unknown(|values, _| self.unknowns.extend_from_slice(values));
        self.errors.resize(self.unknowns.len(), 0.0);
    }

    /// Takes the iterations since the last call for one, and moves on to where they seem to lead.
    pub fn leap(&mut self, problem: &Problem, constraints: &mut Constraints) {
        let mut places = self.unknowns.iter_mut().zip(&mut self.errors);
        constraints.for_each_unknown(|values, weights| {
            for ((&value, weight), (unknown, error)) in values.iter().zip(weights).zip(&mut places) {
                *error = (value - *unknown) * weight.sqrt();
                *unknown = value;
            }
        });
        self.anderson.accelerate(&mut self.unknowns, &self.errors, CAUTION);
        let mut unknowns = self.unknowns.iter();
        constraints.for_each_unknown(|values, _| {
            values.iter_mut().zip(&mut unknowns).for_each(|(value, unknown)| *value = *unknown)
        });
        constraints.push(problem);
    }
}
