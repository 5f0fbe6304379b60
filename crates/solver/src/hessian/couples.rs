//! The couples' share of Σ Jᵀ G J. Each is one 6×6 matrix on the relative twist of its two links.

use super::Weights;
use super::assembly::{Window, add_twist_matrix, note_nodes, rank_nodes, relative_twist};
use crate::Problem;
use crate::blocks::block::Block;
use crate::blocks::pattern::Pattern;
use fearless_simd::Simd;
use nalgebra::{Matrix3, Vector3};
use std::ops::Range;

/// A couple's impulse changes by −`own` Δw + `lean` ΔN. Only a polish has the second term.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct CoupleWeight {
    pub own: Matrix3<f64>,
    pub lean: Vector3<f64>,
}

struct Place {
    frame: Matrix3<f64>,
    contacts: Range<usize>,
    first_normal: usize,
    twist: Range<usize>,
    slots: Range<usize>,
}

#[derive(Default)]
pub(super) struct CoupleAssembly {
    places: Vec<Place>,
    twists: Vec<[Block; 2]>,
    slots: Vec<u32>,
    /// For each contact of each couple, n and r × n: its normal velocity's terms in the twist.
    normals: Vec<[Vector3<f64>; 2]>,
    nodes: Vec<u32>,
    positions: Vec<u32>,
}

impl CoupleAssembly {
    /// `places` gives each degree of freedom's 4 · rank + lane. A couple joins no nodes that its contacts do not.
    #[inline]
    pub fn lay_out(&mut self, problem: &Problem, pattern: &Pattern, places: &[u32]) {
        self.places.clear();
        self.twists.clear();
        self.slots.clear();
        self.normals.clear();
        for couple in &problem.couples {
            let contacts = &problem.contacts[couple.contacts.clone()];
            let first = &contacts[0];
            self.nodes.clear();
            note_nodes(problem, first, places, &mut self.nodes);
            self.positions.resize(pattern.nodes(), 0);
            rank_nodes(&mut self.nodes, &mut self.positions);

            let (first_twist, first_slot, first_normal) = (self.twists.len(), self.slots.len(), self.normals.len());
            pattern.push_slots(&self.nodes, &mut self.slots);
            self.twists.resize(first_twist + self.nodes.len(), [Block::ZERO; 2]);
            relative_twist(problem, first, places, &self.positions, &mut self.twists[first_twist..]);
            let moving = usize::from(first.ports[0] == crate::Port::GROUND);
            self.normals.extend(contacts.iter().map(|contact| {
                let normal = contact.frame.column(0).into_owned();
                [normal, (contact.arms[moving] - first.arms[moving]).cross(&normal)]
            }));
            self.places.push(Place {
                frame: couple.frame,
                contacts: couple.contacts.clone(),
                first_normal,
                twist: first_twist..self.twists.len(),
                slots: first_slot..self.slots.len(),
            });
        }
    }

    /// Adds the upper triangle of their terms to a window; or, if `TRANSPOSED`, that of the transpose.
    #[inline(always)]
    pub fn add<S: Simd, const TRANSPOSED: bool>(&self, simd: S, weights: &Weights, window: &mut Window<'_>) {
        for (place, weight) in self.places.iter().zip(&weights.couples) {
            if *weight == CoupleWeight::default() {
                continue;
            }
            // ΔN = −Σ G_nn Δw_n, whatever the contacts' modes.
            let (mut linear, mut angular) = (Vector3::zeros(), Vector3::zeros());
            for (contact, normal) in
                weights.contacts[place.contacts.clone()].iter().zip(&self.normals[place.first_normal..])
            {
                linear += normal[0] * contact.0[0][0];
                angular += normal[1] * contact.0[0][0];
            }
            let lean = place.frame * weight.lean;
            let from_linear = lean * linear.transpose();
            let from_angular = place.frame * weight.own * place.frame.transpose() + lean * angular.transpose();
            let [mixed, turning] = [from_linear, from_angular].map(|matrix| Block::transpose_of(&matrix));
            let matrix = if TRANSPOSED {
                [[Block::ZERO, mixed], [Block::ZERO, turning]]
            } else {
                [[Block::ZERO; 2], [mixed.transposed(), turning.transposed()]]
            };
            add_twist_matrix(
                simd,
                &matrix,
                &self.twists[place.twist.clone()],
                &self.slots[place.slots.clone()],
                window,
            );
        }
    }
}
