//! A small problem in the space of its impulses, where it needs none of the set-up of a Hessian.
//!
//! With A = Lᵀ D L and Y = L⁻ᵀ Jᵀ, the matrix W = J A⁻¹ Jᵀ is Yᵀ D⁻¹ Y. A few Gauss-Seidel sweeps on W find most
//! constraints' modes, and semismooth Newton steps on those that act end at the answer. Rows of matrices have a fixed
//! width N, so that their loops unroll into vector instructions.

use crate::canal::regularization;
use crate::maps::{make_admissible, strict};
use crate::problem::Kind;
use crate::progress::Progress;
use crate::residual::{Evaluation, residual};
use crate::{Problem, Solution, refill};
use fearless_simd::{Level, dispatch};
use nalgebra::Vector3;

/// The most components of a problem.
pub(crate) const MAX_COMPONENTS: usize = 47;
/// Above this residual (m/s) the modes are in doubt, and so many sweeps come first.
const DOUBTFUL_RESIDUAL: f64 = 1e-3;
const SWEEPS: usize = 5;
const MAX_STEPS: usize = 20;
/// The regularisation is this times the root of the residual in m/s, within these bounds.
const REGULARIZATION_SLOPE: f64 = 0.04;
const REGULARIZATION: [f64; 2] = [1e-6, 0.025];
/// A contact that is the only one between its links is seldom redundant, and gets this share of that.
const LONE_SHARE: f64 = 0.01;
/// That of a row which has no mode to get wrong. It is there in case rows are redundant.
const LEAST_REGULARIZATION: f64 = 1e-10;
/// Each step stops a little short, so one more follows any that ends above this share of the tolerance.
const FINE_SHARE: f64 = 0.1;

#[derive(Default)]
pub(crate) struct Dense {
    /// Y and D⁻¹ Y, a row for each degree of freedom; and whether any constraint reaches that.
    reduced: Vec<f64>,
    scaled: Vec<f64>,
    is_reached: Vec<bool>,
    delassus: Vec<f64>,
    /// The equations of a Newton step.
    system: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Iterate<const N: usize> {
    impulses: [f64; N],
    /// J v.
    rates: [f64; N],
}

/// target ← target + factor · source.
#[inline(always)]
fn add_row<const N: usize>(target: &mut [f64; N], factor: f64, source: &[f64; N]) {
    *target = std::array::from_fn(|index| target[index] + factor * source[index]);
}

impl<const N: usize> Iterate<N> {
    #[inline(always)]
    fn set(&mut self, delassus: &[[f64; N]], index: usize, impulse: f64) {
        add_row(&mut self.rates, impulse - self.impulses[index], &delassus[index]);
        self.impulses[index] = impulse;
    }

    #[inline(always)]
    fn residual(&self, problem: &Problem) -> f64 {
        residual(problem, &self.impulses[..problem.components()], &self.rates[..problem.components()])
    }

    /// `steps` are the inverses of W + R on its diagonal; a contact's tangents share the smaller.
    #[inline(always)]
    fn sweep(&mut self, problem: &Problem, delassus: &[[f64; N]], steps: &[f64; N]) {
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
    }

