//! A robot's `controller`, `waypoint` and `start` tables.

use super::later::{Either, Later};
use crate::document::{Entries, Node, Problem, Scope, Value};
use schemars::JsonSchema;
use schemars::r#gen::SchemaGenerator;
use schemars::schema::Schema;
use serde::Deserialize;
use std::collections::BTreeMap;
use stiction::{
    CartesianImpedance, ControlledLink, Controller, DriveMode, Force, JointControl, LinkPose, PerJoint, Waypoint,
};

pub(super) type ControllerTable = Either<JointTable, CartesianTable>;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    /// A spring and a damper at each joint, towards a position.
    #[default]
    JointImpedance,
    /// Springs and dampers at a point of a link.
    CartesianImpedance,
    /// Each joint holds a velocity: exactly, or with a `damping`.
    Velocity,
    /// Each motor gives a force or a torque.
    Torque,
    /// Each joint is on its target after every step, whatever that takes.
    Prescribed,
}

/// The values of `type` that go with one of the two tables.
fn kinds<const CARTESIAN: bool>(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = Kind::json_schema(generator).into_object();
    let is_cartesian =
        |kind: &Schema| kind.clone().into_object().enum_values == Some(vec!["cartesian_impedance".into()]);
    schema.subschemas().one_of.iter_mut().for_each(|kinds| kinds.retain(|kind| is_cartesian(kind) == CARTESIAN));
    schema.into()
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    /// A spring and a damper, towards a position.
    Impedance,
    /// It holds a velocity.
    Velocity,
    /// Its motor gives a force or a torque.
    Torque,
    /// It is on its target after every step.
    Prescribed,
}

fn modes(table: BTreeMap<String, Mode>) -> Vec<(String, DriveMode)> {
    let convert = |mode: Mode| match mode {
        Mode::Impedance => DriveMode::Impedance,
        Mode::Velocity => DriveMode::Velocity,
        Mode::Torque => DriveMode::Torque,
        Mode::Prescribed => DriveMode::Prescribed,
    };
    table.into_iter().map(|(joint, mode)| (joint, convert(mode))).collect()
}

/// A drive at each joint.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct JointTable {
    /// `joint_impedance` by default.
    #[serde(default, rename = "type")]
    #[schemars(schema_with = "kinds::<false>")]
    _kind: Later<Kind>,
    /// The joints that differ from `type`, by name.
    #[serde(default)]
    modes: BTreeMap<String, Mode>,
    /// In N·m/rad or N/m; 0 by default.
    #[serde(default)]
    stiffness: Entries,
    /// In N·m·s/rad or N·s/m; 0 by default.
    #[serde(default)]
    damping: Entries,
    /// In rad/s. It chooses the gains that are left out, from the inertia that each joint moves.
    bandwidth: Option<f64>,
    /// The motors also carry the robot and any that is mounted on it. By default they do on a fixed base, except in
    /// torque mode.
    gravity_compensation: Option<bool>,
    /// A position, a velocity or an effort, by the joint's mode. By default the start position, or 0.
    #[serde(default)]
    target: Entries,
    /// A constant force or torque at each joint, in N or N·m; 0 by default.
    #[serde(default)]
    feedforward: Entries,
    /// The target's steady change in a second; 0 by default.
    #[serde(default)]
    rate: Entries,
    /// Adds amplitude·(sin(2π·frequency·t + phase) − sin(phase)) to the target; 0 by default.
    #[serde(default)]
    amplitude: Entries,
    /// In Hz; 0 by default.
    #[serde(default)]
    frequency: Entries,
    /// In radians; 0 by default.
    #[serde(default)]
    phase: Entries,
    /// The seconds before a command takes effect, rounded to whole steps; 0 by default.
    #[serde(default)]
    delay: f64,
}

