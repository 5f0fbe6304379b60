//! The local form, and the error by which the FCLIB collection judges an answer.

use super::invalid::{InvalidProblem, check_frictions, check_square, check_vector};
use crate::maps::{ConvexMap, Slope, tangential};
use crate::{Gauge, Law, Measure, Sparse, add_scaled, dot};
use nalgebra::Vector3;

/// Find the reactions r such that they and u = W r + q obey the Signorini-Coulomb law. Each contact has the components
/// (normal, tangent, tangent).
#[derive(Clone, Debug, PartialEq)]
pub struct LocalProblem {
    delassus: Sparse,
    free_gaps: Vec<f64>,
    frictions: Vec<f64>,
}

/// ‖r − Π(r − û)‖² for one contact.
pub(super) fn squared_error(reaction: &Vector3<f64>, gap: &Vector3<f64>, friction: f64) -> f64 {
    let modified = gap + Vector3::x() * (friction * tangential(gap));
    match ConvexMap::new(friction, 1.0, 1.0).apply(&(reaction - modified)) {
        // Inside the cone the difference is û itself, which subtracting would lose beside a huge reaction.
        (_, Slope::Stick { .. }) if friction > 0.0 => modified.norm_squared(),
        (_, Slope::Stick { .. }) => gap.x.powi(2) + tangential(reaction).powi(2),
        (nearest, _) => (reaction - nearest).norm_squared(),
    }
}

impl LocalProblem {
    /// From W, q and each contact's μ. W may be singular, and need not be symmetric.
    pub fn new(delassus: Sparse, free_gaps: Vec<f64>, frictions: Vec<f64>) -> Result<Self, InvalidProblem> {
        check_square("W", &delassus)?;
        check_vector("q", &free_gaps, delassus.rows(), &format!("W has {} rows", delassus.rows()))?;
        check_frictions(&frictions, "W", delassus.columns())?;
        Ok(Self { delassus, free_gaps, frictions })
    }

    /// For any other measure of error, or the convex law's.
    #[doc(hidden)]
    pub fn gauge(&self, measure: Measure, law: Law) -> Gauge<'_> {
        Gauge::of_local(&self.delassus, &self.free_gaps, &self.frictions, measure, law)
    }

    /// The number of contacts.
    pub fn contacts(&self) -> usize {
        self.frictions.len()
    }

    /// W.
    pub fn delassus(&self) -> &Sparse {
        &self.delassus
    }

    /// q: the contacts' velocities if no reaction acted.
    pub fn free_gaps(&self) -> &[f64] {
        &self.free_gaps
    }

    /// Each contact's μ.
    pub fn frictions(&self) -> &[f64] {
        &self.frictions
    }

    /// u = W r + q.
    ///
    /// # Panics
    /// If there are not three reactions for each contact.
    pub fn gaps(&self, reactions: &[f64]) -> Vec<f64> {
        assert_eq!(reactions.len(), self.free_gaps.len(), "wrong number of reactions");
        let mut gaps = vec![0.0; reactions.len()];
        self.delassus.multiply(reactions, &mut gaps);
        add_scaled(&mut gaps, 1.0, &self.free_gaps);
        gaps
    }

    /// The FCLIB error ‖r − Π(r − û)‖₂ / ‖q‖₂, where û = u + (μ‖u_t‖, 0, 0) and Π projects on the friction cones.
    /// If q = 0 there is no division. It is infinite if any reaction is not finite.
    ///
    /// # Panics
    /// If there are not three reactions for each contact.
    pub fn error(&self, reactions: &[f64]) -> f64 {
        let gaps = self.gaps(reactions);
        let contacts = reactions.as_chunks::<3>().0.iter().zip(gaps.as_chunks::<3>().0).zip(&self.frictions);
        let squares =
            contacts.map(|((&reaction, &gap), &friction)| squared_error(&reaction.into(), &gap.into(), friction));
        let error = squares.fold(0.0, |sum, square| sum + square).sqrt() / self.error_scale();
        if error.is_nan() { f64::INFINITY } else { error }
    }

    /// What the error is divided by.
    pub(super) fn error_scale(&self) -> f64 {
        let norm = dot(&self.free_gaps, &self.free_gaps).sqrt();
        if norm > 0.0 { norm } else { 1.0 }
    }

    /// A contact's inverse mass: the mean of its diagonal entries of W, or 1 if it cannot move.
    pub(super) fn mobility(&self, contact: usize) -> f64 {
        let trace: f64 = (3 * contact..3 * contact + 3).map(|row| self.delassus.at(row, row)).sum();
        if trace > 0.0 { trace / 3.0 } else { 1.0 }
    }
}
