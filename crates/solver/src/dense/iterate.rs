//! Impulses and their rates, and the two ways to improve them: a Gauss-Seidel sweep and a Newton step.

use super::rows::{System, WIDTH, add_row, add_tail, scaled_row};
use crate::Problem;
use crate::canal::regularization;
use crate::maps::strict;
use crate::residual::residual;
use crate::route::MAX_COMPONENTS;
use fearless_simd::Simd;
use nalgebra::Vector3;

/// A contact that is the only one between its links is seldom redundant, and gets this share of that.
const LONE_SHARE: f64 = 0.01;
/// That of a row which has no mode to get wrong. It is there in case rows are redundant.
const LEAST_REGULARIZATION: f64 = 1e-10;

#[derive(Clone, Copy)]
pub(super) struct Iterate<S, const N: usize> {
    simd: S,
    pub impulses: [f64; N],
    /// J v.
    pub rates: [f64; N],
}

impl<S: Simd, const N: usize> Iterate<S, N> {
    /// `rates` are those of the free velocities.
    #[inline(always)]
    pub fn new(simd: S, delassus: &[[f64; N]], mut rates: [f64; N], given: &[f64]) -> Self {
        let mut impulses = [0.0; N];
        impulses[..given.len()].copy_from_slice(given);
        for (&impulse, row) in given.iter().zip(delassus) {
            add_row(simd, &mut rates, impulse, row);
        }
        Self { simd, impulses, rates }
    }

