//! The pairs of edges that traces have found, measured eight at a time as the exact test would.

use super::Glider;
use super::vertices::Footing;
use crate::lanes::{
    self, Chosen, Lane, Lanes, WIDTH, add, cross, dot, load, load_one, put, scale, scale_add, store, subtract,
};
use crate::shape::mesh::Sketch;
use crate::shape::mesh::features::{Features, Kind, PARALLEL};
use crate::tolerances::MARGIN;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

/// Edges that cross at a smaller sine have no normal in single precision. Their ends are as low, to a few nanometres.
const LEAST_SINE: f32 = 10.0 * PARALLEL as f32;

/// Eight edges: their directions in their own mesh's frame, and their points in the ground's.
#[derive(Default)]
struct Lines {
    along: Lanes,
    outward: Lanes,
    wings: [Lanes; 2],
    length: Lane,
    from: Lanes,
    insets: [Lanes; 2],
}

#[inline(always)]
pub(super) fn sketch<S: Simd>(
    simd: S,
    glider: &Glider<'_>,
    footings: &[Footing],
    crossings: &[[u32; 2]],
    sketches: &mut Vec<Sketch>,
) {
    let Glider { chart, ground, turns: [forth, back, world], .. } = glider;
    let [mut moving, mut fixed] = <[Lines; 2]>::default();
    for pairs in crossings.chunks(WIDTH) {
        for (lane, &[own, other]) in pairs.iter().enumerate() {
            let edges = [&chart.edges[own as usize], &ground.edges[other as usize]];
            for (lines, edge) in [(&mut moving, edges[0]), (&mut fixed, edges[1])] {
                put(&mut lines.along, lane, &edge.along);
                put(&mut lines.outward, lane, &edge.outward);
                put(&mut lines.wings[0], lane, &edge.wings[0]);
                put(&mut lines.wings[1], lane, &edge.wings[1]);
                lines.length[lane] = edge.length;
            }
            put(&mut moving.from, lane, &footings[edges[0].ends[0] as usize].point);
            put(&mut fixed.from, lane, &ground.vertices[edges[1].ends[0] as usize].point);
            for end in 0..2 {
                put(&mut moving.insets[end], lane, &footings[edges[0].ends[end] as usize].inset);
                put(&mut fixed.insets[end], lane, &ground.vertices[edges[1].ends[end] as usize].inward);
            }
        }

        // Out of the ground and into the glider, and within the cones of both edges.
        let along = forth.turn(simd, load(simd, &moving.along));
        let fixed_along = load(simd, &fixed.along);
        let across = cross(along, fixed_along);
        let size = dot(across, across).sqrt();
        let apart = subtract(load(simd, &fixed.outward), forth.turn(simd, load(simd, &moving.outward)));
        let normal = scale((f32x8::splat(simd, 1.0) / size).copysign(dot(apart, across)), across);
        let up = back.turn(simd, normal);
        let most = dot(normal, load(simd, &fixed.wings[0])).max(dot(normal, load(simd, &fixed.wings[1])));
        let least = dot(up, load(simd, &moving.wings[0])).min(dot(up, load(simd, &moving.wings[1])));
        let is_lowest = most.max(-least).simd_le(glider.slack)
            & size.simd_gt(load_one(simd, &moving.length) * load_one(simd, &fixed.length) * LEAST_SINE);

        // Where their inset lines cross, seen along that.
        let (from, fixed_from) = (load(simd, &moving.from), load(simd, &fixed.from));
        let (start, inward) = (load(simd, &moving.insets[0]), load(simd, &fixed.insets[0]));
        let own = subtract(load(simd, &moving.insets[1]), start);
        let other = add(fixed_along, subtract(load(simd, &fixed.insets[1]), inward));
        let offset = add(subtract(fixed_from, start), inward);
        let inverse = f32x8::splat(simd, 1.0) / dot(cross(own, other), normal);
        let (share, fixed_share) =
            (dot(cross(offset, other), normal) * inverse, dot(cross(offset, own), normal) * inverse);
        let crosses = share.min(fixed_share).simd_ge(0.0) & share.max(fixed_share).simd_le(1.0);

        let between = scale_add(-fixed_share, fixed_along, scale_add(share, along, subtract(from, fixed_from)));
        let gaps = dot(normal, between);
        let kept = is_lowest & crosses & gaps.simd_lt(MARGIN as f32) & gaps.simd_ge(glider.floor);
        let point = scale_add(share, along, subtract(from, lanes::splat(simd, glider.origin)));
        let normals = store(scale(f32x8::splat(simd, [1.0, -1.0][glider.own]), world.turn(simd, normal)));
        let arms = store(world.turn(simd, point));
        let gaps = gaps.to_array();
        for lane in Chosen(kept.to_bitmask() & ((1 << pairs.len()) - 1)) {
            let indices = [chart.edges[pairs[lane][0] as usize].index, ground.edges[pairs[lane][1] as usize].index];
            sketches.push(Sketch {
                features: Features { kind: Kind::Edges, moving: indices[glider.own], fixed: indices[1 - glider.own] },
                arm: lanes::get(&arms, lane),
                normal: lanes::get(&normals, lane),
                gap: gaps[lane],
            });
        }
    }
}
