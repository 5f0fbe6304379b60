//! A problem in its impulses alone: w = N λ + q, with N = J A⁻¹ Jᵀ + R and q = J A⁻¹ b + e.

use super::laws::Laws;
use super::norm;
use crate::operators::PortBuffers;
use crate::{Problem, Sparse, add_scaled};
use std::cell::RefCell;

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    /// N is never formed.
    Structured(&'a Problem),
    /// N itself, which need not be symmetric.
    Local(&'a Sparse),
}

pub(super) struct Dual<'a> {
    pub form: Form<'a>,
    pub laws: Laws,
    /// q.
    pub free: Vec<f64>,
    /// e; for a local problem, q.
    pub biases: Vec<f64>,
    work: RefCell<(PortBuffers, Vec<f64>)>,
}

impl<'a> Dual<'a> {
    pub fn of_problem(problem: &'a Problem) -> Self {
        let biases = problem.biases();
        let mut ports = PortBuffers::default();
        let mut free = vec![0.0; biases.len()];
        problem.apply_jacobian(&problem.free, &mut ports, &mut free);
        add_scaled(&mut free, 1.0, &biases);
        let work = RefCell::new((ports, vec![0.0; problem.dofs()]));
        Self { form: Form::Structured(problem), laws: Laws::of_problem(problem), free, biases, work }
    }

    pub fn of_local(delassus: &'a Sparse, free: &[f64], frictions: &[f64]) -> Self {
        let mobility =
            |contact: usize| (3 * contact..3 * contact + 3).map(|row| delassus.at(row, row)).sum::<f64>() / 3.0;
        // A contact that cannot move may have any scale.
        let mobilities = (0..frictions.len()).map(mobility).map(|mobility| if mobility > 0.0 { mobility } else { 1.0 });
        let laws = Laws::of_contacts(frictions, mobilities);
        Self { form: Form::Local(delassus), laws, free: free.into(), biases: free.into(), work: RefCell::default() }
    }

    pub fn len(&self) -> usize {
        self.free.len()
    }

    pub fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.len()]
    }

    /// product ← N x.
    pub fn multiply(&self, x: &[f64], product: &mut [f64]) {
        match self.form {
            Form::Local(delassus) => delassus.multiply(x, product),
            Form::Structured(problem) => {
                let (ports, velocities) = &mut *self.work.borrow_mut();
                problem.apply_transpose(x, ports, velocities);
                problem.solve_mass(velocities);
                problem.apply_jacobian(velocities, ports, product);
                for (product, (compliance, x)) in product.iter_mut().zip(self.laws.compliances.iter().zip(x)) {
                    *product += compliance * x;
                }
            }
        }
    }

    /// gaps ← N λ + q.
    pub fn gaps(&self, impulses: &[f64], gaps: &mut [f64]) {
        self.multiply(impulses, gaps);
        add_scaled(gaps, 1.0, &self.free);
    }

    /// ‖Jᵀx‖; or ‖x‖, where there is no J.
    pub fn force_norm(&self, x: &[f64]) -> f64 {
        let Form::Structured(problem) = self.form else { return norm(x) };
        let (ports, forces) = &mut *self.work.borrow_mut();
        problem.apply_transpose(x, ports, forces);
        norm(forces)
    }
}
