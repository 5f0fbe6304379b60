//! The keys of a material.

use schemars::JsonSchema;
use serde::Deserialize;
use stiction::{Ground, Material};

/// How a link's shapes meet others.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MaterialTable {
    /// Coulomb's coefficient. A pair uses the geometric mean of its two values.
    pub friction: Option<f64>,
    /// From 0 to 1. A pair uses the larger of its two values.
    pub restitution: Option<f64>,
    /// The largest torque against rolling, over the normal force, in metres. A pair uses the larger of its two values.
    pub rolling_friction: Option<f64>,
    /// The same against twisting about the normal.
    pub torsional_friction: Option<f64>,
    /// Makes the shapes compliant, in N/m.
    pub stiffness: Option<f64>,
    /// In N·s/m, beside a `stiffness`.
    pub damping: Option<f64>,
}

impl From<MaterialTable> for Material {
    fn from(table: MaterialTable) -> Self {
        let mut material = Self::default();
        (material.friction, material.restitution) = (table.friction, table.restitution);
        (material.rolling_friction, material.torsional_friction) = (table.rolling_friction, table.torsional_friction);
        (material.stiffness, material.damping) = (table.stiffness, table.damping);
        material
    }
}

/// All surfaces have the same.
pub(super) fn default_friction() -> f64 {
    Ground::default().friction
}
