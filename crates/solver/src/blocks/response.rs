//! How some nodes of a factorised matrix answer to forces on those nodes: W = Eᵀ A⁻¹ E.
//!
//! With A = L Δ Lᵀ it is YᵀY, for Y = Δ^-½ L⁻¹ E. A node's column of Y has entries only at that node's ancestors in the
//! elimination, so it costs a small share of a solve, and neighbours have nearly the same ancestors.

use super::block::Block;
use super::block_factor::Pivot;
use super::pattern::Pattern;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};
use rayon::prelude::*;

/// The nodes whose columns are found together, and those columns.
const PANEL_NODES: usize = 16;
const WIDTH: usize = 3 * PANEL_NODES;

/// Some columns of Y, at the ranks where any is not zero.
struct Panel {
    ranks: Vec<u32>,
    rows: Vec<[[f64; WIDTH]; 3]>,
}

/// A symmetric factor.
#[derive(Clone, Copy)]
pub(super) struct Triangle<'a> {
    pub pattern: &'a Pattern,
    pub blocks: &'a [Block],
    pub pivots: &'a [Pivot],
}

impl Panel {
    fn new(factor: Triangle<'_>, own: &[u32]) -> Self {
        let pattern = factor.pattern;
        let mut ranks = Vec::new();
        let mut places = vec![u32::MAX; pattern.nodes()];
        for &first in own {
            let parent = |&rank: &u32| pattern.columns[pattern.row(rank as usize)].get(1).copied();
            let ancestors = std::iter::successors(Some(first), parent);
            ranks.extend(ancestors.take_while(|&rank| std::mem::take(&mut places[rank as usize]) != 0));
        }
        ranks.sort_unstable();
        ranks.iter().zip(0..).for_each(|(&rank, place)| places[rank as usize] = place);
        let mut rows = vec![[[0.0; WIDTH]; 3]; ranks.len()];
        for (node, &rank) in own.iter().enumerate() {
            (0..3).for_each(|axis| rows[places[rank as usize] as usize][axis][3 * node + axis] = 1.0);
        }
        let mut panel = Self { ranks, rows };
        dispatch!(Level::new(), simd => panel.substitute(simd, factor, &places));
        panel
    }

    #[inline(always)]
    fn substitute<S: Simd>(&mut self, simd: S, factor: Triangle<'_>, places: &[u32]) {
        for (place, &rank) in self.ranks.iter().enumerate() {
            let pivot = &factor.pivots[rank as usize];
            let row = factor.pattern.row(rank as usize);
            let (earlier, later) = self.rows.split_at_mut(place + 1);
            let [a, b, c] = &mut earlier[place];
            for column in 0..WIDTH {
                b[column] -= pivot.lower[0] * a[column];
                c[column] -= pivot.lower[1] * a[column] + pivot.lower[2] * b[column];
            }
            let known = [&*a, &*b, &*c].map(|row| row.as_chunks::<4>().0);
            for (block, &column) in factor.blocks[row.clone()].iter().zip(&factor.pattern.columns[row]).skip(1) {
                let weights = Block::of(pivot.negate_and_divide(block.load(simd))).0;
                for (axis, target) in later[places[column as usize] as usize - place - 1].iter_mut().enumerate() {
                    let own = [weights[0][axis], weights[1][axis], weights[2][axis]];
                    for (index, lanes) in target.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                        let load = |row: usize| f64x4::load_array_ref(simd, &known[row][index]);
                        let sum = f64x4::load_array_ref(simd, lanes);
                        *lanes = crate::blocks::block::combine(&[load(0), load(1), load(2)], own, sum).to_array();
                    }
                }
            }
            for (row, scale) in earlier[place].iter_mut().zip(pivot.inverse.map(f64::sqrt)) {
                row.iter_mut().for_each(|entry| *entry *= scale);
            }
        }
    }

    /// Its block of W with another, summed over each run of ranks that both have.
    fn product(&self, other: &Self) -> Mat<f64> {
        let mut product = Mat::zeros(WIDTH, WIDTH);
        let mut own = 0;
        let mut theirs = 0;
        while let Some((first, second)) = self.ranks.get(own).zip(other.ranks.get(theirs)) {
            let run = self.ranks[own..].iter().zip(&other.ranks[theirs..]).take_while(|(a, b)| a == b).count();
            if run > 0 {
                let [left, right] = [&self.rows[own..own + run], &other.rows[theirs..theirs + run]]
                    .map(|rows| MatRef::from_row_major_slice(rows.as_flattened().as_flattened(), 3 * run, WIDTH));
                matmul(&mut product, Accum::Add, left.transpose(), right, 1.0, Par::Seq);
            }
            own += run + usize::from(first < second);
            theirs += run + usize::from(second < first);
        }
        product
    }
}

/// Maps a list, on the current rayon pool if it may.
fn map<T: Sync, U: Send>(list: &[T], parallel: bool, work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    if parallel { list.par_iter().map(work).collect() } else { list.iter().map(work).collect() }
}

impl Triangle<'_> {
    /// A third of the trace of each node's own block of W. `ranks` are sorted.
    pub fn mobilities(self, ranks: &[u32], parallel: bool) -> Vec<f64> {
        let own = |ranks: &&[u32]| {
            let mut squares = [0.0; WIDTH];
            for row in Panel::new(self, ranks).rows.as_flattened() {
                squares.iter_mut().zip(row).for_each(|(sum, entry)| *sum += entry * entry);
            }
            Vec::from_iter(squares.chunks(3).take(ranks.len()).map(|axes| axes.iter().sum::<f64>() / 3.0))
        };
        map(&Vec::from_iter(ranks.chunks(PANEL_NODES)), parallel, own).concat()
    }

    /// The lower triangle of W. `ranks` are sorted.
    pub fn response(self, ranks: &[u32], parallel: bool) -> Mat<f64> {
        let panels = map(&Vec::from_iter(ranks.chunks(PANEL_NODES)), parallel, |ranks| Panel::new(self, ranks));
        let pairs = Vec::from_iter((0..panels.len()).flat_map(|row| (0..=row).map(move |column| [row, column])));
        let products = map(&pairs, parallel, |&[row, column]| panels[row].product(&panels[column]));
        Mat::from_fn(3 * ranks.len(), 3 * ranks.len(), |row, column| {
            let (first, second) = (row / WIDTH, column / WIDTH);
            if second <= first {
                products[first * (first + 1) / 2 + second][(row % WIDTH, column % WIDTH)]
            } else {
                0.0
            }
        })
    }
}
