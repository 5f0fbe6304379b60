//! Internal to Stiction, with no stable API: use the crate `stiction`.
//!
//! Races between contact solvers, and the experiments of their papers.
//!
//! ```
//! use stiction_lab::{Case, Race, Rules, Sampling};
//! use stiction_scenario::{LoadOptions, Scenario, solver_named};
//!
//! let scenario = Scenario::load("heavy-stack", &LoadOptions::default())?;
//! let mut sampling = Sampling::default();
//! (sampling.states, sampling.wrenches) = (1, 3);
//! let cases = Case::sample(&scenario, &sampling)?;
//! let race = Race::run(&cases, &[solver_named("canal")?, solver_named("pgs")?], &Rules::default(), &mut |_| {});
//! assert_eq!(race.solved(0), 3);
//! println!("{}", race.findings().text());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod case;
mod experiments;
mod findings;
mod race;
mod standings;
mod statistics;
mod steps;

pub use case::{Case, Sampling};
pub use experiments::{Experiment, Setup};
pub use findings::Findings;
pub use race::{Race, Rules};
pub use steps::{HardestSteps, save_step};

/// Bad input, a simulation that diverged, or a file that could not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn of(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

/// Is told, now and then, what is being worked on.
pub type Status<'a> = dyn FnMut(&str) + 'a;
