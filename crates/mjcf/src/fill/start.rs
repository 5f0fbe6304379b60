//! Keyframes, and the state at time zero. A joint that would start beyond its range starts at its end.

use super::robot::coordinates;
use super::{Filler, axis_names};
use crate::Error;
use crate::report::list;
use crate::spec::{JointKind, Keyframe};
use std::collections::HashMap;
use stiction::{Motion, PerJoint, Pose, Robot};
use stiction_urdf::shared::suggestion;

/// A joint that is moved less than this (rad or m) was only rounded.
const NOTICEABLE: f64 = 1e-3;

/// A state by the file's own names.
#[derive(Default)]
struct Setting {
    joints: Vec<(String, f64, f64)>,
    bodies: Vec<(String, Pose, Motion)>,
    moved: Vec<String>,
}

impl<'a> Filler<'a> {
    pub(super) fn chosen_keyframe(&self) -> Result<Option<&'a Keyframe>, Error> {
        let Some(name) = &self.options.keyframe else { return Ok(None) };
        let keys = &self.spec.keyframes;
        let names = || self.spec.keyframes.iter().map(|key| &key.name);
        let found = keys.iter().find(|key| key.name == *name).or_else(|| keys.get(name.parse::<usize>().ok()?));
        found.map(Some).ok_or_else(|| {
            let known =
                if keys.is_empty() { "; it has none".into() } else { format!("; it has these{}", list(names())) };
            let hint = Some(suggestion(name, names().map(String::as_str))).filter(|hint| !hint.is_empty());
            self.spec.place.error(format!("there is no keyframe \"{name}\"{}", hint.unwrap_or(known)))
        })
    }

    fn setting(&self, key: Option<&Keyframe>) -> Setting {
        let spec = self.spec;
        let world = &self.options.pose;
        let mut setting = Setting::default();
        let given: HashMap<_, _> = key.iter().flat_map(|key| &key.joints).map(|own| (own.0, (own.1, own.2))).collect();
        for (index, joint) in spec.joints.iter().enumerate() {
            let body = &spec.bodies[joint.body];
            let written =
                if joint.kind == JointKind::Free { body.pose } else { Pose::translation(joint.reference, 0.0, 0.0) };
            let (mut pose, mut velocity) = given.get(&index).copied().unwrap_or((written, Motion::ZERO));
            if joint.kind == JointKind::Free {
                (pose, velocity.linear) = (world * pose, world.rotation * velocity.linear);
            }
            if self.floats[joint.body] {
                setting.bodies.push((
                    body.name.clone(),
                    pose,
                    Motion::new(velocity.linear, pose.rotation * velocity.angular),
                ));
                continue;
            }
            let mut positions = coordinates(&pose);
            let first = if joint.kind == JointKind::Ball { 3 } else { 0 };
            if let Some([lower, upper]) = joint.passive.range.filter(|_| first == 0 && spec.options.has("limit")) {
                positions[0] = positions[0].clamp(lower, upper);
                setting
                    .moved
                    .extend(((positions[0] - pose.translation.x).abs() > NOTICEABLE).then(|| joint.name.clone()));
            }
            let values = positions.into_iter().zip(velocity.to_array()).skip(first);
            setting.joints.extend(axis_names(joint).into_iter().zip(values).map(|(name, own)| (name, own.0, own.1)));
        }
        let mocaps = key.iter().flat_map(|key| &key.mocaps);
        setting.bodies.extend(mocaps.map(|(body, pose)| (spec.bodies[*body].name.clone(), world * pose, Motion::ZERO)));
        setting
    }

    pub(super) fn keyframe(&self, key: &Keyframe) -> stiction::Keyframe {
        let setting = self.setting(Some(key));
        let mut keyframe = stiction::Keyframe::new(self.full(&key.name));
        keyframe.joints = setting.joints.into_iter().map(|own| (self.full(&own.0), own.1, own.2)).collect();
        keyframe.bodies = setting.bodies.into_iter().map(|own| (self.full(&own.0), own.1, own.2)).collect();
        let kept = key.control.iter().filter(|own| self.keeps(own.0));
        keyframe.control = kept.map(|own| (self.full(&self.spec.actuators[own.0].name), own.1)).collect();
        keyframe
    }

    /// Returns the warnings.
    pub(super) fn set_start(&self, robots: &mut [Robot], key: Option<&Keyframe>) -> Vec<String> {
        let setting = self.setting(key);
        let joints: HashMap<_, _> = setting.joints.iter().map(|own| (&own.0, [own.1, own.2])).collect();
        let bodies: HashMap<_, _> = setting.bodies.iter().map(|own| (&own.0, (own.1, own.2))).collect();
        for robot in robots {
            let description = robot.description.clone();
            [robot.joints, robot.joint_velocities] = [0, 1].map(|kind| {
                let leaders = description.moving_joints().filter(|joint| joint.mimic.is_none());
                let values = leaders.filter_map(|joint| Some((joint.name.clone(), joints.get(&joint.name)?[kind])));
                PerJoint::Named(values.filter(|own| own.1 != 0.0).collect())
            });
            (robot.pose, robot.velocity) =
                bodies.get(&description.links[0].name).copied().unwrap_or((robot.pose, robot.velocity));
        }
        let place = key.map_or(&self.spec.place, |key| &key.place);
        let cause = format!(
            "joints that would start beyond their ranges start at the ends of those{}",
            list(setting.moved.iter())
        );
        Vec::from_iter(
            (!setting.moved.is_empty()).then(|| Error::new(&place.file, Some(place.line), cause).to_string()),
        )
    }
}
