//! How well a fault finder's anomalies match the truth, and its threshold.

use itertools::Itertools;
use ndarray::Array2;
use ocellus_core::{AnomalyMetrics, ClassId, KindMetrics, Metrics};

use crate::{Outcomes, Ranking};

/// The levels of anomaly that pixels are counted at. They are evenly spaced in `anomaly / (1 + anomaly)`.
const LEVELS: usize = 1024;

/// What a fault finder said of one picture, beside the truth.
pub struct Inspected<'a> {
    pub anomaly: f64,
    /// Its kind, unless the picture is good.
    pub fault: Option<&'a str>,
    pub group: u32,
    /// Absent for a faulty picture without a mask.
    pub pixels: Option<PixelCounts>,
}

/// For each level, how many good and how many faulty pixels have it.
pub struct PixelCounts(Vec<[u32; 2]>);

impl PixelCounts {
    /// From each pixel's anomaly, and whether it is faulty.
    pub fn new(pixels: impl Iterator<Item = (f32, bool)>) -> Self {
        let mut counts = vec![[0; 2]; LEVELS + 1];
        pixels.for_each(|(it, is_faulty)| {
            counts[(it / (1.0 + it) * LEVELS as f32) as usize][usize::from(is_faulty)] += 1
        });
        Self(counts)
    }
}

/// There must be at least one picture.
pub fn anomaly_metrics(pictures: &[&Inspected]) -> AnomalyMetrics {
    let all = as_two_classes(pictures);
    let of_kind = |kind: &str| {
        let some =
            pictures.iter().copied().filter(|it| it.fault.is_none_or(|fault| fault == kind)).collect_vec();
        let Metrics { tpr, roc_auc, intervals, per_class, .. } = as_two_classes(&some);
        let (pictures, recall) = (per_class[1].samples, tpr.expect("the kind occurs"));
        (kind.into(), KindMetrics { pictures, recall, recall_interval: intervals["tpr"], roc_auc })
    };
    let sorted = |is_faulty: bool| {
        let side = pictures.iter().filter(|it| it.fault.is_some() == is_faulty);
        side.map(|it| it.anomaly).sorted_by(f64::total_cmp).collect()
    };
    let names = [("roc_auc", "roc_auc"), ("recall", "tpr"), ("false_alarm_rate", "fpr")];
    AnomalyMetrics {
        roc_auc: all.roc_auc,
        pixel_roc_auc: pixel_area(pictures),
        recall: all.tpr,
        false_alarm_rate: all.fpr,
        intervals: names
            .iter()
            .filter_map(|&(name, key)| Some((name.into(), *all.intervals.get(key)?)))
            .collect(),
        by_kind: pictures.iter().filter_map(|it| it.fault).unique().sorted().map(of_kind).collect(),
        good: sorted(false),
        faulty: sorted(true),
    }
}

/// An anomaly serves as the odds of a fault.
fn as_two_classes(pictures: &[&Inspected]) -> Metrics {
    let classes = |is_faulty: fn(&Inspected) -> bool| {
        pictures.iter().map(|it| ClassId(is_faulty(it).into())).collect_vec()
    };
    let probability =
        |(at, class): (usize, usize)| [1.0, pictures[at].anomaly][class] / (1.0 + pictures[at].anomaly);
    let probabilities = Array2::from_shape_fn((pictures.len(), 2), probability);
    let outcomes = Outcomes {
        truth: &classes(|it| it.fault.is_some()),
        labels: &classes(|it| it.anomaly >= 1.0),
        groups: &pictures.iter().map(|it| it.group).collect_vec(),
        probabilities: probabilities.view(),
        positive: Some(ClassId(1)),
    };
    outcomes.metrics(&["good".into(), "faulty".into()])
}

