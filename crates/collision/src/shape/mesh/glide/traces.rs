//! Each edge's way across the other surface, and where on it the edge is lowest.

use super::chart::seeds::INSIDE;
use super::chart::{Edge, NONE};
use super::vertices::{Footing, MAX_STRIDES};
use super::{Glider, Lost};
use crate::lanes::WIDTH;
use crate::shape::mesh::INSET;
use crate::tolerances::MARGIN;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, u32x4, u32x8};
use std::hint::select_unpredictable;

/// The most triangles that an edge is traced across.
const MAX_CROSSINGS: usize = 1024;
/// Heights are those of inset points. Up to this (m) they may be near.
const NEAR: f32 = (MARGIN + INSET) as f32;

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct Trace {
    /// It starts at `from`, and its inset ends differ by `along`.
    from: [f32; 4],
    along: [f32; 4],
    /// The same for its true ends, with its length in the last lane.
    span: [f32; 4],
    edge: u32,
    triangle: u32,
    previous: u32,
    /// The ground's convex edge that it has just gone down to, if that was near.
    met: u32,
    /// The share of its length up to which it is known.
    reached: f32,
}

/// Of the way across one triangle.
#[derive(Clone, Copy, Default)]
struct Outcome {
    /// The ground's edge by which it came, if it was lowest there.
    lowest: u32,
    goes_on: bool,
    has_strayed: bool,
}

#[derive(Default)]
pub(super) struct Traces {
    all: Vec<Trace>,
    /// Those that are on the surface, and what the latest wave did with each.
    going: Vec<u32>,
    outcomes: Vec<Outcome>,
    /// An edge of the glider, and one of the ground.
    pub crossings: Vec<[u32; 2]>,
}

impl Traces {
    /// Lists the crossings of some of the glider's edges, from its `first` on.
    #[inline(always)]
    pub fn trace<S: Simd>(
        &mut self,
        simd: S,
        glider: &Glider<'_>,
        first: u32,
        edges: &[Edge],
        footings: &[Footing],
    ) -> Result<(), Lost> {
        let Self { all, going, outcomes, crossings } = self;
        all.resize(all.len().max(edges.len()), Trace::default());
        going.clear();
        crossings.clear();
        for ((edge, own), trace) in (0..).zip(edges).zip(&mut *all) {
            let (from, to) = (&footings[own.ends[0] as usize], &footings[own.ends[1] as usize]);
            let along = f32x4::load_array_ref(simd, &to.inset) - f32x4::load_array_ref(simd, &from.inset);
            let span = f32x4::load_array_ref(simd, &to.point) - f32x4::load_array_ref(simd, &from.point);
            *trace = Trace {
                from: from.inset,
                along: along.to_array(),
                span: span.to_array(),
                edge: first + edge,
                triangle: from.triangle,
                previous: NONE,
                met: NONE,
                reached: 0.0,
            };
            trace.span[3] = own.length;
            if from.triangle < INSIDE || trace.resume(simd, glider, footings)? {
                going.push(edge);
            }
        }
        for _ in 0..MAX_CROSSINGS {
            if going.is_empty() {
                return Ok(());
            }
            outcomes.resize(going.len(), Default::default());
            for (edges, outcomes) in going.chunks(WIDTH).zip(outcomes.chunks_mut(WIDTH)) {
                advance(simd, glider, all, edges, outcomes);
            }
            let mut kept = 0;
            let mut crossed = crossings.len();
            crossings.resize(crossed + going.len(), [0; 2]);
            for (index, outcome) in outcomes.iter().enumerate() {
                let edge = going[index];
                (crossings[crossed], going[kept]) = ([first + edge, outcome.lowest], edge);
                crossed += usize::from(outcome.lowest != NONE);
                kept += usize::from(if outcome.has_strayed {
                    all[edge as usize].resume(simd, glider, footings)?
                } else {
                    outcome.goes_on
                });
            }
            going.truncate(kept);
            crossings.truncate(crossed);
        }
        Err(Lost)
    }
}

/// Eight sets of four values as four sets of eight.
#[inline(always)]
fn transpose<S: Simd>(simd: S, values: &[[f32; 4]; WIDTH]) -> [f32x8<S>; 4] {
    let mut pairs = [f32x8::splat(simd, 0.0); 4];
    for (pair, two) in pairs.iter_mut().zip(values.as_flattened().as_chunks().0) {
        *pair = f32x8::load_array_ref(simd, two);
    }
    let (first, second) = (pairs[0].deinterleave(pairs[1]), pairs[2].deinterleave(pairs[3]));
    let (even, odd) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
    [even.0, odd.0, even.1, odd.1]
}

