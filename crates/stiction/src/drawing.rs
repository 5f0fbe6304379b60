//! A description's geometry as a shape, and a shape as triangles.

use crate::{Shape, Vector};
use std::sync::Arc;
use stiction_urdf::{Geometry, Mesh};

/// Facets to a turn with which a curved shape is drawn. It collides exactly.
pub(crate) const DRAWN_FACETS: usize = 72;
/// The side (m) of the square that stands for a plane.
const DRAWN_PLANE: f64 = 2.0;

/// `None` for a mesh.
pub(crate) fn primitive(geometry: &Geometry) -> Option<Shape> {
    Some(match *geometry {
        Geometry::Sphere { radius } => Shape::Sphere { radius },
        Geometry::Box { size } => Shape::Box { size },
        Geometry::Ellipsoid { size } => Shape::Ellipsoid { size },
        Geometry::Capsule { radius, length } => Shape::Capsule { radius, length },
        Geometry::Cylinder { radius, length } => Shape::Cylinder { radius, length },
        _ => return None,
    })
}

pub(crate) fn drawn(shape: &Shape) -> Option<Geometry> {
    Some(match *shape {
        Shape::Plane => {
            let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
            let corners = corners.map(|[x, y]| 0.5 * DRAWN_PLANE * Vector::new(x, y, 0.0));
            Geometry::Mesh(Arc::new(Mesh::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]])))
        }
        Shape::Sphere { radius } => Geometry::Sphere { radius },
        Shape::Box { size } => Geometry::Box { size },
        Shape::Ellipsoid { size } => Geometry::Ellipsoid { size },
        Shape::Capsule { radius, length } => Geometry::Capsule { radius, length },
        Shape::Cylinder { radius, length } => Geometry::Cylinder { radius, length },
        _ => shape
            .surface(DRAWN_FACETS)
            .map(|surface| Geometry::Mesh(Arc::new(Mesh::new(surface.vertices, surface.triangles))))?,
    })
}