    /// One step of Newton's method on λ = T(λ − w/(d + R)). `None` if its matrix is singular.
    ///
    /// A constraint that is open, or at a bound, goes there. One that sticks gets w = 0. One that slips along t gets
    /// wₙ = 0, λₜ = μ λₙ along t, and across t the mixture of λ and w that turns t with the slip.
    #[inline(always)]
    fn newton(&mut self, problem: &Problem, delassus: &[[f64; N]], share: f64, system: &mut [[f64; N]]) -> Option<()> {
        let (mut unknowns, mut count, start) = ([0; N], 0, *self);
        // For each contact that acts: its index, and if it slips, t and the share by which T shortens λₜ.
        let (mut acting, mut contacts) = ([(0, None); MAX_COMPONENTS / 3], 0);
        for (index, (contact, [own, other])) in problem.contacts.iter().zip(&problem.contact_mobilities).enumerate() {
            let x = Vector3::from_fn(|axis, _| {
                let (impulse, compliance) = (start.impulses[3 * index + axis], contact.compliance[axis.min(1)]);
                impulse
                    - (start.rates[3 * index + axis] + contact.bias[axis] + compliance * impulse)
                        / (own + other + compliance)
            });
            let (bound, squared) = (contact.friction * x.x, x.y * x.y + x.z * x.z);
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
                (0..3).for_each(|axis| self.set(delassus, 3 * index + axis, 0.0));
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

        // The last column is the right-hand side.
        let (unknowns, system) = (&unknowns[..count], &mut system[..count]);
        for (equation, &index) in system.iter_mut().zip(unknowns) {
            *equation = [0.0; N];
            equation.iter_mut().zip(unknowns).for_each(|(entry, &column)| *entry = delassus[index][column]);
        }
        let is_alone = |place: usize| {
            let ports = |place: usize| acting[..contacts].get(place).map(|own| problem.contacts[own.0].ports);
            ports(place) != ports(place + 1) && ports(place) != ports(place.wrapping_sub(1))
        };
        for (&(index, slip), first) in acting[..contacts].iter().zip((0..).step_by(3)) {
            let (contact, mobility) = (&problem.contacts[index], problem.contact_mobilities[index].iter().sum::<f64>());
            let impulse = Vector3::from_column_slice(&self.impulses[3 * index..3 * index + 3]);
            let soft =
                regularization(if is_alone(first / 3) { LONE_SHARE * share } else { share }, mobility, impulse.x);
            for axis in 0..3 {
                let (equation, compliance) = (&mut system[first + axis], contact.compliance[axis.min(1)]);
                equation[first + axis] += soft + compliance;
                equation[N - 1] = -(self.rates[3 * index + axis] + contact.bias[axis] + compliance * impulse[axis]);
            }
            if let Some(([x, y], shrink)) = slip {
                let scale = mobility + contact.compliance[1];
                let mut across = [0.0; N];
                add_row(&mut across, -y * shrink, &system[first + 1]);
                add_row(&mut across, x * shrink, &system[first + 2]);
                across[first + 1] -= y * (1.0 - shrink) * scale;
                across[first + 2] += x * (1.0 - shrink) * scale;
                across[N - 1] -= (x * impulse.z - y * impulse.y) * (1.0 - shrink) * scale;
                let mut along = [0.0; N];
                along[first..first + 3].copy_from_slice(&[-contact.friction * scale, x * scale, y * scale]);
                along[N - 1] = (contact.friction * impulse.x - x * impulse.y - y * impulse.z) * scale;
                // The larger entry goes on the diagonal.
                (system[first + 1], system[first + 2]) =
                    if x.abs() > y.abs() { (along, across) } else { (across, along) };
            }
        }
        for (place, &index) in unknowns.iter().enumerate().skip(3 * contacts) {
            let (row, equation) = (&problem.rows[index - first_row], &mut system[place]);
            // A limit may be redundant with the contacts, and then be the one to open.
            let share = if row.lower == 0.0 && contacts > 0 { share } else { LEAST_REGULARIZATION };
            equation[place] += row.compliance + share * delassus[index][index];
            equation[N - 1] = -(self.rates[index] + row.bias + row.compliance * self.impulses[index]);
        }
        let changes = eliminate(system)?;
        unknowns
            .iter()
            .zip(changes)
            .for_each(|(&index, change)| self.set(delassus, index, self.impulses[index] + change));
        Some(())
    }
}

/// Gauss's elimination. It exchanges rows only for a pivot that is several times larger.
#[inline(always)]
fn eliminate<const N: usize>(system: &mut [[f64; N]]) -> Option<[f64; N]> {
    let (count, mut inverses) = (system.len().min(N - 1), [0.0; N]);
    for pivot in 0..count {
        let bound = 8.0 * system[pivot][pivot].abs();
        if system[pivot + 1..].iter().any(|row| row[pivot].abs() > bound) {
            let best = (pivot..count).max_by(|&a, &b| system[a][pivot].abs().total_cmp(&system[b][pivot].abs()))?;
            system.swap(pivot, best);
        }
        let own = system[pivot];
        inverses[pivot] = Some(1.0 / own[pivot]).filter(|inverse| inverse.is_finite())?;
        for row in &mut system[pivot + 1..] {
            add_row(row, -row[pivot] * inverses[pivot], &own);
        }
    }
    let mut unknowns: [f64; N] = std::array::from_fn(|index| system.get(index).map_or(0.0, |row| row[N - 1]));
    for pivot in (0..count).rev() {
        let value = unknowns[pivot] * inverses[pivot];
        unknowns[pivot] = value;
        unknowns[..pivot].iter_mut().zip(&*system).for_each(|(unknown, row)| *unknown -= row[pivot] * value);
    }
    Some(unknowns)
}

impl Dense {
    /// `evaluation` holds the motion of the starting impulses, and `initial` is their residual. Returns that of the
    /// best impulses, which it leaves in `solution` with their motion.
    pub fn solve(
        &mut self,
        problem: &Problem,
        initial: f64,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64 {
        macro_rules! with_width {
            ($width:literal) => {
                dispatch!(Level::new(), _simd => self.solve_with::<$width>(problem, initial, progress, evaluation, solution))
            };
        }
        match problem.components() {
            0..8 => with_width!(8),
            8..16 => with_width!(16),
            16..24 => with_width!(24),
            24..32 => with_width!(32),
            _ => with_width!(48),
        }
    }

    #[inline(always)]
    fn solve_with<const N: usize>(
        &mut self,
        problem: &Problem,
        initial: f64,
        progress: &mut Progress,
        evaluation: &mut Evaluation,
        solution: &mut Solution,
    ) -> f64 {
        self.assemble::<N>(problem);
        self.system.resize(self.system.len().max(N * N), 0.0);
        let (count, delassus, system) =
            (problem.components(), self.delassus.as_chunks::<N>().0, self.system.as_chunks_mut::<N>().0);
        let mut iterate = Iterate { impulses: [0.0; N], rates: [0.0; N] };
        iterate.impulses[..count].copy_from_slice(&solution.impulses);
        iterate.rates[..count].copy_from_slice(&evaluation.rates);

        let (is_doubtful, mut latest) = (initial > DOUBTFUL_RESIDUAL, initial);
        if is_doubtful && !problem.contacts.is_empty() {
            let steps = sweep_steps(problem, delassus);
            for _ in 0..SWEEPS {
                iterate.sweep(problem, delassus, &steps);
            }
            latest = iterate.residual(problem);
        }
        // A step that finds a wrong mode raises the residual, and is progress all the same.
        let mut best = (latest, iterate);
        for step in 0..MAX_STEPS {
            let share = (REGULARIZATION_SLOPE * latest.sqrt()).clamp(REGULARIZATION[0], REGULARIZATION[1]);
            progress.factorizations += 1;
            if iterate.newton(problem, delassus, share, system).is_none() {
                break;
            }
            latest = iterate.residual(problem);
            if latest < best.0 {
                best = (latest, iterate);
            }
            let aim = progress.tolerance * if step > 1 || is_doubtful { 1.0 } else { FINE_SHARE };
            if latest <= aim || !latest.is_finite() || progress.is_late() {
                break;
            }
        }

        if best.0 < initial || best.0 <= progress.tolerance {
            solution.impulses.copy_from_slice(&best.1.impulses[..count]);
            make_admissible(problem, &mut solution.impulses);
        }
        let residual = evaluation.of(problem, &solution.impulses);
        if residual <= progress.tolerance {
            progress.iterations += 1;
            progress.show(&solution.impulses);
            solution.velocities.copy_from_slice(&evaluation.velocities);
        }
        residual
    }

    #[inline(always)]
    fn assemble<const N: usize>(&mut self, problem: &Problem) {
        let Self { reduced, scaled, is_reached, delassus, .. } = self;
        refill(reduced, N * problem.dofs(), 0.0);
        refill(is_reached, problem.dofs(), false);
        scaled.resize(N * problem.dofs(), 0.0);
        delassus.resize(N * N, 0.0);
        let (reduced, scaled) = (reduced.as_chunks_mut::<N>().0, scaled.as_chunks_mut::<N>().0);
        for (contact, first) in problem.contacts.iter().zip((0..).step_by(3)) {
            for (side, frame) in [contact.frame, -contact.frame].iter().enumerate() {
                problem.for_each_axis(contact.ports[side], |dof, axis| {
                    let column = frame.tr_mul(&axis.at(&contact.arms[side]));
                    reduced[dof][first..first + 3].iter_mut().zip(&column).for_each(|(entry, part)| *entry += part);
                    is_reached[dof] = true;
                });
            }
        }
        for (row, index) in problem.rows.iter().zip(3 * problem.contacts.len()..) {
            for side in &row.sides {
                problem.for_each_coefficient(side, |dof, value| {
                    (reduced[dof][index], is_reached[dof]) = (reduced[dof][index] + value, true)
                });
            }
        }

        for subsystem in &problem.subsystems {
            let dofs = || subsystem.dofs.clone();
            let (reduced, scaled, is_reached) = (&mut reduced[dofs()], &mut scaled[dofs()], &mut is_reached[dofs()]);
            match &subsystem.kind {
                Kind::Tree(topology) => {
                    let factor = &problem.factors[subsystem.entries.clone()];
                    for dof in (0..topology.dofs()).rev() {
                        let Some((pivot, ratios)) = factor[topology.row(dof)].split_last().filter(|_| is_reached[dof])
                        else {
                            continue;
                        };
                        let own = reduced[dof];
                        for (ratio, &ancestor) in ratios.iter().zip(topology.columns(dof)) {
                            add_row(&mut reduced[ancestor], -ratio, &own);
                            is_reached[ancestor] = true;
                        }
                        scaled[dof] = own.map(|entry| entry * pivot);
                    }
                }
                Kind::Body(index) => {
                    let body = &problem.bodies[*index];
                    for axis in 0..3 {
                        (scaled[axis], scaled[3 + axis]) =
                            (reduced[axis].map(|entry| entry * body.inverse_mass), [0.0; N]);
                        for other in 0..3 {
                            add_row(&mut scaled[3 + axis], body.inverse_inertia[(axis, other)], &reduced[3 + other]);
                        }
                    }
                    is_reached.fill(true);
                }
                Kind::Sparse(_) => unreachable!("a general block takes another route"),
            }
        }

        let mut kept = 0;
        for dof in (0..problem.dofs()).filter(|&dof| is_reached[dof]) {
            (reduced[kept], scaled[kept]) = (reduced[dof], scaled[dof]);
            kept += 1;
        }
        for (index, row) in delassus.as_chunks_mut::<N>().0[..problem.components()].iter_mut().enumerate() {
            let mut sum = [0.0; N];
            for (own, scaled) in reduced[..kept].iter().zip(&*scaled) {
                add_row(&mut sum, own[index], scaled);
            }
            *row = sum;
        }
    }
}

#[inline(always)]
fn sweep_steps<const N: usize>(problem: &Problem, delassus: &[[f64; N]]) -> [f64; N] {
    let (mut steps, diagonal) = ([0.0; N], |index: usize| delassus[index][index]);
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
