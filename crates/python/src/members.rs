//! One simulation or a batch, and a choice among its members.

use crate::errors::invalid;
use crate::single::Single;
use pyo3::prelude::*;
use stiction::{Batch, Error, Simulation, State};

pub(crate) enum Members {
    One(Box<Single>),
    Many(Batch),
}

impl Members {
    pub fn get(&self, index: usize) -> &Simulation {
        match self {
            Self::One(single) => &single.simulation,
            Self::Many(batch) => &batch.members()[index],
        }
    }

    pub fn get_mut(&mut self, index: usize) -> &mut Simulation {
        match self {
            Self::One(single) => &mut single.simulation,
            Self::Many(batch) => batch.member_mut(index),
        }
    }

    /// With no state, resets it.
    pub fn restore(&mut self, index: usize, state: Option<&State>) -> Result<(), Error> {
        match (self, state) {
            (Self::One(single), Some(state)) => single.simulation.restore(state)?,
            (Self::One(single), None) => single.simulation.reset(),
            (Self::Many(batch), Some(state)) => batch.restore(index, state)?,
            (Self::Many(batch), None) => batch.reset(index),
        }
        Ok(())
    }

    pub fn single(&mut self) -> PyResult<&mut Single> {
        let Self::One(single) = self else { return Err(invalid("this is for a Simulation, not a Batch")) };
        Ok(single)
    }

    pub fn batch(&mut self) -> PyResult<&mut Batch> {
        let Self::Many(batch) = self else { return Err(invalid("this is for a Batch, not a Simulation")) };
        Ok(batch)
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
