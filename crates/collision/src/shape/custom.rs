//! A user's own signed distance field.

use super::probing::Sample;
use crate::bounds::Bounds;
use crate::{MassProperties, Shape, ShapeError, Surface, Vector};
use nalgebra::Vector3;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

/// Cells along the longest side of the grid on which a field's surface is found.
const CELLS: f64 = 40.0;

/// A solid given by its signed distance: negative inside, and never changing faster than the distance
/// itself does. It needs to be exact only near the surface.
///
/// ```
/// # mod stiction { pub use {nalgebra, stiction_collision::*}; }
/// use stiction::nalgebra::Vector3;
/// use stiction::{Field, FieldShape, Shape};
///
/// /// A ring of radius 0.1 m, and 0.04 m thick.
/// struct Ring;
///
/// impl Field for Ring {
///     fn distance(&self, point: &Vector3<f64>) -> f64 {
///         (point.xy().norm() - 0.1).hypot(point.z) - 0.02
///     }
///
///     fn bounds(&self) -> [Vector3<f64>; 2] {
///         [[-0.12, -0.12, -0.02].into(), [0.12, 0.12, 0.02].into()]
///     }
/// }
///
/// let shape = Shape::Field(FieldShape::new(Ring)?.into());
/// # Ok::<(), stiction::ShapeError>(())
/// ```
pub trait Field: Send + Sync {
    /// The signed distance at a point of the shape's frame, in metres.
    fn distance(&self, point: &Vector3<f64>) -> f64;

    /// The lowest and the highest corner of a box that holds the solid.
    fn bounds(&self) -> [Vector3<f64>; 2];

    /// The gradient of the distance; by default, from central differences.
    fn gradient(&self, point: &Vector3<f64>) -> Vector3<f64> {
        let [lower, upper] = self.bounds();
        let step = 1e-6 * (upper - lower).norm();
        Vector3::from_fn(|axis, _| {
            let offset = Vector3::ith(axis, step);
            (self.distance(&(point + offset)) - self.distance(&(point - offset))) / (2.0 * step)
        })
    }

    /// How wrong the distance may be at the surface, in metres. Other shapes rest this deep in it, so
    /// that noise on opposite faces cannot wedge a part.
    fn error(&self) -> f64 {
        0.0
    }
}

/// A [`Field`], with the triangles that it is drawn and weighed by.
pub struct FieldShape {
    field: Arc<dyn Field>,
    /// Where this shape's origin is in the field's frame.
    origin: Vector,
    pub(crate) surface: Surface,
    pub(crate) bounds: Bounds,
    /// The side of a grid cell.
    pub(crate) cell: f64,
    pub(crate) error: f64,
    pub(crate) mass: MassProperties,
}

impl fmt::Debug for FieldShape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("FieldShape").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}

fn sample(field: &dyn Field, point: &Vector) -> Sample {
    let normal = field.gradient(point).try_normalize(1e-12).filter(|normal| normal.iter().all(|x| x.is_finite()));
    Sample { distance: field.distance(point), normal: normal.unwrap_or(Vector::z()), branch: 0 }
}

/// Surface nets: a vertex on the surface in each cell that it crosses, and a quad across each crossed edge.
fn triangulate(field: &dyn Field, bounds: &Bounds, cell: f64) -> Surface {
    let counts = bounds.half().map(|half| (2.0 * half / cell).ceil() as i32 + 3);
    let place = |node: Vector3<i32>| bounds.lower + node.cast::<f64>().add_scalar(-1.5) * cell;
    let (mut surface, mut indices) = (Surface::default(), HashMap::new());
    let nodes =
        (1..counts.x).flat_map(|x| (1..counts.y).flat_map(move |y| (1..counts.z).map(move |z| Vector3::new(x, y, z))));
    for (node, axis) in nodes.flat_map(|node| (0..3).map(move |axis| (node, axis))) {
        let is_inside = field.distance(&place(node)) < 0.0;
        if is_inside == (field.distance(&place(node + Vector3::ith(axis, 1))) < 0.0) {
            continue;
        }
        let [a, b, c, d] = [(-1, -1), (0, -1), (0, 0), (-1, 0)].map(|(first, second)| {
            let corner = node + Vector3::ith((axis + 1) % 3, first) + Vector3::ith((axis + 2) % 3, second);
            *indices.entry(corner).or_insert_with(|| {
                let project = |point: Vector, _| {
                    let Sample { distance, normal, .. } = sample(field, &point);
                    point - normal * distance.clamp(-cell, cell)
                };
                surface.vertices.push((0..6).fold(place(corner).add_scalar(0.5 * cell), project));
                surface.vertices.len() as u32 - 1
            })
        });
        surface.triangles.extend(if is_inside { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
    }
    surface
}

impl FieldShape {
    /// Fails if the field has no inside within its bounds.
    pub fn new(field: impl Field + 'static) -> Result<Self, ShapeError> {
        let ([lower, upper], error) = (field.bounds(), field.error());
        if !(upper - lower).iter().all(|&side| side > 0.0 && side.is_finite()) || !(0.0..f64::INFINITY).contains(&error)
        {
            return Err(ShapeError(format!(
                "a field needs finite bounds with a volume and an error of zero or more, not {lower:?} to {upper:?} and {error}"
            )));
        }
        Shape::check_points(&[lower, upper])?;
        let bounds = Bounds { lower, upper };
        let cell = (upper - lower).max() / CELLS;
        let surface = triangulate(&field, &bounds, cell);
        let mass = MassProperties::of_surface(&surface.vertices, &surface.triangles);
        if mass.volume.is_nan() || mass.volume <= 0.0 {
            return Err(ShapeError(format!("the field is nowhere negative on a grid of {cell} m within its bounds")));
        }
        Ok(Self { field: Arc::new(field), origin: Vector::zeros(), surface, bounds, cell, error, mass })
    }

    pub(crate) fn moved(&self, shift: &Vector) -> Self {
        let mut surface = self.surface.clone();
        let mass = MassProperties { center: self.mass.center + shift, ..self.mass };
        surface.vertices.iter_mut().for_each(|vertex| *vertex += shift);
        Self {
            field: self.field.clone(),
            origin: self.origin - shift,
            surface,
            bounds: self.bounds.moved(shift),
            mass,
            ..*self
        }
    }

    #[inline]
    pub(crate) fn distance(&self, point: &Vector) -> f64 {
        self.field.distance(&(point + self.origin))
    }

    #[inline]
    pub(crate) fn sample(&self, point: &Vector) -> Sample {
        sample(&*self.field, &(point + self.origin))
    }
}
