//! Cartesian impedance within a step.
//!
//! Each axis of the target frame is a compliant row on the robot's own joints. An effort limit bounds
//! a sum of such rows and the joint's drive, which no single row can say. So the sums are checked after
//! the solve. If one is too large, the solved wrench is scaled down and handed to the joints' drives
//! as a constant, and the step is solved again under their own exact bounds.

pub(super) mod null_space;
pub(super) mod singularity;

use super::joints::{DriveLaw, Joints};
use super::pull::pull;
use crate::model::tasks::{Crew, Task};
use crate::state::JointRow;
use crate::step::free_motion::FreeMotion;
use crate::step::interval::Interval;
use crate::step::rework::Rework;
use crate::{CartesianDrive, Force, Model, Motion, State, Vector};
use null_space::NullSpace;
use stiction_dynamics::Kinematics;
use stiction_solver::{Handle, Row, Side};

/// A feed-forward wrench has no part along an axis if that is below this share of it.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy, Default)]
pub(crate) struct Axis {
    /// A unit force or torque at the controlled point, about the tree's reference point.
    pub wrench: Force,
    pub law: DriveLaw,
    /// With neither gains nor a force it is no part of the task, so the posture may use it.
    pub is_active: bool,
}

impl Axis {
    /// Without gains it is a constant force, which needs no row.
    pub fn is_row(&self) -> bool {
        self.law.resistance > 0.0
    }
}

/// One entry for each Cartesian controller.
#[derive(Default)]
pub(crate) struct Tasks {
    /// Of each axis's row.
    pub impulses: Vec<[f64; 6]>,
    pub axes: Vec<[Axis; 6]>,
    /// Whether the joints' drives have taken its wrench over.
    pub saturated: Vec<bool>,
    null_space: NullSpace,
}

/// `drive` is in the world, and `pull` is that of its springs.
fn axes(
    (model, now): (&Model, &[Kinematics]),
    task: &Task,
    (drive, pull): (&CartesianDrive, &Force),
    interval: &Interval<'_>,
    free: &mut FreeMotion,
) -> [Axis; 6] {
    let kinematics = &now[task.frame.mechanism];
    let kick = free.kicks[task.frame.mechanism];
    let arm = (kinematics.poses()[task.frame.link] * task.frame.offset).translation.vector - kinematics.origin();
    let least = ROUNDING * (drive.wrench.linear.norm() + drive.wrench.angular.norm());
    std::array::from_fn(|index| {
        let direction = drive.target.rotation * Vector::ith(index % 3, 1.0);
        let (unit, wrench) = if index < 3 {
            (Motion::new(direction, Vector::zeros()), Force::at(direction, &arm))
        } else {
            (Motion::new(Vector::zeros(), direction), Force::new(Vector::zeros(), direction))
        };
        let mass = || 1.0 / free.apparent.mobility_along(model, now, [task.frame.mechanism, task.frame.link], &wrench);
        let stiffness = drive.stiffness[index];
        let feedforward = unit.dot(&drive.wrench);
        let damping = interval.resistance([stiffness, drive.damping[index]], kick, mass);
        // λ/τ = f + k e + D (v* − u), with the target taken back to the start of the sub-step.
        let speed = drive.target_velocity.dot(&Force::new(unit.linear, unit.angular));
        let force =
            feedforward + unit.dot(pull) + (damping - stiffness * interval.lead(drive.follows_waypoints)) * speed;
        let law = DriveLaw { impulse: kick * force, resistance: kick * damping, exact: None };
        Axis { wrench, law, is_active: damping > 0.0 || feedforward.abs() > least }
    })
}

/// The share of a wrench, about the tree's reference point, that a joint bears.
pub(super) fn on_joint(model: &Model, now: &[Kinematics], joint: usize, wrench: &Force) -> f64 {
    let joint = &model.joints[joint];
    now[joint.mechanism].axes()[joint.dof - model.mechanisms[joint.mechanism].dofs.start].dot(wrench)
}

