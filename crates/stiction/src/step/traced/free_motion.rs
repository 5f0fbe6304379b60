//! The [free motion](crate::step::free_motion) on the tape, apart from the inverse dynamics, which waits for the solved velocity.

use super::inertial::{Mass, constants};
use super::linkage::Term;
use super::screw::Screw;
use super::spin::Gyroscope;
use super::{Draft, JointInput, Variables, View};
use crate::Force;
use crate::step::tolerances::{EXPLICIT_STIFFNESS, LEAST_IMPLICIT};
use nalgebra::Point3;
use stiction_tape::{Scalar, Triple};

/// One entry for each degree of freedom, unless stated.
pub(super) struct Free {
    /// v, with its lead or half of its gyroscopic change.
    pub velocities: Vec<Scalar>,
    /// The impulses that are known before the solve, but for those of the bias forces.
    pub impulses: Vec<Scalar>,
    /// τ D of the joints' own springs and dampers.
    pub resistances: Vec<Scalar>,
    pub feedforward: Vec<Scalar>,
    /// By mechanism.
    pub precessions: Vec<Triple>,
}

impl Free {
    pub fn new(before: &Variables) -> Self {
        let zeros = || vec![Scalar::default(); before.velocities.len()];
        Self {
            velocities: before.velocities.clone(),
            impulses: zeros(),
            resistances: zeros(),
            feedforward: zeros(),
            precessions: Vec::new(),
        }
    }
}

/// As [`Interval::resistance`](crate::step::Interval::resistance), for the length and the kick.
pub(super) fn resistance(
    [stiffness, damping]: [Scalar; 2],
    [length, kick]: [f64; 2],
    mass: impl FnOnce() -> Scalar,
) -> Scalar {
    if damping.value >= length * stiffness.value {
        return damping;
    }
    let implicit = stiffness * length;
    damping.max(implicit.add_scaled(mass(), -EXPLICIT_STIFFNESS / kick)).max(implicit * LEAST_IMPLICIT)
}

impl Draft {
    pub(super) fn gyroscope(&self, index: usize) -> Gyroscope {
        let own = &self.now[index];
        Gyroscope { inertia: own.kinematics.inertias()[0].about_origin(), turn: Triple::of(&own.positions[3..]) }
    }

    /// J M⁻¹ Jᵀ for a row of a mechanism.
    pub(super) fn mobility(&self, index: usize, terms: impl Iterator<Item = Term>) -> Scalar {
        let own = &self.now[index];
        Mass::new(own, constants(&own.model.armatures[own.mechanism().dofs.clone()])).mobility(terms)
    }

    /// The mass that a spring on a joint feels.
    pub(super) fn apparent_mass(&self, View { model, .. }: View<'_>, joint: usize) -> Scalar {
        let joint = &model.joints[joint];
        self.mobility(
            joint.mechanism,
            [(joint.dof - model.mechanisms[joint.mechanism].dofs.start, 1.0.into())].into_iter(),
        )
        .recip()
    }

    /// Adds the impulse of a wrench on a link.
    pub(super) fn add_impulse(&mut self, index: usize, link: usize, impulse: Screw) {
        let first = self.now[index].mechanism().dofs.start;
        self.now[index].terms(link, impulse).for_each(|(dof, own)| self.free.impulses[first + dof] += own);
    }

