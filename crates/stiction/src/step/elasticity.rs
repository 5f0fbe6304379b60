//! Each flexible body's block of A, and its velocity if nothing touched it:
//!
//! ```text
//! A = (1/(1 − θ) + h α) M + h (β + (1 − θ) h) K,    b = M v_old/(1 − θ) + h (f_elastic + f_outside) − (A − M′) c
//! ```
//!
//! α and β are Rayleigh's factors, K is the stiffness turned with each element, and M′ is A's first term. The nodes move in
//! straight lines, which would stretch a body that spins at ω by (h ω)²/2 a step. K cannot see that, so it is shown it as the
//! outward velocity c = −h ω × (ω × r)/(1 + cos φ), where sin φ = h ω. The nodes then move along the chords of a rigid turn.

use crate::flexible::FlexibleData;
use crate::{Model, State, Vector};
use rayon::prelude::*;
use std::sync::Arc;
use stiction_solver::NodalMass;

/// A step is solved again if its spin leaves a strain unforeseen whose energy would be a thousandth of the spin's own, which is
/// this share of the angle that it turns while sound crosses the body; but within these bounds, and only this often.
const UNFORESEEN_SHARE: f64 = 0.02;
const UNFORESEEN_STRAIN: [f64; 2] = [1e-7, 1e-3];
const MAX_CORRECTIONS: usize = 8;

#[derive(Default)]
pub(super) struct Elastic {
    /// `None` if A is singular.
    pub mass: Option<Arc<NodalMass>>,
    /// A⁻¹ b.
    pub free: Vec<f64>,
    /// b without c, by node.
    momentum: Vec<Vector>,
    /// The ω that c is for.
    spin: Vector,
    corrections: usize,
}

impl Elastic {
    fn begin(&mut self, model: &Model, state: &State, flexible: &FlexibleData) {
        let (solid, nodes, step) = (&flexible.solid, flexible.nodes(state), model.step);
        self.momentum.clear();
        let velocities = flexible.rates(&state.velocities);
        self.momentum.extend(
            velocities
                .iter()
                .zip(&solid.masses)
                .map(|(&velocity, &mass)| (Vector::from(velocity) / (1.0 - model.theta) + model.gravity * step) * mass),
        );
        self.momentum.iter_mut().zip(&flexible.loads).for_each(|(momentum, load)| *momentum += load * step);
        let matrix = solid.matrix(|element| {
            let deformation = element.deformation(nodes);
            let stress = deformation.rotation * solid.material.stress(&deformation.strain) * (step * element.volume);
            element
                .nodes
                .into_iter()
                .zip(element.gradients())
                .for_each(|(node, gradient)| self.momentum[node] -= stress * gradient);
            deformation.rotation
        });
        (self.mass, self.corrections) = (NodalMass::new(matrix).ok().map(Arc::new), 0);
        self.aim(model, state, flexible, solid.spin(nodes, velocities));
    }

    /// A⁻¹ b = A⁻¹(b without c + M′ c) − c.
    fn aim(&mut self, model: &Model, state: &State, flexible: &FlexibleData, spin: Vector) {
        let (solid, nodes) = (&flexible.solid, flexible.nodes(state));
        // A pinned body turns about its pins, where c has to vanish.
        let has_pins = solid.pinned.contains(&true);
        let around = || {
            nodes
                .iter()
                .zip(&solid.pinned)
                .filter(|(_, pinned)| **pinned == has_pins)
                .map(|(&node, _)| Vector::from(node))
        };
        let centre = around().sum::<Vector>() / around().count() as f64;
        let scale = -model.step / (1.0 + (1.0 - (model.step * spin.norm()).powi(2)).max(0.0).sqrt());
        let outward = |node: usize| {
            spin.cross(&spin.cross(&(Vector::from(nodes[node]) - centre))) * (scale * f64::from(!solid.pinned[node]))
        };
        self.free.clear();
        for (node, (momentum, mass)) in self.momentum.iter().zip(&solid.masses).enumerate() {
            self.free
                .extend(&((momentum + outward(node) * (solid.mass_scale * mass)) * f64::from(!solid.pinned[node])));
        }
        self.mass.iter().for_each(|mass| mass.solve(&mut self.free));
        for (node, free) in self.free.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            *free = (Vector::from(*free) - outward(node)).into();
        }
        self.spin = spin;
    }
}

#[derive(Default)]
pub(super) struct Elasticity {
    pub bodies: Vec<Elastic>,
}

impl Elasticity {
    pub fn begin(&mut self, model: &Model, state: &State, parallel: bool) {
        self.bodies.resize_with(model.flexibles.len(), Elastic::default);
        let begin = |(elastic, flexible): (&mut Elastic, &FlexibleData)| elastic.begin(model, state, flexible);
        if parallel && self.bodies.len() > 1 {
            self.bodies.par_iter_mut().zip(&model.flexibles).for_each(begin);
        } else {
            self.bodies.iter_mut().zip(&model.flexibles).for_each(begin);
        }
    }

    /// Marks each body as `pending` whose solved `velocities` spin otherwise than foreseen, and returns whether there was one.
    pub fn check(&mut self, model: &Model, state: &State, velocities: &[f64], pending: &mut [bool]) -> bool {
        let mut is_any = false;
        for (elastic, flexible) in self.bodies.iter_mut().zip(&model.flexibles) {
            let spin = flexible.solid.spin(flexible.nodes(state), flexible.rates(velocities));
            let unforeseen =
                0.5 * model.step.powi(2) * (spin * spin.transpose() - elastic.spin * elastic.spin.transpose()).norm();
            let allowed = (UNFORESEEN_SHARE * spin.norm() * flexible.solid.crossing_time)
                .clamp(UNFORESEEN_STRAIN[0], UNFORESEEN_STRAIN[1]);
            if unforeseen > allowed && elastic.corrections < MAX_CORRECTIONS {
                elastic.corrections += 1;
                elastic.aim(model, state, flexible, spin);
                (pending[flexible.surface.mount.mechanism], is_any) = (true, true);
            }
        }
        is_any
    }
}
