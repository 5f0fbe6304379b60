//! Keeping a robot's momentum and energy while it turns fast.
//!
//! A step gives M(q)(v⁺ − v) = P − h c(q, v), where c holds the Coriolis and centrifugal forces and P all other
//! impulses. Only P changes the true momentum and energy: by its own resultant, and by the work ½(v + v⁺)ᵀP. But c is
//! explicit and M moves on, so v⁺ misses both by about (h ω)², and that error piles up. So v⁺ is projected: a floating
//! base takes the velocity that gives the right momentum, and the joints' rates are scaled to give the right energy.

use super::free_motion::FreeMotion;
use super::joints::Joints;
use super::turning::{self, COARSE_TURN, LEAST_TURN};
use crate::model::Mechanism;
use crate::{Force, Model, Motion, State, Vector};
use stiction_dynamics::{self as dynamics, Inertia, Kinematics, SpatialInertia};

/// Up to this turn the joints of a robot with working motors are left alone. Their dampers absorb so small an error, and computed
/// torque relies on M (v⁺ − v)/h + c being exactly what they gave.
const DRIVEN_TURN: f64 = 0.06;
/// A step may scale the joints' rates up by four times the square of its turn, and by no more than this.
const MOST_GROWTH: f64 = 0.02;

#[derive(Default)]
pub(super) struct Conservation {
    /// The velocities before the step.
    before: Vec<f64>,

    /// For one mechanism: two velocities, and their links' twists.
    rates: [Vec<f64>; 2],
    twists: [Vec<Motion>; 2],
}

/// What two velocities a and b of one tree amount to.
#[derive(Default)]
struct Totals {
    /// About the tree's origin.
    momenta: [Force; 2],
    /// aᵀM a, aᵀM b and bᵀM b.
    products: [f64; 3],
    /// Of the whole tree, as if it were rigid.
    locked: Inertia,
}

impl Conservation {
    pub fn begin(&mut self, model: &Model, state: &State) {
        if !model.joints.is_empty() {
            self.before.clone_from(&state.velocities);
        }
    }

    /// `state` is that after the step, and `kinematics` are those before and after it.
    pub fn project(
        &mut self,
        model: &Model,
        state: &mut State,
        kinematics: [&[Kinematics]; 2],
        free: &FreeMotion,
        joints: &Joints,
    ) {
        let mut next = 0;
        while let Some(index) = model.joints.get(next).map(|joint| joint.mechanism) {
            let (mechanism, kinematics) = (&model.mechanisms[index], kinematics.map(|all| &all[index]));
            next = mechanism.joints.end;
            let (old, new) = (&self.before[mechanism.dofs.clone()], &mut state.velocities[mechanism.dofs.clone()]);
            let turn = turning::largest(mechanism, kinematics[0], old, model.step).max(turning::largest(
                mechanism,
                kinematics[0],
                new,
                model.step,
            ));
            let is_driven =
                || mechanism.joints.clone().any(|joint| joints.is_driven(joint)) || !mechanism.tasks.is_empty();
            let scales = turn > DRIVEN_TURN || (turn > LEAST_TURN && !is_driven());
            if scales || (turn > LEAST_TURN && mechanism.tree.topology().base_dofs() > 0) {
                let target =
                    self.target(model, mechanism, kinematics, &free.coriolis[mechanism.dofs.clone()], new, turn);
                self.split(model, mechanism, new, |joint| scales && !joints.is_dictated(joint));
                self.meet(model, mechanism, kinematics[1], target, turn, new);
            }
        }
    }

    fn totals(&mut self, model: &Model, mechanism: &Mechanism, kinematics: &Kinematics) -> Totals {
        let (topology, mut totals) = (mechanism.tree.topology(), Totals::default());
        for (rates, twists) in self.rates.iter().zip(&mut self.twists) {
            twists.resize(topology.links(), Motion::ZERO);
            dynamics::link_twists(topology, kinematics.axes(), rates, twists);
        }
        let mut add = |terms: [f64; 3]| (0..3).for_each(|term| totals.products[term] += terms[term]);
        for ((inertia, a), b) in kinematics.inertias().iter().zip(&self.twists[0]).zip(&self.twists[1]) {
            let momenta = [inertia.apply(a), inertia.apply(b)];
            add([a.dot(&momenta[0]), a.dot(&momenta[1]), b.dot(&momenta[1])]);
            totals.momenta = [totals.momenta[0] + momenta[0], totals.momenta[1] + momenta[1]];
            totals.locked += *inertia;
        }
        for ((armature, a), b) in model.armatures[mechanism.dofs.clone()].iter().zip(&self.rates[0]).zip(&self.rates[1])
        {
            add([a * a, a * b, b * b].map(|product| armature * product));
        }
        totals
    }

