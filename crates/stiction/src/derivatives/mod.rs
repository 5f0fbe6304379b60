//! Derivatives of a step and of a rollout. Each takes a step again on a copy, [on the tape](crate::step::Tracer).

mod coordinates;
mod gradient;
mod linearization;

pub use gradient::{Cotangents, Gradient, History};
pub use linearization::Linearization;

use crate::step::traced::Differentiation;
use crate::step::{self, Tracer};
use crate::{DerivativeFlags, Diverged, Model, Simulation, State};
use std::sync::{Arc, PoisonError};

impl Simulation {
    fn with_understudy<T>(&self, work: impl FnOnce(&mut Self) -> T) -> T {
        let place = || self.understudy.0.lock().unwrap_or_else(PoisonError::into_inner);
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
