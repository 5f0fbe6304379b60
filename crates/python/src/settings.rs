//! What can be set in a simulation, by the names that Python's methods pass. A call sets everything or nothing.

use crate::arrays::{Array, pose_from};
use crate::errors::invalid;
use crate::members::Members;
use crate::model::Model;
use pyo3::prelude::*;
use stiction::nalgebra::Vector3;
use stiction::{
    BodyId, CartesianDrive, ConnectionId, Drive, Error, Force, JointId, JointParameter, Motion, Simulation,
};

/// What an argument's numbers must be.
#[derive(Clone, Copy)]
enum Need {
    Finite,
    NotNegative,
    Positive,
    /// Infinity too.
    Limit,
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
    /// It may be refused for a member's state or values, and is then undone.
    Change(Setter<BodyId>),
    Connection(Setter<ConnectionId>),
    Parameter(JointParameter),
    Joint(Setter<JointId>),
    /// It may be refused for the drive that it would make, and is then undone.
    Drive(Setter<JointId>),
    Cartesian(fn(&mut CartesianDrive, &[f64])),
}

fn takes_loads(simulation: &Simulation, body: BodyId) -> Result<(), Error> {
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

/// From `parameter NAME`.
pub(crate) fn joint_parameter(key: &str) -> PyResult<(&'static str, JointParameter)> {
    use JointParameter::*;
    let known = [
        ("armature", Armature),
        ("damping", Damping),
        ("friction", Friction),
        ("effort_limit", EffortLimit),
        ("velocity_limit", VelocityLimit),
        ("stall_effort", StallEffort),
        ("delay", Delay),
    ];
    let name = key.strip_prefix("parameter ").unwrap_or(key);
    known
        .into_iter()
        .find(|own| own.0 == name)
        .ok_or_else(|| invalid(Error::unknown("joint parameter", name, known.map(|own| own.0))))
}

fn lookup(setting: &str) -> Option<(&'static [Argument], Action)> {
    use Need::{Finite, NotNegative, Pose, Positive};
    Some(match setting {
        "place" => (
            &[("pose", &[7], Pose), ("velocity", &[6], Finite)],
            Action::Change(|world, body, x| world.place(body, &pose_from(x), &Motion::from_slice(&x[7..]))),
        ),
        "load" => (
            &[("force", &[3], Finite), ("torque", &[3], Finite)],
            Action::Body(takes_loads, |world, body, x| world.set_load(body, Force::from_slice(x))),
        ),
        "load_at" => (
            &[("force", &[3], Finite), ("torque", &[3], Finite), ("point", &[3], Finite)],
            Action::Body(takes_loads, |world, body, x| {
                world.set_load_at(body, Force::from_slice(x), &Vector3::from_column_slice(&x[6..]))
            }),
        ),
        "connection_pose" => {
            (&[("pose", &[7], Pose)], Action::Connection(|world, own, x| world.set_connection_pose(own, &pose_from(x))))
        }
        "connection_gains" => (
            &[("gains", &[2, 3], NotNegative)],
            Action::Connection(|world, own, x| world.set_connection_gains(own, std::array::from_fn(|place| x[place]))),
        ),
        "steer" => {
            (&[("velocity", &[6], Finite)], Action::Change(|world, body, x| world.steer(body, &Motion::from_slice(x))))
        }
        "enabled" => {
            (&[("enabled", &[], Finite)], Action::Change(|world, body, x| world.set_enabled(body, x[0] != 0.0)))
        }
        "attach" => (
            &[("to", &[], NotNegative)],
            Action::Change(|world, body, x| {
                world.attach(body, world.model().bodies().nth(x[0] as usize).unwrap_or(body))
            }),
        ),
        "detach" => (
            &[],
            Action::Body(
                |_, _| Ok(()),
                |world, body, _| {
                    world.detach(body);
                    Ok(())
                },
            ),
        ),
        "center_of_mass" => (
            &[("point", &[3], Finite)],
            Action::Change(|world, body, x| world.set_center_of_mass(body, &Vector3::from_column_slice(x))),
        ),
        // For a pattern, which also fits the links that have no mass.
        "mass_if_any" => (
            &[("mass", &[], NotNegative)],
            Action::Change(|world, body, x| if world.mass(body) > 0.0 { world.set_mass(body, x[0]) } else { Ok(()) }),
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
        let (arguments, action) = match lookup(setting) {
            Some((arguments, action)) => (arguments.to_vec(), action),
            None => joint_parameter(setting)
                .map(|(name, own)| (vec![(name, &[][..], Need::Limit)], Action::Parameter(own)))?,
        };
        let check = |(&(name, shape, need), value): (&Argument, _)| {
            let array = Array::new(name, value)?.shaped(name, &[axes, shape].concat())?;
            array.require(name, "finite", |value| value.is_finite() || (matches!(need, Need::Limit) && value > 0.0))?;
            match need {
                Need::Finite => {}
                Need::NotNegative | Need::Limit => array.require(name, "zero or more", |value| value >= 0.0)?,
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
        let mut set = |row: usize, simulation: &mut Simulation| {
            items.iter().enumerate().try_for_each(|(column, &item)| {
                numbers.clear();
                numbers.extend(
                    self.arguments.iter().flat_map(|(array, width)| array.row(row * items.len() + column, *width)),
                );
                match self.action {
                    Action::Body(_, set) | Action::Change(set) => set(simulation, model.body_ids[item], &numbers),
                    Action::Connection(set) => set(simulation, model.connection_ids[item], &numbers),
                    Action::Parameter(own) => simulation.set_joint_parameter(model.joint_ids[item], own, numbers[0]),
                    Action::Joint(set) => set(simulation, model.joint_ids[item], &numbers),
                    Action::Drive(set) => {
                        let joint = model.joint_ids[item];
                        former.push((chosen[row], joint, simulation.drive(joint)));
                        set(simulation, joint, &numbers)
                    }
                    Action::Cartesian(change) => {
                        let mut drive = simulation.cartesian_drive(model.cartesian_ids[item]);
                        change(&mut drive, &numbers);
                        simulation.set_cartesian_drive(model.cartesian_ids[item], drive)
                    }
                }
            })
        };
        if matches!(self.action, Action::Change(_) | Action::Connection(_) | Action::Parameter(_)) {
            return members.change(chosen, set);
        }
        let outcome = chosen.iter().enumerate().try_for_each(|(row, &member)| set(row, members.get_mut(member)));
        if outcome.is_err() {
            former
                .iter()
                .rev()
                .try_for_each(|&(member, joint, drive)| members.get_mut(member).set_drive(joint, drive))?;
        }
        outcome
    }
}
