//! The surfaces of flexible bodies, against each other and against rigid shapes.
//!
//! A skin meets triangles vertex to face and edge to edge, along the straight paths of their vertices. Spheres, capsules and
//! the ground are exact; other shapes count as their triangles.

mod contact;
mod detector;
mod features;
mod round;
mod sheet;

pub use contact::{Anchor, Patch, SkinContact};
pub use detector::{SkinDetector, SkinMotion};
pub(crate) use sheet::Sheet;

use nalgebra::Vector3;

/// The closed surface of a flexible body.
#[derive(Clone, Debug)]
pub struct Skin {
    sheet: Sheet,
    /// The height of a typical element, in metres, which sets every tolerance.
    size: f64,
    touches_itself: bool,
    pub(crate) class: u32,
}

impl Skin {
    /// `triangles` are anticlockwise from outside, and name the body's `nodes`, which are given at rest. `size` is the
    /// height of a typical element under them.
    pub fn new(nodes: &[Vector3<f64>], triangles: Vec<[u32; 3]>, size: f64, touches_itself: bool) -> Self {
        Self { sheet: Sheet::new(nodes, triangles, false), size, touches_itself, class: 0 }
    }

    /// Its triangles.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.sheet.triangles
    }
}
