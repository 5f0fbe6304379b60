//! A robot's `controller`, `waypoint` and `start` tables.

use crate::document::{Entries, Node, Problem, Scope, Value};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use stiction::{CartesianImpedance, Controller, DriveMode, Force, JointControl, LinkPose, PerJoint, Waypoint};

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    #[default]
    JointImpedance,
    CartesianImpedance,
    Velocity,
    Torque,
    Prescribed,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Impedance,
    Velocity,
    Torque,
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

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct JointTable {
    #[serde(rename = "type")]
    _kind: IgnoredAny,
    modes: BTreeMap<String, Mode>,
    stiffness: Entries,
    damping: Entries,
    bandwidth: Option<f64>,
    gravity_compensation: Option<bool>,
    target: Entries,
    feedforward: Entries,
    rate: Entries,
    amplitude: Entries,
    frequency: Entries,
    phase: Entries,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CartesianTable {
    #[serde(rename = "type")]
    _kind: IgnoredAny,
    link: Option<String>,
    offset: [f64; 3],
    #[serde(rename = "stiffness")]
    _stiffness: IgnoredAny,
    #[serde(rename = "damping")]
    _damping: IgnoredAny,
    wrench: [f64; 6],
    posture_stiffness: Entries,
    posture_damping: Entries,
    modes: BTreeMap<String, Mode>,
    gravity_compensation: Option<bool>,
    target: Entries,
    feedforward: Entries,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkPoseTable {
    link: Option<String>,
    offset: Option<[f64; 3]>,
    position: Option<[f64; 3]>,
    rpy: Option<[f64; 3]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WaypointTable {
    time: f64,
    #[serde(default)]
    joints: Entries,
    link: Option<String>,
    offset: Option<[f64; 3]>,
    position: Option<[f64; 3]>,
    rpy: Option<[f64; 3]>,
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
        pose
    }
}

impl From<WaypointTable> for Waypoint {
    fn from(WaypointTable { time, joints, link, offset, position, rpy }: WaypointTable) -> Self {
        let mut waypoint = Self::new(time, joints);
        waypoint.pose = LinkPoseTable { link, offset, position, rpy }.into();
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
            controller.gravity_compensation = table.gravity_compensation;
            (controller.target, controller.feedforward) = (table.target.into(), table.feedforward.into());
            Ok(controller.into())
        }
        Kind::CartesianImpedance => {
            let table: CartesianTable = scope.read(node)?;
            let link = table.link.ok_or_else(|| Problem::new("`link` is missing").at(node))?;
            let (stiffness, damping) = (per_axis(scope, node, "stiffness")?, per_axis(scope, node, "damping")?);
            let mut controller = CartesianImpedance::new(link, stiffness, damping);
            (controller.offset, controller.wrench) = (table.offset.into(), Force::from_slice(&table.wrench));
            let posture = &mut controller.posture;
            (posture.stiffness, posture.damping) = (table.posture_stiffness.into(), table.posture_damping.into());
            (posture.target, posture.feedforward) = (table.target.into(), table.feedforward.into());
            (posture.gravity_compensation, posture.modes) = (table.gravity_compensation, modes(table.modes));
            Ok(controller.into())
        }
    }
}
