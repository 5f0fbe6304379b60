//! The one residual by which every solver is judged.

use crate::maps::strict;
use crate::operators::{PortBuffers, contact_rates};
use crate::{CONTACTS_PER_TASK, Contact, Couple, Problem, Row, add_scaled, larger};
use nalgebra::Vector3;
use rayon::prelude::*;

/// The largest squared violation, and a sum of all. Comparisons skip NaN, but a sum does not.
type Worst = (f64, f64);

#[inline(always)]
fn of_contacts(contacts: &[Contact], mobilities: &[[f64; 2]], impulses: &[[f64; 3]], rates: &[[f64; 3]]) -> Worst {
    let (mut largest, mut sum) = (0.0, 0.0);
    for ((contact, [first, second]), (&impulse, &rate)) in
        contacts.iter().zip(mobilities).zip(impulses.iter().zip(rates))
    {
        // Scaled by d, so that a rigid contact needs no division: T(d x) = d T(x).
        let mobility = first + second;
        let impulse = Vector3::from(impulse);
        let mut gap = Vector3::from(rate) + contact.bias;
        if contact.compliance != [0.0; 2] {
            let compliance = contact.compliances();
            gap = (gap + compliance.component_mul(&impulse)).component_div(&compliance.add_scalar(mobility)) * mobility;
        }
        let scaled = impulse * mobility;
        let squared = (scaled - strict(&(scaled - gap), contact.friction)).norm_squared();
        (largest, sum) = (larger(largest, squared), sum + squared + gap.x);
    }
    (largest, sum)
}

/// A couple's squared violation, and a number that is NaN if any of its terms is. `impulses` are those of all constraints.
#[inline(always)]
fn of_couple(problem: &Problem, couple: &Couple, impulses: &[f64], impulse: [f64; 3], rate: [f64; 3]) -> (f64, f64) {
    let scaled = Vector3::from(impulse) * couple.mobility();
    let trial = scaled - Vector3::from(rate) - couple.bias;
    let load = couple.load(problem.split(impulses).0) * couple.mobility();
    ((scaled - couple.clip(&trial, load)).norm_squared(), trial.x)
}

fn of_couples(problem: &Problem, (mut largest, mut sum): Worst, impulses: &[f64], rates: &[f64]) -> Worst {
    let own = problem.of_couples(impulses).iter().zip(problem.of_couples(rates));
    for (couple, (&impulse, &rate)) in problem.couples.iter().zip(own) {
        let (squared, witness) = of_couple(problem, couple, impulses, impulse, rate);
        (largest, sum) = (larger(largest, squared), sum + squared + witness);
    }
    (largest, sum)
}

/// A row's squared violation.
#[inline(always)]
fn of_row(row: &Row, [first, second]: &[f64; 2], impulse: f64, rate: f64) -> f64 {
    let mobility = first + second;
    let gap = rate + row.bias + row.compliance * impulse;
    (mobility * (impulse - row.clamp(impulse - gap / (mobility + row.compliance)))).powi(2)
}

/// Takes in the rows and the couples, and gives the residual. `impulses` and `rates` are those of all constraints.
#[inline(always)]
fn with_rows(problem: &Problem, worst: Worst, impulses: &[f64], rates: &[f64]) -> f64 {
    let (mut largest, mut sum) =
        if problem.couples.is_empty() { worst } else { of_couples(problem, worst, impulses, rates) };
    let (impulses, rates) = (problem.split(impulses).1, problem.split(rates).1);
    for ((row, mobilities), (&impulse, &rate)) in
        problem.rows.iter().zip(&problem.row_mobilities).zip(impulses.iter().zip(rates))
    {
        let squared = of_row(row, mobilities, impulse, rate);
        (largest, sum) = (larger(largest, squared), sum + squared);
    }
    if sum.is_finite() { largest.sqrt() } else { f64::INFINITY }
}

/// The residual of `impulses`, given the rates J v(λ) that they cause. Infinite if any is not finite.
pub(crate) fn residual(problem: &Problem, impulses: &[f64], rates: &[f64]) -> f64 {
    let (contact_impulses, contact_rates) = (problem.split(impulses).0, problem.split(rates).0);
    let worst = of_contacts(&problem.contacts, &problem.contact_mobilities, contact_impulses, contact_rates);
    with_rows(problem, worst, impulses, rates)
}

