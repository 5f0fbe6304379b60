//! A step on the [tape](stiction_tape), for its derivative.
//!
//! A [`Tracer`] watches an ordinary step, and writes each of its formulas again with every choice frozen: the sub-steps,
//! the passes, the contacts and their modes. Its files are named after those whose formulas they follow. Only the solves'
//! answers are taken from the step. So the two can be compared, and where they differ the step did something that is
//! not followed here. That is flagged as not covered.

mod connections;
mod contacts;
mod coriolis;
mod free_motion;
mod inertial;
mod island;
mod joints;
mod linkage;
mod motions;
mod null_space;
mod pull;
mod screw;
mod smoothing;
mod spin;
mod tasks;
mod transmissions;
mod variables;

pub(crate) use variables::{CARTESIAN_INPUTS, JointInput, Variables};

use super::collisions::Collisions;
use super::coriolis::Coriolis;
use super::frames::Frames;
use super::free_motion::FreeMotion;
use super::interval::Interval;
use super::rows::RowOwner;
use super::solve::Solve;
use crate::error::require;
use crate::{Error, Model, State};
use inertial::Mass;
use linkage::Linkage;
use motions::{Moved, Searches};
use std::rc::Rc;
use std::sync::Arc;
use stiction_collision::Traces;
use stiction_tape::{Adjoints, DerivativeFlags, Scalar, Triple};
use variables::Causes;

/// The tracer's value and the step's are the same if they differ by less than this, plus this share.
const ROUNDING: f64 = 1e-8;
/// The speed (m/s) by which a unit of a position, or of a velocity, may make redundant constraints contradict each other.
const CONTRADICTIONS: [f64; 2] = [1e-3, 1e-5];
/// The longest smoothing length, in metres.
const MAX_SMOOTHING: f64 = 1.0;

/// `traced`, with the step's own value.
fn checked(traced: Scalar, value: f64) -> Scalar {
    let is_same = (traced.value - value).abs() <= ROUNDING * (1.0 + value.abs());
    traced.at(value).flagged(DerivativeFlags::NOT_COVERED.when(!is_same))
}

/// A trial as it now stands.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub model: &'a Model,
    pub state: &'a State,
    pub interval: &'a Interval<'a>,
    pub frames: &'a Frames,
    pub free: &'a FreeMotion,
    pub solve: &'a Solve,
    pub collisions: &'a Collisions,
    pub coriolis: &'a Coriolis,
}

/// What the latest pass that solved a robot has left.
#[derive(Clone, Default)]
struct Solved {
    mass: Option<Rc<Mass>>,
    /// Those of its rows.
    impulses: Vec<(RowOwner, Scalar)>,
}

/// One trial on the tape.
struct Draft {
    causes: Causes,
    options: Differentiation,
    /// Before the trial, and after its latest pass.
    before: Variables,
    after: Variables,
    /// By mechanism.
    now: Vec<Rc<Linkage>>,
    moved: Vec<Rc<Moved>>,
    solved: Vec<Solved>,
    /// By velocity: u.
    velocities: Vec<Scalar>,
    free: free_motion::Free,
    /// By joint, controller, transmission, connection and mechanism.
    drives: Vec<joints::Law>,
    tasks: Vec<tasks::Task>,
    transmissions: Vec<transmissions::Law>,
    connections: Vec<connections::Link>,
    corrections: Vec<Option<coriolis::Correction>>,
}

/// One step on the tape.
pub(crate) struct Tracer {
    model: Arc<Model>,
    options: Differentiation,
    pub causes: Causes,
    /// As a [division](super::division) has them: at the start, in the round under way, and from the finished rounds.
    start: Variables,
    work: Variables,
    pub result: Variables,
    draft: Option<Draft>,
    searches: Searches,
    traces: Traces,
}

impl Tracer {
    /// Starts this thread's tape. With `parameters`, gains, masses and frictions are inputs too.
    pub fn new(model: &Arc<Model>, state: &State, options: Differentiation, parameters: bool) -> Self {
        stiction_tape::clear();
        let causes = Causes::new(model, state, parameters);
        let start = Variables::new(model, state, &causes.state);
        Self {
            model: model.clone(),
            options,
            causes,
            work: start.clone(),
            result: start.clone(),
            start,
            draft: None,
            searches: Searches { model: model.clone(), list: Vec::new() },
            traces: Traces::new(causes.strays, options.literal),
        }
    }

    /// Before a trial's first search for contacts.
    #[inline(never)]
    pub(super) fn begin(&mut self, view: View<'_>) {
        let View { model, state, interval, frames, .. } = view;
        let mut before = self.work.clone();
        before.read_joints(model, state);
        let linkage = |(index, mechanism): (usize, &crate::model::Mechanism)| {
            let positions = before.positions[mechanism.dofs.clone()].to_vec();
            Rc::new(Linkage::new(&self.model, index, &frames.now[index], positions, self.causes.masses))
        };
        let now = Vec::from_iter(model.mechanisms.iter().enumerate().map(linkage));
        for (body, _) in model.prescribed.iter().zip(&state.on_trajectory).filter(|(_, follows)| **follows) {
            let own = &now[body.mechanism];
            let dofs = model.mechanisms[body.mechanism].dofs.clone();
            let frame =
                own.frame(&crate::model::Mount { mechanism: body.mechanism, link: 0, offset: Default::default() });
            let way = pull::displacement(&frame, &body.pose(interval.start + interval.length).into());
            before.velocities[dofs].copy_from_slice(&way.scaled(interval.length.recip()).parts());
        }

        let mut draft = Draft {
            causes: self.causes,
            options: self.options,
            moved: now.iter().map(|own| Rc::new(Moved::guessed(own, &before, interval.length))).collect(),
            solved: vec![Solved::default(); now.len()],
            corrections: now.iter().map(|_| None).collect(),
            velocities: before.velocities.clone(),
            free: free_motion::Free::new(&before),
            after: before.clone(),
            before,
            now,
            drives: Vec::new(),
            tasks: Vec::new(),
            transmissions: Vec::new(),
            connections: Vec::new(),
        };
        draft.begin_free_motion(view);
        draft.begin_drives(view);
        draft.begin_tasks(view);
        draft.begin_transmissions(view);
        draft.begin_connections(view);
        if self.options.smoothing > 0.0 {
            draft.smooth(view);
        }
        self.searches.list.push(draft.moved.clone());
        self.draft = Some(draft);
    }

