//! One simulation or a batch, and a choice among its members.

use crate::errors::invalid;
use crate::single::Single;
use pyo3::prelude::*;
use stiction::{Batch, Error, Simulation, State, UnresolvedSteps};

/// A warning lists at most this many members.
const LISTED_MEMBERS: usize = 8;

pub(crate) enum Members {
    One(Box<Single>),
    /// With each member's unresolved steps.
    Many(Batch, Vec<UnresolvedSteps>),
}

impl Members {
    pub fn get(&self, index: usize) -> &Simulation {
        match self {
            Self::One(single) => &single.simulation,
            Self::Many(batch, _) => &batch.members()[index],
        }
    }

    pub fn get_mut(&mut self, index: usize) -> &mut Simulation {
        match self {
            Self::One(single) => &mut single.simulation,
            Self::Many(batch, _) => batch.member_mut(index),
        }
    }

    /// With no state, resets it.
    pub fn restore(&mut self, index: usize, state: Option<&State>) -> Result<(), Error> {
        match (&mut *self, state) {
            (Self::One(single), Some(state)) => single.simulation.restore(state)?,
            (Self::One(single), None) => single.simulation.reset(),
            (Self::Many(batch, _), Some(state)) => batch.restore(index, state)?,
            (Self::Many(batch, _), None) => batch.reset(index),
        }
        self.unresolved()[index] = UnresolvedSteps::default();
        Ok(())
    }

    /// Calls `work` with each chosen member and its row. If that fails for one, all are as they were.
    pub fn change(
        &mut self,
        chosen: &[usize],
        mut work: impl FnMut(usize, &mut Simulation) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut former = Vec::with_capacity(chosen.len());
        let outcome = chosen.iter().enumerate().try_for_each(|(row, &index)| {
            former.push((index, self.get(index).state().clone()));
            work(row, self.get_mut(index))
        });
        for (index, state) in former.iter().rev().filter(|_| outcome.is_err()) {
            if self.get(*index).state() != state {
                self.get_mut(*index).restore(state)?;
            }
        }
        outcome
    }

    /// Each member's, since it was reset or restored.
    pub fn unresolved(&mut self) -> &mut [UnresolvedSteps] {
        match self {
            Self::One(single) => std::slice::from_mut(single.unresolved()),
            Self::Many(_, unresolved) => unresolved,
        }
    }

    /// The warning about those, if there are any. That of a scenario's run waits for its end, so as to name all bodies.
    pub fn warning(&mut self, model: &stiction::Model) -> Option<String> {
        let unresolved = match self {
            Self::One(single) if single.is_judged() => return None,
            Self::One(single) => return single.unresolved().warning(model),
            Self::Many(_, unresolved) => unresolved,
        };
        let (mut all, mut members) = (UnresolvedSteps::default(), Vec::new());
        for (index, own) in unresolved.iter().enumerate().filter(|(_, own)| own.count > 0) {
            all.merge(own);
            members.push(index.to_string());
        }
        let warning = all.warning(model)?;
        let noun = if members.len() == 1 { "member" } else { "members" };
        let more = members.len().saturating_sub(LISTED_MEMBERS);
        let ending = if more > 0 { format!(" and {more} more") } else { String::new() };
        members.truncate(LISTED_MEMBERS);
        Some(format!("{noun} {}{ending}: {warning}", members.join(", ")))
    }

    pub fn single(&mut self) -> PyResult<&mut Single> {
        let Self::One(single) = self else { return Err(invalid("this is for a Simulation, not a Batch")) };
        Ok(single)
    }

    pub fn batch(&mut self) -> PyResult<(&mut Batch, &mut [UnresolvedSteps])> {
        let Self::Many(batch, unresolved) = self else { return Err(invalid("this is for a Batch, not a Simulation")) };
        Ok((batch, unresolved))
    }
}

/// Some members, and the axis that they give to arrays: none for a single index.
pub(crate) struct Chosen {
    pub indices: Vec<usize>,
    pub axis: Option<usize>,
}

impl Chosen {
    /// From an index, a list of them, or `None` for all.
    pub fn new(object: &Bound<'_, PyAny>, size: usize) -> PyResult<Self> {
        if object.is_instance_of::<pyo3::types::PyInt>() {
            return Ok(Self { indices: vec![object.extract()?], axis: None });
        }
        let indices: Vec<_> = if object.is_none() { (0..size).collect() } else { object.extract()? };
        Ok(Self { axis: Some(indices.len()), indices })
    }

    /// Its axis, followed by others.
    pub fn shape(&self, others: &[usize]) -> Vec<usize> {
        [self.axis.as_slice(), others].concat()
    }
}
