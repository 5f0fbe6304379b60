//! The motion that opens gaps: for finding a contradiction between them, and for undoing overlap.
//!
//! Both take one CANAL iteration. That is a convex problem with a finite penalty, so it has an answer even where the
//! gaps have none: their best compromise.

use super::newton::{MAX_PENALTY, Newton};
use crate::progress::Progress;
use crate::route::Route;
use crate::{Problem, Settings, Solution, refill};

const PENALTY: f64 = 1e4;
/// The penalty alone leaves this share of the largest push undone.
const SOFTNESS: f64 = 0.02;
/// A wedge magnifies a push. A separation moves no contact more than this many times as fast as the largest.
const MAGNIFICATION: f64 = 5.0;

#[derive(Default)]
pub(crate) struct Repair {
    newton: Newton,
    zeros: Vec<f64>,
    solved_rates: Vec<f64>,
    slips: Vec<f64>,
    /// What the problem held.
    free: Vec<f64>,
    contacts: Vec<crate::Contact>,
    rows: Vec<crate::Row>,
}

/// Returns whether the Hessian could be factorised.
fn minimize(
    newton: &mut Newton,
    problem: &Problem,
    penalty: f64,
    multipliers: &[f64],
    slips: &[f64],
    calls: usize,
) -> bool {
    let settings = Settings::default();
    let mut progress = Progress::new(&settings, Route::Canal, settings.tolerance, 0);
    newton.set_penalty(problem, penalty);
    // Each call ends once it is as exact as the gaps are wrong, so a few make it tight.
    (0..calls).all(|_| newton.minimize(problem, multipliers, slips, &mut progress).is_some())
}

impl Repair {
    /// Finds the motion from rest and without friction that best opens all gaps. What it leaves closed is the contradiction.
    pub fn widen(&mut self, problem: &mut Problem, clearance: f64) -> bool {
        self.free.clone_from(&problem.free);
        self.contacts.clone_from(&problem.contacts);
        self.rows.clone_from(&problem.rows);
        problem.free.fill(0.0);
        problem
            .contacts
            .iter_mut()
            .for_each(|contact| (contact.friction, contact.bias.x) = (0.0, contact.bias.x - clearance));
        // A row with a bounded impulse gives way; limits and couplings do not.
        for row in problem.rows.iter_mut().filter(|row| row.compliance > 0.0 || row.upper.is_finite()) {
            (row.lower, row.upper) = (0.0, 0.0);
        }
        refill(&mut self.zeros, problem.components().max(problem.dofs()), 0.0);
        self.newton.start(problem, &self.zeros[..problem.dofs()]);
        let solved = minimize(&mut self.newton, problem, PENALTY, &self.zeros[..problem.components()], &self.zeros, 4);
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

    /// Goes on from `solution` with the pushes. Its impulses stay, so what friction holds does not slip.
    pub fn separation(&mut self, problem: &mut Problem, solution: &Solution, pushes: &[f64]) -> (&[f64], f64) {
        let Self { newton, solved_rates, slips, contacts, .. } = self;
        newton.start(problem, &solution.velocities);
        solved_rates.clone_from(&newton.rates);
        let before = solved_rates.as_chunks::<3>().0;
        contacts.clone_from(&problem.contacts);
        slips.clear();
        let mut push = 0.0_f64;
        for ((contact, rate), own) in problem.contacts.iter_mut().zip(before).zip(pushes) {
            slips.push(contact.friction * (rate[1] + contact.bias.y).hypot(rate[2] + contact.bias.z));
            contact.bias.x -= own;
            push = push.max((-contact.bias.x - rate[0]).min(*own));
        }
        let opening = |newton: &Newton| {
            let changes = newton.rates.as_chunks::<3>().0.iter().zip(before).zip(pushes);
            changes.fold(0.0, |most, ((after, before), push)| (after[0] - before[0]).min(*push).max(most))
        };
        // A light part under a heavy one needs more than its own mass makes of the penalty.
        let solved = push > 0.0
            && minimize(newton, problem, PENALTY, &solution.impulses, slips, 2)
            && (opening(newton) > 0.5 * push || minimize(newton, problem, MAX_PENALTY, &solution.impulses, slips, 2));
        problem.contacts.clone_from(contacts);

        let changes = newton.rates.iter().zip(&*solved_rates).take(3 * contacts.len());
        let fastest = changes.fold(0.0, |most, (after, before)| (after - before).abs().max(most));
        if !(solved && fastest > 0.0) {
            return (&[], 0.0);
        }
        let share = (MAGNIFICATION * push / fastest).min(1.0);
        let opened = opening(newton);
        newton.velocities.iter_mut().zip(&solution.velocities).for_each(|(own, solved)| *own = (*own - solved) * share);
        (&newton.velocities, share * opened)
    }
}
