//! The residual from its definition, with dense matrices and none of the solvers' code.

use super::Step;
use crate::random::{Audit, Fault};
use stiction::StepProblem;
use stiction::nalgebra::{DMatrix, DVector, Vector3};
use stiction::solver::Sparse;

/// Compares the report with the step's problem, if that was kept. A divided step keeps only its last sub-step's.
pub fn check_residual(step: &Step<'_>, audit: &mut Audit) {
    let report = step.report;
    let Some(problem) = step.simulation.problem().filter(|_| report.substeps == 1) else { return };
    let (residual, size) = residual(problem);
    let rounding = 1e-8 * (1.0 + size) + 1e-3 * residual;
    // On a skin, d is the mean of three nodes', which is up to three times the point's own.
    let most = if step.scene.builder.flexibles.is_empty() { residual } else { 3.0 * residual };
    let is_honest = (residual - rounding..=most + rounding).contains(&report.residual)
        && report.converged() == (report.residual <= report.tolerance);
    if !is_honest {
        let words = format!("{:?} at {:e}, but the residual is {residual:e}", report.outcome, report.residual);
        audit.fault(Fault::Residual, words);
    }
}

fn dense(sparse: &Sparse) -> DMatrix<f64> {
    let mut matrix = DMatrix::zeros(sparse.rows(), sparse.columns());
    sparse.entries().for_each(|(row, column, value)| matrix[(row, column)] += value);
    matrix
}

/// maxᵢ dᵢ ‖λᵢ − T(λᵢ − wᵢ / (dᵢ + Rᵢ))‖, and the size of the terms that cancel in it. No constraint may have both sides on one tree.
fn residual(step: &StepProblem) -> (f64, f64) {
    let problem = &step.problem;
    let impulses = DVector::from_column_slice(&step.solution.impulses);
    let mass = dense(&problem.mass_matrix()).cholesky().expect("A is positive definite");
    let jacobian = dense(&problem.jacobian());
    let responses = mass.solve(&jacobian.transpose());
    let rates = &jacobian * (mass.solve(&DVector::from_vec(problem.momentum())) + &responses * &impulses);
    let mobility = |row: usize| jacobian.row(row).tr_dot(&responses.column(row));
    let mut worst: f64 = 0.0;
    for (index, contact) in problem.contacts().iter().enumerate() {
        let mobility = (0..3).map(|axis| mobility(3 * index + axis)).sum::<f64>() / 3.0;
        let impulse: Vector3<f64> = impulses.fixed_rows::<3>(3 * index).into();
        let mut trial = Vector3::from_fn(|axis, _| {
            let compliance = contact.compliance[axis.min(1)];
            let gap = rates[3 * index + axis] + contact.bias[axis] + compliance * impulse[axis];
            impulse[axis] - gap / (mobility + compliance)
        });
        trial.x = trial.x.max(0.0);
        let share = (contact.friction * trial.x / trial.yz().norm()).min(1.0);
        worst = worst.max(mobility * (impulse - Vector3::new(trial.x, share * trial.y, share * trial.z)).norm());
    }
    for (index, row) in (3 * problem.contacts().len()..).zip(problem.rows()) {
        let mobility = mobility(index);
        let impulse = impulses[index];
        let trial = impulse - (rates[index] + row.bias + row.compliance * impulse) / (mobility + row.compliance);
        worst = worst.max(mobility * (impulse - trial.clamp(row.lower, row.upper)).abs());
    }
    (worst, (jacobian.abs() * (responses.abs() * impulses.abs())).amax())
}
