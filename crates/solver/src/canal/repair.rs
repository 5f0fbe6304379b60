//! The motion that opens all gaps: for finding a contradiction between them, and for undoing overlap.

use super::newton::Newton;
use crate::progress::Progress;
use crate::route::Route;
use crate::{Problem, Settings, refill};

const PENALTY: f64 = 1e4;
/// The penalty alone leaves this share of the largest push undone.
const SOFTNESS: f64 = 0.02;
/// A wedge magnifies a push. A separation moves no contact more than this many times as fast as the largest.
const MAGNIFICATION: f64 = 5.0;

#[derive(Default)]
pub(crate) struct Repair {
    newton: Newton,
    zeros: Vec<f64>,
    rates: Vec<f64>,
    /// What the problem held before it was stripped to its normal rows.
    free: Vec<f64>,
    contacts: Vec<crate::Contact>,
    rows: Vec<crate::Row>,
}

impl Repair {
    /// One CANAL iteration from rest and without friction finds the motion that best opens all gaps, once `rates`
    /// have been added to the biases. Returns whether it was found.
    fn open_gaps(&mut self, problem: &mut Problem) -> bool {
        self.free.clone_from(&problem.free);
        self.contacts.clone_from(&problem.contacts);
        self.rows.clone_from(&problem.rows);
        problem.free.fill(0.0);
        let (contact_rates, row_rates) = problem.split(&self.rates);
        for (contact, rate) in problem.contacts.iter_mut().zip(contact_rates) {
            (contact.friction, contact.bias.x) = (0.0, contact.bias.x + rate[0]);
        }
        for (row, rate) in problem.rows.iter_mut().zip(row_rates) {
            row.bias += rate;
            // A row with a bounded impulse gives way; limits and couplings do not.
            if row.compliance > 0.0 || row.upper.is_finite() {
                (row.lower, row.upper) = (0.0, 0.0);
            }
        }
        refill(&mut self.zeros, problem.components().max(problem.dofs()), 0.0);
        self.newton.start(problem, &self.zeros[..problem.dofs()]);
        self.newton.set_penalty(problem, PENALTY);
        let settings = Settings::default();
        let (multipliers, mut progress) =
            (&self.zeros[..problem.components()], Progress::new(&settings, Route::Canal, settings.tolerance, 0));
        // Each call ends once it is as exact as the gaps are wrong, so a few make it tight.
        let solved = (0..4).all(|_| self.newton.minimize(problem, multipliers, &self.zeros, &mut progress).is_some());

        problem.free.clone_from(&self.free);
        problem.contacts.clone_from(&self.contacts);
        problem.rows.clone_from(&self.rows);
        solved
    }

    /// What that motion leaves closed is the contradiction.
    pub fn widen(&mut self, problem: &mut Problem, clearance: f64) -> bool {
        refill(&mut self.rates, problem.components(), 0.0);
        problem.split_mut(&mut self.rates).0.iter_mut().for_each(|rate| rate[0] = -clearance);
        let solved = self.open_gaps(problem);
        let rates = problem.split(&self.newton.rates).0;
        let push = self.contacts.iter().fold(clearance, |largest, contact| largest.max(-contact.bias.x));
        let contradicts = solved
            && self.contacts.iter().zip(rates).any(|(contact, rate)| contact.bias.x + rate[0] < -SOFTNESS * push);
        for (contact, rate) in problem.contacts.iter_mut().zip(rates).filter(|_| contradicts) {
            contact.bias.x = contact.bias.x.max(clearance - rate[0]);
        }
        contradicts
    }

    pub fn separation(&mut self, problem: &mut Problem, velocities: &[f64]) -> &[f64] {
        self.rates.resize(problem.components(), 0.0);
        problem.apply_jacobian(velocities, &mut self.newton.ports, &mut self.rates);
        let solved = self.open_gaps(problem);
        let gaps = problem.contacts.iter().zip(problem.split(&self.rates).0);
        let rigid = gaps.filter(|(contact, _)| contact.compliance[0] == 0.0);
        let push = rigid.fold(0.0, |largest: f64, (contact, rate)| largest.max(-contact.bias.x - rate[0]));
        let fastest =
            problem.split(&self.newton.rates).0.as_flattened().iter().fold(0.0, |most, rate| rate.abs().max(most));
        if solved && fastest > 0.0 {
            let share = (MAGNIFICATION * push / fastest).min(1.0);
            self.newton.velocities.iter_mut().for_each(|velocity| *velocity *= share);
        } else {
            self.newton.velocities.fill(0.0);
        }
        &self.newton.velocities
    }
}
