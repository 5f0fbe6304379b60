//! Cartesian impedance within a step.
//!
//! Each axis of the target frame is a compliant row on the robot's own joints. An effort limit bounds
//! a sum of such rows and the joint's drive, which no single row can say. So the sums are checked after
//! the solve. If one is too large, the solved wrench is scaled down and handed to the joints' drives
//! as a constant, and the step is solved again under their own exact bounds.

use super::free_motion::FreeMotion;
use super::joints::{DriveLaw, Joints};
use crate::control::{Task, displacement};
use crate::state::JointRow;
use crate::{CartesianDrive, Force, Model, Motion, Pose, State, Vector};
use nalgebra::Rotation3;
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};
use stiction_solver::{Handle, Row, Side};

/// An axis that keeps less than this share of its inverse mass depends on the axes before it.
const DEPENDENT: f64 = 1e-9;

#[derive(Clone, Copy, Default)]
struct Axis {
    /// A unit force or torque at the controlled point, about the tree's reference point.
    wrench: Force,
    law: DriveLaw,
}

impl Axis {
    /// Without gains it is a constant force, which needs no row.
    fn is_row(&self) -> bool {
        self.law.resistance > 0.0
    }
}

/// One entry for each Cartesian controller.
#[derive(Default)]
pub(super) struct Tasks {
    /// Of each axis's row.
    pub impulses: Vec<[f64; 6]>,
    axes: Vec<[Axis; 6]>,
    /// Whether the joints' drives have taken its wrench over.
    saturated: Vec<bool>,
    null_space: NullSpace,
}

/// The shift and the turn to the target. If one axis alone has no torsion spring, the turn is the
/// least that lines that axis up, so that the link can spin about it without end.
fn pose_error(pose: &Pose, drive: &CartesianDrive) -> Motion {
    let mut error = displacement(pose, &drive.target);
    let mut loose = (0..3).filter(|axis| drive.stiffness[3 + axis] == 0.0);
    if let (Some(axis), None) = (loose.next(), loose.next()) {
        let [from, to] =
            [pose.rotation, drive.target.rotation].map(|rotation: Rotation3<f64>| rotation * Vector::ith(axis, 1.0));
        let normal = from.cross(&to);
        error.angular = normal.try_normalize(0.0).unwrap_or_default() * normal.norm().atan2(from.dot(&to));
    }
    error
}

fn axes(model: &Model, task: &Task, drive: &CartesianDrive, kinematics: &Kinematics) -> [Axis; 6] {
    let pose = kinematics.poses()[task.frame.link] * task.frame.offset;
    let (error, arm, step) = (pose_error(&pose, drive), pose.translation.vector - kinematics.origin(), model.step);
    std::array::from_fn(|index| {
        let direction = drive.target.rotation * Vector::ith(index % 3, 1.0);
        let (unit, wrench) = if index < 3 {
            (Force::new(direction, Vector::zeros()), Force::at(direction, &arm))
        } else {
            (Force::new(Vector::zeros(), direction), Force::new(Vector::zeros(), direction))
        };
        let (stiffness, damping) = (drive.stiffness[index], drive.damping[index]);
        // λ/h = f + k (e − (1 − θ) h v) + c (v* − v).
        let force = Motion::new(unit.linear, unit.angular).dot(&drive.wrench)
            + stiffness * error.dot(&unit)
            + damping * drive.target_velocity.dot(&unit);
        let resistance = step * (damping + (1.0 - model.theta) * step * stiffness);
        Axis { wrench, law: DriveLaw { impulse: step * force, resistance, exact: None } }
    })
}

/// The share of a wrench, about the tree's reference point, that a joint bears.
fn on_joint(model: &Model, now: &[Kinematics], joint: usize, wrench: &Force) -> f64 {
    let joint = &model.joints[joint];
    now[joint.mechanism].axes()[joint.dof - model.mechanisms[joint.mechanism].dofs.start].dot(wrench)
}

impl Tasks {
    /// Sets up the rows, and amends the drives of the joints that serve them.
    pub fn begin(&mut self, model: &Model, state: &State, now: &[Kinematics], free: &FreeMotion, joints: &mut Joints) {
        self.impulses.clone_from(&state.cartesian_impulses);
        self.saturated.clear();
        self.saturated.resize(model.tasks.len(), false);
        self.axes.clear();
        for (index, (task, drive)) in model.tasks.iter().zip(&state.cartesian_drives).enumerate() {
            self.axes.push(axes(model, task, drive, &now[task.frame.mechanism]));
            if task.joints.iter().any(|&joint| state.drives[joint].is_active()) {
                self.null_space.factorize(model, task, now, free, joints);
                self.null_space.project_posture(model, state, task, &self.axes[index], now, joints);
            }
            let constant = self.constant_impulse(index);
            for &joint in &task.joints {
                joints.drives[joint].impulse += on_joint(model, now, joint, &constant);
                (joints.in_play[joint].effort, joints.in_play[joint].shared) = (false, true);
            }
        }
    }

    /// Of the axes that have no row.
    fn constant_impulse(&self, task: usize) -> Force {
        let constants = self.axes[task].iter().filter(|axis| !axis.is_row());
        constants.fold(Force::ZERO, |sum, axis| sum + axis.wrench * axis.law.impulse)
    }

    /// Of the axes that have one.
    fn solved_impulse(&self, task: usize) -> Force {
        let rows = self.axes[task].iter().zip(self.impulses[task]).filter(|(axis, _)| axis.is_row());
        rows.fold(Force::ZERO, |sum, (axis, impulse)| sum + axis.wrench * impulse)
    }

