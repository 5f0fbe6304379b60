//! Derivatives of a step and of a rollout. Each takes a step again on a copy, [on the tape](crate::step::Tracer).

mod coordinates;
mod gradient;
mod linearization;

pub use gradient::{Cotangents, Gradient, History};
pub use linearization::Linearization;

use crate::error::require;
use crate::step::{self, Tracer};
use crate::{DerivativeFlags, Diverged, Error, Model, Simulation, State};
use std::sync::{Arc, Mutex, PoisonError};

/// The longest smoothing length, in metres.
const MAX_SMOOTHING: f64 = 1.0;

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
    fn check(&self) -> Result<(), Error> {
        require("smoothing", self.smoothing, (0.0..=MAX_SMOOTHING).contains(&self.smoothing), "from 0 to 1 m")
    }
}

/// The copy on which a simulation's steps are differentiated. It is made when first needed.
#[derive(Default)]
pub(crate) struct Understudy(Mutex<Option<Box<Simulation>>>);

impl Simulation {
    fn with_understudy<T>(&self, work: impl FnOnce(&mut Self) -> T) -> T {
        let place = || self.scratch.understudy.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut copy = place().take().unwrap_or_else(|| Box::new(Self::new(self.base.clone())));
        let output = work(&mut copy);
        *place() = Some(copy);
        output
    }

    /// Takes the step after `state` on this thread's tape. `model` has the state's amendments.
    fn trace_step(
        &mut self,
        (state, model): (&State, &Arc<Model>),
        options: Differentiation,
        parameters: bool,
    ) -> Result<(Tracer, DerivativeFlags), Diverged> {
        self.assume(state, model.clone());
        self.scratch.begin_journal(&mut self.state);
        let mut tracer = Tracer::new(model, state, options, parameters);
        let report = step::step(model, &mut self.state, &mut self.scratch, 1, Some(&mut tracer))?;
        Ok((tracer, DerivativeFlags::UNCONVERGED.when(!report.resolved)))
    }
}
