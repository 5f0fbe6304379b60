//! A hull's furthest vertex in any direction: a walk along edges, from a start that a cube map gives.

use crate::Vector;

/// Up to this many vertices, looking at all of them is faster than walking along edges.
pub(super) const FEW_VERTICES: usize = 16;
/// The map has about this many cells for each vertex, and no more than this many along a side of the cube.
const CELLS_PER_VERTEX: f64 = 8.0;
const MOST_CELLS: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Walks {
    /// The neighbours of each vertex follow each other; those of vertex i start at `firsts[i]`.
    neighbours: Vec<u32>,
    firsts: Vec<u32>,
    /// The furthest vertex towards the middle of each cell.
    starts: Vec<u32>,
    side: usize,
}

impl Walks {
    pub fn new(vertices: &[Vector], triangles: &[[u32; 3]]) -> Self {
        let mut edges: Vec<[u32; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        edges.sort_unstable();
        let firsts =
            (0..=vertices.len() as u32).map(|own| edges.partition_point(|edge| edge[0] < own) as u32).collect();
        let wanted = (CELLS_PER_VERTEX * vertices.len() as f64 / 6.0).sqrt() as usize;
        let side = if vertices.len() <= FEW_VERTICES { 0 } else { wanted.min(MOST_CELLS) };
        let mut walks =
            Self { neighbours: edges.iter().map(|edge| edge[1]).collect(), firsts, starts: Vec::new(), side };
        let mut latest = 0;
        for cell in 0..6 * side * side {
            let (face, mut direction) = (cell / (side * side), Vector::zeros());
            let middle = |place: usize| (2 * (place % side) + 1) as f64 / side as f64 - 1.0;
            direction[face / 2] = [-1.0, 1.0][face % 2];
            (direction[(face / 2 + 1) % 3], direction[(face / 2 + 2) % 3]) = (middle(cell / side), middle(cell));
            latest = walks.climb(vertices, &direction, latest);
            // A walk along a flat face can stall in rounding, far below the top.
            if cell % side == 0 {
                latest = furthest(vertices, &direction);
            }
            walks.starts.push(latest as u32);
        }
        walks
    }

    #[inline(always)]
    pub fn neighbours(&self, vertex: usize) -> &[u32] {
        &self.neighbours[self.firsts[vertex] as usize..self.firsts[vertex + 1] as usize]
    }

    #[inline]
    pub fn support(&self, vertices: &[Vector], direction: &Vector) -> usize {
        if self.side == 0 {
            return furthest(vertices, direction);
        }
        let [x, y, z] = <[f64; 3]>::from(*direction);
        let (axis, along, across) = if x.abs() >= y.abs() && x.abs() >= z.abs() {
            (0, x, [y, z])
        } else if y.abs() >= z.abs() {
            (1, y, [z, x])
        } else {
            (2, z, [x, y])
        };
        let half = 0.5 * self.side as f64;
        let scale = half / along.abs();
        let [row, column] = across.map(|part| ((part * scale + half) as u32 as usize).min(self.side - 1));
        let cell = ((2 * axis + usize::from(along > 0.0)) * self.side + row) * self.side + column;
        self.climb(vertices, direction, self.starts[cell] as usize)
    }

    #[inline(always)]
    fn climb(&self, vertices: &[Vector], direction: &Vector, mut best: usize) -> usize {
        let mut height = vertices[best].dot(direction);
        loop {
            let start = best;
            for &next in self.neighbours(start) {
                let next_height = vertices[next as usize].dot(direction);
                (best, height) = if next_height > height { (next as usize, next_height) } else { (best, height) };
            }
            if best == start {
                return best;
            }
        }
    }
}

fn furthest(vertices: &[Vector], direction: &Vector) -> usize {
    let heights = vertices.iter().map(|vertex| vertex.dot(direction)).enumerate();
    heights.fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
}
