//! Sensors.

use super::limits::{finite_pose, positive};
use crate::model::Mount;
use crate::sensor::SensorData;
use crate::{BodyId, BodyKind, Error, ErrorKind, Model, Pose, SensorKind};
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
}

impl Sensor {
    /// At a body's own frame.
    pub fn new(name: impl Into<String>, kind: SensorKind, body: impl Into<String>) -> Self {
        Self { name: name.into(), kind, body: body.into(), pose: Pose::identity() }
    }

    /// `names` are those of the sensors before it.
    pub(super) fn add_to<'a>(&'a self, model: &mut Model, names: &mut HashSet<&'a str>) -> Result<(), Error> {
        finite_pose(&self.pose)?;
        if self.name.is_empty() || model.body_names.contains_key(&self.name) || !names.insert(&self.name) {
            let kind = if self.name.is_empty() { ErrorKind::Invalid } else { ErrorKind::Duplicate };
            return Err(Error::new("its `name` is empty, or used twice").of(kind).about("name"));
        }
        let (body, mut kind, mut beyond) = (model.rigid_body(&self.body)?, self.kind, Vec::<BodyId>::new());
        match &mut kind {
            SensorKind::Ray { direction, range } => {
                positive("direction", direction.norm()).and(positive("range", *range))?;
                direction.normalize_mut();
            }
            SensorKind::Wrench if !matches!(model.body_kind(body), BodyKind::Link | BodyKind::FixedBase) => {
                return Err(Error::new(format!(
                    "\"{}\" hangs on nothing; a wrench sensor goes on a robot's link",
                    self.body
                )));
            }
            SensorKind::Wrench => beyond = model.beyond(body),
            SensorKind::Imu => {}
        }
        let mount = model.bodies[body.0].mount;
        model.sensors.push(SensorData {
            name: self.name.clone(),
            kind,
            frame: Mount { offset: mount.offset * self.pose, ..mount },
            beyond,
        });
        model.initial.readings.push([0.0; 6]);
        Ok(())
    }
}
