//! Sensors.

use super::limits::{finite_pose, positive};
use crate::model::Mount;
use crate::model::camera::CameraData;
use crate::model::sensor::SensorData;
use crate::{BodyId, BodyKind, Error, ErrorKind, Measurement, Model, Pose, SensorKind, Shape, Tracking};
use std::collections::HashSet;

/// A sensor on a body or a link.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensor {
    /// Unique among sensors, bodies and robots.
    pub name: String,
    /// What it measures.
    pub kind: SensorKind,
    /// A body, or a link as `ROBOT.LINK`.
    pub body: String,
    /// In that body's frame.
    pub pose: Pose,
    /// For one of an MJCF file.
    #[doc(hidden)]
    pub details: SensorDetails,
}

/// What a [`Measurement`] needs beyond its frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SensorDetails {
    /// A joint, a tendon or an actuator.
    pub subject: String,
    /// A body, and a frame on it.
    pub reference: Option<(String, Pose)>,
    /// A shape of its body and one of its reference, by their places, to which contacts are restricted.
    pub shapes: [Option<usize>; 2],
    /// The radius and the straight length of a capsule, or else the full extents of a box, a cylinder or an ellipsoid.
    pub zone: Option<(&'static str, [f64; 3])>,
    /// The largest size of any of its numbers.
    pub cutoff: Option<f64>,
    /// For a camera.
    pub tracking: Tracking,
}

impl SensorDetails {
    fn subject(&self, kind: SensorKind, model: &Model) -> Result<usize, Error> {
        use Measurement::*;
        let among = |kind: &str, range: std::ops::Range<usize>| {
            let names = || range.clone().map(|index| model.transmissions[index].name.as_str());
            let place = names().position(|name| name == self.subject);
            place.map(|place| range.start + place).ok_or_else(|| Error::unknown(kind, &self.subject, names()))
        };
        match kind {
            SensorKind::Measurement(JointPosition | JointVelocity | JointEffort | BallRotation | BallVelocity) => {
                model.joint(&self.subject).map(|joint| joint.0)
            }
            SensorKind::Measurement(TendonLength | TendonVelocity) => {
                among("tendon", model.actuators..model.transmissions.len())
            }
            SensorKind::Measurement(ActuatorLength | ActuatorVelocity | ActuatorForce) => {
                among("actuator", 0..model.actuators)
            }
            _ => Ok(0),
        }
    }

    fn zone(&self) -> Option<Shape> {
        self.zone.map(|(kind, size)| match kind {
            "capsule" => Shape::Capsule { radius: size[0], length: size[1] },
            "cylinder" => Shape::Cylinder { radius: 0.5 * size[0], length: size[2] },
            "box" => Shape::Box { size: size.into() },
            _ => Shape::Ellipsoid { size: size.into() },
        })
    }
}

impl Sensor {
    /// At a body's own frame.
    pub fn new(name: impl Into<String>, kind: SensorKind, body: impl Into<String>) -> Self {
        Self { name: name.into(), kind, body: body.into(), pose: Pose::identity(), details: SensorDetails::default() }
    }

    /// `names` are those of the sensors before it.
    pub(super) fn add_to<'a>(&'a self, model: &mut Model, names: &mut HashSet<&'a str>) -> Result<(), Error> {
        finite_pose(&self.pose)?;
        // In MuJoCo, each kind of thing has names of its own.
        let may_share = matches!(self.kind, SensorKind::Measurement(_) | SensorKind::Camera(_));
        let is_taken = model.body_names.contains_key(&self.name) && !may_share;
        if self.name.is_empty() || is_taken || !names.insert(&self.name) {
            let kind = if self.name.is_empty() { ErrorKind::Invalid } else { ErrorKind::Duplicate };
            return Err(Error::new("its `name` is empty, or used twice").of(kind).about("name"));
        }
        let body = model.rigid_body(&self.body)?;
        let mut kind = self.kind;
        let mut beyond = Vec::<BodyId>::new();
        match &mut kind {
            SensorKind::Ray { direction, range } => {
                positive("direction", direction.norm()).and(positive("range", *range))?;
                direction.normalize_mut();
            }
            SensorKind::Wrench
                if !matches!(model.body_kind(model.carrier(body)), BodyKind::Link | BodyKind::FixedBase) =>
            {
                return Err(Error::new(format!(
                    "\"{}\" hangs on nothing; a wrench sensor goes on a robot's link",
                    self.body
                )));
            }
            kind if kind.feels_loads() => beyond = model.beyond(model.carrier(body)),
            _ => {}
        }
        let mount = model.bodies[body.0].mount;
        let reference = self.details.reference.as_ref().map(|(name, pose)| model.body(name).map(|body| (body, *pose)));
        if let SensorKind::Camera(lens) = kind {
            lens.validate().map_err(|(key, cause)| Error::new(cause).about(key))?;
            let subject = reference.transpose()?.map_or(body, |reference| reference.0);
            let name = self.name.clone();
            let pose = self.pose;
            let tracking = self.details.tracking;
            model.cameras.push(CameraData { name, lens, body, pose, tracking, subject });
            return Ok(());
        }
        model.sensors.push(SensorData {
            name: self.name.clone(),
            kind,
            frame: Mount { offset: mount.offset * self.pose, ..mount },
            beyond,
            body,
            subject: self.details.subject(kind, model)?,
            reference: reference.transpose()?,
            shapes: self.details.shapes,
            zone: self.details.zone(),
            cutoff: self.details.cutoff.map_or(f64::INFINITY, f64::abs),
        });
        model.initial.readings.push([0.0; 6]);
        Ok(())
    }
}
