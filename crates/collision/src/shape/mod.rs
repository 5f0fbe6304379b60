//! The shapes, and their sizes.

pub(crate) mod custom;
pub(crate) mod dish;
pub(crate) mod drawn;
pub(crate) mod hull;
pub(crate) mod mass;
pub(crate) mod mesh;
pub(crate) mod probing;
mod ray;
pub(crate) mod surface;
pub(crate) mod terrain;
pub(crate) mod thread;

use crate::bounds::Bounds;
use crate::{Dish, FieldShape, Heightfield, Hull, Pose, Thread, TriangleMesh, Vector};
use nalgebra::Vector3;
use std::sync::Arc;

/// A solid, in its own frame. Lengths are in metres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// Everything below z = 0, without end. It is the only shape of a fixed body.
    Plane,
    /// Centred.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// Centred.
    Box {
        /// Its full extents.
        size: Vector3<f64>,
    },
    /// Centred, along z.
    Capsule {
        /// Its radius.
        radius: f64,
        /// The length of its straight part.
        length: f64,
    },
    /// Centred, along z.
    Cylinder {
        /// Its radius.
        radius: f64,
        /// Its length.
        length: f64,
    },
    /// The convex hull of some points.
    Hull(Arc<Hull>),
    /// A bowl, a plate, a pot or a bottle.
    Dish(Dish),
    /// A bolt or a nut.
    Thread(Arc<Thread>),
    /// Triangles, concave or not.
    Mesh(Arc<TriangleMesh>),
    /// A user's own signed distance field.
    Field(Arc<FieldShape>),
    /// Terrain, for a fixed or prescribed body.
    Heightfield(Arc<Heightfield>),
    /// Centred.
    Ellipsoid {
        /// Its full extents.
        size: Vector3<f64>,
    },
}

/// Why some numbers make no solid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ShapeError(pub(crate) String);

/// The least and the greatest length of a shape, in metres. Doubles cannot resolve contact on a larger one, and an inertia
/// goes with the fifth power.
pub(crate) const LENGTHS: [f64; 2] = [1e-9, 1e6];

/// A larger mesh is a landscape or a building: its hull would be costly, and hold everything.
const ENVELOPED_TRIANGLES: usize = 100_000;

pub(crate) fn positive(name: &str, value: f64) -> Result<(), ShapeError> {
    let [least, most] = LENGTHS;
    if (least..=most).contains(&value) {
        Ok(())
    } else if value > 0.0 && value.is_finite() {
        Err(ShapeError(format!("`{name}` must be from {least:e} to {most:e} m, not {value:e}")))
    } else {
        Err(ShapeError(format!("`{name}` must be positive, not {value}")))
    }
}

impl Shape {
    /// Checks that a solid's points are neither too far from its origin nor too close together to compute with.
    #[doc(hidden)]
    pub fn check_points(points: &[Vector3<f64>]) -> Result<(), ShapeError> {
        let [least, most] = LENGTHS;
        // What is not finite has errors of its own.
        if let Some(far) = points.iter().flatten().find(|value| value.is_finite() && value.abs() > most) {
            return Err(ShapeError(format!("its points must lie within {most:e} m of its origin, not at {far:e}")));
        }
        match points.iter().map(|point| (point - points[0]).amax()).fold(0.0, f64::max) {
            span if span > 0.0 && span < least => {
                Err(ShapeError(format!("its points must span at least {least:e} m, not {span:e}")))
            }
            _ => Ok(()),
        }
    }

    /// Checks that the dimensions make a solid.
    pub fn validate(&self) -> Result<(), ShapeError> {
        match *self {
            Self::Plane
            | Self::Hull(_)
            | Self::Dish(_)
            | Self::Thread(_)
            | Self::Mesh(_)
            | Self::Field(_)
            | Self::Heightfield(_) => Ok(()),
            Self::Sphere { radius } | Self::Capsule { radius, length: 0.0 } => positive("radius", radius),
            Self::Box { size } | Self::Ellipsoid { size } => {
                size.iter().try_for_each(|&extent| positive("size", extent))
            }
            Self::Capsule { radius, length } | Self::Cylinder { radius, length } => {
                positive("radius", radius).and(positive("length", length))
            }
        }
    }

    /// The lowest and the highest corner of a box around the shape at `pose`, in the parent's axes.
    pub fn corners(&self, pose: &Pose) -> [Vector3<f64>; 2] {
        let bounds = self.bounds(&self.prepared_pose(pose));
        [bounds.lower, bounds.upper]
    }

    #[inline(always)]
    pub(crate) fn bounds(&self, pose: &Pose) -> Bounds {
        let center = pose.translation.vector;
        let rotation = pose.rotation.matrix();
        let axis = || Vector::new(rotation.m13.abs(), rotation.m23.abs(), rotation.m33.abs());
        match self {
            Self::Plane => Bounds::around(center, Vector::repeat(f64::INFINITY)),
            Self::Sphere { radius } => Bounds::around(center, Vector::repeat(*radius)),
            Self::Box { size } => Bounds::around(Vector::zeros(), size * 0.5).transformed(pose),
            Self::Capsule { radius, length } => Bounds::around(center, (axis() * (0.5 * length)).add_scalar(*radius)),
            Self::Cylinder { radius, length } => {
                let reach = |cos: f64| 0.5 * length * cos + radius * (1.0 - cos * cos).max(0.0).sqrt();
                Bounds::around(center, Vector::new(reach(axis().x), reach(axis().y), reach(axis().z)))
            }
            Self::Ellipsoid { size } => Bounds::around(
                center,
                Vector::from_fn(|row, _| 0.5 * rotation.row(row).transpose().component_mul(size).norm()),
            ),
            Self::Hull(hull) => hull.bounds.transformed(pose),
            Self::Dish(dish) => dish.bounds(pose),
            Self::Mesh(mesh) => mesh.bounds.transformed(pose),
            Self::Field(field) => field.bounds.transformed(pose),
            Self::Heightfield(field) => field.bounds.transformed(pose),
            Self::Thread(thread) => thread.bounds().transformed(pose),
        }
    }

