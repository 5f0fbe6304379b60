//! Loop closures and springs within a sub-step.
//!
//! An error φ ends it as φ + s J u + b, where the bend b comes of the curving of the paths. The last
//! step's bend is the guess for this one's, and a closure that still ends open is solved again. A loop
//! thus stays closed at every step, as under SHAKE, and does not wait to be pulled back.

use super::{Pass, spring_terms};
use crate::model::Mount;
use crate::model::connection::Strain;
use crate::state::ConnectionState;
use crate::step::frames::Frames;
use crate::step::free_motion::FreeMotion;
use crate::step::interval::Interval;
use crate::step::rework::Rework;
use crate::step::tolerances::{BEND_TOLERANCE, RECOVERY_SPEED, RECOVERY_SPIN};
use crate::{Model, Motion, State, Vector};
use stiction_dynamics::Kinematics;
use stiction_solver::{Handle, Row, Side};

/// One entry for each connection.
#[derive(Default)]
pub(crate) struct Connections {
    /// With the impulses of this kick, and the bends of this length.
    pub states: Vec<ConnectionState>,
    pub strains: Vec<Strain>,
    /// A soft one's D, along the axes and about them.
    resistances: Vec<[f64; 2]>,
    /// The bends of the latest solved motion, and whether they were guessed badly and stay so.
    measured: Vec<([f64; 6], bool)>,
}

/// Each side that is no part of the world: its number, its frame, and the sign of the wrench on it.
pub(in crate::step) fn sides(model: &Model, index: usize) -> impl Iterator<Item = (usize, &Mount, f64)> {
    let connection = &model.connections[index];
    (0..2)
        .filter(|&side| connection.bodies[side].is_some())
        .map(|side| (side, &connection.frames[side], [1.0, -1.0][side]))
}

impl Connections {
    pub fn begin(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        now: &[Kinematics],
        free: &mut FreeMotion,
    ) {
        let count = model.connections.len();
        self.states.resize(count, ConnectionState::default());
        self.strains.resize(count, Strain::default());
        self.resistances.resize(count, [0.0; 2]);
        self.measured.resize(count, Default::default());
        for (index, connection) in model.connections.iter().enumerate().filter(|(_, own)| interval.has(own.owner)) {
            let mut strain = connection.strain(now);
            let kick = free.kicks[connection.owner];
            if let Some(pin) = connection.node {
                let error = Vector::from(model.flexibles[pin.skin].nodes(state)[pin.node]) - strain.point;
                strain.errors[..3].copy_from_slice(error.as_slice());
            }
            self.states[index] = state.connections[index].scaled(kick / model.step, interval.share().powi(2));
            if connection.is_soft() {
                let yielding = || sides(model, index).filter(|side| model.mechanisms[side.1.mechanism].yields);
                let mut mobility = |row: usize| -> f64 {
                    let own = |(_, frame, _): (_, &Mount, _)| {
                        let wrench = strain.wrench(row, &now[frame.mechanism].origin());
                        free.apparent.mobility_along(model, now, [frame.mechanism, frame.link], &wrench)
                    };
                    yielding().map(own).sum()
                };
                for kind in 0..strain.rows.div_ceil(3) {
                    let mass =
                        || 1.0 / (3 * kind..strain.rows.min(3 * kind + 3)).map(&mut mobility).fold(0.0, f64::max);
                    let gains = [connection.stiffness[kind], connection.damping[kind]];
                    self.resistances[index][kind] = interval.resistance(gains, kick, mass);
                }
            }
            (self.strains[index], self.measured[index]) = (strain, (self.states[index].bends, false));
        }
    }

    /// Calls `add` with each of a connection's rows and its number. `handles` is by mechanism. Returns how far it pulls a
    /// closure shut that stands open.
    pub fn rows(&self, pass: &Pass<'_>, index: usize, handles: &[Handle], mut add: impl FnMut(usize, Row)) -> f64 {
        let Pass { model, state, interval, .. } = pass;
        let now = &pass.frames.now;
        let connection = &model.connections[index];
        let strain = &self.strains[index];
        let length = interval.length;
        let kick = pass.free.kicks[connection.owner];
        let mut correction = 0.0_f64;
        for row in 0..strain.rows {
            let mut ends = [Side::Ground; 2];
            let mut bias = self.states[index].bends[row] / length;
            if let Some(pin) = connection.node {
                ends[0] = Side::Wrench(handles[connection.owner].port(pin.port), strain.wrench(row, &strain.point));
            }
            for (side, frame, sign) in sides(model, index) {
                let wrench = strain.wrench(row, &now[frame.mechanism].origin()) * sign;
                if model.mechanisms[frame.mechanism].yields {
                    ends[side] = Side::Wrench(handles[frame.mechanism].port(frame.link), wrench);
                } else {
                    bias += model.link_twist(now, &state.velocities, frame).dot(&wrench);
                }
            }
            let kind = row / 3;
            let error = strain.errors[row];
            let stiffness = connection.stiffness[kind];
            let (pull, compliance) = if connection.is_soft() {
                // The spring's force is that of the start pose, and only what is implicit of it sees the bend.
                let resistance = self.resistances[index][kind];
                let implicit =
                    (length * stiffness / resistance).min(1.0) * f64::from(resistance > connection.damping[kind]);
                bias -= (1.0 - implicit) * self.states[index].bends[row] / length;
                // An inertia m adds −m (J u − J v)/τ to the force.
                let inertial = connection.inertia[kind] / kick;
                let rate = |(_, frame, sign): (_, &Mount, f64)| {
                    sign * model
                        .link_twist(now, &state.velocities, frame)
                        .dot(&strain.wrench(row, &now[frame.mechanism].origin()))
                };
                if inertial > 0.0 {
                    bias -= sides(model, index).map(rate).sum::<f64>() * inertial / (resistance + inertial);
                }
                spring_terms(stiffness, resistance + inertial, kick, error)
            } else {
                // One that starts open closes gently. What its load has stretched it by is no opening.
                let load =
                    Vector::from_column_slice(&state.connections[index].impulses[3 * kind..][..3]).norm() / model.step;
                let gentle = length * [RECOVERY_SPEED, RECOVERY_SPIN][kind];
                let share = ((gentle + load / stiffness) / strain.sizes()[kind]).min(1.0);
                correction = correction.max(if share < 1.0 { gentle } else { 0.0 });
                spring_terms(stiffness, length * stiffness, kick, share * error)
            };
            add(row, Row::new(ends, bias + pull).compliant(compliance));
        }
        correction
    }

