//! The surrogate problem without the cascade (eq. 19): r(v) = A v − b − Jᵀ T(S⁻¹y) = 0, with y = λ/β − J v − e and
//! S = 1/β + R. Its Jacobian H = A + Jᵀ T′ S⁻¹ J is not symmetric, and the merit ½‖r‖² is not convex.

use super::super::laws::Laws;
use super::super::{fill, largest, norm};
use super::lagrangian::Inner;
use crate::blocks::block::Block;
use crate::hessian::Hessian;
use crate::maps::{slip_slope, tangential};
use crate::operators::PortBuffers;
use crate::progress::Progress;
use crate::{Law, Problem, add_scaled, dot};
use nalgebra::{Matrix3, Vector3};

/// A step is taken if the merit falls by this share of what its linear model promises.
const SUFFICIENT_FALL: f64 = 1e-4;
/// This share of a Newton step is taken whatever the merit does. Otherwise both methods come to rest on a kink of T.
const SHORTEST: f64 = 1e-4;

/// A velocity and all that follows from it. It moves by increments, which keeps the digits that β magnifies.
#[derive(Clone)]
struct Point {
    velocities: Vec<f64>,
    /// A v − b.
    imbalance: Vec<f64>,
    y: Vec<f64>,
    impulses: Vec<f64>,
    /// r.
    errors: Vec<f64>,
}

pub(super) struct StrictNewton {
    uses_trust_region: bool,
    radius: f64,
    hessian: Hessian,
    laws: Laws,
    /// S⁻¹.
    stiffness: Vec<f64>,
    ports: PortBuffers,
    point: Point,
}

fn scaled(factor: f64, x: &[f64]) -> Vec<f64> {
    x.iter().map(|x| factor * x).collect()
}

impl StrictNewton {
    pub fn new(problem: &Problem, uses_trust_region: bool, velocities: &[f64]) -> Self {
        let mut hessian = Hessian::default();
        let zeros = vec![0.0; problem.components()];
        let mut imbalance = vec![0.0; problem.dofs()];
        hessian.prepare(problem);
        problem.multiply_mass(velocities, &mut imbalance);
        add_scaled(&mut imbalance, -1.0, &problem.momentum());
        let errors = imbalance.clone();
        let point =
            Point { velocities: velocities.into(), imbalance, y: zeros.clone(), impulses: zeros.clone(), errors };
        let laws = Laws::of_problem(problem);
        let ports = PortBuffers::default();
        Self { uses_trust_region, radius: f64::INFINITY, hessian, laws, stiffness: zeros, ports, point }
    }

    fn rates(&mut self, problem: &Problem, velocities: &[f64]) -> Vec<f64> {
        let mut rates = vec![0.0; problem.components()];
        problem.apply_jacobian(velocities, &mut self.ports, &mut rates);
        rates
    }

    /// The present point, moved by `step`.
    fn moved(&mut self, problem: &Problem, step: &[f64]) -> Point {
        let mut point = self.point.clone();
        add_scaled(&mut point.velocities, 1.0, step);
        problem.multiply_mass(step, &mut point.errors);
        add_scaled(&mut point.imbalance, 1.0, &point.errors);
        add_scaled(&mut point.y, -1.0, &self.rates(problem, step));
        fill(&mut point.impulses, |i| self.stiffness[i] * point.y[i]);
        self.laws.enforce(Law::Exact, &mut point.impulses);
        problem.apply_transpose(&point.impulses, &mut self.ports, &mut point.errors);
        point.errors.iter_mut().zip(&point.imbalance).for_each(|(error, imbalance)| *error = imbalance - *error);
        point
    }

    /// Sets the Hessian's weights to T′ S⁻¹.
    fn linearize(&mut self, problem: &Problem) {
        let (contact_y, row_y) = problem.split(&self.point.y);
        let (contacts, rows) = problem.split(&self.stiffness);
        for (index, (weight, &friction)) in
            self.hessian.weights.contacts.iter_mut().zip(&self.laws.frictions).enumerate()
        {
            let stiffness = Matrix3::from_diagonal(&contacts[index].into());
            let x = stiffness * Vector3::from(contact_y[index]);
            let slope = match x.x > 0.0 {
                false => Matrix3::zeros(),
                true if friction == 0.0 => Matrix3::from_diagonal(&Vector3::x()),
                true if tangential(&x) <= friction * x.x => Matrix3::identity(),
                true => slip_slope(&x, friction),
            };
            *weight = Block::transpose_of(&(slope * stiffness).transpose());
        }
        for (index, (weight, [lower, upper])) in self.hessian.weights.rows.iter_mut().zip(&self.laws.bounds).enumerate()
        {
            let x = rows[index] * row_y[index];
            *weight = if *lower < x && x < *upper { rows[index] } else { 0.0 };
        }
    }

