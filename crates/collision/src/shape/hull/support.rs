//! A hull's furthest vertices in any direction. A cube map lists, for each cell of directions, the few that can be.

use crate::Vector;
use crate::flood::Flood;
use std::f64::consts::SQRT_2;

/// Up to this many vertices, looking at all of them is faster than a map.
const FEW_VERTICES: usize = 12;
/// With more candidates than this, a walk along edges finds the furthest sooner.
const FEW_CANDIDATES: usize = 24;
/// The map has about this many cells for each vertex, and no more than this many along a side of the cube.
const CELLS_PER_VERTEX: f64 = 12.0;
const MOST_CELLS: usize = 48;

/// Lists that follow each other. List i starts at `firsts[i]`.
#[derive(Clone, Debug)]
struct Lists {
    items: Vec<u32>,
    firsts: Vec<u32>,
}

impl Lists {
    #[inline(always)]
    fn get(&self, index: usize) -> &[u32] {
        &self.items[self.firsts[index] as usize..self.firsts[index + 1] as usize]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Extremes {
    /// By vertex.
    neighbours: Lists,
    /// By cell. The furthest towards its middle comes first.
    candidates: Lists,
    side: usize,
}

impl Extremes {
    /// The candidates hold every vertex that is within `depth` (m) of the furthest.
    pub fn new(vertices: &[Vector], triangles: &[[u32; 3]], depth: f64) -> Self {
        let mut edges: Vec<[u32; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        edges.sort_unstable();
        let firsts =
            (0..=vertices.len() as u32).map(|own| edges.partition_point(|edge| edge[0] < own) as u32).collect();
        let neighbours = Lists { items: edges.iter().map(|edge| edge[1]).collect(), firsts };
        if vertices.len() <= FEW_VERTICES {
            let all = Lists { items: (0..vertices.len() as u32).collect(), firsts: vec![0, vertices.len() as u32] };
            return Self { neighbours, candidates: all, side: 0 };
        }
        let side = ((CELLS_PER_VERTEX * vertices.len() as f64 / 6.0).sqrt() as usize).min(MOST_CELLS);
        let mut extremes = Self { neighbours, candidates: Lists { items: Vec::new(), firsts: vec![0] }, side };
        let mut flood = Flood::default();
        let mut top = 0;
        for cell in 0..6 * side * side {
            let face = cell / (side * side);
            let mut direction = Vector::zeros();
            let middle = |place: usize| (2 * (place % side) + 1) as f64 / side as f64 - 1.0;
            direction[face / 2] = [-1.0, 1.0][face % 2];
            (direction[(face / 2 + 1) % 3], direction[(face / 2 + 2) % 3]) = (middle(cell / side), middle(cell));
            // No unit direction of the cell is further than `spread` from its middle.
            let corner = SQRT_2 / side as f64;
            let spread = corner / (direction.norm() - corner).max(1.0);
            let direction = direction.normalize();
            // A walk could stall on a flat face that looks the other way, so each row starts afresh.
            top = match cell % side {
                0 => furthest(vertices, 0..vertices.len() as u32, &direction),
                _ => extremes.climb(vertices, &direction, top),
            };
            let may_be_high = |vertex: &u32| {
                let offset = vertices[*vertex as usize] - vertices[top];
                let lack = -depth - offset.dot(&direction);
                lack <= 0.0 || lack * lack <= spread * spread * offset.norm_squared()
            };
            flood.start(vertices.len());
            flood.add(top as u32);
            while let Some(vertex) = flood.next() {
                extremes
                    .neighbours
                    .get(vertex as usize)
                    .iter()
                    .copied()
                    .filter(may_be_high)
                    .for_each(|next| flood.add(next));
            }
            extremes.candidates.items.extend(&flood.reached);
            extremes.candidates.firsts.push(extremes.candidates.items.len() as u32);
        }
        extremes
    }

    #[inline(always)]
    pub fn candidates(&self, direction: &Vector) -> &[u32] {
        if self.side == 0 {
            return &self.candidates.items;
        }
        let parts = [direction.x, direction.y, direction.z, direction.x, direction.y];
        let [x, y, z] = [0, 1, 2].map(|axis| parts[axis].abs());
        // Without branches, which no processor could predict.
        let axis = usize::from((x < y) | (x < z)) << usize::from(y < z);
        let half = 0.5 * self.side as f64;
        let scale = half / parts[axis].abs();
        let [row, column] = [1, 2].map(|step| ((parts[axis + step] * scale + half) as u32 as usize).min(self.side - 1));
        self.candidates.get(((2 * axis + usize::from(parts[axis] > 0.0)) * self.side + row) * self.side + column)
    }

    /// The furthest of the direction's `candidates`.
    #[inline(always)]
    pub fn best_of(&self, candidates: &[u32], vertices: &[Vector], direction: &Vector) -> usize {
        if candidates.len() <= FEW_CANDIDATES {
            furthest(vertices, candidates.iter().copied(), direction)
        } else {
            self.climb(vertices, direction, candidates[0] as usize)
        }
    }

    fn climb(&self, vertices: &[Vector], direction: &Vector, mut best: usize) -> usize {
        loop {
            let around = std::iter::once(best as u32).chain(self.neighbours.get(best).iter().copied());
            if std::mem::replace(&mut best, furthest(vertices, around, direction)) == best {
                return best;
            }
        }
    }
}

/// The first of those that are.
#[inline(always)]
fn furthest(vertices: &[Vector], among: impl Iterator<Item = u32>, direction: &Vector) -> usize {
    let better = |(best, height): (u32, f64), next: u32| {
        let own = vertices[next as usize].dot(direction);
        (std::hint::select_unpredictable(own > height, next, best), if own > height { own } else { height })
    };
    among.fold((0, f64::NEG_INFINITY), better).0 as usize
}
