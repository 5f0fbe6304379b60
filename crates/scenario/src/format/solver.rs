//! The `[solver]` table.

use schemars::JsonSchema;
use schemars::r#gen::SchemaGenerator;
use schemars::schema::Schema;
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;
use stiction::{Method, SolverSettings};

/// The contact solver.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SolverTable {
    /// `auto` by default. A solver's options follow its name, as in `admm:update=spectral`.
    #[serde(default)]
    #[schemars(schema_with = "names")]
    name: Option<MethodName>,
    /// The residual to reach, in m/s; 1e-6 by default.
    tolerance: Option<f64>,
    /// That of `auto` on granular islands, in m/s. By default it is `tolerance` if that is given, and otherwise 1e-4.
    granular_tolerance: Option<f64>,
    /// For CANAL, outer ones. The default depends on the solver.
    max_iterations: Option<usize>,
    /// A step's time in milliseconds, after which each island keeps its best iterate; not reproducible. None by
    /// default.
    #[schemars(with = "Option<f64>")]
    budget_ms: Option<Budget>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct MethodName(SolverSettings);

impl TryFrom<String> for MethodName {
    type Error = crate::Error;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        crate::solver_named(&name).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Budget(Duration);

impl TryFrom<f64> for Budget {
    type Error = String;

    fn try_from(milliseconds: f64) -> Result<Self, String> {
        let budget = Duration::try_from_secs_f64(milliseconds / 1e3).ok().filter(|_| milliseconds > 0.0);
        budget.map(Self).ok_or_else(|| format!("expected a positive time, not {milliseconds}"))
    }
}

fn names(_: &mut SchemaGenerator) -> Schema {
    let plain = Method::ALL.iter().map(|method| json!({ "const": method.name(), "description": method.summary() }));
    let varied = Method::ALL.iter().filter(|method| !method.options().is_empty()).map(|method| method.name());
    let with_options = json!({ "pattern": format!("^({}):", varied.collect::<Vec<_>>().join("|")) });
    crate::format::later::literal(json!({ "type": "string", "anyOf": plain.chain([with_options]).collect::<Vec<_>>() }))
}

impl SolverTable {
    pub fn settings(&self) -> SolverSettings {
        let mut settings = self.name.as_ref().map(|name| name.0).unwrap_or_default();
        settings.tolerance = self.tolerance.unwrap_or(settings.tolerance);
        // A tolerance that was asked for holds everywhere.
        settings.granular_tolerance = self.granular_tolerance.or(self.tolerance);
        settings.max_iterations = self.max_iterations;
        settings.budget = self.budget_ms.as_ref().map(|budget| budget.0);
        settings
    }
}
