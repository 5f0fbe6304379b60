//! What can be set in a simulation, by the names that Python's methods pass. A call sets everything or nothing.

use crate::arrays::{Array, pose_from};
use crate::errors::invalid;
use crate::members::Members;
use crate::model::Model;
use pyo3::prelude::*;
use stiction::{BodyId, CartesianDrive, Drive, Error, Force, JointId, Motion, Simulation};

/// What an argument's numbers must be.
#[derive(Clone, Copy)]
enum Need {
    Finite,
    NotNegative,
    Positive,
    Pose,
}

/// Its name, the shape of one item's numbers, and what they must be.
type Argument = (&'static str, &'static [usize], Need);
/// Takes one item's numbers, those of all arguments in a row.
type Setter<Id> = fn(&mut Simulation, Id, &[f64]) -> Result<(), Error>;

#[derive(Clone, Copy)]
enum Action {
    /// With a test of whether the body has such a setting.
    Body(fn(&Simulation, BodyId) -> Result<(), Error>, Setter<BodyId>),
    Joint(Setter<JointId>),
    /// It may be refused for the drive that it would make, and is then undone.
    Drive(Setter<JointId>),
    Cartesian(fn(&mut CartesianDrive, &[f64])),
}

fn is_free(simulation: &Simulation, body: BodyId) -> Result<(), Error> {
    simulation.load(body).map(drop)
}

fn has_mass(simulation: &Simulation, body: BodyId) -> Result<(), Error> {
    let refusal = || Error::new(format!("\"{}\" has no mass to change", simulation.model().body_name(body)));
    (simulation.mass(body) > 0.0).then_some(()).ok_or_else(refusal)
}

fn amend(simulation: &mut Simulation, joint: JointId, change: impl FnOnce(&mut Drive)) -> Result<(), Error> {
    let mut drive = simulation.drive(joint);
    change(&mut drive);
    simulation.set_drive(joint, drive)
}

fn lookup(setting: &str) -> Option<(&'static [Argument], Action)> {
    use Need::{Finite, NotNegative, Pose, Positive};
    Some(match setting {
        "place" => (
            &[("pose", &[7], Pose), ("velocity", &[6], Finite)],
            Action::Body(is_free, |world, body, x| world.place(body, &pose_from(x), &Motion::from_slice(&x[7..]))),
        ),
        "load" => (
            &[("force", &[3], Finite), ("torque", &[3], Finite)],
            Action::Body(is_free, |world, body, x| world.set_load(body, Force::from_slice(x))),
        ),
        "mass" => (&[("mass", &[], Positive)], Action::Body(has_mass, |world, body, x| world.set_mass(body, x[0]))),
        "friction" => (
            &[("friction", &[], NotNegative)],
            Action::Body(|_, _| Ok(()), |world, body, x| world.set_friction(body, x[0])),
        ),
        "joint" => (
            &[("position", &[], Finite), ("velocity", &[], Finite)],
            Action::Joint(|world, joint, x| world.set_joint(joint, x[0], x[1])),
        ),
        "target" => (
            &[("target", &[], Finite), ("velocity", &[], Finite)],
            Action::Drive(|world, joint, x| {
                world.set_target(joint, x[0])?;
                amend(world, joint, |drive| drive.target_velocity = x[1])
            }),
        ),
        "velocity" => {
            (&[("velocity", &[], Finite)], Action::Drive(|world, joint, x| world.set_target_velocity(joint, x[0])))
        }
        "torque" => (&[("torque", &[], Finite)], Action::Drive(|world, joint, x| world.set_torque(joint, x[0]))),
        "gains" => (
            &[("stiffness", &[], NotNegative), ("damping", &[], NotNegative)],
            Action::Drive(|world, joint, x| {
                amend(world, joint, |drive| (drive.stiffness, drive.damping) = (x[0], x[1]))
            }),
        ),
        "feedforward" => (
            &[("feedforward", &[], Finite)],
            Action::Drive(|world, joint, x| amend(world, joint, |drive| drive.feedforward = x[0])),
        ),
        "gravity_compensation" => (
            &[("enabled", &[], Finite)],
            Action::Drive(|world, joint, x| amend(world, joint, |drive| drive.gravity_compensation = x[0] != 0.0)),
        ),
        "cartesian_target" => (
            &[("pose", &[7], Pose), ("velocity", &[6], Finite)],
            Action::Cartesian(|drive, x| {
                (drive.target, drive.target_velocity) = (pose_from(x), Motion::from_slice(&x[7..]));
                drive.follows_waypoints = false;
            }),
        ),
        "cartesian_gains" => (
            &[("stiffness", &[6], NotNegative), ("damping", &[6], NotNegative)],
            Action::Cartesian(|drive, x| {
                drive.stiffness.copy_from_slice(&x[..6]);
                drive.damping.copy_from_slice(&x[6..]);
            }),
        ),
        "cartesian_wrench" => {
            (&[("wrench", &[6], Finite)], Action::Cartesian(|drive, x| drive.wrench = Force::from_slice(x)))
        }
        _ => return None,
    })
}

/// A setting with its checked values.
pub(crate) struct Change {
    action: Action,
    /// Each with the count of one item's numbers.
    arguments: Vec<(Array, usize)>,
}

impl Change {
    /// `axes` are those of the members and the items.
    pub fn new(setting: &str, axes: &[usize], values: &[Bound<'_, PyAny>]) -> PyResult<Self> {
        let (arguments, action) = lookup(setting).ok_or_else(|| invalid(format!("unknown setting \"{setting}\"")))?;
        let check = |(&(name, shape, need), value): (&Argument, _)| {
            let array = Array::new(name, value)?.fitting(name, &[axes, shape].concat())?;
            match need {
                Need::Finite => {}
                Need::NotNegative => array.require(name, "zero or more", |value| value >= 0.0)?,
                Need::Positive => array.require(name, "positive", |value| value > 0.0)?,
                Need::Pose => array.require_poses(name)?,
            }
            Ok((array, shape.iter().product()))
        };
        Ok(Self { action, arguments: arguments.iter().zip(values).map(check).collect::<PyResult<_>>()? })
    }

    pub fn apply(&self, model: &Model, members: &mut Members, chosen: &[usize], items: &[usize]) -> Result<(), Error> {
        if let Action::Body(allows, _) = self.action {
            items.iter().try_for_each(|&item| allows(members.get(0), model.body_ids[item]))?;
        }
        let (mut numbers, mut former) = (Vec::new(), Vec::new());
        let pairs = chosen.iter().flat_map(|&member| items.iter().map(move |&item| (member, item)));
        let outcome = pairs.enumerate().try_for_each(|(row, (member, item))| {
            numbers.clear();
            numbers.extend(self.arguments.iter().flat_map(|(array, width)| array.row(row, *width)));
            let simulation = members.get_mut(member);
            match self.action {
                Action::Body(_, set) => set(simulation, model.body_ids[item], &numbers),
                Action::Joint(set) => set(simulation, model.joint_ids[item], &numbers),
                Action::Drive(set) => {
                    let joint = model.joint_ids[item];
                    former.push((member, joint, simulation.drive(joint)));
                    set(simulation, joint, &numbers)
                }
                Action::Cartesian(change) => {
                    let controller = model.controllers[item].1;
                    let mut drive = simulation.cartesian_drive(controller);
                    change(&mut drive, &numbers);
                    simulation.set_cartesian_drive(controller, drive)
                }
            }
        });
        if outcome.is_err() {
            former
                .iter()
                .rev()
                .try_for_each(|&(member, joint, drive)| members.get_mut(member).set_drive(joint, drive))?;
        }
        outcome
    }
}
