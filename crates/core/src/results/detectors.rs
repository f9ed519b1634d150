//! What was found of a detector.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::GroupSummary;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DetectorResults {
    /// Empty when a saved model is evaluated.
    pub labels: IndexMap<String, LabelTraining>,
    /// On the training pictures that were set aside, before they were learned from. Each is judged by a threshold that
    /// was chosen on the others.
    pub held_out: Option<DetectionMetrics>,
    /// On boxed pictures that the tested detector never saw: the test split or, without one, the held-out pictures.
    pub test: Option<DetectionMetrics>,
    /// On those of them that are not related to a training picture either, if some are.
    pub test_unseen: Option<DetectionMetrics>,
    /// On all test pictures, if the detector was trained on some.
    pub with_repeats: Option<DetectionMetrics>,
    #[serde(default)]
    pub groups: GroupSummary,
    pub advice: Vec<String>,
}

/// How a detector learned one label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelTraining {
    pub objects: usize,
    /// The width and height of the window that scans. This and the rest are zero or empty for a network.
    pub window: [usize; 2],
    /// The smallest object that is sought unless another size is asked for.
    pub min_size: f64,
    /// The hard negatives that each round of mining added.
    pub mined: Vec<usize>,
}

/// How well found boxes match true ones, with all labels pooled. A match needs the right label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DetectionMetrics {
    pub iou: f64,
    pub pictures: usize,
    pub groups: Option<usize>,
    pub objects: usize,
    /// 95% confidence intervals of `map50`, `map50_95` and `average_precision`, and of `recall` at the default threshold.
    #[serde(default)]
    pub intervals: IndexMap<String, [f64; 2]>,
    /// The mean over the labels of the average precision at an IoU of 0.5, as pycocotools computes it.
    pub map50: Option<f64>,
    /// The same over the IoUs from 0.5 to 0.95.
    pub map50_95: Option<f64>,
    /// The labels that have an object.
    #[serde(default)]
    pub by_label: IndexMap<String, LabelMetrics>,
    /// Over all points of the curve, with precision made monotone.
    pub average_precision: f64,
    pub average_precision_by_label: IndexMap<String, f64>,
    /// The best recall with at most so many false alarms in all pictures.
    pub recall_at_10: f64,
    pub recall_at_50: f64,
    pub recall_at_167: f64,
    /// These three are at the default threshold.
    pub found: usize,
    pub false_alarms: usize,
    pub false_alarms_per_megapixel: f64,
    /// Objects found against false alarms as the threshold falls, thinned to what a plot can show.
    pub curve: Vec<(usize, usize)>,
    /// At the default threshold, for `small`, `medium` and `large` boxes, which sides of 32 and 96 pixels separate.
    #[serde(default)]
    pub by_size: IndexMap<String, BoxCounts>,
    /// At the default threshold, by an object's label and then by that of the box on it. The empty label stands for none.
    #[serde(default)]
    pub confusion: IndexMap<String, IndexMap<String, usize>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelMetrics {
    pub map50: f64,
    pub map50_95: f64,
    /// 95% confidence intervals of the two.
    pub intervals: IndexMap<String, [f64; 2]>,
    pub counts: BoxCounts,
}

/// Objects and boxes at the default threshold. Each false alarm is of one of the last four kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BoxCounts {
    pub objects: usize,
    pub found: usize,
    /// Objects on which there is not even a wrong box.
    pub missed: usize,
    pub wrong_label: usize,
    /// Boxes that overlap an object by 0.1 or more, but not by enough.
    pub badly_placed: usize,
    /// Boxes on an object that a surer one has found.
    pub doubled: usize,
    pub background: usize,
}
