//! Faceted solids, made in code. The round ones have their axis along z.

use std::f64::consts::TAU;
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::{Body, Builder, Ground, Hull, Mass, Shape, TriangleMesh};

/// The corners of a closed outline of `[radius, z]`, turned about z in `facets` steps.
fn corners(outline: &[[f64; 2]], facets: usize) -> Vec<Vector3<f64>> {
    let angles = (0..facets).map(|facet| TAU * facet as f64 / facets as f64);
    let turned = |angle: f64| outline.iter().map(move |&[radius, z]| [radius * angle.cos(), radius * angle.sin(), z]);
    angles.flat_map(turned).map(Vector3::from).collect()
}

/// The mesh that such an outline sweeps.
fn revolved(outline: &[[f64; 2]], facets: usize) -> Shape {
    let index = |facet: usize, corner: usize| ((facet % facets) * outline.len() + corner % outline.len()) as u32;
    let mut triangles = Vec::new();
    for facet in 0..facets {
        for corner in 0..outline.len() {
            // A corner on the axis sweeps no edge.
            if outline[corner][0] > 0.0 {
                triangles.push([index(facet, corner), index(facet + 1, corner), index(facet + 1, corner + 1)]);
            }
            if outline[(corner + 1) % outline.len()][0] > 0.0 {
                triangles.push([index(facet, corner), index(facet + 1, corner + 1), index(facet, corner + 1)]);
            }
        }
    }
    Shape::Mesh(Arc::new(TriangleMesh::new(&corners(outline, facets), &triangles).unwrap()))
}

/// A cylinder as a mesh, with a hole along its axis unless the radius `bore` is zero.
pub fn mesh_wheel(radius: f64, bore: f64, length: f64, facets: usize) -> Shape {
    let half = 0.5 * length;
    revolved(&[[bore, -half], [radius, -half], [radius, half], [bore, half]], facets)
}

/// A cylinder as a convex hull.
pub fn hull_wheel(radius: f64, length: f64, facets: usize) -> Shape {
    Shape::Hull(Arc::new(Hull::new(&corners(&[[radius, -0.5 * length], [radius, 0.5 * length]], facets)).unwrap()))
}

/// A torus of 16 by 8 facets, from the radii of its middle line and of its wire.
pub fn mesh_ring(radius: f64, wire: f64) -> Shape {
    let angles = (0..8).map(|corner| TAU * f64::from(corner) / 8.0);
    revolved(&angles.map(|angle| [radius + wire * angle.cos(), wire * angle.sin()]).collect::<Vec<_>>(), 16)
}

/// What a level floor at z = 0 is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floor {
    /// The ground.
    Plane,
    /// A fixed box.
    Box,
    /// A fixed mesh: a square slab, with a seam from its middle to each corner.
    Mesh,
}

impl Floor {
    /// Each kind.
    pub const ALL: [Self; 3] = [Self::Plane, Self::Box, Self::Mesh];

    /// Adds one that reaches at least `reach` from the origin.
    pub fn add_to(self, builder: Builder, reach: f64, friction: f64) -> Builder {
        let thickness = 0.1 * reach;
        let shape = match self {
            Self::Plane => return builder.with_ground(Ground::new(friction)),
            Self::Box => Shape::Box { size: [3.0 * reach, 3.0 * reach, thickness].into() },
            Self::Mesh => mesh_wheel(2.0 * reach, 0.0, thickness, 4),
        };
        // Off centre, so that what rolls along x crosses a seam and does not follow one.
        let floor = Body::new("floor", shape, Mass::Fixed).at([0.1 * reach, 0.05 * reach, -0.5 * thickness]);
        builder.with_body(floor.with_friction(friction))
    }
}
