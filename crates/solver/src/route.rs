//! What [`Method::Auto`] does with a problem. It looks at the problem's size, its
//! masses and the last step's motion, and never at the clock, so a run repeats exactly.

use crate::heap::{Heap, MANY_BODIES};
use crate::problem::Kind;
use crate::{Method, Problem, Settings, Solution};

/// With more components than this beyond its degrees of freedom, a problem is quicker to solve for its velocities.
const SPARE_COMPONENTS: usize = 12;
/// A structure whose parts were all slower than this (m/s or rad/s) is standing.
const STANDING_SPEED: f64 = 1e-3;
/// First-order solvers get no further than this (m/s) in a step's time.
const FIRST_ORDER_TOLERANCE: f64 = 1e-5;
/// The most components of a problem.
pub(crate) const MAX_COMPONENTS: usize = 47;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// In the space of the impulses, and CANAL if that fails.
    Dense,
    Canal,
    /// Gauss-Seidel on free bodies.
    Sweeps,
    /// A heap's grains and its core, each by its own route.
    Turns,
    SubAdmm,
    Pgs,
    /// One of the published methods.
    Laboratory,
}

/// Whether a problem has free bodies, rigid contacts, and nothing else.
pub(crate) fn suits_sweeps(problem: &Problem) -> bool {
    problem.has_only_bodies()
        && problem.rows.is_empty()
        && problem.contacts.iter().all(|contact| contact.compliance == [0.0; 2])
}

/// Whether a problem's bodies were all at rest in the last step.
pub(crate) fn stands(solution: &Solution) -> bool {
    solution.velocities.iter().all(|velocity| velocity.abs() < STANDING_SPEED)
}

impl Route {
    /// The route, and the loosest tolerance that is in force on it.
    #[inline]
    pub fn of(problem: &Problem, heap: &Heap, settings: &Settings, solution: &Solution) -> (Self, f64) {
        let route = match settings.method {
            Method::Auto => return Self::choose(problem, heap, settings, solution),
            Method::Canal => Self::Canal,
            Method::SubAdmm => Self::SubAdmm,
            Method::Pgs => Self::Pgs,
            _ => Self::Laboratory,
        };
        (route, settings.tolerance)
    }

    /// The quicker of the two that end at the answer.
    #[inline]
    pub fn exact(problem: &Problem) -> Self {
        let is_general = || problem.subsystems.iter().any(|subsystem| matches!(subsystem.kind, Kind::Sparse(_)));
        let is_small = problem.components() <= MAX_COMPONENTS.min(problem.dofs() + SPARE_COMPONENTS);
        if is_small && !is_general() { Self::Dense } else { Self::Canal }
    }

    fn choose(problem: &Problem, heap: &Heap, settings: &Settings, solution: &Solution) -> (Self, f64) {
        let loose = settings.granular_tolerance_or_default().max(settings.tolerance);
        if heap.grains == 0 || loose < FIRST_ORDER_TOLERANCE || (!heap.is_round && stands(solution)) {
            (Self::exact(problem), settings.tolerance)
        } else if heap.has_core() {
            (Self::Turns, loose)
        } else if suits_sweeps(problem) {
            (Self::Sweeps, loose)
        } else {
            (if heap.grains > MANY_BODIES { Self::SubAdmm } else { Self::Canal }, loose)
        }
    }
}
