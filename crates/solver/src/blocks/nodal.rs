//! A sparse symmetric matrix in 3×3 blocks, and its factor: a general block of A, such as a flexible body's.
//!
//! A *node* is three consecutive unknowns.

use super::block::Block;
use super::block_factor::{self, Pivot};
use super::pattern::Pattern;
use super::response::Triangle;
use crate::NotPositiveDefinite;
use fearless_simd::{Level, dispatch};
use nalgebra::{Matrix3, Vector3};
use std::sync::Arc;

/// Which nodes a matrix couples, and the analysis for its factor. Make it once for many matrices.
pub struct NodalPattern {
    size: usize,
    filled: Pattern,
    /// The blocks that the matrix itself has: the row's node, the column's, and the factor's slot. They are in the order
    /// of their lesser nodes, each of which has its start here, and then of their greater ones.
    blocks: Vec<[usize; 3]>,
    starts: Vec<usize>,
}

impl NodalPattern {
    /// For `size` unknowns. A pair of nodes may be listed in any order, and repeated.
    ///
    /// # Panics
    /// If a node is out of range.
    pub fn new(size: usize, couplings: impl IntoIterator<Item = [usize; 2]>) -> Self {
        Self::with_places(size, couplings, &[])
    }

    /// The same for nodes that lie at these places, which may show a better order for their factor.
    pub fn with_places(size: usize, couplings: impl IntoIterator<Item = [usize; 2]>, places: &[Vector3<f64>]) -> Self {
        let nodes = size.div_ceil(3);
        let pairs = couplings.into_iter().chain((0..nodes).map(|node| [node; 2]));
        let mut edges: Vec<_> =
            pairs.map(|[first, second]| (first.min(second) as u32, first.max(second) as u32)).collect();
        edges.sort_unstable();
        edges.dedup();
        assert!(edges.iter().all(|edge| (edge.1 as usize) < nodes), "a node is out of range");
        let mut filled = Pattern::default();
        filled.analyse(nodes, &edges, places);
        let block = |&(first, second): &(u32, u32)| {
            let mut pair = [first as usize, second as usize];
            pair.sort_by_key(|&node| filled.ranks[node]);
            [pair[0], pair[1], filled.slot(filled.ranks[pair[0]], filled.ranks[pair[1]])]
        };
        let starts = (0..=nodes).map(|node| edges.partition_point(|edge| (edge.0 as usize) < node)).collect();
        Self { size, blocks: edges.iter().map(block).collect(), starts, filled }
    }

    /// The bytes that a matrix on it takes, with its factor.
    pub fn bytes(&self) -> usize {
        size_of::<Block>() * (self.blocks.len() + self.filled.columns.len())
    }

    pub(crate) fn products(&self) -> usize {
        self.filled.products
    }

    /// A node's place in the order of elimination.
    pub(crate) fn rank(&self, node: usize) -> u32 {
        self.filled.ranks[node]
    }

    pub(crate) fn couplings(&self) -> impl Iterator<Item = [usize; 2]> + '_ {
        self.blocks.iter().map(|block| [block[0], block[1]])
    }

    /// The place of a pair's block, if there is one, and whether that holds its transpose.
    #[inline]
    pub(crate) fn find(&self, row: usize, column: usize) -> Option<(usize, bool)> {
        let start = self.starts[row.min(column)];
        let own = &self.blocks[start..self.starts[row.min(column) + 1]];
        let place = own.binary_search_by_key(&row.max(column), |block| block[0].max(block[1])).ok()?;
        Some((start + place, own[place][0] != row))
    }
}

/// A symmetric matrix on a [`NodalPattern`].
#[derive(Clone)]
pub struct NodalMatrix {
    pub(crate) pattern: Arc<NodalPattern>,
    blocks: Vec<Block>,
}

impl NodalMatrix {
    /// All zeros.
    pub fn new(pattern: Arc<NodalPattern>) -> Self {
        let mut blocks = vec![Block::ZERO; pattern.blocks.len()];
        // The unused lanes of the last node are unknowns of their own.
        if let Some(last) = blocks.last_mut().filter(|_| !pattern.size.is_multiple_of(3)) {
            (pattern.size % 3..3).for_each(|lane| last.0[lane][lane] = 1.0);
        }
        Self { pattern, blocks }
    }

