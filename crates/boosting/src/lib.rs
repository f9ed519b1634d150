//! Gradient boosting as XGBoost does it, for two or more classes.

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

use model::BoostingModel;
use params::BoostingParams;

const NAME: &str = "boosting";

/// The family `boosting`.
pub struct Boosting;

impl Component for Boosting {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schema(&self) -> Schema {
        schema_for!(BoostingParams)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        BoostingParams::read(settings).map(drop)
    }
}

impl Family for Boosting {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        Ok(Box::new(fit::fit(&BoostingParams::read(params)?, train)))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        Ok(Box::new(BoostingModel::load(part)?))
    }

    fn groups(&self, candidates: &[Params]) -> Vec<Vec<usize>> {
        Params::group_ignoring(candidates, &["rounds"])
    }

    fn share(&self, candidates: &[Params], fold: &Fold) -> Result<Shared> {
        Ok(SharedFold::share(fold, read_all(candidates)?.iter().map(|params| params.max_bin)))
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
            params! { "rounds": 20 },
            params! { "rounds": 2 },
            params! { "rounds": 10, "subsample": 0.7, "colsample_bytree": 0.8, "colsample_bynode": 0.5, "alpha": 0.1, "max_bin": 16 },
        ]
    }
}

fn read_all(candidates: &[Params]) -> Result<Vec<BoostingParams>> {
    candidates.iter().map(BoostingParams::read).collect()
}
