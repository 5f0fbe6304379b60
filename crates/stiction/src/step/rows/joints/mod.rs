//! Each joint's drive, and which of its bounds a sub-step has to reckon with.
//!
//! A bound that is far away costs a row and changes nothing. So it is left out, checked after the
//! solve, and brought into play if it was crossed. A drive within its effort limit is linear in the
//! velocity, and until then is simply part of A and b.

mod motor;

use super::{Pass, RowOwner, recovery, room};
use crate::model::JointData;
use crate::state::{JointImpulses, JointRow};
use crate::step::free_motion::FreeMotion;
use crate::step::interval::Interval;
use crate::step::rework::Rework;
use crate::step::tolerances::{
    EFFORT_SHARE, LIMIT_ANGLE, LIMIT_DISTANCE, LIMIT_LOOKAHEAD, NOISE, RECOVERY, RECOVERY_SPEED, RECOVERY_SPIN,
    SPEED_SHARE,
};
use crate::{Drive, DriveMode, Model, State};
use stiction_dynamics::Kinematics;
use stiction_solver::{Handle, Row, Side};

/// A drive's impulse at the solved velocity v is `impulse` − `resistance` · v.
#[derive(Clone, Copy, Default)]
pub(crate) struct DriveLaw {
    pub impulse: f64,
    pub resistance: f64,
    /// Instead: the velocity to hold, and the largest impulse for that.
    pub exact: Option<[f64; 2]>,
}

impl DriveLaw {
    #[inline]
    pub fn at(&self, velocity: f64) -> f64 {
        self.impulse - self.resistance * velocity
    }

    #[inline]
    fn is_irresistible(&self) -> bool {
        self.exact.is_some_and(|[_, bound]| bound == f64::INFINITY)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct InPlay {
    /// The lower and the upper limit.
    pub limits: [bool; 2],
    pub effort: bool,
    pub speed: bool,
    /// Whether Cartesian rows load the joint too. Their controller then watches its effort limit.
    pub shared: bool,
    /// The largest impulse of its motor.
    pub bound: f64,
}

/// One entry for each joint.
#[derive(Default)]
pub(crate) struct Joints {
    pub drives: Vec<DriveLaw>,
    pub in_play: Vec<InPlay>,
    /// Those of this kick.
    pub impulses: Vec<JointImpulses>,
    /// What the speed limit takes off the effort of a shared joint.
    pub limiters: Vec<f64>,
}

/// The distances to a joint's lower and upper limit.
#[inline]
fn clearances(joint: &JointData, position: f64) -> [f64; 2] {
    [position - joint.range[0], joint.range[1] - position]
}

/// For a drive that sets its joint's motion. With no bound on its effort it would crush the joint's limits, so it stops at them.
fn exact_law(
    interval: &Interval<'_>,
    joint: &JointData,
    drive: &Drive,
    [position, error]: [f64; 2],
    bound: f64,
) -> DriveLaw {
    let (velocity, bound) = match drive.mode {
        DriveMode::Prescribed => (error / interval.lead(drive.follows_waypoints), f64::INFINITY),
        _ => (drive.target_velocity, bound),
    };
    let [below, above] = clearances(joint, position)
        .map(|room| if bound.is_finite() { f64::INFINITY } else { room.max(0.0) / interval.length });
    DriveLaw { exact: Some([velocity.clamp(-below, above), bound]), ..DriveLaw::default() }
}

/// The joints of the robots that take part.
fn members<'a>(model: &'a Model, interval: &'a Interval<'_>) -> impl Iterator<Item = (usize, &'a JointData)> {
    let robots = model.robots.iter().filter(|&&robot| interval.has(robot));
    robots.flat_map(|&robot| model.mechanisms[robot].joints.clone()).map(|index| (index, &model.joints[index]))
}

impl Joints {
    pub fn begin(
        &mut self,
        model: &Model,
        state: &State,
        interval: &Interval<'_>,
        now: &[Kinematics],
        free: &mut FreeMotion,
    ) {
        self.impulses.clone_from(&state.joint_impulses);
        self.drives.resize(model.joints.len(), DriveLaw::default());
        self.in_play.resize(model.joints.len(), InPlay::default());
        self.limiters.resize(model.joints.len(), 0.0);
        for (index, joint) in members(model, interval) {
            let drive = &state.drives[index];
            let kick = free.kicks[joint.mechanism];
            let position = state.positions[joint.position];
            let velocity = state.velocities[joint.dof];
            let bound = kick * joint.effort;
            if kick != model.step {
                self.impulses[index].iter_mut().for_each(|impulse| *impulse *= kick / model.step);
            }
            let error = joint.error(index, &state.positions, |own| state.drives[own].target);
            let law = if drive.is_exact() {
                exact_law(interval, joint, drive, [position, error], bound)
            } else {
                // λ/τ = f + k (q* − q) + D (v* − u), with q* taken back to the start of the sub-step.
                let gains = drive.gains();
                let damping = interval.resistance(gains, kick, || free.apparent.of_joint(model, now, index));
                let stretch = error - interval.lead(drive.follows_waypoints) * drive.target_velocity;
                let impulse =
                    kick * (free.feedforward[joint.dof] + gains[0] * stretch + damping * drive.target_velocity);
                let impulse = if damping > 0.0 { impulse } else { impulse.clamp(-bound, bound) };
                DriveLaw { impulse, resistance: kick * damping, exact: None }
            };

            let travel = LIMIT_LOOKAHEAD * interval.length * velocity;
            let margin = if joint.slides { LIMIT_DISTANCE } else { LIMIT_ANGLE };
            let [below, above] = clearances(joint, position);
            let yields = !law.is_irresistible();
            let is_strained = self.impulses[index][JointRow::Drive as usize].abs() > EFFORT_SHARE * bound
                || law.at(velocity).abs() > bound;
            let speed = joint.velocity_limit.is_finite()
                && drive.mode != DriveMode::Prescribed
                && (law.exact.is_some()
                    || velocity.abs() > SPEED_SHARE * joint.velocity_limit
                    || joint.is_too_fast(law.at(velocity), velocity, kick));
            self.drives[index] = law;
            self.in_play[index] = InPlay {
                limits: [yields && below + travel.min(0.0) < margin, yields && above - travel.max(0.0) < margin],
                effort: law.exact.is_some() || speed || (law.resistance > 0.0 && is_strained),
                speed,
                shared: false,
                bound,
            };
        }
    }

