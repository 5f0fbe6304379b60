//! Semismooth Newton steps on the exact law λ = T(λ − D⁻¹w), with D = d + R.
//!
//! They converge quadratically once every contact's mode is known, where CANAL's iteration on the
//! slip terms is only linear; but they have no line search, so their result is only ever a candidate.

use super::newton::Newton;
use crate::hessian::Block;
use crate::maps::{strict, tangential};
use crate::{Contact, Problem, add_scaled, assign};
use nalgebra::{Matrix3, Vector3};

/// As in Levenberg and Marquardt's method, it is larger far from the answer, where modes are still wrong:
/// this times the root of the residual in m/s, within these bounds.
const REGULARIZATION_SLOPE: f64 = 0.05;
const REGULARIZATION: [f64; 2] = [2e-5, 0.025];

/// A small compliance, which picks one set of impulses where many would do. It is a share of the
/// inverse of the mass that a constraint holds up: its own, or that of its load.
#[inline(always)]
fn regularization(share: f64, mobility: f64, impulse: f64) -> f64 {
    share * mobility / (1.0 + (mobility * impulse.abs() / crate::REFERENCE_SPEED).min(1e4))
}

#[derive(Default)]
pub(super) struct Polish {
    pub velocities: Vec<f64>,
    rates: Vec<f64>,
    /// Whether A v = b + Jᵀλ, as it is after any step.
    is_balanced: bool,
    /// They may lie outside their cones and intervals.
    pub impulses: Vec<f64>,
    changes: Vec<f64>,
    direction: Vec<f64>,
    direction_rates: Vec<f64>,
}

/// The change of a contact's impulse is c − G J Δv. Returns c, G, and whether G is symmetric.
#[inline]
fn linearize(
    contact: &Contact,
    share: f64,
    mobility: f64,
    impulse: Vector3<f64>,
    rate: Vector3<f64>,
) -> Option<(Vector3<f64>, Block, bool)> {
    let (compliance, friction) = (contact.compliances(), contact.friction);
    let gap = rate + contact.bias + compliance.component_mul(&impulse);
    let (inverse, soft) = (
        compliance.map(|value| 1.0 / (value + mobility)),
        compliance.add_scalar(regularization(share, mobility, impulse.x)),
    );
    let x = impulse - inverse.component_mul(&gap);
    if x.x <= 0.0 {
        return Some((-impulse, Block::ZERO, true));
    }
    let length = tangential(&x);
    if friction == 0.0 || length <= friction * x.x {
        let grip = if friction > 0.0 { 1.0 / soft.y } else { 0.0 };
        let stiffness = Vector3::new(1.0 / soft.x, grip, grip);
        return Some((-stiffness.component_mul(&gap), Block::transpose_of(&Matrix3::from_diagonal(&stiffness)), true));
    }
    let (t, shrink) = (x.yz() / length, friction * x.x / length);
    #[rustfmt::skip]
    let slope = Matrix3::new(
        1.0, 0.0, 0.0,
        friction * t.x, shrink * t.y * t.y, -shrink * t.x * t.y,
        friction * t.y, -shrink * t.x * t.y, shrink * t.x * t.x,
    );
    // Z = I − T′ (I − D⁻¹(R + ε d)),  c = Z⁻¹ (T(x) − λ),  G = Z⁻¹ T′ D⁻¹.
    let kept = Matrix3::from_diagonal(&inverse.component_mul(&soft).map(|share| 1.0 - share));
    let solve = (Matrix3::identity() - slope * kept).try_inverse()?;
    Some((
        solve * (strict(&x, friction) - impulse),
        Block::transpose_of(&(solve * slope * Matrix3::from_diagonal(&inverse))).transposed(),
        false,
    ))
}

