//! Tendons and actuators within a sub-step.
//!
//! A force f − k l − c l̇ is as implicit as a drive's: one bounded row, with the drive's D for c. What is known beforehand
//! needs no row, and joins the free impulses. That is all of a motor's force. Like a drive, a servo on one joint is part of
//! A until it nears its bounds.

use super::{Pass, recovery, room};
use crate::model::transmission::{Route, Term, Transmission, TransmissionRow, rate};
use crate::step::free_motion::FreeMotion;
use crate::step::interval::Interval;
use crate::step::rework::Rework;
use crate::step::tolerances::{EFFORT_SHARE, NOISE, RECOVERY_SPEED, RECOVERY_SPIN};
use crate::{Model, State};
use std::ops::Range;
use stiction_dynamics::Kinematics;
use stiction_solver::{Row, Side};

/// Its impulse at the solved rate w is `known` + (`impulse` − `resistance` · w), within `bounds`.
#[derive(Clone, Default)]
struct Law {
    known: f64,
    impulse: f64,
    resistance: f64,
    bounds: [f64; 2],
    length: f64,
    terms: Range<usize>,
    /// Whether it is part of A, and has no row.
    is_folded: bool,
}

impl Law {
    fn at(&self, rate: f64) -> f64 {
        self.impulse - self.resistance * rate
    }

    /// Whether an impulse beyond `known` is within a share of the bounds.
    fn allows(&self, impulse: f64, share: f64) -> bool {
        (share * (self.bounds[0] - self.known)..=share * (self.bounds[1] - self.known)).contains(&impulse)
    }

    /// Puts it into A, or takes it out again. `term` is its only one.
    fn toggle(&mut self, (dof, coefficient): Term, free: &mut FreeMotion) {
        self.is_folded = !self.is_folded;
        let factor = if self.is_folded { coefficient } else { -coefficient };
        free.diagonal[dof] += factor * coefficient * self.resistance;
        free.impulses[dof] += factor * self.at(coefficient * free.velocities[dof]);
    }
}

/// One entry for each transmission, but for the pool of terms.
#[derive(Default)]
pub(crate) struct Transmissions {
    laws: Vec<Law>,
    terms: Vec<Term>,
    /// Its rows', for this kick.
    pub impulses: Vec<[f64; 4]>,
}

fn takes_part(model: &Model, interval: &Interval<'_>, mechanism: usize) -> bool {
    interval.has(mechanism) && model.mechanisms[mechanism].is_enabled
}

fn members<'a>(model: &'a Model, interval: &'a Interval<'_>) -> impl Iterator<Item = (usize, &'a Transmission)> {
    model.transmissions.iter().enumerate().filter(move |(_, own)| takes_part(model, interval, own.mechanism))
}

/// The range of its force. One that has a joint to itself also keeps that joint's effort limit.
pub(in crate::step) fn force_range(model: &Model, index: usize) -> [f64; 2] {
    let own = &model.transmissions[index];
    let Route::Joints(joints) = &own.route else { return own.force_range };
    match joints[..] {
        [(joint, gear)] if index < model.actuators && model.joints[joint].actuators.len() == 1 => {
            let most = model.joints[joint].effort / gear.abs();
            own.force_range.map(|force| force.clamp(-most, most))
        }
        _ => own.force_range,
    }
}

/// The most that one of its joints moves it, and the highest speed at which it comes back into its range.
pub(in crate::step) fn recovery_speed(model: &Model, own: &Transmission) -> (f64, f64) {
    let Route::Joints(joints) = &own.route else { return (1.0, RECOVERY_SPIN) };
    joints.iter().fold((0.0, 0.0), |(leverage, speed), &(joint, coefficient)| {
        let own = if model.joints[joint].slides { RECOVERY_SPEED } else { RECOVERY_SPIN };
        (coefficient.abs().max(leverage), (coefficient.abs() * own).max(speed))
    })
}

impl Transmission {
    /// The end of its range in place of a length that has no [`room`] before that.
    pub(in crate::step) fn leveled(&self, length: f64) -> f64 {
        self.range.into_iter().find(|end| room(length - end) == 0.0).unwrap_or(length)
    }
}

impl Transmissions {
    pub fn begin(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        now: &[Kinematics],
        free: &mut FreeMotion,
    ) {
        if model.transmissions.is_empty() {
            return;
        }
        self.laws.resize(model.transmissions.len(), Law::default());
        self.impulses.resize(model.transmissions.len(), [0.0; 4]);
        self.terms.clear();
        for (index, own) in members(model, interval) {
            let last = &state.transmissions[index];
            let kick = free.kicks[own.mechanism];
            let first = self.terms.len();
            self.impulses[index] = last.impulses.map(|impulse| impulse * kick / model.step);
            let length = own.route.measure(model, &state.positions, now, &mut self.terms);
            let [constant, by_length, by_rate] = own.law(last, length);
            // By Cauchy and Schwarz, no pose makes it lighter than 1/(Σ |c|/√μ)².
            let mass = || {
                let Route::Joints(joints) = &own.route else { return 0.0 };
                let root = |&(joint, coefficient): &(usize, f64)| {
                    coefficient.abs() / free.apparent.of_joint(model, now, joint).sqrt()
                };
                joints.iter().map(root).sum::<f64>().powi(-2)
            };
            // What feeds the motion, instead of resisting it, is explicit.
            let damping = interval.resistance([(-by_length).max(0.0), (-by_rate).max(0.0)], kick, mass);
            let force =
                constant + by_length * length + by_rate.max(0.0) * rate(&self.terms[first..], &state.velocities);
            let bounds = force_range(model, index).map(|force| kick * force);
            // A row's bounds hold zero between them.
            let known = if damping > 0.0 { 0.0 } else { kick * force }.clamp(bounds[0], bounds[1]);
            let terms = first..self.terms.len();
            self.laws[index] = Law {
                known,
                impulse: kick * force - known,
                resistance: kick * damping,
                bounds,
                length,
                terms,
                is_folded: false,
            };
        }
        self.share_efforts(model, state, interval, free);
        for (index, own) in members(model, interval) {
            let law = &mut self.laws[index];
            let last = self.impulses[index][TransmissionRow::Force as usize];
            let terms = &self.terms[law.terms.clone()];
            terms.iter().for_each(|&(dof, coefficient)| free.impulses[dof] += coefficient * law.known);
            if let (&[term], Route::Joints(_)) = (terms, &own.route)
                && law.resistance > 0.0
                && law.allows(last, EFFORT_SHARE)
                && law.allows(law.at(rate(terms, &state.velocities)), 1.0)
            {
                law.toggle(term, free);
            }
        }
    }

