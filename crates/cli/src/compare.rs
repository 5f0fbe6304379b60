//! `stiction compare`.

use crate::presentation::Presentation;
use crate::reading::{ReadArguments, load};
use crate::{Failure, warn_all};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;
use stiction::{Method, SolverSettings};
use stiction_lab::{Case, Race, Rules, Sampling};
use stiction_scenario::{LoadOptions, solver_named};
use stiction_solver::{Law, Measure};

#[derive(Clone, Copy, clap::ValueEnum)]
enum MeasureName {
    /// The largest violation, in m/s
    Residual,
    /// That of Lee et al.
    Lee,
    /// FCLIB's error
    Fclib,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LawName {
    Exact,
    Convex,
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Compare {
    /// Scenarios, FCLIB files, or folders of FCLIB files
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// The solvers, each with its options if any [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    solver: Vec<String>,
    /// The measure of error [default: fclib if every source is FCLIB, else residual]
    #[arg(long)]
    measure: Option<MeasureName>,
    /// The law whose error is measured, for all solvers
    #[arg(long, default_value = "exact")]
    law: LawName,
    /// A case is solved once its error is this low
    #[arg(long, value_name = "E", default_value = "1e-8", value_parser = positive)]
    tolerance: f64,
    /// The limit on iterations [default: 1000; 50 for Newton-type solvers]
    #[arg(long, value_name = "N")]
    max_iterations: Option<NonZeroUsize>,
    /// The limit on one solve's time, in milliseconds; `inf` for none
    #[arg(long, value_name = "MS", default_value = "1000", value_parser = crate::budget::milliseconds)]
    budget_ms: Duration,
    /// Take a scenario's state at this time, in seconds
    #[arg(long, value_name = "S", value_delimiter = ',', conflicts_with = "states")]
    at: Vec<f64>,
    /// Or take this many states, evenly spread over the run
    #[arg(long, value_name = "N", default_value = "10")]
    states: NonZeroUsize,
    /// The cases for each state, each with its own random wrench on every free body
    #[arg(long, value_name = "N", default_value = "10")]
    wrenches: NonZeroUsize,
    /// The greatest random force, in multiples of a body's weight
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    strength: f64,
    /// The seed of the random wrenches
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Start from the simulation's last impulses instead of none
    #[arg(long)]
    warm: bool,
    /// Change any scenario value or parameter, as in body.cube.friction=0.1
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    reading: ReadArguments,
    #[command(flatten)]
    presentation: Presentation,
}

fn positive(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|value: &f64| *value > 0.0 && value.is_finite()).ok_or("expected a positive number".into())
}

impl Compare {
    fn solvers(&self) -> Result<Vec<SolverSettings>, Failure> {
        if self.solver.is_empty() {
            return Ok(Method::ALL.iter().map(|&method| SolverSettings::new(method)).collect());
        }
        Ok(self
            .solver
            .iter()
            .map(|name| solver_named(name).map_err(|cause| format!("--solver: {cause}")))
            .collect::<Result<_, _>>()?)
    }

    fn rules(&self, has_scenario: bool) -> Rules {
        let mut rules = Rules::default();
        rules.measure =
            match self.measure.unwrap_or(if has_scenario { MeasureName::Residual } else { MeasureName::Fclib }) {
                MeasureName::Residual => Measure::Residual,
                MeasureName::Lee => Measure::Lee,
                MeasureName::Fclib => Measure::Fclib,
            };
        rules.law = if let LawName::Convex = self.law { Law::Convex } else { Law::Exact };
        (rules.tolerance, rules.budget) = (self.tolerance, self.budget_ms);
        rules.max_iterations = self.max_iterations.map_or(rules.max_iterations, |limit| [limit.get(); 2]);
        rules
    }

    pub fn execute(&self) -> Result<u8, Failure> {
        let solvers = self.solvers()?;
        let mut options = LoadOptions::default();
        let mut sampling = Sampling::default();
        (options.reading, options.overrides) = (self.reading.options(), self.set.clone());
        (sampling.times, sampling.states, sampling.wrenches) =
            (self.at.clone(), self.states.get(), self.wrenches.get());
        (sampling.strength, sampling.seed, sampling.warm) = (self.strength, self.seed, self.warm);

        let (files, scenarios): (Vec<_>, Vec<_>) = self.sources.iter().partition(|source| Case::is_fclib(source));
        if scenarios.is_empty() && (self.warm || !self.at.is_empty() || !self.set.is_empty()) {
            return Err("--at, --warm and --set are for scenarios, and no source is one".into());
        }
        let loaded = scenarios.into_iter().map(|source| load(source, options.clone()));
        let (scenarios, inputs): (Vec<_>, Vec<_>) = loaded.collect::<Result<_, _>>()?;
        scenarios.iter().for_each(|scenario| warn_all(&scenario.warnings));
        let inputs: Vec<_> = files.iter().copied().cloned().chain(inputs.concat()).collect();
        self.presentation.present("compare", &inputs, |status| {
            let mut cases = Vec::new();
            for file in files {
                cases.extend(Case::read(file)?);
            }
            for scenario in &scenarios {
                status(&format!("running {}", scenario.name));
                cases.extend(Case::sample(scenario, &sampling)?);
            }
            Ok(Race::run(&cases, &solvers, &self.rules(!scenarios.is_empty()), status).findings())
        })
    }
}
