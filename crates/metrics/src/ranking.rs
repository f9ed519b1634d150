//! How well a score puts positives before negatives.

use itertools::Itertools;
use ndarray::{ArrayView1, ArrayView2};
use ocellus_core::ClassId;

/// The counts at every cut through the samples, from the strictest cut to the most lenient.
pub struct Ranking {
    pub cuts: Vec<Cut>,
    /// With any that got no score, such as objects that a detector missed.
    pub positives: usize,
    pub negatives: usize,
}

/// What is called positive from `score` upwards. For probabilities, that is their log-odds.
#[derive(Clone, Copy)]
pub struct Cut {
    pub score: f64,
    pub true_positives: usize,
    pub false_positives: usize,
}

/// Odds keep the order of probabilities that have all been rounded to 1.
pub fn log_odds(probabilities: ArrayView1<f64>, class: ClassId) -> f64 {
    let rest: f64 =
        probabilities.indexed_iter().filter(|(other, _)| *other != class.index()).map(|(_, p)| p).sum();
    probabilities[class.index()].max(f64::MIN_POSITIVE).ln() - rest.max(f64::MIN_POSITIVE).ln()
}

impl Ranking {
    /// `class` against the rest; `None` unless both occur.
    pub fn new(probabilities: ArrayView2<f64>, truth: &[ClassId], class: ClassId) -> Option<Self> {
        let scores = probabilities.rows().into_iter().map(|row| log_odds(row, class));
        let ranking = Self::of_scores(scores.zip(truth.iter().map(|label| *label == class)));
        (ranking.positives > 0 && ranking.negatives > 0).then_some(ranking)
    }

    /// From each sample's score, and whether it is positive.
    pub fn of_scores(scored: impl Iterator<Item = (f64, bool)>) -> Self {
        let sorted = scored.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
        Self::of_counts(sorted.chunk_by(|a, b| a.0 == b.0).map(|tied| {
            let right = tied.iter().filter(|(_, is_positive)| *is_positive).count();
            (tied[0].0, right, tied.len() - right)
        }))
    }

    /// From each score in falling order, with the positives and the negatives that have it.
    pub(crate) fn of_counts(counts: impl Iterator<Item = (f64, usize, usize)>) -> Self {
        let mut cuts = vec![Cut { score: f64::INFINITY, true_positives: 0, false_positives: 0 }];
        let (mut positives, mut negatives) = (0, 0);
        for (score, right, wrong) in counts {
            (positives, negatives) = (positives + right, negatives + wrong);
            cuts.push(Cut { score, true_positives: positives, false_positives: negatives });
        }
        Self { cuts, positives, negatives }
    }

    /// The false and the true positive rate.
    pub fn rates(&self, cut: &Cut) -> (f64, f64) {
        let false_rate = cut.false_positives as f64 / self.negatives as f64;
        (false_rate, cut.true_positives as f64 / self.positives as f64)
    }

    pub fn area(&self) -> f64 {
        let points = self.cuts.iter().map(|cut| self.rates(cut));
        points.tuple_windows().map(|((x0, y0), (x1, y1))| (x1 - x0) * (y0 + y1) / 2.0).sum()
    }

    /// The position of the most lenient cut whose false positive rate is at most `rate`.
    pub fn last_within(&self, rate: f64) -> usize {
        self.cuts.partition_point(|cut| self.rates(cut).0 <= rate).saturating_sub(1)
    }

    /// The ROC curve, without the points that a plot could not tell apart.
    pub fn curve(&self) -> Vec<(f64, f64)> {
        const STEPS: f64 = 100.0;
        let points = self.cuts.iter().map(|cut| self.rates(cut));
        let cell = |&(x, y): &(f64, f64)| ((x.sqrt() * STEPS).floor(), (y * STEPS).floor());
        points.dedup_by(|a, b| cell(a) == cell(b)).collect()
    }
}
