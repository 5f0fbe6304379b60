//! Sifting corners against faces.

use super::{Row, Sorter, View};
use crate::Vector;
use crate::lanes::{self, Chosen, Lanes, WIDTH, dot, load, spread, store};
use crate::shape::mesh::Polyhedron;
use crate::shape::mesh::faces::FaceLanes;
use crate::shape::mesh::features::{CREASE_DEPTH, Features, Kind};
use crate::shape::mesh::wide::WideTree;
use crate::tolerances::MARGIN;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

/// A bound on the rounding of a cosine.
const COSINE_ERROR: f32 = 1e-5;

#[derive(Clone, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct CornerLanes {
    vertex: Lanes,
    inset: Lanes,
    /// For each corner, its last eight spokes.
    spokes: [Lanes; WIDTH],
    has_more_spokes: [bool; WIDTH],
}

impl CornerLanes {
    pub fn fill(&mut self, lane: usize, mesh: &Polyhedron, index: usize, center: &Vector) {
        let corner = mesh.corner(index);
        lanes::set(&mut self.vertex, lane, &(mesh.vertex(corner.vertex) - center));
        lanes::set(&mut self.inset, lane, &(mesh.inset_vertex(corner.vertex) - center));
        for (slot, spoke) in corner.spokes.iter().rev().take(WIDTH).enumerate() {
            lanes::set(&mut self.spokes[lane], slot, spoke);
        }
        self.has_more_spokes[lane] = corner.spokes.len() > WIDTH;
    }
}

#[inline(always)]
pub(super) fn sift<S: Simd>(
    simd: S,
    view: &View<'_>,
    trees: (&WideTree<CornerLanes>, &WideTree<FaceLanes>),
    groups: &[[u32; 2]],
    sorter: &mut Sorter<'_>,
) {
    let kind = if view.own == 0 { Kind::FirstCorner } else { Kind::SecondCorner };
    for places in groups {
        let ((moving, ..), (fixed, branch, box_lane)) = (trees.0.group(places[0]), trees.1.group(places[1]));
        let meeting = view.meeting(moving, fixed);
        let corners = &moving.features;
        let faces = &fixed.features;
        let [from, to] = &meeting.motion;
        let error = meeting.error;
        let (vertex, inset) = (load(simd, &corners.vertex), load(simd, &corners.inset));
        let path = [from.place(simd, vertex), to.place(simd, vertex)];
        let rows = moving.filled & view.reach_box(simd, path, branch, box_lane);
        if rows == 0 {
            continue;
        }
        let path = [store(path[0]), store(path[1])];
        let inset = [store(from.place(simd, inset)), store(to.place(simd, inset))];
        let normal = load(simd, &faces.face.normal);
        let inward = store(view.nearness.motions[1][0].turn(simd, normal));
        let margin = MARGIN as f32;
        let floor = -view.depth_limit;
        for corner in Chosen(rows) {
            let position = spread(simd, &path[1], corner);
            let start = faces.face.height(simd, spread(simd, &path[0], corner));
            let end = faces.face.height(simd, position);
            // How far inside the face the corner is at the start, at the end, and at best on the way.
            let mut inside = [f32x8::splat(simd, f32::MAX); 3];
            for side in &faces.sides {
                let (first, last) = (
                    side.height(simd, spread(simd, &inset[0], corner)),
                    side.height(simd, spread(simd, &inset[1], corner)),
                );
                inside = [inside[0].min(first), inside[1].min(last), inside[2].min(first.max(last))];
            }
            let is_near = start.min(end).simd_lt(margin + error) & start.max(end).simd_ge(floor - error);
            let in_crease = end.simd_lt(error - CREASE_DEPTH as f32) & inside[1].simd_ge(end - 2.0 * error);
            let near = (is_near & (inside[2].simd_ge(-error) | in_crease)).to_bitmask() & fixed.filled;
            if near == 0 {
                continue;
            }
            let (mut opposed, mut surely_opposed) = (0, 0);
            for face in Chosen(near) {
                let cosines = dot(load(simd, &corners.spokes[corner]), spread(simd, &inward, face));
                opposed |= u64::from(cosines.simd_ge(-view.slack - COSINE_ERROR).all_true()) << face;
                surely_opposed |= u64::from(cosines.simd_ge(-view.slack + COSINE_ERROR).all_true()) << face;
            }
            if corners.has_more_spokes[corner] {
                surely_opposed = 0;
            }
            let swept = opposed & start.simd_ge(floor - error).to_bitmask();
            let row = Row {
                swept,
                deep: swept & (end.simd_lt(floor + error) | (in_crease & inside[1].simd_lt(error))).to_bitmask(),
                facing: [
                    swept & inside[0].simd_ge(-error).to_bitmask(),
                    (swept | opposed & end.simd_ge(floor - error).to_bitmask())
                        & (end.simd_lt(margin + error) & inside[1].simd_ge(-error)).to_bitmask(),
                ],
                sure: [
                    surely_opposed & (start.simd_gt(floor + error) & inside[0].simd_gt(error)).to_bitmask(),
                    surely_opposed
                        & (end.simd_lt(margin - error) & end.simd_gt(floor + error) & inside[1].simd_gt(error))
                            .to_bitmask(),
                ],
                gaps: [start, end],
                position,
                normal,
            };
            sorter.sort(
                &row,
                view,
                &meeting,
                Features { kind, moving: moving.indices[corner], fixed: 0 },
                &fixed.indices,
            );
        }
    }
}
