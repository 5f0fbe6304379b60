//! How a point of a manifold moves with its two shapes.
//!
//! A corner on a plane, and two meshes' features, have closed forms. The other routines of the narrow phase clip, search
//! and sample in dozens of ways, so their points are differenced in the pair's six relative coordinates. That also shows
//! where a point jumps, or has a kink.

use crate::contact::journal::Sighting;
use crate::pair::list_manifold;
use crate::tolerances::MARGIN;
use crate::{NarrowPhase, Point, Pose, Scene, Shape, Vector};
use nalgebra::{Matrix3, Rotation3, SMatrix, SVector};
use stiction_tape::{DerivativeFlags, Frame, Scalar, Triple};

/// How far (m) the surfaces are moved for a difference: below the narrow phase's tolerances, and far above its rounding.
const NUDGE: f64 = 1e-8;
/// A point is the one that was seen if it is within this distance (m). A resting pair's may be some micrometres old.
pub(crate) const SAME_POINT: f64 = 2e-5;
/// A point has a kink if its slopes on the two sides differ by this share.
const KINK: f64 = 1e-4;
/// A point races if it slides this many times as fast as the surfaces move, as the lowest of a nearly level rim does. Its
/// slope then holds only within the band that counts as no gap.
const RACING: f64 = 1e3;

/// As a [`Point`].
#[derive(Clone, Copy, Default)]
pub(crate) struct TracedPoint {
    pub arms: [Triple; 2],
    pub normal: Triple,
    pub gap: Scalar,
}

impl TracedPoint {
    pub fn swapped_if(self, is_swapped: bool) -> Self {
        if is_swapped { Self { arms: [self.arms[1], self.arms[0]], normal: -self.normal, ..self } } else { self }
    }
}

/// The point of side `own`, which is a corner with a padding, against a plane that is fixed.
fn on_plane(point: &Point, own: usize, padding: f64, frame: &Frame) -> TracedPoint {
    let up = point.normal * [1.0, -1.0][own];
    let arm = Triple::from(point.arms[own]).add_cross(frame.rotation.turn, (point.arms[own] + up * padding).into());
    let moved = frame.position + arm;
    let gap = moved.dot(up).at(point.gap);
    let mut arms = [arm, moved.add_scaled((-up).into(), gap).at(point.arms[1 - own])];
    arms.rotate_left(own);
    TracedPoint { arms, normal: point.normal.into(), gap }
}

/// One pair's manifold at one pose, and with each relative coordinate nudged both ways.
struct Nudged {
    key: ([usize; 2], [Pose; 2]),
    reach: f64,
    /// What a turn is multiplied by, to count as a length.
    lever: f64,
    /// The side that is moved.
    small: usize,
    still: Vec<Point>,
    moved: [[Vec<Point>; 2]; 6],
}

/// The manifolds that have been differenced in this step.
#[derive(Default)]
pub(super) struct Differences {
    narrow: NarrowPhase,
    known: Vec<Nudged>,
}

impl Nudged {
    fn new(scene: &Scene, key: ([usize; 2], [Pose; 2]), reach: f64, narrow: &mut NarrowPhase) -> Self {
        let (colliders, poses) = key;
        let shapes = colliders.map(|collider| &scene.shapes[collider]);
        let lever = shapes[0].radius().min(shapes[1].radius());
        // The smaller shape is moved about its own origin, which is put at the world's.
        let small = usize::from(shapes[1].radius() < shapes[0].radius());
        let centred = poses.map(|pose| {
            Pose::from_parts((pose.translation.vector - poses[small].translation.vector).into(), pose.rotation)
        });
        let mut list = |shift: Vector, turn: Vector| {
            let mut poses = centred;
            let mut points = Vec::with_capacity(8);
            poses[small] = Pose::from_parts(shift.into(), Rotation3::new(turn) * poses[small].rotation);
            list_manifold(shapes, scene.as_meshes(colliders), poses.each_ref(), reach, narrow, &mut points);
            points
        };
        let still = list(Vector::zeros(), Vector::zeros());
        let moved = std::array::from_fn(|coordinate| {
            [NUDGE, -NUDGE].map(|length| match (coordinate < 3, Vector::ith(coordinate % 3, length)) {
                (true, shift) => list(shift, Vector::zeros()),
                (false, turn) => list(Vector::zeros(), turn / lever),
            })
        });
        Self { key, reach, lever, small, still, moved }
    }

    /// The arms, the normal times the lever, and the gap.
    fn numbers(&self, point: &Point) -> SVector<f64, 10> {
        let parts = [point.arms[0], point.arms[1], point.normal * self.lever];
        SVector::from_fn(|row, _| if row < 9 { parts[row / 3][row % 3] } else { point.gap })
    }