    /// Adds `block` between two nodes, and so its transpose between them the other way. On the diagonal it must be symmetric.
    ///
    /// # Panics
    /// If the pattern does not couple them.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, block: &Matrix3<f64>) {
        let (slot, is_transposed) = self.pattern.find(row, column).expect("the pattern does not couple these nodes");
        for (i, target) in self.blocks[slot].0.iter_mut().enumerate() {
            (0..3).for_each(|j| target[j] += if is_transposed { block[(j, i)] } else { block[(i, j)] });
        }
    }

    /// Adds one entry and its mirror image.
    #[inline]
    pub(crate) fn add_entry(&mut self, row: usize, column: usize, value: f64) {
        let (slot, is_transposed) =
            self.pattern.find(row / 3, column / 3).expect("the pattern does not couple these nodes");
        let block = &mut self.blocks[slot].0;
        let (i, j) = if is_transposed { (column % 3, row % 3) } else { (row % 3, column % 3) };
        block[i][j] += value;
        if row / 3 == column / 3 {
            block[j][i] = block[i][j];
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.pattern.size
    }

    /// Calls `visit` with each entry of the lower triangle that is not zero, as (row, column, value).
    pub(crate) fn for_each_entry(&self, mut visit: impl FnMut(usize, usize, f64)) {
        for (slot, &[first, second, _]) in self.pattern.blocks.iter().enumerate() {
            for (i, j) in (0..9).map(|place| (place / 3, place % 3)).filter(|(i, j)| first != second || j <= i) {
                let row = 3 * first + i;
                let column = 3 * second + j;
                let value = self.blocks[slot].0[i][j];
                if value != 0.0 && row.max(column) < self.size() {
                    visit(row.max(column), row.min(column), value);
                }
            }
        }
    }

    pub(crate) fn multiply(&self, x: &[f64], product: &mut [f64]) {
        let (mut nodes, mut sums) =
            (vec![[0.0; 3]; self.pattern.filled.nodes()], vec![[0.0; 3]; self.pattern.filled.nodes()]);
        nodes.as_flattened_mut()[..x.len()].copy_from_slice(x);
        for (slot, &[first, second, _]) in self.pattern.blocks.iter().enumerate() {
            let block = &self.blocks[slot].0;
            let left = nodes[first];
            let right = nodes[second];
            (0..3).for_each(|i| {
                sums[first][i] += block[i][0] * right[0] + block[i][1] * right[1] + block[i][2] * right[2]
            });
            if first != second {
                (0..3).for_each(|j| {
                    sums[second][j] += block[0][j] * left[0] + block[1][j] * left[1] + block[2][j] * left[2]
                });
            }
        }
        product.copy_from_slice(&sums.as_flattened()[..x.len()]);
    }

    /// Its LDLᵀ factor, on the current rayon pool if `parallel`. An error gives the first unknown of the node at which that broke down.
    pub fn factorize(&self, parallel: bool) -> Result<NodalFactor, NotPositiveDefinite> {
        let filled = &self.pattern.filled;
        let mut pivots = Vec::new();
        let mut blocks = vec![Block::ZERO; filled.columns.len()];
        self.pattern.blocks.iter().zip(&self.blocks).for_each(|(&[_, _, slot], block)| blocks[slot] = *block);
        if dispatch!(Level::new(), simd => block_factor::factorize::<_, true>(simd, filled, &mut blocks, &mut [], &mut pivots, parallel))
        {
            return Ok(NodalFactor { pattern: self.pattern.clone(), blocks, pivots });
        }
        Err(NotPositiveDefinite::at(
            3 * filled.ranks.iter().position(|&rank| rank as usize == pivots.len()).unwrap_or(0),
        ))
    }
}

/// The factor of a positive definite [`NodalMatrix`].
#[derive(Clone)]
pub struct NodalFactor {
    pattern: Arc<NodalPattern>,
    blocks: Vec<Block>,
    pivots: Vec<Pivot>,
}

impl NodalFactor {
    fn triangle(&self, nodes: &[usize]) -> (Triangle<'_>, Vec<u32>) {
        let triangle = Triangle { pattern: &self.pattern.filled, blocks: &self.blocks, pivots: &self.pivots };
        (triangle, nodes.iter().map(|&node| self.pattern.rank(node)).collect())
    }

    /// trace(A⁻¹)/3 at some nodes, which are in the order of their elimination.
    pub(crate) fn mobilities(&self, nodes: &[usize], parallel: bool) -> Vec<f64> {
        let (triangle, ranks) = self.triangle(nodes);
        triangle.mobilities(&ranks, parallel)
    }

    /// The lower triangle of A⁻¹ at them.
    pub(crate) fn response(&self, nodes: &[usize], parallel: bool) -> faer::Mat<f64> {
        let (triangle, ranks) = self.triangle(nodes);
        triangle.response(&ranks, parallel)
    }

    /// x ← the matrix's inverse times x.
    pub fn solve(&self, x: &mut [f64]) {
        let filled = &self.pattern.filled;
        let blocks = &self.blocks[..];
        let mut padded = vec![[0.0; 4]; filled.nodes()];
        for (node, &rank) in x.chunks(3).zip(&filled.ranks) {
            node.iter().zip(&mut padded[rank as usize]).for_each(|(value, place)| *place = *value);
        }
        dispatch!(Level::new(), simd => block_factor::solve(simd, filled, [blocks; 2], &self.pivots, &mut padded));
        for (node, &rank) in x.chunks_mut(3).zip(&filled.ranks) {
            node.iter_mut().zip(&padded[rank as usize]).for_each(|(value, place)| *value = *place);
        }
    }
}
