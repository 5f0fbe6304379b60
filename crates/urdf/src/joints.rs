//! A file's joints as joints of one axis each.

use crate::error::suggestion;
use crate::tree::{Step, Tree, pose};
use crate::values::is_usable;
use crate::warnings::{Subject, Warnings};
use crate::{Error, Joint, JointKind, Link, Mimic, Pose};
use nalgebra::{Unit, Vector3};
use std::collections::{HashMap, HashSet};
use stiction_input::limits::{LARGEST_NUMBER, MIMIC_JOINTS};
use urdf_rs::JointType;

type Axis = Unit<Vector3<f64>>;

/// The axes of each step of the tree. Parents and leaders count the file's links and joints, until [`join`].
pub(crate) fn read(tree: &Tree<'_>, warnings: &mut Warnings) -> Result<Vec<Vec<Joint>>, Error> {
    let names = tree.steps.iter().map(|step| tree.robot.joints[step.joint].name.as_str());
    let steps: HashMap<&str, usize> = names.zip(0..).collect();
    let read = |step: &Step| {
        let axes = split(joint(tree, step, &steps, warnings)?, &tree.robot.joints[step.joint].joint_type);
        match axes.iter().find(|axis| axes.len() > 1 && steps.contains_key(axis.name.as_str())) {
            Some(twin) => {
                Err(tree.at_joint(step.joint, &format!("another joint has the name of its axis \"{}\"", twin.name)))
            }
            None => Ok(axes),
        }
    };
    tree.steps.iter().map(read).collect()
}

/// Puts an implied link between every two axes of a joint, and numbers everything accordingly.
pub(crate) fn join(written: Vec<Link>, steps: Vec<Vec<Joint>>) -> (Vec<Link>, Vec<Joint>) {
    let mut names: HashSet<String> = written.iter().map(|link| link.name.clone()).collect();
    let mut indices = vec![0];
    steps.iter().for_each(|axes| indices.push(indices[indices.len() - 1] + axes.len()));
    let mut written = written.into_iter();
    let mut links = Vec::from_iter(written.next());
    let mut joints = Vec::new();
    for (child, axes) in written.zip(steps) {
        let last = axes.len() - 1;
        for (index, mut joint) in axes.into_iter().enumerate() {
            joint.parent = if index == 0 { indices[joint.parent] } else { links.len() - 1 };
            joint.mimic = joint.mimic.map(|mimic| Mimic { leader: indices[mimic.leader], ..mimic });
            if index < last {
                let mut name = joint.name.clone();
                while !names.insert(name.clone()) {
                    name.push('_');
                }
                links.push(Link { implied: true, ..Link::new(name) });
            }
            joints.push(joint);
        }
        links.push(child);
    }
    (links, joints)
}

fn has_one_axis(kind: &JointType) -> bool {
    matches!(kind, JointType::Revolute | JointType::Continuous | JointType::Prismatic)
}

fn joint(tree: &Tree<'_>, step: &Step, steps: &HashMap<&str, usize>, warnings: &mut Warnings) -> Result<Joint, Error> {
    let joint = &tree.robot.joints[step.joint];
    let (kind, limit, place) = (&joint.joint_type, &joint.limit, &tree.joints[step.joint].part("limit").place);
    let direction = Vector3::from(joint.axis.xyz.0);
    let axis = match direction.amax() {
        0.0 if has_one_axis(kind) || *kind == JointType::Planar => {
            return Err(tree.in_joint(step.joint, "axis", "xyz=\"0 0 0\" has no direction"));
        }
        0.0 => Vector3::x_axis(),
        largest => Unit::new_normalize(direction / largest),
    };

    let mut warn = |cause: &str| warnings.add(place, Subject::Joint(joint.name.clone()), cause);
    let (lower, upper) = (limit.lower, limit.upper);
    let mut range = None;
    match kind {
        JointType::Fixed | JointType::Continuous => {}
        _ if lower == f64::NEG_INFINITY && upper == f64::INFINITY => {}
        JointType::Revolute | JointType::Prismatic => match (lower, upper) {
            (0.0, 0.0) => warn("a range that is missing, or is 0 to 0, is taken to mean no limits"),
            _ if lower > upper => warn("`lower` above `upper` is taken to mean no limits"),
            _ if lower == f64::INFINITY || upper == f64::NEG_INFINITY => {
                return Err(tree.in_joint(
                    step.joint,
                    "limit",
                    &format!("no position lies in the range {lower} to {upper}"),
                ));
            }
            _ => range = Some([lower, upper]),
        },
        _ if lower < upper => warn("the range of a joint with several axes is ignored"),
        _ => {}
    }
    let driven = !matches!(kind, JointType::Fixed | JointType::Floating);
    if driven && limit.effort <= 0.0 && joint.mimic.is_none() {
        warn("with no positive effort limit, the drive is unlimited");
    }
    let bound = |value: f64| (driven && value > 0.0 && value.is_finite()).then_some(value);
    let mimic = mimic(tree, step.joint, steps)?;
    let whole = Joint {
        name: joint.name.clone(),
        kind: match kind {
            JointType::Fixed => JointKind::Fixed,
            JointType::Prismatic => JointKind::Prismatic,
            _ => JointKind::Revolute,
        },
        parent: step.parent,
        origin: pose(&joint.origin),
        axis,
        range,
        effort_limit: bound(limit.effort),
        velocity_limit: bound(limit.velocity),
        damping: joint.dynamics.as_ref().map_or(0.0, |dynamics| dynamics.damping),
        friction: joint.dynamics.as_ref().map_or(0.0, |dynamics| dynamics.friction),
        mimic,
        floating: *kind == JointType::Floating,
    };
    let is_held = |mimic: &Mimic| tree.robot.joints[tree.steps[mimic.leader].joint].joint_type == JointType::Fixed;
    let Some(Mimic { offset, .. }) = mimic.filter(is_held) else { return Ok(whole) };
    let cause = "<mimic>: it follows a fixed joint, so it is fixed too, at its offset";
    warnings.add(&tree.joints[step.joint].part("mimic").place, Subject::Joint(joint.name.clone()), cause);
    Ok(welded(whole, offset))
}

