//! Whether, and where, a vertex meets a face or an edge meets an edge during a step.

use crate::Vector;
use crate::sheet::{Edge, Swept, face_normals};

/// How far a normal may lie outside an edge's cone of normals, and how far against a vertex's own it must point.
const CONE: f64 = 0.15;
const OPPOSED: f64 = 0.1;
/// Edges that cross at a smaller sine than this are left to their ends.
const PARALLEL: f64 = 0.05;

/// In metres.
#[derive(Clone, Copy)]
pub(super) struct Tolerances {
    /// A contact exists once a gap is smaller.
    pub margin: f64,
    /// Features face each other if they still do when moved this far into their bodies, so that flush sides do not catch.
    pub inset: f64,
    /// What lies further behind a surface belongs to another part of it.
    pub depth: f64,
}

/// Up to three points of a sheet, and their weights.
pub(super) type Mix = ([u32; 3], [f64; 3]);

/// Two features that face each other at one time.
#[derive(Clone, Copy)]
pub(super) struct Facing {
    pub sides: [Mix; 2],
    /// From the second into the first.
    pub normal: Vector,
    pub gap: f64,
}

pub(super) struct Meeting {
    pub facing: Facing,
    /// The overlap before the step and after it, if the features face each other then.
    pub overlaps: [f64; 2],
}

pub(super) trait Features {
    /// The signed distance between their lines or planes; NaN if there is none.
    fn gap(&self, time: f64) -> f64;
    fn facing(&self, time: f64, inset: f64) -> Option<Facing>;

    /// At the step's end if they are near then, since that makes a sliding contact exact; or else when they first touch.
    fn meet(&self, tolerances: &Tolerances) -> Option<Meeting> {
        let Tolerances { margin, inset, depth } = *tolerances;
        let [before, after] = [self.gap(0.0), self.gap(1.0)];
        if !(before < margin || after < margin) || (before < -depth && after < -depth) {
            return None;
        }
        let near = |time: f64, gap: f64| (-depth..margin).contains(&gap).then(|| self.facing(time, inset)).flatten();
        let (start, end) = (near(0.0, before), near(1.0, after));
        let crossing = || {
            // False position.
            let mut early = (0.0, before);
            let mut late = (1.0, after);
            let mut time = 0.0;
            for _ in 0..4 {
                time = early.0 + (late.0 - early.0) * early.1 / (early.1 - late.1);
                let gap = self.gap(time);
                *(if gap > 0.0 { &mut early } else { &mut late }) = (time, gap);
            }
            self.facing(time, inset).filter(|facing| facing.gap.abs() < depth + 0.05 * (before - after))
        };
        let facing = end.or_else(|| (before > 0.0 && after < 0.0).then(crossing).flatten()).or(start)?;
        // What went in and ends too deep to be told from another part of the surface still overlaps.
        let end = end.or_else(|| (after < -depth).then(|| self.facing(1.0, inset)).flatten());
        Some(Meeting {
            facing,
            overlaps: [start, end].map(|facing| facing.map_or(0.0, |facing| (-facing.gap).max(0.0))),
        })
    }
}

