//! `[[pair]]` tables and `[groups]`.

use super::Instance;
use crate::document::{Node, Problem, Scope, Value};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use stiction::PairRule;

/// How the bodies of one set meet those of another.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PairTable {
    /// For overrides and errors to call it by.
    #[serde(rename = "name")]
    _name: Option<String>,
    /// Each is a body, a link, a robot, a group, or shapes of those as `NAME:SHAPE`, and `*` stands for any text.
    between: [String; 2],
    /// `false` lets them pass through each other. `true` undoes that, and makes two links of one robot collide.
    collide: Option<bool>,
    /// In place of the geometric mean of their own.
    friction: Option<f64>,
    /// In place of the larger of their own.
    restitution: Option<f64>,
    /// In metres, in place of the larger of their own.
    rolling_friction: Option<f64>,
    /// In metres, in place of the larger of their own.
    torsional_friction: Option<f64>,
    /// Makes the contact compliant, in N/m. Friction stays exact.
    stiffness: Option<f64>,
    /// In N·s/m, beside a `stiffness`.
    damping: Option<f64>,
}

pub(super) fn read(instance: &Instance<'_>) -> Result<PairRule, Problem> {
    let (table, mut rule): (PairTable, _) = (instance.scope.read(instance.node)?, PairRule::default());
    (rule.between, rule.collide, rule.friction, rule.restitution) =
        (table.between, table.collide, table.friction, table.restitution);
    (rule.rolling_friction, rule.torsional_friction) = (table.rolling_friction, table.torsional_friction);
    (rule.stiffness, rule.damping) = (table.stiffness, table.damping);
    Ok(rule)
}

/// In the file's order, as a group may hold those before it.
pub(super) fn groups(document: &Node, scope: &Scope) -> Result<Vec<(String, Vec<String>)>, Problem> {
    let mut groups: BTreeMap<String, Vec<String>> = scope.read_key(document, "groups")?.unwrap_or_default();
    let Some(Node { value: Value::Table(entries), .. }) = document.get("groups") else { return Ok(Vec::new()) };
    Ok(entries.iter().filter_map(|(name, _)| groups.remove_entry(name)).collect())
}
