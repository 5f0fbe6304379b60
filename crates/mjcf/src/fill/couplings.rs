//! Tendons, closures, actuators and sensors, by the names that they have in a model.

use super::{Filler, axis_names};
use crate::spec::{JointKind, Keyframe, Subject, Target};
use stiction::{
    Actuated, Builder, Connection, ConnectionKind, Measurement, Pose, Sensor, SensorKind, Tendon, Tracking,
};

impl Filler<'_> {
    /// That of its first axis.
    fn joint_name(&self, joint: usize) -> String {
        self.full(&axis_names(&self.spec.joints[joint])[0])
    }

    pub(super) fn add_tendons(&self, builder: &mut Builder) {
        let options = &self.spec.options;
        let unless = |flag: &str, value: f64| if options.has(flag) { value } else { 0.0 };
        for (own, _) in self.spec.tendons.iter().zip(&self.mimics).filter(|(_, is_mimic)| !**is_mimic) {
            let mut tendon =
                Tendon::new(self.full(&own.name), own.joints.iter().map(|term| (self.joint_name(term.0), term.1)));
            tendon.range = own.passive.range.filter(|[lower, upper]| lower == upper || options.has("limit"));
            tendon.stiffness = unless("spring", own.passive.stiffness);
            tendon.damping = unless("damper", own.passive.damping);
            tendon.friction = unless("frictionloss", own.passive.friction);
            (tendon.length, tendon.slack) = (Some(own.rest[0]), own.rest[1] - own.rest[0]);
            builder.tendons.push(tendon);
        }
        for (index, joint) in self.spec.joints.iter().enumerate().filter(|(_, joint)| joint.kind == JointKind::Ball) {
            if let Some(range) = joint.passive.range.filter(|_| options.has("limit")) {
                let mut cone =
                    Tendon::new(self.full(&format!("{}.angle", joint.name)), [(self.joint_name(index), 1.0)]);
                (cone.range, cone.is_angle) = (Some(range), true);
                builder.tendons.push(cone);
            }
        }
    }

    pub(super) fn add_closures(&self, builder: &mut Builder) {
        for own in &self.spec.closures {
            let [(body, frame), (other, other_frame)] = own.ends;
            // A body that only slides has no mass to turn.
            let turns = own.torque_scale > 0.0 && own.gains.is_none_or(|gains| gains[1][0] > 0.0);
            let kind = if turns { ConnectionKind::Weld } else { ConnectionKind::Point };
            let mut closure =
                Connection::new(self.full(&own.name), kind, self.body_name(body), frame.translation.vector.into());
            closure.to = Some(self.body_name(other));
            closure.to_position = Some(other_frame.translation.vector);
            closure.to_rotation = Some(other_frame.rotation * frame.rotation.inverse());
            closure.collide = true;
            if let Some([along, about]) =
                own.gains.map(|[along, about]| [if along[0] > 0.0 { along } else { about }, about])
            {
                (closure.stiffness, closure.damping) = (Some(along[0]), along[1]);
                [closure.angular_stiffness, closure.angular_damping, _] = about.map(|gain| turns.then_some(gain));
                closure.inertia = [along[2], about[2]];
            }
            builder.connections.push(closure);
        }
    }

    /// Whether no controller takes its place.
    pub(super) fn keeps(&self, actuator: usize) -> bool {
        let joint = match self.spec.actuators[actuator].target {
            Target::Joint(joint) | Target::Ball(joint, _) => joint,
            Target::Tendon(tendon) => self.spec.tendons[tendon].joints[0].0,
            _ => return true,
        };
        !self.controlled.contains(&self.spec.joints[joint].body)
    }

    pub(super) fn add_actuators(&self, builder: &mut Builder, key: Option<&Keyframe>) {
        let site = |site: usize| self.full(&self.spec.sites[site].name);
        let mut controls = vec![0.0; self.spec.actuators.len()];
        key.iter().flat_map(|key| &key.control).for_each(|&(actuator, value)| controls[actuator] = value);
        for (index, own) in self.spec.actuators.iter().enumerate().filter(|(index, _)| self.keeps(*index)) {
            let mut actuator = own.law.clone();
            (actuator.name, actuator.control) = (self.full(&own.name), controls[index]);
            actuator.on = match own.target {
                Target::Joint(joint) => Actuated::Joint(self.joint_name(joint)),
                Target::Ball(joint, axis) => Actuated::Ball { joint: self.joint_name(joint), axis },
                Target::Tendon(tendon) => Actuated::Tendon(self.full(&self.spec.tendons[tendon].name)),
                Target::Site(own, wrench, reference) => {
                    Actuated::Site { site: site(own), wrench, reference: reference.map(site) }
                }
                Target::Nothing => Actuated::Nothing,
            };
            builder.actuators.push(actuator);
        }
    }

    /// A body of the model, a frame on it, and for a geom that collides its place among the shapes.
    fn frame(&self, subject: Subject, is_contact: bool) -> (String, Pose, Option<usize>) {
        let (body, pose) = match subject {
            Subject::Geom(geom) if is_contact => {
                let (body, place) = self.shapes[geom].clone().unwrap_or((self.body_name(0), usize::MAX));
                return (body, Pose::identity(), Some(place));
            }
            Subject::Body(body) => (body, Pose::identity()),
            Subject::Center(body) => (body, Pose::from(self.spec.bodies[body].inertia.center())),
            Subject::Geom(geom) => (self.spec.geoms[geom].body, self.spec.geoms[geom].pose),
            Subject::Site(site) => self.spec.frame_of(site),
            _ => (0, Pose::identity()),
        };
        (self.body_name(body), pose, None)
    }

    pub(super) fn add_sensors(&self, builder: &mut Builder) {
        for own in &self.spec.sensors {
            let is_contact = own.measurement == Measurement::Contacts;
            let (body, pose, shape) = self.frame(own.subject, is_contact);
            let reference = own.reference.map(|reference| self.frame(reference, is_contact));
            let mut sensor = Sensor::new(self.full(&own.name), SensorKind::Measurement(own.measurement), body);
            sensor.pose = pose;
            sensor.details.shapes = [shape, reference.as_ref().and_then(|reference| reference.2)];
            sensor.details.reference = reference.map(|reference| (reference.0, reference.1));
            sensor.details.cutoff = own.cutoff;
            match own.subject {
                Subject::Site(site) => sensor.details.zone = Some(self.spec.sites[site].zone),
                Subject::Joint(joint) => sensor.details.subject = self.joint_name(joint),
                Subject::Tendon(tendon) => sensor.details.subject = self.full(&self.spec.tendons[tendon].name),
                Subject::Actuator(actuator) if !self.keeps(actuator) => continue,
                Subject::Actuator(actuator) => sensor.details.subject = self.full(&self.spec.actuators[actuator].name),
                _ => {}
            }
            builder.sensors.push(sensor);
        }
        for own in &self.spec.cameras {
            let mut camera = Sensor::new(self.full(&own.name), SensorKind::Camera(own.lens), self.body_name(own.body));
            (camera.pose, camera.details.tracking) = (own.pose, own.tracking);
            if own.tracking == Tracking::Follows {
                let turn = self.options.pose.rotation * self.spec.bodies[own.body].world_pose.rotation;
                camera.pose = turn * own.pose;
            }
            camera.details.reference = own.target.map(|body| (self.body_name(body), Pose::identity()));
            builder.sensors.push(camera);
        }
    }
}
