//! Putting things somewhere else, and taking them out of the world.

use super::put;
use crate::error::{finite, finite_pose, require};
use crate::model::BodyData;
use crate::state::MAX_POSITION;
use crate::state::amendments::Placement;
use crate::{BodyId, BodyKind, Error, JointId, Model, Motion, Pose, Simulation, State};
use std::sync::Arc;

/// A quaternion may miss unit length by this much, as one that was typed with two digits does.
const QUATERNION_SLACK: f64 = 0.02;

fn unplaceable(name: &str) -> Error {
    Error::new(format!("\"{name}\" is neither a rigid body nor a robot's root link, so it cannot be placed"))
}

impl Placement {
    pub fn apply(&self, model: &mut Model) -> Result<(), Error> {
        let BodyData { name, kind, mount, .. } = &model.bodies[self.body.0];
        if !matches!(kind, BodyKind::Fixed | BodyKind::FixedBase) {
            return Err(unplaceable(name));
        }
        model.mechanisms[mount.mechanism].tree.place_root(self.pose * mount.offset.inverse());
        Ok(())
    }
}

impl Model {
    /// The first axis of the floating joint that alone moves a link.
    fn floating_joint(&self, body: BodyId) -> Option<usize> {
        let mount = &self.bodies[body.0].mount;
        let mechanism = &self.mechanisms[mount.mechanism];
        let last = (mechanism.joints.start + mount.link).checked_sub(1).filter(|_| mount.link > 0)?;
        let is_free = self.joints[last].is_floating && mechanism.tree.topology().chain(mount.link).len() == 6;
        is_free.then(|| last - 5).filter(|_| self.joints[last].ball_axis == Some(2))
    }

    /// Fails unless a body can be placed with this velocity.
    pub(crate) fn check_placing(&self, body: BodyId, velocity: &Motion) -> Result<(), Error> {
        let name = self.body_name(body);
        match self.body_kind(body) {
            BodyKind::Free | BodyKind::FloatingBase | BodyKind::Prescribed => Ok(()),
            BodyKind::Link if self.floating_joint(body).is_some() => Ok(()),
            BodyKind::Fixed | BodyKind::FixedBase if *velocity == Motion::ZERO => Ok(()),
            BodyKind::Fixed | BodyKind::FixedBase => {
                Err(Error::new(format!("\"{name}\" is fixed, so it can have no `velocity`")))
            }
            _ => Err(unplaceable(name)),
        }
    }

    /// `base` is the model that this one is a copy of.
    pub(super) fn enable(&mut self, base: &Self, body: BodyId, is_enabled: bool) -> Result<(), Error> {
        let index = self.bodies[body.0].mount.mechanism;
        let mechanism = &mut self.mechanisms[index];
        let refusal = match mechanism {
            _ if mechanism.body != body => Some(format!("it is a part of \"{}\"", mechanism.name)),
            _ if mechanism.flexible.is_some() => Some("it is flexible".into()),
            _ if !is_enabled && !mechanism.anchors.is_empty() => {
                Some("a closure, a spring or an attachment holds it".into())
            }
            _ => None,
        };
        if let Some(cause) = refusal {
            return Err(Error::new(format!("\"{}\" cannot be disabled, since {cause}", self.body_name(body))));
        }
        (mechanism.is_enabled, mechanism.yields) = (is_enabled, is_enabled && base.mechanisms[index].yields);
        self.robots = base.robots.iter().copied().filter(|&robot| self.mechanisms[robot].is_enabled).collect();
        Ok(())
    }
}

impl State {
    /// Sets a joint, and those that mimic it.
    pub(crate) fn put_joint(&mut self, model: &Model, joint: usize, position: f64, velocity: f64) {
        for index in model.mechanisms[model.joints[joint].mechanism].joints.clone() {
            let other = &model.joints[index];
            let follows = other.coupling.filter(|coupling| coupling.leader == joint);
            let follows = follows.map(|coupling| (coupling.multiplier, coupling.offset));
            if let Some((multiplier, offset)) = (index == joint).then_some((1.0, 0.0)).or(follows) {
                self.positions[other.position] = multiplier * position + offset;
                self.velocities[other.dof] = multiplier * velocity;
            }
        }
    }

