//! What would happen in a sub-step with no constraints: A (u − v) = p, with A = M + τ D.
//! M includes the armatures, and D is the [resistance](Interval::resistance) of the joints' own dampers and springs.

use super::apparent::ApparentMass;
use super::interval::Interval;
use crate::model::Mechanism;
use crate::{Force, Model, State, Vector};
use std::ops::Range;
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};

/// One entry for each degree of freedom, unless stated.
pub(crate) struct FreeMotion {
    /// v. A robot's has its lead, and a free body's spin half of its gyroscopic change: constraints must see the spin that
    /// moves the body, or a top would fall.
    pub velocities: Vec<f64>,
    /// p.
    pub impulses: Vec<f64>,
    /// A robot's c(q, v) + g(q).
    pub bias: Vec<f64>,
    /// What A has on its diagonal beyond the links' inertia.
    pub diagonal: Vec<f64>,
    /// A drive's force apart from its spring and damper: feed-forward and gravity compensation.
    pub feedforward: Vec<f64>,
    /// For each mechanism: τ; and if it is one free body, the change of spin that the gyroscopic term makes.
    pub kicks: Vec<f64>,
    pub precessions: Vec<Vector>,
    pub apparent: ApparentMass,
    /// One for each thread.
    workspaces: Vec<Workspace>,
}

/// The fewest degrees of freedom worth handing to another thread.
const DOFS_PER_TASK: usize = 100;

/// What some consecutive mechanisms own of those lists.
pub(super) struct Share<'a> {
    pub(super) mechanisms: Range<usize>,
    /// The first degree of freedom.
    first: usize,
    velocities: &'a mut [f64],
    impulses: &'a mut [f64],
    bias: &'a mut [f64],
    feedforward: &'a mut [f64],
    kicks: &'a mut [f64],
    precessions: &'a mut [Vector],
    workspaces: &'a mut [Workspace],
}

impl FreeMotion {
    pub fn new(model: &Model) -> Self {
        let zeros = vec![0.0; model.armatures.len()];
        Self {
            velocities: zeros.clone(),
            impulses: zeros.clone(),
            bias: zeros.clone(),
            diagonal: model.armatures.clone(),
            feedforward: zeros,
            kicks: vec![model.step; model.mechanisms.len()],
            precessions: vec![Vector::zeros(); model.mechanisms.len()],
            apparent: ApparentMass::default(),
            workspaces: Vec::new(),
        }
    }

    pub fn update(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        now: &[Kinematics],
        threads: usize,
    ) {
        self.apparent.forget();
        self.workspaces.resize_with(threads.max(self.workspaces.len()), Workspace::default);
        let Self { velocities, impulses, bias, feedforward, kicks, precessions, workspaces, .. } = self;
        let mechanisms = 0..model.mechanisms.len();
        let workspaces = &mut workspaces[..threads];
        Share { mechanisms, first: 0, velocities, impulses, bias, feedforward, kicks, precessions, workspaces }
            .update(model, state, interval, now);
        for &index in model.robots.iter().filter(|&&index| interval.has(index)) {
            if model.mechanisms[index].yields && model.mechanisms[index].is_moving_tree() {
                self.update_springs(model, state, interval, index, now);
            }
        }
        for push in state.pushes.iter().copied().chain(model.lifts(state)) {
            let mechanism = model.bodies[push.body.0].mount.mechanism;
            if model.mechanisms[mechanism].yields && interval.has(mechanism) {
                push.add_to(model, now, self.kicks[mechanism], &mut self.impulses);
            }
        }
    }

    fn update_springs(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        index: usize,
        now: &[Kinematics],
    ) {
        let kick = self.kicks[index];
        for own in model.mechanisms[index].joints.clone() {
            let joint = &model.joints[own];
            let mass = || self.apparent.of_joint(model, now, own);
            let resistance = kick * interval.resistance([joint.stiffness, joint.damping], kick, mass);
            self.diagonal[joint.dof] = resistance + model.armatures[joint.dof];
            self.impulses[joint.dof] -= resistance * self.velocities[joint.dof];
            if joint.stiffness > 0.0 {
                let error = joint.error(own, &state.positions, |other| model.joints[other].rest);
                self.impulses[joint.dof] += kick * joint.stiffness * error;
            }
        }
    }
}

