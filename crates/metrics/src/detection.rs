//! A detector's figures and their intervals. The pooled average precision is the PASCAL VOC challenge's from 2010 on.

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_core::{Detection, DetectionMetrics, LabelMetrics};
use rayon::prelude::*;

use crate::box_errors::{Outcome, count_errors};
use crate::coco::average_precisions;
use crate::interval::{Share, by_variance};
use crate::judged::{Judged, Verdict};

const MOST_POINTS: usize = 400;
const MOST_BUNDLES: usize = 20;

/// The figures of pictures that were judged at `iou`, each with its group.
pub fn detection_metrics(pictures: &[(&Judged, u32)], iou: f64) -> DetectionMetrics {
    let groups = pictures.iter().map(|(_, group)| *group).sorted().dedup().collect_vec();
    let all = pictures.iter().map(|(it, _)| *it).collect_vec();
    let mut metrics = DetectionMetrics { groups: Some(groups.len()), ..figures(&all, iou) };
    count_errors(&all, &mut metrics);
    // Whether each object of a label, or of any, is found.
    let found = |label: Option<&str>| {
        Share::new(pictures.iter().flat_map(|&(it, group)| {
            let outcomes = it.outcomes();
            let objects = it.objects.iter().positions(move |(own, _)| label.is_none_or(|label| label == own));
            objects.map(move |object| (group, outcomes.iter().any(|(_, it)| *it == Outcome::Right(object))))
        }))
    };
    let Some(recall) = found(None) else { return metrics };
    // The jackknife, which leaves out one bundle of groups at a time.
    let bundles = groups.len().min(MOST_BUNDLES);
    let without = |bundle| {
        let rest =
            pictures.iter().filter(|(_, group)| groups.partition_point(|it| it < group) % bundles != bundle);
        figures(&rest.map(|(it, _)| *it).collect_vec(), iou)
    };
    let others: Vec<_> = (0..bundles).into_par_iter().map(without).collect();
    let interval = |whole: &DetectionMetrics,
                    objects: usize,
                    size: f64,
                    figure: &dyn Fn(&DetectionMetrics) -> Option<f64>| {
        let (value, others) =
            (figure(whole).unwrap_or(0.0), ndarray::Array1::from_iter(others.iter().filter_map(figure)));
        // Objects that all lie in one bundle leave nothing to compare.
        let is_spread = bundles > 1 && others.len() == bundles;
        let variance = is_spread
            .then(|| (others.var(0.0) * (bundles - 1) as f64).max(value * (1.0 - value) / objects as f64));
        by_variance(value, variance.unwrap_or(0.0), size)
    };
    let whole = metrics.clone();
    let pooled = |figure: &dyn Fn(&DetectionMetrics) -> Option<f64>| {
        interval(&whole, whole.objects, recall.effective_size(), figure)
    };
    metrics.intervals.extend([
        ("map50".into(), pooled(&|it| it.map50)),
        ("map50_95".into(), pooled(&|it| it.map50_95)),
        ("average_precision".into(), pooled(&|it| Some(it.average_precision))),
        ("recall".into(), recall.interval()),
    ]);
    for (label, own) in &mut metrics.by_label {
        let size = found(Some(label)).map_or(1.0, |share| share.effective_size());
        let of = |figure: fn(&LabelMetrics) -> f64| {
            interval(&whole, own.counts.objects, size, &|it| it.by_label.get(label).map(figure))
        };
        own.intervals =
            [("map50".into(), of(|it| it.map50)), ("map50_95".into(), of(|it| it.map50_95))].into();
    }
    metrics
}

