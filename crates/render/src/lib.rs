//! Internal to Stiction, with no stable API: use the crate `stiction`.
//!
//! A ray tracer on the processor. Eight neighbouring rays walk together through a tree of the objects, and through each
//! mesh's own tree. All is in the camera's frame, in single precision, and uses only operations that IEEE 754 rounds
//! exactly, so neither the threads nor the processor's instructions change a pixel.

mod frame;
mod hits;
mod lanes;
mod lens;
mod light;
mod mesh;
mod object;
mod primitives;
mod smooth;
mod surfaces;
mod texels;
mod trace;
mod tree;

pub use frame::{Image, render, render_on};
pub use lens::Lens;
pub use light::Light;
pub use object::{Object, Placed, Shared};
pub use smooth::Smooth;

type Pose = nalgebra::IsometryMatrix3<f64>;

type Point = nalgebra::Vector3<f32>;
