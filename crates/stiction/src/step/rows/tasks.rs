//! Cartesian impedance within a step.
//!
//! Each axis of the target frame is a compliant row on the robot's own joints. An effort limit bounds
//! a sum of such rows and the joint's drive, which no single row can say. So the sums are checked after
//! the solve. If one is too large, the solved wrench is scaled down and handed to the joints' drives
//! as a constant, and the step is solved again under their own exact bounds.

use super::joints::{DriveLaw, Joints};
use super::null_space::NullSpace;
use crate::control::{Task, displacement};
use crate::state::JointRow;
use crate::step::free_motion::FreeMotion;
use crate::step::interval::Interval;
use crate::step::rework::Rework;
use crate::{CartesianDrive, Force, Model, Motion, Pose, State, Vector};
use nalgebra::Rotation3;
use stiction_dynamics::Kinematics;
use stiction_solver::{Handle, Row, Side};

#[derive(Clone, Copy, Default)]
pub(super) struct Axis {
    /// A unit force or torque at the controlled point, about the tree's reference point.
    pub wrench: Force,
    pub law: DriveLaw,
}

impl Axis {
    /// Without gains it is a constant force, which needs no row.
    pub fn is_row(&self) -> bool {
        self.law.resistance > 0.0
    }
}

/// One entry for each Cartesian controller.
#[derive(Default)]
pub(in crate::step) struct Tasks {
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

fn axes(
    model: &Model,
    task: &Task,
    drive: &CartesianDrive,
    interval: &Interval<'_>,
    now: &[Kinematics],
    free: &mut FreeMotion,
) -> [Axis; 6] {
    let (kinematics, kick) = (&now[task.frame.mechanism], free.kicks[task.frame.mechanism]);
    let pose = kinematics.poses()[task.frame.link] * task.frame.offset;
    let error = pose_error(&pose, drive) - drive.target_velocity * interval.lead(drive.follows_waypoints);
    let arm = pose.translation.vector - kinematics.origin();
    std::array::from_fn(|index| {
        let direction = drive.target.rotation * Vector::ith(index % 3, 1.0);
        let (unit, wrench) = if index < 3 {
            (Force::new(direction, Vector::zeros()), Force::at(direction, &arm))
        } else {
            (Force::new(Vector::zeros(), direction), Force::new(Vector::zeros(), direction))
        };
        let mass = || 1.0 / free.apparent.mobility_along(model, now, [task.frame.mechanism, task.frame.link], &wrench);
        let stiffness = drive.stiffness[index];
        let damping = interval.resistance([stiffness, drive.damping[index]], kick, mass);
        // λ/τ = f + k e + D (v* − u).
        let force = Motion::new(unit.linear, unit.angular).dot(&drive.wrench)
            + stiffness * error.dot(&unit)
            + damping * drive.target_velocity.dot(&unit);
        Axis { wrench, law: DriveLaw { impulse: kick * force, resistance: kick * damping, exact: None } }
    })
}

/// The share of a wrench, about the tree's reference point, that a joint bears.
pub(super) fn on_joint(model: &Model, now: &[Kinematics], joint: usize, wrench: &Force) -> f64 {
    let joint = &model.joints[joint];
    now[joint.mechanism].axes()[joint.dof - model.mechanisms[joint.mechanism].dofs.start].dot(wrench)
}

/// The controllers of the robots that take part.
fn members<'a>(model: &'a Model, interval: &'a Interval<'_>) -> impl Iterator<Item = (usize, &'a Task)> {
    model.tasks.iter().enumerate().filter(|(_, task)| interval.has(task.frame.mechanism))
}

impl Tasks {
    /// Sets up the rows, and amends the drives of the joints that serve them.
    pub fn begin(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        now: &[Kinematics],
        free: &mut FreeMotion,
        joints: &mut Joints,
    ) {
        self.impulses.clone_from(&state.cartesian_impulses);
        self.saturated.clear();
        self.saturated.resize(model.tasks.len(), false);
        self.axes.resize(model.tasks.len(), Default::default());
        for (index, task) in members(model, interval) {
            self.impulses[index]
                .iter_mut()
                .for_each(|impulse| *impulse *= free.kicks[task.frame.mechanism] / model.step);
            self.axes[index] = axes(model, task, &state.cartesian_drives[index], interval, now, free);
            if task.joints.iter().any(|&joint| state.drives[joint].is_active()) {
                self.null_space.factorize(model, task, now, free, joints);
                self.null_space.project_posture(model, state, task, &self.axes[index], (now, free), joints);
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

    /// Scales down each wrench that takes a joint past its effort limit at the solved `velocities`.
    pub fn check(
        &mut self,
        (model, interval): (&Model, &Interval<'_>),
        now: &[Kinematics],
        free: &FreeMotion,
        velocities: &[f64],
        joints: &mut Joints,
        rework: &mut Rework,
    ) {
        for (index, task) in members(model, interval) {
            if self.saturated[index] {
                continue;
            }
            let (constant, solved) = (self.constant_impulse(index), self.solved_impulse(index));
            // A joint's impulse is close to linear in the scale, from `idle` at 0 to `total` at 1.
            let allowed = |&joint: &usize| {
                let (drive, dof) = (&joints.drives[joint], model.joints[joint].dof);
                let limit = joints.in_play[joint].bound;
                let idle = drive.at(free.velocities[dof]) - on_joint(model, now, joint, &constant);
                let total = drive.at(velocities[dof]) + on_joint(model, now, joint, &solved);
                let room = limit - idle * total.signum();
                (total.abs() > limit).then(|| if room > 0.0 { room / (room + total.abs() - limit) } else { 0.0 })
            };
            let Some(scale) = task.joints.iter().filter_map(allowed).reduce(f64::min) else { continue };
            let change = (constant + solved) * scale - constant;
            for &joint in &task.joints {
                let (drive, limit) = (&mut joints.drives[joint], joints.in_play[joint].bound);
                drive.impulse += on_joint(model, now, joint, &change);
                if drive.resistance == 0.0 {
                    drive.impulse = drive.impulse.clamp(-limit, limit);
                }
                joints.in_play[joint].shared = false;
            }
            self.saturated[index] = true;
            rework.ask(task.frame.mechanism);
        }
    }

    /// Keeps the rows' impulses, and counts them in those of the joints' drives.
    pub fn accept(
        &self,
        model: &Model,
        state: &mut State,
        interval: &Interval<'_>,
        now: &[Kinematics],
        free: &FreeMotion,
    ) {
        for (index, task) in members(model, interval) {
            let scale = model.step / free.kicks[task.frame.mechanism];
            state.cartesian_impulses[index] = self.impulses[index].map(|impulse| impulse * scale);
            let solved = self.solved_impulse(index) * scale;
            for &joint in task.joints.iter().filter(|_| !self.saturated[index]) {
                state.joint_impulses[joint][JointRow::Drive as usize] += on_joint(model, now, joint, &solved);
            }
        }
    }
}
