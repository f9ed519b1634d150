//! How well labels and probabilities match the truth.

use indexmap::IndexMap;
use itertools::Itertools;
use ndarray::{Array2, ArrayView2};
use ocellus_core::{ClassId, ClassMetrics, Metrics};

use crate::interval::{self, Share};
use crate::ranking::{Ranking, log_odds};

/// What a model said about some samples, beside the truth.
pub struct Outcomes<'a> {
    pub truth: &'a [ClassId],
    pub labels: &'a [ClassId],
    pub groups: &'a [u32],
    pub probabilities: ArrayView2<'a, f64>,
    pub positive: Option<ClassId>,
}

impl Outcomes<'_> {
    /// Every figure, with its interval. There must be at least one sample.
    pub fn metrics(&self, classes: &[String]) -> Metrics {
        let confusion = self.confusion();
        let samples = self.truth.len();
        let per_class = (0..classes.len()).map(|class| class_metrics(&confusion, class));
        let per_class: IndexMap<_, _> = classes.iter().cloned().zip(per_class).collect();
        let commonest = per_class.values().map(|class| class.samples).max().unwrap_or(0);
        let mut metrics = Metrics {
            samples,
            groups: Some(self.groups.iter().unique().count()),
            accuracy: accuracy(&confusion),
            balanced_accuracy: balanced_accuracy(&confusion),
            f1: f1(&confusion, self.positive),
            roc_auc: self.roc_auc(),
            log_loss: self.log_loss(),
            baseline_accuracy: commonest as f64 / samples as f64,
            per_class,
            confusion: confusion
                .rows()
                .into_iter()
                .map(|row| row.mapv(|cell| cell as usize).to_vec())
                .collect(),
            correct: self
                .truth
                .iter()
                .zip(self.labels)
                .map(|(a, b)| if a == b { '1' } else { '0' })
                .collect(),
            ..Metrics::default()
        };
        let mut note = |name: &str, interval| metrics.intervals.insert(name.to_owned(), interval);
        let right = |wanted: &dyn Fn(ClassId, ClassId) -> bool| {
            self.share(wanted, |at| self.truth[at] == self.labels[at])
        };
        let classes = || (0..classes.len()).map(ClassId::new);
        let recalls = classes().filter_map(|class| right(&|truth, _| truth == class)).collect_vec();
        // F1 rises with the share of right answers among those that involve the class.
        let scored = classes().filter(|&class| self.positive.is_none_or(|positive| positive == class));
        let overlaps = scored
            .clone()
            .filter_map(|class| right(&|truth, label| truth == class || label == class))
            .collect_vec();
        note("accuracy", right(&|_, _| true).expect("there is a sample").interval());
        note("balanced_accuracy", interval::of_mean(&recalls, |recall| recall));
        let of_f1 = || interval::of_mean(&overlaps, |overlap| 2.0 * overlap / (1.0 + overlap));
        note("f1", if overlaps.is_empty() { [0.0, 1.0] } else { of_f1() });
        if let Some(area) = metrics.roc_auc {
            let placements = scored.filter_map(|class| self.placements(class)).flatten().collect_vec();
            note("roc_auc", interval::of_area(area, &placements));
        }
        if let Some(positive) = self.positive {
            self.add_two_class_figures(positive, &mut metrics);
        }
        metrics
    }

    fn add_two_class_figures(&self, positive: ClassId, metrics: &mut Metrics) {
        let (yes, no) = (positive.index(), 1 - positive.index());
        let cell = |truth: usize, label: usize| metrics.confusion[truth][label];
        let (tp, fn_, fp, tn) = (cell(yes, yes), cell(yes, no), cell(no, yes), cell(no, no));
        (metrics.tp, metrics.fn_, metrics.fp, metrics.tn) = (Some(tp), Some(fn_), Some(fp), Some(tn));
        let mut rate = |name: &str, is_positive: bool, is_called: &dyn Fn(usize) -> bool| {
            let share = self.share(&|truth, _| (truth == positive) == is_positive, is_called)?;
            metrics.intervals.insert(name.to_owned(), share.interval());
            Some(share.mean())
        };
        metrics.tpr = rate("tpr", true, &|at| self.labels[at] == positive);
        metrics.fpr = rate("fpr", false, &|at| self.labels[at] == positive);
        if let Some(ranking) = Ranking::new(self.probabilities, self.truth, positive) {
            let least = ranking.cuts[ranking.last_within(0.01)].score;
            let is_found = |at| log_odds(self.probabilities.row(at), positive) >= least;
            metrics.tpr_at_1_percent_fpr = rate("tpr_at_1_percent_fpr", true, &is_found);
            metrics.roc = ranking.curve();
        }
    }

    /// The `value` of each sample whose truth and label are `wanted`.
    fn share<V: Into<f64>>(
        &self,
        wanted: &dyn Fn(ClassId, ClassId) -> bool,
        value: impl Fn(usize) -> V,
    ) -> Option<Share> {
        let positions = (0..self.truth.len()).filter(|&at| wanted(self.truth[at], self.labels[at]));
        Share::new(positions.map(|at| (self.groups[at], value(at))))
    }

    /// For a class and for the rest, the share of the other side that each sample is rightly ranked against.
    fn placements(&self, class: ClassId) -> Option<[Share; 2]> {
        let scores = self.probabilities.rows().into_iter().map(|row| log_odds(row, class)).collect_vec();
        let [positives, negatives] = [true, false].map(|side| {
            let others = scores.iter().zip(self.truth).filter(|(_, truth)| (**truth == class) != side);
            let others = others.map(|(score, _)| *score).sorted_by(f64::total_cmp).collect_vec();
            let placement = |at: usize| {
                let ranks = others.partition_point(|other| *other < scores[at])
                    + others.partition_point(|other| *other <= scores[at]);
                let below = ranks as f64 / (2 * others.len()) as f64;
                if side { below } else { 1.0 - below }
            };
            self.share(&|truth, _| (truth == class) == side, placement)
        });
        Some([positives?, negatives?])
    }

    pub fn confusion(&self) -> Array2<f64> {
        confusion(self.truth, self.labels.iter().copied(), self.probabilities.ncols())
    }

    pub fn roc_auc(&self) -> Option<f64> {
        let classes = (0..self.probabilities.ncols()).map(ClassId::new);
        let wanted = classes.filter(|&class| self.positive.is_none_or(|positive| positive == class));
        mean(wanted.filter_map(|class| Ranking::new(self.probabilities, self.truth, class)).map(|r| r.area()))
    }

    pub fn log_loss(&self) -> f64 {
        let own = self.truth.iter().enumerate().map(|(row, class)| self.probabilities[[row, class.index()]]);
        mean(own.map(|probability| -probability.max(f64::EPSILON).ln())).unwrap_or(0.0)
    }
}

