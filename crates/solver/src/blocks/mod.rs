//! Sparse symmetric matrices of 3×3 blocks, and their factors.

pub(crate) mod block;
pub(crate) mod block_factor;
mod dissection;
pub(crate) mod nodal;
pub(crate) mod pattern;
mod response;
