//! The prescribed motion of a body.

use super::limits::{finite, not_negative};
use crate::error::require;
use crate::model::plan::Wave;
use crate::model::pose_path::{PosePath, displacement};
use crate::model::prescribed::Prescribed;
use crate::{Error, LinkPose, Model, Motion, Pose};
use nalgebra::{Rotation3, Vector3};

/// Where a prescribed body is at one instant, in the world. What is left out keeps its earlier value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotionWaypoint {
    /// In seconds.
    pub time: f64,
    /// Of the body's origin.
    pub position: Option<Vector3<f64>>,
    /// Of the body's axes.
    pub rotation: Option<Rotation3<f64>>,
}

impl MotionWaypoint {
    /// At this time the body is still where it was.
    pub fn new(time: f64) -> Self {
        Self { time, position: None, rotation: None }
    }
}

/// A body's motion from its start pose: its waypoints, plus a steady drift, plus a wave. Vectors are in
/// world axes, and turns are about the body's origin. Friction carries along whatever rests on it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PrescribedMotion {
    /// Poses to reach in straight lines, in the order of time.
    pub waypoints: Vec<MotionWaypoint>,
    /// The drift.
    pub velocity: Motion,
    /// The wave is `amplitude` (sin(2π `frequency` t + `phase`) − sin `phase`), in m and rad.
    pub amplitude: Motion,
    /// In Hz.
    pub frequency: f64,
    /// In radians.
    pub phase: f64,
    /// The wave stops where it is after this many periods. By default it never does.
    pub cycles: Option<f64>,
}

impl PrescribedMotion {
    pub(super) fn add_to(&self, model: &mut Model, mechanism: usize, start: &Pose) -> Result<(), Error> {
        let Self { velocity, amplitude, frequency, phase, .. } = *self;
        finite("velocity", &velocity.to_array()).and(finite("amplitude", &amplitude.to_array()))?;
        not_negative("frequency", frequency).and(finite("phase", [&phase]))?;
        self.cycles.map_or(Ok(()), |cycles| not_negative("cycles", cycles))?;
        require(
            "frequency",
            frequency,
            frequency > 0.0 || amplitude == Motion::ZERO,
            "positive, since there is an amplitude",
        )?;
        let mut path = PosePath::new(*start);
        let mut latest = 0.0;
        for (number, MotionWaypoint { time, position, rotation }) in (1..).zip(&self.waypoints) {
            let offset = Pose::identity();
            let pose = LinkPose { position: *position, rotation: *rotation, ..LinkPose::default() };
            let to = require("time", *time, *time > latest, &format!("later than {latest}"))
                .and_then(|()| pose.or(&(path.end() * offset)));
            path.push(*time, offset, to.map_err(|error| error.within_waypoint(number))?);
            latest = *time;
        }
        let wave_end = self.cycles.filter(|_| frequency > 0.0).map_or(f64::INFINITY, |cycles| cycles / frequency);
        let prescribed = Prescribed { mechanism, path, velocity, amplitude, wave: Wave { frequency, phase }, wave_end };
        let twist = displacement(start, &prescribed.pose(model.step)) * (1.0 / model.step);
        model.initial.place(&model.mechanisms[mechanism], &Pose::identity(), start, &twist);
        model.mechanisms[mechanism].yields = false;
        model.prescribed.push(prescribed);
        model.initial.on_trajectory.push(true);
        Ok(())
    }
}
