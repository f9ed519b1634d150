//! What makes a way of growing trees a [`Family`].

use ocellus_core::{
    Component, Family, Fold, Model, Params, Part, ProblemSize, Result, Shared, Sink, Training,
};
use schemars::{JsonSchema, Schema, schema_for};

use crate::{Demand, Kind, SharedFold, TreeModel};

/// A family whose parameters are a `P`.
pub struct TreeFamily<P> {
    pub kind: Kind,
    pub read: fn(&Params) -> Result<P>,
    pub demand: fn(&P, ProblemSize) -> Demand,
    pub fit: fn(&P, &Training) -> TreeModel,
    pub groups: fn(&[Params]) -> Vec<Vec<usize>>,
    pub sweep: fn(&[P], &Training, &SharedFold, &mut Sink),
    pub trial_candidates: fn() -> Vec<Params>,
}

impl<P: JsonSchema> Component for TreeFamily<P> {
    fn name(&self) -> &'static str {
        self.kind.name
    }

    fn schema(&self) -> Schema {
        schema_for!(P)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        (self.read)(settings).map(drop)
    }
}

impl<P: JsonSchema> Family for TreeFamily<P> {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        Ok(Box::new((self.fit)(&(self.read)(params)?, train)))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        self.kind.load(part)
    }

    fn groups(&self, candidates: &[Params]) -> Vec<Vec<usize>> {
        (self.groups)(candidates)
    }

    fn share(&self, candidates: &[Params], fold: &Fold) -> Result<Shared> {
        let (rows, features) = fold.train.rows.dim();
        let size = ProblemSize { rows, held_out: 0, features, classes: fold.train.classes };
        let bins = |params| Ok((self.demand)(&(self.read)(params)?, size).max_bin);
        Ok(SharedFold::share(fold, candidates.iter().map(bins).collect::<Result<Vec<_>>>()?.into_iter()))
    }

    fn sweep(&self, group: &[Params], fold: &Fold, shared: &Shared, sink: &mut Sink) -> Result<()> {
        let group: Vec<_> = group.iter().map(self.read).collect::<Result<_>>()?;
        (self.sweep)(&group, &fold.train, SharedFold::of(shared), sink);
        Ok(())
    }

    fn memory(&self, size: ProblemSize, candidates: &[Params], _budget: usize) -> usize {
        let bytes = |params| (self.demand)(&params, size).bytes(size);
        candidates.iter().flat_map(self.read).map(bytes).max().unwrap_or(0)
    }

    fn trial_candidates(&self) -> Vec<Params> {
        (self.trial_candidates)()
    }
}
