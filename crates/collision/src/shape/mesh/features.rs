//! Mesh against mesh: the vertex-face and edge-edge pairs that meet during a step.
//!
//! A pair's normal is the face's, or the cross product of the edges, and must lie in each feature's
//! cone of outward normals. That makes thin walls safe: the far side of a wall never opposes the
//! surface that approaches it.

use super::tree::for_each_pair;
use super::{Corner, Edge, INSET, Polyhedron};
use crate::tolerances::MARGIN;
use crate::{Point, Pose, Vector};

/// How far (rad) a normal may lie outside a feature's cone, besides the turn during the step.
pub(super) const CONE_SLACK: f64 = 0.1;
/// Behind a crease lies a wedge that neither face covers. A corner that may end deeper (m) in one has sunk.
pub(super) const CREASE_DEPTH: f64 = 2e-5;
/// Edges that cross at a smaller sine have no reliable normal; their ends meet faces instead.
pub(super) const PARALLEL: f64 = 1e-4;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// A corner of that mesh, and a face of the other.
    FirstCorner,
    SecondCorner,
    Edges,
}

/// The indices of a corner and a face, or of an edge of the first mesh and one of the second.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub(crate) kind: Kind,
    pub(crate) moving: u32,
    pub(crate) fixed: u32,
}

impl Features {
    #[inline(always)]
    pub fn key(self) -> u64 {
        (1 + self.kind as u64) << 60 | u64::from(self.moving) << 30 | u64::from(self.fixed)
    }
}

/// Two features that face each other.
pub(crate) enum Facing {
    /// At some time on the way. It is measured at the start, and `end` is the gap that the same material
    /// points have at the end. Only if they face each other `at_once` is a negative gap a real overlap.
    Swept { point: Point, end: f64, at_once: bool },
    /// At the end.
    Ending(Point),
    /// At the end, too deep to be believed, or just beside the face. Only a sweep can tell whether it has come in through a neighbour.
    Sunk,
}

/// Two meshes and their motion.
pub(crate) struct Sweep<'a> {
    pub meshes: [&'a Polyhedron; 2],
    /// Each mesh's pose in the world, at the start and at the end.
    pub(super) poses: [[Pose; 2]; 2],
    /// Each mesh's pose in the other's frame, at the start and at the end.
    pub relative: [[Pose; 2]; 2],
    /// A feature deeper than this (m) behind another is taken to lie beside it or beyond it.
    pub depth_limit: f64,
    /// The relative turn, in rad.
    pub turn: f64,
}

/// Whether `point` lies over a triangle, or within `slack` of that.
#[inline(always)]
pub(crate) fn covers(corners: &[Vector; 3], normal: &Vector, point: &Vector, slack: f64) -> bool {
    (0..3).all(|index| {
        let along = corners[(index + 1) % 3] - corners[index];
        let inside = along.cross(&(point - corners[index])).dot(normal);
        inside >= 0.0 || inside * inside <= slack * slack * along.norm_squared()
    })
}

#[inline(always)]
fn place(pose: &Pose, point: &Vector) -> Vector {
    pose.rotation * point + pose.translation.vector
}

/// The shares of the step at which two features must face each other to count: when their gap
/// closes, or when it is a little past that. Without the second, a corner that slides into a crease
/// misses both its faces.
#[inline(always)]
fn telling_times(start: f64, end: f64) -> [f64; 2] {
    let when = |level: f64| {
        if start <= level {
            0.0
        } else if end < level {
            (start - level) / (start - end)
        } else {
            f64::from(start >= MARGIN)
        }
    };
    [when(0.0), when(-3.0 * INSET)]
}

/// Where the segment `from` + s `along` crosses `other_from` + u `other_along`, seen along `normal`:
/// s, and whether that lies on both.
#[inline(always)]
fn crossing([from, to]: [Vector; 2], [other_from, other_to]: [Vector; 2], normal: &Vector) -> (f64, bool) {
    let along = to - from;
    let other_along = other_to - other_from;
    let offset = other_from - from;
    let inverse = 1.0 / along.cross(&other_along).dot(normal);
    let (own, other) = (offset.cross(&other_along).dot(normal) * inverse, offset.cross(&along).dot(normal) * inverse);
    (if own > 0.0 { own.min(1.0) } else { 0.0 }, (0.0..=1.0).contains(&own) && (0.0..=1.0).contains(&other))
}

