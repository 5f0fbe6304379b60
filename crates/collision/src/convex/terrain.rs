//! A convex shape on a height field.
//!
//! It meets a facet as it meets a plane, with its lowest points. Otherwise only a convex edge or a peak can touch it, so a
//! flat seam catches nothing. A point below the surface belongs to the facet straight above, and so comes out on top.

use super as convex;
use super::{Clipper, Convex};
use crate::shape::terrain::{Facet, Heightfield, Ridge};
use crate::tolerances::MARGIN;
use crate::{Bounds, Point, Pose, Shape, Vector};

/// The search for a ridge's normal ends within this gap (m) of the best, or after this many rounds.
const PRECISION: f64 = 1e-9;
const MAX_ROUNDS: usize = 24;
/// A corner this near (m) to a ridge, seen along the normal, lies on it.
const IN_LINE: f64 = 1e-5;

/// All is in the field's axes, and counted from the shape's origin.
struct Meeting<'a> {
    field: &'a Heightfield,
    shape: Convex<'a>,
    /// The shape's origin in the field's frame, and its radius.
    origin: Vector,
    radius: f64,
    reach: f64,
    clipper: &'a mut Clipper,
    points: &'a mut Vec<Point>,
}

/// What of the field a point touches.
#[derive(Clone, Copy)]
enum Kind {
    Facet = 8,
    Wall,
    Ridge,
    Crossing,
    Peak,
    Buried,
}

/// One key from a kind of feature, its number, and the key of the shape's own.
fn key(kind: Kind, feature: u64, own: u64) -> u64 {
    (kind as u64) << 60 | ((feature << 24) ^ own) & ((1 << 60) - 1)
}

impl Heightfield {
    /// Whether a point of [`collide_convex`](Self::collide_convex) is one of the shape's own corners.
    pub(crate) fn is_on_face(point: &Point) -> bool {
        point.key >> 60 <= Kind::Wall as u64
    }

    /// If a shape's origin is buried: the height of the surface over it. `pose` is in the field's frame.
    #[inline]
    pub(crate) fn level_over(&self, shape: &Shape, pose: &Pose) -> Option<f64> {
        let origin = pose.translation.vector;
        let facet = self.facet_at(&origin);
        let depth = facet.normal.dot(&(facet.corners[0] - origin)) / facet.normal.z;
        if depth <= MARGIN || depth >= -self.nearest_wall(&origin).distance {
            return None;
        }
        // A ring may lie round a peak.
        let mut is_clear = false;
        if !shape.is_convex() {
            let mut column = shape.bounds(pose);
            column.lower.z = self.bounds.lower.z;
            self.for_each_facet(&column, |facet, _| is_clear |= facet.corners.iter().any(|corner| corner.z < origin.z));
        }
        (!is_clear).then_some(origin.z + depth)
    }

    /// Appends every candidate within `reach` of a convex shape, which is the first of the pair.
    pub(crate) fn collide_convex(
        &self,
        shape: &Shape,
        poses: [&Pose; 2],
        reach: f64,
        clipper: &mut Clipper,
        points: &mut Vec<Point>,
    ) {
        let relative = poses[1].inv_mul(poses[0]);
        let first = points.len();
        let Some(convex) = Convex::new(shape, &relative, Vector::zeros()) else { return };
        let origin = relative.translation.vector;
        let bounds = shape.bounds(&relative).swept(&Vector::zeros(), reach + 2.0 * MARGIN);
        let mut meeting =
            Meeting { field: self, shape: convex, origin, radius: shape.radius(), reach, clipper, points };
        self.for_each_facet(&bounds, |facet, number| meeting.facet(facet, number));
        meeting.buried();
        for (axis, sign) in [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)] {
            if (bounds.lower[axis]..=bounds.upper[axis]).contains(&(sign * self.half[axis])) {
                meeting.wall(axis, sign, bounds.lower.z);
            }
        }
        for point in &mut points[first..] {
            point.arms = [poses[1].rotation * point.arms[0], poses[1].rotation * point.arms[1]];
            point.normal = poses[1].rotation * point.normal;
        }
    }
}