    #[inline(always)]
    pub fn go_halfway_to(&mut self, other: &Self) {
        for (own, other) in [(&mut self.impulses, &other.impulses), (&mut self.rates, &other.rates)] {
            *own = scaled_row(self.simd, 0.5, own);
            add_row(self.simd, own, 0.5, other);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, delassus: &[[f64; N]], index: usize, impulse: f64) {
        add_row(self.simd, &mut self.rates, impulse - self.impulses[index], &delassus[index]);
        self.impulses[index] = impulse;
    }

    #[inline(always)]
    pub fn residual(&self, problem: &Problem) -> f64 {
        residual(problem, &self.impulses[..problem.components()], &self.rates[..problem.components()])
    }

    /// `steps` are the inverses of W + R on its diagonal; a contact's tangents share the smaller.
    #[inline(always)]
    pub fn sweep(&mut self, problem: &Problem, delassus: &[[f64; N]], steps: &[f64; N]) {
        for (row, index) in problem.rows.iter().zip(3 * problem.contacts.len()..) {
            let gap = self.rates[index] + row.bias + row.compliance * self.impulses[index];
            self.set(delassus, index, row.clamp(self.impulses[index] - gap * steps[index]));
        }
        for (contact, first) in problem.contacts.iter().zip((0..).step_by(3)) {
            let trial = |own: &Self, axis: usize| {
                let impulse = own.impulses[first + axis];
                let gap = own.rates[first + axis] + contact.bias[axis] + contact.compliance[axis.min(1)] * impulse;
                impulse - gap * steps[first + axis]
            };
            let normal = trial(self, 0).max(0.0);
            if normal == 0.0 && self.impulses[first..first + 3] == [0.0; 3] {
                continue;
            }
            self.set(delassus, first, normal);
            let impulse = strict(&Vector3::new(normal, trial(self, 1), trial(self, 2)), contact.friction);
            self.set(delassus, first + 1, impulse.y);
            self.set(delassus, first + 2, impulse.z);
        }
        if !problem.couples.is_empty() {
            self.sweep_couples(problem, delassus);
        }
    }

    /// One step of Newton's method on λ = T(λ − w/(d + R)). `None` if its matrix is singular.
    ///
    /// A constraint that is open, or at a bound, goes there. One that sticks gets w = 0. One that slips along t gets
    /// wₙ = 0, λₜ = μ λₙ along t, and across t the mixture of λ and w that turns t with the slip.
    #[inline(always)]
    pub fn newton(&mut self, problem: &Problem, delassus: &[[f64; N]], share: f64, system: &mut System) -> Option<()> {
        let mut unknowns = [0; N];
        let mut count = 0;
        let start = *self;
        // For each contact that acts: its index, and if it slips, t and the share by which T shortens λₜ.
        let mut acting = [(0, None); MAX_COMPONENTS / 3];
        let mut contacts = 0;
        for (index, (contact, [own, other])) in problem.contacts.iter().zip(&problem.contact_mobilities).enumerate() {
            let x = Vector3::from_fn(|axis, _| {
                let impulse = start.impulses[3 * index + axis];
                let compliance = contact.compliance[axis.min(1)];
                impulse
                    - (start.rates[3 * index + axis] + contact.bias[axis] + compliance * impulse)
                        / (own + other + compliance)
            });
            let bound = contact.friction * x.x;
            let squared = x.y * x.y + x.z * x.z;
            if x.x > 0.0 {
                let slips = squared > bound * bound || contact.friction == 0.0;
                let slip = slips.then(|| match squared.sqrt() {
                    0.0 => ([1.0, 0.0], 0.0),
                    length => ([x.y / length, x.z / length], bound / length),
                });
                (acting[contacts], contacts) = ((index, slip), contacts + 1);
                unknowns[count..count + 3].copy_from_slice(&[3 * index, 3 * index + 1, 3 * index + 2]);
                count += 3;
            } else if start.impulses[3 * index..3 * index + 3] != [0.0; 3] {
                for axis in 0..3 {
                    self.set(delassus, 3 * index + axis, 0.0);
                }
            }
        }
        let first_row = 3 * problem.contacts.len();
        for ((row, [own, other]), index) in problem.rows.iter().zip(&problem.row_mobilities).zip(first_row..) {
            let gap = start.rates[index] + row.bias + row.compliance * start.impulses[index];
            let x = start.impulses[index] - gap / (own + other + row.compliance);
            if row.lower < x && x < row.upper {
                (unknowns[count], count) = (index, count + 1);
            } else {
                self.set(delassus, index, row.clamp(x));
            }
        }
        let rows_end = count;
        for index in problem.first_couple()..problem.components() {
            (unknowns[count], count) = (index, count + 1);
        }

        let unknowns = &unknowns[..count];
        let corner = MAX_COMPONENTS - count;
        let equations = &mut system.equations[..];
        for (equation, &index) in equations[corner..].iter_mut().zip(unknowns) {
            let row = &delassus[index];
            let (triples, singles) = equation[corner..].split_at_mut(3 * contacts);
            for (entries, &(contact, _)) in triples.as_chunks_mut::<3>().0.iter_mut().zip(&acting) {
                entries.copy_from_slice(&row[3 * contact..3 * contact + 3]);
            }
            singles.iter_mut().zip(&unknowns[3 * contacts..]).for_each(|(entry, &column)| *entry = row[column]);
        }
        let is_alone = |place: usize| {
            let ports = |place: usize| acting[..contacts].get(place).map(|own| problem.contacts[own.0].ports);
            ports(place) != ports(place + 1) && ports(place) != ports(place.wrapping_sub(1))
        };
        for (&(index, slip), first) in acting[..contacts].iter().zip((corner..).step_by(3)) {
            let contact = &problem.contacts[index];
            let mobility = problem.contact_mobilities[index].iter().sum::<f64>();
            let impulse = Vector3::from_column_slice(&self.impulses[3 * index..3 * index + 3]);
            let soft = regularization(
                if is_alone((first - corner) / 3) { LONE_SHARE * share } else { share },
                mobility,
                impulse.x,
            );
            for axis in 0..3 {
                let equation = &mut equations[first + axis];
                let compliance = contact.compliance[axis.min(1)];
                equation[first + axis] += soft + compliance;
                equation[WIDTH - 1] = -(self.rates[3 * index + axis] + contact.bias[axis] + compliance * impulse[axis]);
            }
            if let Some(([x, y], shrink)) = slip {
                let scale = mobility + contact.compliance[1];
                // The larger entry goes on the diagonal.
                let (places, weights) = if x.abs() > y.abs() { ([1, 2], [-y, x]) } else { ([2, 1], [x, -y]) };
                let [along, across] = equations.get_disjoint_mut(places.map(|place| first + place)).ok()?;
                across[corner..].iter_mut().for_each(|entry| *entry *= weights[1] * shrink);
                add_tail(self.simd, across, weights[0] * shrink, along, corner / 4);
                across[first + 1] -= y * (1.0 - shrink) * scale;
                across[first + 2] += x * (1.0 - shrink) * scale;
                across[WIDTH - 1] -= (x * impulse.z - y * impulse.y) * (1.0 - shrink) * scale;
                along[corner..].fill(0.0);
                along[first..first + 3].copy_from_slice(&[-contact.friction * scale, x * scale, y * scale]);
                along[WIDTH - 1] = (contact.friction * impulse.x - x * impulse.y - y * impulse.z) * scale;
            }
        }
        for (place, &index) in unknowns[..rows_end].iter().enumerate().skip(3 * contacts) {
            let row = &problem.rows[index - first_row];
            let equation = &mut equations[corner + place];
            // A limit may be redundant with the contacts, and then be the one to open.
            let share = if row.lower == 0.0 && contacts > 0 { share } else { LEAST_REGULARIZATION };
            equation[corner + place] += row.compliance + share * delassus[index][index];
            equation[WIDTH - 1] = -(self.rates[index] + row.bias + row.compliance * self.impulses[index]);
        }
        let are_level = rows_end == count || self.linearize_couples(&start, problem, share, unknowns, equations);
        let changes = system.solve(corner, are_level && acting[..contacts].iter().all(|own| own.1.is_none()))?;
        let mut rates = self.rates;
        for (&index, &change) in unknowns.iter().zip(changes) {
            add_row(self.simd, &mut rates, change, &delassus[index]);
            self.impulses[index] += change;
        }
        self.rates = rates;
        Some(())
    }
}

#[inline(always)]
pub(super) fn sweep_steps<const N: usize>(problem: &Problem, delassus: &[[f64; N]]) -> [f64; N] {
    let mut steps = [0.0; N];
    let diagonal = |index: usize| delassus[index][index];
    for (contact, first) in problem.contacts.iter().zip((0..).step_by(3)) {
        // A contact that can move along its normal alone has no tangential mobility.
        let across = diagonal(first + 1).max(diagonal(first + 2)).max(1e-6 * diagonal(first));
        let across = 1.0 / (across + contact.compliance[1]);
        steps[first..first + 3].copy_from_slice(&[1.0 / (diagonal(first) + contact.compliance[0]), across, across]);
    }
    for (row, index) in problem.rows.iter().zip(3 * problem.contacts.len()..) {
        steps[index] = 1.0 / (diagonal(index) + row.compliance);
    }
    steps
}
