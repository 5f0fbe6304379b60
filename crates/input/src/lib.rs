//! What every reader of files shares: the limits, a read that always ends, and a guard around other people's parsers.

mod file;
mod guard;
pub mod limits;

pub use file::read;
pub use guard::guarded;
