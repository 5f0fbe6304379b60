//! The [joints' drives and bounds](crate::step::rows::Joints) on the tape.

use super::free_motion::resistance;
use super::island::Row;
use super::{Draft, JointInput, View};
use crate::state::JointRow;
use crate::step::rows::{recovery, room};
use crate::step::tolerances::{RECOVERY, RECOVERY_SPEED, RECOVERY_SPIN};
use crate::{DriveMode, Vector};
use nalgebra::Rotation3;
use stiction_tape::{Rotation, Scalar, Triple};

/// A drive's impulse at the solved velocity u is `impulse` − `resistance` · u.
#[derive(Clone, Copy, Default)]
pub(super) struct Law {
    pub impulse: Scalar,
    pub resistance: Scalar,
    /// Instead: the velocity to hold.
    velocity: Scalar,
}

impl Law {
    pub fn at(&self, velocity: impl Into<Scalar>) -> Scalar {
        self.impulse - self.resistance * velocity
    }
}

impl Draft {
    /// The rotation of the ball joint that has this first axis.
    pub(super) fn ball(&self, View { model, state, .. }: View<'_>, first: usize) -> Rotation {
        let joint = &model.joints[first];
        let value = Rotation3::new(Vector::from_column_slice(&state.positions[joint.position..][..3]));
        Rotation { value, turn: Triple::of(&self.before.positions[joint.dof..]).transformed(value.matrix()) }
    }

    /// A joint's number among the state's positions.
    pub(super) fn joint_position(&self, view: View<'_>, index: usize) -> Scalar {
        let joint = &view.model.joints[index];
        let own = joint
            .ball_axis
            .map_or(self.before.positions[joint.dof], |axis| self.ball(view, index - axis).vector().parts()[axis]);
        own.at(view.state.positions[joint.position])
    }

    /// As [`JointData::error`](crate::model::JointData::error).
    pub(super) fn joint_error(&self, view: View<'_>, index: usize, target: impl Fn(usize) -> Scalar) -> Scalar {
        let Some(axis) = view.model.joints[index].ball_axis else {
            return target(index) - self.joint_position(view, index);
        };
        let wanted = Rotation::by(Triple::of(&[0, 1, 2].map(|own| target(index - axis + own))));
        (self.ball(view, index - axis).inverse() * wanted).vector().parts()[axis]
    }

    /// A length at its `value` as a row sees it, which is one of `ends` within a band about that.
    pub(super) fn leveled(&self, length: Scalar, value: f64, ends: &[f64]) -> Scalar {
        match (ends.contains(&value), self.options.literal) {
            (false, _) => length,
            (true, false) => length.at(value).lenient(),
            (true, true) => value.into(),
        }
    }

    /// The [`recovery`] from an excess, up to the distance `most`.
    pub(super) fn recovery(excess: Scalar, most: f64) -> Scalar {
        let value = recovery(excess.value, most);
        let slope = [1.0, RECOVERY].into_iter().find(|slope| value == slope * excess.value);
        excess.map(value, slope.unwrap_or(0.0))
    }

    pub(super) fn begin_drives(&mut self, view: View<'_>) {
        let View { model, state, interval, free, .. } = view;
        self.drives.resize(model.joints.len(), Law::default());
        let robots = model.robots.iter().filter(|&&robot| interval.has(robot));
        for index in robots.flat_map(|&robot| model.mechanisms[robot].joints.clone()) {
            let (joint, drive) = (&model.joints[index], &state.drives[index]);
            let kick = free.kicks[joint.mechanism];
            let lead = interval.lead(drive.follows_waypoints);
            let input = |kind: JointInput, value: f64| self.causes.drives(kind).scalar(index, value);
            let speed = input(JointInput::TargetVelocity, drive.target_velocity);
            let error = || {
                self.joint_error(view, index, |own| {
                    self.causes.drives(JointInput::Target).scalar(own, state.drives[own].target)
                })
            };

            self.drives[index] = if drive.is_exact() {
                let mut velocity = if drive.mode == DriveMode::Prescribed { error() / lead } else { speed };
                if drive.mode == DriveMode::Prescribed || joint.effort.is_infinite() {
                    let position = self.joint_position(view, index);
                    let [below, above] = joint.range.map(|end| (-position + end) / interval.length);
                    velocity = velocity.max(below.min(0.0)).min(above.max(0.0));
                }
                Law { velocity, ..Law::default() }
            } else {
                let [stiffness, damping] = drive.gains();
                let stiffness = if drive.mode == DriveMode::Impedance {
                    input(JointInput::Stiffness, stiffness)
                } else {
                    stiffness.into()
                };
                let damping =
                    if drive.mode == DriveMode::Torque { damping.into() } else { input(JointInput::Damping, damping) };
                let damping =
                    resistance([stiffness, damping], [interval.length, kick], || self.apparent_mass(view, index));
                let force = self.free.feedforward[joint.dof]
                    .add_scaled(error().add_scaled(speed, -lead), stiffness)
                    .add_scaled(speed, damping);
                let force = if damping.value > 0.0 { force } else { force.clamp([-joint.effort, joint.effort]) };
                Law { impulse: force * kick, resistance: damping * kick, ..Law::default() }
            };
        }
    }

