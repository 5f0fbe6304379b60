//! Semismooth Newton steps on the exact law λ = T(λ − D⁻¹w), with D = d + R.
//!
//! They converge quadratically once every contact's mode is known, where CANAL's iteration on the
//! slip terms is only linear; but they are only ever cut short, never searched along, so their result is a mere candidate.

mod couples;

use super::newton::Newton;
use crate::blocks::block::Block;
use crate::hessian::Weights;
use crate::maps::{slip_slope, strict};
use crate::residual::residual;
use crate::{Contact, Problem, add_scaled, assign};
use couples::CouplePolish;
use nalgebra::{Matrix3, Vector3};

/// As in Levenberg and Marquardt's method, it is larger far from the answer, where modes are still wrong:
/// this times the root of the residual in m/s, within these bounds.
const REGULARIZATION_SLOPE: f64 = 0.05;
const REGULARIZATION: [f64; 2] = [2e-5, 0.025];

/// A polish that failed would fail again in the same way, so each new one scales that by the next of these.
const RETRIES: [f64; 4] = [1.0, 7.0, 50.0, 0.1];
const MOST_REGULARIZATION: f64 = 0.3;
/// A factor is reused, while no mode changes, after a step that ends below this (m/s) and this share of the one before.
const REUSE_RESIDUAL: f64 = 3e-4;
const REUSE_GAIN: f64 = 0.05;

/// A step that finds a wrong mode raises the residual, and is progress all the same. But among redundant contacts it can
/// fly far past the change of mode. So it is halved, up to this often, while it [`overshoots`].
pub(crate) const MAX_HALVINGS: usize = 6;
const OVERSHOOT_RATIO: f64 = 3.0;
const OVERSHOOT_RESIDUAL: f64 = 2e-2;

/// Whether a step has raised the residual (m/s) too far above the one before it.
#[inline(always)]
pub(crate) fn overshoots(residual: f64, before: f64) -> bool {
    residual > OVERSHOOT_RESIDUAL && residual > OVERSHOOT_RATIO * before
}

/// A small compliance, which picks one set of impulses where many would do. It is a share of the
/// inverse of the mass that a constraint holds up: its own, or that of its load.
#[inline(always)]
pub(crate) fn regularization(share: f64, mobility: f64, impulse: f64) -> f64 {
    share * mobility / (1.0 + (mobility * impulse.abs() / crate::REFERENCE_SPEED).min(1e4))
}

#[derive(Default)]
pub(super) struct Polish {
    pub velocities: Vec<f64>,
    rates: Vec<f64>,
    /// The polishes of this problem that gained nothing.
    pub failures: usize,
    /// Whether A v = b + Jᵀλ, as it is after any step.
    is_balanced: bool,
    /// The last step's residual, and whether it fell fast enough for its factor to serve again.
    latest: f64,
    is_closing: bool,
    /// Of each contact, at the last factorisation.
    modes: Vec<Mode>,
    slip_inverses: Vec<Matrix3<f64>>,
    couples: CouplePolish,
    /// They may lie outside their cones and intervals.
    pub impulses: Vec<f64>,
    changes: Vec<f64>,
    direction: Vec<f64>,
    direction_rates: Vec<f64>,
}

/// Which branch of its law a constraint is on. A row inside its bounds sticks, and one at a bound is open.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Open,
    Stick,
    Slip,
}

/// A contact's w, the argument x = λ − D⁻¹w of its map, and its mode there.
#[inline(always)]
pub(super) fn probe(
    contact: &Contact,
    mobility: f64,
    impulse: &Vector3<f64>,
    rate: [f64; 3],
) -> (Vector3<f64>, Vector3<f64>, Mode) {
    let [normal, across] = contact.compliance;
    let gap = Vector3::from(rate) + contact.bias + contact.compliances().component_mul(impulse);
    let inverse = 1.0 / (across + mobility);
    let x = impulse
        - Vector3::new(
            if normal == across { gap.x * inverse } else { gap.x / (normal + mobility) },
            gap.y * inverse,
            gap.z * inverse,
        );
    let mode = if x.x <= 0.0 {
        Mode::Open
    } else if contact.friction == 0.0 || x.y * x.y + x.z * x.z <= (contact.friction * x.x).powi(2) {
        Mode::Stick
    } else {
        Mode::Slip
    };
    (gap, x, mode)
}

