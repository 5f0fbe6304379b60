//! Rows of a fixed width, whose loops unroll into vector instructions, and Gauss's elimination on them.

use crate::route::MAX_COMPONENTS;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

/// That of an equation: the most unknowns, and then the right-hand side.
pub(super) const WIDTH: usize = MAX_COMPONENTS + 1;
/// Rows are exchanged only for a pivot that is this many times larger.
const BETTER_PIVOT: f64 = 8.0;

pub(super) type Equation = [f64; WIDTH];

/// target ← target + factor · source, from the four at `first` on.
#[inline(always)]
pub(super) fn add_tail<S: Simd>(simd: S, target: &mut [f64], factor: f64, source: &[f64], first: usize) {
    for (own, other) in target.as_chunks_mut().0[first..].iter_mut().zip(&source.as_chunks().0[first..]) {
        *own = f64x4::load_array_ref(simd, other).mul_add(factor, f64x4::load_array_ref(simd, own)).to_array();
    }
}

#[inline(always)]
pub(super) fn add_row<S: Simd, const N: usize>(simd: S, target: &mut [f64; N], factor: f64, source: &[f64; N]) {
    add_tail(simd, target, factor, source, 0);
}

#[inline(always)]
pub(super) fn scaled_row<S: Simd, const N: usize>(simd: S, factor: f64, source: &[f64; N]) -> [f64; N] {
    let mut row = *source;
    for own in row.as_chunks_mut().0 {
        *own = (f64x4::load_array_ref(simd, own) * factor).to_array();
    }
    row
}

/// Linear equations that fill the lower right corner of a matrix, so that what is left of a row always ends with it.
pub(super) struct System {
    pub equations: Box<[Equation; MAX_COMPONENTS]>,
    /// The inverses of the pivots, and then the answer.
    values: Equation,
}

impl Default for System {
    fn default() -> Self {
        Self { equations: Box::new([[0.0; WIDTH]; MAX_COMPONENTS]), values: [0.0; WIDTH] }
    }
}

impl System {
    /// The unknowns of the equations from `first` on, or `None` if they are singular. Those that are `definite` need no pivoting.
    pub fn solve(&mut self, first: usize, is_definite: bool) -> Option<&[f64]> {
        dispatch!(Level::new(), simd => self.eliminate(simd, first, is_definite))?;
        let Self { equations, values } = self;
        let mut sides = [0.0; WIDTH];
        (first..MAX_COMPONENTS).for_each(|row| sides[row] = equations[row][WIDTH - 1]);
        for pivot in (first..MAX_COMPONENTS).rev() {
            let value = values[pivot] * sides[pivot];
            values[pivot] = value;
            sides[first..pivot].iter_mut().zip(&equations[first..]).for_each(|(side, row)| *side -= row[pivot] * value);
        }
        Some(&values[first..MAX_COMPONENTS])
    }

    #[inline(always)]
    fn eliminate<S: Simd>(&mut self, simd: S, first: usize, is_definite: bool) -> Option<()> {
        macro_rules! by_fours {
            ($($four:literal)*) => { $(self.eliminate_four::<S, $four>(simd, first, is_definite)?;)* };
        }
        by_fours!(0 1 2 3 4 5 6 7 8 9 10 11);
        Some(())
    }

    #[inline(always)]
    fn eliminate_four<S: Simd, const FOUR: usize>(&mut self, simd: S, first: usize, is_definite: bool) -> Option<()> {
        let equations = &mut self.equations[..];
        for pivot in first.max(4 * FOUR)..MAX_COMPONENTS.min(4 * FOUR + 4) {
            let bound = BETTER_PIVOT * equations[pivot][pivot].abs();
            if !is_definite && largest(&equations[pivot + 1..], pivot) > bound {
                exchange(equations, pivot);
            }
            let own = equations[pivot];
            let inverse = 1.0 / equations[pivot][pivot];
            self.values[pivot] = inverse.is_finite().then_some(inverse)?;
            for row in &mut equations[pivot + 1..] {
                let factor = row[pivot] * -inverse;
                add_tail(simd, row, factor, &own, FOUR);
            }
        }
        Some(())
    }
}

#[inline(always)]
fn largest(equations: &[Equation], column: usize) -> f64 {
    let mut most = 0.0;
    for row in equations {
        most = crate::larger(most, row[column].abs());
    }
    most
}

#[cold]
fn exchange(equations: &mut [Equation], pivot: usize) {
    let size = |row: usize| equations[row][pivot].abs();
    let best = (pivot..equations.len()).max_by(|&a, &b| size(a).total_cmp(&size(b)));
    equations.swap(pivot, best.unwrap_or(pivot));
}
