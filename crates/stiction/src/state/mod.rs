//! The changing part of a simulation.

pub(crate) mod amendments;
pub(crate) mod drives;
pub(crate) mod identity;
pub(crate) mod looks;
pub(crate) mod pace;

use crate::{CartesianDrive, Drive, Force};
use amendments::{Amendments, Override, Push};
use drives::Queues;
use identity::Identity;
use looks::Looks;
use pace::Pace;
use stiction_collision::Memory;

/// No run gets this far (m or rad), gives such an impulse, or takes so many steps; arithmetic on more could overflow.
pub(crate) const MAX_POSITION: f64 = 1e18;
/// No control is larger, so that no product with a gain overflows.
pub(crate) const MAX_CONTROL: f64 = 1e30;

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
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ConnectionState {
    pub impulses: [f64; 6],
    /// How far each error strayed in a step from what the velocity said, since paths curve.
    pub bends: [f64; 6],
}

impl ConnectionState {
    pub fn scaled(&self, impulses: f64, bends: f64) -> Self {
        Self { impulses: self.impulses.map(|own| own * impulses), bends: self.bends.map(|own| own * bends) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TransmissionState {
    pub control: f64,
    pub activation: f64,
    /// The last sub-step's force, and each row's times the length of a step.
    pub force: f64,
    pub impulses: [f64; 4],
}

impl TransmissionState {
    pub fn is_sound(&self) -> bool {
        [self.control, self.activation].iter().chain(&self.impulses).all(|value| value.abs() <= MAX_CONTROL)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Means {
    /// Whether the last step was divided. If not, the rest is empty.
    pub are_kept: bool,
    pub contacts: Memory,
    /// By joint.
    pub efforts: Vec<f64>,
    /// By connection: on its first body, about its point, in world axes.
    pub wrenches: Vec<Force>,
}
