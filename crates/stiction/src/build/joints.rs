//! A robot's joints, and what they have beyond their file.

use super::assembly::Member;
use super::limits::{near, not_negative};
use crate::model::{Coupling, JointData};
use crate::{Drive, Error, Model, PerJoint};
use stiction_urdf::JointKind;

/// Passive properties of a robot's joints. A value here replaces the file's.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointDynamics {
    /// The inertia of a rotor, as its joint feels it through the gears, in kg·m² or kg.
    pub armature: PerJoint,
    /// Viscous, in N·m·s/rad or N·s/m.
    pub damping: PerJoint,
    /// Dry, in N·m or N.
    pub friction: PerJoint,
    /// Of a spring that no effort limit bounds, in N·m/rad or N/m.
    pub stiffness: PerJoint,
    /// Where that spring is relaxed; zero by default.
    pub rest: PerJoint,
    /// The motor's limit, in N·m or N.
    pub effort_limit: PerJoint,
}

impl Member<'_> {
    /// Applies its [`JointDynamics`] to the joints that it has just added.
    fn amend_joints(&self, model: &mut Model, first: usize) -> Result<(), Error> {
        type Field = for<'a> fn(&'a mut JointData, &'a mut f64) -> &'a mut f64;
        let given = &self.robot.dynamics;
        let keys: [(&str, &PerJoint, Field); 6] = [
            ("armature", &given.armature, |_, armature| armature),
            ("damping", &given.damping, |joint, _| &mut joint.damping),
            ("friction", &given.friction, |joint, _| &mut joint.friction),
            ("stiffness", &given.stiffness, |joint, _| &mut joint.stiffness),
            ("rest", &given.rest, |joint, _| &mut joint.rest),
            ("effort_limit", &given.effort_limit, |joint, _| &mut joint.effort),
        ];
        for (key, values, field) in keys {
            for (joint, value) in model.joints[first..].iter_mut().zip(values.resolve(key, &self.description)?) {
                if let Some(value) = value {
                    not_negative(key, if key == "rest" { 0.0 } else { value })
                        .map_err(|error| error.within(format!("joint \"{}\"", joint.name)))?;
                    let armature = &mut model.armatures[joint.dof];
                    *field(joint, armature) = value;
                }
            }
        }
        Ok(())
    }

    pub(super) fn add_joints(&self, model: &mut Model, mechanism: usize) -> Result<(), Error> {
        let (description, first) = (&self.description, model.joints.len());
        let given = self.robot.joints.resolve("joints", description)?;
        let whole = &model.mechanisms[mechanism];
        let remaining = whole.joints.end - first;
        let (positions, dofs) = (whole.positions.end - remaining, whole.dofs.end - remaining);
        let moving_index =
            |joint: usize| description.joints[..joint].iter().filter(|joint| joint.kind != JointKind::Fixed).count();
        let start = |joint: &stiction_urdf::Joint, index: usize| {
            given[index].unwrap_or(joint.range.map_or(0.0, |[lower, upper]| 0.0_f64.clamp(lower, upper)))
        };
        for (index, joint) in description.moving_joints().enumerate() {
            let led = joint.mimic.map(|mimic| {
                mimic.multiplier * start(&description.joints[mimic.leader], moving_index(mimic.leader)) + mimic.offset
            });
            let position = led.unwrap_or(start(joint, index));
            if let Some(stated) = given[index].filter(|stated| (stated - position).abs() > 1e-6) {
                return Err(Error::new(format!(
                    "`joints.{}` is {stated}, but the joint that it mimics puts it at {position}",
                    joint.name
                )));
            }
            near(&format!("joints.{}", joint.name), [&position])?;
            // A follower's range is its leader's: two that disagreed would lock both.
            let range = joint.range.filter(|_| led.is_none()).unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
            let name = format!("{}.{}", self.robot.name, joint.name);
            if position < range[0] || position > range[1] {
                model.warnings.push(format!(
                    "joint \"{name}\" starts at {position}, outside its range of {} to {}",
                    range[0], range[1]
                ));
            }
            model.initial.positions[positions + index] = position;
            model.initial.drives.push(Drive { target: position, ..Drive::default() });
            model.initial.joint_impulses.push(Default::default());
            model.joints.push(JointData {
                name,
                owner: self.robot.name.clone(),
                mechanism,
                position: positions + index,
                dof: dofs + index,
                slides: joint.kind == JointKind::Prismatic,
                ball_axis: (joint.kind == JointKind::Spherical).then(|| joint.axis.iamax()),
                range,
                effort: joint.effort_limit.unwrap_or(f64::INFINITY),
                damping: joint.damping,
                friction: joint.friction,
                coupling: joint.mimic.map(|mimic| Coupling {
                    leader: first + moving_index(mimic.leader),
                    multiplier: mimic.multiplier,
                    offset: mimic.offset,
                }),
                stiffness: 0.0,
                rest: 0.0,
                plan: None,
            });
        }
        self.amend_joints(model, first).map_err(|error| error.within("dynamics"))
    }
}
