//! Internal to Stiction, with no stable API: use the crate `stiction`.
//!
//! Collision detection: shapes, a broad phase, exact contact manifolds, and the search for the
//! contacts that a step's motion needs. It knows nothing of joints or of solvers.

mod bounds;
mod broad;
mod centre;
mod contact;
mod convex;
mod detector;
mod divider;
mod field;
mod flood;
mod index;
mod lanes;
mod manifold;
mod movement;
mod nearest;
mod pair;
mod point;
mod reduce;
mod scene;
mod shape;
mod shard;
mod sheet;
mod skin;
mod stored;
mod tolerances;
mod trail;
mod trouble;

pub use bounds::Bounds;
pub use contact::journal::Journal;
pub use contact::skin::{Anchor, Patch, SkinContact};
pub use contact::{Contact, Memory};
pub use detector::Detector;
pub use index::Index;
pub use manifold::NarrowPhase;
pub use movement::Movement;
pub use pair::{TracedContact, TracedMotions, TracedMovement, Traces, Tracing};
pub use point::Point;
pub use scene::{Mobility, Scene, side_by_side};
pub use shape::custom::{Field, FieldShape};
pub use shape::dish::Dish;
pub use shape::drawn::TriangleMesh;
pub use shape::hull::Hull;
pub use shape::mass::MassProperties;
pub use shape::mesh::Repairs;
pub use shape::surface::Surface;
pub use shape::terrain::Heightfield;
pub use shape::thread::Thread;
pub use shape::{Shape, ShapeError};
pub use sheet::Skin;
pub use skin::{SkinDetector, SkinMotion};
pub use trail::Trail;
pub use trouble::Trouble;

use shape::mesh::Polyhedron;

/// A rigid placement that maps local coordinates to the parent's.
pub type Pose = nalgebra::IsometryMatrix3<f64>;

type Vector = nalgebra::Vector3<f64>;

#[inline(always)]
fn to_parry(vector: &Vector) -> parry3d_f64::math::Vector {
    parry3d_f64::math::Vector::new(vector.x, vector.y, vector.z)
}

#[inline(always)]
fn from_parry(vector: parry3d_f64::math::Vector) -> Vector {
    Vector::new(vector.x, vector.y, vector.z)
}
