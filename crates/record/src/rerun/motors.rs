//! The joints that the layout shows, under `motors/`: sorted by unit, with their true targets and their effort limits.

use super::events::rounded;
use super::joints::{by_robot, target};
use super::pen::Pen;
use super::series::{Series, send_all};
use super::{Sent, path_of};
use re_sdk::EntityPath;
use stiction::{JointId, Model, Simulation};

/// Up to this many robots each get their plots. Of more, only the first does.
const FEW_ROBOTS: usize = 4;

/// The joints of one robot that turn, or those that slide.
pub(super) struct Group {
    pub robot: String,
    pub slides: bool,
    joints: Vec<JointId>,
    /// The different ones among theirs.
    limits: Vec<f64>,
    positions: Series,
    efforts: Series,
    /// Each limit, and its negative.
    bounds: Series,
    /// One for each joint, and whether it had a target in the last step.
    targets: Vec<(Series, bool)>,
}

pub(super) struct Motors(pub Vec<Group>);

/// Where a group's positions and its efforts are.
pub(super) fn folders(robot: &str, slides: bool) -> [EntityPath; 2] {
    if slides { ["travel", "force"] } else { ["angle", "torque"] }.map(|folder| path_of(&["motors", robot, folder]))
}

impl Group {
    fn new(model: &Model, joints: Vec<JointId>) -> Option<Self> {
        let robot = model.joint_owner_name(*joints.first()?);
        let slides = model.joint_slides(joints[0]);
        let name = |joint: JointId| super::short_name(model.joint_name(joint), robot);
        let lines = || joints.iter().map(|&joint| name(joint).to_string()).zip(0..);
        let [motion, effort] = folders(robot, slides);
        let (mut limits, mut bounds) = (Vec::new(), Vec::new());
        for (color, &joint) in joints.iter().enumerate() {
            let limit = model.effort_limit(joint);
            if limit.is_finite() && limit > 0.0 && !limits.contains(&limit) {
                limits.push(limit);
                bounds.extend([limit, -limit].map(|bound| (format!("limit {}", rounded(bound)), color)));
            }
        }
        let target = |(name, color): (String, usize)| {
            let series = Series::line(motion.join(&path_of(&["target", &name])), format!("{name} target"), color);
            (series.reference().changes().color_stride(joints.len()), false)
        };
        Some(Self {
            robot: robot.into(),
            slides,
            limits,
            positions: Series::new(motion.join(&"position".into()), lines()),
            efforts: Series::new(effort.join(&"effort".into()), lines()),
            bounds: Series::new(effort.join(&"limit".into()), bounds).reference().changes(),
            targets: lines().map(target).collect(),
            joints,
        })
    }
}

impl Motors {
    pub fn new(model: &Model) -> Self {
        let mut robots = by_robot(model);
        robots.truncate(if robots.len() > FEW_ROBOTS { 1 } else { FEW_ROBOTS });
        let halves = robots.into_iter().flat_map(|joints| {
            <[Vec<JointId>; 2]>::from(joints.into_iter().partition::<Vec<_>, _>(|&joint| !model.joint_slides(joint)))
        });
        Self(halves.filter_map(|joints| Group::new(model, joints)).collect())
    }

    pub fn add_positions(&mut self, time: i64, simulation: &Simulation) {
        for Group { joints, positions, .. } in &mut self.0 {
            positions.add(time, joints.iter().map(|&joint| simulation.joint_position(joint)));
        }
    }

    pub fn add_commands(&mut self, time: i64, simulation: &Simulation) {
        for Group { joints, limits, efforts, bounds, targets, .. } in &mut self.0 {
            efforts.add(time, joints.iter().map(|&joint| simulation.joint_effort(joint)));
            if !limits.is_empty() {
                bounds.add(time, limits.iter().flat_map(|&limit| [limit, -limit]));
            }
            for (&joint, (series, had_one)) in joints.iter().zip(targets) {
                let target = target(simulation, joint);
                // The line of a target that is given up ends in a gap.
                if std::mem::replace(had_one, target.is_some()) || target.is_some() {
                    series.add(time, [target.unwrap_or(f64::NAN)]);
                }
            }
        }
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        self.0.iter_mut().try_for_each(|Group { positions, efforts, bounds, targets, .. }| {
            send_all(
                pen,
                [positions, efforts, bounds].into_iter().chain(targets.iter_mut().map(|target| &mut target.0)),
            )
        })
    }
}
