//! Summaries of many numbers.

/// The value at this share of the sorted list, without interpolation, so that infinities do no harm. NaN if there is none.
pub(crate) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get((share * values.len().saturating_sub(1) as f64).round() as usize).copied().unwrap_or(f64::NAN)
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The mean of −log₁₀ error. An error below the rounding of one counts as that.
pub(crate) fn mean_digits(errors: impl Iterator<Item = f64>) -> f64 {
    mean(errors.map(|error| -error.max(1e-16).log10()))
}

/// Dolan and Moré's performance profiles. `costs` is by solver, then by case, and infinite for a failure. Each solver gets its
/// steps (τ, ρ): on the share ρ of the cases, it cost at most τ times what the best solver did.
pub(crate) fn profiles(costs: &[Vec<f64>]) -> Vec<Vec<[f64; 2]>> {
    let best = |case: usize| costs.iter().fold(f64::INFINITY, |best, costs| best.min(costs[case]));
    let profile = |own: &Vec<f64>| {
        let solved = own.iter().enumerate().filter(|(_, cost)| cost.is_finite());
        let mut ratios: Vec<f64> =
            solved.map(|(case, &cost)| if cost == best(case) { 1.0 } else { cost / best(case) }).collect();
        ratios.sort_by(f64::total_cmp);
        let wins = ratios.partition_point(|&ratio| ratio <= 1.0);
        let share = |count: usize| count as f64 / own.len() as f64;
        let later = ratios.iter().enumerate().skip(wins).map(|(index, &ratio)| [ratio, share(index + 1)]);
        std::iter::once([1.0, share(wins)]).chain(later).collect()
    };
    costs.iter().map(profile).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_profile_counts_ties_as_wins_and_failures_never() {
        let failed = f64::INFINITY;
        let profiles = super::profiles(&[vec![1.0, 6.0, failed, 2.0], vec![4.0, 2.0, failed, 2.0], vec![failed; 4]]);
        assert_eq!(profiles, [vec![[1.0, 0.5], [3.0, 0.75]], vec![[1.0, 0.5], [4.0, 0.75]], vec![[1.0, 0.0]]]);
    }
}