impl Polish {
    /// Starts from Newton's velocity, and from these impulses.
    pub fn start(&mut self, newton: &Newton, impulses: &[f64]) {
        assign(&mut self.velocities, &newton.velocities);
        assign(&mut self.rates, &newton.rates);
        assign(&mut self.impulses, impulses);
        self.is_balanced = false;
        self.direction.resize(self.velocities.len(), 0.0);
        self.direction_rates.resize(self.rates.len(), 0.0);
        self.changes.resize(self.rates.len(), 0.0);
    }

    /// One full step, which borrows Newton's Hessian. `residual` is the best so far. Returns that of
    /// its own impulses, or `None` if a matrix is singular.
    pub fn step(&mut self, problem: &Problem, newton: &mut Newton, residual: f64) -> Option<f64> {
        let share = (REGULARIZATION_SLOPE * residual.sqrt()).clamp(REGULARIZATION[0], REGULARIZATION[1]);
        let (hessian, ports) = (&mut newton.hessian, &mut newton.ports);
        newton.factor_is_current = false;
        let ((contact_impulses, row_impulses), (contact_rates, row_rates)) =
            (problem.split(&self.impulses), problem.split(&self.rates));
        let ((contact_changes, row_changes), mut all_symmetric) = (problem.split_mut(&mut self.changes), true);
        for (index, (contact, [first, second])) in problem.contacts.iter().zip(&problem.contact_mobilities).enumerate()
        {
            let (change, weight, symmetric) =
                linearize(contact, share, first + second, contact_impulses[index].into(), contact_rates[index].into())?;
            (contact_changes[index], hessian.weights.contacts[index]) = (change.into(), weight);
            all_symmetric &= symmetric;
        }
        for (index, (row, [first, second])) in problem.rows.iter().zip(&problem.row_mobilities).enumerate() {
            let (mobility, impulse) = (first + second, row_impulses[index]);
            let gap = row_rates[index] + row.bias + row.compliance * impulse;
            let x = impulse - gap / (mobility + row.compliance);
            let (inside, is_unbounded) = (row.lower < x && x < row.upper, row.lower == f64::NEG_INFINITY);
            let softness = regularization(if is_unbounded { REGULARIZATION[0] } else { share }, mobility, impulse);
            let stiffness = if inside { 1.0 / row.compliance.max(softness) } else { 0.0 };
            row_changes[index] = if inside { -stiffness * gap } else { row.clamp(x) - impulse };
            hessian.weights.rows[index] = stiffness;
        }

        // (A + Σ Jᵀ G J) Δv = b − A v + Jᵀ(λ + c), of which only Jᵀc is left once A v = b + Jᵀλ.
        hessian.factorize(all_symmetric).then_some(())?;
        add_scaled(&mut self.impulses, 1.0, &self.changes);
        if std::mem::replace(&mut self.is_balanced, true) {
            problem.apply_transpose(&self.changes, ports, &mut self.direction);
        } else {
            problem.apply_transpose(&self.impulses, ports, &mut self.direction);
            add_scaled(&mut self.direction, -1.0, &newton.imbalance);
        }
        hessian.solve(&mut self.direction);
        problem.apply_jacobian(&self.direction, ports, &mut self.direction_rates);
        add_scaled(&mut self.velocities, 1.0, &self.direction);
        add_scaled(&mut self.rates, 1.0, &self.direction_rates);

        let ((contact_impulses, row_impulses), (contact_q, row_q)) =
            (problem.split_mut(&mut self.impulses), problem.split(&self.direction_rates));
        for ((impulse, weight), q) in contact_impulses.iter_mut().zip(&hessian.weights.contacts).zip(contact_q) {
            for (component, row) in impulse.iter_mut().zip(&weight.0) {
                *component -= row[0] * q[0] + row[1] * q[1] + row[2] * q[2];
            }
        }
        for ((impulse, weight), q) in row_impulses.iter_mut().zip(&hessian.weights.rows).zip(row_q) {
            *impulse -= weight * q;
        }
        Some(crate::residual::residual(problem, &self.impulses, &self.rates))
    }
}
