//! Targets over time, for joints and for links.

use super::Member;
use crate::builder::limits::not_negative;
use crate::builder::link_pose::LinkPose;
use crate::model::plan::{Plan, Spline};
use crate::model::pose_path::PosePath;
use crate::{
    BodyId, Controller, DriveMode, Error, Goal, InverseKinematics, JointId, Model, PerJoint, Place, Pose, Robot,
};
use nalgebra::Vector3;
use std::collections::HashMap;

/// Inverse kinematics samples a path this often (s), within these counts between two waypoints.
const SAMPLE_TIME: f64 = 0.01;
const SAMPLES: [usize; 2] = [16, 2000];

/// Targets at one instant. Between waypoints they move smoothly and never overshoot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// In seconds.
    pub time: f64,
    /// Positions, velocities or torques, by each joint's mode. A joint that is left out keeps the target of the waypoint before.
    pub joints: PerJoint,
    /// Where a link arrives, in a straight line. If nothing here is given, every link waits.
    pub pose: LinkPose,
}

impl Waypoint {
    /// Joint targets at a time.
    pub fn new(time: f64, joints: impl Into<PerJoint>) -> Self {
        Self { time, joints: joints.into(), pose: LinkPose::default() }
    }

    /// A link's pose at a time.
    pub fn cartesian(time: f64, pose: LinkPose) -> Self {
        Self { time, joints: PerJoint::default(), pose }
    }
}

fn samples_in(duration: f64) -> usize {
    ((duration / SAMPLE_TIME) as usize).clamp(SAMPLES[0], SAMPLES[1])
}

/// About how many targets a robot's waypoints make, over all its joints.
pub(crate) fn path_points(robot: &Robot) -> usize {
    let is_sampled = !matches!(robot.controller, Some(Controller::Cartesian(_)))
        && robot.waypoints.iter().any(|waypoint| waypoint.pose != LinkPose::default());
    let mut times: Vec<f64> = robot.waypoints.iter().map(|waypoint| waypoint.time).chain([0.0]).collect();
    times.sort_by(f64::total_cmp);
    let each: usize = times.windows(2).map(|pair| if is_sampled { samples_in(pair[1] - pair[0]) } else { 1 }).sum();
    each.saturating_mul(robot.description.moving_joints().count())
}

/// A waypoint whose names have been looked up.
struct Resolved<'a> {
    /// Counted from 1, in the order given.
    number: usize,
    time: f64,
    joints: Vec<Option<f64>>,
    link: Option<BodyId>,
    pose: &'a LinkPose,
}

