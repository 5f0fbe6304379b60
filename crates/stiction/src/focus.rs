//! What a scenario suggests that its recording dwell on.

use crate::{BodyId, Error, ErrorKind};

/// What a recording plots and shows first, beyond what it chooses itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Focus {
    /// Their poses are plotted, and the view of the contacts follows the first.
    pub bodies: Vec<BodyId>,
    /// Their forces are plotted, whatever their load. A robot's root link stands for all its links.
    pub pairs: Vec<[BodyId; 2]>,
    /// The tab that is open at first.
    pub tab: Tab,
}

/// A tab of a recording's layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tab {
    /// The scene, the largest forces and the events.
    #[default]
    Task,
    /// See-through bodies, forces and friction.
    Contacts,
    /// Targets, errors and efforts.
    Controllers,
    /// Residuals and costs.
    Solver,
    /// The cameras' pictures, if there are any.
    Cameras,
}

impl Focus {
    /// The most bodies, and the most pairs. A plot could not tell more apart.
    pub const MAX_ITEMS: usize = 32;

    /// Fails if it has too many bodies or pairs, or a pair of one body.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), Error> {
        for (key, count) in [("bodies", self.bodies.len()), ("pairs", self.pairs.len())] {
            if count > Self::MAX_ITEMS {
                return Err(Error::new(format!("`{key}` has {count} items, but the limit is {}", Self::MAX_ITEMS))
                    .of(ErrorKind::Limit)
                    .about(key));
            }
        }
        match self.pairs.iter().position(|[first, second]| first == second) {
            Some(index) => Err(Error::new(format!("`pairs` names the same body twice in its item {index}"))
                .of(ErrorKind::Duplicate)
                .about("pairs")),
            None => Ok(()),
        }
    }
}
