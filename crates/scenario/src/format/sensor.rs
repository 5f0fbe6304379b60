//! `[[sensor]]` tables.

use super::Instance;
use super::schema::Later;
use crate::document::Problem;
use schemars::JsonSchema;
use serde::Deserialize;
use stiction::{Sensor, SensorKind};

/// What a ray sensor reads if it is given no `range` and sees nothing, in metres.
const DEFAULT_RANGE: f64 = 100.0;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Measure {
    /// The load that a link puts on its parent: `fx fy fz tx ty tz`.
    Wrench,
    /// Acceleration less gravity, angular velocity and orientation: `ax ay az wx wy wz qx qy qz qw`.
    Imu,
    /// The `distance` to the first collision shape.
    Ray,
}

/// A sensor. Vectors are read in its own axes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SensorTable {
    /// Unique among sensors, bodies and robots.
    name: String,
    /// Makes this many copies, named `NAME0`, `NAME1` and so on. In each, `i` is its index.
    #[serde(default, rename = "count")]
    _count: Later<usize>,
    /// What it reads.
    #[serde(rename = "type")]
    kind: Measure,
    /// A body, or a link as `ROBOT.LINK`.
    body: String,
    /// Of its frame on that body, in metres.
    #[serde(default)]
    position: [f64; 3],
    /// Roll, pitch and yaw about fixed axes, in radians.
    #[serde(default)]
    rpy: [f64; 3],
    /// A ray's, in that frame; along z by default.
    direction: Option<[f64; 3]>,
    /// A ray's, in metres; 100 by default.
    range: Option<f64>,
}

pub(super) fn read(instance: &Instance<'_>) -> Result<Sensor, Problem> {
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
