//! SubADMM's contacts, four to a SIMD vector and in world axes, so that none needs a tangent frame.

use super::Loading;
use crate::{Problem, larger};
use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use nalgebra::Vector3;
use stiction_dynamics::{Force, Motion};

pub(super) const WIDTH: usize = 4;

type Lane = [f64; WIDTH];
type Lanes = [Lane; 3];
type Vector<S> = [f64x4<S>; 3];

/// One side of four contacts. A side that cannot move has no weight, and its slack stays zero.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct SideLanes {
    arm: Lanes,
    /// β and 1/β.
    weight: Lane,
    softness: Lane,
    /// z: the velocity that this side's point should have.
    slack: Lanes,
    /// The wrench of β z ± λ, which is what the subsystem reads.
    force: Lanes,
    torque: Lanes,
    ports: [usize; WIDTH],
}

/// Four contacts. Unused lanes join the ground to itself.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct ContactLanes {
    pub sides: [SideLanes; 2],
    normal: Lanes,
    bias: Lanes,
    friction: Lane,
    /// 1/(σ + R) along the normal and along the tangents.
    steps: [Lane; 2],
    impulse: Lanes,
}

#[inline(always)]
fn get(lanes: &Lanes, lane: usize) -> Vector3<f64> {
    Vector3::new(lanes[0][lane], lanes[1][lane], lanes[2][lane])
}

#[inline(always)]
fn set(lanes: &mut Lanes, lane: usize, value: Vector3<f64>) {
    (lanes[0][lane], lanes[1][lane], lanes[2][lane]) = (value.x, value.y, value.z);
}

impl SideLanes {
    #[inline(always)]
    pub fn wrench(&self, lane: usize) -> Force {
        Force::new(get(&self.force, lane), get(&self.torque, lane))
    }

    /// The weight and the arm: the point mass that this side adds to its link.
    #[inline(always)]
    pub fn point_mass(&self, lane: usize) -> (f64, Vector3<f64>) {
        (self.weight[lane], get(&self.arm, lane))
    }
}

impl ContactLanes {
    /// Fills a lane, with slacks from the guessed `twists` and no weights yet.
    pub fn load(&mut self, lane: usize, contact: &crate::Contact, impulse: [f64; 3], twists: &[Motion]) {
        for (side, (port, arm)) in self.sides.iter_mut().zip(contact.ports.iter().zip(&contact.arms)) {
            side.ports[lane] = port.0;
            set(&mut side.arm, lane, *arm);
            set(&mut side.slack, lane, twists[port.0].at(arm));
        }
        set(&mut self.normal, lane, contact.frame.column(0).into());
        set(&mut self.bias, lane, contact.frame * contact.bias);
        set(&mut self.impulse, lane, contact.frame * Vector3::from(impulse));
        self.friction[lane] = contact.friction;
    }

    #[inline]
    pub fn impulse(&self, lane: usize) -> Vector3<f64> {
        get(&self.impulse, lane)
    }

    /// Calls `visit` with each slack and impulse, and the weight of its square in an energy.
    #[inline(always)]
    pub fn for_each_unknown(&mut self, visit: &mut impl FnMut(&mut [f64], &[f64])) {
        let [first, second] = &mut self.sides;
        let softness: Lane = std::array::from_fn(|lane| first.softness[lane] + second.softness[lane]);
        for axis in 0..3 {
            visit(&mut first.slack[axis], &first.weight);
            visit(&mut second.slack[axis], &second.weight);
            visit(&mut self.impulse[axis], &softness);
        }
    }

    /// λ_n.
    #[inline]
    pub fn pressure(&self, lane: usize) -> f64 {
        larger(0.0, self.impulse(lane).dot(&get(&self.normal, lane)))
    }

