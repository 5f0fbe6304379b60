//! The changing part of a simulation.

use crate::changes::{Amendments, Override, Push};
use crate::connection::ConnectionState;
use crate::control::Queues;
use crate::identity::Identity;
use crate::means::Means;
use crate::model::Mechanism;
use crate::pace::{Pace, Past};
use crate::transmission::TransmissionState;
use crate::vision::Looks;
use crate::{CartesianDrive, Drive, Error, Force, Model, Motion, Pose};
use nalgebra::UnitQuaternion;
use stiction_collision::Memory;

/// No run gets this far (m or rad), gives such an impulse, or takes so many steps; arithmetic on more could overflow.
pub(crate) const MAX_POSITION: f64 = 1e18;
const MAX_IMPULSE: f64 = 1e100;
const MAX_STEPS: u64 = 1 << 62;

/// A joint's constraint rows, as indices into its impulses.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum JointRow {
    Lower,
    Upper,
    Coupling,
    Friction,
    Drive,
}

pub(crate) type JointImpulses = [f64; 5];

/// Everything that affects the next step. A clone is an exact snapshot: a simulation that is given it
/// back repeats its run bit for bit, on the same build and the same kind of processor.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// Tells the states of different models apart.
    pub(crate) identity: Identity,
    pub(crate) steps: u64,
    pub(crate) positions: Vec<f64>,
    pub(crate) velocities: Vec<f64>,
    /// For each velocity of a robot, what its next step starts from beyond that: the correction of its Coriolis forces.
    pub(crate) leads: Vec<f64>,
    /// By mechanism.
    pub(crate) paces: Vec<Pace>,
    /// For each mechanism, the force at its root link's centre of mass, and the torque.
    pub(crate) loads: Vec<Force>,
    /// All other loads, in the bodies' order.
    pub(crate) pushes: Vec<Push>,
    pub(crate) amendments: Amendments,
    pub(crate) looks: Looks,
    pub(crate) queues: Queues,
    pub(crate) drives: Vec<Drive>,
    pub(crate) cartesian_drives: Vec<CartesianDrive>,
    /// Those that differ from the model's, in the bodies' order.
    pub(crate) masses: Vec<Override>,
    pub(crate) frictions: Vec<Override>,
    /// The last sub-step's forces times the length of a step, from which the next solve starts.
    pub(crate) joint_impulses: Vec<JointImpulses>,
    pub(crate) cartesian_impulses: Vec<[f64; 6]>,
    /// For each mechanism, whether its island's impulses needed no correction.
    pub(crate) settled: Vec<bool>,
    pub(crate) connections: Vec<ConnectionState>,
    pub(crate) transmissions: Vec<TransmissionState>,
    /// For each prescribed body, whether it still follows its trajectory.
    pub(crate) on_trajectory: Vec<bool>,
    /// For each sensor, what it measured during the last step.
    pub(crate) readings: Vec<[f64; 6]>,
    pub(crate) memory: Memory,
    pub(crate) means: Means,
    /// Whether it was read from a snapshot of format 1, and has yet to be [fitted](Self::upgraded) to its model.
    pub(crate) is_format_1: bool,
}

impl State {
    pub(crate) fn empty() -> Self {
        Self {
            identity: Identity::default(),
            steps: 0,
            positions: Vec::new(),
            velocities: Vec::new(),
            leads: Vec::new(),
            paces: Vec::new(),
            loads: Vec::new(),
            pushes: Vec::new(),
            amendments: Amendments::default(),
            looks: Looks::default(),
            queues: Queues::default(),
            drives: Vec::new(),
            cartesian_drives: Vec::new(),
            masses: Vec::new(),
            frictions: Vec::new(),
            joint_impulses: Vec::new(),
            cartesian_impulses: Vec::new(),
            settled: Vec::new(),
            connections: Vec::new(),
            transmissions: Vec::new(),
            on_trajectory: Vec::new(),
            readings: Vec::new(),
            memory: Memory::default(),
            means: Means::default(),
            is_format_1: false,
        }
    }

