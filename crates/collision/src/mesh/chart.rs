//! What it takes to walk on a mesh: each triangle's planes and neighbours, and a grid that says where to start.

use super::TriangleMesh;
use crate::Vector;
use crate::bounds::Bounds;
use nalgebra::{Vector3, Vector4};

pub(super) type Single = Vector3<f32>;

/// The most cells of a grid, at 8 bytes each.
const MAX_CELLS: f64 = 1.5e6;
/// A cell has seeds if its middle is within this many cells of the surface. A point that is within half a cell has one.
const SEED_RANGE: f64 = 1.4;
/// A cell's second seed is on another face than the first: their normals have a smaller cosine.
const OTHER_FACE: f64 = 0.3;
/// A walk to the triangle under a point gives up after this many.
const MAX_STRIDES: usize = 24;

/// In place of a triangle or an edge; and in place of a seed, in a cell outside.
pub(super) const NONE: u32 = u32::MAX;
/// In place of a seed, in a cell that is enclosed.
const INSIDE: u32 = u32::MAX - 1;

/// A triangle.
#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub(super) struct Tile {
    /// With x, y, z and 1: the first three lanes give how far a point is inside each side, and the last its height.
    columns: [Vector4<f32>; 4],
    /// For each side: the triangle beyond, and its index as an edge if it is convex.
    pub next: [u32; 3],
    pub edges: [u32; 3],
}

impl Tile {
    /// How those four change along a vector.
    #[inline(always)]
    pub fn rates(&self, vector: &Single) -> Vector4<f32> {
        self.columns[0] * vector.x + self.columns[1] * vector.y + self.columns[2] * vector.z
    }

    #[inline(always)]
    pub fn measure(&self, point: &Single) -> Vector4<f32> {
        self.rates(point) + self.columns[3]
    }

    #[inline(always)]
    pub fn normal(&self) -> Single {
        Single::new(self.columns[0].w, self.columns[1].w, self.columns[2].w)
    }
}

/// Where a walk to a point ended.
#[derive(Clone, Copy)]
pub(super) enum Footing {
    /// Well outside the mesh, or well inside.
    Outside,
    Inside,
    /// Over a triangle at some height; or beside it, if the nearest place is on its edge.
    Over(u32, f32),
    Beside(u32),
}

#[derive(Clone, Debug)]
pub(super) struct Chart {
    pub tiles: Vec<Tile>,
    /// Each vertex, and its normal.
    pub vertices: Vec<[Single; 2]>,
    /// The index and the vertex of each corner, and the index and the ends of each convex edge.
    pub corners: Vec<[u32; 2]>,
    pub edges: Vec<[u32; 3]>,
    grid: Grid,
    /// For each cell: the nearest triangle, and the nearest on another face, or that one again.
    seeds: Vec<[u32; 2]>,
}

#[derive(Clone, Debug)]
struct Grid {
    lower: Single,
    cell: f32,
    counts: [usize; 3],
}

impl Grid {
    #[inline(always)]
    fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.counts[1] + y) * self.counts[0] + x
    }

    #[inline(always)]
    fn cell_at(&self, point: &Single) -> [usize; 3] {
        let place = (point - self.lower) * (1.0 / self.cell);
        [0, 1, 2].map(|axis| (place[axis] as u32 as usize).min(self.counts[axis] - 1))
    }

    /// Calls `visit` with each cell near a triangle, and its squared distance.
    fn for_each_near(&self, mesh: &TriangleMesh, triangle: usize, mut visit: impl FnMut(usize, f32)) {
        let (corners, normal, range) =
            (mesh.corners(triangle), mesh.facets[triangle].normal, SEED_RANGE * f64::from(self.cell));
        let Bounds { lower, upper } = Bounds::of_points(&corners).swept(&Vector::zeros(), range);
        let [from, to] = [lower, upper].map(|end| self.cell_at(&end.cast()));
        for (z, y) in (from[2]..=to[2]).flat_map(|z| (from[1]..=to[1]).map(move |y| (z, y))) {
            for x in from[0]..=to[0] {
                let middle = (self.lower + Single::from([x, y, z].map(|own| own as f32 + 0.5)) * self.cell).cast();
                if normal.dot(&(middle - corners[0])).abs() <= range {
                    let squared = Some(mesh.squared_distance(triangle, &middle)).filter(|&own| own <= range * range);
                    squared.into_iter().for_each(|squared| visit(self.index([x, y, z]), squared as f32));
                }
            }
        }
    }

    fn seeds(&self, mesh: &TriangleMesh) -> Vec<[u32; 2]> {
        let mut seeds = vec![[INSIDE; 2]; self.counts.iter().product()];
        for rank in 0..2 {
            let mut nearest = vec![f32::INFINITY; seeds.len()];
            for (triangle, facet) in mesh.facets.iter().enumerate() {
                self.for_each_near(mesh, triangle, |cell, squared| {
                    let counts =
                        || rank == 0 || mesh.facets[seeds[cell][0] as usize].normal.dot(&facet.normal) < OTHER_FACE;
                    if squared < nearest[cell] && counts() {
                        nearest[cell] = squared;
                        seeds[cell][rank..].fill(triangle as u32);
                    }
                });
            }
        }
        // The grid's border is empty, so a flood from one corner reaches all that is outside.
        let (mut waiting, strides) = (vec![0_usize], [1, self.counts[0], self.counts[0] * self.counts[1]]);
        while let Some(cell) = waiting.pop() {
            for next in strides.into_iter().flat_map(|stride| [cell + stride, cell.wrapping_sub(stride)]) {
                if seeds.get(next) == Some(&[INSIDE; 2]) {
                    seeds[next] = [NONE; 2];
                    waiting.push(next);
                }
            }
        }
        seeds
    }
}