    /// Gives a row to each servo that a solved motion takes beyond its bounds.
    pub fn check(
        &mut self,
        model: &Model,
        interval: &Interval<'_>,
        velocities: &[f64],
        free: &mut FreeMotion,
        rework: &mut Rework,
    ) {
        for (index, own) in members(model, interval) {
            let law = &mut self.laws[index];
            if law.is_folded {
                let term = self.terms[law.terms.start];
                let impulse = law.at(term.1 * velocities[term.0]);
                self.impulses[index][TransmissionRow::Force as usize] = impulse;
                if !law.allows(impulse, 1.0) {
                    law.toggle(term, free);
                    rework.ask(own.mechanism);
                }
            }
        }
    }

    /// No row can bound a sum of forces. Where several would pass a joint's effort limit at the present velocities, they
    /// become explicit, and the joint gets its limit.
    fn share_efforts(&mut self, model: &Model, state: &State, interval: &Interval<'_>, free: &mut FreeMotion) {
        let joints = model.shared_joints.iter().map(|&joint| &model.joints[joint]);
        for joint in joints.filter(|joint| joint.effort.is_finite() && takes_part(model, interval, joint.mechanism)) {
            let kick = free.kicks[joint.mechanism];
            let present = |all: &Self, index: usize| {
                let rate = rate(all.terms(index), &state.velocities);
                kick * model.transmissions[index].force(&state.transmissions[index], all.laws[index].length, rate)
            };
            let total: f64 =
                joint.actuators.iter().map(|&(index, coefficient)| coefficient * present(self, index)).sum();
            if total.abs() > kick * joint.effort {
                free.impulses[joint.dof] += (kick * joint.effort).copysign(total) - total;
                for &(index, _) in &joint.actuators {
                    (self.laws[index].known, self.laws[index].resistance) = (present(self, index), 0.0);
                }
            }
        }
    }

    /// Whether its spring and damper are part of A.
    pub fn is_folded(&self, index: usize) -> bool {
        self.laws[index].is_folded
    }

    pub fn terms(&self, index: usize) -> &[Term] {
        &self.terms[self.laws[index].terms.clone()]
    }

    /// Calls `add` with each of its rows, which have no sides yet, and the sign of its J. Returns how far they bring its joints back into its range.
    pub fn rows(&self, pass: &Pass<'_>, index: usize, mut add: impl FnMut(TransmissionRow, f64, Row)) -> f64 {
        let model = pass.model;
        let own = &pass.model.transmissions[index];
        let law = &self.laws[index];
        let kick = pass.free.kicks[own.mechanism];
        let step = pass.interval.length;
        let row = |bias: f64| Row::new([Side::Ground; 2], bias);
        if law.resistance > 0.0 && !law.is_folded {
            let [lower, upper] = law.bounds.map(|bound| bound - law.known);
            let pull = row(-law.impulse / law.resistance).compliant(1.0 / law.resistance);
            add(TransmissionRow::Force, 1.0, pull.between(lower, upper));
        }
        if own.friction > 0.0 {
            add(TransmissionRow::Friction, 1.0, row(0.0).between(-kick * own.friction, kick * own.friction));
        }
        if own.range[1].is_infinite() {
            return 0.0;
        }
        // As at a joint's limit, the room may close within the sub-step, and what is beyond comes back gently.
        let (leverage, speed) = recovery_speed(model, own);
        let length = own.leveled(law.length);
        let excess = length - length.clamp(own.range[0], own.range[1]);
        let recovery = recovery(excess.abs(), speed * step).copysign(excess);
        let [below, above] = own.range.map(|end| (length - excess - end + recovery) / step);
        if own.range[0] == own.range[1] {
            add(TransmissionRow::Lower, 1.0, row(below));
        } else {
            // The solver takes a row with an upper bound for one that gives way in an impact.
            if below.is_finite() {
                add(TransmissionRow::Lower, 1.0, row(below).between(0.0, f64::INFINITY));
            }
            add(TransmissionRow::Upper, -1.0, row(-above).between(0.0, f64::INFINITY));
        }
        Some(recovery.abs() / leverage).filter(|&correction| correction > NOISE).unwrap_or(0.0)
    }

    pub fn accept(&self, model: &Model, state: &mut State, interval: &Interval<'_>, free: &FreeMotion) {
        for (index, own) in members(model, interval) {
            let state = &mut state.transmissions[index];
            let kick = free.kicks[own.mechanism];
            state.impulses = self.impulses[index].map(|impulse| impulse * model.step / kick);
            state.force = (self.laws[index].known + self.impulses[index][TransmissionRow::Force as usize]) / kick;
            own.respond(state, interval.length);
        }
    }
}
