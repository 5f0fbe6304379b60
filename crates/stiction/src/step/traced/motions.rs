//! [Where a velocity takes a mechanism](crate::step::frames), on the tape.

use super::inertial::add_scaled;
use super::linkage::Linkage;
use super::{Draft, Variables, View};
use crate::{Model, Vector};
use std::rc::Rc;
use std::sync::Arc;
use stiction_collision::{TracedMotions, TracedMovement};
use stiction_tape::{Frame, Rotation, Scalar, Triple};

/// One mechanism's motion over a sub-step.
pub(super) struct Moved {
    start: Rc<Linkage>,
    velocities: Vec<Scalar>,
    length: f64,
    /// `None` for a guess.
    pub end: Option<Rc<Linkage>>,
}

impl Moved {
    /// If it keeps its velocity.
    pub fn guessed(start: &Rc<Linkage>, before: &Variables, length: f64) -> Self {
        let mechanism = start.mechanism();
        let (velocities, end) = match mechanism.is_moving_tree() {
            true => (before.velocities[mechanism.dofs.clone()].to_vec(), None),
            false => (vec![Scalar::default(); start.topology().dofs()], Some(start.clone())),
        };
        Self { start: start.clone(), velocities, length, end }
    }
}

/// For each of a step's searches for contacts, the motion of each mechanism.
pub(super) struct Searches {
    pub model: Arc<Model>,
    pub list: Vec<Vec<Rc<Moved>>>,
}

impl TracedMotions for Searches {
    fn start(&self, search: usize, collider: usize) -> Frame {
        let mount = &self.model.colliders[collider].mount;
        self.list[search][mount.mechanism].start.frame(mount)
    }

    fn movement(&self, search: usize, collider: usize) -> TracedMovement {
        let mount = &self.model.colliders[collider].mount;
        let Moved { start, velocities, length, end } = &*self.list[search][mount.mechanism];
        let twist = start.twist(mount.link, |dof| velocities[dof]).scaled(*length);
        TracedMovement {
            start: start.frame(mount),
            shift: twist.at(start.local_frame(mount.link, &mount.offset).position),
            turn: twist.angular,
            end: end.as_ref().map(|end| end.frame(mount)),
        }
    }
}

impl Draft {
    /// q ⊕ s u, for a mechanism that the latest pass solved.
    pub(super) fn advance(&mut self, View { model, interval, frames, .. }: View<'_>, index: usize) {
        let mechanism = &model.mechanisms[index];
        let length = interval.length;
        let dofs = || mechanism.dofs.clone();
        let before = &self.before.positions[dofs()];
        let solved = &self.velocities[dofs()];
        self.after.velocities[dofs()].copy_from_slice(solved);
        if !mechanism.is_moving_tree() && mechanism.flexible.is_none() {
            return;
        }
        let mut positions = add_scaled(before, length, solved);

        if mechanism.tree.topology().base_dofs() > 0 {
            let mut spin = Triple::of(&solved[3..]);
            if mechanism.is_single() && mechanism.yields {
                // The solved spin holds half of the gyroscopic change.
                let [mean, end] =
                    self.gyroscope(index).tumble(spin.add_scaled(self.free.precessions[index], -0.5), length);
                self.after.velocities[dofs()][3..].copy_from_slice(&end.parts());
                spin = mean;
            }
            let turned = Rotation::by(spin * length);
            let turn = turned.turn + Triple::of(&before[3..]).transformed(turned.value.matrix());
            positions[3..6].copy_from_slice(&turn.at(Vector::zeros()).parts());
        }
        for joint in model.joints[mechanism.joints.clone()].iter().filter(|joint| joint.ball_axis == Some(0)) {
            let first = joint.dof - mechanism.dofs.start;
            let turned = Rotation::by(Triple::of(&solved[first..]) * length);
            let turn = (turned.turn + Triple::of(&before[first..])).transformed(&turned.value.matrix().transpose());
            positions[first..first + 3].copy_from_slice(&turn.at(Vector::zeros()).parts());
        }

        self.after.positions[dofs()].copy_from_slice(&positions);
        if mechanism.is_moving_tree() {
            let start = self.now[index].clone();
            let end = Rc::new(Linkage::new(&start.model, index, &frames.next[index], positions, self.causes.masses));
            self.moved[index] = Rc::new(Moved { start, velocities: solved.to_vec(), length, end: Some(end) });
        }
    }
}
