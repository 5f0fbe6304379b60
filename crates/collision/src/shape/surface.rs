//! Shapes as triangles: for drawing, for mass properties, and to meet meshes.

use crate::{Shape, Vector};
use nalgebra::{Vector2, Vector3};
use std::f64::consts::{PI, TAU};

/// Triangles, anticlockwise from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// In metres.
    pub vertices: Vec<Vector3<f64>>,
    /// Indices of vertices.
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// Joins `columns` of equally many points into a closed tube. The columns go anticlockwise about
    /// z, and each runs upwards on the outside. The last joins the first `twist` points further up.
    pub(crate) fn add_tube(&mut self, columns: &[Vec<Vector>], twist: usize) {
        let first = self.vertices.len();
        let height = columns[0].len();
        self.vertices.extend(columns.iter().flatten());
        let index = |column: usize, row: usize| {
            let row = if column == columns.len() { (row + twist).min(height - 1) } else { row };
            (first + column % columns.len() * height + row) as u32
        };
        for (column, row) in (0..columns.len()).flat_map(|column| (0..height - 1).map(move |row| (column, row))) {
            let [a, b, c, d] =
                [index(column, row), index(column + 1, row), index(column + 1, row + 1), index(column, row + 1)];
            let at = |corner: u32| self.vertices[corner as usize];
            let has_area = |&[a, b, c]: &[u32; 3]| at(a) != at(b) && at(b) != at(c) && at(c) != at(a);
            let triangles = [[a, b, c], [a, c, d]].map(|triangle| Some(triangle).filter(has_area));
            self.triangles.extend(triangles.into_iter().flatten());
        }
    }

    /// Turns an outline in (r, z) about z.
    fn revolved(outline: &[Vector2<f64>], facets: usize) -> Self {
        let column = |facet: usize| {
            let (sin, cos) = (TAU * facet as f64 / facets as f64).sin_cos();
            outline.iter().map(|point| Vector::new(point.x * cos + 0.0, point.x * sin + 0.0, point.y)).collect()
        };
        let mut surface = Self::default();
        surface.add_tube(&(0..facets).map(column).collect::<Vec<_>>(), 0);
        surface
    }
}

/// Points on a circle, from the angle `from` to the angle `to`, both included.
pub(crate) fn arc(
    center: Vector2<f64>,
    radius: f64,
    [from, to]: [f64; 2],
    facets: usize,
) -> impl Iterator<Item = Vector2<f64>> {
    let steps = ((to - from).abs() / TAU * facets as f64).ceil().max(1.0) as usize;
    let angles = (0..=steps).map(move |step| from + (to - from) * step as f64 / steps as f64);
    angles.map(move |angle| center + Vector2::new(angle.cos(), angle.sin()) * radius)
}

impl Shape {
    /// The closed surface, with about `facets` to a turn where it is curved. `None` for a plane.
    #[doc(hidden)]
    pub fn surface(&self, facets: usize) -> Option<Surface> {
        let facets = facets.max(3);
        let rounded = |radius: f64, length: f64| {
            let cap = |height: f64, angles| arc(Vector2::new(0.0, height), radius, angles, facets);
            let outline = cap(-0.5 * length, [-0.5 * PI, 0.0]).chain(cap(0.5 * length, [0.0, 0.5 * PI]));
            Surface::revolved(
                &outline
                    .map(|point| Vector2::new(if point.x < 1e-9 * radius { 0.0 } else { point.x }, point.y))
                    .collect::<Vec<_>>(),
                facets,
            )
        };
        Some(match *self {
            Self::Plane => return None,
            Self::Sphere { radius } => rounded(radius, 0.0),
            Self::Ellipsoid { size } => {
                let ball = rounded(0.5, 0.0);
                Surface { vertices: ball.vertices.iter().map(|vertex| vertex.component_mul(&size)).collect(), ..ball }
            }
            Self::Capsule { radius, length } => rounded(radius, length),
            Self::Cylinder { radius, length } => Surface::revolved(
                &[[0.0, -0.5], [radius, -0.5], [radius, 0.5], [0.0, 0.5]].map(|[r, z]| Vector2::new(r, z * length)),
                facets,
            ),
            Self::Box { size } => Surface {
                vertices: (0..8).map(|corner| box_corner(&size, corner)).collect(),
                triangles: box_triangles().collect(),
            },
            Self::Hull(ref hull) => {
                Surface { vertices: hull.vertices().to_vec(), triangles: hull.triangles().to_vec() }
            }
            Self::Dish(ref dish) => Surface::revolved(&dish.outline(facets.min(32)), facets),
            Self::Thread(ref thread) => thread.surface(facets),
            Self::Mesh(ref mesh) => Surface {
                vertices: mesh.surface().vertices.iter().map(|vertex| vertex + mesh.centre).collect(),
                triangles: mesh.surface().triangles.clone(),
            },
            Self::Field(ref field) => field.surface.clone(),
            Self::Heightfield(ref field) => field.surface(),
        })
    }
}

pub(crate) fn box_triangles() -> impl Iterator<Item = [u32; 3]> {
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
}

/// Bit k of `corner` says whether it lies on the positive side along axis k.
#[inline]
pub(crate) fn box_corner(size: &Vector, corner: usize) -> Vector {
    Vector::from_fn(|axis, _| size[axis] * if corner >> axis & 1 == 1 { 0.5 } else { -0.5 })
}