    /// Calls `add` with each row of a joint, its owner and its guess. Returns how far they bring it back into its range, or to its leader.
    #[inline]
    pub fn rows(&self, pass: &Pass<'_>, index: usize, handle: Handle, mut push: impl FnMut(Row, RowOwner, f64)) -> f64 {
        let Pass { model, state, .. } = pass;
        let in_play = &self.in_play[index];
        let drive = &self.drives[index];
        let joint = &model.joints[index];
        let length = pass.interval.length;
        let dof = |joint: &JointData| handle.dof(joint.dof - model.mechanisms[joint.mechanism].dofs.start);
        let alone = |sign: f64| [Side::Joint(dof(joint), sign), Side::Ground];
        let position = state.positions[joint.position];
        let mut correction = 0.0_f64;

        if in_play.speed {
            self.speed_rows(pass, index, alone(1.0), &mut push);
        }
        let mut add = |kind, row| push(row, RowOwner::Joint(index, kind), self.impulses[index][kind as usize]);
        if let Some([velocity, bound]) = drive.exact.filter(|_| !in_play.speed) {
            add(JointRow::Drive, Row::new(alone(1.0), -velocity).between(-bound, bound));
        } else if in_play.effort && !in_play.speed {
            let row = Row::new(alone(1.0), -drive.impulse / drive.resistance).compliant(1.0 / drive.resistance);
            add(JointRow::Drive, row.between(-in_play.bound, in_play.bound));
        }
        if joint.friction > 0.0 {
            let bound = pass.free.kicks[joint.mechanism] * joint.friction;
            add(JointRow::Friction, Row::new(alone(1.0), 0.0).between(-bound, bound));
        }
        if let Some(coupling) = joint.coupling {
            let leader = &model.joints[coupling.leader];
            let error = position - coupling.multiplier * state.positions[leader.position] - coupling.offset;
            let sides = [Side::Joint(dof(joint), 1.0), Side::Joint(dof(leader), -coupling.multiplier)];
            correction = RECOVERY * error.abs();
            add(JointRow::Coupling, Row::new(sides, RECOVERY * error / length));
        }
        for (side, (kind, sign)) in [(JointRow::Lower, 1.0), (JointRow::Upper, -1.0)].into_iter().enumerate() {
            if in_play.limits[side] {
                // The clearance may close within the sub-step, and a joint beyond its limit comes back gently.
                let clearance = room(clearances(joint, position)[side]);
                let speed = if joint.slides { RECOVERY_SPEED } else { RECOVERY_SPIN };
                let recovery = recovery((-clearance).max(0.0), speed * length);
                correction = correction.max(recovery);
                add(kind, Row::new(alone(sign), (clearance.max(0.0) - recovery) / length).between(0.0, f64::INFINITY));
            }
        }
        if correction > NOISE { correction } else { 0.0 }
    }