    pub(super) fn begin_free_motion(&mut self, view: View<'_>) {
        let View { model, state, interval, free, .. } = view;
        self.free.precessions.resize(model.mechanisms.len(), Triple::default());
        let takes_part = |index: usize| {
            interval.has(index) && model.mechanisms[index].yields && model.mechanisms[index].is_moving_tree()
        };
        for index in (0..model.mechanisms.len()).filter(|&index| takes_part(index)) {
            let mechanism = &model.mechanisms[index];
            let first = model.mechanisms[index].dofs.start;
            if mechanism.is_single() {
                let spin = Triple::of(&self.before.velocities[first + 3..]);
                let precession = self.gyroscope(index).torque_free_spin(spin, interval.length) - spin;
                self.free.precessions[index] = precession;
                self.free.velocities[first + 3..first + 6].copy_from_slice(&spin.add_scaled(precession, 0.5).parts());
            } else {
                let leads = &self.before.leads[mechanism.leads.clone()];
                self.free.velocities[first..].iter_mut().zip(leads).for_each(|(velocity, &lead)| *velocity += lead);
                self.begin_feedforward(view, index);
                self.begin_springs(view, index);
            }
            if state.loads[index] != Force::ZERO {
                let load = Screw::from(state.loads[index] * free.kicks[index]);
                self.add_impulse(index, 0, Screw::wrench(load.linear, self.now[index].center(1).1, load.angular));
            }
        }

        // A lift grows with the mass that it carries.
        let growths = std::iter::repeat_n(0.0, state.pushes.len()).chain(model.lifted.iter().map(|own| own.1));
        for (push, growth) in state.pushes.iter().copied().chain(model.lifts(state)).zip(growths) {
            let mount = &model.bodies[push.body.0].mount;
            if takes_part(mount.mechanism) {
                let own = &self.now[mount.mechanism];
                let point = Point3::from(push.point.unwrap_or_else(|| model.inertia_of(push.body).center()));
                let arm = own.arm(
                    mount.link,
                    (own.kinematics.poses()[mount.link] * mount.offset * point).coords - own.kinematics.origin(),
                );
                let mass = self.causes.masses.unwrap_or_default().scalar(push.body.0, 0.0);
                let force = Triple::from(push.wrench.linear).add_scaled((model.gravity * -growth).into(), mass);
                let wrench = Screw::wrench(force, arm, push.wrench.angular.into());
                self.add_impulse(mount.mechanism, mount.link, wrench.scaled(free.kicks[mount.mechanism]));
            }
        }
    }

    fn begin_feedforward(&mut self, View { model, state, .. }: View<'_>, index: usize) {
        let mechanism = &model.mechanisms[index];
        let forces = &mut self.free.feedforward;
        let own = || mechanism.joints.clone().map(|joint| (joint, &model.joints[joint], &state.drives[joint]));
        if own().any(|(_, _, drive)| drive.gravity_compensation) {
            let weights = self.now[index].inverse_dynamics(&[], &[], model.gravity);
            for (_, joint, _) in own().filter(|(_, _, drive)| drive.gravity_compensation) {
                forces[joint.dof] = weights[joint.dof - mechanism.dofs.start];
            }
        }
        for (number, joint, drive) in own() {
            if let Some(coupling) = joint.coupling.filter(|_| !drive.is_active()) {
                let weight = std::mem::take(&mut forces[joint.dof]) * coupling.multiplier;
                if state.drives[coupling.leader].gravity_compensation {
                    forces[model.joints[coupling.leader].dof] += weight;
                }
            }
            forces[joint.dof] += self.causes.drives(JointInput::Feedforward).scalar(number, drive.feedforward);
        }
    }

    fn begin_springs(&mut self, view: View<'_>, index: usize) {
        let View { model, interval, .. } = view;
        let kick = view.free.kicks[index];
        for own in model.mechanisms[index].joints.clone() {
            let joint = &model.joints[own];
            let gains = [joint.stiffness.into(), joint.damping.into()];
            self.free.resistances[joint.dof] =
                resistance(gains, [interval.length, kick], || self.apparent_mass(view, own)) * kick;
            if joint.stiffness > 0.0 {
                let error = self.joint_error(view, own, |other| model.joints[other].rest.into());
                self.free.impulses[joint.dof] += error * (kick * joint.stiffness);
            }
        }
    }

    /// M (u − v)/τ + c + g of a mechanism, with u held still.
    pub(super) fn inertial_forces(&self, View { model, free, solve, .. }: View<'_>, index: usize) -> Vec<Scalar> {
        let mechanism = &model.mechanisms[index];
        let kick = free.kicks[index];
        let before = &self.free.velocities[mechanism.dofs.clone()];
        let rate = |(&before, &solved): (&Scalar, &f64)| before.map((solved - before.value) / kick, -1.0 / kick);
        let rates = Vec::from_iter(before.iter().zip(&solve.velocities[mechanism.dofs.clone()]).map(rate));
        // A free body's gyroscopic term is in its v.
        self.now[index].inverse_dynamics(if mechanism.is_single() { &[] } else { before }, &rates, model.gravity)
    }
}
