//! A plane that keeps two shapes apart for a whole motion, so that neither need be searched.
//!
//! Seen from the larger shape, the smaller one sweeps the hull of its start and its end. The two are *divided* if that is
//! further from the larger one's hull than a margin. This depends on the motion alone. The last plane that showed it
//! usually shows it again, and otherwise GJK decides.

use crate::convex::Core;
use crate::tolerances::MARGIN;
use crate::{Movement, Shape, Vector, from_parry, to_parry};
use parry3d_f64::query::gjk::{CsoPoint, VoronoiSimplex};

const MAX_ITERATIONS: usize = 64;
/// A plane is good enough once its gap is this share of the distance.
const GOOD_SHARE: f64 = 0.8;
/// Parry's simplex has absolute tolerances, so it gets the smaller shape at this radius.
pub(crate) const SIMPLEX_RADIUS: f64 = 1e3;

/// Fixed in the larger shape.
#[derive(Clone, Copy, Default)]
pub(crate) struct Divider {
    /// Towards the smaller shape; zero if there has been none. The larger one's core reaches `level` along it.
    axis: Vector,
    level: f64,
}

/// The smaller shape's motion in the frame of the larger.
struct Passage<'a> {
    core: Core<'a>,
    own: &'a Movement,
    other: &'a Movement,
    /// In world axes: from the larger one's origin to the smaller one's, and the relative motion to first order.
    arm: Vector,
    shift: Vector,
    turn: Vector,
}

impl Passage<'_> {
    /// For the start and the end: `axis` in the smaller shape's frame, and how far along it that one's origin lies.
    #[inline(always)]
    fn views(&self, axis: &Vector) -> [(Vector, f64); 2] {
        let normal = self.other.start.rotation * axis;
        let start = (self.own.start.rotation.inverse_transform_vector(&normal), normal.dot(&self.arm));
        let end = if let (Some(own), Some(other)) = (&self.own.end, &self.other.end) {
            let normal = other.rotation * axis;
            let offset = own.translation.vector - other.translation.vector;
            (own.rotation.inverse_transform_vector(&normal), normal.dot(&offset))
        } else {
            let turned = normal - self.turn.cross(&normal);
            (self.own.start.rotation.inverse_transform_vector(&turned), start.1 + normal.dot(&self.shift))
        };
        [start, end]
    }

    /// Where a point of the smaller shape is, at the start or the end.
    fn place(&self, point: &Vector, is_end: bool) -> Vector {
        if let (true, Some(own), Some(other)) = (is_end, &self.own.end, &self.other.end) {
            let offset = own.rotation * point + own.translation.vector - other.translation.vector;
            return other.rotation.inverse_transform_vector(&offset);
        }
        let turned = self.own.start.rotation * point;
        let moved = if is_end { self.shift + self.turn.cross(&turned) } else { Vector::zeros() };
        self.other.start.rotation.inverse_transform_vector(&(turned + self.arm + moved))
    }

    /// How far (m) the path of a shape of this radius strays from the straight one.
    #[inline(always)]
    fn bulge(&self, radius: f64) -> f64 {
        let spin = &self.other.turn;
        let bend = self.own.bend() - self.other.bend() - spin.cross(&(self.shift + spin.cross(&self.arm) * 0.5));
        0.25 * bend.abs().sum() + 0.125 * (2.0 * self.turn.norm_squared() + spin.norm_squared()) * radius
    }
}

/// The convex shapes around a pair, if a divider would save work: closed forms and two boxes are as quick without.
#[inline(always)]
pub(crate) fn envelopes(shapes: [&Shape; 2]) -> Option<[&Shape; 2]> {
    use Shape::{Box, Capsule, Cylinder, Sphere};
    match shapes {
        [Sphere { .. }, Sphere { .. } | Box { .. } | Capsule { .. } | Cylinder { .. }]
        | [Box { .. } | Capsule { .. } | Cylinder { .. }, Sphere { .. }]
        | [Box { .. }, Box { .. }] => None,
        _ => Some([shapes[0].envelope()?, shapes[1].envelope()?]),
    }
}

impl Divider {
    /// If two [`envelopes`] are divided: a distance (m) that they start apart at least.
    #[inline]
    pub fn clearance(&mut self, shapes: [&Shape; 2], movements: [&Movement; 2]) -> Option<f64> {
        let radii = shapes.map(Shape::radius);
        let small = usize::from(radii[1] < radii[0]);
        let own = movements[small];
        let other = movements[1 - small];
        let arm = own.start.translation.vector - other.start.translation.vector;
        let shift = own.shift - other.displacement(&arm);
        let turn = own.turn - other.turn;
        let passage = Passage { core: Core::of(shapes[small])?, own, other, arm, shift, turn };
        let padding = shapes[0].padding() + shapes[1].padding();
        let margin = padding + 2.0 * MARGIN + own.doubt() + other.doubt() + passage.bulge(radii[small]);

        if self.axis != Vector::zeros() {
            let [(direction, offset), (end_direction, end_offset)] = passage.views(&self.axis);
            let low = passage.core.extent(&-direction);
            let start = offset - low - self.level;
            let ends_clear = |low: f64| end_offset - low - self.level > margin;
            // A support function changes by no more than the radius times its direction does.
            if start > margin
                && (ends_clear(low + (end_direction - direction).norm() * radii[small])
                    || ends_clear(passage.core.extent(&-end_direction)))
            {
                return Some(start - padding);
            }
        }
        let gap = self.search(&passage, Core::of(shapes[1 - small])?, margin, SIMPLEX_RADIUS / radii[small])?;
        Some(gap - padding)
    }

    /// GJK, which stops as soon as it knows whether the distance exceeds `margin`.
    #[inline(never)]
    fn search(&mut self, passage: &Passage<'_>, larger: Core<'_>, margin: f64, scale: f64) -> Option<f64> {
        let towards = || passage.place(&Vector::zeros(), false).try_normalize(0.0).unwrap_or(Vector::z());
        let mut axis = if self.axis == Vector::zeros() { towards() } else { self.axis };
        let mut simplex = VoronoiSimplex::new();
        let mut distance = f64::INFINITY;
        let mut best = margin;
        for iteration in 0..MAX_ITERATIONS {
            let [start, end] = passage.views(&axis).map(|(direction, offset)| {
                let point = passage.core.support(&-direction);
                (point, offset + direction.dot(&point))
            });
            let lowest = if end.1 < start.1 { passage.place(&end.0, true) } else { passage.place(&start.0, false) };
            let highest = larger.support(&axis);
            let gap = axis.dot(&(lowest - highest));
            if gap > best {
                (best, *self) = (gap, Self { axis, level: axis.dot(&highest) });
            }
            let point = CsoPoint::single_point(to_parry(&((lowest - highest) * scale)));
            if iteration == 0 {
                simplex.reset(point);
            } else if (best > margin && best > GOOD_SHARE * distance) || !simplex.add_point(point) {
                break;
            }
            let nearest = from_parry(simplex.project_origin_and_reduce()) / scale;
            let earlier = std::mem::replace(&mut distance, nearest.norm());
            if distance <= margin || distance >= earlier || simplex.dimension() == 3 {
                break;
            }
            axis = nearest / distance;
        }
        (best > margin).then_some(best)
    }
}
