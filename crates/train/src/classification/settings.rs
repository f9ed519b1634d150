//! `[models.NAME]`. The doc comments are the descriptions in the JSON Schema.

use indexmap::IndexMap;
use ocellus_core::{Params, parse_value};
use ocellus_metrics::Goal;
use ocellus_picture::Augmentation;
use ocellus_search::Scoring;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::OneOrMany;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    /// The learning algorithm.
    pub family: String,
    /// A feature set's name, or a list of names to search.
    pub features: OneOrMany<String>,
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
    /// Search on about this many samples; the winner is still calibrated on all, and fitted to all.
    pub search_samples: Option<usize>,
    /// Fit the feature steps to this many samples, and pass the rest through them in batches.
    pub feature_samples: Option<usize>,
    /// Average the probabilities of this many of the best candidates.
    #[serde(default = "one")]
    pub average: usize,
    /// Changed copies of the training pictures, or a list of such tables to search.
    pub augment: Option<OneOrMany<Augmentation>>,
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
    /// Let the probabilities fall towards chance for a picture that is unlike all training pictures.
    #[serde(default)]
    pub familiarity: bool,
    /// Cross-validate the winner on parts of the samples too.
    #[serde(default)]
    pub learning_curve: bool,
    /// Without a test split, score the whole search on this many outer folds.
    pub nested: Option<usize>,
    /// Show a map of the pictures, and the training pictures nearest to each mistake.
    #[serde(default)]
    pub neighbours: bool,
    /// A sentence about this model for the summary and the report.
    pub note: Option<String>,
}

impl ModelSettings {
    /// With every other setting at its default.
    pub fn new(family: &str, features: &[&str]) -> Self {
        parse_value(&json!({ "family": family, "features": features })).expect("no other setting is required")
    }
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

fn one() -> usize {
    1
}
