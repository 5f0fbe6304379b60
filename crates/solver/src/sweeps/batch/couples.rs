//! The couples of a batch's contacts, in world axes. Here each contact has its own share of a flat pair's.

use super::{Batch, BodyState};
use crate::sweeps::lanes::{Lane, WIDTH, dot, load, scale_add, set, store, subtract};
use crate::sweeps::schedule::{Lanes, UNUSED};
use crate::{Port, Problem};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use nalgebra::{Matrix3, Vector3};

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct CoupleBatch {
    /// The relative angular velocity at the warm start.
    turning: [Lane; 3],
    /// μ_s and μ_r.
    lengths: [Lane; 2],
    /// The torque's impulse per angular velocity, and the speed (m/s) that it makes.
    step: Lane,
    speed: Lane,
    torque: [Lane; 3],
    trend: [Lane; 3],
}

impl CoupleBatch {
    /// `owners` has each contact's couple. `rates` are J v at the starting `impulses`.
    pub fn load(&mut self, problem: &Problem, lanes: &Lanes, owners: &[u32], [rates, impulses]: [&[f64]; 2]) {
        *self = Self::default();
        let normals = problem.split(impulses).0;
        for (lane, index) in lanes.contacts.into_iter().take_while(|&index| index != UNUSED).enumerate() {
            let owner = owners[index as usize] as usize;
            let Some(couple) = problem.couples.get(owner) else { continue };
            let moving = couple.ports.into_iter().filter(|&port| port != Port::GROUND);
            let inverse: Matrix3<f64> = moving.map(|port| problem.bodies[port.0 - 1].inverse_inertia).sum();
            // Gershgorin's bound, which is exact for balls.
            let largest = inverse.abs().row_sum().max();
            (self.step[lane], self.speed[lane]) = ((1.0 / largest) as f32, (largest * couple.lever) as f32);
            for (lengths, friction) in self.lengths.iter_mut().zip(couple.frictions) {
                lengths[lane] = (friction * couple.lever) as f32;
            }
            let gap = Vector3::from(problem.of_couples(rates)[owner]) + couple.bias;
            set(&mut self.turning, lane, &(couple.frame * gap / (couple.lever * couple.lever)));
            let normal = normals[index as usize][0];
            if normal > 0.0 {
                let whole = couple.torque(problem.of_couples(impulses)[owner]);
                set(&mut self.torque, lane, &(whole * (normal / couple.load(normals))));
            }
        }
    }

    #[inline]
    pub fn torque(&self, lane: usize) -> Vector3<f64> {
        Vector3::from(self.torque.map(|lanes| lanes[lane])).cast()
    }

    /// m ← clip(m − ω/d), under the contacts' new impulses. Returns the square of each correction, in m/s.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        batch: &Batch,
        [pressure, momentum]: [f32x8<S>; 2],
        bodies: &mut [BodyState],
    ) -> f32x8<S> {
        let [first, second] = &batch.sides;
        let one = |lane: &[f32; WIDTH]| f32x8::load_array_ref(simd, lane);
        let states = [first.gather(simd, bodies), second.gather(simd, bodies)];
        let [own, other] = [&states[0], &states[1]].map(|state| [state[3], state[4], state[5]]);
        let (normal, trend) = (load(simd, &batch.normal), load(simd, &self.trend));
        let old = scale_add(momentum, trend, load(simd, &self.torque));
        let trial = scale_add(-one(&self.step), subtract(own, subtract(other, load(simd, &self.turning))), old);
        let along = dot(normal, trial);
        let spin_bound = pressure * one(&self.lengths[0]);
        let spin = along.min(spin_bound).max(-spin_bound);
        let across = scale_add(-along, normal, trial);
        let share = (pressure * one(&self.lengths[1]) / dot(across, across).sqrt().max(f32::MIN_POSITIVE)).min(1.0);
        let new = scale_add(share, across, [normal[0] * spin, normal[1] * spin, normal[2] * spin]);
        let change = subtract(new, old);
        let none = [f32x8::splat(simd, 0.0); 3];
        first.apply(simd, &states[0], [none, change], bodies);
        second.apply(simd, &states[1], [none, subtract(old, new)], bodies);
        self.torque = store(new);
        self.trend = store(scale_add(momentum, trend, change));
        dot(change, change) * one(&self.speed) * one(&self.speed)
    }
}
