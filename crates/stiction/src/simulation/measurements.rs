//! What the sensors of one quantity read, in MuJoCo's conventions.

use crate::model::measurement::Measurement;
use crate::model::sensor::SensorData;
use crate::{JointId, Motion, Pose, Reading, Simulation, Vector};
use nalgebra::UnitQuaternion;

fn rotation(turn: UnitQuaternion<f64>) -> Reading {
    Reading::of(&[turn.w, turn.i, turn.j, turn.k].map(|part| part * turn.w.signum()))
}

impl Simulation {
    fn touch(&self, sensor: &SensorData, pose: &Pose) -> f64 {
        let felt = self.contacts().filter_map(|contact| {
            let side = contact.bodies.iter().position(|&body| body == sensor.body)?;
            let outward = contact.normal * [-1.0, 1.0][side];
            sensor.zone.as_ref()?.cast_ray(pose, &contact.position, &outward, f64::INFINITY)?;
            Some(contact.force.dot(&contact.normal))
        });
        felt.sum::<f64>().max(0.0)
    }

    fn count_contacts(&self, sensor: &SensorData) -> usize {
        let bodies = [Some(sensor.body), sensor.reference.map(|own| own.0)];
        let is_between = |contact: &crate::Contact, sides: [usize; 2]| {
            (0..2).all(|own| {
                bodies[own].is_none_or(|body| body == contact.bodies[sides[own]])
                    && sensor.shapes[own].is_none_or(|shape| shape == contact.shapes[sides[own]])
            })
        };
        let loaded = self.contacts().filter(|contact| contact.force != Vector::zeros());
        loaded.filter(|contact| is_between(contact, [0, 1]) || is_between(contact, [1, 0])).count()
    }

    /// `felt` is what the last step left for it: a wrench, or two accelerations.
    pub(crate) fn take_measurement(&self, what: Measurement, sensor: &SensorData, felt: &[f64; 6]) -> Reading {
        use Measurement::*;
        let pose = self.mount_pose(&sensor.frame);
        let twist = || self.mount_velocity(&sensor.frame);
        let felt = Motion::from_slice(felt);
        let (frame, moving) = sensor.reference.map_or((Pose::identity(), Motion::ZERO), |(body, offset)| {
            let carrier = self.pose(body);
            let velocity = self.velocity(body);
            (
                carrier * offset,
                Motion::new(velocity.at(&(carrier.rotation * offset.translation.vector)), velocity.angular),
            )
        });
        let subject = sensor.subject;
        let one = |value: f64| Reading::of([&value]);
        let ball = |read: fn(&Self, JointId) -> f64| Vector::from_fn(|axis, _| read(self, JointId(subject + axis)));
        let vector = match what {
            Touch => return one(self.touch(sensor, &pose)),
            Range => return one(self.cast_from(&sensor.frame, &Vector::z(), f64::INFINITY).unwrap_or(-1.0)),
            JointPosition => return one(self.joint_position(JointId(subject))),
            JointVelocity => return one(self.joint_velocity(JointId(subject))),
            JointEffort => return one(self.joint_effort(JointId(subject))),
            TendonLength | ActuatorLength => return one(self.measure(subject, &mut Vec::new())[0]),
            TendonVelocity | ActuatorVelocity => return one(self.measure(subject, &mut Vec::new())[1]),
            ActuatorForce => return one(self.state.transmissions[subject].force),
            Contacts => return one(self.count_contacts(sensor) as f64),
            Clock => return one(self.time()),
            BallRotation => return rotation(UnitQuaternion::new(ball(Self::joint_position))),
            Rotation => return rotation(UnitQuaternion::from_rotation_matrix(&frame.inv_mul(&pose).rotation)),
            BallVelocity => ball(Self::joint_velocity),
            Acceleration => felt.linear,
            Force => -felt.linear,
            Torque => -felt.angular,
            AngularVelocity => pose.inverse_transform_vector(&twist().angular),
            Velocity => pose.inverse_transform_vector(&twist().linear),
            Field(field) => pose.inverse_transform_vector(&field),
            Position => frame.inv_mul(&pose).translation.vector,
            Axis(axis) => frame.inv_mul(&pose).rotation.matrix().column(axis.min(2)).into(),
            FrameVelocity => frame.inverse_transform_vector(
                &(twist().linear - moving.at(&(pose.translation.vector - frame.translation.vector))),
            ),
            FrameAngularVelocity => frame.inverse_transform_vector(&(twist().angular - moving.angular)),
            FrameAcceleration => pose.rotation * felt.linear,
            FrameAngularAcceleration => pose.rotation * felt.angular,
            CenterOfMass => self.center_of_mass(sensor.body),
            CenterVelocity => {
                self.momentum(sensor.body).linear / self.momentum_columns(sensor.body).0.max(f64::MIN_POSITIVE)
            }
            AngularMomentum => self.momentum(sensor.body).angular,
        };
        Reading::of(&vector)
    }
}
