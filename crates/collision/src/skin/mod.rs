//! The surfaces of flexible bodies, against each other and against rigid shapes.
//!
//! A skin meets triangles vertex to face and edge to edge, along the straight paths of their vertices. Spheres, capsules and
//! the ground are exact; other shapes count as their triangles.

mod detector;
mod features;
mod round;

pub use detector::{SkinDetector, SkinMotion};
