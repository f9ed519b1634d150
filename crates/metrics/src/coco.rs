//! Average precision as the COCO challenge defines it, and as pycocotools computes it. A box that is marked difficult
//! counts as a crowd.

use itertools::Itertools;
use ocellus_core::{Annotation, Detection, Rect};

/// From 0.5 to 0.95.
const IOUS: usize = 10;
/// Of each label in a picture, only the surest boxes count.
const MOST_BOXES: usize = 100;
const RECALLS: usize = 101;

/// A found box, with a bit for each IoU.
#[derive(Clone)]
pub struct Matched {
    pub label: String,
    pub score: f32,
    is_right: u16,
    is_ignored: u16,
}

/// `found` has the surest first, and `labels` names the classes of `truth`.
pub fn matches(found: &[Detection], truth: &[Annotation], labels: &[String]) -> Vec<Matched> {
    let mut all = Vec::new();
    for label in found.iter().map(|it| &it.label).unique() {
        let (crowds, objects): (Vec<_>, Vec<_>) =
            truth.iter().filter(|it| labels[it.class.index()] == *label).partition(|it| it.ignored);
        let mut claimed = vec![0_u16; objects.len()];
        for Detection { rect, score, .. } in found.iter().filter(|it| it.label == *label).take(MOST_BOXES) {
            let overlaps =
                objects.iter().map(|it: &&Annotation| overlap(*rect, it.rect, false)).collect_vec();
            let on_crowd = crowds.iter().map(|it| overlap(*rect, it.rect, true)).fold(0.0, f64::max);
            let mut matched = Matched { label: label.clone(), score: *score, is_right: 0, is_ignored: 0 };
            for (bit, least) in (0..IOUS).map(|step| (1 << step, 0.5 + 0.05 * step as f64)) {
                let free = (0..objects.len()).filter(|&at| claimed[at] & bit == 0 && overlaps[at] >= least);
                match free.max_by(|&a, &b| overlaps[a].total_cmp(&overlaps[b])) {
                    Some(best) => {
                        (claimed[best], matched.is_right) = (claimed[best] | bit, matched.is_right | bit)
                    }
                    None if on_crowd >= least => matched.is_ignored |= bit,
                    None => {}
                }
            }
            all.push(matched);
        }
    }
    all
}

/// With a crowd, the share of the found box that lies in it.
fn overlap(found: Rect, object: Rect, is_crowd: bool) -> f64 {
    let [shared, own, other] =
        [found.intersection(object), found, object].map(|it| f64::from(it.width) * f64::from(it.height));
    if shared > 0.0 { shared / if is_crowd { own } else { own + other - shared } } else { 0.0 }
}

/// Of one label with at least one object, at an IoU of 0.5 and over all of them. The surest box comes first.
pub fn average_precisions(ranked: &[&Matched], objects: usize) -> [f64; 2] {
    let at_iou = |step: usize| {
        let counted = ranked.iter().filter(|it| it.is_ignored >> step & 1 == 0);
        let right = counted.positions(|it| it.is_right >> step & 1 == 1);
        // The precision on finding each object, and then the best from there on.
        let mut precisions =
            right.zip(1_u32..).map(|(rank, found)| f64::from(found) / (rank + 1) as f64).collect_vec();
        (1..precisions.len())
            .rev()
            .for_each(|at| precisions[at - 1] = precisions[at - 1].max(precisions[at]));
        let recalls = (1..=precisions.len()).map(|found| found as f64 / objects as f64).collect_vec();
        let at_recall =
            |step: usize| precisions.get(recalls.partition_point(|&recall| recall < 0.01 * step as f64));
        (0..RECALLS).filter_map(at_recall).fold(0.0, |sum, precision| sum + precision) / RECALLS as f64
    };
    let all: [f64; IOUS] = std::array::from_fn(at_iou);
    [all[0], all.iter().sum::<f64>() / IOUS as f64]
}

#[cfg(test)]
mod tests {
    use ocellus_core::{ClassId, Shape};
    use serde::Deserialize;

    use super::*;
    use crate::{Judged, detection_metrics};

    /// From `bench/fixtures/coco.py`.
    #[derive(Deserialize)]
    struct Fixture {
        pictures: Vec<Boxes>,
        figures: Vec<[f64; 2]>,
    }

    #[derive(Deserialize)]
    struct Boxes {
        truth: Vec<[f32; 6]>,
        found: Vec<[f32; 6]>,
    }

    #[test]
    fn the_figures_are_those_of_pycocotools() {
        let Fixture { pictures, figures } =
            serde_json::from_str(include_str!("../fixtures/coco.json")).unwrap();
        let labels = ["0", "1", "2", "3"].map(String::from);
        let judge = |Boxes { truth, found }: &Boxes| {
            let rect = |&[x, y, width, height, ..]: &[f32; 6]| Rect { x, y, width, height };
            let truth = truth.iter().map(|it| Annotation {
                rect: rect(it),
                class: ClassId(it[4] as u32),
                ignored: it[5] > 0.0,
            });
            let found =
                found.iter().map(|it| Detection { label: it[4].to_string(), rect: rect(it), score: it[5] });
            Judged::new(Shape::gray(99, 99), found.collect(), &truth.collect_vec(), &labels, 0.3)
        };
        let judged = pictures.iter().map(judge).collect_vec();
        let metrics = detection_metrics(&judged.iter().zip(0..).collect_vec(), 0.3);
        for (ours, [map50, map50_95]) in metrics.by_label.values().zip_eq(&figures) {
            assert!((ours.map50 - map50).abs() + (ours.map50_95 - map50_95).abs() < 1e-9, "{ours:?}");
            assert!(ours.intervals["map50"][0] < *map50 && *map50 < ours.intervals["map50"][1]);
        }
        assert!((metrics.map50.unwrap() - figures.iter().map(|it| it[0]).sum::<f64>() / 3.0).abs() < 1e-9);
    }
}
