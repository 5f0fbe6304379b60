//! How near a Cartesian controller is to a singularity, and the damping that its joints need there.
//!
//! As an arm stretches, the controlled point stops moving with the elbow, so its dampers no longer calm that. The
//! null space also turns abruptly there, and a posture's spring that is projected on it would feed the swing.

use super::{Axis, on_joint};
use crate::model::tasks::Task;
use crate::{CartesianDrive, Force, Model};
use nalgebra::{Matrix6, Vector6};
use std::f64::consts::TAU;
use stiction_dynamics::Kinematics;

/// A pose is singular below the first of these values of the Jacobian's least singular value, with lengths in units of
/// the arm's, and regular above the second.
pub(in crate::step) const SINGULAR_VALUES: [f64; 2] = [0.02, 0.06];
/// A joint at a limit is as good as locked, so its column fades over this share of its range.
pub(in crate::step) const NEAR_LIMIT: f64 = 0.02;
/// At a singularity, each joint has this share of the damping that the Cartesian dampers put on it alone.
pub(in crate::step) const DAMPING_SHARE: f64 = 0.04;

/// In how many ways a task's joints can move its controlled axes in a regular pose.
pub(in crate::step) fn rank(task: &Task, axes: &[Axis; 6]) -> usize {
    let count = |axes: &[Axis]| axes.iter().filter(|axis| axis.is_active).count();
    let [whole, moving, turning] = task.ranks;
    whole.min(moving.min(count(&axes[..3])) + turning.min(count(&axes[3..])))
}

/// From 0 at a singularity of the controlled axes, smoothly, to 1 clear of any.
pub(in crate::step) fn regularity(
    model: &Model,
    task: &Task,
    axes: &[Axis; 6],
    now: &[Kinematics],
    positions: &[f64],
) -> f64 {
    let rank = rank(task, axes);
    let mut gram = Matrix6::zeros();
    for &joint in &task.joints {
        let own = &model.joints[joint];
        let position = positions[model.joints[joint].position];
        let [low, high] = own.range;
        let freedom = ((position - low).min(high - position) / (NEAR_LIMIT * (high - low).clamp(f64::EPSILON, TAU)))
            .clamp(0.0, 1.0);
        let column = Vector6::from_fn(|row, _| {
            let scale = freedom * if row < 3 && !own.slides { 1.0 / task.length } else { 1.0 };
            if axes[row].is_active { scale * on_joint(model, now, joint, &axes[row].wrench) } else { 0.0 }
        });
        gram += column * column.transpose();
    }
    let [singular, regular] = SINGULAR_VALUES;
    let shift = Vector6::from_fn(|row, _| if axes[row].is_active { -regular * regular } else { 1.0 });
    if rank == 0 || (gram + Matrix6::from_diagonal(&shift)).cholesky().is_some() {
        return 1.0;
    }
    let mut squares: [f64; 6] = gram.symmetric_eigenvalues().into();
    squares.sort_unstable_by(f64::total_cmp);
    let share = ((squares[6 - rank].max(0.0).sqrt() - singular) / (regular - singular)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// A joint's damping at a singularity. A `pull` that the stretched arm cannot follow is a spring on each joint, as
/// stiff as the force times its lever, so the second term keeps that implicit over a sub-step's `length`.
pub(super) fn damping(
    (model, now): (&Model, &[Kinematics]),
    (task, drive, axes): (&Task, &CartesianDrive, &[Axis; 6]),
    joint: usize,
    (pull, length): (&Force, f64),
) -> f64 {
    let reflected = |(axis, damping): (&Axis, f64)| damping * on_joint(model, now, joint, &axis.wrench).powi(2);
    let bending = if model.joints[joint].slides { 0.0 } else { pull.linear.norm() * task.length + pull.angular.norm() };
    DAMPING_SHARE * axes.iter().zip(drive.damping).map(reflected).sum::<f64>() + length * bending
}
