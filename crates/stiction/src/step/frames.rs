//! Where everything is before a step, and where a velocity would take it.

use super::interval::Interval;
use crate::model::Mechanism;
use crate::model::masses::Reweighed;
use crate::{Model, Motion, Pose, State, Vector};
use std::ops::Range;
use stiction_collision::Movement;
use stiction_dynamics as dynamics;
use stiction_dynamics::Kinematics;

/// The fewest colliders and positions, together, worth handing to another thread.
const TASK_SIZE: usize = 120;

pub(crate) struct Frames {
    /// For each mechanism, always in step with the state.
    pub now: Vec<Kinematics>,
    pub reweighed: Reweighed,
    /// For each collider: its motion, and where it starts from its tree's origin.
    pub(super) movements: Vec<Movement>,
    pub(super) offsets: Vec<Vector>,
    /// The positions and kinematics after the latest solved motion.
    pub(super) positions: Vec<f64>,
    /// Once a motion is accepted, these are the kinematics from before the step.
    pub(super) next: Vec<Kinematics>,
    /// Room for each link's twist, laid out like the positions. A free body keeps its velocity at the end in the last of its own.
    pub(super) twists: Vec<Motion>,
    /// The solved velocities with their shoves, if there are any.
    pub(super) shoved: Vec<f64>,
}

/// What some consecutive mechanisms own of the lists that a motion changes.
pub(crate) struct Share<'a> {
    pub(super) mechanisms: Range<usize>,
    pub(super) movements: &'a mut [Movement],
    offsets: &'a mut [Vector],
    pub(super) positions: &'a mut [f64],
    pub(super) twists: &'a mut [Motion],
    pub(super) next: &'a mut [Kinematics],
}

