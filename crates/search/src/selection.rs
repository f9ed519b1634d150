//! Which candidates go on, and which wins.

/// Positions from the best score to the worst; of equals, the earliest first.
pub fn ranked(scores: &[f64]) -> Vec<usize> {
    // Means of the same fold scores in another order differ in their last bits.
    let rounded: Vec<f64> = scores.iter().map(|score| (score * 1e12).round()).collect();
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| rounded[b].total_cmp(&rounded[a]));
    order
}

/// The same, but scores within `tolerance` of the best count as equal.
pub fn ranked_within(scores: &[f64], tolerance: f64) -> Vec<usize> {
    let enough = scores.iter().copied().fold(f64::MIN, f64::max) - tolerance;
    ranked(&scores.iter().map(|score| score.min(enough)).collect::<Vec<_>>())
}

/// The rungs of successive halving (Jamieson and Talwalkar, 2016): how many candidates are tried on what
/// share of the training samples. Each rung has a third of the candidates and three times the samples of
/// the one before, the first has at least `least_share`, and the last has at least `finalists`.
pub fn halving_rungs(candidates: usize, finalists: usize, least_share: f64) -> Vec<(usize, f64)> {
    const FACTOR: usize = 3;
    let mut counts = vec![candidates];
    while let Some(&count) = counts.last()
        && count.div_ceil(FACTOR) >= finalists.max(2)
        && (FACTOR as f64).powi(-(counts.len() as i32)) >= least_share
    {
        counts.push(count.div_ceil(FACTOR));
    }
    let shares = (0..counts.len()).rev().map(|later| (FACTOR as f64).powi(-(later as i32)));
    counts.iter().copied().zip(shares).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_equal_scores_the_earliest_wins() {
        assert_eq!(ranked(&[0.2, 0.3, 0.1 + 0.2, 0.25]), [1, 2, 3, 0]);
        assert_eq!(ranked_within(&[0.2, 0.28, 0.25, 0.3], 0.03), [1, 3, 2, 0]);
    }

    #[test]
    fn halving_stops_where_samples_or_candidates_run_out() {
        assert_eq!(halving_rungs(100, 1, 0.1), [(100, 1.0 / 9.0), (34, 1.0 / 3.0), (12, 1.0)]);
        assert_eq!(halving_rungs(6, 1, 0.001), [(6, 1.0 / 3.0), (2, 1.0)]);
        assert_eq!(halving_rungs(6, 3, 0.001), [(6, 1.0)]);
    }
}
