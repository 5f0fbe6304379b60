//! `[[sensor]]` tables.

use super::Instance;
use super::later::Later;
use crate::document::Problem;
use schemars::JsonSchema;
use serde::Deserialize;
use stiction::{Lens, Sensor, SensorKind};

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
    /// Colour, depth and segmentation, on demand. It looks along its z, with x to the right and y down.
    Camera,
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
    /// A body, `ground`, or a link as `ROBOT.LINK`.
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
    /// A camera's width and height, in pixels; 320 × 240 by default.
    resolution: Option<[usize; 2]>,
    /// A camera's vertical field of view, in radians; π/4 by default.
    fov: Option<f64>,
    /// A camera's colours are means of this many rays along each side of a pixel, from 1, the default, to 4.
    antialias: Option<usize>,
    /// A camera sees nothing nearer than this, in metres; 0.0001 by default.
    near: Option<f64>,
}

pub(super) fn read(instance: &Instance<'_>) -> Result<Sensor, Problem> {
    let table: SensorTable = instance.scope.read(instance.node)?;
    let has_lens = table.resolution.is_some() || table.antialias.is_some() || table.fov.or(table.near).is_some();
    let kind = match (table.kind, table.direction, table.range) {
        (Measure::Camera, None, None) => {
            let plain = Lens::default();
            let mut lens = Lens::new(table.resolution.unwrap_or(plain.resolution), table.fov.unwrap_or(plain.fov));
            lens.antialias = table.antialias.unwrap_or(plain.antialias);
            lens.near = table.near.unwrap_or(plain.near);
            SensorKind::Camera(lens)
        }
        _ if has_lens => {
            return Err(Problem::new("only a camera has a `resolution`, a `fov`, an `antialias` or a `near`"));
        }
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
