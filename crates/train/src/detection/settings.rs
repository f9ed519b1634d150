//! `[detectors.NAME]`. The doc comments are the descriptions in the JSON Schema.

use serde_json::{Map, Value, json};
use std::path::PathBuf;

use ocellus_core::{Digest, Error, Params, Registry, Result, SettingError, parse_value};
use ocellus_dataset::Grouping;
use ocellus_detect::{HeadSettings, TrainingSettings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::features::{FeatureSet, FeatureSets};

/// The features step that finds and reads a pretrained network.
pub const NETWORK_STEP: &str = "embedding";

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
    /// What stays together when pictures are held out.
    #[serde(default)]
    pub group: Grouping,
    /// The intersection over union from which a found box matches a true one.
    #[serde(default = "default_iou")]
    pub iou: f64,
    /// The pretrained network to stand on, with the settings of the step `embedding` that name it.
    #[schemars(with = "Option<Map<String, Value>>")]
    pub network: Option<Params>,
    /// With `network`, how the head on it is trained.
    pub head: Option<HeadSettings>,
    /// In place of `network`, the classifier that sees every window.
    pub scanner: Option<StageSettings>,
    /// A slower classifier for the scanner's best windows.
    pub verifier: Option<StageSettings>,
    /// With `scanner`, augmentation, mining and the threshold.
    #[serde(default)]
    pub training: TrainingSettings,
    /// A sentence about this detector for the summary and the report.
    pub note: Option<String>,
}

impl Default for DetectorSettings {
    fn default() -> Self {
        parse_value(&json!({})).expect("no setting is required")
    }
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

/// A detector's table, checked.
pub struct DetectorPlan {
    pub settings: DetectorSettings,
    /// Of the scanner, and of any verifier.
    pub(crate) sets: Vec<FeatureSet>,
    /// The hash of what shapes the fit besides the table and the pictures.
    pub learner: Digest,
}

impl DetectorPlan {
    /// No set among `sets` may inherit a preparation that is meant for whole pictures: here it would apply to each window.
    pub fn new(
        settings: &DetectorSettings,
        sets: &FeatureSets,
        registry: &Registry,
        seed: u64,
    ) -> Result<Self> {
        settings.check()?;
        let stages = settings
            .stages()
            .map(|(key, stage)| stage.resolve(sets, registry).map_err(|error| error.under(key)));
        let (sets, families): (Vec<_>, Vec<_>) = stages.collect::<Result<_>>()?;
        let inputs = |network| registry.extractor(NETWORK_STEP)?.inputs(network);
        let network =
            settings.network.as_ref().map(inputs).transpose().map_err(|error| error.under("network"))?;
        Ok(Self {
            settings: settings.clone(),
            learner: Digest::of_value(&(&sets, families, network, seed)),
            sets,
        })
    }
}

impl DetectorSettings {
    fn check(&self) -> Result<()> {
        (self.boxes.is_some() != self.crops.is_some()).ok_or(SettingError::BoxesOrCrops)?;
        let has_negatives = self.crops.is_none() || self.backgrounds.is_some();
        Error::require(has_negatives, "crops", "used with `backgrounds`")?;
        Error::require(self.label.is_none() || self.crops.is_some(), "label", "used with `crops`")?;
        Error::require(self.label.as_ref().is_none_or(|label| !label.trim().is_empty()), "label", "a name")?;
        Error::require(self.iou > 0.0 && self.iou <= 1.0, "iou", "above 0 and at most 1")?;
        (self.network.is_some() != self.scanner.is_some()).ok_or(SettingError::NetworkOrScanner)?;
        Error::require(self.network.is_none() || self.boxes.is_some(), "network", "used with `boxes`")?;
        Error::require(self.head.is_none() || self.network.is_some(), "head", "used with `network`")?;
        Error::require(self.verifier.is_none() || self.scanner.is_some(), "verifier", "used with `scanner`")?;
        let is_usual = json!(self.training) == json!(TrainingSettings::default());
        Error::require(
            is_usual || self.scanner.is_some(),
            "training",
            "used with `scanner`; a network has `head`",
        )?;
        let has_verifier = self.training.network_steps == 0 || self.verifier.is_some();
        Error::require(has_verifier, "network_steps", "used with a `verifier`")
            .map_err(|error| error.under("training"))?;
        self.head.iter().try_for_each(HeadSettings::check).map_err(|error| error.under("head"))?;
        self.training.check().map_err(|error| error.under("training"))
    }

    /// The share of the pictures that is held out.
    pub fn held_out(&self) -> f64 {
        if self.network.is_some() {
            self.head.clone().unwrap_or_default().held_out
        } else {
            self.training.held_out
        }
    }

    pub fn stages(&self) -> impl Iterator<Item = (&'static str, &StageSettings)> {
        [("scanner", &self.scanner), ("verifier", &self.verifier)]
            .into_iter()
            .filter_map(|(key, stage)| Some((key, stage.as_ref()?)))
    }
}

impl StageSettings {
    /// Its feature set, and the identity of its family.
    fn resolve(
        &self,
        sets: &FeatureSets,
        registry: &Registry,
    ) -> Result<(FeatureSet, (u32, Option<Digest>))> {
        let family = registry.family(&self.family).map_err(|error| error.under("family"))?;
        family.check(&self.params).map_err(|error| error.under("params"))?;
        let variants = sets.get(&self.features).map_err(|error| error.under("features"))?;
        Error::require(variants.len() == 1, "features", "a feature set with nothing to search")?;
        Error::require((8..=256).contains(&self.window), "window", "from 8 to 256")?;
        Error::require((1..=self.window / 2).contains(&self.step), "step", "from 1 to half of `window`")?;
        for (key, count) in [("positives", self.positives), ("negatives", self.negatives)] {
            Error::require((10..=10_000_000).contains(&count), key, "from 10 to 10,000,000")?;
        }
        Ok((variants[0].value.clone(), (family.version(), family.inputs(&self.params)?)))
    }
}

fn default_iou() -> f64 {
    0.5
}

fn number<const VALUE: usize>() -> usize {
    VALUE
}
