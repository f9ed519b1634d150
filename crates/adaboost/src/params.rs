//! The settings of `adaboost`.

use ocellus_core::{Error, Params, ProblemSize, Result};
use ocellus_tree::{Demand, Sampling, check_max_bin};
use schemars::JsonSchema;
use serde::Deserialize;

/// Up to so many rows, every value keeps a bin of its own unless `max_bin` says otherwise.
const EXACT_ROWS: usize = 2048;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AdaBoostParams {
    /// How a tree votes.
    pub variant: Variant,
    /// Scales each tree's vote and its effect on the rows' weights.
    pub learning_rate: f64,
    /// The most trees. Boosting ends early at a tree that makes no mistake.
    pub rounds: usize,
    /// The depth of each tree; 1 gives stumps.
    pub max_depth: usize,
    /// The share of the rows that choose each tree's splits.
    pub subsample: f64,
    /// The share of the features that each tree may use.
    pub colsample_bytree: f64,
    /// The share of a tree's features that each node may use.
    pub colsample_bynode: f64,
    /// The most bins per feature. By default splits are exact up to 2,048 rows, and beyond that it is 256.
    pub max_bin: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Variant {
    /// With the log-probabilities of the classes in a leaf (SAMME.R).
    Real,
    /// For one class per leaf, with a weight that depends on the tree's error (SAMME).
    Discrete,
}

impl Default for AdaBoostParams {
    fn default() -> Self {
        Self {
            variant: Variant::Real,
            learning_rate: 1.0,
            rounds: 50,
            max_depth: 1,
            subsample: 1.0,
            colsample_bytree: 1.0,
            colsample_bynode: 1.0,
            max_bin: None,
        }
    }
}

impl AdaBoostParams {
    pub fn read(params: &Params) -> Result<Self> {
        let read: Self = params.parse()?;
        let rate = read.learning_rate;
        Error::require(rate > 0.0 && rate <= 1000.0, "learning_rate", "above 0 and at most 1000")?;
        Error::require(read.rounds >= 1, "rounds", "at least 1")?;
        Error::require(read.max_depth >= 1, "max_depth", "at least 1")?;
        read.sampling().check()?;
        read.max_bin.map_or(Ok(()), check_max_bin)?;
        Ok(read)
    }

    pub fn demand(&self, size: ProblemSize) -> Demand {
        Demand {
            max_bin: self.bins(size.rows),
            planes: if size.classes == 2 { 1 } else { size.classes },
            max_depth: self.max_depth,
            draws_features: self.colsample_bynode < 1.0,
            trees: self.rounds,
        }
    }

    pub fn sampling(&self) -> Sampling {
        let Self { subsample, colsample_bytree, colsample_bynode, .. } = *self;
        Sampling { subsample, colsample_bytree, colsample_bynode }
    }

    pub fn bins(&self, rows: usize) -> usize {
        self.max_bin.unwrap_or(if rows <= EXACT_ROWS { EXACT_ROWS } else { 256 })
    }
}
