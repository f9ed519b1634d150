//! What the data say of a label before anything is learned: its shape and its size.

use itertools::Itertools;
use ocellus_core::{ClassId, Rect};

use super::{Plan, StageLearner, TrainingSet};
use crate::frame::Frame;
use crate::sliding_window::MOST_ENLARGEMENT;

const BOX_CONTEXT: f32 = 1.15;
const CROP_CONTEXT: f32 = 0.95;
/// A window is never more elongated, so that its short side keeps a few cells.
const MOST_ASPECT: f32 = 12.0;
/// More detail than this many times the scanner's would cost much memory, and serve only the smallest objects.
const MOST_DETAIL: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct Geometry {
    pub scanner: Frame,
    pub verifier: Option<Frame>,
    pub min_size: f32,
}

impl Geometry {
    /// The label has at least one object.
    pub fn new(set: &TrainingSet, class: ClassId, plan: &Plan) -> Self {
        let objects = set.objects(class);
        let quantile = |measure: fn(&Rect) -> f32, share: f32| {
            objects.iter().map(measure).sorted_by(f32::total_cmp).collect_vec()
                [(share * objects.len() as f32) as usize]
        };
        let aspect = quantile(|rect| rect.width / rect.height, 0.5).clamp(1.0 / MOST_ASPECT, MOST_ASPECT);
        let context =
            plan.settings.context.unwrap_or(if set.has_crops() { CROP_CONTEXT } else { BOX_CONTEXT });
        let frame = |learner: &StageLearner| Frame::new(learner.window, learner.step, context, aspect);
        let (scanner, small) = (frame(&plan.scanner), 0.8 * quantile(|rect| rect.size(), 0.02));
        // Crops are often resized, and then say nothing of how large the objects are.
        let usual = if set.has_crops() { small.min(0.9 * scanner.object_size()) } else { small };
        let least = (scanner.object_size() / MOST_ENLARGEMENT).ceil();
        let min_size = plan.settings.min_size.unwrap_or(usual.round()).max(least);
        Self { scanner, verifier: plan.verifier.as_ref().map(frame), min_size }
    }

    /// The pixels that are kept of the smallest object: enough to fill the larger window, within a limit.
    pub fn finest_size(&self) -> f32 {
        let scanned = self.scanner.object_size();
        self.verifier.map_or(0.0, Frame::object_size).clamp(scanned, MOST_DETAIL * scanned)
    }
}
