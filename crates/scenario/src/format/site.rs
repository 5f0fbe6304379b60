//! `[[site]]` and `[[keyframe]]` tables.

use super::Instance;
use crate::document::Problem;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use stiction::{Keyframe, Motion, Site};

/// A named frame on a body or a link. It serves wherever a body is named.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SiteTable {
    /// Unique among bodies and robots.
    name: String,
    /// A body, `ground`, or a link as `ROBOT.LINK`.
    body: String,
    /// In that body's frame, in metres.
    #[serde(default)]
    position: [f64; 3],
    /// Roll, pitch and yaw about fixed axes, in radians.
    #[serde(default)]
    rpy: [f64; 3],
}

/// A named state to start from. What it leaves out is as at time zero.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct KeyframeTable {
    /// Unique among keyframes.
    name: String,
    /// Positions, by `"ROBOT.JOINT"`. These joints are at rest.
    #[serde(default)]
    joints: BTreeMap<String, f64>,
    /// Where bodies and robots are, by their names.
    #[serde(default)]
    bodies: BTreeMap<String, PlaceTable>,
    /// Controls, by actuator.
    #[serde(default)]
    control: BTreeMap<String, f64>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct PlaceTable {
    /// In the world, in metres.
    position: [f64; 3],
    /// Roll, pitch and yaw about fixed axes, in radians.
    rpy: [f64; 3],
    /// In world axes, in m/s.
    velocity: [f64; 3],
    /// In world axes, in rad/s.
    angular_velocity: [f64; 3],
}

pub(super) fn site(instance: &Instance<'_>) -> Result<Site, Problem> {
    let table: SiteTable = instance.scope.read(instance.node)?;
    Ok(Site::new(table.name, table.body, stiction::pose(table.position, table.rpy)))
}

pub(super) fn keyframe(instance: &Instance<'_>) -> Result<Keyframe, Problem> {
    let table: KeyframeTable = instance.scope.read(instance.node)?;
    let mut keyframe = Keyframe::new(table.name);
    keyframe.joints = table.joints.into_iter().map(|(name, position)| (name, position, 0.0)).collect();
    let place = |(name, own): (String, PlaceTable)| {
        (name, stiction::pose(own.position, own.rpy), Motion::new(own.velocity.into(), own.angular_velocity.into()))
    };
    keyframe.bodies = table.bodies.into_iter().map(place).collect();
    keyframe.control = table.control.into_iter().collect();
    Ok(keyframe)
}