/// A fixed joint that holds the child where `joint` has it at `position`.
fn welded(joint: Joint, position: f64) -> Joint {
    let motion = joint.axis.scale(position);
    let (shift, turn) =
        if joint.kind == JointKind::Prismatic { (motion, Vector3::zeros()) } else { (Vector3::zeros(), motion) };
    Joint {
        kind: JointKind::Fixed,
        origin: joint.origin * Pose::new(shift, turn),
        range: None,
        effort_limit: None,
        velocity_limit: None,
        damping: 0.0,
        friction: 0.0,
        mimic: None,
        ..joint
    }
}

fn split(whole: Joint, kind: &JointType) -> Vec<Joint> {
    use JointKind::{Prismatic, Revolute, Spherical};
    let (x, y, z) = (Vector3::x_axis(), Vector3::y_axis(), Vector3::z_axis());
    let ball = [("rx", Spherical, x), ("ry", Spherical, y), ("rz", Spherical, z)];
    let axes = match kind {
        JointType::Planar => {
            let [first, second] = plane(&whole.axis);
            vec![("x", Prismatic, first), ("y", Prismatic, second), ("rz", Revolute, whole.axis)]
        }
        JointType::Spherical => ball.into(),
        JointType::Floating => [[("x", Prismatic, x), ("y", Prismatic, y), ("z", Prismatic, z)], ball].concat(),
        _ => return vec![whole],
    };
    let single = |(index, (suffix, kind, axis))| {
        let origin = if index == 0 { whole.origin } else { Pose::identity() };
        Joint { name: format!("{}.{suffix}", whole.name), kind, origin, axis, ..whole.clone() }
    };
    axes.into_iter().enumerate().map(single).collect()
}

/// Two axes that make a right-handed frame with the normal: x and y for z, y and z for x, z and x for y.
fn plane(normal: &Axis) -> [Axis; 2] {
    let next = Vector3::ith((normal.iamax() + 1) % 3, 1.0);
    let first = Unit::new_normalize(next - normal.scale(normal.dot(&next)));
    [first, Unit::new_normalize(normal.cross(&first))]
}

/// Follows a chain of mimics to the joint that leads them all.
fn mimic(tree: &Tree<'_>, follower: usize, steps: &HashMap<&str, usize>) -> Result<Option<Mimic>, Error> {
    let joints = &tree.robot.joints;
    let mut chain = vec![follower];
    let mut current = follower;
    let mut result = None::<Mimic>;
    while let Some(mimic) = &joints[current].mimic {
        let refuse = |cause: String| Err(tree.in_joint(current, "mimic", &cause));
        let Some(&leader) = steps.get(mimic.joint.as_str()) else {
            let hint = suggestion(&mimic.joint, joints.iter().map(|joint| joint.name.as_str()));
            return refuse(format!("there is no joint \"{}\"{hint}", mimic.joint));
        };
        let next = tree.steps[leader].joint;
        let has_several_axes = |kind: &JointType| !has_one_axis(kind) && *kind != JointType::Fixed;
        if let Some(other) = [current, next].into_iter().find(|&joint| has_several_axes(&joints[joint].joint_type)) {
            return refuse(format!("\"{}\" is not a revolute, continuous or prismatic joint", joints[other].name));
        }
        if chain.contains(&next) {
            return refuse(format!("these joints follow each other in a cycle: {}", tree.joint_names(chain)));
        }
        chain.push(next);
        if let Err(excess) = MIMIC_JOINTS.check(chain.len()) {
            return refuse(format!("the robot {excess}"));
        }
        let (gear, shift) = result.map_or((1.0, 0.0), |known| (known.multiplier, known.offset));
        let multiplier = gear * mimic.multiplier.unwrap_or(1.0);
        let offset = shift + gear * mimic.offset.unwrap_or(0.0);
        if ![multiplier, offset].iter().all(is_usable) {
            return refuse(format!("its followers' multiplier or offset grows past {LARGEST_NUMBER:e}"));
        }
        (current, result) = (next, Some(Mimic { leader, multiplier, offset }));
    }
    Ok(result)
}
