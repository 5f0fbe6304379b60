//! A model's sensors, and what a reading is.

use super::Mount;
use crate::{BodyId, Error, Measurement, Model, Pose, Shape};
use nalgebra::Vector3;
use std::ops::Deref;

/// A sensor, in one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SensorId(pub(crate) usize);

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
    /// A picture, which [`Simulation::render`](crate::Simulation::render) takes on demand. It is among a model's [`cameras`](Model::cameras), and not its sensors.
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
    pub(crate) values: [f64; 10],
    pub(crate) length: usize,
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
