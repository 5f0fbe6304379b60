//! The one residual by which every solver is judged.

use crate::maps::strict;
use crate::operators::PortBuffers;
use crate::{Problem, add_scaled, larger};
use nalgebra::Vector3;

/// The residual of `impulses`, given the rates J v(λ) that they cause. Infinite if any is not finite.
pub(crate) fn residual(problem: &Problem, impulses: &[f64], rates: &[f64]) -> f64 {
    let ((contact_impulses, row_impulses), (contact_rates, row_rates)) =
        (problem.split(impulses), problem.split(rates));
    // Comparisons skip NaN, but a sum does not.
    let (mut largest, mut sum) = (0.0, 0.0);
    let contacts = problem.contacts.iter().zip(&problem.contact_mobilities);
    for ((contact, [first, second]), (&impulse, &rate)) in contacts.zip(contact_impulses.iter().zip(contact_rates)) {
        // Scaled by d, so that a rigid contact needs no division: T(d x) = d T(x).
        let (mobility, impulse) = (first + second, Vector3::from(impulse));
        let mut gap = Vector3::from(rate) + contact.bias;
        if contact.compliance != [0.0; 2] {
            let compliance = contact.compliances();
            gap = (gap + compliance.component_mul(&impulse)).component_div(&compliance.add_scalar(mobility)) * mobility;
        }
        let scaled = impulse * mobility;
        let squared = (scaled - strict(&(scaled - gap), contact.friction)).norm_squared();
        (largest, sum) = (larger(largest, squared), sum + squared + gap.x);
    }
    let rows = problem.rows.iter().zip(&problem.row_mobilities);
    for ((row, [first, second]), (impulse, rate)) in rows.zip(row_impulses.iter().zip(row_rates)) {
        let (mobility, gap) = (first + second, rate + row.bias + row.compliance * impulse);
        let squared = (mobility * (impulse - row.clamp(impulse - gap / (mobility + row.compliance)))).powi(2);
        (largest, sum) = (larger(largest, squared), sum + squared);
    }
    if sum.is_finite() { largest.sqrt() } else { f64::INFINITY }
}

/// The motion that a set of impulses causes.
#[derive(Default)]
pub(crate) struct Evaluation {
    /// v(λ) = A⁻¹(b + Jᵀλ).
    pub velocities: Vec<f64>,
    /// J v(λ).
    pub rates: Vec<f64>,
    pub ports: PortBuffers,
}

impl Evaluation {
    /// Evaluates `impulses`, and returns their residual.
    pub fn of(&mut self, problem: &Problem, impulses: &[f64]) -> f64 {
        self.velocities.resize(problem.dofs(), 0.0);
        self.rates.resize(problem.components(), 0.0);
        if impulses.iter().all(|&impulse| impulse == 0.0) {
            self.velocities.copy_from_slice(&problem.free);
        } else {
            problem.apply_transpose(impulses, &mut self.ports, &mut self.velocities);
            problem.solve_mass(&mut self.velocities);
            add_scaled(&mut self.velocities, 1.0, &problem.free);
        }
        problem.apply_jacobian(&self.velocities, &mut self.ports, &mut self.rates);
        residual(problem, impulses, &self.rates)
    }
}
