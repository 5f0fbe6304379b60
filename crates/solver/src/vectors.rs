//! Small operations on slices, which every solver uses.

/// Makes `buffer` hold `length` copies of `value`, in the memory it already has.
#[inline]
pub(crate) fn refill<T: Clone>(buffer: &mut Vec<T>, length: usize, value: T) {
    buffer.clear();
    buffer.resize(length, value);
}

/// Makes `buffer` a copy of `source`, in the memory it already has.
#[inline]
pub(crate) fn assign<T: Copy>(buffer: &mut Vec<T>, source: &[T]) {
    buffer.clear();
    buffer.extend_from_slice(source);
}

/// Four running sums, so that the additions do not wait for each other.
#[inline]
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let rest: f64 = left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

/// target ← target + factor · source.
#[inline]
pub(crate) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// The larger number, in one instruction: `f64::max` spends more on NaN.
#[inline(always)]
pub(crate) fn larger(known: f64, candidate: f64) -> f64 {
    if candidate > known { candidate } else { known }
}
