//! Describing keyframes.

use super::limits::{MAX_KEYFRAME_VALUES, Tally, finite, finite_pose, near};
use crate::model::keyframe::KeyframeData;
use crate::simulation::transmissions::check_control;
use crate::{Error, ErrorKind, Model, Motion, Pose};
use std::collections::HashMap;

/// A named state to [start from](crate::Simulation::reset_to_keyframe). What it leaves out is as at time zero.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Keyframe {
    /// Unique among keyframes.
    pub name: String,
    /// Each joint, as `ROBOT.JOINT`, with its position and its velocity.
    pub joints: Vec<(String, f64, f64)>,
    /// What to [place](crate::Simulation::place), with its pose and its velocity.
    pub bodies: Vec<(String, Pose, Motion)>,
    /// Each actuator, with its control.
    pub control: Vec<(String, f64)>,
}

impl Keyframe {
    /// One that changes nothing yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    fn resolve(
        &self,
        model: &Model,
        joints: &HashMap<&str, usize>,
        actuators: &HashMap<&str, usize>,
    ) -> Result<KeyframeData, Error> {
        let joint = |(name, position, velocity): &(String, f64, f64)| {
            near(name, [position]).and(finite(name, [velocity]))?;
            let index =
                joints.get(name.as_str()).map_or_else(|| model.joint(name).map(|joint| joint.0), |&own| Ok(own))?;
            Ok((index, *position, *velocity))
        };
        let body = |(name, pose, velocity): &(String, Pose, Motion)| {
            finite_pose(pose).and(finite("velocity", &velocity.to_array()))?;
            let body = model.body(name)?;
            model.check_placing(body, velocity).map(|()| (body, *pose, *velocity))
        };
        let control = |(name, value): &(String, f64)| {
            let index =
                actuators.get(name.as_str()).ok_or_else(|| Error::unknown("actuator", name, model.actuator_names()))?;
            check_control(*value).map(|()| (*index, *value))
        };
        Ok(KeyframeData {
            name: self.name.clone(),
            joints: self
                .joints
                .iter()
                .map(joint)
                .collect::<Result<_, Error>>()
                .map_err(|error| error.within("joints"))?,
            bodies: self
                .bodies
                .iter()
                .map(body)
                .collect::<Result<_, Error>>()
                .map_err(|error| error.within("bodies"))?,
            control: self
                .control
                .iter()
                .map(control)
                .collect::<Result<_, Error>>()
                .map_err(|error| error.within("control"))?,
        })
    }
}

pub(super) fn add(keyframes: &[Keyframe], model: &mut Model) -> Result<(), Error> {
    if keyframes.is_empty() {
        return Ok(());
    }
    let joints = model.joints.iter().map(|joint| joint.name.as_str()).zip(0..).collect();
    let actuators = model.actuator_names().zip(0..).collect();
    let mut values = Tally::new(MAX_KEYFRAME_VALUES, "entries of keyframes");
    let mut names = std::collections::HashSet::new();
    let mut resolve = |own: &Keyframe| {
        if own.name.is_empty() || !names.insert(own.name.clone()) {
            return Err(Error::new("its `name` is empty, or used twice").of(ErrorKind::Duplicate).about("name"));
        }
        values.add(1 + own.joints.len() + own.bodies.len() + own.control.len())?;
        own.resolve(model, &joints, &actuators)
    };
    let all = keyframes.iter().map(|own| resolve(own).map_err(|error| error.within_named("keyframe", &own.name)));
    model.keyframes = all.collect::<Result<_, _>>()?;
    Ok(())
}
