//! What the checks have seen so far, as plain numbers. Stored checkpoints hold them, so their order is part of that format.

use super::{Check, Checks};
use crate::Error;
use crate::quantity::Quantity;

impl Check {
    /// Visits all that it remembers, and tells whether each belongs to its span or to the whole run.
    fn for_each_memory(&mut self, visit: &mut impl FnMut(&mut Option<f64>, bool)) {
        for subject in &mut self.subjects {
            visit(&mut subject.worst, true);
            subject.expression.for_each_held(&mut |_, held| visit(&mut held.value, held.time.is_none()));
            subject.expression.for_each_variable(&mut |quantity| {
                if let Quantity::Turns(_, turns) = quantity {
                    let mut memory = Some(*turns);
                    visit(&mut memory, false);
                    *turns = memory.unwrap_or_default();
                }
            });
        }
    }
}

impl Checks {
    /// What they have seen so far, for [`resume`](Self::resume).
    #[doc(hidden)]
    pub fn progress(&self) -> Vec<f64> {
        let mut numbers = Vec::new();
        for mut check in self.list.iter().cloned() {
            numbers.extend([*check.steps.start() as f64, f64::from(check.observed)]);
            check.for_each_memory(&mut |memory, _| {
                numbers.extend([f64::from(memory.is_some()), memory.unwrap_or_default()]);
            });
        }
        numbers
    }

    /// Takes up the [`progress`](Self::progress) of the same scenario's checks. Its duration may differ: a check of the
    /// last step then waits for the new one.
    #[doc(hidden)]
    pub fn resume(&mut self, progress: &[f64]) -> Result<(), Error> {
        if progress.len() != self.progress().len() {
            return Err(Error("the saved checks are not this scenario's".into()));
        }
        let mut pairs = progress.as_chunks::<2>().0.iter().copied();
        let mut next = || pairs.next().unwrap_or_default();
        for check in &mut self.list {
            let [first_step, observed] = next();
            let has_moved = first_step != *check.steps.start() as f64;
            check.observed = observed == 1.0 && !has_moved;
            check.for_each_memory(&mut |memory, is_of_span| {
                let [is_known, value] = next();
                *memory = (is_known == 1.0 && !(has_moved && is_of_span)).then_some(value);
            });
        }
        Ok(())
    }
}
