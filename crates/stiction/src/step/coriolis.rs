//! A robot's Coriolis forces, taken at the right time.
//!
//! The solve uses c(q, v), but v is half a sub-step older than q. That alone would change the energy by (s ω)² in every
//! sub-step. So the impulse is worked out again with the solved u. What the first lacked, times A⁻¹, is kept as a
//! *lead* on the velocities, which the next sub-step starts from. A fast rotor is solved again with it instead.
//!
//! A floating base takes its six rows from its momentum. With P about the centre of mass x, and q⁺ the end pose,
//!
//! ```text
//! P̄ = [mass (x⁺ − x)/s, (L(q, u) + L(q⁺, u))/2],    τ c = (P̄ − P(q, u)) + P(q, lead)
//! ```
//!
//! and the velocities that it reports have exactly the momentum that outside forces gave.

use super::frames::Frames;
use super::free_motion::FreeMotion;
use super::interval::Interval;
use super::solve::Solve;
use super::tolerances::{DRIVEN_TURN, FREE_TURN, SUPPORTED_TURN};
use super::turning;
use crate::model::Mechanism;
use crate::{Force, Model, Motion, State, Vector};
use stiction_dynamics as dynamics;
use stiction_dynamics::{Inertia, Kinematics, SpatialInertia, Workspace};

/// A rotor is solved again until the correction is this share of the sub-step's change of velocity, in the norm of A:
/// the first share if contacts support it, and else the second. The third, of the velocity itself, is rounding.
const ROTOR_SHARES: [f64; 3] = [1e-2, 1e-3, 1e-8];
/// Its forces are first iterated with A alone, at most this often, until they change by this share of the first change.
pub(super) const ROTOR_ITERATIONS: usize = 16;
pub(super) const ROTOR_PRECISION: f64 = 1e-5;

/// What a robot's solved motion shows.
#[derive(Clone, Copy, Default)]
pub(super) struct Measured {
    /// The energy (J) that the Coriolis forces made.
    pub gain: f64,
    /// By what share the change of pose alone changes the links' velocities. It sees a whip, and ignores a rotor.
    pub bend: f64,
    /// Whether it has a rotor that turns enough to be solved again for.
    pub has_fast_rotor: bool,
    /// How far (rad) a rotor makes it nod in the sub-step.
    pub nutation: f64,
    /// Whether a rotor's forces had not settled after its last pass.
    pub is_unsettled: bool,
    /// Whether it is to be solved again with those.
    pub is_refined: bool,
    /// For the [`Pace`](crate::state::pace::Pace). `None` if nothing was corrected.
    pub pose_energy: Option<f64>,
    /// What a floating base's reported velocity has more than the solved one.
    base_shift: Motion,
    /// Whether all this is of the latest pass.
    is_current: bool,
    /// Whether `used` has been set in this trial.
    is_begun: bool,
}

pub(super) struct Coriolis {
    /// By mechanism.
    pub measured: Vec<Measured>,
    /// By degree of freedom: c(q, v); the impulse that the solve used; and A⁻¹ times what that lacked.
    explicit: Vec<f64>,
    used: Vec<f64>,
    corrections: Vec<f64>,
    /// For one robot.
    defect: Vec<f64>,
    rates: Vec<f64>,
    product: Vec<f64>,
    changes: Vec<f64>,
    /// The velocity at which its forces were last taken, and those.
    middle: Vec<f64>,
    forces: Vec<f64>,
    twists: [Vec<Motion>; 2],
    workspace: Workspace,
}

/// What one velocity of a tree amounts to at one pose.
#[derive(Default)]
struct Totals {
    /// About the tree's origin.
    momentum: Force,
    energy: f64,
    /// Of the whole tree, as if it were rigid.
    locked: Inertia,
}

impl Totals {
    fn about_center(&self, momentum: &Force) -> Force {
        Force::new(momentum.linear, momentum.angular - self.locked.center().cross(&momentum.linear))
    }

    /// The twist of the tree as a rigid body that has this momentum about its centre of mass.
    fn rigid_motion(&self, momentum: &Force) -> Motion {
        let spin = self.locked.about_center().try_inverse().unwrap_or_default() * momentum.angular;
        Motion::new(momentum.linear / self.locked.mass() - spin.cross(&self.locked.center()), spin)
    }
}

/// What one trial gives [`Coriolis`] to look at.
#[derive(Clone, Copy)]
pub(super) struct Motions<'a> {
    pub model: &'a Model,
    pub state: &'a State,
    pub interval: &'a Interval<'a>,
    pub frames: &'a Frames,
}

pub(super) fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

