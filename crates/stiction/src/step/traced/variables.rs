//! What a step's derivative is taken of, and in.

use crate::{Model, State};
use stiction_tape::{Inputs, Scalar};

/// Each joint's inputs, in their order.
#[derive(Clone, Copy)]
pub(crate) enum JointInput {
    Target,
    TargetVelocity,
    Feedforward,
    Stiffness,
    Damping,
}

/// A Cartesian controller's inputs are six each for its target, its stiffness and its damping.
pub(crate) const CARTESIAN_INPUTS: [usize; 3] = [0, 6, 12];

/// A step's inputs on the tape.
#[derive(Clone, Copy)]
pub(crate) struct Causes {
    /// The [`Variables`], in their order.
    pub state: Inputs,
    /// Three for each contact that the step is handed.
    pub strays: Inputs,
    /// For each joint, the fields of the drive that acts.
    drives: [Inputs; 5],
    /// By transmission.
    pub controls: Inputs,
    /// Eighteen for each controller.
    pub cartesians: Inputs,
    /// By body.
    pub masses: Option<Inputs>,
    pub frictions: Inputs,
}

impl Causes {
    /// Without `parameters`, gains, masses and frictions are constants.
    pub(super) fn new(model: &Model, state: &State, parameters: bool) -> Self {
        let parameter = |count: usize| parameters.then(|| Inputs::new(count));
        let [target, velocity, feedforward] = [(); 3].map(|()| Inputs::new(model.joints.len()));
        let [stiffness, damping] = [(); 2].map(|()| parameter(model.joints.len()).unwrap_or_default());
        Self {
            state: Inputs::new(Variables::count(model)),
            strays: Inputs::new(3 * state.memory.contacts().len()),
            drives: [target, velocity, feedforward, stiffness, damping],
            controls: Inputs::new(model.transmissions.len()),
            cartesians: Inputs::new(18 * model.tasks.len()),
            masses: parameter(model.bodies.len()),
            frictions: parameter(model.bodies.len()).unwrap_or_default(),
        }
    }

    /// By joint.
    pub fn drives(&self, input: JointInput) -> &Inputs {
        &self.drives[input as usize]
    }
}

/// All of a [`State`] that changes smoothly with the steps before, apart from the contacts' strays.
#[derive(Clone)]
pub(crate) struct Variables {
    /// One for each velocity. A turn's three are a small rotation vector in the axes of its angular velocity, with the value zero.
    pub positions: Vec<Scalar>,
    pub velocities: Vec<Scalar>,
    pub(super) leads: Vec<Scalar>,
    /// Six for each connection.
    pub(super) bends: Vec<Scalar>,
    /// By transmission.
    pub(super) activations: Vec<Scalar>,
}

impl Variables {
    pub fn count(model: &Model) -> usize {
        2 * model.initial.velocities.len()
            + model.initial.leads.len()
            + 6 * model.connections.len()
            + model.transmissions.len()
    }

    pub(super) fn new(model: &Model, state: &State, inputs: &Inputs) -> Self {
        let mut next = 0..;
        let mut list = |values: &mut dyn Iterator<Item = f64>| {
            Vec::from_iter(values.zip(&mut next).map(|(value, index)| inputs.scalar(index, value)))
        };
        let mut own = Self {
            positions: list(&mut state.velocities.iter().map(|_| 0.0)),
            velocities: list(&mut state.velocities.iter().copied()),
            leads: list(&mut state.leads.iter().copied()),
            bends: list(&mut state.connections.iter().flat_map(|own| own.bends)),
            activations: list(&mut state.transmissions.iter().map(|own| own.activation)),
        };
        own.read_joints(model, state);
        own
    }

    /// Gives the positions of the joints that have one axis their values.
    pub(super) fn read_joints(&mut self, model: &Model, state: &State) {
        for joint in model.joints.iter().filter(|joint| joint.ball_axis.is_none()) {
            self.positions[joint.dof].value = state.positions[joint.position];
        }
    }

    /// In their order.
    pub fn all(&self) -> impl Iterator<Item = Scalar> {
        [&self.positions, &self.velocities, &self.leads, &self.bends, &self.activations].into_iter().flatten().copied()
    }

    /// Takes from `other` those of a mechanism.
    pub(super) fn adopt(&mut self, model: &Model, other: &Self, index: usize) {
        let mechanism = &model.mechanisms[index];
        let copy = |to: &mut [Scalar], from: &[Scalar], range: std::ops::Range<usize>| {
            to[range.clone()].copy_from_slice(&from[range])
        };
        copy(&mut self.positions, &other.positions, mechanism.dofs.clone());
        copy(&mut self.velocities, &other.velocities, mechanism.dofs.clone());
        copy(&mut self.leads, &other.leads, mechanism.leads.clone());
        mechanism.connections.iter().for_each(|own| copy(&mut self.bends, &other.bends, 6 * own..6 * own + 6));
        mechanism.transmissions.iter().for_each(|&own| self.activations[own] = other.activations[own]);
    }
}