    /// Becomes a copy of `other`, and keeps the room that it has grown.
    pub(crate) fn assign(&mut self, other: &Self) {
        macro_rules! copy {
            ($($field:ident),*) => {
                let Self { $($field,)* memory, means, queues, amendments, looks } = other;
                $(self.$field.clone_from($field);)*
                self.memory.assign(memory);
                self.means.assign(means);
                self.queues.assign(queues);
                if self.looks != *looks {
                    self.looks = looks.clone();
                }
                if self.amendments != *amendments {
                    self.amendments = amendments.clone();
                }
            };
        }
        copy! {
            identity, steps, positions, velocities, leads, paces, loads, pushes, drives, cartesian_drives, masses, frictions,
            joint_impulses, cartesian_impulses, settled, connections, transmissions, on_trajectory, readings, is_format_1
        }
    }

    /// Takes from `other` all that a step changes of the mechanisms that are `chosen`. Both have means.
    pub(crate) fn adopt(&mut self, model: &Model, other: &Self, chosen: &[bool]) {
        for (index, mechanism) in model.mechanisms.iter().enumerate().filter(|(index, _)| chosen[*index]) {
            macro_rules! copy {
                ($range:expr => $($($field:ident).+),*) => {
                    $(self.$($field).+[$range.clone()].copy_from_slice(&other.$($field).+[$range.clone()]);)*
                };
            }
            copy!(mechanism.flexible.map_or(&mechanism.positions, |own| &model.flexibles[own].positions) => positions);
            copy!(mechanism.dofs => velocities);
            copy!(mechanism.leads => leads);
            copy!(index..=index => paces, settled);
            copy!(mechanism.joints => drives, joint_impulses, means.efforts);
            copy!(mechanism.tasks => cartesian_drives, cartesian_impulses);
            for &own in &mechanism.transmissions {
                self.transmissions[own] = other.transmissions[own];
            }
            for &connection in &mechanism.connections {
                copy!(connection..=connection => connections, means.wrenches);
            }
        }
        for (index, _) in model.sensors.iter().enumerate().filter(|(_, sensor)| chosen[sensor.frame.mechanism]) {
            self.readings[index] = other.readings[index];
        }
        let is_collider =
            |collider: usize| model.colliders[collider].yields && chosen[model.colliders[collider].mount.mechanism];
        let is_skin = |skin: usize| chosen[model.flexibles[skin].surface.mount.mechanism];
        self.memory.adopt(&other.memory, is_collider, is_skin);
        self.means.contacts.adopt(&other.means.contacts, is_collider, is_skin);
    }

