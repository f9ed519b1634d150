//! AdaBoost on decision trees, real or discrete, for two or more classes.

mod fit;
mod model;
mod params;
mod sweep;
#[cfg(test)]
mod tests;

use ocellus_core::{
    Component, Family, Fold, Model, Params, Part, ProblemSize, Result, Shared, Sink, Training, params,
};
use ocellus_tree::SharedFold;
use schemars::{Schema, schema_for};

use model::AdaBoostModel;
use params::AdaBoostParams;

const NAME: &str = "adaboost";

/// The family `adaboost`.
pub struct AdaBoost;

impl Component for AdaBoost {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schema(&self) -> Schema {
        schema_for!(AdaBoostParams)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        AdaBoostParams::read(settings).map(drop)
    }
}

impl Family for AdaBoost {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        Ok(Box::new(fit::fit(&AdaBoostParams::read(params)?, train)))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        Ok(Box::new(AdaBoostModel::load(part)?))
    }

    fn groups(&self, candidates: &[Params]) -> Vec<Vec<usize>> {
        Params::group_ignoring(candidates, &["rounds"])
    }

    fn share(&self, candidates: &[Params], fold: &Fold) -> Result<Shared> {
        Ok(SharedFold::share(
            fold,
            read_all(candidates)?.iter().map(|params| params.bins(fold.train.rows.nrows())),
        ))
    }

    fn sweep(&self, group: &[Params], fold: &Fold, shared: &Shared, sink: &mut Sink) -> Result<()> {
        sweep::sweep(&read_all(group)?, &fold.train, SharedFold::of(shared), sink);
        Ok(())
    }

    fn memory(&self, size: ProblemSize, candidates: &[Params], _budget: usize) -> usize {
        read_all(candidates).iter().flatten().map(|params| params.demand(size).bytes(size)).max().unwrap_or(0)
    }

    fn trial_candidates(&self) -> Vec<Params> {
        vec![
            params! { "rounds": 30 },
            params! { "rounds": 3 },
            params! { "rounds": 20, "variant": "discrete" },
            params! { "rounds": 10, "max_depth": 3, "learning_rate": 0.2, "subsample": 0.7, "colsample_bytree": 0.5, "max_bin": 16 },
        ]
    }
}

fn read_all(candidates: &[Params]) -> Result<Vec<AdaBoostParams>> {
    candidates.iter().map(AdaBoostParams::read).collect()
}
