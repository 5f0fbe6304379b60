//! What an expansion costs. All that takes time or memory is paid for here, so that no file can take them without end.

use super::Expander;
use super::python::Value;
use crate::Error;
use std::path::Path;
use stiction_input::limits::{ROBOT_BYTES, XACRO_DEPTH, XACRO_WORK};

/// The units for an element or an expression.
const STEP: usize = 8;
/// For a letter or an entry of a value that is made or looked through.
const ITEM: usize = 4;
/// For a scope, which is kept to the end since a function may refer to it.
const SCOPE: usize = 64;
/// For a question to the disk.
pub(super) const LOOKUP: usize = 2000;
/// So many bytes of text that is only scanned or copied cost one unit.
const BYTES: usize = 4;

impl Expander<'_> {
    pub(super) fn spend(&mut self, units: usize) -> Result<(), Error> {
        self.work = self.work.saturating_add(units);
        XACRO_WORK.check(self.work).map_err(|excess| self.error(format!("the expansion {excess}")))
    }

    pub(super) fn scan(&mut self, bytes: usize) -> Result<(), Error> {
        self.spend(bytes / BYTES)
    }

    /// Comes just before values are printed, compared or copied, since a list can grow while another holds it.
    pub(super) fn weigh<'a>(&mut self, values: impl IntoIterator<Item = &'a Value>) -> Result<(), Error> {
        values.into_iter().try_for_each(|value| self.spend(ITEM * self.checked(value.size())?))
    }

    /// A result, paid for.
    pub(super) fn weighed(&mut self, value: Value) -> Result<Value, Error> {
        self.weigh([&value]).map(|()| value)
    }

    pub(super) fn open_scope(&mut self, parent: usize) -> Result<usize, Error> {
        self.spend(SCOPE).map(|()| self.scopes.open(parent))
    }

    /// Counts bytes of the expanded text.
    pub(super) fn emit(&mut self, bytes: usize) -> Result<(), Error> {
        self.emitted += bytes;
        ROBOT_BYTES.check(self.emitted).map_err(|excess| self.error(format!("the expansion {excess}")))
    }

    /// The text of an included or a YAML file.
    pub(super) fn read(&mut self, path: &Path) -> Result<String, Error> {
        let text = self.resolver.disk.read_text(path)?;
        crate::check_length(&text, path)?;
        self.spend(LOOKUP + text.len()).map(|()| text)
    }

    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.depth += 1;
        XACRO_DEPTH.check(self.depth).map_err(|excess| {
            self.error(format!("macros or functions call each other without end, or nearly so: that {excess}"))
        })?;
        // A name is looked for in the scope of every caller.
        self.spend(STEP + self.depth / 32)?;
        let result = work(self);
        self.depth -= 1;
        result
    }
}
