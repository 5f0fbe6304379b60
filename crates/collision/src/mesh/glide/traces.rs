//! Each edge's way across the other surface, and where on it the edge is lowest.

use super::chart::NONE;
use super::seeds::INSIDE;
use super::vertices::{Footing, MAX_STRIDES};
use super::{Glider, Lost, least_of_three};
use crate::MARGIN;
use crate::mesh::INSET;
use fearless_simd::{f32x4, prelude::*, u32x4};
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
    /// Lists the crossings.
    #[inline(always)]
    pub fn trace<S: Simd>(&mut self, simd: S, glider: &Glider<'_>, footings: &[Footing]) -> Result<(), Lost> {
        let Self { all, going, outcomes, crossings } = self;
        all.resize(all.len().max(glider.chart.edges.len()), Trace::default());
        going.clear();
        crossings.clear();
        for ((edge, own), trace) in (0..).zip(&glider.chart.edges).zip(&mut *all) {
            let (from, to) = (&footings[own.ends[0] as usize], &footings[own.ends[1] as usize]);
            let along = f32x4::load_array_ref(simd, &to.inset) - f32x4::load_array_ref(simd, &from.inset);
            let span = f32x4::load_array_ref(simd, &to.point) - f32x4::load_array_ref(simd, &from.point);
            *trace = Trace {
                from: from.inset,
                along: along.to_array(),
                span: span.to_array(),
                edge,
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
            for (&edge, outcome) in going.iter().zip(&mut *outcomes) {
                *outcome = all[edge as usize].advance(simd, glider);
            }
            let (mut kept, mut crossed) = (0, crossings.len());
            crossings.resize(crossed + going.len(), [0; 2]);
            for (index, outcome) in outcomes.iter().enumerate() {
                let edge = going[index];
                (crossings[crossed], going[kept]) = ([edge, outcome.lowest], edge);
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

impl Trace {
    /// Takes it across one triangle.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, glider: &Glider<'_>) -> Outcome {
        let (tile, cell) = (&glider.ground.tiles[self.triangle as usize], glider.ground.seeds.cell);
        let (measures, rates) = (tile.planes.at(simd, &self.from), tile.planes.along(simd, &self.along));
        let (rise, length) = (tile.planes.along(simd, &self.span)[3], self.span[3]);
        let leaves = rates.simd_lt(0.0) & !u32x4::load_array_ref(simd, &tile.next).simd_eq(self.previous);
        let (side, share) = least_of_three(leaves.select(-measures / rates, f32x4::splat(simd, f32::MAX)));
        let there = rates.mul_add(share, measures);
        let (height, is_on_side) = (there[3], (share >= 0.0) & (there.simd_ge(-NEAR).to_bitmask() & 7 == 7));
        let is_far = (height.abs() > cell) | ((self.reached - share) * length > cell);
        let is_deep = is_on_side & (height < glider.floor);
        let level = glider.slack * length;
        let lowest = select_unpredictable(rise > -level, self.met, NONE);
        (self.previous, self.triangle) = (self.triangle, tile.next[side]);
        self.met = select_unpredictable(is_on_side & (height < NEAR) & (rise < level), tile.edges[side], NONE);
        self.reached = select_unpredictable(!is_far & (share > self.reached), share, self.reached);
        self.previous = select_unpredictable(is_deep, INSIDE, self.previous);
        Outcome { lowest, goes_on: share < 1.0, has_strayed: (share < 1.0) & (is_far | is_deep) }
    }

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
