//! [Cartesian impedance](crate::step::rows::Tasks) on the tape.

use super::free_motion::resistance;
use super::island::Row;
use super::joints::Law;
use super::null_space::NullSpace;
use super::pull::pull;
use super::screw::Screw;
use super::{CARTESIAN_INPUTS, Draft, View};
use crate::Vector;
use crate::model::tasks::Crew;
use crate::step::rows::RowOwner;
use stiction_tape::{Frame, Rotation, Scalar, Triple};

/// One controller.
#[derive(Clone, Copy, Default)]
pub(super) struct Task {
    /// Each axis's unit wrench about the tree's origin, and its law.
    pub wrenches: [Screw; 6],
    laws: [Law; 6],
    pub damping: [Scalar; 6],
    /// That of its springs.
    pub pull: Screw,
    is_saturated: bool,
}

impl Task {
    /// The wrench of some impulse along each axis.
    fn total(&self, impulse: impl Fn(usize, &Law) -> Option<Scalar>) -> Screw {
        let parts = (0..6).filter_map(|axis| Some((self.wrenches[axis], impulse(axis, &self.laws[axis])?)));
        parts.fold(Screw::default(), |sum, (wrench, impulse)| sum.add_scaled(wrench, impulse))
    }

    /// Of the axes that have no row.
    fn constant_impulse(&self) -> Screw {
        self.total(|_, law| (law.resistance.value == 0.0).then_some(law.impulse))
    }
}

fn crews<'a>(View { model, interval, .. }: View<'a>) -> impl Iterator<Item = &'a Crew> {
    model.crews.iter().filter(|crew| interval.has(crew.mechanism) && model.mechanisms[crew.mechanism].yields)
}

impl Draft {
    /// The share of a wrench that a joint bears.
    pub(super) fn on_joint(&self, View { model, .. }: View<'_>, joint: usize, wrench: Screw) -> Scalar {
        let joint = &model.joints[joint];
        self.now[joint.mechanism].axis(joint.dof - model.mechanisms[joint.mechanism].dofs.start).dot(wrench)
    }

    fn task(&self, view: View<'_>, index: usize) -> Task {
        let View { model, state, interval, free, .. } = view;
        let (task, drive) = (&model.tasks[index], &state.cartesian_drives[index]);
        let own = &self.now[task.frame.mechanism];
        let kick = free.kicks[task.frame.mechanism];
        let [target, stiffness, damping] = CARTESIAN_INPUTS.map(|first| 18 * index + first);
        // A gain of zero frees its axis, which is no small change from any other.
        let gains = |first: usize, values: [f64; 6]| -> [Scalar; 6] {
            std::array::from_fn(|axis| {
                if values[axis] > 0.0 {
                    self.causes.cartesians.scalar(first + axis, values[axis])
                } else {
                    Scalar::default()
                }
            })
        };
        let (stiffness, damping) = (gains(stiffness, drive.stiffness), gains(damping, drive.damping));

        let base = task
            .base
            .map(|base| &model.bodies[base.0].mount)
            .map_or(Frame::default(), |mount| self.now[mount.mechanism].frame(mount));
        let turned =
            Rotation { value: drive.target.rotation, turn: self.causes.cartesians.triple(target + 3, Vector::zeros()) };
        let position = base.place(self.causes.cartesians.triple(target, drive.target.translation.vector));
        let target = Frame { position, rotation: base.rotation * turned };
        let in_world = |screw: Screw| Screw {
            linear: base.rotation.apply(screw.linear),
            angular: base.rotation.apply(screw.angular),
        };
        let (velocity, feedforward) = (in_world(drive.target_velocity.into()), in_world(drive.wrench.into()));

        let mut result = Task { damping, pull: pull(&own.frame(&task.frame), &target, &stiffness), ..Task::default() };
        let arm = own.local_frame(task.frame.link, &task.frame.offset).position;
        let pushed = feedforward.add_scaled(result.pull, 1.0);
        for axis in 0..6 {
            let direction = target.rotation.apply(Vector::ith(axis % 3, 1.0));
            let along = |screw: Screw| direction.dot(if axis < 3 { screw.linear } else { screw.angular });
            let wrench =
                if axis < 3 { Screw::wrench(direction, arm, Triple::default()) } else { Screw::torque(direction) };
            let mass = || self.mobility(task.frame.mechanism, own.terms(task.frame.link, wrench)).recip();
            let damping = resistance([stiffness[axis], damping[axis]], [interval.length, kick], mass);
            let force = along(pushed).add_scaled(
                damping.add_scaled(stiffness[axis], -interval.lead(drive.follows_waypoints)),
                along(velocity),
            );
            result.wrenches[axis] = wrench;
            (result.laws[axis].impulse, result.laws[axis].resistance) = (force * kick, damping * kick);
        }
        result
    }

