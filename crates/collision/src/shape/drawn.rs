//! The mesh that users make. Its trees are built only for what it can meet: a plane touches no more than its hull.

use super::mesh::repair::{self, Closed, Holes};
use super::mesh::{Polyhedron, Repairs};
use crate::bounds::Bounds;
use crate::{Hull, MassProperties, Shape, ShapeError, Surface, Vector};
use nalgebra::Vector3;
use std::sync::{Arc, OnceLock};

/// Terrain is solid to this share of its diagonal, and at most to this depth (m).
const TERRAIN_SHARE: f64 = 0.1;
const TERRAIN_DEPTH: f64 = 1.0;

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
    holes: Holes,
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
        repair::close(vertices, triangles, holes).map(|closed| Self::about_its_middle(closed, holes))
    }

    /// For a sheet that is a landscape over a whole rectangle, with one of its axes `up`: the same with a solid under it, and that one's depth (m).
    #[doc(hidden)]
    pub fn solid_below(&self, up: &Vector3<f64>) -> Option<(Self, f64)> {
        let Closed { surface, repairs, fronts, .. } = &self.shared.closed;
        let axis = up.iamax();
        let is_one_sheet =
            surface.triangles.len() == 2 * (fronts + repairs.open_edges) && self.shared.holes == Holes::Filled;
        let shadows = surface.triangles[..*fronts].iter().map(|triangle| {
            let [a, b, c] = triangle.map(|index| surface.vertices[index as usize]);
            0.5 * (b - a).cross(&(c - a)).dot(up)
        });
        let front = &surface.vertices[..surface.vertices.len() / 2];
        let size = 2.0 * Bounds::of_points(front).half();
        let cover = shadows.clone().sum::<f64>() / (size[(axis + 1) % 3] * size[(axis + 2) % 3]);
        if !(is_one_sheet
            && up.amax() > 1.0 - 1e-6
            && (cover - 1.0).abs() < 1e-3
            && shadows.into_iter().all(|area| area > 0.0))
        {
            return None;
        }
        let mut closed = self.shared.closed.clone();
        let depth = (TERRAIN_SHARE * size.norm()).min(TERRAIN_DEPTH);
        let backs = front.iter().map(|vertex| vertex - up * depth);
        closed.surface.vertices = front.iter().copied().chain(backs).map(|vertex| vertex + self.centre).collect();
        closed.repairs.open_edges = 0;
        Some((Self::about_its_middle(closed, Holes::Filled), depth))
    }

    fn about_its_middle(mut closed: Closed, holes: Holes) -> Self {
        let centre = Bounds::of_points(&closed.surface.vertices).center();
        closed.surface.vertices.iter_mut().for_each(|vertex| *vertex -= centre);
        let Surface { vertices, triangles } = &closed.surface;
        Self {
            centre,
            bounds: Bounds::of_points(vertices),
            radius: vertices.iter().map(Vector::norm).fold(0.0, f64::max),
            mass: MassProperties::of_surface(vertices, triangles),
            shared: Arc::new(Shared { closed, holes, hull: OnceLock::new(), polyhedron: OnceLock::new() }),
        }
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