/// The kick is s⁻/2 at v and s/2 at u. As far as the two are equal, their mean velocity stands for both. Returns u's share
/// in that velocity, and the time for which its forces act; those at v act for the rest.
pub(super) fn timing(Motions { model, state, interval, .. }: Motions<'_>, free: &FreeMotion, index: usize) -> [f64; 2] {
    let last = interval.last_length(model, &state.paces[index]);
    let length = interval.length;
    if last > length { [0.5, length] } else { [length / (last + length), free.kicks[index]] }
}

fn needs_correction(motions: Motions<'_>, free: &FreeMotion, solve: &Solve, index: usize) -> bool {
    let Motions { model, state, interval, frames } = motions;
    let (mechanism, kinematics, finding) = (&model.mechanisms[index], &frames.now[index], &solve.findings[index]);
    let [before, after] = [&free.velocities[mechanism.dofs.clone()], &solve.velocities[mechanism.dofs.clone()]];
    let least = match interval.parts > 1 || model.accuracy.is_some() {
        true => 0.0,
        false if finding.is_supported => SUPPORTED_TURN,
        false => FREE_TURN,
    };
    if interval.length * turning::of_base(mechanism, before).max(turning::of_base(mechanism, after)) > least {
        return true;
    }
    let base = mechanism.tree.topology().base_dofs();
    let mut fastest = 0.0_f64;
    let is_strict = least == 0.0 || (base > 0 && !finding.is_gripped);
    for (joint, (v, u)) in mechanism.joints.clone().zip(before[base..].iter().zip(&after[base..])) {
        let turn = interval.length * v.abs().max(u.abs());
        if turn > least && !model.joints[joint].slides {
            if is_strict || !solve.joints.is_driven(model, joint) {
                return true;
            }
            fastest = fastest.max(turn);
        }
    }
    fastest > DRIVEN_TURN
        && fastest > DRIVEN_TURN * turning::allowance((model, state), mechanism, kinematics, after, interval.length)
}

impl Coriolis {
    pub fn new(model: &Model) -> Self {
        let zeros = vec![0.0; model.initial.leads.len()];
        Self {
            measured: vec![Measured::default(); if zeros.is_empty() { 0 } else { model.mechanisms.len() }],
            explicit: zeros.clone(),
            used: zeros.clone(),
            corrections: zeros,
            defect: Vec::new(),
            rates: Vec::new(),
            product: Vec::new(),
            changes: Vec::new(),
            middle: Vec::new(),
            forces: Vec::new(),
            twists: Default::default(),
            workspace: Workspace::default(),
        }
    }

    pub fn begin(&mut self, model: &Model) {
        model.robots.iter().for_each(|&index| self.measured[index] = Measured::default());
    }

    /// After a pass: has each robot with a fast rotor solved again, unless its forces have settled.
    pub fn check_rotors(&mut self, motions: Motions<'_>, free: &mut FreeMotion, solve: &mut Solve) {
        let Motions { model, interval, frames, .. } = motions;
        for &index in &model.robots {
            let (mechanism, kinematics) = (&model.mechanisms[index], &frames.now[index]);
            if !solve.solved[index] {
                continue;
            }
            (self.measured[index].is_current, self.measured[index].has_fast_rotor) = (false, false);
            let rates = &solve.velocities[mechanism.dofs.clone()];
            let topology = mechanism.tree.topology();
            let is_fast = |link: usize| interval.length * rates[topology.dof(link)].abs() > DRIVEN_TURN;
            if !(1..topology.links()).any(|link| is_fast(link) && turning::is_rotor(mechanism, kinematics, link)) {
                continue;
            }
            self.measure(motions, free, solve, index);
            self.measured[index].has_fast_rotor = true;
            let has_settled = self.has_settled(mechanism, free, solve, index);
            let nutation = self.iterate(motions, free, solve, index);
            if has_settled {
                continue;
            }
            self.measured[index].nutation = nutation;
            if !solve.rework.refine(index) {
                self.measured[index].is_unsettled = true;
                continue;
            }
            self.measured[index].is_refined = true;
            let used = &mut self.used[mechanism.leads.clone()];
            let impulses = &mut free.impulses[mechanism.dofs.clone()];
            for ((used, impulse), defect) in used.iter_mut().zip(impulses).zip(&self.defect) {
                (*used, *impulse) = (*used + defect, *impulse - defect);
            }
        }
    }

    fn has_settled(&mut self, mechanism: &Mechanism, free: &FreeMotion, solve: &Solve, index: usize) -> bool {
        let solved = &solve.velocities[mechanism.dofs.clone()];
        let (problem, handle) = solve.block(index);
        let mut norm = |start: f64| {
            self.rates.clear();
            self.rates.extend(solved.iter().zip(&free.velocities[mechanism.dofs.clone()]).map(|(u, v)| u - start * v));
            problem.multiply_block(handle, &self.rates, &mut self.product);
            dot(&self.rates, &self.product).sqrt()
        };
        let allowed =
            ROTOR_SHARES[usize::from(!solve.findings[index].is_supported)] * norm(1.0) + ROTOR_SHARES[2] * norm(0.0);
        dot(&self.defect, &self.corrections[mechanism.leads.clone()]) <= allowed * allowed
    }

