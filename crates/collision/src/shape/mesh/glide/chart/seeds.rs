//! A grid that says where to start a walk on a mesh.

use super::{NONE, Quad};
use crate::Vector;
use crate::shape::mesh::Polyhedron;
use crate::tolerances::MARGIN;

type Single = nalgebra::Vector3<f32>;

/// The most cells of a grid, at 8 bytes each.
const MAX_CELLS: f64 = 6e5;
/// A cell is between these multiples of its mesh's thickness. In a larger one, a seed could lie on another wall.
const CELL_THICKNESSES: [f64; 2] = [1.0, 2.5];
/// The empty cells around the mesh.
const BORDER: f64 = 2.5;
/// A triangle is sampled at this spacing, in cells. Each sample seeds the 27 cells around it, so a point that is within
/// half a cell of the surface has a seed.
const SPACING: f32 = 0.7;
/// A cell's second seed is on another face than the first: their normals have a smaller cosine.
const OTHER_FACE: f32 = 0.3;

/// In place of a seed, in a cell that is enclosed. One outside has [`NONE`].
pub(crate) const INSIDE: u32 = u32::MAX - 1;

#[derive(Clone, Debug)]
pub(crate) struct Seeds {
    lower: Single,
    /// The side (m) of a cell, and its inverse.
    pub cell: f32,
    density: f32,
    counts: [usize; 3],
    /// For each cell: the nearest triangle, and the nearest on another face, or that one again.
    triangles: Vec<[u32; 2]>,
}

fn counts(mesh: &Polyhedron, cell: f64) -> Vector {
    mesh.bounds.half().map(|half| (2.0 * (half / cell + BORDER)).ceil())
}

impl Seeds {
    /// The cell for a mesh, unless its walls are too thin for its size.
    pub fn cell_for(mesh: &Polyhedron) -> Option<f64> {
        let [least, most] = CELL_THICKNESSES.map(|share| share * mesh.thickness);
        let cells = std::iter::successors(Some(least.max(4.0 * MARGIN)), |cell| Some(1.1 * cell));
        cells.take_while(|&cell| cell <= most).find(|&cell| counts(mesh, cell).product() <= MAX_CELLS)
    }

    pub fn new(mesh: &Polyhedron, cell: f64) -> Self {
        let counts: [usize; 3] = counts(mesh, cell).map(|count| count as usize).into();
        let lower = mesh.bounds.lower.add_scalar(-BORDER * cell).cast();
        let mut seeds = Self {
            lower,
            cell: cell as f32,
            density: cell.recip() as f32,
            counts,
            triangles: vec![[INSIDE; 2]; counts.iter().product()],
        };
        seeds.sow(mesh);
        seeds.flood();
        seeds
    }

    #[inline(always)]
    pub fn at(&self, point: &Quad) -> [u32; 2] {
        let mut place = [0; 3];
        for axis in 0..3 {
            let own = (point[axis] - self.lower[axis]) * self.density;
            place[axis] = (own as u32 as usize).min(self.counts[axis] - 1);
        }
        self.triangles[self.index(place)]
    }

    #[inline(always)]
    fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.counts[1] + y) * self.counts[0] + x
    }

    /// Points all over the surface, in cells, each with its triangle.
    fn samples(&self, mesh: &Polyhedron) -> Vec<(Single, u32)> {
        let mut samples = Vec::new();
        let shares = |length: f32| {
            let count = (length / SPACING).ceil().max(1.0);
            (0..count as usize).map(move |index| (index as f32 + 0.5) / count)
        };
        for triangle in 0..mesh.facets.len() {
            let corners = mesh.corners(triangle).map(|corner| (corner.cast() - self.lower) / self.cell);
            let opposite = |tip: usize| (corners[(tip + 1) % 3] - corners[(tip + 2) % 3]).norm();
            // Rows run along its shortest side.
            let tip = (0..3).min_by(|&a, &b| opposite(a).total_cmp(&opposite(b))).unwrap_or(0);
            let legs = [1, 2].map(|step| corners[(tip + step) % 3] - corners[tip]);
            for down in shares(legs[0].norm().max(legs[1].norm())) {
                let row =
                    shares(down * opposite(tip)).map(|across| corners[tip] + legs[0].lerp(&legs[1], across) * down);
                samples.extend(row.map(|point| (point, triangle as u32)));
            }
        }
        samples
    }

    fn sow(&mut self, mesh: &Polyhedron) {
        let normals: Vec<Single> = mesh.facets.iter().map(|facet| facet.normal.cast()).collect();
        let samples = self.samples(mesh);
        let mut nearest = vec![0.0; self.triangles.len()];
        for rank in 0..2 {
            nearest.fill(f32::INFINITY);
            for &(point, triangle) in &samples {
                let corner = point.map(|own| own as usize - 1);
                let squares = [0, 1, 2]
                    .map(|axis| [0.5, 1.5, 2.5].map(|middle| (corner[axis] as f32 + middle - point[axis]).powi(2)));
                for (y, z) in (0..9).map(|row| (row % 3, row / 3)) {
                    let first = self.index([corner.x, corner.y + y, corner.z + z]);
                    let cells = self.triangles[first..first + 3].iter_mut().zip(&mut nearest[first..first + 3]);
                    for ((seeds, nearest), along) in cells.zip(squares[0]) {
                        let squared = along + squares[1][y] + squares[2][z];
                        let counts =
                            || rank == 0 || normals[seeds[0] as usize].dot(&normals[triangle as usize]) < OTHER_FACE;
                        if squared < *nearest && counts() {
                            (*nearest, seeds[rank], seeds[1]) = (squared, triangle, triangle);
                        }
                    }
                }
            }
        }
    }

    /// The grid's border is empty, so a flood from one corner reaches all that is outside.
    fn flood(&mut self) {
        let mut waiting = vec![0_usize];
        let strides = [self.counts[0] * self.counts[1], self.counts[0], 1];
        while let Some(cell) = waiting.pop() {
            for next in strides.into_iter().flat_map(|stride| [cell.wrapping_sub(stride), cell + stride]) {
                if self.triangles.get(next) == Some(&[INSIDE; 2]) {
                    self.triangles[next] = [NONE; 2];
                    waiting.push(next);
                }
            }
        }
    }
}
