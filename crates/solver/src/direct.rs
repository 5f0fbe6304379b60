//! A few rows and no contact, as on a robot in free motion: Newton's method on J A⁻¹ Jᵀ itself, which
//! needs none of the set-up of a Hessian in joint space.

use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::{Problem, Solution, assign, refill};

pub(crate) const MAX_ROWS: usize = 12;
const MAX_STEPS: usize = 3;
/// This share of a row's inverse mass is added to its pivot, in case rows are redundant.
const REGULARIZATION: f64 = 1e-10;

#[derive(Default)]
pub(crate) struct Direct {
    /// A⁻¹ Jᵀ, one row's column after another.
    responses: Vec<f64>,
    impulses: Vec<f64>,
}

impl Direct {
    /// `evaluation` holds the motion of the starting impulses. Returns the residual if it meets the
    /// tolerance; otherwise `solution` is as it was.
    pub fn solve(
        &mut self,
        problem: &Problem,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> Option<f64> {
        let (rows, dofs, mut delassus) = (&problem.rows, problem.dofs(), [[0.0; MAX_ROWS]; MAX_ROWS]);
        refill(&mut self.responses, rows.len() * dofs, 0.0);
        for (index, response) in self.responses.chunks_exact_mut(dofs).enumerate() {
            rows[index]
                .sides
                .iter()
                .for_each(|side| problem.for_each_coefficient(side, |dof, value| response[dof] += value));
            problem.solve_mass(response);
            for (other, row) in rows[..=index].iter().enumerate() {
                let mut sum = 0.0;
                row.sides
                    .iter()
                    .for_each(|side| problem.for_each_coefficient(side, |dof, value| sum += value * response[dof]));
                (delassus[index][other], delassus[other][index]) = (sum, sum);
            }
        }
        assign(&mut self.impulses, &solution.impulses);
        for _ in 0..MAX_STEPS {
            progress.factorizations += 1;
            self.step(problem, &delassus, &evaluation.rates)?;
            let residual = evaluation.of(problem, &self.impulses);
            if residual <= progress.tolerance {
                progress.iterations += 1;
                solution.impulses.copy_from_slice(&self.impulses);
                progress.show(&solution.impulses);
                solution.velocities.copy_from_slice(&evaluation.velocities);
                return Some(residual);
            }
        }
        None
    }

    /// Rows that press on a bound go there, and the others are solved for w = 0 by elimination.
    fn step(&mut self, problem: &Problem, delassus: &[[f64; MAX_ROWS]; MAX_ROWS], rates: &[f64]) -> Option<()> {
        let (count, mut matrix, mut changes) =
            (problem.rows.len().min(MAX_ROWS), [[0.0; MAX_ROWS]; MAX_ROWS], [0.0; MAX_ROWS]);
        for (index, row) in problem.rows[..count].iter().enumerate() {
            let (impulse, pivot) =
                (self.impulses[index], delassus[index][index] * (1.0 + REGULARIZATION) + row.compliance);
            let gap = rates[index] + row.bias + row.compliance * impulse;
            let trial = impulse - gap / pivot;
            if row.lower < trial && trial < row.upper {
                matrix[index] = delassus[index];
                (matrix[index][index], changes[index]) = (pivot, -gap);
            } else {
                (matrix[index][index], changes[index]) = (1.0, row.clamp(trial) - impulse);
            }
        }
        for pivot in 0..count {
            let (own, inverse) =
                (matrix[pivot], Some(1.0 / matrix[pivot][pivot]).filter(|inverse| inverse.is_finite())?);
            for row in (0..count).filter(|&row| row != pivot) {
                let ratio = matrix[row][pivot] * inverse;
                (pivot..count).for_each(|column| matrix[row][column] -= ratio * own[column]);
                changes[row] -= ratio * changes[pivot];
            }
        }
        for (index, (impulse, row)) in self.impulses.iter_mut().zip(&problem.rows).enumerate() {
            *impulse = row.clamp(*impulse + changes[index] / matrix[index][index]);
        }
        Some(())
    }
}