    /// Stops a mechanism, and takes it off any trajectory.
    pub(super) fn halt(&mut self, model: &Model, index: usize) {
        self.velocities[model.mechanisms[index].dofs.clone()].fill(0.0);
        self.leave_trajectory(model, index);
    }

    fn leave_trajectory(&mut self, model: &Model, index: usize) {
        let own = self.on_trajectory.iter_mut().zip(&model.prescribed).filter(|(_, body)| body.mechanism == index);
        own.for_each(|(follows, _)| *follows = false);
    }
}

impl Simulation {
    /// Moves a body, or a robot by its root link, and gives it a velocity. What is fixed can have none. A prescribed body
    /// leaves its trajectory, and keeps that velocity. What is attached to it comes along. A link that hangs on a fixed
    /// base by a floating joint can be placed too.
    ///
    /// Its contacts and its sensors' readings are forgotten until the next step.
    pub fn place(&mut self, body: BodyId, pose: &Pose, velocity: &Motion) -> Result<(), Error> {
        finite_pose(pose).and(finite("velocity", &velocity.to_array()))?;
        self.model.check_placing(body, velocity)?;
        let (index, offset) = (self.model.bodies[body.0].mount.mechanism, self.model.bodies[body.0].mount.offset);
        match self.model.body_kind(body) {
            BodyKind::Free | BodyKind::FloatingBase | BodyKind::Prescribed => {
                self.state.place(&self.model.mechanisms[index], &offset, pose, velocity);
                self.state.leave_trajectory(&self.model, index);
            }
            BodyKind::Link => self.place_by_joint(body, pose, velocity),
            _ => {
                let placement = Placement { body, pose: *pose };
                placement.apply(Arc::make_mut(&mut self.model))?;
                put(&mut self.state.amendments.placements, placement, |own| own.body);
                self.scratch.trial.frames.reweighed.rebuild(&self.model, &self.state.masses);
                self.scratch.forget_pairs();
            }
        }
        self.unsettle(index);
        self.carry(index);
        Ok(())
    }

    /// For a link on a floating joint, whose positions are a shift and a rotation vector.
    fn place_by_joint(&mut self, body: BodyId, pose: &Pose, velocity: &Motion) {
        let Some(first) = self.model.floating_joint(body).map(|joint| &self.model.joints[joint]) else { return };
        let inverse = self.model.bodies[body.0].mount.offset.inverse();
        let now = self.pose(body);
        let link = pose * inverse;
        let own = &mut self.state.positions[first.position..][..6];
        let Motion { linear: shift, angular: turn } = Motion::from_slice(own);
        let seat = now * inverse * Pose::new(shift, turn).inverse();
        let wanted = seat.inv_mul(&link);
        let turn = nalgebra::UnitQuaternion::from_rotation_matrix(&wanted.rotation).scaled_axis();
        own.copy_from_slice(&Motion::new(wanted.translation.vector, turn).to_array());
        let linear = seat.inverse_transform_vector(&velocity.at(&(link.translation.vector - pose.translation.vector)));
        let rates = Motion::new(linear, link.inverse_transform_vector(&velocity.angular));
        self.state.velocities[first.dof..][..6].copy_from_slice(&rates.to_array());
    }

    /// Sets a joint's position and velocity, and those of the joints that mimic it. As with [`place`](Self::place), what
    /// is attached comes along, and the robot's contacts are forgotten.
    pub fn set_joint(&mut self, joint: JointId, position: f64, velocity: f64) -> Result<(), Error> {
        finite("position", [&position]).and(finite("velocity", [&velocity]))?;
        let mechanism = self.model.joints[joint.0].mechanism;
        self.state.put_joint(&self.model, joint.0, position, velocity);
        self.unsettle(mechanism);
        self.carry(mechanism);
        Ok(())
    }

