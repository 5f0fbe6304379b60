//! Internal to Stiction, with no stable API: use the crate `stiction`.
//!
//! What every reader of files shares: the limits, a read that always ends, a checksum, and a guard around other people's parsers.

mod file;
mod guard;
mod hash;
pub mod limits;

pub use file::read;
pub use guard::guarded;
pub use hash::stable_hash;
