//! A robot's controller.

use super::assembly::Member;
use crate::control::Task;
use crate::error::{finite, not_negative};
use crate::model::Mount;
use crate::{CartesianDrive, Drive, Error, Force, Model, Pose};
use nalgebra::Vector3;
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
    /// Whether the drives also carry the weight of the robot, and of any mounted on it. By default they do on a fixed base.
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

    /// Sets a robot's drives. `gains` are the keys that name its stiffness and its damping in errors.
    fn apply(&self, member: &Member<'_>, model: &mut Model, fixed: bool, gains: [&str; 2]) -> Result<(), Error> {
        let [stiffness, damping, target, feedforward] = [
            (gains[0], &self.stiffness),
            (gains[1], &self.damping),
            ("target", &self.target),
            ("feedforward", &self.feedforward),
        ]
        .map(|(key, values)| values.resolve(key, &member.description));
        let (stiffness, damping, target, feedforward) = (stiffness?, damping?, target?, feedforward?);
        for (index, (joint, described)) in member.joints.clone().zip(member.description.moving_joints()).enumerate() {
            let drive = &mut model.initial.drives[joint];
            *drive = Drive {
                stiffness: stiffness[index].unwrap_or(0.0),
                damping: damping[index].unwrap_or(0.0),
                target: target[index].unwrap_or(drive.target),
                feedforward: feedforward[index].unwrap_or(0.0),
                ..Drive::default()
            };
            not_negative(gains[0], drive.stiffness)
                .and(not_negative(gains[1], drive.damping))
                .map_err(|error| error.within(format!("joint \"{}\"", described.name)))?;
            model.joints[joint].gravity_compensation = self.gravity_compensation.unwrap_or(fixed);
        }
        Ok(())
    }
}

/// Springs and dampers at a point of a link, as described at [`CartesianDrive`]. The target is that
/// point's start pose, until waypoints move it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CartesianImpedance {
    /// One of the robot's own links by its plain name, or as `ROBOT.LINK` one of a robot mounted on
    /// it. Only the robot's own joints supply the wrench.
    pub link: String,
    /// The controlled point, in the link's frame.
    pub offset: Vector3<f64>,
    /// Along the target's x, y and z, then about them.
    pub stiffness: [f64; 6],
    /// Along the target's x, y and z, then about them.
    pub damping: [f64; 6],
    /// Feed-forward, at the controlled point, in world axes.
    pub wrench: Force,
    /// On the way to the link, its springs and dampers act only where they do not disturb the task.
    /// For the robot's other joints it is plain joint impedance.
    pub posture: JointImpedance,
}

impl CartesianImpedance {
    /// At a link's origin, with no wrench and no posture gains.
    pub fn new(link: impl Into<String>, stiffness: [f64; 6], damping: [f64; 6]) -> Self {
        let (offset, posture) = (Vector3::zeros(), JointImpedance::default());
        Self { link: link.into(), offset, stiffness, damping, wrench: Force::ZERO, posture }
    }

    fn apply(&self, member: &Member<'_>, model: &mut Model, fixed: bool) -> Result<(), Error> {
        self.posture.apply(member, model, fixed, ["posture_stiffness", "posture_damping"])?;
        finite("offset", &self.offset)?;
        let (link, offset) = (member.link(model, &self.link)?, Pose::from(self.offset));
        let joints: Vec<usize> = model.chain(link).filter(|joint| member.joints.contains(joint)).collect();
        if let Some(&follower) = joints.iter().find(|&&joint| model.joints[joint].coupling.is_some()) {
            let name = &model.joints[follower].name;
            return Err(Error(format!("`link` hangs on joint \"{name}\", which mimics another; name a link above it")));
        }
        let Some(&last) = joints.last() else {
            return Err(Error(format!("no joint of this robot moves link \"{}\"", model.body_name(link))));
        };
        let (stiffness, damping, wrench) = (self.stiffness, self.damping, self.wrench);
        let target = model.pose_at(link, &model.initial.positions) * offset;
        let drive = CartesianDrive { stiffness, damping, wrench, target, ..CartesianDrive::default() };
        drive.validate()?;
        let mount = model.bodies[link.0].mount;
        let mechanism = &mut model.mechanisms[mount.mechanism];
        let links = [last - mechanism.joints.start + 1, model.bodies[member.bodies.start].mount.link];
        let frame = Mount { offset: mount.offset * offset, ..mount };
        model.tasks.push(Task { robot: member.robot.name.clone(), frame, offset, joints, links, path: None });
        mechanism.tasks.end = model.tasks.len();
        model.initial.cartesian_drives.push(drive);
        model.initial.cartesian_impulses.push([0.0; 6]);
        Ok(())
    }
}

/// What drives a robot's joints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Controller {
    /// Springs and dampers at the joints.
    Joint(JointImpedance),
    /// Springs and dampers at a link.
    Cartesian(Box<CartesianImpedance>),
}

impl From<JointImpedance> for Controller {
    fn from(controller: JointImpedance) -> Self {
        Self::Joint(controller)
    }
}

impl From<CartesianImpedance> for Controller {
    fn from(controller: CartesianImpedance) -> Self {
        Self::Cartesian(Box::new(controller))
    }
}

impl Controller {
    /// `fixed` says whether the root of the robot's tree is.
    pub(super) fn apply(&self, member: &Member<'_>, model: &mut Model, fixed: bool) -> Result<(), Error> {
        match self {
            Self::Joint(controller) => controller.apply(member, model, fixed, ["stiffness", "damping"]),
            Self::Cartesian(controller) => controller.apply(member, model, fixed),
        }
    }
}