impl Member<'_> {
    /// The links of its Cartesian controller, and the controlled point of each.
    fn controlled(&self, model: &Model) -> Result<Vec<(BodyId, Vector3<f64>)>, Error> {
        let Some(Controller::Cartesian(controller)) = &self.robot.controller else { return Ok(Vec::new()) };
        controller.links().map(|own| Ok((self.link(model, &own.link)?, own.offset))).collect()
    }

    /// Sets its start joints by inverse kinematics.
    pub(crate) fn move_to_start(&self, model: &mut Model) -> Result<(), Error> {
        let Some(start) = &self.robot.start else { return Ok(()) };
        // A bad controller is reported in its own place.
        let controlled = self.controlled(model);
        let link = match &start.link {
            Some(name) => self.link(model, name)?,
            None => controlled.clone()?.first().ok_or_else(|| Error::new("`link` is missing").about("link"))?.0,
        };
        let inherited = controlled.into_iter().flatten().find(|controlled| controlled.0 == link);
        let offset = start.offset.or(inherited.map(|controlled| controlled.1)).unwrap_or_default();
        let pose = start.or(&(model.pose_at(link, &model.initial.positions) * Pose::from(offset)))?;
        let joints = self.joints_to(model, link)?;
        let mut positions = std::mem::take(&mut model.initial.positions);
        let goal = Goal { offset, ..Goal::new(link, &pose) };
        let search = InverseKinematics::within(start.tolerance);
        let reached = model.search(&[goal], &joints, &search, &mut positions, |_| None);
        for joint in self.joints.clone() {
            model.initial.drives[joint].target = positions[model.joints[joint].position];
        }
        model.initial.positions = positions;
        reached
    }

    /// Its waypoints, in the order of time.
    fn waypoints(&self, model: &Model) -> Result<Vec<Resolved<'_>>, Error> {
        let controlled = Vec::from_iter(self.controlled(model)?.into_iter().map(|controlled| controlled.0));
        let mut list = Vec::<Resolved<'_>>::new();
        let mut latest = controlled.first().copied();
        // The latest time so far of each link, and of the waypoints that have none.
        let mut times = HashMap::<Option<BodyId>, f64>::new();
        for (number, Waypoint { time, joints, pose }) in (1..).zip(&self.robot.waypoints) {
            let mut resolve = || {
                not_negative("time", *time)?;
                if let Some(name) = &pose.link {
                    latest = Some(self.link(model, name)?);
                    if !controlled.is_empty() && controlled.iter().all(|&own| Some(own) != latest) {
                        let controlled =
                            Vec::from_iter(controlled.iter().map(|&own| model.body_name(own))).join("\" or \"");
                        return Err(Error::new(format!(
                            "`link` must be the controller's, \"{controlled}\", not \"{name}\""
                        ))
                        .about("link"));
                    }
                }
                let has_pose = *pose != LinkPose::default();
                let link = has_pose
                    .then(|| latest.ok_or_else(|| Error::new("`link` is missing").about("link")))
                    .transpose()?;
                let clashes = |&(&other, &before): &(&Option<BodyId>, &f64)| match (other, link) {
                    _ if other == link => before >= *time,
                    (Some(_), Some(_)) => false,
                    _ => before > *time,
                };
                if let Some(before) = times.iter().filter(clashes).map(|entry| *entry.1).reduce(f64::max) {
                    return Err(Error::new(format!("`time` must be later than {before}, not {time}")).about("time"));
                }
                times.insert(link, *time);
                Ok(Resolved { number, time: *time, joints: joints.resolve("joints", &self.description)?, link, pose })
            };
            let resolved = resolve().map_err(|error| error.within_waypoint(number))?;
            list.push(resolved);
        }
        list.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(list)
    }
}

/// Makes a joint's drive follow (time, target) points, unless they all are its target already.
fn follow(model: &mut Model, joint: usize, path: &[(f64, f64)]) {
    let (joint, drive) = (&mut model.joints[joint], &mut model.initial.drives[joint]);
    if path.iter().any(|point| point.1 != *drive.command_mut()) {
        if !drive.is_active() && drive.mode == DriveMode::Impedance {
            model
                .warnings
                .push(format!("joint \"{}\" has waypoints, but no stiffness or damping to follow them", joint.name));
        }
        joint.plan.get_or_insert_with(|| Plan::constant(0.0)).waypoints = Spline::new(path);
        drive.follows_waypoints = true;
    }
}

/// Gives the joints that waypoints name their splines, which start from their drives' targets.
pub(crate) fn add_joint_paths(member: &Member<'_>, model: &mut Model) -> Result<(), Error> {
    let waypoints = member.waypoints(model)?;
    for (index, joint) in member.joints.clone().enumerate() {
        let mut path = vec![(0.0, *model.initial.drives[joint].command_mut())];
        for waypoint in &waypoints {
            let target = waypoint.joints[index].unwrap_or(path[path.len() - 1].1);
            path.pop_if(|last| last.0 == waypoint.time);
            path.push((waypoint.time, target));
        }
        follow(model, joint, &path);
    }
    Ok(())
}