impl<'a> Sweep<'a> {
    pub fn new(meshes: [&'a Polyhedron; 2], poses: [[Pose; 2]; 2], depth_limit: f64, turn: f64) -> Self {
        let relative = [0, 1].map(|own| [0, 1].map(|time| poses[1 - own][time].inv_mul(&poses[own][time])));
        Self { meshes, poses, relative, depth_limit, turn }
    }

    /// The features that a contact's key names, if these meshes have them.
    pub fn features_of(&self, key: u64) -> Option<Features> {
        let [moving, fixed] = [30, 0].map(|shift| (key >> shift) as usize & ((1 << 30) - 1));
        let kind =
            *[Kind::FirstCorner, Kind::SecondCorner, Kind::Edges].get(((key >> 60 & 7) as usize).checked_sub(1)?)?;
        let has_edge = |own: usize, index: usize| {
            self.meshes[own].facets.get(index / 3).is_some_and(|facet| index % 3 < facet.edges.len())
        };
        let exist = match kind {
            Kind::Edges => has_edge(0, moving) && has_edge(1, fixed),
            _ => {
                let own = self.meshes[kind as usize];
                let other = self.meshes[1 - kind as usize];
                own.facets.get(moving / 3).is_some_and(|facet| moving % 3 < facet.corners.len())
                    && fixed < other.facets.len()
            }
        };
        exist.then_some(Features { kind, moving: moving as u32, fixed: fixed as u32 })
    }

    /// Whether the meshes start deeper in each other than features can tell.
    pub fn starts_tangled(&self) -> bool {
        let start = &self.relative[0][0];
        let limit = self.depth_limit;
        let pierces = |own: usize, triangles: [usize; 2]| {
            let face = self.meshes[1 - own].corners(triangles[1 - own]);
            let normal = self.meshes[1 - own].facets[triangles[1 - own]].normal;
            let corners = self.meshes[own].surface.triangles[triangles[own]]
                .map(|vertex| place(&self.relative[own][0], &self.meshes[own].inset_vertex(vertex)));
            (0..3).any(|index| {
                let ends = [corners[index], corners[(index + 1) % 3]];
                let [from, to] = ends.map(|end| normal.dot(&(end - face[0])));
                let point = ends[0].lerp(&ends[1], from / (from - to));
                // It is deep if a point just under the face is well inside the other mesh.
                let under = point + (ends[1] - ends[0]).normalize() * (3.0 * limit).copysign(from);
                from * to < 0.0
                    && covers(&face, &normal, &point, 0.0)
                    && self.meshes[1 - own].sample(&under).distance < -limit
                    && from.min(to) < -3.0 * limit
            })
        };
        let nodes = self.meshes.map(|mesh| &mesh.nodes[..]);
        let mut is_clear = |pair: [usize; 2]| {
            (0..2).all(|own| !pierces(own, [0, 1].map(|side| nodes[side][pair[side]].triangle as usize)))
        };
        let is_swallowed = |own: usize| {
            self.meshes[1 - own].sample(&place(&self.relative[own][0], &self.meshes[own].vertex(0))).distance < -limit
        };
        is_swallowed(0)
            || is_swallowed(1)
            || !for_each_pair(nodes, [0, 0], &|own, other| !own.is_apart(start, other, 0.0), &mut is_clear)
    }

    /// Calls `visit` for each way in which two features face each other.
    #[inline]
    pub fn test(&self, features: Features, visit: &mut impl FnMut(Facing)) {
        let moving = features.moving as usize;
        let fixed = features.fixed as usize;
        let key = features.key();
        match features.kind {
            Kind::Edges => self.edges([self.meshes[0].edge(moving), self.meshes[1].edge(fixed)], key, visit),
            kind => self.corner_and_face(kind as usize, self.meshes[kind as usize].corner(moving), fixed, key, visit),
        }
    }

    /// The world's view of a `position` on mesh `own`, `gap` above the other along `normal`; both
    /// are in the other's frame.
    #[inline]
    fn point(&self, own: usize, time: usize, position: &Vector, normal: &Vector, gap: f64, key: u64) -> Point {
        let turn = self.poses[1 - own][time].rotation;
        let arms = [turn * (position - self.relative[own][time].translation.vector), turn * (position - normal * gap)];
        let mut point = Point { arms, normal: turn * normal, gap, key };
        if own == 1 {
            point.swap_sides();
        }
        point
    }

    #[inline]
    fn corner_and_face(&self, own: usize, corner: &Corner, triangle: usize, key: u64, visit: &mut impl FnMut(Facing)) {
        let mesh = self.meshes[own];
        let other = self.meshes[1 - own];
        let motion = &self.relative[own];
        let face = other.corners(triangle);
        let normal = other.facets[triangle].normal;
        let path = motion.each_ref().map(|pose| place(pose, &mesh.vertex(corner.vertex)));
        let [start, end] = path.map(|position| normal.dot(&(position - face[0])));
        if start.min(end) >= MARGIN || start.max(end) < -self.depth_limit {
            return;
        }
        let inward = motion[0].rotation.inverse_transform_vector(&normal);
        if corner.spokes.iter().any(|spoke| spoke.dot(&inward) < -CONE_SLACK - self.turn) {
            return;
        }
        let inset = motion.each_ref().map(|pose| place(pose, &mesh.inset_vertex(corner.vertex)));
        let faces = |time: f64| covers(&face, &normal, &inset[0].lerp(&inset[1], time), 1e-9);
        let is_swept = start >= -self.depth_limit && telling_times(start, end).into_iter().any(faces);
        if is_swept {
            visit(Facing::Swept {
                point: self.point(own, 0, &path[0], &normal, start, key),
                end,
                at_once: start < 0.0 && faces(0.0),
            });
        }
        if end < MARGIN && faces(1.0) {
            visit(match is_swept || end >= -self.depth_limit {
                true => Facing::Ending(self.point(own, 1, &path[1], &normal, end, key)),
                false => Facing::Sunk,
            });
        } else if end < -CREASE_DEPTH && start >= -self.depth_limit && covers(&face, &normal, &inset[1], -end) {
            visit(Facing::Sunk);
        }
    }

    #[inline]
    fn edges(&self, [edge, other]: [&Edge; 2], key: u64, visit: &mut impl FnMut(Facing)) {
        let mesh = self.meshes[0];
        let motion = &self.relative[0];
        let fixed = other.ends.map(|end| self.meshes[1].vertex(end));
        let slack = CONE_SLACK + self.turn;
        let direction = mesh.vertex(edge.ends[1]) - mesh.vertex(edge.ends[0]);
        let normal_at = |time: usize| {
            let along = motion[time].rotation * direction;
            let other_along = fixed[1] - fixed[0];
            let across = along.cross(&other_along);
            let squared = across.norm_squared();
            if squared < PARALLEL * PARALLEL * along.norm_squared() * other_along.norm_squared() {
                return None;
            }
            let local = motion[time].rotation.inverse_transform_vector(&across);
            let own = [edge.wings[0], edge.wings[1], -edge.outward].map(|inward| inward.dot(&local));
            let others = [other.wings[0], other.wings[1], -other.outward].map(|inward| inward.dot(&across));
            // Out of the other mesh and into this one.
            let scale = (own[2] - others[2]).signum() / squared.sqrt();
            (others.iter().all(|cosine| cosine * scale <= slack) && own.iter().all(|cosine| cosine * scale >= -slack))
                .then(|| across * scale)
        };
        let normals = [normal_at(0), normal_at(1)];
        if normals == [None; 2] {
            return;
        }
        let path = motion.each_ref().map(|pose| edge.ends.map(|end| place(pose, &mesh.vertex(end))));
        let inset = motion.each_ref().map(|pose| edge.ends.map(|end| place(pose, &mesh.inset_vertex(end))));
        let fixed_inset = other.ends.map(|end| self.meshes[1].inset_vertex(end));
        let cross = |time: f64, normal: &Vector| {
            crossing([0, 1].map(|end| inset[0][end].lerp(&inset[1][end], time)), fixed_inset, normal)
        };
        let at = |time: usize, share: f64| path[time][0].lerp(&path[time][1], share);

        let (mut is_swept, mut starts_above) = (false, false);
        if let Some(normal) = normals[0] {
            let gap = |time: usize, share: f64| normal.dot(&(at(time, share) - fixed[0]));
            let start = gap(0, 0.0);
            let end = gap(1, cross(1.0, &normal).0);
            starts_above = start >= -self.depth_limit;
            let mut crossings = telling_times(start, end).into_iter().map(|time| cross(time, &normal));
            if let Some((share, _)) =
                (starts_above && start.min(end) < MARGIN).then(|| crossings.find(|crossing| crossing.1)).flatten()
            {
                is_swept = true;
                let point = self.point(0, 0, &at(0, share), &normal, start, key);
                let at_once = start < 0.0 && cross(0.0, &normal).1;
                visit(Facing::Swept { point, end: gap(1, share), at_once });
            }
        }
        if let Some(normal) = normals[1] {
            let (share, crosses) = cross(1.0, &normal);
            let gap = normal.dot(&(path[1][0] - fixed[0]));
            if crosses && gap < MARGIN && (is_swept || gap >= -self.depth_limit) {
                visit(Facing::Ending(self.point(0, 1, &at(1, share), &normal, gap, key)));
            } else if crosses && gap < MARGIN && starts_above {
                visit(Facing::Sunk);
            }
        }
    }
}
