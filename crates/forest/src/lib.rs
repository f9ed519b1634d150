//! Random forests of Gini trees, for two or more classes.

mod fit;
mod model;
mod params;
mod sweep;
#[cfg(test)]
mod tests;

use ocellus_core::{Params, params};
use ocellus_tree::TreeFamily;

use crate::params::ForestParams;

/// The family `forest`.
pub const FOREST: TreeFamily<ForestParams> = TreeFamily {
    kind: model::KIND,
    read: ForestParams::read,
    demand: ForestParams::demand,
    fit: fit::fit,
    groups: sweep::groups,
    sweep: sweep::sweep,
    trial_candidates,
};

fn trial_candidates() -> Vec<Params> {
    vec![
        params! { "trees": 20 },
        params! { "trees": 20, "max_depth": 2, "min_samples_leaf": 0.1 },
        params! { "trees": 9, "min_samples_split": 30, "min_samples_leaf": 4 },
        params! { "trees": 5, "bootstrap": false, "subsample": 0.8, "max_features": "all", "max_bin": 16 },
    ]
}
