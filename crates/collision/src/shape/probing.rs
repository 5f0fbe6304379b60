//! The two ways in which a shape is asked about itself: at a point, and along a ray.

use crate::Vector;

/// A field's value at a point, and its gradient.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub distance: f64,
    pub normal: Vector,
    /// Which smooth piece of the surface is nearest.
    pub branch: u64,
}

/// The points origin + t · direction, in a shape's frame.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub origin: Vector,
    pub direction: Vector,
}