    /// Calls `add` with each of a controller's axes that has a row, and the row.
    pub fn rows(&self, model: &Model, index: usize, handle: Handle, mut add: impl FnMut(usize, Row)) {
        let Task { links: [tip, base], frame, .. } = &model.tasks[index];
        let base_moves = !model.mechanisms[frame.mechanism].tree.topology().chain(*base).is_empty();
        for (number, axis) in
            self.axes[index].iter().enumerate().filter(|(_, axis)| axis.is_row() && !self.saturated[index])
        {
            // The reaction on the base leaves nothing for the joints above it, or for a floating root.
            let reaction = if base_moves { Side::Wrench(handle.port(*base), -axis.wrench) } else { Side::Ground };
            let row = Row::new(
                [Side::Wrench(handle.port(*tip), axis.wrench), reaction],
                -axis.law.impulse / axis.law.resistance,
            );
            add(number, row.compliant(1.0 / axis.law.resistance));
        }
    }

    /// Scales down each wrench that takes a joint past its effort limit at the solved `velocities`,
    /// and marks its mechanism `pending`. Returns whether there was any.
    pub fn check(
        &mut self,
        model: &Model,
        state: &State,
        now: &[Kinematics],
        velocities: &[f64],
        joints: &mut Joints,
        pending: &mut [bool],
    ) -> bool {
        let mut any = false;
        for (index, task) in model.tasks.iter().enumerate() {
            if self.saturated[index] {
                continue;
            }
            let (constant, solved) = (self.constant_impulse(index), self.solved_impulse(index));
            // A joint's impulse is close to linear in the scale, from `idle` at 0 to `total` at 1.
            let allowed = |&joint: &usize| {
                let (drive, dof) = (&joints.drives[joint], model.joints[joint].dof);
                let limit = model.step * model.joints[joint].effort;
                let idle = drive.at(state.velocities[dof]) - on_joint(model, now, joint, &constant);
                let total = drive.at(velocities[dof]) + on_joint(model, now, joint, &solved);
                let room = limit - idle * total.signum();
                (total.abs() > limit).then(|| if room > 0.0 { room / (room + total.abs() - limit) } else { 0.0 })
            };
            let Some(scale) = task.joints.iter().filter_map(allowed).reduce(f64::min) else { continue };
            let change = (constant + solved) * scale - constant;
            for &joint in &task.joints {
                let (drive, limit) = (&mut joints.drives[joint], model.step * model.joints[joint].effort);
                drive.impulse += on_joint(model, now, joint, &change);
                if drive.resistance == 0.0 {
                    drive.impulse = drive.impulse.clamp(-limit, limit);
                }
                joints.in_play[joint].shared = false;
            }
            (self.saturated[index], pending[task.frame.mechanism], any) = (true, true, true);
        }
        any
    }

    /// Keeps the rows' impulses, and counts them in those of the joints' drives.
    pub fn commit(&self, model: &Model, state: &mut State, now: &[Kinematics]) {
        state.cartesian_impulses.copy_from_slice(&self.impulses);
        for (index, task) in model.tasks.iter().enumerate().filter(|(index, _)| !self.saturated[*index]) {
            let solved = self.solved_impulse(index);
            for &joint in &task.joints {
                state.joint_impulses[joint][JointRow::Drive as usize] += on_joint(model, now, joint, &solved);
            }
        }
    }
}

/// Takes out of the posture's torques whatever would move the controlled frame (Khatib, 1987).
///
/// The posture's impulse p at the old velocity becomes Nᵀ p, with J A⁻¹ Nᵀ = 0. Its implicit part
/// stays in A, and since N is taken in A's own metric, the result is stable at any gains.
#[derive(Default)]
struct NullSpace {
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
    fn factorize(&mut self, model: &Model, task: &Task, now: &[Kinematics], free: &FreeMotion, joints: &Joints) {
        let mechanism = &model.mechanisms[task.frame.mechanism];
        let topology = mechanism.tree.topology();
        dynamics::mass_matrix(&mechanism.tree, &now[task.frame.mechanism], &mut self.workspace, &mut self.factor);
        self.factor.iter_mut().for_each(|entry| *entry /= 1.0 - model.theta);
        for joint in mechanism.joints.clone() {
            let dof = model.joints[joint].dof;
            self.factor[topology.row(dof - mechanism.dofs.start).end - 1] +=
                free.diagonal[dof] + joints.drives[joint].resistance;
        }
        if dynamics::factorize(topology, &mut self.factor).is_err() {
            self.factor.clear();
        }
    }

    fn project_posture(
        &mut self,
        model: &Model,
        state: &State,
        task: &Task,
        axes: &[Axis; 6],
        now: &[Kinematics],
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
        for &index in &task.joints {
            let (joint, drive, law) = (&model.joints[index], &state.drives[index], &mut joints.drives[index]);
            let ([stiffness, damping], target) = (drive.gains(), |own: usize| state.drives[own].target);
            let force = stiffness * joint.error(index, &state.positions, target) + damping * drive.target_velocity;
            self.posture[place(index)] = model.step * force - law.resistance * state.velocities[joint.dof];
            law.impulse -= self.posture[place(index)];
        }
        reject(&mut self.posture, &self.basis);
        task.joints.iter().for_each(|&joint| joints.drives[joint].impulse += self.posture[place(joint)]);
    }
}
