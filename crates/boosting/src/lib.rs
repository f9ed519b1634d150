//! Gradient boosting as XGBoost does it, for two or more classes.

mod fit;
mod model;
mod params;
mod sweep;
#[cfg(test)]
mod tests;

use ocellus_core::{Params, params};
use ocellus_tree::TreeFamily;

use crate::params::BoostingParams;

/// The family `boosting`.
pub const BOOSTING: TreeFamily<BoostingParams> = TreeFamily {
    kind: model::KIND,
    read: BoostingParams::read,
    demand: BoostingParams::demand,
    fit: fit::fit,
    groups: |candidates| Params::group_ignoring(candidates, &["rounds"]),
    sweep: sweep::sweep,
    trial_candidates,
};

fn trial_candidates() -> Vec<Params> {
    vec![
        params! { "rounds": 20 },
        params! { "rounds": 2 },
        params! { "rounds": 10, "subsample": 0.7, "colsample_bytree": 0.8, "colsample_bynode": 0.5, "alpha": 0.1, "max_bin": 16 },
    ]
}
