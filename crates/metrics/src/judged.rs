//! Which found box belongs to which object, as the PASCAL VOC challenge matches them.

use itertools::Itertools;
use ocellus_core::{Annotation, Detection, Rect, Shape};

use crate::coco::{Matched, matches};

/// One picture's found boxes, each with its verdict, and its objects.
pub struct Judged {
    pub shape: Shape,
    /// The surest first. Those that count neither way are left out.
    pub found: Vec<(Detection, Verdict)>,
    pub objects: Vec<(String, Rect)>,
    pub(crate) iou: f64,
    /// The same boxes under the rules of COCO.
    pub(crate) matches: Vec<Matched>,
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
        let matches = matches(&found, truth, labels);
        Self { shape, found: found.into_iter().filter_map(&mut judge).collect(), objects, iou, matches }
    }
}