    /// The correction changes the velocity, and so the forces again. A rotor that was left with any of that would nod ever
    /// more, or ever less. Returns the angle of the nod, which is twice the ratio of one change to the last.
    fn iterate(&mut self, motions: Motions<'_>, free: &FreeMotion, solve: &Solve, index: usize) -> f64 {
        let mechanism = &motions.model.mechanisms[index];
        let (problem, handle) = solve.block(index);
        let Self { corrections, defect, rates, product, middle, forces, changes, workspace, .. } = self;
        let corrections = &mut corrections[mechanism.leads.clone()];
        let [weight, time] = timing(motions, free, index);
        let first = dot(defect, corrections);
        let (mut size, mut ratio) = (first, 0.0);
        corrections.clone_into(changes);
        for iteration in 1..=ROTOR_ITERATIONS {
            if size <= ROTOR_PRECISION.powi(2) * first {
                break;
            }
            middle.iter_mut().zip(&*changes).for_each(|(rate, change)| *rate -= weight * change);
            dynamics::bias_forces(
                &mechanism.tree,
                &motions.frames.now[index],
                middle,
                &Vector::zeros(),
                workspace,
                product,
            );
            rates.clear();
            rates.extend(product.iter().zip(&*forces).map(|(new, old)| time * (new - old)));
            std::mem::swap(forces, product);
            changes.copy_from_slice(rates);
            problem.solve_block(handle, changes);
            let last = std::mem::replace(&mut size, dot(rates, changes));
            ratio = (size / first).powf(0.5 / iteration as f64);
            if size >= last {
                return 2.0 * ratio;
            }
            defect.iter_mut().zip(&*rates).for_each(|(defect, more)| *defect += more);
            corrections.iter_mut().zip(&*changes).for_each(|(correction, more)| *correction += more);
        }
        2.0 * ratio
    }

    /// After the last pass: measures every robot that turns enough for it to matter.
    pub fn finish(&mut self, motions: Motions<'_>, free: &FreeMotion, solve: &Solve) {
        let Motions { model, interval, .. } = motions;
        for &index in model.robots.iter().filter(|&&index| interval.has(index) && !solve.findings[index].ran_away) {
            let Measured { is_current, is_begun, .. } = self.measured[index];
            if !is_current && (is_begun || needs_correction(motions, free, solve, index)) {
                self.measure(motions, free, solve, index);
            }
        }
    }

    /// The totals of `self.rates` at the start and the end pose, and the bend between them.
    fn compare_poses(&mut self, mechanism: &Mechanism, poses: [&Kinematics; 2]) -> ([Totals; 2], f64) {
        let topology = mechanism.tree.topology();
        let mut totals = [Totals::default(), Totals::default()];
        for (kinematics, twists) in poses.iter().zip(&mut self.twists) {
            twists.resize(topology.links(), Motion::ZERO);
            dynamics::link_twists(topology, kinematics.axes(), &self.rates, twists);
        }
        let mut change = 0.0;
        for link in usize::from(topology.base_dofs() == 0)..topology.links() {
            let [before, after] = [0, 1].map(|pose| {
                let inertia = &poses[pose].inertias()[link];
                let twist = &self.twists[pose][link];
                let momentum = inertia.apply(twist);
                totals[pose].momentum += momentum;
                totals[pose].energy += 0.5 * twist.dot(&momentum);
                totals[pose].locked += *inertia;
                momentum.linear
            });
            let inertia = &poses[0].inertias()[link];
            let spin = self.twists[1][link].angular - self.twists[0][link].angular;
            if inertia.mass() > 0.0 {
                change += (after - before).norm_squared() / inertia.mass() + spin.dot(&(inertia.about_center() * spin));
            }
        }
        let mut size = 2.0 * totals[0].energy;
        if topology.base_dofs() > 0 {
            // Only the motion about the centre of mass counts; the last term keeps rounding from being all that is left.
            let mass = totals[0].locked.mass();
            change -= (totals[1].momentum.linear - totals[0].momentum.linear).norm_squared() / mass;
            size -= totals[0].momentum.linear.norm_squared() / mass * (1.0 - 1e-12);
        }
        (totals, if change > 0.0 && size > 0.0 { (change / size).sqrt() } else { 0.0 })
    }