pub fn confusion(truth: &[ClassId], labels: impl Iterator<Item = ClassId>, classes: usize) -> Array2<f64> {
    let mut cells = Array2::zeros((classes, classes));
    truth.iter().zip(labels).for_each(|(truth, label)| cells[[truth.index(), label.index()]] += 1.0);
    cells
}

pub fn accuracy(confusion: &Array2<f64>) -> f64 {
    confusion.diag().sum() / confusion.sum()
}

pub fn balanced_accuracy(confusion: &Array2<f64>) -> f64 {
    let present = (0..confusion.nrows()).filter(|&class| confusion.row(class).sum() > 0.0);
    mean(present.map(|class| class_metrics(confusion, class).recall)).unwrap_or(0.0)
}

pub fn f1(confusion: &Array2<f64>, positive: Option<ClassId>) -> f64 {
    let counts = |class: usize| match positive {
        Some(positive) => positive.index() == class,
        None => confusion.row(class).sum() + confusion.column(class).sum() > 0.0,
    };
    let counted = (0..confusion.nrows()).filter(|&class| counts(class));
    mean(counted.map(|class| class_metrics(confusion, class).f1)).unwrap_or(0.0)
}

fn class_metrics(confusion: &Array2<f64>, class: usize) -> ClassMetrics {
    let (actual, called) = (confusion.row(class).sum(), confusion.column(class).sum());
    let right_of = |total: f64| if total > 0.0 { confusion[[class, class]] / total } else { 0.0 };
    let [precision, recall, f1] = [called, actual, actual.midpoint(called)].map(right_of);
    ClassMetrics { samples: actual as usize, precision, recall, f1 }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (total, count) = values.fold((0.0, 0), |(total, count), value| (total + value, count + 1));
    (count > 0).then(|| total / f64::from(count))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn figures(table: Array2<f64>, truth: &[u32], labels: &[u32], positive: Option<ClassId>) -> [f64; 5] {
        let ids = |numbers: &[u32]| numbers.iter().copied().map(ClassId).collect::<Vec<_>>();
        let names: Vec<_> = (0..table.ncols()).map(|class| class.to_string()).collect();
        let m = Outcomes {
            truth: &ids(truth),
            labels: &ids(labels),
            groups: &Vec::from_iter(0..truth.len() as u32),
            probabilities: table.view(),
            positive,
        }
        .metrics(&names);
        [m.accuracy, m.balanced_accuracy, m.f1, m.roc_auc.unwrap(), m.log_loss]
            .map(|x| (x * 1e6).round() / 1e6)
    }

    // The expected figures are scikit-learn's, with `average="macro"` and `multi_class="ovr"` for three classes.

    #[test]
    fn two_classes_with_ties_agree_with_scikit_learn() {
        let table =
            array![[0.9, 0.1], [0.6, 0.4], [0.6, 0.4], [0.3, 0.7], [0.2, 0.8], [0.3, 0.7], [0.8, 0.2]];
        let found = figures(table, &[0, 0, 1, 1, 1, 0, 0], &[0, 0, 0, 1, 1, 1, 0], Some(ClassId(1)));
        assert_eq!(found, [0.714286, 0.708333, 0.666667, 0.833333, 0.50563]);
    }

    #[test]
    fn three_classes_agree_with_scikit_learn() {
        let table =
            array![[0.5, 0.3, 0.2], [0.2, 0.7, 0.1], [0.1, 0.3, 0.6], [0.45, 0.4, 0.15], [0.3, 0.45, 0.25]];
        assert_eq!(
            figures(table, &[0, 1, 2, 1, 0], &[0, 1, 2, 0, 1], None),
            [0.6, 0.666667, 0.666667, 0.888889, 0.736182]
        );
    }
}
