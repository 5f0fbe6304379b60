//! CANAL's inner problem: Newton's method with an exact line search on the convex function
//! ½ vᵀAv − bᵀv + Σ ψ(yᵢ(v)), where yᵢ = σᵢλᵢ − Jᵢv − eᵢ − pᵢ and ψ has the gradient P.
//!
//! A couple's bounds are frozen at the multipliers' load, which keeps that function convex.

use crate::blocks::block::Block;
use crate::hessian::{CoupleWeight, Hessian};
use crate::maps::ConvexMap;
use crate::operators::PortBuffers;
use crate::progress::Progress;
use crate::{Problem, add_scaled, assign, dot, larger};
use nalgebra::Vector3;

/// The largest dimensionless penalty B. Rounding leaves a residual of 5e-17 B per m/s of slip.
pub(super) const MAX_PENALTY: f64 = 1e6;
const MAX_STEPS: usize = 30;
const MAX_TRIALS: usize = 40;

#[derive(Default)]
pub(crate) struct Newton {
    pub hessian: Hessian,
    /// Whether the Hessian's factor is that of its present weights.
    pub factor_is_current: bool,
    /// σ, for each component.
    pub softness: Vec<f64>,
    cones: Vec<ConvexMap>,
    /// 1/S for each row.
    row_inverses: Vec<f64>,
    /// 1/σ and the frozen N for each couple.
    couple_inverses: Vec<f64>,
    couple_loads: Vec<f64>,
    pub velocities: Vec<f64>,
    /// J v.
    pub rates: Vec<f64>,
    /// A v − b.
    pub imbalance: Vec<f64>,
    /// λ⁺ = P(y).
    pub impulses: Vec<f64>,
    /// J v(λ⁺), which differs from `rates` by what Newton's method has left undone.
    pub caused_rates: Vec<f64>,
    y: Vec<f64>,
    gradient: Vec<f64>,
    direction: Vec<f64>,
    mass_direction: Vec<f64>,
    direction_rates: Vec<f64>,
    pub ports: PortBuffers,
}

impl Newton {
    pub fn start(&mut self, problem: &Problem, velocities: &[f64]) {
        self.hessian.prepare(problem);
        self.factor_is_current = false;
        for buffer in [&mut self.imbalance, &mut self.gradient, &mut self.direction, &mut self.mass_direction] {
            buffer.resize(problem.dofs(), 0.0);
        }
        let Self { softness, rates, impulses, caused_rates, y, direction_rates, .. } = self;
        for buffer in [softness, rates, impulses, caused_rates, y, direction_rates] {
            buffer.resize(problem.components(), 0.0);
        }
        self.move_to(problem, velocities);
    }

    pub fn move_to(&mut self, problem: &Problem, velocities: &[f64]) {
        assign(&mut self.velocities, velocities);
        assign(&mut self.direction, velocities);
        add_scaled(&mut self.direction, -1.0, &problem.free);
        problem.multiply_mass(&self.direction, &mut self.imbalance);
        problem.apply_jacobian(velocities, &mut self.ports, &mut self.rates);
    }

    /// σ = d/B, less the compliance that a constraint has of its own: a soft one needs no penalty,
    /// and is then solved exactly in one outer iteration.
    pub fn set_penalty(&mut self, problem: &Problem, penalty: f64) {
        let inverse = 1.0 / penalty;
        // An unbounded row has no kink to slow Newton's method, however stiff it is.
        self.set_softness(problem, |mobility, compliance, unbounded| {
            larger(compliance, mobility * if unbounded { 1.0 / MAX_PENALTY } else { inverse })
        });
    }

    /// `total` gives S = σ + R from a constraint's d and R, and whether its impulse is unbounded.
    #[inline(always)]
    pub fn set_softness(&mut self, problem: &Problem, total: impl Fn(f64, f64, bool) -> f64) {
        let (contact_softness, row_softness) = problem.split_mut(&mut self.softness);
        self.cones.clear();
        let contacts = problem.contacts.iter().zip(&problem.contact_mobilities).zip(contact_softness);
        self.cones.extend(contacts.map(|((contact, [first, second]), softness)| {
            let [normal, tangential] = contact.compliance.map(|compliance| total(first + second, compliance, false));
            *softness = (Vector3::new(normal, tangential, tangential) - contact.compliances()).into();
            ConvexMap::new(contact.friction, normal, tangential)
        }));
        self.row_inverses.clear();
        let rows = problem.rows.iter().zip(&problem.row_mobilities).zip(row_softness);
        self.row_inverses.extend(rows.map(|((row, [first, second]), softness)| {
            let unbounded = row.lower == f64::NEG_INFINITY && row.upper == f64::INFINITY;
            let total = total(first + second, row.compliance, unbounded);
            *softness = total - row.compliance;
            1.0 / total
        }));
        self.couple_inverses.clear();
        for (couple, softness) in problem.couples.iter().zip(problem.split_couples(&mut self.softness).1) {
            *softness = [total(couple.mobility(), 0.0, false); 3];
            self.couple_inverses.push(1.0 / softness[0]);
        }
    }

