//! The targets that waypoints and waves give to the drives.

use super::Interval;
use crate::model::pose_path::displacement;
use crate::{Model, State};
use stiction_dynamics::Kinematics;

/// Sets the targets for the end of an interval, and the velocities that lead there.
pub(crate) fn follow_plans(model: &Model, state: &mut State, interval: &Interval<'_>, now: &[Kinematics]) {
    let (time, length) = (interval.start, interval.length);
    let delayed = |share: f64, steps: usize| (time + share * length - steps as f64 * model.step).max(0.0);
    for (joint, drive) in model.joints.iter().zip(&mut state.drives) {
        if let Some(plan) = joint.plan.as_ref().filter(|_| drive.follows_waypoints && interval.has(joint.mechanism)) {
            let (start, end) = (plan.value(delayed(0.0, joint.delay)), plan.value(delayed(1.0, joint.delay)));
            *drive.command_mut() = end;
            if drive.mode.is_positional() {
                drive.target_velocity = (end - start) / length;
            }
        }
    }
    for (index, (task, drive)) in model.tasks.iter().zip(&mut state.cartesian_drives).enumerate() {
        if let Some(path) = task.path.as_ref().filter(|_| drive.follows_waypoints && interval.has(task.frame.mechanism))
        {
            let after = |share: f64| path.pose(delayed(share, model.task_delay(index))) * task.offset;
            drive.target = after(1.0);
            drive.target_velocity = displacement(&after(0.0), &after(1.0)) * (1.0 / length);
        }
    }
    for (body, _) in model.prescribed.iter().zip(&state.on_trajectory).filter(|(_, follows)| **follows) {
        let twist = displacement(&now[body.mechanism].poses()[0], &body.pose(time + length)) * (1.0 / length);
        state.velocities[model.mechanisms[body.mechanism].dofs.clone()].copy_from_slice(&twist.to_array());
    }
}
