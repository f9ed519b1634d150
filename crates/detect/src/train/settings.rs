//! What can be said of how a detector is trained. The doc comments are the descriptions in the JSON Schema.

use ocellus_core::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrainingSettings {
    /// How many times the scanner is run over the pictures to collect its false alarms, and fitted again.
    pub rounds: usize,
    /// The most windows that one round of mining scans, in millions.
    pub million_windows: f64,
    /// A window's size over its object's: 1.15 for boxes, and 0.95 for crops, which show nothing around it.
    pub context: Option<f32>,
    /// Whether a mirror image of an object is such an object too. By default, unless it is more like another
    /// label's.
    pub mirror: Option<bool>,
    /// Objects are turned by up to this many degrees.
    pub rotate: f32,
    /// Whether colour is used. By default, if most of the pictures with objects have it.
    pub color: Option<bool>,
    /// The smallest object to seek, as the side of the square with its area. By default, a little below the
    /// smallest in the data.
    pub min_size: Option<f32>,
    /// How many sizes are scanned from one size to its double.
    pub scales_per_octave: usize,
    /// The share of the pictures that is set aside to choose the threshold.
    pub held_out: f64,
    /// With crops, the false alarms per megapixel of held-out background that the threshold allows.
    pub false_alarms: f64,
    /// The verifier's share in a box's score; the rest is the scanner's.
    pub verifier_weight: f32,
    /// How many windows of a picture get a closer look beyond those that the scanner calls objects. Large
    /// pictures get more.
    pub doubts: u16,
    /// With a verifier, a small network learns from so many batches, and has a say on the best windows. 0 is for none.
    pub network_steps: usize,
}

impl Default for TrainingSettings {
    fn default() -> Self {
        Self {
            rounds: 3,
            million_windows: 40.0,
            context: None,
            mirror: None,
            rotate: 15.0,
            color: None,
            min_size: None,
            scales_per_octave: 4,
            held_out: 0.15,
            false_alarms: 0.5,
            verifier_weight: 0.65,
            doubts: 20,
            network_steps: 0,
        }
    }
}

impl TrainingSettings {
    pub fn check(&self) -> Result<()> {
        Error::require(self.rounds <= 20, "rounds", "at most 20")?;
        Error::require(self.network_steps <= 1_000_000, "network_steps", "at most 1,000,000")?;
        Error::require(self.million_windows > 0.0, "million_windows", "above 0")?;
        Error::require(self.context.is_none_or(|it| (0.5..=3.0).contains(&it)), "context", "from 0.5 to 3")?;
        Error::require((0.0..=180.0).contains(&self.rotate), "rotate", "from 0 to 180")?;
        let is_a_size = self.min_size.is_none_or(|it| (1.0..=1e5).contains(&it));
        Error::require(is_a_size, "min_size", "from 1 to 100,000")?;
        Error::require((1..=16).contains(&self.scales_per_octave), "scales_per_octave", "from 1 to 16")?;
        Error::require((0.0..=0.5).contains(&self.held_out), "held_out", "from 0 to 0.5")?;
        Error::require(self.false_alarms >= 0.0, "false_alarms", "at least 0")?;
        Error::require((0.0..=1.0).contains(&self.verifier_weight), "verifier_weight", "from 0 to 1")
    }
}
