//! `[[robot]]` tables.

use super::layout::Array;
use super::{Files, Instance};
use crate::document::{Entries, Problem};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::sync::Arc;
use stiction::{JointImpedance, Motion, PerJoint, Robot, Waypoint};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RobotTable {
    name: Option<String>,
    #[serde(rename = "count")]
    _count: IgnoredAny,
    array: Option<Array>,
    urdf: Option<String>,
    base: Base,
    position: [f64; 3],
    rpy: [f64; 3],
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
    friction: Option<f64>,
    restitution: f64,
    self_collision: bool,
    joints: Entries,
    controller: Option<ControllerTable>,
    waypoint: Vec<WaypointTable>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Base {
    #[default]
    Fixed,
    Floating,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ControllerTable {
    #[serde(rename = "type")]
    kind: ControllerKind,
    stiffness: Entries,
    damping: Entries,
    gravity_compensation: Option<bool>,
    target: Entries,
    feedforward: Entries,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ControllerKind {
    #[default]
    JointImpedance,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WaypointTable {
    time: f64,
    #[serde(default)]
    joints: Entries,
}

impl From<Entries> for PerJoint {
    fn from(entries: Entries) -> Self {
        match entries {
            Entries::All(value) => Self::All(value),
            Entries::Named(values) => Self::Named(values),
        }
    }
}

impl From<ControllerTable> for JointImpedance {
    fn from(table: ControllerTable) -> Self {
        let ControllerKind::JointImpedance = table.kind;
        let mut controller = Self::new(table.stiffness, table.damping);
        controller.gravity_compensation = table.gravity_compensation;
        (controller.target, controller.feedforward) = (table.target.into(), table.feedforward.into());
        controller
    }
}

pub(super) fn read(instance: &Instance<'_>, files: &mut Files<'_>) -> Result<Robot, Problem> {
    let table: RobotTable = instance.scope.read(instance.node)?;
    let name = instance.name(table.name.as_deref().ok_or_else(|| Problem::new("`name` is missing"))?);
    let source = instance.node.get("urdf");
    let path = files.locate(table.urdf.as_deref().ok_or_else(|| Problem::new("`urdf` is missing"))?, source);
    if !files.robots.contains_key(&path) {
        let blame = |cause| Problem::new(cause).at(source.unwrap_or(instance.node)).under("urdf");
        let description = crate::load_robot(&path, files.package_paths).map_err(blame)?;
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
    (robot.restitution, robot.self_collision) = (table.restitution, table.self_collision);
    robot.joints = table.joints.into();
    robot.controller = table.controller.map(Into::into);
    robot.waypoints =
        table.waypoint.into_iter().map(|waypoint| Waypoint::new(waypoint.time, waypoint.joints)).collect();
    Ok(robot)
}
