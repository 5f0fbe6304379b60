//! The experiments of the papers, on our scenes and solvers.

mod ablations;
mod acary;
mod budgets;
mod pouring;
mod single_steps;
mod tasora;

use crate::{Error, Findings, Status};
use std::path::PathBuf;
use stiction::SolverSettings;
use stiction_scenario::{LoadOptions, Scenario, solver_named};

/// What an experiment is given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Setup {
    /// FCLIB files or folders, for the experiment that needs them.
    pub files: Vec<PathBuf>,
    /// Of the random wrenches.
    pub seed: u64,
    /// A small version, which shows that the experiment runs but not what it finds.
    pub quick: bool,
}

/// One published experiment.
#[derive(Clone, Copy)]
pub struct Experiment {
    name: &'static str,
    summary: &'static str,
    run: fn(&Setup, &mut Status<'_>) -> Result<Findings, Error>,
}

impl Experiment {
    /// Every experiment.
    pub const ALL: &[Self] = &[
        Self {
            name: "lee-nut",
            summary: "Lee et al., figure 7: 100 single steps of a nut on its bolt",
            run: single_steps::nut,
        },
        Self {
            name: "lee-dishes",
            summary: "figure 9: 100 single steps of four piled dishes",
            run: single_steps::dishes,
        },
        Self { name: "lee-pouring", summary: "figure 11: pouring 9 to 45 particles", run: pouring::run },
        Self {
            name: "lee-newton",
            summary: "table II: CANAL against dogleg and damped Newton steps",
            run: ablations::newton,
        },
        Self {
            name: "lee-admm",
            summary: "table III: three splits of ADMM on 8 and 27 quadrupeds",
            run: ablations::admm,
        },
        Self {
            name: "lee-budgets",
            summary: "assembly and piling with 0.5 ms and 1 ms for the solver",
            run: budgets::run,
        },
        Self {
            name: "tasora-stacks",
            summary: "Tasora et al., tests 1.A and 1.B: a heavy sphere in a stack",
            run: tasora::run,
        },
        Self {
            name: acary::NAME,
            summary: "Acary et al.: profiles of 48 kinds of ADMM on FCLIB files",
            run: acary::run,
        },
    ];

    /// The experiment with this name.
    pub fn named(name: &str) -> Result<Self, Error> {
        let unknown = || Error::of(stiction::Error::unknown("experiment", name, Self::ALL.iter().map(Self::name)));
        Self::ALL.iter().copied().find(|experiment| experiment.name == name).ok_or_else(unknown)
    }

    /// Its name on the command line.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its source and subject.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Runs it on one thread.
    pub fn run(&self, setup: &Setup, status: &mut Status<'_>) -> Result<Findings, Error> {
        match (setup.files.first(), self.name == acary::NAME) {
            (None, true) => Err(Error(format!("{}: name the FCLIB files to use, or a folder of them", self.name))),
            (Some(file), false) => {
                Err(Error(format!("{}: takes no file, but was given {}", self.name, file.display())))
            }
            _ => (self.run)(setup, status),
        }
    }
}

/// A built-in scenario, even where a file has its name.
fn scenario(name: &str, overrides: &[String]) -> Result<Scenario, Error> {
    let mut options = LoadOptions::default();
    options.overrides = overrides.into();
    Scenario::from_text(stiction_scenario::builtin::scenario(name).unwrap_or_default(), name, &options)
        .map_err(Error::of)
}

fn solvers<T: AsRef<str>>(names: &[T]) -> Result<Vec<SolverSettings>, Error> {
    names.iter().map(|name| solver_named(name.as_ref()).map_err(Error::of)).collect()
}
