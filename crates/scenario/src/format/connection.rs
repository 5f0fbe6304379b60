//! `[[closure]]` and `[[spring]]` tables.

use super::Instance;
use crate::document::Problem;
use schemars::JsonSchema;
use serde::Deserialize;
use stiction::{Connection, ConnectionKind};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ClosureKind {
    /// Holds two points together.
    Point,
    /// Holds two points together, and an axis.
    Hinge,
    /// Holds the whole pose.
    Weld,
}

/// A loop closure.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ClosureTable {
    /// Unique among closures and springs.
    name: String,
    /// What it holds.
    #[serde(rename = "type")]
    kind: ClosureKind,
    /// A body, or a link as `ROBOT.LINK`.
    body: String,
    /// The point in its frame, in metres.
    #[serde(default)]
    position: [f64; 3],
    /// A hinge's, in that frame.
    axis: Option<[f64; 3]>,
    /// The second body; the world by default.
    to: Option<String>,
    /// The point in that one's frame, in metres. By default, where the first point starts.
    to_position: Option<[f64; 3]>,
    /// In N/m; 1e9 by default. In turning it is this times (0.1 m)², by default.
    stiffness: Option<f64>,
    /// In N·s/m. With any, it is soft: it acts by its spring and its damper, however far it stands open.
    #[serde(default)]
    damping: f64,
    /// In N·m/rad.
    angular_stiffness: Option<f64>,
    /// In N·m·s/rad. By default, `damping` times (0.1 m)².
    angular_damping: Option<f64>,
    /// The first body's roll, pitch and yaw in the second's frame, when it is shut. By default, as they start.
    to_rpy: Option<[f64; 3]>,
    /// Whether its two bodies still collide with each other.
    #[serde(default)]
    collide: bool,
}

/// A spring and a damper along the line between two points.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SpringTable {
    /// Unique among closures and springs.
    name: String,
    /// A body, or a link as `ROBOT.LINK`.
    body: String,
    /// The point in its frame, in metres.
    #[serde(default)]
    position: [f64; 3],
    /// The second body; the world by default.
    to: Option<String>,
    /// The point in that one's frame, in metres.
    #[serde(default)]
    to_position: [f64; 3],
    /// In N/m.
    #[serde(default)]
    stiffness: f64,
    /// In N·s/m.
    #[serde(default)]
    damping: f64,
    /// At rest, in metres. By default, the points' distance at the start.
    length: Option<f64>,
}

pub(super) fn closure(instance: &Instance<'_>) -> Result<Connection, Problem> {
    let table: ClosureTable = instance.scope.read(instance.node)?;
    let kind = match (table.kind, table.axis) {
        (ClosureKind::Point, None) => ConnectionKind::Point,
        (ClosureKind::Weld, None) => ConnectionKind::Weld,
        (ClosureKind::Hinge, Some(axis)) => ConnectionKind::Hinge { axis: axis.into() },
        _ => return Err(Problem::new("a hinge needs an `axis`, and no other closure has one")),
    };
    let mut closure = Connection::new(table.name, kind, table.body, table.position);
    (closure.to, closure.to_position, closure.stiffness) =
        (table.to, table.to_position.map(Into::into), table.stiffness);
    (closure.damping, closure.collide) = (table.damping, table.collide);
    (closure.angular_stiffness, closure.angular_damping) = (table.angular_stiffness, table.angular_damping);
    closure.to_rotation = table.to_rpy.map(|rpy| stiction::pose([0.0; 3], rpy).rotation);
    Ok(closure)
}

pub(super) fn spring(instance: &Instance<'_>) -> Result<Connection, Problem> {
    let table: SpringTable = instance.scope.read(instance.node)?;
    let mut spring =
        Connection::new(table.name, ConnectionKind::Spring { length: table.length }, table.body, table.position);
    (spring.to, spring.to_position) = (table.to, Some(table.to_position.into()));
    (spring.stiffness, spring.damping) = (Some(table.stiffness), table.damping);
    Ok(spring)
}
