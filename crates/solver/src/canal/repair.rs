//! The motion that opens all gaps: for finding a contradiction between them, and for undoing overlap.

use super::newton::{MAX_PENALTY, Newton};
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
    /// Leaves `problem` at rest and without friction, with `rates` added to its biases. If `pushes` are given,
    /// nothing else asks for any motion.
    fn strip(&mut self, problem: &mut Problem, pushes: Option<&[f64]>) {
        self.free.clone_from(&problem.free);
        self.contacts.clone_from(&problem.contacts);
        self.rows.clone_from(&problem.rows);
        problem.free.fill(0.0);
        let (contact_rates, row_rates) = problem.split(&self.rates);
        for (index, (contact, rate)) in problem.contacts.iter_mut().zip(contact_rates).enumerate() {
            let slack = contact.bias.x + rate[0];
            (contact.friction, contact.bias.x) = (0.0, pushes.map_or(slack, |pushes| slack.max(0.0) - pushes[index]));
        }
        for (row, rate) in problem.rows.iter_mut().zip(row_rates) {
            row.bias += rate;
            // A row with a bounded impulse gives way; limits, couplings and closures do not.
            if row.upper.is_finite() {
                (row.lower, row.upper) = (0.0, 0.0);
            } else if pushes.is_some() || row.compliance > 0.0 {
                row.bias = if row.lower == 0.0 { row.bias.max(0.0) } else { 0.0 };
            }
        }
        refill(&mut self.zeros, problem.components().max(problem.dofs()), 0.0);
        self.newton.start(problem, &self.zeros[..problem.dofs()]);
    }

    fn restore(&self, problem: &mut Problem) {
        problem.free.clone_from(&self.free);
        problem.contacts.clone_from(&self.contacts);
        problem.rows.clone_from(&self.rows);
    }

    /// One CANAL iteration on the stripped problem finds the motion that best opens all gaps. Returns whether it did.
    fn open_gaps(&mut self, problem: &Problem, penalty: f64) -> bool {
        self.newton.set_penalty(problem, penalty);
        let settings = Settings::default();
        let (multipliers, mut progress) =
            (&self.zeros[..problem.components()], Progress::new(&settings, Route::Canal, settings.tolerance, 0));
        // Each call ends once it is as exact as the gaps are wrong, so a few make it tight.
        for _ in 0..4 {
            if self.newton.minimize(problem, multipliers, &self.zeros, &mut progress).is_none() {
                return false;
            }
        }
        true
    }

    /// What that motion leaves closed is the contradiction.
    pub fn widen(&mut self, problem: &mut Problem, clearance: f64) -> bool {
        refill(&mut self.rates, problem.components(), 0.0);
        problem.split_mut(&mut self.rates).0.iter_mut().for_each(|rate| rate[0] = -clearance);
        self.strip(problem, None);
        let solved = self.open_gaps(problem, PENALTY);
        self.restore(problem);
        let rates = problem.split(&self.newton.rates).0;
        let push = self.contacts.iter().fold(clearance, |largest, contact| largest.max(-contact.bias.x));
        let contradicts = solved
            && self.contacts.iter().zip(rates).any(|(contact, rate)| contact.bias.x + rate[0] < -SOFTNESS * push);
        for (contact, rate) in problem.contacts.iter_mut().zip(rates).filter(|_| contradicts) {
            contact.bias.x = contact.bias.x.max(clearance - rate[0]);
        }
        contradicts
    }

    pub fn separation(&mut self, problem: &mut Problem, velocities: &[f64], pushes: &[f64]) -> (&[f64], f64) {
        self.rates.resize(problem.components(), 0.0);
        problem.apply_jacobian(velocities, &mut self.newton.ports, &mut self.rates);
        self.strip(problem, Some(pushes));
        let push = problem.contacts.iter().fold(0.0, |largest, contact| (-contact.bias.x).max(largest));
        // A light part under a heavy one needs more than its own mass makes of the penalty.
        let solved = push > 0.0
            && self.open_gaps(problem, PENALTY)
            && (shortfall(problem, &self.newton.rates) < 0.5 * push || self.open_gaps(problem, MAX_PENALTY));
        self.restore(problem);
        let rates = problem.split(&self.newton.rates).0;
        let fastest = rates.as_flattened().iter().fold(0.0, |most, rate| rate.abs().max(most));
        let opened = rates.iter().zip(pushes).fold(0.0, |most, (rate, push)| rate[0].min(*push).max(most));
        if !(solved && fastest > 0.0) {
            return (&[], 0.0);
        }
        let share = (MAGNIFICATION * push / fastest).min(1.0);
        self.newton.velocities.iter_mut().for_each(|velocity| *velocity *= share);
        (&self.newton.velocities, share * opened)
    }
}

/// The most that a rigid contact's normal rate lacks of its bias.
fn shortfall(problem: &Problem, rates: &[f64]) -> f64 {
    let rigid = problem.contacts.iter().zip(problem.split(rates).0).filter(|(contact, _)| contact.compliance[0] == 0.0);
    rigid.fold(0.0, |largest, (contact, rate)| largest.max(-contact.bias.x - rate[0]))
}