    /// Gives the contacts from `first` on the weights that `rule` asks for. `crowding` is the
    /// number of sides on each port.
    pub fn reweigh(
        &mut self,
        problem: &Problem,
        first: usize,
        crowding: impl Fn(usize) -> f64,
        rule: impl Fn(Loading) -> f64,
    ) {
        for (lane, (contact, mobilities)) in
            problem.contacts[first..].iter().zip(&problem.contact_mobilities[first..]).take(WIDTH).enumerate()
        {
            let impulse = self.impulse(lane);
            let normal = get(&self.normal, lane);
            let [normal_compliance, compliance] = contact.compliance;
            let yielding = impulse * compliance + normal * ((normal_compliance - compliance) * normal.dot(&impulse));
            let gap =
                get(&self.sides[0].slack, lane) - get(&self.sides[1].slack, lane) + get(&self.bias, lane) + yielding;
            let load = impulse.norm();
            let speed = gap.norm();
            let mut total = 0.0;
            for (side, &mobility) in self.sides.iter_mut().zip(mobilities) {
                if mobility > 0.0 {
                    let shared_mobility = crowding(side.ports[lane]) * mobility;
                    let previous = side.weight[lane];
                    let is_held = load > 0.0;
                    let stiffness = f64::INFINITY;
                    let weight = rule(Loading { load, speed, is_held, shared_mobility, previous, stiffness });
                    (side.weight[lane], side.softness[lane]) = (weight, 1.0 / weight);
                    total += side.softness[lane];
                }
            }
            for (step, compliance) in self.steps.iter_mut().zip(contact.compliance) {
                step[lane] = 1.0 / larger(f64::MIN_POSITIVE, total + compliance);
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &Lanes) -> Vector<S> {
    [f64x4::load_array_ref(simd, x), f64x4::load_array_ref(simd, y), f64x4::load_array_ref(simd, z)]
}

#[inline(always)]
fn store<S: Simd>([x, y, z]: Vector<S>) -> Lanes {
    [x.to_array(), y.to_array(), z.to_array()]
}

#[inline(always)]
fn gather<S: Simd>(simd: S, [a, b, c, d]: [&Vector3<f64>; WIDTH]) -> Vector<S> {
    load(simd, &[[a.x, b.x, c.x, d.x], [a.y, b.y, c.y, d.y], [a.z, b.z, c.z, d.z]])
}

/// factor · a + b.
#[inline(always)]
fn scale_add<S: Simd>(factor: f64x4<S>, a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[0].mul_add(factor, b[0]), a[1].mul_add(factor, b[1]), a[2].mul_add(factor, b[2])]
}

#[inline(always)]
fn scale<S: Simd>(factor: f64x4<S>, a: Vector<S>) -> Vector<S> {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

#[inline(always)]
fn subtract<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> f64x4<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
fn cross<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[1].mul_sub(b[2], a[2] * b[1]), a[2].mul_sub(b[0], a[0] * b[2]), a[0].mul_sub(b[1], a[1] * b[0])]
}

impl SideLanes {
    /// ẑ = z + α (J v − z).
    #[inline(always)]
    fn relaxed<S: Simd>(&self, simd: S, twists: &[Motion], relaxation: f64x4<S>) -> Vector<S> {
        let [a, b, c, d] =
            [&twists[self.ports[0]], &twists[self.ports[1]], &twists[self.ports[2]], &twists[self.ports[3]]];
        let linear = gather(simd, [&a.linear, &b.linear, &c.linear, &d.linear]);
        let angular = gather(simd, [&a.angular, &b.angular, &c.angular, &d.angular]);
        let velocity = subtract(linear, cross(load(simd, &self.arm), angular));
        let slack = load(simd, &self.slack);
        scale_add(relaxation, subtract(velocity, slack), slack)
    }

    /// z = ẑ ± Δλ/β, and the wrench of β z ± λ.
    #[inline(always)]
    fn finish<S: Simd>(&mut self, simd: S, sign: f64, relaxed: Vector<S>, change: Vector<S>, impulse: Vector<S>) {
        let slack = scale_add(f64x4::load_array_ref(simd, &self.softness) * sign, change, relaxed);
        self.slack = store(slack);
        self.push(simd, sign, slack, impulse);
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, sign: f64, slack: Vector<S>, impulse: Vector<S>) {
        let force =
            scale_add(f64x4::load_array_ref(simd, &self.weight), slack, scale(f64x4::splat(simd, sign), impulse));
        (self.force, self.torque) = (store(force), store(cross(load(simd, &self.arm), force)));
    }
}

#[inline(always)]
fn push_with<S: Simd>(simd: S, contacts: &mut [ContactLanes]) {
    for ContactLanes { sides, impulse, .. } in contacts {
        for (side, sign) in sides.iter_mut().zip([1.0, -1.0]) {
            side.push(simd, sign, load(simd, &side.slack), load(simd, impulse));
        }
    }
}

/// Brings the wrenches up to date with the weights, the slacks and the impulses.
pub(super) fn push(contacts: &mut [ContactLanes]) {
    dispatch!(Level::new(), simd => push_with(simd, contacts));
}

/// λ⁺ = T((σ + R)⁻¹ (σλ − Σẑ − e)), and the slacks that follow.
#[inline(always)]
fn project_with<S: Simd>(simd: S, contacts: &mut [ContactLanes], twists: &[Motion], relaxation: f64) {
    let relaxation = f64x4::splat(simd, relaxation);
    for lanes in contacts {
        let [first, second] = &mut lanes.sides;
        let relaxed = [first.relaxed(simd, twists, relaxation), second.relaxed(simd, twists, relaxation)];
        let softness = f64x4::load_array_ref(simd, &first.softness) + f64x4::load_array_ref(simd, &second.softness);
        let (old, normal) = (load(simd, &lanes.impulse), load(simd, &lanes.normal));
        let y = scale_add(softness, old, subtract(subtract(relaxed[1], relaxed[0]), load(simd, &lanes.bias)));
        let along = dot(normal, y);
        let across = scale_add(-along, normal, y);
        let pressure = (along * f64x4::load_array_ref(simd, &lanes.steps[0])).max(0.0);
        let bound = pressure * f64x4::load_array_ref(simd, &lanes.friction);
        let shortened = bound / dot(across, across).sqrt().max(f64::MIN_POSITIVE);
        let new =
            scale_add(pressure, normal, scale(shortened.min(f64x4::load_array_ref(simd, &lanes.steps[1])), across));
        first.finish(simd, 1.0, relaxed[0], subtract(new, old), new);
        second.finish(simd, -1.0, relaxed[1], subtract(new, old), new);
        lanes.impulse = store(new);
    }
}

/// The contact half of an iteration, in the widest instructions that this processor has.
pub(super) fn project(contacts: &mut [ContactLanes], twists: &[Motion], relaxation: f64) {
    dispatch!(Level::new(), simd => project_with(simd, contacts, twists, relaxation));
}