    pub(super) fn begin_tasks(&mut self, view: View<'_>) {
        let View { model, state, .. } = view;
        self.tasks.resize(model.tasks.len(), Task::default());
        for crew in crews(view) {
            let mut null_space = NullSpace::new(model.mechanisms[crew.mechanism].dofs.len());
            for &index in &crew.tasks {
                self.tasks[index] = self.task(view, index);
                self.fade(view, index, &mut null_space);
            }
            if crew.joints.iter().any(|&joint| state.drives[joint].is_active()) {
                self.project_posture(view, crew, &null_space);
            }
            for &index in &crew.tasks {
                let constant = self.tasks[index].constant_impulse();
                for &joint in &model.tasks[index].joints {
                    let share = self.on_joint(view, joint, constant);
                    self.drives[joint].impulse += share;
                }
            }
        }
    }

    pub(super) fn task_row(&self, view: View<'_>, index: usize, axis: usize) -> Row {
        let model = view.model;
        let Task { wrenches, laws, .. } = &self.tasks[index];
        // The reaction on its base leaves nothing for the joints above that.
        let task = &model.tasks[index];
        let law = laws[axis];
        let own = &self.now[task.frame.mechanism];
        let [tip, base] = task.links;
        let terms = own.terms(tip, wrenches[axis]).skip(own.topology().chain(base).len());
        let terms = terms.map(|(dof, factor)| (own.mechanism().dofs.start + dof, factor)).collect();
        Row { compliance: law.resistance.recip(), ..Row::new(terms, -law.impulse / law.resistance) }
    }

    /// Hands the wrenches of the crews that the last pass found saturated over to their joints' drives.
    pub(super) fn follow_tasks(&mut self, view: View<'_>) {
        let View { model, free, solve, .. } = view;
        for crew in crews(view) {
            if !solve.tasks.saturated[crew.tasks[0]] || self.tasks[crew.tasks[0]].is_saturated {
                continue;
            }
            let impulses = &self.solved[crew.mechanism].impulses;
            let of =
                |owner: RowOwner| -> Scalar { impulses.iter().filter(|own| own.0 == owner).map(|own| own.1).sum() };
            let wrenches = |&index: &usize| {
                let solved = self.tasks[index]
                    .total(|axis, law| (law.resistance.value > 0.0).then(|| of(RowOwner::Task(index, axis))));
                (index, [self.tasks[index].constant_impulse(), solved])
            };
            let wrenches = Vec::from_iter(crew.tasks.iter().map(wrenches));
            let borne = |&joint: &usize| {
                let own = || wrenches.iter().filter(|(task, _)| model.tasks[*task].joints.contains(&joint));
                [0, 1].map(|kind| own().map(|(_, both)| self.on_joint(view, joint, both[kind])).sum::<Scalar>())
            };
            let borne = Vec::from_iter(crew.joints.iter().map(borne));

            let mut scale = Scalar::from(1.0);
            for (&index, &[constant, solved]) in crew.joints.iter().zip(&borne) {
                let joint = &model.joints[index];
                let drive = &self.drives[index];
                let before = self.free.velocities[model.joints[index].dof];
                let total = drive.at(self.velocities[joint.dof]) + solved + of(RowOwner::Limiter(index));
                let sign = total.value.signum();
                let mut limit = Scalar::from(solve.joints.in_play[index].bound);
                if joint.stall_effort.is_finite() {
                    let effort = joint.effort_at(before.value * sign);
                    let slope = if effort > 0.0 { -sign * joint.stall_effort / joint.velocity_limit } else { 0.0 };
                    limit = limit.min(before.map(effort, slope) * free.kicks[crew.mechanism]);
                }
                if total.value.abs() > limit.value {
                    let room = limit.add_scaled(drive.at(before) - constant, -sign);
                    scale = scale.min(if room.value > 0.0 {
                        room / (room + total.abs() - limit)
                    } else {
                        Scalar::default()
                    });
                }
            }
            for (&joint, &[constant, solved]) in crew.joints.iter().zip(&borne) {
                let drive = &mut self.drives[joint];
                let bound = solve.joints.in_play[joint].bound;
                drive.impulse += (constant + solved) * scale - constant;
                if drive.resistance.value == 0.0 {
                    drive.impulse = drive.impulse.clamp([-bound, bound]);
                }
            }
            crew.tasks.iter().for_each(|&task| self.tasks[task].is_saturated = true);
        }
    }
}
