//! Found boxes against true ones, as the PASCAL VOC challenge scores them from 2010 on.

use itertools::Itertools;
use ocellus_core::{Annotation, Detection, DetectionMetrics, Rect, Shape};

use crate::interval::{Share, by_variance};

const MOST_POINTS: usize = 400;
const MOST_BUNDLES: usize = 20;

/// One picture's found boxes, each with its verdict, and its objects.
pub struct Judged {
    pub shape: Shape,
    /// The surest first. Those that count neither way are left out.
    pub found: Vec<(Detection, Verdict)>,
    pub objects: Vec<(String, Rect)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// With the position of the object.
    Right(usize),
    FalseAlarm,
}

impl Judged {
    /// From the surest down, a box claims the unclaimed object of its label that it overlaps most, if by at
    /// least `iou`. `labels` names the classes of `truth`.
    pub fn new(
        shape: Shape,
        mut found: Vec<Detection>,
        truth: &[Annotation],
        labels: &[String],
        iou: f64,
    ) -> Self {
        let (ignored, counted): (Vec<&Annotation>, Vec<_>) = truth.iter().partition(|object| object.ignored);
        let objects = counted.iter().map(|it| (labels[it.class.index()].clone(), it.rect)).collect_vec();
        let mut unclaimed = (0..objects.len()).collect_vec();
        let mut judge = |found: Detection| {
            let overlap = |rect: Rect| f64::from(rect.iou(found.rect));
            let rivals = unclaimed.iter().copied().filter(|&object| objects[object].0 == found.label);
            let best = rivals.min_by(|&a, &b| overlap(objects[b].1).total_cmp(&overlap(objects[a].1)));
            if let Some(best) = best.filter(|&best| overlap(objects[best].1) >= iou) {
                unclaimed.retain(|&object| object != best);
                return Some((found, Verdict::Right(best)));
            }
            let excuses = |it: &&Annotation| {
                labels[it.class.index()] == found.label
                    && (overlap(it.rect) >= iou || found.rect.is_inside(it.rect))
            };
            (!ignored.iter().any(excuses)).then_some((found, Verdict::FalseAlarm))
        };
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        Self { shape, found: found.into_iter().filter_map(&mut judge).collect(), objects }
    }
}

/// The figures of pictures that were judged at `iou`, each with its group.
pub fn detection_metrics(pictures: &[(&Judged, u32)], iou: f64) -> DetectionMetrics {
    let groups = pictures.iter().map(|(_, group)| *group).sorted().dedup().collect_vec();
    let mut metrics = figures(&pictures.iter().map(|(it, _)| *it).collect_vec(), iou);
    let found = pictures.iter().flat_map(|&(it, group)| {
        let is_sure = |(found, _): &&(Detection, Verdict)| found.score >= Detection::THRESHOLD;
        let right =
            it.found.iter().filter(is_sure).filter(|(_, verdict)| *verdict != Verdict::FalseAlarm).count();
        (0..it.objects.len()).map(move |object| (group, object < right))
    });
    if let Some(found) = Share::new(found) {
        // The jackknife, which leaves out one bundle of groups at a time.
        let bundles = groups.len().min(MOST_BUNDLES);
        let without = |bundle| {
            let rest = pictures
                .iter()
                .filter(|(_, group)| groups.partition_point(|it| it < group) % bundles != bundle);
            figures(&rest.map(|(it, _)| *it).collect_vec(), iou).average_precision
        };
        let others = ndarray::Array1::from_iter((0..bundles).map(without));
        let (precision, size) = (metrics.average_precision, found.effective_size());
        let variance = (others.var(0.0) * (bundles - 1) as f64)
            .max(precision * (1.0 - precision) / metrics.objects as f64);
        let variance = if bundles > 1 { variance } else { 0.0 };
        metrics.intervals.insert("average_precision".into(), by_variance(precision, variance, size));
        metrics.intervals.insert("recall".into(), found.interval());
    }
    DetectionMetrics { groups: Some(groups.len()), ..metrics }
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
    let pixels: usize = pictures.iter().map(|it| it.shape.width * it.shape.height).sum();
    DetectionMetrics {
        iou,
        pictures: pictures.len(),
        objects,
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
    use ocellus_core::ClassId;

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