/// Springs and dampers at a point of a link, towards its start pose until waypoints move it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CartesianTable {
    /// The kind of controller.
    #[serde(rename = "type")]
    #[schemars(schema_with = "kinds::<true>")]
    _kind: Later<Kind>,
    /// One of the robot's links, or `ROBOT.LINK` of a robot mounted on it.
    link: Option<String>,
    /// Several links, in place of `link` or besides it: each a name, or a table with values of its own.
    #[serde(default, rename = "links")]
    _links: Later<Vec<Either<String, ControlledTable>>>,
    /// What poses, waypoints and wrenches are given in; the world by default.
    #[serde(default)]
    frame: Frame,
    /// The controlled point, in the link's frame, in metres.
    #[serde(default)]
    offset: [f64; 3],
    /// One number, or six: along the target's x, y and z in N/m, then about them in N·m/rad. 0 by default.
    #[serde(default, rename = "stiffness")]
    _stiffness: Later<Either<f64, [f64; 6]>>,
    /// One number, or six: along the target's x, y and z in N·s/m, then about them in N·m·s/rad. 0 by default.
    #[serde(default, rename = "damping")]
    _damping: Later<Either<f64, [f64; 6]>>,
    /// A constant force and torque at that point, in world axes, in N and N·m.
    #[serde(default)]
    wrench: [f64; 6],
    /// Of each joint towards `target`, in N·m/rad or N/m; 0 by default.
    #[serde(default)]
    posture_stiffness: Entries,
    /// In N·m·s/rad or N·s/m; 0 by default. A redundant arm needs some.
    #[serde(default)]
    posture_damping: Entries,
    /// Other modes, by name, for joints that do not move `link`.
    #[serde(default)]
    modes: BTreeMap<String, Mode>,
    /// The motors also carry the robot and any that is mounted on it. By default they do on a fixed base, except in
    /// torque mode.
    gravity_compensation: Option<bool>,
    /// The posture, in radians or metres; the start positions by default.
    #[serde(default)]
    target: Entries,
    /// A constant force or torque at each joint, in N or N·m; 0 by default.
    #[serde(default)]
    feedforward: Entries,
    /// The seconds before a command takes effect, rounded to whole steps; 0 by default.
    #[serde(default)]
    delay: f64,
}

