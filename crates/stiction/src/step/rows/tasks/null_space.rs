//! Takes out of a posture's torques whatever would move the controlled frame (Khatib, 1987).
//!
//! With J A⁻¹ Nᵀ = 0, the posture's spring k and damper D act as
//!
//! ```text
//! Nᵀ S k − Nᵀ S D N v − (1 − S) (D + c) v
//! ```
//!
//! S is each joint's [regularity](super::singularity), and c its damping at a singularity. The dampers' terms are
//! symmetric, so they only ever take energy. Their implicit part stays in A, and since N is taken in A's own metric,
//! the result is stable at any gains.

use super::{Axis, on_joint};
use crate::model::tasks::Crew;
use crate::step::free_motion::FreeMotion;
use crate::step::rows::joints::Joints;
use crate::{Model, State};
use stiction_dynamics as dynamics;
use stiction_dynamics::{Kinematics, Workspace};

/// An axis that keeps less than this share of its inverse mass depends on the axes before it.
pub(in crate::step) const DEPENDENT: f64 = 1e-9;

#[derive(Default)]
pub(super) struct NullSpace {
    workspace: Workspace,
    /// Of A.
    factor: Vec<f64>,
    /// Pairs of a row u of J and A⁻¹ u, end to end, made orthonormal: uᵢ · A⁻¹ uⱼ = δᵢⱼ.
    basis: Vec<f64>,
    /// These are by degree of freedom: S, and τ (1 − S) c.
    regularities: Vec<f64>,
    added: Vec<f64>,
    posture: Vec<f64>,
    motion: Vec<f64>,
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

/// Removes from `vector` its part along each row of `basis`.
fn reject(vector: &mut [f64], basis: &[f64]) {
    for (row, response) in basis.chunks(2 * vector.len()).map(|pair| pair.split_at(pair.len() / 2)) {
        let share = dot(response, vector);
        vector.iter_mut().zip(row).for_each(|(entry, along)| *entry -= share * along);
    }
}

/// A joint's place among its mechanism's velocities.
fn place(model: &Model, joint: usize) -> usize {
    model.joints[joint].dof - model.mechanisms[model.joints[joint].mechanism].dofs.start
}

impl NullSpace {
    pub fn begin(&mut self, model: &Model, crew: &Crew) {
        for (list, value) in [(&mut self.regularities, 1.0), (&mut self.added, 0.0), (&mut self.posture, 0.0)] {
            list.clear();
            list.resize(model.mechanisms[crew.mechanism].dofs.len(), value);
        }
    }

    /// Notes that a joint serves a task near a singularity. Returns how much of the resistance τ c it gets.
    pub fn fade(&mut self, model: &Model, joint: usize, regularity: f64, resistance: f64) -> f64 {
        let own = place(model, joint);
        let added = (1.0 - regularity) * resistance;
        self.regularities[own] = self.regularities[own].min(regularity);
        self.added[own] += added;
        added
    }

    /// Returns whether A is regular.
    fn factorize(
        &mut self,
        model: &Model,
        crew: &Crew,
        (now, free): (&[Kinematics], &FreeMotion),
        joints: &Joints,
    ) -> bool {
        let mechanism = &model.mechanisms[crew.mechanism];
        let topology = mechanism.tree.topology();
        dynamics::mass_matrix(&mechanism.tree, &now[crew.mechanism], &mut self.workspace, &mut self.factor);
        for joint in mechanism.joints.clone() {
            self.factor[topology.row(place(model, joint)).end - 1] +=
                free.diagonal[model.joints[joint].dof] + joints.drives[joint].resistance;
        }
        dynamics::factorize(topology, &mut self.factor).is_ok()
    }

    fn span(&mut self, model: &Model, crew: &Crew, axes: &[[Axis; 6]], now: &[Kinematics]) {
        let mechanism = &model.mechanisms[crew.mechanism];
        let dofs = mechanism.dofs.len();
        self.basis.clear();
        for &task in &crew.tasks {
            for axis in axes[task].iter().filter(|axis| axis.is_active) {
                let known = self.basis.len();
                self.basis.resize(known + 2 * dofs, 0.0);
                let (basis, pair) = self.basis.split_at_mut(known);
                let (row, response) = pair.split_at_mut(dofs);
                for &joint in &model.tasks[task].joints {
                    row[place(model, joint)] = on_joint(model, now, joint, &axis.wrench);
                }
                let shared: f64 = basis.chunks(2 * dofs).map(|pair| dot(&pair[dofs..], row).powi(2)).sum();
                reject(row, basis);
                response.copy_from_slice(row);
                dynamics::solve(mechanism.tree.topology(), &self.factor, response);
                let mobility = dot(row, response);
                if mobility > DEPENDENT * (shared + mobility) + f64::EPSILON {
                    pair.iter_mut().for_each(|entry| *entry /= mobility.sqrt());
                } else {
                    self.basis.truncate(known);
                }
            }
        }
    }

    /// `axes` are those of all tasks.
    pub fn project_posture(
        &mut self,
        (model, state): (&Model, &State),
        crew: &Crew,
        axes: &[[Axis; 6]],
        (now, free): (&[Kinematics], &FreeMotion),
        joints: &mut Joints,
    ) {
        if !self.factorize(model, crew, (now, free), joints) {
            return;
        }
        self.span(model, crew, axes, now);
        let Self { basis, regularities, added, posture, motion, .. } = self;
        free.velocities[model.mechanisms[crew.mechanism].dofs.clone()].clone_into(motion);
        for (row, response) in basis.chunks(2 * posture.len()).map(|pair| pair.split_at(pair.len() / 2)) {
            let rate = dot(row, motion);
            motion.iter_mut().zip(response).for_each(|(velocity, along)| *velocity -= rate * along);
        }
        for &joint in crew.joints.iter().filter(|&&joint| state.drives[joint].is_active()) {
            let dof = model.joints[joint].dof;
            let own = place(model, joint);
            let law = &mut joints.drives[joint];
            let spring = law.impulse - free.kicks[crew.mechanism] * free.feedforward[dof];
            let damper = law.resistance - added[own];
            posture[own] = regularities[own] * (spring - damper * motion[own]);
            law.impulse += regularities[own] * damper * free.velocities[dof] - spring;
        }
        reject(posture, basis);
        crew.joints.iter().for_each(|&joint| joints.drives[joint].impulse += posture[place(model, joint)]);
    }
}
