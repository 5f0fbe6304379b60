//! What accelerometers and wrench sensors felt during a step.

use super::connections::Connections;
use crate::sensor::SensorData;
use crate::{BodyId, Force, Model, SensorKind, State, Vector};
use stiction_collision::Anchor;
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};

#[derive(Default)]
pub(super) struct Sensing {
    /// Before the step.
    velocities: Vec<f64>,
    accelerations: Vec<f64>,
    workspace: Workspace,
}

impl Sensing {
    pub fn begin(&mut self, model: &Model, state: &State) {
        if !model.sensors.is_empty() {
            self.velocities.clone_from(&state.velocities);
        }
    }

    /// `state` is that after the step. `before` has the poses at which its forces acted.
    pub fn finish(&mut self, model: &Model, state: &mut State, before: &[Kinematics], connections: &Connections) {
        for (index, sensor) in
            model.sensors.iter().enumerate().filter(|(_, sensor)| !matches!(sensor.kind, SensorKind::Ray { .. }))
        {
            let (mechanism, kinematics) = (&model.mechanisms[sensor.frame.mechanism], &before[sensor.frame.mechanism]);
            self.accelerations.clear();
            self.accelerations
                .extend(mechanism.dofs.clone().map(|dof| (state.velocities[dof] - self.velocities[dof]) / model.step));
            let (twists, accelerations) = dynamics::link_motions(
                &mechanism.tree,
                kinematics,
                &self.velocities[mechanism.dofs.clone()],
                &self.accelerations,
                &model.gravity,
                &mut self.workspace,
            );
            let (origin, link) = (kinematics.origin(), sensor.frame.link);
            let pose = kinematics.poses()[link] * sensor.frame.offset;
            let arm = pose.translation.vector - origin;
            let (linear, angular) = if sensor.kind == SensorKind::Imu {
                (accelerations[link].at(&arm) + twists[link].angular.cross(&twists[link].at(&arm)), Vector::zeros())
            } else {
                let mut wrench = outside_impulse(model, state, before, connections, sensor) * (1.0 / model.step);
                for body in sensor.beyond.iter().map(|body| &model.bodies[body.0]) {
                    let (link, mut place) = (body.mount.link, kinematics.poses()[body.mount.link] * body.mount.offset);
                    place.translation.vector -= origin;
                    wrench -= body.inertia.transformed(&place).wrench(&twists[link], &accelerations[link]);
                }
                (wrench.linear, wrench.angular - arm.cross(&wrench.linear))
            };
            state.readings[index] =
                Force::new(pose.inverse_transform_vector(&linear), pose.inverse_transform_vector(&angular)).to_array();
        }
    }
}

/// Of contacts and connections on the links beyond a sensor, about their tree's origin.
fn outside_impulse(
    model: &Model,
    state: &State,
    before: &[Kinematics],
    connections: &Connections,
    sensor: &SensorData,
) -> Force {
    let (kinematics, mut sum) = (&before[sensor.frame.mechanism], Force::ZERO);
    let is_beyond = |body: BodyId| sensor.beyond.binary_search(&body).is_ok();
    let mut push = |collider: usize, arm: &Vector, impulse: Vector| {
        let collider = &model.colliders[collider];
        if is_beyond(collider.body) {
            let place = (kinematics.poses()[collider.mount.link] * collider.mount.offset).translation.vector;
            sum += Force::at(impulse, &(place - kinematics.origin() + arm));
        }
    };
    for contact in state.memory.contacts() {
        [(0, 1.0), (1, -1.0)]
            .into_iter()
            .for_each(|(side, sign)| push(contact.colliders()[side], &contact.arms[side], contact.impulse * sign));
    }
    for contact in state.memory.skin_contacts() {
        if let Anchor::Collider(collider, arm) = &contact.other {
            push(*collider, arm, -contact.impulse);
        }
    }
    for (side, sign) in [(0, 1.0), (1, -1.0)] {
        for ((connection, strain), solved) in model.connections.iter().zip(&connections.strains).zip(&state.connections)
        {
            if connection.bodies[side].is_some_and(is_beyond) {
                sum += strain.total(&solved.impulses, &kinematics.origin()) * sign;
            }
        }
    }
    sum
}
