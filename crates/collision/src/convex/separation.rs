//! The direction in which two convex cores are furthest apart, or overlap least.
//!
//! For a unit n, s(n) is the gap between the two supporting planes. Its maximum is the signed
//! distance, and every other value is a lower bound on it.

use super::core::{Convex, Core};
use super::{nearest_point, rim};
use crate::{Vector, from_parry, to_parry};
use parry3d_f64::math::{Pose as ParryPose, Vector as ParryVector};
use parry3d_f64::query::details::closest_points_support_map_support_map_with_params as closest_points;
use parry3d_f64::query::gjk::{GJKResult, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;

/// A face's normal wins over any direction that separates by no more than this (m) better.
pub(super) const FACE_PREFERENCE: f64 = 1e-7;

const PROJECTIONS: usize = 3;

/// A direction from the first core to the second, and s along it.
#[derive(Clone, Copy)]
pub(super) struct Separation {
    pub normal: Vector,
    pub gap: f64,
}

impl Separation {
    #[inline(always)]
    fn along(first: &Convex<'_>, second: &Convex<'_>, normal: Vector) -> Self {
        Self {
            normal,
            gap: normal.dot(&(second.origin - first.origin)) - first.extent(&normal) - second.extent(&-normal),
        }
    }

    /// The best of the few axes on which the shapes usually touch; for two boxes, of all that can
    /// separate them. It stops early at one that is beyond `reach`.
    #[inline]
    pub fn on_usual_axes(first: &Convex<'_>, second: &Convex<'_>, reach: f64) -> Self {
        let offset = second.center() - first.center();
        let mut best = Self { normal: Vector::z(), gap: f64::NEG_INFINITY };
        let mut is_beyond = |axis: Vector, handicap: f64| {
            let candidate = Self::along(first, second, axis * axis.dot(&offset).signum());
            if candidate.gap > best.gap + handicap {
                best = candidate;
            }
            best.gap > reach
        };
        'axes: {
            for shape in [first, second] {
                let beyond = match shape.core {
                    Core::Box(_) => (0..3).any(|index| is_beyond(shape.axis(index), 1e-9)),
                    Core::Cylinder { .. } => is_beyond(shape.axis(2), 1e-9),
                    _ => false,
                };
                if beyond {
                    break 'axes;
                }
            }
            for own in first.edge_axes() {
                for across in second
                    .edge_axes()
                    .filter_map(|other| first.axis(own).cross(&second.axis(other)).try_normalize(1e-6))
                {
                    if is_beyond(across, FACE_PREFERENCE) {
                        break 'axes;
                    }
                }
            }
            for shape in [first, second] {
                let towards = match shape.core {
                    Core::Box(_) => continue,
                    Core::Segment(_) | Core::Cylinder { .. } => offset - shape.axis(2) * shape.axis(2).dot(&offset),
                    Core::Point | Core::Hull(_) | Core::Ellipsoid(_) => offset,
                };
                let fallback = || shape.axis(0);
                is_beyond(towards.try_normalize(1e-12).unwrap_or_else(fallback), FACE_PREFERENCE);
            }
        }
        best
    }

    /// For a segment that lies outside a core with a closed-form distance. That distance is convex along
    /// the segment, so bisection on its slope is exact, where GJK can stop early.
    fn from_segment(first: &Convex<'_>, second: &Convex<'_>) -> Option<(Self, Vector)> {
        let (segment, other, height, is_first) = match (first.core, second.core) {
            (Core::Segment(height), _) => (first, second, height, true),
            (_, Core::Segment(height)) => (second, first, height, false),
            _ => return None,
        };
        let axis = segment.axis(2);
        let mut below = -height;
        let mut above = height;
        for _ in 0..40 {
            let middle = 0.5 * (below + above);
            let (_, normal, _) = nearest_point(other, &(segment.origin + axis * middle))?;
            *(if normal.dot(&axis) < 0.0 { &mut below } else { &mut above }) = middle;
        }
        let own = segment.origin + axis * below;
        let (point, normal, gap) = nearest_point(other, &own).filter(|nearest| nearest.2 > 1e-6)?;
        Some(if is_first { (Self { normal: -normal, gap }, own) } else { (Self { normal, gap }, point) })
    }

    /// For a cylinder's rim, if that is what is nearest.
    fn at_rim(self, first: &Convex<'_>, second: &Convex<'_>) -> Option<(Self, Vector)> {
        let forth = || {
            rim::nearest(first, second, &self.normal).map(|(normal, point)| (Self::along(first, second, normal), point))
        };
        let back = || {
            let (normal, point) = rim::nearest(second, first, &-self.normal)?;
            let found = Self::along(first, second, -normal);
            Some((found, point + normal * found.gap))
        };
        forth().or_else(back).filter(|(found, _)| found.gap > self.gap - FACE_PREFERENCE)
    }

    /// A face's normal in place of its own, if that is as good.
    fn preferring_faces(self, first: &Convex<'_>, second: &Convex<'_>) -> Self {
        let faces = [first.face_normal(&self.normal), second.face_normal(&-self.normal).map(|normal| -normal)];
        let alike = faces.into_iter().flatten().filter(|normal| normal.dot(&self.normal) > 0.99);
        alike
            .map(|normal| Self::along(first, second, normal))
            .find(|face| face.gap > self.gap - FACE_PREFERENCE)
            .unwrap_or(self)
    }

    /// Projects a point onto each core in turn. That is slow to converge, but soon tells most pairs apart.
    fn by_projections(mut self, first: &Convex<'_>, second: &Convex<'_>, reach: f64) -> Self {
        let mut target = if first.size() < second.size() {
            nearest_point(second, &first.origin).map_or(second.origin, |nearest| nearest.0)
        } else {
            second.origin
        };
        for _ in 0..PROJECTIONS {
            let Some((own, outward, _)) = nearest_point(first, &target) else { break };
            let Some((other, inward, _)) = nearest_point(second, &own) else { break };
            for candidate in [Self::along(first, second, outward), Self::along(first, second, -inward)] {
                self = if candidate.gap > self.gap { candidate } else { self };
            }
            if self.gap > reach {
                break;
            }
            target = other;
        }
        self
    }

    /// Climbs to a maximum of s, or beyond `reach`, and returns it with the first core's nearest point.
    ///
    /// GJK is unreliable for shapes that touch, and blind to overlap. So the shapes are first pulled
    /// a little apart along the best direction so far; the normal found there can only be better.
    pub fn refined(mut self, first: &Convex<'_>, second: &Convex<'_>, reach: f64) -> (Self, Vector) {
        if let Some(found) = Self::from_segment(first, second) {
            return found;
        }
        self = self.by_projections(first, second, reach);
        if self.gap > reach {
            return (self, Vector::zeros());
        } else if let Some((found, nearest)) = self.at_rim(first, second) {
            return (found.preferring_faces(first, second), nearest);
        }
        let clearance = 2e-3 * first.size().min(second.size());
        let mut nearest = None;
        for _ in 0..12 {
            let pull = (clearance - self.gap).max(0.0);
            let pulled = Convex { origin: second.origin + self.normal * pull, ..*second };
            let simplex = &mut VoronoiSimplex::new();
            let start = Some(to_parry(&self.normal));
            let GJKResult::ClosestPoints(point, _, normal) =
                closest_points(&ParryPose::IDENTITY, first, &pulled, f64::MAX, simplex, start)
            else {
                break;
            };
            let next = Self::along(first, second, from_parry(normal).normalize());
            let gain = next.gap - self.gap;
            nearest = Some(from_parry(point));
            if gain > 0.0 {
                self = next;
            }
            if gain <= 1e-10 || pull == 0.0 || self.gap > reach {
                break;
            }
        }
        (self.preferring_faces(first, second), nearest.unwrap_or_else(|| first.support(&self.normal)))
    }
}

/// Already placed, so parry's transform is always the identity.
impl SupportMap for Convex<'_> {
    #[inline]
    fn local_support_point(&self, direction: ParryVector) -> ParryVector {
        to_parry(&self.support(&from_parry(direction)))
    }

    #[inline]
    fn support_point(&self, _: &ParryPose, direction: ParryVector) -> ParryVector {
        self.local_support_point(direction)
    }
}