pub(super) struct VertexFace<'a> {
    pub vertex: (&'a Swept, u32),
    pub face: (&'a Swept, [u32; 3]),
}

impl Features for VertexFace<'_> {
    #[inline]
    fn gap(&self, time: f64) -> f64 {
        let [a, b, c] = self.face.1.map(|corner| self.face.0.at(corner, time));
        (b - a).cross(&(c - a)).normalize().dot(&(self.vertex.0.at(self.vertex.1, time) - a))
    }

    fn facing(&self, time: f64, inset: f64) -> Option<Facing> {
        let (swept, vertex) = self.vertex;
        let corners = self.face.1.map(|corner| self.face.0.at(corner, time));
        let point = swept.at(vertex, time);
        let outward = swept.normal(vertex, time);
        let area = (corners[1] - corners[0]).cross(&(corners[2] - corners[0]));
        let normal = area.normalize();
        let mut weights = [0.0; 3];
        (normal.dot(&outward) < -OPPOSED).then_some(())?;
        for (corner, weight) in weights.iter_mut().enumerate() {
            let (start, end) = (corners[(corner + 1) % 3], corners[(corner + 2) % 3]);
            let inward = normal.cross(&(end - start));
            (inward.dot(&(point - outward * inset - start)) >= -0.2 * inset * inward.norm()).then_some(())?;
            *weight = inward.dot(&(point - start)).max(0.0);
        }
        let sum = weights.iter().sum::<f64>();
        let gap = normal.dot(&(point - corners[0]));
        Some(Facing {
            sides: [([vertex; 3], [1.0, 0.0, 0.0]), (self.face.1, weights.map(|weight| weight / sum))],
            normal,
            gap,
        })
    }
}

pub(super) struct EdgeEdge<'a>(pub [(&'a Swept, Edge); 2]);

impl EdgeEdge<'_> {
    #[inline]
    fn ends(&self, time: f64) -> [[Vector; 2]; 2] {
        self.0.map(|(swept, edge)| [swept.at(edge[0], time), swept.at(edge[1], time)])
    }

    #[inline]
    fn normal(&self, time: f64, [first, second]: &[[Vector; 2]; 2]) -> Option<Vector> {
        let (along, across) = (first[1] - first[0], second[1] - second[0]);
        let normal = along.cross(&across);
        let outward = self.0.map(|(swept, edge)| swept.normal(edge[0], time) + swept.normal(edge[1], time));
        (normal.norm_squared() > PARALLEL * PARALLEL * along.norm_squared() * across.norm_squared())
            .then(|| normal.normalize() * normal.dot(&(outward[1] - outward[0])).signum())
    }
}

/// Where two lines are nearest, as shares of the way between their two points.
pub(super) fn crossing([first, second]: &[[Vector; 2]; 2]) -> [f64; 2] {
    let (along, across, offset) = (first[1] - first[0], second[1] - second[0], second[0] - first[0]);
    let normal = along.cross(&across);
    [across, along].map(|other| offset.cross(&other).dot(&normal) / normal.norm_squared())
}

impl Features for EdgeEdge<'_> {
    #[inline]
    fn gap(&self, time: f64) -> f64 {
        let ends = self.ends(time);
        self.normal(time, &ends).map_or(f64::NAN, |normal| normal.dot(&(ends[0][0] - ends[1][0])))
    }

    fn facing(&self, time: f64, inset: f64) -> Option<Facing> {
        let ends = self.ends(time);
        let inner = self
            .0
            .map(|(swept, edge)| [0, 1].map(|end| swept.at(edge[end], time) - swept.normal(edge[end], time) * inset));
        let shares = crossing(&ends);
        (crossing(&inner).iter().all(|share| (0.0..=1.0).contains(share))
            && shares.iter().all(|share| (-0.05..=1.05).contains(share)))
        .then_some(())?;
        let normal = self.normal(time, &ends)?;
        for ((swept, edge), outward) in self.0.into_iter().zip([-normal, normal]) {
            let corners = edge.map(|corner| swept.at(corner, time));
            let [left, right] = face_normals(&corners);
            let along = (corners[1] - corners[0]).normalize();
            let falls_away = outward.dot(&left.cross(&along)) <= CONE && outward.dot(&along.cross(&right)) <= CONE;
            (falls_away && outward.dot(&(left + right)) >= 0.0).then_some(())?;
        }
        let sides = [0, 1].map(|side| {
            let edge = self.0[side].1;
            let share = shares[side].clamp(0.0, 1.0);
            ([edge[0], edge[1], edge[0]], [1.0 - share, share, 0.0])
        });
        Some(Facing { sides, normal, gap: normal.dot(&(ends[0][0] - ends[1][0])) })
    }
}