/// Takes up to eight traces across one triangle each.
#[inline(always)]
fn advance<S: Simd>(simd: S, glider: &Glider<'_>, all: &mut [Trace], edges: &[u32], outcomes: &mut [Outcome]) {
    let tiles = &glider.ground.tiles[..];
    let cell = glider.ground.seeds.cell;
    let (mut measures, mut rates, mut others) = ([[0.0; 4]; WIDTH], [[0.0; 4]; WIDTH], [[0.0; 4]; WIDTH]);
    for (lane, &edge) in edges.iter().enumerate().take(WIDTH) {
        let trace = &all[edge as usize];
        let tile = &tiles[trace.triangle as usize];
        // It does not leave by the side that it came in by.
        let along = tile.planes.along(simd, &trace.along);
        let came = u32x4::load_array_ref(simd, &tile.next);
        let came = came.simd_eq(trace.previous) & u32x4::load_array(simd, [0, 0, 0, 1]).simd_eq(0);
        measures[lane] = tile.planes.at(simd, &trace.from).to_array();
        rates[lane] = came.select(along.abs(), along).to_array();
        others[lane] = [trace.span[3], trace.reached, 0.0, tile.planes.along(simd, &trace.span)[3]];
    }
    let (measures, rates, [length, reached, _, rise]) =
        (transpose(simd, &measures), transpose(simd, &rates), transpose(simd, &others));
    let mut share = f32x8::splat(simd, f32::MAX);
    let mut sides = u32x8::splat(simd, 3);
    for side in 0..3 {
        let exit = -measures[side] / rates[side];
        let is_first = rates[side].simd_lt(0.0) & exit.simd_lt(share);
        (share, sides) = (is_first.select(exit, share), is_first.select(u32x8::splat(simd, side as u32), sides));
    }
    let mut is_on_side = share.simd_ge(0.0);
    for side in 0..3 {
        is_on_side &= rates[side].mul_add(share, measures[side]).simd_ge(-NEAR);
    }
    let height = rates[3].mul_add(share, measures[3]);
    let level = length * glider.slack;
    let is_far = height.abs().simd_gt(cell) | ((reached - share) * length).simd_gt(cell);
    let is_deep = is_on_side & height.simd_lt(glider.floor);
    let meets =
        (is_on_side & height.simd_lt(NEAR) & rise.simd_lt(level)).select(sides, u32x8::splat(simd, 3)).to_array();
    let reached = is_far.select(reached, share.max(reached)).to_array();
    let sides = sides.to_array();
    let rises = rise.simd_gt(-level).to_bitmask();
    let goes_on = share.simd_lt(1.0).to_bitmask();
    let deep = is_deep.to_bitmask();
    let strayed = goes_on & (is_far.to_bitmask() | deep);
    for (lane, (&edge, outcome)) in edges.iter().zip(outcomes).enumerate().take(WIDTH) {
        let trace = &mut all[edge as usize];
        let bit = 1 << lane;
        let tile = &tiles[trace.triangle as usize];
        *outcome = Outcome {
            lowest: select_unpredictable(rises & bit != 0, trace.met, NONE),
            goes_on: goes_on & bit != 0,
            has_strayed: strayed & bit != 0,
        };
        trace.previous = select_unpredictable(deep & bit != 0, INSIDE, trace.triangle);
        (trace.triangle, trace.met) = (tile.next[sides[lane] as usize % 4], tile.edges[meets[lane] as usize % 4]);
        trace.reached = reached[lane];
    }
}

impl Trace {
    /// For one that is off the surface: goes on a cell at a time. Returns whether it has come near again.
    #[inline(always)]
    fn resume<S: Simd>(&mut self, simd: S, glider: &Glider<'_>, footings: &[Footing]) -> Result<bool, Lost> {
        let (from, along) = (f32x4::load_array_ref(simd, &self.from), f32x4::load_array_ref(simd, &self.along));
        if self.previous == INSIDE {
            glider.check_depth(along.mul_add(self.reached, from).to_array())?;
        }
        let mut inward = f32x4::splat(simd, 0.0);
        for end in glider.chart.edges[self.edge as usize].ends {
            let footing = &footings[end as usize];
            inward += f32x4::load_array_ref(simd, &footing.inset) - f32x4::load_array_ref(simd, &footing.point);
        }
        let half = 0.5 * glider.ground.seeds.cell / self.span[3];
        while self.reached + half < 1.0 {
            let ahead = along.mul_add((self.reached + 2.0 * half).min(1.0), from).to_array();
            match glider.ground.seeds.at(&ahead) {
                [NONE, _] => {}
                [INSIDE, _] => glider.check_depth(ahead)?,
                seeds => {
                    let triangle = glider.ground.facing(simd, seeds, &inward.to_array());
                    // Whatever is near between two looks gives a seed to one of them, so it starts halfway back.
                    self.reached += half;
                    let inset = along.mul_add(self.reached, from).to_array();
                    let mut footing = Footing { inset, triangle, previous: NONE, ..Footing::default() };
                    for _ in 0..MAX_STRIDES {
                        footing.stride(simd, glider.ground);
                        if footing.has_arrived() {
                            break;
                        }
                    }
                    (self.triangle, self.previous, self.met) = (footing.triangle, NONE, NONE);
                    return Ok(true);
                }
            }
            self.reached += 2.0 * half;
        }
        Ok(false)
    }
}
