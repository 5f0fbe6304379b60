//! `stiction solve`.

use crate::{DONE, FAILED, Failure, print, tell};
use serde_json::json;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use stiction_fclib::File;
use stiction_solver::{Outcome, Report, Settings, Solver, StandardProblem};

/// The default time limit is this, or a millisecond for each of a large problem's contacts.
const DEFAULT_BUDGET: Duration = Duration::from_millis(4500);

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, args_override_self = true)]
pub(crate) struct Solve {
    /// A local or global problem in FCLIB's HDF5 format
    file: PathBuf,
    /// The solver; `stiction list` names them
    #[arg(long, value_name = "NAME", default_value = "auto")]
    solver: String,
    /// The FCLIB error to reach
    #[arg(long, value_name = "E", default_value = "1e-8", value_parser = tolerance)]
    tolerance: f64,
    /// Stop after this many iterations [default: no limit]
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
    /// Stop after this many milliseconds; `inf` for no limit [default: 4500, or 1 for each contact if that is more]
    #[arg(long, value_name = "MS", value_parser = crate::budget::milliseconds)]
    budget_ms: Option<Duration>,
    /// Start from the file's stored solution instead of zero
    #[arg(long)]
    warm: bool,
    /// Print the summary and the solution as one JSON object
    #[arg(long)]
    json: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && *value >= 0.0)
        .ok_or("it must be a finite number, 0 or more")
}

/// In words.
fn describe(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Relaxed => "solved the convex relaxation, which misses the exact law",
        Outcome::OutOfTime => "ran out of time (--budget-ms)",
        Outcome::OutOfIterations => "ran out of iterations (--max-iterations)",
        _ => outcome.name(),
    }
}

impl Solve {
    pub fn execute(&self) -> Result<u8, Failure> {
        let mut settings =
            stiction_scenario::solver_named(&self.solver).map_err(|cause| format!("--solver: {cause}"))?;
        let file = stiction_fclib::read(&self.file)?;
        let contacts = file.problem.contacts();
        (settings.tolerance, settings.max_iterations) = (self.tolerance, self.max_iterations);
        settings.budget = self.budget_ms.or(Some(DEFAULT_BUDGET.max(Duration::from_millis(contacts as u64))));

        let mut reactions = vec![0.0; 3 * contacts];
        if self.warm {
            let missing = || {
                format!("{}: --warm needs /solution/r, with three finite numbers for each contact", self.file.display())
            };
            reactions = file.reactions.clone().ok_or_else(missing)?;
        }
        let start = Instant::now();
        let report = Solver::default().solve_standard(&file.problem, &settings, &mut reactions, None);
        let time = start.elapsed();
        if report.method != settings.method {
            tell("note", &format!("the problem is too large to factorise, so {} ran", report.method.name()));
        }
        if self.json {
            let solution = file.problem.solution(&reactions);
            let mut summary = json!({
                "solver": settings.name(),
                "converged": report.converged(),
                "outcome": report.outcome.name(),
                "iterations": report.iterations,
                "time_us": time.as_secs_f64() * 1e6,
                "error": report.residual,
                "tolerance": self.tolerance,
                "contacts": contacts,
                "r": solution.reactions,
                "u": solution.gaps,
            });
            if matches!(file.problem, StandardProblem::Global(_)) {
                summary["v"] = solution.velocities.into();
            }
            print(&summary.to_string())?;
        } else {
            print(&self.text(&file, &settings, &report, time))?;
        }
        Ok(if report.converged() { DONE } else { FAILED })
    }

    fn text(&self, file: &File, settings: &Settings, report: &Report, time: Duration) -> String {
        let form = match &file.problem {
            StandardProblem::Local(_) => "local".into(),
            StandardProblem::Global(global) => format!("global, {} velocities", global.dofs()),
            _ => "other".into(),
        };
        let title = file.title.as_ref().map(|title| format!(" ({})", title.replace(char::is_control, " ")));
        let contacts = file.problem.contacts();
        let lines = [
            ("problem", format!("{}{}", self.file.display(), title.unwrap_or_default())),
            ("form", format!("{form}, {contacts} contact{}", if contacts == 1 { "" } else { "s" })),
            ("solver", settings.name()),
            ("outcome", describe(report.outcome).into()),
            ("error", format!("{:.2e} (tolerance {:e})", report.residual, self.tolerance)),
            ("iterations", report.iterations.to_string()),
            ("time", format!("{:.2} ms", time.as_secs_f64() * 1e3)),
        ];
        lines.map(|(name, value)| format!("{name:<12}{value}\n")).concat()
    }
}
