//! `[[tendon]]` and `[[actuator]]` tables.

use super::Instance;
use crate::document::Problem;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use stiction::{Actuated, Actuator, Force, Tendon};

/// A length that is a weighted sum of one robot's joint positions.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TendonTable {
    /// Unique among tendons.
    name: String,
    /// Each joint, as `"ROBOT.JOINT"`, with its coefficient.
    joints: BTreeMap<String, f64>,
    /// The least and the greatest length. Equal ends couple the joints rigidly.
    range: Option<[f64; 2]>,
    /// Of a spring along it, in force per length.
    #[serde(default)]
    stiffness: f64,
    /// Where that spring is relaxed. By default, the length at the start.
    length: Option<f64>,
    /// In force per rate of the length.
    #[serde(default)]
    damping: f64,
    /// The force of its dry friction.
    #[serde(default)]
    friction: f64,
    /// The spring stays relaxed from `length` to this much more.
    #[serde(default)]
    slack: f64,
}

/// Turns one number of the control into a force on a joint, a tendon or a site.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ActuatorTable {
    /// Unique among actuators.
    name: String,
    /// As `ROBOT.JOINT`. It needs this, a `tendon` or a `site`.
    joint: Option<String>,
    /// A tendon's name.
    tendon: Option<String>,
    /// A site or any other body, on which it acts with a `wrench`.
    site: Option<String>,
    /// The force and the torque for an actuator's force of 1, in the axes of the `reference`, or else in the site's.
    wrench: Option<[f64; 6]>,
    /// A fixed body, or one of the site's robot. The length is then `wrench` times the site's position and rotation vector in its frame.
    reference: Option<String>,
    /// Its length over the joint's position or the tendon's length; 1 by default.
    gear: Option<f64>,
    /// The force for a control of 1: a constant, and factors on the length and on its rate. `[1, 0, 0]` by default.
    gain: Option<[f64; 3]>,
    /// The force with no control: a constant, and factors on the length and on its rate.
    #[serde(default)]
    bias: [f64; 3],
    /// At the start.
    #[serde(default)]
    control: f64,
    /// The control is clamped to this.
    control_range: Option<[f64; 2]>,
    /// The force is clamped to this, before the gear.
    force_range: Option<[f64; 2]>,
    /// In seconds: the lag with which the control takes effect, from zero.
    #[serde(default)]
    time_constant: f64,
    /// Instead, the integral of the control takes effect, from zero and within this range.
    integral_range: Option<[f64; 2]>,
}

pub(super) fn tendon(instance: &Instance<'_>) -> Result<Tendon, Problem> {
    let table: TendonTable = instance.scope.read(instance.node)?;
    let mut tendon = Tendon::new(table.name, table.joints);
    (tendon.range, tendon.friction) = (table.range, table.friction);
    (tendon.stiffness, tendon.length, tendon.damping) = (table.stiffness, table.length, table.damping);
    tendon.slack = table.slack;
    Ok(tendon)
}

pub(super) fn actuator(instance: &Instance<'_>) -> Result<Actuator, Problem> {
    let table: ActuatorTable = instance.scope.read(instance.node)?;
    let on = match (table.joint, table.tendon, table.site, table.wrench, table.reference) {
        (Some(joint), None, None, None, None) => Actuated::Joint(joint),
        (None, Some(tendon), None, None, None) => Actuated::Tendon(tendon),
        (None, None, Some(site), Some(wrench), reference) => {
            Actuated::Site { site, wrench: Force::from_slice(&wrench), reference }
        }
        _ => return Err(Problem::new("it needs either a `joint` or a `tendon`, or a `site` with a `wrench`")),
    };
    let mut actuator = Actuator::new(table.name, on);
    actuator.gear = table.gear.unwrap_or(actuator.gear);
    (actuator.gain, actuator.bias) = (table.gain.unwrap_or(actuator.gain), table.bias);
    (actuator.control, actuator.time_constant) = (table.control, table.time_constant);
    (actuator.control_range, actuator.force_range) = (table.control_range, table.force_range);
    actuator.integral_range = table.integral_range;
    Ok(actuator)
}
