//! One island's part of W in 3×3 blocks, and the LU factor of matrices with its pattern.

use super::LocalProblem;
use super::groups::{Groups, Partition, couplings};
use crate::blocks::block::Block;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;
use fearless_simd::{Level, Simd, dispatch};
use nalgebra::{Matrix3, Vector3};

/// The most blocks in one triangle of a factor; the two then take a gigabyte.
const MOST_BLOCKS: usize = 5_000_000;

#[inline(always)]
fn block_of(matrix: &Matrix3<f64>) -> Block {
    Block::transpose_of(&matrix.transpose())
}

#[inline(always)]
fn matrix_of(block: &Block) -> Matrix3<f64> {
    Matrix3::from_fn(|row, column| block.0[row][column])
}

/// [A, G] makes a block row of A on the diagonal plus G times that row of W̃. None makes a row of the identity.
pub(super) type Weight = Option<[Matrix3<f64>; 2]>;

/// One row of blocks.
#[derive(Clone, Default)]
struct BlockRow {
    columns: Vec<usize>,
    blocks: Vec<Block>,
}

impl BlockRow {
    fn zeros(columns: Vec<usize>) -> Self {
        Self { blocks: vec![Block::ZERO; columns.len()], columns }
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (usize, &Block)> {
        self.columns.iter().copied().zip(&self.blocks)
    }

    fn times(&self, x: &[Vector3<f64>]) -> Vector3<f64> {
        self.iter().fold(Vector3::zeros(), |sum, (column, block)| sum + matrix_of(block) * x[column])
    }
}

/// Contacts that W couples to each other and to no others. They are in the order of elimination, and scaled so that
/// each has an inverse mass of 1: r = s r̃, ũ = s u and W̃ᵢⱼ = sᵢ Wᵢⱼ sⱼ.
pub(super) struct Island {
    pub contacts: Vec<usize>,
    pub scales: Vec<f64>,
    rows: Vec<BlockRow>,
    /// The factor (L + P)(I − U) of the contacts that are `included`, with the pivots P inverted.
    included: Vec<bool>,
    lower: Vec<BlockRow>,
    inverse_pivots: Vec<Matrix3<f64>>,
    upper: Vec<BlockRow>,
}

impl Island {
    /// All of a problem's islands; none, if a factor would be too large.
    pub fn all(problem: &LocalProblem) -> Option<Vec<Self>> {
        let mut neighbours = vec![Vec::new(); problem.contacts()];
        let mut edges: Vec<_> = couplings(problem.delassus()).map(|(row, column)| (row / 3, column / 3)).collect();
        edges.dedup();
        for &(first, second) in &edges {
            neighbours[first].push(second);
            neighbours[second].push(first);
        }
        for (contact, others) in neighbours.iter_mut().enumerate() {
            others.push(contact);
            others.sort_unstable();
            others.dedup();
        }
        let islands = Groups::new(problem.contacts(), edges.into_iter()).partition();
        (0..islands.members.len()).map(|island| Self::new(problem, &neighbours, &islands, island)).collect()
    }

    fn new(problem: &LocalProblem, neighbours: &[Vec<usize>], islands: &Partition, island: usize) -> Option<Self> {
        let members = &islands.members[island];
        let (order, ranks) = minimum_degree(members, neighbours, islands)?;
        let rank = |contact: usize| ranks[islands.places[contact].1];
        let contacts: Vec<usize> = order.iter().map(|&place| members[place]).collect();
        let scales: Vec<f64> = contacts.iter().map(|&contact| problem.mobility(contact).sqrt().recip()).collect();
        let mut rows = Vec::new();
        for (&contact, scale) in contacts.iter().zip(&scales) {
            let mut row = BlockRow::zeros(neighbours[contact].iter().map(|&other| rank(other)).collect());
            for axis in 0..3 {
                let (columns, values) = problem.delassus().row(3 * contact + axis);
                for (column, value) in columns.iter().zip(values) {
                    if let Ok(slot) = neighbours[contact].binary_search(&(column / 3)) {
                        row.blocks[slot].0[axis][column % 3] = scale * value * scales[row.columns[slot]];
                    }
                }
            }
            rows.push(row);
        }
        let [lower, upper] = [(); 2].map(|()| vec![BlockRow::default(); rows.len()]);
        let included = vec![true; rows.len()];
        let inverse_pivots = vec![Matrix3::zeros(); rows.len()];
        let mut island = Self { contacts, scales, rows, included, lower, inverse_pivots, upper };
        island.analyse().then_some(island)
    }

