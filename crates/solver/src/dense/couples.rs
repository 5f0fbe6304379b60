//! The couples' part of the sweeps and Newton steps on a small problem.

use super::iterate::Iterate;
use super::rows::{Equation, WIDTH};
use crate::Problem;
use crate::canal::regularization;
use crate::problem::couple::Trial;
use fearless_simd::Simd;
use nalgebra::{Matrix3, Vector3};

fn triple(values: &[f64], first: usize) -> Vector3<f64> {
    Vector3::from_column_slice(&values[first..first + 3])
}

impl<S: Simd, const N: usize> Iterate<S, N> {
    #[inline(never)]
    pub fn sweep_couples(&mut self, problem: &Problem, delassus: &[[f64; N]]) {
        for (couple, first) in problem.couples.iter().zip((problem.first_couple()..).step_by(3)) {
            let block = Matrix3::from_fn(|row, column| delassus[first + row][first + column]);
            let old = triple(&self.impulses, first);
            let gap = triple(&self.rates, first) + couple.bias;
            let new = couple.step(&block, &old, &gap, couple.load(self.impulses.as_chunks().0));
            (0..3).for_each(|axis| self.set(delassus, first + axis, new[axis]));
        }
    }

    /// Turns the last of `equations`, which hold their rows of W, into the couples' law with its modes at `start`.
    /// `unknowns` are the components of all equations. Returns whether no couple follows its load.
    #[inline(never)]
    pub fn linearize_couples(
        &self,
        start: &Self,
        problem: &Problem,
        share: f64,
        unknowns: &[usize],
        equations: &mut [Equation],
    ) -> bool {
        let corner = equations.len() - unknowns.len();
        let mut is_definite = true;
        let places = (equations.len() - 3 * problem.couples.len()..).step_by(3);
        for (couple, place) in problem.couples.iter().zip(places) {
            let first = unknowns[place - corner];
            let mut trial_load = 0.0;
            let mut load = 0.0;
            for index in couple.contacts.clone() {
                let contact = &problem.contacts[index];
                let [own, other] = problem.contact_mobilities[index];
                let impulse = start.impulses[3 * index];
                let compliance = contact.compliance[0];
                let gap = start.rates[3 * index] + contact.bias.x + compliance * impulse;
                trial_load += (impulse - gap / (own + other + compliance)).max(0.0);
                load += self.impulses[3 * index];
            }
            let present = |own: &Self| [triple(&own.impulses, first), triple(&own.rates, first) + couple.bias];
            let [impulse, gap] = present(start);
            let trial = Trial { argument: impulse - gap / couple.mobility(), load: trial_load };
            let lines = couple.lines(&trial, present(self), load, regularization(share, couple.mobility(), load));

            let rows = [equations[place], equations[place + 1], equations[place + 2]];
            for (line, equation) in lines.iter().zip(&mut equations[place..]) {
                let weights = line.direction * line.rate;
                for (column, &unknown) in (corner..).zip(unknowns) {
                    let bears = unknown.is_multiple_of(3) && couple.contacts.contains(&(unknown / 3));
                    let rate = weights.x * rows[0][column] + weights.y * rows[1][column] + weights.z * rows[2][column];
                    equation[column] = if bears { rate - line.load } else { rate };
                }
                (0..3).for_each(|axis| equation[place + axis] += line.own * line.direction[axis]);
                equation[WIDTH - 1] = line.side;
                is_definite &= line.load == 0.0;
            }
        }
        is_definite
    }
}
