//! SubADMM's state for a couple, in the couple's own frame. A side's weight β adds the inertia β ℓ² to its link.

use super::Loading;
use crate::Couple;
use nalgebra::Vector3;
use stiction_dynamics::Motion;

const SIGNS: [f64; 2] = [1.0, -1.0];

/// A side that cannot turn has no weight, and its slack stays zero.
#[derive(Clone, Copy, Default)]
struct CoupleSide {
    /// β and 1/β.
    weight: f64,
    softness: f64,
    /// z.
    slack: Vector3<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct CoupleState {
    sides: [CoupleSide; 2],
    pub impulse: Vector3<f64>,
}

#[inline(always)]
fn side_rate(couple: &Couple, side: usize, twists: &[Motion]) -> Vector3<f64> {
    couple.frame.tr_mul(&twists[couple.ports[side].0].angular) * SIGNS[side]
}

impl CoupleState {
    pub fn new(couple: &Couple, impulse: [f64; 3], twists: &[Motion]) -> Self {
        let sides = [0, 1].map(|side| CoupleSide { slack: side_rate(couple, side, twists), ..CoupleSide::default() });
        Self { sides, impulse: impulse.into() }
    }

    /// `crowding` is the number of sides on each port.
    pub fn reweigh(&mut self, couple: &Couple, crowding: impl Fn(usize) -> f64, rule: impl Fn(Loading) -> f64) {
        let load = self.impulse.norm();
        let speed = (self.sides[0].slack + self.sides[1].slack + couple.bias).norm();
        for ((side, mobility), port) in self.sides.iter_mut().zip(couple.mobilities).zip(couple.ports) {
            if mobility > 0.0 {
                let shared_mobility = crowding(port.0) * mobility;
                let previous = side.weight;
                side.weight =
                    rule(Loading { load, speed, is_held: true, shared_mobility, previous, stiffness: f64::INFINITY });
                side.softness = 1.0 / side.weight;
            }
        }
    }

    /// The constraint half of an iteration, under the new load N of its contacts.
    #[inline]
    pub fn project(&mut self, couple: &Couple, load: f64, twists: &[Motion], relaxation: f64) {
        let mut gap = couple.bias;
        for (index, side) in self.sides.iter_mut().enumerate() {
            side.slack += (side_rate(couple, index, twists) - side.slack) * relaxation;
            gap += side.slack;
        }
        let impulse = couple.clip(&(self.impulse - gap / (self.sides[0].softness + self.sides[1].softness)), load);
        self.sides.iter_mut().for_each(|side| side.slack += (impulse - self.impulse) * side.softness);
        self.impulse = impulse;
    }

    /// As for a contact.
    pub fn for_each_unknown(&mut self, visit: &mut impl FnMut(&mut [f64], &[f64])) {
        self.sides.iter_mut().for_each(|side| visit(side.slack.as_mut_slice(), &[side.weight; 3]));
        visit(self.impulse.as_mut_slice(), &[self.sides[0].softness + self.sides[1].softness; 3]);
    }

    /// β ℓ².
    #[inline(always)]
    pub fn inertia(&self, couple: &Couple, side: usize) -> f64 {
        self.sides[side].weight * couple.lever * couple.lever
    }

    /// Jᵀ(β z + m), in world axes.
    #[inline(always)]
    pub fn torque(&self, couple: &Couple, side: usize) -> Vector3<f64> {
        couple.frame * ((self.sides[side].slack * self.sides[side].weight + self.impulse) * SIGNS[side])
    }
}
