//! What it takes to walk on a mesh, in single precision: each triangle's planes and neighbours, and its features.

pub(super) mod seeds;

use crate::bounds::Bounds;
use crate::lanes::{self, Lanes, WIDTH};
use crate::shape::mesh::{INSET, Polyhedron, repair};
use crate::{Pose, Vector};
use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use seeds::Seeds;
use std::hint::select_unpredictable;
use std::ops::Range;

/// In place of a triangle, an edge or a corner.
pub(super) const NONE: u32 = u32::MAX;
/// The most vertices of a cluster.
const CLUSTER: usize = 200;

/// A point or a direction, with a fourth lane to spare.
pub(super) type Quad = [f32; 4];

fn quad(vector: &Vector) -> Quad {
    [vector.x as f32, vector.y as f32, vector.z as f32, 0.0]
}

/// Four affine functions of a point, by the columns for x, y, z and 1.
#[derive(Clone, Debug)]
#[repr(C, align(16))]
pub(super) struct Affine([Quad; 4]);

impl Affine {
    pub fn of_pose(pose: &Pose) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| quad(&pose.rotation.matrix().column(axis).into()));
        Self([x, y, z, quad(&pose.translation.vector)])
    }

    #[inline(always)]
    fn add<S: Simd>(&self, vector: &Quad, sum: f32x4<S>) -> f32x4<S> {
        let simd = sum.simd;
        let [x, y, z, _] = &self.0;
        let sum = f32x4::load_array_ref(simd, z).mul_add(vector[2], sum);
        f32x4::load_array_ref(simd, x).mul_add(vector[0], f32x4::load_array_ref(simd, y).mul_add(vector[1], sum))
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, point: &Quad) -> f32x4<S> {
        self.add(point, f32x4::load_array_ref(simd, &self.0[3]))
    }

    /// How they change along a vector.
    #[inline(always)]
    pub fn along<S: Simd>(&self, simd: S, vector: &Quad) -> f32x4<S> {
        self.add(vector, f32x4::splat(simd, 0.0))
    }
}

/// A triangle.
#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub(super) struct Tile {
    /// How far a point is inside each side, and its height.
    pub planes: Affine,
    /// For each side: the triangle beyond, and its place among the chart's edges if it is convex. The fourth is none.
    pub next: [u32; 4],
    pub edges: [u32; 4],
}

impl Tile {
    /// `places` are those of the mesh's edges in the chart.
    fn new(mesh: &Polyhedron, triangle: usize, places: &[u32]) -> Self {
        let corners = mesh.corners(triangle);
        let normal = mesh.facets[triangle].normal;
        let inward = |side: usize| {
            normal.cross(&(corners[(side + 1) % 3] - corners[side])).try_normalize(0.0).unwrap_or_default()
        };
        let planes = [inward(0), inward(1), inward(2), normal];
        let entry = |column: usize, row: usize| {
            planes[row].get(column).copied().unwrap_or(-planes[row].dot(&corners[row % 3])) as f32
        };
        let edge = |half_edge: usize| {
            let owner = half_edge.min(mesh.twins[half_edge] as usize);
            let ends = repair::ends(&mesh.surface.triangles, owner);
            let slot = mesh.facets[owner / 3].edges.iter().position(|edge| edge.ends == ends);
            slot.map_or(NONE, |slot| places[owner / 3 * 3 + slot])
        };
        let sides = [0, 1, 2].map(|side| 3 * triangle + side);
        Self {
            planes: Affine([0, 1, 2, 3].map(|column| [0, 1, 2, 3].map(|row| entry(column, row)))),
            next: std::array::from_fn(|side| sides.get(side).map_or(NONE, |&own| mesh.twins[own] / 3)),
            edges: std::array::from_fn(|side| sides.get(side).map_or(NONE, |&own| edge(own))),
        }
    }