impl Meeting<'_> {
    /// The core's lowest point along a normal.
    #[inline(always)]
    fn lowest(&self, normal: &Vector) -> Vector {
        self.shape.support(&-normal)
    }

    /// Keeps a point of the core that is `height` above the field along `normal`.
    #[inline]
    fn emit(&mut self, core: Vector, normal: Vector, height: f64, key: u64) {
        let gap = height - self.shape.padding;
        // Behind a wall or a cliff, a point can lie under a feature's plane and yet hardly be in the solid.
        let is_ghost = || height < -MARGIN && self.field.sample(&(self.origin + core)).distance > 0.5 * height;
        if gap <= self.reach && !is_ghost() {
            let arms = [core - normal * self.shape.padding, self.origin + core - normal * height];
            self.points.push(Point { arms, normal, gap, key });
        }
    }

    /// The shape's lowest points on a plane, of which `low` is one. `is_on` gets each one's foot, or the point itself if it is below.
    #[inline(always)]
    fn plane(
        &mut self,
        (corner, normal): (&Vector, Vector),
        low: &Vector,
        name: (Kind, u64),
        is_on: impl Fn(&Vector, f64) -> bool,
    ) {
        let first = self.points.len();
        convex::against_plane(
            &self.shape,
            (&(corner - self.origin), normal),
            -normal.dot(low),
            self.reach,
            self.clipper,
            self.points,
        );
        let mut kept = first;
        for index in first..self.points.len() {
            let point = self.points[index];
            let foot = corner + point.arms[1];
            let height = point.gap + self.shape.padding;
            if point.gap <= self.reach && is_on(&(foot + normal * height.min(0.0)), height) {
                self.points[kept] = Point { arms: [point.arms[0], foot], key: key(name.0, name.1, point.key), ..point };
                kept += 1;
            }
        }
        self.points.truncate(kept);
    }

    #[inline(always)]
    fn facet(&mut self, facet: &Facet, number: u64) {
        let field = self.field;
        let low = self.lowest(&facet.normal);
        if facet.normal.dot(&(self.origin + low - facet.corners[0])) - self.shape.padding > self.reach {
            return;
        }
        self.plane((&facet.corners[0], facet.normal), &low, (Kind::Facet, number), |point, height| {
            let outside = field.beyond(facet, point);
            // A point in a crease needs both faces. Beyond a convex edge, this one is in the air.
            let is_buried = || {
                let other = field.facet_at(point);
                other.normal.dot(&(point - facet.normal * height.min(0.0) - other.corners[0])) <= PRECISION
            };
            (outside <= PRECISION || (outside <= MARGIN && is_buried()))
                && field.nearest_wall(point).distance <= height.min(0.0) + PRECISION
        });
        for slot in 0..3 {
            if let Some(ridge) = field.ridge(facet, slot) {
                self.ridge(&ridge, low);
            }
            if field.owns_corner(facet, slot) {
                self.peak(facet, slot);
            }
        }
    }

    /// A shape that is deep under a ridge or a peak may have no lowest point under any facet. It still must come out.
    fn buried(&mut self) {
        if self.field.may_reach(&Bounds::around(self.origin, Vector::zeros())) {
            let low = self.lowest(&Vector::z());
            let (facet, wall) =
                (self.field.facet_at(&(self.origin + low)), self.field.nearest_wall(&(self.origin + low)));
            let height = facet.normal.dot(&(self.origin + low - facet.corners[0]));
            if height < -MARGIN && wall.distance <= height {
                self.emit(low, facet.normal, height, key(Kind::Buried, 0, 0));
            }
        }
    }

    /// A side of the solid, and the upright edge at one of its ends, which is needed down to `floor`.
    fn wall(&mut self, axis: usize, sign: f64, floor: f64) {
        let field = self.field;
        let normal = Vector::ith(axis, sign);
        let number = 2 * axis as u64 + u64::from(sign > 0.0);
        let low = self.lowest(&normal);
        self.plane((&(normal * field.half[axis]), normal), &low, (Kind::Wall, number), |point, height| {
            let facet = field.facet_at(point);
            point[1 - axis].abs() - field.half[1 - axis] <= height.min(0.0)
                && facet.normal.dot(&(point - facet.corners[0])) < height.min(0.0)
        });
        let next = Vector::z().cross(&normal);
        let top = field.place([0, 1].map(|axis| if (normal + next)[axis] > 0.0 { field.last[axis] } else { 0 }));
        if floor < top.z {
            let ridge = Ridge { ends: [top.xy().push(floor), top], normals: [normal, next], key: (1 << 35) + number };
            self.ridge(&ridge, low);
        }
    }

    /// `low` is the core's lowest point along the ridge's first normal.
    fn ridge(&mut self, ridge: &Ridge, low: Vector) {
        let from = ridge.ends[0] - self.origin;
        let [first, second] = ridge.normals;
        let (length, along) = {
            let whole = ridge.ends[1] - ridge.ends[0];
            (whole.norm(), whole.normalize())
        };
        if (from + along * (-from.dot(&along)).clamp(0.0, length)).norm() > self.radius + self.reach {
            return;
        }
        let other_low = self.lowest(&second);
        let heights = [first.dot(&(low - from)), second.dot(&(other_low - from))];
        if heights[0].max(heights[1]) - self.shape.padding > self.reach {
            return;
        }
        // Positive towards the second face. The gap along a normal grows as that turns to the side of its lowest point.
        let aside = |normal: &Vector, point: &Vector| along.cross(normal).dot(&(point - from));
        let is_on = |point: &Vector| (0.0..=length).contains(&along.dot(&(point - from)));
        let mut normal = if heights[0] >= heights[1] { first } else { second };
        if aside(&first, &low) > 0.0 && aside(&second, &other_low) < 0.0 {
            let (nearest, height);
            (nearest, normal, height) = self.over_line(from, along, [low, other_low], first + second);
            if is_on(&nearest) {
                self.emit(nearest, normal, height, key(Kind::Ridge, ridge.key, 0));
            }
        }
        // A face or an edge of the shape that lies nearly flat on it touches where it crosses.
        let corners = self.clipper.feature(&self.shape, &-normal).len();
        for index in 0..if corners > 1 { corners } else { 0 } {
            let [(own, name), (next, _)] = [index, (index + 1) % corners].map(|index| self.clipper.corner(index));
            let (before, after) = (aside(&normal, &own), aside(&normal, &next));
            let crosses = before * after < 0.0 && (corners > 2 || index == 0);
            let crossing = crosses.then(|| own.lerp(&next, before / (before - after)));
            if let Some(point) = (before.abs() < IN_LINE).then_some(own).or(crossing).filter(is_on) {
                self.emit(point, normal, normal.dot(&(point - from)), key(Kind::Crossing, ridge.key, name));
            }
        }
    }

    /// GJK in the plane across a line, from two points of the core that lie on either side. Returns the core's nearest
    /// point, the normal, which leans towards `up`, and the height along that.
    fn over_line(&self, from: Vector, along: Vector, mut sides: [Vector; 2], up: Vector) -> (Vector, Vector, f64) {
        let flat = |point: &Vector| (point - from) - along * along.dot(&(point - from));
        let mut best = (sides[0], up.normalize(), f64::NEG_INFINITY);
        for _ in 0..MAX_ROUNDS {
            let start = flat(&sides[0]);
            let chord = flat(&sides[1]) - flat(&sides[0]);
            let share = (-start.dot(&chord) / chord.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let nearest = start + chord * share;
            let across = if 0.0 < share && share < 1.0 { along.cross(&chord) } else { nearest };
            let Some(normal) = (across * across.dot(&up).signum()).try_normalize(0.0) else { break };
            let low = self.lowest(&normal);
            let height = normal.dot(&(low - from));
            if height > best.2 - PRECISION {
                best = (sides[0].lerp(&sides[1], share), normal, height);
            }
            if normal.dot(&nearest) - height < PRECISION {
                break;
            }
            sides[usize::from(along.cross(&normal).dot(&(low - from)) < 0.0)] = low;
        }
        if best.2.is_finite() { best } else { (best.0, best.1, best.1.dot(&(self.lowest(&best.1) - from))) }
    }

    fn peak(&mut self, facet: &Facet, slot: usize) {
        let field = self.field;
        let node = facet.nodes[slot];
        let place = facet.corners[slot] - self.origin;
        let range = self.reach + self.shape.padding;
        let is_beyond = |direction: Vector| direction.dot(&place) - self.shape.extent(&direction) > range;
        if place.norm() > self.radius + self.reach
            || place.try_normalize(0.0).is_some_and(is_beyond)
            || !field.is_peak(node)
        {
            return;
        }
        let sample = convex::sample(&self.shape, &place);
        if field.peak_faces(node, &-sample.normal) {
            let name = key(Kind::Peak, field.index(node) as u64, 0);
            self.emit(place - sample.normal * sample.distance, -sample.normal, sample.distance, name);
        }
    }
}
