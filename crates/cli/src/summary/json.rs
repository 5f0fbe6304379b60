//! A summary for scripts.

use super::{Resolution, Summary, Tally};
use crate::losses::Losses;
use serde_json::{Value, json};
use stiction_scenario::Scenario;

impl Summary {
    pub fn json(&self, scenario: &Scenario, losses: &Losses) -> Value {
        let model = &scenario.model;
        let steps = self.times.steps();
        let counted = |tally: Tally| json!({ "mean": self.mean(tally), "max": tally.max as u64 });
        let [dynamics, collision, solve, integrate] = self.stages.map(|stage| self.mean(stage));
        let checks: Vec<_> = scenario
            .checks
            .results()
            .map(|check| json!({ "name": check.name, "passed": check.passed, "value": check.value }))
            .collect();
        let Resolution { substeps, unresolved, correction, corrected } = &self.resolution;
        let first_unresolved = unresolved.first.as_ref().map(|(time, bodies)| {
            json!({ "time": time, "bodies": bodies.iter().map(|&body| model.body_name(body)).collect::<Vec<_>>() })
        });
        json!({
            "scenario": scenario.name, "solver": model.solver().name(),
            "steps": steps, "time": steps as f64 * model.step(), "dof": model.dofs(),
            "step_us": { "mean": self.mean(self.step), "p99": self.percentile_99(), "max": self.step.max },
            "stage_us": { "dynamics": dynamics, "collision": collision, "solve": solve, "integrate": integrate },
            "contacts": counted(self.contacts), "iterations": counted(self.iterations), "passes": counted(self.passes),
            "residual": { "mean": self.mean(self.residual), "max": self.residual.max },
            "unconverged_steps": self.unconverged, "stalled_steps": self.stalled, "relaxed_steps": self.relaxed, "max_penetration": self.penetration,
            "substeps": counted(*substeps), "unresolved_steps": unresolved.count, "first_unresolved": first_unresolved,
            "max_correction": correction, "corrected_steps": corrected,
            "efforts": self.measurements.efforts_json(model), "sensors": self.measurements.sensors_json(model),
            "tolerance": model.solver().tolerance, "granular_tolerance": model.solver().granular_tolerance_or_default(), "granular_steps": self.loose,
            "checks": checks, "unreached_checks": scenario.checks.unreached().collect::<Vec<_>>(),
            "saved_steps": self.saved.iter().map(|(step, file)| json!({ "step": step, "file": file.to_string_lossy() })).collect::<Vec<_>>(),
            "diverged": self.diverged.as_ref().map(|diverged| json!({ "step": diverged.step, "bodies": diverged.bodies })),
            "interrupted": self.interrupted, "output_errors": losses.messages(),
        })
    }
}
