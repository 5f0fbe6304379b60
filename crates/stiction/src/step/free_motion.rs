//! What would happen in a sub-step with no constraints: A (u − v) = p, with A = M + τ D.
//! M includes the armatures, and D is the [resistance](Interval::resistance) of the joints' own dampers and springs.

use super::apparent::ApparentMass;
use super::interval::Interval;
use crate::model::Mechanism;
use crate::{Force, Model, State, Vector};
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};

/// One entry for each degree of freedom, unless stated.
pub(super) struct FreeMotion {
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
    workspace: Workspace,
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
            workspace: Workspace::default(),
        }
    }

    pub fn update(&mut self, model: &Model, state: &State, interval: &Interval<'_>, now: &[Kinematics]) {
        self.velocities.copy_from_slice(&state.velocities);
        self.apparent.forget();
        for (index, mechanism) in model.mechanisms.iter().enumerate().filter(|(index, _)| interval.has(*index)) {
            self.kicks[index] = interval.kick(model, &state.paces[index]);
            if !mechanism.yields {
                continue;
            } else if mechanism.is_single() {
                self.update_body(model, state, interval, index, &now[index]);
            } else if mechanism.is_moving_tree() {
                self.update_feedforward(model, state, mechanism, &now[index]);
                self.update_tree(model, state, index, &now[index]);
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

    /// The gyroscopic term is implicit, and stays out of A, which must be symmetric.
    fn update_body(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        index: usize,
        kinematics: &Kinematics,
    ) {
        let (dofs, inertia) = (model.mechanisms[index].dofs.clone(), &kinematics.inertias()[0]);
        let wrench = state.loads[index] + Force::new(model.gravity * inertia.mass(), Vector::zeros());
        self.impulses[dofs.clone()].copy_from_slice(&(wrench * self.kicks[index]).to_array());
        let velocities = &mut self.velocities[dofs][3..];
        let spin = Vector::from_column_slice(velocities);
        self.precessions[index] = dynamics::torque_free_spin(&inertia.about_origin(), spin, interval.length) - spin;
        velocities.copy_from_slice((spin + self.precessions[index] * 0.5).as_slice());
    }

    fn update_feedforward(&mut self, model: &Model, state: &State, mechanism: &Mechanism, kinematics: &Kinematics) {
        let forces = &mut self.feedforward[mechanism.dofs.clone()];
        let own = || model.joints[mechanism.joints.clone()].iter().zip(&state.drives[mechanism.joints.clone()]);
        if own().any(|(_, drive)| drive.gravity_compensation) {
            dynamics::gravity_forces(&mechanism.tree, kinematics, &model.gravity, &mut self.workspace, forces);
        }
        own().filter(|(_, drive)| !drive.gravity_compensation).for_each(|(joint, _)| self.feedforward[joint.dof] = 0.0);
        for (joint, drive) in own() {
            // A follower without gains has no motor, so its leader carries its weight.
            if let Some(coupling) = joint.coupling.filter(|_| !drive.is_active()) {
                let weight = coupling.multiplier * std::mem::take(&mut self.feedforward[joint.dof]);
                if state.drives[coupling.leader].gravity_compensation {
                    self.feedforward[model.joints[coupling.leader].dof] += weight;
                }
            }
            self.feedforward[joint.dof] += drive.feedforward;
        }
    }

    fn update_tree(&mut self, model: &Model, state: &State, index: usize, kinematics: &Kinematics) {
        let (mechanism, kick) = (&model.mechanisms[index], self.kicks[index]);
        let dofs = || mechanism.dofs.clone();
        let (velocities, bias, impulses) =
            (&mut self.velocities[dofs()], &mut self.bias[dofs()], &mut self.impulses[dofs()]);
        velocities.iter_mut().zip(&state.leads[mechanism.leads.clone()]).for_each(|(velocity, lead)| *velocity += lead);
        dynamics::bias_forces(&mechanism.tree, kinematics, velocities, &model.gravity, &mut self.workspace, bias);
        impulses.iter_mut().zip(&*bias).for_each(|(impulse, force)| *impulse = -kick * force);
        let load = state.loads[index];
        if load != Force::ZERO {
            let wrench =
                Force::at(load.linear, &kinematics.inertias()[0].center()) + Force::new(Vector::zeros(), load.angular);
            impulses.iter_mut().zip(wrench.to_array()).for_each(|(impulse, force)| *impulse += kick * force);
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
            let (joint, mass) = (&model.joints[own], || self.apparent.of_joint(model, now, own));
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
