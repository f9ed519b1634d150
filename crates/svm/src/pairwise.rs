//! The family as libsvm presents it, for callers that follow libsvm's conventions.

use ocellus_core::{
    Component, Family, Fold, Model, Params, Part, ProblemSize, Result, Shared, Sink, Training,
};

use crate::fit::{Dual, fit};
use crate::model::Machine;
use crate::params::Settings;
use crate::{Svm, pairs, sweep};

/// An [`Svm`] that gives a margin for each pair of classes in place of a score for each class, so it has no place in a
/// registry. The pairs are (0, 1), (0, 2), …, (1, 2), …, and a positive margin favours the second class.
#[derive(Clone, Default)]
pub struct Pairwise(Svm);

impl Pairwise {
    /// The model, and the solution that it is made from.
    pub fn solve(&self, params: &Params, train: &Training) -> Result<(Box<dyn Model>, Dual)> {
        let (machine, dual) = fit(&self.0.kernels, &Settings::parse(params)?, train)?;
        Ok((Box::new(machine.read_with(pairs::MARGINS)), dual))
    }
}

impl Component for Pairwise {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn schema(&self) -> schemars::Schema {
        self.0.schema()
    }

    fn check(&self, settings: &Params) -> Result<()> {
        self.0.check(settings)
    }
}

impl Family for Pairwise {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        Ok(self.solve(params, train)?.0)
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        Ok(Box::new(Machine::load(&self.0.kernels, part)?.read_with(pairs::MARGINS)))
    }

    fn groups(&self, candidates: &[Params]) -> Vec<Vec<usize>> {
        self.0.groups(candidates)
    }

    fn share(&self, candidates: &[Params], fold: &Fold) -> Result<Shared> {
        self.0.share(candidates, fold)
    }

    fn sweep(&self, group: &[Params], fold: &Fold, shared: &Shared, sink: &mut Sink) -> Result<()> {
        let tables = shared.downcast_ref().expect("`share` made the tables");
        sweep::sweep(&self.0.kernels, group, fold, tables, pairs::MARGINS, sink)
    }

    fn memory(&self, size: ProblemSize, candidates: &[Params], budget: usize) -> usize {
        self.0.memory(size, candidates, budget)
    }
}
