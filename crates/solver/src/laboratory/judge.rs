//! Counts a first-order method's iterations, keeps its best, and tells it when to stop.

use super::dual::Dual;
use super::gauge::{Measure, Scale};
use crate::progress::Progress;
use crate::{Law, assign};

/// Iterations between two measurements, each of which costs up to one iteration.
const CHECK_INTERVAL: usize = 5;

pub(super) struct Judge<'a, 'watch> {
    dual: &'a Dual<'a>,
    scale: Scale,
    law: Law,
    pub progress: &'a mut Progress<'watch>,
    lowest: f64,
    best: Vec<f64>,
    moving: Option<Vec<f64>>,
}

impl<'a, 'watch> Judge<'a, 'watch> {
    /// `start` is returned only if no iterate is finite.
    pub fn new(
        dual: &'a Dual<'a>,
        measure: Measure,
        law: Law,
        progress: &'a mut Progress<'watch>,
        start: &[f64],
    ) -> Self {
        let scale = Scale::new(dual, measure, law);
        Self { dual, scale, law, progress, lowest: f64::INFINITY, best: start.into(), moving: None }
    }

    /// Call this after every iteration. An ADMM also gives the impulses `moving` whose velocity its linear system found.
    pub fn is_done(&mut self, impulses: &[f64], moving: Option<&[f64]>) -> bool {
        self.progress.iterations += 1;
        self.progress.show(impulses);
        if !self.progress.iterations.is_multiple_of(CHECK_INTERVAL) && !self.progress.exhausted() {
            return false;
        }
        let error = self.scale.of(self.dual, impulses);
        if error < self.lowest {
            self.lowest = error;
            self.best.copy_from_slice(impulses);
            moving.into_iter().for_each(|moving| assign(self.moving.get_or_insert_default(), moving));
        }
        self.progress.should_stop(error)
    }

    /// Writes the best impulses. If they have not converged they would throw light bodies about, so then it returns those
    /// whose velocity should be taken instead, if the method has any.
    pub fn finish(self, impulses: &mut [f64]) -> Option<Vec<f64>> {
        let converged = self.lowest <= self.progress.tolerance;
        self.progress.solved_relaxation = converged && self.law == Law::Convex;
        impulses.copy_from_slice(&self.best);
        self.moving.filter(|_| !converged)
    }
}