    /// The momentum about the centre of mass, and the kinetic energy, that the step's impulses lead to.
    fn target(
        &mut self,
        model: &Model,
        mechanism: &Mechanism,
        [before, after]: [&Kinematics; 2],
        coriolis: &[f64],
        new: &[f64],
        turn: f64,
    ) -> (Force, f64) {
        let old = &self.before[mechanism.dofs.clone()];
        let work =
            |rates: &[f64]| model.step * rates.iter().zip(coriolis).map(|(rate, force)| rate * force).sum::<f64>();
        let (old_work, new_work) = (work(old), work(new));
        let swing = |rates: &[f64]| turning::largest_swing(mechanism, before, rates, model.step);
        let doubt = if turn > 0.5 * COARSE_TURN {
            1.0 - 1.0 / (1.0 + (swing(old).max(swing(new)) / COARSE_TURN).powi(8))
        } else {
            0.0
        };
        old.clone_into(&mut self.rates[0]);
        new.clone_into(&mut self.rates[1]);
        let Totals { mut momenta, products: [old, mixed, new], locked } = self.totals(model, mechanism, before);

        // The work is v⁺ᵀP − ½ (v⁺ − v)ᵀP. Only the first term is sure to be a loss at a contact, a limit or a damper.
        let (final_work, second_term) =
            (new - mixed + new_work, -0.5 * (new - 2.0 * mixed + old + new_work - old_work));
        let mut energy = 0.5 * old + final_work + second_term - doubt * second_term.max(0.0);
        if mechanism.tree.topology().base_dofs() > 0 {
            momenta[1] += Force::from_slice(coriolis) * model.step;
        } else if doubt > 0.0 {
            // Links that have risen more than their velocities say must pay for it.
            let moment: Vector = after.inertias().iter().map(|inertia| inertia.center() * inertia.mass()).sum();
            let straight = (momenta[0].linear * model.theta + momenta[1].linear * (1.0 - model.theta)) * model.step;
            energy += doubt * model.gravity.dot(&(moment - locked.center() * locked.mass() - straight)).min(0.0);
        }
        (about_center(&momenta[1], &locked), energy)
    }

    /// Parts the joints' rates into a, which stays, and b, which may be scaled.
    fn split(&mut self, model: &Model, mechanism: &Mechanism, velocities: &[f64], is_scaled: impl Fn(usize) -> bool) {
        self.rates.iter_mut().for_each(|rates| rates.fill(0.0));
        for index in mechanism.joints.clone() {
            let joint = &model.joints[index];
            let (dof, leader) =
                (joint.dof - mechanism.dofs.start, joint.coupling.map_or(index, |coupling| coupling.leader));
            self.rates[usize::from(is_scaled(leader))][dof] = velocities[dof];
        }
    }

    /// Sets `velocities` to a + s b, with the scale s and the base's velocity that meet the target.
    fn meet(
        &mut self,
        model: &Model,
        mechanism: &Mechanism,
        kinematics: &Kinematics,
        (momentum, mut energy): (Force, f64),
        turn: f64,
        velocities: &mut [f64],
    ) {
        let Totals { momenta, mut products, locked } = self.totals(model, mechanism, kinematics);
        let mut twists = None;
        if mechanism.tree.topology().base_dofs() > 0 {
            let Some(inverse) = locked.about_center().try_inverse() else { return };
            let rigid = |momentum: &Force| Motion::new(momentum.linear / locked.mass(), inverse * momentum.angular);
            // The energy is that of a rigid motion with the same momentum, and that of the motion against it.
            let momenta = momenta.map(|momentum| about_center(&momentum, &locked));
            let [whole, a, b] = *twists.insert([rigid(&momentum), rigid(&momenta[0]), rigid(&momenta[1])]);
            energy -= 0.5 * whole.dot(&momentum);
            products =
                [products[0] - a.dot(&momenta[0]), products[1] - a.dot(&momenta[1]), products[2] - b.dot(&momenta[1])];
        }
        // The root of aa + 2 ab s + bb s² = 2 E that is nearer to 1, or else the least of that.
        let [aa, ab, bb] = products;
        let root = (ab * ab - bb * (aa - 2.0 * energy)).max(0.0).sqrt().copysign(ab + bb);
        let scale =
            if bb > 0.0 { ((root - ab) / bb).clamp(0.0, 1.0 + (4.0 * turn * turn).min(MOST_GROWTH)) } else { 1.0 };
        for (velocity, (a, b)) in velocities.iter_mut().zip(self.rates[0].iter().zip(&self.rates[1])) {
            *velocity = a + scale * b;
        }
        if let Some([mut whole, a, b]) = twists {
            // In a coarse step the joints may not have enough to give. The spin then pays, since a loss is the lesser fault.
            let (excess, spin) =
                (aa + (2.0 * ab + bb * scale) * scale - 2.0 * energy, whole.angular.dot(&momentum.angular));
            if excess > 0.0 && spin > 0.0 && turn > COARSE_TURN {
                whole.angular *= (1.0 - excess / spin).max(0.25).sqrt();
            }
            let twist = whole - a - b * scale;
            velocities[..6].copy_from_slice(&Motion::new(twist.at(&-locked.center()), twist.angular).to_array());
        }
    }
}

fn about_center(momentum: &Force, locked: &Inertia) -> Force {
    Force::new(momentum.linear, momentum.angular - locked.center().cross(&momentum.linear))
}