    /// Call this when a mechanism's positions or velocities have been set from outside.
    pub(crate) fn disturb(&mut self, model: &Model, index: usize) {
        let pace = &mut self.paces[index];
        *pace = Pace { past: if pace.past == Past::Nothing { Past::Nothing } else { Past::Set }, ..Pace::default() };
        self.leads[model.mechanisms[index].leads.clone()].fill(0.0);
        self.memory.disturb();
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// All positions: bodies first, then robots, each in the order of adding, except that mounted
    /// robots follow their carrier. A free body has
    /// `x y z qx qy qz qw` of its centre of mass, and a prescribed one of its origin; a robot has those of its root link if it floats,
    /// then its joints. Last come `x y z` of each flexible body's each node.
    pub fn positions(&self) -> &[f64] {
        &self.positions
    }

    /// All velocities, in the same order; `vx vy vz wx wy wz` in world axes for whatever is free.
    pub fn velocities(&self) -> &[f64] {
        &self.velocities
    }

    pub(crate) fn check_identity(&self, model: &Model) -> Result<(), Error> {
        let difference = self.identity.difference(&model.initial.identity);
        difference
            .map_or(Ok(()), |difference| Err(Error::new(format!("the state belongs to another model: {difference}"))))
    }

    /// Fails unless it is a state of `model`, which has its amendments. One that was read from bytes could hold anything.
    pub(crate) fn check(&self, model: &Model) -> Result<(), Error> {
        self.check_identity(model)?;
        let sizes = |state: &Self| {
            [
                state.positions.len(),
                state.velocities.len(),
                state.leads.len(),
                state.paces.len(),
                state.loads.len(),
                state.drives.len(),
                state.cartesian_drives.len(),
                state.joint_impulses.len(),
                state.cartesian_impulses.len(),
                state.settled.len(),
                state.connections.len(),
                state.transmissions.len(),
                state.on_trajectory.len(),
                state.readings.len(),
            ]
        };
        let names_bodies = |list: &[Override]| {
            list.is_sorted_by(|first, second| first.body < second.body)
                && list.iter().all(|own| own.body.0 < model.bodies.len() && own.value >= 0.0)
        };
        let require = |holds: bool, what: &str| {
            if holds {
                Ok(())
            } else {
                Err(Error::new(format!("the state is damaged: no run of this model has such {what}")))
            }
        };
        require(sizes(self) == sizes(&model.initial), "numbers of things")?;
        require(self.steps <= MAX_STEPS, "a number of steps")?;
        require(self.positions.iter().all(|position| position.abs() <= MAX_POSITION), "positions")?;
        let mut floating = model.mechanisms.iter().filter(|mechanism| mechanism.tree.topology().base_dofs() > 0);
        let squared_norm = |mechanism: &Mechanism| {
            self.positions[mechanism.positions.clone()][3..7].iter().map(|x| x * x).sum::<f64>()
        };
        require(floating.all(|mechanism| (squared_norm(mechanism) - 1.0).abs() < 1e-3), "rotations")?;
        let connections =
            self.connections.iter().flat_map(|connection| connection.impulses.iter().chain(&connection.bends));
        let mut impulses =
            self.joint_impulses.iter().flatten().chain(self.cartesian_impulses.iter().flatten()).chain(connections);
        require(impulses.all(|impulse| impulse.abs() <= MAX_IMPULSE), "impulses")?;
        require(self.transmissions.iter().all(TransmissionState::is_sound), "tendons or actuators")?;
        require(self.memory.fits(&model.scene) && self.means.fit(model), "contacts")?;
        require(
            self.paces.iter().all(Pace::is_sound) && self.leads.iter().all(|lead| lead.abs() <= MAX_POSITION),
            "sub-steps",
        )?;
        require(self.looks.fit(model), "colours, lights or cameras")?;
        require(names_bodies(&self.masses) && names_bodies(&self.frictions), "masses or friction")?;
        let is_exact = |&joint: &usize| {
            self.queues.drives.get(joint).into_iter().flatten().chain([&self.drives[joint]]).any(Drive::is_exact)
        };
        require(!model.tasks.iter().flat_map(|task| &task.joints).any(is_exact), "drives")?;
        require(
            self.pushes.iter().all(|push| push.body.0 < model.bodies.len() && model.check_load(push.body).is_ok()),
            "loads",
        )?;
        self.masses.iter().try_for_each(|&mass| model.check_mass(mass))?;
        self.drives.iter().chain(self.queues.drives.iter().flatten()).try_for_each(Drive::validate)?;
        self.cartesian_drives
            .iter()
            .chain(self.queues.cartesian_drives.iter().flatten())
            .try_for_each(CartesianDrive::validate)
    }

    /// Puts a floating mechanism where the frame at `offset` on its root has `pose` and `velocity`.
    pub(crate) fn place(&mut self, mechanism: &Mechanism, offset: &Pose, pose: &Pose, velocity: &Motion) {
        let root = pose * offset.inverse();
        let positions = &mut self.positions[mechanism.positions.clone()];
        positions[..3].copy_from_slice(root.translation.vector.as_slice());
        positions[3..7].copy_from_slice(UnitQuaternion::from_rotation_matrix(&root.rotation).coords.as_slice());
        let twist = Motion::new(velocity.at(&(root.translation.vector - pose.translation.vector)), velocity.angular);
        self.velocities[mechanism.dofs.clone()][..6].copy_from_slice(&twist.to_array());
    }
}
