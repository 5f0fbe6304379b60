//! A skin's triangle against a sphere or a capsule: a point or a segment, grown by a radius.

use super::features::{Facing, Meeting, Mix, Tolerances, crossing};
use crate::sheet::Swept;
use crate::{Vector, to_parry};
use parry3d_f64::query::PointQueryWithLocation;
use parry3d_f64::shape::Triangle;

const MAX_STRIDES: usize = 64;

/// The segment's two ends, before and after the step.
pub(super) struct Round {
    pub ends: [[Vector; 2]; 2],
    pub radius: f64,
}

/// What of the segment, and what of a triangle.
#[derive(Clone, Copy)]
pub(super) enum Parts {
    EndAndFace(usize),
    MiddleAndEdge([u32; 2]),
}

impl Round {
    /// The second side's weights are those of the segment's two ends.
    fn nearest(&self, swept: &Swept, triangle: [u32; 3], parts: Parts, time: f64) -> Facing {
        let ends = [0, 1].map(|end| self.ends[0][end].lerp(&self.ends[1][end], time));
        let (mix, share): (Mix, f64) = match parts {
            Parts::EndAndFace(end) => {
                let [a, b, c] = triangle.map(|corner| to_parry(&swept.at(corner, time)));
                let place = Triangle::new(a, b, c).project_local_point_and_get_location(to_parry(&ends[end]), false).1;
                ((triangle, place.barycentric_coordinates().unwrap_or([1.0 / 3.0; 3])), end as f64)
            }
            Parts::MiddleAndEdge([start, end]) => {
                let edge = [swept.at(start, time), swept.at(end, time)];
                let onto = |[start, end]: &[Vector; 2], point: Vector| {
                    ((point - start).dot(&(end - start)) / (end - start).norm_squared()).clamp(0.0, 1.0)
                };
                let first =
                    Some(crossing(&[edge, ends])[0].clamp(0.0, 1.0)).filter(|share| share.is_finite()).unwrap_or(0.5);
                let share = onto(&ends, edge[0].lerp(&edge[1], first));
                let own = onto(&edge, ends[0].lerp(&ends[1], share));
                (([start, end, start], [1.0 - own, own, 0.0]), share)
            }
        };
        let offset = (0..3).map(|corner| swept.at(mix.0[corner], time) * mix.1[corner]).sum::<Vector>()
            - ends[0].lerp(&ends[1], share);
        Facing {
            sides: [mix, ([0, 1, 0], [1.0 - share, share, 0.0])],
            normal: offset.normalize(),
            gap: offset.norm() - self.radius,
        }
    }

    /// Walks in strides that cannot close the gap, to where it is within the margin.
    pub fn meet(&self, swept: &Swept, triangle: [u32; 3], parts: Parts, tolerances: &Tolerances) -> Option<Meeting> {
        let at = |time: f64| self.nearest(swept, triangle, parts, time);
        let travel = |corner: u32, end: usize| {
            (swept.at(corner, 1.0) - swept.at(corner, 0.0) - (self.ends[1][end] - self.ends[0][end])).norm()
        };
        let travel =
            triangle.into_iter().fold(0.0, |most: f64, corner| most.max(travel(corner, 0)).max(travel(corner, 1)));
        let start = at(0.0);
        let end = at(1.0);
        let mut time = 0.0;
        let mut first = start;
        for _ in 0..MAX_STRIDES {
            if first.gap < tolerances.margin || time >= 1.0 {
                break;
            }
            time = (time + first.gap / travel).min(1.0);
            first = at(time);
        }
        let is_in_front = |facing: &Facing, time: f64| {
            let [a, b, c] = triangle.map(|corner| swept.at(corner, time));
            facing.gap < tolerances.margin && facing.normal.dot(&(b - a).cross(&(c - a))) < 0.0
        };
        let facing = if is_in_front(&end, 1.0) && end.gap > -tolerances.depth {
            end
        } else {
            Some(first).filter(|first| is_in_front(first, time))?
        };
        Some(Meeting { facing, overlaps: [start, end].map(|facing| (-facing.gap).max(0.0)) })
    }
}
