//! A rollout's gradient, in reverse.

use crate::error::finite;
use crate::memory::has_memory_for;
use crate::step::traced::Differentiation;
use crate::step::{CARTESIAN_INPUTS, JointInput, Tracer, Variables};
use crate::{
    Batch, BodyId, CartesianId, CommandMode, DerivativeFlags, Error, JointId, Model, Rollout, Simulation, State,
    Trajectories, Vector,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use stiction_tape::Adjoints;

/// About how many numbers a state holds: in any case, for each velocity, and for each contact.
const STATE_NUMBERS: [usize; 3] = [200, 20, 30];

/// What a [rollout's gradient](Batch::gradient) needs: each member's state before each step.
#[derive(Clone, Debug)]
pub struct History {
    base: Arc<Model>,
    ticks: usize,
    steps_per_tick: usize,
    mode: CommandMode,
    joints: Vec<JointId>,
    cartesians: Vec<CartesianId>,
    bodies: Vec<BodyId>,
    /// Each member's model with its amendments, and its states for the ticks that it completed.
    members: Vec<(Arc<Model>, Vec<State>)>,
}

/// The derivatives of some number in what a rollout noted, laid out as in [`Trajectories`]. An empty list stands for zeros.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cotangents<'a> {
    /// In [`Trajectories::positions`].
    pub positions: &'a [f64],
    /// In [`Trajectories::velocities`].
    pub velocities: &'a [f64],
    /// In [`Trajectories::poses`].
    pub poses: &'a [f64],
    /// As [`Rollout::stop`].
    #[doc(hidden)]
    pub stop: Option<&'a AtomicBool>,
}

/// The derivatives of that number for one member.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gradient {
    /// In the [`State::positions`] that it started from.
    pub positions: Vec<f64>,
    /// In its [`State::velocities`] then.
    pub velocities: Vec<f64>,
    /// In its [`Rollout::commands`].
    pub commands: Vec<f64>,
    /// In its [`Rollout::targets`]: six numbers each, for a shift and a small turn.
    pub targets: Vec<f64>,
    /// In each body's [mass](Simulation::set_mass), in the order of [`Model::bodies`].
    pub masses: Vec<f64>,
    /// In each body's [friction](Simulation::set_friction).
    pub frictions: Vec<f64>,
    /// In each joint's [`Drive::stiffness`](crate::Drive::stiffness), in the order of [`Model::joints`].
    pub stiffness: Vec<f64>,
    /// In each joint's [`Drive::damping`](crate::Drive::damping).
    pub damping: Vec<f64>,
    /// In the six of each Cartesian controller.
    pub cartesian_stiffness: Vec<f64>,
    /// Likewise.
    pub cartesian_damping: Vec<f64>,
    /// For each tick, whether the part of the gradient that passed through it is to be trusted.
    pub flags: Vec<DerivativeFlags>,
}

/// One member's way back.
struct Reverse<'a> {
    history: &'a History,
    model: &'a Model,
    gradient: Gradient,
    /// The cotangents of the [`Variables`] after the step at hand, and of its contacts' strays.
    variables: Vec<f64>,
    strays: Vec<Vector>,
    adjoints: Adjoints<1>,
}

impl History {
    /// The numbers in a tick of the positions, the velocities and the poses.
    fn widths(&self) -> [usize; 3] {
        [self.base.initial.positions.len(), self.base.initial.velocities.len(), 7 * self.bodies.len()]
    }

    /// The commands in one tick.
    fn commands(&self) -> usize {
        if self.mode == CommandMode::Control { self.base.actuators } else { self.joints.len() }
    }

    fn gradient(
        &self,
        index: usize,
        copy: &mut Simulation,
        cotangents: &Cotangents<'_>,
        options: Differentiation,
    ) -> Result<Gradient, Error> {
        let (model, states) = &self.members[index];
        let mut reverse = Reverse::new(self, model);
        for (step, state) in states.iter().enumerate().rev() {
            if cotangents.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
                return Err(Error::new("the gradient was stopped"));
            }
            let tick = step / self.steps_per_tick;
            let ends_tick = (step + 1) % self.steps_per_tick == 0;
            let lists = [cotangents.positions, cotangents.velocities, cotangents.poses];
            let widths = self.widths().map(|width| width * usize::from(ends_tick));
            let own = [0, 1, 2].map(|kind| {
                lists[kind]
                    .get((index * self.ticks + tick) * widths[kind]..)
                    .and_then(|rest| rest.get(..widths[kind]))
                    .unwrap_or_default()
            });
            own.iter()
                .zip(["positions", "velocities", "poses"])
                .try_for_each(|(&list, name)| finite(name, list).map_err(|error| error.within_item("tick", tick)))?;

            let (mut tracer, mut flags) = copy.trace_step((state, model), options, true)?;
            flags |= reverse.take_in(copy, own);
            flags |= reverse.sweep(copy, &mut tracer, state);
            reverse.gather(&tracer, step);
            reverse.gradient.flags[tick] |= flags | tracer.contradictions(&mut reverse.adjoints);
        }

