//! Which solver runs, and when it stops.

use crate::Method;
use crate::variant::{UnknownSolver, Variant};
use std::time::Duration;

/// The defaults, in m/s.
const TOLERANCE: f64 = 1e-6;
pub(crate) const GRANULAR_TOLERANCE: f64 = 1e-4;

/// How SubADMM solves with a tree's matrix. Both routes give the same iterates, up to rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TreeSolve {
    /// By the tree's depth.
    #[default]
    Auto,
    /// CRBA and the tree-sparse factor: fastest for robots, cubic in the depth of a chain.
    Factor,
    /// The articulated-body algorithm: linear in the number of links.
    Articulated,
}

/// A method and its stopping rules.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The solver.
    pub method: Method,
    /// A solve has converged once its residual is below this, in m/s (rad/s on joint rows).
    pub tolerance: f64,
    /// Takes its place, if it is looser, on a problem that [`Method::Auto`] finds granular. Below 1e-5, none is.
    /// By default it is 1e-4 while `tolerance` has its own default of 1e-6; any other `tolerance` holds everywhere.
    pub granular_tolerance: Option<f64>,
    /// The limit on iterations: by default 100, up to 1,000 for SubADMM and for a heap's sweeps on a small problem, and for CANAL and its ablations 50 outer ones.
    pub max_iterations: Option<usize>,
    /// Stop after this long and keep the best iterate. Results then depend on the machine's load.
    pub budget: Option<Duration>,
    /// SubADMM's route through a tree.
    #[doc(hidden)]
    pub tree_solve: TreeSolve,
    /// Lets a large problem be split over the current rayon pool. No result depends on it.
    #[doc(hidden)]
    pub parallel: bool,
    pub(crate) variant: Variant,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Method::Auto)
    }
}

impl Settings {
    /// A method with the default stopping rules.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            tolerance: TOLERANCE,
            granular_tolerance: None,
            max_iterations: None,
            budget: None,
            tree_solve: TreeSolve::Auto,
            parallel: false,
            variant: Variant::default(),
        }
    }

    /// [`granular_tolerance`](Self::granular_tolerance), or else its default.
    pub fn granular_tolerance_or_default(&self) -> f64 {
        self.granular_tolerance.unwrap_or(if self.tolerance == TOLERANCE { GRANULAR_TOLERANCE } else { self.tolerance })
    }
}

impl Settings {
    /// The default stopping rules for a solver's name, which may be followed by [options](Method::options):
    /// `acary:update=wohlberg:steps=plain`.
    pub fn from_name(text: &str) -> Result<Self, UnknownSolver> {
        let mut parts = text.split(':').map(str::trim);
        let name = parts.next().unwrap_or_default();
        let method = Method::ALL.iter().copied().find(|method| method.name() == name);
        let mut settings = Self::new(method.ok_or_else(|| UnknownSolver::Name(name.into()))?);
        let method = settings.method;
        let keys = settings.method.options();
        for part in parts {
            let (key, value) = part.split_once('=').unwrap_or((part, ""));
            let outcome = match keys {
                [] => Err(format!("{name} has no options, but was given \"{part}\"")),
                _ if !keys.contains(&key) => Err(format!("{name} has no option \"{key}\"; it has {}", keys.join(", "))),
                _ => (settings.variant.set(method, key, value))
                    .map_err(|expected| format!("{name}'s option {key} must be {expected}, not \"{value}\"")),
            };
            outcome.map_err(UnknownSolver::Option)?;
        }
        Ok(settings)
    }

    /// The solver's name and the options that were chosen, as [`from_name`](Self::from_name) reads them.
    pub fn name(&self) -> String {
        let chosen = |key: &&str| self.variant.get(self.method, key).map(|value| format!(":{key}={value}"));
        self.method.options().iter().filter_map(chosen).fold(self.method.name().into(), |name, option| name + &option)
    }
}
