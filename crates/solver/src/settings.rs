//! Which solver runs, and when it stops.

use std::time::Duration;

/// A solution method. All of these solve the exact Signorini-Coulomb law.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The cheapest route to the tolerance for each problem: CANAL, or for a granular heap a first-order
    /// method with [`Settings::granular_tolerance`].
    #[default]
    Auto,
    /// Cascaded Newton on an augmented Lagrangian (Lee et al., 2025): few iterations, high accuracy.
    Canal,
    /// ADMM split by subsystem (Lee et al., 2025): many iterations, each linear in the problem's size.
    SubAdmm,
    /// Projected Gauss-Seidel: the baseline.
    Pgs,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[Self::Auto, Self::Canal, Self::SubAdmm, Self::Pgs];

    /// The name used in scenario files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Canal => "canal",
            Self::SubAdmm => "subadmm",
            Self::Pgs => "pgs",
        }
    }

    /// The method with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|method| method.name() == name)
    }

    /// Whether it solves the exact law, as opposed to its convex relaxation.
    pub fn is_exact(self) -> bool {
        match self {
            Self::Auto | Self::Canal | Self::SubAdmm | Self::Pgs => true,
        }
    }
}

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
    pub granular_tolerance: f64,
    /// The limit on iterations: by default 100, up to 1,000 for a small heap's sweeps, and for CANAL 50 outer ones.
    pub max_iterations: Option<usize>,
    /// Stop after this long and keep the best iterate. Results then depend on the machine's load.
    pub budget: Option<Duration>,
    /// SubADMM's route through a tree.
    pub tree_solve: TreeSolve,
    /// Lets a large problem be split over the current rayon pool. No result depends on it.
    pub parallel: bool,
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
            tolerance: 1e-6,
            granular_tolerance: 1e-4,
            max_iterations: None,
            budget: None,
            tree_solve: TreeSolve::Auto,
            parallel: false,
        }
    }
}
