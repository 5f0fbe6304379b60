//! The outputs that failed. One of them is no reason to give up the work or the others.

use crate::{BAD_INPUT, tell};
use std::fmt::Display;

#[derive(Default)]
pub(crate) struct Losses(Vec<String>);

impl Losses {
    /// Tells of a failure at once, unless it has been told.
    pub fn note<T>(&mut self, outcome: Result<T, impl Display>) -> Option<T> {
        let message = match outcome {
            Ok(value) => return Some(value),
            Err(cause) => cause.to_string(),
        };
        if !self.0.contains(&message) {
            tell("error", &message);
            self.0.push(message);
        }
        None
    }

    /// Writes to an output, and gives it up if that fails.
    pub fn attempt<T, E: Display>(&mut self, output: &mut Option<T>, write: impl FnOnce(&mut T) -> Result<(), E>) {
        if output.as_mut().is_some_and(|output| self.note(write(output)).is_none()) {
            *output = None;
        }
    }

    pub fn messages(&self) -> &[String] {
        &self.0
    }

    /// The exit status, if anything was lost.
    pub fn status(&self) -> Option<u8> {
        (!self.0.is_empty()).then_some(BAD_INPUT)
    }
}