/// One of several controlled links. What it leaves out is as in its controller.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ControlledTable {
    /// One of the robot's links, or `ROBOT.LINK` of a robot mounted on it.
    link: String,
    /// The controlled point, in the link's frame, in metres.
    offset: Option<[f64; 3]>,
    /// One number, or six.
    #[serde(default, rename = "stiffness")]
    _stiffness: Later<Either<f64, [f64; 6]>>,
    /// One number, or six.
    #[serde(default, rename = "damping")]
    _damping: Later<Either<f64, [f64; 6]>>,
    /// A constant force and torque at that point.
    wrench: Option<[f64; 6]>,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Frame {
    /// Targets stay put while the robot's base moves.
    #[default]
    World,
    /// Targets move with the robot's root link.
    Base,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkPoseTable {
    /// One of the robot's links, or `ROBOT.LINK` anywhere in its tree. By default the controller's.
    link: Option<String>,
    /// The point that `position` is for, in the link's frame, in metres.
    offset: Option<[f64; 3]>,
    /// In the world, in metres. By default that which `joints` gives.
    position: Option<[f64; 3]>,
    /// Roll, pitch and yaw about fixed axes, in radians. By default those which `joints` gives.
    rpy: Option<[f64; 3]>,
    /// How far inverse kinematics may miss the pose, in metres and in radians; 1e-4 m and 1e-3 rad by default.
    tolerance: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WaypointTable {
    /// When the targets arrive, in seconds.
    time: f64,
    /// Targets in each joint's mode. A joint that is left out keeps its own.
    #[serde(default)]
    joints: Entries,
    /// One of the robot's links, or `ROBOT.LINK` anywhere in its tree. By default the controller's, or the previous
    /// waypoint's.
    link: Option<String>,
    /// The point that `position` is for, in the link's frame, in metres.
    offset: Option<[f64; 3]>,
    /// In the world, in metres. By default it keeps its earlier one.
    position: Option<[f64; 3]>,
    /// Roll, pitch and yaw about fixed axes, in radians. By default it keeps its earlier ones.
    rpy: Option<[f64; 3]>,
    /// How far inverse kinematics may miss the pose, in metres and in radians; 1e-4 m and 1e-3 rad by default.
    tolerance: Option<f64>,
}

impl From<Entries> for PerJoint {
    fn from(entries: Entries) -> Self {
        match entries {
            Entries::All(value) => Self::All(value),
            Entries::Named(values) => Self::Named(values),
        }
    }
}

impl From<LinkPoseTable> for LinkPose {
    fn from(table: LinkPoseTable) -> Self {
        let mut pose = Self::default();
        (pose.link, pose.offset, pose.position) =
            (table.link, table.offset.map(Into::into), table.position.map(Into::into));
        pose.rotation = table.rpy.map(|rpy| stiction::pose([0.0; 3], rpy).rotation);
        pose.tolerance = table.tolerance;
        pose
    }
}

impl From<WaypointTable> for Waypoint {
    fn from(WaypointTable { time, joints, link, offset, position, rpy, tolerance }: WaypointTable) -> Self {
        let mut waypoint = Self::new(time, joints);
        waypoint.pose = LinkPoseTable { link, offset, position, rpy, tolerance }.into();
        waypoint
    }
}

/// One number for all six axes, or a list of six.
fn per_axis(scope: &Scope, table: &Node, key: &str) -> Result<[f64; 6], Problem> {
    Ok(match table.get(key).map(|node| &node.value) {
        Some(Value::List(_) | Value::Table(_)) => scope.read_key(table, key)?.unwrap_or_default(),
        _ => [scope.read_key(table, key)?.unwrap_or_default(); 6],
    })
}

/// Those of a controller's `links`.
fn links(scope: &Scope, controller: &Node, usual: &ControlledLink) -> Result<Vec<ControlledLink>, Problem> {
    let Some(list) = controller.get("links") else { return Ok(Vec::new()) };
    let Value::List(entries) = &list.value else { return Err(Problem::new("expected a list").at(list)) };
    let read = |node: &Node| {
        let mut own = usual.clone();
        if !matches!(node.value, Value::Table(_)) {
            own.link = scope.read(node)?;
            return Ok(own);
        }
        let table: ControlledTable = scope.read(node)?;
        (own.link, own.offset) = (table.link, table.offset.map_or(usual.offset, Into::into));
        own.wrench = table.wrench.map_or(usual.wrench, |wrench| Force::from_slice(&wrench));
        for (key, gains) in [("stiffness", &mut own.stiffness), ("damping", &mut own.damping)] {
            *gains = if node.get(key).is_some() { per_axis(scope, node, key)? } else { *gains };
        }
        Ok(own)
    };
    entries.iter().map(read).collect()
}

pub(super) fn read(scope: &Scope, node: &Node) -> Result<Controller, Problem> {
    match scope.read_key(node, "type")?.unwrap_or_default() {
        kind @ (Kind::JointImpedance | Kind::Velocity | Kind::Torque | Kind::Prescribed) => {
            let table: JointTable = scope.read(node)?;
            let mut controller = JointControl::new(table.stiffness, table.damping);
            controller.mode = match kind {
                Kind::Velocity => DriveMode::Velocity,
                Kind::Torque => DriveMode::Torque,
                Kind::Prescribed => DriveMode::Prescribed,
                _ => DriveMode::Impedance,
            };
            (controller.modes, controller.bandwidth) = (modes(table.modes), table.bandwidth);
            (controller.rate, controller.amplitude) = (table.rate.into(), table.amplitude.into());
            (controller.frequency, controller.phase) = (table.frequency.into(), table.phase.into());
            (controller.gravity_compensation, controller.delay) = (table.gravity_compensation, table.delay);
            (controller.target, controller.feedforward) = (table.target.into(), table.feedforward.into());
            Ok(controller.into())
        }
        Kind::CartesianImpedance => {
            let table: CartesianTable = scope.read(node)?;
            let (stiffness, damping) = (per_axis(scope, node, "stiffness")?, per_axis(scope, node, "damping")?);
            let mut usual = ControlledLink::new(table.link.clone().unwrap_or_default(), stiffness, damping);
            (usual.offset, usual.wrench) = (table.offset.into(), Force::from_slice(&table.wrench));
            let others = links(scope, node, &usual).map_err(|problem| problem.under("links"))?;
            let mut links = table.link.map(|_| usual).into_iter().chain(others);
            let first = links.next().ok_or_else(|| Problem::new("`link` is missing").at(node))?;
            let mut controller = CartesianImpedance::new(first.link, first.stiffness, first.damping);
            (controller.offset, controller.wrench, controller.others) = (first.offset, first.wrench, links.collect());
            (controller.in_base_frame, controller.posture.delay) = (table.frame == Frame::Base, table.delay);
            let posture = &mut controller.posture;
            (posture.stiffness, posture.damping) = (table.posture_stiffness.into(), table.posture_damping.into());
            (posture.target, posture.feedforward) = (table.target.into(), table.feedforward.into());
            (posture.gravity_compensation, posture.modes) = (table.gravity_compensation, modes(table.modes));
            Ok(controller.into())
        }
    }
}
