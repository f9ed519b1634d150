//! The tables of a pipeline file. The doc comments are the descriptions in its JSON Schema.

use std::path::PathBuf;

use indexmap::IndexMap;
use ocellus_dataset::DataSettings;
use ocellus_train::{AnomalySettings, DetectorSettings, FeatureSettings, ModelSettings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An Ocellus experiment.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PipelineFile {
    /// The run's name, which is the file's unless given.
    pub name: Option<String>,
    /// The source of all randomness.
    pub seed: u64,
    /// Also save the model with the best cross-validated score, or else the only detector or fault finder, as `model.ocellus`.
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
    pub detectors: IndexMap<String, DetectorSettings>,
    /// Fault finders to train, by name.
    pub anomalies: IndexMap<String, AnomalySettings>,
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

fn four() -> usize {
    4
}
