//! The default method for standard problems: Newton's method, along a path of easier problems.
//!
//! Redundant contacts make W singular, and friction makes the problem non-convex, so Newton's method on the law itself
//! jumps between modes. Each *stage* therefore solves, roughly, an easier equation around the last stage's answer c:
//!
//! ```text
//! r = T_ε(r − ρ (W r + q + σ (r − c))),    ρ = 1/max(√σ, σ)
//! ```
//!
//! The proximal term σ makes it regular, and the rounded map T_ε makes it smooth, with rₙ uₙ = ε². Both shrink after a
//! stage that succeeds, and grow after one that fails. Every island has its own, in units where each contact's inverse
//! mass is 1, so no unit of mass or speed matters. W is the problem's own, symmetric or not.

use super::LocalProblem;
use super::blocks::{Island, Weight};
use super::local::squared_error;
use super::smoothing::rounded;
use crate::maps::strict;
use crate::progress::Progress;
use nalgebra::{Matrix3, Vector3};
use std::ops::RangeInclusive;

/// A stage succeeds if it brings its residual down to this share within this many Newton steps.
const STAGE_GAIN: f64 = 0.5;
const STAGE_STEPS: usize = 5;
const FIRST_PROXIMITY: f64 = 0.1;
const PROXIMITIES: RangeInclusive<f64> = 1e-10..=10.0;
/// The factors on σ and on ε after a success, and after a failure.
const AFTER_SUCCESS: [f64; 2] = [0.45, 0.68];
const AFTER_FAILURE: [f64; 2] = [4.5, 1.2];
/// A path that has not halved its error in this many steps is circling. It takes up a larger ε, and so finds another way.
const PATIENCE: usize = 200;
const RETREAT: f64 = 10.0;
/// A contact whose reaction answers to its velocity by less than this is left out of the factor.
const OPEN_WEIGHT: f64 = 1e-3;
/// The square of this ε is still a normal number.
const LEAST_ROUNDING: f64 = 1e-150;

type Field = Vec<Vector3<f64>>;

fn norm(field: &[Vector3<f64>]) -> f64 {
    field.iter().map(Vector3::norm_squared).sum::<f64>().sqrt()
}

/// One island's way to its solution, in its scaled units.
struct Path {
    island: Island,
    frictions: Vec<f64>,
    free_gaps: Field,
    reactions: Field,
    /// c, σ and ε.
    centre: Field,
    proximity: f64,
    rounding: f64,
    first_rounding: f64,
    /// The stage's equation at `reactions`: T_ε(…) − r, and each contact's part of the Newton matrix.
    residuals: Field,
    weights: Vec<Weight>,
    /// The norm of the residuals when the stage began, and its steps since.
    stage_residual: f64,
    stage_steps: usize,
    /// The least squared FCLIB error so far, before it is divided by ‖q‖².
    lowest: f64,
    /// The same when it had last halved, and the steps since.
    milestone: f64,
    idle_steps: usize,
    retreats: i32,
}

impl Path {
    fn new(island: Island, problem: &LocalProblem, reactions: &[f64]) -> Self {
        let gather = |values: &[f64], power: i32| -> Field {
            let contacts = island.contacts.iter().zip(&island.scales);
            contacts
                .map(|(&contact, scale)| Vector3::from(values.as_chunks::<3>().0[contact]) * scale.powi(power))
                .collect()
        };
        let free_gaps = gather(problem.free_gaps(), 1);
        let reactions = gather(reactions, -1);
        let mut path = Self {
            frictions: island.contacts.iter().map(|&contact| problem.frictions()[contact]).collect(),
            centre: reactions.clone(),
            proximity: FIRST_PROXIMITY,
            rounding: 0.0,
            first_rounding: 0.0,
            residuals: Vec::new(),
            weights: Vec::new(),
            stage_residual: 0.0,
            stage_steps: 0,
            lowest: 0.0,
            milestone: f64::INFINITY,
            idle_steps: 0,
            retreats: 0,
            island,
            free_gaps,
            reactions,
        };
        path.lowest = path.squared_error(&path.reactions);
        path.first_rounding = path.violation().max(LEAST_ROUNDING);
        path.rounding = path.first_rounding;
        path.begin_stage();
        path
    }

    fn gaps(&self, reactions: &[Vector3<f64>]) -> Field {
        let mut gaps = self.island.times(reactions);
        gaps.iter_mut().zip(&self.free_gaps).for_each(|(gap, free)| *gap += free);
        gaps
    }

    fn squared_error(&self, reactions: &[Vector3<f64>]) -> f64 {
        let contacts = reactions.iter().zip(self.gaps(reactions)).zip(self.island.scales.iter().zip(&self.frictions));
        contacts
            .map(|((reaction, gap), (&scale, &friction))| squared_error(&(reaction * scale), &(gap / scale), friction))
            .sum()
    }

