//! The joints of all robots under `joints/` and `efforts/`, and an event for a motor that reaches its limit.

use super::events::{Events, Kind, Onset, rounded};
use super::pen::Pen;
use super::series::{Series, send_all};
use super::{Sent, path_of};
use stiction::{JointId, Model, Simulation};

/// A motor within this share of its limit is at it.
const AT_LIMIT: f64 = 0.999;

/// The joints of one robot, as three entities with a line for each joint.
struct Robot {
    joints: Vec<JointId>,
    /// Positions, targets and efforts.
    series: [Series; 3],
    onsets: Vec<Onset>,
}

pub(super) struct Joints(Vec<Robot>);

/// Each robot's joints.
pub(super) fn by_robot(model: &Model) -> Vec<Vec<JointId>> {
    let joints: Vec<JointId> = model.joints().collect();
    joints.chunk_by(|&a, &b| model.joint_owner_name(a) == model.joint_owner_name(b)).map(Into::into).collect()
}

/// The position that a joint is to reach. A posture is none: it gives way to the Cartesian target.
pub(super) fn target(simulation: &Simulation, joint: JointId) -> Option<f64> {
    let drive = simulation.drive(joint);
    let seeks = drive.mode.is_positional() && drive.is_active() && !simulation.model().joint_serves_cartesian(joint);
    seeks.then_some(drive.target)
}

impl Joints {
    pub fn new(model: &Model) -> Self {
        let robot = |(index, joints): (usize, Vec<JointId>)| {
            let rank = if index == 0 { "first" } else { "others" };
            let name = model.joint_owner_name(joints[0]);
            let series = |folder: &str, quantity: &str| {
                let names = joints.iter().map(|&joint| format!("{} {quantity}", model.joint_name(joint)));
                Series::new(path_of(&[folder, rank, name, quantity]), names.zip(0..))
            };
            let series =
                [series("joints", "position"), series("joints", "target").reference(), series("efforts", "effort")];
            Robot { series, onsets: vec![Onset::default(); joints.len()], joints }
        };
        Self(by_robot(model).into_iter().enumerate().map(robot).collect())
    }

    pub fn add_positions(&mut self, time: i64, simulation: &Simulation) {
        for Robot { joints, series: [positions, ..], .. } in &mut self.0 {
            positions.add(time, joints.iter().map(|&joint| simulation.joint_position(joint)));
        }
    }

    pub fn add_commands(&mut self, time: i64, simulation: &Simulation, events: &mut Events) {
        let model = simulation.model();
        for Robot { joints, series: [_, targets, efforts], onsets } in &mut self.0 {
            // A joint that seeks no position has no target to miss.
            let aim = |&joint: &JointId| target(simulation, joint).unwrap_or_else(|| simulation.joint_position(joint));
            targets.add(time, joints.iter().map(aim));
            efforts.add(time, joints.iter().map(|&joint| simulation.joint_effort(joint)));
            for (&joint, onset) in joints.iter().zip(onsets) {
                let limit = model.effort_limit(joint);
                if limit > 0.0 && simulation.joint_effort(joint).abs() >= AT_LIMIT * limit && onset.is_new(time) {
                    let name = model.joint_name(joint);
                    let unit = if model.joint_slides(joint) { "N" } else { "N·m" };
                    let text = || format!("the motor of \"{name}\" is at its limit of {} {unit}", rounded(limit));
                    events.add(Kind::Limit, time, text);
                }
            }
        }
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        send_all(pen, self.0.iter_mut().flat_map(|robot| &mut robot.series))
    }
}
