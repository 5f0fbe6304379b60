//! Sensors, and how to read them.

use crate::model::Mount;
use crate::{BodyId, Error, Measurement, Model, Pose, Shape, Simulation, Vector};
use nalgebra::Vector3;
use std::ops::Deref;

/// A sensor, in one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SensorId(usize);

/// What a [`Sensor`](crate::Sensor) measures. Vectors are in the sensor's own axes. Forces and
/// accelerations are means over the last step, and zero before the first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SensorKind {
    /// The force and the torque with which a link, and all that hangs on it, loads its parent: weight,
    /// inertia and contact. A wrist sensor with a tool at rest reads the tool's weight, downwards.
    Wrench,
    /// Acceleration less gravity, which at rest reads 9.81 m/s² upwards; angular velocity; and
    /// orientation in the world.
    Imu,
    /// The distance to the first shape along a ray, apart from those fixed to the sensor's own link.
    Ray {
        /// Where it looks.
        direction: Vector3<f64>,
        /// What it reads when nothing is nearer, in metres.
        range: f64,
    },
    /// A picture, which [`Simulation::render`] takes on demand. It is among a model's [`cameras`](Model::cameras), and not its sensors.
    Camera(crate::Lens),
    /// One of an MJCF file.
    #[doc(hidden)]
    Measurement(Measurement),
}

impl SensorKind {
    /// The names of a reading's numbers.
    pub fn channels(&self) -> &'static [&'static str] {
        match self {
            Self::Wrench => &["fx", "fy", "fz", "tx", "ty", "tz"],
            Self::Imu => &["ax", "ay", "az", "wx", "wy", "wz", "qx", "qy", "qz", "qw"],
            Self::Ray { .. } => &["distance"],
            Self::Camera(_) => &[],
            Self::Measurement(what) => what.channels(),
        }
    }

    /// Whether it measures a load.
    pub(crate) fn feels_loads(&self) -> bool {
        matches!(self, Self::Wrench | Self::Measurement(Measurement::Force | Measurement::Torque))
    }

    /// Whether a step has to measure for it.
    pub(crate) fn feels_steps(&self) -> bool {
        use Measurement::{Acceleration, FrameAcceleration, FrameAngularAcceleration};
        self.feels_loads()
            || matches!(
                self,
                Self::Imu | Self::Measurement(Acceleration | FrameAcceleration | FrameAngularAcceleration)
            )
    }
}

/// One number for each of a sensor's [`channels`](SensorKind::channels).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    values: [f64; 10],
    length: usize,
}

impl Reading {
    pub(crate) fn of<'a>(values: impl IntoIterator<Item = &'a f64>) -> Self {
        let mut reading = Self::default();
        for value in values {
            reading.values[reading.length] = *value;
            reading.length += 1;
        }
        reading
    }
}

impl Deref for Reading {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.values[..self.length]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SensorData {
    pub name: String,
    pub kind: SensorKind,
    pub frame: Mount,
    /// For a wrench sensor, its link and all that hangs on it, in order.
    pub beyond: Vec<BodyId>,
    pub body: BodyId,
    /// Its [details](crate::SensorDetails). The subject is a joint or a transmission.
    pub subject: usize,
    pub reference: Option<(BodyId, Pose)>,
    pub shapes: [Option<usize>; 2],
    pub zone: Option<Shape>,
    pub cutoff: f64,
}

impl Model {
    /// Finds a sensor.
    pub fn sensor(&self, name: &str) -> Result<SensorId, Error> {
        let names = self.sensors.iter().map(|sensor| sensor.name.as_str());
        names.clone().position(|known| known == name).map(SensorId).ok_or_else(|| Error::unknown("sensor", name, names))
    }

    /// All sensors.
    pub fn sensors(&self) -> impl ExactSizeIterator<Item = SensorId> + Clone + use<> {
        (0..self.sensors.len()).map(SensorId)
    }

    /// A sensor's name.
    pub fn sensor_name(&self, sensor: SensorId) -> &str {
        &self.sensors[sensor.0].name
    }

    /// What a sensor measures.
    pub fn sensor_kind(&self, sensor: SensorId) -> SensorKind {
        self.sensors[sensor.0].kind
    }
}

impl Simulation {
    /// A sensor's frame in the world.
    pub fn sensor_pose(&self, sensor: SensorId) -> crate::Pose {
        self.mount_pose(&self.model.sensors[sensor.0].frame)
    }

    /// What a sensor reads now. It has no noise and no delay.
    pub fn reading(&self, sensor: SensorId) -> Reading {
        let (SensorData { kind, frame, .. }, pose, measured) =
            (&self.model.sensors[sensor.0], self.sensor_pose(sensor), &self.state.readings[sensor.0]);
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
        let (origin, direction) = (pose.translation.vector, pose.rotation * direction);
        let nearest = others.fold(None, |nearest: Option<f64>, (collider, shape)| {
            shape.cast_ray(&self.mount_pose(&collider.mount), &origin, &direction, nearest.unwrap_or(range)).or(nearest)
        });
        (0..self.model.flexibles.len()).fold(nearest, |nearest, skin| {
            self.cast_at_skin(skin, &origin, &direction, nearest.unwrap_or(range)).or(nearest)
        })
    }
}
