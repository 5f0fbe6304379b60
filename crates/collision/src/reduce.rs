//! Contact reduction in wrench space.
//!
//! A candidate has the wrench w = (n, (p − centroid) × n / radius) and a gap g. The deepest is chosen
//! first, and then always the one with the largest min over chosen j of σ ‖w − wⱼ‖ + gⱼ − g: a bound
//! on how far it could be violated, with the chosen ones satisfied, by a further motion of size σ.

use crate::Vector;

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

/// One column for each quantity, so that the loop over candidates vectorises.
#[derive(Default)]
pub(crate) struct Reducer {
    candidates: Vec<(Vector, Vector, f64)>,
    wrenches: [Vec<f32>; 6],
    gaps: Vec<f32>,
    scores: Vec<f32>,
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
        let candidates = &mut self.candidates;
        candidates.clear();
        candidates.extend(points[first..].iter().map(describe));
        let centroid = candidates.iter().map(|point| point.0).sum::<Vector>() / candidates.len() as f64;
        let radius = candidates.iter().map(|point| (point.0 - centroid).norm_squared()).fold(1e-18, f64::max).sqrt();
        self.wrenches.iter_mut().chain([&mut self.gaps, &mut self.scores]).for_each(Vec::clear);
        let mut deepest = (0, f64::INFINITY);
        for (index, &(position, normal, gap)) in candidates.iter().enumerate() {
            let torque = (position - centroid).cross(&normal) / radius;
            for (column, &value) in self.wrenches.iter_mut().zip(normal.iter().chain(&torque)) {
                column.push(value as f32);
            }
            self.gaps.push((gap / rule.motion) as f32);
            if gap < deepest.1 {
                deepest = (index, gap);
            }
        }
        self.scores.resize(candidates.len(), f32::INFINITY);
        let mut chosen = (!candidates.is_empty()).then_some(deepest.0);
        for _ in 0..rule.cap {
            let Some(index) = chosen else { break };
            chosen = self.choose(index, (rule.floor / rule.motion) as f32);
        }
        let mut kept = first;
        for index in (0..self.scores.len()).filter(|&index| self.scores[index] == f32::NEG_INFINITY) {
            points[kept] = points[first + index];
            kept += 1;
        }
        points.truncate(kept);
    }

    /// Marks a candidate as chosen, and returns the next best if it scores above `floor`.
    fn choose(&mut self, chosen: usize, floor: f32) -> Option<usize> {
        let count = self.scores.len();
        let (columns, gaps) = (self.wrenches.each_ref().map(|column| &column[..count]), &self.gaps[..count]);
        let (wrench, gap) = (columns.map(|column| column[chosen]), gaps[chosen]);
        self.scores[chosen] = f32::NEG_INFINITY;
        for (index, score) in self.scores.iter_mut().enumerate() {
            let squared: f32 = (0..6).map(|axis| (columns[axis][index] - wrench[axis]).powi(2)).sum();
            let bound = squared.sqrt() + gap - gaps[index];
            *score = if bound < *score { bound } else { *score };
        }
        let best = self
            .scores
            .iter()
            .enumerate()
            .fold((0, floor), |best, (index, &score)| if score > best.1 { (index, score) } else { best });
        (best.1 > floor).then_some(best.0)
    }
}