fn pixel_area(pictures: &[&Inspected]) -> Option<f64> {
    let counted = pictures.iter().filter_map(|it| it.pixels.as_ref()).collect_vec();
    let total = |level: usize, side: usize| counted.iter().map(|it| it.0[level][side] as usize).sum();
    let ranking =
        Ranking::of_counts((0..=LEVELS).rev().map(|level| (level as f64, total(level, 1), total(level, 0))));
    (ranking.positives > 0 && ranking.negatives > 0).then(|| ranking.area())
}

/// The threshold that a new good picture reaches with a chance of `rate`, given the positive `scores` of held-out ones.
///
/// A new score is equally likely to have any rank among them. Where they are too few to have the rank that is needed, a
/// log-normal tail stands in, on the safe side.
pub fn threshold_for_false_alarms(scores: &[f32], rate: f64) -> f32 {
    let (sorted, count) = (scores.iter().copied().sorted_by(f32::total_cmp).collect_vec(), scores.len());
    let rank = ((count + 1) as f64 * (1.0 - rate) - 1.0).max(0.0);
    if rank <= (count - 1) as f64 {
        let [below, above] = [rank.floor(), rank.ceil()].map(|rank| sorted[rank as usize]);
        return (below + rank.fract() as f32 * (above - below)) * 1.0001;
    }
    let logarithms = ndarray::Array1::from_iter(sorted.iter().map(|score| score.ln()));
    let deviations = (-2.0 * rate.max(1e-9).ln()).sqrt() as f32 * (1.0 + 1.0 / count as f32);
    let tail = logarithms.sum() / count as f32 + deviations * logarithms.std(0.0).max(0.05);
    tail.exp().max(sorted[count - 1] * 1.0001)
}

#[cfg(test)]
mod tests {
    use ocellus_core::generator;
    use rand::RngExt;

    use super::*;

    #[test]
    fn new_good_pictures_reach_the_threshold_at_the_stated_rate_and_no_more_often_after_few() {
        let mut random = generator(0, "scores", 0);
        let mut score = || (0..12).map(|_| random.random_range(-0.1..0.1_f32)).sum::<f32>().exp();
        for (count, expected) in [(200, 0.017..0.023), (60, 0.015..0.023), (10, 0.002..0.025)] {
            let alarms = |_| {
                let threshold = threshold_for_false_alarms(&(0..count).map(|_| score()).collect_vec(), 0.02);
                (0..100).filter(|_| score() >= threshold).count()
            };
            let rate = (0..1000).map(alarms).sum::<usize>() as f64 / 100_000.0;
            assert!(expected.contains(&rate), "{rate} after {count}");
        }
    }

    #[test]
    fn the_figures_are_those_of_counting_pairs() {
        let picture = |anomaly: f64, fault, pixels: &[(f32, bool)]| {
            let pixels = (!pixels.is_empty()).then(|| PixelCounts::new(pixels.iter().copied()));
            Inspected { anomaly, fault, group: (anomaly * 10.0) as u32, pixels }
        };
        let pictures = [
            picture(0.5, None, &[(0.2, false), (0.6, false)]),
            picture(1.2, None, &[(1.3, false)]),
            picture(0.9, Some("dent"), &[(1.0, true), (0.6, true), (0.1, false)]),
            picture(2.0, Some("cut"), &[]),
        ];
        let metrics = anomaly_metrics(&pictures.each_ref());
        assert_eq!(
            [metrics.roc_auc, metrics.recall, metrics.false_alarm_rate],
            [Some(0.75), Some(0.5), Some(0.5)]
        );
        assert_eq!(metrics.pixel_roc_auc, Some(5.5 / 8.0));
        let kinds =
            metrics.by_kind.iter().map(|(kind, it)| (kind.as_str(), it.recall, it.roc_auc)).collect_vec();
        assert_eq!(kinds, [("cut", 1.0, Some(1.0)), ("dent", 0.0, Some(0.5))]);
        assert_eq!(anomaly_metrics(&[&pictures[0]]).roc_auc, None);
    }
}
