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
mod hull;
mod index;
mod inner;
mod lanes;
mod manifold;
mod mass;
mod mesh;
mod movement;
mod nearest;
mod pair;
mod ray;
mod reduce;
mod scene;
mod shape;
mod shard;
mod skin;
mod stored;
mod surface;
mod terrain;
mod trail;
mod trouble;

pub use bounds::Bounds;
pub use contact::{Contact, Memory};
pub use detector::Detector;
pub use field::{Dish, Field, FieldShape, Thread};
pub use hull::Hull;
pub use index::Index;
pub use manifold::{NarrowPhase, Point};
pub use mass::MassProperties;
use mesh::Polyhedron;
pub use mesh::{Repairs, TriangleMesh};
pub use movement::Movement;
pub use pair::{Journal, TracedContact, TracedMotions, TracedMovement, Traces, Tracing};
pub use scene::{Mobility, Scene, side_by_side};
pub use shape::{Shape, ShapeError};
pub use skin::{Anchor, Patch, Skin, SkinContact, SkinDetector, SkinMotion};
pub use surface::Surface;
pub use terrain::Heightfield;
pub use trail::Trail;
pub use trouble::Trouble;

/// A rigid placement that maps local coordinates to the parent's.
pub type Pose = nalgebra::IsometryMatrix3<f64>;

type Vector = nalgebra::Vector3<f64>;

/// A contact exists once the expected motion brings two surfaces this close (m).
const MARGIN: f64 = 50e-6;

#[inline(always)]
fn to_parry(vector: &Vector) -> parry3d_f64::math::Vector {
    parry3d_f64::math::Vector::new(vector.x, vector.y, vector.z)
}

#[inline(always)]
fn from_parry(vector: parry3d_f64::math::Vector) -> Vector {
    Vector::new(vector.x, vector.y, vector.z)
}