    /// The row of a joint of some kind; of a motor with a speed limit, the one of this number.
    pub(super) fn joint_row(&self, view: View<'_>, index: usize, kind: JointRow, number: usize) -> Option<Row> {
        let View { model, solve, .. } = view;
        let length = view.interval.length;
        let (joint, law) = (&model.joints[index], &self.drives[index]);
        let alone = |sign: f64, bias: Scalar| Row::new(vec![(joint.dof, sign.into())], bias);
        Some(match kind {
            JointRow::Drive if solve.joints.in_play[index].speed => return self.motor_rows(view, index).nth(number),
            JointRow::Drive if solve.joints.drives[index].exact.is_some() => alone(1.0, -law.velocity),
            JointRow::Drive => Row { compliance: law.resistance.recip(), ..alone(1.0, -law.impulse / law.resistance) },
            JointRow::Friction => alone(1.0, Scalar::default()),
            JointRow::Coupling => {
                let coupling = joint.coupling?;
                let error = self
                    .joint_position(view, index)
                    .add_scaled(self.joint_position(view, coupling.leader), -coupling.multiplier);
                let terms =
                    vec![(joint.dof, 1.0.into()), (model.joints[coupling.leader].dof, (-coupling.multiplier).into())];
                Row::new(terms, (error - coupling.offset) * (RECOVERY / length))
            }
            JointRow::Lower | JointRow::Upper => {
                let (side, sign) = if let JointRow::Lower = kind { (0, 1.0) } else { (1, -1.0) };
                let clearance = (self.joint_position(view, index) - joint.range[side]) * sign;
                let clearance = self.leveled(clearance, room(clearance.value), &[0.0]);
                let most = length * if joint.slides { RECOVERY_SPEED } else { RECOVERY_SPIN };
                alone(sign, if clearance.value > 0.0 { clearance } else { -Self::recovery(-clearance, most) } / length)
            }
        })
    }

    /// As [`motor::pieces`](crate::step::rows), in both directions.
    fn motor_rows(&self, View { model, free, solve, .. }: View<'_>, index: usize) -> impl Iterator<Item = Row> {
        let joint = &model.joints[index];
        let law = self.drives[index];
        let bound = solve.joints.in_play[index].bound;
        let is_exact = solve.joints.drives[index].exact.is_some();
        let curve = [joint.velocity_limit, joint.velocity_limit / (free.kicks[joint.mechanism] * joint.stall_effort)]
            .map(Scalar::from);
        [1.0, -1.0].into_iter().flat_map(move |sign: f64| {
            let (demand, top) = match is_exact {
                true => ([law.velocity * sign, Scalar::default()], bound.into()),
                false if law.resistance.value > 0.0 => {
                    ([law.impulse * sign / law.resistance, law.resistance.recip()], bound.into())
                }
                false => (curve, (law.impulse * sign).clamp([0.0, bound])),
            };
            let [first, second] = if demand[0].value < curve[0].value { [demand, curve] } else { [curve, demand] };
            let crossing = if second[1].value > first[1].value {
                ((second[0] - first[0]) / (second[1] - first[1])).min(top)
            } else {
                top
            };
            let pieces = [(first, Scalar::default(), crossing), (second, crossing, top)];
            pieces.into_iter().filter(|(_, from, to)| to.value > from.value).map(
                move |([velocity, compliance], from, to)| {
                    let mut bounds = [Scalar::default(); 2];
                    bounds[usize::from(sign > 0.0)] = (to - from) * sign;
                    Row {
                        compliance,
                        bounds,
                        ..Row::new(vec![(joint.dof, 1.0.into())], (compliance * from - velocity) * sign)
                    }
                },
            )
        })
    }
}
