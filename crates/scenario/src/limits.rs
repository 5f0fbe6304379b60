//! How large a scenario may be. Each limit is far above real use; those on the world itself are the builder's.

/// A fuzzer gets smaller limits, so that whatever it still finds slow is something that they miss.
const SCALE: usize = if cfg!(fuzzing) { 1000 } else { 1 };
/// Parsing takes some 40 times as much memory.
pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;
/// Of lists and tables, and of the keys in an override's path. The format itself goes seven deep.
pub(crate) const MAX_NESTING: usize = 32;
/// In one table, such as `[parameters]`, which is searched from its start.
pub(crate) const MAX_KEYS: usize = 10_000;
pub(crate) const MAX_OVERRIDES: usize = 100_000;
/// In all items, with each copy's counted. Each takes up to some 100 bytes.
pub(crate) const MAX_VALUES: usize = 50_000_000 / SCALE;
/// A string counts as one more value for every so many of its bytes.
pub(crate) const VALUE_BYTES: usize = 16;
/// An expression is evaluated by recursion, as deep as it is nested or has terms in a row.
pub(crate) const MAX_EXPRESSION_BYTES: usize = 2000;
pub(crate) const MAX_EXPRESSION_NESTING: usize = 100;
/// In all checks, with those of each copy in an `each` or a `sum` counted. Each takes some 100 bytes.
pub(crate) const MAX_TERMS: usize = 20_000_000 / SCALE;
/// The bodies along a side of a fill, or up its funnel, whose rows are all counted.
pub(crate) const MAX_FILL_CELLS: usize = 10_000;
/// Of the bodies' meshes, with a file counted once for each of its scales.
pub(crate) const MAX_TRIANGLES: usize = 10_000_000 / SCALE;
/// More would take over ten days at a million steps a second.
pub(crate) const MAX_STEPS: f64 = 1e12;
