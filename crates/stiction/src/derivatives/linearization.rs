//! One step's Jacobians.

use crate::step::traced::Differentiation;
use crate::step::{JointInput, Tracer};
use crate::{Batch, DerivativeFlags, Error, JointId, Model, Simulation};
use nalgebra::DMatrix;
use stiction_tape::{Adjoints, Inputs};

/// The most velocities of a model that is linearised. Its `state` then takes 128 MB.
const MAX_DOFS: usize = 2000;

/// The derivatives of the next step's positions and velocities, for n of the latter.
///
/// Each matrix has 2n rows: a position for each of [`State::velocities`](crate::State::velocities), and then those. A turn
/// is a small rotation vector, in world axes for a body or a base and in its own axes for a ball joint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Linearization {
    /// In the present positions and velocities, which are ordered likewise.
    pub state: DMatrix<f64>,
    /// In the targets of the joints that were asked for.
    pub target: DMatrix<f64>,
    /// In their feed-forward torques.
    pub torque: DMatrix<f64>,
    /// In each actuator's control.
    pub control: DMatrix<f64>,
    /// In each Cartesian controller's target: six columns for its shift and its turn.
    pub cartesian_target: DMatrix<f64>,
    /// Whether it is to be trusted.
    pub flags: DerivativeFlags,
}

impl Linearization {
    /// One sweep of the tape gives `LANES` rows.
    fn of<const LANES: usize>(model: &Model, tracer: &Tracer, joints: &[JointId], mut flags: DerivativeFlags) -> Self {
        let rows = 2 * model.initial.velocities.len();
        let causes = &tracer.causes;
        // A command that is delayed does nothing to the next step.
        let of_joints = |kind| {
            Vec::from_iter(
                joints
                    .iter()
                    .map(|joint| (model.joints[joint.0].delay == 0).then_some((*causes.drives(kind), joint.0))),
            )
        };
        let of_task = |task: usize| {
            (0..6).map(move |axis| (model.task_delay(task) == 0).then_some((causes.cartesians, 18 * task + axis)))
        };
        let columns: [Vec<Option<(Inputs, usize)>>; 5] = [
            (0..rows).map(|index| Some((causes.state, index))).collect(),
            of_joints(JointInput::Target),
            of_joints(JointInput::Feedforward),
            (0..model.actuators).map(|index| Some((causes.controls, index))).collect(),
            (0..model.tasks.len()).flat_map(of_task).collect(),
        ];

        let mut matrices = columns.each_ref().map(|own| DMatrix::zeros(rows, own.len()));
        let mut adjoints = Adjoints::<LANES>::default();
        let mut results = tracer.result.all().take(rows);
        for first in (0..rows).step_by(LANES) {
            adjoints.reset();
            (0..LANES).zip(&mut results).for_each(|(lane, result)| adjoints.add(result, lane, 1.0));
            flags |= adjoints.sweep();
            let count = LANES.min(rows - first);
            for (matrix, columns) in matrices.iter_mut().zip(&columns) {
                for (column, input) in matrix.as_mut_slice().chunks_exact_mut(rows).zip(columns) {
                    let own = input.map_or([0.0; LANES], |(inputs, index)| adjoints.of(&inputs, index));
                    column[first..first + count].copy_from_slice(&own[..count]);
                }
            }
        }
        flags |= tracer.contradictions(&mut Adjoints::default());
        flags.not_covered |=
            !matrices.iter().flat_map(|own| own.as_slice()).fold(true, |all, entry| all & entry.is_finite());
        let [state, target, torque, control, cartesian_target] = matrices;
        Self { state, target, torque, control, cartesian_target, flags }
    }
}

impl Simulation {
    /// Differentiates the next step without taking it. It fails if that step would diverge, or if the model has more than
    /// 2,000 velocities.
    ///
    /// ```
    /// use stiction::{Body, Builder, Ground, Mass, Shape, Simulation};
    ///
    /// let puck = Body::new("puck", Shape::Box { size: [0.1, 0.1, 0.02].into() }, Mass::Total(1.0));
    /// let puck = puck.at([0.0, 0.0, 0.01]).moving([1.0, 0.0, 0.0], [0.0; 3]);
    /// let mut simulation = Simulation::new(Builder::default().with_ground(Ground::new(1.0)).with_body(puck).build()?);
    /// simulation.step()?;
    ///
    /// // A faster puck loses just as much speed in a step, and the floor stops any that is downwards.
    /// let next = simulation.linearize(&[])?;
    /// assert!(next.flags.is_trusted() && (next.state[(6, 6)] - 1.0).abs() < 1e-9 && next.state[(8, 8)].abs() < 1e-9);
    /// # Ok::<(), stiction::Error>(())
    /// ```
    pub fn linearize(&self, joints: &[JointId]) -> Result<Linearization, Error> {
        self.linearize_with(joints, Differentiation::default())
    }

    /// The same, with smoothing or literally.
    pub fn linearize_with(&self, joints: &[JointId], options: Differentiation) -> Result<Linearization, Error> {
        options.check()?;
        let dofs = self.state.velocities.len();
        if dofs > MAX_DOFS {
            return Err(Error::new(format!("a model that is linearised may have {MAX_DOFS} velocities, not {dofs}")));
        }
        let (tracer, flags) =
            self.with_understudy(|copy| copy.trace_step((&self.state, &self.model), options, false))?;
        // A sweep costs about as much as eight more lanes would.
        let cost = |lanes: usize| (2 * dofs).div_ceil(lanes) * (lanes + 8);
        let of = if cost(12) < cost(20) { Linearization::of::<12> } else { Linearization::of::<20> };
        Ok(of(&self.model, &tracer, joints, flags))
    }
}

impl Batch {
    /// [`Simulation::linearize_with`] for each member, on the batch's threads.
    pub fn linearize(&mut self, joints: &[JointId], options: Differentiation) -> Result<Vec<Linearization>, Error> {
        let own = |index, member: &mut Simulation| {
            member.linearize_with(joints, options).map_err(|error| error.within_item("member", index))
        };
        self.map(own).into_iter().collect()
    }
}
