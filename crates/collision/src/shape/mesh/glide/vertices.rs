//! Each vertex's walk to the triangle under it, and the corners that are lowest there.

use super::chart::seeds::INSIDE;
use super::chart::{Chart, NONE, Quad};
use super::{Glider, Lost, keep, least_of_three};
use crate::lanes::{self, Lanes, WIDTH, dot, load, store, subtract};
use crate::shape::mesh::Sketch;
use crate::shape::mesh::features::{Features, Kind};
use crate::tolerances::MARGIN;
use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use std::hint::select_unpredictable;
use std::ops::Range;

/// The most triangles that a vertex walks over.
pub(super) const MAX_STRIDES: usize = 32;

/// A vertex in the ground's frame, and the triangle that it is over or beside.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct Footing {
    pub point: Quad,
    /// As in the exact test, this tells what it faces.
    pub inset: Quad,
    pub triangle: u32,
    pub previous: u32,
    pub is_over: bool,
}

impl Footing {
    /// Across the side that it is furthest beyond.
    #[inline(always)]
    pub fn stride<S: Simd>(&mut self, simd: S, ground: &Chart) {
        let tile = &ground.tiles[self.triangle as usize];
        let (side, inside) = least_of_three(tile.planes.at(simd, &self.inset));
        let goes_on = (inside < 0.0) & (tile.next[side] != self.previous);
        (self.previous, self.is_over) = (self.triangle, inside >= 0.0);
        self.triangle = select_unpredictable(goes_on, tile.next[side], self.triangle);
    }

    #[inline(always)]
    pub fn has_arrived(&self) -> bool {
        self.triangle == self.previous
    }
}

#[derive(Default)]
pub(super) struct Landing {
    /// By vertex.
    pub footings: Vec<Footing>,
    /// The vertices that are near the ground, and those that still walk.
    near: Vec<u32>,
    walkers: Vec<u32>,
}

impl Landing {
    /// Finds the footings of some vertices.
    #[inline(always)]
    pub fn land<S: Simd>(&mut self, simd: S, glider: &Glider<'_>, vertices: Range<usize>) -> Result<(), Lost> {
        let (Self { footings, near, walkers }, Glider { chart, ground, placement, .. }) = (self, glider);
        footings.resize(footings.len().max(chart.vertices.len()), Footing::default());
        for (footing, vertex) in footings[vertices.clone()].iter_mut().zip(&chart.vertices[vertices.clone()]) {
            let (point, inward) = (placement.at(simd, &vertex.point), placement.along(simd, &vertex.inward));
            let inset = (point + inward).to_array();
            let point = point.to_array();
            let [triangle, previous] = ground.seeds.at(&point);
            *footing = Footing { point, inset, triangle, previous, is_over: false };
        }
        near.clear();
        near.extend(vertices.start as u32..vertices.end as u32);
        keep(near, |vertex| footings[vertex as usize].triangle != NONE);
        for &vertex in &*near {
            let footing = &mut footings[vertex as usize];
            if footing.triangle == INSIDE {
                glider.check_depth(footing.point)?;
                continue;
            }
            let inward = f32x4::load_array_ref(simd, &footing.inset) - f32x4::load_array_ref(simd, &footing.point);
            footing.triangle = ground.facing(simd, [footing.triangle, footing.previous], &inward.to_array());
            footing.previous = NONE;
        }
        keep(near, |vertex| footings[vertex as usize].triangle != INSIDE);
        walkers.clone_from(near);
        for _ in 0..MAX_STRIDES {
            if walkers.is_empty() {
                break;
            }
            for &vertex in &*walkers {
                footings[vertex as usize].stride(simd, ground);
            }
            keep(walkers, |vertex| !footings[vertex as usize].has_arrived());
        }
        Ok(())
    }

    #[inline(always)]
    pub fn sketch_corners<S: Simd>(
        &mut self,
        simd: S,
        glider: &Glider<'_>,
        sketches: &mut Vec<Sketch>,
    ) -> Result<(), Lost> {
        let Self { footings, near, .. } = self;
        let [_, back, world] = &glider.turns;
        let (kind, sign) = [(Kind::FirstCorner, 1.0), (Kind::SecondCorner, -1.0)][glider.own];
        for vertices in near.chunks(WIDTH) {
            let mut points = Lanes::default();
            let mut normals = Lanes::default();
            let mut gaps = [0.0; WIDTH];
            let mut low = 0;
            for (lane, &vertex) in vertices.iter().enumerate() {
                let footing = &footings[vertex as usize];
                let tile = &glider.ground.tiles[footing.triangle as usize];
                lanes::put(&mut points, lane, &footing.point);
                lanes::put(&mut normals, lane, &tile.normal());
                gaps[lane] = tile.planes.at(simd, &footing.point)[3];
                low |= u64::from(footing.is_over & (gaps[lane] < MARGIN as f32)) << lane;
            }
            let ups = store(back.turn(simd, load(simd, &normals)));
            let arms = store(world.turn(simd, subtract(load(simd, &points), lanes::splat(simd, glider.origin))));
            let normals = store(lanes::scale(SimdBase::splat(simd, sign), world.turn(simd, load(simd, &normals))));
            for lane in lanes::Chosen(low) {
                let corner = &glider.chart.corners[vertices[lane] as usize];
                let footing = &footings[vertices[lane] as usize];
                let rises = dot(load(simd, &corner.spokes), lanes::spread(simd, &ups, lane));
                if gaps[lane] < glider.floor {
                    glider.check_depth(footing.point)?;
                } else if rises.simd_ge(-glider.slack).all_true() & (corner.index != NONE) {
                    sketches.push(Sketch {
                        features: Features { kind, moving: corner.index, fixed: footing.triangle },
                        arm: lanes::get(&arms, lane),
                        normal: lanes::get(&normals, lane),
                        gap: gaps[lane],
                    });
                }
            }
        }
        Ok(())
    }
}