    /// The root mean square of r − T(r − u): how far a contact is from its law.
    fn violation(&self) -> f64 {
        let contacts = self.reactions.iter().zip(self.gaps(&self.reactions)).zip(&self.frictions);
        let errors: Field =
            contacts.map(|((reaction, gap), &friction)| reaction - strict(&(reaction - gap), friction)).collect();
        norm(&errors) / (errors.len() as f64).sqrt()
    }

    /// Evaluates the stage's equation, and returns the norm of its residuals.
    fn linearize(&mut self) -> f64 {
        let proximity = self.proximity;
        let stride = self.proximity.sqrt().max(self.proximity).recip();
        let rounding = self.rounding * stride.sqrt();
        self.residuals.clear();
        self.weights.clear();
        for (index, gap) in self.gaps(&self.reactions).into_iter().enumerate() {
            let reaction = self.reactions[index];
            let trial = reaction - (gap + (reaction - self.centre[index]) * proximity) * stride;
            let (mapped, slope) = rounded(&trial, &reaction, self.frictions[index], rounding);
            // (I − T′ + ρ T′ (W + σ I)) Δr = T − r.
            self.residuals.push(mapped - reaction);
            let is_open = slope.amax() * stride < OPEN_WEIGHT;
            self.weights
                .push((!is_open).then(|| [Matrix3::identity() + slope * (stride * proximity - 1.0), slope * stride]));
        }
        norm(&self.residuals)
    }

    fn begin_stage(&mut self) {
        self.centre.copy_from_slice(&self.reactions);
        (self.stage_residual, self.stage_steps) = (self.linearize(), 0);
    }

    /// Takes a full Newton step; a line search only holds the iterate back at the corners. If that gives the island's
    /// best reactions so far, they are written into the problem's `best`.
    fn advance(&mut self, best: &mut [f64]) {
        self.island.factorize(&self.weights);
        self.island.solve(&self.weights, &mut self.residuals);
        self.reactions.iter_mut().zip(&self.residuals).for_each(|(reaction, change)| *reaction += change);
        self.offer(best);

        let residual = self.linearize();
        self.stage_steps += 1;
        let succeeded = residual < STAGE_GAIN * self.stage_residual;
        if !succeeded && self.stage_steps < STAGE_STEPS && residual.is_finite() {
            return;
        }
        if !residual.is_finite() || residual >= self.stage_residual {
            self.reactions.copy_from_slice(&self.centre);
        }
        let [on_proximity, on_rounding] = if succeeded { AFTER_SUCCESS } else { AFTER_FAILURE };
        self.proximity = (self.proximity * on_proximity).clamp(*PROXIMITIES.start(), *PROXIMITIES.end());
        self.rounding *= on_rounding;
        if self.idle_steps >= PATIENCE {
            self.rounding = self.rounding.max(self.violation()) * RETREAT.powi(1 + self.retreats % 3);
            (self.milestone, self.idle_steps, self.retreats) = (f64::INFINITY, 0, self.retreats + 1);
        }
        self.rounding = self.rounding.min(self.first_rounding).max(LEAST_ROUNDING);
        self.begin_stage();
    }

    /// Measures the reactions, once they are moved into their cones.
    fn offer(&mut self, best: &mut [f64]) {
        let admissible: Field =
            self.reactions.iter().zip(&self.frictions).map(|(x, &friction)| strict(x, friction)).collect();
        let error = self.squared_error(&admissible);
        self.idle_steps += 1;
        if error < 0.25 * self.milestone {
            (self.milestone, self.idle_steps) = (error, 0);
        }
        if error < self.lowest {
            self.lowest = error;
            for ((&contact, &scale), reaction) in self.island.contacts.iter().zip(&self.island.scales).zip(admissible) {
                best.as_chunks_mut::<3>().0[contact] = (reaction * scale).into();
            }
        }
    }
}

pub(super) struct Continuation<'a> {
    problem: &'a LocalProblem,
    paths: Vec<Path>,
}

impl<'a> Continuation<'a> {
    /// Starts from `reactions`. There is none if a factor would be too large.
    pub fn new(problem: &'a LocalProblem, reactions: &[f64]) -> Option<Self> {
        let paths = Island::all(problem)?.into_iter().map(|island| Path::new(island, problem, reactions)).collect();
        Some(Self { problem, paths })
    }

    /// An iteration is a Newton step on each island that has more than its share of the error allowed. `reactions` are
    /// those that it started from, and become the best.
    pub fn solve(mut self, progress: &mut Progress, reactions: &mut [f64]) {
        // Half of the squared tolerance is shared out, so that rounding cannot leave the sum just above it.
        let allowance =
            0.5 * (progress.tolerance * self.problem.error_scale()).powi(2) / self.problem.contacts() as f64;
        loop {
            for path in self.paths.iter_mut().filter(|path| path.lowest > allowance * path.frictions.len() as f64) {
                path.advance(reactions);
            }
            progress.iterations += 1;
            progress.factorizations += 1;
            progress.show(reactions);
            if progress.should_stop(self.problem.error(reactions)) {
                return;
            }
        }
    }
}