    /// Minimises for the multipliers λ and the slip terms p. Returns the number of steps taken, or
    /// `None` if the Hessian could not be factorised.
    pub fn minimize(
        &mut self,
        problem: &Problem,
        multipliers: &[f64],
        slips: &[f64],
        progress: &mut Progress,
    ) -> Option<usize> {
        self.aim(problem, multipliers, slips);
        for step in 1..=MAX_STEPS {
            let error = self.step(problem, step == 1, progress)?;
            let changes = self.softness.iter().zip(self.impulses.iter().zip(multipliers));
            let infeasibility =
                changes.fold(0.0, |largest, (softness, (new, old))| larger(largest, softness * (new - old).abs()));
            // Solving more finely than the multipliers are still changing would be wasted.
            if error < larger(0.3 * progress.tolerance, 4.0 * infeasibility) {
                return Some(step);
            }
        }
        Some(MAX_STEPS)
    }

    /// Sets y for the multipliers λ and the slip terms p.
    #[inline(always)]
    pub fn aim(&mut self, problem: &Problem, multipliers: &[f64], slips: &[f64]) {
        for (y, ((softness, multiplier), rate)) in
            self.y.iter_mut().zip(self.softness.iter().zip(multipliers).zip(&self.rates))
        {
            *y = softness * multiplier - rate;
        }
        let (contact_y, row_y) = problem.split_mut(&mut self.y);
        for ((y, contact), slip) in contact_y.iter_mut().zip(&problem.contacts).zip(slips) {
            *y = (Vector3::from(*y) - contact.bias - Vector3::new(*slip, 0.0, 0.0)).into();
        }
        row_y.iter_mut().zip(&problem.rows).for_each(|(y, row)| *y -= row.bias);
        self.couple_loads.clear();
        for (couple, y) in problem.couples.iter().zip(problem.split_couples(&mut self.y).1) {
            *y = (Vector3::from(*y) - couple.bias).into();
            self.couple_loads.push(couple.load(problem.split(multipliers).0));
        }
    }

    /// One step, which `is_first` after [`aim`](Self::aim). Returns ‖J A⁻¹ g‖∞, or `None` if the Hessian could not be factorised.
    #[inline(always)]
    pub fn step(&mut self, problem: &Problem, is_first: bool, progress: &mut Progress) -> Option<f64> {
        progress.inner_iterations += 1;
        self.linearize(problem);
        if is_first {
            self.update_gradient(problem);
        }
        if !self.factor_is_current {
            progress.factorizations += 1;
            self.hessian.factorize(true).then_some(())?;
            self.factor_is_current = true;
        }
        self.descend(problem);
        self.update_gradient(problem);
        Some(self.velocity_error(problem))
    }

    /// Sets λ⁺ and the Hessian's weights at y.
    fn linearize(&mut self, problem: &Problem) {
        let (contact_y, row_y) = problem.split(&self.y);
        let (contact_impulses, row_impulses) = problem.split_mut(&mut self.impulses);
        let weights = &mut self.hessian.weights;
        let mut unchanged = self.factor_is_current;
        for ((cone, &y), (impulse, weight)) in
            self.cones.iter().zip(contact_y).zip(contact_impulses.iter_mut().zip(&mut weights.contacts))
        {
            let (value, slope) = cone.apply(&y.into());
            let block = Block::from_rows(slope.matrix());
            unchanged = unchanged && block == *weight;
            (*impulse, *weight) = (value.into(), block);
        }
        let rows = problem.rows.iter().zip(&self.row_inverses).zip(row_y);
        for (((row, &inverse), y), (impulse, weight)) in rows.zip(row_impulses.iter_mut().zip(&mut weights.rows)) {
            *impulse = row.clamp(y * inverse);
            let slope = if row.lower < *impulse && *impulse < row.upper { inverse } else { 0.0 };
            unchanged = unchanged && slope == *weight;
            *weight = slope;
        }
        for (index, couple) in problem.couples.iter().enumerate() {
            let (inverse, load) = (self.couple_inverses[index], self.couple_loads[index]);
            let x = Vector3::from(problem.of_couples(&self.y)[index]) * inverse;
            problem.split_couples(&mut self.impulses).1[index] = couple.clip(&x, load).into();
            let weight = CoupleWeight { own: couple.slope(&x, load) * inverse, lean: Vector3::zeros() };
            unchanged = unchanged && weight == weights.couples[index];
            weights.couples[index] = weight;
        }
        self.factor_is_current = unchanged;
    }

    /// g = A v − b − Jᵀλ⁺.
    fn update_gradient(&mut self, problem: &Problem) {
        problem.apply_transpose(&self.impulses, &mut self.ports, &mut self.gradient);
        self.gradient
            .iter_mut()
            .zip(&self.imbalance)
            .for_each(|(gradient, imbalance)| *gradient = imbalance - *gradient);
    }