    /// A drive with its speed limit. A shared joint's drive is elsewhere, so its rows only take effort off.
    fn speed_rows(&self, pass: &Pass<'_>, index: usize, sides: [Side; 2], add: &mut impl FnMut(Row, RowOwner, f64)) {
        let joint = &pass.model.joints[index];
        let in_play = &self.in_play[index];
        let kick = pass.free.kicks[joint.mechanism];
        let last = self.impulses[index][JointRow::Drive as usize];
        for sign in [1.0, -1.0] {
            let towards = |row: Row, width: f64| row.between((sign * width).min(0.0), (sign * width).max(0.0));
            if in_play.shared {
                add(
                    towards(Row::new(sides, sign * joint.velocity_limit), f64::INFINITY),
                    RowOwner::Limiter(index),
                    0.0,
                );
                continue;
            }
            for piece in motor::pieces(joint, &self.drives[index], [kick, in_play.bound], sign) {
                let row = towards(Row::new(sides, -sign * piece.start).compliant(piece.compliance), piece.width);
                let guess = sign * (sign * last - piece.from).clamp(0.0, piece.width);
                add(row, RowOwner::Joint(index, JointRow::Drive), guess);
            }
        }
    }

    /// Whether a motor gave it any effort: its own, its leader's, an actuator, or a Cartesian controller.
    pub fn is_driven(&self, model: &Model, joint: usize) -> bool {
        let leader = model.joints[joint].coupling.map_or(joint, |coupling| coupling.leader);
        [joint, leader].iter().any(|&own| {
            self.impulses[own][JointRow::Drive as usize] != 0.0
                || self.in_play[own].shared
                || !model.joints[own].actuators.is_empty()
        })
    }

    /// Brings into play the bounds that a solved motion crosses.
    pub fn check(
        &mut self,
        model: &Model,
        interval: &Interval<'_>,
        positions: &[f64],
        (velocities, kicks): (&[f64], &[f64]),
        rework: &mut Rework,
    ) {
        for (index, joint) in members(model, interval) {
            let drive = &self.drives[index];
            let in_play = &mut self.in_play[index];
            let mut bring = |flag: &mut bool, crossed: bool| {
                if crossed && !std::mem::replace(flag, true) {
                    rework.ask(joint.mechanism);
                }
            };
            for (flag, clearance) in in_play.limits.iter_mut().zip(clearances(joint, positions[joint.position])) {
                bring(flag, clearance < 0.0 && !drive.is_irresistible());
            }
            if !in_play.effort {
                let impulse = drive.at(velocities[joint.dof]);
                let limiter = if in_play.shared && in_play.speed { self.limiters[index] } else { 0.0 };
                self.impulses[index][JointRow::Drive as usize] = impulse + limiter;
                let bounded = drive.resistance > 0.0 && !in_play.shared;
                bring(&mut in_play.effort, bounded && impulse.abs() > in_play.bound);
            }
            if joint.velocity_limit.is_finite() && !in_play.shared && drive.exact.is_none() {
                let impulse = self.impulses[index][JointRow::Drive as usize];
                bring(&mut in_play.speed, joint.is_too_fast(impulse, velocities[joint.dof], kicks[joint.mechanism]));
                in_play.effort |= in_play.speed;
            }
        }
    }

    pub fn accept(&self, model: &Model, state: &mut State, interval: &Interval<'_>, free: &FreeMotion) {
        for &robot in model.robots.iter().filter(|&&robot| interval.has(robot)) {
            let joints = model.mechanisms[robot].joints.clone();
            let scale = model.step / free.kicks[robot];
            let stored = state.joint_impulses[joints.clone()].as_flattened_mut().iter_mut();
            stored.zip(self.impulses[joints].as_flattened()).for_each(|(stored, solved)| *stored = solved * scale);
        }
    }
}
