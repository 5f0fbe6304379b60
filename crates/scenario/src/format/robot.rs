//! `[[robot]]` tables.

use super::control::{self, LinkPoseTable, WaypointTable};
use super::layout::Array;
use super::{Files, Instance};
use crate::document::{Entries, Problem};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::sync::Arc;
use stiction::{Motion, Robot};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RobotTable {
    name: Option<String>,
    #[serde(rename = "count")]
    _count: IgnoredAny,
    array: Option<Array>,
    urdf: Option<String>,
    without: Vec<String>,
    mount: Option<String>,
    base: Base,
    position: [f64; 3],
    rpy: [f64; 3],
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
    friction: Option<f64>,
    restitution: f64,
    self_collision: bool,
    convex: bool,
    joints: Entries,
    start: Option<LinkPoseTable>,
    #[serde(rename = "controller")]
    _controller: IgnoredAny,
    waypoint: Vec<WaypointTable>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Base {
    #[default]
    Fixed,
    Floating,
}

pub(super) fn read(instance: &Instance<'_>, files: &mut Files<'_>) -> Result<Robot, Problem> {
    let table: RobotTable = instance.scope.read(instance.node)?;
    let name = instance.name(table.name.as_deref().ok_or_else(|| Problem::new("`name` is missing"))?);
    let source = instance.node.get("urdf");
    let path = files.locate(table.urdf.as_deref().ok_or_else(|| Problem::new("`urdf` is missing"))?, source);
    if !files.robots.contains_key(&path) {
        let blame = |cause| Problem::new(cause).at(source.unwrap_or(instance.node)).under("urdf");
        let description = crate::load_robot(&path, files.reading).map_err(blame)?;
        files.warnings.extend_from_slice(&description.warnings);
        files.robots.insert(path.clone(), Arc::new(description));
    }
    let mut robot = Robot::new(name, files.robots[&path].clone());
    robot.floating = table.base == Base::Floating;
    robot.pose = stiction::pose(table.position, table.rpy);
    if let Some(array) = &table.array {
        robot.pose.translation.vector += array.offset(instance)?;
    }
    robot.velocity = Motion::new(table.velocity.into(), table.angular_velocity.into());
    robot.friction = table.friction.unwrap_or(robot.friction);
    (robot.restitution, robot.self_collision, robot.convex) = (table.restitution, table.self_collision, table.convex);
    robot.joints = table.joints.into();
    (robot.without, robot.mount, robot.start) = (table.without, table.mount, table.start.map(Into::into));
    let controller = instance.node.get("controller").map(|node| control::read(&instance.scope, node));
    robot.controller = controller.transpose().map_err(|problem| problem.under("controller"))?;
    robot.waypoints = table.waypoint.into_iter().map(Into::into).collect();
    Ok(robot)
}
