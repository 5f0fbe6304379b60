//! Where everything is before a step, and where a velocity would take it.

use super::free_motion::FreeMotion;
use super::turning::{self, COARSE_TURN};
use crate::model::Mechanism;
use crate::{Model, Motion, Pose, State, Vector};
use nalgebra::Rotation3;
use std::ops::Range;
use stiction_collision::Movement;
use stiction_dynamics::{self as dynamics, Kinematics, SpatialInertia};

/// The fewest colliders and positions, together, worth handing to another thread.
const TASK_SIZE: usize = 120;

pub(crate) struct Frames {
    /// For each mechanism, always in step with the state.
    pub now: Vec<Kinematics>,
    /// For each collider: its motion, and where it starts from its tree's origin.
    pub(super) movements: Vec<Movement>,
    pub(super) offsets: Vec<Vector>,
    /// The positions and kinematics after the latest solved motion.
    pub(super) positions: Vec<f64>,
    /// After a commit, these are the kinematics from before the step.
    pub(super) next: Vec<Kinematics>,
    /// Room for each link's twist, laid out like the positions.
    twists: Vec<Motion>,
}

/// What some consecutive mechanisms own of the lists that a motion changes.
struct Share<'a> {
    mechanisms: Range<usize>,
    movements: &'a mut [Movement],
    offsets: &'a mut [Vector],
    positions: &'a mut [f64],
    twists: &'a mut [Motion],
    next: &'a mut [Kinematics],
}

