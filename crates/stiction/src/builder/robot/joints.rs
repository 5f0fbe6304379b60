//! A robot's joints, and what they have beyond their file.

use super::Member;
use crate::builder::limits::{near, not_negative, positive};
use crate::builder::per_joint::has_motor;
use crate::model::{Coupling, JointData};
use crate::{Drive, Error, Model, PerJoint, Place};
use stiction_urdf::{Description, JointKind};

/// Ranges are written to a few digits, so a follower's and its leader's agree if they differ by less than this share.
const ROUNDING: f64 = 0.01;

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
    /// The motor gives no effort that drives its joint faster than this, in rad/s or m/s. There is none by default.
    pub velocity_limit: PerJoint,
    /// Whether the joints that `velocity_limit` leaves out have their file's.
    pub velocity_limits_from_file: bool,
    /// The motor's effort falls in a straight line from this at rest to nothing at its velocity limit, in N·m or N.
    /// The effort limit holds too. By default it has its whole effort up to that speed.
    pub stall_effort: PerJoint,
}

/// Each joint's range, with a leader's narrowed until its followers stay in theirs.
fn ranges(description: &Description, robot: &str, warnings: &mut Vec<String>) -> Vec<Option<[f64; 2]>> {
    let mut ranges: Vec<_> = description.joints.iter().map(|joint| joint.range).collect();
    for (index, follower) in description.joints.iter().enumerate() {
        let Some(mimic) = follower.mimic else { continue };
        let Some(own) = ranges[index].take().filter(|_| mimic.multiplier != 0.0) else { continue };
        let [first, second] = own.map(|bound| (bound - mimic.offset) / mimic.multiplier);
        let [lower, upper] = ranges[mimic.leader].unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
        let [low, high] = [first.min(second).max(lower), first.max(second).min(upper)];
        let name = &follower.name;
        let leader = &description.joints[mimic.leader].name;
        if high - low <= ROUNDING * (upper - lower).min((first - second).abs()) {
            // Files often give a follower its leader's range, whatever the sign between them.
            warnings.extend((upper > lower).then(|| {
                format!("joint \"{robot}.{name}\" could not move within its range while it mimics \"{leader}\", so that range is ignored")
            }));
            continue;
        }
        ranges[mimic.leader] = Some([low, high]);
        if high - low < (1.0 - ROUNDING) * (upper - lower) {
            warnings.push(format!(
                "joint \"{robot}.{leader}\" moves only from {low:.4} to {high:.4}, to keep \"{name}\", which mimics it, within its range"
            ));
        }
    }
    ranges
}

impl Member<'_> {
    /// Applies its [`JointDynamics`] to the joints that it has just added.
    fn amend_joints(&self, model: &mut Model, first: usize) -> Result<(), Error> {
        type Field = for<'a> fn(&'a mut JointData, &'a mut f64) -> &'a mut f64;
        let given = &self.robot.dynamics;
        let keys: [(&str, &PerJoint, Field); 8] = [
            ("armature", &given.armature, |_, armature| armature),
            ("damping", &given.damping, |joint, _| &mut joint.damping),
            ("friction", &given.friction, |joint, _| &mut joint.friction),
            ("stiffness", &given.stiffness, |joint, _| &mut joint.stiffness),
            ("rest", &given.rest, |joint, _| &mut joint.rest),
            ("effort_limit", &given.effort_limit, |joint, _| &mut joint.effort),
            ("velocity_limit", &given.velocity_limit, |joint, _| &mut joint.velocity_limit),
            ("stall_effort", &given.stall_effort, |joint, _| &mut joint.stall_effort),
        ];
        for (key, values, field) in keys {
            for (joint, value) in model.joints[first..].iter_mut().zip(values.resolve(key, &self.description)?) {
                if let Some(value) = value {
                    let check = if matches!(key, "velocity_limit" | "stall_effort") { positive } else { not_negative };
                    check(key, if key == "rest" { 0.0 } else { value })
                        .map_err(|error| error.within_named("joint", &joint.name))?;
                    let armature = &mut model.armatures[joint.dof];
                    *field(joint, armature) = value;
                }
            }
        }
        let own = &model.joints[first..];
        if let Some(joint) =
            own.iter().find(|joint| joint.stall_effort.is_finite() && joint.velocity_limit.is_infinite())
        {
            return Err(Error::new(format!(
                "joint \"{}\" has a `stall_effort`, so it needs a `velocity_limit`",
                joint.name
            ))
            .about("stall_effort"));
        }
        let unlimited = own.iter().zip(self.description.moving_joints()).filter(|(joint, described)| {
            given.velocity_limits_from_file && has_motor(described) && joint.velocity_limit.is_infinite()
        });
        let names = Vec::from_iter(unlimited.map(|(joint, _)| format!("\"{}\"", joint.name))).join(", ");
        model
            .warnings
            .extend((!names.is_empty()).then(|| format!("the file gives these joints no velocity limit: {names}")));
        Ok(())
    }

    pub(crate) fn add_joints(&self, model: &mut Model, mechanism: usize) -> Result<(), Error> {
        let description = &self.description;
        let first = model.joints.len();
        let given = self.robot.joints.resolve("joints", description)?;
        let rates = self.robot.joint_velocities.resolve("joint_velocities", description)?;
        let whole = &model.mechanisms[mechanism];
        let remaining = whole.joints.end - first;
        let (positions, dofs) = (whole.positions.end - remaining, whole.dofs.end - remaining);
        let moving_index =
            |joint: usize| description.joints[..joint].iter().filter(|joint| joint.kind != JointKind::Fixed).count();
        let ranges = ranges(description, &self.robot.name, &mut model.warnings);
        let start = |joint: usize| {
            given[moving_index(joint)]
                .unwrap_or(ranges[joint].map_or(0.0, |[lower, upper]| 0.0_f64.clamp(lower, upper)))
        };
        let moving = description.joints.iter().enumerate().filter(|(_, joint)| joint.kind != JointKind::Fixed);
        for (index, (own, joint)) in moving.enumerate() {
            let position =
                joint.mimic.map_or_else(|| start(own), |mimic| mimic.multiplier * start(mimic.leader) + mimic.offset);
            if let Some(stated) = given[index].filter(|stated| (stated - position).abs() > 1e-6) {
                return Err(Error::new(format!(
                    "`joints.{}` is {stated}, but the joint that it mimics puts it at {position}",
                    joint.name
                ))
                .at([Place::key("joints"), Place::key(&joint.name)]));
            }
            near(&format!("joints.{}", joint.name), [&position])
                .map_err(|error| error.at([Place::key("joints"), Place::key(&joint.name)]))?;
            let range = ranges[own].unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
            let name = self.robot.full_name(&joint.name);
            if position < range[0] || position > range[1] {
                model.warnings.push(format!(
                    "joint \"{name}\" starts at {position}, outside its range of {} to {}",
                    range[0], range[1]
                ));
            }
            model.initial.positions[positions + index] = position;
            let rate = |joint: usize| rates[moving_index(joint)].unwrap_or(0.0);
            model.initial.velocities[dofs + index] =
                joint.mimic.map_or_else(|| rate(own), |mimic| mimic.multiplier * rate(mimic.leader));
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
                velocity_limit: (joint.velocity_limit)
                    .filter(|&limit| self.robot.dynamics.velocity_limits_from_file && limit > 0.0)
                    .unwrap_or(f64::INFINITY),
                stall_effort: f64::INFINITY,
                delay: 0,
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
                actuators: Vec::new(),
                is_floating: joint.floating,
            });
        }
        self.amend_joints(model, first).map_err(|error| error.within("dynamics"))
    }
}
