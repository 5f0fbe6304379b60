//! Each flexible body's block of A, and its velocity if nothing touched it:
//!
//! ```text
//! A = (1 + τ α) M + τ (β + s) K,    b = M v + τ (f_elastic + f_outside) − (A − M′) c
//! ```
//!
//! α and β are Rayleigh's factors, K is the stiffness turned with each element, and M′ is A's first term. The nodes move in
//! straight lines, which would stretch a body that spins at ω by (s ω)²/2 a step. K cannot see that, so it is shown it as the
//! outward velocity c = −s ω × (ω × r)/(1 + cos φ), where sin φ = s ω. The nodes then move along the chords of a rigid turn.

use super::free_motion::FreeMotion;
use super::interval::Interval;
use super::rework::Rework;
use super::tolerances::{UNFORESEEN_SHARE, UNFORESEEN_STRAIN};
use crate::model::flexible::FlexibleData;
use crate::{Model, State, Vector};
use rayon::prelude::*;
use std::sync::Arc;
use stiction_solver::NodalMass;

#[derive(Default)]
pub(crate) struct Elastic {
    /// `None` if A is singular.
    pub mass: Option<Arc<NodalMass>>,
    /// A⁻¹ b.
    pub free: Vec<f64>,
    /// b without c, by node.
    momentum: Vec<Vector>,
    /// The ω that c is for.
    spin: Vector,
    /// s, and the factor on M in A.
    length: f64,
    mass_scale: f64,
}

impl Elastic {
    fn begin(
        &mut self,
        model: &Model,
        state: &State,
        flexible: &FlexibleData,
        [length, kick]: [f64; 2],
        parallel: bool,
    ) {
        let solid = &flexible.solid;
        let nodes = flexible.nodes(state);
        let scales = flexible.solid.scales(length, kick);
        (self.length, self.mass_scale) = (length, scales[0]);
        self.momentum.clear();
        let velocities = flexible.rates(&state.velocities);
        self.momentum.extend(
            velocities
                .iter()
                .zip(&solid.masses)
                .map(|(&velocity, &mass)| (Vector::from(velocity) + model.gravity * kick) * mass),
        );
        self.momentum.iter_mut().zip(&flexible.loads).for_each(|(momentum, load)| *momentum += load * kick);
        self.mass = None;
        let matrix = solid.matrix(scales, nodes, |node, force| self.momentum[node] += force * kick);
        self.mass = NodalMass::new(matrix, parallel).ok().map(Arc::new);
        self.aim(state, flexible, solid.spin(nodes, velocities));
    }

    /// A⁻¹ b = A⁻¹(b without c + M′ c) − c.
    fn aim(&mut self, state: &State, flexible: &FlexibleData, spin: Vector) {
        let solid = &flexible.solid;
        let nodes = flexible.nodes(state);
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
        let scale = -self.length / (1.0 + (1.0 - (self.length * spin.norm()).powi(2)).max(0.0).sqrt());
        let outward = |node: usize| {
            spin.cross(&spin.cross(&(Vector::from(nodes[node]) - centre))) * (scale * f64::from(!solid.pinned[node]))
        };
        self.free.clear();
        for (node, (momentum, mass)) in self.momentum.iter().zip(&solid.masses).enumerate() {
            self.free.extend(&((momentum + outward(node) * (self.mass_scale * mass)) * f64::from(!solid.pinned[node])));
        }
        self.mass.iter().for_each(|mass| mass.solve(&mut self.free));
        for (node, free) in self.free.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            *free = (Vector::from(*free) - outward(node)).into();
        }
        self.spin = spin;
    }
}

#[derive(Default)]
pub(crate) struct Elasticity {
    pub bodies: Vec<Elastic>,
}

impl Elasticity {
    pub fn begin(&mut self, model: &Model, state: &State, interval: &Interval<'_>, free: &FreeMotion, parallel: bool) {
        self.bodies.resize_with(model.flexibles.len(), Elastic::default);
        let begin = |(elastic, flexible): (&mut Elastic, &FlexibleData)| {
            let mechanism = flexible.surface.mount.mechanism;
            if interval.has(mechanism) {
                elastic.begin(model, state, flexible, [interval.length, free.kicks[mechanism]], parallel);
            }
        };
        if parallel && self.bodies.len() > 1 {
            self.bodies.par_iter_mut().zip(&model.flexibles).for_each(begin);
        } else {
            self.bodies.iter_mut().zip(&model.flexibles).for_each(begin);
        }
    }

    /// Refines each body whose solved `velocities` spin otherwise than foreseen.
    pub fn check(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        velocities: &[f64],
        rework: &mut Rework,
    ) {
        let bodies = self.bodies.iter_mut().zip(&model.flexibles);
        for (elastic, flexible) in bodies.filter(|(_, flexible)| interval.has(flexible.surface.mount.mechanism)) {
            let spin = flexible.solid.spin(flexible.nodes(state), flexible.rates(velocities));
            let unforeseen = 0.5
                * interval.length.powi(2)
                * (spin * spin.transpose() - elastic.spin * elastic.spin.transpose()).norm();
            let allowed = (UNFORESEEN_SHARE * spin.norm() * flexible.solid.crossing_time)
                .clamp(UNFORESEEN_STRAIN[0], UNFORESEEN_STRAIN[1]);
            if unforeseen > allowed && rework.refine(flexible.surface.mount.mechanism) {
                elastic.aim(state, flexible, spin);
            }
        }
    }
}
