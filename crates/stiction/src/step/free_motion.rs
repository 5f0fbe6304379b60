//! What would happen in a step with no constraints: A (v − v₀) = p, with A = M/(1 − θ) + h D.
//! M includes the armatures, and D = c + (1 − θ) h k the joints' own dampers and springs.

use super::turning::{self, COARSE_TURN, LEAST_TURN};
use crate::model::Mechanism;
use crate::{Force, Model, State, Vector};
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};

/// One entry for each degree of freedom, unless stated.
pub(super) struct FreeMotion {
    /// v₀.
    pub velocities: Vec<f64>,
    /// p.
    pub impulses: Vec<f64>,
    /// The Coriolis and centrifugal forces within p, for a robot that turns fast enough for them to matter.
    pub coriolis: Vec<f64>,
    /// h D.
    damping: Vec<f64>,
    /// What A has on its diagonal beyond the links' inertia.
    pub diagonal: Vec<f64>,
    /// A drive's force apart from its spring and damper: feed-forward and gravity compensation.
    pub feedforward: Vec<f64>,
    /// For each mechanism that is one free body, the change of spin that the gyroscopic term makes.
    pub precessions: Vec<Vector>,
    workspace: Workspace,
}

impl FreeMotion {
    pub fn new(model: &Model) -> Self {
        let zeros = vec![0.0; model.armatures.len()];
        let mut damping = zeros.clone();
        for joint in &model.joints {
            damping[joint.dof] = model.step * (joint.damping + (1.0 - model.theta) * model.step * joint.stiffness);
        }
        let diagonal = damping
            .iter()
            .zip(&model.armatures)
            .map(|(damping, armature)| damping + armature / (1.0 - model.theta))
            .collect();
        let precessions = vec![Vector::zeros(); model.mechanisms.len()];
        Self {
            velocities: zeros.clone(),
            impulses: zeros.clone(),
            coriolis: zeros.clone(),
            damping,
            diagonal,
            feedforward: zeros,
            precessions,
            workspace: Workspace::default(),
        }
    }

    pub fn update(&mut self, model: &Model, state: &State, kinematics: &[Kinematics]) {
        self.velocities.copy_from_slice(&state.velocities);
        for (index, (mechanism, kinematics)) in model.mechanisms.iter().zip(kinematics).enumerate() {
            if mechanism.is_single() {
                self.update_body(model, state, index, kinematics);
            } else if mechanism.is_moving_tree() {
                self.update_feedforward(model, state, mechanism, kinematics);
                self.update_tree(model, state, index, kinematics);
            }
        }
    }

    /// The gyroscopic term is implicit, and stays out of A, which must be symmetric.
    fn update_body(&mut self, model: &Model, state: &State, index: usize, kinematics: &Kinematics) {
        let (dofs, inertia) = (model.mechanisms[index].dofs.clone(), &kinematics.inertias()[0]);
        let wrench = state.loads[index] + Force::new(model.gravity * inertia.mass(), Vector::zeros());
        self.impulses[dofs.clone()].copy_from_slice(&(wrench * model.step).to_array());
        let velocities = &mut self.velocities[dofs][3..];
        let spin = Vector::from_column_slice(velocities);
        self.precessions[index] = dynamics::torque_free_spin(&inertia.about_origin(), spin, model.step) - spin;
        velocities.copy_from_slice((spin + self.precessions[index] * (1.0 - model.theta)).as_slice());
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
        let mechanism = &model.mechanisms[index];
        let (velocities, impulses) =
            (&state.velocities[mechanism.dofs.clone()], &mut self.impulses[mechanism.dofs.clone()]);
        dynamics::bias_forces(&mechanism.tree, kinematics, velocities, &model.gravity, &mut self.workspace, impulses);
        let (coriolis, turn) = (
            &mut self.coriolis[mechanism.dofs.clone()],
            turning::largest(mechanism, kinematics, velocities, model.step),
        );
        if turn > LEAST_TURN {
            dynamics::gravity_forces(&mechanism.tree, kinematics, &model.gravity, &mut self.workspace, coriolis);
            let swing = if turn > COARSE_TURN {
                turning::largest_swing(mechanism, kinematics, velocities, model.step)
            } else {
                0.0
            };
            let share = turning::coriolis_share(swing);
            for (force, coriolis) in impulses.iter_mut().zip(coriolis) {
                let weight = std::mem::replace(coriolis, share * (*force - *coriolis));
                *force = weight + *coriolis;
            }
        } else {
            coriolis.fill(0.0);
        }
        for ((impulse, damping), velocity) in
            impulses.iter_mut().zip(&self.damping[mechanism.dofs.clone()]).zip(velocities)
        {
            *impulse = -model.step * *impulse - damping * velocity;
        }
        for own in mechanism.joints.clone().filter(|&joint| model.joints[joint].stiffness > 0.0) {
            let (joint, rest) = (&model.joints[own], |other: usize| model.joints[other].rest);
            impulses[joint.dof - mechanism.dofs.start] +=
                model.step * joint.stiffness * joint.error(own, &state.positions, rest);
        }
        let load = state.loads[index];
        if load != Force::ZERO {
            let wrench =
                Force::at(load.linear, &kinematics.inertias()[0].center()) + Force::new(Vector::zeros(), load.angular);
            impulses.iter_mut().zip(wrench.to_array()).for_each(|(impulse, force)| *impulse += model.step * force);
        }
    }
}
