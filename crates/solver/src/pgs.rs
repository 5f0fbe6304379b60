//! Projected Gauss-Seidel on the exact law. It never forms J A⁻¹ Jᵀ: each constraint reads the
//! velocity through its own columns of J, and writes it through its own rows of A⁻¹ Jᵀ.

use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::{Problem, Solution, assign, larger, refill};
use nalgebra::{SMatrix, SVector, Vector2, Vector3};
use std::ops::Range;

/// Sweeps between two evaluations of the residual, each of which costs about as much as a sweep.
const CHECK_INTERVAL: usize = 10;

type Entry<const N: usize> = (usize, SVector<f64, N>);

pub(crate) struct Block<const N: usize> {
    columns: Range<usize>,
    responses: Range<usize>,
    /// This constraint's diagonal block of J A⁻¹ Jᵀ.
    pub delassus: SMatrix<f64, N, N>,
}

/// J and A⁻¹ Jᵀ for all constraints of `N` components, as (degree of freedom, values).
#[derive(Default)]
pub(crate) struct Operators<const N: usize> {
    pub blocks: Vec<Block<N>>,
    columns: Vec<Entry<N>>,
    responses: Vec<Entry<N>>,
    work: Vec<f64>,
}

impl<const N: usize> Operators<N> {
    fn clear(&mut self) {
        self.blocks.clear();
        self.columns.clear();
        self.responses.clear();
    }

    /// Makes a constraint of the columns that were pushed since the last one.
    fn close_block(&mut self, problem: &Problem) {
        let columns = self.blocks.last().map_or(0, |block| block.columns.end)..self.columns.len();
        let first_response = self.responses.len();
        let mut delassus = SMatrix::zeros();
        let owner = |entry: &Entry<N>| problem.dof_owners[entry.0];
        for side in self.columns[columns.clone()].chunk_by(|left, right| owner(left) == owner(right)) {
            let subsystem = &problem.subsystems[owner(&side[0])];
            let start = self.responses.len();
            self.responses.extend(subsystem.dofs.clone().map(|dof| (dof, SVector::zeros())));
            let responses = &mut self.responses[start..];
            for component in 0..N {
                refill(&mut self.work, subsystem.dofs.len(), 0.0);
                side.iter().for_each(|(dof, column)| self.work[dof - subsystem.dofs.start] += column[component]);
                problem.solve_subsystem(subsystem, &mut self.work);
                responses.iter_mut().zip(&self.work).for_each(|(response, &value)| response.1[component] = value);
            }
            for (dof, column) in side {
                delassus += column * responses[dof - subsystem.dofs.start].1.transpose();
            }
        }
        self.blocks.push(Block { columns, responses: first_response..self.responses.len(), delassus });
    }

    #[inline(always)]
    pub fn read(&self, block: &Block<N>, velocities: &[f64]) -> SVector<f64, N> {
        let columns = self.columns[block.columns.clone()].iter();
        columns.fold(SVector::zeros(), |sum, (dof, column)| sum + column * velocities[*dof])
    }

