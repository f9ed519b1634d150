//! A soft cascade: shallow boosted trees on features and their differences, which sift a picture's windows
//! quickly because they give up on most after a few trees.

mod fit;
mod model;
mod params;
mod probes;
mod sift;
#[cfg(test)]
mod tests;
mod trees;

use ocellus_core::{Component, Family, Model, Params, Part, ProblemSize, Result, Training, params};
use schemars::{Schema, schema_for};

use crate::model::NAME;
use model::CascadeModel;
use params::CascadeParams;

/// The family `cascade`.
pub struct Cascade;

impl Component for Cascade {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schema(&self) -> Schema {
        schema_for!(CascadeParams)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        CascadeParams::read(settings).map(drop)
    }
}

impl Family for Cascade {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        Ok(Box::new(fit::fit(&CascadeParams::read(params)?, train)))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        Ok(Box::new(CascadeModel::load(part)?))
    }

    fn memory(&self, size: ProblemSize, candidates: &[Params], _budget: usize) -> usize {
        let read = candidates.iter().filter_map(|params| CascadeParams::read(params).ok());
        let differences = read.map(|params| params.differences).max().unwrap_or(0);
        // A byte for each level and two for its bin.
        3 * size.rows * (size.features + differences) + probes::PAIRING_BYTES
    }

    fn trial_candidates(&self) -> Vec<Params> {
        vec![
            params! { "rounds": 30 },
            params! { "rounds": 20, "max_depth": 2, "differences": 0, "rows_per_tree": 50 },
        ]
    }
}
