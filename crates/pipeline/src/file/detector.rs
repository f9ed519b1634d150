//! `[detectors.NAME]`. The doc comments are the descriptions in the JSON Schema.

use std::path::PathBuf;

use indexmap::IndexMap;
use ocellus_core::{Error, Params, Registry, Result};
use ocellus_detect::TrainingSettings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{FeatureSet, PipelineFile, Variant};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DetectorSettings {
    /// Pictures with boxes: a box file, or a folder or zip with some.
    pub boxes: Option<PathBuf>,
    /// In place of `boxes`, pictures that each show one object from edge to edge.
    pub crops: Option<PathBuf>,
    /// What the crops show: "object" unless given.
    pub label: Option<String>,
    /// Pictures without any object.
    pub backgrounds: Option<PathBuf>,
    /// Pictures with boxes to test on, in place of the test split of `boxes`.
    pub test: Option<PathBuf>,
    /// The intersection over union from which a found box matches a true one.
    #[serde(default = "default_iou")]
    pub iou: f64,
    /// The classifier that sees every window.
    pub scanner: StageSettings,
    /// A slower classifier for the scanner's best windows.
    pub verifier: Option<StageSettings>,
    /// Augmentation, mining and the threshold.
    #[serde(default)]
    pub training: TrainingSettings,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StageSettings {
    /// The learning algorithm.
    pub family: String,
    /// A feature set's name.
    pub features: String,
    /// The family's parameters, one value each.
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    pub params: Params,
    /// The side of the square with the window's area, in pixels. Its shape is that of the objects.
    #[serde(default = "number::<32>")]
    pub window: usize,
    /// The window's sides are multiples of this. It is also the scan's stride, unless the features have cells.
    #[serde(default = "number::<4>")]
    pub step: usize,
    /// The most changed copies of objects to learn from.
    #[serde(default = "number::<4000>")]
    pub positives: usize,
    /// The most windows without an object to learn from.
    #[serde(default = "number::<8000>")]
    pub negatives: usize,
}

type FeatureSets = IndexMap<String, Vec<Variant<FeatureSet>>>;

impl DetectorSettings {
    pub fn check(&self, file: &PipelineFile, sets: &FeatureSets, registry: &Registry) -> Result<()> {
        if self.boxes.is_some() == self.crops.is_some() {
            return Err(
                Error::new("a detector learns from either `boxes` or `crops`").remedy("give one of the two")
            );
        }
        Error::require(
            self.crops.is_none() || self.backgrounds.is_some(),
            "crops",
            "used with `backgrounds`",
        )?;
        Error::require(self.label.is_none() || self.crops.is_some(), "label", "used with `crops`")?;
        Error::require(self.label.as_ref().is_none_or(|label| !label.trim().is_empty()), "label", "a name")?;
        Error::require(self.iou > 0.0 && self.iou <= 1.0, "iou", "above 0 and at most 1")?;
        self.training.check().map_err(|error| error.under("training"))?;
        self.stages()
            .try_for_each(|(key, stage)| stage.check(file, sets, registry).map_err(|error| error.under(key)))
    }

    pub fn stages(&self) -> impl Iterator<Item = (&'static str, &StageSettings)> {
        std::iter::once(("scanner", &self.scanner))
            .chain(self.verifier.iter().map(|stage| ("verifier", stage)))
    }
}

impl StageSettings {
    fn check(&self, file: &PipelineFile, sets: &FeatureSets, registry: &Registry) -> Result<()> {
        let family = registry.family(&self.family).map_err(|error| error.under("family"))?;
        family.check(&self.params).map_err(|error| error.under("params"))?;
        file.check_feature_name(&self.features).map_err(|error| error.under("features"))?;
        Error::require(sets[&self.features].len() == 1, "features", "a feature set with nothing to search")?;
        Error::require((8..=256).contains(&self.window), "window", "from 8 to 256")?;
        Error::require((1..=self.window / 2).contains(&self.step), "step", "from 1 to half of `window`")?;
        let counts = [("positives", self.positives), ("negatives", self.negatives)];
        counts.into_iter().try_for_each(|(key, count)| {
            Error::require((10..=10_000_000).contains(&count), key, "from 10 to 10,000,000")
        })
    }
}

fn default_iou() -> f64 {
    0.5
}

fn number<const VALUE: usize>() -> usize {
    VALUE
}
