//! What a run found: the numbers of `results.json`, and the pictures that go with them in a report.
//!
//! These types are stored in artifacts too, so none of them skips or flattens a field.

mod anomalies;
mod detectors;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::anomalies::*;
pub use self::detectors::*;
use crate::{Explanation, GroupSummary, Params, Picture, Plane, Rect, Skipped};

/// The version of the layout of `results.json`.
pub const FORMAT: u32 = 1;
/// From this ratio between the largest class and the smallest, plain accuracy would hide the small one.
pub const IMBALANCE: usize = 3;

/// Every number of a run, and nothing that varies between runs on the same inputs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub name: String,
    pub data: Option<DataSummary>,
    pub models: IndexMap<String, ModelResults>,
    /// The model that cross-validation prefers, if the pipeline asks for a choice.
    pub chosen: Option<String>,
    pub scans: IndexMap<String, ScanResults>,
    #[serde(default)]
    pub detectors: IndexMap<String, DetectorResults>,
    #[serde(default)]
    pub anomalies: IndexMap<String, AnomalyResults>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    /// The source's own name, without its folder.
    pub source: String,
    /// The hash of the training pictures' paths, contents, labels and groups.
    pub digest: String,
    /// The same for the test pictures.
    pub test_digest: String,
    pub classes: IndexMap<String, ClassCounts>,
    pub positive: Option<String>,
    /// Whether the source came with its test split.
    pub test_given: bool,
    /// How many test pictures repeat a training picture or are related to one.
    pub test_seen: usize,
    #[serde(default)]
    pub groups: GroupSummary,
    /// The values that became black and white in files of more than eight bits.
    pub range: Option<[f64; 2]>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassCounts {
    pub train: usize,
    pub test: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelResults {
    pub family: String,
    /// Absent when a saved model is evaluated, or one is fitted once without folds.
    pub search: Option<SearchSummary>,
    pub best: CandidateScore,
    pub candidates: Vec<CandidateScore>,
    /// Positions in `candidates` of those whose probabilities the model averages, if more than one.
    pub averaged: Vec<usize>,
    /// The probability from which the positive class is chosen, if a goal was set for it.
    pub threshold: Option<f64>,
    /// On the training pictures themselves, so optimistic.
    pub train_accuracy: Option<f64>,
    /// On the whole test split or, where `nested`, on the outer folds of a nested cross-validation.
    pub test: Option<Metrics>,
    /// On the test pictures that repeat no training picture, if some do.
    pub test_unseen: Option<Metrics>,
    pub nested: bool,
    /// Whether the saved model was fitted again on all pictures after it had been scored.
    pub refitted: bool,
    /// Training pictures per fold against the cross-validated score.
    pub learning_curve: Vec<(usize, f64)>,
    /// For a model that is fitted by descent, the cost at each step.
    pub cost_curve: Vec<f64>,
    pub facts: IndexMap<String, f64>,
    /// Plain sentences drawn from the numbers: warnings first, then advice.
    pub advice: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SearchSummary {
    /// What `cv_score` measures, as the pipeline file names it. For `log_loss` it is the negative loss,
    /// so that higher is always better.
    pub scoring: String,
    pub folds: usize,
    pub repeats: usize,
    /// Whether the candidates were drawn at random, and so do not form a grid.
    pub random: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CandidateScore {
    /// The feature set's name, with its searched settings if it has any.
    pub features: String,
    pub params: Params,
    pub cv_score: Option<f64>,
    /// The share of the training pictures behind `cv_score`: below 1 if halving dropped the candidate.
    pub share: f64,
}

/// How well labels and probabilities match the truth. The optional figures need two classes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    pub samples: usize,
    /// How many groups of related pictures they form, which is what the intervals count.
    pub groups: Option<usize>,
    pub accuracy: f64,
    pub balanced_accuracy: f64,
    /// Of the positive class; with more classes, the mean over them.
    pub f1: f64,
    /// With more classes, the mean of each against the rest. Absent if only one class occurs.
    pub roc_auc: Option<f64>,
    pub log_loss: f64,
    /// The accuracy of always answering with these pictures' most common class.
    pub baseline_accuracy: f64,
    pub tp: Option<usize>,
    pub fp: Option<usize>,
    pub tn: Option<usize>,
    #[serde(rename = "fn")]
    pub fn_: Option<usize>,
    pub tpr: Option<f64>,
    pub fpr: Option<f64>,
    pub tpr_at_1_percent_fpr: Option<f64>,
    /// 95% confidence intervals, under the names of the figures above.
    pub intervals: IndexMap<String, [f64; 2]>,
    pub per_class: IndexMap<String, ClassMetrics>,
    /// A row per true class and a column per predicted class.
    pub confusion: Vec<Vec<usize>>,
    /// False against true positive rate, thinned to what a plot can show.
    pub roc: Vec<(f64, f64)>,
    /// A `1` for each sample that was labelled rightly and a `0` for each other, for paired tests.
    pub correct: String,
}

impl Metrics {
    /// The sizes of the largest and the smallest class that occur, if they are so uneven that accuracy flatters.
    pub fn imbalance(&self) -> Option<[usize; 2]> {
        let sizes = || self.per_class.values().map(|class| class.samples).filter(|&size| size > 0);
        let (most, fewest) = sizes().max().zip(sizes().min())?;
        (most >= IMBALANCE * fewest).then_some([most, fewest])
    }

    /// The name and the value of the figure to lead with.
    pub fn headline(&self) -> (&'static str, f64) {
        match self.imbalance() {
            Some(_) => ("balanced_accuracy", self.balanced_accuracy),
            None => ("accuracy", self.accuracy),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassMetrics {
    pub samples: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScanResults {
    pub model: String,
    pub step: usize,
    pub windows: usize,
    pub positive_windows: usize,
    /// These three need true boxes.
    pub objects: Option<usize>,
    pub found: Option<usize>,
    pub false_alarms: Option<usize>,
}

/// What a report shows besides numbers, under the same names as in [`Results`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// A gallery per class.
    pub samples: Vec<Gallery>,
    /// How each feature set sees one picture.
    pub features: IndexMap<String, Vec<Explanation>>,
    /// Of the models of every task.
    pub models: IndexMap<String, ModelFigures>,
    pub scans: IndexMap<String, Vec<ScanFigure>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelFigures {
    /// How the model's features read as pictures; empty if they do not.
    pub planes: Vec<Plane>,
    /// Rows have become galleries, and facts are in the results.
    pub explanations: Vec<Explanation>,
    /// The worst mistakes, support vectors, doubtful labels, false alarms and the like.
    pub galleries: Vec<Gallery>,
    /// A gallery per mistake: the test picture, then the training pictures nearest to it.
    pub neighbours: Vec<Gallery>,
    /// Training pictures placed in two dimensions by their features, with their class's position.
    pub map: Vec<(f32, f32, usize)>,
    /// The most suspect first.
    pub suspects: Vec<SuspectLabel>,
}

/// A picture that a model which never saw it takes for another class: a row of `suspects.csv`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuspectLabel {
    pub path: String,
    pub label: String,
    pub suggested: String,
    /// The probability of the suggested class, as a share of that of both.
    pub score: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gallery {
    pub title: String,
    /// How many pictures the thumbnails were chosen from.
    pub total: usize,
    pub thumbnails: Vec<Thumbnail>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thumbnail {
    pub path: String,
    /// Empty where the gallery's title says it all.
    pub caption: String,
    pub picture: Picture,
}

/// One scanned picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScanFigure {
    pub path: String,
    pub picture: Picture,
    /// The probability of the positive class, with one pixel per window.
    pub map: Picture,
    pub detections: Vec<Rect>,
    pub truth: Vec<Rect>,
}
