//! Two finely faceted surfaces that slide on each other, as threads do.
//!
//! Their trees are no help there, since everything is near something. So each corner finds the face under it by a walk,
//! and each edge is traced across the other surface from triangle to triangle. Only the end pose is looked at, so this
//! serves for motions that are too short to pass through a wall, and gives up if anything ends deep.

use super::chart::{Chart, Footing, NONE, Single, least_of_three};
use super::features::{Features, Kind, Sweep};
use super::{Sketch, TriangleMesh};
use crate::MARGIN;
use nalgebra::{Matrix3, Vector4};

/// An edge is traced across at most this many triangles at a stretch.
const MAX_CROSSINGS: usize = 256;

/// One mesh at the end of the motion, as the other sees it.
struct Glider<'a> {
    own: usize,
    chart: &'a Chart,
    other: (&'a TriangleMesh, &'a Chart),
    rotation: Matrix3<f32>,
    shift: Single,
    /// The other's axes in the world, and the first mesh's origin in the other's frame.
    world: Matrix3<f32>,
    origin: Single,
    floor: f32,
}

/// Something ends too deep for a walk to tell how it got there.
pub(crate) struct EndsDeep;

/// Each vertex of the mesh whose edges are traced: where it is, and what it stands on.
#[derive(Default)]
pub(crate) struct Glide(Vec<(Single, Footing)>);

impl Glide {
    /// Appends the features that face each other at the end. Of those along one edge, it keeps the deepest.
    pub fn sketch(&mut self, sweep: &Sweep<'_>, sketches: &mut Vec<Sketch>) -> Result<(), EndsDeep> {
        let charts = sweep.meshes.map(TriangleMesh::chart);
        let tracer = usize::from(charts[1].edges.len() < charts[0].edges.len());
        let [glider, other] = [tracer, 1 - tracer].map(|own| Glider::new(sweep, charts, own));
        for &[corner, vertex] in &other.chart.corners {
            other.corner(corner, other.land(vertex as usize), sketches)?;
        }
        self.0.clear();
        self.0.extend((0..glider.chart.vertices.len()).map(|vertex| glider.land(vertex)));
        for &[corner, vertex] in &glider.chart.corners {
            glider.corner(corner, self.0[vertex as usize], sketches)?;
        }
        for &[edge, from, to] in &glider.chart.edges {
            glider.edge([edge, from, to], [from, to].map(|end| self.0[end as usize]), sketches)?;
        }
        Ok(())
    }
}

