//! Loop closures and springs.

use super::limits::{finite, near, not_negative, positive};
use crate::model::Mount;
use crate::model::connection::{CLOSURE_LEVER, CLOSURE_STIFFNESS, ConnectionData};
use crate::{BodyId, ConnectionKind, Error, ErrorKind, Model, Pose, Vector};
use nalgebra::{Point3, Rotation3, Vector3};
use std::collections::HashSet;
use std::f64::consts::PI;

/// A closure that starts further open than this (m) gets a warning.
const START_GAP: f64 = 1e-3;

/// A loop closure or a spring, between two bodies or links, or one and the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Connection {
    /// Unique among connections.
    pub name: String,
    /// What it holds. A closure may be redundant.
    pub kind: ConnectionKind,
    /// A body, or a link as `ROBOT.LINK`.
    pub body: String,
    /// Its point, in that body's frame.
    pub position: Vector3<f64>,
    /// The other body; the world by default.
    pub to: Option<String>,
    /// The other point, in that one's frame. By default a closure's is where the first point starts,
    /// and a spring's is the origin.
    pub to_position: Option<Vector3<f64>>,
    /// In N/m. A closure's is 1e9 by default, and a spring's zero.
    pub stiffness: Option<f64>,
    /// In N·s/m. A closure that has any is soft: it acts by its spring and damper, however far it stands open.
    pub damping: f64,
    /// A closure's first body's axes in its second's, when it is shut. By default, as they start.
    pub to_rotation: Option<Rotation3<f64>>,
    /// A closure's, in N·m/rad. By default it is `stiffness` times (0.1 m)².
    pub angular_stiffness: Option<f64>,
    /// A closure's, in N·m·s/rad. By default it is `damping` times (0.1 m)².
    pub angular_damping: Option<f64>,
    /// Of a soft closure: what resists the acceleration between its two ends, in kg and in kg·m². It has no weight.
    #[doc(hidden)]
    pub inertia: [f64; 2],
    /// Whether a closure's two bodies still collide; not by default.
    pub collide: bool,
}

impl Connection {
    /// At a point of a body, to the world.
    pub fn new(name: impl Into<String>, kind: ConnectionKind, body: impl Into<String>, position: [f64; 3]) -> Self {
        Self {
            name: name.into(),
            kind,
            body: body.into(),
            position: position.into(),
            to: None,
            to_position: None,
            stiffness: None,
            damping: 0.0,
            to_rotation: None,
            angular_stiffness: None,
            angular_damping: None,
            inertia: [0.0; 2],
            collide: false,
        }
    }

    /// Sets the other body.
    pub fn to(self, body: impl Into<String>) -> Self {
        Self { to: Some(body.into()), ..self }
    }

    fn is_spring(&self) -> bool {
        matches!(self.kind, ConnectionKind::Spring { .. })
    }

    pub(crate) fn label(&self) -> String {
        format!("{} \"{}\"", self.key(), self.name)
    }

