//! A convex shape as a sharp core and a padding: a sphere is a padded point, a capsule a padded segment.

use super::feature::{Corner, Feature};
use crate::shape::hull::Face;
use crate::{Hull, Pose, Shape, Vector};
use nalgebra::Matrix3;
use std::f64::consts::FRAC_1_SQRT_2 as DIAGONAL;

/// The directions, anticlockwise, of the points that stand for a cylinder's rim.
pub(super) const RIM: [[f64; 2]; 8] = [
    [1.0, 0.0],
    [DIAGONAL, DIAGONAL],
    [0.0, 1.0],
    [-DIAGONAL, DIAGONAL],
    [-1.0, 0.0],
    [-DIAGONAL, -DIAGONAL],
    [0.0, -1.0],
    [DIAGONAL, -DIAGONAL],
];
/// A cap that is tilted by less than this (rad) has no lowest point.
const LEVEL: f64 = 1e-6;

/// All lengths are halves.
#[derive(Clone, Copy)]
pub(crate) enum Core<'a> {
    Point,
    Segment(f64),
    Box(Vector),
    Cylinder { radius: f64, height: f64 },
    Hull(&'a Hull),
    Ellipsoid(Vector),
}

impl<'a> Core<'a> {
    #[inline(always)]
    pub fn of(shape: &'a Shape) -> Option<Self> {
        Some(match *shape {
            Shape::Sphere { .. } => Self::Point,
            Shape::Capsule { length, .. } => Self::Segment(0.5 * length),
            Shape::Box { size } => Self::Box(size * 0.5),
            Shape::Cylinder { radius, length } => Self::Cylinder { radius, height: 0.5 * length },
            Shape::Hull(ref hull) => Self::Hull(hull),
            Shape::Ellipsoid { size } => Self::Ellipsoid(size * 0.5),
            _ => return None,
        })
    }

    /// Its furthest point in a direction, both in its own frame.
    #[inline]
    pub fn support(&self, direction: &Vector) -> Vector {
        match *self {
            Self::Point => Vector::zeros(),
            Self::Segment(height) => Vector::z() * height.copysign(direction.z),
            Self::Box(half) => half.zip_map(direction, f64::copysign),
            Self::Cylinder { radius, height } => {
                let rim = direction.xy().try_normalize(0.0).unwrap_or_default() * radius;
                Vector::new(rim.x, rim.y, height.copysign(direction.z))
            }
            Self::Hull(hull) => hull.vertices()[hull.support(direction)],
            Self::Ellipsoid(half) => {
                half.component_mul(&half.component_mul(direction).try_normalize(0.0).unwrap_or_default())
            }
        }
    }

    /// That point's product with the direction.
    #[inline(always)]
    pub fn extent(&self, direction: &Vector) -> f64 {
        match *self {
            Self::Point => 0.0,
            Self::Segment(height) => height * direction.z.abs(),
            Self::Box(half) => half.dot(&direction.abs()),
            Self::Cylinder { radius, height } => height * direction.z.abs() + radius * direction.xy().norm(),
            Self::Hull(hull) => hull.vertices()[hull.support(direction)].dot(direction),
            Self::Ellipsoid(half) => half.component_mul(direction).norm(),
        }
    }
}

/// A convex shape in world axes, placed relative to the origin of its pair's first shape.
#[derive(Clone, Copy)]
pub(crate) struct Convex<'a> {
    pub core: Core<'a>,
    pub padding: f64,
    pub rotation: &'a Matrix3<f64>,
    pub origin: Vector,
}

impl<'a> Convex<'a> {
    #[inline]
    pub fn new(shape: &'a Shape, pose: &'a Pose, origin: Vector) -> Option<Self> {
        Some(Self { core: Core::of(shape)?, padding: shape.padding(), rotation: pose.rotation.matrix(), origin })
    }

    #[inline(always)]
    pub fn place(&self, local: Vector) -> Vector {
        self.origin + self.rotation * local
    }

    #[inline(always)]
    pub fn axis(&self, index: usize) -> Vector {
        self.rotation.column(index).into()
    }

    /// A point well inside the core.
    pub fn center(&self) -> Vector {
        if let Core::Hull(hull) = self.core { self.place(hull.mass.center) } else { self.origin }
    }

    /// About half of the shape's greatest extent.
    pub fn size(&self) -> f64 {
        self.padding
            + match self.core {
                Core::Point => 0.0,
                Core::Segment(height) => height,
                Core::Box(half) | Core::Ellipsoid(half) => half.max(),
                Core::Cylinder { radius, height } => radius.max(height),
                Core::Hull(hull) => hull.bounds.half().max(),
            }
    }

