//! Loop closures and springs within a step.
//!
//! An error φ ends a step as φ + h J v + b, where the bend b comes of the curving of the paths. The last
//! step's bend is the guess for this one's, and a closure that still ends open is solved again. A loop
//! thus stays closed at every step, as under SHAKE, and does not wait to be pulled back.

use super::rows::{RECOVERY_SPEED, RECOVERY_SPIN, spring_terms};
use crate::connection::{ConnectionState, Strain};
use crate::model::Mount;
use crate::{Model, Motion, State};
use stiction_dynamics::Kinematics;
use stiction_solver::{Handle, Row, Side};

/// A closure is solved again if its bend was guessed worse than this (m or rad), but only so often.
const BEND_TOLERANCE: f64 = 3e-7;
const MAX_CORRECTIONS: usize = 4;

/// One entry for each connection.
#[derive(Default)]
pub(super) struct Connections {
    pub states: Vec<ConnectionState>,
    pub strains: Vec<Strain>,
    /// The bends of the latest solved motion.
    measured: Vec<[f64; 6]>,
    corrections: usize,
}

impl Connections {
    pub fn begin(&mut self, model: &Model, state: &State, now: &[Kinematics]) {
        self.states.clone_from(&state.connections);
        self.strains.clear();
        self.strains.extend(model.connections.iter().map(|connection| connection.strain(now)));
        self.measured.resize(self.strains.len(), [0.0; 6]);
        self.corrections = 0;
    }

    /// Each side that is no part of the world: its number, its frame, and the sign of the wrench on it.
    fn sides(model: &Model, index: usize) -> impl Iterator<Item = (usize, &Mount, f64)> {
        let connection = &model.connections[index];
        (0..2)
            .filter(|&side| connection.bodies[side].is_some())
            .map(|side| (side, &connection.frames[side], [1.0, -1.0][side]))
    }

    /// Calls `add` with each of a connection's rows and its number. `handles` is by mechanism.
    pub fn rows(
        &self,
        model: &Model,
        state: &State,
        now: &[Kinematics],
        index: usize,
        handles: &[Handle],
        mut add: impl FnMut(usize, Row),
    ) {
        let (connection, strain, step) = (&model.connections[index], &self.strains[index], model.step);
        for row in 0..strain.rows {
            let (mut sides, mut bias) = ([Side::Ground; 2], self.states[index].bends[row] / step);
            for (side, frame, sign) in Self::sides(model, index) {
                let wrench = strain.wrench(row, &now[frame.mechanism].origin()) * sign;
                if model.mechanisms[frame.mechanism].yields {
                    sides[side] = Side::Wrench(handles[frame.mechanism].port(frame.link), wrench);
                } else {
                    bias += model.link_twist(now, &state.velocities, frame).dot(&wrench);
                }
            }
            let (stiffness, error) = (connection.stiffness[row / 3], strain.errors[row]);
            let (pull, compliance) = if connection.is_spring() {
                spring_terms(step, model.theta, [stiffness, connection.damping], error)
            } else {
                // One that starts open closes gently.
                let share = (step * [RECOVERY_SPEED, RECOVERY_SPIN][row / 3] / strain.sizes()[row / 3]).min(1.0);
                spring_terms(step, 0.0, [stiffness, 0.0], share * error)
            };
            add(row, Row::new(sides, bias + pull).compliant(compliance));
        }
    }

    /// Measures the bends of a solved motion, and marks `pending` the mechanisms of the closures that
    /// were guessed badly. Returns whether there were any.
    pub fn check(
        &mut self,
        model: &Model,
        [now, next]: [&[Kinematics]; 2],
        velocities: &[f64],
        pending: &mut [bool],
    ) -> bool {
        let mut any = false;
        for (index, connection) in model.connections.iter().enumerate() {
            let (start, end, bends) = (&self.strains[index], connection.strain(next), &mut self.measured[index]);
            *bends = std::array::from_fn(|row| end.errors[row] - start.errors[row]);
            for (_, frame, sign) in Self::sides(model, index) {
                let travel: Motion = model.link_twist(now, velocities, frame) * (sign * model.step);
                (0..start.rows)
                    .for_each(|row| bends[row] -= travel.dot(&start.wrench(row, &now[frame.mechanism].origin())));
            }
            let guessed = &mut self.states[index].bends;
            let is_off = bends.iter().zip(&*guessed).any(|(real, guess)| (real - guess).abs() > BEND_TOLERANCE);
            if is_off && !connection.is_spring() && self.corrections < MAX_CORRECTIONS {
                (*guessed, any) = (*bends, true);
                Self::sides(model, index).for_each(|(_, frame, _)| pending[frame.mechanism] = true);
            }
        }
        self.corrections += usize::from(any);
        any
    }

    pub fn commit(&self, state: &mut State) {
        for ((own, solved), bends) in state.connections.iter_mut().zip(&self.states).zip(&self.measured) {
            *own = ConnectionState { impulses: solved.impulses, bends: *bends };
        }
    }
}
