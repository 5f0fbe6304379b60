//! Finding and removing a contradiction between gaps.

use super::newton::Newton;
use crate::progress::Progress;
use crate::route::Route;
use crate::{Problem, Settings, refill};

const PENALTY: f64 = 1e4;
/// The penalty alone leaves this share of the largest push undone.
const SOFTNESS: f64 = 0.02;

#[derive(Default)]
pub(crate) struct Repair {
    newton: Newton,
    zeros: Vec<f64>,
    /// What the problem held before it was stripped to its normal rows.
    free: Vec<f64>,
    contacts: Vec<crate::Contact>,
    rows: Vec<crate::Row>,
}

impl Repair {
    /// One CANAL iteration from rest and without friction finds the motion that best opens all gaps.
    /// What that motion leaves closed is the contradiction.
    pub fn run(&mut self, problem: &mut Problem, clearance: f64) -> bool {
        self.free.clone_from(&problem.free);
        self.contacts.clone_from(&problem.contacts);
        self.rows.clone_from(&problem.rows);
        problem.free.fill(0.0);
        for contact in &mut problem.contacts {
            (contact.friction, contact.bias.x) = (0.0, contact.bias.x - clearance);
        }
        // A row with a bounded impulse gives way; limits and couplings do not.
        for row in problem.rows.iter_mut().filter(|row| row.compliance > 0.0 || row.upper.is_finite()) {
            (row.lower, row.upper) = (0.0, 0.0);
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
        let rates = problem.split(&self.newton.rates).0;
        let push = self.contacts.iter().fold(clearance, |largest, contact| largest.max(-contact.bias.x));
        let contradicts = solved
            && self.contacts.iter().zip(rates).any(|(contact, rate)| contact.bias.x + rate[0] < -SOFTNESS * push);
        for (contact, rate) in problem.contacts.iter_mut().zip(rates).filter(|_| contradicts) {
            contact.bias.x = contact.bias.x.max(clearance - rate[0]);
        }
        contradicts
    }
}