impl Share<'_> {
    /// Splits off its first mechanisms.
    #[inline(always)]
    fn split(self, model: &Model, count: usize) -> (Self, Self) {
        let Self { mechanisms, movements, offsets, positions, twists, next } = self;
        let first = &model.mechanisms[mechanisms.start];
        let last = &model.mechanisms[mechanisms.start + count - 1];
        let (colliders, places) =
            (last.colliders.end - first.colliders.start, last.positions.end - first.positions.start);
        let (movements, offsets, next) =
            (movements.split_at_mut(colliders), offsets.split_at_mut(colliders), next.split_at_mut(count));
        let positions = positions.split_at_mut(places);
        let twists = twists.split_at_mut(places);
        let middle = mechanisms.start + count;
        (
            Self {
                mechanisms: mechanisms.start..middle,
                movements: movements.0,
                offsets: offsets.0,
                positions: positions.0,
                twists: twists.0,
                next: next.0,
            },
            Self {
                mechanisms: middle..mechanisms.end,
                movements: movements.1,
                offsets: offsets.1,
                positions: positions.1,
                twists: twists.1,
                next: next.1,
            },
        )
    }

    /// Calls `work` with the share of each mechanism that has degrees of freedom.
    pub(super) fn for_each(mut self, model: &Model, parallel: bool, work: &(impl Fn(&Mechanism, Share<'_>) + Sync)) {
        let count = self.mechanisms.len();
        if parallel && count > 1 && self.movements.len() + self.positions.len() >= 2 * TASK_SIZE {
            let (first, second) = self.split(model, count / 2);
            rayon::join(|| first.for_each(model, parallel, work), || second.for_each(model, parallel, work));
            return;
        }
        for mechanism in &model.mechanisms[self.mechanisms.clone()] {
            let own;
            (own, self) = self.split(model, 1);
            if mechanism.is_moving_tree() {
                work(mechanism, own);
            }
        }
    }

    /// For one mechanism: calls `finish` with each moving collider's mount and movement, once that has its velocity.
    #[inline(always)]
    pub(super) fn set_velocities(
        &mut self,
        model: &Model,
        now: &Kinematics,
        (velocities, length): (&[f64], f64),
        finish: impl Fn(&crate::model::Mount, &mut Movement, &Kinematics),
    ) {
        let mechanism = &model.mechanisms[self.mechanisms.start];
        let topology = mechanism.tree.topology();
        let own = &velocities[mechanism.dofs.clone()];
        if let ([movement], true) = (&mut *self.movements, mechanism.joints.is_empty()) {
            // One shape on one body, as most are.
            let twist = Motion::from_slice(own) * length;
            (movement.shift, movement.turn, movement.changed) = (twist.at(&self.offsets[0]), twist.angular, true);
            return finish(&model.colliders[mechanism.colliders.start].mount, movement, &self.next[0]);
        }
        // A fixed root has no twist, and no position that would leave room for one.
        let skipped = usize::from(topology.base_dofs() == 0);
        for link in skipped..topology.links() {
            let parent = topology.parent(link);
            self.twists[link - skipped] = match link {
                0 => Motion::from_slice(own) * length,
                _ if parent < skipped => now.axes()[topology.dof(link)] * (own[topology.dof(link)] * length),
                _ => {
                    self.twists[parent - skipped] + now.axes()[topology.dof(link)] * (own[topology.dof(link)] * length)
                }
            };
        }
        let movements = self.movements.iter_mut().zip(&*self.offsets);
        for (collider, (movement, offset)) in model.colliders[mechanism.colliders.clone()].iter().zip(movements) {
            if collider.moves {
                let twist = &self.twists[collider.mount.link - skipped];
                (movement.shift, movement.turn, movement.changed) = (twist.at(offset), twist.angular, true);
                finish(&collider.mount, movement, &self.next[0]);
            }
        }
    }
}

impl Frames {
    pub(super) fn new(model: &Model) -> Self {
        let blank = vec![Kinematics::default(); model.mechanisms.len()];
        let mut frames = Self {
            now: blank.clone(),
            reweighed: Reweighed::default(),
            movements: vec![Movement::still(Pose::identity()); model.colliders.len()],
            offsets: vec![Vector::zeros(); model.colliders.len()],
            positions: model.initial.positions.clone(),
            next: blank,
            shoved: Vec::new(),
            twists: vec![Motion::ZERO; model.initial.positions.len()],
        };
        (0..model.mechanisms.len()).for_each(|mechanism| frames.refresh(model, &model.initial, mechanism));
        frames.next.clone_from(&frames.now);
        frames
    }

    /// Catches up with positions that were set from outside.
    pub fn refresh(&mut self, model: &Model, state: &State, index: usize) {
        let mechanism = &model.mechanisms[index];
        dynamics::forward_kinematics(
            self.reweighed.tree(model, index),
            &state.positions[mechanism.positions.clone()],
            &mut self.now[index],
        );
        for collider in mechanism.colliders.clone() {
            let mount = &model.colliders[collider].mount;
            self.movements[collider] = Movement::still(self.now[index].poses()[mount.link] * mount.offset);
            self.movements[collider].is_absent = !mechanism.is_enabled;
        }
        // No step moves it, and each one swaps the two.
        if !mechanism.is_moving_tree() {
            self.next[index].clone_from(&self.now[index]);
        }
    }

    pub(super) fn whole(&mut self) -> (&[Kinematics], &Reweighed, Share<'_>) {
        let Self { now, reweighed, movements, offsets, positions, next, twists, .. } = self;
        (now, reweighed, Share { mechanisms: 0..now.len(), movements, offsets, positions, twists, next })
    }

    /// Starts each collider where the last sub-step left it, and expects everything to keep its velocity.
    pub(super) fn guess(&mut self, model: &Model, state: &State, interval: &Interval<'_>, threads: usize) {
        let (now, _, whole) = self.whole();
        whole.for_each(model, threads > 1, &|mechanism, mut own| {
            let index = own.mechanisms.start;
            if !interval.has(index) {
                // A link that is fixed to the world is in everyone's way.
                for (movement, collider) in own.movements.iter_mut().zip(&model.colliders[mechanism.colliders.clone()])
                {
                    (movement.is_absent, movement.changed) = (collider.moves, false);
                }
                return;
            }
            for (movement, offset) in own.movements.iter_mut().zip(&mut *own.offsets) {
                if let Some(end) = &movement.end {
                    movement.start = *end;
                }
                (movement.leeway, movement.is_rough, movement.is_absent) = (0.0, false, false);
                *offset = movement.start.translation.vector - now[index].origin();
            }
            own.set_velocities(model, &now[index], (&state.velocities, interval.length), |_, movement, _| {
                movement.end = None
            });
        });
    }
}