/// A slipping contact's Z⁻¹ and G, with Z = I − T′ (I − D⁻¹(R + ε d)) and G = Z⁻¹ T′ D⁻¹. `soft` is R + ε d.
#[inline]
fn slip_terms(
    contact: &Contact,
    mobility: f64,
    soft: &Vector3<f64>,
    x: &Vector3<f64>,
) -> Option<(Matrix3<f64>, Block)> {
    let inverse = contact.compliances().map(|value| 1.0 / (value + mobility));
    let slope = slip_slope(x, contact.friction);
    let scaled = |factors: Vector3<f64>| Matrix3::from_fn(|row, column| slope[(row, column)] * factors[column]);
    let solve = (Matrix3::identity() - scaled(inverse.component_mul(soft).map(|share| 1.0 - share))).try_inverse()?;
    Some((solve, Block::transpose_of(&(solve * scaled(inverse))).transposed()))
}

impl Polish {
    /// Starts from Newton's velocity, and from these impulses.
    pub fn start(&mut self, newton: &Newton, impulses: &[f64]) {
        assign(&mut self.velocities, &newton.velocities);
        assign(&mut self.rates, &newton.rates);
        assign(&mut self.impulses, impulses);
        (self.is_balanced, self.is_closing, self.latest) = (false, false, f64::INFINITY);
        self.modes.resize(newton.hessian.weights.contacts.len(), Mode::Open);
        self.slip_inverses.resize(self.modes.len(), Matrix3::zeros());
        self.direction.resize(self.velocities.len(), 0.0);
        self.direction_rates.resize(self.rates.len(), 0.0);
        self.changes.resize(self.rates.len(), 0.0);
    }

    /// Sets c in the change c − G J Δv of each impulse, for the weights G of the last factorisation.
    /// Returns false if a constraint has changed its mode since.
    fn aim_again(&mut self, problem: &Problem, weights: &Weights) -> bool {
        let ((contact_impulses, row_impulses), (contact_rates, row_rates)) =
            (problem.split(&self.impulses), problem.split(&self.rates));
        let (contact_changes, row_changes) = problem.split_mut(&mut self.changes);
        for (index, (contact, [first, second])) in problem.contacts.iter().zip(&problem.contact_mobilities).enumerate()
        {
            let impulse = Vector3::from(contact_impulses[index]);
            let weight = &weights.contacts[index].0;
            let (gap, x, mode) = probe(contact, first + second, &impulse, contact_rates[index]);
            contact_changes[index] = match mode {
                _ if mode != self.modes[index] => return false,
                Mode::Open => (-impulse).into(),
                Mode::Stick => [-weight[0][0] * gap.x, -weight[1][1] * gap.y, -weight[2][2] * gap.z],
                Mode::Slip => (self.slip_inverses[index] * (strict(&x, contact.friction) - impulse)).into(),
            };
        }
        for (index, (row, [first, second])) in problem.rows.iter().zip(&problem.row_mobilities).enumerate() {
            let impulse = row_impulses[index];
            let weight = weights.rows[index];
            let gap = row_rates[index] + row.bias + row.compliance * impulse;
            let x = impulse - gap / (first + second + row.compliance);
            if (row.lower < x && x < row.upper) != (weight > 0.0) {
                return false;
            }
            row_changes[index] = if weight > 0.0 { -weight * gap } else { row.clamp(x) - impulse };
        }
        self.couples.aim_again(problem, [&self.impulses, &self.rates], &mut self.changes, weights)
    }

    /// Sets both c and G. Returns whether every G is symmetric, or `None` if one is singular.
    fn linearize(&mut self, problem: &Problem, share: f64, weights: &mut Weights) -> Option<bool> {
        let ((contact_impulses, row_impulses), (contact_rates, row_rates)) =
            (problem.split(&self.impulses), problem.split(&self.rates));
        let (contact_changes, row_changes) = problem.split_mut(&mut self.changes);
        for (index, (contact, [first, second])) in problem.contacts.iter().zip(&problem.contact_mobilities).enumerate()
        {
            let mobility = first + second;
            let impulse = Vector3::from(contact_impulses[index]);
            let (gap, x, mode) = probe(contact, mobility, &impulse, contact_rates[index]);
            let soft = || contact.compliances().add_scalar(regularization(share, mobility, impulse.x));
            let (change, weight) = match mode {
                Mode::Open => (-impulse, Block::ZERO),
                Mode::Stick => {
                    let soft = soft();
                    let normal = 1.0 / soft.x;
                    let grip = if contact.friction > 0.0 { 1.0 / soft.y } else { 0.0 };
                    (
                        -Vector3::new(normal, grip, grip).component_mul(&gap),
                        Block::from_rows([[normal, 0.0, 0.0], [0.0, grip, 0.0], [0.0, 0.0, grip]]),
                    )
                }
                Mode::Slip => {
                    let (solve, weight) = slip_terms(contact, mobility, &soft(), &x)?;
                    self.slip_inverses[index] = solve;
                    (solve * (strict(&x, contact.friction) - impulse), weight)
                }
            };
            (contact_changes[index], weights.contacts[index], self.modes[index]) = (change.into(), weight, mode);
        }
        for (index, (row, [first, second])) in problem.rows.iter().zip(&problem.row_mobilities).enumerate() {
            let mobility = first + second;
            let impulse = row_impulses[index];
            let gap = row_rates[index] + row.bias + row.compliance * impulse;
            let x = impulse - gap / (mobility + row.compliance);
            // An unbounded row has no mode to get wrong.
            let inside = row.lower < x && x < row.upper;
            let share = if row.lower == f64::NEG_INFINITY { REGULARIZATION[0] } else { share };
            weights.rows[index] =
                if inside { 1.0 / row.compliance.max(regularization(share, mobility, impulse)) } else { 0.0 };
            row_changes[index] = if inside { -weights.rows[index] * gap } else { row.clamp(x) - impulse };
        }
        let are_level =
            self.couples.linearize(problem, [&self.impulses, &self.rates], share, &mut self.changes, weights);
        Some(are_level && !self.modes.contains(&Mode::Slip))
    }