    /// Measures the bends of the `solved` mechanisms' motion, which is the sum of two lists of velocities, and refines
    /// those of the closures that were guessed badly.
    pub fn check(
        &mut self,
        model: &Model,
        interval: &Interval<'_>,
        frames: &Frames,
        motion: [&[f64]; 2],
        solved: &[bool],
        rework: &mut Rework,
    ) {
        let tolerance = BEND_TOLERANCE * interval.share().powi(2);
        for (index, connection) in model.connections.iter().enumerate().filter(|(_, own)| solved[own.owner]) {
            let start = &self.strains[index];
            let end = connection.strain(&frames.next);
            let mut bends: [f64; 6] = std::array::from_fn(|row| end.errors[row] - start.errors[row]);
            if connection.node.is_some() {
                // A node's own path is straight.
                bends[..3].copy_from_slice((start.point - end.point).as_slice());
            }
            for ((_, frame, sign), velocities) in sides(model, index).flat_map(|side| motion.map(|part| (side, part))) {
                if !velocities.is_empty() {
                    let travel: Motion = model.link_twist(&frames.now, velocities, frame) * (sign * interval.length);
                    let origin = frames.now[frame.mechanism].origin();
                    (0..start.rows).for_each(|row| bends[row] -= travel.dot(&start.wrench(row, &origin)));
                }
            }
            let guessed = &mut self.states[index].bends;
            let is_off = !connection.is_soft()
                && model.mechanisms[connection.owner].yields
                && bends.iter().zip(&*guessed).any(|(real, guess)| (real - guess).abs() > tolerance);
            let is_refined = is_off && rework.refine(connection.owner);
            if is_refined {
                *guessed = bends;
            }
            self.measured[index] = (bends, is_off && !is_refined);
        }
    }

    /// A closure's terms W and U of the [unpaid energy](crate::step::trial::defect), and λ·J u. It arrives at J v = b⁻/s⁻, and leaves at J u = −b/s.
    pub fn energies(&self, model: &Model, state: &State, interval: &Interval<'_>, index: usize) -> [f64; 3] {
        let (connection, ConnectionState { impulses, bends }) = (&model.connections[index], &self.states[index]);
        if connection.is_soft() {
            return [0.0; 3];
        }
        let work = |bends: &[f64; 6]| impulses.iter().zip(bends).map(|(impulse, bend)| impulse * bend).sum::<f64>();
        let last = interval.last_length(model, &state.paces[connection.owner]);
        let arriving = work(&state.connections[index].bends) * last / model.step.powi(2);
        let leaving = -work(bends) / interval.length;
        let (measured, is_off) = &self.measured[index];
        let unmet = if *is_off { (work(measured) - work(bends)).abs() / interval.length } else { 0.0 };
        [0.5 * (arriving + leaving), unmet, leaving]
    }

    /// The energy (J) that a closure's implicit spring takes of a jerk: Δf²/k as its force rises, and as much as that falls.
    pub fn dissipated(&self, model: &Model, state: &State, kick: f64, index: usize) -> f64 {
        let (connection, before, now) = (&model.connections[index], &state.connections[index], &self.states[index]);
        let size =
            |own: &ConnectionState, kind: usize| Vector::from_column_slice(&own.impulses[3 * kind..][..3]).norm();
        let rise = |kind: usize| (size(now, kind) / kick - size(before, kind) / model.step).max(0.0);
        let energies =
            (0..self.strains[index].rows.div_ceil(3)).map(|kind| 2.0 * rise(kind).powi(2) / connection.stiffness[kind]);
        if connection.is_soft() { 0.0 } else { energies.sum() }
    }

    pub fn accept(&self, model: &Model, state: &mut State, interval: &Interval<'_>, free: &FreeMotion) {
        for (index, connection) in model.connections.iter().enumerate().filter(|(_, own)| interval.has(own.owner)) {
            let solved = ConnectionState { impulses: self.states[index].impulses, bends: self.measured[index].0 };
            state.connections[index] =
                solved.scaled(model.step / free.kicks[connection.owner], interval.share().powi(-2));
        }
    }
}
