//! `[[robot]]` tables.

use super::control::{self, LinkPoseTable, WaypointTable};
use super::layout::Array;
use super::{Files, Instance};
use crate::document::{Entries, Node, Problem, Value};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use std::sync::Arc;
use stiction::urdf::Description;
use stiction::{Motion, Robot};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RobotTable {
    name: Option<String>,
    #[serde(rename = "count")]
    _count: IgnoredAny,
    array: Option<Array>,
    urdf: Option<String>,
    #[serde(rename = "arguments")]
    _arguments: IgnoredAny,
    without: Vec<String>,
    mount: Option<String>,
    base: Base,
    position: [f64; 3],
    rpy: [f64; 3],
    clearance: Option<f64>,
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
    friction: Option<f64>,
    restitution: f64,
    self_collision: bool,
    #[serde(rename = "convex")]
    _convex: IgnoredAny,
    dynamics: DynamicsTable,
    joints: Entries,
    start: Option<LinkPoseTable>,
    #[serde(rename = "controller")]
    _controller: IgnoredAny,
    waypoint: Vec<WaypointTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DynamicsTable {
    armature: Entries,
    damping: Entries,
    friction: Entries,
    stiffness: Entries,
    rest: Entries,
    effort_limit: Entries,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Base {
    #[default]
    Fixed,
    Floating,
}

/// A xacro file's arguments, which are text whatever they look like.
fn arguments(robot: &Node) -> Result<Vec<(String, String)>, Problem> {
    let text = |(name, node): &(String, Node)| match &node.value {
        Value::Text(text) => Ok((name.clone(), text.clone())),
        _ if node.holds_table() => {
            Err(Problem::new("expected a value, not a table").at(node).under(name).under("arguments"))
        }
        other => Ok((name.clone(), other.to_string())),
    };
    match robot.get("arguments") {
        None => Ok(Vec::new()),
        Some(Node { value: Value::Table(entries), .. }) => entries.iter().map(text).collect(),
        Some(node) => Err(Problem::new(format!("expected a table, not {}", node.value)).at(node).under("arguments")),
    }
}

/// Reads the robot's file, unless that has been done with the same arguments.
fn description(robot: &Node, file: &str, files: &mut Files<'_>) -> Result<Arc<Description>, Problem> {
    let source = robot.get("urdf");
    let mut reading = files.reading.clone();
    reading.arguments.extend(arguments(robot)?);
    let key = (files.locate(file, source), reading.arguments.clone());
    if !files.robots.contains_key(&key) {
        let blame = |cause| Problem::new(cause).at(source.unwrap_or(robot)).under("urdf");
        let description = crate::load_robot(&key.0, &reading).map_err(blame)?;
        files.warnings.extend_from_slice(&description.warnings);
        files.robots.insert(key.clone(), Arc::new(description));
    }
    let description = files.robots[&key].clone();
    description.files.iter().for_each(|file| files.add_input(file));
    Ok(description)
}

pub(super) fn read(instance: &Instance<'_>, files: &mut Files<'_>) -> Result<Robot, Problem> {
    let table: RobotTable = instance.scope.read(instance.node)?;
    let name = instance.name(table.name.as_deref().ok_or_else(|| Problem::new("`name` is missing"))?);
    let file = table.urdf.as_deref().ok_or_else(|| Problem::new("`urdf` is missing"))?;
    let mut robot = Robot::new(name, description(instance.node, file, files)?);
    if instance.index == 0 {
        files.totals.add_bodies(instance.count.unwrap_or(1), robot.description.links.len() - 1)?;
    }
    robot.floating = table.base == Base::Floating;
    robot.pose = stiction::pose(table.position, table.rpy);
    if let Some(array) = &table.array {
        robot.pose.translation.vector += array.offset(instance)?;
    }
    robot.velocity = Motion::new(table.velocity.into(), table.angular_velocity.into());
    robot.friction = table.friction.unwrap_or(robot.friction);
    (robot.restitution, robot.self_collision, robot.clearance) =
        (table.restitution, table.self_collision, table.clearance);
    if let Some(Node { value: Value::Table(_), .. }) = instance.node.get("convex") {
        robot
            .convex_links
            .extend(instance.scope.read_key::<BTreeMap<String, bool>>(instance.node, "convex")?.unwrap_or_default());
    } else {
        robot.convex = instance.scope.read_key(instance.node, "convex")?;
    }
    let (given, own) = (table.dynamics, &mut robot.dynamics);
    (own.armature, own.damping, own.friction) = (given.armature.into(), given.damping.into(), given.friction.into());
    (own.stiffness, own.rest, own.effort_limit) =
        (given.stiffness.into(), given.rest.into(), given.effort_limit.into());
    robot.joints = table.joints.into();
    (robot.without, robot.mount, robot.start) = (table.without, table.mount, table.start.map(Into::into));
    let controller = instance.node.get("controller").map(|node| control::read(&instance.scope, node));
    robot.controller = controller.transpose().map_err(|problem| problem.under("controller"))?;
    robot.waypoints = table.waypoint.into_iter().map(Into::into).collect();
    Ok(robot)
}
