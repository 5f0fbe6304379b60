//! ADMM and FADMM on the convex relaxation (Tasora, Mangoni, Benatti and Garziera, 2021).
//!
//! The impulses γ obey the dynamics, their copy z lies in the cones, and y is the multiplier of γ = z, with the penalty
//! Θ = ρ D. Without preconditioning, D = I.

use super::dual::Dual;
use super::judge::Judge;
use super::momentum::{Extrapolated, Momentum};
use super::penalty::Spectral;
use super::saddle::Saddle;
use super::{fill, largest};
use crate::Settings;
use crate::variant::{Penalty, Update, Variant};

/// ρ on a bilateral row, whose multiplier is known to be zero.
const BILATERAL_PENALTY: f64 = 1e-9;
const PENALTY_BOUNDS: [f64; 2] = [1e-9, 1e9];
/// ρ changes by at most the second factor, and not for less than the first, which is not worth a factorisation.
const CHANGE_BOUNDS: [f64; 2] = [2.0, 50.0];

/// What both methods keep.
struct Split<'a> {
    dual: &'a Dual<'a>,
    saddle: Saddle<'a>,
    /// D.
    scales: Vec<f64>,
    /// ρ and Θ.
    penalty: f64,
    shifts: Vec<f64>,
    /// γ and y.
    free: Vec<f64>,
    multipliers: Vec<f64>,
}

impl<'a> Split<'a> {
    /// A warm start takes γ = z = λ and y = −w.
    fn start(
        dual: &'a Dual<'a>,
        variant: &Variant,
        usual: f64,
        judge: &mut Judge<'_, '_>,
        impulses: &mut [f64],
    ) -> Option<Self> {
        let mut multipliers = dual.zeros();
        if variant.warm == Some(false) {
            impulses.fill(0.0);
        } else if impulses.iter().any(|&impulse| impulse != 0.0) {
            let mut gaps = dual.zeros();
            dual.gaps(impulses, &mut gaps);
            fill(&mut multipliers, |i| if dual.laws.is_bilateral(i) { 0.0 } else { -gaps[i] });
        }
        let scales = if variant.precondition == Some(false) { vec![1.0; dual.len()] } else { dual.laws.scales.clone() };
        let saddle = Saddle::new(dual)?;
        let shifts = dual.zeros();
        let free = impulses.to_vec();
        let mut split = Self { dual, saddle, scales, penalty: usual, shifts, free, multipliers };
        split.set_penalty(if let Some(Penalty::Given(given)) = variant.penalty { given } else { usual }, judge)?;
        Some(split)
    }

    fn set_penalty(&mut self, penalty: f64, judge: &mut Judge<'_, '_>) -> Option<()> {
        self.penalty = penalty;
        fill(&mut self.shifts, |i| {
            self.scales[i] * if self.dual.laws.is_bilateral(i) { BILATERAL_PENALTY } else { penalty }
        });
        self.saddle.factorize(&self.shifts, &mut judge.progress.factorizations)
    }

    /// (N + Θ) γ = Θ z − q − y.
    fn move_freely(&mut self, impulses: &[f64]) {
        fill(&mut self.free, |i| self.shifts[i] * impulses[i] - self.dual.free[i] - self.multipliers[i]);
        self.saddle.solve(&mut self.free);
    }

    /// z = Π(γ + Θ⁻¹y).
    fn project(&self, impulses: &mut [f64]) {
        fill(impulses, |i| self.free[i] + self.multipliers[i] / self.shifts[i]);
        self.dual.laws.project(impulses);
    }

    /// y += Θ (γ − z).
    fn update_multipliers(&mut self, impulses: &[f64]) {
        for (index, multiplier) in self.multipliers.iter_mut().enumerate() {
            *multiplier += self.shifts[index] * (self.free[index] - impulses[index]);
        }
    }

