//! Sensors. None has noise or a delay.

use super::{JointKind, Reader};
use crate::Error;
use crate::file::{Document, Element};
use crate::place::Place;
use stiction::Measurement;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Body(usize),
    /// A body's centre of mass.
    Center(usize),
    Geom(usize),
    Site(usize),
    Joint(usize),
    Tendon(usize),
    Actuator(usize),
}

#[derive(Debug)]
pub(crate) struct Sensor {
    pub place: Place,
    pub name: String,
    pub measurement: Measurement,
    pub subject: Subject,
    pub reference: Option<Subject>,
    pub cutoff: Option<f64>,
}

/// What a tag measures, and the attribute that names its subject.
fn meaning(tag: &str, magnetic: crate::Vector) -> Option<(Measurement, &'static str)> {
    use Measurement::*;
    Some(match tag {
        "accelerometer" => (Acceleration, "site"),
        "gyro" => (AngularVelocity, "site"),
        "velocimeter" => (Velocity, "site"),
        "force" => (Force, "site"),
        "torque" => (Torque, "site"),
        "magnetometer" => (Field(magnetic), "site"),
        "touch" => (Touch, "site"),
        "rangefinder" => (Range, "site"),
        "jointpos" => (JointPosition, "joint"),
        "jointvel" => (JointVelocity, "joint"),
        "jointactuatorfrc" => (JointEffort, "joint"),
        "ballquat" => (BallRotation, "joint"),
        "ballangvel" => (BallVelocity, "joint"),
        "tendonpos" => (TendonLength, "tendon"),
        "tendonvel" => (TendonVelocity, "tendon"),
        "actuatorpos" => (ActuatorLength, "actuator"),
        "actuatorvel" => (ActuatorVelocity, "actuator"),
        "actuatorfrc" => (ActuatorForce, "actuator"),
        "framepos" => (Position, "objname"),
        "framequat" => (Rotation, "objname"),
        "framexaxis" => (Axis(0), "objname"),
        "frameyaxis" => (Axis(1), "objname"),
        "framezaxis" => (Axis(2), "objname"),
        "framelinvel" => (FrameVelocity, "objname"),
        "frameangvel" => (FrameAngularVelocity, "objname"),
        "framelinacc" => (FrameAcceleration, "objname"),
        "frameangacc" => (FrameAngularAcceleration, "objname"),
        "subtreecom" => (CenterOfMass, "body"),
        "subtreelinvel" => (CenterVelocity, "body"),
        "subtreeangmom" => (AngularMomentum, "body"),
        "contact" => (Contacts, "1"),
        "clock" => (Clock, ""),
        _ => return None,
    })
}

impl Reader<'_> {
    /// `None` for what is not there, or has no counterpart.
    fn subject(&self, element: &Element, key: &str, scope: usize) -> Option<Subject> {
        let find = |kind: &str, key: &str| self.names.find(kind, element, key, scope);
        let kind = match key {
            "" => return Some(Subject::Body(0)),
            "1" | "2" => {
                return find("geom", &format!("geom{key}"))
                    .map(Subject::Geom)
                    .or(find("body", &format!("body{key}")).map(Subject::Body));
            }
            "objname" | "refname" => element.get(&key.replace("name", "type"))?,
            "body" => return find("body", key).filter(|&body| body > 0).map(Subject::Body),
            kind => kind,
        };
        let make = match kind {
            "xbody" => Subject::Body,
            "body" => Subject::Center,
            "geom" => Subject::Geom,
            "site" => Subject::Site,
            "joint" => Subject::Joint,
            "tendon" => Subject::Tendon,
            "actuator" => Subject::Actuator,
            _ => return None,
        };
        find(kind.trim_start_matches('x'), key).map(make)
    }

    pub fn read_sensor(&mut self, _: &Document, element: &Element, scope: usize) -> Result<(), Error> {
        let name = self.names.add("sensor", &element.place, scope, None)?;
        let is_plain =
            element.get("data").is_none_or(|data| ["found", "dist"][usize::from(element.tag() != "contact")] == data)
                && element.get("num").is_none_or(|count| count == "1")
                && (element.tag() != "contact"
                    || ["site", "subtree1", "subtree2"].iter().all(|key| element.get(key).is_none()));
        let found =
            meaning(element.tag(), self.spec.options.magnetic).filter(|_| is_plain).and_then(|(measurement, key)| {
                let reference = self.subject(element, if key == "1" { "2" } else { "refname" }, scope);
                (reference.is_some() || element.get("refname").is_none()).then_some((
                    measurement,
                    self.subject(element, key, scope)?,
                    reference,
                ))
            });
        let Some((measurement, subject, reference)) = found else {
            self.report.warn(&element.place, format!("these <{}> sensors are not read", element.tag()));
            return Ok(());
        };
        let is_of_ball = matches!(measurement, Measurement::BallRotation | Measurement::BallVelocity);
        if let Subject::Joint(joint) = subject
            && (self.spec.joints[joint].kind == JointKind::Free
                || (self.spec.joints[joint].kind == JointKind::Ball) != is_of_ball)
        {
            return Err(element
                .own()
                .error("joint", if is_of_ball { "must be a ball joint" } else { "must be a hinge or a slide" }));
        }
        let cutoff = Some(element.own().not_negative("cutoff", 0.0)?).filter(|&cutoff| cutoff > 0.0);
        self.spec.sensors.push(Sensor { place: element.place.clone(), name, measurement, subject, reference, cutoff });
        Ok(())
    }
}