    /// The directions of the core's straight edges, where there are only a few.
    #[inline]
    pub fn edge_axes(&self) -> std::ops::Range<usize> {
        match self.core {
            Core::Box(_) => 0..3,
            Core::Segment(_) | Core::Cylinder { .. } => 2..3,
            Core::Point | Core::Hull(_) | Core::Ellipsoid(_) => 0..0,
        }
    }

    /// The core's furthest point in a direction.
    #[inline]
    pub fn support(&self, direction: &Vector) -> Vector {
        self.place(self.core.support(&self.rotation.tr_mul(direction)))
    }

    /// How far the core reaches from its origin along a unit direction.
    #[inline(always)]
    pub fn extent(&self, direction: &Vector) -> f64 {
        self.core.extent(&self.rotation.tr_mul(direction))
    }

    /// The normal of the flat face that looks most nearly along `direction`.
    pub fn face_normal(&self, direction: &Vector) -> Option<Vector> {
        let local = self.rotation.tr_mul(direction);
        match self.core {
            Core::Point | Core::Segment(_) | Core::Ellipsoid(_) => None,
            Core::Box(_) => Some(self.axis(local.iamax()) * local[local.iamax()].signum()),
            Core::Cylinder { .. } => Some(self.axis(2) * local.z.signum()),
            Core::Hull(hull) => Some(self.rotation * hull.faces[hull.facing(&local)].normal),
        }
    }

    /// The face, edge or point of the core that lies towards a unit direction.
    #[inline]
    pub(super) fn feature(&self, direction: &Vector, feature: &mut Feature) {
        let local = self.rotation.tr_mul(direction);
        feature.corners.clear();
        (feature.normal, feature.disc) = (None, None);
        let mut push = |position: Vector, key: usize| {
            feature.corners.push(Corner { position: self.place(position), key: key as u64 })
        };
        match self.core {
            Core::Point => push(Vector::zeros(), 0),
            Core::Ellipsoid(_) => push(self.core.support(&local), 0),
            Core::Segment(height) => {
                [-height, height].into_iter().enumerate().for_each(|(end, z)| push(Vector::z() * z, end))
            }
            Core::Box(half) => {
                let axis = local.iamax();
                let sign = local[local.iamax()].signum();
                for (first, second) in [(1.0, sign), (-1.0, sign), (-1.0, -sign), (1.0, -sign)] {
                    let mut signs = Vector::repeat(sign);
                    (signs[(axis + 1) % 3], signs[(axis + 2) % 3]) = (first, second);
                    push(half.component_mul(&signs), (0..3).map(|axis| usize::from(signs[axis] > 0.0) << axis).sum());
                }
                feature.normal = Some(self.axis(axis) * sign);
            }
            Core::Cylinder { radius, height } if local.z.abs() < DIAGONAL => {
                let rim = local.xy().normalize() * radius;
                [-height, height]
                    .into_iter()
                    .enumerate()
                    .for_each(|(end, z)| push(Vector::new(rim.x, rim.y, z), 16 + end));
            }
            Core::Cylinder { radius, height } => {
                let sign = local.z.signum();
                let lowest = local.xy().try_normalize(LEVEL);
                let cap = usize::from(sign > 0.0);
                for (index, [x, y]) in RIM.into_iter().enumerate() {
                    push(Vector::new(radius * x, radius * y * sign, height * sign), 8 * cap + index);
                    // The lowest point goes between its two neighbours, so that the outline stays convex.
                    let [next_x, next_y] = RIM[(index + 1) % RIM.len()];
                    if let Some(low) =
                        lowest.filter(|low| x * low.y * sign > y * low.x && next_y * low.x > next_x * low.y * sign)
                    {
                        push(Vector::new(radius * low.x, radius * low.y, height * sign), 16 + cap);
                    }
                }
                feature.normal = Some(self.axis(2) * sign);
                feature.disc = Some((self.place(Vector::z() * (height * sign)), radius));
            }
            Core::Hull(hull) => self.hull_face(hull, &hull.faces[hull.facing(&local)], feature),
        }
    }

    /// Makes `feature` a face of its hull.
    pub(super) fn hull_face(&self, hull: &Hull, face: &Face, feature: &mut Feature) {
        let corner =
            |&vertex: &u32| Corner { position: self.place(hull.vertices()[vertex as usize]), key: vertex.into() };
        feature.corners.clear();
        feature.corners.extend(face.vertices.iter().map(corner));
        feature.normal = Some(self.rotation * face.normal);
    }
}
