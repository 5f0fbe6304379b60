//! Tendons and actuators within a sub-step.
//!
//! A force f − k l − c l̇ is as implicit as a drive's: one bounded row, with the drive's D for c. What is known beforehand
//! needs no row, and joins the free impulses. That is all of a motor's force.

use super::{NOISE, RECOVERY, RECOVERY_SPEED, RECOVERY_SPIN};
use crate::step::free_motion::FreeMotion;
use crate::step::interval::Interval;
use crate::step::island::Pass;
use crate::transmission::{Transmission, TransmissionRow};
use crate::{Model, State};
use stiction_dynamics::Kinematics;
use stiction_solver::{Row, Side};

/// Its impulse at the solved rate w is `known` + (`impulse` − `resistance` · w), within its bounds.
#[derive(Clone, Copy, Default)]
struct Law {
    known: f64,
    impulse: f64,
    resistance: f64,
}

/// One entry for each transmission.
#[derive(Default)]
pub(in crate::step) struct Transmissions {
    laws: Vec<Law>,
    /// Its rows', for this kick.
    pub impulses: Vec<[f64; 4]>,
}

fn members<'a>(model: &'a Model, interval: &'a Interval<'_>) -> impl Iterator<Item = (usize, &'a Transmission)> {
    let takes_part = |mechanism: usize| interval.has(mechanism) && model.mechanisms[mechanism].is_enabled;
    model.transmissions.iter().enumerate().filter(move |(_, own)| takes_part(own.mechanism))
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
        self.laws.resize(model.transmissions.len(), Law::default());
        self.impulses.resize(model.transmissions.len(), [0.0; 4]);
        for (index, own) in members(model, interval) {
            let (last, kick) = (&state.transmissions[index], free.kicks[own.mechanism]);
            self.impulses[index] = last.impulses.map(|impulse| impulse * kick / model.step);
            let activation = if own.time_constant > 0.0 { last.activation } else { own.input(last) };
            let [constant, by_length, by_rate] = [0, 1, 2].map(|term| own.gain[term] * activation + own.bias[term]);

            // By Cauchy and Schwarz, no pose makes it lighter than 1/(Σ |c|/√μ)².
            let mass = || {
                let root = |&(joint, coefficient): &(usize, f64)| {
                    coefficient.abs() / free.apparent.of_joint(model, now, joint).sqrt()
                };
                own.terms.iter().map(root).sum::<f64>().powi(-2)
            };
            // What feeds the motion, instead of resisting it, is explicit.
            let damping = interval.resistance([(-by_length).max(0.0), (-by_rate).max(0.0)], kick, mass);
            let force = constant
                + by_length * own.length(model, &state.positions)
                + by_rate.max(0.0) * own.rate(model, &state.velocities);

            // A row's bounds hold zero between them.
            let known = kick * if damping > 0.0 { 0.0 } else { force }.clamp(own.force_range[0], own.force_range[1]);
            own.terms
                .iter()
                .for_each(|&(joint, coefficient)| free.impulses[model.joints[joint].dof] += coefficient * known);
            self.laws[index] = Law { known, impulse: kick * force - known, resistance: kick * damping };
        }
    }

    /// Calls `add` with each of its rows, which have no sides yet, and the sign of its J. Returns how far they bring its joints back into its range.
    pub fn rows(&self, pass: &Pass<'_>, index: usize, mut add: impl FnMut(TransmissionRow, f64, Row)) -> f64 {
        let (model, own, law) = (pass.model, &pass.model.transmissions[index], &self.laws[index]);
        let (kick, step) = (pass.free.kicks[own.mechanism], pass.interval.length);
        let row = |bias: f64| Row::new([Side::Ground; 2], bias);
        if law.resistance > 0.0 {
            let [lower, upper] = own.force_range.map(|force| kick * force - law.known);
            let pull = row(-law.impulse / law.resistance).compliant(1.0 / law.resistance);
            add(TransmissionRow::Force, 1.0, pull.between(lower, upper));
        }
        if own.friction > 0.0 {
            add(TransmissionRow::Friction, 1.0, row(0.0).between(-kick * own.friction, kick * own.friction));
        }
        if own.range[0].is_infinite() {
            return 0.0;
        }

        // As at a joint's limit, the room may close within the sub-step, and what is beyond comes back gently.
        let (mut leverage, mut speed) = (0.0_f64, 0.0_f64);
        for &(joint, coefficient) in &own.terms {
            leverage = leverage.max(coefficient.abs());
            speed =
                speed.max(coefficient.abs() * if model.joints[joint].slides { RECOVERY_SPEED } else { RECOVERY_SPIN });
        }
        let length = own.length(model, &pass.state.positions);
        let excess = length - length.clamp(own.range[0], own.range[1]);
        let recovery = (RECOVERY * excess).clamp(-speed * step, speed * step);
        let [below, above] = own.range.map(|end| (length - excess - end + recovery) / step);
        if own.range[0] == own.range[1] {
            add(TransmissionRow::Lower, 1.0, row(below));
        } else {
            // The solver takes a row with an upper bound for one that gives way in an impact.
            add(TransmissionRow::Lower, 1.0, row(below).between(0.0, f64::INFINITY));
            add(TransmissionRow::Upper, -1.0, row(-above).between(0.0, f64::INFINITY));
        }
        Some(recovery.abs() / leverage).filter(|&correction| correction > NOISE).unwrap_or(0.0)
    }

    pub fn accept(&self, model: &Model, state: &mut State, interval: &Interval<'_>, free: &FreeMotion) {
        for (index, own) in members(model, interval) {
            let (state, kick) = (&mut state.transmissions[index], free.kicks[own.mechanism]);
            state.impulses = self.impulses[index].map(|impulse| impulse * model.step / kick);
            state.force = (self.laws[index].known + self.impulses[index][TransmissionRow::Force as usize]) / kick;
            if own.time_constant > 0.0 {
                state.activation -=
                    (own.input(state) - state.activation) * (-interval.length / own.time_constant).exp_m1();
            }
        }
    }
}