        let dofs = model.initial.velocities.len();
        let start = states.first().unwrap_or(&model.initial);
        reverse.gradient.flags[states.len() / self.steps_per_tick..].fill(DerivativeFlags::UNCONVERGED);
        reverse.gradient.positions = model.position_gradient(&start.positions, &reverse.variables);
        reverse.gradient.velocities = reverse.variables[dofs..2 * dofs].to_vec();
        Ok(reverse.gradient)
    }
}

impl<'a> Reverse<'a> {
    fn new(history: &'a History, model: &'a Model) -> Self {
        let zeros = |count: usize| vec![0.0; count];
        let gradient = Gradient {
            commands: zeros(history.ticks * history.commands()),
            targets: zeros(history.ticks * 6 * history.cartesians.len()),
            masses: zeros(model.bodies.len()),
            frictions: zeros(model.bodies.len()),
            stiffness: zeros(model.joints.len()),
            damping: zeros(model.joints.len()),
            cartesian_stiffness: zeros(6 * model.tasks.len()),
            cartesian_damping: zeros(6 * model.tasks.len()),
            flags: vec![DerivativeFlags::NONE; history.ticks],
            ..Gradient::default()
        };
        Self {
            history,
            model,
            gradient,
            variables: zeros(Variables::count(model)),
            strays: Vec::new(),
            adjoints: Adjoints::default(),
        }
    }

    /// Adds the cotangents of what was noted of the state that `copy` has.
    fn take_in(&mut self, copy: &Simulation, [positions, velocities, poses]: [&[f64]; 3]) -> DerivativeFlags {
        if !positions.is_empty() {
            self.model.add_position_cotangent(&copy.state.positions, positions, &mut self.variables);
        }
        self.variables[self.model.initial.velocities.len()..]
            .iter_mut()
            .zip(velocities)
            .for_each(|(sum, own)| *sum += own);
        let mut flags = DerivativeFlags::NONE;
        for (&body, own) in self.history.bodies.iter().zip(poses.chunks(7)) {
            flags.not_covered |= self.model.flexible(body).is_some() && own != [0.0; 7];
            copy.add_pose_cotangent(body, own, &mut self.variables);
        }
        flags
    }

    /// Carries the cotangents back over the step that `copy` has just taken from `before`.
    fn sweep(&mut self, copy: &Simulation, tracer: &mut Tracer, before: &State) -> DerivativeFlags {
        let wanted = self
            .strays
            .iter()
            .enumerate()
            .take(copy.state.memory.contacts().len())
            .filter(|(_, own)| **own != Vector::zeros());
        let strays =
            Vec::from_iter(wanted.map(|(contact, own)| tracer.stray(&copy.state, &copy.scratch, contact).dot(*own)));
        let Self { adjoints, variables, .. } = self;
        adjoints.reset();
        strays.into_iter().for_each(|stray| adjoints.add(stray, 0, 1.0));
        tracer.result.all().zip(&*variables).for_each(|(result, &cotangent)| adjoints.add(result, 0, cotangent));
        let flags = adjoints.sweep();

        variables.iter_mut().enumerate().for_each(|(index, own)| [*own] = adjoints.of(&tracer.causes.state, index));
        let stray =
            |contact: usize| Vector::from_fn(|axis, _| adjoints.of(&tracer.causes.strays, 3 * contact + axis)[0]);
        self.strays.splice(.., (0..before.memory.contacts().len()).map(stray));
        flags | DerivativeFlags::NOT_COVERED.when(!variables.iter().sum::<f64>().is_finite())
    }

    /// Adds what the latest sweep found for the commands and the parameters. A command may have been given some steps before.
    fn gather(&mut self, Tracer { causes, .. }: &Tracer, step: usize) {
        let Self { history, model, gradient, adjoints, .. } = self;
        let width = history.commands();
        let add = |sums: &mut [f64], inputs: &stiction_tape::Inputs, first: usize| {
            sums.iter_mut().zip(first..).for_each(|(sum, index)| *sum += adjoints.of(inputs, index)[0]);
        };
        let tick = |delay: usize| step.checked_sub(delay).map(|given| given / history.steps_per_tick);
        add(&mut gradient.masses, &causes.masses.unwrap_or_default(), 0);
        add(&mut gradient.frictions, &causes.frictions, 0);
        for joint in (0..model.joints.len()).filter(|&joint| tick(model.joints[joint].delay).is_some()) {
            add(&mut gradient.stiffness[joint..=joint], causes.drives(JointInput::Stiffness), joint);
            add(&mut gradient.damping[joint..=joint], causes.drives(JointInput::Damping), joint);
        }

        let kind = match history.mode {
            CommandMode::Target => Some(JointInput::Target),
            CommandMode::Velocity => Some(JointInput::TargetVelocity),
            CommandMode::Torque => Some(JointInput::Feedforward),
            CommandMode::Control => None,
        };
        match kind {
            None => add(&mut gradient.commands[step / history.steps_per_tick * width..][..width], &causes.controls, 0),
            Some(kind) => {
                // Of two commands for one joint, the later counts.
                for (place, joint) in history
                    .joints
                    .iter()
                    .enumerate()
                    .filter(|(place, joint)| !history.joints[place + 1..].contains(joint))
                {
                    let Some(tick) = tick(model.joints[joint.0].delay) else { continue };
                    add(&mut gradient.commands[tick * width + place..][..1], causes.drives(kind), joint.0);
                }
            }
        }

        for task in 0..model.tasks.len() {
            let (Some(tick), [target, stiffness, damping]) =
                (tick(model.task_delay(task)), CARTESIAN_INPUTS.map(|first| 18 * task + first))
            else {
                continue;
            };
            add(&mut gradient.cartesian_stiffness[6 * task..][..6], &causes.cartesians, stiffness);
            add(&mut gradient.cartesian_damping[6 * task..][..6], &causes.cartesians, damping);
            if let Some(place) = history.cartesians.iter().rposition(|own| own.0 == task) {
                add(
                    &mut gradient.targets[6 * (tick * history.cartesians.len() + place)..][..6],
                    &causes.cartesians,
                    target,
                );
            }
        }
    }
}

