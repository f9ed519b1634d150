//! What went wrong at the default threshold, by kind, after Bolya and others, "TIDE" (2020).

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_core::{BoxCounts, Detection, DetectionMetrics, Rect};

use crate::judged::{Judged, Verdict};

/// A box that overlaps an object less has nothing to do with it.
const NEAR: f64 = 0.1;
/// Each with the side that its boxes are below, as in COCO.
const SIZES: [(&str, f32); 3] = [("small", 32.0), ("medium", 96.0), ("large", f32::INFINITY)];

/// What a box is, with the position of the object that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Right(usize),
    WrongLabel(usize),
    BadlyPlaced(usize),
    Doubled,
    Background,
}

impl Judged {
    /// The boxes that meet the default threshold.
    pub fn outcomes(&self) -> Vec<(&Detection, Outcome)> {
        let outcome = |found: &Detection, verdict| {
            if let Verdict::Right(object) = verdict {
                return Outcome::Right(object);
            }
            let overlaps = self
                .objects
                .iter()
                .map(|(label, rect)| (*label == found.label, f64::from(rect.iou(found.rect))));
            match overlaps.enumerate().max_by(|(_, a), (_, b)| a.1.total_cmp(&b.1)) {
                Some((_, (true, overlap))) if overlap >= self.iou => Outcome::Doubled,
                Some((object, (false, overlap))) if overlap >= self.iou => Outcome::WrongLabel(object),
                Some((object, (_, NEAR..))) => Outcome::BadlyPlaced(object),
                _ => Outcome::Background,
            }
        };
        let sure = self.found.iter().take_while(|(found, _)| found.score >= Detection::THRESHOLD);
        sure.map(|(found, verdict)| (found, outcome(found, *verdict))).collect()
    }
}

/// Fills in the counts by label and by size, and the confusion between labels.
pub fn count_errors(pictures: &[&Judged], metrics: &mut DetectionMetrics) {
    metrics.by_size = SIZES.iter().map(|(name, _)| ((*name).into(), BoxCounts::default())).collect();
    let DetectionMetrics { by_label, by_size, confusion, .. } = metrics;
    let mut count = |label: &str, rect: Rect, field: fn(&mut BoxCounts) -> &mut usize| {
        *field(&mut by_size[SIZES[..2].partition_point(|(_, below)| *below <= rect.size())]) += 1;
        by_label.get_mut(label).into_iter().for_each(|it| *field(&mut it.counts) += 1);
    };
    let mut pairs = Vec::new();
    for picture in pictures {
        let outcomes = picture.outcomes();
        for (object, (label, rect)) in picture.objects.iter().enumerate() {
            let has = |kind: fn(usize) -> Outcome| {
                outcomes.iter().find(|(_, it)| *it == kind(object)).map(|(found, _)| &*found.label)
            };
            count(label, *rect, |it| &mut it.objects);
            let taken_for = has(Outcome::Right)
                .inspect(|_| count(label, *rect, |it| &mut it.found))
                .or(has(Outcome::WrongLabel));
            if taken_for.or(has(Outcome::BadlyPlaced)).is_none() {
                count(label, *rect, |it| &mut it.missed);
            }
            pairs.push((&**label, taken_for.unwrap_or_default()));
        }
        for (Detection { label, rect, .. }, outcome) in outcomes {
            match outcome {
                Outcome::Right(_) => {}
                Outcome::WrongLabel(_) => count(label, *rect, |it| &mut it.wrong_label),
                Outcome::BadlyPlaced(_) => count(label, *rect, |it| &mut it.badly_placed),
                Outcome::Doubled => count(label, *rect, |it| &mut it.doubled),
                Outcome::Background => count(label, *rect, |it| &mut it.background),
            }
            pairs.extend((outcome == Outcome::Background).then_some(("", &**label)));
        }
    }
    for (count, (truth, found)) in pairs.into_iter().sorted().dedup_with_count() {
        confusion.entry(truth.into()).or_insert_with(IndexMap::new).insert(found.into(), count);
    }
}

#[cfg(test)]
mod tests {
    use ocellus_core::{Annotation, ClassId, Shape};

    use super::*;
    use crate::diagnosis::on_boxes;
    use crate::{Advice, detection_metrics};

    #[test]
    fn each_error_has_one_kind() {
        let square = |x: f32, side| Rect { x, y: 0.0, width: side, height: side };
        let cats = [(0.0, 40.0), (100.0, 40.0), (200.0, 40.0), (300.0, 10.0)];
        let truth =
            cats.map(|(x, side)| Annotation { rect: square(x, side), class: ClassId(0), ignored: false });
        let found = [
            ("cat", 0.0, 0.9),
            ("cat", 2.0, 0.8),
            ("dog", 100.0, 0.8),
            ("cat", 225.0, 0.7),
            ("dog", 500.0, 0.6),
            ("cat", 700.0, 0.4),
        ];
        let found =
            found.map(|(label, x, score)| Detection { label: label.into(), rect: square(x, 40.0), score });
        let judged =
            Judged::new(Shape::gray(999, 99), found.into(), &truth, &["cat".into(), "dog".into()], 0.5);
        let metrics = detection_metrics(&[(&judged, 0)], 0.5);
        let medium = BoxCounts {
            objects: 3,
            found: 1,
            missed: 0,
            wrong_label: 1,
            badly_placed: 1,
            doubled: 1,
            background: 1,
        };
        assert_eq!((metrics.by_size["medium"], metrics.by_size["small"].missed), (medium, 1));
        let confusion =
            [("cat", "cat"), ("cat", "dog"), ("cat", ""), ("", "dog")].map(|(a, b)| metrics.confusion[a][b]);
        assert_eq!((confusion, on_boxes(&metrics)), ([1, 1, 2, 1], Vec::new()));

        let advice = on_boxes(&detection_metrics(&[(&judged, 0); 10], 0.5));
        let weak =
            Advice::WeakLabel { label: "cat".into(), found: 10, objects: 40, taken_for: Some("dog".into()) };
        assert_eq!(advice, [weak, Advice::SmallObjectsMissed { small: 0.0, others: 1.0 / 3.0 }]);
    }
}
