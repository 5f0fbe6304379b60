//! Control of each joint by itself.

use super::Member;
use super::gains::joint_inertias;
use crate::builder::limits::{not_negative, positive};
use crate::builder::per_joint::{has_motor, names_joint};
use crate::error::require;
use crate::model::plan::{Plan, Wave};
use crate::{DriveMode, Error, Model, PerJoint};

/// Rounding a delay by more than this share of it is worth a warning.
const DELAY_ROUNDING: f64 = 0.01;

/// A [`Drive`](crate::Drive) at each joint. Its command is `target`, or the waypoints from there, plus
/// `rate` · t + `amplitude` (sin(2π `frequency` t + `phase`) − sin `phase`).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointControl {
    /// Impedance by default. Joints that mimic another, and floating joints, have no drive unless they are named.
    pub mode: DriveMode,
    /// The joints that have another mode, by name.
    pub modes: Vec<(String, DriveMode)>,
    /// Zero by default.
    pub stiffness: PerJoint,
    /// Zero by default.
    pub damping: PerJoint,
    /// Chooses the gains that are not given from the inertia I that each joint moves at the start: with
    /// this ω, in rad/s, the stiffness is ω² I, and the damping is critical.
    pub bandwidth: Option<f64>,
    /// Whether the drives also carry the weight of the robot, and of any mounted on it. By default they
    /// do on a fixed base, except in torque mode.
    pub gravity_compensation: Option<bool>,
    /// A position, a velocity or a torque, by the joint's mode. By default the start position, or zero.
    pub target: PerJoint,
    /// A constant force or torque; zero by default.
    pub feedforward: PerJoint,
    /// The command's steady change in a second.
    pub rate: PerJoint,
    /// Of the command's wave.
    pub amplitude: PerJoint,
    /// In Hz.
    pub frequency: PerJoint,
    /// In radians.
    pub phase: PerJoint,
    /// The seconds before a command takes effect, rounded to whole steps; at most 1,000 of those.
    pub delay: f64,
}

impl JointControl {
    /// Impedance that holds the start positions.
    pub fn new(stiffness: impl Into<PerJoint>, damping: impl Into<PerJoint>) -> Self {
        Self { stiffness: stiffness.into(), damping: damping.into(), ..Self::default() }
    }

    /// The gains that are given, but that none of its modes uses.
    fn idle_gains(&self) -> impl Iterator<Item = &'static str> {
        let has = |mode| self.mode == mode || self.modes.iter().any(|entry| entry.1 == mode);
        let is_given = |gain: &PerJoint| ![PerJoint::default(), PerJoint::All(0.0)].contains(gain);
        let gains = [
            ("stiffness", is_given(&self.stiffness) && !has(DriveMode::Impedance)),
            ("bandwidth", self.bandwidth.is_some() && !has(DriveMode::Impedance)),
            ("damping", is_given(&self.damping) && !has(DriveMode::Impedance) && !has(DriveMode::Velocity)),
        ];
        gains.into_iter().filter_map(|(key, is_idle)| is_idle.then_some(key))
    }

    /// Sets a robot's drives. `gains` are the keys that name its stiffness and its damping in errors.
    pub(super) fn apply(
        &self,
        member: &Member<'_>,
        model: &mut Model,
        fixed: bool,
        gains: [&str; 2],
    ) -> Result<(), Error> {
        let keys = [gains[0], gains[1], "target", "feedforward", "rate", "amplitude", "frequency", "phase"];
        let values = [
            &self.stiffness,
            &self.damping,
            &self.target,
            &self.feedforward,
            &self.rate,
            &self.amplitude,
            &self.frequency,
            &self.phase,
        ];
        let columns: Vec<_> = keys
            .iter()
            .zip(values)
            .map(|(key, values)| values.resolve(key, &member.description))
            .collect::<Result<_, _>>()?;
        PerJoint::Named(self.modes.iter().map(|(name, _)| (name.clone(), 0.0)).collect())
            .resolve("modes", &member.description)?;
        positive("bandwidth", self.bandwidth.unwrap_or(1.0))?;
        let idle =
            |key| format!("robot \"{}\": no joint is in a mode that uses the controller's `{key}`", member.robot.name);
        model.warnings.extend(self.idle_gains().map(idle));
        let delay = model.delay_steps(self.delay)?;
        let rounded = delay as f64 * model.step;
        if (rounded - self.delay).abs() > DELAY_ROUNDING * self.delay {
            model.warnings.push(format!(
                "robot \"{}\": a `delay` lasts whole steps, so it is {rounded:.6} s and not {}",
                member.robot.name, self.delay
            ));
        }
        model.joints[member.joints.clone()].iter_mut().for_each(|joint| joint.delay = delay);
        let mechanism = model.bodies[member.bodies.start].mount.mechanism;
        let inertias = self.bandwidth.map(|bandwidth| (bandwidth, joint_inertias(model, mechanism, !fixed)));

        for (index, (joint, described)) in member.joints.clone().zip(member.description.moving_joints()).enumerate() {
            let [mut stiffness, mut damping, target, feedforward, rate, amplitude, frequency, phase] =
                std::array::from_fn(|column| columns[column][index]);
            let named = self.modes.iter().rfind(|entry| names_joint(&entry.0, described)).map(|entry| entry.1);
            let mode = named.unwrap_or(if has_motor(described) { self.mode } else { DriveMode::Impedance });
            if let Some((bandwidth, inertias)) =
                inertias.as_ref().filter(|_| has_motor(described) && mode == DriveMode::Impedance)
            {
                let inertia = inertias[joint - model.mechanisms[mechanism].joints.start];
                let spring = *stiffness.get_or_insert(bandwidth * bandwidth * inertia);
                damping.get_or_insert(2.0 * (spring.max(0.0) * inertia).sqrt());
            }
            // One damping for all the joints under impedance is not meant as the gain of a wheel among them.
            let is_meant = mode == self.mode || matches!(self.damping, PerJoint::Named(_));
            let drive = &mut model.initial.drives[joint];
            (drive.mode, drive.stiffness, drive.damping) =
                (mode, stiffness.unwrap_or(0.0), damping.filter(|_| is_meant).unwrap_or(0.0));
            drive.gravity_compensation =
                self.gravity_compensation.unwrap_or(fixed && mode != DriveMode::Torque) && !described.floating;
            *drive.command_mut() = target.unwrap_or(*drive.command_mut());
            drive.feedforward += feedforward.unwrap_or(0.0);

            let [rate, amplitude, frequency, phase] =
                [rate, amplitude, frequency, phase].map(|value| value.unwrap_or(0.0));
            not_negative(gains[0], drive.stiffness)
                .and(not_negative(gains[1], drive.damping))
                .and(require(
                    "frequency",
                    frequency,
                    frequency > 0.0 || amplitude == 0.0,
                    "positive, since there is an amplitude",
                ))
                .map_err(|error| error.within_named("joint", &described.name))?;
            if rate != 0.0 || amplitude != 0.0 {
                model.joints[joint].plan = Some(Plan {
                    rate,
                    amplitude,
                    wave: Wave { frequency, phase },
                    ..Plan::constant(*drive.command_mut())
                });
                drive.follows_waypoints = true;
            }
        }
        Ok(())
    }
}
