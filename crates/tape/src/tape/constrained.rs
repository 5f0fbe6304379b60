//! A solve under constraints whose modes are frozen.
//!
//! Each scalar constraint that acts is a *line*, with an impulse x. It pushes along a row F, and holds the rate along a row C.
//! The two differ where a contact slips, since its normal impulse then drags. With the residuals r and g taken at fixed u and x,
//!
//! ```text
//! A du − Fᵀ dx = dr,    C du + R dx + dg = 0
//! ```
//!
//! Cotangents a of u and b of x come back as y for r and −z for g. Lines may be redundant, so each gets a small compliance σ,
//! whose effect a few rounds take out again:
//!
//! ```text
//! (A + Cᵀ G F) y = a − Cᵀ G (b + σ z),    z ← G (b + σ z + F y),    G = 1/(R + σ)
//! ```

use super::{Rule, enter};
use crate::numbers::add_scaled;
use crate::{DerivativeFlags, Scalar};
use nalgebra::DMatrix;
use std::ops::Range;

/// σ over a line's inverse mass.
const SOFTNESS: f64 = 1e-7;
/// A compliant line needs none, unless R is below this share. Its redundancy is real, and σ would hide that.
const LEAST_COMPLIANCE: f64 = 1e-9;
/// Where the law leaves the motion undetermined, σ is this share instead. That picks the answer of a stiff
/// elastic contact, and keeps it bounded.
const ELASTIC: f64 = 1e-3;
/// The rounds end when z changes by this share of the cotangents. The next would change it by the square of that.
const SETTLED: f64 = 1e-5;
const MAX_ROUNDS: usize = 6;
/// A z that grows in every round shows a motion that the law leaves free. That is harmless below this share of the cotangents.
const UNDETERMINED: f64 = 1e-6;
/// A line is redundant if the others take this share of a load on it, or leave this share of its inverse mass.
const SHARED: f64 = 1e-3;

/// How sure it is that a line acts.
#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    /// It has a load.
    Firm,
    /// It has none, or all that it can bear, and is taken to act. Unless it is redundant, that is a change of mode.
    Weak,
    /// It has none, and is taken not to act. The same goes for it.
    Idle,
}

/// One degree of freedom of a line, with its factors in C and in F.
type Entry = (usize, f64, f64);

struct Line {
    entries: Range<usize>,
    grip: Grip,
    is_rigid: bool,
    /// About C A⁻¹ Cᵀ; σ; and G.
    mobility: f64,
    softness: f64,
    weight: f64,
}

/// L and U in one matrix, transposed and with the inverse on its diagonal; and the order of the rows. Libraries solve one
/// column at a time, where this takes all lanes at once.
struct Factor {
    triangles: DMatrix<f64>,
    order: Vec<usize>,
}

/// The linear system of one solve.
pub struct Constrained {
    mass: DMatrix<f64>,
    entries: Vec<Entry>,
    lines: Vec<Line>,
    /// Each line's g, and its x.
    errors: Vec<(Scalar, f64)>,
    factor: Option<Factor>,
    /// What a sweep through it raises.
    pub flags: DerivativeFlags,
}

impl Factor {
    /// From the matrix's transpose, whose columns are the rows.
    fn new(mut triangles: DMatrix<f64>) -> Self {
        let size = triangles.nrows();
        let mut order = Vec::from_iter(0..size);
        for index in 0..size {
            let pivot = index + triangles.view((index, index), (1, size - index)).icamax_full().1;
            order.swap(index, pivot);
            triangles.swap_columns(index, pivot);
            let (done, rest) = triangles.as_mut_slice().split_at_mut((index + 1) * size);
            let (inverse, upper) = done[index * size + index..].split_first_mut().expect("it has a diagonal");
            *inverse = inverse.recip();
            for row in rest.chunks_exact_mut(size).filter(|row| row[index] != 0.0) {
                row[index] *= *inverse;
                let factor = row[index];
                row[index + 1..].iter_mut().zip(&*upper).for_each(|(entry, above)| *entry -= factor * above);
            }
        }
        Self { triangles, order }
    }

    /// For all lanes at once.
    #[inline(always)]
    fn solve<const W: usize>(&self, given: &[[f64; W]], answer: &mut [[f64; W]]) {
        let rows = || self.triangles.as_slice().chunks_exact(given.len()).enumerate();
        for (index, row) in rows() {
            let mut sum = given[self.order[index]];
            for (entry, known) in row[..index].iter().zip(&*answer) {
                add_scaled(&mut sum, -entry, known);
            }
            answer[index] = sum;
        }
        for (index, row) in rows().rev() {
            let mut sum = answer[index];
            for (entry, known) in row.iter().zip(&answer[..given.len()]).skip(index + 1) {
                add_scaled(&mut sum, -entry, known);
            }
            answer[index] = [0.0; W];
            add_scaled(&mut answer[index], row[index], &sum);
        }
    }
}