    #[inline(always)]
    pub fn write(&self, block: &Block<N>, change: &SVector<f64, N>, velocities: &mut [f64]) {
        if *change != SVector::<f64, N>::zeros() {
            for (dof, response) in &self.responses[block.responses.clone()] {
                velocities[*dof] += response.dot(change);
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Pgs {
    pub contacts: Operators<3>,
    pub rows: Operators<1>,
    couples: Operators<3>,
}

impl Pgs {
    /// Returns the residual. `evaluation` must hold the motion of the starting impulses.
    pub fn solve(
        &mut self,
        problem: &Problem,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64 {
        self.prepare(problem);
        assign(&mut solution.velocities, &evaluation.velocities);
        loop {
            let change = self.sweep(problem, solution);
            progress.iterations += 1;
            progress.show(&solution.impulses);
            // Stopping as soon as the tolerance is met would leave the same error at every step: creep.
            if change < 1e-3 * progress.tolerance
                || progress.iterations.is_multiple_of(CHECK_INTERVAL)
                || progress.exhausted()
            {
                let residual = evaluation.of(problem, &solution.impulses);
                if progress.should_stop(residual) {
                    assign(&mut solution.velocities, &evaluation.velocities);
                    return residual;
                }
            }
        }
    }

    pub fn prepare(&mut self, problem: &Problem) {
        self.contacts.clear();
        for contact in &problem.contacts {
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                problem.for_each_axis(contact.ports[side], |dof, axis| {
                    self.contacts.columns.push((dof, contact.frame.tr_mul(&axis.at(&contact.arms[side])) * sign));
                });
            }
            self.contacts.close_block(problem);
        }
        self.rows.clear();
        for row in &problem.rows {
            for side in &row.sides {
                problem
                    .for_each_coefficient(side, |dof, coefficient| self.rows.columns.push((dof, [coefficient].into())));
            }
            self.rows.close_block(problem);
        }
        self.couples.clear();
        for couple in &problem.couples {
            problem.for_each_couple_column(couple, |dof, column| self.couples.columns.push((dof, column)));
            self.couples.close_block(problem);
        }
    }

    /// Returns the largest change that any constraint made to its own velocity, in m/s.
    fn sweep(&self, problem: &Problem, solution: &mut Solution) -> f64 {
        let velocities = &mut solution.velocities;
        let (contact_impulses, row_impulses) = problem.split_mut(&mut solution.impulses);
        let mut largest = 0.0;
        for ((row, block), impulse) in problem.rows.iter().zip(&self.rows.blocks).zip(row_impulses) {
            let gap = self.rows.read(block, velocities).x + row.bias + row.compliance * *impulse;
            let change = row.clamp(*impulse - divide(gap, block.delassus.x + row.compliance)) - *impulse;
            self.rows.write(block, &[change].into(), velocities);
            *impulse += change;
            largest = larger(largest, block.delassus.x * change.abs());
        }
        for ((contact, block), impulse) in problem.contacts.iter().zip(&self.contacts.blocks).zip(contact_impulses) {
            let old = Vector3::from(*impulse);
            let delassus = &block.delassus;
            let gap = self.contacts.read(block, velocities) + contact.bias + contact.compliances().component_mul(&old);
            let new = coulomb_step(delassus, contact.compliance, contact.friction, &old, &gap);
            self.contacts.write(block, &(new - old), velocities);
            *impulse = new.into();
            largest = larger(largest, (delassus * (new - old)).amax());
        }
        let (contact_impulses, couple_impulses) = problem.split_couples(&mut solution.impulses);
        for ((couple, block), impulse) in problem.couples.iter().zip(&self.couples.blocks).zip(couple_impulses) {
            let old = Vector3::from(*impulse);
            let gap = self.couples.read(block, velocities) + couple.bias;
            let new = couple.step(&block.delassus, &old, &gap, couple.load(contact_impulses));
            self.couples.write(block, &(new - old), velocities);
            *impulse = new.into();
            largest = larger(largest, (block.delassus * (new - old)).amax());
        }
        largest
    }
}

/// A contact's next impulse, from its block of J A⁻¹ Jᵀ and its present impulse and w.
#[inline(always)]
pub(crate) fn coulomb_step(
    delassus: &SMatrix<f64, 3, 3>,
    compliance: [f64; 2],
    friction: f64,
    old: &Vector3<f64>,
    gap: &Vector3<f64>,
) -> Vector3<f64> {
    let normal = larger(0.0, old.x - divide(gap.x, delassus.m11 + compliance[0]));
    // Friction sees the slip that the new normal impulse leaves.
    let slip = gap.yz() + Vector2::new(delassus.m21, delassus.m31) * (normal - old.x);
    let trial = old.yz() - slip * divide(1.0, larger(delassus.m22, delassus.m33) + compliance[1]);
    crate::maps::strict(&Vector3::new(normal, trial.x, trial.y), friction)
}

/// A direction in which nothing can move takes no step.
#[inline(always)]
fn divide(gap: f64, mobility: f64) -> f64 {
    if mobility > 0.0 { gap / mobility } else { 0.0 }
}
