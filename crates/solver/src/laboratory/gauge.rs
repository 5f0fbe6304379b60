//! The measures of error in which papers report their solvers.

use super::dual::Dual;
use super::{fill, norm};
use crate::{Law, Problem, Sparse, add_scaled, dot, larger};

/// How far impulses are from obeying a law. Below, w is the velocity that they cause at the constraints, and T is
/// the strict map onto the cones for the exact law, or the projection Π for the convex one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// maxᵢ dᵢ ‖λᵢ − T(λᵢ − wᵢ/dᵢ)‖, in m/s: [`Problem::residual`].
    #[default]
    Residual,
    /// ‖λ − T(λ − w)‖₂ over the number of contacts (Lee et al., 2025). It mixes N·s with m/s.
    Lee,
    /// ‖λ − Π(λ − w − p)‖₂ / ‖q‖₂, as FCLIB has it. De Saxcé's term p is zero for the convex law.
    Fclib,
}

/// Working memory for one measure.
pub(super) struct Scale {
    measure: Measure,
    law: Law,
    gaps: Vec<f64>,
    errors: Vec<f64>,
}

impl Scale {
    pub fn new(dual: &Dual<'_>, measure: Measure, law: Law) -> Self {
        Self { measure, law, gaps: dual.zeros(), errors: dual.zeros() }
    }

    /// Infinite if any impulse is not finite.
    pub fn of(&mut self, dual: &Dual<'_>, impulses: &[f64]) -> f64 {
        let Self { measure, law, gaps, errors } = self;
        let laws = &dual.laws;
        dual.gaps(impulses, gaps);
        if !dot(gaps, gaps).is_finite() {
            return f64::INFINITY;
        }
        match (*measure, *law) {
            (Measure::Residual, Law::Exact) => {
                fill(errors, |i| impulses[i] - gaps[i] / (laws.mobilities[i] + laws.compliances[i]));
            }
            (Measure::Residual, Law::Convex) => fill(errors, |i| impulses[i] - gaps[i] / laws.scales[i]),
            (Measure::Fclib, Law::Exact) => {
                errors.fill(0.0);
                laws.slips(gaps, errors);
                errors
                    .iter_mut()
                    .zip(impulses.iter().zip(gaps))
                    .for_each(|(x, (impulse, gap))| *x = impulse - (*gap + *x));
            }
            _ => fill(errors, |i| impulses[i] - gaps[i]),
        }
        laws.enforce(if *measure == Measure::Fclib { Law::Convex } else { *law }, errors);
        add_scaled(errors, -1.0, impulses);
        match measure {
            Measure::Lee => norm(errors) / laws.frictions.len().max(1) as f64,
            Measure::Fclib => norm(errors) / Some(norm(&dual.free)).filter(|&size| size > 0.0).unwrap_or(1.0),
            Measure::Residual => {
                let (contacts, rows) = errors.split_at(laws.first_row());
                let sizes = contacts.chunks(3).map(norm).zip(laws.mobilities.iter().step_by(3));
                let row_sizes = rows.iter().map(|error| error.abs()).zip(&laws.mobilities[laws.first_row()..]);
                sizes.chain(row_sizes).fold(0.0, |worst, (size, mobility)| larger(worst, size * mobility))
            }
        }
    }
}

/// Measures any number of impulses on one problem.
pub struct Gauge<'a>(Yardstick<'a>);

enum Yardstick<'a> {
    Published(Box<(Dual<'a>, Scale)>),
    /// The papers' measures know no couples, so a problem that has some is judged by its own residual.
    Own(&'a Problem),
}

impl<'a> Gauge<'a> {
    /// For a step's problem.
    pub fn new(problem: &'a Problem, measure: Measure, law: Law) -> Self {
        if problem.couples.is_empty() {
            Self::of_dual(Dual::of_problem(problem), measure, law)
        } else {
            Self(Yardstick::Own(problem))
        }
    }

    pub(crate) fn of_local(delassus: &'a Sparse, free: &[f64], frictions: &[f64], measure: Measure, law: Law) -> Self {
        Self::of_dual(Dual::of_local(delassus, free, frictions), measure, law)
    }

    fn of_dual(dual: Dual<'a>, measure: Measure, law: Law) -> Self {
        let scale = Scale::new(&dual, measure, law);
        Self(Yardstick::Published(Box::new((dual, scale))))
    }

    /// The error of `impulses`; infinite if any is not finite. Those of the couples may be left out.
    ///
    /// # Panics
    /// If they are not as many as the problem's.
    pub fn of(&mut self, impulses: &[f64]) -> f64 {
        match &mut self.0 {
            Yardstick::Published(published) => {
                let (dual, scale) = &mut **published;
                assert_eq!(impulses.len(), dual.len(), "wrong number of impulses");
                scale.of(dual, impulses)
            }
            Yardstick::Own(problem) => {
                assert!(impulses.len() >= problem.first_couple(), "wrong number of impulses");
                let mut whole = impulses.to_vec();
                whole.resize(problem.components(), 0.0);
                problem.residual(&whole)
            }
        }
    }
}
