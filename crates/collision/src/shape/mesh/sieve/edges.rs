//! Sifting edges against edges.

use super::{Row, Sorter, View};
use crate::Vector;
use crate::lanes::{self, Chosen, Lane, Lanes, Wide, add, cross, dot, load, load_one, scale, spread, store, subtract};
use crate::shape::mesh::features::{Features, Kind, PARALLEL};
use crate::shape::mesh::wide::{Placement, WideTree};
use crate::shape::mesh::{INSET, Polyhedron};
use crate::tolerances::MARGIN;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

/// Edges that cross at a smaller sine are left to the exact test.
const SURE_SINE: f32 = 0.01;
/// A bound (rad) on the rounding of the normal of two edges, down to the least sine.
const NORMAL_ERROR: f32 = 3e-3;

#[derive(Clone, Debug, Default)]
#[repr(C, align(32))]
struct Lines {
    from: Lanes,
    along: Lanes,
    inset_from: Lanes,
    inset_along: Lanes,
    outward: Lanes,
    wings: [Lanes; 2],
}

#[derive(Clone, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct EdgeLanes {
    lines: Lines,
    length: Lane,
    cone_radius: Lane,
}

impl EdgeLanes {
    pub fn fill(&mut self, lane: usize, mesh: &Polyhedron, index: usize, center: &Vector) {
        let edge = mesh.edge(index);
        let lines = &mut self.lines;
        let (ends, inset) = (edge.ends.map(|end| mesh.vertex(end)), edge.ends.map(|end| mesh.inset_vertex(end)));
        lanes::set(&mut lines.from, lane, &(ends[0] - center));
        lanes::set(&mut lines.along, lane, &(ends[1] - ends[0]));
        lanes::set(&mut lines.inset_from, lane, &(inset[0] - center));
        lanes::set(&mut lines.inset_along, lane, &(inset[1] - inset[0]));
        lanes::set(&mut lines.outward, lane, &edge.outward);
        (0..2).for_each(|side| lanes::set(&mut lines.wings[side], lane, &edge.wings[side]));
        self.length[lane] = (ends[1] - ends[0]).norm() as f32;
        self.cone_radius[lane] = (mesh.facets[index / 3].normal - edge.outward).norm() as f32;
    }
}

impl Lines {
    #[inline(always)]
    fn moved<S: Simd>(&self, simd: S, pose: &Placement) -> Self {
        Self {
            from: store(pose.place(simd, load(simd, &self.from))),
            along: store(pose.turn(simd, load(simd, &self.along))),
            inset_from: store(pose.place(simd, load(simd, &self.inset_from))),
            inset_along: store(pose.turn(simd, load(simd, &self.inset_along))),
            outward: store(pose.turn(simd, load(simd, &self.outward))),
            wings: [
                store(pose.turn(simd, load(simd, &self.wings[0]))),
                store(pose.turn(simd, load(simd, &self.wings[1]))),
            ],
        }
    }
}

/// One moving edge, at one time, against eight fixed ones.
#[derive(Clone, Copy)]
struct Crossing<'a> {
    moving: &'a Lines,
    edge: usize,
    fixed: &'a Lines,
}

/// Seen along a normal: how far each end of the moving edge lies to the left of the fixed one, times the
/// latter's length; and then the reverse.
type Sides<S> = [[f32x8<S>; 2]; 2];

impl Crossing<'_> {
    /// The unit normal, out of the fixed edge and into the moving one, and 1/|a × b|.
    #[inline(always)]
    fn normal<S: Simd>(self, simd: S) -> (Wide<S>, f32x8<S>) {
        let across = cross(spread(simd, &self.moving.along, self.edge), load(simd, &self.fixed.along));
        let apart = subtract(load(simd, &self.fixed.outward), spread(simd, &self.moving.outward, self.edge));
        let inverse = f32x8::splat(simd, 1.0) / dot(across, across).max(f32::MIN_POSITIVE).sqrt();
        (scale(inverse.copysign(dot(apart, across)), across), inverse)
    }

    /// The height of the moving edge's first end.
    #[inline(always)]
    fn gap<S: Simd>(self, simd: S, normal: Wide<S>) -> f32x8<S> {
        dot(normal, subtract(spread(simd, &self.moving.from, self.edge), load(simd, &self.fixed.from)))
    }

    #[inline(always)]
    fn sides<S: Simd>(self, simd: S, normal: Wide<S>) -> Sides<S> {
        let along = spread(simd, &self.moving.inset_along, self.edge);
        let fixed = load(simd, &self.fixed.inset_along);
        let offset = subtract(spread(simd, &self.moving.inset_from, self.edge), load(simd, &self.fixed.inset_from));
        let left = cross(normal, fixed);
        let own = dot(left, offset);
        let other = dot(cross(along, normal), offset);
        let change = dot(left, along);
        [[own, own + change], [other, other - change]]
    }

    /// How far a normal lies outside the cone of either edge.
    #[inline(always)]
    fn excess<S: Simd>(self, simd: S, normal: Wide<S>) -> f32x8<S> {
        let Self { moving, edge, fixed } = self;
        let most = dot(normal, load(simd, &fixed.wings[0])).max(dot(normal, load(simd, &fixed.wings[1])));
        let least =
            dot(normal, spread(simd, &moving.wings[0], edge)).min(dot(normal, spread(simd, &moving.wings[1], edge)));
        let own = dot(normal, spread(simd, &moving.outward, edge));
        let other = dot(normal, load(simd, &fixed.outward));
        most.max(own).max(-least.min(other))
    }
}

/// Positive if both lie on one side of zero, and then by how much.
#[inline(always)]
fn miss<S: Simd>([first, second]: [f32x8<S>; 2]) -> f32x8<S> {
    first.min(second).max(-first.max(second))
}

