//! `[[robot]]` tables.

use super::control::{self, ControllerTable, LinkPoseTable, WaypointTable};
use super::layout::Array;
use super::material::MaterialTable;
use super::schema::{Either, Later, literal};
use super::{Files, Instance};
use crate::document::{Entries, Node, Problem, Value};
use schemars::JsonSchema;
use schemars::r#gen::SchemaGenerator;
use schemars::schema::Schema;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::Arc;
use stiction::urdf::Description;
use stiction::{Motion, Robot};

/// A robot.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RobotTable {
    /// Unique among bodies and robots. Its links are `NAME.LINK`, and its joints `NAME.JOINT`.
    name: String,
    /// Makes this many copies, named `NAME0`, `NAME1` and so on. In each, `i` is its index.
    #[serde(default, rename = "count")]
    _count: Later<usize>,
    /// Lays the copies out on a lattice.
    array: Option<Array>,
    /// A URDF or xacro file, or the name of a built-in robot.
    urdf: String,
    /// A xacro file's arguments, by name.
    #[serde(default, rename = "arguments")]
    #[schemars(schema_with = "any_values")]
    _arguments: Later<()>,
    /// Links to drop, each with all that is below it.
    #[serde(default)]
    without: Vec<String>,
    /// A link of an earlier robot, as `ROBOT.LINK`, that carries this one. `position` and `rpy` are then in its frame.
    mount: Option<String>,
    /// `fixed` by default.
    #[serde(default)]
    base: Base,
    /// Of its root link in the world, in metres.
    #[serde(default)]
    position: [f64; 3],
    /// Roll, pitch and yaw about fixed axes, in radians.
    #[serde(default)]
    rpy: [f64; 3],
    /// Moves it up or down until its lowest point is this many metres above z = 0.
    clearance: Option<f64>,
    /// Of a floating base, in world axes, in m/s.
    #[serde(default)]
    velocity: [f64; 3],
    /// In world axes, in rad/s.
    #[serde(default)]
    angular_velocity: [f64; 3],
    /// Gives links that have shapes but no inertial their mass, in kg/m³.
    density: Option<f64>,
    /// Coulomb's coefficient; by default each link's in its file, or else 0.8. A pair uses the geometric mean of its two values.
    friction: Option<f64>,
    /// From 0 to 1; by default the file's, or else 0. A pair uses the larger of its two values.
    restitution: Option<f64>,
    /// The largest torque against rolling, over the normal force, in metres; by default the file's, or else 0.
    rolling_friction: Option<f64>,
    /// The same against twisting about the normal.
    torsional_friction: Option<f64>,
    /// What single links have in place of those, by `LINK` or `LINK:SHAPE`. A `*` stands for any text, and the later wins.
    #[serde(default)]
    materials: BTreeMap<String, MaterialTable>,
    /// Leaves out each collision mesh whose file is not found, with a warning.
    #[serde(default)]
    skip_missing_meshes: bool,
    /// Links that share no joint collide.
    #[serde(default)]
    self_collision: bool,
    /// Whether its collision meshes act as their hulls: for all, or by link. By default each collides as drawn, unless it is as good as convex.
    #[serde(default, rename = "convex")]
    _convex: Later<Either<bool, BTreeMap<String, bool>>>,
    /// What its joints have in place of the file's values.
    #[serde(default)]
    dynamics: DynamicsTable,
    /// Start positions, in radians or metres. By default 0, moved into each joint's range.
    #[serde(default)]
    joints: Entries,
    /// Sets the start positions by inverse kinematics, which begins at `joints`.
    start: Option<LinkPoseTable>,
    /// What drives it. Without this table it is limp.
    #[serde(default, rename = "controller")]
    _controller: Later<ControllerTable>,
    /// The controller's targets over time, joined smoothly.
    #[serde(default)]
    waypoint: Vec<WaypointTable>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DynamicsTable {
    /// A rotor's inertia times its gear ratio squared, in kg·m² or kg; 0 by default.
    #[serde(default)]
    armature: Entries,
    /// Viscous, in N·m·s/rad or N·s/m; the file's by default.
    #[serde(default)]
    damping: Entries,
    /// Dry, in N·m or N; the file's by default.
    #[serde(default)]
    friction: Entries,
    /// Of a passive spring, in N·m/rad or N/m; 0 by default.
    #[serde(default)]
    stiffness: Entries,
    /// Where that spring is relaxed, in radians or metres; 0 by default.
    #[serde(default)]
    rest: Entries,
    /// The most that the motor gives, in N·m or N; the file's by default.
    #[serde(default)]
    effort_limit: Entries,
    /// The motor gives no effort that drives its joint faster: rad/s or m/s, or "file" for the file's. None by default.
    #[serde(default, rename = "velocity_limit")]
    _velocity_limit: Later<Entries>,
    /// The motor's effort falls in a straight line from this at rest, in N·m or N, to nothing at its velocity limit.
    #[serde(default)]
    stall_effort: Entries,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Base {
    /// Its root link stays where it is put.
    #[default]
    Fixed,
    /// Its root link is free.
    Floating,
}

fn any_values(_: &mut SchemaGenerator) -> Schema {
    literal(json!({ "type": "object", "additionalProperties": { "type": ["string", "number", "boolean", "array"] } }))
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
fn description(robot: &Node, table: &RobotTable, files: &mut Files<'_>) -> Result<Arc<Description>, Problem> {
    let source = robot.get("urdf");
    let mut reading = files.reading.clone();
    reading.arguments.extend(arguments(robot)?);
    reading.skip_missing_meshes |= table.skip_missing_meshes;
    let key = (files.locate(&table.urdf, source), reading.arguments.clone(), reading.skip_missing_meshes);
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
    let mut robot = Robot::new(instance.name(&table.name), description(instance.node, &table, files)?);
    if instance.index == 0 {
        files.totals.add_bodies(instance.count.unwrap_or(1), robot.description.links.len() - 1)?;
    }
    robot.floating = table.base == Base::Floating;
    robot.pose = stiction::pose(table.position, table.rpy);
    if let Some(array) = &table.array {
        robot.pose.translation.vector += array.offset(instance)?;
    }
    robot.velocity = Motion::new(table.velocity.into(), table.angular_velocity.into());
    (robot.density, robot.self_collision, robot.clearance) = (table.density, table.self_collision, table.clearance);
    let RobotTable { friction, restitution, rolling_friction, torsional_friction, .. } = table;
    let all = MaterialTable { friction, restitution, rolling_friction, torsional_friction, ..MaterialTable::default() };
    robot.materials.push(("*".into(), all.into()));
    if let Some(Node { value: Value::Table(entries), .. }) = instance.node.get("materials") {
        robot.materials.extend(entries.iter().map(|(name, _)| (name.clone(), table.materials[name].into())));
    }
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
    own.stall_effort = given.stall_effort.into();
    if let Some(limit) = instance.node.get("dynamics").and_then(|dynamics| dynamics.get("velocity_limit")) {
        own.velocity_limits_from_file = matches!(&limit.value, Value::Text(word) if word == "file");
        if !own.velocity_limits_from_file {
            let entries = instance.scope.read::<Entries>(limit);
            own.velocity_limit = entries.map_err(|problem| problem.under("velocity_limit").under("dynamics"))?.into();
        }
    }
    robot.joints = table.joints.into();
    (robot.without, robot.mount, robot.start) = (table.without, table.mount, table.start.map(Into::into));
    let controller = instance.node.get("controller").map(|node| control::read(&instance.scope, node));
    robot.controller = controller.transpose().map_err(|problem| problem.under("controller"))?;
    robot.waypoints = table.waypoint.into_iter().map(Into::into).collect();
    Ok(robot)
}
