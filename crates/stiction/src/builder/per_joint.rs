//! Values for a robot's joints, by name or all alike.

use super::limits::finite;
use super::sets::fits;
use crate::{Error, Place};
use stiction_urdf::{Description, Joint};

/// Whether a value for all joints is for this one too.
pub(super) fn has_motor(joint: &Joint) -> bool {
    joint.mimic.is_none() && !joint.floating
}

/// Whether `pattern` is a joint's name; or has a `*` and fits that of one with a motor.
pub(super) fn names_joint(pattern: &str, joint: &Joint) -> bool {
    pattern == joint.name || (has_motor(joint) && fits(pattern, &joint.name))
}

/// A number for each joint of a robot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PerJoint {
    /// The same for all, except floating joints and those that mimic another.
    All(f64),
    /// By joint name, in which a `*` stands for any text. The later wins, and the others keep their default.
    Named(Vec<(String, f64)>),
}

impl Default for PerJoint {
    fn default() -> Self {
        Self::Named(Vec::new())
    }
}

impl From<f64> for PerJoint {
    fn from(value: f64) -> Self {
        Self::All(value)
    }
}

impl<const N: usize> From<[(&str, f64); N]> for PerJoint {
    fn from(values: [(&str, f64); N]) -> Self {
        Self::Named(values.map(|(name, value)| (name.into(), value)).into())
    }
}

impl PerJoint {
    /// One entry for each moving joint. `key` names this value in errors.
    pub(super) fn resolve(&self, key: &str, description: &Description) -> Result<Vec<Option<f64>>, Error> {
        let names = || description.moving_joints().map(|joint| joint.name.as_str());
        match self {
            Self::All(value) => {
                finite(key, [value])?;
                Ok(description.moving_joints().map(|joint| has_motor(joint).then_some(*value)).collect())
            }
            Self::Named(entries) => {
                let mut values = vec![None; names().count()];
                for (name, value) in entries {
                    finite(&format!("{key}.{name}"), [value])
                        .map_err(|error| error.at([Place::key(key), Place::key(name)]))?;
                    let named =
                        values.iter_mut().zip(description.moving_joints()).filter(|own| names_joint(name, own.1));
                    if named.map(|(own, _)| *own = Some(*value)).count() == 0 {
                        return Err(Error::unknown("moving joint", name, names()).about(name).within(key));
                    }
                }
                Ok(values)
            }
        }
    }
}
