//! The kinds of geom.

use std::sync::Arc;
use stiction::Heightfield;
use stiction::urdf::Geometry;

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// With the half sizes at which it is drawn; zero for no end.
    Plane([f64; 2]),
    Terrain(Arc<Heightfield>),
    Solid(Geometry),
    /// A mesh that has not been read, or that was left out.
    Nothing,
}
