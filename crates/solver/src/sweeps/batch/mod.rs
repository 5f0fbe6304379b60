//! Eight contacts that share no body, in world axes, and their update.

pub(super) mod couples;

use super::lanes::{Lane, Vector, WIDTH, cross, dot, load, scale_add, set, store, subtract, transpose};
use super::schedule::{Lanes, UNUSED};
use crate::body::Body;
use crate::maps::strict;
use crate::{Contact, Port, Problem};
use couples::CoupleBatch;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use nalgebra::Vector3;

/// The change of a body's velocity and of its spin, then its inverse mass; and the same after the sweep before. The ground's is all zero.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct BodyState(Lane, Lane);

impl BodyState {
    pub fn at_rest(body: &Body) -> Self {
        let inverse_mass = body.inverse_mass as f32;
        let state = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, inverse_mass, inverse_mass];
        Self(state, state)
    }

    /// Goes on by a share of its latest change.
    #[inline(always)]
    pub fn coast(&mut self, share: f32) {
        let latest = self.0;
        self.0 = std::array::from_fn(|index| latest[index] + share * (latest[index] - self.1[index]));
        self.1 = latest;
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Side {
    places: [u32; WIDTH],
    arm: [Lane; 3],
    /// I⁻¹: xx, yy, zz, xy, xz, yz.
    inverse_inertia: [Lane; 6],
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Batch {
    pub sides: [Side; 2],
    pub normal: [Lane; 3],
    /// w at the warm start.
    gap: [Lane; 3],
    friction: Lane,
    /// The impulse per velocity, along the normal and across it, and their inverses.
    steps: [Lane; 2],
    mobilities: [Lane; 2],
    impulse: [Lane; 3],
    /// Its change since the sweep before.
    trend: [Lane; 3],
}

/// The squares of the corrections that contacts made to their own velocities, in m²/s²: the largest, and their sum by mass.
#[derive(Clone, Copy, Default)]
pub(super) struct Corrections {
    pub largest: f32,
    pub energy: f32,
}

impl Batch {
    /// `rates` are J v at the starting `impulses`. Unused lanes join the ground to itself.
    pub fn load(&mut self, problem: &Problem, lanes: &Lanes, rates: &[[f64; 3]], impulses: &[[f64; 3]]) {
        *self = Self::default();
        (self.sides[0].places, self.sides[1].places) = (lanes.places[0], lanes.places[1]);
        for (lane, index) in lanes.contacts.into_iter().take_while(|&index| index != UNUSED).enumerate() {
            let (index, contact) = (index as usize, &problem.contacts[index as usize]);
            let normal = contact.frame.column(0).into_owned();
            let mut response = Vector3::zeros();
            for (side, (port, arm)) in self.sides.iter_mut().zip(contact.ports.iter().zip(&contact.arms)) {
                if *port != Port::GROUND {
                    let Body { inverse_mass, inverse_inertia: inverse, .. } = &problem.bodies[port.0 - 1];
                    response += normal * *inverse_mass + (inverse * arm.cross(&normal)).cross(arm);
                    set(&mut side.arm, lane, arm);
                    let entries = [inverse.m11, inverse.m22, inverse.m33, inverse.m12, inverse.m13, inverse.m23];
                    side.inverse_inertia.iter_mut().zip(entries).for_each(|(lanes, entry)| lanes[lane] = entry as f32);
                }
            }
            // Both parts move at once, so each allows for its coupling to the other.
            let along = response.dot(&normal);
            let [first, second] = problem.contact_mobilities[index];
            let coupling = (response - normal * along).norm();
            (self.mobilities[0][lane], self.mobilities[1][lane]) =
                ((along + coupling) as f32, (0.5 * (3.0 * (first + second) - along) + coupling) as f32);
            self.friction[lane] = contact.friction as f32;
            set(&mut self.normal, lane, &normal);
            set(&mut self.gap, lane, &(contact.frame * (Vector3::from(rates[index]) + contact.bias)));
            set(&mut self.impulse, lane, &(contact.frame * Vector3::from(impulses[index])));
        }
        for (step, mobility) in self.steps.as_flattened_mut().iter_mut().zip(self.mobilities.as_flattened()) {
            *step = if *mobility > 0.0 { 1.0 / mobility } else { 0.0 };
        }
    }

    /// A lane's impulse, in its contact's frame and within its cone.
    #[inline]
    pub fn impulse(&self, lane: usize, contact: &Contact) -> [f64; 3] {
        let [x, y, z] = &self.impulse;
        strict(&contact.frame.tr_mul(&Vector3::new(x[lane], y[lane], z[lane]).cast()), contact.friction).into()
    }
}

impl Side {
    /// Its bodies' states, one quantity to a vector.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, bodies: &[BodyState]) -> [f32x8<S>; WIDTH] {
        let mut rows = [f32x8::splat(simd, 0.0); WIDTH];
        for (row, &place) in rows.iter_mut().zip(&self.places) {
            *row = f32x8::load_array_ref(simd, &bodies[place as usize].0);
        }
        transpose(rows)
    }

    #[inline(always)]
    fn velocity<S: Simd>(&self, simd: S, state: &[f32x8<S>; WIDTH]) -> Vector<S> {
        subtract([state[0], state[1], state[2]], cross(load(simd, &self.arm), [state[3], state[4], state[5]]))
    }

    /// Applies an impulse at its points.
    #[inline(always)]
    fn push<S: Simd>(&self, simd: S, state: &[f32x8<S>; WIDTH], impulse: Vector<S>, bodies: &mut [BodyState]) {
        self.apply(simd, state, [impulse, cross(load(simd, &self.arm), impulse)], bodies);
    }

    /// Applies an impulse and a torque's at its bodies' centres, and writes them back.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        state: &[f32x8<S>; WIDTH],
        [impulse, [x, y, z]]: [Vector<S>; 2],
        bodies: &mut [BodyState],
    ) {
        let [xx, yy, zz, xy, xz, yz] = &self.inverse_inertia;
        let spin = scale_add(x, load(simd, &[*xx, *xy, *xz]), [state[3], state[4], state[5]]);
        let spin = scale_add(z, load(simd, &[*xz, *yz, *zz]), scale_add(y, load(simd, &[*xy, *yy, *yz]), spin));
        let linear = scale_add(state[6], impulse, [state[0], state[1], state[2]]);
        let rows = transpose([linear[0], linear[1], linear[2], spin[0], spin[1], spin[2], state[6], state[6]]);
        for (row, &place) in rows.iter().zip(&self.places) {
            bodies[place as usize].0 = row.to_array();
        }
    }
}

