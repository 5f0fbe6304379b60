//! Moving the frames by a solved motion.

use super::frames::Frames;
use super::free_motion::FreeMotion;
use super::interval::Interval;
use super::solve::Solve;
use crate::{Model, Motion, State};
use stiction_dynamics as dynamics;

impl Frames {
    /// Moves the mechanisms that the latest pass solved: q ⊕ s u.
    pub(super) fn advance(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        free: &FreeMotion,
        solve: &Solve,
        threads: usize,
    ) {
        let mut shoved = std::mem::take(&mut self.shoved);
        shoved.clear();
        shoved.extend(solve.velocities.iter().zip(&solve.shoves).map(|(velocity, shove)| velocity + shove));
        let velocities = if shoved.is_empty() { &solve.velocities } else { &shoved };
        let length = interval.length;
        let (now, reweighed, whole) = self.whole();
        whole.for_each(model, threads > 1, &|mechanism, mut own| {
            let index = own.mechanisms.start;
            let rates = &velocities[mechanism.dofs.clone()];
            if !solve.solved[index] {
                return own.movements.iter_mut().for_each(|movement| movement.changed = false);
            }
            own.positions.copy_from_slice(&state.positions[mechanism.positions.clone()]);
            if mechanism.is_single() && mechanism.yields {
                // The solved spin holds half of the gyroscopic change. Without that, it is the one that the body tumbles on from.
                let solved = Motion::from_slice(&solve.velocities[mechanism.dofs.clone()]);
                let mut twist = Motion::from_slice(rates);
                let inertia = now[index].inertias()[0].about_origin();
                let [mean, end] = dynamics::tumble(&inertia, solved.angular - free.precessions[index] * 0.5, length);
                twist.angular += mean - solved.angular;
                own.twists[own.twists.len() - 1] = Motion::new(solved.linear, end);
                dynamics::integrate(&mechanism.tree, own.positions, &twist.to_array(), length);
            } else {
                dynamics::integrate(&mechanism.tree, own.positions, rates, length);
            }
            dynamics::forward_kinematics(reweighed.tree(model, index), own.positions, &mut own.next[0]);
            if model.scene.has_pairs() {
                own.set_velocities(model, &now[index], (velocities, length), |mount, movement, next| {
                    (movement.end, movement.continues) = (Some(next.poses()[mount.link] * mount.offset), true);
                });
            }
        });
        self.shoved = shoved;
    }

    /// Makes the latest solved motion the state's. Its shoves go into the positions alone.
    pub(super) fn accept(&mut self, model: &Model, state: &mut State, interval: &Interval<'_>, solve: &Solve) {
        for (index, mechanism) in model.mechanisms.iter().enumerate().filter(|(index, _)| interval.has(*index)) {
            let (positions, dofs) = (mechanism.positions.clone(), mechanism.dofs.clone());
            if let Some(flexible) = mechanism.flexible {
                let nodes = state.positions[model.flexibles[flexible].positions.clone()].iter_mut();
                nodes
                    .zip(&solve.velocities[dofs.clone()])
                    .for_each(|(position, velocity)| *position += velocity * interval.length);
                state.velocities[dofs.clone()].copy_from_slice(&solve.velocities[dofs]);
            } else if mechanism.is_single() && mechanism.yields {
                state.velocities[dofs][..6].copy_from_slice(&self.twists[positions.end - 1].to_array());
                state.positions[positions.clone()][..7].copy_from_slice(&self.positions[positions][..7]);
            } else if mechanism.is_moving_tree() {
                state.velocities[dofs.clone()].copy_from_slice(&solve.velocities[dofs]);
                state.positions[positions.clone()].copy_from_slice(&self.positions[positions]);
            }
            if !interval.has_all() {
                std::mem::swap(&mut self.now[index], &mut self.next[index]);
            }
        }
        if interval.has_all() {
            std::mem::swap(&mut self.now, &mut self.next);
        }
    }
}