impl<'a> Glider<'a> {
    fn new(sweep: &Sweep<'a>, charts: [&'a Chart; 2], own: usize) -> Self {
        let pose = &sweep.relative[own][1];
        let shift = pose.translation.vector.cast();
        Self {
            own,
            chart: charts[own],
            other: (sweep.meshes[1 - own], charts[1 - own]),
            rotation: pose.rotation.matrix().cast(),
            shift,
            world: sweep.poses[1 - own][1].rotation.matrix().cast(),
            origin: if own == 0 { shift } else { Single::zeros() },
            floor: -sweep.depth_limit as f32,
        }
    }

    #[inline(always)]
    fn land(&self, vertex: usize) -> (Single, Footing) {
        let [position, normal] = &self.chart.vertices[vertex];
        let point = self.rotation * position + self.shift;
        (point, self.other.1.find(&point, || self.rotation * normal))
    }

    /// For a point that seems deep. It may only be behind the far side of a thin wall.
    #[cold]
    fn check_depth(&self, point: &Single) -> Result<(), EndsDeep> {
        if self.other.0.sample(&point.cast()).distance < f64::from(self.floor) { Err(EndsDeep) } else { Ok(()) }
    }

    #[inline(always)]
    fn sketch(&self, features: Features, point: &Single, triangle: u32, gap: f32) -> Sketch {
        let normal = self.world * self.other.1.tiles[triangle as usize].normal() * [1.0, -1.0][self.own];
        Sketch { features, arm: (self.world * (point - self.origin)).into(), normal: normal.into(), gap }
    }

    #[inline(always)]
    fn corner(
        &self,
        corner: u32,
        (point, footing): (Single, Footing),
        sketches: &mut Vec<Sketch>,
    ) -> Result<(), EndsDeep> {
        match footing {
            Footing::Inside => self.check_depth(&point)?,
            Footing::Over(_, height) if height < self.floor => self.check_depth(&point)?,
            Footing::Over(triangle, height) if height < MARGIN as f32 => {
                let kind = [Kind::FirstCorner, Kind::SecondCorner][self.own];
                sketches.push(self.sketch(
                    Features { kind, moving: corner, fixed: triangle },
                    &point,
                    triangle,
                    height,
                ));
            }
            _ => {}
        }
        Ok(())
    }

    /// Where the edge is near the other surface it is traced, and elsewhere it goes on a cell at a time.
    #[inline(always)]
    fn edge(
        &self,
        [edge, first, last]: [u32; 3],
        ends: [(Single, Footing); 2],
        sketches: &mut Vec<Sketch>,
    ) -> Result<(), EndsDeep> {
        let (chart, from, along) = (self.other.1, ends[0].0, ends[1].0 - ends[0].0);
        let stride = chart.cell() / along.norm();
        let (mut share, mut footing) = (0.0, ends[0].1);
        // The least height at a convex edge, and there the share, the triangle and that edge.
        let mut deepest = (MARGIN as f32, 0.0, NONE, NONE);
        loop {
            match footing {
                Footing::Inside => self.check_depth(&(from + along * share))?,
                Footing::Outside => {}
                Footing::Over(triangle, _) | Footing::Beside(triangle) => {
                    share = self.trace(triangle, [from, along], share, &mut deepest)?
                }
            }
            if share + 0.5 * stride >= 1.0 {
                break;
            }
            // Whatever is near between two looks gives a seed to one of them, so it starts half a stride back.
            let ahead = from + along * (share + stride).min(1.0);
            let normal =
                || self.rotation * (self.chart.vertices[first as usize][1] + self.chart.vertices[last as usize][1]);
            (share, footing) = match chart.find(&ahead, normal) {
                Footing::Over(triangle, _) | Footing::Beside(triangle) => {
                    (share + 0.5 * stride, chart.walk(triangle, &(from + along * (share + 0.5 * stride))))
                }
                far => (share + stride, far),
            };
        }
        let (gap, share, triangle, other) = deepest;
        if other != NONE {
            let (moving, fixed) = if self.own == 0 { (edge, other) } else { (other, edge) };
            sketches.push(self.sketch(
                Features { kind: Kind::Edges, moving, fixed },
                &(from + along * share),
                triangle,
                gap,
            ));
        }
        Ok(())
    }

    /// Follows a line over the triangles from the share `start` on, and returns the share up to which it has.
    #[inline(always)]
    fn trace(
        &self,
        mut triangle: u32,
        [from, along]: [Single; 2],
        start: f32,
        deepest: &mut (f32, f32, u32, u32),
    ) -> Result<f32, EndsDeep> {
        let (chart, mut previous, mut reached) = (self.other.1, NONE, start);
        for _ in 0..MAX_CROSSINGS {
            let tile = &chart.tiles[triangle as usize];
            let (measures, rates) = (tile.measure(&from), tile.rates(&along));
            let leaves = |side: usize| side < 3 && rates[side] < 0.0 && tile.next[side] != previous;
            let exits = measures.component_div(&-rates);
            let (side, share) =
                least_of_three(&Vector4::from_fn(|side, _| if leaves(side) { exits[side] } else { f32::INFINITY }));
            if share >= 1.0 {
                return Ok(1.0);
            }
            let (there, height) = (measures + rates * share, measures.w + rates.w * share);
            let is_on_side = there[(side + 1) % 3].min(there[(side + 2) % 3]) >= -(MARGIN as f32);
            if height.abs() > chart.cell() || share < start - chart.cell() / along.norm() {
                break;
            } else if share >= 0.0 && is_on_side && height < self.floor {
                self.check_depth(&(from + along * share))?;
                return Ok(reached.max(share));
            } else if share >= 0.0 && is_on_side && height < deepest.0 && tile.edges[side] != NONE {
                *deepest = (height, share, triangle, tile.edges[side]);
            }
            (previous, triangle, reached) = (triangle, tile.next[side], reached.max(share));
        }
        Ok(reached)
    }
}
