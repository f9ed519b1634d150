//! The settings of `boosting`, with XGBoost's names and defaults.

use ocellus_core::{Error, Params, ProblemSize, Result};
use ocellus_tree::{Demand, Penalty, Sampling, check_max_bin};
use schemars::JsonSchema;
use serde::Deserialize;

/// A smaller gain is rounding noise, whatever `gamma` is.
const LEAST_GAIN: f64 = 1e-6;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BoostingParams {
    /// Scales each tree's leaves.
    #[serde(alias = "eta")]
    #[schemars(extend("alias" = "eta"))]
    pub learning_rate: f64,
    /// The number of trees; with more than two classes, of trees per class.
    pub rounds: usize,
    /// The most splits from a tree's root to a leaf.
    pub max_depth: usize,
    /// The least sum of hessians in a leaf.
    pub min_child_weight: f64,
    /// The gain that a split has to exceed.
    #[serde(alias = "min_split_loss")]
    #[schemars(extend("alias" = "min_split_loss"))]
    pub gamma: f64,
    /// The L2 penalty on leaf values.
    #[serde(alias = "reg_lambda")]
    #[schemars(extend("alias" = "reg_lambda"))]
    pub lambda: f64,
    /// The L1 penalty on leaf values.
    #[serde(alias = "reg_alpha")]
    #[schemars(extend("alias" = "reg_alpha"))]
    pub alpha: f64,
    /// The share of the rows that each tree is fitted to.
    pub subsample: f64,
    /// The share of the features that each tree may use.
    pub colsample_bytree: f64,
    /// The share of a tree's features that each node may use.
    pub colsample_bynode: f64,
    /// The most bins per feature.
    pub max_bin: usize,
}

impl Default for BoostingParams {
    fn default() -> Self {
        Self {
            learning_rate: 0.3,
            rounds: 100,
            max_depth: 6,
            min_child_weight: 1.0,
            gamma: 0.0,
            lambda: 1.0,
            alpha: 0.0,
            subsample: 1.0,
            colsample_bytree: 1.0,
            colsample_bynode: 1.0,
            max_bin: 256,
        }
    }
}

impl BoostingParams {
    pub fn read(params: &Params) -> Result<Self> {
        let read: Self = params.parse()?;
        let Self { learning_rate, min_child_weight, gamma, lambda, alpha, .. } = read;
        let learns = learning_rate > 0.0 && learning_rate <= 1000.0;
        Error::require(learns, "learning_rate", "above 0 and at most 1000")?;
        Error::require(read.rounds >= 1, "rounds", "at least 1")?;
        Error::require(read.max_depth >= 1, "max_depth", "at least 1")?;
        Error::require(min_child_weight >= 0.0, "min_child_weight", "at least 0")?;
        Error::require(gamma >= 0.0, "gamma", "at least 0")?;
        Error::require(lambda >= 0.0, "lambda", "at least 0")?;
        Error::require(alpha >= 0.0, "alpha", "at least 0")?;
        read.sampling().check()?;
        check_max_bin(read.max_bin)?;
        Ok(read)
    }

    pub fn demand(&self, size: ProblemSize) -> Demand {
        let Self { max_bin, max_depth, .. } = *self;
        let trees = self.rounds.saturating_mul(if size.classes == 2 { 1 } else { size.classes });
        Demand { max_bin, planes: 1, max_depth, draws_features: self.colsample_bynode < 1.0, trees }
    }

    pub fn penalty(&self) -> Penalty {
        let min_gain = self.gamma.max(LEAST_GAIN);
        Penalty { l1: self.alpha, l2: self.lambda, min_weight: self.min_child_weight, min_gain }
    }

    pub fn sampling(&self) -> Sampling {
        let Self { subsample, colsample_bytree, colsample_bynode, .. } = *self;
        Sampling { subsample, colsample_bytree, colsample_bynode }
    }
}