impl Problem {
    /// The constraint that has the [residual](Self::residual), if any is violated: a contact's index, or the number of
    /// contacts plus a row's. A couple stands for its first contact.
    pub fn worst_constraint(&self, impulses: &[f64]) -> Option<usize> {
        let mut evaluation = Evaluation::default();
        evaluation.of(self, impulses);
        let (contact_impulses, row_impulses) = self.split(impulses);
        let (contact_rates, row_rates) = self.split(&evaluation.rates);
        let contacts = (0..self.contacts.len()).map(|index| {
            let contact = &self.contacts[index..=index];
            let mobilities = &self.contact_mobilities[index..];
            (index, of_contacts(contact, mobilities, &contact_impulses[index..], &contact_rates[index..]).0)
        });
        let rows = self.rows.iter().enumerate().map(|(index, row)| {
            let squared = of_row(row, &self.row_mobilities[index], row_impulses[index], row_rates[index]);
            (self.contacts.len() + index, squared)
        });
        let own = self.of_couples(impulses).iter().zip(self.of_couples(&evaluation.rates));
        let couples = self.couples.iter().zip(own).map(|(couple, (&impulse, &rate))| {
            (couple.contacts.start, of_couple(self, couple, impulses, impulse, rate).0)
        });
        let violated = contacts.chain(rows).chain(couples).filter(|&(_, squared)| squared > 0.0);
        violated.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }
}

/// The motion that a set of impulses causes.
#[derive(Default)]
pub(crate) struct Evaluation {
    /// v(λ) = A⁻¹(b + Jᵀλ).
    pub velocities: Vec<f64>,
    /// J v(λ).
    pub rates: Vec<f64>,
    pub ports: PortBuffers,
    /// Whether to split the contacts over the current rayon pool.
    pub parallel: bool,
}

impl Evaluation {
    /// Finds the velocities alone.
    #[inline(always)]
    pub fn move_by(&mut self, problem: &Problem, impulses: &[f64]) {
        self.velocities.resize(problem.dofs(), 0.0);
        if impulses.iter().all(|&impulse| impulse == 0.0) {
            self.velocities.copy_from_slice(&problem.free);
        } else {
            problem.apply_transpose(impulses, &mut self.ports, &mut self.velocities);
            problem.solve_mass(&mut self.velocities);
            add_scaled(&mut self.velocities, 1.0, &problem.free);
        }
    }

    /// Evaluates `impulses`, and returns their residual.
    pub fn of(&mut self, problem: &Problem, impulses: &[f64]) -> f64 {
        self.move_by(problem, impulses);
        self.rates.resize(problem.components(), 0.0);
        if !self.parallel {
            problem.apply_jacobian(&self.velocities, &mut self.ports, &mut self.rates);
            return residual(problem, impulses, &self.rates);
        }
        problem.port_twists(&self.velocities, &mut self.ports.twists);
        let twists = &self.ports.twists;
        let contact_impulses = problem.split(impulses).0;
        let (rates, row_rates) = problem.split_mut(&mut self.rates);
        let chunks = rates.par_chunks_mut(CONTACTS_PER_TASK).enumerate().map(|(chunk, rates)| {
            let first = chunk * CONTACTS_PER_TASK;
            contact_rates(&problem.contacts[first..], twists, rates);
            of_contacts(
                &problem.contacts[first..],
                &problem.contact_mobilities[first..],
                &contact_impulses[first..],
                rates,
            )
        });
        let worst = chunks.reduce(|| (0.0, 0.0), |first, second| (larger(first.0, second.0), first.1 + second.1));
        problem.row_rates(&self.velocities, twists, row_rates);
        with_rows(problem, worst, impulses, &self.rates)
    }
}

impl Problem {
    /// The largest violation of any constraint's law by `impulses` and the velocity that they cause,
    /// in m/s (rad/s on joint rows): maxᵢ dᵢ ‖λᵢ − T(λᵢ − wᵢ / (dᵢ + Rᵢ))‖. Here d is a constraint's
    /// inverse mass, and T clamps the normal impulse and then shortens the tangential one to the cone.
    pub fn residual(&self, impulses: &[f64]) -> f64 {
        Evaluation::default().of(self, impulses)
    }
}