    /// Finds the factor's pattern, and returns whether it fits in memory; it then does with fewer contacts too.
    /// Row i of L holds the paths that lead from that row's own columns up the tree of elimination to i.
    fn analyse(&mut self) -> bool {
        let mut visitors = vec![usize::MAX; self.rows.len()];
        let mut blocks = 0;
        self.lower.iter_mut().chain(&mut self.upper).for_each(|row| row.columns.clear());
        for (index, row) in self.rows.iter().enumerate().filter(|&(index, _)| self.included[index]) {
            for mut node in row.columns.iter().copied().filter(|&column| self.included[column]) {
                while node < index && visitors[node] != index {
                    (visitors[node], blocks) = (index, blocks + 1);
                    self.upper[node].columns.push(index);
                    node = self.upper[node].columns[0];
                }
            }
            if blocks > MOST_BLOCKS {
                return false;
            }
        }
        for (index, row) in self.upper.iter().enumerate() {
            row.columns.iter().for_each(|&later| self.lower[later].columns.push(index));
        }
        self.lower.iter_mut().chain(&mut self.upper).for_each(|row| row.blocks.resize(row.columns.len(), Block::ZERO));
        true
    }

    /// W̃ x.
    pub fn times(&self, x: &[Vector3<f64>]) -> Vec<Vector3<f64>> {
        self.rows.iter().map(|row| row.times(x)).collect()
    }

    /// Nothing is pivoted, so a singular pivot leaves solutions that are not finite.
    pub fn factorize(&mut self, weights: &[Weight]) {
        if !weights.iter().map(Option::is_some).eq(self.included.iter().copied()) {
            self.included = weights.iter().map(Option::is_some).collect();
            self.analyse();
        }
        dispatch!(Level::new(), simd => self.eliminate(simd, weights));
    }

    #[inline(always)]
    fn eliminate<S: Simd>(&mut self, simd: S, weights: &[Weight]) {
        let mut work = vec![Block::ZERO; weights.len()];
        let zero = Block::ZERO.load(simd);
        for (index, weight) in weights.iter().enumerate() {
            let Some([diagonal, weight]) = weight else {
                self.inverse_pivots[index] = Matrix3::identity();
                continue;
            };
            work[index] = block_of(diagonal);
            let weight = block_of(weight);
            for (column, block) in self.rows[index].iter().filter(|&(column, _)| self.included[column]) {
                work[column] = Block::of(weight.times(&block.load(simd), work[column].load(simd)));
            }
            let lower = &mut self.lower[index];
            for (&earlier, stored) in lower.columns.iter().zip(&mut lower.blocks) {
                let factor = std::mem::take(&mut work[earlier]);
                for (column, block) in self.upper[earlier].iter() {
                    work[column] = Block::of(factor.times(&block.load(simd), work[column].load(simd)));
                }
                *stored = factor;
            }
            self.inverse_pivots[index] = invert(&matrix_of(&std::mem::take(&mut work[index])));
            let factor = block_of(&-self.inverse_pivots[index]);
            let upper = &mut self.upper[index];
            for (&later, stored) in upper.columns.iter().zip(&mut upper.blocks) {
                *stored = Block::of(factor.times(&std::mem::take(&mut work[later]).load(simd), zero));
            }
        }
    }

