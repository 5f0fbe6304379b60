//! ADMM on the velocities (Acary, Kanno and Molina, 2018), with the constraint u = J v + e + p and u in the dual cones.
//!
//! Their system (A + ρ JᵀJ) v = b + ρ Jᵀ(û − e − p − ζ̂) is solved for the impulses γ that cause v, as
//! (N + 1/ρ) γ = û − p − ζ̂ − q, which also holds with compliance and for a local problem. The state is λ = −ρζ instead of
//! ζ, so nothing needs rescaling when ρ changes.

use super::dual::Dual;
use super::judge::Judge;
use super::momentum::{Extrapolated, Momentum};
use super::penalty::{self, Spectral};
use super::saddle::Saddle;
use super::{fill, largest, norm};
use crate::Law;
use crate::Settings;
use crate::variant::{Penalty, Steps, Update};

/// ρ changes when one residual is this many times the other: twofold by He's rule, and by Wohlberg's at most this much.
const IMBALANCE: f64 = 10.0;
const MOST_CHANGE: f64 = 100.0;
/// ρ stays within this factor of its first value.
const PENALTY_RANGE: f64 = 1e8;
/// An external update of p waits until the convex problem's error is this share of the change that it makes.
const EXTERNAL_SHARE: f64 = 0.01;

struct Iterate<'a> {
    dual: &'a Dual<'a>,
    /// ρ.
    penalty: f64,
    /// γ, and the w that it causes.
    moving: Vec<f64>,
    gaps: Vec<f64>,
    /// p.
    slips: Vec<f64>,
    /// u, and u − û.
    slacks: Vec<f64>,
    slack_changes: Vec<f64>,
    /// w + p − u.
    violations: Vec<f64>,
}

impl Iterate<'_> {
    /// One iteration from the guesses û and λ̂.
    fn step(&mut self, saddle: &mut Saddle<'_>, [slacks, guess]: [&[f64]; 2], impulses: &mut [f64]) {
        let softness = 1.0 / self.penalty;
        fill(&mut self.moving, |i| slacks[i] - self.slips[i] + softness * guess[i] - self.dual.free[i]);
        saddle.solve(&mut self.moving);
        fill(&mut self.gaps, |i| slacks[i] - self.slips[i] + softness * (guess[i] - self.moving[i]));
        fill(impulses, |i| self.moving[i] - self.penalty * slacks[i]);
        self.dual.laws.project(impulses);
        fill(&mut self.slack_changes, |i| softness * (impulses[i] - self.moving[i]));
        fill(&mut self.slacks, |i| slacks[i] + self.slack_changes[i]);
        fill(&mut self.violations, |i| softness * (guess[i] - impulses[i]));
    }

    fn next_penalty(&self, update: Update, spectral: Option<&mut Spectral>, impulses: &[f64]) -> f64 {
        let dual = self.dual;
        let ratio = || norm(&self.violations) / (self.penalty * dual.force_norm(&self.slack_changes));
        let vector = |term: &dyn Fn(usize) -> f64| (0..dual.len()).map(term).collect::<Vec<_>>();
        let is_unbalanced = |ratio: f64| ratio.ln().abs() > IMBALANCE.ln();
        let change = match (update, spectral) {
            (Update::He, _) => Some(ratio()).filter(|&ratio| is_unbalanced(ratio)).map(|ratio| ratio.clamp(0.5, 2.0)),
            (Update::Wohlberg, _) => {
                let rates = vector(&|i| self.gaps[i] - dual.biases[i]);
                let offsets = vector(&|i| dual.biases[i] + self.slips[i]);
                let relative =
                    ratio() * dual.force_norm(impulses) / norm(&rates).max(norm(&self.slacks)).max(norm(&offsets));
                is_unbalanced(relative).then(|| relative.sqrt().clamp(1.0 / MOST_CHANGE, MOST_CHANGE))
            }
            (Update::Spectral, Some(spectral)) => {
                let now = [
                    vector(&|i| -self.gaps[i]),
                    vector(&|i| -self.moving[i]),
                    self.slacks.clone(),
                    vector(&|i| -impulses[i]),
                ];
                spectral.estimate(now).map(|estimate| estimate / self.penalty)
            }
            _ => None,
        };
        self.penalty * change.unwrap_or(1.0)
    }
}

pub(super) fn solve(dual: &Dual<'_>, settings: &Settings, judge: &mut Judge<'_, '_>, impulses: &mut [f64]) {
    let law = settings.method.law();
    let variant = &settings.variant;
    let Some(mut saddle) = Saddle::new(dual) else { return };
    let first_penalty = penalty::initial(dual, variant.penalty.unwrap_or(Penalty::DiCairano));
    let [moving, gaps, slips, slacks, slack_changes, violations, mut new_slips] = [(); 7].map(|()| dual.zeros());
    let mut iterate = Iterate { dual, penalty: first_penalty, moving, gaps, slips, slacks, slack_changes, violations };
    if impulses.iter().any(|&impulse| impulse != 0.0) {
        dual.gaps(impulses, &mut iterate.gaps);
        if law == Law::Exact {
            dual.laws.slips(&iterate.gaps, &mut iterate.slips);
        }
        fill(&mut iterate.slacks, |i| iterate.gaps[i] + iterate.slips[i]);
    }
    let mut slacks = Extrapolated::new(&iterate.slacks);
    let mut guesses = Extrapolated::new(impulses);
    let mut momentum = Momentum::START;
    let mut spectral = Spectral::default();
    let mut factored = 0.0;
    for iteration in 1_usize.. {
        if std::mem::replace(&mut factored, iterate.penalty) != iterate.penalty
            && saddle.factorize(&vec![1.0 / factored; dual.len()], &mut judge.progress.factorizations).is_none()
        {
            return;
        }
        iterate.step(&mut saddle, [&slacks.guess, &guesses.guess], impulses);
        if judge.is_done(impulses, Some(&iterate.moving)) {
            return;
        }

        let weight = match variant.steps.unwrap_or(Steps::Restarted) {
            Steps::Plain => 0.0,
            Steps::Relaxed => momentum.advance(),
            Steps::Restarted => momentum.advance_or_restart(
                iterate.penalty * (norm(&iterate.violations).powi(2) + norm(&iterate.slack_changes).powi(2)),
            ),
        };
        slacks.push(&iterate.slacks, weight);
        guesses.push(impulses, weight);
        let update = variant.update.unwrap_or(Update::He);
        let penalty = iterate.next_penalty(update, (iteration % 2 == 1).then_some(&mut spectral), impulses);
        iterate.penalty = penalty.clamp(first_penalty / PENALTY_RANGE, first_penalty * PENALTY_RANGE);

        if law == Law::Exact {
            dual.laws.slips(&iterate.gaps, &mut new_slips);
            let change = || largest(new_slips.iter().zip(&iterate.slips).map(|(new, old)| new - old));
            let error = || largest(iterate.violations.iter().chain(&iterate.slack_changes).copied());
            if variant.external_slip != Some(true) {
                iterate.slips.copy_from_slice(&new_slips);
            } else if error() <= EXTERNAL_SHARE * change() {
                iterate.slips.copy_from_slice(&new_slips);
                momentum = Momentum::START;
            }
        }
    }
}