    /// One step, which borrows Newton's Hessian. `best` is the lowest residual so far. Returns that of
    /// its own impulses, or `None` if a matrix is singular, or if it needs a new factor and may not make one.
    pub fn step(
        &mut self,
        problem: &Problem,
        newton: &mut Newton,
        best: f64,
        factorizations: Option<&mut usize>,
    ) -> Option<f64> {
        let (hessian, ports) = (&mut newton.hessian, &mut newton.ports);
        if !(self.is_closing && self.aim_again(problem, &hessian.weights)) {
            *factorizations? += 1;
            newton.factor_is_current = false;
            let usual = (REGULARIZATION_SLOPE * best.sqrt()).clamp(REGULARIZATION[0], REGULARIZATION[1]);
            let share = (usual * RETRIES[self.failures % RETRIES.len()]).min(MOST_REGULARIZATION);
            let is_symmetric = self.linearize(problem, share, &mut hessian.weights)?;
            hessian.factorize(is_symmetric).then_some(())?;
        }

        // (A + Σ Jᵀ G J) Δv = b − A v + Jᵀ(λ + c), of which only Jᵀc is left once A v = b + Jᵀλ.
        if std::mem::replace(&mut self.is_balanced, true) {
            problem.apply_transpose(&self.changes, ports, &mut self.direction);
        } else {
            add_scaled(&mut self.impulses, 1.0, &self.changes);
            self.changes.fill(0.0);
            problem.apply_transpose(&self.impulses, ports, &mut self.direction);
            add_scaled(&mut self.direction, -1.0, &newton.imbalance);
        }
        hessian.solve(&mut self.direction);
        problem.apply_jacobian(&self.direction, ports, &mut self.direction_rates);

        let (contact_changes, row_changes) = problem.split_mut(&mut self.changes);
        let (contact_q, row_q) = problem.split(&self.direction_rates);
        for ((change, weight), q) in contact_changes.iter_mut().zip(&hessian.weights.contacts).zip(contact_q) {
            for (component, row) in change.iter_mut().zip(&weight.0) {
                *component -= row[0] * q[0] + row[1] * q[1] + row[2] * q[2];
            }
        }
        for ((change, weight), q) in row_changes.iter_mut().zip(&hessian.weights.rows).zip(row_q) {
            *change -= weight * q;
        }
        couples::respond(problem, &hessian.weights, &self.direction_rates, &mut self.changes);
        // The first step restores the balance, and is whole: there is no residual before it.
        let mut latest = self.advance(problem, 1.0);
        for halving in 1..=MAX_HALVINGS {
            if !overshoots(latest, self.latest) {
                break;
            }
            latest = self.advance(problem, -0.5_f64.powi(halving as i32));
        }
        (self.is_closing, self.latest) = (latest < REUSE_RESIDUAL && latest < REUSE_GAIN * self.latest, latest);
        Some(latest)
    }

    /// Moves by a share of the latest step, and returns the residual there.
    fn advance(&mut self, problem: &Problem, share: f64) -> f64 {
        add_scaled(&mut self.velocities, share, &self.direction);
        add_scaled(&mut self.rates, share, &self.direction_rates);
        add_scaled(&mut self.impulses, share, &self.changes);
        residual(problem, &self.impulses, &self.rates)
    }
}