    /// x ← the inverse of the matrix that was factorised with `weights`, times x.
    pub fn solve(&self, weights: &[Weight], x: &mut [Vector3<f64>]) {
        // The rows of the identity are solved already, so their columns go to the right-hand side.
        let known: Vec<_> = x.iter().zip(weights).map(|(x, weight)| weight.map_or(*x, |_| Vector3::zeros())).collect();
        for ((x, row), weight) in x.iter_mut().zip(&self.rows).zip(weights) {
            if let Some([_, weight]) = weight {
                *x -= weight * row.times(&known);
            }
        }
        for (index, (row, inverse)) in self.lower.iter().zip(&self.inverse_pivots).enumerate() {
            x[index] = inverse * (x[index] - row.times(x));
        }
        for (index, row) in self.upper.iter().enumerate().rev() {
            x[index] += row.times(x);
        }
    }

    /// The entries of a J with J Jᵀ = W + `shift` diag(1/s²), for a symmetric W; none, if that is not positive definite.
    pub fn square_root(&mut self, shift: f64) -> Option<Vec<(usize, usize, f64)>> {
        self.factorize(&vec![Some([Matrix3::identity() * shift, Matrix3::identity()]); self.rows.len()]);
        // The matrix is (L + P) P⁻¹ (L + P)ᵀ. With P⁻¹ = C Cᵀ its root is (L + P) C, and P C = C⁻ᵀ.
        let root = |inverse: &Matrix3<f64>| Some(inverse.symmetric_part().cholesky()?.unpack());
        let roots: Vec<Matrix3<f64>> = self.inverse_pivots.iter().map(root).collect::<Option<_>>()?;
        let mut entries = Vec::new();
        for (row, lower) in self.lower.iter().enumerate() {
            let blocks = lower.iter().map(|(column, block)| (column, matrix_of(block) * roots[column]));
            for (column, block) in blocks.chain([(row, invert(&roots[row]).transpose())]) {
                let (top, left) = (3 * self.contacts[row], 3 * self.contacts[column]);
                let entry =
                    |(index, value): (usize, &f64)| (top + index % 3, left + index / 3, value / self.scales[row]);
                entries.extend(block.iter().enumerate().map(entry));
            }
        }
        entries.iter().all(|entry| entry.2.is_finite()).then_some(entries)
    }
}

/// Gauss-Jordan elimination with row pivoting. Cofactors would lose a block with two small singular values.
fn invert(matrix: &Matrix3<f64>) -> Matrix3<f64> {
    let mut matrix = *matrix;
    let mut inverse = Matrix3::identity();
    for step in 0..3 {
        let size = |row: usize| matrix[(row, step)].abs();
        let pivot = (step..3).fold(step, |best, row| if size(row) > size(best) { row } else { best });
        matrix.swap_rows(step, pivot);
        inverse.swap_rows(step, pivot);
        let mut factors = matrix.column(step).into_owned();
        let reciprocal = std::mem::take(&mut factors[step]).recip();
        for half in [&mut matrix, &mut inverse] {
            let row = half.row(step) * reciprocal;
            *half -= factors * row;
            half.set_row(step, &row);
        }
    }
    inverse
}

/// An order of elimination for an island's `members`, and its inverse.
fn minimum_degree(
    members: &[usize],
    neighbours: &[Vec<usize>],
    islands: &Partition,
) -> Option<(Vec<usize>, Vec<usize>)> {
    let size = members.len();
    let mut starts = vec![0];
    let mut indices = Vec::new();
    for &contact in members {
        indices.extend(neighbours[contact].iter().map(|&other| islands.places[other].1));
        starts.push(indices.len());
    }
    let pattern = SymbolicSparseColMatRef::new_checked(size, size, &starts, None, &indices);
    let mut memory = MemBuffer::try_new(amd::order_scratch::<usize>(size, indices.len())).ok()?;
    let (mut order, mut ranks) = (vec![0; size], vec![0; size]);
    amd::order(&mut order, &mut ranks, pattern, Default::default(), MemStack::new(&mut memory)).ok()?;
    Some((order, ranks))
}
