//! What a link's `<collision>` elements collide as.

use crate::{Hull, Shape, TriangleMesh};
use std::collections::HashMap;
use std::sync::Arc;
use stiction_urdf::{Geometry, Mesh};

/// A mesh that fills this share of its hull is taken for convex, which is faster.
const CONVEX_SHARE: f64 = 0.999;

/// The shape of each mesh, with and without `convex`, which robots of one description share.
#[derive(Default)]
pub(super) struct ShapeCache(HashMap<(*const Mesh, Option<bool>), Option<Shape>>);

impl ShapeCache {
    /// `None`, with a warning, for a geometry with no volume. `convex` is the user's choice for a mesh, if there is one.
    pub fn shape(&mut self, geometry: &Geometry, convex: Option<bool>, mut warn: impl FnMut(String)) -> Option<Shape> {
        let shape = match *geometry {
            Geometry::Sphere(radius) => Shape::Sphere { radius },
            Geometry::Box(size) => Shape::Box { size },
            Geometry::Capsule(radius, length) => Shape::Capsule { radius, length },
            Geometry::Cylinder(radius, length) => Shape::Cylinder { radius, length },
            Geometry::Mesh(ref mesh) => {
                return self
                    .0
                    .entry((Arc::as_ptr(mesh), convex))
                    .or_insert_with(|| mesh_shape(mesh, convex, warn))
                    .clone();
            }
            _ => return None,
        };
        shape.validate().map(|()| shape).map_err(|cause| warn(format!("a <collision> is left out: {cause}"))).ok()
    }
}

/// A closed mesh collides as drawn. An open one is most often a solid part with gaps in its skin, for
/// which its hull is a better guess than a hollow sheet; unless it is flat, and has no hull.
fn mesh_shape(mesh: &Mesh, convex: Option<bool>, mut warn: impl FnMut(String)) -> Option<Shape> {
    let hull = Hull::new(&mesh.vertices).map(|hull| Shape::Hull(Arc::new(hull)));
    if convex == Some(true) && hull.is_ok() {
        return hull.ok();
    }
    let volume = |shape: &Shape| shape.mass_properties().map_or(0.0, |properties| properties.volume);
    match (TriangleMesh::new(&mesh.vertices, &mesh.triangles), hull) {
        (Err(cause), Err(_)) => {
            warn(format!("a <collision> is left out: {cause}"));
            None
        }
        (Err(cause), Ok(hull)) => {
            warn(format!("its mesh collides as its convex hull, since {cause}"));
            Some(hull)
        }
        (Ok(drawn), Ok(hull)) if drawn.repairs().open_edges > 0 => {
            warn(format!(
                "its mesh is open at {} edges, so it collides as its convex hull",
                drawn.repairs().open_edges
            ));
            Some(hull)
        }
        (Ok(drawn), hull) => {
            drawn.repairs().describe().for_each(warn);
            let drawn = Shape::Mesh(Arc::new(drawn));
            hull.ok()
                .filter(|hull| (CONVEX_SHARE..1.0 / CONVEX_SHARE).contains(&(volume(&drawn) / volume(hull))))
                .or(Some(drawn))
        }
    }
}
