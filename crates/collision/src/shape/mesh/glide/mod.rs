//! Two finely faceted surfaces that slide on each other, as threads do.
//!
//! Their trees are no help there, since everything is near something. So each vertex walks to the face under it, and each
//! edge is traced across the other surface from triangle to triangle. What is kept is where the gap is least among its
//! neighbours. Only the end pose is looked at, so this serves for motions that are too short to pass through a wall, and
//! gives up if anything ends deep.
//!
//! All walks advance in waves, a triangle each and without branches, so that none waits for the one before it.

mod chart;
mod crossings;
#[cfg(test)]
mod tests;
mod traces;
mod vertices;

pub(super) use chart::Chart;

use super::features::Sweep;
use super::wide::Placement;
use super::{Polyhedron, Sketch};
use crate::tolerances::MARGIN;
use crate::{Pose, Vector, lanes};
use chart::{Affine, Quad};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use traces::Traces;
use vertices::Landing;

/// The triangles that this many edges cross stay in the cache from wave to wave.
const EDGES_AT_ONCE: usize = 256;

/// A walk cannot tell what meets: something ends too deep, or a mesh has no chart.
pub(crate) struct Lost;

/// Working memory.
#[derive(Default)]
pub(crate) struct Glide {
    landing: Landing,
    traces: Traces,
}

/// One mesh at the end of the motion, as the other, the ground, sees it.
struct Glider<'a> {
    own: usize,
    chart: &'a Chart,
    ground: &'a Chart,
    ground_mesh: &'a Polyhedron,
    pose: &'a Pose,
    placement: Affine,
    /// The turns into the ground's frame, back from that, and from that into the world.
    turns: [Placement; 3],
    /// The first mesh's origin.
    origin: [f32; 3],
    floor: f32,
    /// How far (rad) the two may tilt before they are searched again. A feature is kept if that could make it the lowest.
    slack: f32,
}

impl Glide {
    /// Appends the features that face each other at the end.
    pub fn sketch(&mut self, sweep: &Sweep<'_>, sketches: &mut Vec<Sketch>) -> Result<(), Lost> {
        let charts = [sweep.meshes[0].chart().ok_or(Lost)?, sweep.meshes[1].chart().ok_or(Lost)?];
        let traced = usize::from(charts[1].edges.len() < charts[0].edges.len());
        let [glider, other] = [traced, 1 - traced].map(|own| Glider::new(sweep, charts, own));
        let Self { landing, traces } = self;
        for (own, needs_all) in [(&other, false), (&glider, true)] {
            let reach = own.ground_mesh.bounds.swept(&Vector::zeros(), MARGIN);
            for (vertices, bounds) in &own.chart.clusters {
                if needs_all || bounds.transformed(own.pose).overlaps(&reach) {
                    dispatch!(Level::new(), simd => {
                        landing.land(simd, own, vertices.clone())?;
                        landing.sketch_corners(simd, own, sketches)
                    })?;
                }
            }
        }
        for (first, edges) in (0..).step_by(EDGES_AT_ONCE).zip(glider.chart.edges.chunks(EDGES_AT_ONCE)) {
            dispatch!(Level::new(), simd => traces.trace(simd, &glider, first, edges, &landing.footings))?;
            dispatch!(Level::new(), simd => crossings::sketch(simd, &glider, &landing.footings, &traces.crossings, sketches));
        }
        Ok(())
    }
}

impl<'a> Glider<'a> {
    fn new(sweep: &'a Sweep<'a>, charts: [&'a Chart; 2], own: usize) -> Self {
        let pose = &sweep.relative[own][1];
        Self {
            own,
            chart: charts[own],
            ground: charts[1 - own],
            ground_mesh: sweep.meshes[1 - own],
            pose,
            placement: Affine::of_pose(pose),
            turns: [pose, &sweep.relative[1 - own][1], &sweep.poses[1 - own][1]].map(Placement::new),
            origin: if own == 0 { lanes::single(&pose.translation.vector) } else { [0.0; 3] },
            floor: -sweep.depth_limit as f32,
            slack: (MARGIN / sweep.meshes[0].radius.min(sweep.meshes[1].radius)) as f32,
        }
    }

    /// For a point that seems deep. It may only be behind the far side of a thin wall.
    #[cold]
    fn check_depth(&self, [x, y, z, _]: Quad) -> Result<(), Lost> {
        let distance = self.ground_mesh.sample(&Vector::new(x.into(), y.into(), z.into())).distance;
        if distance < f64::from(self.floor) { Err(Lost) } else { Ok(()) }
    }
}

/// The place and the value of the least of the first three lanes.
#[inline(always)]
fn least_of_three<S: Simd>(values: f32x4<S>) -> (usize, f32) {
    let values = values.max(f32x4::load_array(values.simd, [f32::MIN, f32::MIN, f32::MIN, f32::INFINITY]));
    let least = values.reduce_min();
    ((values.simd_eq(least).to_bitmask() | 8).trailing_zeros() as usize % 4, least)
}

/// As `retain`, without a branch. Where it writes depends on `is_kept`, so that should only look up what is known.
#[inline(always)]
fn keep(list: &mut Vec<u32>, is_kept: impl Fn(u32) -> bool) {
    let mut count = 0;
    for index in 0..list.len() {
        let item = list[index];
        list[count] = item;
        count += usize::from(is_kept(item));
    }
    list.truncate(count);
}