    /// Sets all of [`State::positions`] and [`State::velocities`]. The time, the drives and the parameters stay. A
    /// prescribed body that this moves leaves its trajectory.
    pub fn set_state(&mut self, positions: &[f64], velocities: &[f64]) -> Result<(), Error> {
        for (name, given, own) in
            [("positions", positions, &self.state.positions), ("velocities", velocities, &self.state.velocities)]
        {
            if given.len() != own.len() {
                return Err(Error::new(format!("`{name}` must be {} numbers, not {}", own.len(), given.len())));
            }
            given
                .iter()
                .try_for_each(|&value| require(name, value, value.abs() <= MAX_POSITION, "finite and below 1e18"))?;
        }
        let mut positions = positions.to_vec();
        for mechanism in self.model.mechanisms.iter().filter(|own| own.tree.topology().base_dofs() > 0) {
            let turn = &mut positions[mechanism.positions.clone()][3..7];
            let norm = turn.iter().map(|part| part * part).sum::<f64>().sqrt();
            if (norm - 1.0).abs() > QUATERNION_SLACK {
                return Err(Error::new(format!(
                    "the quaternion of \"{}\" must have length 1, not {norm}",
                    mechanism.name
                )));
            } else if (norm - 1.0).abs() > 1e-12 {
                turn.iter_mut().for_each(|part| *part /= norm);
            }
        }
        for body in &self.model.prescribed {
            let own = self.model.mechanisms[body.mechanism].positions.clone();
            if positions[own.clone()] != self.state.positions[own] {
                self.state.leave_trajectory(&self.model, body.mechanism);
            }
        }
        self.state.positions = positions;
        self.state.velocities.copy_from_slice(velocities);
        self.state.memory.clear();
        self.state.means.contacts.clear();
        (0..self.model.mechanisms.len()).for_each(|index| self.unsettle(index));
        Ok(())
    }

    /// Whether a body, or a link's robot, is in the world.
    pub fn is_enabled(&self, body: BodyId) -> bool {
        self.model.mechanisms[self.model.bodies[body.0].mount.mechanism].is_enabled
    }

    /// Takes a body, or a robot by its root link, out of the world or puts it back. A disabled one stops where it is, and
    /// nothing touches or sees it. A prescribed one leaves its trajectory.
    pub fn set_enabled(&mut self, body: BodyId, is_enabled: bool) -> Result<(), Error> {
        let index = self.model.bodies[body.0].mount.mechanism;
        if self.is_enabled(body) == is_enabled {
            return Ok(());
        }
        Arc::make_mut(&mut self.model).enable(&self.base, body, is_enabled)?;
        if is_enabled {
            self.state.amendments.disabled.retain(|&other| other != body);
        } else {
            put(&mut self.state.amendments.disabled, body, |&body| body);
            self.state.halt(&self.model, index);
            self.state.joint_impulses[self.model.mechanisms[index].joints.clone()].fill(Default::default());
            for &own in &self.model.mechanisms[index].transmissions {
                (self.state.transmissions[own].force, self.state.transmissions[own].impulses) = Default::default();
            }
        }
        self.scratch.forget_pairs();
        self.unsettle(index);
        Ok(())
    }

    /// Catches up with a mechanism that was moved from outside, and forgets what the last step knew of it.
    pub(super) fn unsettle(&mut self, index: usize) {
        self.refresh(index);
        let Self { model, state, .. } = self;
        let colliders = &model.mechanisms[index].colliders;
        state.disturb(model, index);
        for memory in [&mut state.memory, &mut state.means.contacts] {
            memory.forget(|sides| sides.iter().any(|side| colliders.contains(side)));
        }
        let readings = state.readings.iter_mut().zip(&model.sensors);
        readings.filter(|(_, sensor)| sensor.frame.mechanism == index).for_each(|(reading, _)| *reading = [0.0; 6]);
    }
}
