//! LDLᵀ, and LDU without pivoting, on 3×3 blocks.
//!
//! A matrix is its upper block triangle. An unsymmetric one also has its lower triangle, transposed
//! into a second array of the same pattern. With the diagonal block k = L Δ U, the rest of row k
//! becomes L⁻¹ H, and that of the second array U⁻ᵀ Hᵀ.

use super::block::{Block, Rows, combine};
use super::pattern::Pattern;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

/// The fewest block products worth handing to another thread.
const PRODUCTS_PER_TASK: usize = 600;

/// A diagonal block as L Δ U. Each triangle holds its entries (1,0), (2,0), (2,1) or their transposes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pivot {
    pub lower: [f64; 3],
    upper: [f64; 3],
    pub inverse: [f64; 3],
}

impl Pivot {
    #[inline(always)]
    fn new<const SYMMETRIC: bool>(block: &Block) -> Option<Self> {
        let [a, b, c] = &block.0;
        let (b0, c0, c1) = if SYMMETRIC { (a[1], a[2], b[2]) } else { (b[0], c[0], c[1]) };
        let first = 1.0 / a[0];
        let (l10, l20) = (b0 * first, c0 * first);
        let b2 = b[2] - l10 * a[2];
        let c1 = c1 - l20 * a[1];
        let second = 1.0 / (b[1] - l10 * a[1]);
        let l21 = c1 * second;
        let third = 1.0 / (c[2] - l20 * a[2] - l21 * b2);
        let lower = [l10, l20, l21];
        let upper = if SYMMETRIC { lower } else { [a[1] * first, a[2] * first, b2 * second] };
        let positive = !SYMMETRIC || (first > 0.0 && second > 0.0 && third > 0.0);
        (positive && (first + second + third).is_finite()).then_some(Self {
            lower,
            upper,
            inverse: [first, second, third],
        })
    }

    /// −Δ⁻¹ times the rows.
    #[inline(always)]
    pub fn negate_and_divide<S: Simd>(&self, [a, b, c]: Rows<S>) -> Rows<S> {
        [a * -self.inverse[0], b * -self.inverse[1], c * -self.inverse[2]]
    }
}

/// block ← T⁻¹ block for the unit lower triangle T.
#[inline(always)]
fn substitute<S: Simd>(simd: S, triangle: &[f64; 3], block: &mut Block) {
    let [a, b, c] = block.load(simd);
    let b = a.mul_add(-triangle[0], b);
    *block = Block::of([a, b, b.mul_add(-triangle[2], a.mul_add(-triangle[1], c))]);
}

/// later(i, j) −= left(i)ᵀ Δ⁻¹ right(j) for all i ≤ j; `later` starts at the slot `offset`.
#[inline(always)]
fn update<S: Simd>(
    simd: S,
    pivot: &Pivot,
    [left, right]: [&[Block]; 2],
    targets: &[u32],
    later: &mut [Block],
    offset: usize,
) {
    let mut targets = targets.iter();
    for (index, left) in left.iter().enumerate() {
        // Δ⁻¹ goes on the left factor, which is then read as scalars for a whole row of targets.
        let left = Block::of(pivot.negate_and_divide(left.load(simd)));
        for (right, &slot) in right[index..].iter().zip(&mut targets) {
            let target = &mut later[slot as usize - offset];
            *target = Block::of(left.transpose_times(&right.load(simd), target.load(simd)));
        }
    }
}

/// The same for a wide row, whose later `columns` give the slots. Threads share it by the rows of its targets, each of
/// which gets the same sums in the same order.
#[derive(Clone, Copy)]
struct WideUpdate<'a> {
    pattern: &'a Pattern,
    pivot: &'a Pivot,
    left: &'a [Block],
    right: &'a [Block],
    columns: &'a [u32],
}

impl WideUpdate<'_> {
    /// For all of `left`, which may be shorter than `right`.
    fn share(self, later: &mut [Block], offset: usize, threads: usize) {
        let (width, count) = (self.right.len(), self.left.len());
        let products = count * (2 * width - count) / 2;
        if threads < 2 || count < 2 || products < 2 * PRODUCTS_PER_TASK {
            return dispatch!(Level::new(), simd => self.run(simd, later, offset));
        }
        // The first k rows have k (2 width − k)/2 products.
        let half = (width - (width * width - products).isqrt()).clamp(1, count - 1);
        let middle = self.pattern.row(self.columns[half] as usize).start;
        let (near, far) = later.split_at_mut(middle - offset);
        let rest =
            Self { left: &self.left[half..], right: &self.right[half..], columns: &self.columns[half..], ..self };
        rayon::join(
            || Self { left: &self.left[..half], ..self }.share(near, offset, threads / 2),
            || rest.share(far, middle, threads - threads / 2),
        );
    }

    #[inline(always)]
    fn run<S: Simd>(self, simd: S, later: &mut [Block], offset: usize) {
        for (index, left) in self.left.iter().enumerate() {
            let left = Block::of(self.pivot.negate_and_divide(left.load(simd)));
            let row = self.pattern.row(self.columns[index] as usize);
            let targets = &mut later[row.start - offset..row.end - offset];
            let known = &self.pattern.columns[row];
            let mut place = 0;
            for (right, &column) in self.right[index..].iter().zip(&self.columns[index..]) {
                while known[place] != column {
                    place += 1;
                }
                targets[place] = Block::of(left.transpose_times(&right.load(simd), targets[place].load(simd)));
                place += 1;
            }
        }
    }
}