impl Share<'_> {
    /// Splits off its first mechanisms.
    #[inline(always)]
    fn split(self, model: &Model, count: usize) -> (Self, Self) {
        let Self { mechanisms, movements, offsets, positions, twists, next } = self;
        let (first, last) = (&model.mechanisms[mechanisms.start], &model.mechanisms[mechanisms.start + count - 1]);
        let (colliders, places) =
            (last.colliders.end - first.colliders.start, last.positions.end - first.positions.start);
        let (movements, offsets, next) =
            (movements.split_at_mut(colliders), offsets.split_at_mut(colliders), next.split_at_mut(count));
        let (positions, twists, middle) =
            (positions.split_at_mut(places), twists.split_at_mut(places), mechanisms.start + count);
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
    fn for_each(mut self, model: &Model, parallel: bool, work: &(impl Fn(&Mechanism, Share<'_>) + Sync)) {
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

    /// For one floating robot: shifts it so that its centre of mass moves as its momentum says. A light base that
    /// whirls on a heavy link would otherwise carry that link off along its own straight line.
    #[inline]
    fn keep_center(&mut self, model: &Model, now: &Kinematics, [old, rates]: [&[f64]; 2], free: &FreeMotion) {
        let mechanism = &model.mechanisms[self.mechanisms.start];
        // The legs of a heavy base hardly move its centre.
        let turn = |rates: &[f64]| {
            turning::of_base(mechanism, rates, model.step)
                .max(0.3 * turning::largest(mechanism, now, rates, model.step))
        };
        if turn(old).max(turn(rates)) < 0.5 * COARSE_TURN {
            return;
        }
        let (topology, next) = (mechanism.tree.topology(), &self.next[0]);
        let twists = &mut self.twists[..topology.links()];
        dynamics::link_twists(topology, now.axes(), rates, twists);
        let coriolis = Vector::from_column_slice(&free.coriolis[mechanism.dofs.clone()][..3]);
        let (mut mass, mut missing) = (0.0, coriolis * ((1.0 - model.theta) * model.step * model.step));
        for ((before, after), twist) in now.inertias().iter().zip(next.inertias()).zip(twists) {
            let travel = (next.origin() - now.origin()) + after.center() - before.center();
            mass += before.mass();
            missing += before.apply(twist).linear * model.step - travel * before.mass();
        }
        self.positions.iter_mut().zip(&missing).for_each(|(position, missing)| *position += missing / mass);
        dynamics::forward_kinematics(&mechanism.tree, self.positions, &mut self.next[0]);
    }

    /// For one mechanism: calls `finish` with each moving collider's mount and movement, once that has its velocity.
    #[inline(always)]
    fn set_velocities(
        &mut self,
        model: &Model,
        now: &Kinematics,
        velocities: &[f64],
        finish: impl Fn(&crate::model::Mount, &mut Movement, &Kinematics),
    ) {
        let mechanism = &model.mechanisms[self.mechanisms.start];
        let (topology, own) = (mechanism.tree.topology(), &velocities[mechanism.dofs.clone()]);
        // A fixed root has no twist, and no position that would leave room for one.
        let skipped = usize::from(topology.base_dofs() == 0);
        for link in skipped..topology.links() {
            let parent = topology.parent(link);
            self.twists[link - skipped] = match link {
                0 => Motion::from_slice(own) * model.step,
                _ if parent < skipped => now.axes()[topology.dof(link)] * (own[topology.dof(link)] * model.step),
                _ => {
                    self.twists[parent - skipped]
                        + now.axes()[topology.dof(link)] * (own[topology.dof(link)] * model.step)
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
            movements: vec![Movement::still(Pose::identity()); model.colliders.len()],
            offsets: vec![Vector::zeros(); model.colliders.len()],
            positions: model.initial.positions.clone(),
            next: blank,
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
            &mechanism.tree,
            &state.positions[mechanism.positions.clone()],
            &mut self.now[index],
        );
        for collider in mechanism.colliders.clone() {
            let mount = &model.colliders[collider].mount;
            self.movements[collider] = Movement::still(self.now[index].poses()[mount.link] * mount.offset);
        }
    }

    fn whole(&mut self) -> (&[Kinematics], Share<'_>) {
        let Self { now, movements, offsets, positions, next, twists } = self;
        (now, Share { mechanisms: 0..now.len(), movements, offsets, positions, twists, next })
    }

    /// Starts each collider where the last step left it, and expects everything to keep its velocity.
    pub(super) fn guess(&mut self, model: &Model, state: &State, threads: usize) {
        let (now, whole) = self.whole();
        whole.for_each(model, threads > 1, &|_, mut own| {
            let now = &now[own.mechanisms.start];
            for (movement, offset) in own.movements.iter_mut().zip(&mut *own.offsets) {
                if let Some(end) = &movement.end {
                    movement.start = *end;
                }
                movement.leeway = 0.0;
                *offset = movement.start.translation.vector - now.origin();
            }
            own.set_velocities(model, now, &state.velocities, |_, movement, _| movement.end = None);
        });
    }

    /// Moves the `solved` mechanisms by `velocities`: q ⊕ h v.
    pub(super) fn advance(
        &mut self,
        model: &Model,
        state: &State,
        free: &FreeMotion,
        velocities: &[f64],
        solved: &[bool],
        threads: usize,
    ) {
        let (now, whole) = self.whole();
        whole.for_each(model, threads > 1, &|mechanism, mut own| {
            let (index, rates) = (own.mechanisms.start, &velocities[mechanism.dofs.clone()]);
            if !solved[index] {
                return own.movements.iter_mut().for_each(|movement| movement.changed = false);
            }
            own.positions.copy_from_slice(&state.positions[mechanism.positions.clone()]);
            if mechanism.is_single() {
                dynamics::integrate(
                    &mechanism.tree,
                    own.positions,
                    &mean_twist(model, rates, &free.precessions[index]).to_array(),
                    model.step,
                );
            } else {
                dynamics::integrate(&mechanism.tree, own.positions, rates, model.step);
            }
            dynamics::forward_kinematics(&mechanism.tree, own.positions, &mut own.next[0]);
            if !mechanism.is_single() && mechanism.tree.topology().base_dofs() > 0 {
                own.keep_center(model, &now[index], [&state.velocities[mechanism.dofs.clone()], rates], free);
            }
            if model.scene.has_pairs() {
                own.set_velocities(model, &now[index], velocities, |mount, movement, next| {
                    (movement.end, movement.continues) = (Some(next.poses()[mount.link] * mount.offset), true);
                });
            }
        });
    }

    /// After a step that failed: forgets its motion.
    pub(super) fn withdraw(&mut self) {
        self.movements.iter_mut().for_each(|movement| *movement = Movement::still(movement.start));
    }

    /// Makes the latest solved motion the state's. Its `shoves` go into the positions alone.
    pub(super) fn commit(
        &mut self,
        model: &Model,
        state: &mut State,
        free: &FreeMotion,
        velocities: &[f64],
        shoves: &[f64],
    ) {
        let rigid = model.flexibles.first().map_or(self.positions.len(), |first| first.positions.start);
        let (trees, nodes) = state.positions.split_at_mut(rigid);
        trees.copy_from_slice(&self.positions[..rigid]);
        // The nodes come last in both lists.
        nodes
            .iter_mut()
            .rev()
            .zip(velocities.iter().rev())
            .for_each(|(position, velocity)| *position += velocity * model.step);
        // The solve's unknown is θ v_old + (1 − θ) v_new.
        let scale = 1.0 / (1.0 - model.theta);
        state
            .velocities
            .iter_mut()
            .zip(velocities)
            .for_each(|(old, solved)| *old = (solved - model.theta * *old) * scale);
        state.velocities.iter_mut().zip(shoves).for_each(|(velocity, shove)| *velocity -= shove * scale);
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
    }
}

/// The twist that a free body moves by. The solved one holds the share 1 − θ of its gyroscopic change
/// of spin; to keep the direction of its angular momentum, it must turn by half.
#[inline]
fn mean_twist(model: &Model, solved: &[f64], precession: &Vector) -> Motion {
    Motion::from_slice(solved) - Motion::new(Vector::zeros(), precession * (0.5 - model.theta))
}