    /// The same, but with all that is solid under a height field, as deep as any shape can be long.
    #[inline(always)]
    pub(crate) fn solid_bounds(&self, pose: &Pose) -> Bounds {
        match self {
            Self::Heightfield(field) => field.bounds.swept(&(Vector::z() * -LENGTHS[1]), 0.0).transformed(pose),
            _ => self.bounds(pose),
        }
    }

    #[inline(always)]
    pub(crate) fn is_convex(&self) -> bool {
        matches!(
            self,
            Self::Plane
                | Self::Sphere { .. }
                | Self::Box { .. }
                | Self::Capsule { .. }
                | Self::Cylinder { .. }
                | Self::Hull(_)
                | Self::Ellipsoid { .. }
        )
    }

    /// A bounded convex shape that holds it tightly, if there is one.
    #[inline(always)]
    pub(crate) fn envelope(&self) -> Option<&Self> {
        match self {
            Self::Mesh(mesh) if mesh.surface().triangles.len() <= ENVELOPED_TRIANGLES => mesh.hull(),
            Self::Plane => None,
            _ => self.is_convex().then_some(self),
        }
    }

    /// The same for the builder.
    #[doc(hidden)]
    pub fn convex_cover(&self) -> Option<&Self> {
        self.envelope()
    }

    /// How far the surface lies outside the core that its curves and its field describe.
    #[inline]
    pub(crate) fn padding(&self) -> f64 {
        match self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => *radius,
            Self::Dish(dish) => dish.padding,
            Self::Field(field) => -field.error,
            _ => 0.0,
        }
    }

    /// About half the thickness of its thinnest part.
    #[inline]
    #[doc(hidden)]
    pub fn thickness(&self) -> f64 {
        match self {
            Self::Plane => f64::INFINITY,
            Self::Sphere { .. } | Self::Capsule { .. } | Self::Dish(_) => self.padding(),
            Self::Box { size } | Self::Ellipsoid { size } => 0.5 * size.min(),
            Self::Cylinder { radius, length } => radius.min(0.5 * length),
            Self::Hull(hull) => hull.mass.volume / (8.0 * hull.bounds.half().norm_squared()),
            Self::Thread(thread) => 0.125 * thread.pitch,
            Self::Mesh(mesh) => mesh.polyhedron().thickness,
            Self::Field(field) => field.cell,
            Self::Heightfield(field) => 0.5 * field.detail(),
        }
    }

    /// The greatest distance of any of it from its origin.
    #[inline]
    pub(crate) fn radius(&self) -> f64 {
        match self {
            Self::Plane => f64::INFINITY,
            Self::Sphere { radius } => *radius,
            Self::Box { size } => 0.5 * size.norm(),
            Self::Ellipsoid { size } => 0.5 * size.max(),
            Self::Capsule { radius, length } => radius + 0.5 * length,
            Self::Cylinder { radius, length } => (radius * radius + 0.25 * length * length).sqrt(),
            Self::Hull(hull) => hull.radius,
            Self::Dish(dish) => dish.radius(),
            Self::Mesh(mesh) => mesh.radius,
            Self::Field(field) => field.bounds.upper.abs().sup(&field.bounds.lower.abs()).norm(),
            Self::Heightfield(field) => field.radius,
            Self::Thread(thread) => thread.bounds().upper.abs().sup(&thread.bounds().lower.abs()).yz().norm(),
        }
    }

    /// How much of the rotation vector `turn` changes the way that it faces others: none about a round shape's axis.
    #[doc(hidden)]
    pub fn turning(&self, pose: &Pose, turn: &Vector3<f64>) -> f64 {
        match self {
            Self::Plane | Self::Sphere { .. } => 0.0,
            Self::Capsule { .. } | Self::Cylinder { .. } | Self::Dish(_) | Self::Thread(_) => {
                turn.cross(&pose.rotation.matrix().column(2)).norm()
            }
            _ => turn.norm(),
        }
    }

    /// A bound on how far the surface advances when the shape turns about its origin by the rotation
    /// vector `turn`. Turning a round shape about its axis moves nothing.
    #[inline(always)]
    pub(crate) fn swing(&self, pose: &Pose, turn: &Vector) -> f64 {
        let tilt = || turn.cross(&pose.rotation.matrix().column(2)).norm_squared();
        let squared = match self {
            Self::Plane | Self::Sphere { .. } => return 0.0,
            Self::Box { size } => 0.25 * size.norm_squared() * turn.norm_squared(),
            Self::Capsule { length, .. } => 0.25 * length * length * tilt(),
            Self::Cylinder { radius, length } => (radius * radius + 0.25 * length * length) * tilt(),
            Self::Dish(dish) => dish.radius().powi(2) * tilt(),
            Self::Hull(hull) => hull.radius.powi(2) * turn.norm_squared(),
            Self::Mesh(mesh) => mesh.radius.powi(2) * turn.norm_squared(),
            _ => self.radius().powi(2) * turn.norm_squared(),
        };
        squared.sqrt()
    }
}