fn figures(pictures: &[&Judged], iou: f64) -> DetectionMetrics {
    let found = pictures.iter().flat_map(|it| &it.found);
    let ranked = found.sorted_by(|a, b| b.0.score.total_cmp(&a.0.score)).collect_vec();
    let labels = pictures.iter().flat_map(|it| &it.objects).map(|(label, _)| label).counts();
    let of_label = |(label, objects): (&&String, &usize)| {
        let curve = curve(ranked.iter().copied().filter(|(found, _)| found.label == **label));
        ((*label).clone(), average_precision(&curve, *objects))
    };
    let (objects, curve) = (labels.values().sum::<usize>(), curve(ranked.iter().copied()));
    let recall_at = |most: usize| {
        let last = curve.iter().rfind(|(_, false_alarms)| *false_alarms <= most);
        last.map_or(0.0, |(found, _)| *found as f64 / objects.max(1) as f64)
    };
    let sure = ranked.partition_point(|(found, _)| found.score >= Detection::THRESHOLD);
    let (found, false_alarms) = curve[..sure].last().copied().unwrap_or_default();
    let matches = pictures.iter().flat_map(|it| &it.matches).sorted_by(|a, b| b.score.total_cmp(&a.score));
    let matches = matches.into_group_map_by(|it| &it.label);
    let in_coco = |(label, objects): (&&String, &usize)| {
        let [map50, map50_95] = average_precisions(matches.get(label).map_or(&[], Vec::as_slice), *objects);
        ((*label).clone(), LabelMetrics { map50, map50_95, ..LabelMetrics::default() })
    };
    let by_label: IndexMap<_, _> = labels.iter().sorted().map(in_coco).collect();
    let mean =
        |figure: fn(&LabelMetrics) -> f64| ndarray::Array1::from_iter(by_label.values().map(figure)).mean();
    let pixels: usize = pictures.iter().map(|it| it.shape.width * it.shape.height).sum();
    DetectionMetrics {
        iou,
        pictures: pictures.len(),
        objects,
        map50: mean(|it| it.map50),
        map50_95: mean(|it| it.map50_95),
        by_label,
        average_precision: average_precision(&curve, objects),
        average_precision_by_label: labels.iter().sorted().map(of_label).collect(),
        recall_at_10: recall_at(10),
        recall_at_50: recall_at(50),
        recall_at_167: recall_at(167),
        found,
        false_alarms,
        false_alarms_per_megapixel: 1e6 * false_alarms as f64 / pixels.max(1) as f64,
        curve: thinned(&curve),
        ..DetectionMetrics::default()
    }
}

/// The objects found and the false alarms after each box.
fn curve<'a>(ranked: impl Iterator<Item = &'a (Detection, Verdict)>) -> Vec<(usize, usize)> {
    let mut found = 0;
    let point = |(index, (_, verdict)): (usize, &(Detection, Verdict))| {
        found += usize::from(*verdict != Verdict::FalseAlarm);
        (found, index + 1 - found)
    };
    ranked.enumerate().map(point).collect()
}

fn average_precision(curve: &[(usize, usize)], objects: usize) -> f64 {
    let (mut best, mut total) = (0.0, 0.0);
    for &(found, false_alarms) in curve.iter().dedup_by(|a, b| a.0 == b.0).collect_vec().into_iter().rev() {
        best = f64::max(best, found as f64 / (found + false_alarms) as f64);
        total += if found > 0 { best } else { 0.0 };
    }
    total / objects.max(1) as f64
}

/// The points at which an object is found, or as many of them as a plot can show.
fn thinned(curve: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let corners =
        curve.iter().copied().dedup_by(|a, b| a.0 == b.0).filter(|(found, _)| *found > 0).collect_vec();
    let step = corners.len().div_ceil(MOST_POINTS).max(1);
    corners.into_iter().rev().step_by(step).rev().collect()
}

#[cfg(test)]
mod tests {
    use ocellus_core::{Annotation, ClassId, Rect, Shape};

    use super::*;

    fn judged(found: &[(&str, f32, f32)], truth: &[(u32, f32, bool)]) -> DetectionMetrics {
        let square = |x| Rect { x, y: 0.0, width: 10.0, height: 10.0 };
        let found =
            found.iter().map(|&(label, x, score)| Detection { label: label.into(), rect: square(x), score });
        let truth = truth.iter().map(|&(class, x, ignored)| Annotation {
            rect: square(x),
            class: ClassId(class),
            ignored,
        });
        let labels = ["cat".into(), "dog".into()];
        figures(
            &[&Judged::new(Shape::gray(1000, 500), found.collect(), &truth.collect_vec(), &labels, 0.5)],
            0.5,
        )
    }

    #[test]
    fn precision_is_made_monotone_and_a_second_box_on_an_object_is_false() {
        let found = [(0.0, 0.9), (1.0, 0.8), (90.0, 0.7), (21.0, 0.6), (40.0, 0.4)]
            .map(|(x, score)| ("cat", x, score));
        let metrics = judged(&found, &[0.0, 20.0, 40.0, 60.0].map(|x| (0, x, false)));
        assert!((metrics.average_precision - (1.0 + 0.6 + 0.6) / 4.0).abs() < 1e-12);
        assert_eq!((metrics.found, metrics.false_alarms, metrics.false_alarms_per_megapixel), (2, 2, 4.0));
        assert_eq!((metrics.recall_at_10, metrics.curve), (0.75, vec![(1, 0), (2, 2), (3, 2)]));
    }

    #[test]
    fn an_ignored_box_counts_neither_way_and_a_wrong_label_is_false() {
        let found = [("cat", 0.0, 0.9), ("cat", 20.0, 0.8), ("dog", 20.0, 0.7)];
        let metrics = judged(&found, &[(0, 0.0, true), (1, 20.0, false), (0, 60.0, true)]);
        assert_eq!((metrics.objects, metrics.found, metrics.false_alarms), (1, 1, 1));
        assert_eq!((metrics.average_precision, metrics.average_precision_by_label["dog"]), (0.5, 1.0));
    }
}
