//! The figures of a whole run.

use crate::losses::Losses;
use crate::measurements::Measurements;
use crate::step_times::StepTimes;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::time::Duration;
use stiction::{BodyId, Diverged, Model, Outcome, StepReport};
use stiction_scenario::Scenario;

#[derive(Clone, Copy, Default)]
struct Tally {
    sum: f64,
    max: f64,
}

impl Tally {
    fn add(&mut self, value: f64) {
        (self.sum, self.max) = (self.sum + value, self.max.max(value));
    }
}

#[derive(Default)]
pub(crate) struct Summary {
    times: StepTimes,
    step: Tally,
    /// Dynamics, collision, solve and integrate, in µs.
    stages: [Tally; 4],
    contacts: Tally,
    iterations: Tally,
    passes: Tally,
    residual: Tally,
    unconverged: u64,
    stalled: u64,
    /// Steps that a convex solver finished, in breach of the exact law.
    relaxed: u64,
    /// Steps in which an island had the granular tolerance.
    loose: u64,
    penetration: f64,
    deepest: Option<[BodyId; 2]>,
    pub measurements: Measurements,
    pub diverged: Option<Diverged>,
    pub interrupted: bool,
    /// The steps that were saved, and their files.
    pub saved: Vec<(u64, PathBuf)>,
}

impl Summary {
    pub fn add(&mut self, report: &StepReport, elapsed: Duration, tolerance: f64) {
        self.loose += u64::from(report.tolerance > tolerance);
        let (times, micro) = (report.times, |duration: Duration| duration.as_secs_f64() * 1e6);
        self.times.add(micro(elapsed), 1);
        self.step.add(micro(elapsed));
        for (stage, time) in self.stages.iter_mut().zip([times.dynamics, times.collision, times.solve, times.integrate])
        {
            stage.add(micro(time));
        }
        self.contacts.add(report.contacts as f64);
        self.iterations.add(report.iterations as f64);
        self.passes.add(report.passes as f64);
        self.residual.add(report.residual);
        self.unconverged += u64::from(!report.converged());
        self.stalled += u64::from(report.outcome == Outcome::Stalled);
        self.relaxed += u64::from(report.outcome == Outcome::Relaxed);
        if report.penetration > self.penetration {
            (self.penetration, self.deepest) = (report.penetration, report.deepest);
        }
    }

    /// All that has been added. Stored checkpoints hold these numbers, so their order is part of that format.
    pub fn to_numbers(&self) -> Vec<f64> {
        let tallies =
            [self.step, self.contacts, self.iterations, self.passes, self.residual].into_iter().chain(self.stages);
        let sample = self.times.sample();
        let counts = [self.unconverged, self.stalled, self.relaxed, self.loose, sample.len() as u64];
        let mut numbers: Vec<f64> = tallies.flat_map(|tally| [tally.sum, tally.max]).collect();
        numbers.extend(counts.map(|count| count as f64));
        numbers.push(self.penetration);
        numbers.extend(self.deepest.map_or([-1.0; 2], |bodies| bodies.map(|body| body.index() as f64)));
        numbers.extend(sample.into_iter().chain(self.measurements.to_numbers()));
        numbers
    }

    pub fn from_numbers(numbers: &[f64], steps: u64, model: &Model) -> Option<Self> {
        let (tallies, rest) = numbers.split_first_chunk::<18>()?;
        let [step, contacts, iterations, passes, residual, stages @ ..]: [Tally; 9] =
            std::array::from_fn(|index| Tally { sum: tallies[2 * index], max: tallies[2 * index + 1] });
        let (counts, rest) = rest.split_first_chunk()?;
        let [unconverged, stalled, relaxed, loose, samples] = counts.map(|count| count as u64);
        let (&[penetration, first, second], rest) = rest.split_first_chunk()?;
        let (times, measurements) = rest.split_at_checked(usize::try_from(samples).ok()?)?;
        let body = |index: f64| model.bodies().find(|body| body.index() as f64 == index);
        Some(Self {
            times: StepTimes::from_sample(times, steps),
            step,
            stages,
            contacts,
            iterations,
            passes,
            residual,
            unconverged,
            stalled,
            relaxed,
            loose,
            penetration,
            deepest: body(first).zip(body(second)).map(Into::into),
            measurements: Measurements::from_numbers(measurements, model),
            diverged: None,
            interrupted: false,
            saved: Vec::new(),
        })
    }

    fn mean(&self, tally: Tally) -> f64 {
        tally.sum / self.times.steps().max(1) as f64
    }

    fn percentile_99(&self) -> f64 {
        self.times.percentile_99().min(self.step.max)
    }

    pub fn json(&self, scenario: &Scenario, losses: &Losses) -> Value {
        let (model, steps) = (&scenario.model, self.times.steps());
        let counted = |tally: Tally| json!({ "mean": self.mean(tally), "max": tally.max as u64 });
        let [dynamics, collision, solve, integrate] = self.stages.map(|stage| self.mean(stage));
        let checks: Vec<_> = scenario
            .checks
            .results()
            .map(|check| json!({ "name": check.name, "passed": check.passed, "value": check.value }))
            .collect();
        json!({
            "scenario": scenario.name, "solver": model.solver().name(),
            "steps": steps, "time": steps as f64 * model.step(), "dof": model.dofs(),
            "step_us": { "mean": self.mean(self.step), "p99": self.percentile_99(), "max": self.step.max },
            "stage_us": { "dynamics": dynamics, "collision": collision, "solve": solve, "integrate": integrate },
            "contacts": counted(self.contacts), "iterations": counted(self.iterations), "passes": counted(self.passes),
            "residual": { "mean": self.mean(self.residual), "max": self.residual.max },
            "unconverged_steps": self.unconverged, "stalled_steps": self.stalled, "relaxed_steps": self.relaxed, "max_penetration": self.penetration,
            "efforts": self.measurements.efforts_json(model), "sensors": self.measurements.sensors_json(model),
            "tolerance": model.solver().tolerance, "granular_tolerance": model.solver().granular_tolerance_or_default(), "granular_steps": self.loose,
            "checks": checks, "unreached_checks": scenario.checks.unreached().collect::<Vec<_>>(),
            "saved_steps": self.saved.iter().map(|(step, file)| json!({ "step": step, "file": file.to_string_lossy() })).collect::<Vec<_>>(),
            "diverged": self.diverged.as_ref().map(|diverged| json!({ "step": diverged.step, "bodies": diverged.bodies })),
            "interrupted": self.interrupted, "output_errors": losses.messages(),
        })
    }

    pub fn text(&self, scenario: &Scenario) -> String {
        let (model, steps, step) = (&scenario.model, self.times.steps(), self.mean(self.step));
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
        let (strict, loose) = (model.solver().tolerance, model.solver().granular_tolerance_or_default());
        let granular = (self.loose > 0)
            .then(|| format!("; in {} steps, auto gave granular islands the looser {loose:e}", self.loose));
        lines.insert(6, format!("  tolerance    {strict:e} m/s{}", granular.unwrap_or_default()));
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
        if self.interrupted || self.diverged.is_some() {
            lines.extend(scenario.checks.unreached().map(|name| format!("  not reached  {name}")));
            lines.push(match &self.diverged {
                Some(Diverged { step, bodies, .. }) => format!("  DIVERGED     at step {step}: {}", bodies.join(", ")),
                None => format!("  INTERRUPTED  after step {steps} of {}", scenario.steps),
            });
        }
        lines.join("\n")
    }
}
