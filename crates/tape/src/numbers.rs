//! Numbers and vectors with their places on the tape.

use crate::Vector;

/// The slot of a constant. The first three are left unused, so that a constant vector's components have none either.
pub(crate) const NO_SLOT: u32 = 0;

/// A number and its change. The default is a constant zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scalar {
    /// To replace it keeps the change.
    pub value: f64,
    pub(crate) slot: u32,
}

/// A vector and its change. The default is a constant zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Triple {
    /// To replace it keeps the change.
    pub value: Vector,
    pub(crate) slot: u32,
}

/// sum ← sum + factor · term.
#[inline(always)]
pub(crate) fn add_scaled<const W: usize>(sum: &mut [f64; W], factor: f64, term: &[f64; W]) {
    // A closure here is not always inlined, and would then lose the vector instructions.
    for lane in 0..W {
        sum[lane] += factor * term[lane];
    }
}