impl Constrained {
    /// With A, and no line yet.
    pub fn new(mass: DMatrix<f64>) -> Self {
        Self {
            mass,
            entries: Vec::with_capacity(128),
            lines: Vec::with_capacity(16),
            errors: Vec::with_capacity(16),
            factor: None,
            flags: DerivativeFlags::NONE,
        }
    }

    /// About the inverse mass along a row, given as degrees of freedom and their factors.
    pub fn mobility(&self, row: impl Iterator<Item = (usize, f64)>) -> f64 {
        row.map(|(dof, factor)| factor * factor / self.mass[(dof, dof)]).sum()
    }

    /// Adds a line: each degree of freedom with its factors in C and in F, then R, g and x. Returns its number among the
    /// impulses, unless nothing moves along it.
    pub fn add_line(
        &mut self,
        entries: impl Iterator<Item = Entry>,
        compliance: f64,
        (error, impulse): (Scalar, f64),
        grip: Grip,
    ) -> Option<usize> {
        let start = self.entries.len();
        self.entries.extend(entries.filter(|entry| entry.1 != 0.0 || entry.2 != 0.0));
        let mobility = self.mobility(self.entries[start..].iter().map(|entry| (entry.0, entry.1)));
        let softness =
            if compliance > 0.0 { (LEAST_COMPLIANCE * mobility - compliance).max(0.0) } else { SOFTNESS * mobility };
        let weight = if grip == Grip::Idle { 0.0 } else { 1.0 / (compliance + softness) };
        (mobility > 0.0).then(|| {
            self.lines.push(Line {
                entries: start..self.entries.len(),
                grip,
                is_rigid: compliance == 0.0 && grip != Grip::Idle,
                mobility,
                softness,
                weight,
            });
            self.errors.push((error, impulse));
            self.lines.len() - 1
        })
    }

    /// The solved `velocities`, and then each line's impulse, as they change with the `residuals` r and the lines' g.
    pub fn solve(self, residuals: &[Scalar], velocities: &[f64]) -> Vec<Scalar> {
        let inputs = residuals.iter().chain(self.errors.iter().map(|own| &own.0)).map(|own| own.slot).collect();
        let values = Vec::from_iter(velocities.iter().copied().chain(self.errors.iter().map(|own| own.1)));
        enter(inputs, values.into_iter(), Rule::Constrained(Box::new(self)))
    }

    fn factorize(&mut self) -> Factor {
        let (mut matrix, size) = (self.mass.clone(), self.mass.nrows());
        for line in self.lines.iter().filter(|line| line.weight > 0.0) {
            let entries = &self.entries[line.entries.clone()];
            for &(row, hold, _) in entries {
                let row = &mut matrix.as_mut_slice()[row * size..][..size];
                entries.iter().for_each(|&(column, _, push)| row[column] += hold * line.weight * push);
            }
        }
        let factor = Factor::new(matrix);
        for line in self.lines.iter().filter(|line| line.grip != Grip::Firm) {
            let entries = &self.entries[line.entries.clone()];
            let [mut row, mut response] = [(); 2].map(|()| vec![[0.0]; size]);
            entries.iter().for_each(|&(dof, hold, _)| row[dof][0] += hold);
            factor.solve(&row, &mut response);
            let yielding: f64 = entries.iter().map(|&(dof, _, push)| push * response[dof][0]).sum();
            self.flags.mode_change |= match line.grip {
                Grip::Idle => yielding > SHARED * line.mobility,
                _ => yielding * line.weight > 1.0 - SHARED,
            };
        }
        factor
    }

