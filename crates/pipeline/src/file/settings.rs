//! The tables of a pipeline file. The doc comments are the descriptions in its JSON Schema.

use std::path::PathBuf;

use indexmap::IndexMap;
use ocellus_core::{Params, Prepare};
use ocellus_data::{Augmentation, DataSettings};
use ocellus_search::{Goal, Scoring};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// An Ocellus experiment.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PipelineFile {
    /// The run's name, which is the file's unless given.
    pub name: Option<String>,
    /// The source of all randomness.
    pub seed: u64,
    /// Also save the model with the best cross-validated score, or else the only detector, as `model.ocellus`.
    pub choose: bool,
    /// The labelled pictures that the models learn from.
    pub data: Option<DataSettings>,
    /// Ways to describe a picture, by name.
    pub features: IndexMap<String, FeatureSettings>,
    /// Classifiers to search for and fit, by name.
    pub models: IndexMap<String, ModelSettings>,
    /// Models to slide over pictures, by name.
    pub scans: IndexMap<String, ScanSettings>,
    /// Detectors to train, by name.
    pub detectors: IndexMap<String, super::DetectorSettings>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FeatureSettings {
    /// An extractor or a `concat` of other feature sets, then any transforms.
    pub steps: Vec<Value>,
    /// The preparation, in place of the one under `[data]`.
    pub prepare: Option<Vec<Prepare>>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    /// The learning algorithm.
    pub family: String,
    /// A feature set's name, or a list of names to search.
    #[schemars(with = "OneOrMany<String>")]
    pub features: Value,
    /// The family's parameters: one value is fixed, and a list or a range is searched.
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    pub params: Params,
    /// Candidates listed outright, on top of `params`.
    #[serde(default)]
    #[schemars(with = "Vec<Map<String, Value>>")]
    pub candidates: Vec<Params>,
    /// Try this many random candidates in place of the full grid.
    pub draws: Option<usize>,
    /// The folds of the cross-validation: 5, if one is needed.
    pub folds: Option<usize>,
    /// Cross-validate this many times, with differently shuffled folds.
    #[serde(default = "one")]
    pub repeats: usize,
    /// Shuffle the samples before they are dealt to folds.
    #[serde(default)]
    pub shuffle: bool,
    /// The figure that picks the winner.
    #[serde(default)]
    pub scoring: Scoring,
    /// The earliest candidate wins among those whose score is within this of the best.
    #[serde(default)]
    pub tolerance: f64,
    /// Drop the worse candidates on a part of the samples first.
    #[serde(default)]
    pub halving: bool,
    /// Search on about this many samples; the winner is still fitted to all.
    pub search_samples: Option<usize>,
    /// In the final fit, fit the feature steps to this many samples, and pass the rest through them in batches.
    pub feature_samples: Option<usize>,
    /// Average the probabilities of this many of the best candidates.
    #[serde(default = "one")]
    pub average: usize,
    /// Changed copies of the training pictures, or a list of such tables to search.
    #[schemars(with = "Option<OneOrMany<Augmentation>>")]
    pub augment: Option<Value>,
    /// Average each prediction over the picture and up to this many of its copies.
    #[serde(default)]
    pub average_views: usize,
    /// "balanced", or a table of weights by class.
    pub class_weight: Option<ClassWeight>,
    /// Fit the probabilities to out-of-fold scores even if the family has its own.
    #[serde(default)]
    pub calibrate: bool,
    /// Answer with the positive class from the probability that meets this goal out of fold.
    pub threshold: Option<Goal>,
    /// Cross-validate the winner on parts of the samples too.
    #[serde(default)]
    pub learning_curve: bool,
    /// Without a test split, score the whole search on this many outer folds.
    pub nested: Option<usize>,
    /// Show a map of the pictures, and the training pictures nearest to each mistake.
    #[serde(default)]
    pub neighbours: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected \"balanced\", or a table of weights such as { cat = 2, other = 1 }")]
pub enum ClassWeight {
    Rule(WeightRule),
    Table(IndexMap<String, f64>),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WeightRule {
    /// Every class weighs the same in total.
    Balanced,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScanSettings {
    /// The name of a model of two classes.
    pub model: String,
    /// A picture, a folder or a zip.
    pub images: PathBuf,
    /// The pixels from one window to the next.
    #[serde(default = "four")]
    pub step: usize,
    /// A file of true boxes, to count what is found.
    pub truth: Option<PathBuf>,
}

/// Only the schema uses this: the settings are read by hand, for errors that point at the right line.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code)]
enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

fn one() -> usize {
    1
}

fn four() -> usize {
    4
}