/// The crews of the robots that take part.
fn members<'a>(model: &'a Model, interval: &'a Interval<'_>) -> impl Iterator<Item = &'a Crew> {
    model.crews.iter().filter(|crew| interval.has(crew.mechanism) && model.mechanisms[crew.mechanism].yields)
}

impl Tasks {
    /// Sets up the rows, and amends the drives of the joints that serve them.
    pub fn begin(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        now: &[Kinematics],
        free: &mut FreeMotion,
        joints: &mut Joints,
    ) {
        self.impulses.clone_from(&state.cartesian_impulses);
        self.saturated.clear();
        self.saturated.resize(model.tasks.len(), false);
        self.axes.resize(model.tasks.len(), Default::default());
        for crew in members(model, interval) {
            let kick = free.kicks[crew.mechanism];
            self.null_space.begin(model, crew);
            for (index, task) in crew.tasks.iter().map(|&index| (index, &model.tasks[index])) {
                self.impulses[index].iter_mut().for_each(|impulse| *impulse *= kick / model.step);
                let pose = |mount: &crate::model::Mount| now[mount.mechanism].poses()[mount.link] * mount.offset;
                let given = state.cartesian_drives[index];
                let drive = task.base.map_or(given, |base| given.seen_from(&pose(&model.bodies[base.0].mount)));
                let pull = pull(&pose(&task.frame), &drive);
                self.axes[index] = axes((model, now), task, (&drive, &pull), interval, free);
                let regularity = singularity::regularity(model, task, &self.axes[index], now, &state.positions);
                for &joint in task.joints.iter().filter(|_| regularity < 1.0) {
                    let own = (task, &drive, &self.axes[index]);
                    let damping = singularity::damping((model, now), own, joint, (&pull, interval.length));
                    joints.drives[joint].resistance += self.null_space.fade(model, joint, regularity, kick * damping);
                }
            }
            if crew.joints.iter().any(|&joint| state.drives[joint].is_active()) {
                self.null_space.project_posture((model, state), crew, &self.axes, (now, free), joints);
            }
            for &index in &crew.tasks {
                let constant = self.constant_impulse(index);
                for &joint in &model.tasks[index].joints {
                    joints.drives[joint].impulse += on_joint(model, now, joint, &constant);
                    (joints.in_play[joint].effort, joints.in_play[joint].shared) = (false, true);
                }
            }
        }
    }

    /// Of the axes that have no row.
    fn constant_impulse(&self, task: usize) -> Force {
        let constants = self.axes[task].iter().filter(|axis| !axis.is_row());
        constants.fold(Force::ZERO, |sum, axis| sum + axis.wrench * axis.law.impulse)
    }

    /// Of the axes that have one.
    fn solved_impulse(&self, task: usize) -> Force {
        let rows = self.axes[task].iter().zip(self.impulses[task]).filter(|(axis, _)| axis.is_row());
        rows.fold(Force::ZERO, |sum, (axis, impulse)| sum + axis.wrench * impulse)
    }

    /// Calls `add` with each of a controller's axes that has a row, and the row.
    pub fn rows(&self, model: &Model, index: usize, handle: Handle, mut add: impl FnMut(usize, Row)) {
        let Task { links: [tip, base], frame, .. } = &model.tasks[index];
        let base_moves = !model.mechanisms[frame.mechanism].tree.topology().chain(*base).is_empty();
        for (number, axis) in
            self.axes[index].iter().enumerate().filter(|(_, axis)| axis.is_row() && !self.saturated[index])
        {
            // The reaction on the base leaves nothing for the joints above it, or for a floating root.
            let reaction = if base_moves { Side::Wrench(handle.port(*base), -axis.wrench) } else { Side::Ground };
            let row = Row::new(
                [Side::Wrench(handle.port(*tip), axis.wrench), reaction],
                -axis.law.impulse / axis.law.resistance,
            );
            add(number, row.compliant(1.0 / axis.law.resistance));
        }
    }