    /// Leaves the impulse that the solve lacked in `self.defect`.
    fn measure(&mut self, motions: Motions<'_>, free: &FreeMotion, solve: &Solve, index: usize) {
        let Motions { model, state, interval, frames } = motions;
        let mechanism = &model.mechanisms[index];
        let poses = [&frames.now[index], &frames.next[index]];
        let (dofs, own) = (|| mechanism.dofs.clone(), || mechanism.leads.clone());
        let (before, solved) = (&free.velocities[dofs()], &solve.velocities[dofs()]);
        let length = interval.length;
        let kick = free.kicks[index];
        let pace = &state.paces[index];
        if !std::mem::replace(&mut self.measured[index].is_begun, true) {
            let explicit = &mut self.explicit[own()];
            dynamics::gravity_forces(&mechanism.tree, poses[0], &model.gravity, &mut self.workspace, explicit);
            for ((explicit, used), bias) in explicit.iter_mut().zip(&mut self.used[own()]).zip(&free.bias[dofs()]) {
                *explicit = bias - *explicit;
                *used = kick * *explicit;
            }
        }

        let [weight, time] = timing(motions, free, index);
        self.middle.clear();
        self.middle.extend(before.iter().zip(solved).map(|(v, u)| v + (u - v) * weight));
        self.forces.resize(before.len(), 0.0);
        self.product.resize(before.len(), 0.0);
        dynamics::bias_forces(
            &mechanism.tree,
            poses[0],
            &self.middle,
            &Vector::zeros(),
            &mut self.workspace,
            &mut self.forces,
        );
        self.defect.clear();
        let both = self.forces.iter().zip(&self.explicit[own()]);
        self.defect.extend(both.map(|(force, explicit)| time * force + (kick - time) * explicit));

        solved.clone_into(&mut self.rates);
        self.rates
            .iter_mut()
            .zip(solve.shoves.get(dofs()).unwrap_or_default())
            .for_each(|(rate, shove)| *rate += shove);
        let ([start, end], bend) = self.compare_poses(mechanism, poses);
        let (problem, handle) = solve.block(index);
        let mut base_shift = Motion::ZERO;
        if mechanism.tree.topology().base_dofs() > 0 {
            problem.multiply_base(handle, &state.leads[own()], &mut self.product);
            let led = Force::from_slice(&self.product);
            let used = Force::from_slice(&self.used[own()]);
            let [first, last] = [&start, &end].map(|totals| totals.about_center(&totals.momentum));
            let travel = (poses[1].origin() - poses[0].origin()) + (end.locked.center() - start.locked.center());
            let mean = Force::new(travel * (start.locked.mass() / length), (first.angular + last.angular) * 0.5);
            base_shift = end.rigid_motion(&(start.about_center(&(used - led)) - (last - first)));
            // What the base's rows differ by acts on the robot as a whole. A light base could not bear it alone.
            let extra = mean - first + start.about_center(&(led - Force::from_slice(&self.defect)));
            self.rates.fill(0.0);
            self.rates[..6].copy_from_slice(&start.rigid_motion(&extra).to_array());
            problem.multiply_base(handle, &self.rates, &mut self.product);
            self.defect.iter_mut().zip(&self.product).for_each(|(defect, more)| *defect += more);
        }

        let pose_energy = 0.5 * (end.energy - start.energy);
        let work = 0.5 * (dot(&self.defect, before) + dot(&self.defect, solved));
        let gain = pace.pose_energy.map_or(0.0, |earlier| earlier + pose_energy - work);
        self.defect.iter_mut().zip(&self.used[own()]).for_each(|(defect, used)| *defect -= used);
        self.corrections[own()].copy_from_slice(&self.defect);
        problem.solve_block(handle, &mut self.corrections[own()]);
        let pose_energy = Some(pose_energy);
        self.measured[index] = Measured {
            gain,
            bend,
            has_fast_rotor: false,
            nutation: self.measured[index].nutation,
            is_unsettled: false,
            is_refined: false,
            pose_energy,
            base_shift,
            is_current: true,
            is_begun: true,
        };
    }

    /// `state` has the solved velocities.
    pub fn accept(&self, model: &Model, state: &mut State, interval: &Interval<'_>) {
        for &index in model.robots.iter().filter(|&&index| interval.has(index)) {
            let (mechanism, measured) = (&model.mechanisms[index], &self.measured[index]);
            let leads = &mut state.leads[mechanism.leads.clone()];
            state.paces[index].pose_energy = measured.pose_energy;
            if measured.pose_energy.is_none() {
                leads.fill(0.0);
                continue;
            }
            leads.iter_mut().zip(&self.corrections[mechanism.leads.clone()]).for_each(|(lead, own)| *lead = -own);
            let base = state.velocities[mechanism.dofs.clone()]
                .iter_mut()
                .zip(leads)
                .take(mechanism.tree.topology().base_dofs());
            for ((velocity, lead), shift) in base.zip(measured.base_shift.to_array()) {
                (*velocity, *lead) = (*velocity + shift, *lead - shift);
            }
        }
    }
}