    /// ‖J A⁻¹ g‖∞, in m/s. Since v(λ⁺) = v − A⁻¹g, it also yields J v(λ⁺).
    fn velocity_error(&mut self, problem: &Problem) -> f64 {
        self.direction.copy_from_slice(&self.gradient);
        problem.solve_mass(&mut self.direction);
        problem.apply_jacobian(&self.direction, &mut self.ports, &mut self.caused_rates);
        self.caused_rates.iter_mut().zip(&self.rates).fold(0.0, |largest, (caused, rate)| {
            let error = caused.abs();
            *caused = rate - *caused;
            larger(largest, error)
        })
    }

    /// One Newton step, to the minimum along its direction.
    fn descend(&mut self, problem: &Problem) {
        self.direction.iter_mut().zip(&self.gradient).for_each(|(direction, gradient)| *direction = -gradient);
        self.hessian.solve(&mut self.direction);
        problem.apply_jacobian(&self.direction, &mut self.ports, &mut self.direction_rates);
        problem.multiply_mass(&self.direction, &mut self.mass_direction);
        let length = self.line_search(problem);
        add_scaled(&mut self.velocities, length, &self.direction);
        add_scaled(&mut self.imbalance, length, &self.mass_direction);
        add_scaled(&mut self.rates, length, &self.direction_rates);
        // By increments: recomputing y from v would lose the digits that the penalty magnifies.
        add_scaled(&mut self.y, -length, &self.direction_rates);
    }

    /// Finds the root of f′(α) = Δvᵀg + α ΔvᵀAΔv − qᵀ(P(y − αq) − P(y)) by a bracketed Newton
    /// iteration, and leaves P(y − αq) in λ⁺. Function values are never compared: they drown in rounding.
    fn line_search(&mut self, problem: &Problem) -> f64 {
        let (initial, curvature) = (dot(&self.direction, &self.gradient), dot(&self.direction, &self.mass_direction));
        if initial >= 0.0 {
            return 0.0;
        }
        let mut length = 1.0;
        let mut below = 0.0;
        let mut above = f64::INFINITY;
        let mut work = 0.0;
        for trial in 1.. {
            let (more_work, stiffness) = self.try_length(problem, length);
            work += more_work;
            let slope = initial + length * curvature - work;
            if slope.abs() <= -0.01 * initial || trial == MAX_TRIALS {
                break;
            }
            *(if slope < 0.0 { &mut below } else { &mut above }) = length;
            let newton = length - slope / (curvature + stiffness);
            let must_bisect = trial > 6 && trial % 2 == 1;
            length = match below < newton && newton < above && !must_bisect {
                true => newton,
                false if above.is_finite() => 0.5 * (below + above),
                false => 2.0 * length,
            };
        }
        length
    }

    /// Moves λ⁺ to P(y − αq). Returns qᵀ times that change, and qᵀ G q there.
    #[inline]
    fn try_length(&mut self, problem: &Problem, length: f64) -> (f64, f64) {
        let ((contact_y, row_y), (contact_q, row_q)) = (problem.split(&self.y), problem.split(&self.direction_rates));
        let (contact_impulses, row_impulses) = problem.split_mut(&mut self.impulses);
        let (mut work, mut stiffness) = (0.0, 0.0);
        for ((cone, impulse), (&y, &q)) in self.cones.iter().zip(contact_impulses).zip(contact_y.iter().zip(contact_q))
        {
            let q = Vector3::from(q);
            let (value, slope) = cone.apply(&(Vector3::from(y) + q * -length));
            work += q.dot(&(value - Vector3::from(*impulse)));
            stiffness += slope.quadratic(&q);
            *impulse = value.into();
        }
        let rows = problem.rows.iter().zip(&self.row_inverses).zip(row_impulses);
        for (((row, inverse), impulse), (y, q)) in rows.zip(row_y.iter().zip(row_q)) {
            let value = row.clamp((y - length * q) * inverse);
            work += q * (value - *impulse);
            if row.lower < value && value < row.upper {
                stiffness += inverse * q * q;
            }
            *impulse = value;
        }
        for (index, couple) in problem.couples.iter().enumerate() {
            let (inverse, load) = (self.couple_inverses[index], self.couple_loads[index]);
            let q = Vector3::from(problem.of_couples(&self.direction_rates)[index]);
            let x = (Vector3::from(problem.of_couples(&self.y)[index]) - q * length) * inverse;
            let value = couple.clip(&x, load);
            let impulse = &mut problem.split_couples(&mut self.impulses).1[index];
            work += q.dot(&(value - Vector3::from(*impulse)));
            stiffness += q.dot(&(couple.slope(&x, load) * q)) * inverse;
            *impulse = value.into();
        }
        (work, stiffness)
    }
}
