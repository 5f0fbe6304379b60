//! A robot's controller and waypoints.

use crate::control::Spline;
use crate::error::{finite, not_negative};
use crate::{Drive, Error, Model};
use stiction_urdf::Description;

/// A number for each joint of a robot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PerJoint {
    /// The same for all, except joints that mimic another.
    All(f64),
    /// By joint name; the others keep their default.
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
                Ok(description.moving_joints().map(|joint| joint.mimic.is_none().then_some(*value)).collect())
            }
            Self::Named(entries) => {
                let mut values = vec![None; names().count()];
                for (name, value) in entries {
                    let unknown = || Error::unknown("moving joint", name, names()).within(key);
                    finite(&format!("{key}.{name}"), [value])?;
                    values[names().position(|known| known == name).ok_or_else(unknown)?] = Some(*value);
                }
                Ok(values)
            }
        }
    }
}

/// A spring and a damper at each joint, as described at [`Drive`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointImpedance {
    /// Zero by default.
    pub stiffness: PerJoint,
    /// Zero by default.
    pub damping: PerJoint,
    /// Whether the drives also carry the robot's own weight. By default they do on a fixed base.
    pub gravity_compensation: Option<bool>,
    /// The start positions by default.
    pub target: PerJoint,
    /// A constant force or torque; zero by default.
    pub feedforward: PerJoint,
}

impl JointImpedance {
    /// Holds the start positions.
    pub fn new(stiffness: impl Into<PerJoint>, damping: impl Into<PerJoint>) -> Self {
        Self { stiffness: stiffness.into(), damping: damping.into(), ..Self::default() }
    }

    /// Sets the drives of the latest mechanism.
    pub(super) fn apply(&self, model: &mut Model, description: &Description) -> Result<(), Error> {
        let [stiffness, damping, target, feedforward] = [
            ("stiffness", &self.stiffness),
            ("damping", &self.damping),
            ("target", &self.target),
            ("feedforward", &self.feedforward),
        ]
        .map(|(key, values)| values.resolve(key, description));
        let (stiffness, damping, target, feedforward) = (stiffness?, damping?, target?, feedforward?);
        let first = model.joints.len() - stiffness.len();
        for (index, (drive, joint)) in
            model.initial.drives[first..].iter_mut().zip(description.moving_joints()).enumerate()
        {
            *drive = Drive {
                stiffness: stiffness[index].unwrap_or(0.0),
                damping: damping[index].unwrap_or(0.0),
                target: target[index].unwrap_or(drive.target),
                feedforward: feedforward[index].unwrap_or(0.0),
                ..Drive::default()
            };
            drive.validate().map_err(|error| error.within(format!("joint \"{}\"", joint.name)))?;
        }
        Ok(())
    }
}

/// Targets at one instant. Between waypoints they move smoothly and never overshoot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// In seconds.
    pub time: f64,
    /// A joint that is left out keeps the target of the waypoint before.
    pub joints: PerJoint,
}

impl Waypoint {
    /// Joint targets at a time.
    pub fn new(time: f64, joints: impl Into<PerJoint>) -> Self {
        Self { time, joints: joints.into() }
    }
}

/// Gives the joints of the latest mechanism their splines, which start from their drives' targets.
pub(super) fn apply_waypoints(
    waypoints: &[Waypoint],
    model: &mut Model,
    description: &Description,
) -> Result<(), Error> {
    let first = model.joints.len() - description.moving_joints().count();
    let mut paths: Vec<Vec<(f64, f64)>> =
        model.initial.drives[first..].iter().map(|drive| vec![(0.0, drive.target)]).collect();
    for (index, waypoint) in waypoints.iter().enumerate() {
        let within = |error: Error| error.within(format!("waypoint {}", index + 1));
        not_negative("time", waypoint.time).map_err(within)?;
        if let Some(before) = waypoints[..index].last().filter(|before| before.time >= waypoint.time) {
            return Err(within(Error(format!("`time` must be later than {}, not {}", before.time, waypoint.time))));
        }
        for (path, target) in paths.iter_mut().zip(waypoint.joints.resolve("joints", description).map_err(within)?) {
            let target = target.unwrap_or(path[path.len() - 1].1);
            path.pop_if(|last| last.0 == waypoint.time);
            path.push((waypoint.time, target));
        }
    }
    for ((joint, drive), path) in model.joints[first..].iter_mut().zip(&mut model.initial.drives[first..]).zip(paths) {
        if path.iter().any(|point| point.1 != drive.target) {
            if !drive.is_active() {
                model.warnings.push(format!(
                    "joint \"{}\" has waypoints, but no stiffness or damping to follow them",
                    joint.name
                ));
            }
            (joint.waypoints, drive.follows_waypoints) = (Some(Spline::new(&path)), true);
        }
    }
    Ok(())
}