/// λ ← T(λ − D⁻¹ w), batch by batch.
#[inline(always)]
fn sweep_with<S: Simd, const COUPLES: bool>(
    simd: S,
    (batches, couples): (&mut [Batch], &mut [CoupleBatch]),
    bodies: &mut [BodyState],
    momentum: f32,
) -> Corrections {
    let momentum = f32x8::splat(simd, momentum);
    let [mut largest, mut energy] = [f32x8::splat(simd, 0.0); 2];
    for (index, batch) in batches.iter_mut().enumerate() {
        let [first, second] = &batch.sides;
        let states = [first.gather(simd, bodies), second.gather(simd, bodies)];
        let gap = subtract(
            first.velocity(simd, &states[0]),
            subtract(second.velocity(simd, &states[1]), load(simd, &batch.gap)),
        );
        let (normal, trend) = (load(simd, &batch.normal), load(simd, &batch.trend));
        let old = scale_add(momentum, trend, load(simd, &batch.impulse));
        let (old_pressure, opening) = (dot(normal, old), dot(normal, gap));
        let pressure = (old_pressure - opening * f32x8::load_array_ref(simd, &batch.steps[0])).max(0.0);
        let trial = scale_add(-f32x8::load_array_ref(simd, &batch.steps[1]), gap, old);
        let across = scale_add(-dot(normal, trial), normal, trial);
        let bound = pressure * f32x8::load_array_ref(simd, &batch.friction);
        let share = (bound / dot(across, across).sqrt().max(f32::MIN_POSITIVE)).min(1.0);
        let new = scale_add(share, across, [normal[0] * pressure, normal[1] * pressure, normal[2] * pressure]);
        let change = subtract(new, old);
        first.push(simd, &states[0], change, bodies);
        second.push(simd, &states[1], subtract(old, new), bodies);
        batch.impulse = store(new);
        batch.trend = store(scale_add(momentum, trend, change));

        let rise = pressure - old_pressure;
        let [along, sideways] = &batch.mobilities;
        let closed = rise * f32x8::load_array_ref(simd, along);
        let sideways = f32x8::load_array_ref(simd, sideways);
        largest = largest.max(closed.mul_add(closed, (dot(change, change) - rise * rise) * sideways * sideways));
        energy = dot(change, change).mul_add(sideways, energy);
        if COUPLES {
            largest = largest.max(couples[index].update(simd, batch, [pressure, momentum], bodies));
        }
    }
    Corrections { largest: largest.reduce_max(), energy: energy.to_array().iter().sum() }
}

/// Each batch has its couples, or none has. The bodies have coasted by `momentum`, and the impulses do so here.
pub(super) fn sweep(
    batches: &mut [Batch],
    couples: &mut [CoupleBatch],
    bodies: &mut [BodyState],
    momentum: f32,
) -> Corrections {
    if couples.is_empty() {
        dispatch!(Level::new(), simd => sweep_with::<_, false>(simd, (batches, couples), bodies, momentum))
    } else {
        dispatch!(Level::new(), simd => sweep_with::<_, true>(simd, (batches, couples), bodies, momentum))
    }
}

impl Corrections {
    pub fn join(self, other: Self) -> Self {
        Self { largest: self.largest.max(other.largest), energy: self.energy + other.energy }
    }
}
