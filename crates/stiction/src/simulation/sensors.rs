//! Reading sensors.

use crate::model::Mount;
use crate::model::sensor::{Reading, SensorData, SensorId, SensorKind};
use crate::{Simulation, Vector};

impl Simulation {
    /// A sensor's frame in the world.
    pub fn sensor_pose(&self, sensor: SensorId) -> crate::Pose {
        self.mount_pose(&self.model.sensors[sensor.0].frame)
    }

    /// What a sensor reads now. It has no noise and no delay.
    pub fn reading(&self, sensor: SensorId) -> Reading {
        let SensorData { kind, frame, .. } = &self.model.sensors[sensor.0];
        let pose = self.sensor_pose(sensor);
        let measured = &self.state.readings[sensor.0];
        match *kind {
            SensorKind::Wrench => Reading::of(measured),
            SensorKind::Imu => {
                let spin = pose.inverse_transform_vector(&self.mount_velocity(frame).angular);
                Reading::of(measured[..3].iter().chain(&spin).chain(&crate::pose_to_array(&pose)[3..]))
            }
            SensorKind::Ray { direction, range } => {
                Reading::of([&self.cast_from(frame, &direction, range).unwrap_or(range)])
            }
            SensorKind::Camera(_) => Reading::default(),
            SensorKind::Measurement(what) => {
                let own = &self.model.sensors[sensor.0];
                let reading = self.take_measurement(what, own, measured);
                Reading { values: reading.values.map(|value| value.clamp(-own.cutoff, own.cutoff)), ..reading }
            }
        }
    }

    /// The distance from a frame to the first shape along `direction`, in its axes, apart from those of its own link.
    pub(crate) fn cast_from(&self, frame: &Mount, direction: &Vector, range: f64) -> Option<f64> {
        let colliders = self.model.colliders.iter().zip(self.model.scene.shapes());
        let others = colliders
            .filter(|(other, _)| (other.mount.mechanism, other.mount.link) != (frame.mechanism, frame.link))
            .filter(|(other, _)| self.is_enabled(other.body));
        let pose = self.mount_pose(frame);
        let origin = pose.translation.vector;
        let direction = pose.rotation * direction;
        let nearest = others.fold(None, |nearest: Option<f64>, (collider, shape)| {
            shape.cast_ray(&self.mount_pose(&collider.mount), &origin, &direction, nearest.unwrap_or(range)).or(nearest)
        });
        (0..self.model.flexibles.len()).fold(nearest, |nearest, skin| {
            self.cast_at_skin(skin, &origin, &direction, nearest.unwrap_or(range)).or(nearest)
        })
    }
}