impl Batch {
    /// A [`rollout`](Self::rollout) that keeps what its [`gradient`](Self::gradient) needs.
    ///
    /// ```
    /// use stiction::{Batch, Body, Builder, Cotangents, Ground, Mass, Rollout, Shape, Trajectories};
    ///
    /// let puck = Body::new("puck", Shape::Box { size: [0.1, 0.1, 0.02].into() }, Mass::Total(1.0));
    /// let puck = puck.at([0.0, 0.0, 0.01]).moving([2.0, 0.0, 0.0], [0.0; 3]);
    /// let mut batch = Batch::new(Builder::default().with_ground(Ground::new(1.0)).with_body(puck).build()?, 1)?;
    /// let mut rollout = Rollout::new(1);
    /// rollout.steps_per_tick = 24;
    /// let history = batch.differentiable_rollout(&rollout, &mut Trajectories::default())?;
    ///
    /// // How does the last x change with the first velocity along x?
    /// let mut cotangents = Cotangents::default();
    /// cotangents.positions = &[1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    /// let gradients = batch.gradient(&history, &cotangents, Default::default())?;
    /// assert!((gradients[0].velocities[0] - 0.1).abs() < 1e-9);
    /// # Ok::<(), stiction::Error>(())
    /// ```
    pub fn differentiable_rollout(
        &mut self,
        rollout: &Rollout<'_>,
        trajectories: &mut Trajectories,
    ) -> Result<History, Error> {
        let Rollout { ticks, steps_per_tick, mode, .. } = *rollout;
        let numbers = |member: &Simulation| {
            STATE_NUMBERS[0]
                + STATE_NUMBERS[1] * member.state.velocities.len()
                + STATE_NUMBERS[2] * member.state.memory.contacts().len()
        };
        if steps_per_tick == 0 {
            return Err(Error::new("a rollout that is differentiated needs at least one step in a tick"));
        } else if !has_memory_for(
            self.members.iter().map(numbers).sum::<usize>().saturating_mul(ticks).saturating_mul(steps_per_tick),
        ) {
            return Err(Error::new(format!("there is not the memory to keep {ticks} ticks of {steps_per_tick} steps")));
        }
        let states = self.roll_out(rollout, trajectories, true)?;
        Ok(History {
            base: self.model.clone(),
            ticks,
            steps_per_tick,
            mode,
            joints: rollout.joints.to_vec(),
            cartesians: rollout.cartesians.to_vec(),
            bodies: rollout.bodies.to_vec(),
            members: self.members.iter().map(|member| member.model.clone()).zip(states).collect(),
        })
    }

    /// For each member, on the batch's threads: the derivatives of a number in all that the rollout of a `history`
    /// started from, given those in what it noted. No member moves, and they may have moved on since.
    ///
    /// Ticks that a member did not complete count for nothing, and are flagged as unconverged.
    pub fn gradient(
        &mut self,
        history: &History,
        cotangents: &Cotangents<'_>,
        options: Differentiation,
    ) -> Result<Vec<Gradient>, Error> {
        options.check()?;
        if !Arc::ptr_eq(&history.base, &self.model) || history.members.len() != self.members.len() {
            return Err(Error::new("the history is of a batch with another model or another size"));
        }
        let lists =
            [("positions", cotangents.positions), ("velocities", cotangents.velocities), ("poses", cotangents.poses)];
        for ((name, list), width) in lists.into_iter().zip(history.widths()) {
            let expected = history.members.len() * history.ticks * width;
            if ![0, expected].contains(&list.len()) {
                return Err(Error::new(format!(
                    "the cotangents of `{name}` must be {expected} numbers or none, not {}",
                    list.len()
                )));
            }
        }
        let own = |index, member: &mut Simulation| {
            member
                .with_understudy(|copy| history.gradient(index, copy, cotangents, options))
                .map_err(|error| error.within_item("member", index))
        };
        self.map(own).into_iter().collect()
    }
}
