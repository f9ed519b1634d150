//! What can be said of how a head is trained. The doc comments are the descriptions in the JSON Schema.

use ocellus_core::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HeadSettings {
    /// Each picture is resized, in its own proportions, to the area of a square of this side.
    pub size: u32,
    /// How many times the network sees each training picture, at other sizes and in other light.
    pub views: usize,
    /// How many batches the head learns from.
    pub steps: usize,
    /// Whether a mirror image of an object is such an object too. By default, unless it is more like another label's.
    pub mirror: Option<bool>,
    /// The share of the pictures that is set aside to choose the threshold, until the last steps.
    pub held_out: f64,
}

impl Default for HeadSettings {
    fn default() -> Self {
        Self { size: 448, views: 2, steps: 2000, mirror: None, held_out: 0.15 }
    }
}

impl HeadSettings {
    pub const LARGEST_SIZE: u32 = 4096;

    pub fn check(&self) -> Result<()> {
        let wanted = format!("from 32 to {}", Self::LARGEST_SIZE);
        Error::require((32..=Self::LARGEST_SIZE).contains(&self.size), "size", &wanted)?;
        Error::require((1..=64).contains(&self.views), "views", "from 1 to 64")?;
        Error::require((10..=10_000_000).contains(&self.steps), "steps", "from 10 to 10,000,000")?;
        Error::require((0.0..=0.5).contains(&self.held_out), "held_out", "from 0 to 0.5")
    }
}