/// The same for all four.
#[inline(always)]
fn miss_both<S: Simd>([a, b]: [f32x8<S>; 2], [c, d]: [f32x8<S>; 2]) -> f32x8<S> {
    miss([a.min(b).min(c.min(d)), a.max(b).max(c.max(d))])
}

#[inline(always)]
pub(super) fn sift<S: Simd>(
    simd: S,
    view: &View<'_>,
    trees: [&WideTree<EdgeLanes>; 2],
    groups: &[[u32; 2]],
    sorter: &mut Sorter<'_>,
) {
    let margin = MARGIN as f32;
    let floor = -view.depth_limit;
    for places in groups {
        let ((moving, ..), (fixed, branch, box_lane)) = (trees[0].group(places[0]), trees[1].group(places[1]));
        let meeting = view.meeting(moving, fixed);
        let edges = &moving.features;
        let [before, after] = &meeting.motion;
        let (from, along) = (load(simd, &edges.lines.from), load(simd, &edges.lines.along));
        let (from, along) =
            ([before.place(simd, from), after.place(simd, from)], [before.turn(simd, along), after.turn(simd, along)]);
        let sum = add(before.turn(simd, load(simd, &edges.lines.outward)), spread(simd, &branch.cone_axis, box_lane));
        let width = load_one(simd, &edges.cone_radius) + (branch.cone_radius[box_lane] + view.nearness.slack);
        let rows = moving.filled
            & dot(sum, sum).simd_le(width * width).to_bitmask()
            & view.reach_box(
                simd,
                [from[0], from[1], add(from[0], along[0]), add(from[1], along[1])],
                branch,
                box_lane,
            );
        if rows == 0 {
            continue;
        }
        // The fixed edge's ends, seen from one that both turns and shifts, leave a straight line by this.
        let (turned, shifted) = (subtract(along[1], along[0]), subtract(from[1], from[0]));
        let curving = ((dot(turned, turned) * dot(shifted, shifted)).sqrt() * 0.3).to_array();
        let moved = [edges.lines.moved(simd, before), edges.lines.moved(simd, after)];
        let fixed_length = load_one(simd, &fixed.features.length);
        for edge in Chosen(rows) {
            let first = Crossing { moving: &moved[0], edge, fixed: &fixed.features.lines };
            let last = Crossing { moving: &moved[1], ..first };
            let product = fixed_length * edges.length[edge];
            let length = fixed_length.max(edges.length[edge]) + 2.0 * INSET as f32;

            let ((start_normal, start_inverse), (normal, inverse)) = (first.normal(simd), last.normal(simd));
            let (cosecant, end_cosecant) = (product * start_inverse, product * inverse);
            let (error, end_error) = (cosecant * meeting.error, end_cosecant * meeting.error);
            let (start, end) = (first.gap(simd, start_normal), last.gap(simd, normal));
            let lowest = last.gap(simd, start_normal) + dot(start_normal, spread(simd, &moved[1].along, edge)).min(0.0);
            let swept = start.simd_ge(-error + floor)
                & start.min(lowest).simd_lt(error + margin)
                & cosecant.simd_lt(1.01 / PARALLEL as f32);
            let ending = end.simd_lt(end_error + margin)
                & (swept | end.simd_ge(-end_error + floor))
                & end_cosecant.simd_lt(1.01 / PARALLEL as f32);
            if (ending | swept).to_bitmask() & fixed.filled == 0 {
                continue;
            }

            let (sides, later, end_sides) =
                (first.sides(simd, start_normal), last.sides(simd, start_normal), last.sides(simd, normal));
            let least_miss = miss_both(sides[0], later[0]).max(miss_both(sides[1], later[1]) - curving[edge]);
            let end_miss = miss(end_sides[0]).max(miss(end_sides[1]));
            let swept = swept & least_miss.simd_le(error * length);
            let ending = ending & end_miss.simd_le(end_error * length);
            if (ending | swept).to_bitmask() & fixed.filled == 0 {
                continue;
            }

            let (excess, end_excess) = (first.excess(simd, start_normal), last.excess(simd, normal));
            let wide = view.slack + NORMAL_ERROR;
            let narrow = view.slack - NORMAL_ERROR;
            let swept = (swept & excess.simd_le(wide)).to_bitmask() & fixed.filled;
            let ending = (ending & end_excess.simd_le(wide)).to_bitmask() & fixed.filled;
            let start_miss = miss(sides[0]).max(miss(sides[1]));
            let is_sure = start.simd_gt(error + floor)
                & start_miss.simd_lt(-error * length)
                & excess.simd_le(narrow)
                & cosecant.simd_lt(1.0 / SURE_SINE);
            let is_sure_at_end = end.simd_gt(end_error + floor)
                & end.simd_lt(-end_error + margin)
                & end_miss.simd_lt(-end_error * length)
                & end_excess.simd_le(narrow)
                & end_cosecant.simd_lt(1.0 / SURE_SINE);
            let share = end_sides[0][0] / (end_sides[0][0] - end_sides[0][1]);
            let row = Row {
                swept,
                deep: swept & lowest.simd_lt(error + floor).to_bitmask(),
                facing: [swept & start_miss.simd_le(error * length).to_bitmask(), ending],
                sure: [swept & is_sure.to_bitmask(), ending & is_sure_at_end.to_bitmask()],
                gaps: [start, end],
                position: lanes::scale_add(
                    share,
                    spread(simd, &moved[1].along, edge),
                    spread(simd, &moved[1].from, edge),
                ),
                normal,
            };
            let features = Features { kind: Kind::Edges, moving: moving.indices[edge], fixed: 0 };
            sorter.sort(&row, view, &meeting, features, &fixed.indices);
        }
    }
}