    /// The factor on ρ that a policy asks for, after z has moved from `before` to `impulses`. All is in scaled variables.
    fn wanted_change(&self, update: Update, spectral: &mut Spectral, before: &[f64], impulses: &[f64]) -> f64 {
        let scaled = |power: f64, term: &dyn Fn(usize) -> f64| -> Vec<f64> {
            let root = |i: usize| if power > 0.0 { self.scales[i].sqrt() } else { self.scales[i].sqrt().recip() };
            (0..before.len()).map(|i| root(i) * term(i)).collect()
        };
        let size = |power: f64, term: &dyn Fn(usize) -> f64| largest(scaled(power, term).into_iter());
        let free = &self.free;
        let multipliers = &self.multipliers;
        let moved = |i: usize| self.shifts[i] * (impulses[i] - before[i]);
        let ratio = || size(0.5, &|i| free[i] - impulses[i]) / size(-0.5, &moved);
        match update {
            Update::Balanced => ratio().sqrt(),
            Update::BalancedPrinted => ratio(),
            Update::Normalized if ratio() == 0.0 => 0.0,
            Update::Normalized => (ratio() * size(-0.5, &|i| multipliers[i])
                / size(0.5, &|i| free[i].abs().max(impulses[i].abs())))
            .sqrt(),
            Update::Spectral => {
                let first = scaled(0.5, &|i| -free[i]);
                let second = scaled(-0.5, &|i| multipliers[i] + moved(i));
                let estimate = spectral.estimate([
                    first,
                    second,
                    scaled(0.5, &|i| impulses[i]),
                    scaled(-0.5, &|i| multipliers[i]),
                ]);
                estimate.map_or(1.0, |estimate| estimate / self.penalty)
            }
            _ => 1.0,
        }
    }
}

/// Algorithms 1 and 2.
pub(super) fn admm(dual: &Dual<'_>, settings: &Settings, judge: &mut Judge<'_, '_>, impulses: &mut [f64]) {
    let variant = &settings.variant;
    let Some(mut split) = Split::start(dual, variant, 0.1, judge, impulses) else { return };
    let update = variant.update.unwrap_or(Update::Balanced);
    let interval = variant.interval.unwrap_or(5);
    let mut before = dual.zeros();
    let mut spectral = Spectral::default();
    let [least, most] = CHANGE_BOUNDS;
    for iteration in 1_usize.. {
        before.copy_from_slice(impulses);
        split.move_freely(impulses);
        split.project(impulses);
        split.update_multipliers(impulses);
        if judge.is_done(impulses, Some(&split.free)) {
            return;
        }
        if iteration.is_multiple_of(interval) {
            let change = split.wanted_change(update, &mut spectral, &before, impulses).clamp(1.0 / most, most);
            let penalty = (split.penalty * change).clamp(PENALTY_BOUNDS[0], PENALTY_BOUNDS[1]);
            let is_worth_it = penalty >= least * split.penalty || least * penalty <= split.penalty;
            if is_worth_it && split.set_penalty(penalty, judge).is_none() {
                return;
            }
        }
    }
}

/// Algorithm 3, which as printed only shortens its steps: this extrapolates from the new iterate.
pub(super) fn fast_admm(dual: &Dual<'_>, settings: &Settings, judge: &mut Judge<'_, '_>, impulses: &mut [f64]) {
    let variant = &settings.variant;
    let Some(mut split) = Split::start(dual, variant, 0.05, judge, impulses) else { return };
    let (mut free, mut multipliers) = (Extrapolated::new(&split.free), Extrapolated::new(&split.multipliers));
    let mut momentum = Momentum::START;
    loop {
        split.project(impulses);
        split.move_freely(impulses);
        split.update_multipliers(impulses);
        if judge.is_done(impulses, Some(&split.free)) {
            return;
        }
        let term = |i: usize| {
            (split.multipliers[i] - multipliers.guess[i]).powi(2) / split.shifts[i]
                + (split.free[i] - free.guess[i]).powi(2) * split.shifts[i]
        };
        let weight = momentum.advance_or_restart((0..dual.len()).map(term).sum());
        for (history, iterate) in [(&mut free, &mut split.free), (&mut multipliers, &mut split.multipliers)] {
            history.push(iterate, weight);
            iterate.copy_from_slice(&history.guess);
        }
    }
}
