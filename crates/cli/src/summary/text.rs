//! A summary for people.

use super::{Resolution, Summary, Tally};
use stiction::Diverged;
use stiction_scenario::Scenario;

impl Summary {
    pub fn text(&self, scenario: &Scenario) -> String {
        let model = &scenario.model;
        let steps = self.times.steps();
        let step = self.mean(self.step);
        let [dynamics, collision, solve, integrate] = self.stages.map(|stage| self.mean(stage));
        let counted = |tally: Tally| format!("mean {:.1}, max {}", self.mean(tally), tally.max);
        let convergence = match self.unconverged {
            0 => "every step converged".into(),
            count if self.relaxed > 0 => format!(
                "{count} steps missed the tolerance; {} of them solved the convex relaxation, and {} stalled",
                self.relaxed, self.stalled
            ),
            count => format!("{count} steps missed the tolerance, {} of them stalled", self.stalled),
        };
        let between = self
            .deepest
            .map(|[first, second]| format!(", between {} and {}", model.body_name(first), model.body_name(second)));
        let speed = if steps > 0 { model.step() * 1e6 / step } else { 0.0 };
        let mut lines = vec![
            format!(
                "{}: {:.3} s in {steps} steps, {} dof, solver {}",
                scenario.name,
                steps as f64 * model.step(),
                model.dofs(),
                model.solver().name()
            ),
            format!(
                "  speed        {speed:.1}× real time; a step takes {step:.1} µs (p99 {:.1}, max {:.1})",
                self.percentile_99(),
                self.step.max
            ),
            format!(
                "  stages       dynamics {dynamics:.1}, collision {collision:.1}, solve {solve:.1}, integrate {integrate:.1} µs"
            ),
            format!("  contacts     {}", counted(self.contacts)),
            format!("  iterations   {}; {:.2} passes a step", counted(self.iterations), self.mean(self.passes)),
            format!(
                "  residual     mean {:.1e}, max {:.1e} m/s; {convergence}",
                self.mean(self.residual),
                self.residual.max
            ),
            format!("  penetration  max {:.3} µm{}", self.penetration * 1e6, between.unwrap_or_default()),
        ];
        let strict = model.solver().tolerance;
        let loose = model.solver().granular_tolerance_or_default();
        let granular = (self.loose > 0)
            .then(|| format!("; in {} steps, auto gave granular islands the looser {loose:e}", self.loose));
        lines.insert(6, format!("  tolerance    {strict:e} m/s{}", granular.unwrap_or_default()));
        lines.extend(self.resolution_lines());
        lines.extend(self.measurements.lines(model));
        let number = |value: f64| {
            if value == 0.0 || (0.01..1e5).contains(&value.abs()) {
                format!("{value:.4}")
            } else {
                format!("{value:.2e}")
            }
        };
        let verdict = |passed: bool| if passed { "passed" } else { "FAILED" };
        lines.extend(
            scenario
                .checks
                .results()
                .map(|check| format!("  {:<13}{} ({})", verdict(check.passed), check.name, number(check.value))),
        );
        let unresolved = &self.resolution.unresolved;
        if let Some((time, _)) = &unresolved.first {
            lines.push(format!("  UNRESOLVED   {}, first at {} s", unresolved.names(model), *time as f32));
        }
        if self.interrupted || self.diverged.is_some() {
            lines.extend(scenario.checks.unreached().map(|name| format!("  not reached  {name}")));
            lines.push(match &self.diverged {
                Some(Diverged { step, bodies, .. }) => format!("  DIVERGED     at step {step}: {}", bodies.join(", ")),
                None => format!("  INTERRUPTED  after step {steps} of {}", scenario.steps),
            });
        }
        lines.join("\n")
    }

    /// The correction, if there was any, and the sub-steps.
    fn resolution_lines(&self) -> impl Iterator<Item = String> {
        let Resolution { substeps, unresolved, correction, corrected } = &self.resolution;
        let share = |count: u64| format!("{count} of {} steps", self.times.steps());
        let correction = (*corrected > 0)
            .then(|| format!("  correction   max {:.3} µm, in {}", correction * 1e6, share(*corrected)));
        let verdict = match unresolved.count {
            0 => "every step resolved".into(),
            count => format!("{} NOT resolved", share(count)),
        };
        let substeps = format!("  sub-steps    mean {:.2}, max {}; {verdict}", self.mean(*substeps), substeps.max);
        correction.into_iter().chain([substeps])
    }
}