impl Chart {
    pub fn new(mesh: &TriangleMesh) -> Self {
        let longest = 2.0 * mesh.bounds.half().max();
        let count = |cell: f64| mesh.bounds.half().map(|half| (2.0 * half / cell).ceil() + 6.0);
        let cells = std::iter::successors(Some(mesh.thickness.min(longest)), |cell| Some(1.1 * cell));
        let cell = cells
            .take_while(|&cell| cell < longest)
            .find(|&cell| count(cell).product() <= MAX_CELLS)
            .unwrap_or(longest);
        let grid = Grid {
            lower: mesh.bounds.lower.add_scalar(-3.0 * cell).cast(),
            cell: cell as f32,
            counts: count(cell).map(|own| own as usize).into(),
        };

        let edge_index = |half_edge: usize| {
            let owner = half_edge.min(mesh.twins[half_edge] as usize);
            let ends = super::repair::ends(&mesh.surface.triangles, owner);
            let slot = mesh.facets[owner / 3].edges.iter().position(|edge| edge.ends == ends);
            slot.map_or(NONE, |slot| (owner / 3 * 3 + slot) as u32)
        };
        let tile = |triangle: usize| {
            let (corners, normal) = (mesh.corners(triangle), mesh.facets[triangle].normal);
            let inward = |side: usize| {
                normal.cross(&(corners[(side + 1) % 3] - corners[side])).try_normalize(0.0).unwrap_or_default()
            };
            let planes = [inward(0), inward(1), inward(2), normal];
            let entry = |column: usize, row: usize| {
                planes[row].get(column).copied().unwrap_or(-planes[row].dot(&corners[row % 3]))
            };
            Tile {
                columns: [0, 1, 2, 3].map(|column| Vector4::from_fn(|row, _| entry(column, row) as f32)),
                next: [0, 1, 2].map(|side| mesh.twins[3 * triangle + side] / 3),
                edges: [0, 1, 2].map(|side| edge_index(3 * triangle + side)),
            }
        };
        let facets = || mesh.facets.iter().zip((0..).step_by(3));
        let corners = facets()
            .flat_map(|(facet, first)| facet.corners.iter().zip(first..).map(|(own, index)| [index, own.vertex]));
        let edges = facets().flat_map(|(facet, first)| {
            facet.edges.iter().zip(first..).map(|(own, index)| [index, own.ends[0], own.ends[1]])
        });
        Self {
            tiles: (0..mesh.facets.len()).map(tile).collect(),
            vertices: mesh
                .surface
                .vertices
                .iter()
                .zip(&mesh.vertex_normals)
                .map(|(own, normal)| [own.cast(), normal.cast()])
                .collect(),
            corners: corners.collect(),
            edges: edges.collect(),
            seeds: grid.seeds(mesh),
            grid,
        }
    }

    /// The side (m) of a cell.
    pub fn cell(&self) -> f32 {
        self.grid.cell
    }

    /// Finds the triangle under a point of another surface, which has the outward `normal` there.
    #[inline(always)]
    pub fn find(&self, point: &Single, normal: impl FnOnce() -> Single) -> Footing {
        match self.seeds[self.grid.index(self.grid.cell_at(point))] {
            [NONE, _] => Footing::Outside,
            [INSIDE, _] => Footing::Inside,
            [first, second] if first == second => self.walk(first, point),
            seeds => {
                let normal = normal();
                let [first, second] = seeds.map(|seed| self.tiles[seed as usize].normal().dot(&normal));
                self.walk(seeds[usize::from(second < first)], point)
            }
        }
    }

    /// Always across the side that the point is furthest beyond.
    #[inline(always)]
    pub fn walk(&self, mut triangle: u32, point: &Single) -> Footing {
        let mut previous = NONE;
        for _ in 0..MAX_STRIDES {
            let tile = &self.tiles[triangle as usize];
            let measures = tile.measure(point);
            let (side, inside) = least_of_three(&measures);
            if inside >= 0.0 {
                return Footing::Over(triangle, measures.w);
            } else if tile.next[side] == previous {
                break;
            }
            (previous, triangle) = (triangle, tile.next[side]);
        }
        Footing::Beside(triangle)
    }
}

/// The place and the value of the least of the first three lanes.
#[inline(always)]
pub(super) fn least_of_three(values: &Vector4<f32>) -> (usize, f32) {
    let side = usize::from((values.y < values.x) | (values.z < values.x)) << usize::from(values.z < values.y);
    (side, values[side])
}