    /// If a sweep has passed it, and some rigid lines are redundant: a unit sum of their g that no motion can change.
    pub(crate) fn redundancy(&self) -> Option<impl Iterator<Item = (Scalar, f64)>> {
        let factor = self.factor.as_ref().filter(|_| !self.flags.not_unique)?;
        let size = self.mass.nrows();
        // Of any rates, the rounds leave only the part that no impulse can take away.
        let start = |(index, line): (usize, &Line)| {
            f64::from(line.is_rigid) * ((index * index) as f64 + 0.5).sin() * line.mobility.sqrt()
        };
        let mut rates = Vec::from_iter(self.lines.iter().enumerate().map(start));
        let energy =
            |rates: &[f64]| self.lines.iter().zip(rates).map(|(line, rate)| rate * rate / line.mobility).sum::<f64>();
        let [mut given, mut answer] = [(); 2].map(|()| vec![[0.0]; size]);
        for _ in 0..3 {
            let before = energy(&rates);
            given.fill([0.0]);
            for (line, rate) in self.lines.iter().zip(&rates) {
                self.entries[line.entries.clone()]
                    .iter()
                    .for_each(|&(dof, hold, _)| given[dof][0] -= hold * rate * line.weight);
            }
            factor.solve(&given, &mut answer);
            for (line, rate) in self.lines.iter().zip(&mut rates).filter(|(line, _)| line.is_rigid) {
                *rate +=
                    self.entries[line.entries.clone()].iter().map(|&(dof, _, push)| push * answer[dof][0]).sum::<f64>();
            }
            if energy(&rates) <= SHARED * SHARED * before {
                return None;
            }
        }
        rates.iter_mut().zip(&self.lines).for_each(|(rate, line)| *rate *= line.weight);
        let norm = rates.iter().map(|own| own * own).sum::<f64>().sqrt();
        Some(self.errors.iter().zip(rates).map(move |(error, weight)| (error.0, weight / norm)))
    }

    /// From the cotangents of u and x to those of r and g.
    #[inline(always)]
    pub(crate) fn pull<const W: usize>(&mut self, cotangents: &[[f64; W]]) -> (Vec<[f64; W]>, DerivativeFlags) {
        let factor = self.factor.take().unwrap_or_else(|| self.factorize());
        let size = self.mass.nrows();
        let (of_velocities, of_impulses) = cotangents.split_at(size);
        let mut pulled = vec![[0.0; W]; cotangents.len()];
        let (y, z) = pulled.split_at_mut(size);
        let mut changes = z.to_vec();
        let mut given = y.to_vec();

        // Sizes are energies, summed over the lanes.
        let squared = |own: &[f64; W]| own.iter().map(|value| value * value).sum::<f64>();
        let scale: f64 = (0..size).map(|dof| squared(&of_velocities[dof]) / self.mass[(dof, dof)]).sum::<f64>()
            + self.lines.iter().zip(of_impulses).map(|(line, own)| squared(own) * line.weight * SOFTNESS).sum::<f64>();

        let mut last = f64::INFINITY;
        for round in 1..=MAX_ROUNDS {
            given.copy_from_slice(of_velocities);
            for (index, line) in self.lines.iter().enumerate() {
                changes[index] = [0.0; W];
                add_scaled(&mut changes[index], line.weight, &of_impulses[index]);
                add_scaled(&mut changes[index], line.softness * line.weight, &z[index]);
                for &(dof, hold, _) in &self.entries[line.entries.clone()] {
                    add_scaled(&mut given[dof], -hold, &changes[index]);
                }
            }
            factor.solve(&given, y);
            let mut change = 0.0;
            for (index, line) in self.lines.iter().enumerate() {
                let mut next = changes[index];
                for &(dof, _, push) in &self.entries[line.entries.clone()] {
                    add_scaled(&mut next, push * line.weight, &y[dof]);
                }
                changes[index] = next;
                add_scaled(&mut changes[index], -1.0, &z[index]);
                z[index] = next;
                change +=
                    squared(&changes[index]) * line.softness * (line.softness / line.mobility) / (SOFTNESS * SOFTNESS);
            }
            if change <= SETTLED * SETTLED * scale || (self.flags.not_unique && round == 2) {
                break;
            }
            let is_undetermined = change * SOFTNESS * SOFTNESS > UNDETERMINED * UNDETERMINED * scale;
            let is_growing = round > 2 && change > 0.98 * last;
            if is_undetermined && (is_growing || round == MAX_ROUNDS) {
                self.soften();
                return self.pull_again(cotangents);
            } else if is_growing {
                // Each round has added the same, which the answer has no use for.
                z.iter_mut().zip(&changes).for_each(|(own, change)| add_scaled(own, -(round as f64), change));
                break;
            }
            last = change;
        }
        z.iter_mut().for_each(|own| *own = own.map(|value| -value));
        self.factor = Some(factor);
        (pulled, self.flags)
    }

    fn soften(&mut self) {
        self.flags.not_unique = true;
        for line in self.lines.iter_mut().filter(|line| line.weight > 0.0) {
            let compliance = line.weight.recip() - line.softness;
            line.softness = ELASTIC * line.mobility;
            line.weight = (compliance + line.softness).recip();
        }
    }

    #[inline(never)]
    fn pull_again<const W: usize>(&mut self, cotangents: &[[f64; W]]) -> (Vec<[f64; W]>, DerivativeFlags) {
        self.pull(cotangents)
    }
}
