//! The joints' parameters and the bodies' centres of mass, as for domain randomisation.

use super::put;
use crate::error::{finite, not_negative, require};
use crate::robot_tree::centred_tree;
use crate::state::amendments::{Center, JointParameter, JointSetting};
use crate::{BodyId, BodyKind, Error, JointId, Model, Motion, Pose, Simulation};
use nalgebra::Vector3;
use std::sync::Arc;
use stiction_dynamics::Inertia;

impl JointSetting {
    pub fn key(&self) -> (usize, JointParameter) {
        (self.joint, self.parameter)
    }

    pub fn apply(&self, model: &mut Model) -> Result<(), Error> {
        self.assign(model).map_err(|error| error.within_named("joint", &model.joints[self.joint].name))
    }

    fn assign(&self, model: &mut Model) -> Result<(), Error> {
        let value = self.value.unwrap_or(f64::INFINITY);
        let delay = model.delay_steps(if self.parameter == JointParameter::Delay { value } else { 0.0 })?;
        let joint = &mut model.joints[self.joint];
        let bounded = self.value.unwrap_or(1.0);
        match self.parameter {
            JointParameter::Armature => not_negative("armature", value).map(|()| model.armatures[joint.dof] = value),
            JointParameter::Damping => not_negative("damping", value).map(|()| joint.damping = value),
            JointParameter::Friction => not_negative("friction", value).map(|()| joint.friction = value),
            JointParameter::EffortLimit => not_negative("effort_limit", bounded).map(|()| joint.effort = value),
            JointParameter::VelocityLimit => {
                require("velocity_limit", bounded, bounded > 0.0, "positive").map(|()| joint.velocity_limit = value)
            }
            JointParameter::StallEffort => {
                require("stall_effort", bounded, bounded > 0.0, "positive").map(|()| joint.stall_effort = value)
            }
            JointParameter::Delay => {
                joint.delay = delay;
                Ok(())
            }
        }
    }
}

impl Center {
    pub fn apply(&self, model: &mut Model) -> Result<(), Error> {
        let mount = model.bodies[self.body.0].mount;
        let old = model.inertia_of(self.body);
        if old.mass() <= 0.0 {
            return Err(Error::new(format!("\"{}\" has no rigid mass to move", model.body_name(self.body))));
        }
        let new = Inertia::new(old.mass(), self.point.into(), old.about_center());
        let tree = &mut model.mechanisms[mount.mechanism].tree;
        if model.bodies[self.body.0].kind == BodyKind::Free {
            *tree = stiction_dynamics::Tree::floating(new.transformed(&mount.offset));
        } else {
            model.bodies[self.body.0].inertia = new;
            tree.add_inertia(mount.link, new.transformed(&mount.offset));
            tree.add_inertia(mount.link, old.transformed(&mount.offset) * -1.0);
        }
        if model.mechanisms[mount.mechanism].is_single() {
            model.recenter(mount.mechanism);
        }
        Ok(())
    }
}

impl Model {
    /// A body's own inertia in its own frame; none for a flexible one.
    pub(crate) fn inertia_of(&self, body: BodyId) -> Inertia {
        let data = &self.bodies[body.0];
        match data.kind {
            BodyKind::Free => {
                self.mechanisms[data.mount.mechanism].tree.inertia(0).transformed(&data.mount.offset.inverse())
            }
            _ => data.inertia,
        }
    }

    /// Moves the origin of a single rigid body's tree back to its centre of mass.
    fn recenter(&mut self, index: usize) {
        let pose = self.kinematics_at(index, &self.initial.positions).poses()[0];
        let dofs = self.mechanisms[index].dofs.clone();
        let velocity = Motion::from_slice(&self.initial.velocities[dofs]);
        let shift = Pose::from(-self.mechanisms[index].tree.inertia(0).center());
        self.mechanisms[index].tree = centred_tree(&self.mechanisms[index].tree.inertia(0)).0;
        self.initial.place(&self.mechanisms[index], &shift, &pose, &velocity);
        let ends = self.connections.iter_mut().flat_map(|own| own.frames.iter_mut().zip(own.bodies));
        let mounts = (self.bodies.iter_mut().map(|own| &mut own.mount))
            .chain(self.colliders.iter_mut().map(|own| &mut own.mount))
            .chain(self.sensors.iter_mut().map(|own| &mut own.frame))
            .chain(ends.filter_map(|(frame, body)| body.map(|_| frame)));
        mounts.filter(|mount| mount.mechanism == index).for_each(|mount| mount.offset = shift * mount.offset);
    }
}

impl Simulation {
    /// The value that a joint has in this simulation.
    pub fn joint_parameter(&self, joint: JointId, parameter: JointParameter) -> f64 {
        let joint = &self.model.joints[joint.0];
        match parameter {
            JointParameter::Armature => self.model.armatures[joint.dof],
            JointParameter::Damping => joint.damping,
            JointParameter::Friction => joint.friction,
            JointParameter::EffortLimit => joint.effort,
            JointParameter::VelocityLimit => joint.velocity_limit,
            JointParameter::StallEffort => joint.stall_effort,
            JointParameter::Delay => joint.delay as f64 * self.model.step,
        }
    }

    /// Changes that. It is part of the state.
    pub fn set_joint_parameter(&mut self, joint: JointId, parameter: JointParameter, value: f64) -> Result<(), Error> {
        let after = |own| if own == parameter { value } else { self.joint_parameter(joint, own) };
        if after(JointParameter::StallEffort).is_finite() && after(JointParameter::VelocityLimit) == f64::INFINITY {
            let name = self.model.joint_name(joint);
            return Err(Error::new(format!("joint \"{name}\": a `stall_effort` needs a `velocity_limit`")));
        }
        let setting =
            JointSetting { joint: joint.0, parameter, value: Some(value).filter(|&value| value != f64::INFINITY) };
        setting.apply(Arc::make_mut(&mut self.model))?;
        put(&mut self.state.amendments.joints, setting, JointSetting::key);
        if parameter == JointParameter::Delay {
            self.state.fit_queues(&self.model);
        }
        Ok(())
    }

    /// A body's or a link's own centre of mass, in its own frame.
    pub fn local_center_of_mass(&self, body: BodyId) -> Vector3<f64> {
        self.model.inertia_of(body).center()
    }

    /// Moves that, and leaves the body where it is. Its mass, and its inertia about that centre, stay.
    pub fn set_center_of_mass(&mut self, body: BodyId, point: &Vector3<f64>) -> Result<(), Error> {
        finite("center_of_mass", point)?;
        let index = self.model.bodies[body.0].mount.mechanism;
        let (pose, velocity) = (self.pose(body), self.velocity(body));
        self.amend(|own| _ = put(&mut own.centers, Center { body, point: (*point).into() }, |own| own.body))?;
        if self.base.mechanisms[index].is_single() {
            self.state.place(&self.model.mechanisms[index], &self.model.bodies[body.0].mount.offset, &pose, &velocity);
        }
        self.scratch.trial.frames.reweighed.rebuild(&self.model, &self.state.masses);
        self.refresh(index);
        self.state.disturb(&self.model, index);
        Ok(())
    }
}
