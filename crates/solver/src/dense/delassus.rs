//! W = J A⁻¹ Jᵀ. With A = Lᵀ D L and Y = L⁻ᵀ Jᵀ, it is Yᵀ D⁻¹ Y.

use super::rows::{add_row, scaled_row};
use crate::problem::Kind;
use crate::{Problem, refill};
use fearless_simd::Simd;

/// Its matrices have rows of the width N that they were last assembled with.
#[derive(Default)]
pub(super) struct Delassus {
    /// Y and D⁻¹ Y, a row for each degree of freedom; and those that any constraint reaches.
    reduced: Vec<f64>,
    scaled: Vec<f64>,
    is_reached: Vec<bool>,
    reached: Vec<usize>,
    matrix: Vec<f64>,
}

impl Delassus {
    #[inline(always)]
    pub fn rows<const N: usize>(&self) -> &[[f64; N]] {
        &self.matrix.as_chunks().0[..N]
    }

    /// Returns J v for the free velocities.
    #[inline(always)]
    pub fn assemble<S: Simd, const N: usize>(&mut self, simd: S, problem: &Problem) -> [f64; N] {
        self.fill_jacobian::<N>(problem);
        let mut rates = [0.0; N];
        for ((row, &velocity), &is_reached) in
            self.reduced.as_chunks().0.iter().zip(&problem.free).zip(&self.is_reached)
        {
            if is_reached {
                add_row(simd, &mut rates, velocity, row);
            }
        }
        self.reduce::<S, N>(simd, problem);
        self.reached.clear();
        self.reached.extend((0..problem.dofs()).filter(|&dof| self.is_reached[dof]));
        self.matrix.resize(self.matrix.len().max(N * N), 0.0);
        let reduced = &self.reduced.as_chunks::<N>().0[..problem.dofs()];
        let scaled = &self.scaled.as_chunks().0[..problem.dofs()];
        for (index, row) in self.matrix.as_chunks_mut::<N>().0[..problem.components().min(N)].iter_mut().enumerate() {
            let mut sum = [0.0; N];
            for &dof in &self.reached {
                add_row(simd, &mut sum, reduced[dof][index], &scaled[dof]);
            }
            *row = sum;
        }
        rates
    }

    #[inline(always)]
    fn fill_jacobian<const N: usize>(&mut self, problem: &Problem) {
        refill(&mut self.reduced, N * problem.dofs(), 0.0);
        refill(&mut self.is_reached, problem.dofs(), false);
        let jacobian = self.reduced.as_chunks_mut::<N>().0;
        let is_reached = &mut self.is_reached[..];
        for (contact, first) in problem.contacts.iter().zip((0..).step_by(3)) {
            for (side, frame) in [contact.frame, -contact.frame].iter().enumerate() {
                let Some((subsystem, chain)) = problem.chain(contact.ports[side]) else { continue };
                for (dof, axis) in chain.iter() {
                    let dof = subsystem.dofs.start + dof;
                    let column = frame.tr_mul(&axis.at(&contact.arms[side]));
                    jacobian[dof][first..first + 3].iter_mut().zip(&column).for_each(|(entry, part)| *entry += part);
                    is_reached[dof] = true;
                }
            }
        }
        for (row, index) in problem.rows.iter().zip(3 * problem.contacts.len()..) {
            for side in &row.sides {
                problem.for_each_coefficient(side, |dof, value| {
                    (jacobian[dof][index], is_reached[dof]) = (jacobian[dof][index] + value, true)
                });
            }
        }
        for (couple, first) in problem.couples.iter().zip((problem.first_couple()..).step_by(3)) {
            problem.for_each_couple_column(couple, |dof, column| {
                jacobian[dof][first..first + 3].iter_mut().zip(&column).for_each(|(entry, part)| *entry += part);
            });
        }
    }

    /// Turns Jᵀ into Y. A free body's L is the identity.
    #[inline(always)]
    fn reduce<S: Simd, const N: usize>(&mut self, simd: S, problem: &Problem) {
        self.scaled.resize(self.scaled.len().max(N * problem.dofs()), 0.0);
        let (reduced, scaled) = (self.reduced.as_chunks_mut::<N>().0, self.scaled.as_chunks_mut::<N>().0);
        for subsystem in &problem.subsystems {
            let dofs = || subsystem.dofs.clone();
            let reduced = &mut reduced[dofs()];
            let scaled = &mut scaled[dofs()];
            let is_reached = &mut self.is_reached[dofs()];
            match &subsystem.kind {
                Kind::Tree(topology) => {
                    let factor = &problem.factors[subsystem.entries.clone()];
                    for dof in (0..topology.dofs()).rev() {
                        let Some((&pivot, ratios)) = factor[topology.row(dof)].split_last().filter(|_| is_reached[dof])
                        else {
                            continue;
                        };
                        let own = reduced[dof];
                        for (ratio, &ancestor) in ratios.iter().zip(topology.columns(dof)) {
                            add_row(simd, &mut reduced[ancestor], -ratio, &own);
                            is_reached[ancestor] = true;
                        }
                        scaled[dof] = scaled_row(simd, pivot, &own);
                    }
                }
                Kind::Body(index) => {
                    let body = &problem.bodies[*index];
                    for axis in 0..3 {
                        (scaled[axis], scaled[3 + axis]) =
                            (scaled_row(simd, body.inverse_mass, &reduced[axis]), [0.0; N]);
                        for other in 0..3 {
                            add_row(
                                simd,
                                &mut scaled[3 + axis],
                                body.inverse_inertia[(axis, other)],
                                &reduced[3 + other],
                            );
                        }
                    }
                    is_reached.fill(true);
                }
                Kind::Sparse(_) => unreachable!("a general block takes another route"),
            }
        }
    }
}
