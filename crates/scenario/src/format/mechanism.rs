//! `[[closure]]`, `[[spring]]`, `[[pair]]` and `[[sensor]]` tables.

use super::Instance;
use crate::document::Problem;
use serde::Deserialize;
use serde::de::IgnoredAny;
use stiction::{Connection, ConnectionKind, PairRule, Sensor, SensorKind};

/// What a ray sensor reads if it is given no `range` and sees nothing, in metres.
const DEFAULT_RANGE: f64 = 100.0;

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum ClosureKind {
    Point,
    Hinge,
    Weld,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClosureTable {
    name: String,
    #[serde(rename = "type")]
    kind: ClosureKind,
    body: String,
    #[serde(default)]
    position: [f64; 3],
    axis: Option<[f64; 3]>,
    to: Option<String>,
    to_position: Option<[f64; 3]>,
    stiffness: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SpringTable {
    name: String,
    body: String,
    #[serde(default)]
    position: [f64; 3],
    to: Option<String>,
    to_position: Option<[f64; 3]>,
    stiffness: Option<f64>,
    #[serde(default)]
    damping: f64,
    length: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PairTable {
    #[serde(rename = "name")]
    _name: Option<String>,
    between: [String; 2],
    collide: Option<bool>,
    friction: Option<f64>,
    restitution: Option<f64>,
    stiffness: Option<f64>,
    damping: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Measure {
    Wrench,
    Imu,
    Ray,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SensorTable {
    name: String,
    #[serde(default, rename = "count")]
    _count: IgnoredAny,
    #[serde(rename = "type")]
    kind: Measure,
    body: String,
    #[serde(default)]
    position: [f64; 3],
    #[serde(default)]
    rpy: [f64; 3],
    direction: Option<[f64; 3]>,
    range: Option<f64>,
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
    Ok(closure)
}

pub(super) fn spring(instance: &Instance<'_>) -> Result<Connection, Problem> {
    let table: SpringTable = instance.scope.read(instance.node)?;
    let mut spring =
        Connection::new(table.name, ConnectionKind::Spring { length: table.length }, table.body, table.position);
    (spring.to, spring.to_position) = (table.to, table.to_position.map(Into::into));
    (spring.stiffness, spring.damping) = (table.stiffness, table.damping);
    Ok(spring)
}

pub(super) fn pair(instance: &Instance<'_>) -> Result<PairRule, Problem> {
    let (table, mut rule): (PairTable, _) = (instance.scope.read(instance.node)?, PairRule::default());
    (rule.between, rule.collide, rule.friction, rule.restitution) =
        (table.between, table.collide, table.friction, table.restitution);
    (rule.stiffness, rule.damping) = (table.stiffness, table.damping);
    Ok(rule)
}

pub(super) fn sensor(instance: &Instance<'_>) -> Result<Sensor, Problem> {
    let table: SensorTable = instance.scope.read(instance.node)?;
    let kind = match (table.kind, table.direction, table.range) {
        (Measure::Ray, direction, range) => SensorKind::Ray {
            direction: direction.unwrap_or([0.0, 0.0, 1.0]).into(),
            range: range.unwrap_or(DEFAULT_RANGE),
        },
        (Measure::Wrench, None, None) => SensorKind::Wrench,
        (Measure::Imu, None, None) => SensorKind::Imu,
        _ => return Err(Problem::new("only a ray has a `direction` or a `range`")),
    };
    let mut sensor = Sensor::new(instance.name(&table.name), kind, table.body);
    sensor.pose = stiction::pose(table.position, table.rpy);
    Ok(sensor)
}
