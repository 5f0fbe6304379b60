//! Where everything is before a step, and where a velocity would take it.

use super::free_motion::FreeMotion;
use crate::model::Mechanism;
use crate::{Model, Motion, Pose, State, Vector};
use nalgebra::Rotation3;
use stiction_collision::Movement;
use stiction_dynamics::{self as dynamics, Kinematics};

pub(crate) struct Frames {
    /// For each mechanism, always in step with the state.
    pub now: Vec<Kinematics>,
    /// For each collider.
    pub(super) movements: Vec<Movement>,
    /// The positions and kinematics after the latest solved motion.
    pub(super) positions: Vec<f64>,
    /// After a commit, these are the kinematics from before the step.
    pub(super) next: Vec<Kinematics>,
    twists: Vec<Motion>,
}

impl Frames {
    pub(super) fn new(model: &Model) -> Self {
        let blank = vec![Kinematics::default(); model.mechanisms.len()];
        let mut frames = Self {
            now: blank.clone(),
            movements: vec![Movement::still(Pose::identity()); model.colliders.len()],
            positions: model.initial.positions.clone(),
            next: blank,
            twists: vec![
                Motion::ZERO;
                model.mechanisms.iter().map(|mechanism| mechanism.joints.len() + 1).max().unwrap_or(0)
            ],
        };
        (0..model.mechanisms.len()).for_each(|mechanism| frames.refresh(model, &model.initial, mechanism));
        frames.next.clone_from(&frames.now);
        frames
    }

    /// Catches up with positions that were set from outside.
    pub fn refresh(&mut self, model: &Model, state: &State, index: usize) {
        let mechanism = &model.mechanisms[index];
        dynamics::forward_kinematics(
            &mechanism.tree,
            &state.positions[mechanism.positions.clone()],
            &mut self.now[index],
        );
        for collider in mechanism.colliders.clone() {
            let mount = &model.colliders[collider].mount;
            self.movements[collider] = Movement::still(self.now[index].poses()[mount.link] * mount.offset);
        }
    }

    /// Expects everything to keep its velocity.
    pub(super) fn guess(&mut self, model: &Model, state: &State) {
        for index in 0..model.mechanisms.len() {
            self.set_movements(model, index, &state.velocities, false);
        }
    }

    /// Moves the `solved` mechanisms by `velocities`: q ⊕ h v.
    pub(super) fn advance(
        &mut self,
        model: &Model,
        state: &State,
        free: &FreeMotion,
        velocities: &[f64],
        solved: &[bool],
    ) {
        for (index, mechanism) in model.mechanisms.iter().enumerate() {
            if !solved[index] {
                self.movements[mechanism.colliders.clone()].iter_mut().for_each(|movement| movement.changed = false);
                continue;
            }
            let positions = &mut self.positions[mechanism.positions.clone()];
            positions.copy_from_slice(&state.positions[mechanism.positions.clone()]);
            let own = &velocities[mechanism.dofs.clone()];
            if mechanism.is_single() {
                dynamics::integrate(
                    &mechanism.tree,
                    positions,
                    &mean_twist(model, own, &free.precessions[index]).to_array(),
                    model.step,
                );
            } else {
                dynamics::integrate(&mechanism.tree, positions, own, model.step);
            }
            dynamics::forward_kinematics(&mechanism.tree, positions, &mut self.next[index]);
            self.set_movements(model, index, velocities, true);
        }
    }

    fn set_movements(&mut self, model: &Model, index: usize, velocities: &[f64], with_end: bool) {
        let (Mechanism { tree, dofs, colliders, .. }, now) = (&model.mechanisms[index], &self.now[index]);
        if dofs.is_empty() || colliders.is_empty() {
            return;
        }
        dynamics::link_twists(tree.topology(), now.axes(), &velocities[dofs.clone()], &mut self.twists);
        let (origin, ends) = (now.origin(), self.next[index].poses());
        for (collider, movement) in
            model.colliders[colliders.clone()].iter().zip(&mut self.movements[colliders.clone()])
        {
            if collider.moves {
                let twist = self.twists[collider.mount.link] * model.step;
                (movement.shift, movement.turn) =
                    (twist.at(&(movement.start.translation.vector - origin)), twist.angular);
                movement.end = with_end.then(|| ends[collider.mount.link] * collider.mount.offset);
                movement.changed = true;
            }
        }
    }

    /// Makes the latest solved motion the state's.
    pub(super) fn commit(&mut self, model: &Model, state: &mut State, free: &FreeMotion, velocities: &[f64]) {
        state.positions.copy_from_slice(&self.positions);
        // The solve's unknown is θ v_old + (1 − θ) v_new.
        let scale = 1.0 / (1.0 - model.theta);
        state
            .velocities
            .iter_mut()
            .zip(velocities)
            .for_each(|(old, solved)| *old = (solved - model.theta * *old) * scale);
        for (mechanism, precession) in
            model.mechanisms.iter().zip(&free.precessions).filter(|(_, precession)| **precession != Vector::zeros())
        {
            // The gyroscopic term was integrated in the body's axes, so its result turns with the body.
            let turn =
                Rotation3::new(mean_twist(model, &velocities[mechanism.dofs.clone()], precession).angular * model.step);
            let spin = &mut state.velocities[mechanism.dofs.clone()][3..];
            spin.copy_from_slice((turn * Vector::from_column_slice(spin)).as_slice());
        }
        std::mem::swap(&mut self.now, &mut self.next);
        for movement in &mut self.movements {
            movement.start = movement.end.unwrap_or(movement.start);
        }
    }
}

/// The twist that a free body moves by. The solved one holds the share 1 − θ of its gyroscopic change
/// of spin; to keep the direction of its angular momentum, it must turn by half.
#[inline]
fn mean_twist(model: &Model, solved: &[f64], precession: &Vector) -> Motion {
    Motion::from_slice(solved) - Motion::new(Vector::zeros(), precession * (0.5 - model.theta))
}
