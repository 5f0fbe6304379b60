//! `[[robot]]` tables.

use super::control::{self, ControllerTable, LinkPoseTable, WaypointTable};
use super::later::{Either, Later, literal};
use super::layout::Array;
use super::material::MaterialTable;
use super::{Files, Instance, mjcf};
use crate::document::{Entries, Node, Problem, Value};
use schemars::JsonSchema;
use schemars::r#gen::SchemaGenerator;
use schemars::schema::Schema;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use stiction::urdf::Description;
use stiction::{Builder, Motion, PerJoint, Pose, Robot};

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
    urdf: Option<String>,
    /// In place of `urdf`: an MJCF file, with all that it holds. The other keys are for its tree with the most joints. A `controller`
    /// takes the place of that tree's actuators.
    mjcf: Option<String>,
    /// The MJCF file's keyframe to start from.
    keyframe: Option<String>,
    /// Leaves out what an MJCF file has that cannot be simulated, with a warning.
    #[serde(default)]
    drop_unsupported: bool,
    /// What goes before an MJCF file's names; `NAME.` by default.
    prefix: Option<String>,
    /// A xacro file's arguments, by name.
    #[serde(default, rename = "arguments")]
    #[schemars(schema_with = "any_values")]
    _arguments: Later<()>,
    /// Links to drop, each with all that is below it.
    #[serde(default)]
    without: Vec<String>,
    /// A link of an earlier robot, as `ROBOT.LINK`, that carries this one. `position` and `rpy` are then in its frame.
    mount: Option<String>,
    /// `fixed` by default, or as an MJCF file has it.
    base: Option<Base>,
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
    /// Links that share no joint collide. They do not by default, except in an MJCF file.
    self_collision: Option<bool>,
    /// Whether its collision meshes act as their hulls: for all, or by link. By default each collides as drawn, unless it is as good as convex;
    /// an MJCF file's collide as their hulls.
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

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Base {
    /// Its root link stays where it is put.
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
fn description(
    robot: &Node,
    table: &RobotTable,
    path: PathBuf,
    files: &mut Files<'_>,
) -> Result<Arc<Description>, Problem> {
    let source = robot.get("urdf");
    let mut reading = files.reading.clone();
    reading.arguments.extend(arguments(robot)?);
    reading.skip_missing_meshes |= table.skip_missing_meshes;
    let key = (path, reading.arguments.clone(), reading.skip_missing_meshes);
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

/// Adds what a robot's file holds, and returns the robot's place.
fn add_file(
    instance: &Instance<'_>,
    table: &RobotTable,
    pose: Pose,
    builder: &mut Builder,
    files: &mut Files<'_>,
) -> Result<usize, Problem> {
    let node = instance.node;
    let name = instance.name(&table.name);
    let (key, file) = match (&table.urdf, &table.mjcf) {
        (Some(file), None) => ("urdf", file),
        (None, Some(file)) => ("mjcf", file),
        _ => return Err(Problem::new("it needs either `urdf` or `mjcf`")),
    };
    let path = files.locate(file, node.get(key));
    if key == "mjcf" || mjcf::is_mjcf(&path, &files.reading.disk) {
        let mut options = stiction_mjcf::Options::default();
        options.prefix = table.prefix.clone().unwrap_or(format!("{name}."));
        options.as_drawn = matches!(node.get("convex"), Some(Node { value: Value::Flag(false), .. }));
        options.is_controlled = node.get("controller").is_some();
        (options.name, options.keyframe, options.pose) = (Some(name), table.keyframe.clone(), pose);
        return mjcf::fill(path, table.drop_unsupported, &options, builder, files);
    }
    if let Some((key, node)) =
        ["keyframe", "drop_unsupported", "prefix"].into_iter().find_map(|key| Some((key, node.get(key)?)))
    {
        return Err(Problem::new(format!("`{key}` is for MJCF files")).at(node));
    }
    let mut robot = Robot::new(name, description(node, table, path, files)?);
    if instance.index == 0 {
        files.totals.add_bodies(instance.count.unwrap_or(1), robot.description.links.len() - 1)?;
    }
    robot.pose = pose;
    builder.robots.push(robot);
    Ok(builder.robots.len() - 1)
}

/// Puts a table's values after those that a robot has from its file.
fn amend(values: &mut PerJoint, given: Entries) {
    match (values, given.into()) {
        (PerJoint::Named(known), PerJoint::Named(more)) => known.extend(more),
        (values, given) => *values = given,
    }
}

pub(super) fn add(instance: &Instance<'_>, builder: &mut Builder, files: &mut Files<'_>) -> Result<(), Problem> {
    let table: RobotTable = instance.scope.read(instance.node)?;
    let mut pose = stiction::pose(table.position, table.rpy);
    if let Some(array) = &table.array {
        pose.translation.vector += array.offset(instance)?;
    }
    let place = add_file(instance, &table, pose, builder, files)?;
    let robot = &mut builder.robots[place];
    let floats = table.base.map_or(robot.floating && table.mount.is_none(), |base| base == Base::Floating);
    if let (true, false, Some(traits)) = (std::mem::replace(&mut robot.floating, floats), floats, &robot.mjcf) {
        let root = format!("{}{}", traits.prefix, robot.description.links[0].name);
        builder.keyframes.iter_mut().for_each(|keyframe| keyframe.bodies.retain(|body| body.0 != root));
        robot.velocity = Motion::ZERO;
    }
    robot.velocity += Motion::new(table.velocity.into(), table.angular_velocity.into());
    (robot.density, robot.clearance) = (table.density, table.clearance);
    robot.self_collision = table.self_collision.unwrap_or(robot.self_collision);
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
        // The meshes of an MJCF file that are as good as convex stay hulls.
        let given = instance.scope.read_key(instance.node, "convex")?;
        robot.convex = given.filter(|&convex| convex || robot.mjcf.is_none()).or(robot.convex);
    }
    let given = table.dynamics;
    let own = &mut robot.dynamics;
    amend(&mut own.armature, given.armature);
    amend(&mut own.damping, given.damping);
    amend(&mut own.friction, given.friction);
    amend(&mut own.stiffness, given.stiffness);
    amend(&mut own.rest, given.rest);
    amend(&mut own.effort_limit, given.effort_limit);
    amend(&mut own.stall_effort, given.stall_effort);
    if let Some(limit) = instance.node.get("dynamics").and_then(|dynamics| dynamics.get("velocity_limit")) {
        own.velocity_limits_from_file = matches!(&limit.value, Value::Text(word) if word == "file");
        if !own.velocity_limits_from_file {
            let entries = instance.scope.read::<Entries>(limit);
            own.velocity_limit = entries.map_err(|problem| problem.under("velocity_limit").under("dynamics"))?.into();
        }
    }
    amend(&mut robot.joints, table.joints);
    (robot.without, robot.mount, robot.start) = (table.without, table.mount, table.start.map(Into::into));
    let controller = instance.node.get("controller").map(|node| control::read(&instance.scope, node));
    robot.controller = controller.transpose().map_err(|problem| problem.under("controller"))?;
    robot.waypoints = table.waypoint.into_iter().map(Into::into).collect();
    Ok(())
}