    pub(crate) fn key(&self) -> &'static str {
        if self.is_spring() { "spring" } else { "closure" }
    }

    /// Its stiffness along and about the axes, and its frame on the first body.
    fn validate(&self) -> Result<([f64; 2], Pose), Error> {
        near("position", &self.position).and(near("to_position", self.to_position.iter().flatten()))?;
        let mut frame = Pose::from(self.position);
        let stiffness = self.stiffness.unwrap_or(if self.is_spring() { 0.0 } else { CLOSURE_STIFFNESS });
        match self.kind {
            ConnectionKind::Spring { length } => {
                not_negative("length", length.unwrap_or(0.0)).and(not_negative("damping", self.damping))?;
                if self.damping > 0.0 {
                    not_negative("stiffness", stiffness)?
                } else {
                    positive("stiffness", stiffness)?
                }
            }
            _ => positive("stiffness", stiffness).and(not_negative("damping", self.damping))?,
        }
        positive("angular_stiffness", self.angular_stiffness.unwrap_or(1.0))?;
        not_negative("angular_damping", self.angular_damping.unwrap_or(0.0))?;
        self.inertia.iter().try_for_each(|&inertia| not_negative("inertia", inertia))?;
        finite("to_rpy", self.to_rotation.iter().flat_map(|rotation| rotation.matrix()))?;
        if let ConnectionKind::Hinge { axis } = self.kind {
            positive("axis", axis.norm())?;
            frame.rotation =
                Rotation3::rotation_between(&Vector::z(), &axis).unwrap_or_else(|| Rotation3::new(Vector::x() * PI));
        }
        Ok(([stiffness, self.angular_stiffness.unwrap_or(stiffness * CLOSURE_LEVER * CLOSURE_LEVER)], frame))
    }

    /// `names` are those of the connections before it.
    pub(super) fn add_to<'a>(&'a self, model: &mut Model, names: &mut HashSet<&'a str>) -> Result<(), Error> {
        let (stiffness, own) = self.validate()?;
        if !names.insert(&self.name) {
            return Err(Error::new("the name is used twice").of(ErrorKind::Duplicate).about("name"));
        }
        let bodies =
            [Some(model.rigid_body(&self.body)?), self.to.as_ref().map(|name| model.rigid_body(name)).transpose()?];
        let [first, second] =
            bodies.map(|body| body.map_or(Pose::identity(), |body| model.pose_at(body, &model.initial.positions)));
        let mut other = second.inv_mul(&(first * own));
        if let Some(position) = self.to_position.or(self.is_spring().then(Vector::zeros)) {
            other.translation = position.into();
        }
        other.rotation = self.to_rotation.map_or(other.rotation, |rotation| rotation * own.rotation);
        let damping = [self.damping, self.angular_damping.unwrap_or(self.damping * CLOSURE_LEVER * CLOSURE_LEVER)];
        let mount = |body: Option<BodyId>, frame: Pose| {
            let mount = body
                .map_or(Mount { mechanism: 0, link: 0, offset: Pose::identity() }, |body| model.bodies[body.0].mount);
            Mount { offset: mount.offset * frame, ..mount }
        };
        let frames = [mount(bodies[0], own), mount(bodies[1], other)];
        let Some(side) = bodies.iter().position(|body| body.is_some_and(|body| model.body_yields(body))) else {
            return Err(Error::new("no force can move either of its two ends"));
        };
        if bodies[1].is_some() && (frames[0].mechanism, frames[0].link) == (frames[1].mechanism, frames[1].link) {
            return Err(Error::new("its two ends are on one rigid part"));
        }

        let distance = (first * Point3::from(self.position) - second * Point3::from(other.translation.vector)).norm();
        if !self.is_spring() && damping == [0.0; 2] && !model.starts_closed && distance > START_GAP {
            model.warnings.push(format!("{} starts {distance:.4} m open, and will be pulled shut", self.label()));
        }
        let kind = match self.kind {
            ConnectionKind::Spring { length } => {
                ConnectionKind::Spring { length: length.or(Some(if distance > 1e-9 { distance } else { 0.0 })) }
            }
            closure => closure,
        };
        model.mechanisms[frames[side].mechanism].connections.push(model.connections.len());
        for side in (0..2).filter(|&side| bodies[side].is_some()) {
            model.mechanisms[frames[side].mechanism].anchors.push((model.connections.len(), side));
        }
        model.connections.push(ConnectionData {
            name: self.name.clone(),
            kind,
            bodies,
            frames,
            stiffness,
            damping,
            inertia: self.inertia,
            collides: self.collide || self.is_spring(),
            owner: frames[side].mechanism,
            node: None,
        });
        model.initial.connections.push(Default::default());
        Ok(())
    }
}

/// Closes the loops, if the model asks for that.
pub(super) fn close_at_start(model: &mut Model) {
    if model.starts_closed {
        let mut positions = model.initial.positions.clone();
        let [before, after] = model.close_loops(&mut positions);
        model.initial.positions = positions;
        model.warnings.extend((before > START_GAP && after <= START_GAP).then(|| {
            format!("equalities start open by up to {before:.4} m or rad, so the start is moved to close them")
        }));
        if after > START_GAP {
            model.warnings.push(format!(
                "equalities cannot be closed within the joints' ranges, by {after:.4} m or rad; those of joints and tendons hold as near as they came"
            ));
            // Otherwise no step could meet both them and the limits.
            for index in model.actuators..model.transmissions.len() {
                let own = &model.transmissions[index];
                if own.range[0] == own.range[1] {
                    model.transmissions[index].range =
                        [own.route.measure(model, &model.initial.positions, &[], &mut Vec::new()); 2];
                }
            }
        }
    }
}