/// Factorises in place; `lower` is unused if `SYMMETRIC`. Returns false at a bad pivot.
#[inline(always)]
pub(crate) fn factorize<S: Simd, const SYMMETRIC: bool>(
    simd: S,
    pattern: &Pattern,
    upper: &mut [Block],
    lower: &mut [Block],
    pivots: &mut Vec<Pivot>,
    parallel: bool,
) -> bool {
    pivots.clear();
    let mut remaining = &pattern.targets[..];
    for rank in 0..pattern.nodes() {
        let row = pattern.row(rank);
        let Some(pivot) = Pivot::new::<SYMMETRIC>(&upper[row.start]) else { return false };
        let products = row.len() * (row.len() - 1) / 2;
        let targets = remaining.split_off(..products).filter(|_| !parallel || products < 2 * PRODUCTS_PER_TASK);
        macro_rules! update {
            ($left:expr, $right:expr, $later:expr) => {
                match targets {
                    Some(targets) => update(simd, &pivot, [$left, $right], targets, $later, row.end),
                    None => {
                        let columns = &pattern.columns[row.clone()][1..];
                        let threads = if parallel { rayon::current_num_threads() } else { 1 };
                        WideUpdate { pattern, pivot: &pivot, left: $left, right: $right, columns }
                            .share($later, row.end, threads)
                    }
                }
            };
        }
        let (upper_row, upper_later) = upper[row.start + 1..].split_at_mut(row.len() - 1);
        for block in upper_row.iter_mut() {
            substitute(simd, &pivot.lower, block);
        }
        if SYMMETRIC {
            update!(upper_row, upper_row, upper_later);
        } else {
            let (lower_row, lower_later) = lower[row.start + 1..].split_at_mut(row.len() - 1);
            for block in lower_row.iter_mut() {
                substitute(simd, &pivot.upper, block);
            }
            update!(lower_row, upper_row, upper_later);
            update!(upper_row, lower_row, lower_later);
        }
        pivots.push(pivot);
    }
    true
}

/// x ← H⁻¹ x, with one padded entry for each node. For a symmetric factor, `lower` is `upper`.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    pattern: &Pattern,
    [upper, lower]: [&[Block]; 2],
    pivots: &[Pivot],
    x: &mut [[f64; 4]],
) {
    for (rank, Pivot { lower: triangle, inverse, .. }) in pivots.iter().enumerate() {
        let [a, b, c, _] = x[rank];
        let b = b - triangle[0] * a;
        let c = c - triangle[1] * a - triangle[2] * b;
        x[rank] = [a, b, c, 0.0];
        let weights = [-a * inverse[0], -b * inverse[1], -c * inverse[2]];
        let row = pattern.row(rank);
        for (block, &column) in lower[row.clone()].iter().zip(&pattern.columns[row]).skip(1) {
            let entry = &mut x[column as usize];
            *entry = combine(&block.load(simd), weights, f64x4::load_array_ref(simd, entry)).to_array();
        }
    }
    for (rank, Pivot { upper: triangle, inverse, .. }) in pivots.iter().enumerate().rev() {
        let mut sums = crate::blocks::block::zero(simd);
        let row = pattern.row(rank);
        for (block, &column) in upper[row.clone()].iter().zip(&pattern.columns[row]).skip(1) {
            let [a, b, c] = block.load(simd);
            let known = f64x4::load_array_ref(simd, &x[column as usize]);
            sums = [a.mul_add(known, sums[0]), b.mul_add(known, sums[1]), c.mul_add(known, sums[2])];
        }
        let [a, b, c, _] = x[rank];
        let c = (c - sums[2].reduce_sum()) * inverse[2];
        let b = (b - sums[1].reduce_sum()) * inverse[1] - triangle[2] * c;
        let a = (a - sums[0].reduce_sum()) * inverse[0] - triangle[0] * b - triangle[1] * c;
        x[rank] = [a, b, c, 0.0];
    }
}
