//! The settings of `cascade`.

use ocellus_core::{Error, Params, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::trees::MOST_DEPTH;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CascadeParams {
    /// The most trees; with more than two classes, per class. Boosting ends once the classes are far apart.
    pub rounds: usize,
    /// The splits from a tree's root to a leaf.
    pub max_depth: usize,
    /// Scales each tree's leaves.
    pub learning_rate: f64,
    /// How many differences between correlated features are offered to the trees besides the features.
    pub differences: usize,
    /// How many features and differences each tree draws to choose from.
    pub features_per_tree: usize,
    /// About how many rows each tree draws, in proportion to their errors.
    pub rows_per_tree: usize,
    /// The share of the second class's rows that may fall below the floor at which windows are given up.
    pub miss_rate: f64,
    /// After t trees the floor is also no higher than -`leniency`·√t. The fewer the objects, the more it
    /// should be, because unseen ones then score far below those that were learned.
    pub leniency: f64,
}

impl Default for CascadeParams {
    fn default() -> Self {
        Self {
            rounds: 1024,
            max_depth: 3,
            learning_rate: 0.4,
            differences: 1500,
            features_per_tree: 128,
            rows_per_tree: 4000,
            miss_rate: 0.02,
            leniency: 0.5,
        }
    }
}

impl CascadeParams {
    pub fn read(params: &Params) -> Result<Self> {
        let read: Self = params.parse()?;
        Error::require((1..=100_000).contains(&read.rounds), "rounds", "from 1 to 100,000")?;
        let depths = format!("from 1 to {MOST_DEPTH}");
        Error::require((1..=MOST_DEPTH).contains(&read.max_depth), "max_depth", &depths)?;
        let rate = read.learning_rate;
        Error::require(rate > 0.0 && rate <= 2.0, "learning_rate", "above 0 and at most 2")?;
        Error::require(read.differences <= 100_000, "differences", "at most 100,000")?;
        Error::require(read.features_per_tree >= 1, "features_per_tree", "at least 1")?;
        Error::require(read.rows_per_tree >= 2, "rows_per_tree", "at least 2")?;
        Error::require((0.0..1.0).contains(&read.miss_rate), "miss_rate", "at least 0 and below 1")?;
        Error::require((0.0..=100.0).contains(&read.leniency), "leniency", "from 0 to 100")?;
        Ok(read)
    }
}