/// Gives a Cartesian controller its path; or else gives the joints splines that carry links along theirs.
pub(crate) fn add_link_paths(member: &Member<'_>, model: &mut Model) -> Result<(), Error> {
    let (waypoints, controlled) = (member.waypoints(model)?, member.controlled(model)?);
    let mut links: Vec<BodyId> = waypoints.iter().filter_map(|waypoint| waypoint.link).collect();
    links.sort_unstable();
    links.dedup();
    if links.is_empty() {
        return Ok(());
    }
    let mechanism = model.bodies[member.bodies.start].mount.mechanism;
    if !controlled.is_empty() {
        for index in model.mechanisms[mechanism].tasks.clone() {
            let task = &model.tasks[index];
            if task.robot == member.robot.name && links.contains(&task.link) {
                let path = link_path(&waypoints, task.link, task.start(model), task.offset.translation.vector)?;
                (model.tasks[index].path, model.initial.cartesian_drives[index].follows_waypoints) = (Some(path), true);
            }
        }
        return Ok(());
    }
    let mut free = Vec::new();
    for &link in &links {
        free.extend(member.joints_to(model, link).map_err(|error| error.within("waypoints"))?);
    }
    free.sort_unstable();
    free.dedup();
    free.retain(|joint| model.initial.drives[joint.0].mode.is_positional());
    free.retain(|joint| waypoints.iter().all(|waypoint| waypoint.joints[joint.0 - member.joints.start].is_none()));
    let samples = model.with_spare_positions(mechanism, |model, positions| {
        for joint in model.mechanisms[mechanism].joints.clone() {
            positions[model.joints[joint].position] = model.initial.drives[joint].target;
        }
        model.place_followers(mechanism, positions);
        let path =
            |&link: &BodyId| Ok((link, link_path(&waypoints, link, model.pose_at(link, positions), Vector3::zeros())?));
        let paths: Vec<_> = links.iter().map(path).collect::<Result<_, Error>>()?;
        sample(model, mechanism, &waypoints, &paths, &free, positions)
    })?;
    for (joint, path) in free.iter().zip(samples) {
        follow(model, joint.0, &path);
    }
    Ok(())
}

fn link_path(
    waypoints: &[Resolved<'_>],
    link: BodyId,
    start: Pose,
    mut offset: Vector3<f64>,
) -> Result<PosePath, Error> {
    let mut path = PosePath::new(start);
    for instant in waypoints.chunk_by(|a, b| a.time == b.time) {
        if let Some(Resolved { number, time, pose, .. }) = instant.iter().find(|waypoint| waypoint.link == Some(link)) {
            offset = pose.offset.unwrap_or(offset);
            let to = pose.or(&(path.end() * Pose::from(offset))).map_err(|error| error.within_waypoint(*number))?;
            path.push(*time, offset.into(), to);
        } else if instant.iter().all(|waypoint| waypoint.link.is_none()) {
            path.hold(instant[0].time);
        }
    }
    Ok(path)
}

/// For each `free` joint, (time, position) points that keep the links on their paths while all other
/// joints follow their own targets.
fn sample(
    model: &Model,
    mechanism: usize,
    waypoints: &[Resolved<'_>],
    paths: &[(BodyId, PosePath)],
    free: &[JointId],
    positions: &mut [f64],
) -> Result<Vec<Vec<(f64, f64)>>, Error> {
    let mut times = vec![0.0];
    for waypoint in waypoints {
        let start = times[times.len() - 1];
        let count = samples_in(waypoint.time - start);
        times.extend((1..count).map(|index| start + (waypoint.time - start) * (index as f64 / count as f64)));
        times.push(waypoint.time);
    }
    times.dedup();
    let mut samples = vec![Vec::new(); free.len()];
    // A restart would make the joints jump.
    let tolerance = waypoints.iter().filter_map(|waypoint| waypoint.pose.tolerance).reduce(f64::max);
    let search = InverseKinematics { restarts: 0, ..InverseKinematics::within(tolerance) };
    for time in times {
        for joint in
            model.mechanisms[mechanism].joints.clone().filter(|&joint| model.initial.drives[joint].mode.is_positional())
        {
            let joint = &model.joints[joint];
            joint.plan.iter().for_each(|plan| positions[joint.position] = plan.waypoints.value(time));
        }
        let goals: Vec<Goal> = paths.iter().map(|(link, path)| Goal::new(*link, &path.pose(time))).collect();
        model.search(&goals, free, &search, positions, |_| None).map_err(|error| {
            let next = waypoints.iter().find(|waypoint| waypoint.time >= time).map_or(0, |waypoint| waypoint.number);
            error.within_as(format!("on the way to waypoint {next}, at {time:.3} s"), Place::waypoint(next))
        })?;
        for (joint, points) in free.iter().zip(&mut samples) {
            points.push((time, positions[model.joints[joint.0].position]));
        }
    }
    Ok(samples)
}
