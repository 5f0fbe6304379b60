//! Contact reduction in wrench space.
//!
//! A candidate has the wrench w = (n, (p − centroid) × n / radius) and a gap g. The deepest is chosen
//! first, and then always the one with the largest min over chosen j of σ ‖w − wⱼ‖ + gⱼ − g: a bound
//! on how far it could be violated, with the chosen ones satisfied, by a further motion of size σ.

use crate::Vector;
use crate::lanes::{self, Lane, Lanes, WIDTH, add, cross, dot, load, load_one, scale, splat, spread, store, subtract};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};

/// The rule for one reduction.
#[derive(Clone, Copy)]
pub(crate) struct Reduction {
    /// σ, in metres.
    pub motion: f64,
    /// The violation (m) below which a candidate is not worth keeping.
    pub floor: f64,
    /// The most to keep.
    pub cap: usize,
}

/// Eight candidates. Positions and gaps are counted from the very first's, to keep their digits.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Block {
    normal: Lanes,
    /// The position, and then the torque.
    moment: Lanes,
    /// In m, and then in σ.
    gap: Lane,
    score: Lane,
}

#[derive(Default)]
pub(crate) struct Reducer {
    blocks: Vec<Block>,
    origin: (Vector, f64),
    deepest: (usize, f64),
    /// The caller's name for each candidate, and for each that is chosen.
    labels: Vec<u32>,
    chosen: Vec<u32>,
}

impl Reducer {
    /// Drops from `points[first..]` all that are not needed, keeping the order of the rest.
    /// `describe` gives a candidate's position, its normal, and the gap that it is judged by.
    pub fn reduce<T: Copy>(
        &mut self,
        points: &mut Vec<T>,
        first: usize,
        rule: Reduction,
        describe: impl Fn(&T) -> (Vector, Vector, f64),
    ) {
        self.clear();
        for (index, point) in points.iter().enumerate().skip(first) {
            let (position, normal, gap) = describe(point);
            self.offer(index, &position, &normal, gap);
        }
        let chosen = self.choose(rule);
        for (kept, &index) in chosen.iter().enumerate() {
            points[first + kept] = points[index as usize];
        }
        points.truncate(first + chosen.len());
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.labels.clear();
    }

    /// The labels of all that were offered.
    pub fn offered(&self) -> &[u32] {
        &self.labels
    }

    #[inline(always)]
    pub fn offer(&mut self, label: usize, position: &Vector, normal: &Vector, gap: f64) {
        let index = self.labels.len();
        let lane = self.labels.len() % WIDTH;
        if lane == 0 {
            self.blocks.push(Block { score: [f32::NEG_INFINITY; WIDTH], ..Block::default() });
            if index == 0 {
                (self.origin, self.deepest) = ((*position, gap), (0, gap));
            }
        }
        if gap < self.deepest.1 {
            self.deepest = (index, gap);
        }
        let block = &mut self.blocks[index / WIDTH];
        lanes::set(&mut block.normal, lane, normal);
        lanes::set(&mut block.moment, lane, &(position - self.origin.0));
        (block.gap[lane], block.score[lane]) = ((gap - self.origin.1) as f32, f32::INFINITY);
        self.labels.push(label as u32);
    }

    /// The labels of those that are needed, ascending. It uses the offers up.
    pub fn choose(&mut self, rule: Reduction) -> &[u32] {
        self.chosen.clear();
        if !self.labels.is_empty() && rule.cap > 0 {
            dispatch!(Level::new(), simd => self.choose_with(simd, rule));
            self.chosen.sort_unstable();
        }
        &self.chosen
    }

    #[inline(always)]
    fn choose_with<S: Simd>(&mut self, simd: S, rule: Reduction) {
        self.find_wrenches(simd, rule.motion);
        let mut index = self.deepest.0;
        loop {
            self.chosen.push(self.labels[index]);
            if self.chosen.len() == rule.cap.min(self.labels.len()) {
                return;
            }
            let score;
            (index, score) = self.next_after(simd, index);
            if score <= (rule.floor / rule.motion) as f32 {
                return;
            }
        }
    }

    #[inline(always)]
    fn find_wrenches<S: Simd>(&mut self, simd: S, motion: f64) {
        let zero = f32x8::splat(simd, 0.0);
        let mut sum = [zero; 3];
        let mut squared = zero;
        for block in &self.blocks {
            sum = add(sum, load(simd, &block.moment));
        }
        let total = splat(simd, [sum[0].reduce_sum(), sum[1].reduce_sum(), sum[2].reduce_sum()]);
        let centroid = scale(zero + 1.0 / self.labels.len() as f32, total);
        for block in &self.blocks {
            let arm = subtract(load(simd, &block.moment), centroid);
            squared = squared.max(dot(arm, arm));
        }
        let inverse_radius = zero + 1.0 / squared.reduce_max().max(1e-18).sqrt();
        for block in &mut self.blocks {
            let arm = scale(inverse_radius, subtract(load(simd, &block.moment), centroid));
            block.moment = store(cross(arm, load(simd, &block.normal)));
            block.gap = (load_one(simd, &block.gap) * (1.0 / motion) as f32).to_array();
        }
    }

    /// Lowers the scores for a candidate that has been chosen, its own to zero. Returns the first of the best.
    #[inline(always)]
    fn next_after<S: Simd>(&mut self, simd: S, chosen: usize) -> (usize, f32) {
        let block = &self.blocks[chosen / WIDTH];
        let lane = chosen % WIDTH;
        let (normal, moment) = (spread(simd, &block.normal, lane), spread(simd, &block.moment, lane));
        let gap = f32x8::splat(simd, block.gap[lane]);
        let mut best = f32x8::splat(simd, 0.0);
        let mut indices = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        let mut winners = best;
        for block in &mut self.blocks {
            let (force, torque) =
                (subtract(load(simd, &block.normal), normal), subtract(load(simd, &block.moment), moment));
            let bound = (dot(force, force) + dot(torque, torque)).sqrt() + (gap - load_one(simd, &block.gap));
            let score = bound.min(load_one(simd, &block.score));
            block.score = score.to_array();
            winners = score.simd_gt(best).select(indices, winners);
            (best, indices) = (score.max(best), indices + WIDTH as f32);
        }
        let most = best.reduce_max();
        let winner = best.simd_eq(most).select(winners, indices).reduce_min() as usize;
        if winner < self.labels.len() { (winner, most) } else { (0, 0.0) }
    }
}

/// A set of keys that may also hold a few others: it spares most searches for a key that is absent.
#[derive(Default)]
pub(crate) struct KeyFilter([u64; 16]);

impl KeyFilter {
    pub fn new(keys: impl Iterator<Item = u64>) -> Self {
        let mut filter = Self::default();
        keys.map(Self::slot).for_each(|(word, bit)| filter.0[word] |= bit);
        filter
    }

    #[inline(always)]
    fn slot(key: u64) -> (usize, u64) {
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54;
        (hash as usize / 64, 1 << (hash % 64))
    }

    #[inline(always)]
    pub fn may_hold(&self, key: u64) -> bool {
        let (word, bit) = Self::slot(key);
        self.0[word] & bit != 0
    }
}
