//! What [`Method::Auto`] does with a problem. It looks at the problem's size, its
//! masses and the last step's motion, and never at the clock, so a run repeats exactly.

use crate::problem::Kind;
use crate::{Method, Problem, Settings, Solution, dense};

/// From this many bodies on, a heap of them is granular. Up to the second count CANAL's factor is cheap
/// enough for whatever else the island holds: robots, flat faces, or a mere chain of bodies.
const HEAP_BODIES: usize = 32;
pub(crate) const MANY_BODIES: usize = 128;
/// Beyond this ratio of masses, Gauss-Seidel takes too many sweeps to pass a load down.
const SWEEP_MASS_RATIO: f64 = 30.0;
/// With more components than this beyond its degrees of freedom, a problem is quicker to solve for its velocities.
const SPARE_COMPONENTS: usize = 12;
/// A structure whose parts were all slower than this (m/s or rad/s) is standing.
const STANDING_SPEED: f64 = 1e-3;
/// First-order solvers get no further than this (m/s) in a step's time.
const FIRST_ORDER_TOLERANCE: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// In the space of the impulses, and CANAL if that fails.
    Dense,
    Canal,
    /// Gauss-Seidel on free bodies.
    Sweeps,
    SubAdmm,
    Pgs,
    /// One of the published methods.
    Laboratory,
}

impl Route {
    /// The route, and the tolerance that is in force on it.
    pub fn of(problem: &Problem, settings: &Settings, solution: &Solution) -> (Self, f64) {
        let route = match settings.method {
            Method::Auto => return Self::choose(problem, settings, solution),
            Method::Canal => Self::Canal,
            Method::SubAdmm => Self::SubAdmm,
            Method::Pgs => Self::Pgs,
            _ => Self::Laboratory,
        };
        (route, settings.tolerance)
    }

    fn choose(problem: &Problem, settings: &Settings, solution: &Solution) -> (Self, f64) {
        let (bodies, contacts) = (problem.bodies.len(), &problem.contacts);
        let is_general = || problem.subsystems.iter().any(|subsystem| matches!(subsystem.kind, Kind::Sparse(_)));
        if problem.components() <= dense::MAX_COMPONENTS.min(problem.dofs() + SPARE_COMPONENTS) && !is_general() {
            return (Self::Dense, settings.tolerance);
        }
        let loose = settings.granular_tolerance_or_default().max(settings.tolerance);
        if bodies < HEAP_BODIES || loose < FIRST_ORDER_TOLERANCE {
            return (Self::Canal, settings.tolerance);
        }
        // Round things touch at one point, and flat ones at several.
        let pairs = contacts.chunk_by(|first, second| first.ports == second.ports).count();
        let (is_round, is_chain) = (contacts.len() < 2 * pairs, 10 * pairs < 13 * bodies);
        let is_loose = problem.has_only_bodies() && problem.rows.is_empty();
        let stands = || solution.velocities.iter().all(|velocity| velocity.abs() < STANDING_SPEED);
        let is_granular = (bodies > MANY_BODIES || (is_loose && !is_chain)) && (is_round || !stands());
        let masses = || problem.bodies.iter().map(|body| body.mass);
        let is_even = masses().fold(0.0, f64::max) <= SWEEP_MASS_RATIO * masses().fold(f64::INFINITY, f64::min);
        if is_granular && is_loose && is_even && contacts.iter().all(|contact| contact.compliance == [0.0; 2]) {
            (Self::Sweeps, loose)
        } else if is_granular && bodies > MANY_BODIES {
            (Self::SubAdmm, loose)
        } else {
            (Self::Canal, settings.tolerance)
        }
    }
}