    /// What a joint bears of a crew's constant and of its solved impulses.
    fn borne(&self, (model, now): (&Model, &[Kinematics]), crew: &Crew, joint: usize) -> [f64; 2] {
        let own = crew.tasks.iter().filter(|&&task| model.tasks[task].joints.contains(&joint));
        own.fold([0.0; 2], |[constant, solved], &task| {
            let share = |impulse: Force| on_joint(model, now, joint, &impulse);
            [constant + share(self.constant_impulse(task)), solved + share(self.solved_impulse(task))]
        })
    }

    /// Scales down the wrenches of each crew that ask more of a motor than it has at the solved `velocities`.
    pub fn check(
        &mut self,
        (model, interval): (&Model, &Interval<'_>),
        now: &[Kinematics],
        free: &FreeMotion,
        velocities: &[f64],
        joints: &mut Joints,
        rework: &mut Rework,
    ) {
        for crew in members(model, interval) {
            if self.saturated[crew.tasks[0]] {
                continue;
            }
            let kick = free.kicks[crew.mechanism];
            let mut scale = None::<f64>;
            let mut is_limited = false;
            for &index in &crew.joints {
                let joint = &model.joints[index];
                let drive = &joints.drives[index];
                let in_play = &mut joints.in_play[index];
                let [constant, solved] = self.borne((model, now), crew, index);
                let velocity = velocities[joint.dof];
                let limiter = if in_play.speed { joints.limiters[index] } else { 0.0 };
                // A joint's impulse is close to linear in the scale, from `idle` at 0 to `total` at 1.
                let idle = drive.at(free.velocities[joint.dof]) - constant;
                let total = drive.at(velocity) + solved + limiter;
                let mut limit = in_play.bound;
                if joint.stall_effort.is_finite() {
                    limit = limit.min(kick * joint.effort_at(free.velocities[joint.dof] * total.signum()));
                }
                let is_too_fast = joint.is_too_fast(total, velocity, kick);
                if is_too_fast && joint.stall_effort.is_infinite() {
                    is_limited |= !std::mem::replace(&mut in_play.speed, true);
                }
                let room = limit - idle * total.signum();
                let allowed = match total.abs() > limit {
                    true => Some(if room > 0.0 { room / (room + total.abs() - limit) } else { 0.0 }),
                    // A limiter that brakes, or a curve that is crossed: the joint's own rows know better.
                    false => (limiter * total > 0.0 || (is_too_fast && joint.stall_effort.is_finite())).then_some(1.0),
                };
                scale = scale.into_iter().chain(allowed).reduce(f64::min);
            }
            if is_limited || scale.is_some() {
                rework.ask(crew.mechanism);
            }
            let Some(scale) = scale.filter(|_| !is_limited) else { continue };
            for &joint in &crew.joints {
                let [constant, solved] = self.borne((model, now), crew, joint);
                let (drive, in_play) = (&mut joints.drives[joint], &mut joints.in_play[joint]);
                drive.impulse += (constant + solved) * scale - constant;
                if drive.resistance == 0.0 {
                    drive.impulse = drive.impulse.clamp(-in_play.bound, in_play.bound);
                }
                (in_play.shared, in_play.effort) = (false, in_play.speed);
            }
            crew.tasks.iter().for_each(|&task| self.saturated[task] = true);
        }
    }

    /// Keeps the rows' impulses, and counts them in those of the joints' drives.
    pub fn accept(
        &self,
        model: &Model,
        state: &mut State,
        interval: &Interval<'_>,
        now: &[Kinematics],
        free: &FreeMotion,
    ) {
        for &index in members(model, interval).flat_map(|crew| &crew.tasks) {
            let task = &model.tasks[index];
            let scale = model.step / free.kicks[task.frame.mechanism];
            state.cartesian_impulses[index] = self.impulses[index].map(|impulse| impulse * scale);
            let solved = self.solved_impulse(index) * scale;
            for &joint in task.joints.iter().filter(|_| !self.saturated[index]) {
                state.joint_impulses[joint][JointRow::Drive as usize] += on_joint(model, now, joint, &solved);
            }
        }
    }
}
