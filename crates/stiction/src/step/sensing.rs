//! What accelerometers and wrench sensors felt during a sub-step.

use super::free_motion::FreeMotion;
use super::interval::Interval;
use super::rows::Connections;
use crate::model::sensor::SensorData;
use crate::{BodyId, Force, Model, SensorKind, State, Vector};
use stiction_collision::{Anchor, Memory};
use stiction_dynamics as dynamics;
use stiction_dynamics::{Kinematics, Workspace};

#[derive(Default)]
pub(super) struct Sensing {
    /// Before the sub-step's commands, which set those of prescribed bodies.
    velocities: Vec<f64>,
    /// Of one mechanism.
    rates: Vec<f64>,
    accelerations: Vec<f64>,
    workspace: Workspace,
}

impl Sensing {
    pub fn begin(&mut self, model: &Model, state: &State) {
        if !model.sensors.is_empty() {
            self.velocities.clone_from(&state.velocities);
        }
    }

    /// `state` is that after the sub-step. `before` has the poses at which its forces acted.
    pub fn finish(
        &mut self,
        model: &Model,
        state: &mut State,
        interval: &Interval<'_>,
        before: &[Kinematics],
        free: &FreeMotion,
        connections: &Connections,
    ) {
        let feels = |sensor: &SensorData| {
            sensor.kind.feels_steps()
                && interval.has(sensor.frame.mechanism)
                && model.mechanisms[sensor.frame.mechanism].is_enabled
        };
        for (index, sensor) in model.sensors.iter().enumerate().filter(|(_, sensor)| feels(sensor)) {
            let mechanism = &model.mechanisms[sensor.frame.mechanism];
            let kick = free.kicks[sensor.frame.mechanism];
            // A robot's velocities are those that its steps work with.
            let start = if mechanism.joints.is_empty() { &self.velocities } else { &free.velocities };
            start[mechanism.dofs.clone()].clone_into(&mut self.rates);
            state.velocities[mechanism.dofs.clone()].clone_into(&mut self.accelerations);
            self.accelerations
                .iter_mut()
                .zip(&state.leads[mechanism.leads.clone()])
                .for_each(|(end, lead)| *end += lead);
            let is_corrected = state.paces[sensor.frame.mechanism].pose_energy.is_some();
            for (acceleration, rate) in self.accelerations.iter_mut().zip(&mut self.rates) {
                let change = *acceleration - *rate;
                (*acceleration, *rate) = (change / kick, if is_corrected { *rate + 0.5 * change } else { *rate });
            }
            let wrench = |connection: usize, origin: &Vector| {
                connections.strains[connection].total(&state.connections[connection].impulses, origin)
            };
            let outside = || outside_impulse(model, &state.memory, before, wrench, sensor);
            state.readings[index] = self.read((model, state), &before[sensor.frame.mechanism], sensor, outside);
        }
    }

    /// After a divided step: a wrench sensor that no force moves has felt the contacts of every round.
    pub fn read_unmoved(&mut self, model: &Model, state: &mut State, now: &[Kinematics]) {
        let is_unmoved = |sensor: &SensorData| {
            let mechanism = &model.mechanisms[sensor.frame.mechanism];
            sensor.kind.feels_loads() && mechanism.is_enabled && !mechanism.yields
        };
        for (index, sensor) in model.sensors.iter().enumerate().filter(|(_, sensor)| is_unmoved(sensor)) {
            for values in [&mut self.rates, &mut self.accelerations] {
                values.clear();
                values.resize(model.mechanisms[sensor.frame.mechanism].dofs.len(), 0.0);
            }
            let wrench = |connection: usize, origin: &Vector| {
                let mean = state.mean_wrench(model, now, connection);
                let point = model.connections[connection].strain(now).point;
                Force::at(mean.linear, &(point - origin)) + Force::new(Vector::zeros(), mean.angular)
            };
            let outside = || outside_impulse(model, state.mean_contacts(), now, wrench, sensor);
            state.readings[index] = self.read((model, state), &now[sensor.frame.mechanism], sensor, outside);
        }
    }

    /// At `self.rates` and `self.accelerations`.
    fn read(
        &mut self,
        (model, state): (&Model, &State),
        kinematics: &Kinematics,
        sensor: &SensorData,
        outside: impl FnOnce() -> Force,
    ) -> [f64; 6] {
        let tree = &model.mechanisms[sensor.frame.mechanism].tree;
        let (twists, accelerations) = dynamics::link_motions(
            tree,
            kinematics,
            &self.rates,
            &self.accelerations,
            &model.gravity,
            &mut self.workspace,
        );
        let origin = kinematics.origin();
        let link = sensor.frame.link;
        let pose = kinematics.poses()[link] * sensor.frame.offset;
        let arm = pose.translation.vector - origin;
        let (linear, angular) = if !sensor.kind.feels_loads() {
            let angular = if sensor.kind == SensorKind::Imu { Vector::zeros() } else { accelerations[link].angular };
            (accelerations[link].at(&arm) + twists[link].angular.cross(&twists[link].at(&arm)), angular)
        } else {
            let mut wrench = outside() * (1.0 / model.step);
            for push in
                state.pushes.iter().copied().chain(model.lifts(state)).filter(|push| sensor.beyond.contains(&push.body))
            {
                wrench += push.about_origin(model, kinematics);
            }
            for (&id, body) in sensor.beyond.iter().map(|id| (id, &model.bodies[id.0])) {
                let link = body.mount.link;
                let mut place = kinematics.poses()[body.mount.link] * body.mount.offset;
                place.translation.vector -= origin;
                wrench -= model.own_inertia(state, id).transformed(&place).wrench(&twists[link], &accelerations[link]);
            }
            (wrench.linear, wrench.angular - arm.cross(&wrench.linear))
        };
        Force::new(pose.inverse_transform_vector(&linear), pose.inverse_transform_vector(&angular)).to_array()
    }
}

/// Of contacts and connections on the links beyond a sensor, about their tree's origin. `wrench` gives a connection's about a point.
fn outside_impulse(
    model: &Model,
    contacts: &Memory,
    poses: &[Kinematics],
    wrench: impl Fn(usize, &Vector) -> Force,
    sensor: &SensorData,
) -> Force {
    let kinematics = &poses[sensor.frame.mechanism];
    let mut sum = Force::ZERO;
    let is_beyond = |body: BodyId| sensor.beyond.binary_search(&body).is_ok();
    let mut push = |collider: usize, arm: &Vector, impulse: Vector, couple: Vector| {
        let collider = &model.colliders[collider];
        if is_beyond(collider.body) {
            let place = (kinematics.poses()[collider.mount.link] * collider.mount.offset).translation.vector;
            sum += Force::at(impulse, &(place - kinematics.origin() + arm));
            sum.angular += couple;
        }
    };
    for contact in contacts.contacts() {
        [(0, 1.0), (1, -1.0)].into_iter().for_each(|(side, sign)| {
            push(contact.colliders()[side], &contact.arms[side], contact.impulse * sign, contact.couple * sign)
        });
    }
    for contact in contacts.skin_contacts() {
        if let Anchor::Collider(collider, arm) = &contact.other {
            push(*collider, arm, -contact.impulse, Vector::zeros());
        }
    }
    for (side, sign) in [(0, 1.0), (1, -1.0)] {
        for (index, _) in
            model.connections.iter().enumerate().filter(|(_, own)| own.bodies[side].is_some_and(is_beyond))
        {
            sum += wrench(index, &kinematics.origin()) * sign;
        }
    }
    sum
}
