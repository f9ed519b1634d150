//! 95% confidence intervals that count groups of related pictures, not pictures.
//!
//! Each is Wilson's interval on an effective number of samples: their number over the design effect (Kish, 1965; Korn
//! and Graubard, 1998). Where every picture is a group of its own, that is the number of pictures.

use std::collections::BTreeMap;

use itertools::Itertools;

const Z: f64 = 1.959_963_984_540_054;
/// Before the data speaks, pictures of one group are taken to be right or wrong together, with the weight of so much
/// variance in one group. Otherwise a test in which no whole group happened to fail would claim too much.
const PRIOR: f64 = 0.25;

/// Values from 0 to 1, each with its group.
pub struct Share(Vec<(u32, f64)>);

impl Share {
    /// `None` without any value.
    pub fn new(values: impl Iterator<Item = (u32, impl Into<f64>)>) -> Option<Self> {
        let values = values.map(|(group, value)| (group, value.into())).collect_vec();
        (!values.is_empty()).then_some(Self(values))
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().map(|(_, value)| value).sum::<f64>() / self.0.len() as f64
    }

    pub fn interval(&self) -> [f64; 2] {
        wilson(self.mean(), self.effective_size())
    }

    /// How many independent values would tell as much.
    pub fn effective_size(&self) -> f64 {
        let (count, mean, totals) = (self.0.len() as f64, self.mean(), self.residuals());
        let typical = totals.values().map(|(size, _)| size * size).sum::<f64>() / count;
        let between =
            totals.values().map(|(_, total)| total * total).sum::<f64>() + PRIOR * typical * typical;
        let within = self.0.iter().map(|(_, value)| (value - mean).powi(2)).sum::<f64>() + PRIOR * typical;
        // The variance between few groups is itself uncertain.
        let doubt = 1.0 + (1.0 - 1.0 / typical) * 1.5 / totals.len() as f64;
        (count / (doubt * between / within).max(1.0)).max(1.0)
    }

    /// Each group's size, and the sum of its values less their mean.
    fn residuals(&self) -> BTreeMap<u32, (f64, f64)> {
        let (mean, mut totals) = (self.mean(), BTreeMap::<_, (f64, f64)>::new());
        for (group, value) in &self.0 {
            let (size, total) = totals.entry(*group).or_default();
            (*size, *total) = (*size + 1.0, *total + value - mean);
        }
        totals
    }
}

/// Wilson's score interval of a share that was observed in `trials`, which need not be whole.
pub fn wilson(share: f64, trials: f64) -> [f64; 2] {
    let shrink = 1.0 + Z * Z / trials;
    let middle = (share + Z * Z / (2.0 * trials)) / shrink;
    let radius = Z * (share * (1.0 - share) / trials + Z * Z / (4.0 * trials * trials)).sqrt() / shrink;
    [(middle - radius).clamp(0.0, share), (middle + radius).clamp(share, 1.0)]
}

/// Of the mean of a rising `figure` of each share. The shares' own intervals add in squares (Zou and Donner, 2008), so a
/// class with 4 right of 4 brings its doubt along. The sum widens as far as the same groups move several shares.
pub fn of_mean(shares: &[Share], figure: fn(f64) -> f64) -> [f64; 2] {
    let apart: f64 = shares.iter().map(|share| variance_of_sum(std::slice::from_ref(share))).sum();
    let widening = (variance_of_sum(shares) / apart).max(1.0);
    let mean = shares.iter().map(|share| figure(share.mean())).sum::<f64>() / shares.len() as f64;
    let reach = |end: usize| {
        let squares =
            shares.iter().map(|share| (figure(share.interval()[end]) - figure(share.mean())).powi(2));
        (widening * squares.sum::<f64>()).sqrt() / shares.len() as f64
    };
    [(mean - reach(0)).max(0.0), (mean + reach(1)).min(1.0)]
}

/// Of the sum of the shares' means, from how far each group moves it.
fn variance_of_sum(shares: &[Share]) -> f64 {
    let mut moves = BTreeMap::<_, f64>::new();
    for share in shares {
        share
            .residuals()
            .into_iter()
            .for_each(|(group, (_, total))| *moves.entry(group).or_default() += total / share.0.len() as f64);
    }
    moves.values().map(|total| total * total).sum()
}

/// The interval of a figure in 0…1 with a known variance, as that of a share with the same variance. That
/// keeps it inside 0…1, and open at a perfect figure, where `fallback_trials` stand in.
pub fn by_variance(figure: f64, variance: f64, fallback_trials: f64) -> [f64; 2] {
    let trials = figure * (1.0 - figure) / variance;
    wilson(figure.clamp(0.0, 1.0), if trials.is_normal() && trials > 0.0 { trials } else { fallback_trials })
}

/// Of the mean of some areas under ROC curves, by DeLong's variance for groups (Obuchowski, 1997). `placements` has two
/// shares for each curve: for every positive the negatives that it beats, and for every negative the positives that beat it.
pub fn of_area(area: f64, placements: &[Share]) -> [f64; 2] {
    let sizes = placements.iter().map(Share::effective_size).collect_vec();
    let unseen: f64 = sizes.iter().map(|size| PRIOR / 4.0 / (size * size)).sum();
    let variance = (variance_of_sum(placements) + unseen) / (placements.len() as f64 / 2.0).powi(2);
    // No area varies more than a share of the smaller side's samples would.
    let least = sizes.into_iter().fold(f64::INFINITY, f64::min) * placements.len() as f64 / 2.0;
    by_variance(area, variance.min(area * (1.0 - area) / least), least)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// So many groups that are right and so many that are wrong, each of `size` pictures.
    fn share(right: u32, wrong: u32, size: u32) -> Share {
        Share::new((0..(right + wrong) * size).map(|at| (at / size, at / size < right))).unwrap()
    }

    #[test]
    fn lone_pictures_agree_with_scipy_and_a_group_that_fails_together_counts_as_one() {
        // binomtest(81, 263).proportion_ci(method="wilson")
        for (size, slack) in [(1, 1e-6), (15, 1e-3)] {
            let [low, high] = share(81, 182, size).interval();
            assert!((low - 0.255_289).abs() < slack && (high - 0.366_210).abs() < slack, "{low} {high}");
        }
    }

    #[test]
    fn a_perfect_figure_on_few_groups_is_still_in_doubt() {
        assert!(of_area(1.0, &[share(5, 0, 1), share(5, 0, 1)])[0] < 0.7);
        assert!(share(5, 0, 100).interval()[0] <= wilson(1.0, 5.0)[0]);
        let rare = Share::new((1000..1004).map(|group| (group, true))).unwrap();
        assert!(of_mean(&[share(30, 170, 1), rare], |recall| recall)[0] < 0.5);
    }
}
