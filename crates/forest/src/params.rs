//! The settings of `forest`, with scikit-learn's meanings and defaults.

use ocellus_core::{Error, Params, ProblemSize, Result};
use ocellus_tree::{Demand, Node, check_max_bin};
use schemars::JsonSchema;
use serde::Deserialize;

const MOST_TREES: usize = 1_000_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ForestParams {
    /// The number of trees.
    pub trees: usize,
    /// The most splits from a tree's root to a leaf. By default there is no limit.
    pub max_depth: Option<usize>,
    /// The fewest distinct rows in a node that is split: a count, or below 1 a share of all rows.
    pub min_samples_split: f64,
    /// The fewest distinct rows in a leaf: a count, or below 1 a share of all rows.
    pub min_samples_leaf: f64,
    /// The least weight in a leaf, as a share of the tree's.
    pub min_weight_fraction_leaf: f64,
    /// How many features each node draws.
    pub max_features: MaxFeatures,
    /// Whether a tree draws its rows with replacement.
    pub bootstrap: bool,
    /// Whether a row's weight is its chance in the bootstrap, in place of its weight in the tree.
    pub draw_by_weight: bool,
    /// How many rows each tree draws, as a share of all rows.
    #[serde(alias = "max_samples")]
    #[schemars(extend("alias" = "max_samples"))]
    pub subsample: f64,
    /// The most bins per feature.
    pub max_bin: usize,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`max_features` must be \"sqrt\", \"log2\", \"all\", a count or a share")]
pub enum MaxFeatures {
    Rule(FeatureRule),
    Count(usize),
    /// Above 0 and at most 1.0.
    Share(f64),
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FeatureRule {
    Sqrt,
    Log2,
    All,
}

/// Where a tree stops growing, in rows.
#[derive(Clone, Copy)]
pub struct Limits {
    pub max_depth: usize,
    pub min_split: usize,
    pub min_leaf: usize,
}

impl Default for ForestParams {
    fn default() -> Self {
        Self {
            trees: 100,
            max_depth: None,
            min_samples_split: 2.0,
            min_samples_leaf: 1.0,
            min_weight_fraction_leaf: 0.0,
            max_features: MaxFeatures::Rule(FeatureRule::Sqrt),
            bootstrap: true,
            draw_by_weight: false,
            subsample: 1.0,
            max_bin: 256,
        }
    }
}

impl ForestParams {
    pub fn read(params: &Params) -> Result<Self> {
        let read: Self = params.parse()?;
        let require_rows = |amount: f64, key| {
            let holds = amount >= 0.0 && (amount < 1.0 || amount.fract() == 0.0);
            Error::require(holds, key, "a whole number of rows, or a share from 0 to below 1")
        };
        Error::require((1..=MOST_TREES).contains(&read.trees), "trees", &format!("from 1 to {MOST_TREES}"))?;
        Error::require(read.max_depth != Some(0), "max_depth", "at least 1")?;
        require_rows(read.min_samples_split, "min_samples_split")?;
        require_rows(read.min_samples_leaf, "min_samples_leaf")?;
        let is_share = (0.0..=0.5).contains(&read.min_weight_fraction_leaf);
        Error::require(is_share, "min_weight_fraction_leaf", "from 0 to 0.5")?;
        Error::require(
            read.bootstrap || !read.draw_by_weight,
            "draw_by_weight",
            "false without `bootstrap`",
        )?;
        let wanted = "a count from 1, or a share above 0 and at most 1.0";
        Error::require(read.max_features.is_sound(), "max_features", wanted)?;
        Error::require(read.subsample > 0.0 && read.subsample <= 1.0, "subsample", "above 0 and at most 1")?;
        check_max_bin(read.max_bin)?;
        Ok(read)
    }

    pub fn demand(&self, size: ProblemSize) -> Demand {
        let (Self { max_bin, trees, .. }, max_depth) = (self, self.limits(size.rows).max_depth);
        let draws_features = self.max_features.out_of(size.features) < size.features;
        Demand { max_bin: *max_bin, planes: size.classes, max_depth, draws_features, trees: *trees }
    }

    /// The limits for so many training `rows`.
    pub fn limits(&self, rows: usize) -> Limits {
        let count = |amount: f64| {
            (if amount < 1.0 { (amount * rows as f64).ceil() as usize } else { amount as usize })
                .clamp(1, rows + 1)
        };
        let min_leaf = count(self.min_samples_leaf);
        let min_split = count(self.min_samples_split).max(2 * min_leaf);
        Limits { max_depth: self.max_depth.unwrap_or(usize::MAX), min_split, min_leaf }
    }
}

impl MaxFeatures {
    pub fn out_of(self, features: usize) -> usize {
        let count = match self {
            Self::Rule(FeatureRule::Sqrt) => features.isqrt(),
            Self::Rule(FeatureRule::Log2) => features.max(1).ilog2() as usize,
            Self::Rule(FeatureRule::All) => features,
            Self::Count(count) => count,
            Self::Share(share) => (share * features as f64) as usize,
        };
        count.max(1)
    }

    fn is_sound(self) -> bool {
        match self {
            Self::Rule(_) => true,
            Self::Count(count) => count >= 1,
            Self::Share(share) => share > 0.0 && share <= 1.0,
        }
    }
}

impl Limits {
    pub fn allow_splitting(&self, node: &Node) -> bool {
        node.depth < self.max_depth && node.rows >= self.min_split
    }

    /// The tightest limits that allow whatever either does.
    pub fn loosest(self, other: Self) -> Self {
        Self {
            max_depth: self.max_depth.max(other.max_depth),
            min_split: self.min_split.min(other.min_split),
            min_leaf: self.min_leaf.min(other.min_leaf),
        }
    }
}