    /// H x, or Hᵀx.
    fn multiply(&mut self, problem: &Problem, x: &[f64], transposed: bool) -> Vec<f64> {
        let mut rates = self.rates(problem, x);
        let mut product = x.to_vec();
        let mut momentum = x.to_vec();
        let (contacts, rows) = problem.split_mut(&mut rates);
        let weights = &self.hessian.weights;
        for (rate, weight) in contacts.iter_mut().zip(&weights.contacts) {
            let weight =
                Matrix3::from_fn(|row, column| if transposed { weight.0[column][row] } else { weight.0[row][column] });
            *rate = (weight * Vector3::from(*rate)).into();
        }
        rows.iter_mut().zip(&weights.rows).for_each(|(rate, weight)| *rate *= weight);
        problem.apply_transpose(&rates, &mut self.ports, &mut product);
        problem.multiply_mass(x, &mut momentum);
        add_scaled(&mut product, 1.0, &momentum);
        product
    }

    /// Halves the Newton step until the merit falls enough.
    fn backtrack(&mut self, problem: &Problem, newton: &[f64]) -> Option<Point> {
        let merit = dot(&self.point.errors, &self.point.errors);
        let mut length = 1.0;

        loop {
            let point = self.moved(problem, &scaled(length, newton));
            let errors = dot(&point.errors, &point.errors);
            if errors <= (1.0 - 2.0 * SUFFICIENT_FALL * length) * merit || length < SHORTEST {
                return errors.is_finite().then_some(point);
            }
            length *= 0.5;
        }
    }

    /// Powell's dogleg (Nocedal and Wright, algorithm 11.6). The region shrinks until a step is taken.
    fn dogleg(&mut self, problem: &Problem, newton: Option<&[f64]>) -> Option<Point> {
        let errors = self.point.errors.clone();
        let gradient = self.multiply(problem, &errors, true);
        let cauchy = scaled(-(norm(&gradient) / norm(&self.multiply(problem, &gradient, false))).powi(2), &gradient);
        let newton = newton.unwrap_or(&cauchy);
        let least = Some(SHORTEST * norm(newton)).filter(|least| least.is_normal())?;
        loop {
            self.radius = self.radius.max(least);
            let is_shortest = self.radius == least;
            let step = if norm(newton) <= self.radius {
                newton.to_vec()
            } else if norm(&cauchy) >= self.radius {
                scaled(self.radius / norm(&cauchy), &cauchy)
            } else {
                // Where the leg from the Cauchy point to Newton's leaves the region.
                let mut leg = newton.to_vec();
                let mut step = cauchy.clone();
                add_scaled(&mut leg, -1.0, &cauchy);
                let square = dot(&leg, &leg);
                let along = dot(&leg, &cauchy);
                let inside = self.radius.powi(2) - dot(&cauchy, &cauchy);
                add_scaled(&mut step, ((along * along + square * inside).sqrt() - along) / square, &leg);
                step
            };
            let point = self.moved(problem, &step);
            let change = self.multiply(problem, &step, false);
            let promised = -2.0 * dot(&errors, &change) - dot(&change, &change);
            let agreement = (dot(&errors, &errors) - dot(&point.errors, &point.errors)) / promised;
            if agreement > 0.75 && promised > 0.0 {
                self.radius = self.radius.max(2.0 * norm(&step));
            } else if !(agreement >= 0.25 && promised > 0.0) {
                self.radius = 0.25 * norm(&step);
            }
            if (agreement > SUFFICIENT_FALL && promised > 0.0) || is_shortest {
                return norm(&point.errors).is_finite().then_some(point);
            }
        }
    }
}

impl Inner for StrictNewton {
    fn pose(&mut self, problem: &Problem, softness: f64, multipliers: &[f64], _: &[f64]) {
        let rates = self.rates(problem, &self.point.velocities.clone());
        let biases = problem.biases();
        fill(&mut self.stiffness, |i| 1.0 / (softness + self.laws.compliances[i]));
        fill(&mut self.point.y, |i| softness * multipliers[i] - rates[i] - biases[i]);
        (self.point, self.radius) = (self.moved(problem, &vec![0.0; problem.dofs()]), f64::INFINITY);
    }

    fn step(&mut self, problem: &Problem, progress: &mut Progress) -> Option<f64> {
        progress.inner_iterations += 1;
        progress.factorizations += 1;
        self.linearize(problem);
        let mut newton = scaled(-1.0, &self.point.errors);
        let newton = self.hessian.factorize(false).then(|| {
            self.hessian.solve(&mut newton);
            &newton[..]
        });
        let next = if self.uses_trust_region { self.dogleg(problem, newton) } else { self.backtrack(problem, newton?) };
        // At the answer itself there is no step to take.
        if norm(&self.point.errors) > 0.0 {
            self.point = next?;
        }
        let mut errors = self.point.errors.clone();
        problem.solve_mass(&mut errors);
        Some(largest(self.rates(problem, &errors).into_iter()))
    }

    fn velocities(&self) -> &[f64] {
        &self.point.velocities
    }

    fn impulses(&self) -> &[f64] {
        &self.point.impulses
    }
}
