//! Drives, and their targets over time.

mod cartesian;
mod pose_path;

pub(crate) use cartesian::Task;
pub use cartesian::{CartesianDrive, CartesianId};
pub(crate) use pose_path::{PosePath, displacement, turn_between};

use crate::error::{finite, not_negative};
use crate::{Error, Model, State};

/// A joint's impedance: `feedforward` + `stiffness` (`target` − q) + `damping` (`target_velocity` − v),
/// plus any gravity compensation, and bounded by the joint's effort limit. It acts inside the contact
/// solve, so it is stable at any gains.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drive {
    /// In N·m/rad or N/m.
    pub stiffness: f64,
    /// In N·m·s/rad or N·s/m.
    pub damping: f64,
    /// In rad or m.
    pub target: f64,
    /// In rad/s or m/s.
    pub target_velocity: f64,
    /// In N·m or N.
    pub feedforward: f64,
    /// Whether each step takes the target and its velocity from the robot's waypoints.
    pub follows_waypoints: bool,
}

impl Drive {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        not_negative("stiffness", self.stiffness)?;
        not_negative("damping", self.damping)?;
        finite("target", [&self.target, &self.target_velocity])?;
        finite("feedforward", [&self.feedforward])
    }

    /// Whether it has gains.
    pub fn is_active(&self) -> bool {
        self.stiffness > 0.0 || self.damping > 0.0
    }
}

#[derive(Clone, Copy, Debug)]
struct Knot {
    time: f64,
    value: f64,
    slope: f64,
}

/// A monotone cubic through waypoints (Fritsch and Butland, 1984). Its velocity is continuous, it
/// starts and ends at rest, and it never overshoots: between two equal waypoints it stands still.
#[derive(Clone, Debug)]
pub(crate) struct Spline(Vec<Knot>);

impl Spline {
    /// `points` are (time, value), at least one, at increasing times.
    pub fn new(points: &[(f64, f64)]) -> Self {
        let mut knots: Vec<Knot> = points.iter().map(|&(time, value)| Knot { time, value, slope: 0.0 }).collect();
        for (index, [before, here, after]) in points.array_windows().enumerate() {
            let (earlier, later) = (here.0 - before.0, after.0 - here.0);
            let (incoming, outgoing) = ((here.1 - before.1) / earlier, (after.1 - here.1) / later);
            if incoming * outgoing > 0.0 {
                knots[index + 1].slope =
                    3.0 * (earlier + later) / ((earlier + 2.0 * later) / incoming + (2.0 * earlier + later) / outgoing);
            }
        }
        Self(knots)
    }

    pub fn value(&self, time: f64) -> f64 {
        let next = self.0.partition_point(|knot| knot.time <= time);
        let (from, to) = (&self.0[next.saturating_sub(1)], &self.0[next.min(self.0.len() - 1)]);
        if from.value == to.value {
            return from.value;
        }
        let (span, rise) = (to.time - from.time, to.value - from.value);
        let share = (time - from.time) / span;
        let bend = (1.0 - share) * (from.slope * span - rise) - share * (to.slope * span - rise);
        from.value + share * (rise + (1.0 - share) * bend)
    }
}

/// Sets the targets for the coming step, at the instant for which the solve evaluates the drives.
pub(crate) fn follow_waypoints(model: &Model, state: &mut State) {
    let time = state.steps as f64 * model.step;
    for (joint, drive) in model.joints.iter().zip(&mut state.drives) {
        if let Some(spline) = joint.waypoints.as_ref().filter(|_| drive.follows_waypoints) {
            let (start, end) = (spline.value(time), spline.value(time + model.step));
            drive.target = end - model.theta * (end - start);
            drive.target_velocity = (end - start) / model.step;
        }
    }
    for (task, drive) in model.tasks.iter().zip(&mut state.cartesian_drives) {
        if let Some(path) = task.path.as_ref().filter(|_| drive.follows_waypoints) {
            let after = |share: f64| path.pose(time + share * model.step) * task.offset;
            drive.target = after(1.0 - model.theta);
            drive.target_velocity = displacement(&after(0.0), &after(1.0)) * (1.0 / model.step);
        }
    }
}
