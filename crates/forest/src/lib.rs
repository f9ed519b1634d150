//! Random forests of Gini trees, for two or more classes.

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

use model::ForestModel;
use params::ForestParams;

const NAME: &str = "forest";

/// The family `forest`.
pub struct Forest;

impl Component for Forest {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schema(&self) -> Schema {
        schema_for!(ForestParams)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        ForestParams::read(settings).map(drop)
    }
}

impl Family for Forest {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        Ok(Box::new(fit::fit(&ForestParams::read(params)?, train)))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        Ok(Box::new(ForestModel::load(part)?))
    }

    fn groups(&self, candidates: &[Params]) -> Vec<Vec<usize>> {
        sweep::groups(candidates)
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
            params! { "trees": 20 },
            params! { "trees": 20, "max_depth": 2, "min_samples_leaf": 0.1 },
            params! { "trees": 9, "min_samples_split": 30, "min_samples_leaf": 4 },
            params! { "trees": 5, "bootstrap": false, "subsample": 0.8, "max_features": "all", "max_bin": 16 },
        ]
    }
}

fn read_all(candidates: &[Params]) -> Result<Vec<ForestParams>> {
    candidates.iter().map(ForestParams::read).collect()
}