    /// After a pass has advanced the positions, and before its motion is checked.
    #[inline(never)]
    pub(super) fn pass(&mut self, view: View<'_>) {
        let (View { model, solve, .. }, Some(draft)) = (view, &mut self.draft) else { return };
        draft.follow_tasks(view);
        draft.follow_connections(view);

        let mut tracing = self.traces.of(view.collisions.journal(), &model.scene, &self.searches);
        for extent in solve.islands.list.iter().filter(|extent| extent.pending) {
            draft.solve_island(view, solve.islands.mechanisms(extent), &mut tracing);
        }
        drop(tracing);
        for index in (0..model.mechanisms.len()).filter(|&index| solve.solved[index]) {
            draft.advance(view, index);
        }
        draft.measure_connections(view);
        self.searches.list.push(draft.moved.clone());
    }

    /// After a pass's rotors have been checked.
    #[inline(never)]
    pub(super) fn check_rotors(&mut self, view: View<'_>) {
        self.draft.iter_mut().for_each(|draft| draft.check_rotors(view));
    }

    /// After the last pass.
    #[inline(never)]
    pub(super) fn finish(&mut self, view: View<'_>) {
        self.draft.iter_mut().for_each(|draft| draft.finish_coriolis(view));
    }

    /// `state` has accepted the latest trial.
    #[inline(never)]
    pub(super) fn accept(&mut self, state: &State, interval: &Interval<'_>) {
        let (model, Some(Draft { after, .. })) = (&self.model, &mut self.draft) else { return };
        for (index, mechanism) in model.mechanisms.iter().enumerate().filter(|(index, _)| interval.has(*index)) {
            mechanism
                .dofs
                .clone()
                .for_each(|dof| after.velocities[dof] = checked(after.velocities[dof], state.velocities[dof]));
            mechanism.leads.clone().for_each(|own| after.leads[own] = checked(after.leads[own], state.leads[own]));
            self.work.adopt(model, after, index);
        }
    }

    /// Before a round of a divided step.
    pub(super) fn rewind(&mut self) {
        self.work.clone_from(&self.start);
    }

    /// After a round, or after a step that was not divided.
    pub(super) fn adopt(&mut self, is_member: impl Fn(usize) -> bool) {
        (0..self.model.mechanisms.len())
            .filter(|&index| is_member(index))
            .for_each(|index| self.result.adopt(&self.model, &self.work, index));
    }

    /// After a sweep, whose `adjoints` it overwrites. Redundant contacts that hold can contradict each other after the least
    /// change of the state, and one of them must then slip or open.
    pub fn contradictions(&self, adjoints: &mut Adjoints<1>) -> DerivativeFlags {
        let dofs = self.start.velocities.len();
        let is_beyond = |adjoints: &Adjoints<1>, input: usize| {
            adjoints.of(&self.causes.state, input)[0].abs() > CONTRADICTIONS[input / dofs]
        };
        DerivativeFlags::MODE_CHANGE
            .when(adjoints.sweep_contradictions() && (0..2 * dofs).any(|input| is_beyond(adjoints, input)))
    }

    /// After the step, whose `state` this is: the stray that a contact hands on.
    pub fn stray(&mut self, state: &State, scratch: &super::Scratch, contact: usize) -> Triple {
        let mut tracing = self.traces.of(scratch.trial.collisions.journal(), &self.model.scene, &self.searches);
        tracing.stray(&state.memory.contacts()[contact])
    }
}

/// The tape holds on to the model.
impl Drop for Tracer {
    fn drop(&mut self) {
        stiction_tape::clear();
    }
}

/// How a derivative is taken. Neither choice changes the motion.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Differentiation {
    /// A length ℓ in metres, up to 1. Shapes that are a gap φ apart then act on each other in the derivative, with the share
    /// ℓ²/(ℓ² + φ²) of a contact's effect. That biases it, so that an optimiser sees a contact before it happens. Off by default.
    pub smoothing: f64,
    /// A step counts a gap, or the room before a limit, within 0.1 µm as none. By default the derivative looks past that band, so a resting body that is
    /// lifted comes down again. With `literal` it is that of the step itself, which central differences within the band measure.
    pub literal: bool,
}

impl Differentiation {
    pub(crate) fn check(&self) -> Result<(), Error> {
        require("smoothing", self.smoothing, (0.0..=MAX_SMOOTHING).contains(&self.smoothing), "from 0 to 1 m")
    }
}
