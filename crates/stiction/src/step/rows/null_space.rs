//! Takes out of a posture's torques whatever would move the controlled frame (Khatib, 1987).
//!
//! The posture's impulse p at the old velocity becomes Nᵀ p, with J A⁻¹ Nᵀ = 0. Its implicit part
//! stays in A, and since N is taken in A's own metric, the result is stable at any gains.

use super::joints::Joints;
use super::tasks::{Axis, on_joint};
use crate::control::Task;
use crate::step::free_motion::FreeMotion;
use crate::{Model, State};
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};

/// An axis that keeps less than this share of its inverse mass depends on the axes before it.
const DEPENDENT: f64 = 1e-9;

#[derive(Default)]
pub(super) struct NullSpace {
    workspace: Workspace,
    /// Of A; empty if that is singular.
    factor: Vec<f64>,
    /// Pairs of a row u of J and A⁻¹ u, end to end, made orthonormal: uᵢ · A⁻¹ uⱼ = δᵢⱼ.
    basis: Vec<f64>,
    posture: Vec<f64>,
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

impl NullSpace {
    pub fn factorize(&mut self, model: &Model, task: &Task, now: &[Kinematics], free: &FreeMotion, joints: &Joints) {
        let mechanism = &model.mechanisms[task.frame.mechanism];
        let topology = mechanism.tree.topology();
        dynamics::mass_matrix(&mechanism.tree, &now[task.frame.mechanism], &mut self.workspace, &mut self.factor);
        for joint in mechanism.joints.clone() {
            let dof = model.joints[joint].dof;
            self.factor[topology.row(dof - mechanism.dofs.start).end - 1] +=
                free.diagonal[dof] + joints.drives[joint].resistance;
        }
        if dynamics::factorize(topology, &mut self.factor).is_err() {
            self.factor.clear();
        }
    }

    pub fn project_posture(
        &mut self,
        model: &Model,
        state: &State,
        task: &Task,
        axes: &[Axis; 6],
        (now, free): (&[Kinematics], &FreeMotion),
        joints: &mut Joints,
    ) {
        if self.factor.is_empty() {
            return;
        }
        let mechanism = &model.mechanisms[task.frame.mechanism];
        let (dofs, place) = (mechanism.dofs.len(), |joint: usize| model.joints[joint].dof - mechanism.dofs.start);
        self.basis.clear();
        // An axis with neither gains nor a force is no part of the task, so the posture may use it.
        for axis in axes.iter().filter(|axis| axis.is_row() || axis.law.impulse.abs() > f64::EPSILON) {
            let known = self.basis.len();
            self.basis.resize(known + 2 * dofs, 0.0);
            let (basis, pair) = self.basis.split_at_mut(known);
            let (row, response) = pair.split_at_mut(dofs);
            task.joints.iter().for_each(|&joint| row[place(joint)] = on_joint(model, now, joint, &axis.wrench));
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
        self.posture.clear();
        self.posture.resize(dofs, 0.0);
        for &index in task.joints.iter().filter(|&&joint| state.drives[joint].is_active()) {
            let (dof, law) = (model.joints[index].dof, &mut joints.drives[index]);
            self.posture[place(index)] =
                law.at(free.velocities[dof]) - free.kicks[task.frame.mechanism] * free.feedforward[dof];
            law.impulse -= self.posture[place(index)];
        }
        reject(&mut self.posture, &self.basis);
        task.joints.iter().for_each(|&joint| joints.drives[joint].impulse += self.posture[place(joint)]);
    }
}
