//! The mesh that users make. Its trees are built only for what it can meet: a plane touches no more than its hull.

use super::repair::{self, Closed, Holes};
use super::{Polyhedron, Repairs};
use crate::bounds::Bounds;
use crate::{Hull, MassProperties, Shape, ShapeError, Surface, Vector};
use nalgebra::Vector3;
use std::sync::{Arc, OnceLock};

/// A closed surface of triangles, concave or not, for exact collision.
#[derive(Clone, Debug)]
pub struct TriangleMesh {
    /// The point of its frame from which all else here is measured.
    pub(crate) centre: Vector,
    pub(crate) bounds: Bounds,
    pub(crate) radius: f64,
    pub(crate) mass: MassProperties,
    shared: Arc<Shared>,
}

/// What copies about other origins have in common.
#[derive(Debug)]
struct Shared {
    closed: Closed,
    hull: OnceLock<Option<Shape>>,
    polyhedron: OnceLock<Polyhedron>,
}

impl TriangleMesh {
    /// Welds the vertices, closes cracks, T-junctions and narrow holes, turns the triangles outwards, and makes what is still
    /// open a thin sheet.
    pub fn new(vertices: &[Vector3<f64>], triangles: &[[u32; 3]]) -> Result<Self, ShapeError> {
        Self::repaired(vertices, triangles, Holes::Filled)
    }

    /// The same, but no hole is filled, however narrow.
    pub fn sheet(vertices: &[Vector3<f64>], triangles: &[[u32; 3]]) -> Result<Self, ShapeError> {
        Self::repaired(vertices, triangles, Holes::Kept)
    }

    fn repaired(vertices: &[Vector], triangles: &[[u32; 3]], holes: Holes) -> Result<Self, ShapeError> {
        Shape::check_points(vertices)?;
        let mut closed = repair::close(vertices, triangles, holes)?;
        let centre = Bounds::of_points(&closed.surface.vertices).center();
        closed.surface.vertices.iter_mut().for_each(|vertex| *vertex -= centre);
        let Surface { vertices, triangles } = &closed.surface;
        Ok(Self {
            centre,
            bounds: Bounds::of_points(vertices),
            radius: vertices.iter().map(Vector::norm).fold(0.0, f64::max),
            mass: MassProperties::of_surface(vertices, triangles),
            shared: Arc::new(Shared { closed, hull: OnceLock::new(), polyhedron: OnceLock::new() }),
        })
    }

    /// With its middle as its frame's origin.
    pub(crate) fn centred(&self) -> Self {
        Self { centre: Vector::zeros(), ..self.clone() }
    }

    /// What was done to the triangles that it was made of.
    #[doc(hidden)]
    pub fn repairs(&self) -> Repairs {
        self.shared.closed.repairs
    }

    #[inline]
    pub(crate) fn surface(&self) -> &Surface {
        &self.shared.closed.surface
    }

    /// Its convex hull, made when it is first needed.
    #[inline]
    pub(crate) fn hull(&self) -> Option<&Shape> {
        let make = || Hull::new(&self.surface().vertices).ok().map(|hull| Shape::Hull(Arc::new(hull)));
        self.shared.hull.get_or_init(make).as_ref()
    }

    /// Its features and their trees, made when they are first needed.
    #[inline]
    pub(crate) fn polyhedron(&self) -> &Polyhedron {
        self.shared.polyhedron.get_or_init(|| Polyhedron::new(self.shared.closed.clone()))
    }
}
