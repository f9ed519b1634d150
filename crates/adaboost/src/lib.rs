//! AdaBoost on decision trees, real or discrete, for two or more classes.

mod fit;
mod model;
mod params;
mod sweep;
#[cfg(test)]
mod tests;

use ocellus_core::{Params, params};
use ocellus_tree::TreeFamily;

use crate::params::AdaBoostParams;

/// The family `adaboost`.
pub const ADABOOST: TreeFamily<AdaBoostParams> = TreeFamily {
    kind: model::KIND,
    read: AdaBoostParams::read,
    demand: AdaBoostParams::demand,
    fit: fit::fit,
    groups: |candidates| Params::group_ignoring(candidates, &["rounds"]),
    sweep: sweep::sweep,
    trial_candidates,
};

fn trial_candidates() -> Vec<Params> {
    vec![
        params! { "rounds": 30 },
        params! { "rounds": 3 },
        params! { "rounds": 20, "variant": "discrete" },
        params! { "rounds": 10, "max_depth": 3, "learning_rate": 0.2, "subsample": 0.7, "colsample_bytree": 0.5, "max_bin": 16 },
    ]
}