impl Share<'_> {
    #[inline(always)]
    fn dofs(&self, mechanism: &Mechanism) -> Range<usize> {
        mechanism.dofs.start - self.first..mechanism.dofs.end - self.first
    }

    fn halve(self, model: &Model) -> (Self, Self) {
        let Range { start, end } = self.mechanisms;
        let count = model.mechanisms[start..end]
            .partition_point(|own| own.dofs.start < self.first + self.velocities.len() / 2)
            .clamp(1, end - start - 1);
        let first = model.mechanisms[start + count].dofs.start;
        let threads = self.workspaces.len() / 2;
        let dofs = first - self.first;
        macro_rules! halves {
            ($($field:ident at $index:ident),*) => {{
                $(let $field = self.$field.split_at_mut($index);)*
                (
                    Share { mechanisms: start..start + count, first: self.first, $($field: $field.0),* },
                    Share { mechanisms: start + count..end, first, $($field: $field.1),* },
                )
            }};
        }
        halves!(velocities at dofs, impulses at dofs, bias at dofs, feedforward at dofs, kicks at count, precessions at count, workspaces at threads)
    }

    fn update(mut self, model: &Model, state: &State, interval: &Interval<'_>, now: &[Kinematics]) {
        if self.workspaces.len() > 1 && self.mechanisms.len() > 1 && self.velocities.len() >= 2 * DOFS_PER_TASK {
            let (first, second) = self.halve(model);
            rayon::join(|| first.update(model, state, interval, now), || second.update(model, state, interval, now));
            return;
        }
        self.velocities.copy_from_slice(&state.velocities[self.first..self.first + self.velocities.len()]);
        for index in self.mechanisms.clone().filter(|&index| interval.has(index)) {
            let mechanism = &model.mechanisms[index];
            self.kicks[index - self.mechanisms.start] = interval.kick(model, &state.paces[index]);
            if !mechanism.yields {
                continue;
            } else if mechanism.is_single() {
                self.update_body(model, state, interval, index, &now[index]);
            } else if mechanism.is_moving_tree() {
                self.update_feedforward(model, state, mechanism, &now[index]);
                self.update_tree(model, state, index, &now[index]);
            }
        }
    }

    /// The gyroscopic term is implicit, and stays out of A, which must be symmetric.
    fn update_body(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        index: usize,
        kinematics: &Kinematics,
    ) {
        let dofs = self.dofs(&model.mechanisms[index]);
        let own = index - self.mechanisms.start;
        let inertia = &kinematics.inertias()[0];
        let wrench = state.loads[index] + Force::new(model.gravity * inertia.mass(), Vector::zeros());
        self.impulses[dofs.clone()].copy_from_slice(&(wrench * self.kicks[own]).to_array());
        let velocities = &mut self.velocities[dofs][3..];
        let spin = Vector::from_column_slice(velocities);
        self.precessions[own] = dynamics::torque_free_spin(&inertia.about_origin(), spin, interval.length) - spin;
        velocities.copy_from_slice((spin + self.precessions[own] * 0.5).as_slice());
    }

    fn update_feedforward(&mut self, model: &Model, state: &State, mechanism: &Mechanism, kinematics: &Kinematics) {
        let first = self.first;
        let dofs = self.dofs(mechanism);
        let forces = &mut self.feedforward[dofs];
        let own = || model.joints[mechanism.joints.clone()].iter().zip(&state.drives[mechanism.joints.clone()]);
        if own().any(|(_, drive)| drive.gravity_compensation) {
            dynamics::gravity_forces(&mechanism.tree, kinematics, &model.gravity, &mut self.workspaces[0], forces);
        }
        own()
            .filter(|(_, drive)| !drive.gravity_compensation)
            .for_each(|(joint, _)| self.feedforward[joint.dof - first] = 0.0);
        for (joint, drive) in own() {
            // A follower without gains has no motor, so its leader carries its weight.
            if let Some(coupling) = joint.coupling.filter(|_| !drive.is_active()) {
                let weight = coupling.multiplier * std::mem::take(&mut self.feedforward[joint.dof - first]);
                if state.drives[coupling.leader].gravity_compensation {
                    self.feedforward[model.joints[coupling.leader].dof - first] += weight;
                }
            }
            self.feedforward[joint.dof - first] += drive.feedforward;
        }
    }

    fn update_tree(&mut self, model: &Model, state: &State, index: usize, kinematics: &Kinematics) {
        let mechanism = &model.mechanisms[index];
        let kick = self.kicks[index - self.mechanisms.start];
        let own = self.dofs(mechanism);
        let dofs = || own.clone();
        let (velocities, bias, impulses) =
            (&mut self.velocities[dofs()], &mut self.bias[dofs()], &mut self.impulses[dofs()]);
        velocities.iter_mut().zip(&state.leads[mechanism.leads.clone()]).for_each(|(velocity, lead)| *velocity += lead);
        dynamics::bias_forces(&mechanism.tree, kinematics, velocities, &model.gravity, &mut self.workspaces[0], bias);
        impulses.iter_mut().zip(&*bias).for_each(|(impulse, force)| *impulse = -kick * force);
        let load = state.loads[index];
        if load != Force::ZERO {
            let wrench =
                Force::at(load.linear, &kinematics.inertias()[0].center()) + Force::new(Vector::zeros(), load.angular);
            impulses.iter_mut().zip(wrench.to_array()).for_each(|(impulse, force)| *impulse += kick * force);
        }
    }
}