    /// The offset of the nearest of some points from these numbers. It is infinite if there is none.
    fn offset(&self, points: &[Point], key: u64, from: &SVector<f64, 10>) -> SVector<f64, 10> {
        let own = points.iter().find(|point| point.key == key).map(|point| self.numbers(point) - from);
        if let Some(own) = own.filter(|own| own.norm_squared() < (10.0 * NUDGE).powi(2)) {
            return own;
        }
        let offsets = points.iter().map(|point| self.numbers(point) - from);
        offsets.min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared())).unwrap_or(SVector::repeat(f64::INFINITY))
    }

    /// The slopes that a point's numbers would have if it were fixed to the side that is moved.
    fn carried_slopes(&self, point: &Point) -> SMatrix<f64, 10, 6> {
        let mut slopes = SMatrix::<f64, 10, 6>::zeros();
        slopes.fixed_view_mut::<3, 3>(3 * (1 - self.small), 0).fill_with_identity();
        for side in 0..2 {
            slopes
                .fixed_view_mut::<3, 3>(3 * side, 3)
                .copy_from(&(point.arms[self.small] / -self.lever).cross_matrix());
        }
        let opening = point.normal.transpose() * slopes.fixed_rows::<3>(3 * (1 - self.small)) * [1.0, -1.0][self.small];
        slopes.set_row(9, &opening);
        slopes
    }

    /// The slopes of a point's numbers. At a kink, they are those of the gentler side. The flags are those of its place, and of its gap.
    fn slopes(&self, point: &Point, is_literal: bool) -> (SMatrix<f64, 10, 6>, [DerivativeFlags; 2]) {
        let seen = self.numbers(point);
        let mut slopes = self.carried_slopes(point);
        let mut flags = [DerivativeFlags::NONE; 2];
        let offset = self.offset(&self.still, point.key, &seen);
        if offset.fixed_rows::<6>(0).norm() > SAME_POINT || offset.norm() > 0.01 * self.lever {
            return (slopes, [DerivativeFlags::NOT_COVERED; 2]);
        }
        for (coordinate, sides) in self.moved.iter().enumerate() {
            let [forth, back] =
                [0, 1].map(|side| self.offset(&sides[side], point.key, &(seen + offset)) / [NUDGE, -NUDGE][side]);
            let gentler = if forth.norm() < back.norm() { forth } else { back };
            if gentler.norm() > RACING && !is_literal {
                continue;
            } else if (forth - back).norm() <= KINK * gentler.norm().max(1.0).powi(2).min(1.0 / KINK.sqrt()) {
                slopes.set_column(coordinate, &((forth + back) * 0.5));
                continue;
            } else if gentler.norm() <= RACING {
                slopes.set_column(coordinate, &gentler);
            }
            flags[0].mode_change = true;
            flags[1].mode_change |= !(..=KINK).contains(&(forth[9] - back[9]).abs());
        }
        (slopes, flags)
    }
}

impl Differences {
    /// A sighting's point, for its two colliders at these poses.
    pub fn trace(&mut self, scene: &Scene, sighting: &Sighting, frames: &[Frame; 2], is_literal: bool) -> TracedPoint {
        let point = &sighting.point;
        let shapes = sighting.colliders.map(|collider| &scene.shapes[collider]);
        let has_corners = |shape: &Shape| {
            matches!(
                shape,
                Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Box { .. } | Shape::Hull(_) | Shape::Mesh(_)
            )
        };
        if let Some(own) = (0..2).find(|&own| has_corners(shapes[own]) && matches!(shapes[1 - own], Shape::Plane)) {
            return on_plane(point, own, shapes[own].padding(), &frames[own]);
        }

        let key = (sighting.colliders, frames.each_ref().map(Frame::value));
        let needed = point.gap.max(0.0) + MARGIN;
        let known =
            self.known.iter().rposition(|known| known.key == key && known.reach >= needed).unwrap_or_else(|| {
                self.known.push(Nudged::new(scene, key, needed + MARGIN, &mut self.narrow));
                self.known.len() - 1
            });
        let (slopes, flags) = self.known[known].slopes(point, is_literal);
        let Nudged { lever, small, .. } = self.known[known];

        // The smaller shape's displacement as the other sees it. The other's own turn then carries all along.
        let offset = frames[small].position - frames[1 - small].position;
        let carried = frames[1 - small].rotation.turn;
        let shift = offset.add_cross(carried, (-offset.value).into());
        let turn = (frames[small].rotation.turn - carried) * lever;
        let vector = |row: usize, scale: f64, value: Vector| {
            let block = |column: usize| -> Matrix3<f64> { slopes.fixed_view::<3, 3>(row, column) * scale };
            (shift.transformed(&block(0)) + turn.transformed(&block(3))).add_cross(carried, value.into()).at(value)
        };
        let opening = |column: usize| slopes.fixed_view::<1, 3>(9, column).transpose();
        TracedPoint {
            arms: [0, 1].map(|side| vector(3 * side, 1.0, point.arms[side])),
            normal: vector(6, 1.0 / lever, point.normal).flagged(flags[0]),
            gap: (shift.dot(opening(0)) + turn.dot(opening(3))).at(point.gap).flagged(flags[1]),
        }
    }
}