    #[inline(always)]
    pub fn normal(&self) -> [f32; 3] {
        let [x, y, z, _] = &self.planes.0;
        [x[3], y[3], z[3]]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Vertex {
    pub point: Quad,
    /// From there to its inset point.
    pub inward: Quad,
}

/// The corner at a vertex, if that is one.
#[derive(Clone, Debug)]
pub(super) struct Corner {
    pub index: u32,
    /// Its last eight.
    pub spokes: Lanes,
}

/// A convex edge.
#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub index: u32,
    pub ends: [u32; 2],
    pub length: f32,
    pub along: [f32; 3],
    pub outward: [f32; 3],
    pub wings: [[f32; 3]; 2],
}

/// Its vertices are ordered so that neighbours lie together, and its edges by their first ends.
#[derive(Clone, Debug)]
pub(in crate::shape::mesh) struct Chart {
    pub(super) tiles: Vec<Tile>,
    pub(super) vertices: Vec<Vertex>,
    pub(super) corners: Vec<Corner>,
    pub(super) clusters: Vec<(Range<usize>, Bounds)>,
    pub(super) edges: Vec<Edge>,
    pub(super) seeds: Seeds,
}

/// Halves `order[range]` until the parts are clusters.
fn cluster(mesh: &Polyhedron, order: &mut [u32], range: Range<usize>, clusters: &mut Vec<(Range<usize>, Bounds)>) {
    let around = |&vertex: &u32| Bounds::around(mesh.vertex(vertex), Vector::zeros());
    let bounds = order[range.clone()].iter().map(around).fold(Bounds::EMPTY, |all, own| all.union(&own));
    if range.len() <= CLUSTER {
        return clusters.push((range, bounds));
    }
    let axis = bounds.half().imax();
    let half = range.len() / 2;
    order[range.clone()].select_nth_unstable_by(half, |&a, &b| mesh.vertex(a)[axis].total_cmp(&mesh.vertex(b)[axis]));
    cluster(mesh, order, range.start..range.start + half, clusters);
    cluster(mesh, order, range.start + half..range.end, clusters);
}

impl Chart {
    /// `None` if its walls are too thin for a grid.
    pub fn new(mesh: &Polyhedron) -> Option<Self> {
        let seeds = Seeds::new(mesh, Seeds::cell_for(mesh)?);
        let count = mesh.surface.vertices.len();
        let (mut order, mut clusters): (Vec<u32>, _) = ((0..count as u32).collect(), Vec::new());
        cluster(mesh, &mut order, 0..count, &mut clusters);
        let mut ranks = vec![0; count];
        (0..).zip(&order).for_each(|(rank, &vertex)| ranks[vertex as usize] = rank);

        let mut corners = vec![Corner { index: NONE, spokes: Lanes::default() }; count];
        let mut edges = Vec::new();
        for (facet, first) in mesh.facets.iter().zip((0..).step_by(3)) {
            for (corner, index) in facet.corners.iter().zip(first..) {
                let own = &mut corners[ranks[corner.vertex as usize] as usize];
                own.index = index;
                (0..WIDTH)
                    .zip(corner.spokes.iter().rev())
                    .for_each(|(lane, spoke)| lanes::set(&mut own.spokes, lane, spoke));
            }
            for (edge, index) in facet.edges.iter().zip(first..) {
                let along = mesh.vertex(edge.ends[1]) - mesh.vertex(edge.ends[0]);
                edges.push(Edge {
                    index,
                    ends: edge.ends.map(|end| ranks[end as usize]),
                    length: along.norm() as f32,
                    along: lanes::single(&along),
                    outward: lanes::single(&edge.outward),
                    wings: edge.wings.each_ref().map(lanes::single),
                });
            }
        }
        edges.sort_unstable_by_key(|edge| edge.ends);
        let mut places = vec![NONE; 3 * mesh.facets.len()];
        (0..).zip(&edges).for_each(|(place, edge)| places[edge.index as usize] = place);
        let vertex = |&own: &u32| Vertex {
            point: quad(&mesh.vertex(own)),
            inward: quad(&(mesh.vertex_normals[own as usize] * -INSET)),
        };
        let tiles = (0..mesh.facets.len()).map(|triangle| Tile::new(mesh, triangle, &places)).collect();
        Some(Self { tiles, vertices: order.iter().map(vertex).collect(), corners, clusters, edges, seeds })
    }

    /// Of two triangles, the one that faces more along a direction.
    #[inline(always)]
    pub(super) fn facing<S: Simd>(&self, simd: S, [first, second]: [u32; 2], direction: &Quad) -> u32 {
        let planes = [&self.tiles[first as usize].planes, &self.tiles[second as usize].planes];
        select_unpredictable(planes[1].along(simd, direction)[3] > planes[0].along(simd, direction)[3], second, first)
    }
}
