//! Volumes, centroids and inertias of the shapes.

use crate::{Shape, Vector};
use nalgebra::{Matrix3, Vector3};
use std::f64::consts::PI;

/// Facets to a turn that give a curved shape's volume to five parts in 100,000.
const FINE: usize = 360;

/// The mass properties of a shape of density 1 kg/m³.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// In m³.
    pub volume: f64,
    /// The centroid, in the shape's frame.
    pub center: Vector3<f64>,
    /// About the centroid, in the shape's axes.
    pub inertia: Matrix3<f64>,
}

impl MassProperties {
    fn centred(volume: f64, moments: Vector) -> Self {
        Self { volume, center: Vector::zeros(), inertia: Matrix3::from_diagonal(&moments) }
    }

    /// Of a closed surface, as a sum over the tetrahedra that join its triangles to one point.
    /// The volume is negative if the triangles face inwards.
    pub(crate) fn of_surface(vertices: &[Vector], triangles: &[[u32; 3]]) -> Self {
        let apex = vertices.iter().sum::<Vector>() / vertices.len() as f64;
        let mut volume = 0.0;
        let mut moment = Vector::zeros();
        let mut second = Matrix3::zeros();
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| vertices[index as usize] - apex);
            let part = a.dot(&b.cross(&c)) / 6.0;
            let sum = a + b + c;
            volume += part;
            moment += sum * (part / 4.0);
            second += [a, b, c, sum].iter().map(|x| x * x.transpose()).sum::<Matrix3<f64>>() * (part / 20.0);
        }
        let center = moment / volume;
        second -= moment * center.transpose();
        Self { volume, center: apex + center, inertia: Matrix3::identity() * second.trace() - second }
    }
}

impl Shape {
    /// `None` for a shape with no finite volume.
    #[doc(hidden)]
    pub fn mass_properties(&self) -> Option<MassProperties> {
        let ball = |radius: f64| 4.0 / 3.0 * PI * radius.powi(3);
        let rod = |radius: f64, length: f64| {
            let volume = PI * radius * radius * length;
            let across = (3.0 * radius * radius + length * length) / 12.0;
            (volume, Vector::new(across, across, 0.5 * radius * radius) * volume)
        };
        Some(match *self {
            Self::Plane => return None,
            Self::Sphere { radius } => {
                MassProperties::centred(ball(radius), Vector::repeat(0.4 * ball(radius) * radius * radius))
            }
            Self::Box { size } => MassProperties::centred(
                size.product(),
                size.map(|x| size.norm_squared() - x * x) * (size.product() / 12.0),
            ),
            Self::Ellipsoid { size } => {
                let volume = PI / 6.0 * size.product();
                MassProperties::centred(volume, size.map(|x| size.norm_squared() - x * x) * (volume / 20.0))
            }
            Self::Cylinder { radius, length } => {
                let (volume, moments) = rod(radius, length);
                MassProperties::centred(volume, moments)
            }
            Self::Capsule { radius, length } => {
                // Each cap's centroid lies 3r/8 beyond the end of the straight part.
                let (volume, moments) = rod(radius, length);
                let own = 0.4 * radius * radius;
                let shift = 0.25 * length * length + 0.375 * length * radius;
                MassProperties::centred(
                    volume + ball(radius),
                    moments + Vector::new(own + shift, own + shift, own) * ball(radius),
                )
            }
            Self::Hull(ref hull) => hull.mass,
            Self::Mesh(ref mesh) => MassProperties { center: mesh.mass.center + mesh.centre, ..mesh.mass },
            Self::Field(ref field) => field.mass,
            // It has no end, and no force moves it. The box that it is drawn in stands for it.
            Self::Heightfield(ref field) => {
                let lower = field.bounds.lower.xy().push(field.floor());
                let slab = Self::Box { size: field.bounds.upper - lower }.mass_properties()?;
                MassProperties { center: (field.bounds.upper + lower) * 0.5, ..slab }
            }
            Self::Dish(_) | Self::Thread(_) => {
                self.surface(FINE).map(|surface| MassProperties::of_surface(&surface.vertices, &surface.triangles))?
            }
        })
    }
}
