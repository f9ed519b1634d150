//! `[anomalies.NAME]`. The doc comments are the descriptions in the JSON Schema.

use std::path::PathBuf;

use ocellus_anomaly::FaultFinder;
use ocellus_core::{Digest, Error, Params, Registry, Result, parse_value};
use ocellus_dataset::{Grouping, TestSettings};
use ocellus_metrics::Goal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::NETWORK_STEP;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnomalySettings {
    /// A folder or a zip of good pictures, which may have faulty ones to test on in other folders.
    pub good: PathBuf,
    /// The pretrained network to stand on, with the settings of the step `embedding` that name it.
    #[schemars(with = "Map<String, Value>")]
    pub network: Params,
    /// Each picture is resized, in its own proportions, to the area of a square of each side. A finer size is used only if
    /// the coarser ones miss made-up specks.
    #[serde(default = "coarse_and_fine")]
    pub sizes: Vec<u32>,
    /// Use every size, whatever the specks show.
    #[serde(default)]
    pub all_sizes: bool,
    /// The most good patches to keep at each size. By default 32 times the size, and no more than 16,000.
    pub patches: Option<usize>,
    /// The rate of false alarms on held-out good pictures, as `{ fpr = 0.02 }`.
    #[serde(default = "two_percent")]
    pub threshold: Goal,
    /// What stays together when pictures are held out.
    #[serde(default)]
    pub group: Grouping,
    /// Leave out the pictures that cannot be read, and list them in the report.
    #[serde(default)]
    pub skip_unreadable: bool,
    /// Take up to 100 frames of each video too, as one group.
    #[serde(default)]
    pub videos: bool,
}

/// A fault finder's table, checked.
pub struct AnomalyPlan {
    pub settings: AnomalySettings,
    pub(crate) false_alarm_rate: f64,
    /// The hash of what shapes the fit besides the table and the pictures.
    pub learner: Digest,
}

impl AnomalySettings {
    /// With every other setting at its default.
    pub fn new(good: PathBuf, network: Params) -> Self {
        Self {
            good,
            ..parse_value(&json!({ "good": "", "network": network })).expect("no other setting is required")
        }
    }

    pub fn reading(&self) -> TestSettings {
        TestSettings { group: self.group, skip_unreadable: self.skip_unreadable }
    }

    /// The `threshold`'s rate of false alarms. There are no faults to meet any other goal on.
    pub fn false_alarm_rate(threshold: Goal) -> Result<f64> {
        let rate = if let Goal::Fpr(rate) = threshold { rate } else { -1.0 };
        let wanted = "a rate of false alarms above 0 and up to 0.5 for a fault finder, as in fpr=0.02";
        Error::require(rate > 0.0 && rate <= 0.5, "threshold", wanted).map(|()| rate)
    }

    /// The most good patches that are kept at this size.
    pub fn patches_at(&self, size: u32) -> usize {
        self.patches.unwrap_or((32 * size as usize).min(16_000))
    }
}

impl AnomalyPlan {
    pub fn new(settings: &AnomalySettings, registry: &Registry, seed: u64) -> Result<Self> {
        let AnomalySettings { sizes, patches, threshold, network, .. } = settings;
        let are_sound =
            sizes.is_sorted_by(|a, b| a < b) && sizes.iter().all(|it| FaultFinder::SIZES.contains(it));
        Error::require(are_sound && !sizes.is_empty(), "sizes", "a rising list of sizes from 32 to 4096")?;
        Error::require(
            patches.is_none_or(|it| (100..=1_000_000).contains(&it)),
            "patches",
            "from 100 to 1,000,000",
        )?;
        let false_alarm_rate = AnomalySettings::false_alarm_rate(*threshold)?;
        let inputs = registry.extractor(NETWORK_STEP).and_then(|step| step.inputs(network));
        let learner = Digest::of_value(&(inputs.map_err(|error| error.under("network"))?, seed));
        Ok(Self { settings: settings.clone(), false_alarm_rate, learner })
    }
}

fn coarse_and_fine() -> Vec<u32> {
    vec![252, 448]
}

fn two_percent() -> Goal {
    Goal::Fpr(0.02)
}
